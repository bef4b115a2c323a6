use std::path::Path;

use crate::checks::{Check, Finding, kinds};
use crate::files::paths;
use crate::model::references::resolve;
use crate::model::{Document, Resolution};
use crate::project::Level;
use crate::release::{DOT_CLAUDE, LOCAL_SETTINGS, REFUSING_INTERPRETERS};
use crate::syntax::Base;
use crate::syntax::settings::hooks::Hook;
use crate::syntax::{Reference, Role};

pub const CHECK: Check = Check {
    code: "missing-hook-script",
    level: Level::Warning,
    summary: "A hook runs a script that does not exist, or that other clones lack.",
    why: "Under most programs the hook then blocks nothing, so a guard is silently off. Python and dash exit with 2, which \
          refuses every call that it guards. A script in the home folder is looked for only in the user's own settings. \
          One in `.claude/` or in a plugin that git ignores gets a note. Commands are read, never run; one that changes \
          folder, tests for the file or computes its path is left alone.",
    bad: "//- .claude/settings.json\n{ \"hooks\": { \"Stop\": [{ \"hooks\": [\n  \
          { \"type\": \"command\", \"command\": \"sh \\\"$CLAUDE_PROJECT_DIR/lint.sh\\\"\" }\n] }] } }\n",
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
    // A status line that fails is seen at once.
    let hook = document.hooks()?.hook_at(script.span.start)?;
    let path = document.expected(script)?;
    let name = document.name(&path);
    if is_kept_from_clones(document, &path) {
        let message = format!(
            "Git ignores {name}, so this hook fails in every other clone. Commit the script."
        );
        return Some(Finding::new(script.whole.clone(), message).at_most(Level::Info));
    }
    if document.resolve(script) != Resolution::Missing {
        return None;
    }
    let is_beside = document.is_skill()
        && document
            .project
            .tree
            .exists(&paths::join(document.skill_folder(), &script.path));
    let advice = match is_beside && script.base == Base::Working {
        true => "Write its path from `${CLAUDE_PLUGIN_ROOT}`, which is the skill's folder",
        false => "Mend the path, or remove the hook",
    };
    let message = format!(
        "{name} does not exist, so {}. {advice}.",
        consequence(&hook)
    );
    Some(Finding::new(script.whole.clone(), message))
}

/// [missing-script-*]
fn consequence(hook: &Hook<'_>) -> String {
    // The status may be that of another command.
    let is_alone = hook
        .command
        .as_str()
        .is_some_and(|it| !it.contains(['|', '&', ';', '\n']));
    if !is_alone || hook.event != "PreToolUse" {
        return "this hook fails".to_owned();
    }
    let interpreter = hook
        .scripts()
        .first()
        .and_then(|(_, script)| script.interpreter);
    match interpreter.filter(|it| REFUSING_INTERPRETERS.contains(it)) {
        Some("sh") => "where `sh` is dash, every call that this hook matches is refused".to_owned(),
        Some(program) => {
            format!("`{program}` exits with 2, and every call that this hook matches is refused")
        }
        None => "this hook fails and blocks nothing".to_owned(),
    }
}

