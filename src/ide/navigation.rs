//! Definition, references, document links and symbols.

use std::path::{Path, PathBuf};

use super::describe;
use super::spot::{self, Spot};
use crate::checks::subject::Subject;
use crate::loader::matching::Search;
use crate::loader::roles::Role;
use crate::release::MEMORY_MD;
use crate::syntax::Span;
use crate::syntax::markdown::Heading;
use crate::syntax::wording::printable;

/// An editor's list is no use beyond this, and `matches` prints them all.
const MOST_FILES: usize = 500;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place {
    pub path: PathBuf,
    pub start: usize,
    pub end: usize,
}

impl Place {
    fn new(path: &Path, span: Span) -> Place {
        Place { path: path.to_path_buf(), start: span.start, end: span.end }
    }
}

pub fn definition(subject: &Subject<'_>, offset: usize) -> Vec<Place> {
    let files = |search: Option<Search<'_>>| {
        search.iter().flat_map(|it| it.first(MOST_FILES)).map(|it| Place::new(&it, 0..0)).collect()
    };
    match spot::at(subject, offset) {
        Some(Spot::Pattern(paths, index, base)) => {
            files(Search::named_by(subject.project, &base, &paths.patterns[index]))
        }
        Some(Spot::PathsKey(_)) => files(describe::describe(subject).and_then(|it| it.files)),
        other => other.and_then(|spot| destination(subject, spot)).into_iter().collect(),
    }
}

fn destination(subject: &Subject<'_>, spot: Spot<'_>) -> Option<Place> {
    let (path, fragment) = match spot {
        Spot::Import(target) => (target.found?.0, target.import.fragment.clone()),
        Spot::Mention(path, fragment) => (path, fragment),
        Spot::Script(path) => (path, None),
        _ => return None,
    };
    let node = subject.project.files.file(&path)?;
    let heading = fragment.and_then(|fragment| {
        let name = percent_encoding::percent_decode_str(&subject.text()[fragment]).decode_utf8_lossy();
        let source = subject.project.files.read(&node).ok()?;
        Some(source.markdown().heading_named(&source.text, &name)?.span.clone())
    });
    Some(Place::new(&path, heading.unwrap_or(0..0)))
}

/// The imports of the file under the cursor or, at the top of a file, of that file.
pub fn references(subject: &Subject<'_>, offset: usize) -> Vec<Place> {
    let (model, files) = (subject.model, &subject.project.files);
    let real = match spot::at(subject, offset) {
        Some(Spot::Top(_) | Spot::PathsKey(_)) => subject.real.to_path_buf(),
        Some(Spot::Import(target)) if target.file().is_some() => {
            target.file().map(|it| it.real.to_path_buf()).unwrap_or_default()
        }
        Some(Spot::Mention(path, _)) => files.real(&path),
        _ => return Vec::new(),
    };
    let importers = model.all_visits_of(&real).filter_map(|visit| Some(&visit.via.as_ref()?.0));
    let mut places = Vec::new();
    for importer in importers.collect::<std::collections::BTreeSet<_>>() {
        let Some(source) = files.source(importer) else { continue };
        let targets =
            model.targets(importer, &source).into_iter().filter(|it| it.file().is_some_and(|it| *it.real == *real));
        places.extend(targets.map(|target| Place::new(importer, target.import.span.clone())));
    }
    let index = real.with_file_name(MEMORY_MD);
    if let Some(source) = files.source(&index).filter(|_| model.role_by_place(&real) == Some(Role::MemoryTopic)) {
        let names_it = |link: &&Span| {
            crate::syntax::links::file_of(&source.text, link)
                .is_some_and(|(_, it)| model.mentioned(&index, &it).as_ref() == Some(&real))
        };
        places.extend(source.markdown().links.iter().filter(names_it).map(|link| Place::new(&index, link.clone())));
    }
    places
}

/// Imports and hook scripts. Markdown links are left to the editor or a Markdown server.
pub fn document_links(subject: &Subject<'_>) -> Vec<(Span, PathBuf)> {
    let imports = spot::imports(subject).into_iter().filter(|it| it.file().is_some());
    let imports = imports.filter_map(|target| Some((target.import.span.clone(), target.found?.0)));
    let scripts = subject.hook_scripts().into_iter().filter(|(.., path)| subject.project.files.file(path).is_some());
    imports.chain(scripts.map(|(span, _, path)| (span, path))).collect()
}

pub struct Symbol {
    pub name: String,
    pub size: String,
    pub section: Span,
    pub heading: Span,
    pub children: Vec<Symbol>,
}

pub fn symbols(subject: &Subject<'_>) -> Vec<Symbol> {
    let is_outlined = subject.prose().is_some() || crate::workspace::paths::name(subject.path).ends_with(".md");
    subject.markdown().filter(|_| is_outlined).map_or_else(Vec::new, |markdown| outline(subject, &markdown.headings))
}

fn outline(subject: &Subject<'_>, mut headings: &[Heading]) -> Vec<Symbol> {
    let mut symbols = Vec::new();
    while let Some((heading, rest)) = headings.split_first() {
        let (inside, after) = rest.split_at(rest.partition_point(|it| it.span.start < heading.section.end));
        let name = Some(printable(&subject.text()[heading.title.clone()])).filter(|it| !it.trim().is_empty());
        let size =
            subject.markdown().map(|it| it.content.size_within(subject.text(), &heading.section)).unwrap_or_default();
        symbols.push(Symbol {
            name: name.unwrap_or_else(|| "#".to_owned()),
            size: size.to_string(),
            section: heading.section.clone(),
            heading: heading.span.clone(),
            children: outline(subject, inside),
        });
        headings = after;
    }
    symbols
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use expect_test::Expect;

    use super::{Place, Subject, Symbol};
    use crate::fixture::Fixture;

    fn places(text: &str, find: fn(&Subject<'_>, usize) -> Vec<Place>) -> String {
        let fixture = Fixture::new(text);
        let text =
            |it: &Place| fixture.model.project().files.source(&it.path).unwrap().text[it.start..it.end].to_owned();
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
        let shown = Fixture::new(text).at_cursor(|subject, _| {
            let links: Vec<&str> =
                super::document_links(subject).into_iter().map(|(span, _)| &subject.text()[span]).collect();
            format!("{} {links:?}", show(&super::symbols(subject)))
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
                r#"Shop (6 lines, ~12 tokens) [API (3 lines, ~5 tokens) [] Web (1 line, ~2 tokens) []] ["@a.md"]"#
            ]],
        );
    }
}
