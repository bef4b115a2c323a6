//! Whether every reference that led somewhere still leads to the same thing.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::{Objection, Trial};
use crate::checks::fix::Goal;
use crate::loader::document::Document;
use crate::loader::kind::DocumentKind;
use crate::loader::model::Model;
use crate::syntax::markdown::slug;
use crate::syntax::references::{self, Form, Reference};
use crate::workspace::change::Moves;
use crate::workspace::paths;
use crate::workspace::project::Project;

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
    let fixes = trial.proposals.iter().filter(|proposal| proposal.mends.is_some());
    let renames = Moves::among(fixes.flat_map(|proposal| &proposal.fix.changes));
    for to in named_elsewhere(trial, &renames) {
        objections.push(Objection::new(to, "has a name that a link elsewhere in the project does not know"));
    }
    objections
}

fn in_documents(trial: &Trial<'_>) -> Vec<Objection> {
    let mut holders: Vec<PathBuf> = trial.touched.iter().map(|file| file.to_path_buf()).collect();
    if trial.reaches_any_document() {
        holders.extend(trial.before.document_paths());
    }
    let holders_after = distinct(holders.iter().map(|holder| trial.moves.place_of(holder)));
    let extracted_from = |file: &Path| trial.extracted_from(file);

    // Text that is extracted counts as if it were still in its old file.
    let mut balance = BTreeMap::<Arrow, isize>::new();
    for Arrow { from, to, anchor } in arrows(trial.before, &distinct(holders.into_iter())) {
        let (from, to) = (trial.moves.place_of(&from), trial.moves.place_of(&to));
        *balance.entry(Arrow { from: extracted_from(&from), to: extracted_from(&to), anchor }).or_default() += 1;
    }
    for Arrow { from, to, anchor } in arrows(trial.after, &holders_after) {
        *balance.entry(Arrow { from: extracted_from(&from), to: extracted_from(&to), anchor }).or_default() -= 1;
    }
    let is_dropped = |file: &Path| {
        trial
            .proposals
            .iter()
            .any(|it| matches!(&it.fix.goal, Goal::Drops(dropped) | Goal::Forgets(dropped) if dropped == file))
    };
    let lost = balance.iter().filter(|(arrow, count)| **count > 0 && !is_dropped(&arrow.to));
    lost.map(|(arrow, _)| Objection::new(&arrow.from, "has a reference that would no longer lead to its file"))
        .collect()
}

fn distinct(paths: impl Iterator<Item = PathBuf>) -> Vec<PathBuf> {
    paths.collect::<std::collections::BTreeSet<_>>().into_iter().collect()
}

fn arrows(model: &Model, holders: &[PathBuf]) -> Vec<Arrow> {
    let of_document = |holder: &PathBuf| {
        let Some(document) = Document::open(model, holder) else { return Vec::new() };
        // In source code only imports count, since only those are followed.
        let is_code = document.kind == DocumentKind::ImportedCode;
        let forms = Form::FOLLOWED.into_iter().filter(|form| !form.is_link() || !is_code);
        let references = forms.flat_map(|form| document.references_of(form));
        references.filter_map(|reference| arrow(&document, &reference)).collect()
    };
    holders.par_iter().flat_map_iter(of_document).collect()
}

fn arrow(document: &Document<'_>, reference: &Reference) -> Option<Arrow> {
    let tree = &document.project.tree;
    let to = tree.real(&document.resolve(reference)?);
    // An import of a folder loads nothing, so nothing is lost with it.
    if matches!(reference.form, Form::Import | Form::Mention) && tree.file(&to).is_none() {
        return None;
    }
    if document.leads_by_chance(reference, &to) {
        return None;
    }
    let anchor = reference.fragment.clone().and_then(|fragment| {
        let (name, target) = (&document.text()[fragment], tree.source(&to)?);
        target.markdown().heading_named(&target.text, name).map(|_| slug(name))
    });
    Some(Arrow { from: document.path.to_path_buf(), to, anchor })
}

/// The new paths of the files whose old path a link, another tool's import or a symbolic link still leads to.
fn named_elsewhere<'a>(trial: &Trial<'_>, renames: &'a Moves) -> Vec<&'a Path> {
    let project = trial.before.project();
    if renames.0.is_empty() {
        return Vec::new();
    }
    // Without the index we cannot rule it out.
    let Some(index) = project.index() else { return renames.iter().map(|(_, to)| to).collect() };
    let mut holders = Vec::new();
    for folder in &index.folders {
        let names = folder.files().filter(|name| may_name_instructions(name));
        holders.extend(names.map(|name| paths::join(&project.root, &folder.path_of(name))));
    }
    // A personal link is ignored by git, and stands beside its target or at the root.
    let near = renames.iter().map(|(from, _)| paths::parent(from)).chain([&*project.root]);
    for folder in distinct(near.map(Path::to_path_buf)) {
        holders.extend(project.tree.list(&folder).iter().map(|name| folder.join(name)));
    }
    holders.par_iter().flat_map_iter(|holder| broken_in(trial, holder, renames)).collect()
}

/// Other tools' instruction files are text, dotfiles such as `.cursorrules`, or have no extension.
fn may_name_instructions(name: &str) -> bool {
    name.starts_with('.') || !name.contains('.') || name.ends_with(".txt") || is_markdown(name)
}

fn is_markdown(name: &str) -> bool {
    [".md", ".mdc", ".mdx", ".markdown", "rules"].iter().any(|ending| name.ends_with(ending))
}

/// The new paths of the renamed files that `holder` loses.
fn broken_in<'a>(trial: &Trial<'_>, holder: &Path, renames: &'a Moves) -> Vec<&'a Path> {
    let Some(node) = trial.before.project().tree.node(holder) else { return Vec::new() };
    if node.is_link {
        let leaves = |(from, to): &(&Path, &Path)| from.starts_with(&node.real) && !to.starts_with(&node.real);
        return renames.iter().filter(leaves).map(|(_, to)| to).collect();
    }
    if !is_markdown(paths::name(holder)) {
        return Vec::new();
    }
    let targets = targets_in(trial.after.project(), &trial.moves.place_of(holder), renames);
    renames.iter().filter(|(from, _)| targets.iter().any(|target| target == from)).map(|(_, to)| to).collect()
}

/// Where the links and imports of a file lead. One that cannot name a renamed file is not parsed.
fn targets_in(project: &Project, holder: &Path, renames: &Moves) -> Vec<PathBuf> {
    let Some(source) = project.tree.source(holder) else { return Vec::new() };
    // Spaces and other letters may be escaped, so only a plain part of the name is looked for.
    let may_be_named = |file: &Path| {
        let plain = paths::name(file).split([' ', '.']).find(|part| part.is_ascii() && !part.is_empty());
        source.text.contains(plain.unwrap_or(""))
    };
    if !renames.iter().any(|(from, _)| may_be_named(from)) {
        return Vec::new();
    }
    let imports = source.markdown().imports.iter().map(references::import);
    let all = references::links(&source.text, source.markdown()).into_iter().chain(imports);
    let target = |reference: Reference| {
        let base = if reference.path.starts_with('/') { &project.root } else { paths::parent(holder) };
        paths::join(base, reference.path.trim_start_matches('/'))
    };
    all.map(target).collect()
}
