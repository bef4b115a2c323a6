//! The edits that keep a document's references true when it moves, or what they name does.

mod globs;
mod names;
mod patterns;
pub mod renamed;

use std::path::{Path, PathBuf};

use crate::files::{Tree, paths};
use crate::model::{Document, DocumentKind, Resolution, Resolver};
use crate::syntax::{Reference, Role};
use crate::text::Edit;

/// Whether its text may be edited. What looks like a link in source code is code.
pub fn is_rewritable(document: &Document<'_>) -> bool {
    let is_code = document.kind == DocumentKind::ImportedCode && document.placement.is_none();
    let is_lossless = document
        .source
        .as_ref()
        .is_some_and(|source| source.is_lossless);
    is_lossless
        && !is_code
        && *document.real == *document.path
        && !document.project.is_link_as_text(document.path)
}

/// `after` looks up the document's references once the moves are made.
pub fn for_moves(after: &Resolver<'_>) -> Vec<Edit> {
    let document = after.document;
    let mut edits: Vec<Edit> = document
        .all_references()
        .filter_map(|reference| follow(after, reference))
        .collect();
    edits.extend(names::edits(after));
    edits.extend(patterns::edits(document, after.moves));
    edits
}

/// The edit for a path that a program follows. `None` if it leads nowhere today, or will still be right.
pub fn follow(after: &Resolver<'_>, reference: &Reference) -> Option<Edit> {
    if reference.names_offer() || reference.is_in_passing() {
        return None;
    }
    let document = after.document;
    let moves = after.moves;
    let tree = &after.project.tree;
    let old =
        target_of(document, reference).filter(|old| !document.leads_by_chance(reference, old))?;
    let real = moves.place_of(&document.project.tree.real(&old));
    // One that is written from a folder further on may stay so.
    let is_direct = document.expected(reference).as_ref() == Some(&old);
    let unchanged = after
        .find(reference)
        .filter(|_| !is_direct)
        .or_else(|| after.expected(reference))?;
    let is_miscased = |tree: &Tree, path| tree.node(path).is_some_and(|node| node.is_miscased);
    let gets_miscased = is_miscased(tree, &unchanged) && !is_miscased(&document.project.tree, &old);
    if tree.real(&unchanged) == real && !gets_miscased {
        return None;
    }

    // The author's way is kept as far as it still leads there, through symbolic links too.
    let by_old_way = |place: &Path| -> Vec<PathBuf> {
        let through = |folder: &Path| {
            Some(paths::join(
                folder,
                &paths::below(&tree.folder(folder)?.real, place)?,
            ))
        };
        old.ancestors().skip(1).filter_map(through).collect()
    };
    let named = moves.place_of(&document.project.tree.in_real_folder(&old));
    let ways = [
        vec![moves.place_of(&old)],
        by_old_way(&named),
        by_old_way(&real),
    ];
    let new = ways
        .into_iter()
        .flatten()
        .find(|path| tree.real(path) == real)?;
    after.respell(reference, &old, &new)
}

fn target_of(document: &Document<'_>, reference: &Reference) -> Option<PathBuf> {
    let is_text = matches!(reference.role, Role::Loads | Role::Attaches);
    match document.resolve(reference) {
        // `@docs` is a word that happens to name a folder.
        Resolution::Found(target) if is_text && !reference.path.contains('/') => document
            .project
            .tree
            .folder(&target)
            .is_none()
            .then_some(target),
        Resolution::Found(target) => Some(target),
        // A personal file is there in other checkouts.
        Resolution::AbsentOnPurpose if is_text && reference.path.ends_with(".md") => {
            document.expected(reference)
        }
        _ => None,
    }
}
