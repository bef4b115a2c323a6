use crate::checks::{Check, Finding, Fix, Goal, kinds};
use crate::model::Document;
use crate::project::Level;
use crate::syntax::Base;
use crate::syntax::settings::hooks::HookRunner;
use crate::syntax::shell::scripts::PROJECT_VARIABLE;
use crate::syntax::{Reference, Role};
use crate::text::Edit;
use crate::text::wording::code;

pub const CHECK: Check = Check {
    code: "relative-hook-path",
    level: Level::Info,
    summary: "A hook's script is found only from the project's root.",
    why: "Hooks run in the current folder, which follows Claude's `cd`. `$CLAUDE_PROJECT_DIR` stays the same. \
          A hook that runs only at start-up is left alone. The fix is unsafe after another command, which may have \
          changed folder.",
    bad: "//- .claude/settings.json\n{ \"hooks\": { \"Stop\": [{ \"hooks\": [\n  \
          { \"type\": \"command\", \"command\": \"sh lint.sh\" }\n] }] } }\n//- lint.sh\nexit 0\n",
    good: "//- .claude/settings.json\n{ \"hooks\": { \"Stop\": [{ \"hooks\": [\n  \
           { \"type\": \"command\", \"command\": \"sh \\\"$CLAUDE_PROJECT_DIR/lint.sh\\\"\" }\n] }] } }\n//- lint.sh\nexit 0\n",
    kinds: kinds::WITH_HOOKS,
    run,
};

fn run(document: &Document<'_>) -> Vec<Finding> {
    document
        .references(Role::Runs)
        .filter_map(|script| finding(document, script))
        .collect()
}

