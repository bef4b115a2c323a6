//! Ends a message with the fix that it advises, if the proof accepts that, and else with what the proof objects to.

use super::proof::{self, Proposal};
use crate::checks::Report;
use crate::files::Moves;
use crate::model::Model;
use crate::syntax::credentials;

/// A message that these do not come to gives no advice.
const MOST_PROOFS: usize = 32;
/// A proof takes time by the square of the files that it changes.
const MOST_PROPOSALS: usize = 256;

pub fn add(model: &Model, reports: &mut [Report]) {
    let mut places = Vec::new();
    let mut proposals = Vec::new();
    for (file, report) in reports.iter().enumerate() {
        for (index, diagnostic) in report.diagnostics.iter().enumerate() {
            let (Some(advice), Some(fix)) = (&diagnostic.advice, diagnostic.fixes.first()) else {
                continue;
            };
            // Only the index can tell that nothing else names a file.
            if model.project().index().is_some() || Moves::among(&fix.changes).0.is_empty() {
                places.push((file, index, advice.clone()));
                proposals.push(Proposal {
                    holder: &report.path,
                    fix,
                    mends: Some(diagnostic.code),
                });
            }
        }
    }
    for ((file, index, advice), verdict) in places.into_iter().zip(verdicts(model, &proposals)) {
        let sentence = match verdict {
            AdviceVerdict::Accepted => format!(" {advice}."),
            AdviceVerdict::Refused(objection) => {
                format!(" No fix is offered: once mended, {objection}")
            }
            AdviceVerdict::Untried => continue,
        };
        reports[file].diagnostics[index].message += &credentials::masked(&sentence);
    }
}

#[derive(Clone)]
enum AdviceVerdict {
    Accepted,
    Refused(String),
    Untried,
}

/// Most pass together. A batch that does not is tried by halves.
fn verdicts(model: &Model, proposals: &[Proposal<'_>]) -> Vec<AdviceVerdict> {
    let mut verdicts = vec![AdviceVerdict::Untried; proposals.len()];
    let mut pending =
        Vec::from_iter((!proposals.is_empty()).then_some(0..proposals.len().min(MOST_PROPOSALS)));
    for _ in 0..MOST_PROOFS {
        let Some(batch) = pending.pop() else { break };
        let middle = batch.start.midpoint(batch.end);
        match proof::prove(model, &proposals[batch.clone()]) {
            Ok(_) => verdicts[batch].fill(AdviceVerdict::Accepted),
            Err(refusal) if batch.len() == 1 => {
                verdicts[middle] = AdviceVerdict::Refused(refusal.message(model.project()))
            }
            Err(_) => pending.extend([middle..batch.end, batch.start..middle]),
        }
    }
    verdicts
}
