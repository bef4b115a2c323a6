//! Moving a file, by renaming a path to it or in the editor's file tree.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::proof::Refactoring;
use super::proof::{Proposal, Proved, Prover, Refusal};
use super::rewrite;
use super::rewrite::renamed::NewName;
use crate::checks::{Fix, Goal};
use crate::files::{Change, Moves, change, paths};
use crate::git::DOT_GIT;
use crate::model::{Document, Model};
use crate::project::Project;
use crate::release;
use crate::syntax::markdown::imports;
use crate::syntax::{Reference, Role};
use crate::text::touches;
use crate::text::wording::code;

/// The path under the cursor, and the file that it names.
pub(super) fn prepare(document: &Document<'_>, offset: usize) -> Option<(Reference, PathBuf)> {
    let is_own_syntax =
        |it: &&Reference| matches!(it.role, Role::Loads | Role::Attaches) || it.is_bundled();
    let reference = document
        .all_references()
        .filter(is_own_syntax)
        .find(|it| touches(&it.whole, offset))?
        .clone();
    let tree = &document.project.tree;
    let file = document
        .find(&reference)
        .filter(|path| tree.file(path).is_some())?;
    Some((reference, tree.in_real_folder(&file)))
}

/// `name` is the whole new path, from where the old one starts. The error is for the user.
pub(super) fn rename(
    document: &Document<'_>,
    offset: usize,
    name: &str,
) -> Option<Result<Vec<Change>, String>> {
    let (project, (reference, from)) = (document.project, prepare(document, offset)?);
    let name = name.trim().trim_start_matches('@').replace("\\ ", " ");
    let resolver = document.resolver();
    let leads_there = |start: &&Path| {
        project.environment.locate(start, &reference.path) == resolver.find(&reference)
    };
    let start = resolver
        .starts(reference.base)
        .into_iter()
        .find(leads_there)?;
    let to = change::destination(
        &project.tree,
        &from,
        &project.environment.locate(start, &name)?,
    );
    if to == from {
        return Some(Ok(Vec::new()));
    }
    if let Some(problem) = problem_with_name(document, reference.role, &name, &from, &to) {
        return Some(Err(format!("{} {problem}.", code(&name))));
    }
    Some(proved(document.model, &[(from, to)], None).map(|it| it.changes))
}

/// Moves a file or a folder, and overwrites nothing. Both paths are in their real folders. The error is for the user.
pub fn of_path(model: &Model, from: &Path, to: &Path) -> Result<Refactoring, String> {
    let project = model.project();
    let tree = &project.tree;
    let is_ours = |path: &&Path| {
        project.contains(path)
            && **path != *project.root
            && !path.components().any(|it| it.as_os_str() == DOT_GIT)
            && !project.is_in_submodule(path)
    };
    let refuse =
        |path: &Path, problem: &str| Err(format!("{} {problem}.", code(project.show(path))));
    if let Some(path) = [from, to].into_iter().find(|path| !is_ours(path)) {
        return refuse(path, "is not a file or a folder of this project");
    }
    if change::is_taken(tree, to) && !change::is_respelling(tree, from, to) {
        return refuse(to, "is already taken");
    }
    if paths::contains(from, to) {
        return refuse(from, "cannot move into itself");
    }
    proved(model, &[(from.to_path_buf(), to.to_path_buf())], None)
}

/// Moves, and a new value for a key `name`, with all the edits that follow them, or why they are refused.
pub(super) fn proved(
    model: &Model,
    moves: &[(PathBuf, PathBuf)],
    new_key: Option<NewName>,
) -> Result<Refactoring, String> {
    let plan = MovePlan::new(model, moves, new_key);
    let edits: Vec<&Part> = plan.edits.iter().collect();
    let proved = plan
        .prove(&edits)
        .map_err(|refusal| refusal.message(model.project()))?;
    Ok(Refactoring {
        changes: changes_of(edits.into_iter().chain(&plan.renames)),
        after: proved.after,
    })
}

