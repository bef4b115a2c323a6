"""Random skills, commands and subagents, and the settings that change their listing."""

import json
import posixpath
from random import Random

from case import Json
from gen_files import Builder
from gen_rules import value

# Few, so that they clash.
NAMES = ["deploy", "test", "Test", "db-seed", "db_seed", "my skill", "배포", "v1.2", "a10", "a9", "Zip", "é", ".hidden"]
SUBAGENT_NAMES = ["reviewer", "Reviewer", "test", "code reviewer", "검토", "db_admin", "'quoted'", "12", "a:b", "-x"]

# Each `§` becomes words of its own.
DESCRIPTIONS = [
    *[" §"] * 12,
    *[' "§"', " '§'", " §: more", ' "§: more"', " § #tag", " § # why", " § --- more", " `§` first", " @§", " *§*"],
    *[" [§]", " [§] more", " {§}", ' "§" and more', " it's §", " § <b>&amp;</b>", " §   wide  gaps ", " §\ttab"],
    *[' "§\\nnext"', " §\\nnext", ' "  § "', ' "§\\ttab"', " § 手順 🚀", " §:", " - §", " § | more", " %§", " § \\"],
    *[" |\n  §\n  next", " >\n  §\n  next\n\n  last", " |-\n  §\n  - item", " >-\n  §", " |+\n  §\n", "\n  §"],
    *[" §\n  next", " §\n  next: line", " §\nnext", "\n  - §\n  - next", "\n  key: §", "\n\t§", ' "§\n  next"'],
    *["", ' ""', ' " "', " 12", " 1.50", " true", " null", " ~", " []", "§"],
]
FLAGS = [*["true"] * 4, "false", "false", '"true"', '"false"', "True", "TRUE", "yes", "no", "on", "1", "0", ""]
OTHER_KEYS = [
    *["argument-hint: [file]", "argument-hint: [a] [b]", "argument-hint: <file>", "allowed-tools: Bash(git:*), Read"],
    *["model: sonnet", "model: inherit", "context: fork", "license: MIT", "metadata:\n  version: 1", "# note", ""],
    *["tools: Read, Grep", "tools: [Read]", "color: blue", "Description: Other", "when-to-use: Other", "effort: high"],
]
BODIES = [
    *["§\n"] * 4,
    *["# §\n\nMore.\n", "\n\n## §\n", "#§\n", "# § #\n", "   §  \n", "<!-- § -->\nMore.\n", "- §\n", "> §\n"],
    *["```\n§\n```\n", "**§** <b>\n", "§\n===\n", "#\n§\n", "####### §\n", "§ " + "long " * 30, "§ " + "手順" * 60],
    *["", "\n"],
]


def offers(it: Builder, case: Json) -> None:
    """At every level, in the user's folder and above the project."""
    case |= {"offers": True, "window": it.rng.choice(["1m", "1m", "200k"])}
    for level in it.levels:
        offers_in(it, f"{level}/.claude", level, 7 if level == it.root else it.rng.choice([0, 3]))
    if it.chance(0.5):
        offers_in(it, "home/.claude", it.cwd, 3)
    if it.chance(0.15):
        offers_in(it, ".claude", it.cwd, 1)
    if it.chance(0.15):
        ignored = posixpath.basename(it.rng.choice(it.levels[1:])).replace("[", "\\[")
        it.files[f"{it.root}/.gitignore"] = it.rng.choice([f"{ignored}/", ".claude/", "skills/", "SKILL.md"]) + "\n"
    if it.chance(0.4):
        long_descriptions(it, 20 if case["window"] == "1m" else 3)
    for owner, name in ((it.root, "settings"), (it.cwd, "settings.local"), ("home", "settings")):
        if it.chance(0.2):
            settings(it, f"{owner}/.claude/{name}.json")
    if it.chance(0.1):
        case["env"]["SLASH_COMMAND_TOOL_CHAR_BUDGET"] = budget(it.rng)


def offers_in(it: Builder, path: str, base: str, most: int) -> None:
    """`path` is a `.claude`, and `base` the folder that its patterns start from."""
    relative = it.read.removeprefix(base + "/")
    for name in it.rng.sample(NAMES, most):
        skill(it, path, name, relative)
    for name in it.rng.sample(NAMES, it.rng.randint(0, most)):
        place = it.rng.choice([*["commands/§.md"] * 9, *["commands/db/§.md"] * 3, "commands/a/b/§.md"])
        place = it.rng.choice([*[place] * 12, "commands/§.MD", "commands/§.txt", "command/§.md", "commands/§/SKILL.md"])
        place_file(it, f"{path}/{place.replace('§', name)}", text(it, skill_keys(it, relative)))
    # Of two with one name in a folder, Claude Code takes the first in the undefined order of the disk.
    for name in it.rng.sample(SUBAGENT_NAMES, it.rng.randint(0, most)):
        place = it.rng.choice([*["agents/§.md"] * 12, *["agents/team/§.md"] * 3, "agents/§.yaml", "agent/§.md"])
        said = description(it).replace('\n  next"', '"')  # with CRLF, a known difference: see docs/loading.md
        keys = [f"name: {name}"] * it.chance(0.9) + [f"description:{said}"] * it.chance(0.9)
        place_file(it, f"{path}/{place.replace('§', f'a{next(it.numbers)}')}", text(it, keys))


