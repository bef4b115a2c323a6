//! When a skill of a subfolder or of `--add-dir` takes its folder as a prefix, and the note that its description
//! gains [place-nested, name-added-*].

use std::path::Path;

use rustc_hash::{FxHashMap, FxHashSet};
use unicode_normalization::UnicodeNormalization;

use crate::files::paths;
use crate::model::{Absence, Loader, Offer, OfferKind, Scope};
use crate::release::{BUILT_IN_SKILLS, DOT_CLAUDE, SKILLS};

/// The subfolder or the added folder that a skill or a command comes from.
#[derive(Clone, Debug)]
pub struct Origin {
    /// From the working directory, or else only its name.
    folder: String,
    /// It is below the working directory.
    pub(super) is_below: bool,
    /// It is in or below an added folder that does not hold the working directory.
    pub(super) is_guest: bool,
}

impl Origin {
    fn note(&self) -> String {
        let folder = &self.folder;
        format!(
            " (from {folder}/{DOT_CLAUDE}/{SKILLS} — applies when working on files under {folder}/)"
        )
    }

    fn note_beside_namesake(&self, name: &str) -> String {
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
        let mut guests = self
            .added_folders
            .iter()
            .filter(|added| !paths::contains(added, &self.cwd));
        let is_guest = guests.any(|added| paths::contains(added, holder));
        Some(Origin {
            folder: below.as_deref().unwrap_or(paths::name(holder)).to_owned(),
            is_below: below.is_some(),
            is_guest,
        })
    }
}

/// The aliases that a guest may not want.
pub(super) struct ReservedAliases(FxHashSet<String>);

impl ReservedAliases {
    /// All that the other skills without `paths` ask for, even one that is shadowed or off, and those of `more`.
    pub fn of(offers: &[Offer], more: &[&Offer]) -> ReservedAliases {
        let is_for_launch = |offer: &&Offer| match offer.outcome {
            Err(Absence::Shadowed(_) | Absence::Overridden(_) | Absence::TurnedOff) => {
                !offer.has_paths() && !offer.origin.as_ref().is_some_and(|origin| origin.is_below)
            }
            _ => offer.is_offered_at_launch(),
        };
        let own = offers
            .iter()
            .filter(is_for_launch)
            .filter(|offer| !offer.is_guest());
        ReservedAliases(
            own.chain(more.iter().copied())
                .filter_map(Offer::written_alias)
                .map(folded)
                .collect(),
        )
    }

    fn contains(&self, name: &str) -> bool {
        self.0.contains(&folded(name))
    }

    /// Whether this is a guest that wants one of them, as its name or its alias.
    pub fn bar(&self, offer: &Offer) -> bool {
        let is_wanted = || {
            self.contains(&offer.name)
                || offer
                    .written_alias()
                    .is_some_and(|alias| self.contains(alias))
        };
        offer.is_guest() && offer.kind != OfferKind::Subagent && is_wanted()
    }
}

/// [name-added-alias-forms]
fn folded(name: &str) -> String {
    name.nfkc().flat_map(char::to_lowercase).collect()
}

/// Who wants which name, at launch or after a read.
pub(super) struct NameClaims<'a> {
    /// Those of the built-in skills, and of the skills and commands that have neither a prefix nor a note.
    pub unscoped: FxHashSet<&'a str>,
    /// Those that plugins' skills have beside their own.
    short: FxHashSet<&'a str>,
    /// How many of the others have each name.
    scoped: FxHashMap<&'a str, usize>,
    reserved: ReservedAliases,
}

/// How an offer stands in a listing.
#[derive(PartialEq, Eq)]
pub(super) struct Label {
    pub name: String,
    pub note: String,
}

impl<'a> NameClaims<'a> {
    pub fn at_launch(offers: &'a [Offer]) -> NameClaims<'a> {
        NameClaims::new(offers, &[], ReservedAliases::of(offers, &[]))
    }

    /// Of the skills that a read brings, the user's reserve their aliases, and a trusted project's too [name-trusted].
    pub fn after_read(offers: &'a [Offer], more: &[&'a Offer], is_trusted: bool) -> NameClaims<'a> {
        let names = NameClaims::new(offers, more, ReservedAliases::of(offers, &[]));
        let mut holders = more.to_vec();
        holders.retain(|it| {
            (is_trusted || it.scope == Scope::User)
                && !it.is_guest()
                && names.label(it).name == it.name
        });
        NameClaims::new(offers, more, ReservedAliases::of(offers, &holders))
    }

    fn new(offers: &'a [Offer], more: &[&'a Offer], reserved: ReservedAliases) -> NameClaims<'a> {
        let unscoped = BUILT_IN_SKILLS.iter().map(|(name, _)| *name).collect();
        let mut names = NameClaims {
            unscoped,
            short: offers
                .iter()
                .filter(|it| it.is_offered_at_launch())
                .filter_map(Offer::short_name)
                .collect(),
            scoped: FxHashMap::default(),
            reserved,
        };
        let present = offers
            .iter()
            .filter(|offer| offer.is_offered_at_launch())
            .chain(more.iter().copied());
        for offer in present.filter(|offer| offer.kind != OfferKind::Subagent) {
            if names.noted_origin(offer).is_some() {
                *names.scoped.entry(&offer.name).or_default() += 1;
            } else {
                names.unscoped.insert(&offer.name);
            }
        }
        names
    }

    pub fn label(&self, offer: &Offer) -> Label {
        let name = offer.name.as_str();
        let Some(origin) = self.noted_origin(offer) else {
            return Label {
                name: name.to_owned(),
                note: String::new(),
            };
        };
        let is_taken = self.unscoped.contains(name) || self.short.contains(name);
        if !(offer.has_prefix || is_taken || self.scoped[name] > 1 || self.reserved.bar(offer)) {
            return Label {
                name: name.to_owned(),
                note: origin.note(),
            };
        }
        let has_namesake = is_taken || self.reserved.contains(name);
        let note = if has_namesake {
            origin.note_beside_namesake(name)
        } else {
            origin.note()
        };
        Label {
            name: format!("{}:{name}", origin.folder),
            note,
        }
    }

    /// Of the offers of the launch, only one with a prefix has a note.
    fn noted_origin<'o>(&self, offer: &'o Offer) -> Option<&'o Origin> {
        if offer.has_plain_name_at_launch() && !self.reserved.bar(offer) {
            None
        } else {
            offer.origin.as_ref()
        }
    }
}
