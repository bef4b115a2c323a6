//! Applies every fix that may be applied unasked, round after round. Each round is proved as one batch.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::proof::{Proposal, Prover, Refusal};
use crate::checks::fix::Applicability;
use crate::checks::{Fix, Report};
use crate::files::Change;
use crate::model::Model;

/// A fix can uncover the next fault, and of two that overlap, one waits for the next round.
const MOST_ROUNDS: usize = 16;
/// So few blamed candidates each get a proof of their own, since one of them may have caused the other's objection.
const MOST_TRIED_ALONE: usize = 4;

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
        let mut candidates: Vec<Proposal<'_>> = reports
            .iter()
            .flat_map(|report| proposals(report, least))
            .collect();
        candidates.retain(|candidate| accepts(candidate.fix));
        if candidates.is_empty() {
            break;
        }
        let holders: Vec<&Path> = candidates
            .iter()
            .map(|candidate| candidate.holder)
            .collect();
        let mut batch = Batch {
            prover: Prover::new(&model, &holders),
            accepted: Vec::new(),
            after: None,
        };
        // A reference is mended first, so that a rename cannot take away the file that it was meant to name.
        let (renames, others): (Vec<_>, Vec<_>) =
            candidates.iter().partition(|it| renames_a_file(it.fix));
        batch.add(&others);
        batch.add(&renames);
        let Some(after) = batch.after else { break };
        applied.extend(batch.accepted.iter().map(|it| Applied {
            path: it.holder.to_path_buf(),
            fix: it.fix.clone(),
        }));
        model = after;
    }
    (model, applied)
}

fn renames_a_file(fix: &Fix) -> bool {
    fix.changes
        .iter()
        .any(|change| matches!(change, Change::Rename(..)))
}

fn proposals(report: &Report, least: Applicability) -> impl Iterator<Item = Proposal<'_>> {
    report.diagnostics.iter().filter_map(move |diagnostic| {
        Some(Proposal {
            holder: &report.path,
            fix: diagnostic.automatic_fix(least)?,
            mends: Some(diagnostic.code),
        })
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
        if candidates.len() == 1 {
            return;
        }
        let (blamed, blameless) = self.split_by_blame(candidates, &refusal);
        if blamed.is_empty() {
            let (first, second) = candidates.split_at(candidates.len() / 2);
            self.add(first);
            self.add(second);
            return;
        }
        let expected = self.accepted.len() + blameless.len();
        self.add(&blameless);
        if blamed.len() <= MOST_TRIED_ALONE {
            blamed.chunks(1).for_each(|alone| self.add(alone));
        } else if self.accepted.len() < expected {
            // One of the others was at fault, and may have brought the blame on these.
            self.add(&blamed);
        }
    }

    /// A candidate is at fault if an objection is about a file that it loads, or about a document in which it is alone.
    fn split_by_blame(
        &self,
        candidates: &[Proposal<'a>],
        refusal: &Refusal,
    ) -> (Vec<Proposal<'a>>, Vec<Proposal<'a>>) {
        let faulty: FxHashSet<&Path> = refusal
            .objections
            .iter()
            .map(|objection| objection.file.as_path())
            .collect();
        let mut per_holder = FxHashMap::<&Path, usize>::default();
        for candidate in candidates {
            *per_holder.entry(candidate.holder).or_default() += 1;
        }
        let is_blamed = |candidate: &Proposal<'_>| {
            let is_alone = per_holder[candidate.holder] == 1;
            let subjects = candidate.subjects(&self.prover.before);
            (is_alone && faulty.contains(candidate.holder))
                || subjects.iter().any(|file| faulty.contains(&**file))
        };
        candidates.iter().copied().partition(is_blamed)
    }
}

#[cfg(test)]
mod tests {
    use crate::fixture::{Fixture, diagnose};

    /// The move would break the link in `CLAUDE.md`, which is no fault of the fix there.
    #[test]
    fn a_refused_fix_does_not_hold_back_another() {
        let fixture = Fixture::new(
            "//- CLAUDE.md\n@A.md\n\nSee [it](.claude/rule/b.md).\n//- a.md\nA.\n//- .claude/rule/b.md\nB.\n",
        );
        let output = diagnose(&fixture);
        assert!(output.contains("//- CLAUDE.md\n@a.md\n"), "{output}");
    }
}
