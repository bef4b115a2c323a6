use crate::checks::fix::{Fix, Goal};
use crate::checks::intent::quoting;
use crate::checks::{Check, Finding, kinds};
use crate::loader::document::Document;
use crate::syntax::frontmatter::{FOREIGN_KEYS, Frontmatter, Validity, key_line};
use crate::syntax::{Edit, Span};
use crate::workspace::config::Level;

pub const CHECK: Check = Check {
    code: "foreign-scope-key",
    level: Level::Warning,
    summary: "A rule is scoped with `globs`, `applyTo`, `path` or `Paths`, and has no `paths`.",
    why: "`paths` is the only key that Claude Code reads, so the rule loads always. A value that means every file is \
          left alone, and so are all other keys.",
    bad: "//- .claude/rules/api.md\n---\nglobs: \"api/**\"\n---\nKeep handlers small.\n//- api/users.ts\n",
    good: "//- .claude/rules/api.md\n---\npaths: \"api/**\"\n---\nKeep handlers small.\n//- api/users.ts\n",
    kinds: kinds::INSTRUCTIONS,
    reads: &[],
    run,
};

fn run(document: &Document<'_>) -> Vec<Finding> {
    let frontmatter = document.frontmatter().filter(|it| it.paths.is_none() && !it.always_apply);
    let is_rule = || document.kind.has_imports() && document.is_entry() && document.base().is_some();
    let Some((frontmatter, key)) =
        frontmatter.filter(|_| is_rule()).and_then(|it| Some((it, key(document.text(), it)?)))
    else {
        return Vec::new();
    };
    let message =
        format!("Claude Code does not read {}, so the rule loads always. Write `paths`.", document.quote(&key));
    let is_broken = matches!(frontmatter.validity, Validity::Broken { .. });
    let quotes = if is_broken { quoting::edits(document.text(), &frontmatter.yaml) } else { Vec::new() };
    let edits = quotes.into_iter().chain([Edit::replace(key.clone(), "paths")]).map(|edit| document.change(edit));
    vec![Finding::new(key, message).with([Fix::certain("Write `paths`", edits, Goal::Scopes(String::new()))])]
}

fn key(text: &str, frontmatter: &Frontmatter) -> Option<Span> {
    if !matches!(frontmatter.validity, Validity::Broken { .. }) {
        return frontmatter.foreign.as_ref().filter(|it| !it.means_every_file()).map(|it| it.key.clone());
    }
    let line = |key: &str| key_line(text, frontmatter.yaml.clone(), key);
    let is_meant = line("paths").is_none() && line("alwaysApply").is_none_or(|line| !text[line].contains("true"));
    let span = |key: &&str| {
        line(key).filter(|line| text[line.clone()].starts_with(key)).map(|line| line.start..line.start + key.len())
    };
    FOREIGN_KEYS.iter().find_map(span).filter(|_| is_meant)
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
                .claude/rules/a.md:2 «applyTo» foreign-scope-key: Claude Code does not read `applyTo`, so the rule loads always. Write `paths`.
                  ! Write `paths`
                .claude/rules/b.md:2 «globs» foreign-scope-key: Claude Code does not read `globs`, so the rule loads always. Write `paths`.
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
}