/// Elsewhere in a project, an ignored script is one that a build makes.
fn is_kept_from_clones(document: &Document<'_>, script: &Path) -> bool {
    let project = document.project;
    let is_ignored =
        |path: &Path| project.matches_shared_ignore_rules(path) && !project.is_tracked(path);
    let is_below = |folder: &str| {
        paths::relative(&project.root, script)
            .split('/')
            .any(|name| name == folder)
    };
    let is_installed = resolve::is_installed(&project.show(script));
    let is_shared = paths::name(document.path) != LOCAL_SETTINGS && project.contains(document.path);
    is_shared
        && (is_below(DOT_CLAUDE) || document.plugin().is_some())
        && !is_installed
        && is_ignored(script)
        && !is_ignored(document.path)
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
                .claude/settings.json:2 «\"$CLAUDE_PROJECT_DIR\"/gone.sh» warning[missing-hook-script]: `gone.sh` does not exist, so this hook fails. Mend the path, or remove the hook.
            "#]],
        );
    }

    #[test]
    fn says_what_becomes_of_a_guard() {
        check(
            r#"
//- .claude/settings.json
{ "hooks": { "PreToolUse": [{ "hooks": [
  { "type": "command", "command": "python3 \"$CLAUDE_PROJECT_DIR/a.py\"" },
  { "type": "command", "command": "python3 \"$CLAUDE_PROJECT_DIR/a.py\" || true" },
  { "type": "command", "command": "sh \"$CLAUDE_PROJECT_DIR/a.sh\"" },
  { "type": "command", "command": "bash \"$CLAUDE_PROJECT_DIR/a.sh\"" },
  { "type": "command", "command": "bash \"$CLAUDE_PROJECT_DIR/.claude/mine.sh\"" },
  { "type": "command", "command": "node \"$CLAUDE_PROJECT_DIR/dist/built.js\"" },
  { "type": "command", "command": "bash \"$CLAUDE_PROJECT_DIR/merged.sh\"" },
  { "type": "command", "command": "bash ~/theirs.sh" },
  { "type": "command", "command": "bash .claude\\hooks\\a.sh" },
  { "type": "command", "command": "bash \"${CLAUDE_PLUGIN_ROOT}/a.sh\"" }
] }] } }
//- .gitignore
mine.sh
dist/
//- merged.sh
<<<<<<< HEAD
=======
>>>>>>> main
//- .claude/skills/a/SKILL.md
---
description: A.
hooks:
  Stop:
    - hooks:
        - { type: command, command: 'sh "${CLAUDE_SKILL_DIR}/a.sh"' }
        - { type: command, command: 'sh "${CLAUDE_PLUGIN_ROOT}/a.sh"' }
        - { type: command, command: sh ./a.sh }
  PostToolUse:
    - matcher: write
      hooks: []
---
//- .claude/skills/a/a.sh
exit 0
"#,
            expect![[r#"
                .claude/settings.json:2 «\"$CLAUDE_PROJECT_DIR/a.py\"» warning[missing-hook-script]: `a.py` does not exist, so `python3` exits with 2, and every call that this hook matches is refused. Mend the path, or remove the hook.
                .claude/settings.json:3 «\"$CLAUDE_PROJECT_DIR/a.py\"» warning[missing-hook-script]: `a.py` does not exist, so this hook fails. Mend the path, or remove the hook.
                .claude/settings.json:4 «\"$CLAUDE_PROJECT_DIR/a.sh\"» warning[missing-hook-script]: `a.sh` does not exist, so where `sh` is dash, every call that this hook matches is refused. Mend the path, or remove the hook.
                .claude/settings.json:5 «\"$CLAUDE_PROJECT_DIR/a.sh\"» warning[missing-hook-script]: `a.sh` does not exist, so this hook fails and blocks nothing. Mend the path, or remove the hook.
                .claude/settings.json:6 «\"$CLAUDE_PROJECT_DIR/.claude/mine.sh\"» info[missing-hook-script]: Git ignores `.claude/mine.sh`, so this hook fails in every other clone. Commit the script.
                .claude/settings.json:8 «\"$CLAUDE_PROJECT_DIR/merged.sh\"» warning[conflict-marker]: `merged.sh:1` has a merge conflict, so this script fails. Keep one side.
                .claude/settings.json:10 «.claude\\hooks\\a.sh» warning[dead-hook]: The shell drops these backslashes, so the script is not found. Write `.claude/hooks/a.sh`.
                .claude/settings.json:11 «\"${CLAUDE_PLUGIN_ROOT}/a.sh\"» warning[dead-hook]: Settings do not get `CLAUDE_PLUGIN_ROOT`, so the script is not found. Write `$CLAUDE_PROJECT_DIR`.
                .claude/skills/a/SKILL.md:6 «"${CLAUDE_SKILL_DIR}/a.sh"» warning[dead-hook]: A hook does not get `CLAUDE_SKILL_DIR`, so the script is not found. Write its path from `${CLAUDE_PLUGIN_ROOT}`.
                .claude/skills/a/SKILL.md:8 «./a.sh» warning[missing-hook-script]: `a.sh` does not exist, so this hook fails. Write its path from `${CLAUDE_PLUGIN_ROOT}`, which is the skill's folder.
                .claude/skills/a/SKILL.md:10 «write» warning[dead-hook]: `write` matches no tool, so these hooks never run. Letter case counts.
                  ! Write `Write`
                //- .claude/skills/a/SKILL.md
                ---
                description: A.
                hooks:
                  Stop:
                    - hooks:
                        - { type: command, command: 'sh "${CLAUDE_SKILL_DIR}/a.sh"' }
                        - { type: command, command: 'sh "${CLAUDE_PLUGIN_ROOT}/a.sh"' }
                        - { type: command, command: sh ./a.sh }
                  PostToolUse:
                    - matcher: Write
                      hooks: []
                ---
            "#]],
        );
    }
}
