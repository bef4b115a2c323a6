//! Move and Extract on random projects. The changes are made on the disk and read back, so the proof has no say.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use proptest::prelude::*;
use proptest::sample::{select, subsequence};

use super::proof::Prover;
use super::{extract, moves};
use crate::files::change::edits_by_file;
use crate::files::{Change, FileCache, Moves, Tree, paths};
use crate::fixture::{Fixture, seeded};
use crate::model::{Document, Model};
use crate::project::Project;
use crate::syntax::Base;

const HOLDERS: [&str; 4] = [
    "CLAUDE.md",
    "src/api/CLAUDE.md",
    ".claude/rules/r.md",
    "docs/a.md",
];
const TARGETS: [&str; 3] = ["docs/a.md", "docs/deep/b.md", "src/api/c.md"];
const SOURCES: [&str; 3] = ["src/api/x.ts", "src/web/y.ts", "lib/api/z.ts"];
const PATTERNS: [&str; 4] = [
    "src/api/**",
    "**/api/*.ts",
    "*/web/**",
    "src/{api,web}/*.ts",
];
/// `P` is the path from the holder, `R` the one from the root, and `N` a number.
const FORMS: [&str; 7] = [
    "@P",
    "[a](P)",
    "![a](P)",
    "[a](/R)",
    "[a][N]",
    "[a](#one)",
    "[a](#two)",
];

/// Each file has two sections, and each section a line that starts with `Rule` and is found nowhere else.
fn projects() -> impl Strategy<Value = String> {
    let reference = (
        0..HOLDERS.len(),
        0..2_usize,
        select(&FORMS[..]),
        select(&TARGETS[..]),
    );
    (prop::collection::vec(reference, 0..14), subsequence(&PATTERNS[..], 1..3)).prop_map(|(references, patterns)| {
        let mut text = String::new();
        for (id, holder) in HOLDERS.into_iter().enumerate() {
            let mut sections = [String::new(), String::new()];
            let mut definitions = String::new();
            for (number, (_, section, form, target)) in references.iter().enumerate().filter(|(_, it)| it.0 == id) {
                let root = Path::new("/root");
                let path = paths::relative(paths::parent(&paths::join(root, holder)), &paths::join(root, target));
                sections[*section] += &form.replace('P', &path).replace('R', target).replace('N', &number.to_string());
                sections[*section] += "\n";
                if form.contains('N') {
                    definitions += &format!("[{number}]: {path}\n");
                }
            }
            let scope =
                if holder.contains("rules") { format!("---\npaths: {patterns:?}\n---\n") } else { String::new() };
            let [one, two] = sections;
            text += &format!("//- {holder}\n{scope}# One\nRule {id}a\n{one}\n# Two\nRule {id}b\n{two}\n{definitions}");
        }
        text + &TARGETS[1..]
            .iter()
            .chain(&SOURCES)
            .map(|it| format!("//- {it}\nRule {}\n", it.replace(['/', '.'], "-")))
            .collect::<String>()
    })
}

fn make(before: &Model, changes: &[Change]) -> Model {
    for (path, edits) in edits_by_file(changes) {
        fs::write(
            path,
            crate::text::apply(&fs::read_to_string(path).unwrap(), &edits).unwrap(),
        )
        .unwrap();
    }
    for change in changes {
        fs::create_dir_all(paths::parent(change.paths().last().unwrap())).unwrap();
        match change {
            Change::Edit(..) => {}
            Change::Create(path, text) => fs::write(path, text).unwrap(),
            Change::Rename(from, to) => fs::rename(from, to).unwrap(),
        }
    }
    let project = before.project();
    Model::whole(
        Project::open(
            &project.root,
            Tree::new(Arc::new(FileCache::of_disk(None))),
            project.environment.clone(),
        )
        .indexed(),
    )
}

