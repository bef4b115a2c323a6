//! Inlay hints and the code lens.

use super::{describe, pattern_hover};
use crate::loader::document::Document;
use crate::loader::targets::Target;
use crate::syntax::wording::count;
use crate::syntax::{Span, touches};

/// Each hint with the offset that it follows.
pub fn inlay_hints(document: &Document<'_>, within: &Span) -> Vec<(usize, String)> {
    let mut hints = Vec::new();
    if let Some((paths, base)) = document.paths() {
        for (index, pattern) in paths
            .patterns
            .iter()
            .enumerate()
            .filter(|(_, it)| touches(within, it.span.start) || touches(within, it.span.end))
        {
            let is_last = paths.patterns.get(index + 1).is_none_or(|next| next.string != pattern.string);
            let is_block = document.text()[pattern.string.clone()].contains('\n');
            let sign = if pattern.is_negation() { "minus " } else { "" };
            let label =
                pattern_hover::files_of(document, paths, index, &base).map(|it| format!("{sign}{}", count(it, "file")));
            hints.extend(
                label.map(|label| (if is_last && !is_block { pattern.string.end } else { pattern.span.end }, label)),
            );
        }
    }
    let targets = document
        .followed_imports()
        .iter()
        .filter(|target| touches(within, target.import.end) && target.file().is_some());
    hints.extend(targets.filter_map(|target| import_hint(document, target)));
    hints
}

fn import_hint(document: &Document<'_>, target: &Target) -> Option<(usize, String)> {
    let own = document.model.visits_by(&document.real, target).find(|visit| visit.loads());
    let label = match own.map(|visit| document.model.with_imports(visit)) {
        Some((1, size)) => size.to_string(),
        Some((files, size)) => format!("{size} in {}", count(files, "file")),
        None if document.model.import_outcome(&document.real, target)?.is_ok() => "already loaded".to_owned(),
        None => "does not load".to_owned(),
    };
    Some((target.import.fragment.as_ref().map_or(target.import.span.end, |it| it.end), label))
}

/// When the file loads and what it costs, as plain text.
pub fn lens(document: &Document<'_>) -> Option<String> {
    let description = describe::describe(document)?;
    let files = description.files.map(|search| format!(" ({})", count(search.count(), "file"))).unwrap_or_default();
    Some(format!("{}{files} · {}", description.when.replace('`', ""), describe::own_cost(document)?))
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use crate::fixture::Fixture;
    use crate::syntax::{Edit, apply};

    fn check(text: &str, expected: expect_test::Expect) {
        let shown = Fixture::new(text).at_cursor(|document, _| {
            let hints = super::inlay_hints(document, &(0..document.text().len())).into_iter();
            let edits: Vec<Edit> = hints.map(|(at, label)| Edit::insert(at, format!("«{label}»"))).collect();
            format!("{}\n{}", super::lens(document).unwrap(), apply(document.text(), &edits).unwrap())
        });
        expected.assert_eq(&shown.unwrap());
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
                Loads always, at launch · 1 line, ~8 tokens; with 2 imports, 3 lines, ~12 tokens
                @a.md«2 lines, ~4 tokens in 2 files». @b.md«already loaded» @c.mdx«does not load» @Service
            "#]],
        );
    }
}
