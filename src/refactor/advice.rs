//! Ends a message with the fix that it advises, if the proof accepts that, and else with what the proof objects to.

use super::proof::{self, Proposal};
use crate::checks::Report;
use crate::checks::fix::Applicability;
use crate::checks::{Diagnostic, Fix};
use crate::files::Moves;
use crate::model::Model;
use crate::syntax::credentials;

/// A message that these do not come to gives no advice.
const MOST_PROOFS: usize = 32;
/// A proof takes time by the square of the files that it changes.
const MOST_PROPOSALS: usize = 256;

pub fn add(model: &Model, reports: &mut [Report]) {
    judge(model, reports, advised_fix);
}

/// Also proves each fix that `--fix` would take, so that a report promises none that is refused.
pub fn add_and_prove_fixes(model: &Model, reports: &mut [Report]) {
    judge(model, reports, |it| {
        advised_fix(it).or_else(|| it.automatic_fix(Applicability::Unsafe))
    });
    for report in reports
        .iter_mut()
        .filter(|it| !model.project().contains(&it.path))
    {
        report
            .diagnostics
            .iter_mut()
            .for_each(|it| it.fixes.clear());
    }
}

fn advised_fix(diagnostic: &Diagnostic) -> Option<&Fix> {
    diagnostic.advice.as_ref().and(diagnostic.fixes.first())
}

fn judge(model: &Model, reports: &mut [Report], pick: fn(&Diagnostic) -> Option<&Fix>) {
    let mut places = Vec::new();
    let mut proposals = Vec::new();
    for (file, report) in reports.iter().enumerate() {
        for (index, diagnostic) in report.diagnostics.iter().enumerate() {
            let Some(fix) = pick(diagnostic) else {
                continue;
            };
            // Only the index can tell that nothing else names a file.
            if model.project().index().is_some() || Moves::among(&fix.changes).0.is_empty() {
                places.push((file, index));
                proposals.push(Proposal {
                    holder: &report.path,
                    fix,
                    mends: Some(diagnostic.code),
                });
            }
        }
    }
    for ((file, index), verdict) in places.into_iter().zip(verdicts(model, &proposals)) {
        let diagnostic = &mut reports[file].diagnostics[index];
        let sentence = match verdict {
            AdviceVerdict::Accepted => diagnostic.advice.as_ref().map(|it| format!("{it}.")),
            AdviceVerdict::Refused(objection) => {
                let refusal = format!("No fix is offered: once mended, {objection}");
                diagnostic.refusal = Some(credentials::masked(&refusal).into_owned());
                diagnostic.advice.as_ref().map(|_| refusal)
            }
            AdviceVerdict::Untried => None,
        };
        if let Some(sentence) = sentence {
            diagnostic.message += &format!(" {}", credentials::masked(&sentence));
        }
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
