#!/usr/bin/env python3
"""Run the cases on a release of Claude Code, and print what it does differently from the recordings.

A case with "after_fix" is also run after `check --fix`. Hooks are taken out first, unless the case has "run_hooks".
Other settings, skills and "actions" can run commands too: record only cases that you have read.
"""

import argparse
import difflib
import json
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from case import HERE, Json, laid_out, read_case, write_case
from claude import isolate, pinned_release
from observe import observe, observe_in
from ours import DEFAULT_BINARY, ask


def observe_fixed(claude: str, binary: Path, case: Json) -> Json:
    observed: Json = {}
    for read in case.get("read") or [None]:
        with laid_out(case) as root:
            ask(binary, case, root, "check", "--fix")
            observe_in(claude, case, root, read, observed)
    return observed


def changes(name: str, recorded: Json, now: Json) -> list[str]:
    before, after = (json.dumps(it, indent=1, ensure_ascii=False, sort_keys=True).split("\n") for it in (recorded, now))
    return list(difflib.unified_diff(before, after, f"{name}, recorded", f"{name}, now", lineterm=""))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--release", default=pinned_release(), help="a version on npm, or latest")
    parser.add_argument("--write", action="store_true", help='store what is seen as "observed"')
    parser.add_argument("--binary", type=Path, default=DEFAULT_BINARY)
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    parser.add_argument("cases", nargs="*", type=Path, default=sorted(HERE.glob("*/*.json")))
    args = parser.parse_args()
    claude = isolate(args.release)

    def record(path: Path) -> bool:
        case = read_case(path)
        observed = observe(claude, case)
        lines = changes(path.name, case["observed"], observed) if "observed" in case else [f"{path.name} is new"]
        if "after_fix" in case:
            lines += changes(f"{path.name} after --fix", case["after_fix"], observe_fixed(claude, args.binary, case))
        if args.write:
            write_case(path, case | {"observed": observed})
        print("".join(f"{line}\n" for line in lines), end="", flush=True)
        return bool(lines)

    with ThreadPoolExecutor(args.jobs) as pool:
        changed = sum(pool.map(record, args.cases))
    print(f"{len(args.cases)} cases, {changed} changed")
    return 1 if changed and not args.write else 0


if __name__ == "__main__":
    sys.exit(main())
