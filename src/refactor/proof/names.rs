//! Whether a path that is respelled for a move is still read as a path, and leads to the file that moved.

use std::path::PathBuf;

use crate::loader::document::Document;
use crate::loader::names::Layout;
use crate::syntax::{self, Edit, Source};
use crate::workspace::paths;

pub struct Respelling {
    pub edit: Edit,
    /// Where the name must lead afterwards.
    pub target: PathBuf,
}

/// The edits that pass. A user's own move is made whatever we say, so one that fails costs only itself.
pub fn proved(document: &Document<'_>, layout: Layout<'_>, mut respellings: Vec<Respelling>) -> Vec<Edit> {
    // An entry of a drawing may fail once the edit of its parent is dropped.
    const MOST_ROUNDS: usize = 4;
    respellings.sort_by_key(|it| it.edit.span.start);
    for _ in 0..MOST_ROUNDS {
        let count = respellings.len();
        respellings = passing(document, layout, respellings);
        if respellings.len() == count {
            return respellings.into_iter().map(|it| it.edit).collect();
        }
    }
    Vec::new()
}

fn passing(document: &Document<'_>, layout: Layout<'_>, mut respellings: Vec<Respelling>) -> Vec<Respelling> {
    if respellings.is_empty() {
        return respellings;
    }
    let edits: Vec<Edit> = respellings.iter().map(|it| it.edit.clone()).collect();
    let Some(after) = syntax::apply(document.text(), &edits).map(Source::new) else { return Vec::new() };
    if after.markdown().imports.len() != document.markdown().map_or(0, |before| before.imports.len()) {
        return Vec::new();
    }
    let (names, holder) = (after.names(), layout.moves.place_of(&document.real));
    let (mut added, mut removed) = (0, 0);
    respellings.retain(|Respelling { edit, target }| {
        let start = edit.span.start + added - removed;
        (added, removed) = (added + edit.text.len(), removed + edit.span.len());
        let label = || names.link_labels.iter().find(|label| label.reference.span.start == start);
        let name = names.starting_at(start).or_else(label);
        name.and_then(|name| layout.resolve(names, name, paths::parent(&holder))).as_ref() == Some(target)
    });
    respellings
}
