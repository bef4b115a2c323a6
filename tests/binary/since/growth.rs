//! `context-growth`.

use super::{branch, prose, skill};

const LIMIT: (&str, &str) = (".claude-md-lsp.toml", "max-growth-tokens = 100\n");

#[test]
fn a_file_that_was_too_long_already_may_not_grow() {
    let branch = branch(&[LIMIT, (".claude/rules/long.md", &prose("rule", 300))]);
    branch.write(&[(".claude/rules/long.md", &prose("rule", 302))]);
    assert!(branch.new_findings().is_empty());
    branch.write(&[
        (".claude/rules/long.md", &prose("rule", 340)),
        (".claude/rules/a.md", "Be kind.\n"),
    ]);
    assert_eq!(
        branch.new_findings(),
        [".claude/rules/long.md:1 context-growth"]
    );
    assert!(!branch.0.run(&["check"]).out.contains("context-growth"));
    branch.git("add -A");
    assert_eq!(
        branch.findings(&["check", "--staged"]),
        branch.new_findings()
    );
}

#[test]
fn a_rename_adds_nothing_and_a_lost_scope_adds_all() {
    let branch = branch(&[LIMIT, (".claude/rules/a.md", &prose("rule", 40))]);
    branch.git("mv .claude/rules/a.md .claude/rules/b.md");
    assert!(branch.new_findings().is_empty());
    branch.write(&[(".claude/rules/db.md", &prose("migration", 40))]);
    assert_eq!(
        branch.new_findings(),
        [".claude/rules/db.md:1 context-growth"]
    );
}

#[test]
fn a_description_fails_the_change_as_a_rule_does() {
    let branch = branch(&[LIMIT]);
    branch.write(&[(
        ".claude/skills/ship/SKILL.md",
        &skill(&"Ships a release. ".repeat(40)),
    )]);
    assert_eq!(
        branch.new_findings(),
        [".claude/skills/ship/SKILL.md:1 context-growth"]
    );
    assert_eq!(branch.0.run(&["check", "--since", "main"]).status, 1);
}

#[test]
fn an_allowance_is_not_called_unused() {
    let allowed = format!(
        "<!-- claude-md-lsp: allow-file context-growth -->\n{}",
        prose("rule", 40)
    );
    let branch = branch(&[LIMIT]);
    branch.write(&[(".claude/rules/a.md", &allowed)]);
    assert!(branch.new_findings().is_empty());
}
