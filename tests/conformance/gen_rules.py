"""Random frontmatter, with patterns that nearly match one file."""

import json
import re
from random import Random

OTHER_KEYS = [
    *["description: API rules", "description: Note: careful", 'description: "a: b"', "description: a --- b", "# note"],
    *["description: use `x`", "description: @team", "description: it's [odd]", "alwaysApply: false", "tags: [a, b]"],
    *["description: |\n  Two\n  lines", "globs: **/*.ts", "meta:\n  paths: x", "meta:\n\tkey: 1", "title: *bold*", ""],
]


def segment(rng: Random, name: str) -> str:
    stem, dot, extension = name.rpartition(".")
    escaped = name.replace("[", "\\[").replace("]", "\\]")
    forms = [name, name, name, escaped, escaped, "*", "*", "**", name.upper(), "other", f"{name[0]}*", f"*{name[-1]}"]
    forms += [f"{{{name},other}}", f"{{a,{{b,{name}}}}}", f"?{name[1:]}", f"[a-z]{name[1:]}", f"[!x]{name[1:]}"]
    forms += [f"@({name}|x)", f"{name[0]}**", f"{{ {name}, x }}", f"{{{name}}}", f"[{name[0]}x]*"]
    if dot:
        forms += [f"*.{extension}"] * 6 + [f"*.{{{extension},md}}", f"{stem}.*", f"*.{extension}{{,x}}", "*.*"]
    return rng.choice(forms)


def pattern(rng: Random, path: str) -> str:
    names = path.split("/")
    start = rng.choice([0, 0, 0, rng.randrange(len(names))])
    end = rng.choice([len(names), rng.randint(start + 1, len(names))])
    parts = [segment(rng, name) for name in names[start:end]]
    if len(parts) > 2 and rng.random() < 0.4:
        parts[1:-1] = ["**"]
    prefix = rng.choice([""] * 8 + ["**/"] * 4 + ["**/**/", "/", "/", "./", "../"])
    suffix = rng.choice(["/**", "/**", "/", "/*", "/**/*", "/**/", ""]) if end < len(names) else ""
    return prefix + "/".join(parts) + suffix


def scalar(rng: Random, text: str) -> str:
    return rng.choice([json.dumps(text, ensure_ascii=False)] * 4 + [f"'{text}'"] * 2 + [text, f'"{text}"'])


def value(rng: Random, path: str) -> str:
    patterns = [pattern(rng, path) for _ in range(rng.choice([1, 1, 1, 2, 3]))]
    patterns += ["!" + pattern(rng, path)] * (rng.random() < 0.2)
    items = [scalar(rng, it) for it in patterns]
    # Unquoted, these would give a class that holds a slash, or a tag with braces: see docs/loading.md.
    flow = [it if it[0] in "\"'*" or not re.search(r"[\[{]|\*$", it) else json.dumps(it) for it in items]
    may_start = "\"'" if "/." in f"/{path}" else "\"'*"
    flow = flow if items[0][0] in may_start else [json.dumps(patterns[0]), *flow[1:]]
    indent = rng.choice(["  "] * 6 + ["", "    ", "\t"])
    listed = "".join(f"\n{indent}- {item}{rng.choice([''] * 9 + [' # why'])}" for item in items)
    return rng.choice(
        [
            *[listed] * 8,
            *[" " + scalar(rng, rng.choice([",", ", "]).join(patterns))] * 4,
            *[f" [{', '.join(flow)}]"] * 3,
            " [\n" + "".join(f"  {item},\n" for item in flow) + rng.choice(["]", "  ]"]),
            " " + ", ".join(items),
            f" {items[0]} # why",
            " >-\n  " + ",\n  ".join(patterns),
            " |\n  " + "\n  ".join(patterns),
            f"\n  {items[0]}",
            f"\n  include: {items[0]}",
            f"{listed}\n{indent}- {rng.choice(['12', 'true', '', 'null', '[a]'])}",
            rng.choice([" []", "", ' ""', ' "**"', " true", items[0]]),
        ]
    )


def frontmatter(rng: Random, path: str) -> str:
    key = rng.choice(["paths"] * 20 + ["globs", "Paths", '"paths"', "paths "])
    lines = [f"{key}:{value(rng, path)}"]
    for _ in range(rng.choice([0, 0, 0, 1, 2])):
        lines.insert(rng.randint(0, len(lines)), rng.choice(OTHER_KEYS))
    opening = rng.choice(["---\n"] * 30 + ["--- \n", "\n---\n", "---\n\n", "<!-- c -->\n---\n", "----\n"])
    closing = rng.choice(["\n---\n"] * 30 + ["\n---\n\n", "\n--- \n", "\n", "\n...\n", "\n----\n"])
    return opening + "\n".join(lines) + closing