fn problem_with_name(
    document: &Document<'_>,
    role: Role,
    name: &str,
    from: &Path,
    to: &Path,
) -> Option<&'static str> {
    let tree = &document.project.tree;
    let is_ours = |path: &Path| {
        document.model.may_show(path, &document.real)
            && !path.components().any(|it| it.as_os_str() == DOT_GIT)
    };
    if name.is_empty() || name.ends_with('/') {
        Some("is not the path of a file")
    } else if !is_ours(from) || !is_ours(to) {
        Some("cannot be the new name: only files inside the project are moved, and no secrets")
    } else if change::is_taken(tree, to) && !change::is_respelling(tree, from, to) {
        Some("is already taken")
    } else if role == Role::Loads && imports::spell(name).is_none() {
        Some("cannot be written in an import")
    } else if role == Role::Loads && !release::is_loaded_type(paths::name(to)) {
        Some("is not a type of file that Claude Code imports")
    } else if tree.real(from) != from && paths::parent(from) != paths::parent(to) {
        Some("would break the link that is moved")
    } else {
        None
    }
}

/// The edits to make before these files or folders move. The move itself cannot be refused, so an edit is left out
/// only if the proof objects to a file that the move alone would leave in order.
pub fn edits_for_moves(model: &Model, moves: &[(PathBuf, PathBuf)]) -> Vec<Change> {
    let plan = MovePlan::new(model, moves, None);
    let edits: Vec<&Part> = plan.edits.iter().collect();
    if edits.is_empty() || plan.prove(&edits).is_ok() {
        return changes_of(edits);
    }
    let unavoidable = plan.harmed_files(&[]);
    let mut kept = Vec::new();
    let mut pending = vec![&edits[..]];
    while let Some(group) = pending.pop() {
        if plan
            .harmed_files(&[&kept[..], group].concat())
            .is_subset(&unavoidable)
        {
            kept.extend(group);
        } else if group.len() > 1 {
            let (first, second) = group.split_at(group.len() / 2);
            pending.extend([second, first]);
        }
    }
    changes_of(kept)
}

/// Some moves, with the edits that would follow them.
struct MovePlan {
    prover: Prover,
    renames: Vec<Part>,
    /// One for each document.
    edits: Vec<Part>,
}

struct Part {
    holder: PathBuf,
    fix: Fix,
}

impl Part {
    fn new(holder: &Path, changes: impl IntoIterator<Item = Change>) -> Part {
        Part {
            holder: holder.to_path_buf(),
            fix: Fix::manual("Move", changes, Goal::Moves),
        }
    }
}

impl MovePlan {
    fn new(model: &Model, moves: &[(PathBuf, PathBuf)], new_key: Option<NewName>) -> MovePlan {
        let moved: Vec<&Path> = moves.iter().map(|(from, _)| from.as_path()).collect();
        // The last whole model may have old text, and an edit must fit the text of now.
        let before = Arc::new(Model::whole_with(
            without_overwritten(model.project(), moves),
            &moved,
        ));
        let rename = |(from, to): &(PathBuf, PathBuf)| {
            Part::new(from, [Change::Rename(from.clone(), to.clone())])
        };
        let mut renames: Vec<Part> = moves.iter().map(rename).collect();
        if let Some(name) = &new_key {
            let holder = name.real.to_path_buf();
            renames.push(Part {
                fix: Fix::manual("Rename", [], Goal::Offers(holder.clone())),
                holder,
            });
        }
        let mut edits = Vec::new();
        if let Some(after) = before
            .project()
            .after(&Vec::from_iter(&changes_of(&renames)))
        {
            let moves = Moves(moves.to_vec());
            // Samples are left alone, unless the user moves something among them.
            let moves_sample = renames.iter().any(|part| before.is_foreign(&part.holder));
            let mut new_names = rewrite::renamed::renamed_by(&moves, &before, &after);
            new_names.extend(new_key);
            for path in before.reference_holders() {
                if before.is_foreign(&path) && !moves_sample {
                    continue;
                }
                let Some(document) =
                    Document::open_any(&before, &path).filter(rewrite::is_rewritable)
                else {
                    continue;
                };
                let mut own = rewrite::for_moves(&document.resolver().after(&after, &moves));
                own.extend(rewrite::renamed::edits(&document, &new_names));
                if !own.is_empty() {
                    edits.push(Part::new(
                        &path,
                        own.into_iter().map(|edit| document.change(edit)),
                    ));
                }
            }
        }
        MovePlan {
            prover: Prover::new(&before, &[]),
            renames,
            edits,
        }
    }

    fn prove(&self, edits: &[&Part]) -> Result<Proved, Refusal> {
        let parts = edits.iter().copied().chain(&self.renames);
        let proposals: Vec<_> = parts
            .map(|it| Proposal {
                holder: &it.holder,
                fix: &it.fix,
                mends: None,
            })
            .collect();
        self.prover.prove(&proposals)
    }

