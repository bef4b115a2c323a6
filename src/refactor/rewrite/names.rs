//! The edits that keep paths in backticks, prose, commands and drawings true when files move.
//!
//! Nothing but the author follows such a name, so it is rewritten only where it surely means the file.

use std::path::Path;

use crate::loader::document::Document;
use crate::loader::names::Layout;
use crate::refactor::proof::names::{self, Respelling};
use crate::release::is_listed_exactly;
use crate::syntax::names::{NamedPath, Names, records};
use crate::syntax::references::Form;
use crate::syntax::{Edit, Span, lines};
use crate::workspace::paths;

/// Written alone, these most often mean any file of the kind.
const CONVENTIONAL: &str = "README.md CLAUDE.md CLAUDE.local.md AGENTS.md SKILL.md MEMORY.md package.json tsconfig.json \
    settings.json Cargo.toml pyproject.toml go.mod Makefile Dockerfile .gitignore .env index.ts index.js mod.rs __init__.py";

pub fn edits(document: &Document<'_>, after: Layout<'_>) -> Vec<Edit> {
    let Some(all) = document.names() else { return Vec::new() };
    if !describes_this_project(document) {
        return Vec::new();
    }
    let past = lines_about_the_past(document);
    let is_past = |name: &NamedPath| past.iter().any(|span| span.contains(&name.reference.span.start));
    let labels = all.link_labels.iter().filter(|label| is_label_of_its_file(document, label));
    let mut respellings: Vec<Respelling> = Vec::new();
    let mut done = 0..0;
    for name in all.paths.iter().chain(labels) {
        // A word of a path with spaces.
        if done.contains(&name.reference.span.start) {
            continue;
        }
        let Some(old) = document.resolve_name(name) else { continue };
        done = name.reference.span.clone();
        if let Some(respelling) = follow_move(document, name, &old, after)
            && surely_means(document, all, name, &old)
            && !is_past(name)
        {
            respellings.push(respelling);
        }
    }
    names::proved(document, after, respellings)
}

/// `None` if the name will still be right, or cannot be made so.
fn follow_move(document: &Document<'_>, name: &NamedPath, old: &Path, after: Layout<'_>) -> Option<Respelling> {
    let target = after.moves.place_of(old);
    if target == old && (name.is_anywhere() || !after.moves.takes(&document.real)) {
        return None;
    }
    let edit = document.respell_name(name, old, &target, after)?;
    if edit.text == document.text()[edit.span.clone()] {
        return None;
    }
    Some(Respelling { edit, target })
}

fn describes_this_project(document: &Document<'_>) -> bool {
    let Some(path) = paths::below(&document.project.root, &document.real) else { return false };
    !records::is_record(&path)
}

fn lines_about_the_past(document: &Document<'_>) -> Vec<Span> {
    let text = document.text();
    let is_past = |line: &str| records::is_ticked_task(line) || records::tells_of_removal(line);
    let sections = document.markdown().into_iter().flat_map(|it| records::changelog_sections(text, it)).cloned();
    lines::spans(text, 0..text.len()).filter(|line| is_past(&text[line.clone()])).chain(sections).collect()
}

/// The label of a link to the web, or to some other file, stays.
fn is_label_of_its_file(document: &Document<'_>, label: &NamedPath) -> bool {
    let (text, end) = (document.text(), label.reference.whole.end);
    let after = text[end..].trim_start_matches('`');
    let Some(destination) = after.strip_prefix("](") else { return false };
    let destination = destination.split([')', '#', '\n']).next().unwrap_or("");
    let linked = document.model.mentioned(&document.real, destination);
    linked.is_some() && linked == document.resolve_name(label)
}

fn surely_means(document: &Document<'_>, all: &Names, name: &NamedPath, old: &Path) -> bool {
    let (written, layout) = (&name.reference.path, Layout::today(document.project));
    if let Some(entry) = &name.entry {
        let first_child = all.paths_from(name.reference.span.end).iter().find(|it| all.parent(it) == Some(name));
        let witness = if entry.is_top { first_child } else { Some(name) };
        return witness.is_some_and(|witness| is_in_true_drawing(document, all, witness, name, old));
    }
    if name.is_anywhere() {
        let is_conventional = is_listed_exactly(CONVENTIONAL, name.path());
        return !name.is_plain_word() && !is_conventional && layout.ending_in(name.path()).len() == 1;
    }
    // `client/server` is two words, although there may be such a folder.
    let is_pair_of_words = written.matches('/').count() == 1 && !written.contains('.');
    !is_pair_of_words || !matches!(name.reference.form, Form::Prose | Form::TableCell)
}

/// Whether the drawing is of this project and no sample, given that `name`, at or above `witness`, is at `path`.
fn is_in_true_drawing(
    document: &Document<'_>,
    all: &Names,
    witness: &NamedPath,
    name: &NamedPath,
    path: &Path,
) -> bool {
    let rest = witness.path().strip_prefix(name.path()).unwrap_or("");
    let path = format!("{}{rest}", document.project.show(path));
    all.drawing_fits(witness, &path, |path| Layout::today(document.project).exists(path))
}

#[cfg(test)]
mod tests {
    use expect_test::{Expect, expect};

