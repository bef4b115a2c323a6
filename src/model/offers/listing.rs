//! What Claude is told of the offers, at launch and after a read, and which descriptions the budget leaves [budget-*].

use std::path::Path;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use unicode_width::UnicodeWidthStr;

use super::description::as_listed;
use super::places::alphabetical;
use super::prefixes::{Label, NameClaims};
use super::settings::{Override, SkillSettings};
use crate::files::paths;
use crate::glob::Matcher;
use crate::model::{Absence, Loader, Offer, OfferKind, When};
use crate::syntax::Size;

#[derive(Clone, Debug)]
pub struct Listing {
    /// Skills, commands, then subagents, in the order in which they draw on the budget. Built-ins are left out.
    pub entries: Vec<Listed>,
    /// In characters.
    pub budget: usize,
    /// What the skills and commands would take with every description, built-ins included.
    pub wanted: usize,
    positions: FxHashMap<Arc<Path>, usize>,
}

#[derive(Clone, Debug)]
pub struct Listed {
    pub offer: Offer,
    pub name: String,
    pub alias: Option<String>,
    /// `None` if only the name is listed.
    pub description: Option<String>,
    /// It has lost its description to the budget, and not to a setting.
    pub is_over_budget: bool,
}

impl Listing {
    pub fn size(&self) -> Size {
        self.entries.iter().map(Listed::size).sum()
    }

    pub fn over_budget(&self) -> impl Iterator<Item = &Listed> {
        self.entries.iter().filter(|entry| entry.is_over_budget)
    }

    pub fn entry_of(&self, offer: &Offer) -> Option<&Listed> {
        Some(&self.entries[*self.positions.get(&offer.path)?])
    }
}

impl Listed {
    pub fn size(&self) -> Size {
        Size::of(&self.line())
    }

    pub fn line(&self) -> String {
        let mut line = format!("- {}", self.name);
        line.extend(self.alias.iter().flat_map(|alias| [" (", alias, ")"]));
        line.extend(
            self.description
                .iter()
                .flat_map(|description| [": ", description]),
        );
        if self.offer.kind == OfferKind::Subagent {
            line += &format!(" (Tools: {})", self.offer.tools());
        }
        line
    }

    /// What its description takes of the budget.
    fn description_width(&self) -> usize {
        self.description
            .as_ref()
            .map_or(0, |description| ": ".len() + width(description))
    }
}

impl Loader {
    /// Every offer of the launch and of the subfolders that lead to `file`, for a caller without a model.
    pub fn offers(&self, file: Option<&Path>) -> Vec<Offer> {
        let mut places = self.places_at_launch();
        for folder in file
            .map(|file| self.folders_down_to(paths::parent(file)))
            .unwrap_or_default()
        {
            places.extend(self.places_in_subfolder(&folder));
        }
        let plugins = self.enabled_plugins().into_iter().map(Arc::new);
        places.extend(plugins.flat_map(|it| super::plugin_places::of(&self.project.tree, &it)));
        self.read_ahead(&places);
        self.decide(&places)
    }

    pub fn listing_at_launch(&self, offers: &[Offer]) -> Listing {
        let settings = SkillSettings::read(self);
        let mut listed: Vec<&Offer> = offers
            .iter()
            .filter(|it| it.is_offered_at_launch())
            .collect();
        // Skills stay in the order of their folders, but one with a prefix comes last [budget-order-prefix].
        // Plugins follow the commands, in the order of their places.
        listed.sort_by_cached_key(|offer| match offer.kind {
            _ if offer.has_prefix => (4, None),
            OfferKind::Command if offer.plugin.is_some() => (2, None),
            OfferKind::Skill if offer.plugin.is_some() => (3, None),
            OfferKind::Skill => (0, None),
            OfferKind::Command => (1, Some(alphabetical(&offer.name))),
            OfferKind::Subagent => (5, Some(alphabetical(&offer.name))),
        });
        let built_in = built_in_width(&settings, &listed);
        let names = NameClaims::at_launch(offers);
        let mut entries: Vec<Listed> = listed
            .iter()
            .filter_map(|it| entry(&settings, it, names.label(it)))
            .collect();
        let turned_off = offers
            .iter()
            .filter(|offer| offer.outcome == Err(Absence::TurnedOff));
        give_aliases(
            &mut entries,
            names
                .unscoped
                .into_iter()
                .chain(turned_off.map(|offer| offer.name.as_str())),
        );
        entries.retain(|entry| !entry.offer.is_manual);
        fit(entries, built_in, settings.budget())
    }

    /// What reading `file` adds. This listing has the whole budget to itself.
    pub fn listing_on_read(&self, offers: &[Offer], file: &Path) -> Listing {
        self.listing_of_more(
            offers,
            offers
                .iter()
                .filter(|offer| is_brought_by(offer, file))
                .collect(),
        )
    }

    /// What reading any file in `folder` adds, skills with `paths` aside.
    pub fn listing_below(&self, offers: &[Offer], folder: &Path) -> Listing {
        let is_above = |it: &&Offer| matches!(&it.outcome, Ok(When::Nested(own)) if paths::contains(own, folder));
        self.listing_of_more(offers, offers.iter().filter(is_above).collect())
    }

    /// The line of an offer that a read brings, if that read brings no other.
    pub fn listed_on_read(&self, offer: &Offer) -> Option<Listed> {
        if !offer.is_offered() || offer.is_offered_at_launch() {
            return None;
        }
        self.listing_of_more(&[], vec![offer]).entries.pop()
    }

