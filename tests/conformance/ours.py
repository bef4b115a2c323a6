"""Asks claude-md-lsp about a case that is laid out."""

import json
import os
import subprocess
from collections.abc import Iterator
from pathlib import Path

from case import HERE, Json, arguments, environment, expand

DEFAULT_BINARY = HERE / "../../target/release/claude-md-lsp"


def ask(binary: Path, case: Json, root: Path, *words: str) -> Json:
    command = [str(binary.resolve()), *words, "--format", "json"]
    cwd = root / case.get("cwd", "repo")
    done = subprocess.run(command, cwd=cwd, env=environment(case, root), capture_output=True, timeout=30)
    if done.returncode not in (0, 1):
        raise RuntimeError(f"exit {done.returncode}: {done.stderr.decode(errors='replace')[-300:]}")
    return dict(json.loads(done.stdout))


def loading_differences(binary: Path, case: Json, root: Path, observed: Json) -> Iterator[str]:
    """Where `context` differs from what Claude Code was seen to load."""
    arrange = list if case.get("ordered") else sorted
    flags = arguments(case, root) + (["--approve-external"] if case.get("approved") else [])

    def real(path: str) -> str:
        return os.path.relpath(os.path.realpath(root / expand(path, root)), root)

    questions: list[tuple[str, list[str], list[str]]] = [("launch", [], observed["launch"])]
    questions += [("on_read", [str(root / read)], seen) for read, seen in observed.get("on_read", {}).items()]
    for key, file, seen in questions:
        listed = [real(entry["path"]) for entry in ask(binary, case, root, "context", *file, *flags)[key]]
        said = arrange(path for path in listed if not path.startswith("../"))  # a machine may have managed files
        true = arrange(real(path) for path in seen)
        if said != true:
            missing, extra = sorted(set(true) - set(said)), sorted(set(said) - set(true))
            yield f"{key}: missing {missing}, extra {extra}" if missing or extra else f"{key}: {said} is not {true}"


def diagnostic_differences(binary: Path, case: Json, root: Path) -> Iterator[str]:
    """Where `check` differs from the case's "expect"."""
    found = [
        it for it in ask(binary, case, root, "check")["diagnostics"] if it["code"] in case.get("only", [it["code"]])
    ]

    def meets(diagnostic: Json, expected: Json) -> bool:
        is_there = all(diagnostic[key] == expected.get(key, diagnostic[key]) for key in ("path", "line"))
        return is_there and diagnostic["code"] in expected["code"].split("|")

    for expected in case["expect"]:
        if not expected.get("optional") and not any(meets(diagnostic, expected) for diagnostic in found):
            yield f"missing {expected}"
    for diagnostic in found:
        if diagnostic["severity"] in ("error", "warning") and not any(meets(diagnostic, it) for it in case["expect"]):
            yield "unexpected {path}:{line} {code}: {message}".format(**diagnostic)
