//! What history adds to the diagnostics of one file. Each finding stays with its line, while that is not edited.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::checks::{Diagnostic, Report};
use crate::syntax::{Source, credentials};
use crate::text::{Span, lines};

pub struct HistoryFindings {
    /// What the spans refer to.
    source: Arc<Source>,
    /// Faults that only history shows.
    faults: Vec<Diagnostic>,
    /// Better messages for faults that show without it.
    evidence: Vec<Diagnostic>,
}

impl HistoryFindings {
    /// `None` if history makes no difference.
    pub fn difference(with_history: Report, plain: &Report) -> Option<HistoryFindings> {
        let messages: FxHashMap<_, _> = plain
            .diagnostics
            .iter()
            .map(|it| ((it.code, it.span.start), &it.message))
            .collect();
        let mut kept = HistoryFindings {
            source: with_history.source?,
            faults: Vec::new(),
            evidence: Vec::new(),
        };
        for mut diagnostic in with_history.diagnostics {
            // Their spans would go stale. A request for code actions works them out afresh.
            diagnostic.fixes.clear();
            match messages.get(&(diagnostic.code, diagnostic.span.start)) {
                None => kept.faults.push(diagnostic),
                Some(message) if **message != diagnostic.message => kept.evidence.push(diagnostic),
                Some(_) => {}
            }
        }
        if kept.faults.is_empty() && kept.evidence.is_empty() {
            None
        } else {
            Some(kept)
        }
    }

    /// The report may be about a later text.
    pub fn add_to(&self, report: &mut Report) {
        let Some(source) = report.source.clone() else {
            return;
        };
        let old = self.source.text.as_str();
        let new = credentials::masked(&source.text);
        let old_starts = starts_by_line(old);
        let new_starts = starts_by_line(&new);
        let follow = |span: &Span| {
            let line = lines::line_at(old, span.start);
            let text = &old[line.clone()];
            let among_equals = old_starts.get(text)?.binary_search(&line.start).ok()?;
            let start = new_starts.get(text)?.get(among_equals)? + (span.start - line.start);
            let moved = start..start + span.len();
            if new.get(moved.clone()) == old.get(span.clone()) {
                Some(moved)
            } else {
                None
            }
        };
        let messages: FxHashMap<_, _> = self
            .evidence
            .iter()
            .filter_map(|it| Some(((it.code, follow(&it.span)?), &it.message)))
            .collect();
        for diagnostic in &mut report.diagnostics {
            if let Some(message) = messages.get(&(diagnostic.code, diagnostic.span.clone())) {
                diagnostic.message.clone_from(message);
            }
        }
        let faults = self.faults.iter().filter_map(|it| {
            Some(Diagnostic {
                span: follow(&it.span)?,
                ..it.clone()
            })
        });
        report.diagnostics.extend(faults);
        report.tidy();
    }
}

fn starts_by_line(text: &str) -> FxHashMap<&str, Vec<usize>> {
    let mut starts = FxHashMap::<&str, Vec<usize>>::default();
    for line in lines::spans(text, lines::start_of_text(text)..text.len()) {
        starts
            .entry(&text[line.clone()])
            .or_default()
            .push(line.start);
    }
    starts
}
