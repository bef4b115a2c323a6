//! Every check against every kind of document, so that a gap is a decision.

use expect_test::expect;

use super::CHECKS;
use crate::fixture::Fixture;
use crate::intent::misplaced;
use crate::model::Document;

const PROJECT: &str = "//- CLAUDE.md\n@a.md @a.ts\n//- a.md\nA.\n//- a.ts\nA.\n//- .claude/skills/a/SKILL.md\nA.\n\
    //- .claude/commands/b.md\nA.\n//- .claude/agents/c.md\nA.\n//- ~/.claude/skills/d/SKILL.md\nA.\n\
    //- .claude/agent-memory/c/MEMORY.md\nA.\n//- .claude/agent-memory/c/a.md\nA.\n//- .claude/settings.json\n{}\n\
    //- .claude-plugin/plugin.json\n{}\n//- .claude-md-lsp.toml\n//- .claude/rules/a.mdc\nA.\n";

#[test]
fn every_check_against_every_kind_of_document() {
    let fixture = Fixture::new(PROJECT);
    let paths = misplaced::checked_paths(&fixture.model);
    let mut documents: Vec<Document<'_>> = paths
        .iter()
        .filter_map(|path| misplaced::open(&fixture.model, path))
        .collect();
    documents.sort_by_key(|it| (it.kind as usize, !it.project.contains(it.path)));
    let mut table = String::new();
    for (column, document) in documents.iter().enumerate() {
        table += &format!(
            "{:24}{}{:?}: {}\n",
            "",
            "| ".repeat(column),
            document.kind,
            fixture.show(document.path)
        );
    }
    for check in CHECKS {
        let marks: Vec<&str> = documents
            .iter()
            .map(|it| if check.runs_on(it) { "x" } else { "." })
            .collect();
        table += &format!("{:24}{}\n", check.code, marks.join(" "));
    }
    expect![[r#"
                                Instructions: CLAUDE.md
                                | ImportedProse: a.md
                                | | ImportedCode: a.ts
                                | | | Skill: .claude/skills/a/SKILL.md
                                | | | | Skill: ~/.claude/skills/d/SKILL.md
                                | | | | | Command: .claude/commands/b.md
                                | | | | | | Subagent: .claude/agents/c.md
                                | | | | | | | MemoryIndex: .claude/agent-memory/c/MEMORY.md
                                | | | | | | | | MemoryTopic: .claude/agent-memory/c/a.md
                                | | | | | | | | | Settings: .claude/settings.json
                                | | | | | | | | | | Config: .claude-md-lsp.toml
                                | | | | | | | | | | | Plugin: .claude-plugin/plugin.json
                                | | | | | | | | | | | | Misplaced: .claude/rules/a.mdc
        unresolved-import       x x . x x x . . . . . . .
        ignored-import          x x . . . . . . . . . . .
        unfollowed-import       . . . x . x . . . . . . .
        accidental-import       x x x . . . . . . . . . .
        secret-import           x x x x x x . . . . . . .
        external-import         x x x . . . . . . . . . .
        import-cycle            x x x . . . . . . . . . .
        import-too-deep         x x x . . . . . . . . . .
        file-too-long           x x . . . . . . . . . . .
        invalid-frontmatter     x x x x x x x . . . . . .
        invalid-paths           x x x x x . . . . . . . .
        foreign-scope-key       x . . . . . . . . . . . .
        unscoped-rule           x . . . . . . . . . . . .
        ignored-paths           x x x . . . . . . . . . .
        eager-import            x x x . . . . . . . . . .
        unmatched-rule          x x x x x . . . . . . . .
        unmatched-pattern       x x x x x . . . . . . . .
        fragile-syntax          x x x x x . . . . x . . .
        unloaded-file           x x x x x x x x x x . . x
        shadowed-agents-md      x . . . . . . . . . . . .
        drifted-copy            x . . . . . . . . . . . .
        missing-description     . . . x . . x . . . . . .
        truncated-description   . . . x . x x . . . . . .
        ignored-key             . . . x . x x . . . . . .
        unknown-reference       . . . x . x x . . . . . .
        shifted-argument        . . . x . x . . . . . . .
        accidental-command      . . . x . x . . . . . . .
        shadowed-skill          . . . x . x x . . . . . .
        unlinked-skill          x x . . . . . . . . . . .
        listing-over-budget     . . . x . x . . . . . . .
        context-too-long        x x x . . . . . . . . . .
        context-growth          x x x x x x x . . . . . .
        truncated-file          x x x . . . . x . . . . .
        orphan-memory           . . . . . . . . x . . . .
        duplicate-instruction   x x . . . . . x . . . . .
        conflicting-instruction x x . . . . . x . . . . .
        conflict-marker         x x . x x x x x x x . x .
        broken-link             x x . x x x x x x . . . .
        removed-path            x x . x x x x . . . . . .
        removed-command         x x . x x x x . . . . . .
        stale-version           x x . x x x x . . . . . .
        moved-line              x x . x x x x . . . . . .
        personal-path           x x . x x x x . . . . . .
        unignored-local-file    x . . . . . . . . x . . .
        invalid-settings        . . . . . . . . . x . . .
        invalid-plugin          . . . . . . . . . . . x .
        ineffective-exclude     . . . . . . . . . x . . .
        nested-settings         . . . . . . . . . x . . .
        dead-hook               . . . x x x x . . x . x .
        missing-hook-script     . . . x x x x . . x . x .
        relative-hook-path      . . . x x x x . . x . x .
        unenforced-prohibition  x . . . . . . . . . . . .
        stale-path              x . . . . . . . . . . . .
        stale-command           x . . . . . . . . . . . .
        undocumented-command    x x x . . . . . . . . . .
        limit-exceeded          x x x x x x x x x . . . x
        invalid-config          . . . . . . . . . . x . .
        unknown-code            x x . x x x x x x . . . x
        unused-allow            x x . x x x x x x . x . x
    "#]]
    .assert_eq(&table);
}
