//! Code actions that mend: proved fixes, "allow here", fix all, and an entry of `permissions.deny`.

use std::cell::LazyCell;
use std::path::Path;
use std::sync::Arc;

use super::{extractions, prompts};
use crate::checks::fix::Applicability;
use crate::checks::settings::deny;
use crate::checks::{self, Diagnostic, Fix, Report};
use crate::files::Change;
use crate::model::{Document, Model};
use crate::refactor::proof::{Proposal, Prover};
use crate::refactor::{advice, allow, fix_all};
use crate::syntax::Source;
use crate::text::{Span, lines};

/// Each fix takes a proof, and nobody reads a longer menu.
const MOST_DIAGNOSTICS: usize = 20;

pub const FIX_ALL_TITLE: &str = "Fix all that has one answer";

pub struct Action {
    pub title: String,
    pub changes: Vec<Change>,
    /// The diagnostic that it mends or allows, and whether it is the evident answer.
    pub answers: Option<(Diagnostic, bool)>,
    /// Why it cannot be applied. It is shown so that nobody makes the edit by hand.
    pub refusal: Option<String>,
}

impl Action {
    pub fn new(title: impl Into<String>, changes: Vec<Change>) -> Action {
        Action {
            title: title.into(),
            changes,
            answers: None,
            refusal: None,
        }
    }
}

/// For the diagnostics on the lines of `span`. `names` are the file's real path and the link that it is open under.
pub fn quick_fixes(model: &Arc<Model>, names: &[&Path], span: &Span) -> Vec<Action> {
    let prover = LazyCell::new(|| Prover::new(model, names));
    let mut fixes = Vec::new();
    let mut allows = Vec::new();
    let mut reports: Vec<Report> = names
        .iter()
        .filter_map(|name| checks::check(model, name))
        .collect();
    advice::add(model, &mut reports);
    for report in reports {
        for diagnostic in on_lines(&report, span).take(MOST_DIAGNOSTICS) {
            let action = |fix: &Fix| Action {
                title: fix.title.clone(),
                changes: fix.changes.clone(),
                answers: Some((diagnostic.clone(), fix.is_safe())),
                refusal: None,
            };
            for fix in &diagnostic.fixes {
                let proposal = Proposal {
                    holder: &report.path,
                    fix,
                    mends: Some(diagnostic.code),
                };
                let refusal = prover.prove(&[proposal]).err();
                let refusal = refusal.map(|it| it.message(model.project()));
                fixes.push(Action {
                    refusal,
                    ..action(fix)
                });
            }
            allows.extend(
                allow::fix(&prover, &report.path, diagnostic)
                    .as_ref()
                    .map(action),
            );
        }
    }
    allows.dedup_by(|one, other| one.changes == other.changes);
    fixes.into_iter().chain(allows).collect()
}

pub(super) fn on_lines<'a>(
    report: &'a Report,
    span: &Span,
) -> impl Iterator<Item = &'a Diagnostic> {
    let lines = whole_lines(report.text(), span);
    report
        .diagnostics
        .iter()
        .filter(move |it| is_about(&it.span, &lines))
}

pub(super) fn whole_lines(text: &str, span: &Span) -> Span {
    let line = |offset: usize| lines::line_at(text, text.floor_char_boundary(offset));
    line(span.start).start..line(span.end).end
}

/// A diagnostic with an empty span at the start is about the whole file.
fn is_about(diagnostic: &Span, lines: &Span) -> bool {
    diagnostic.start <= lines.end && (lines.start <= diagnostic.end || diagnostic.end == 0)
}

/// Whether `span` can have any action but fix all. It takes no model, since editors ask whenever the cursor moves.
pub fn may_offer(source: &Source, diagnostics: &[Span], span: &Span) -> bool {
    let lines = whole_lines(&source.text, span);
    diagnostics.iter().any(|it| is_about(it, &lines))
        || extractions::may_be_at(source, span)
        || prompts::is_at_top(source, span)
        || code_span_at(source, span).is_some()
}

/// Whether fix all takes changes like these.
pub fn edits_only(real: &Path, changes: &[Change]) -> bool {
    changes
        .iter()
        .all(|it| matches!(it, Change::Edit(path, _) if path == real))
}

/// Every safe fix that changes only this file's text, since editors run this on save.
pub fn fix_all(model: &Arc<Model>, real: &Path) -> Option<Action> {
    let is_local = |fix: &Fix| edits_only(real, &fix.changes);
    let select = |model: &Model| checks::check(model, real).into_iter().collect();
    let (fixed, applied) = fix_all::fix_all(model.clone(), select, Applicability::Safe, is_local);
    if applied.is_empty() {
        return None;
    }
    let old = model.project().tree.source(real)?;
    let new = fixed.project().tree.source(real)?;
    let changes = lines::edits_between(&old.text, &new.text)
        .into_iter()
        .map(|edit| Change::Edit(real.to_path_buf(), edit));
    Some(Action::new(FIX_ALL_TITLE, changes.collect()))
}

/// The entries that would have Claude Code refuse the path or the command in the backticks at the cursor, each with
/// its title. A single word may be anything, so it is taken for a command only if a person has asked for actions.
pub fn denials(document: &Document<'_>, span: &Span, is_asked: bool) -> Vec<(String, String)> {
    let source = document
        .source
        .as_ref()
        .filter(|_| document.prose().is_some());
    let Some(written) = source.and_then(|it| code_span_at(it, span)) else {
        return Vec::new();
    };
    let of_path = ["Edit", "Read"].map(|tool| deny::path_entry(document, written, tool));
    let may_be_command = is_asked || document.text()[written.clone()].contains(' ');
    let of_command = deny::command_entry(document, written).filter(|_| may_be_command);
    let entries = of_path.into_iter().flatten().chain(of_command);
    entries
        .filter_map(|entry| Some((deny::fix(document, &entry)?.title, entry)))
        .collect()
}

/// The changes that add the entry, or why the proof refuses them.
pub fn deny(
    model: &Arc<Model>,
    document: &Document<'_>,
    entry: &str,
) -> Option<Result<Vec<Change>, String>> {
    let fix = deny::fix(document, entry)?;
    let prover = Prover::new(model, &[&document.real]);
    Some(prover.refactoring(&document.real, fix).map(|it| it.changes))
}

fn code_span_at<'a>(source: &'a Source, span: &Span) -> Option<&'a Span> {
    let all = &source.markdown().code_spans;
    let next = all.get(all.partition_point(|it| it.end < span.end))?;
    (next.start <= span.start).then_some(next)
}
