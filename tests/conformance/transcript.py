"""Reads what Claude Code loaded and offered from the requests that it sent."""

import re
from pathlib import Path
from typing import Any

from case import Json, slug

END = "\n</system-reminder>"
SKILLS = rf"available for use with the Skill tool:\n\n(.*?)(?=\n\n(?:Today's date|Plan mode is active)|{END}|\Z)"
SUBAGENTS = r"Available agent types for the Agent tool:\n(.*?\(Tools: [^\n]*\))(?=\n\n|\Z)"


def texts(node: Any) -> list[str]:
    """Every piece of text in a request's messages, in order."""
    if isinstance(node, str):
        return [node]
    if isinstance(node, list):
        return [text for item in node for text in texts(item)]
    return texts(node.get("content") or node.get("text") or [])


def loaded(request: Json, root: Path) -> list[tuple[str, str]]:
    """The instruction files in a request, as (path under root, text), in order."""
    heading = re.compile(rf"Contents of {re.escape(str(root))}/(.+?)(?: \((?:user|project)[^\n]*\))?:\n\n")
    found = []
    for text in texts(request["messages"]):
        parts = heading.split(text)
        for path, rest in zip(parts[1::2], parts[2::2], strict=True):
            body = rest.split("</system-reminder>")[0].strip()
            found.append((path.replace(slug(root), "{ROOT_SLUG}"), body.replace(str(root), "{ROOT}")))
    return found


def listings(request: Json, pattern: str) -> str:
    return "\n".join(re.findall(pattern, END.join(texts(request["messages"])), re.DOTALL))


def skills(request: Json) -> list[Json]:
    """Commands are among them: the listing does not tell the two apart."""
    found = []
    for line in re.split(r"^- ", listings(request, SKILLS), flags=re.MULTILINE)[1:]:
        name, colon, description = line.removesuffix("\n").partition(": ")
        entry = {"kind": "skill", "name": name, "description": description if colon else None}
        if aliased := re.fullmatch(r"(.+) \((.+)\)", name):
            entry["name"], entry["alias"] = aliased.groups()
        found.append(entry)
    return found


def subagents(request: Json) -> list[Json]:
    """A description may have many lines, and a list among them."""
    entries = re.findall(
        r"^- (.+?): (.*?) \(Tools: ([^\n]*)\)$", listings(request, SUBAGENTS), re.DOTALL | re.MULTILINE
    )
    return [{"kind": "subagent", "name": name, "description": text, "tools": tools} for name, text, tools in entries]


def listed(request: Json) -> list[Json]:
    return skills(request) + subagents(request)


def offered(request: Json, known: list[Json]) -> list[Json]:
    """What a request offers beyond `known`."""
    new = [entry for entry in listed(request) if not any(is_same(entry, it) for it in known)]
    return sorted(new, key=lambda it: (it["kind"], it["name"]))


def is_same(entry: Json, known: Json) -> bool:
    """The budget may have taken the description away, or a setting may have cut it."""
    text, whole = entry["description"], known["description"] or ""
    is_left = text is None or text == whole or (text.endswith("…") and whole.startswith(text[:-1]))
    return is_left and entry | {"description": None} == known | {"description": None}
