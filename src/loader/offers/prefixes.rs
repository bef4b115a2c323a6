//! When a skill of a subfolder or of `--add-dir` takes its folder as a prefix, and the note that its description
//! gains [place-nested, name-added-*].

use std::path::Path;

use rustc_hash::FxHashSet;

use super::{Offer, OfferKind};
use crate::loader::Loader;
use crate::release::{DOT_CLAUDE, SKILLS};
use crate::workspace::paths;

/// The subfolder or the added folder that a skill or a command comes from.
#[derive(Clone, Debug)]
pub struct Origin {
    /// From the working directory, or else only its name.
    folder: String,
    /// It is in or below an added folder that does not hold the working directory.
    pub(super) is_guest: bool,
}

impl Origin {
    pub(super) fn prefixed(&self, name: &str) -> String {
        format!("{}:{name}", self.folder)
    }

    pub(super) fn note(&self) -> String {
        let folder = &self.folder;
        format!(" (from {folder}/{DOT_CLAUDE}/{SKILLS} — applies when working on files under {folder}/)")
    }

    pub(super) fn note_beside_namesake(&self, name: &str) -> String {
        let folder = &self.folder;
        format!(
            " (scoped to {folder}/ — use this instead of the unscoped \"{name}\" skill when the files being changed \
             are under {folder}/)"
        )
    }
}

impl Loader {
    /// `holder` has the `.claude`.
    pub(super) fn origin(&self, holder: &Path) -> Option<Origin> {
        let below = paths::below(&self.cwd, holder);
        let is_added = self.added_folders.iter().any(|added| added == holder);
        if *holder == *self.cwd || (below.is_none() && !is_added) {
            return None;
        }
        let mut guests = self.added_folders.iter().filter(|added| !paths::contains(added, &self.cwd));
        let is_guest = guests.any(|added| paths::contains(added, holder));
        Some(Origin { folder: below.as_deref().unwrap_or(paths::name(holder)).to_owned(), is_guest })
    }
}

/// The aliases that a guest may not take: all that the other skills ask for at launch.
pub(super) struct ReservedAliases(FxHashSet<String>);

impl ReservedAliases {
    pub fn of(offers: &[Offer]) -> ReservedAliases {
        let own = offers.iter().filter(|offer| offer.is_offered_at_launch() && !offer.is_guest());
        ReservedAliases(own.filter_map(Offer::alias).map(str::to_owned).collect())
    }

    pub fn contains(&self, name: &str) -> bool {
        self.0.contains(name)
    }

    /// Whether this is a guest that wants one of them, as its name or its alias.
    pub fn bar(&self, offer: &Offer) -> bool {
        let is_wanted = self.contains(&offer.name) || offer.alias().is_some_and(|alias| self.contains(alias));
        is_wanted && offer.is_guest() && offer.kind != OfferKind::Subagent
    }
}
