#!/usr/bin/env python3
"""Measure claude-md-lsp beside ripgrep, agnix and rumdl, on Linux. Runs are interleaved; each figure is a median."""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median

import history
import scaling
from measure import Server, run
from trees import FAULT, ROOT_FILE, branch, package_path, prose, tree, write

REPOSITORY = Path(__file__).resolve().parent.parent
TOOLS = Path(os.environ.get("CLAUDE_MD_LSP_TOOLS", Path.home() / ".cache/claude-md-lsp-tools"))
OURS = str(REPOSITORY / "target/release/claude-md-lsp")
AGNIX, RUMDL = (str(TOOLS / "peers/bin" / name) for name in ("agnix", "rumdl"))
RG = str(TOOLS / "ripgrep/bin/rg")
WALK = [RG, "--files", "--hidden"]
# Files, rules and skills.
TREES = [(10_000, 50, 0), (100_000, 50, 0), (1_000_000, 50, 0), (100_000, 500, 0), (100_000, 50, 500)]


def build() -> None:
    subprocess.run(["cargo", "build", "--quiet", "--release", "--locked"], cwd=REPOSITORY, check=True)


def install_peers() -> None:
    if not Path(RUMDL).exists():
        subprocess.run([sys.executable, "-m", "venv", str(TOOLS / "peers")], check=True)
        subprocess.run([str(TOOLS / "peers/bin/pip"), "install", "-q", "agnix==0.59.3", "rumdl==0.3.5"], check=True)
    if not Path(RG).exists():
        subprocess.run(["cargo", "install", "-q", "--locked", "--root", str(TOOLS / "ripgrep"), "ripgrep"], check=True)


def row(*cells: str) -> None:
    print("| " + " | ".join(cells) + " |", flush=True)


def head(*cells: str) -> None:
    print()
    row(*cells)
    print("|" + "---|" * len(cells))


def ms(seconds: float) -> str:
    return f"{seconds * 1000:,.{0 if seconds >= 0.02 else 1}f} ms"


def label(root: Path) -> str:
    words = root.name.split("-")
    return ", ".join(f"{int(number):,} {noun}" for noun, number in zip(words[::2], words[1::2], strict=True))


def check(roots: list[Path], rounds: int) -> None:
    head("Tree", "rg", "`check`", "÷ rg", "agnix ÷ `check`", "`hook`")
    for root in roots:
        commands = [WALK, [OURS, "check"], [AGNIX, "."]]
        assert all(FAULT in run(command, root, keep=True).output for command in commands[1:]), "a tool did not look"
        runs = [[run(command, root) for command in commands[: 3 if n < 3 else 2]] for n in range(rounds)]
        walk, ours, agnix = (median(it[n].seconds for it in runs if n < len(it)) for n in range(3))
        event = json.dumps({"tool_input": {"file_path": str(root / "CLAUDE.md")}})
        assert FAULT in run([OURS, "hook"], root, keep=True, stdin=event).output
        hook = median(run([OURS, "hook"], root, stdin=event).seconds for _ in range(rounds))
        row(label(root), ms(walk), ms(ours), f"{ours / walk:.2f}", f"{agnix / ours:.1f}", ms(hook))


def since(roots: list[Path], rounds: int) -> None:
    """The target is at most 2.5 times `check`."""
    head("Tree", "`check`", "`check --since` ÷ `check`", "`context --since` ÷ `check`")
    commands = [[OURS, "check"], [OURS, "check", "--since", "HEAD~1"], [OURS, "context", "--since", "HEAD~1"]]
    for root in roots:
        reports = [run(command, root, keep=True).output for command in commands[1:]]
        assert all("docs/style.md" in it and FAULT not in it for it in reports), "a command did not compare"
        runs = [[run(command, root) for command in commands] for _ in range(rounds)]
        plain, new, effect = (median(it[n].seconds for it in runs) for n in range(3))
        row(label(root), ms(plain), f"{new / plain:.2f}", f"{effect / plain:.2f}")


def sentence(length: int) -> str:
    """With a heading that rumdl objects to, so that both have something to say."""
    return f"#Typed {'x' * length}\n"


