#!/usr/bin/env python3
"""Ask a release of Claude Code which values void a settings file, and print where setting-values.json differs.

Each value stands beside an exclude, and the rule that this names loads only if the file is void. To try a new value,
add it to either list and run with --write. A value can name a command: record only those that you have read.
"""

import argparse
import json
import os
import sys
from concurrent.futures import ThreadPoolExecutor

from case import HERE, Json, read_case
from claude import isolate, pinned_release
from observe import observe

VALUES = HERE / "setting-values.json"
FILES = ["settings.json", "settings.local.json"]


def are_void(claude: str, values: list[Json]) -> list[bool]:
    """One conversation tries a value in each of the project's files."""
    files = {}
    for name, value in zip(FILES, values, strict=False):
        files[f"repo/.claude/rules/{name}.md"] = f"Beside {name}.\n"
        files[f"repo/.claude/{name}"] = json.dumps({"claudeMdExcludes": [f"**/{name}.md"]} | value)
    launch = observe(claude, {"files": files})["launch"]
    return [f"repo/.claude/rules/{name}.md" in launch for name in FILES[: len(values)]]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--release", default=pinned_release(), help="a version on npm, or latest")
    parser.add_argument("--write", action="store_true", help="store what is seen")
    args = parser.parse_args()
    claude = isolate(args.release)
    recorded = read_case(VALUES)
    values = sorted(recorded["void"] + recorded["kept"], key=json.dumps)
    pairs = [values[at : at + len(FILES)] for at in range(0, len(values), len(FILES))]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        outcomes = [it for pair in pool.map(lambda pair: are_void(claude, pair), pairs) for it in pair]
    seen: dict[str, list[str]] = {"void": [], "kept": []}
    for value, is_void in zip(values, outcomes, strict=True):
        seen["void" if is_void else "kept"].append(json.dumps(value))
    changed = [(key, it) for key in seen for it in seen[key] if it not in map(json.dumps, recorded[key])]
    for key, text in changed:
        print(f"now {key}: {text}")
    if args.write:
        lists = (f' "{key}": [\n  ' + ",\n  ".join(seen[key]) + "\n ]" for key in seen)
        VALUES.write_text("{\n" + ",\n".join(lists) + "\n}\n")
    print(f"{len(values)} values, {len(changed)} changed")
    return 1 if changed and not args.write else 0


if __name__ == "__main__":
    sys.exit(main())
