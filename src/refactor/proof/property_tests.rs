//! Random projects and edits. What the proof lets through is written to the disk, and judged there without it.

use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::TestRunner;

use super::{Proposal, Prover};
use crate::checks::fix::Applicability;
use crate::checks::{Fix, Goal, check_all};
use crate::files::{Change, FileCache, Tree, paths};
use crate::fixture::{Fixture, seeded};
use crate::model::Model;
use crate::project::Project;
use crate::refactor::fix_all::fix_all;
use crate::refactor::write;
use crate::text::Edit;

const NAMES: &[&str] = &[
    "CLAUDE.md",
    ".claude.md",
    "AGENTS.md",
    "README.md",
    "docs/a.md",
    "docs/b.md",
    "db/CLAUDE.md",
    "db/AGENTS.md",
    "db/c.md",
    ".claude/rules/r.md",
    ".claude/rules/s.md",
    ".claude/rule/t.md",
];
/// The files that Claude reads. Every scope that is generated matches the second.
const READ: [&str; 2] = ["main.rs", "db/a.sql"];
const HEADS: &[&str] = &[
    "",
    "",
    "---\npaths: db/**\n---\n",
    "---\nglobs: db/**\n---\n",
    "---\npaths: db/**\n",
];

/// A line that names a file: an import or a link, right or with a common mistake.
#[derive(Clone, Debug)]
struct Line {
    form: u8,
    target: &'static str,
}

impl Line {
    fn written_in(&self, holder: &str) -> String {
        let root = Path::new("/");
        let path = paths::relative(paths::parent(&root.join(holder)), &root.join(self.target));
        match self.form {
            0 | 1 => format!("@{path}"),
            2 => format!("@{}", self.target),
            3 => format!("@{}", path.replace(".md", ".MD")),
            4 => format!("Read {path} first."),
            5 => format!("See [it]({}).", path.replace(".md", ".MD")),
            _ => format!("See [it]({path})."),
        }
    }
}

fn line() -> impl Strategy<Value = Line> {
    (0..8u8, select(NAMES)).prop_map(|(form, target)| Line { form, target })
}

/// Each file holds one line that starts with `MARK`, by which it is known under any name.
fn project() -> impl Strategy<Value = String> {
    let file = (select(HEADS), prop::collection::vec(line(), 0..3));
    (
        prop::collection::btree_map(select(NAMES), file, 3..12),
        prop::option::of(select(NAMES)),
    )
        .prop_map(|(files, linked)| {
            let mut text: String = READ.iter().map(|name| format!("//- {name}\n")).collect();
            for (name, (head, lines)) in files {
                let head = if name.starts_with(".claude/") {
                    head
                } else {
                    ""
                };
                text += &format!("//- {name}\n{head}MARK: this is {name}\n");
                text.extend(
                    lines
                        .iter()
                        .map(|line| format!("\n{}\n", line.written_in(name))),
                );
            }
            text + &linked
                .map(|name| format!("//- GEMINI.md -> {name}\n"))
                .unwrap_or_default()
        })
}

fn mark_in(text: &str) -> Option<String> {
    text.lines()
        .find(|line| line.starts_with("MARK"))
        .map(str::to_owned)
}

fn mark_at(path: &Path) -> Option<String> {
    mark_in(&fs::read_to_string(path).ok()?)
}

/// What is on the disk now.
struct Observed {
    model: Arc<Model>,
    /// For each of `READ`, the marks that Claude has then been given.
    given: [BTreeSet<String>; 2],
    /// For each file's mark, the marks that its links lead to.
    links: BTreeMap<String, BTreeSet<String>>,
    behind_symbolic_link: Option<String>,
}

fn observe(fixture: &Fixture) -> Observed {
    let root = &fixture.model.project().root;
    let environment = &fixture.model.project().environment;
    let model = Model::whole(
        Project::open(
            root,
            Tree::new(Arc::new(FileCache::of_disk(None))),
            environment.clone(),
        )
        .indexed(),
    );
    let given = READ.map(|name| {
        let on_read = model.loader.on_read(&root.join(name));
        let sources = model
            .launch()
            .iter()
            .chain(&on_read)
            .filter_map(|visit| visit.source());
        sources
            .filter_map(|source| mark_in(&source.markdown().content.text(&source.text)))
            .collect()
    });
    let mut links = BTreeMap::new();
    for (path, node) in model.project().tree.descendants(root) {
        let Some(mark) = mark_at(&path) else { continue };
        if node.is_link {
            continue;
        }
        let text = fs::read_to_string(&path).unwrap();
        let targets = text
            .lines()
            .filter_map(|line| line.strip_prefix("See [it](")?.strip_suffix(")."));
        links.insert(
            mark,
            targets
                .filter_map(|it| mark_at(&paths::join(paths::parent(&path), it)))
                .collect(),
        );
    }
    Observed {
        model: Arc::new(model),
        given,
        links,
        behind_symbolic_link: mark_at(&root.join("GEMINI.md")),
    }
}

