"""A random project that mixes everything. One run of Claude Code tests about a hundred forms in it."""

import posixpath
from pathlib import Path

from case import Json, slug
from gen_files import ENTRIES, Builder
from gen_offers import offers, offers_in
from gen_plugins import plugins, recorded_values


def project(seed: int) -> Json:
    it = Builder(seed)
    it.files[it.read] = "Source\n"
    for number, path in enumerate(it.shared):
        targets = it.shared[number + 1 : number + 2] + it.rng.sample(it.shared, it.rng.choice([0, 0, 1]))
        it.save(path, it.imports(path, it.rng.sample(targets, len(targets))))
    has_claude_md = it.chance(0.8)
    for level in it.levels:
        for name in ENTRIES:
            is_rare = "AGENTS" not in name and not has_claude_md
            if it.chance(0.08 if is_rare else 0.25 if name.startswith(".") else 0.55):
                it.entry(f"{level}/{name}")
        it.rules(f"{level}/.claude/rules", level, 16 if level == it.root else it.rng.choice([0, 5]))
    if it.chance(0.4):
        it.entry("home/.claude/CLAUDE.md")
        it.rules("home/.claude/rules", it.cwd, 4)
    for folder, name in ((it.root, "settings"), (it.cwd, "settings.local"), ("home", "settings")):
        if it.chance(0.25):
            it.settings(f"{folder}/.claude/{name}.json")
    case: Json = {"about": f"Generated from seed {seed}.", "files": it.files, "symlinks": it.links, "cwd": it.cwd}
    case |= {"git": [it.root], "env": {}, "approved": it.chance(0.25), "read": [it.read]}
    offers(it, case)
    if it.chance(0.5):
        plugins(it, case)
    for variation in (recorded_values, above, config_folder, added_folder, memory, repositories, linked_folder):
        if it.chance(0.2):
            variation(it, case)
    return case


def above(it: Builder, _: Json) -> None:
    folder = posixpath.dirname(it.root) or "."
    for name in it.rng.sample(ENTRIES, 2):
        if (path := posixpath.normpath(f"{folder}/{name}")) not in it.files | it.links:
            it.entry(path)


def config_folder(it: Builder, case: Json) -> None:
    it.entry("config/CLAUDE.md")
    it.rules("config/rules", it.cwd, 2)
    offers_in(it, "config", it.cwd, 2)
    case["env"]["CLAUDE_CONFIG_DIR"] = "{ROOT}/config"


def added_folder(it: Builder, case: Json) -> None:
    folder = it.rng.choice(["outside", "outside", *it.levels])
    if folder == "outside":
        for name in it.rng.sample(ENTRIES, 3):
            it.entry(f"{folder}/{name}")
        it.rules(f"{folder}/.claude/rules", it.cwd, 3)
        offers_in(it, f"{folder}/.claude", it.cwd, 2)
    case |= {
        "args": [*case.get("args", []), "--add-dir", f"{{ROOT}}/{folder}"],
        "folders": [*case.get("folders", []), folder],
    }
    case["env"]["CLAUDE_CODE_ADDITIONAL_DIRECTORIES_CLAUDE_MD"] = it.rng.choice("1110")


def memory(it: Builder, case: Json) -> None:
    """For the root and the working directory, of which one counts at most."""
    config = "config" if "CLAUDE_CONFIG_DIR" in case["env"] else "home/.claude"
    for folder in sorted({it.root, it.cwd}):
        path = f"{config}/projects/{{ROOT_SLUG}}-{slug(Path(folder))}/memory/MEMORY.md"
        it.save(path, it.rng.choice(["", "Same text\n", *[it.imports(path, it.shared[:1])] * 4]))


def repositories(it: Builder, case: Json) -> None:
    """No repository, one inside another, or a worktree inside its main checkout."""
    inner, kind = it.rng.choice(it.levels[1:]), it.rng.choice(["none", "nested", "worktree"])
    case["git"] = {"none": [], "nested": [it.root, inner], "worktree": [it.root]}[kind]
    if kind == "none":
        case["approved"] = False  # it comes with trust, a known difference here: see docs/loading.md
    if kind == "worktree":
        record = f"{it.root}/.git/worktrees/w"
        it.files[f"{inner}/.git"] = f"gitdir: {{ROOT}}/{record}\n"
        it.files[f"{record}/gitdir"] = f"{{ROOT}}/{inner}/.git\n"
        it.files |= {f"{record}/commondir": "../..\n", f"{record}/HEAD": "ref: refs/heads/w\n"}


def linked_folder(it: Builder, _: Json) -> None:
    """Moves a folder of instructions, and leaves a link to it."""
    owner = it.rng.choice([*it.levels, "home"])
    inner = it.rng.choice(["", "", "/rules", "/rules/team", "/skills", "/commands", "/commands/db", "/agents"])
    folder = f"{owner}/.claude{inner}"
    target = f"{it.rng.choice(['outside', it.docs, it.cwd])}/moved"
    for names in (it.files, it.links):
        for name in [name for name in names if name.startswith(f"{folder}/")]:
            names[target + name.removeprefix(folder)] = names.pop(name)
    it.links[folder] = posixpath.relpath(target, posixpath.dirname(folder))
