//! The difference between two models: which text starts or stops loading, for which files, and at what cost, and
//! which skills, commands and subagents appear, vanish or change.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use super::model::Model;
use super::offers::tools::Tools;
use super::offers::{Offer, OfferKind};
use super::visit::Visit;
use crate::syntax::Source;
use crate::syntax::lines;
use crate::syntax::paths::Paths;
use crate::workspace::change::Moves;

pub struct Effect {
    /// By real path. A file that loads the same text at the same times is left out.
    pub files: BTreeMap<Arc<Path>, FileEffect>,
    /// By real path. One that is offered as before is left out.
    pub offers: BTreeMap<Arc<Path>, OfferEffect>,
}

/// A side is `None` where the file is not offered.
#[derive(Default)]
pub struct OfferEffect {
    pub before: Option<Offering>,
    pub after: Option<Offering>,
}

/// How a skill, a command or a subagent is offered, whatever the budget leaves of it.
#[derive(PartialEq, Eq)]
pub struct Offering {
    pub kind: OfferKind,
    pub name: String,
    pub alias: Option<String>,
    pub when: When,
    pub is_manual: bool,
    pub description: String,
    /// Of a subagent.
    pub tools: Option<Tools>,
}

/// The ways in which one file loads, the soonest first. There are none if it does not load.
#[derive(Default)]
pub struct FileEffect {
    pub before: Vec<Loading>,
    pub after: Vec<Loading>,
}

pub struct Loading {
    pub when: When,
    pub source: Arc<Source>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum When {
    Launch,
    /// Claude reads a file below this folder.
    Nested(Arc<Path>),
    /// Claude reads a file that these globs match, from `base`.
    Pattern {
        base: Arc<Path>,
        globs: Vec<String>,
    },
}

impl Effect {
    /// A file or a folder that `moves` takes elsewhere goes by its new path.
    pub fn between(before: &Model, after: &Model, moves: &Moves) -> Effect {
        let mut files = BTreeMap::<Arc<Path>, FileEffect>::new();
        for (real, mut loading) in loadings(before) {
            loading.when.follow(moves);
            files.entry(moves.place_of(&real).into()).or_default().before.push(loading);
        }
        for (real, loading) in loadings(after) {
            files.entry(real).or_default().after.push(loading);
        }
        files.retain(|_, file| file.changes_when() || file.changes_text());
        Effect { files, offers: offer_effects(before, after, moves) }
    }
}

fn offer_effects(before: &Model, after: &Model, moves: &Moves) -> BTreeMap<Arc<Path>, OfferEffect> {
    let mut offers = BTreeMap::<Arc<Path>, OfferEffect>::new();
    for offer in before.offers() {
        let Some(mut offering) = Offering::of(offer) else { continue };
        offering.when.follow(moves);
        offers.entry(moves.place_of(&offer.real).into()).or_default().before.get_or_insert(offering);
    }
    for offer in after.offers() {
        let Some(offering) = Offering::of(offer) else { continue };
        offers.entry(offer.real.clone()).or_default().after.get_or_insert(offering);
    }
    offers.retain(|_, effect| effect.before != effect.after);
    offers
}

impl OfferEffect {
    /// Whether Claude can no longer invoke it by a name that it had, or can by a new one.
    pub fn changes_name(&self) -> bool {
        let names = |side: &Option<Offering>| side.as_ref().map(|it| (it.name.clone(), it.alias.clone(), it.is_manual));
        names(&self.before) != names(&self.after)
    }
}

impl Offering {
    fn of(offer: &Offer) -> Option<Offering> {
        Some(Offering {
            when: offer.outcome.clone().ok()?,
            kind: offer.kind,
            name: offer.name.clone(),
            alias: offer.alias().map(str::to_owned),
            is_manual: offer.is_manual,
            description: offer.description(),
            tools: if offer.kind == OfferKind::Subagent { Some(offer.tools()) } else { None },
        })
    }
}

impl FileEffect {
    pub fn changes_when(&self) -> bool {
        !self.before.iter().map(|it| &it.when).eq(self.after.iter().map(|it| &it.when))
    }

    /// Whether Claude is given other lines. How they end does not count.
    pub fn changes_text(&self) -> bool {
        let (Some(before), Some(after)) = (self.before.first(), self.after.first()) else { return true };
        !Arc::ptr_eq(&before.source, &after.source) && loaded_lines(&before.source) != loaded_lines(&after.source)
    }
}

impl When {
    fn follow(&mut self, moves: &Moves) {
        if let When::Nested(folder) | When::Pattern { base: folder, .. } = self {
            *folder = moves.place_of(folder).into();
        }
    }

    pub(super) fn matching(base: Arc<Path>, scope: &Paths) -> When {
        When::Pattern { base, globs: scope.patterns.iter().flat_map(|pattern| pattern.globs.clone()).collect() }
    }

    pub fn of(visit: &Visit) -> When {
        match (&visit.base, visit.paths(), &visit.folder) {
            (Some(base), Some(scope), _) => When::matching(base.clone(), scope),
            (_, _, Some(folder)) => When::Nested(folder.clone()),
            _ => When::Launch,
        }
    }
}

fn loadings(model: &Model) -> impl Iterator<Item = (Arc<Path>, Loading)> {
    model.visits.iter().filter_map(|visit| {
        let source = visit.source()?.clone();
        Some((visit.real.clone(), Loading { when: When::of(visit), source }))
    })
}

fn loaded_lines(source: &Source) -> Vec<String> {
    let text = source.markdown().content.text(&source.text);
    lines::spans(&text, 0..text.len()).map(|line| text[line].trim_end().to_owned()).collect()
}
