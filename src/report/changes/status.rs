//! How one file loads or is offered on one side of a change, and what it costs there.

use std::path::{Path, PathBuf};

use serde::Serialize;

use crate::model::offers::listing::Listed;
use crate::model::{Delivery, Model, Offer, Visit, When};
use crate::report::coverage::Coverage;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Stage {
    Launch,
    Nested,
    Pattern,
    Offered,
    Never,
}

pub(super) struct Status<'a> {
    pub model: &'a Model,
    pub path: &'a Path,
    /// Those that Claude gets unasked.
    deliveries: Vec<Delivery<'a>>,
    /// The visit that loads it soonest.
    pub visit: Option<&'a Visit>,
}

impl<'a> Status<'a> {
    pub fn new(model: &'a Model, path: &'a Path, all: &[Delivery<'a>]) -> Status<'a> {
        let deliveries = all.iter().filter(|it| it.is_unasked()).cloned().collect();
        Status {
            model,
            path,
            deliveries,
            visit: all.first().and_then(Delivery::visit),
        }
    }

    /// `None` if the file is not there.
    pub fn stage(&self) -> Option<Stage> {
        Some(match self.deliveries.first().map(|it| &it.when) {
            Some(_) if self.visit.is_none() => Stage::Offered,
            Some(When::Nested(_)) => Stage::Nested,
            Some(When::Pattern { .. }) => Stage::Pattern,
            Some(_) => Stage::Launch,
            None if self.model.project().tree.has_real_file(self.path) => Stage::Never,
            None => return None,
        })
    }

    /// Whether it loads, or Claude is told of it.
    pub fn is_active(&self) -> bool {
        !self.deliveries.is_empty()
    }

    pub fn listed(&self) -> Option<&Listed> {
        self.deliveries.iter().find_map(Delivery::listed)
    }

    pub fn tokens(&self) -> usize {
        self.visit.map_or(0, |it| it.size().tokens) + self.listed().map_or(0, |it| it.size().tokens)
    }

    pub fn launch_tokens(&self) -> usize {
        Delivery::launch_tokens(&self.deliveries)
    }

    /// What it is as a skill, a command or a subagent, unless its text loads as well.
    pub fn offer(&self) -> Option<&'a Offer> {
        if self.visit.is_some() {
            None
        } else {
            self.model.offer_of(self.path)
        }
    }

    pub fn noun(&self) -> &'static str {
        self.offer()
            .map_or("instructions", |offer| offer.kind.noun())
    }

    /// Each way in which it loads or, failing that, is offered, the soonest first.
    pub fn whens(&self) -> Vec<When> {
        self.deliveries
            .iter()
            .filter(|it| it.visit().is_some() == self.visit.is_some())
            .map(|it| it.when.clone())
            .collect()
    }

    pub fn is_scoped(&self) -> bool {
        matches!(self.whens().first(), Some(When::Pattern { .. }))
    }

    /// Its patterns as they are written, if they scope it.
    pub fn patterns(&self) -> Vec<&'a str> {
        let paths = self
            .deliveries
            .first()
            .filter(|_| self.is_scoped())
            .and_then(|it| it.source()?.frontmatter()?.scope());
        paths
            .into_iter()
            .flat_map(|paths| &paths.patterns)
            .map(|pattern| pattern.text.as_str())
            .collect()
    }

    pub fn matches_nothing(&self) -> bool {
        self.coverage()
            .is_some_and(|coverage| coverage.first(1).is_empty())
    }

    /// `None` if it loads whatever its patterns are.
    pub fn file_count(&self) -> Option<usize> {
        if self.is_active() {
            Some(self.coverage()?.count())
        } else {
            Some(0)
        }
    }

    pub fn first_files(&self, most: usize) -> Vec<PathBuf> {
        self.coverage()
            .map_or_else(Vec::new, |coverage| coverage.first(most))
    }

    fn coverage(&self) -> Option<Coverage<'a>> {
        if !self.is_scoped() {
            return None;
        }
        Some(Coverage::of_deliveries(
            self.model.project(),
            &self.deliveries,
        ))
        .filter(Coverage::is_partial)
    }
}
