//! Definition, references, document links and symbols.

use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::cursor::{self, UnderCursor};
use super::describe;
use crate::files::paths;
use crate::model::references::scripts;
use crate::model::{Document, PatternSearch};
use crate::syntax::markdown::Heading;
use crate::syntax::{Reference, Role};
use crate::text::Span;
use crate::text::wording::printable;

/// An editor's list is no use beyond this, and `matches` prints them all.
const MOST_FILES: usize = 500;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct FileSpan {
    pub path: PathBuf,
    pub start: usize,
    pub end: usize,
}

impl FileSpan {
    pub(super) fn new(path: &Path, span: Span) -> FileSpan {
        FileSpan {
            path: path.to_path_buf(),
            start: span.start,
            end: span.end,
        }
    }
}

pub fn definition(document: &Document<'_>, offset: usize) -> Vec<FileSpan> {
    let Some(spot) = cursor::at(document, offset) else {
        return Vec::new();
    };
    let files = match spot {
        UnderCursor::Pattern(paths, index, base) => {
            let search = PatternSearch::named_by(document.project, &base, &paths.patterns[index]);
            search.map(|search| search.first(MOST_FILES))
        }
        UnderCursor::PathsKey(_) => {
            let coverage = describe::describe(document).and_then(|description| description.files);
            coverage.map(|coverage| coverage.first(MOST_FILES))
        }
        UnderCursor::Command(command) => {
            let found = scripts::definitions(document, command).into_iter();
            return found
                .map(|(file, span)| {
                    FileSpan::new(&paths::join(&document.project.root, &file), span)
                })
                .collect();
        }
        _ => return Vec::from_iter(destination(document, spot)),
    };
    files
        .unwrap_or_default()
        .iter()
        .map(|file| FileSpan::new(file, 0..0))
        .collect()
}

fn destination(document: &Document<'_>, spot: UnderCursor<'_>) -> Option<FileSpan> {
    let (path, fragment) = match spot {
        UnderCursor::Import(target) => (target.found.clone()?.0, target.import.fragment.clone()),
        UnderCursor::Path(reference, path) => (path, reference.fragment.clone()),
        _ => return None,
    };
    let node = document.project.tree.file(&path)?;
    let heading = fragment.and_then(|fragment| {
        let name =
            percent_encoding::percent_decode_str(&document.text()[fragment]).decode_utf8_lossy();
        let source = document.project.tree.read(&node).ok()?;
        Some(
            source
                .markdown()
                .heading_named(&source.text, &name)?
                .span
                .clone(),
        )
    });
    Some(FileSpan::new(&path, heading.unwrap_or(0..0)))
}

/// What names the file or the script under the cursor or, at the top of a file, that file.
pub fn references(document: &Document<'_>, offset: usize) -> Vec<FileSpan> {
    if let Some(UnderCursor::Command(command)) = cursor::at(document, offset) {
        let manifest = |it: &Reference| it.call().map(|call| call.manifest);
        let is_same =
            |it: &&Reference| it.path == command.path && manifest(it) == manifest(command);
        return search(document, |other| {
            other
                .all_references()
                .filter(is_same)
                .map(|it| it.whole.clone())
                .collect()
        });
    }
    let Some(real) = referred_file(document, offset) else {
        return Vec::new();
    };
    let is_shown =
        |it: &&Reference| !it.is_plain_word() && it.role != Role::Labels && !it.path.is_empty();
    let span = |it: &Reference| {
        if it.role == Role::Loads {
            it.whole.start..it.span.end
        } else {
            it.span.clone()
        }
    };
    search(document, |other| {
        other
            .references_to(&real)
            .filter(is_shown)
            .map(span)
            .collect()
    })
}

