//! Completion of imports, and of the frontmatter's `paths`.

use super::pattern_completion;
use crate::loader::document::Document;
use crate::release;
use crate::syntax::limits::PATH_BYTES;
use crate::syntax::{Edit, imports, is_space, lines};
use crate::workspace::disk::NodeKind;
use crate::workspace::{git, secrets};

/// Past this, the editor asks again as the user types on.
pub const MOST_ITEMS: usize = 200;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum ItemKind {
    Key,
    File,
    Folder,
    Pattern,
}

pub struct Item {
    pub label: String,
    pub kind: ItemKind,
    pub detail: Option<String>,
    pub edit: Edit,
    /// What the editor compares with the text that `edit` replaces.
    pub filter: String,
}

/// In the order in which they should be shown.
pub fn complete(document: &Document<'_>, offset: usize) -> Vec<Item> {
    pattern_completion::complete(document, offset).or_else(|| import(document, offset)).unwrap_or_default()
}

fn import(document: &Document<'_>, offset: usize) -> Option<Vec<Item>> {
    let (project, text) = (document.project, document.text());
    let markdown = document.markdown().filter(|it| document.kind.has_imports() && offset >= it.body_start())?;
    let start = start_of_path(text, offset)?;
    if markdown
        .code_blocks
        .iter()
        .chain(&markdown.code_spans)
        .chain(&markdown.comments)
        .any(|it| it.contains(&(start - 1)))
    {
        return None;
    }
    let typed = text[start..offset].replace("\\ ", " ");
    let (way, begun) = typed.split_at(typed.rfind('/').map_or(0, |slash| slash + 1));
    let folder = project.environment.locate(document.folder(), way)?;
    let written = markdown.imports.iter().find(|it| it.span.start + 1 == start && it.span.end > offset);
    let span = start..written.map_or(offset, |import| import.span.end);
    let item = |name: String, kind| {
        let path = format!("{way}{name}");
        let spelled = imports::spell(&path)?;
        let word = format!("@{spelled}");
        imports::read(&word, 0..word.len()).filter(|import| import.path.ends_with(&path))?;
        let needs_space = kind == ItemKind::File && text[span.end..].starts_with(|c: char| c.is_alphanumeric());
        let edit = Edit::replace(span.clone(), spelled + if needs_space { " " } else { "" });
        Some(Item { label: name, kind, detail: None, edit, filter: path.replace(' ', "\\ ") })
    };
    let entry = |name: &String| {
        let path = folder.join(name);
        let node = project.tree.node(&path).filter(|node| *node.real != *document.real && name != git::DOT_GIT)?;
        let is_loadable =
            release::is_loaded_type(name) && !secrets::is_secret(&path) && !secrets::is_secret(&node.real);
        match node.kind {
            NodeKind::File if is_loadable => item(name.clone(), ItemKind::File),
            NodeKind::Folder if !begun.is_empty() || !project.is_ignored(&path, true) => {
                item(format!("{name}/"), ItemKind::Folder)
            }
            _ => None,
        }
    };
    let names = project.tree.list(&folder);
    let mut items: Vec<Item> =
        names.iter().filter(|name| has_letters(name, begun)).filter_map(entry).take(MOST_ITEMS).collect();
    items.sort_by_key(|it| (it.label.starts_with('.'), !it.label.ends_with(".md"), it.kind == ItemKind::File));
    let can_climb = way.split('/').all(|name| ["", ".."].contains(&name)) && !way.starts_with('/');
    let ways =
        ["../", "~/"].into_iter().filter(|it| it.starts_with(begun) && can_climb && (way.is_empty() || *it == "../"));
    items.extend(ways.filter_map(|it| item(it.to_owned(), ItemKind::Folder)));
    Some(items)
}

/// The offset after the `@` of the word that ends at the cursor, if Claude Code would read an import there.
fn start_of_path(text: &str, offset: usize) -> Option<usize> {
    let line = lines::line_at(text, offset).start.min(offset);
    let before = &text[text.ceil_char_boundary(offset.saturating_sub(PATH_BYTES)).max(line)..offset];
    let mut spaces = before.rmatch_indices(is_space).filter(|(at, _)| !before[..*at].ends_with('\\'));
    let word = spaces.next().map_or(before, |(at, space)| &before[at + space.len()..]);
    Some(offset - word.trim_start_matches(['*', '_', '[']).strip_prefix('@')?.len())
}

/// Whether the letters stand in the name in this order, as editors match them.
pub(super) fn has_letters(name: &str, letters: &str) -> bool {
    let mut rest = name.chars().flat_map(char::to_lowercase);
    letters.chars().flat_map(char::to_lowercase).all(|letter| rest.any(|it| it == letter))
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use crate::fixture::Fixture;
    use crate::syntax::{apply, lines};

    /// Each item, and the line that it gives.
    fn check(text: &str, expected: expect_test::Expect) {
        let shown = Fixture::new(text).at_cursor(|document, offset| {
            let show = |item: super::Item| {
                let (start, text) = (item.edit.span.start, apply(document.text(), &[item.edit]).unwrap());
                format!(
                    "{} ({}) → «{}»\n",
                    item.label,
                    item.detail.unwrap_or_default(),
                    &text[lines::line_at(&text, start)]
                )
            };
            super::complete(document, offset).into_iter().map(show).collect::<String>()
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