def skill(it: Builder, path: str, name: str, relative: str) -> None:
    content = text(it, skill_keys(it, relative))
    if it.chance(0.1):
        target = f"{it.rng.choice([f'{it.root}/.agents/skills', 'outside'])}/k{next(it.numbers)}"
        it.links[f"{path}/skills/{name}"] = posixpath.relpath(target, f"{path}/skills")
        it.save(f"{target}/SKILL.md", content)
        return
    wrong = ["skills/§/skill.md", "skills/§.md", "skills/team/§/SKILL.md", "skill/§/SKILL.md", "skills/§/README.md"]
    place = it.rng.choice(wrong) if it.chance(0.1) else "skills/§/SKILL.md"
    place_file(it, f"{path}/{place.replace('§', name)}", content)


def place_file(it: Builder, path: str, content: str) -> None:
    """Some are links: to a file of their own, to nothing, or to the same place in the root's `.claude`."""
    twin = f"{it.root}/.claude/{path.partition('.claude/')[2]}"
    if twin != path and twin in it.files and it.chance(0.2):
        it.links[path] = posixpath.relpath(twin, posixpath.dirname(path))
        return
    if it.chance(0.08):
        target = f"{it.rng.choice([it.docs, 'outside'])}/k{next(it.numbers)}.md"
        it.links[path] = posixpath.relpath(target + "-gone" * it.chance(0.2), posixpath.dirname(path))
        path = target
    it.save(path, content)


def words(it: Builder) -> str:
    return f"Does job {next(it.numbers)}"


def description(it: Builder) -> str:
    return it.rng.choice(DESCRIPTIONS).replace("§", words(it))


def skill_keys(it: Builder, relative: str) -> list[str]:
    keys = [f"description:{description(it)}"] * it.chance(0.85)
    when = description(it)
    is_mapping = when.startswith((" {", "\n  key:"))  # a known difference: see docs/loading.md
    keys += [f"when_to_use:{when}"] * (it.chance(0.15) and not is_mapping)
    keys += [f"name: {it.rng.choice([*NAMES, 'other'])}"] * it.chance(0.25)
    keys += [f"paths:{value(it.rng, relative)}"] * it.chance(0.2)
    keys += [f"disable-model-invocation: {it.rng.choice(FLAGS)}"] * it.chance(0.15)
    keys += [f"user-invocable: {it.rng.choice(FLAGS)}"] * it.chance(0.08)
    return keys


def text(it: Builder, keys: list[str]) -> str:
    rng = it.rng
    lines = keys + rng.sample(OTHER_KEYS, rng.choice([0, 0, 1, 2]))
    rng.shuffle(lines)
    opening = rng.choice(["---\n"] * 50 + ["--- \n", "\n---\n", "---\n\n", "<!-- c -->\n---\n"])
    closing = rng.choice(["\n---\n"] * 50 + ["\n--- \n", "\n", "\n...\n", "\n----\n"])
    head = opening + "\n".join(lines) + closing if lines else ""
    return head + rng.choice(BODIES).replace("§", words(it))


def long_descriptions(it: Builder, number: int) -> None:
    """About enough to pass the budget, some of them near the limit of one description."""
    for _ in range(number):
        length = it.rng.choice([it.rng.randint(100, 1500), it.rng.randint(1530, 1540), 2500])
        filler = it.rng.choice(["Checks the notes. "] * 6 + ["手順を確認", "a <b> ", "é🚀 "])
        owner = it.rng.choice([it.root, it.root, it.cwd, "home", it.levels[-1]])
        name = f"{it.rng.choice(NAMES)}-{next(it.numbers)}"
        place = it.rng.choice([f"skills/{name}/SKILL.md", f"skills/{name}/SKILL.md", f"commands/{name}.md"])
        it.save(f"{owner}/.claude/{place}", f"---\ndescription: {(filler * length)[:length]}\n---\nSteps.\n")


def budget(rng: Random) -> str:
    return rng.choice([*[str(rng.randint(6000, 9000))] * 4, "100", "50000", "0", "many"])


def settings(it: Builder, path: str) -> None:
    """Adds to the file that is there, unless that is broken."""
    rng = it.rng
    states = ["on", "off", "name-only", "user-invocable-only"]
    choices: Json = {
        "skillListingBudgetFraction": rng.choice([0.001, 0.0025, 0.005, 0.009, 0.02, 1]),
        "skillListingMaxDescChars": rng.choice([10, 200, 2000]),
        "skillOverrides": {name: rng.choice(states) for name in rng.sample(NAMES, 4)},
        "env": {"SLASH_COMMAND_TOOL_CHAR_BUDGET": budget(rng)},
    }
    old = it.files.get(path, "{}")
    if not old.endswith(",}"):
        added = {key: choices[key] for key in rng.sample(list(choices), rng.randint(1, 2))}
        it.files[path] = json.dumps(json.loads(old) | added, ensure_ascii=False)
