"""Runs a case on Claude Code, and gives what the case keeps as "observed"."""

import re
from functools import cache
from itertools import pairwise
from pathlib import Path

from case import Json, laid_out
from claude import converse
from transcript import listed, loaded, offered, texts

PAUSE: tuple[str, Json] = ("Bash", {"command": "sleep 0.1"})
MOST_ATTEMPTS = 8


def observe(claude: str, case: Json) -> Json:
    """What happens at launch, when each file in "read" is read, and after each of the "actions"."""
    observed: Json = {}
    for read in case.get("read") or [None]:
        with laid_out(case) as root:
            observe_in(claude, case, root, read, observed)
    for label, action in case.get("actions", {}).items():
        with laid_out(case) as root:
            observed.setdefault("after", {})[label] = outcome(claude, case, root, action, observed["launch"])
    return observed


def observe_in(claude: str, case: Json, root: Path, read: str | None, observed: Json) -> Json:
    """Add what one conversation shows to `observed`."""
    arrange = list if case.get("ordered") else sorted
    first, last = around_read(claude, case, root, read) if read else converse(claude, case, root, [])[:1] * 2
    launch, everything = loaded(first, root), loaded(last, root)
    observed["launch"] = arrange(path for path, _ in launch)
    if read:
        observed.setdefault("on_read", {})[read] = arrange(path for path, _ in everything[len(launch) :])
    if read and "skills" in case:
        names = {entry["name"] for entry in listed(last)}
        observed.setdefault("skills", {})[read] = [it for it in case["skills"] if Path(it).parent.name in names]
    for path, body in everything:
        if path in case.get("keep_text", []):
            observed.setdefault("text", {})[path] = body
    if case.get("offers"):
        observed["offered"] = offered(first, built_in(claude, case.get("window"), model_of(case)))
    if read and case.get("offers"):
        observed.setdefault("offered_on_read", {})[read] = offered(last, listed(first))
    return observed


def around_read(claude: str, case: Json, root: Path, read: str) -> list[Json]:
    """The requests before and after a read.

    Claude Code does not wait for a subfolder's skills, so on a busy machine they can come a turn late. One more turn
    shows whether they did, and such a conversation is held again.
    """
    calls = [("Read", {"file_path": str(root / read)})]
    if not case.get("offers"):
        return converse(claude, case, root, calls)[:2]
    for _ in range(MOST_ATTEMPTS):
        before, after, later = converse(claude, case, root, [*calls, PAUSE])[:3]
        if listed(after) == listed(later):
            return [before, after]
    raise RuntimeError(f"the skills for {read} came a turn late {MOST_ATTEMPTS} times: the machine is too busy")


def model_of(case: Json) -> str | None:
    found = re.search(r'"model": "(.+?)"', str(case["files"].get("repo/.claude/settings.json")))
    return found[1] if found else None


@cache
def built_in(claude: str, window: str | None, model: str | None) -> list[Json]:
    """What is offered in an empty project."""
    case: Json = {"files": {}, "offers": True, "window": window, "env": {"ANTHROPIC_MODEL": model or ""}}
    with laid_out(case) as root:
        return listed(converse(claude, case, root, [])[0])


def outcome(claude: str, case: Json, root: Path, action: Json, launch: list[str]) -> Json:
    """What an action brought about, beyond the launch. What is empty is left out."""
    calls = [(action["tool"], action["input"])] if "tool" in action else []
    requests = converse(claude, case, root, calls, action.get("prompt"))
    last = requests[-1] if requests else {"messages": []}
    expanded = [text for before, text in pairwise(texts(last["messages"])) if "<command-name>" in before]
    sent = "\n".join(text for request in requests for text in texts([request["system"], request["messages"]]))
    narrowed = [request["tools"] for request in requests if request["tools"] != requests[0]["tools"]]
    found = {
        "loaded": sorted(path for path, _ in loaded(last, root) if path not in launch),
        "text": "".join(expanded).strip().replace(str(root), "{ROOT}"),
        "seen": [word for word in case.get("watch", []) if word in sent],
        "tools": sorted({tool["name"] for tools in narrowed for tool in tools}),
        "ran": sorted(marker.name for marker in root.glob("ran/*")),
    }
    return {key: value for key, value in found.items() if value}
