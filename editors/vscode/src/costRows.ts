// The panel's rows about the whole project: where the cost lies, and what the working tree does to it.
import { join } from "node:path";
import { FEW, type Row, count, file, group, plain, tokens } from "./rows";
import type { Changes, Section, WorstCase } from "./server";

const MOST_SECTIONS = 50;

export function sectionRows(root: string, sections: Section[] = []): Row[] {
  if (!sections.length) {
    return [];
  }
  const description = `${count(sections.length, "section")} at launch`;
  const rows = sections.slice(0, MOST_SECTIONS).map((it) => section(root, it));
  return [group("Heaviest sections", description, rows, false)];
}

function section(root: string, entry: Section): Row {
  const place = `${entry.path}:${entry.line}`;
  const moves = entry.moves.map((it) => plain(it.title));
  const description = [tokens([entry]), place, ...moves.slice(0, 1)].join(", ");
  return {
    ...file(root, entry.file, description, entry.line),
    label: entry.heading ?? entry.path,
    tooltip: [place, "To load it later, use Refactor on its heading.", ...moves].join("\n"),
  };
}

export function worstRows(root: string, worst: WorstCase | undefined): Row[] {
  if (!worst) {
    return [];
  }
  const description = `${count(worst.files, "file")}, ${tokens([{ tokens: worst.total_tokens }])}, for ${worst.path}`;
  const { command } = file(root, worst.file, description);
  return [{ label: "Worst case", description, tooltip: "Open the file for which the most loads", command }];
}

export function changeRows(root: string, answer: Changes | undefined): Row[] {
  if (!answer) {
    return [];
  }
  const { changes, launch_tokens: launch } = answer;
  const rows = changes
    .filter((it) => it.moved_to === undefined)
    .sort((one, other) => Math.abs(other.token_change) - Math.abs(one.token_change))
    .map((it) => {
      const cost = it.token_change && `${signed(it.token_change)} ${it.paid === "launch" ? "at launch" : "on reading"}`;
      return file(root, join(root, it.path), [cost, plain(it.message)].filter(Boolean).join(", "));
    });
  const cost = `${signed(launch.after - launch.before) || "the same cost"} at launch`;
  const description = rows.length ? `${count(rows.length, "file")}, ${cost}` : "nothing";
  return [group("Changed since HEAD", description, rows, rows.length <= FEW)];
}

/** `+7.3k tokens`, or nothing. */
function signed(change: number): string {
  return change ? tokens([{ tokens: Math.abs(change) }]).replace("~", change > 0 ? "+" : "−") : "";
}
