// The panel's rows about the whole project: where the cost lies, and what the working tree does to it.
import { join } from "node:path";
import { FEW, type Row, count, file, group, plain, tokens } from "./rows";
import type { Changes, Section, WorstCase } from "./server";

const MOST_SECTIONS = 50;

export function sectionRows(sections: Section[] = []): Row[] {
  if (!sections.length) {
    return [];
  }
  const movable = sections.filter((it) => it.moves.length).length;
  const description = `${count(sections.length, "section")} at launch, ${movable || "none"} with a way to load later`;
  return [group("Heaviest sections", description, sections.slice(0, MOST_SECTIONS).map(section), false)];
}

function section(entry: Section): Row {
  const place = `${entry.path}:${entry.line}`;
  const moves = entry.moves.map((it) => plain(it.title));
  const description = [tokens([entry]), place, ...moves.slice(0, 1)].join(", ");
  const advice = moves.length ? ["Use Refactor on its heading:", ...moves] : [];
  return {
    ...file(entry.file, description, true, entry.line),
    label: entry.heading ?? entry.path,
    tooltip: [place, ...advice].join("\n"),
  };
}

export function worstRows(worst: WorstCase | undefined): Row[] {
  if (!worst) {
    return [];
  }
  const description = `${count(worst.files, "file")}, ${tokens([{ tokens: worst.total_tokens }])}, for ${worst.path}`;
  const { command } = file(worst.file, description, true);
  return [{ label: "Worst case", description, tooltip: "Open the file for which the most loads", command }];
}

export function changeRows(answer: Changes | undefined, root: string): Row[] {
  if (!answer) {
    return [];
  }
  const { changes, launch_tokens: launch } = answer;
  const rows = changes.map((it) => {
    const description = [difference(it.tokens_before, it.tokens_after), plain(it.message)].filter(Boolean).join(", ");
    return file(join(root, it.path), description, it.after !== null);
  });
  const cost = `${difference(launch.before, launch.after) || "the same cost"} at launch`;
  const description = rows.length ? `${count(rows.length, "file")}, ${cost}` : "nothing";
  return [group("Changed since HEAD", description, rows, rows.length <= FEW)];
}

/** `+7.3k tokens`, or nothing. */
function difference(before: number, after: number): string {
  if (before === after) {
    return "";
  }
  return tokens([{ tokens: Math.abs(after - before) }]).replace("~", after > before ? "+" : "−");
}