def faults(length: int) -> str:
    return f"\n@docs/gone{'x' * length}.md\n\nSee [this](docs/lost{'x' * length}.md).\n\n{sentence(length)}"


def typing(server: Server, typed: Callable[[int], str] = sentence) -> list[float]:
    """A key every 50 ms."""
    seconds = []
    for length in range(12):
        seconds.append(server.edit(ROOT_FILE + typed(length)))
        assert server.diagnostics
        time.sleep(0.05)
    return seconds


def latency(roots: list[Path], rounds: int) -> None:
    head("Tree", "First diagnostics", "÷ rumdl", "Edit while indexing", "Edit", "÷ rumdl", "With faults ÷ rumdl")
    for root in roots:
        firsts: dict[str, list[float]] = {OURS: [], RUMDL: []}
        edits: dict[str, list[float]] = {OURS: [], RUMDL: []}
        broken: dict[str, list[float]] = {OURS: [], RUMDL: []}
        early: list[float] = []
        for _ in range(rounds):
            for command in ([OURS], [RUMDL, "server"]):
                server = Server(command, root, "CLAUDE.md", ROOT_FILE + "#Typed\n")
                firsts[command[0]].append(server.first)
                early += typing(server)[:3] if command[0] == OURS else []
                server.settle() if command[0] == OURS else time.sleep(0.5)
                edits[command[0]] += typing(server)
                broken[command[0]] += typing(server, faults)
                server.stop()
        ratios = [f"{median(it[OURS]) / median(it[RUMDL]):.2f}" for it in (firsts, edits, broken)]
        row(label(root), ms(median(firsts[OURS])), ratios[0], ms(median(early)), ms(median(edits[OURS])), *ratios[1:])


def session(roots: list[Path], rounds: int) -> None:
    """Every hover and hint is the first about its rule, so no count is remembered."""
    head("Tree", "Hover on a pattern ÷ rg", "On `paths` ÷ rg", "Inlay hints ÷ rg", "Peak memory", "CPU in 5 s idle")
    for root in roots:
        nested = f"{package_path(1)}/CLAUDE.md"
        server = Server([OURS], root, nested, (root / nested).read_text())
        server.settle()
        start, end = {"line": 0, "character": 0}, {"line": 99, "character": 0}
        questions = [("hover", {"line": 3, "character": 8}), ("hover", {"line": 1, "character": 1}), ("inlayHint", end)]
        seconds: list[list[float]] = [[], [], [], []]
        for n in range(rounds):
            for kind, (method, position) in enumerate(questions):
                document = {"uri": (root / f".claude/rules/rule{3 * n + kind}.md").as_uri()}
                params = {"textDocument": document, "position": position, "range": {"start": start, "end": end}}
                took, result = server.request(f"textDocument/{method}", params)
                assert " files" in json.dumps(result)
                seconds[kind].append(took)
                server.settle()
            seconds[3].append(run(WALK, root).seconds)
        # An edit that takes a new whole model, and a change on the disk that takes a new look at every file.
        server.edit("@docs/design.md\n")
        server.settle()
        (root / "CLAUDE.md").write_text(ROOT_FILE)
        server.settle()
        before = server.cpu_seconds()
        time.sleep(5)
        ratios = [f"{median(it) / median(seconds[3]):.3f}" for it in seconds[:3]]
        row(label(root), *ratios, f"{server.peak_megabytes():.0f} MB", ms(server.cpu_seconds() - before))
        server.stop()


def growth(rounds: int) -> None:
    head("Ten times the", "Time of `check`", "Memory of the server")
    for what, sizes in (("imports", (500, 5000)), ("lines", (4000, 40_000))):
        with tempfile.TemporaryDirectory() as scratch:
            roots = [Path(scratch) / str(size) for size in sizes]
            for root, size in zip(roots, sizes, strict=True):
                imports = size if what == "imports" else 0
                for n in range(imports):
                    write(root / f"docs/{n}.md", prose(f"file {n}", 10))
                write(root / "CLAUDE.md", "".join(f"@docs/{n}.md\n" for n in range(imports)) or prose("root", size))
            runs = [[run([OURS, "check"], root) for root in roots] for _ in range(rounds)]
            memory = [peak_of_server(root) for root in roots]
        small, large = (median(it[n].seconds for it in runs) for n in range(2))
        row(what, f"× {large / small:.1f}", f"× {memory[1] / memory[0]:.1f}")


