//! Diagnostics that have one cause, which text output shows as one finding.

use rustc_hash::FxHashMap;

use crate::checks::fix::Applicability;
use crate::checks::{Diagnostic, Report};
use crate::cli::invocation::Invocation;
use crate::text::lines::LineIndex;
use crate::text::wording::{count, printable};

/// Fewer are quicker to read one by one.
const FEWEST_FOLDED: usize = 3;

#[derive(Clone, Copy)]
pub struct Located<'a> {
    pub report: &'a Report,
    pub diagnostic: &'a Diagnostic,
    pub line: usize,
    pub column: usize,
}

pub struct CauseGroup<'a> {
    pub first: Located<'a>,
    others: Vec<Located<'a>>,
}

/// In the order of their first diagnostics. Where a check names no cause, the same message shows one.
pub fn by_cause(reports: &[Report]) -> Vec<CauseGroup<'_>> {
    let all: Vec<Located<'_>> = reports
        .iter()
        .filter(|it| !it.diagnostics.is_empty())
        .flat_map(located)
        .collect();
    let mut by_key = FxHashMap::<_, Vec<Located<'_>>>::default();
    for it in &all {
        by_key.entry(key(it.diagnostic)).or_default().push(*it);
    }
    let mut groups = Vec::new();
    for first in all {
        let others = match by_key.get(&key(first.diagnostic)).map(Vec::len) {
            None => continue,
            Some(..FEWEST_FOLDED) => Vec::new(),
            Some(_) => by_key
                .remove(&key(first.diagnostic))
                .unwrap_or_default()
                .split_off(1),
        };
        groups.push(CauseGroup { first, others });
    }
    groups
}

fn key(diagnostic: &Diagnostic) -> (&'static str, &'static str, &str) {
    let cause = diagnostic.cause.as_ref().unwrap_or(&diagnostic.message);
    (diagnostic.code, diagnostic.level.name(), cause)
}

fn located(report: &Report) -> impl Iterator<Item = Located<'_>> {
    let index = LineIndex::new(report.text());
    report.diagnostics.iter().map(move |diagnostic| {
        let (line, column) = index.line_and_column(diagnostic.span.start);
        Located {
            report,
            diagnostic,
            line,
            column,
        }
    })
}

impl CauseGroup<'_> {
    /// The best that any of them has.
    pub fn fixability(&self) -> Option<Applicability> {
        self.others
            .iter()
            .chain([&self.first])
            .filter_map(|it| it.diagnostic.fixability())
            .max()
    }

    /// A line for each file.
    pub fn other_places(&self, invocation: &Invocation) -> Option<String> {
        if self.others.is_empty() {
            return None;
        }
        let cause = self
            .first
            .diagnostic
            .cause
            .as_ref()
            .map(|it| format!(", {it}"));
        let places = count(self.others.len(), "more place");
        let mut note = format!("{places} with this cause{}:", cause.unwrap_or_default());
        for in_file in self
            .others
            .chunk_by(|one, other| one.report.path == other.report.path)
        {
            let mut lines: Vec<String> = in_file.iter().map(|it| it.line.to_string()).collect();
            lines.dedup();
            let name = printable(&invocation.show(&in_file[0].report.path));
            note += &format!("\n{name}:{}", lines.join(", "));
        }
        Some(note)
    }
}
