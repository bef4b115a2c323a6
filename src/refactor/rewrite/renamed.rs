//! The edits that keep the name of a skill, a command or a subagent true when it changes.

use std::path::Path;
use std::sync::Arc;

use crate::files::Moves;
use crate::intent::sentence;
use crate::model::offers::names::is_plain_name;
use crate::model::{Absence, Document, Model, Offer, OfferKind};
use crate::project::Project;
use crate::syntax::Reference;
use crate::text::Edit;

/// One name of one file. A skill's alias is another name than its folder's.
pub struct NewName {
    pub real: Arc<Path>,
    pub old: String,
    pub new: String,
    /// Whether the file's own `name` follows, where it is the old name.
    pub changes_key: bool,
}

impl NewName {
    /// The new name, if `written` is the old one. Where that lacks a plugin's prefix, so does this.
    fn spelled_like(&self, written: &str) -> Option<&str> {
        let prefix = self
            .old
            .strip_suffix(written)
            .filter(|it| it.is_empty() || it.ends_with(':'))?;
        self.new.strip_prefix(prefix)
    }
}

/// The skills and commands that these moves give another name. `after` is the project once they are made.
pub fn renamed_by(moves: &Moves, before: &Model, after: &Project) -> Vec<NewName> {
    let tree = &before.project().tree;
    let is_moved =
        |offer: &&Offer| moves.takes(&offer.real) || moves.takes(&offer.named_place(tree));
    let named_by_place = before
        .offers()
        .iter()
        .filter(|it| it.kind != OfferKind::Subagent);
    let moved: Vec<&Offer> = named_by_place.filter(is_moved).collect();
    if moved.is_empty() {
        return Vec::new();
    }
    let after = before.whole_after(
        after.clone(),
        &Vec::from_iter(moves.iter().map(|(_, to)| to)),
    );
    let mut names = Vec::new();
    for offer in moved {
        let Some(later) = after.offer_of(&moves.place_of(&offer.real)) else {
            continue;
        };
        // A name that another file keeps would lead there.
        let has_name = matches!(
            later.outcome,
            Ok(_) | Err(Absence::InSubfolder | Absence::TurnedOff)
        );
        if has_name && later.kind != OfferKind::Subagent && is_plain_name(&later.name) {
            // Behind a link, the file keeps its own folder, and other tools want `name` to match that.
            let changes_key = moves.takes(&offer.real);
            names.push(NewName {
                real: offer.real.clone(),
                old: offer.name.clone(),
                new: later.name.clone(),
                changes_key,
            });
        }
    }
    names.retain(|name| name.old != name.new);
    names
}

pub fn edits(document: &Document<'_>, names: &[NewName]) -> Vec<Edit> {
    if names.is_empty() {
        return Vec::new();
    }
    let references = document
        .all_references()
        .filter(|it| it.names_offer() && sentence::is_meant(document.text(), it));
    let mut edits: Vec<Edit> = references
        .filter_map(|reference| follow(document, reference, names))
        .collect();
    if let Some(span) = document.own_name() {
        let written = &document.text()[span.clone()];
        let own = names
            .iter()
            .filter(|name| name.changes_key && name.real == document.real);
        edits.extend(
            own.filter_map(|name| name.spelled_like(written))
                .take(1)
                .map(|new| Edit::replace(span.clone(), new)),
        );
    }
    edits
}

fn follow(document: &Document<'_>, reference: &Reference, names: &[NewName]) -> Option<Edit> {
    let offer = document.named_offer(reference)?;
    let is_written_as_read = document.text()[reference.span.clone()] == reference.path;
    if !is_written_as_read || document.leads_by_chance(reference, &offer.real) {
        return None;
    }
    let mut own = names.iter().filter(|name| name.real == offer.real);
    // A subagent has one name, however it is spelt.
    let of_subagent =
        |name: &'_ NewName| (offer.kind == OfferKind::Subagent).then(|| name.new.clone());
    let new = own.find_map(|name| {
        name.spelled_like(&reference.path)
            .map(str::to_owned)
            .or_else(|| of_subagent(name))
    })?;
    Some(Edit::replace(reference.span.clone(), new))
}
