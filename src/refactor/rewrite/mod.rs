//! The edits that keep a document's references true when it moves, or what they name does.

mod globs;
pub mod names;
pub mod offers;
mod patterns;

use std::path::{Path, PathBuf};

use crate::loader::document::Document;
use crate::loader::kind::DocumentKind;
use crate::syntax::Edit;
use crate::syntax::references::{Form, Reference};
use crate::workspace::change::Moves;
use crate::workspace::paths;
use crate::workspace::tree::Tree;

/// Whether its text may be edited. What looks like a link in source code is code.
pub fn is_rewritable(document: &Document<'_>) -> bool {
    let is_code = document.kind == DocumentKind::ImportedCode && document.placement.is_none();
    let is_lossless = document.source.as_ref().is_some_and(|source| source.is_lossless);
    is_lossless && !is_code && *document.real == *document.path && !document.project.is_link_as_text(document.path)
}

/// `after` is the tree once the moves are made.
pub fn for_moves(document: &Document<'_>, moves: &Moves, after: &Tree) -> Vec<Edit> {
    let holder = moves.place_of(document.location());
    let mut edits: Vec<Edit> =
        followed(document).filter_map(|reference| follow(document, &reference, &holder, moves, after)).collect();
    edits.extend(patterns::of_rule(document, moves));
    edits.extend(patterns::excludes(document, moves));
    edits
}

pub fn followed<'a>(document: &'a Document<'_>) -> impl Iterator<Item = Reference> + 'a {
    Form::FOLLOWED.into_iter().flat_map(|form| document.references_of(form))
}

/// The edit for a reference that will stand in `holder`. `None` if it leads nowhere today, or will still be right.
pub fn follow(
    document: &Document<'_>,
    reference: &Reference,
    holder: &Path,
    moves: &Moves,
    after: &Tree,
) -> Option<Edit> {
    if reference.form.is_name_of_offer() {
        return None;
    }
    let old = target_of(document, reference).filter(|old| !document.leads_by_chance(reference, old))?;
    let real = moves.place_of(&document.project.tree.real(&old));
    if after.real(&looked_up_from(document, reference, &old, holder, after)?) == real {
        return None;
    }
    // The author's way is kept as far as it still leads there, through symbolic links too.
    let by_old_way = |place: &Path| -> Vec<PathBuf> {
        let through = |folder: &Path| Some(paths::join(folder, &paths::below(&after.folder(folder)?.real, place)?));
        old.ancestors().skip(1).filter_map(through).collect()
    };
    let named = moves.place_of(&document.project.tree.in_real_folder(&old));
    let ways = [vec![moves.place_of(&old)], by_old_way(&named), by_old_way(&real)];
    let new = ways.into_iter().flatten().find(|path| after.real(path) == real)?;
    document.respell(reference, holder, &new)
}

fn target_of(document: &Document<'_>, reference: &Reference) -> Option<PathBuf> {
    let project = document.project;
    let is_import = reference.form == Form::Import;
    let Some(target) = document.resolve(reference) else {
        // A personal file is there in other checkouts.
        let expected = document.expected_path(reference)?;
        let is_personal = is_import && reference.path.ends_with(".md") && project.is_absent_on_purpose(&expected);
        return is_personal.then_some(expected);
    };
    // `@docs` is a word that happens to name a folder.
    if (is_import || reference.form == Form::Mention)
        && project.tree.folder(&target).is_some()
        && !reference.path.contains('/')
    {
        return None;
    }
    Some(target)
}

/// Where the reference, which leads to `old` today, would lead from `holder` as it is written.
fn looked_up_from(
    document: &Document<'_>,
    reference: &Reference,
    old: &Path,
    holder: &Path,
    after: &Tree,
) -> Option<PathBuf> {
    let expected = document.expected_path_from(reference, holder)?;
    if document.expected_path(reference).as_deref() == Some(old) {
        return Some(expected);
    }
    // The link is written from a folder above its file, and may stay so.
    let folders = holder.ancestors().skip(1).take_while(|folder| document.project.contains(folder));
    let found = folders.map(|folder| paths::join(folder, &reference.path)).find(|path| after.exists(path));
    Some(found.unwrap_or(expected))
}
