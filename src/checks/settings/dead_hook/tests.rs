use expect_test::expect;

use crate::fixture::check;

#[test]
fn events() {
    check(
        r#"
//- .claude/settings.json
{ "Stop": [{ "hooks": [] }], "hooks": {
  "post_tool_use": [{ "hooks": [] }],
  "SesionStart": [{ "hooks": [] }],
  "PreCommit": [{ "hooks": [] }],
  "stop": [{ "hooks": [] }],
  "Stop": [{ "hooks": [] }],
  "Stop": [{ "hooks": [{ "type": "prompt", "prompt": "Done?", "if": "Bash" }] }],
  "_PreToolUse": [{ "hooks": [] }], "description": "Ours", "Later": []
} }
"#,
        expect![[r#"
            .claude/settings.json:1 «"Stop"» warning[dead-hook]: Claude Code reads events only inside `hooks`, so these hooks never run.
            .claude/settings.json:2 «"post_tool_use"» warning[dead-hook]: `post_tool_use` is not an event, so these hooks never run. Did you mean `PostToolUse`?
              ! Write `PostToolUse`
            .claude/settings.json:3 «"SesionStart"» warning[dead-hook]: `SesionStart` is not an event, so these hooks never run. Did you mean `SessionStart`?
              ? Write `SessionStart`
            .claude/settings.json:4 «"PreCommit"» warning[dead-hook]: `PreCommit` is not an event, so these hooks never run.
            .claude/settings.json:5 «"stop"» warning[dead-hook]: `stop` is not an event, so these hooks never run. Did you mean `Stop`?
            .claude/settings.json:6 «"Stop"» warning[dead-hook]: A later `Stop` replaces this one, so these hooks never run. Join the two lists.
            .claude/settings.json:7 «"Bash"» warning[dead-hook]: `if` tests a call of a tool, and `Stop` has none, so this hook never runs.
            //- .claude/settings.json
            { "Stop": [{ "hooks": [] }], "hooks": {
              "PostToolUse": [{ "hooks": [] }],
              "SesionStart": [{ "hooks": [] }],
              "PreCommit": [{ "hooks": [] }],
              "stop": [{ "hooks": [] }],
              "Stop": [{ "hooks": [] }],
              "Stop": [{ "hooks": [{ "type": "prompt", "prompt": "Done?", "if": "Bash" }] }],
              "_PreToolUse": [{ "hooks": [] }], "description": "Ours", "Later": []
            } }
        "#]],
    );
}

#[test]
fn shapes() {
    check(
        r#"
//- .claude/settings.json
{ "hooks": { "PostToolUse": [
  { "matcher": ["Edit", "Write"], "hooks": [] },
  { "matcher": "edit, write", "hooks": [] },
  { "type": "command", "command": "a" },
  { "hooks": [{ "command": "a" }, { "type": "command", "command": "a", "timeout": "5" }, { "type": "script" }] }
] } }
"#,
        expect![[r#"
            .claude/settings.json:2 «["Edit", "Write"]» warning[dead-hook]: `matcher` must be a string, so Claude Code skips it.
              ! Write `"Edit|Write"`
            .claude/settings.json:3 «"edit, write"» warning[dead-hook]: `edit, write` matches no tool, so these hooks never run. Letter case counts.
              ! Write `Edit, Write`
            .claude/settings.json:4 «{ "type": "command", "command": "a" }» warning[dead-hook]: This entry has no inner `hooks` list, so Claude Code skips it.
            .claude/settings.json:5 «{ "command": "a" }» warning[dead-hook]: This hook has no `type`, so Claude Code skips it.
              ! Add `"type": "command"`
            .claude/settings.json:5 «"5"» warning[dead-hook]: `timeout` must be a number, so Claude Code skips it.
              ! Write `5`
            .claude/settings.json:5 «"script"» warning[dead-hook]: `type` must be one of `command`, `prompt`, `agent`, `http` and `mcp_tool`, so Claude Code skips it.
            //- .claude/settings.json
            { "hooks": { "PostToolUse": [
              { "matcher": "Edit|Write", "hooks": [] },
              { "matcher": "Edit, Write", "hooks": [] },
              { "type": "command", "command": "a" },
              { "hooks": [{ "type": "command", "command": "a" }, { "type": "command", "command": "a", "timeout": 5 }, { "type": "script" }] }
            ] } }
        "#]],
    );
}

#[test]
fn a_guard_that_voids_the_file_is_reported_once() {
    check(
        r#"
//- .claude/settings.json
{ "hooks": { "PreToolUse": [{ "hooks": [{ "command": "a" }] }] } }
//- .claude/settings.local.json
{ "PreToolUse": [{ "hooks": [] }], "hooks": { "hooks": { "PermissionRequest": [{ "hooks": [] }] } } }
//- .gitignore
settings.local.json
"#,
        expect![[r#"
            .claude/settings.json:1 «{ "command": "a" }» error[invalid-settings]: This hook has no `type`, so Claude Code ignores this whole file: its hook does not apply.
              ! Add `"type": "command"`
            .claude/settings.local.json:1 «"PreToolUse"» error[invalid-settings]: `PreToolUse` must stand directly in the top-level `hooks`, so Claude Code ignores this whole file.
            .claude/settings.local.json:1 «"PermissionRequest"» error[invalid-settings]: `PermissionRequest` must stand directly in the top-level `hooks`, so Claude Code ignores this whole file.
            //- .claude/settings.json
            { "hooks": { "PreToolUse": [{ "hooks": [{ "type": "command", "command": "a" }] }] } }
        "#]],
    );
}

#[test]
fn the_project_variable() {
    check(
        r#"
//- .claude/settings.json
{ "hooks": { "Stop": [{ "hooks": [
  { "type": "command", "command": "cd $CLAUDE_PROJECT_DIR && wc ${CLAUDE_PROJECT_DIR}/*.md" },
  { "type": "command", "command": "cd $CLAUDE_PROJECT_DIR", "shell": "powershell" }
] }] } }
//- my app/.claude/settings.json
{ "hooks": { "Stop": [{ "hooks": [{ "type": "command", "command": "cd $CLAUDE_PROJECT_DIR" }] }] } }
"#,
        expect![[r#"
            .claude/settings.json:2 «$CLAUDE_PROJECT_DIR» hint[fragile-syntax]: This hook fails in a checkout whose path has a space. Quote the variable.
              ! Quote `$CLAUDE_PROJECT_DIR`
            my app/.claude/settings.json:1 «"hooks"» info[nested-settings]: These settings count only when Claude Code starts in `my app/`. Move them to the root's `.claude/` if they should hold there.
            my app/.claude/settings.json:1 «$CLAUDE_PROJECT_DIR» warning[dead-hook]: This project's path has a space, where the shell splits it, so this hook fails. Quote the variable.
              ! Quote `$CLAUDE_PROJECT_DIR`
            //- .claude/settings.json
            { "hooks": { "Stop": [{ "hooks": [
              { "type": "command", "command": "cd \"$CLAUDE_PROJECT_DIR\" && wc \"${CLAUDE_PROJECT_DIR}\"/*.md" },
              { "type": "command", "command": "cd $CLAUDE_PROJECT_DIR", "shell": "powershell" }
            ] }] } }
            //- my app/.claude/settings.json
            { "hooks": { "Stop": [{ "hooks": [{ "type": "command", "command": "cd \"$CLAUDE_PROJECT_DIR\"" }] }] } }
        "#]],
    );
}

#[test]
fn variables_that_something_else_sets() {
    check(
        r#"
//- .claude/settings.json
{ "env": { "CLAUDE_FILE_PATH": "a" }, "hooks": { "PostToolUse": [{ "hooks": [
  { "type": "command", "command": "lint \"$CLAUDE_FILE_PATH\" \"${CLAUDE_FILE_PATHS}\"" },
  { "type": "command", "command": "TOOL_INPUT=$(cat); echo \"$TOOL_INPUT\"" },
  { "type": "command", "command": "jq -r .a | { read -r TOOL_INPUT; lint \"$TOOL_INPUT\"; }" },
  { "type": "command", "command": "echo \"${CLAUDE_TOOL_INPUT:-$(cat)}\" '$CLAUDE_TOOL_NAME' $TOOL_INPUT_2" }
] }] } }
"#,
        expect![[r#"
            .claude/settings.json:2 «${CLAUDE_FILE_PATHS}» warning[dead-hook]: Claude Code never sets `$CLAUDE_FILE_PATHS`, so it is empty. The tool's name and input come as JSON on standard input.
        "#]],
    );
}

#[test]
#[cfg(unix)]
fn only_a_script_that_is_run_directly_needs_the_execute_bit() {
    check(
        r#"
//- .claude/settings.json
{ "hooks": { "Setup": [{ "hooks": [
  { "type": "command", "command": "X=1 exec ./a.py" },
  { "type": "command", "command": "uv run ./a.py; python3 a.py; ./empty.sh" },
  { "type": "command", "command": "./a.py", "shell": "powershell" }
] }] } }
//- a.py
print()
//- empty.sh
"#,
        expect![[r#"
            .claude/settings.json:2 «./a.py» warning[dead-hook]: `a.py` has no execute bit, so it does not run. Set it with `chmod +x`, and commit that.
        "#]],
    );
}

#[test]
fn files_of_hooks() {
    check(
        r#"
//- .claude/hooks/hooks.json
{ "hooks": { "Stop": [{ "hooks": [{ "type": "command", "command": "lint" }] }] } }
//- plugin/.claude/.claude-plugin/plugin.json
//- plugin/.claude/hooks/hooks.json
{ "hooks": { "Stop": [{ "hooks": [{ "type": "command", "command": "lint" }] }] } }
//- named/.claude/hooks.json
{ "Stop": ["lint"] }
//- named/.claude/hooks/dispatch.sh
jq . ../hooks.json
//- data/.claude/hooks.json
{ "retries": 2 }
"#,
        expect![[r#"
            .claude/hooks/hooks.json:1 «{ "hooks": { "Stop": [{ "hooks": [{ "type": "command", "command": "lint" }] }] } }» warning[unloaded-file]: Claude Code reads `hooks.json` only in a plugin. These hooks belong under `hooks` in `settings.json`.
        "#]],
    );
}
