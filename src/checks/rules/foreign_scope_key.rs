use super::foreign_scope::ForeignScope;
use super::unmatched;
use crate::checks::{Check, Finding, Fix, Goal, kinds};
use crate::model::Document;
use crate::project::Level;

pub const CHECK: Check = Check {
    code: "foreign-scope-key",
    level: Level::Warning,
    summary: "A rule is scoped with `globs`, `applyTo`, `path` or `Paths`, and has no `paths`.",
    why: "`paths` is the only key that Claude Code reads, so the rule loads always. A value that means every file is \
          left alone, and so are all other keys. The fix is unsafe if no file matches, since the rule would stop loading. \
          Where another tool reads the file through a link, the fix adds `paths` and keeps that tool's key.",
    bad: "//- .claude/rules/api.md\n---\nglobs: \"api/**\"\n---\nKeep handlers small.\n//- api/users.ts\n",
    good: "//- .claude/rules/api.md\n---\npaths: \"api/**\"\n---\nKeep handlers small.\n//- api/users.ts\n",
    kinds: kinds::INSTRUCTIONS,
    run,
};

fn run(document: &Document<'_>) -> Vec<Finding> {
    finding(document).into_iter().collect()
}

fn finding(document: &Document<'_>) -> Option<Finding> {
    if !document.is_entry() || document.base().is_none() {
        return None;
    }
    let ForeignScope {
        key,
        edits,
        title,
        is_certain,
    } = ForeignScope::of(document)?;
    let is_safe = is_certain && unmatched::would_match(document, &edits);
    let changes = edits.into_iter().map(|edit| document.change(edit));
    let fix = Fix::safe(title, changes, Goal::Scopes(String::new())).safe_if(is_safe);
    let message = format!(
        "Claude Code does not read {}, so the rule loads always.",
        document.quote(&key)
    );
    Some(Finding::new(key, message).advising(fix))
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use crate::fixture::check;

    #[test]
    fn unless_it_means_always() {
        check(
            r#"
//- .claude/rules/a.md
---
applyTo: src/**
---
Text.
//- .claude/rules/b.md
---
globs:
  - **/*.ts
---
Text.
//- .claude/rules/c.md
---
globs: "**/*"
---
Text.
//- .claude/rules/d.md
---
globs: src
alwaysApply: true
---
Text.
//- .claude/rules/e.md
---
globs:
---
Text.
//- src/a.ts
Text.
"#,
            expect![[r#"
                .claude/rules/a.md:2 «applyTo» warning[foreign-scope-key]: Claude Code does not read `applyTo`, so the rule loads always. Write `paths`.
                  ! Write `paths`
                .claude/rules/b.md:2 «globs» warning[foreign-scope-key]: Claude Code does not read `globs`, so the rule loads always. Write `paths`.
                  ! Write `paths`
                //- .claude/rules/a.md
                ---
                paths: src/**
                ---
                Text.
                //- .claude/rules/b.md
                ---
                paths:
                  - "**/*.ts"
                ---
                Text.
            "#]],
        );
    }

    #[test]
    fn a_scope_that_matches_nothing_is_not_written_unasked() {
        check(
            r"
//- .gitignore
gen/
//- .claude/rules/gen.md
---
globs: gen/**
---
Text.
",
            expect![[r#"
                .claude/rules/gen.md:2 «globs» warning[foreign-scope-key]: Claude Code does not read `globs`, so the rule loads always. Write `paths`.
                  ? Write `paths`
            "#]],
        );
    }
}
