//! The skills, commands and subagents in `context`. Their JSON is part of the interface.

use std::path::Path;

use rustc_hash::FxHashSet;
use serde::Serialize;

use super::context::{NotLoaded, native};
use super::reasons::Reason;
use super::text::WITHHELD;
use crate::files::{paths, secrets};
use crate::model::offers::listing::{Listed, Listing};
use crate::model::{Loader, Offer, OfferKind, Scope};
use crate::syntax::{Size, credentials};

#[derive(Serialize)]
pub struct Offered {
    pub kind: OfferKind,
    pub name: String,
    pub path: String,
    pub scope: Scope,
    /// `None` if only the name is listed.
    pub description: Option<String>,
    pub lines: usize,
    pub tokens: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub alias: Option<String>,
    /// Of a subagent.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tools: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub plugin: Option<String>,
    /// It has lost its description to the budget.
    pub over_budget: bool,
    /// Its line in the listing, if that is asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
}

/// The listing at launch.
#[derive(Serialize)]
pub struct ListingTotal {
    pub tokens: usize,
    /// What skills and commands would take with every description, built-in ones included.
    pub characters: usize,
    pub budget: usize,
}

impl Offered {
    pub fn size(&self) -> Size {
        Size {
            lines: self.lines,
            tokens: self.tokens,
        }
    }

    /// Leaves only what the file's path and size tell.
    fn withhold_text(&mut self, offer: &Offer) {
        (self.alias, self.tools) = (None, None);
        if let Some(description) = &mut self.description {
            WITHHELD.clone_into(description);
        }
        if offer.kind == OfferKind::Subagent {
            paths::name(&offer.path).clone_into(&mut self.name);
        }
        self.text = Some(format!("- {}: {WITHHELD}", self.name));
    }
}

impl ListingTotal {
    pub fn of(listing: &Listing) -> ListingTotal {
        ListingTotal {
            tokens: listing.size().tokens,
            characters: listing.wanted,
            budget: listing.budget,
        }
    }
}

pub(super) fn entries(loader: &Loader, listing: &Listing) -> Vec<Offered> {
    listing
        .entries
        .iter()
        .map(|entry| offered(loader, entry))
        .collect()
}

fn offered(loader: &Loader, entry: &Listed) -> Offered {
    let (offer, Size { lines, tokens }) = (&entry.offer, entry.size());
    let mut offered = Offered {
        kind: offer.kind,
        name: entry.name.clone(),
        path: native(&offer.path),
        scope: offer.scope,
        description: entry
            .description
            .as_deref()
            .map(|text| credentials::masked(text).into_owned()),
        lines,
        tokens,
        alias: entry.alias.clone(),
        tools: if offer.kind == OfferKind::Subagent {
            Some(offer.tools().to_string())
        } else {
            None
        },
        plugin: offer.plugin.as_ref().map(|it| it.name.clone()),
        over_budget: entry.is_over_budget,
        text: Some(credentials::masked(&entry.line()).into_owned()),
    };
    if !may_show(loader, offer) {
        offered.withhold_text(offer);
    }
    offered
}

/// A repository must not get the first line of any file on the machine into a report by linking it as a command.
fn may_show(loader: &Loader, offer: &Offer) -> bool {
    let project = &loader.project;
    let leaves_project = project.contains(&offer.path) && !project.contains(&offer.real);
    !leaves_project && !secrets::is_secret(&offer.real)
}

/// The files that are in none of these listings.
pub(super) fn unlisted(loader: &Loader, offers: &[Offer], listings: &[&Listing]) -> Vec<NotLoaded> {
    let mut seen: FxHashSet<&Path> = listings
        .iter()
        .flat_map(|it| &it.entries)
        .map(|it| &*it.offer.real)
        .collect();
    let unlisted = offers.iter().filter(|offer| seen.insert(&offer.real));
    unlisted
        .map(|offer| NotLoaded::new(&offer.path, &Reason::of_offer(&loader.project, offer)))
        .collect()
}
