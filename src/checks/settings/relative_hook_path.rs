use crate::checks::fix::{Fix, Goal};
use crate::checks::{Check, Finding, kinds};
use crate::loader::document::Document;
use crate::syntax::Edit;
use crate::syntax::references::{Form, Reference};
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
    kinds: kinds::SETTINGS,
    reads: &[],
    run,
};

fn run(document: &Document<'_>) -> Vec<Finding> {
    document.references_of(Form::HookScript).iter().filter_map(|script| finding(document, script)).collect()
}

fn finding(document: &Document<'_>, script: &Reference) -> Option<Finding> {
    let is_anchored = document.text()[script.span.clone()].contains(PROJECT_VARIABLE.trim_start_matches('$'));
    if is_anchored || document.project.tree.file(&document.expected_path(script)?).is_none() {
        return None;
    }
    let message = format!(
        "{} is not found once Claude has changed folder, and the hook then fails. Start it with `{PROJECT_VARIABLE}/`.",
        code(&script.path)
    );
    let finding = Finding::new(script.span.clone(), message);
    if script.path.contains('"') {
        return Some(finding);
    }
    let word = format!("\"{PROJECT_VARIABLE}/{}\"", script.path.trim_start_matches("./"));
    let json = serde_json::Value::from(word).to_string();
    let change = document.change(Edit::replace(script.span.clone(), &json[1..json.len() - 1]));
    Some(finding.with([Fix::safe(format!("Start it with `{PROJECT_VARIABLE}/`"), [change], Goal::Keeps)]))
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