    fn harmed_files(&self, edits: &[&Part]) -> BTreeSet<PathBuf> {
        let objections = self
            .prove(edits)
            .err()
            .into_iter()
            .flat_map(|refusal| refusal.objections);
        objections.map(|objection| objection.file).collect()
    }
}

/// An editor may move one file over another, if its user agrees.
fn without_overwritten(project: &Project, moves: &[(PathBuf, PathBuf)]) -> Project {
    let mut tree = project.tree.clone();
    for (_, to) in moves {
        if tree.file(to).is_some_and(|node| *node.real == **to) {
            tree.lay_over(to, None);
        }
    }
    project.with_tree(tree)
}

fn changes_of<'a>(parts: impl IntoIterator<Item = &'a Part>) -> Vec<Change> {
    parts
        .into_iter()
        .flat_map(|part| part.fix.changes.clone())
        .collect()
}

#[cfg(test)]
mod tests {
    use expect_test::{Expect, expect};

    use crate::files::{Change, change, paths};
    use crate::fixture::Fixture;

    fn rename(text: &str, name: &str, expected: Expect) {
        let fixture = Fixture::new(text);
        let changes = fixture
            .at_cursor(|document, offset| super::rename(document, offset, name))
            .flatten()
            .unwrap();
        expected
            .assert_eq(&changes.map_or_else(|error| error, |changes| fixture.applied(&changes)));
    }

    fn moves(text: &str, from: &str, to: &str, expected: Expect) {
        let fixture = Fixture::new(text);
        let root = &fixture.model.project().root;
        expected.assert_eq(&fixture.applied(&super::edits_for_moves(
            &fixture.model,
            &[(paths::join(root, from), paths::join(root, to))],
        )));
    }