fn finding(document: &Document<'_>, script: &Reference) -> Option<Finding> {
    let is_anchored =
        document.text()[script.whole.clone()].contains(PROJECT_VARIABLE.trim_start_matches('$'));
    if is_anchored
        || script.base != Base::Working
        || document
            .project
            .tree
            .file(&document.expected(script)?)
            .is_none()
    {
        return None;
    }
    let hook = document.hooks()?.hook_at(script.whole.start)?;
    if hook.runs_only_at_startup() {
        return None;
    }
    let variable = match hook.runner() {
        HookRunner::Shell => PROJECT_VARIABLE,
        HookRunner::PowerShell => "$env:CLAUDE_PROJECT_DIR",
        HookRunner::Direct => "${CLAUDE_PROJECT_DIR}",
    };
    let advice = format!("Start it with `{variable}/`");
    let message = format!(
        "{} is not found once Claude has changed folder, and the hook then fails. {advice}.",
        code(&script.path)
    );
    let finding = Finding::new(script.whole.clone(), message);
    // What quotes mean in frontmatter depends on the style of the string around them.
    if document.settings().is_none() {
        return Some(finding);
    }
    let path = format!("{variable}/{}", script.path.trim_start_matches("./"));
    let word = match hook.runner() {
        HookRunner::Direct => path,
        HookRunner::Shell if !path.contains('"') => format!("\"{path}\""),
        // PowerShell runs a quoted path only after `&`, so more than this word would have to change.
        HookRunner::Shell | HookRunner::PowerShell => return Some(finding),
    };
    let json = serde_json::Value::from(word).to_string();
    let change = document.change(Edit::replace(
        script.whole.clone(),
        &json[1..json.len() - 1],
    ));
    // An earlier command may have changed folder.
    let before = document
        .text()
        .get(hook.command.span.start..script.whole.start)
        .unwrap_or("");
    let is_first = !before.contains([';', '&', '|']) && !before.contains("\\n");
    Some(finding.with([Fix::safe(advice, [change], Goal::Keeps).safe_if(is_first)]))
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use crate::fixture::check;

    #[test]
    fn quotes_the_path() {
        check(
            r#"
//- .claude/settings.json
{ "hooks": { "Stop": [{ "hooks": [
  { "type": "command", "command": "python3 'my hooks/a.py' && ./b.sh" }
] }] } }
//- my hooks/a.py
Text.
//- b.sh
"#,
            expect![[r#"
                .claude/settings.json:2 «'my hooks/a.py'» info[relative-hook-path]: `my hooks/a.py` is not found once Claude has changed folder, and the hook then fails. Start it with `$CLAUDE_PROJECT_DIR/`.
                  ! Start it with `$CLAUDE_PROJECT_DIR/`
                .claude/settings.json:2 «./b.sh» info[relative-hook-path]: `./b.sh` is not found once Claude has changed folder, and the hook then fails. Start it with `$CLAUDE_PROJECT_DIR/`.
                  ? Start it with `$CLAUDE_PROJECT_DIR/`
                //- .claude/settings.json
                { "hooks": { "Stop": [{ "hooks": [
                  { "type": "command", "command": "python3 \"$CLAUDE_PROJECT_DIR/my hooks/a.py\" && ./b.sh" }
                ] }] } }
            "#]],
        );
    }

    #[test]
    fn shell_syntax_only_where_that_shell_reads_it() {
        check(
            r#"
//- .claude/settings.json
{ "hooks": { "Stop": [{ "hooks": [
  { "type": "command", "command": "./my hooks/a.sh", "args": ["--fast"] },
  { "type": "command", "command": "node", "args": ["b.js"] },
  { "type": "command", "command": "./c.ps1", "shell": "powershell" }
] }] } }
//- my hooks/a.sh
//- b.js
//- c.ps1
"#,
            expect![[r#"
                .claude/settings.json:2 «./my hooks/a.sh» info[relative-hook-path]: `./my hooks/a.sh` is not found once Claude has changed folder, and the hook then fails. Start it with `${CLAUDE_PROJECT_DIR}/`.
                  ! Start it with `${CLAUDE_PROJECT_DIR}/`
                .claude/settings.json:3 «b.js» info[relative-hook-path]: `b.js` is not found once Claude has changed folder, and the hook then fails. Start it with `${CLAUDE_PROJECT_DIR}/`.
                  ! Start it with `${CLAUDE_PROJECT_DIR}/`
                .claude/settings.json:4 «./c.ps1» info[relative-hook-path]: `./c.ps1` is not found once Claude has changed folder, and the hook then fails. Start it with `$env:CLAUDE_PROJECT_DIR/`.
                //- .claude/settings.json
                { "hooks": { "Stop": [{ "hooks": [
                  { "type": "command", "command": "${CLAUDE_PROJECT_DIR}/my hooks/a.sh", "args": ["--fast"] },
                  { "type": "command", "command": "node", "args": ["${CLAUDE_PROJECT_DIR}/b.js"] },
                  { "type": "command", "command": "./c.ps1", "shell": "powershell" }
                ] }] } }
            "#]],
        );
    }

    #[test]
    fn at_startup_the_folder_is_the_root() {
        check(
            r#"
//- .claude/settings.json
{ "hooks": { "SessionStart": [
  { "matcher": "startup", "hooks": [{ "type": "command", "command": "./a.sh" }] },
  { "matcher": "startup|compact", "hooks": [{ "type": "command", "command": "./a.sh" }] }
] } }
//- a.sh
"#,
            expect![[r#"
                .claude/settings.json:3 «./a.sh» info[relative-hook-path]: `./a.sh` is not found once Claude has changed folder, and the hook then fails. Start it with `$CLAUDE_PROJECT_DIR/`.
                  ! Start it with `$CLAUDE_PROJECT_DIR/`
                //- .claude/settings.json
                { "hooks": { "SessionStart": [
                  { "matcher": "startup", "hooks": [{ "type": "command", "command": "./a.sh" }] },
                  { "matcher": "startup|compact", "hooks": [{ "type": "command", "command": "\"$CLAUDE_PROJECT_DIR/a.sh\"" }] }
                ] } }
            "#]],
        );
    }
}
