use super::{Check, Finding, Subject};
use crate::workspace::config::Level;

pub const CHECK: Check = Check {
    code: "missing-hook-script",
    level: Level::Warning,
    summary: "A hook runs a script of the project that does not exist.",
    why: "The hook fails and blocks nothing, so a guard is silently off. Commands are read, never run; one that changes \
          folder, tests for the file or computes its path is left alone.",
    bad: "//- .claude/settings.json\n{ \"hooks\": { \"Stop\": [{ \"hooks\": [\n  \
          { \"type\": \"command\", \"command\": \"$CLAUDE_PROJECT_DIR/lint.sh\" }\n] }] } }\n",
    good: "//- .claude/settings.json\n{ \"hooks\": { \"Stop\": [{ \"hooks\": [\n  \
           { \"type\": \"command\", \"command\": \"$CLAUDE_PROJECT_DIR/lint.sh\" }\n] }] } }\n//- lint.sh\nexit 0\n",
    run,
};

fn run(subject: &Subject<'_>) -> Vec<Finding> {
    let project = subject.project;
    let is_installed =
        |path: &str| path.split('/').any(|name| ["node_modules", ".venv", "venv", "vendor"].contains(&name));
    let scripts = subject.hook_scripts().into_iter().filter(|(_, script, path)| {
        project.contains(path)
            && !project.files.exists(path)
            && !is_installed(&script.path)
            && !project.is_absent_on_purpose(path)
    });
    let message = |path| {
        format!(
            "{} does not exist, so this hook fails and blocks nothing. Mend the path, or remove the hook.",
            subject.name(path)
        )
    };
    scripts.collect::<Vec<_>>().iter().map(|(span, _, path)| Finding::new(span.clone(), message(path))).collect()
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
  { "command": "bash \"$CLAUDE_PROJECT_DIR\"/gone.sh --x" },
  { "command": "node_modules/.bin/x" },
  { "command": "dist/x.sh" },
  { "command": "/usr/bin/gone" }
] }] } }
//- .gitignore
dist
"#,
            expect![[r#"
                .claude/settings.json:2 «\"$CLAUDE_PROJECT_DIR\"/gone.sh» missing-hook-script: `gone.sh` does not exist, so this hook fails and blocks nothing. Mend the path, or remove the hook.
            "#]],
        );
    }
}
