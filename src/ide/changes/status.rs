//! How one file loads or is offered on one side of a change, and what it costs there.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;
use serde::Serialize;

use crate::ide::coverage::Coverage;
use crate::loader::document::Document;
use crate::loader::effect::When;
use crate::loader::model::Model;
use crate::loader::offers::Offer;
use crate::loader::offers::listing::Listed;
use crate::loader::visit::Visit;
use crate::syntax::paths::Paths;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Stage {
    Launch,
    Nested,
    Pattern,
    Offered,
    Never,
}

pub(super) struct Side<'a> {
    model: &'a Model,
    listed_at_launch: FxHashMap<&'a Path, &'a Listed>,
}

pub(super) struct Status<'a> {
    pub model: &'a Model,
    pub path: &'a Path,
    /// `None` if the file is not there.
    pub stage: Option<Stage>,
    /// The visit that loads it soonest.
    pub visit: Option<&'a Visit>,
    /// Its line in a listing.
    pub listed: Option<Listed>,
    pub tokens: usize,
    pub launch_tokens: usize,
}

impl<'a> Side<'a> {
    pub fn of(model: &'a Model) -> Side<'a> {
        Side { model, listed_at_launch: model.listing().entries.iter().map(|it| (&*it.offer.real, it)).collect() }
    }

    /// The project's own files that load or are offered.
    pub fn files(&self) -> impl Iterator<Item = &'a Path> + use<'a> {
        let model = self.model;
        let loading = model.visits.iter().filter(|visit| visit.loads()).map(|visit| &*visit.real);
        let offered = model.offers().iter().filter(|offer| offer.is_offered()).map(|offer| &*offer.real);
        loading.chain(offered).filter(|path| model.project().contains(path))
    }

    pub fn launch_tokens(&self) -> usize {
        let files = self.model.launch().iter().map(|visit| (&*visit.real, visit.size().tokens));
        let listed = self.listed_at_launch.iter().map(|(path, entry)| (*path, entry.size().tokens));
        files.chain(listed).filter(|(path, _)| self.model.project().contains(path)).map(|(_, tokens)| tokens).sum()
    }

    pub fn status(&self, path: &'a Path) -> Status<'a> {
        let (model, at_launch) = (self.model, self.listed_at_launch.get(path).copied());
        let visit = model.loading(path);
        let listed = at_launch.cloned().or_else(|| model.loader.listed_on_read(model.offer_of(path)?));
        let stage = match visit.map(When::of) {
            Some(When::Launch) => Some(Stage::Launch),
            Some(When::Nested(_)) => Some(Stage::Nested),
            Some(When::Pattern { .. }) => Some(Stage::Pattern),
            None if listed.is_some() => Some(Stage::Offered),
            None if model.project().tree.has_real_file(path) => Some(Stage::Never),
            None => None,
        };
        let cost = |visit: Option<&Visit>, listed: Option<&Listed>| {
            visit.map_or(0, |it| it.size().tokens) + listed.map_or(0, |it| it.size().tokens)
        };
        let tokens = cost(visit, listed.as_ref());
        let launch_tokens = cost(visit.filter(|visit| visit.loads_at_launch()), at_launch);
        Status { model, path, stage, visit, listed, tokens, launch_tokens }
    }
}

impl<'a> Status<'a> {
    /// Whether it loads, or Claude is told of it.
    pub fn is_active(&self) -> bool {
        !matches!(self.stage, None | Some(Stage::Never))
    }

    /// What it is as a skill, a command or a subagent, unless its text loads as well.
    pub fn offer(&self) -> Option<&'a Offer> {
        if self.visit.is_some() { None } else { self.model.offer_of(self.path) }
    }

    pub fn noun(&self) -> &'static str {
        self.offer().map_or("instructions", |offer| offer.kind.noun())
    }

    /// Each way in which it loads or is offered, the soonest first.
    pub fn whens(&self) -> Vec<When> {
        if self.visit.is_none() {
            return self.listed.iter().filter_map(|it| it.offer.outcome.clone().ok()).collect();
        }
        self.model.visits_of(self.path).filter(|visit| visit.loads()).map(When::of).collect()
    }

    pub fn is_scoped(&self) -> bool {
        matches!(self.whens().first(), Some(When::Pattern { .. }))
    }

    /// Its patterns as they are written, if they scope it.
    pub fn patterns(&self) -> Vec<&'a str> {
        let of_offer = || self.offer()?.source.as_ref()?.frontmatter()?.scope();
        let paths: Option<&Paths> =
            if self.is_scoped() { self.visit.map_or_else(of_offer, Visit::paths) } else { None };
        paths.into_iter().flat_map(|paths| &paths.patterns).map(|pattern| pattern.text.as_str()).collect()
    }

    pub fn matches_nothing(&self) -> bool {
        self.coverage().is_some_and(|coverage| coverage.first(1).is_empty())
    }

    /// `None` if it loads whatever its patterns are.
    pub fn file_count(&self) -> Option<usize> {
        if self.is_active() { Some(self.coverage()?.count()) } else { Some(0) }
    }

    pub fn first_files(&self, most: usize) -> Vec<PathBuf> {
        self.coverage().map_or_else(Vec::new, |coverage| coverage.first(most))
    }

    fn coverage(&self) -> Option<Coverage<'a>> {
        if !self.is_scoped() {
            return None;
        }
        Coverage::of(&Document::open(self.model, self.path)?).filter(Coverage::is_partial)
    }
}
