#!/usr/bin/env python3
"""Compare `context` with Claude Code on random projects, and shrink each difference to a small case."""

import argparse
import os
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TypeVar

from case import HERE, Json, laid_out, write_case
from claude import isolate, pinned_release
from gen_project import project
from observe import observe, observe_in
from ours import DEFAULT_BINARY, ask, loading_differences
from refactorings import harm, with_refactoring

T = TypeVar("T")


def differences(claude: str, binary: Path, case: Json, fix_flags: list[str]) -> list[str]:
    with laid_out(case) as root:
        if fix_flags:
            ask(binary, case, root, "check", *fix_flags)
        return list(loading_differences(binary, case, root, observe_in(claude, case, root, case["read"][0], {})))


def fewest(items: list[T], holds: Callable[[list[T]], bool]) -> list[T]:
    """Drop ever smaller stretches of the items for as long as the rest still shows the difference."""
    size = len(items)
    while size > 0:
        start = 0
        while start < len(items):
            rest = items[:start] + items[start + size :]
            items, start = (rest, start) if holds(rest) else (items, start + size)
        size = min(size // 2, len(items))
    return items


def shrink(case: Json, differs: Callable[[Json], bool]) -> Json:
    def only(names: list[str]) -> Json:
        kept = {*names, *case["read"]}
        return case | {key: {n: it for n, it in case[key].items() if n in kept} for key in ("files", "symlinks")}

    def shorten(case: Json, name: str) -> Json:
        def with_lines(lines: list[str]) -> Json:
            return case | {"files": case["files"] | {name: "".join(lines)}}

        lines = case["files"][name].splitlines(keepends=True)
        return with_lines(fewest(lines, lambda it: differs(with_lines(it)))) if len(lines) > 1 else case

    small = only(fewest([*case["files"], *case["symlinks"]], lambda names: differs(only(names))))
    for name in small["files"]:
        small = shorten(small, name)
    return small


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0, help="of the first project")
    parser.add_argument("--count", type=int, default=100)
    parser.add_argument("--fix", action="store_true", help="run `check --fix` on each project first")
    parser.add_argument("--unsafe-fixes", action="store_true", help="the same, with the unsafe fixes too")
    parser.add_argument("--refactor", action="store_true", help="compare before and after a move, rename or Extract")
    parser.add_argument("--no-shrink", action="store_true")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    parser.add_argument("--into", type=Path, default=HERE / "../../target/differences")
    parser.add_argument("--release", default=pinned_release(), help="a version on npm, or latest")
    parser.add_argument("--binary", type=Path, default=DEFAULT_BINARY)
    args = parser.parse_args()
    claude = isolate(args.release)
    fix_flags = ["--fix", "--unsafe-fixes"] if args.unsafe_fixes else ["--fix"] if args.fix else []

    def compare(case: Json) -> list[str] | None:
        return harm(claude, args.binary, case) if args.refactor else differences(claude, args.binary, case, fix_flags)

    def run(seed: int) -> list[str] | None:
        case = with_refactoring(args.binary, project(seed), seed) if args.refactor else project(seed)
        found = compare(case)
        if found:
            print("\n  ".join([f"seed {seed}: {case.get('refactoring', '')}", *found]), flush=True)
            if not args.no_shrink:
                case = shrink(case, lambda it: bool(compare(it)))
                case |= {"observed": observe(claude, case)}
            args.into.mkdir(parents=True, exist_ok=True)
            write_case(args.into / f"seed-{seed}.json", case)
        return found

    with ThreadPoolExecutor(args.jobs) as pool:
        results = list(pool.map(run, range(args.seed, args.seed + args.count)))
    different = sum(map(bool, results))
    summary = f"{args.count} projects, {different} different"
    summary += f", {results.count(None)} with no refactoring or a refused one" if args.refactor else ""
    print(summary + f"; see {args.into.resolve()}" * bool(different))
    return 1 if different else 0


if __name__ == "__main__":
    sys.exit(main())
