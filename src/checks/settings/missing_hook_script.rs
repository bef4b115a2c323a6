use crate::checks::{Check, Finding, kinds};
use crate::model::{Document, Resolution};
use crate::project::Level;
use crate::syntax::{Reference, Role};

pub const CHECK: Check = Check {
    code: "missing-hook-script",
    level: Level::Warning,
    summary: "A hook runs a script of the project that does not exist.",
    why: "The hook fails and blocks nothing, so a guard is silently off. Commands are read, never run; one that changes \
          folder, tests for the file or computes its path is left alone.",
    bad: "//- .claude/settings.json\n{ \"hooks\": { \"Stop\": [{ \"hooks\": [\n  \
          { \"type\": \"command\", \"command\": \"sh \\\"$CLAUDE_PROJECT_DIR/lint.sh\\\"\" }\n] }] } }\n",
    good: "//- .claude/settings.json\n{ \"hooks\": { \"Stop\": [{ \"hooks\": [\n  \
           { \"type\": \"command\", \"command\": \"sh \\\"$CLAUDE_PROJECT_DIR/lint.sh\\\"\" }\n] }] } }\n//- lint.sh\nexit 0\n",
    kinds: kinds::SETTINGS,
    run,
};

fn run(document: &Document<'_>) -> Vec<Finding> {
    document
        .references(Role::Runs)
        .filter_map(|script| finding(document, script))
        .collect()
}

fn finding(document: &Document<'_>, script: &Reference) -> Option<Finding> {
    // A status line that fails is seen at once.
    document.settings()?.hook_at(script.span.start)?;
    if document.resolve(script) != Resolution::Missing || !document.project.contains(document.path)
    {
        return None;
    }
    let message = format!(
        "{} does not exist, so this hook fails and blocks nothing. Mend the path, or remove the hook.",
        document.name(&document.expected(script)?)
    );
    Some(Finding::new(script.whole.clone(), message))
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use crate::fixture::check;

    #[test]
    fn only_scripts_of_the_project() {
        check(
            r#"
//- .claude/settings.json
{ "hooks": { "Stop": [{ "hooks": [
  { "type": "command", "command": "bash \"$CLAUDE_PROJECT_DIR\"/gone.sh --x" },
  { "type": "command", "command": "node_modules/.bin/x" },
  { "type": "command", "command": "dist/x.sh" },
  { "type": "command", "command": "/usr/bin/gone" }
] }] } }
//- .gitignore
dist
"#,
            expect![[r#"
                .claude/settings.json:2 «\"$CLAUDE_PROJECT_DIR\"/gone.sh» warning[missing-hook-script]: `gone.sh` does not exist, so this hook fails and blocks nothing. Mend the path, or remove the hook.
            "#]],
        );
    }
}