def peak_of_server(root: Path) -> float:
    server = Server([OURS], root, "CLAUDE.md", (root / "CLAUDE.md").read_text())
    server.settle()
    megabytes = server.peak_megabytes()
    server.stop()
    return megabytes


def edits(rounds: int) -> None:
    head("Work", "Small", "Large", "Large ÷ small")
    tenfold: dict[str, Callable[[int], float]] = {
        "`--fix`, 30 to 300 broken imports in one file": lambda n: scaling.fix(OURS, scaling.imports_in_one_file(n)),
        "`--fix`, 30 to 300 files with one each": lambda n: scaling.fix(OURS, scaling.imports_in_many_files(n)),
        "One code action, 30 to 300 broken imports": lambda n: scaling.code_action(OURS, n),
    }
    for what, measure in tenfold.items():
        runs = [[measure(count) for count in (30, 300)] for _ in range(rounds)]
        small, large = (median(it[n] for it in runs) for n in range(2))
        row(what, ms(small), ms(large), f"× {large / small:.1f}")
    few, many = scaling.keystroke(OURS, 3), scaling.keystroke(OURS, 300)
    for what, small, large in zip(("wait", "processor time"), few, many, strict=True):
        row(f"A keystroke's {what}, 3 to 300 open documents", ms(small), ms(large), f"× {large / small:.1f}")
    figures = ", ".join(f"{it:.0f}" for it in scaling.bytes_an_edit(OURS))
    print(f"\nMemory, in three stretches of {scaling.EDITS_A_STRETCH:,} edits: {figures} bytes an edit")


def limits() -> None:
    head("Bad input", "`check`, under a 2 GB cap")
    for name, case in json.loads((REPOSITORY / "tests/binary/bad_input.json").read_text()).items():
        with tempfile.TemporaryDirectory() as scratch:
            write(
                Path(scratch) / case["path"],
                "".join(it if isinstance(it, str) else it[0] * it[1] for it in case["text"]),
            )
            write(Path(scratch) / f"src/{'a' * 40}.ts", "")
            done = run(["sh", "-c", 'ulimit -v 2097152; exec "$0" check', OURS], Path(scratch), keep=True)
        assert "Checked" in done.output
        row(name, ms(done.seconds))


def main() -> None:
    parts = ["check", "since", "latency", "session", "growth", "edits", "history", "limits"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    parser.add_argument("--largest", type=int, default=1_000_000, help="leave out trees with more files")
    parser.add_argument("--rounds", type=int, default=9)
    parser.add_argument("--clean", action="store_true", help="delete the trees, and do nothing else")
    args = parser.parse_args()
    if args.clean:
        return shutil.rmtree(TOOLS / "trees")
    build()
    print(f"{os.cpu_count()} cores")
    if {"check", "latency", "session", "history"} & set(args.only):
        install_peers()
        print(run([RG, "--version"], REPOSITORY, keep=True).output.splitlines()[0])
    for name, part in (("check", check), ("latency", latency), ("session", session)):
        if name in args.only:
            part([tree(TOOLS / "trees", *sizes) for sizes in TREES if sizes[0] <= args.largest], args.rounds)
    if "since" in args.only:
        since([branch(TOOLS / "trees", *sizes) for sizes in TREES if sizes[0] <= args.largest], args.rounds)
    if "growth" in args.only:
        growth(args.rounds)
    if "edits" in args.only:
        edits(args.rounds)
    if "history" in args.only:
        roots = [history.repository(TOOLS / "trees", commits, history.FILES) for commits in history.COMMITS]
        history.table(OURS, history.walk_of(RG), roots, args.rounds)
    if "limits" in args.only:
        limits()


if __name__ == "__main__":
    main()