fn search(
    asking: &Document<'_>,
    find: impl Fn(&Document<'_>) -> Vec<Span> + Sync,
) -> Vec<FileSpan> {
    // A request's model has only the folders around its file.
    let model = asking
        .model
        .whole_after(asking.project.clone(), &[asking.path]);
    let in_document = |path: &PathBuf| {
        let document = Document::open_any(&model, path)?;
        Some(
            find(&document)
                .into_iter()
                .map(|span| FileSpan::new(&document.real, span))
                .collect::<Vec<_>>(),
        )
    };
    model
        .reference_holders()
        .par_iter()
        .filter_map(in_document)
        .flatten()
        .collect()
}

fn referred_file(document: &Document<'_>, offset: usize) -> Option<PathBuf> {
    match cursor::at(document, offset)? {
        UnderCursor::Top(_) | UnderCursor::PathsKey(_) | UnderCursor::OwnName(_) => {
            Some(document.real.to_path_buf())
        }
        UnderCursor::Key(field) if field.key == "name" => Some(document.real.to_path_buf()),
        UnderCursor::Import(target) => Some(target.file()?.real.to_path_buf()),
        UnderCursor::Path(_, path) => Some(document.project.tree.real(&path)),
        _ => None,
    }
}

/// Markdown links are left to the editor or a Markdown server.
pub fn document_links(document: &Document<'_>) -> Vec<(Span, PathBuf)> {
    let is_ours = |it: &&Reference| {
        matches!(it.role, Role::Loads | Role::Attaches | Role::Runs) || it.is_bundled()
    };
    let link = |reference: &Reference| {
        let file = document
            .find(reference)
            .filter(|path| document.project.tree.file(path).is_some())?;
        let end = if reference.role == Role::Runs {
            reference.whole.end
        } else {
            reference.span.end
        };
        Some((reference.whole.start..end, file))
    };
    document
        .all_references()
        .filter(is_ours)
        .filter_map(link)
        .collect()
}

pub struct Symbol {
    pub name: String,
    pub size: String,
    pub section: Span,
    pub heading: Span,
    pub children: Vec<Symbol>,
}

pub fn symbols(document: &Document<'_>) -> Vec<Symbol> {
    let is_outlined = document.prose().is_some() || paths::name(document.path).ends_with(".md");
    if !is_outlined {
        return Vec::new();
    }
    let Some(markdown) = document.markdown() else {
        return Vec::new();
    };
    outline(document, &markdown.headings)
}

fn outline(document: &Document<'_>, mut headings: &[Heading]) -> Vec<Symbol> {
    let mut symbols = Vec::new();
    while let Some((heading, rest)) = headings.split_first() {
        let (inside, after) =
            rest.split_at(rest.partition_point(|it| it.span.start < heading.section.end));
        let title = printable(&document.text()[heading.title.clone()]);
        let size = document
            .markdown()
            .map(|it| it.content.size_within(document.text(), &heading.section))
            .unwrap_or_default();
        symbols.push(Symbol {
            name: if title.trim().is_empty() {
                "#".to_owned()
            } else {
                title
            },
            size: size.to_string(),
            section: heading.section.clone(),
            heading: heading.span.clone(),
            children: outline(document, inside),
        });
        headings = after;
    }
    symbols
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use expect_test::Expect;

    use super::{Document, FileSpan, Symbol};
    use crate::fixture::Fixture;

    fn places(text: &str, find: fn(&Document<'_>, usize) -> Vec<FileSpan>) -> String {
        let fixture = Fixture::new(text);
        let text = |it: &FileSpan| {
            fixture.model.project().tree.source(&it.path).unwrap().text[it.start..it.end].to_owned()
        };
        fixture
            .at_cursor(find)
            .unwrap()
            .iter()
            .map(|it| format!("{} «{}»", fixture.show(&it.path), text(it)))
            .collect::<Vec<_>>()
            .join(", ")
    }

    fn check(text: &str, expected: Expect) {
        expected.assert_eq(&places(text, super::definition));
    }

    fn references(text: &str, expected: Expect) {
        expected.assert_eq(&places(text, super::references));
    }

    fn outline(text: &str, expected: Expect) {
        fn show(symbols: &[Symbol]) -> String {
            symbols
                .iter()
                .map(|it| format!("{} ({}) [{}]", it.name, it.size, show(&it.children)))
                .collect::<Vec<_>>()
                .join(" ")
        }
        let shown = Fixture::new(text).at_cursor(|document, _| {
            let links: Vec<&str> = super::document_links(document)
                .into_iter()
                .map(|(span, _)| &document.text()[span])
                .collect();
            format!("{} {links:?}", show(&super::symbols(document)))
        });
        expected.assert_eq(&shown.unwrap());
    }

    #[test]
    fn definitions() {
        check(
            r"
//- CLAUDE.md
@a.md
//- a.md
@b$0.md#set-up
//- b.md
# One
## Set up
",
            expect!["b.md «## Set up»"],
        );
        check(
            r"
//- .claude/rules/a.md
---
paths: /src/$0b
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
            expect!["src/b/c.ts «»"],
        );
        check(
            r"
//- CLAUDE.md
[the gu$0ide](my%20a.md)
//- my a.md
Text.
",
            expect!["my a.md «»"],
        );
        check(
            r"
//- CLAUDE.md
`api/CL$0AUDE.md`
//- api/CLAUDE.md
Text.
",
            expect!["api/CLAUDE.md «»"],
        );
        check(
            r"
//- CLAUDE.md
| API | api/a$0.ts |
//- api/a.ts
Text.
",
            expect!["api/a.ts «»"],
        );
        check(
            r#"
//- .claude/settings.json
{ "hooks": { "Stop": [{ "hooks": [
  { "command": "./a$0.sh" }
] }] } }
//- a.sh
Text.
"#,
            expect!["a.sh «»"],
        );
        check(
            r"
//- CLAUDE.md
Plain a$0.md
//- a.md
Text.
",
            expect![[""]],
        );
    }

    #[test]
    fn names_in_passing() {
        let files = "//- src/jobs/mail.ts\n//- package.json\n{ \"scripts\": { \"dev\": \"x\" } }\n\
                     //- web/package.json\n{ \"scripts\": { \"dev\": \"y\" } }\n//- Makefile\ninclude db.mk\n//- db.mk\nseed:\n";
        let definition = |text: &str| {
            places(
                &format!("//- CLAUDE.md\n# A\n{text}\n{files}"),
                super::definition,
            )
        };
        for text in [
            "In src/jobs/ma$0il.ts.",
            "`jobs/ma$0il.ts:4`",
            "`cd src && cat jobs/ma$0il.ts`",
            "```\nshop/\n└── src/jobs/\n    └── ma$0il.ts\n```",
        ] {
            assert_eq!(definition(text), "src/jobs/mail.ts «»", "{text}");
        }
        assert_eq!(definition("`pnpm d$0ev`"), "package.json «\"dev\"»");
        assert_eq!(
            definition("`pnpm -C web d$0ev`"),
            "web/package.json «\"dev\"»"
        );
        assert_eq!(definition("`make se$0ed`"), "db.mk «seed»");

        let others = "//- src/CLAUDE.md\n`jobs/mail.ts`, not mail.ts. `npm run dev` `make dev`\n";
        let references = |text: &str| {
            places(
                &format!("//- CLAUDE.md\n# A\n{text}\n{others}{files}"),
                super::references,
            )
        };
        assert_eq!(
            references("`src/jobs/ma$0il.ts`"),
            "CLAUDE.md «src/jobs/mail.ts», src/CLAUDE.md «jobs/mail.ts»"
        );
        assert_eq!(
            references("`yarn d$0ev`"),
            "CLAUDE.md «yarn dev», src/CLAUDE.md «npm run dev»"
        );
    }

    #[test]
    fn importers() {
        references(
            r"
//- a.md
# Ti$0tle
//- CLAUDE.md
@a.md
//- api/CLAUDE.md
See @../a.md
",
            expect!["CLAUDE.md «@a.md», api/CLAUDE.md «@../a.md»"],
        );
    }

    #[test]
    fn sections_and_links() {
        outline(
            r"
//- CLAUDE.md
$0# Shop
@a.md @gone.md
## API
one
two
## Web
//- a.md
Text.
",
            expect![[
                r#"Shop (6 lines, ~16 tokens) [API (3 lines, ~6 tokens) [] Web (1 line, ~3 tokens) []] ["@a.md"]"#
            ]],
        );
    }
}