    #[test]
    fn a_rename_of_case_alone_where_case_is_ignored() {
        let text =
            "//- CLAUDE.md\n@docs/a$0.md [a](docs/a.md)\n//- docs/a.md\nA.\n//- docs/b.md\nB.\n";
        let fixture = Fixture::on(text, crate::files::spelling::Matching::AlwaysFolded);
        let project = fixture.model.project();
        let path = |name: &str| paths::join(&project.root, name);
        let rename = |name| {
            fixture
                .at_cursor(|document, at| super::rename(document, at, name))
                .flatten()
                .unwrap()
        };
        let changes = rename("docs/A.md").unwrap();
        assert_eq!(
            changes.last(),
            Some(&Change::Rename(path("docs/a.md"), path("docs/A.md")))
        );
        assert_eq!(
            fixture.applied(&changes),
            "//- CLAUDE.md\n@docs/A.md [a](docs/A.md)\n//- docs/A.md\nA.\n"
        );
        assert_eq!(
            rename("docs/B.md").unwrap_err(),
            "`docs/B.md` is already taken."
        );

        let to = change::destination(&project.tree, &path("docs"), &path("Docs"));
        let edits = super::edits_for_moves(&fixture.model, &[(path("docs"), to)]);
        assert_eq!(
            fixture.applied(&edits),
            "//- CLAUDE.md\n@Docs/a.md [a](Docs/a.md)\n"
        );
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
    fn follows_a_move_inside_a_nested_checkout() {
        moves(
            "//- .git/HEAD\nref: refs/heads/main\n//- tree/.git\ngitdir: ../.git/worktrees/tree\n\
             //- tree/web/CLAUDE.md\n@a.md\n//- tree/web/a.md\nText.\n",
            "tree/web/a.md",
            "tree/web/b.md",
            expect![[r#"
                //- tree/web/CLAUDE.md
                @b.md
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
            expect![
                "`../a.md` cannot be the new name: only files inside the project are moved, and no secrets."
            ],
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

    #[test]
    fn source_code_is_not_rewritten() {
        moves(
            "//- CLAUDE.md\n@load.go [a](data)\n//- load.go\nvar a = decode[Config](data)\n//- data/a.json\n",
            "data",
            "assets",
            expect![[r#"
                //- CLAUDE.md
                @load.go [a](assets)
            "#]],
        );
    }

    #[test]
    fn every_form_of_link_follows() {
        moves(
            "//- api/CLAUDE.md\n[a][g] [b](/docs/a.md#top) ![c](../docs/c.png) [d](/docs/site) [e](#top)\n\n[g]: <../docs/a.md>\n//- docs/a.md\n//- docs/c.png\n",
            "docs",
            "manual",
            expect![[r#"
                //- api/CLAUDE.md
                [a][g] [b](/manual/a.md#top) ![c](../manual/c.png) [d](/docs/site) [e](#top)

                [g]: <../manual/a.md>
            "#]],
        );
    }

    #[test]
    fn an_excluded_file_stays_excluded() {
        moves(
            r#"
//- .claude/settings.json
{"claudeMdExcludes":["**/legacy/CLAUDE.md"]}
//- legacy/CLAUDE.md
Text.
"#,
            "legacy",
            "attic",
            expect![[r#"
                //- .claude/settings.json
                {"claudeMdExcludes":["**/attic/CLAUDE.md"]}
            "#]],
        );
    }

    #[test]
    fn a_wildcard_before_the_folder_stays() {
        moves(
            "//- .claude/rules/a.md\n---\npaths: packages/*/migrations/**\n---\nText.\n//- packages/shop/migrations/a.sql\n",
            "packages/shop/migrations",
            "packages/shop/schema",
            expect![[r#"
                //- .claude/rules/a.md
                ---
                paths: packages/*/schema/**
                ---
                Text.
            "#]],
        );
    }

    #[test]
    fn a_pattern_gains_no_files() {
        moves(
            "//- .claude/rules/a.md\n---\npaths: src/**\n---\nText.\n//- src/a.ts\n//- other/lib/b.ts\n",
            "src",
            "lib",
            expect![[r#"
                //- .claude/rules/a.md
                ---
                paths: /lib/**
                ---
                Text.
            "#]],
        );
    }

    #[test]
    fn a_hook_keeps_its_quotes() {
        moves(
            r#"
//- .claude/settings.json
{"hooks":{"Stop":[{"hooks":[{"command":"\"$CLAUDE_PROJECT_DIR/scripts/a.sh\" && sh $CLAUDE_PROJECT_DIR/scripts/a.sh; ./scripts/a.sh"}]}]}}
//- scripts/a.sh
"#,
            "scripts",
            "my tools",
            expect![[r#"
                //- .claude/settings.json
                {"hooks":{"Stop":[{"hooks":[{"command":"\"$CLAUDE_PROJECT_DIR/my tools/a.sh\" && sh $CLAUDE_PROJECT_DIR/\"my tools/a.sh\"; \"./my tools/a.sh\""}]}]}}
            "#]],
        );
    }

    #[test]
    fn a_moved_rule_keeps_its_files() {
        moves(
            "//- .claude/rules/a.md\n---\npaths: shop/db/**\n---\nText.\n//- shop/db/a.sql\n",
            ".claude/rules/a.md",
            "shop/.claude/rules/a.md",
            expect![[r#"
                //- .claude/rules/a.md
                ---
                paths: /db/**
                ---
                Text.
            "#]],
        );
    }

    #[test]
    fn an_edit_that_would_exclude_more_is_left_out() {
        moves(
            r#"
//- .claude/settings.json
{"claudeMdExcludes":["**/legacy/CLAUDE.md"]}
//- legacy/CLAUDE.md
Text.
//- a/attic/CLAUDE.md
Text.
"#,
            "legacy",
            "attic",
            expect![[""]],
        );
    }

    #[test]
    fn a_name_that_reads_as_bold_goes_into_a_list() {
        rename(
            "//- CLAUDE.md\n@a$0.md\n//- a.md\nText.\n",
            "src/__tests__/a.md",
            expect![[r#"
            //- CLAUDE.md
            - @src/__tests__/a.md
            //- src/__tests__/a.md
            Text.
        "#]],
        );
    }

    #[test]
    fn a_name_that_reads_as_bold_is_refused_in_a_sentence() {
        rename(
            "//- CLAUDE.md\nSee @a$0.md first.\n//- a.md\nText.\n",
            "src/__tests__/a.md",
            expect!["`src/__tests__/a.md` would no longer load."],
        );
    }

    #[test]
    #[cfg(unix)]
    fn an_import_keeps_its_way_through_a_link() {
        rename(
            "//- CLAUDE.md\n@shared/a$0.md\n//- docs/a.md\nText.\n//- shared -> docs\n",
            "shared/b.md",
            expect![[r#"
                //- CLAUDE.md
                @shared/b.md
                //- docs/b.md
                Text.
            "#]],
        );
    }
}
