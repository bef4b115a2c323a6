//! Whether every reference that led somewhere still leads to the same thing.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::{Objection, Trial};
use crate::checks::Goal;
use crate::files::{Moves, paths};
use crate::intent::sentence;
use crate::model::{Document, Model};
use crate::syntax::markdown::slug;
use crate::syntax::{Reference, Role};

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Arrow {
    from: PathBuf,
    to: PathBuf,
    /// The heading, if the reference names one that is there.
    anchor: Option<String>,
}

pub(super) fn objections(trial: &Trial<'_>) -> Vec<Objection> {
    let mut objections = in_documents(trial);
    // A user's own move is made whatever we say. A fix must not break what it cannot mend.
    let fixes = trial
        .proposals
        .iter()
        .filter(|proposal| proposal.mends.is_some());
    let renames = Moves::among(fixes.flat_map(|proposal| &proposal.fix.changes));
    for to in named_elsewhere(trial, &renames) {
        objections.push(Objection::new(
            to,
            "has a name that a link elsewhere in the project does not know",
        ));
    }
    objections
}

fn in_documents(trial: &Trial<'_>) -> Vec<Objection> {
    let mut holders: Vec<PathBuf> = trial
        .touched
        .iter()
        .map(|file| file.to_path_buf())
        .collect();
    if trial.reaches_any_document() {
        holders.extend(trial.before.reference_holders());
    }
    let holders_after = distinct(holders.iter().map(|holder| trial.moves.place_of(holder)));
    let extracted_from = |file: &Path| trial.extracted_from(file);

    // Text that is extracted counts as if it were still in its old file.
    let mut balance = BTreeMap::<Arrow, isize>::new();
    for Arrow { from, to, anchor } in arrows(trial.before, &distinct(holders.into_iter())) {
        let from = trial.moves.place_of(&from);
        let to = trial.moves.place_of(&to);
        *balance
            .entry(Arrow {
                from: extracted_from(&from),
                to: extracted_from(&to),
                anchor,
            })
            .or_default() += 1;
    }
    for Arrow { from, to, anchor } in arrows(trial.after, &holders_after) {
        *balance
            .entry(Arrow {
                from: extracted_from(&from),
                to: extracted_from(&to),
                anchor,
            })
            .or_default() -= 1;
    }
    let is_dropped = |file: &Path| {
        trial
            .proposals
            .iter()
            .any(|it| matches!(&it.fix.goal, Goal::Drops(dropped) | Goal::Forgets(dropped) if dropped == file))
    };
    let lost = balance
        .iter()
        .filter(|(arrow, count)| **count > 0 && !is_dropped(&arrow.to));
    lost.map(|(arrow, _)| {
        Objection::new(
            &arrow.from,
            "has a reference that would no longer lead to its file",
        )
    })
    .collect()
}

fn distinct(paths: impl Iterator<Item = PathBuf>) -> Vec<PathBuf> {
    paths
        .collect::<std::collections::BTreeSet<_>>()
        .into_iter()
        .collect()
}

fn arrows(model: &Model, holders: &[PathBuf]) -> Vec<Arrow> {
    let of_document = |holder: &PathBuf| {
        let Some(document) = Document::open_any(model, holder) else {
            return Vec::new();
        };
        let followed = document
            .all_references()
            .filter(|it| !it.is_in_passing() && sentence::is_meant(document.text(), it));
        followed
            .filter_map(|reference| arrow(&document, reference))
            .collect()
    };
    holders.par_iter().flat_map_iter(of_document).collect()
}

fn arrow(document: &Document<'_>, reference: &Reference) -> Option<Arrow> {
    let tree = &document.project.tree;
    let to = tree.real(&document.find(reference)?);
    // An import of a folder loads nothing, so nothing is lost with it.
    if matches!(reference.role, Role::Loads | Role::Attaches) && tree.file(&to).is_none() {
        return None;
    }
    if document.leads_by_chance(reference, &to) {
        return None;
    }
    let anchor = reference.fragment.clone().and_then(|fragment| {
        let name = &document.text()[fragment];
        let target = tree.source(&to)?;
        target
            .markdown()
            .heading_named(&target.text, name)
            .map(|_| slug(name))
    });
    Some(Arrow {
        from: document.path.to_path_buf(),
        to,
        anchor,
    })
}

/// The new paths of the files whose old path a link, another tool's import or a symbolic link still leads to.
fn named_elsewhere<'a>(trial: &Trial<'_>, renames: &'a Moves) -> Vec<&'a Path> {
    let project = trial.before.project();
    if renames.0.is_empty() {
        return Vec::new();
    }
    // Without the index we cannot rule it out.
    let Some(index) = project.index() else {
        return renames.iter().map(|(_, to)| to).collect();
    };
    let mut holders = Vec::new();
    for folder in &index.folders {
        let names = folder.files().filter(|name| may_name_instructions(name));
        holders.extend(names.map(|name| paths::join(&project.root, &folder.path_of(name))));
    }
    // A personal link is ignored by git, and stands beside its target or at the root.
    let near = renames
        .iter()
        .map(|(from, _)| paths::parent(from))
        .chain([&*project.root]);
    for folder in distinct(near.map(Path::to_path_buf)) {
        holders.extend(
            project
                .tree
                .list(&folder)
                .iter()
                .map(|name| folder.join(name)),
        );
    }
    holders
        .par_iter()
        .flat_map_iter(|holder| broken_in(trial, holder, renames))
        .collect()
}

/// Other tools' instruction files are text, dotfiles such as `.cursorrules`, or have no extension.
fn may_name_instructions(name: &str) -> bool {
    name.starts_with('.')
        || !name.contains('.')
        || [".txt", ".md", ".mdc", ".mdx", ".markdown"]
            .iter()
            .any(|it| name.ends_with(it))
}

/// The new paths of the renamed files that `holder` loses.
fn broken_in<'a>(trial: &Trial<'_>, holder: &Path, renames: &'a Moves) -> Vec<&'a Path> {
    let Some(node) = trial.before.project().tree.node(holder) else {
        return Vec::new();
    };
    if node.is_link {
        let leaves = |(from, to): &(&Path, &Path)| {
            from.starts_with(&node.real) && !to.starts_with(&node.real)
        };
        return renames.iter().filter(leaves).map(|(_, to)| to).collect();
    }
    // Spaces and other letters may be escaped, so only a plain part of a name rules a file out.
    let Some(source) = trial.before.project().tree.source(holder) else {
        return Vec::new();
    };
    let place = trial.moves.place_of(holder);
    let names = |from: &Path| {
        let plain = paths::name(from)
            .split([' ', '.'])
            .find(|part| part.is_ascii() && !part.is_empty());
        let document = source
            .text
            .contains(plain.unwrap_or(""))
            .then(|| Document::open_any(trial.after, &place))
            .flatten();
        document.is_some_and(|it| {
            it.all_references()
                .any(|link| !link.is_in_passing() && it.expected(link).as_deref() == Some(from))
        })
    };
    renames
        .iter()
        .filter(|(from, _)| names(from))
        .map(|(_, to)| to)
        .collect()
}