    use crate::fixture::Fixture;
    use crate::refactor::moves::edits_for_moves;
    use crate::workspace::paths;

    const FILES: &str = "//- src/app.ts\n//- src/db.ts\n//- src/jobs/mail.ts\n//- README.md\n";
    const DRAWING: &str = "//- CLAUDE.md\n```\nshop/\n├── src/\n│   ├── app.ts     # starts\n│   ├── db.ts      # queries\n\
                           │   └── jobs/      # the queue\n│       └── mail.ts\n└── README.md\n```\n";

    #[track_caller]
    fn check(text: &str, from: &str, to: &str, expected: Expect) {
        let fixture = Fixture::new(&format!("{text}{FILES}"));
        let root = &fixture.model.project().root;
        expected.assert_eq(
            &fixture.applied(&edits_for_moves(&fixture.model, &[(paths::join(root, from), paths::join(root, to))])),
        );
    }

    #[test]
    fn each_form_keeps_its_style() {
        check(
            r"//- CLAUDE.md
In src/db.ts, at `./src/db.ts:12`, or just `db.ts`; not `lib/src/db.ts`. [`src/db.ts`](src/db.ts)

| Queries | src/db.ts |

```sh
tsx src/db.ts
cd src && tsx ./db.ts
```
//- src/jobs/CLAUDE.md
`../db.ts` `src/db.ts`
",
            "src/db.ts",
            "src/store/sql.ts",
            expect![[r#"
                //- CLAUDE.md
                In src/store/sql.ts, at `./src/store/sql.ts:12`, or just `db.ts`; not `lib/src/db.ts`. [`src/store/sql.ts`](src/store/sql.ts)

                | Queries | src/store/sql.ts |

                ```sh
                tsx src/store/sql.ts
                cd src && tsx ./store/sql.ts
                ```
                //- src/jobs/CLAUDE.md
                `../store/sql.ts` `src/store/sql.ts`
            "#]],
        );
    }

    #[test]
    fn what_may_not_mean_the_file_stays() {
        check(
            r"//- CLAUDE.md
@CHANGELOG.md @a.ts

Plain db.ts, and [src/db.ts](https://example.com/src/db.ts).

- [x] Add `src/db.ts`
- The pool moved to `src/db.ts`.

```ts
// src/db.ts
```

## Changelog

- New: `src/db.ts`
//- CHANGELOG.md
`src/db.ts`
//- a.ts
// `src/db.ts`
",
            "src/db.ts",
            "src/sql.ts",
            expect![""],
        );
        let sample = "//- CLAUDE.md\nWrite a `README.md`.\n```\nmy-skill/\n├── README.md\n├── a.py\n└── b.py\n```\n";
        check(sample, "README.md", "INDEX.md", expect![""]);
        check("//- CLAUDE.md\n`db.ts`\n//- db.ts\n", "db.ts", "sql.ts", expect![""]);
        check("//- CLAUDE.md\n`cat src/db.ts` src/db.ts\n", "src/db.ts", "src/a b.ts", expect![""]);
    }

    #[test]
    fn a_drawing_stays_true() {
        check(
            DRAWING,
            "src/db.ts",
            "src/store.ts",
            expect![[r#"
            //- CLAUDE.md
            ```
            shop/
            ├── src/
            │   ├── app.ts     # starts
            │   ├── store.ts   # queries
            │   └── jobs/      # the queue
            │       └── mail.ts
            └── README.md
            ```
        "#]],
        );
        check(
            DRAWING,
            "src/jobs",
            "src/work/q",
            expect![[r#"
            //- CLAUDE.md
            ```
            shop/
            ├── src/
            │   ├── app.ts     # starts
            │   ├── db.ts      # queries
            │   └── work/q/    # the queue
            │       └── mail.ts
            └── README.md
            ```
        "#]],
        );
        check(DRAWING, "src/db.ts", "lib/db.ts", expect![""]);
        check(
            "//- CLAUDE.md\n```\nsrc/\n  app.ts\n  db.ts\n```\n",
            "src",
            "web/lib",
            expect![[r#"
            //- CLAUDE.md
            ```
            web/lib/
              app.ts
              db.ts
            ```
        "#]],
        );
    }

    #[test]
    fn a_tail_stays_short() {
        let text = "//- CLAUDE.md\n`jobs/mail.ts` `src/jobs/*.ts`\n";
        check(
            text,
            "src/jobs",
            "src/queue",
            expect![[r#"
            //- CLAUDE.md
            `queue/mail.ts` `src/queue/*.ts`
        "#]],
        );
        check(
            text,
            "src",
            "lib",
            expect![[r#"
            //- CLAUDE.md
            `jobs/mail.ts` `lib/jobs/*.ts`
        "#]],
        );
    }

    #[test]
    fn the_file_that_names_it_moves() {
        check(
            "//- src/CLAUDE.md\n`./db.ts` `src/app.ts` `README.md`\n",
            "src/CLAUDE.md",
            "CLAUDE.md",
            expect![[r#"
            //- src/CLAUDE.md
            `./src/db.ts` `src/app.ts` `README.md`
        "#]],
        );
    }
}
