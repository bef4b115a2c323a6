//! How a skill, a command or a subagent is offered and what it costs, in words.

use super::describe;
use crate::model::offers::listing::{Listed, Listing};
use crate::model::{Document, Offer, OfferKind, When};
use crate::release::SKILL_OVERRIDES_KEY;
use crate::report::reasons::Reason;
use crate::syntax::Size;
use crate::text::wording::{self, code, count, grouped};

pub struct Summary {
    /// Its name and when it is offered, without a full stop.
    pub title: String,
    pub cost: String,
    /// Sentences that say more.
    pub details: Vec<String>,
    /// As Claude reads it.
    pub description: Option<String>,
}

/// `document` is where the question is asked, which may be another file than the offer's.
pub fn summary(document: &Document<'_>, offer: &Offer) -> Summary {
    let may_show = document.model.may_show(&offer.real, &document.real) || offer.is_personal();
    let listing = document.model.listing_with(offer);
    let entry = listing.entry_of(offer);
    let name = entry.map_or(&offer.name, |entry| &entry.name);
    let mut details = why_not_listed_whole(document, offer, entry, &listing);
    if may_show && offer.is_offered() {
        details.extend(
            entry
                .and_then(|it| it.alias.as_ref())
                .map(|it| format!("{} invokes it too.", invocation(it))),
        );
        if offer.kind == OfferKind::Subagent {
            details.push(format!("Tools: {}.", code(offer.tools().to_string())));
        }
    }
    Summary {
        title: format!("{}: {}", label(offer.kind, name), when(document, offer)),
        cost: cost(offer, entry),
        details,
        description: if may_show {
            entry.and_then(|entry| entry.description.clone())
        } else {
            None
        },
    }
}

fn label(kind: OfferKind, name: &str) -> String {
    match kind {
        OfferKind::Skill => format!("Skill {}", invocation(name)),
        OfferKind::Command => format!("Command {}", invocation(name)),
        OfferKind::Subagent if name.is_empty() => "Subagent".to_owned(),
        OfferKind::Subagent => format!("Subagent {}", code(name)),
    }
}

fn invocation(name: &str) -> String {
    code(format!("/{name}"))
}

fn when(document: &Document<'_>, offer: &Offer) -> String {
    match &offer.outcome {
        Err(_) => "not offered".to_owned(),
        Ok(_) if offer.is_manual => "only the user can invoke it".to_owned(),
        Ok(When::Launch) => "offered at launch".to_owned(),
        Ok(when) => format!("offered once {}", describe::trigger(document, when)),
    }
}

fn cost(offer: &Offer, entry: Option<&Listed>) -> String {
    let text = Size::of(offer.prompt());
    let tokens = entry.map(|entry| wording::tokens(entry.size().tokens));
    match (entry, tokens) {
        (
            Some(Listed {
                description: None, ..
            }),
            Some(tokens),
        ) => {
            format!("{tokens} in the listing, without its description; on use, {text}")
        }
        (_, Some(tokens)) => format!("{tokens} in the listing; on use, {text}"),
        _ if offer.is_offered() => format!("on use, {text}"),
        _ => text.to_string(),
    }
}

fn why_not_listed_whole(
    document: &Document<'_>,
    offer: &Offer,
    entry: Option<&Listed>,
    listing: &Listing,
) -> Vec<String> {
    let mut reasons = Vec::new();
    match (&offer.outcome, entry) {
        (Err(_), _) => reasons.push(Reason::of_offer(document.project, offer).sentence()),
        (_, None) if offer.is_undescribed() => {
            reasons.push("Without a `description`, a plugin does not list it.".to_owned())
        }
        (_, None) => {
            reasons.push("Claude is not told of it, so it costs nothing until then.".to_owned())
        }
        (_, Some(entry)) if entry.is_over_budget => {
            reasons.push(format!(
                "Claude sees only its name: {}.",
                use_of_budget(listing)
            ));
        }
        (
            _,
            Some(Listed {
                description: None, ..
            }),
        ) => {
            reasons.push(format!(
                "Claude sees only its name, as `{SKILL_OVERRIDES_KEY}` asks."
            ));
        }
        _ if offer.kind == OfferKind::Subagent => {}
        (Ok(When::Installed), _) if offer.own_description().is_some() => {}
        _ if offer.own_description().is_none() => {
            reasons.push("It has no `description`, so its first line stands in.".to_owned());
        }
        _ => reasons.push(format!(
            "It keeps its description: {}.",
            use_of_budget(listing)
        )),
    }
    let has_paths = offer
        .source
        .as_ref()
        .and_then(|it| it.frontmatter())
        .is_some_and(|it| it.scope().is_some());
    if has_paths && matches!(offer.outcome, Ok(When::Nested(_))) {
        reasons.push("Its `paths` count only when Claude Code starts there.".to_owned());
    }
    reasons
}

fn use_of_budget(listing: &Listing) -> String {
    format!(
        "the listing needs {} characters and has {}",
        grouped(listing.wanted),
        grouped(listing.budget)
    )
}

/// What the listing adds to the launch. It is told on the first of the project's files to load.
pub fn listing_cost(document: &Document<'_>) -> Option<String> {
    if document.model.first_of_project()?.real != document.real {
        return None;
    }
    let listing = document.model.listing();
    if listing.entries.is_empty() {
        return None;
    }
    let mut counts = Vec::new();
    for kind in [OfferKind::Skill, OfferKind::Command, OfferKind::Subagent] {
        match listing
            .entries
            .iter()
            .filter(|entry| entry.offer.kind == kind)
            .count()
        {
            0 => {}
            number => counts.push(count(number, kind.noun())),
        }
    }
    let lost = match listing.over_budget().count() {
        0 => String::new(),
        number => format!(" ({} over the budget)", count(number, "description")),
    };
    Some(format!(
        "the listing of {} adds {}{lost}",
        wording::list(counts, 3),
        wording::tokens(listing.size().tokens)
    ))
}
