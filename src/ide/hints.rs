//! Inlay hints and the code lens.

use std::path::Path;

use super::describe;
use crate::model::{Document, Target};
use crate::report::coverage;
use crate::text::wording::count;
use crate::text::{Span, touches};

pub struct Hint {
    /// The offset that it follows.
    pub offset: usize,
    pub label: String,
}

pub fn inlay_hints(document: &Document<'_>, within: &Span) -> Vec<Hint> {
    let mut hints = pattern_hints(document, within);
    for target in document.followed_imports() {
        if touches(within, target.import.end) && target.file().is_some() {
            hints.extend(import_hint(document, target));
        }
    }
    hints
}

fn pattern_hints(document: &Document<'_>, within: &Span) -> Vec<Hint> {
    let Some((paths, base)) = document.intended_paths() else {
        return Vec::new();
    };
    let mut hints = Vec::new();
    for (index, pattern) in paths.patterns.iter().enumerate() {
        if !touches(within, pattern.span.start) && !touches(within, pattern.span.end) {
            continue;
        }
        let Some(files) = coverage::count_for_pattern(document, paths, index, &base) else {
            continue;
        };
        let is_last_in_string = paths
            .patterns
            .get(index + 1)
            .is_none_or(|next| next.string != pattern.string);
        let is_block = document.text()[pattern.string.clone()].contains('\n');
        let offset = if is_last_in_string && !is_block {
            pattern.string.end
        } else {
            pattern.span.end
        };
        let sign = if pattern.is_negation() { "minus " } else { "" };
        hints.push(Hint {
            offset,
            label: format!("{sign}{}", count(files, "file")),
        });
    }
    hints
}

fn import_hint(document: &Document<'_>, target: &Target) -> Option<Hint> {
    let own = document
        .model
        .visits_by(&document.real, target)
        .find(|visit| visit.loads());
    let label = match own.map(|visit| document.model.with_imports(visit)) {
        Some((1, size)) => size.to_string(),
        Some((files, size)) => format!("{size} in {}", count(files, "file")),
        None if document
            .model
            .import_outcome(&document.real, target)?
            .is_ok() =>
        {
            "already loaded".to_owned()
        }
        None => "does not load".to_owned(),
    };
    let offset = target
        .import
        .fragment
        .as_ref()
        .map_or(target.import.span.end, |fragment| fragment.end);
    Some(Hint { offset, label })
}

/// For a file that only a launch from the root reaches.
pub fn lens_outside(document: &Document<'_>, cwd: &Path) -> Option<String> {
    document.visit?;
    Some(
        format!(
            "Does not load {}",
            describe::when_started_in(document, cwd)?
        )
        .replace('`', ""),
    )
}

/// When the file loads and what it costs, as plain text.
pub fn lens(document: &Document<'_>) -> Option<String> {
    let description = describe::describe(document)?;
    let files = description
        .files
        .map(|files| format!(" ({})", count(files.count(), "file")))
        .unwrap_or_default();
    // A skill that is not offered has no cost worth telling, and its reason is what the author needs.
    let is_absent =
        document.visit.is_none() && document.offer().is_some_and(|offer| !offer.is_offered());
    let rest = if is_absent {
        description.details.join(" ")
    } else {
        describe::own_cost(document)?
    };
    let launch = describe::launch_folder(document).map_or(String::new(), |it| format!(" · {it}"));
    Some(format!("{}{files} · {rest}{launch}", description.when).replace('`', ""))
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use crate::fixture::Fixture;
    use crate::text::{Edit, apply};

    fn check(text: &str, expected: expect_test::Expect) {
        let shown = Fixture::new(text).at_cursor(|document, _| {
            let hints = super::inlay_hints(document, &(0..document.text().len())).into_iter();
            let edits: Vec<Edit> = hints
                .map(|hint| Edit::insert(hint.offset, format!("«{}»", hint.label)))
                .collect();
            format!(
                "{}\n{}",
                super::lens(document).unwrap(),
                apply(document.text(), &edits).unwrap()
            )
        });
        expected.assert_eq(&shown.unwrap());
    }

    #[test]
    fn a_rule_with_no_text_yet_has_its_counts() {
        check(
            "//- .claude/rules/a.md\n---\npaths: src$0\n---\n//- src/a.ts\n",
            expect![[r#"
            Once it has text, loads when Claude reads a matching file (1 file) · 0 lines, ~0 tokens
            ---
            paths: src«1 file»
            ---
        "#]],
        );
    }

    #[test]
    fn patterns_imports_and_the_lens() {
        check(
            r#"
//- .claude/rules/a.md
---
paths:
  - "/src/b/**"$0
  - "*.ts, !*.test.ts"
---
Text.
//- src/a.ts
Text.
//- src/b/c.ts
Text.
//- src/a.test.ts
Text.
//- pkg/src/d.ts
Text.
"#,
            expect![[r#"
                Loads when Claude reads a matching file (3 files) · 1 line, ~2 tokens
                ---
                paths:
                  - "/src/b/**"«1 file»
                  - "*.ts«4 files», !*.test.ts"«minus 1 file»
                ---
                Text.
            "#]],
        );
        check(
            r"
//- CLAUDE.md
$0@a.md. @b.md @c.mdx @Service
//- a.md
@b.md
//- b.md
Text.
//- c.mdx
Text.
",
            expect![[r#"
                Loads always, at launch · 1 line, ~11 tokens; with 2 imports, 3 lines, ~15 tokens
                @a.md«2 lines, ~4 tokens in 2 files». @b.md«already loaded» @c.mdx«does not load» @Service
            "#]],
        );
    }
}
