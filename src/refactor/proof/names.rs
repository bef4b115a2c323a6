//! Whether a path that is respelled for a move is still read as a path, and leads to the file that moved.

use std::path::PathBuf;
use std::sync::Arc;

use crate::model::{Document, Resolver};
use crate::syntax::Source;
use crate::text::Edit;

pub struct Respelling {
    pub edit: Edit,
    /// Where the name must lead afterwards.
    pub target: PathBuf,
}

/// The edits that pass. A user's own move is made whatever we say, so one that fails costs only itself.
pub fn proved(resolver: &Resolver<'_>, mut respellings: Vec<Respelling>) -> Vec<Edit> {
    // An entry of a drawing may fail once the edit of its parent is dropped.
    const MOST_ROUNDS: usize = 4;
    respellings.sort_by_key(|it| it.edit.span.start);
    for _ in 0..MOST_ROUNDS {
        let count = respellings.len();
        respellings = passing(resolver, respellings);
        if respellings.len() == count {
            return respellings.into_iter().map(|it| it.edit).collect();
        }
    }
    Vec::new()
}

fn passing(resolver: &Resolver<'_>, mut respellings: Vec<Respelling>) -> Vec<Respelling> {
    if respellings.is_empty() {
        return respellings;
    }
    let document = resolver.document;
    let edits: Vec<Edit> = respellings.iter().map(|it| it.edit.clone()).collect();
    let Some(after) = crate::text::apply(document.text(), &edits).map(Source::new) else {
        return Vec::new();
    };
    if after.markdown().imports.len()
        != document.markdown().map_or(0, |before| before.imports.len())
    {
        return Vec::new();
    }
    let edited = Document {
        source: Some(Arc::new(after)),
        ..document.clone()
    };
    let resolver = Resolver {
        document: &edited,
        ..resolver.clone()
    };
    let mut added = 0;
    let mut removed = 0;
    respellings.retain(|Respelling { edit, target }| {
        let start = edit.span.start + added - removed;
        (added, removed) = (added + edit.text.len(), removed + edit.span.len());
        edited
            .reference_list()
            .name_at(start)
            .and_then(|name| resolver.find(name))
            .as_ref()
            == Some(target)
    });
    respellings
}
