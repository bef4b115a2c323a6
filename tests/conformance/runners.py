#!/usr/bin/env python3
"""Record in runners.json which commands the real npm, pnpm, make and just on PATH can run. Each script only prints."""

import json
import subprocess
import tempfile
from pathlib import Path

CASES = Path(__file__).with_name("runners.json")


def runs(files: dict[str, str], command: str) -> bool:
    with tempfile.TemporaryDirectory() as root:
        for name, text in files.items():
            Path(root, name).parent.mkdir(parents=True, exist_ok=True)
            Path(root, name).write_text(text)
        done = subprocess.run(["sh", "-c", command], cwd=root, capture_output=True, text=True, timeout=60)
    assert done.returncode != 127, done.stderr
    return done.returncode == 0 and any(line.endswith("ran") for line in done.stdout.splitlines())


def main() -> None:
    cases = json.loads(CASES.read_text())
    for case in cases:
        case["runs"] = {command: runs(case["files"], command) for command in case["runs"]}
    CASES.write_text(json.dumps(cases, indent=1) + "\n")


if __name__ == "__main__":
    main()
