"""How the cost of fixes and keystrokes grows. Each figure is a ratio within one run, so any quiet machine will do."""

import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median

from measure import Json, Server, run
from trees import write

Files = dict[str, str]

EDITS_A_STRETCH = 1500
RESOLVES: Json = {
    "textDocument": {
        "codeAction": {"codeActionLiteralSupport": {}, "dataSupport": True, "resolveSupport": {"properties": ["edit"]}}
    }
}


@contextmanager
def project(files: Files) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch).resolve()
        for name, text in (files | {".git/HEAD": "ref: refs/heads/main\n"}).items():
            write(root / name, text)
        yield root


@contextmanager
def serving(binary: str, files: Files, name: str) -> Iterator[Server]:
    with project(files) as root:
        server = Server([binary], root, name, files[name], RESOLVES)
        try:
            server.settle()
            yield server
        finally:
            server.stop()


def imports_in_one_file(count: int) -> Files:
    """Each is in the wrong letter case. Only some fit into the budget, so the fixes cannot all pass as one."""
    files = {f"docs/n{n}.md": "".join(f"Note {n}.{line}\n" for line in range(10)) for n in range(count)}
    files["CLAUDE.md"] = "".join(f"@Docs/n{n}.md\n" for n in range(count))
    files[".claude-md-lsp.toml"] = f"max-lines = 1000\nmax-context-lines = {4 * count}\n"
    return files


def imports_in_many_files(count: int) -> Files:
    files = {f"docs/n{n}.md": f"Note {n}.\n" for n in range(count)}
    return files | {f".claude/rules/r{n}.md": f"@../../Docs/n{n}.md\n" for n in range(count)}


def fix(binary: str, files: Files) -> float:
    with project(files) as root:
        seconds = run([binary, "check", "--fix"], root).seconds
        assert any((root / name).read_text() != text for name, text in files.items()), "--fix mended nothing"
        return seconds


def code_action(binary: str, count: int) -> float:
    """The menu on one broken import, for a client that can resolve an action later."""
    with serving(binary, imports_in_one_file(count), "CLAUDE.md") as server:
        first = server.diagnostics[0]
        params = {"textDocument": {"uri": server.uri}, "range": first["range"], "context": {"diagnostics": [first]}}
        seconds, actions = server.request("textDocument/codeAction", params)
        assert actions, "no action was offered"
        return seconds


def type_link(server: Server, text: str, number: int) -> float:
    """Changes the name in a broken link below `text`, and waits until the diagnostic has followed."""
    seconds = server.edit(f"{text}\nSee [the draft](draft{number}.md).\n")
    assert any(f"draft{number}.md" in it["message"] for it in server.diagnostics)
    return seconds


def keystroke(binary: str, open_count: int) -> tuple[float, float]:
    """The wait for diagnostics, and the processor time of all that a keystroke sets off, in one project."""
    rules = {f".claude/rules/p{n}.md": f'---\npaths: "p{n}/**"\n---\n# Package {n}\n\nNote {n}.\n' for n in range(300)}
    typed, *others = list(rules)[:open_count]
    with serving(binary, rules | {f"p{n}/main.ts": "" for n in range(300)}, typed) as server:
        for name in others:
            server.open(name, rules[name])
        server.settle()
        type_link(server, rules[typed], 0)
        server.settle()
        waits, before = [], server.cpu_seconds()
        for number in range(1, 21):
            waits.append(type_link(server, rules[typed], number))
            time.sleep(0.25)
        return median(waits), (server.cpu_seconds() - before) / len(waits)


def bytes_an_edit(binary: str) -> list[float]:
    """The growth of memory in each of three stretches of edits, after one to warm up."""
    sizes = []
    with serving(binary, {"CLAUDE.md": "Be brief.\n"}, "CLAUDE.md") as server:
        for stretch in range(4):
            for number in range(EDITS_A_STRETCH):
                type_link(server, "Be brief.\n", stretch * EDITS_A_STRETCH + number)
            server.settle()
            sizes.append(server.kilobytes("RssAnon") * 1024)
    return [(sizes[n + 1] - sizes[n]) / EDITS_A_STRETCH for n in range(3)]
