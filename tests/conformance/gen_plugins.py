"""Random plugins, reached in each way that Claude Code has, and settings with recorded values in new mixtures."""

import json
from contextlib import suppress
from typing import Any

from case import HERE, Json, read_case
from gen_files import Builder

NAMES = ["deploy", "test", "Review", "a-b", "a_b", "x.y", "배포"]
VALUES = read_case(HERE / "setting-values.json")
PARTS: dict[str, list[Any]] = {
    "skills": ["./more", ["./more/", "./skills"], ["./more/deploy"], "./", ["./skills/test", "./gone"], [], "more"],
    "commands": ["./extra", ["./commands/deploy.md"], ["./commands", "./extra/test.md"], [], ["commands/test.md"]],
    "agents": [["./agents/deploy.md"], "./team/test.md", ["./agents/test.md", "./agents/sub/a-b.md"], [], "./agents"],
}


def plugins(it: Builder, case: Json) -> None:
    entries, enabled = [], {}
    # Of two in one folder of skills, the order of the disk decides which draws on the budget first.
    ways = it.rng.sample(["flag", "flag", "installed", "installed", "user", "project"], it.rng.randint(1, 3))
    for name, way in zip(it.rng.sample(["kit", "ops", "Zed", "web-2"], len(ways)), ways, strict=True):
        above = {"user": "home/.claude/skills", "project": f"{it.cwd}/.claude/skills"}.get(way, "market")
        plugin(it, f"{above}/{name}", name, needs_manifest=above != "market")
        if way == "flag":
            case["args"] = [*case.get("args", []), "--plugin-dir", f"{{ROOT}}/market/{name}"]
            case["folders"] = [*case.get("folders", []), f"market/{name}"]
        if way == "installed":
            entries.append({"name": name, "source": f"./{name}"} | parts(it, 0.15))
            enabled[f"{name}@org"] = it.chance(0.85)
    it.files["market/.claude-plugin/marketplace.json"] = json.dumps(
        {"name": "org", "owner": {"name": "Org"}, "plugins": entries}
    )
    known = {"source": {"source": "directory", "path": "{ROOT}/market"}, "installLocation": "{ROOT}/market"}
    known["lastUpdated"] = "2026-01-01T00:00:00.000Z"
    it.files["home/.claude/plugins/known_marketplaces.json"] = json.dumps({"org": known})
    add_settings(it, "home/.claude/settings.json", {"enabledPlugins": enabled})


def plugin(it: Builder, folder: str, name: str, needs_manifest: bool) -> None:
    if needs_manifest or it.chance(0.8):
        it.files[f"{folder}/.claude-plugin/plugin.json"] = json.dumps({"name": name} | parts(it, 0.25))
    places = ["skills/{}/SKILL.md", "more/{}/SKILL.md", "commands/{}.md", "commands/db/{}.md", "extra/{}.md"]
    for place in places:
        for own in it.rng.sample(NAMES, it.rng.randint(0, 3)):
            it.files[f"{folder}/{place.format(own)}"] = document(it, it.rng.choice([None, None, own, *NAMES[:2]]))
    # Of two subagents with one name, the order of the disk decides.
    for number, own in enumerate(it.rng.sample(NAMES, 3)):
        place = it.rng.choice(["agents", "agents", "agents/sub", "team"])
        it.files[f"{folder}/{place}/{own}.md"] = document(it, it.rng.choice([None, own, f"helper{number}"]))
    if it.chance(0.2):
        it.files[f"{folder}/SKILL.md"] = document(it, it.rng.choice([None, "top"]))


def parts(it: Builder, chance: float) -> Json:
    return {key: it.rng.choice(values) for key, values in PARTS.items() if it.chance(chance)}


def document(it: Builder, name: str | None) -> str:
    description = f"Does job {it.rng.randrange(10**6)}." + " And more." * it.rng.choice([0, 0, 5, 40])
    keys = [
        (name is not None, f"name: {name}"),
        (it.chance(0.85), f"description: {description}"),
        (it.chance(0.1), "when_to_use: When asked."),
        (it.chance(0.1), "disable-model-invocation: true"),
        (it.chance(0.1), 'paths: "*.ts"'),
    ]
    return "---\n" + "".join(f"{line}\n" for has_it, line in keys if has_it) + "---\nDo it.\n"


def recorded_values(it: Builder, _: Json) -> None:
    """Beside an exclude, which shows whether the file counts."""
    values: Json = {"claudeMdExcludes": ["**/rules/**"]}
    for kind in it.rng.choices(["kept", "void"], [5, 1], k=3):
        values |= it.rng.choice(VALUES[kind])
    add_settings(it, f"{it.cwd}/.claude/settings.json", values)


def add_settings(it: Builder, path: str, values: Json) -> None:
    # The file may be void on purpose.
    with suppress(json.JSONDecodeError):
        it.files[path] = json.dumps(json.loads(str(it.files.get(path, "{}"))) | values)
