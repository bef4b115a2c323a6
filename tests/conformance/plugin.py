#!/usr/bin/env python3
"""The stand-in API makes Claude Code break its instructions, and our hook's answer must be in its next request."""

import argparse
import json
import subprocess
from pathlib import Path

from case import HERE, Json, environment, laid_out
from claude import converse, isolate, manage_plugins, pinned_release
from ours import DEFAULT_BINARY

PLUGIN = (HERE / "../../editors/claude-code").resolve()
BROKEN = "---\npaths:\n  - **/*.ts\n---\nNo `any`.\n"
SHOP = {
    "repo/CLAUDE.md": "Queries are in `src/db.ts`.\nStart in `src/app.ts`.\n",
    "repo/src/db.ts": "connect();\n",
    "repo/src/app.ts": "listen();\n",
}

# Claude Code asks before it writes under `.claude/`. This hook answers for the user.
CONSENT = {"hookSpecificOutput": {"hookEventName": "PermissionRequest", "decision": {"behavior": "allow"}}}
ANSWER = {"matcher": "Write|Edit", "hooks": [{"type": "command", "command": f"echo '{json.dumps(CONSENT)}'"}]}


def with_plugin(path: str) -> Json:
    settings = json.dumps({"hooks": {"PermissionRequest": [ANSWER]}})
    return {"files": SHOP, "args": ["--plugin-dir", str(PLUGIN), "--settings", settings], "env": {"PATH": path}}


def times_told(requests: list[Json], text: str) -> list[int]:
    return [json.dumps(request["messages"]).count(text) for request in requests]


def after_a_write(claude: str, case: Json) -> None:
    with laid_out(case) as root:
        rule = root / "repo/.claude/rules/types.md"
        calls: list[tuple[str, Json]] = [
            ("Write", {"file_path": str(root / "repo/notes.md"), "content": "@gone.md\n"}),
            ("Write", {"file_path": str(rule), "content": BROKEN}),
            ("Edit", {"file_path": str(rule), "old_string": "**/*.ts", "new_string": '"**/*.ts"'}),
        ]
        requests = converse(claude, case, root, calls)
        told = times_told(requests, "error[invalid-frontmatter]")
        assert rule.exists() and '"**/*.ts"' in rule.read_text(), json.dumps(requests[-1]["messages"][1:])[-2000:]
        assert "unresolved-import" not in json.dumps(requests[-1]["messages"]), "it spoke of another file"
        assert told[1] == 0 and told[2] > 0 and told[3] == told[2], told
    print("ok the diagnostic reaches the model after a broken rule, and only then")


def run_in_shop(claude: str, case: Json, commands: list[str]) -> list[Json]:
    with laid_out(case) as root:
        git = ["git", "-c", "user.name=a", "-c", "user.email=a@example.com"]
        for words in (["add", "-A"], ["commit", "-qm", "Start"]):
            subprocess.run([*git, *words], cwd=root / "repo", env=environment(case, root), check=True)
        requests = converse(claude, case, root, [("Bash", {"command": command}) for command in commands])
        assert not (root / "repo/src/db.ts").exists(), json.dumps(requests[-1]["messages"][1:])[-2000:]
    return requests


def after_a_command(claude: str, case: Json) -> None:
    requests = run_in_shop(claude, case, ["ls src", "cd src && git mv db.ts sql.ts", "ls", "cd .. && rm src/a*.ts"])
    moved = times_told(requests, "CLAUDE.md:1: `src/db.ts` moved to `src/sql.ts`")
    deleted = times_told(requests, "CLAUDE.md:2: `src/app.ts` is gone")
    assert moved[1] == 0 and moved[2] > 0 and moved[4] == moved[2], moved
    assert deleted[3] == 0 and deleted[4] > 0, deleted
    print("ok the model hears of what its own move or deletion left behind, once")


def after_a_failure(claude: str, case: Json) -> None:
    commands = ["false && rm src/app.ts", "mv src/db.ts src/sql.ts && false", "echo @gone.md >> CLAUDE.md"]
    requests = run_in_shop(claude, case, commands)
    moved = times_told(requests, "`src/db.ts` moved to `src/sql.ts`")
    appended = times_told(requests, "error[unresolved-import]")
    assert times_told(requests, "claude-md-lsp found")[1] == 0 and moved[2] > 0, moved
    assert appended[2] == 0 and appended[3] > 0, appended
    print("ok the model hears of a move in a command that then fails, and of what a command appends")


def only_what_is_new(claude: str, case: Json) -> None:
    with laid_out(case | {"files": {"repo/CLAUDE.md": "@old.md\nBe brief.\n"}}) as root:
        file = {"file_path": str(root / "repo/CLAUDE.md")}
        calls: list[tuple[str, Json]] = [("Read", file), ("Write", file | {"content": "@old.md\n@new.md\n"})]
        requests = converse(claude, case, root, calls)
    assert times_told(requests, "found 1 new problem")[2] > 0, json.dumps(requests[-1]["messages"][1:])[-2000:]
    print("ok a write is not blamed for the faults that the file had")


def the_skill(claude: str, case: Json) -> None:
    with laid_out(case) as root:
        requests = converse(claude, case, root, [("Skill", {"skill": "claude-md-lsp:tune"})])
    assert "claude-md-lsp:tune: Use to cut the tokens" in json.dumps(requests[0]), "it is not offered"
    assert times_told(requests, "extract 'CLAUDE.md#API' --paths 'src/api/**'") == [0, 1]
    print("ok the skill is offered, and gives its text")


def without_the_binary(claude: str, case: Json) -> None:
    requests = run_in_shop(claude, case, ["rm src/db.ts"])
    assert times_told(requests, "claude-md-lsp") == [0, 0], json.dumps(requests[-1]["messages"][1:])[-2000:]
    print("ok without the binary the command runs, and the model hears nothing")


def from_the_marketplace(claude: str, path: str) -> None:
    case: Json = {"files": SHOP, "env": {"PATH": path}}
    with laid_out(case) as root:
        for words in (["marketplace", "add", str(HERE.parent.parent)], ["install", "claude-md-lsp@claude-md-lsp"]):
            manage_plugins(claude, case, root, words)
        write: Json = {"file_path": str(root / "repo/CLAUDE.md"), "content": "@docs/gone.md\n"}
        calls: list[tuple[str, Json]] = [("Read", {"file_path": write["file_path"]}), ("Write", write)]
        told = times_told(converse(claude, case, root, calls), "error[unresolved-import]")
        assert told[1] == 0 and told[2] > 0, told
    print("ok the plugin installs from this repository as a marketplace")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", type=Path, default=DEFAULT_BINARY)
    binary = parser.parse_args().binary.resolve()
    claude = isolate(pinned_release())
    installed = with_plugin(f"{binary.parent}:/usr/bin:/bin")
    after_a_write(claude, installed)
    after_a_command(claude, installed)
    after_a_failure(claude, installed)
    only_what_is_new(claude, installed)
    the_skill(claude, installed)
    from_the_marketplace(claude, installed["env"]["PATH"])
    without_the_binary(claude, with_plugin("/usr/bin:/bin"))


if __name__ == "__main__":
    main()
