#!/usr/bin/env python3
"""The stand-in API makes Claude Code write a broken rule, and our diagnostic must come back in its next request."""

import json

from case import HERE, Json, laid_out
from claude import converse, isolate, pinned_release
from ours import DEFAULT_BINARY

BROKEN = "---\npaths:\n  - **/*.ts\n---\nNo `any`.\n"

# Claude Code asks before it writes under `.claude/`. This hook answers for the user.
CONSENT = {"hookSpecificOutput": {"hookEventName": "PermissionRequest", "decision": {"behavior": "allow"}}}
ANSWER = {"matcher": "Write|Edit", "hooks": [{"type": "command", "command": f"echo '{json.dumps(CONSENT)}'"}]}


def main() -> None:
    claude = isolate(pinned_release())
    plugin = (HERE / "../../editors/claude-code").resolve()
    case: Json = {
        "files": {"repo/app.ts": ""},
        "args": ["--plugin-dir", str(plugin), "--settings", json.dumps({"hooks": {"PermissionRequest": [ANSWER]}})],
        "env": {"PATH": f"{DEFAULT_BINARY.resolve().parent}:/usr/bin:/bin"},
    }
    with laid_out(case) as root:
        rule = root / "repo/.claude/rules/types.md"
        calls: list[tuple[str, Json]] = [
            ("Write", {"file_path": str(root / "repo/notes.md"), "content": "@gone.md\n"}),
            ("Write", {"file_path": str(rule), "content": BROKEN}),
            ("Edit", {"file_path": str(rule), "old_string": "**/*.ts", "new_string": '"**/*.ts"'}),
        ]
        requests = converse(claude, case, root, calls)
        told = [json.dumps(request["messages"]).count("error[invalid-frontmatter]") for request in requests]
        assert rule.exists() and '"**/*.ts"' in rule.read_text(), json.dumps(requests[-1]["messages"][1:])[-2000:]
        assert "unresolved-import" not in json.dumps(requests[-1]["messages"]), "it spoke of another file"
        assert told[1] == 0 and told[2] > 0 and told[3] == told[2], told
    print("ok the diagnostic reaches the model after a broken rule, and only then")


if __name__ == "__main__":
    main()
