"""Asks claude-md-lsp about a case that is laid out."""

import json
import subprocess
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

from case import HERE, Json, arguments, environment, real_path

DEFAULT_BINARY = HERE / "../../target/release/claude-md-lsp"
Offer = tuple[str, str, str | None]  # kind, name and description


def ask(binary: Path, case: Json, root: Path, *words: str) -> Json:
    command = [str(binary.resolve()), *words, "--format", "json"]
    cwd = root / case.get("cwd", "repo")
    done = subprocess.run(command, cwd=cwd, env=environment(case, root), capture_output=True, timeout=30)
    if done.returncode not in (0, 1):
        raise RuntimeError(f"exit {done.returncode}: {done.stderr.decode(errors='replace')[-300:]}")
    return dict(json.loads(done.stdout))


def context(binary: Path, case: Json, root: Path, *file: str) -> Json:
    flags = arguments(case, root)
    flags += ["--approve-external"] if case.get("approved") else []
    flags += ["--context-window", case["window"]] if "window" in case else []
    return ask(binary, case, root, "context", *file, *flags)


def loading_differences(binary: Path, case: Json, root: Path, observed: Json) -> Iterator[str]:
    """Where `context` differs from what Claude Code was seen to load and offer."""
    answer = context(binary, case, root)
    yield from file_differences(case, root, "launch", answer, observed["launch"])
    if "offered" in observed:
        yield from offer_differences(root, "offered", answer, observed["offered"])
    for read, seen in observed.get("on_read", {}).items():
        answer = context(binary, case, root, str(root / read))
        yield from file_differences(case, root, "on_read", answer, seen)
        if "offered_on_read" in observed:
            yield from offer_differences(root, "offered_on_read", answer, observed["offered_on_read"][read])


def file_differences(case: Json, root: Path, key: str, answer: Json, seen: list[str]) -> Iterator[str]:
    arrange = list if case.get("ordered") else sorted
    said = arrange(real_path(entry["path"], root) for entry in in_case(answer[key], root))
    true = arrange(real_path(path, root) for path in seen)
    if said != true:
        missing, extra = sorted(set(true) - set(said)), sorted(set(said) - set(true))
        yield f"{key}: missing {missing}, extra {extra}" if missing or extra else f"{key}: {said} is not {true}"


def offer_differences(root: Path, key: str, answer: Json, seen: list[Json]) -> Iterator[str]:
    def tally(entries: Iterable[Json]) -> Counter[Offer]:
        """A recording does not tell a command from a skill."""
        return Counter((it["kind"].replace("command", "skill"), it["name"], it["description"]) for it in entries)

    said, true = tally(in_case(answer[key], root)), tally(seen)
    missing, extra = list((true - said).elements()), []
    for entry in (said - true).elements():
        if withheld := next((it for it in missing if withholds(entry, it)), None):
            missing.remove(withheld)
        else:
            extra.append(entry)
    for label, entries in (("missing", missing), ("extra", extra)):
        for kind, name, description in entries:
            yield f"{key}: {label} {kind} {name}: {shortened(description)}"


def withholds(said: Offer, true: Offer) -> bool:
    """We show no text of a file that is linked from outside the project, and a subagent's name is part of its text."""
    (kind, name, description), (true_kind, true_name, true_description) = said, true
    is_withheld = (description or "").startswith("(not shown:") and true_description is not None
    return is_withheld and kind == true_kind and (kind == "subagent" or name == true_name)


def in_case(entries: list[Json], root: Path) -> list[Json]:
    """A machine may have managed files too."""
    return [entry for entry in entries if not real_path(entry["path"], root).startswith("../")]


def shortened(text: str | None) -> str:
    return repr(text) if text is None or len(text) < 200 else f"{text[:40]!r}...{text[-120:]!r} ({len(text)})"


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
