#!/usr/bin/env python3
"""Hold claude-md-lsp against recorded cases from anywhere, such as a corpus. `cargo test` replays our own."""

import argparse
import sys
from pathlib import Path

from case import laid_out, read_case
from ours import DEFAULT_BINARY, diagnostic_differences, loading_differences


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", type=Path, default=DEFAULT_BINARY)
    parser.add_argument("cases", nargs="+", type=Path, help="CASE.json or CASE.json.gz")
    args = parser.parse_args()
    failed = 0
    for path in args.cases:
        case = read_case(path)
        with laid_out(case) as root:
            found = list(loading_differences(args.binary, case, root, case["observed"])) if "observed" in case else []
            found += diagnostic_differences(args.binary, case, root) if "expect" in case else []
        if found:
            failed += 1
            print(path.name, *found, sep="\n  ")
    print(f"{len(args.cases) - failed} passed, {failed} failed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