/// The rules that Claude has once it has read each source file.
fn rules_by_source(model: &Model, moves: &Moves) -> Vec<BTreeSet<String>> {
    let rules_for = |source: &str| {
        let file = moves.place_of(&paths::join(&model.project().root, source));
        let texts = model
            .visits
            .iter()
            .filter(|visit| visit.applies_to(&file))
            .filter_map(|visit| visit.source());
        texts
            .flat_map(|it| it.text.lines())
            .filter(|line| line.starts_with("Rule"))
            .map(str::to_owned)
            .collect()
    };
    SOURCES.map(rules_for).to_vec()
}

/// Where the references of all documents lead. `None` stands for those that lead nowhere.
fn targets(model: &Model) -> Vec<Option<PathBuf>> {
    let mut targets = Vec::new();
    for path in model.document_paths() {
        let Some(document) = Document::open(model, &path) else {
            continue;
        };
        for reference in document
            .all_references()
            .filter(|it| !it.is_in_passing() && it.base != Base::Glob)
        {
            let has_heading = |file: &Path| {
                let (Some(name), Some(source)) =
                    (&reference.fragment, model.project().tree.source(file))
                else {
                    return true;
                };
                source
                    .markdown()
                    .heading_named(&source.text, &document.text()[name.clone()])
                    .is_some()
            };
            targets.push(
                document
                    .expected(reference)
                    .filter(|it| it.exists() && has_heading(it)),
            );
        }
    }
    targets.sort();
    targets
}

fn reference_link_count(model: &Model) -> usize {
    let sources = model
        .document_paths()
        .into_iter()
        .filter_map(|path| model.project().tree.source(&path));
    sources
        .map(|source| {
            source
                .markdown()
                .definitions
                .iter()
                .map(|it| it.uses.len())
                .sum::<usize>()
        })
        .sum()
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn a_move_keeps_what_loads_and_where_references_lead(
        text in projects(),
        from in select(&["docs", "docs/deep", "docs/a.md", "src", "src/api", "src/web", "lib/api"][..]),
        to in select(&["new", "my files/[v1]", "lib/문서"][..]),
    ) {
        let fixture = Fixture::new(&text);
        let before = &fixture.model;
let root = &fixture.model.project().root;
        let ending = if from.ends_with(".md") { ".md" } else { "" };
        let from = paths::join(root, from);
let to = paths::join(root, &format!("{to}{ending}"));
        let moves = Moves(vec![(from.clone(), to.clone())]);
        let rules = rules_by_source(before, &Moves::default());
        let mut expected: Vec<_> = targets(before).into_iter().map(|it| Some(moves.place_of(&it.unwrap()))).collect();
        expected.sort();

        let mut changes = moves::edits_for_moves(before, &moves.0);
        changes.push(Change::Rename(from, to));
        let after = make(before, &changes);
        prop_assert_eq!(rules_by_source(&after, &moves), rules);
        prop_assert_eq!(targets(&after), expected);
    }

    #[test]
    fn extract_keeps_what_loads_and_where_references_lead(
        text in projects(), holder in select(&HOLDERS[..3]), heading in select(&["# One", "# Two"][..]),
    ) {
        let fixture = Fixture::new(&text);
        let before = &fixture.model;
let path = paths::join(&fixture.model.project().root, holder);
        let document = Document::open(before, &path).unwrap();
        let rules = rules_by_source(before, &Moves::default());
let old_targets = targets(before);
        let links = reference_link_count(before);
        let at = document.text().find(heading).unwrap();
 let section = extract::Section::at(&document, &(at..at)).unwrap();
        let prover = Prover::new(before, &[]);
        let offered = extract::for_section(&section).iter().find_map(|it| extract::changes(&prover, &section, it).ok());
        prop_assume!(offered.is_some());

        let after = make(before, &offered.unwrap().changes);
        let new_targets = targets(&after);
        // A section that states a scope is meant to load for fewer files, and these state none.
        prop_assert_eq!(rules_by_source(&after, &Moves::default()), rules);
        prop_assert_eq!(reference_link_count(&after), links);
        prop_assert!(!new_targets.contains(&None));
        prop_assert!(old_targets.iter().all(|it| new_targets.contains(it) || it.as_ref() == Some(&path)));
    }
}
