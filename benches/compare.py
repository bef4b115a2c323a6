#!/usr/bin/env python3
"""Compare the speed of two builds on the benchmark's trees. They take turns; each figure is a ratio of medians."""

import argparse
import json
import sys
from collections.abc import Callable
from pathlib import Path
from statistics import median

from measure import Server, run
from run import TOOLS, TREES, head, label, row, typing
from trees import FAULT, ROOT_FILE, tree


def check(binary: str, root: Path) -> float:
    return run([binary, "check"], root).seconds


def hook(binary: str, root: Path) -> float:
    return run([binary, "hook"], root, stdin=json.dumps({"tool_input": {"file_path": str(root / "CLAUDE.md")}})).seconds


def first_diagnostics(binary: str, root: Path) -> float:
    server = Server([binary], root, "CLAUDE.md", ROOT_FILE)
    server.stop()
    return server.first


def edit(binary: str, root: Path) -> float:
    server = Server([binary], root, "CLAUDE.md", ROOT_FILE)
    server.settle()
    seconds = median(typing(server))
    server.stop()
    return seconds


MEASURES: dict[str, Callable[[str, Path], float]] = {
    "`check`": check,
    "`hook`": hook,
    "First diagnostics": first_diagnostics,
    "Edit": edit,
}


def ratio(measure: Callable[[str, Path], float], binaries: list[str], root: Path, rounds: int) -> float:
    runs = [[measure(binary, root) for binary in binaries] for _ in range(rounds)]
    first, second = (median(it[n] for it in runs) for n in range(2))
    return second / first


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binaries", nargs=2, type=Path, metavar="BINARY")
    parser.add_argument("--largest", type=int, default=100_000, help="leave out trees with more files")
    parser.add_argument("--rounds", type=int, default=9)
    parser.add_argument("--at-most", type=float, help="fail if `check` of the second takes longer than this, in times")
    args = parser.parse_args()
    binaries = [str(it.resolve()) for it in args.binaries]
    slowest = 0.0
    head("Second ÷ first", *MEASURES)
    for root in (tree(TOOLS / "trees", *sizes) for sizes in TREES if sizes[0] <= args.largest):
        assert all(FAULT in run([it, "check"], root, keep=True).output for it in binaries), "a build did not look"
        ratios = {name: ratio(measure, binaries, root, args.rounds) for name, measure in MEASURES.items()}
        row(label(root), *(f"{it:.2f}" for it in ratios.values()))
        slowest = max(slowest, ratios["`check`"])
    if args.at_most and slowest > args.at_most:
        sys.exit(f"`check` takes {slowest:.2f} times as long, over {args.at_most}")


if __name__ == "__main__":
    main()
