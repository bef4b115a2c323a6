//! Sets the `paths` of a rule or a skill to patterns that a person has typed.

use std::path::PathBuf;

use super::proof::{Prover, Refactoring};
use super::{rewrite, typed_patterns};
use crate::checks::rules::frontmatter_faults::{self, FrontmatterFault};
use crate::checks::{Fix, Goal};
use crate::model::Document;
use crate::syntax::frontmatter::{entry_lines, key_line};
use crate::text::{self, Edit, lines};

/// Where its patterns would start. The error is a sentence for the user, as are those below.
pub fn base(document: &Document<'_>) -> Result<PathBuf, String> {
    let name = document.name(document.path);
    let base = document
        .intended_base()
        .filter(|_| document.is_entry() || document.is_offer());
    let base = base.ok_or_else(|| {
        format!("`paths` do not count in {name}: it is neither a rule that loads nor a skill. `extract` moves its sections to rules.")
    })?;
    if !rewrite::is_rewritable(document) || !document.project.contains(&document.real) {
        return Err(format!("{name} is not ours to change."));
    }
    Ok(base)
}

pub fn proved(
    prover: &Prover,
    document: &Document<'_>,
    typed: &[String],
) -> Result<Refactoring, String> {
    let patterns = typed_patterns::checked(document.project, &base(document)?, typed)?;
    let is_read_back = |edit: &Edit| {
        let after = text::apply(document.text(), std::slice::from_ref(edit));
        after.is_some_and(|it| typed_patterns::read_back(&it, &patterns).is_some())
    };
    let edit = edit(document, &patterns)
        .filter(is_read_back)
        .ok_or_else(|| {
            format!(
                "The frontmatter of {} has a fault. Mend that first: `check` tells of it.",
                document.name(document.path)
            )
        })?;
    let goal = if document.is_offer() {
        Goal::Offers(document.real.to_path_buf())
    } else {
        Goal::Scopes(String::new())
    };
    prover.refactoring(
        &document.real,
        Fix::manual("Scope", [document.change(edit)], goal),
    )
}

/// `None` if other `paths` would stay behind as text.
fn edit(document: &Document<'_>, patterns: &[String]) -> Option<Edit> {
    let is_within_fences = |fault| {
        matches!(
            fault,
            FrontmatterFault::Broken { .. } | FrontmatterFault::NoSpace(_)
        )
    };
    if !frontmatter_faults::find(document).is_none_or(is_within_fences) {
        return None;
    }
    let text = document.text();
    let ending = lines::ending(text);
    let entry = typed_patterns::entry(patterns).join(ending) + ending;
    let Some(frontmatter) = document.frontmatter() else {
        let fenced = format!("---{ending}{entry}---{ending}{ending}");
        return Some(Edit::insert(lines::start_of_text(text), fenced));
    };
    let yaml = &frontmatter.yaml;
    let key = frontmatter.paths.as_ref().map(|it| it.key.clone());
    let old = key.or_else(|| key_line(text, yaml.clone(), "paths"));
    match old.map(|key| entry_lines(text, yaml, key.start)) {
        // In `{ paths: a, name: b }` the line holds more.
        Some(old) if text[old.clone()].starts_with(['{', ' ', '\t']) => None,
        Some(old) => Some(Edit::replace(old, entry)),
        None => Some(Edit::insert(yaml.end, entry)),
    }
}

#[cfg(test)]
mod tests {
    use expect_test::{Expect, expect};

    use super::*;
    use crate::fixture::Fixture;

    #[track_caller]
    fn check(rules: &[&str], typed: &str, expected: Expect) {
        let outcome = |rule: &&str| {
            let fixture = Fixture::new(&format!(
                "//- src/api/a.ts\n//- app/[id]/b.ts\n//- guide.md\nGo.\n//- .claude/rules/a.md\n$0{rule}"
            ));
            let prover = Prover::new(&fixture.model, &[]);
            match fixture
                .at_cursor(|it, _| proved(&prover, it, &[typed.to_owned()]))
                .unwrap()
            {
                Ok(done) => fixture.applied(&done.changes),
                Err(refusal) => format!("Refused: {refusal}\n"),
            }
        };
        let all: String = rules.iter().map(outcome).collect();
        expected.assert_eq(&all.replace('\r', "␍").replace('\u{feff}', "<BOM>"));
    }

    #[test]
    fn only_the_entry_changes() {
        check(
            &[
                "\u{feff}# API\r\nText.",
                "---\nglobs: src/** # Cursor\n---\nText.\n",
                "---\npaths:\n- a\n\n# Old.\n- b\n# Of the title.\ntitle: API\n---\nText.\n",
                "---\npaths: [\n  a,\n]\n---\nText.\n",
                "---\npaths:\n* **/*.js\n---\nText.\n",
            ],
            "src/api/**, *.{ts,tsx}",
            expect![[r#"
                //- .claude/rules/a.md
                <BOM>---␍
                paths:␍
                  - "src/api/**"␍
                  - "*.{ts,tsx}"␍
                ---␍
                ␍
                # API␍
                Text.//- .claude/rules/a.md
                ---
                globs: src/** # Cursor
                paths:
                  - "src/api/**"
                  - "*.{ts,tsx}"
                ---
                Text.
                //- .claude/rules/a.md
                ---
                paths:
                  - "src/api/**"
                  - "*.{ts,tsx}"
                # Of the title.
                title: API
                ---
                Text.
                //- .claude/rules/a.md
                ---
                paths:
                  - "src/api/**"
                  - "*.{ts,tsx}"
                ---
                Text.
                //- .claude/rules/a.md
                ---
                paths:
                  - "src/api/**"
                  - "*.{ts,tsx}"
                ---
                Text.
            "#]],
        );
    }

    #[test]
    fn a_rule_that_cannot_take_a_scope() {
        check(
            &[
                "---\npaths: a\nText.\n",
                "---\n{ paths: a, title: API }\n---\nText.\n",
                "Read @../../guide.md\n",
            ],
            "src/api/**",
            expect![[r#"
                Refused: The frontmatter of `.claude/rules/a.md` has a fault. Mend that first: `check` tells of it.
                Refused: The frontmatter of `.claude/rules/a.md` has a fault. Mend that first: `check` tells of it.
                Refused: `.claude/rules/a.md` would get `eager-import`: `guide.md` loads at launch (1 line, ~2 tokens), not with this rule. Give it the same `paths`, or name it without the `@`.
            "#]],
        );
    }

    #[test]
    fn patterns_that_would_not_do() {
        let fixture = Fixture::new("//- src/api/a.ts\n//- app/[id]/b.ts\n");
        let project = fixture.model.project();
        let refusal = |typed: &str| {
            typed_patterns::checked(project, &project.root, &[typed.to_owned()]).unwrap_err() + "\n"
        };
        let typed = [
            " ",
            "**",
            "src/apy/**",
            "src/**, *.sql",
            "./src/**",
            "app/[id]/**",
            "!src/**",
            "a---b",
        ];
        expect![[r#"
            Give a pattern, such as `src/api/**` or `*.sql`.
            `**` is no scope: with it, the text loads always.
            `src/apy/**` matches no file.
            `*.sql` matches no file.
            `./src/**` matches nothing, because no path starts with `./`. Write `/src/**`.
            `app/[id]/**` has brackets, which match one character and not the name in brackets. Write `app/\[id\]/**`.
            `!src/**` does nothing: it can only take back what a pattern before it matches.
            Claude Code would read other patterns: a `---` ends the frontmatter, and braces need a partner.
        "#]].assert_eq(&typed.map(refusal).concat());
    }
}