fn write_to_disk(before: &Model, after: &Model, changes: &[Change]) {
    for outcome in write::outcomes(before.project(), after.project(), changes) {
        outcome.write().unwrap();
    }
}

/// Returns whether anything changed.
fn fix_on_disk(model: &Arc<Model>, least: Applicability) -> bool {
    let (after, applied) = fix_all(
        model.clone(),
        |model| check_all(model, |_| true),
        least,
        |_| true,
    );
    let changes: Vec<Change> = applied.into_iter().flat_map(|it| it.fix.changes).collect();
    write_to_disk(model, &after, &changes);
    !changes.is_empty()
}

#[test]
fn fixes_lose_nothing_and_are_done_after_one_run() {
    let changed = Cell::new(0);
    let input = (
        project(),
        select(&[Applicability::Safe, Applicability::Unsafe][..]),
    );
    let result = TestRunner::new(seeded(300)).run(&input, |(text, least)| {
        let fixture = Fixture::new(&text);
        let before = observe(&fixture);
        changed.set(changed.get() + usize::from(fix_on_disk(&before.model, least)));
        let after = observe(&fixture);

        prop_assert!(
            before.given[1].is_subset(&after.given[1]),
            "{:?} became {:?}",
            before.given,
            after.given
        );
        for lost in before.given[0].difference(&after.given[0]) {
            prop_assert!(
                lost.contains(".claude/rule"),
                "{lost} has no scope, and no longer loads at launch"
            );
        }
        for (holder, targets) in &before.links {
            prop_assert!(
                targets.is_subset(&after.links[holder]),
                "a link broke in {holder}"
            );
        }
        if before.behind_symbolic_link.is_some() {
            prop_assert_eq!(&before.behind_symbolic_link, &after.behind_symbolic_link);
        }
        prop_assert!(
            !fix_on_disk(&after.model, least),
            "a second run changed more"
        );
        Ok(())
    });
    result.unwrap();
    assert!(
        changed.get() > 100,
        "only {} projects had a fix",
        changed.get()
    );
}

/// Adds a line, removes one that names a file, or renames the file.
fn random_change(root: &Path, file: &Path, kind: u8, line: &Line) -> Change {
    let text = fs::read_to_string(file).unwrap();
    let last_line = text.rfind("\n\n").unwrap_or(text.len())..text.len();
    let edit = match kind {
        0 => return Change::Rename(file.to_path_buf(), root.join(line.target)),
        1 if text[last_line.clone()].contains('@') => Edit::replace(last_line, "\n"),
        _ => Edit::insert(
            text.len(),
            format!("\n{}\n", line.written_in(&paths::relative(root, file))),
        ),
    };
    Change::Edit(file.to_path_buf(), edit)
}

#[test]
fn an_edit_that_passes_has_only_its_declared_effect() {
    let passed = Cell::new(0);
    let refused = Cell::new(0);
    let input = (project(), any::<Index>(), 0..3u8, line(), any::<bool>());
    let result =
        TestRunner::new(seeded(600)).run(&input, |(text, index, kind, line, is_meant_to_load)| {
            let fixture = Fixture::new(&text);
            let before = observe(&fixture);
            let root = &fixture.model.project().root;
            let files: Vec<PathBuf> = NAMES
                .iter()
                .map(|name| root.join(name))
                .filter(|path| path.exists())
                .collect();
            let holder = index.get(&files);
            let target = root.join(line.target);
            let goal = if is_meant_to_load {
                Goal::Loads(target.clone())
            } else {
                Goal::Keeps
            };
            let fix = Fix::safe("", [random_change(root, holder, kind, &line)], goal);
            let Ok(proved) = Prover::new(&before.model, &[]).prove(&[Proposal {
                holder,
                fix: &fix,
                mends: None,
            }]) else {
                refused.set(refused.get() + 1);
                return Ok(());
            };
            passed.set(passed.get() + 1);
            write_to_disk(&before.model, &proved.after, &fix.changes);
            let after = observe(&fixture);

            if is_meant_to_load {
                prop_assert!(after.given[1].contains(&mark_at(&target).unwrap()));
                prop_assert!(
                    before
                        .given
                        .iter()
                        .zip(&after.given)
                        .all(|(old, new)| old.is_subset(new))
                );
            } else {
                prop_assert_eq!(&before.given, &after.given);
            }
            for holder in &before.given[1] {
                prop_assert!(
                    before.links[holder].is_subset(&after.links[holder]),
                    "a link broke in {holder}"
                );
            }
            Ok(())
        });
    result.unwrap();
    assert!(
        passed.get() > 100 && refused.get() > 100,
        "{passed:?} passed, {refused:?} refused"
    );
}
