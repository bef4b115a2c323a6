"""Random Markdown around imports. Each `§` becomes an import of a file of its own."""

import re
from collections.abc import Callable
from random import Random

INLINE = [
    *["§"] * 6,
    *["See § now", "See §.", "§, §", "§; then", "(§)", "( § )", "(see §)", '"§"', "'§'", "x§", "は§ を", "§を", "§:12"],
    *["**§**", "*§*", "_§_", "__§__", "**bold** §", "**bold**§", "**see §**", "***§***", "~~§~~", "~~old §~~", "**§*"],
    *["`§`", "`a § b`", "`` § ``", "`code`§", "`open §", "[§](x)", "[see § here](x)", "[a](§)", '[a](x "t §")', "[§]"],
    *["![§](x)", "![a § b](x)", "[a][ref] §", "<b>§</b>", "<b> § </b>", "<br>§", "<!-- § -->", "a <!-- § --> §"],
    *["<https://example.com> §", "https://example.com/§", "\\§", "a\\ §", "\\*§", "&amp; §", "&nbsp;§", "§#part"],
    *[
        "\t§",
        "a\u00a0§",
        "a\u3000§",
        "§\\",
        "§  ",
        "| a | § |",
        "|§|",
        "[ ] §",
        "[x] `a §`",
        "§)",
        "§?!",
        "a: §",
        "→ §",
    ],
]
WORDS = ["Plain words.", "More text here", "한국어 문장", "Use @Service here.", "me@example.com"]


def document(rng: Random, target: Callable[[], str]) -> str:
    text = blocks(rng, rng.randint(3, 14), 0)
    first, *rest = text.split("§")
    return "Start.\n\n" * (rng.random() < 0.7) + first + "".join(f"@{target()}{piece}" for piece in rest)


def blocks(rng: Random, count: int, depth: int) -> str:
    text = ""
    for _ in range(count):
        new = block(rng, depth)
        is_tight = rng.random() < 0.2 and not is_known_difference(text, new)
        text += "\n" * (bool(text) and not is_tight) + new + "\n"
    return text


def is_known_difference(above: str, new: str) -> bool:
    """Whether no blank line between the two would give a form that docs/loading.md lists."""
    last = above.rstrip("\n").split("\n\n")[-1]
    is_open = re.search(r"^( +|[-*+>] |\d[.)] )", last, re.MULTILINE)
    return (
        "[ref]:" in last
        or "===" in new
        or "\n    " in f"\n{last}"
        or bool(is_open and (re.search("[<>`~]", last) or re.search("^[ >]|[<`!(]", new)))
    )


def inline(rng: Random) -> str:
    return " ".join(rng.choice(INLINE if rng.random() < 0.85 else WORDS) for _ in range(rng.choice([1, 1, 1, 2])))


def nested(rng: Random, first: str, rest: str, depth: int) -> str:
    head, *tail = blocks(rng, rng.choice([1, 1, 2]), depth + 1).rstrip("\n").split("\n")
    return "\n".join([first + head.lstrip(), *((rest + line.lstrip("\t")).rstrip() for line in tail)])


def items(rng: Random, depth: int) -> str:
    marker = rng.choice(["- ", "- ", "* ", "+ ", "1. ", "2) "])
    return rng.choice(["\n", "\n", "\n\n"]).join(
        nested(rng, marker, " " * len(marker), depth) for _ in range(rng.randint(1, 3))
    )


def block(rng: Random, depth: int) -> str:
    one, two = inline(rng).lstrip(), inline(rng)
    fence = rng.choice(["```", "```", "~~~", "````"])
    tag = rng.choice(
        ["div", "context", "my_notes", "details", "important-rules", "pre", "prerequisites", "style_guide", "Summary"]
    )
    leaves = [
        *[one] * 8,
        f"{one}\n{two}",
        f"{'#' * rng.randint(1, 4)} {one}",
        f"{one}\n===",
        f"{fence}{rng.choice(['', 'sh', ' md'])}\n{one}\n{fence}",
        f"    {one}",
        f"  {one}",
        f"<{tag}>\n{one}\n</{tag}>",
        f"<{tag}>\n\n{one}\n\n</{tag}>",
        f"<{tag}>{one}</{tag}>",
        f"1. §\n2. §\n<{tag}>\n§\n</{tag}>\n\n§" if depth == 0 and tag != "pre" else one,
        f"<{tag}>\n\n- §\n- §\n</{tag}>\n§\n\n§" if depth == 0 else one,
        "<!-- § -->",
        "<!--\n§\n\n§\n-->",
        "<!-- note --> §",
        f"| A | B |\n|---|---|\n| {one} | § |",
        "***",
        "[ref]: https://example.com",
    ]
    kind = rng.random()
    if depth < 2 and kind < 0.25:
        return items(rng, depth)
    if depth < 2 and kind < 0.32:
        return nested(rng, "> ", "> ", depth)
    return f"{fence}\n{one}" if kind > 0.995 else rng.choice(leaves)
