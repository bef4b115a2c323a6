//! Completion of imports and mentions, of frontmatter, and of the names of skills and subagents.

mod candidates;
mod frontmatter;
mod import;
mod item;
mod mention;
mod offer;
mod token;

pub use self::item::{Item, ItemKind};
use crate::model::Document;

/// In the order in which they should be shown.
pub fn complete(document: &Document<'_>, offset: usize) -> Vec<Item> {
    let sources = [
        offer::in_frontmatter,
        frontmatter::complete,
        mention::complete,
        import::complete,
        offer::in_text,
    ];
    sources
        .iter()
        .find_map(|source| source(document, offset))
        .unwrap_or_default()
}

/// Whether the cursor is where patterns are completed, in a frontmatter that may not be closed yet.
pub fn is_in_paths(document: &Document<'_>, offset: usize) -> bool {
    frontmatter::CursorLine::at(document, offset)
        .is_some_and(|line| line.key(document.text(), offset) == Some("paths"))
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use crate::fixture::Fixture;
    use crate::text::{apply, lines};

    /// Each item, and the line that it gives.
    fn check(text: &str, expected: expect_test::Expect) {
        let shown = Fixture::new(text).at_cursor(|document, offset| {
            let show = |item: super::Item| {
                let start = item.edit.span.start;
                let text = apply(document.text(), &[item.edit]).unwrap();
                format!(
                    "{} ({}) → «{}»\n",
                    item.label,
                    item.detail.unwrap_or_default(),
                    &text[lines::line_at(&text, start)]
                )
            };
            super::complete(document, offset)
                .into_iter()
                .map(show)
                .collect::<String>()
        });
        expected.assert_eq(&shown.unwrap());
    }

    #[test]
    fn imports() {
        check(
            r"
//- CLAUDE.md
See @$0
//- a.md
Text.
//- my notes/b c.md
Text.
//- 문서/d.md
Text.
//- e.png
Text.
//- .env
Text.
//- dist/x.md
Text.
//- .gitignore
dist
",
            expect![[r#"
                a.md () → «See @a.md»
                my notes/ () → «See @my\ notes/»
                문서/ () → «See @./문서/»
                .gitignore () → «See @.gitignore»
                ../ () → «See @../»
                ~/ () → «See @~/»
            "#]],
        );
        check(
            r"
//- CLAUDE.md
@my\ notes/$0
//- a.md
Text.
//- my notes/b c.md
Text.
//- 문서/d.md
Text.
//- e.png
Text.
//- .env
Text.
//- dist/x.md
Text.
//- .gitignore
dist
",
            expect![[r#"
                b c.md () → «@my\ notes/b\ c.md»
            "#]],
        );
        check(
            r"
//- .claude/CLAUDE.md
@../a$0x.md
//- a.md
Text.
//- my notes/b c.md
Text.
//- 문서/d.md
Text.
//- e.png
Text.
//- .env
Text.
//- dist/x.md
Text.
//- .gitignore
dist
",
            expect![[r#"
                a.md () → «@../a.md»
                .claude/ () → «@../.claude/»
            "#]],
        );
        check(
            r"
//- CLAUDE.md
@~/$0
//- ~/mine.md
Text.
",
            expect![[r#"
                mine.md () → «@~/mine.md»
            "#]],
        );
    }

    #[test]
    fn not_where_nothing_would_load() {
        check(
            r"
//- CLAUDE.md
me@$0
//- a.md
Text.
//- my notes/b c.md
Text.
//- 문서/d.md
Text.
//- e.png
Text.
//- .env
Text.
//- dist/x.md
Text.
//- .gitignore
dist
",
            expect![[""]],
        );
        check(
            r"
//- CLAUDE.md
`a @$0 b`
//- a.md
Text.
//- my notes/b c.md
Text.
//- 문서/d.md
Text.
//- e.png
Text.
//- .env
Text.
//- dist/x.md
Text.
//- .gitignore
dist
",
            expect![[""]],
        );
    }

    #[test]
    fn frontmatter() {
        check(
            r"
//- .claude/rules/a.md
---
pa$0
---
Text.
",
            expect![[r#"
                paths (Load only when Claude reads a matching file) → «paths: »
            "#]],
        );
        check(
            r"
//- .claude/rules/a.md
---
paths:
  - $0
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
",
            expect![[r#"
                pkg/** (1 file) → «  - "pkg/**"»
                /src/** (3 files) → «  - "/src/**"»
                src/** (4 files) → «  - "src/**"»
                .claude/** (1 file) → «  - ".claude/**"»
                **/*.ts (4 files) → «  - "**/*.ts"»
                **/*.md (1 file) → «  - "**/*.md"»
            "#]],
        );
        check(
            r#"
//- .claude/rules/a.md
---
paths:
  - "src/$0"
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
                src/** (4 files) → «  - "src/**"»
                src/b/** (1 file) → «  - "src/b/**"»
                src/**/*.ts (3 files) → «  - "src/**/*.ts"»
            "#]],
        );
        check(
            r"
//- .claude/rules/a.md
---
paths: ['x', 'app/$0
---
Text.
//- app/[id]/a.ts
Text.
",
            expect![[r#"
                app/** (1 file) → «paths: ['x', 'app/**'»
                app/\[id\]/** (1 file) → «paths: ['x', 'app/\[id\]/**'»
                app/**/*.ts (1 file) → «paths: ['x', 'app/**/*.ts'»
            "#]],
        );
        check(
            r#"
//- .claude/rules/new.md
---
paths: "pk$0"
---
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
                pkg/** (1 file) → «paths: "pkg/**"»
            "#]],
        );
        check(
            r"
//- .claude/rules/a.md
---
description: $0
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
",
            expect![[""]],
        );
    }
}
