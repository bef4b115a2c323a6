//! Applies every fix that may be applied unasked, round after round. Each round is proved as one batch.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::proof::{Proposal, Prover, Refusal};
use crate::checks::Report;
use crate::checks::fix::{Applicability, Fix};
use crate::loader::model::Model;

/// A fix can uncover the next fault, and of two that overlap, one waits for the next round.
const MOST_ROUNDS: usize = 16;

pub struct Applied {
    pub path: PathBuf,
    pub fix: Fix,
}

/// `select` gives the reports to work on, for each new state of the project. `least` is the lowest applicability taken.
pub fn fix_all(
    mut model: Arc<Model>,
    select: impl Fn(&Model) -> Vec<Report>,
    least: Applicability,
    accepts: impl Fn(&Fix) -> bool,
) -> (Arc<Model>, Vec<Applied>) {
    let mut applied = Vec::new();
    for _ in 0..MOST_ROUNDS {
        let reports = select(&model);
        let mut candidates: Vec<Proposal<'_>> = reports.iter().flat_map(|report| proposals(report, least)).collect();
        candidates.retain(|candidate| accepts(candidate.fix));
        if candidates.is_empty() {
            break;
        }
        let holders: Vec<&Path> = candidates.iter().map(|candidate| candidate.holder).collect();
        let mut batch = Batch { prover: Prover::new(&model, &holders), accepted: Vec::new(), after: None };
        batch.add(&candidates);
        let Some(after) = batch.after else { break };
        applied.extend(batch.accepted.iter().map(|it| Applied { path: it.holder.to_path_buf(), fix: it.fix.clone() }));
        model = after;
    }
    (model, applied)
}

fn proposals(report: &Report, least: Applicability) -> impl Iterator<Item = Proposal<'_>> {
    report.diagnostics.iter().filter_map(move |diagnostic| {
        Some(Proposal { holder: &report.path, fix: diagnostic.automatic_fix(least)?, mends: Some(diagnostic.code) })
    })
}

struct Batch<'a> {
    prover: Prover,
    accepted: Vec<Proposal<'a>>,
    /// The model after the accepted proposals.
    after: Option<Arc<Model>>,
}

impl<'a> Batch<'a> {
    /// Accepts as many as pass together. A refusal that shows whose fault it is costs one more proof, however many are
    /// at fault; any other is narrowed down by halves.
    fn add(&mut self, candidates: &[Proposal<'a>]) {
        if candidates.is_empty() {
            return;
        }
        let all = [&self.accepted, candidates].concat();
        let refusal = match self.prover.prove(&all) {
            Ok(proved) => {
                (self.accepted, self.after) = (all, Some(proved.after));
                return;
            }
            Err(refusal) => refusal,
        };
        let blameless = self.blameless(candidates, &refusal);
        if blameless.len() < candidates.len() {
            self.add(&blameless);
        } else if candidates.len() > 1 {
            let (first, second) = candidates.split_at(candidates.len() / 2);
            self.add(first);
            self.add(second);
        }
    }

    /// A candidate is at fault if an objection is about a file that it loads, or about a document in which it is alone.
    fn blameless(&self, candidates: &[Proposal<'a>], refusal: &Refusal) -> Vec<Proposal<'a>> {
        let faulty: FxHashSet<&Path> = refusal.objections.iter().map(|objection| objection.file.as_path()).collect();
        let mut per_holder = FxHashMap::<&Path, usize>::default();
        for candidate in candidates {
            *per_holder.entry(candidate.holder).or_default() += 1;
        }
        let is_blamed = |candidate: &Proposal<'_>| {
            let is_alone = per_holder[candidate.holder] == 1;
            let subjects = candidate.subjects(&self.prover.before);
            (is_alone && faulty.contains(candidate.holder)) || subjects.iter().any(|file| faulty.contains(&**file))
        };
        candidates.iter().copied().filter(|candidate| !is_blamed(candidate)).collect()
    }
}
