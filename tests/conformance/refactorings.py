"""A random move, rename or Extract, made through the language server and judged by what Claude Code then loads."""

import os
import posixpath
import re
from collections.abc import Iterator
from pathlib import Path
from random import Random

import editor
from case import Json, laid_out, real_path, slug
from observe import observe_in
from ours import ask

KINDS = ["move", "rename", "extract"]
HEADING = "## Taken out"
NEW_FOLDERS = ["guides", "guides/more", "my guides", "안내"]
NEW_NAMES = ["new", "new", "new name", "새", "new(1)"]
# No import can name the first, and the others may be excluded: a rename must refuse them, which a move cannot.
RISKY_PATHS = ["__tests__/new.md", "docs/new.md", ".claude/new.md"]


def with_refactoring(binary: Path, case: Json, seed: int) -> Json:
    """The case with a "refactoring" of a file that loads, if there is one. The server launches at the root."""
    rng = Random(seed)
    top = "home/repo" if case["read"][0].startswith("home/") else "repo"
    case = case | {"cwd": top, "args": []}
    with laid_out(case) as root:
        answer = ask(binary, case, root, "context", str(root / case["read"][0]))
        loading = sorted({real_path(entry["path"], root) for entry in answer["launch"] + answer["on_read"]})
    own = [path for path in loading if path.startswith(f"{top}/") and path in case["files"]]
    choose = {"move": with_move, "rename": with_rename, "extract": with_extract}[KINDS[seed % len(KINDS)]]
    return choose(rng, case, own)


def new_path(rng: Random, case: Json, old: str) -> str:
    folder = rng.choice([posixpath.dirname(old), f"{case['cwd']}/{rng.choice(NEW_FOLDERS)}"])
    return f"{folder}/{rng.choice(NEW_NAMES)}{posixpath.splitext(old)[1]}"


def is_imported(path: str) -> bool:
    """By the names that gen_files.py gives."""
    return bool(re.fullmatch(r"[sti]\d+\.\w+", posixpath.basename(path)))


def with_move(rng: Random, case: Json, own: list[str]) -> Json:
    """The server cannot refuse a move, so this takes only one that edits inside the project can make up for."""
    top = case["cwd"]
    moves = [(path, new_path(rng, case, path)) for path in own if is_imported(path)]
    moves += [(path, f"{posixpath.dirname(path)}/more/new.md") for path in own if re.search(r"/rules/.*r\d+\.md", path)]
    moves += [(f"{top}/docs", f"{top}/{rng.choice(['guides', 'my guides/all'])}")] * len(moves)
    foreign = [text for path, text in case["files"].items() if not path.startswith(f"{top}/")]
    fixed = "\n".join([*foreign, *case["symlinks"].values()])
    moves = [(old, new) for old, new in moves if posixpath.basename(old) not in fixed]
    if not moves:
        return case
    old, new = rng.choice(moves)
    return case | {"refactoring": {"kind": "move", "old": old, "new": new}}


def with_rename(rng: Random, case: Json, own: list[str]) -> Json:
    imports = [
        (holder, old)
        for holder in own
        for old in own
        if is_imported(old) and posixpath.basename(old) in case["files"][holder]
    ]
    if not imports:
        return case
    holder, old = rng.choice(imports)
    new = rng.choice([*[new_path(rng, case, old)] * 3, f"{case['cwd']}/{rng.choice(RISKY_PATHS)}"])
    return case | {"refactoring": {"kind": "rename", "in": holder, "old": old, "new": new}}


def with_extract(rng: Random, case: Json, own: list[str]) -> Json:
    """Puts a heading before some paragraph. Its section names the file that is read, or no file."""
    holders = [path for path in own if path.endswith(".md") and "@" in case["files"][path]]
    if not holders:
        return case
    holder = rng.choice(holders)
    text = case["files"][holder]
    ending = "\r\n" if "\r\n" in text else "\n"
    at = rng.choice([found.end() for found in re.finditer(ending * 2, text)] or [len(text)])
    subject = rng.choice(["all", f"`{posixpath.relpath(case['read'][0], case['cwd'])}`"])
    text = f"{text[:at]}{ending}{HEADING}{ending * 2}These rules apply to {subject}{ending * 2}{text[at:]}"
    return case | {"files": case["files"] | {holder: text}, "refactoring": {"kind": "extract", "in": holder}}


