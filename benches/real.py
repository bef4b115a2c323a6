#!/usr/bin/env python3
"""`check` in each clone in a folder, beside its floor (the walk plus `git log` of the instructions) and agnix."""

import argparse
import os
import subprocess
from pathlib import Path
from statistics import median

from history import LOG, walk_of
from measure import run
from run import AGNIX, OURS, RG, head, install_peers, ms, row


def peak_megabytes(command: list[str], root: Path) -> float:
    process = subprocess.Popen(command, cwd=root, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    return os.wait4(process.pid, 0)[2].ru_maxrss / 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--binary", type=Path, default=OURS)
    parser.add_argument("--rounds", type=int, default=5)
    args = parser.parse_args()
    install_peers()
    check = [str(args.binary.resolve()), "check"]
    figures = []
    head("Repository", "Floor", "`check`", "÷ floor", "÷ agnix", "Memory")
    for root in sorted(args.folder.iterdir()):
        assert "Checked" in run(check, root, keep=True).output, root
        commands = [walk_of(RG), LOG, check, [AGNIX, "."]]
        runs = [[run(command, root).seconds for command in commands] for _ in range(args.rounds)]
        walk, log, ours, agnix = (median(column) for column in zip(*runs, strict=True))
        figures.append((ours / (walk + log), ours / agnix, peak_megabytes(check, root)))
        row(root.name, ms(walk + log), ms(ours), *cells(figures[-1]))
    row("Median", "", "", *cells(tuple(median(column) for column in zip(*figures, strict=True))))
    row("Worst", "", "", *cells(tuple(max(column) for column in zip(*figures, strict=True))))


def cells(figures: tuple[float, ...]) -> list[str]:
    floor, agnix, memory = figures
    return [f"{floor:.2f}", f"{agnix:.2f}", f"{memory:.0f} MB"]


if __name__ == "__main__":
    main()