    pub(super) fn listing_of_more<'a>(
        &self,
        offers: &'a [Offer],
        mut more: Vec<&'a Offer>,
    ) -> Listing {
        let settings = SkillSettings::read(self);
        if more.is_empty() {
            return fit(Vec::new(), 0, settings.budget());
        }
        // A skill of an added subfolder can come both by its `paths` and by its folder.
        let mut seen = FxHashSet::default();
        more.retain(|offer| seen.insert(&offer.path));
        // Only a user who has trusted the project is asked to approve its imports.
        let before = NameClaims::at_launch(offers);
        let names = NameClaims::after_read(offers, &more, self.approvals.trust);
        // One of the launch is listed again if it has gained a prefix or another note [name-added-again].
        let guests = offers
            .iter()
            .filter(|offer| offer.is_guest() && offer.is_offered_at_launch());
        more.extend(guests.filter(|offer| before.label(offer) != names.label(offer)));
        let mut entries: Vec<Listed> = more
            .iter()
            .filter_map(|it| entry(&settings, it, names.label(it)))
            .collect();
        // By name, whatever the folder or the prefix. Of namesakes, an added folder's is last [budget-order-*].
        let is_added =
            |offer: &Offer| offer.origin.is_some() && !matches!(offer.outcome, Ok(When::Nested(_)));
        entries
            .sort_by_cached_key(|entry| (alphabetical(&entry.offer.name), is_added(&entry.offer)));
        let keep_aliases = offers
            .iter()
            .filter(|it| it.has_plain_name_at_launch() && names.label(it).note.is_empty());
        give_aliases(
            &mut entries,
            names
                .unscoped
                .iter()
                .copied()
                .chain(keep_aliases.filter_map(Offer::alias)),
        );
        entries.retain(|entry| !entry.offer.is_manual);
        fit(entries, 0, settings.budget())
    }
}

fn is_brought_by(offer: &Offer, file: &Path) -> bool {
    match &offer.outcome {
        Ok(When::Nested(folder)) => paths::contains(folder, file),
        Ok(When::Pattern { base, globs }) => paths::below(base, file).is_some_and(|relative| {
            Matcher::from_globs(globs.iter().map(String::as_str)).matches(&relative)
        }),
        _ => false,
    }
}

/// `None` if a setting takes this name off the listing.
fn entry(
    settings: &SkillSettings<'_>,
    offer: &Offer,
    Label { name, note }: Label,
) -> Option<Listed> {
    let description = match settings.override_of_either(&name, &offer.name) {
        _ if offer.kind == OfferKind::Subagent => Some(offer.description()),
        _ if offer.plugin.is_some() => Some(as_listed(
            &offer.description(),
            settings.description_limit(),
        )),
        Override::Manual | Override::Off => return None,
        Override::NameOnly => None,
        Override::On => Some(as_listed(
            &offer.description_with(&note),
            settings.description_limit(),
        )),
    };
    Some(Listed {
        offer: offer.clone(),
        name,
        alias: None,
        description,
        is_over_budget: false,
    })
}

/// An alias goes to the first that asks for it, unless it is a name. A name with a prefix has none, and a
/// `name-only` one does not show it [name-alias-unlisted].
fn give_aliases<'a>(entries: &mut [Listed], taken: impl Iterator<Item = &'a str>) {
    let mut taken: FxHashSet<String> = taken.map(str::to_owned).collect();
    taken.extend(
        entries
            .iter()
            .filter(|it| it.offer.kind != OfferKind::Subagent)
            .map(|entry| entry.name.clone()),
    );
    for entry in entries
        .iter_mut()
        .filter(|entry| entry.name == entry.offer.name)
    {
        if let Some(alias) = entry.offer.alias()
            && taken.insert(alias.to_owned())
            && entry.description.is_some()
        {
            entry.alias = Some(alias.to_owned());
        }
    }
}

/// What the built-in skills that are neither replaced nor turned off take first, each with its line break.
fn built_in_width(settings: &SkillSettings<'_>, listed: &[&Offer]) -> usize {
    let is_replaced = |name: &str| {
        listed.iter().any(|it| {
            it.kind != OfferKind::Subagent && !it.is_manual && !it.has_prefix && it.name == name
        })
    };
    let mut width = 0;
    let limit = settings.description_limit();
    for (name, description) in settings
        .built_in_skills()
        .filter(|(name, _)| !is_replaced(name))
    {
        let bare = "- ".len() + name.len() + "\n".len();
        width += match (settings.override_of(name), description) {
            (Override::On, Some(description)) => bare + ": ".len() + description.min(limit),
            (Override::On | Override::NameOnly, _) => bare,
            (Override::Manual | Override::Off, _) => 0,
        };
    }
    width
}

/// Every name is listed. Then each skill or command in turn keeps its description if that still fits.
fn fit(mut entries: Vec<Listed>, built_in: usize, budget: usize) -> Listing {
    let mut budgeted: Vec<&mut Listed> = entries
        .iter_mut()
        .filter(|it| it.offer.kind != OfferKind::Subagent)
        .collect();
    let lines: usize = budgeted
        .iter()
        .map(|entry| width(&entry.line()) + "\n".len())
        .sum();
    let wanted = (built_in + lines).saturating_sub("\n".len());
    let descriptions: usize = budgeted.iter().map(|entry| entry.description_width()).sum();
    let mut room = budget.saturating_sub(wanted.saturating_sub(descriptions));
    for entry in &mut budgeted {
        match room.checked_sub(entry.description_width()) {
            Some(rest) => room = rest,
            None => (entry.description, entry.is_over_budget) = (None, true),
        }
    }
    let positions = entries
        .iter()
        .enumerate()
        .map(|(at, entry)| (entry.offer.path.clone(), at))
        .collect();
    Listing {
        entries,
        budget,
        wanted,
        positions,
    }
}

/// In columns of a terminal, so a wide character counts as two [budget-variable].
fn width(text: &str) -> usize {
    if text.is_ascii() {
        text.len()
    } else {
        text.width()
    }
}