def refactor(binary: Path, case: Json, root: Path) -> bool:
    """Makes the case's refactoring, unless the server refuses it or its file is not there."""
    step = case["refactoring"]
    if not all((root / step[key]).exists() for key in ("in", "old") if key in step):
        return False
    return {"move": move, "rename": rename, "extract": extract}[step["kind"]](binary, case, root, step)


def move(binary: Path, case: Json, root: Path, step: Json) -> bool:
    old, new = root / step["old"], root / step["new"]
    files = [{"oldUri": old.as_uri(), "newUri": new.as_uri()}]
    editor.apply(editor.request(binary, case, root, "workspace/willRenameFiles", {"files": files}) or {})
    editor.move(old, new)
    return True


def rename(binary: Path, case: Json, root: Path, step: Json) -> bool:
    holder = root / step["in"]
    at = editor.position(holder, posixpath.basename(step["old"]))
    name = os.path.relpath(root / step["new"], holder.parent)
    params = {"textDocument": {"uri": holder.as_uri()}, "position": at, "newName": name}
    edit = editor.request(binary, case, root, "textDocument/rename", params) if at else None
    editor.apply(edit or {})
    return bool(edit)


def extract(binary: Path, case: Json, root: Path, step: Json) -> bool:
    holder = root / step["in"]
    at = editor.position(holder, HEADING)
    context = {"diagnostics": [], "only": ["refactor.extract"]}
    params = {"textDocument": {"uri": holder.as_uri()}, "range": {"start": at, "end": at}, "context": context}
    actions = editor.request(binary, case, root, "textDocument/codeAction", params) if at else None
    editor.apply(actions[0]["edit"] if actions else {})
    return bool(actions)


def loading(claude: str, case: Json, root: Path) -> dict[str, str]:
    """When each file loads, by its real path."""
    read = case["read"][0]
    seen = observe_in(claude, case | {"offers": False}, root, read, {})
    times = {"on the read": seen["on_read"][read], "at launch": seen["launch"]}
    return {real_path(path, root).replace(slug(root), "{ROOT_SLUG}"): when for when in times for path in times[when]}


def harm(claude: str, binary: Path, case: Json) -> list[str] | None:
    """What the refactoring changed that it should not have. None if it was not made."""
    with laid_out(case) as root:
        if "refactoring" not in case or not refactor(binary, case, root):
            return None
        after = loading(claude, case, root)
    with laid_out(case) as root:
        before = loading(claude, case, root)
    judge = harm_of_extract if case["refactoring"]["kind"] == "extract" else harm_of_move
    return list(judge(case["refactoring"], before, after))


def harm_of_move(step: Json, before: dict[str, str], after: dict[str, str]) -> Iterator[str]:
    moved = re.compile(rf"^{re.escape(step['old'])}(?=/|$)")
    return changes({moved.sub(step["new"], path): when for path, when in before.items()}, after)


def harm_of_extract(step: Json, before: dict[str, str], after: dict[str, str]) -> Iterator[str]:
    """The new rule loads when its text did. If it is scoped, it waits for the read, and so may its imports."""
    rule = next((path for path in after if path.endswith("/taken-out.md")), "the new rule")
    expected = before | {rule: before.get(step["in"], "never")}
    if after.get(rule) == "on the read":
        expected |= {path: when for path, when in after.items() if path in expected and when == "on the read"}
    return changes(expected, after)


def changes(expected: dict[str, str], found: dict[str, str]) -> Iterator[str]:
    for path in sorted(expected | found):
        if expected.get(path, "never") != found.get(path, "never"):
            yield f"{path} loaded {expected.get(path, 'never')}, and now {found.get(path, 'never')}"
