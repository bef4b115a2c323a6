//! The edits that keep paths in backticks, prose, commands and drawings true when files move.
//!
//! Nothing but the author follows such a name, so it is rewritten only where it surely means the file.

use std::path::Path;

use crate::files::paths;
use crate::intent::records;
use crate::model::{Document, Resolver};
use crate::refactor::proof::names::{self, Respelling};
use crate::release::is_listed_exactly;
use crate::syntax::{Form, Reference, Role};
use crate::text::{Edit, Span, lines};

/// Written alone, these most often mean any file of the kind.
const CONVENTIONAL: &str = "README.md CLAUDE.md CLAUDE.local.md AGENTS.md SKILL.md MEMORY.md package.json tsconfig.json \
    settings.json Cargo.toml pyproject.toml go.mod Makefile Dockerfile .gitignore .env index.ts index.js mod.rs __init__.py";

pub fn edits(after: &Resolver<'_>) -> Vec<Edit> {
    let document = after.document;
    if !describes_this_project(document) {
        return Vec::new();
    }
    let past = lines_about_the_past(document);
    let is_past = |name: &Reference| past.iter().any(|span| span.contains(&name.span.start));
    let labels = document
        .references(Role::Labels)
        .filter(|label| is_label_of_its_file(document, label));
    let mut respellings: Vec<Respelling> = Vec::new();
    let mut done = 0..0;
    for name in document.references(Role::Names).chain(labels) {
        // A word of a path with spaces.
        if done.contains(&name.span.start) {
            continue;
        }
        let Some(old) = document.find(name) else {
            continue;
        };
        done = name.span.clone();
        if let Some(respelling) = follow_move(after, name, &old)
            && surely_means(document, name, &old)
            && !is_past(name)
        {
            respellings.push(respelling);
        }
    }
    names::proved(after, respellings)
}

/// `None` if the name will still be right, or cannot be made so.
fn follow_move(after: &Resolver<'_>, name: &Reference, old: &Path) -> Option<Respelling> {
    let document = after.document;
    let target = after.moves.place_of(old);
    if target == old && (name.is_anywhere() || !after.moves.takes(&document.real)) {
        return None;
    }
    let edit = after.respell(name, old, &target)?;
    if edit.text == document.text()[edit.span.clone()] {
        return None;
    }
    Some(Respelling { edit, target })
}

fn describes_this_project(document: &Document<'_>) -> bool {
    let Some(path) = paths::below(&document.project.root, &document.real) else {
        return false;
    };
    !records::is_record(&path)
}

fn lines_about_the_past(document: &Document<'_>) -> Vec<Span> {
    let text = document.text();
    let is_past = |line: &str| records::is_ticked_task(line) || records::tells_of_removal(line);
    let sections = document
        .markdown()
        .into_iter()
        .flat_map(|it| records::changelog_sections(text, it))
        .cloned();
    lines::spans(text, 0..text.len())
        .filter(|line| is_past(&text[line.clone()]))
        .chain(sections)
        .collect()
}

/// The label of a link to the web, or to some other file, stays.
fn is_label_of_its_file(document: &Document<'_>, label: &Reference) -> bool {
    let all = &document.reference_list().0;
    let Some(link) = all.get(all.partition_point(|it| it.span.start < label.whole.end)) else {
        return false;
    };
    let is_its_link =
        document.text()[label.whole.end..link.span.start].trim_matches(['`', '<']) == "](";
    is_its_link
        && document
            .find(link)
            .is_some_and(|linked| Some(linked) == document.find(label))
}

fn surely_means(document: &Document<'_>, name: &Reference, old: &Path) -> bool {
    let project = document.project;
    let all = document.reference_list();
    let written = &name.path;
    // The drawing must be of this project, and no sample.
    if let Some(entry) = &name.entry {
        let first_child = all
            .names_from(name.span.end)
            .find(|it| all.parent(it) == Some(name));
        let Some(witness) = (if entry.is_top {
            first_child
        } else {
            Some(name)
        }) else {
            return false;
        };
        let rest = witness
            .plain_path()
            .strip_prefix(name.plain_path())
            .unwrap_or("");
        return all.drawing_fits(
            witness,
            &paths::join(old, rest.trim_start_matches('/')),
            |it| project.tree.exists(it),
        );
    }
    if name.is_anywhere() {
        let is_conventional = is_listed_exactly(CONVENTIONAL, name.plain_path());
        return !name.is_plain_word()
            && !is_conventional
            && project.paths_ending(name.plain_path()).len() == 1;
    }
    // `client/server` is two words, although there may be such a folder.
    let is_pair_of_words = written.matches('/').count() == 1 && !written.contains('.');
    !is_pair_of_words || !matches!(name.form, Form::Prose | Form::TableCell)
}

#[cfg(test)]
mod tests {
    use expect_test::{Expect, expect};

    use crate::files::paths;
    use crate::fixture::Fixture;
    use crate::refactor::moves::edits_for_moves;

    const FILES: &str = "//- src/app.ts\n//- src/db.ts\n//- src/jobs/mail.ts\n//- README.md\n";
    const DRAWING: &str = "//- CLAUDE.md\n```\nshop/\n├── src/\n│   ├── app.ts     # starts\n│   ├── db.ts      # queries\n\
                           │   └── jobs/      # the queue\n│       └── mail.ts\n└── README.md\n```\n";

    #[track_caller]
    fn check(text: &str, from: &str, to: &str, expected: Expect) {
        let fixture = Fixture::new(&format!("{text}{FILES}"));
        let root = &fixture.model.project().root;
        expected.assert_eq(&fixture.applied(&edits_for_moves(
            &fixture.model,
            &[(paths::join(root, from), paths::join(root, to))],
        )));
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
        check(
            "//- CLAUDE.md\n`db.ts`\n//- db.ts\n",
            "db.ts",
            "sql.ts",
            expect![""],
        );
        check(
            "//- CLAUDE.md\n`cat src/db.ts` src/db.ts\n",
            "src/db.ts",
            "src/a b.ts",
            expect![""],
        );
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
