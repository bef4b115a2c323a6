use super::fix::{Fix, Goal};
use super::{Check, Finding, Subject};
use crate::syntax::Edit;
use crate::syntax::shell::PROJECT_VARIABLE;
use crate::syntax::wording::code;
use crate::workspace::config::Level;

pub const CHECK: Check = Check {
    code: "relative-hook-path",
    level: Level::Info,
    summary: "A hook's script is found only from the project's root.",
    why: "Hooks run in the current folder, which follows Claude's `cd`. `$CLAUDE_PROJECT_DIR` stays the same.",
    bad: "//- .claude/settings.json\n{ \"hooks\": { \"Stop\": [{ \"hooks\": [\n  \
          { \"type\": \"command\", \"command\": \"./lint.sh\" }\n] }] } }\n//- lint.sh\nexit 0\n",
    good: "//- .claude/settings.json\n{ \"hooks\": { \"Stop\": [{ \"hooks\": [\n  \
           { \"type\": \"command\", \"command\": \"\\\"$CLAUDE_PROJECT_DIR/lint.sh\\\"\" }\n] }] } }\n//- lint.sh\nexit 0\n",
    run,
};

fn run(subject: &Subject<'_>) -> Vec<Finding> {
    let scripts = subject
        .hook_scripts()
        .into_iter()
        .filter(|(_, script, path)| !script.is_anchored && subject.project.files.file(path).is_some());
    let findings = scripts.map(|(span, script, _)| {
        let word = format!("\"{PROJECT_VARIABLE}/{}\"", script.path.trim_start_matches("./"));
        let json = serde_json::Value::from(word.as_str()).to_string();
        let edit = subject.change(Edit::replace(span.clone(), &json[1..json.len() - 1]));
        let message = format!("{} is not found once Claude has changed folder, and the hook then fails. Start it with `{PROJECT_VARIABLE}/`.", code(&script.path));
        let fix = Fix::certain(format!("Start it with `{PROJECT_VARIABLE}/`"), [edit], Goal::Keeps);
        Finding::new(span, message).with((!script.path.contains('"')).then_some(fix))
    });
    findings.collect()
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
  { "command": "python3 'my hooks/a.py' && ./b.sh" }
] }] } }
//- my hooks/a.py
Text.
//- b.sh
Text.
"#,
            expect![[r#"
                .claude/settings.json:2 «'my hooks/a.py'» relative-hook-path: `my hooks/a.py` is not found once Claude has changed folder, and the hook then fails. Start it with `$CLAUDE_PROJECT_DIR/`.
                  ! Start it with `$CLAUDE_PROJECT_DIR/`
                .claude/settings.json:2 «./b.sh» relative-hook-path: `./b.sh` is not found once Claude has changed folder, and the hook then fails. Start it with `$CLAUDE_PROJECT_DIR/`.
                  ! Start it with `$CLAUDE_PROJECT_DIR/`
                //- .claude/settings.json
                { "hooks": { "Stop": [{ "hooks": [
                  { "command": "python3 \"$CLAUDE_PROJECT_DIR/my hooks/a.py\" && \"$CLAUDE_PROJECT_DIR/b.sh\"" }
                ] }] } }
            "#]],
        );
    }
}
