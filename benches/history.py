#!/usr/bin/env python3
"""`check` on long histories, beside its floor: listing the files, and `git log` of the instructions."""

import argparse
import json
import random
import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from measure import run
from trees import FOLDERS, prose

COMMITS = [10_000, 100_000]
FILES = 20_000
# So often, whatever the length of the history.
INSTRUCTION_EDITS = 50
SKILLS = 100
LOG = ["git", "log", "--", "CLAUDE.md", "AGENTS.md", ".claude"]
MOVED, MOVED_TO, DELETED = "src/db.ts", "src/store/sql.ts", "src/legacy.ts"


def source_path(number: int) -> str:
    return f"packages/pkg{number // 200}/{FOLDERS[number // 20 % 10]}/file{number % 20}.ts"


def code(name: str, version: int = 0) -> str:
    return "".join(f"export const v{line} = '{name}';\n" for line in range(10)) + f"// {version}\n"


def instructions(version: int) -> str:
    """Every version names what never exists, so the search goes back to the first commit."""
    names = [MOVED, DELETED, *map(source_path, range(20)), *(f"src/planned/page{n}.ts" for n in range(20))]
    return prose("Shop", 20 + version) + "".join(f"- See `{name}`.\n" for name in names) + "- Run `npm run never`.\n"


def skill(number: int, version: int) -> str:
    """It names files of the project, and output that never existed."""
    names = [*map(source_path, range(number, number + 5)), *(f"out/task{number}/part{n}.json" for n in range(5))]
    return f"---\ndescription: Task {number}.\n---\n{prose('Task', 10 + version)}" + "".join(
        f"- `{it}`\n" for it in names
    )


def data(text: str) -> str:
    return f"data {len(text.encode())}\n{text}\n"


def put(path: str, text: str) -> str:
    return f"M 100644 inline {path}\n{data(text)}"


def stream(commits: int, files: int) -> Iterator[str]:
    """The input of `git fast-import`. A commit changes up to three files, and some a skill."""
    chance = random.Random(1)
    for number in range(commits):
        seconds = 1_500_000_000 + number * 600
        yield f"commit refs/heads/main\ncommitter a <a@example.com> {seconds} +0000\n{data('Work')}"
        if number == 0:
            yield from (put(path, code(path)) for path in [MOVED, DELETED, *map(source_path, range(files))])
            yield from (put(f"data/table{n}.csv", f"{n},1,2\n" * 100_000) for n in range(20))
            yield put("package.json", '{"scripts": {"test": "true"}}\n')
        for path in map(source_path, chance.sample(range(files), chance.randint(1, 3))):
            yield put(path, code(path, number))
        version, rest = divmod(number, max(commits // INSTRUCTION_EDITS, 1))
        if rest == 0:
            yield put("CLAUDE.md", instructions(version))
        edit, rest = divmod(number, max(commits // (10 * SKILLS), 1))
        if rest == 0:
            yield put(f".claude/skills/task{edit % SKILLS}/SKILL.md", skill(edit % SKILLS, edit // SKILLS))
        if number == commits // 3:
            yield f"R {MOVED} {MOVED_TO}\n"
        if number == commits // 2:
            # Each large file that went with it may be what it became.
            yield f"D {DELETED}\nD data\n"
            yield from (put(f"export/table{n}.csv", f"{n},3,4\n" * 100_000) for n in range(20))


def repository(folder: Path, commits: int, files: int) -> Path:
    """Built once and kept. It is packed as a clone is, and has no commit graph, as a clone has none."""
    root = folder / f"commits-{commits}-files-{files}-skills-{SKILLS}"
    if root.exists():
        return root
    draft = folder / "unfinished-history"
    shutil.rmtree(draft, ignore_errors=True)
    subprocess.run(["git", "init", "-q", "-b", "main", str(draft)], check=True)
    with subprocess.Popen(["git", "fast-import", "--quiet"], cwd=draft, stdin=subprocess.PIPE) as importer:
        assert importer.stdin
        importer.stdin.writelines(part.encode() for part in stream(commits, files))
    assert importer.returncode == 0
    for command in (["repack", "-adfq"], ["reset", "-q", "--hard"]):
        subprocess.run(["git", *command], cwd=draft, check=True)
    return draft.rename(root)


def table(binary: str, walk: list[str], roots: list[Path], rounds: int) -> None:
    print("\n| History | rg | `git log` | `check` | ÷ (rg + `git log`) |\n|---|---|---|---|---|")
    for root in roots:
        found = json.loads(run([binary, "check", "--format", "json"], root, keep=True).output)["diagnostics"]
        messages = [it["message"] for it in found if it["code"].startswith("removed-")]
        assert len(messages) == 2 and MOVED_TO in messages[0] and DELETED in messages[1], messages
        commands = [walk, LOG, [binary, "check"]]
        runs = [[run(command, root).seconds for command in commands] for _ in range(rounds)]
        listing, log, ours = (median(column) for column in zip(*runs, strict=True))
        times = " | ".join(f"{seconds * 1000:,.0f} ms" for seconds in (listing, log, ours))
        print(f"| {int(root.name.split('-')[1]):,} commits | {times} | {ours / (listing + log):.2f} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=f"{__doc__} `run.py --only history` runs this in full.")
    parser.add_argument("binary", type=Path)
    parser.add_argument("folder", type=Path, help="where the repositories are kept")
    parser.add_argument("--commits", type=int, nargs="+", default=COMMITS)
    parser.add_argument("--files", type=int, default=FILES)
    parser.add_argument("--rounds", type=int, default=9)
    parser.add_argument("--rg", default="rg")
    args = parser.parse_args()
    roots = [repository(args.folder, commits, args.files) for commits in args.commits]
    table(str(args.binary.resolve()), walk_of(args.rg), roots, args.rounds)


def walk_of(rg: str) -> list[str]:
    return [rg, "--files", "--hidden", "--glob", "!.git"]


if __name__ == "__main__":
    main()
