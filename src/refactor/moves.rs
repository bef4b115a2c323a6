//! Moving a file, by renaming an import of it or in the editor's file tree.

use std::path::PathBuf;

use super::rewrite;
use crate::loader::document::Document;
use crate::loader::model::Model;
use crate::release;
use crate::syntax::references::Form;
use crate::syntax::wording::code;
use crate::syntax::{Span, imports, touches};
use crate::workspace::change::{Change, Moves};
use crate::workspace::paths;

/// The path under the cursor as it is written and as it reads, and the file that it names.
pub fn prepare(document: &Document<'_>, offset: usize) -> Option<(Span, String, PathBuf)> {
    let import = document.references_of(Form::Import).into_iter().find(|import| touches(&import.whole, offset))?;
    let tree = &document.project.tree;
    let file = document.resolve(&import).filter(|path| tree.file(path).is_some())?;
    Some((import.span, import.path, tree.in_real_folder(&file)))
}

/// `name` is the whole new path, from the file that holds the import. The error is for the user.
pub fn rename(document: &Document<'_>, offset: usize, name: &str) -> Option<Result<Vec<Change>, String>> {
    let (project, (_, _, from)) = (document.project, prepare(document, offset)?);
    let name = name.trim().trim_start_matches('@').replace("\\ ", " ");
    let to = project.tree.in_real_folder(&project.environment.locate(document.folder(), &name)?);
    let is_ours = |path: &PathBuf| {
        document.model.may_show(path, &document.real) && !path.components().any(|it| it.as_os_str() == ".git")
    };
    let is_taken = project.tree.node(&to).is_some() || to.ancestors().any(|it| project.tree.file(it).is_some());
    let problem = match () {
        () if to == from => return Some(Ok(Vec::new())),
        () if name.is_empty() || name.ends_with('/') => "is not the path of a file",
        () if !is_ours(&from) || !is_ours(&to) => {
            "cannot be the new name: only files inside the project are moved, and no secrets"
        }
        () if is_taken => "is already taken",
        () if imports::spell(&name).is_none() => "cannot be written in an import",
        () if !release::is_loaded_type(paths::name(&to)) => "is not a type of file that Claude Code imports",
        () if project.tree.real(&from) != from && paths::parent(&from) != paths::parent(&to) => {
            "would break the link that is moved"
        }
        () => {
            let edits = edits_for_moves(document.model, &[(from.clone(), to.clone())]);
            return Some(Ok(edits.into_iter().chain([Change::Rename(from, to)]).collect()));
        }
    };
    Some(Err(format!("{} {problem}.", code(&name))))
}

/// The edits to make before these files or folders move.
pub fn edits_for_moves(model: &Model, moves: &[(PathBuf, PathBuf)]) -> Vec<Change> {
    // The last whole model may have old text, and an edit must fit the text of now.
    let fresh = Model::whole(model.project().clone());
    let moves = Moves(moves.to_vec());
    let edits = |path: &PathBuf| {
        let document = Document::open(&fresh, path)?;
        if *document.real != **path || !document.source.as_ref()?.is_lossless {
            return None;
        }
        let mut edits = rewrite::references(&document, &moves, paths::parent(&moves.place_of(path)));
        edits.extend(rewrite::patterns(&document, &moves));
        Some(edits.into_iter().map(|edit| document.change(edit)).collect::<Vec<_>>())
    };
    // Samples are left alone, unless the user moves something among them.
    let moves_sample = moves.0.iter().any(|(from, _)| fresh.is_foreign(from));
    fresh
        .document_paths()
        .iter()
        .filter(|path| moves_sample || !fresh.is_foreign(path))
        .filter_map(edits)
        .flatten()
        .collect()
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use expect_test::Expect;

    use crate::fixture::Fixture;

    fn rename(text: &str, name: &str, expected: Expect) {
        let fixture = Fixture::new(text);
        let changes = fixture.at_cursor(|document, offset| super::rename(document, offset, name)).flatten().unwrap();
        expected.assert_eq(&changes.map_or_else(|error| error, |changes| fixture.applied(&changes)));
    }

    fn moves(text: &str, from: &str, to: &str, expected: Expect) {
        let fixture = Fixture::new(text);
        let root = &fixture.model.project().root;
        expected
            .assert_eq(&fixture.applied(&super::edits_for_moves(&fixture.model, &[(root.join(from), root.join(to))])));
    }

    #[test]
    fn moves_the_file_and_rewrites_all() {
        rename(
            r"
//- CLAUDE.md
See @docs/a$0.md#top.
//- api/CLAUDE.md
@../docs/a.md and [a](../docs/a.md)
//- docs/a.md
@./b.md [b](b.md)
//- docs/b.md
Text.
",
            "my guides/x/a.md",
            expect![[r#"
                //- CLAUDE.md
                See @my\ guides/x/a.md#top.
                //- api/CLAUDE.md
                @../my\ guides/x/a.md and [a](../my%20guides/x/a.md)
                //- my guides/x/a.md
                @../../docs/b.md [b](../../docs/b.md)
            "#]],
        );
    }

    #[test]
    fn refuses() {
        rename(
            r"
//- CLAUDE.md
@a$0.md
//- a.md
Text.
//- b.md
Text.
",
            "b.md",
            expect!["`b.md` is already taken."],
        );
        rename(
            r"
//- CLAUDE.md
@a$0.md
//- a.md
Text.
//- b.md
Text.
",
            "a.png",
            expect!["`a.png` is not a type of file that Claude Code imports."],
        );
        rename(
            r"
//- CLAUDE.md
@a$0.md
//- a.md
Text.
//- b.md
Text.
",
            "../a.md",
            expect!["`../a.md` cannot be the new name: only files inside the project are moved, and no secrets."],
        );
    }

    #[test]
    fn a_folder_moves() {
        moves(
            r#"
//- .claude/rules/a.md
---
paths:
  - src/api/**/*.ts
  - "src/{api,web}/**"
  - "**/api/*.ts"
  - "!src/api/x.ts"
  - src/apis/**
---
[a](../../src/api/a.ts)
//- CLAUDE.md
@src/api/notes.md
//- src/api/notes.md
@../../top.md @more.md
//- top.md
Text.
//- src/api/more.md
Text.
//- src/api/a.ts
Text.
//- lib/api/b.ts
Text.
"#,
            "src/api",
            "server/[v1]",
            expect![[r#"
                //- .claude/rules/a.md
                ---
                paths:
                  - 'server/\[v1\]/**/*.ts'
                  - "server/\\[v1\\]/**, src/web/**"
                  - "**/api/*.ts, **/\\[v1\\]/*.ts"
                  - "!server/\\[v1\\]/x.ts"
                  - src/apis/**
                ---
                [a](../../server/[v1]/a.ts)
                //- CLAUDE.md
                @server/[v1]/notes.md
            "#]],
        );
        moves(
            r"
//- .claude/rules/a.md
---
paths: src/**
---
Text.
//- src/a.ts
Text.
",
            "src",
            "lib/core",
            expect![[r#"
                //- .claude/rules/a.md
                ---
                paths: lib/core/**
                ---
                Text.
            "#]],
        );
    }
}
