//! Code actions: proved fixes, "allow here", fix all, and extract section.

use std::cell::LazyCell;
use std::path::Path;
use std::sync::Arc;

use similar::TextDiff;

use crate::checks::fix::Applicability;
use crate::checks::{self, Diagnostic, Fix, Report};
use crate::files::Change;
use crate::model::{Document, Model};
use crate::refactor::extract::{self, ExtractChoice, ExtractScope, Section};
use crate::refactor::proof::{Proposal, Prover};
use crate::refactor::{advice, allow, fix_all};
use crate::syntax::Source;
use crate::text::{Edit, Span, lines};

/// Each fix takes a proof, and nobody reads a longer menu.
const MOST_DIAGNOSTICS: usize = 20;

pub const FIX_ALL_TITLE: &str = "Fix all that has one answer";

pub struct Action {
    pub title: String,
    pub changes: Vec<Change>,
    /// The diagnostic that it mends or allows, and whether it is the evident answer.
    pub answers: Option<(Diagnostic, bool)>,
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
            };
            let passes = |fix: &&Fix| {
                prover.passes(Proposal {
                    holder: &report.path,
                    fix,
                    mends: Some(diagnostic.code),
                })
            };
            fixes.extend(diagnostic.fixes.iter().filter(passes).map(action));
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

fn on_lines<'a>(report: &'a Report, span: &Span) -> impl Iterator<Item = &'a Diagnostic> {
    let lines = whole_lines(report.text(), span);
    report
        .diagnostics
        .iter()
        .filter(move |it| is_about(&it.span, &lines))
}

fn whole_lines(text: &str, span: &Span) -> Span {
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
    diagnostics.iter().any(|it| is_about(it, &lines)) || may_extract(source, span)
}

/// Extract takes a model, so it is offered only on a heading, a selection, a folder or a pattern.
pub fn may_extract(source: &Source, span: &Span) -> bool {
    is_on_section(source, span) || ExtractScope::may_be_at(source, span)
}

fn is_on_section(source: &Source, span: &Span) -> bool {
    let line = whole_lines(&source.text, span);
    let is_on_line = |title: &Span| title.start <= line.end && line.start <= title.end;
    !span.is_empty()
        || source
            .markdown()
            .headings
            .iter()
            .any(|heading| is_on_line(&heading.title))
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
    let changes = line_edits(&old.text, &new.text)
        .into_iter()
        .map(|edit| Change::Edit(real.to_path_buf(), edit));
    Some(Action {
        title: FIX_ALL_TITLE.to_owned(),
        changes: changes.collect(),
        answers: None,
    })
}

/// Edits of only the lines that differ, so that the editor keeps its cursor and marks.
fn line_edits(old: &str, new: &str) -> Vec<Edit> {
    let line_starts = |text: &str| {
        lines::spans(text, 0..text.len())
            .map(|line| line.start)
            .chain([text.len()])
            .collect::<Vec<_>>()
    };
    let old_starts = line_starts(old);
    let new_starts = line_starts(new);
    let edit = |step: &similar::DiffOp| {
        let from = step.old_range();
        let to = step.new_range();
        Edit::replace(
            old_starts[from.start]..old_starts[from.end],
            &new[new_starts[to.start]..new_starts[to.end]],
        )
    };
    TextDiff::from_lines(old, new)
        .ops()
        .iter()
        .filter(|step| step.tag() != similar::DiffTag::Equal)
        .map(edit)
        .collect()
}

/// The ways to move one section, each with its title. None of them has been proved.
pub struct Extractions<'a> {
    section: Section<'a>,
    pub choices: Vec<(String, ExtractChoice)>,
}

impl<'a> Extractions<'a> {
    pub fn at(document: &'a Document<'a>, span: &Span) -> Option<Extractions<'a>> {
        let section = Section::at(document, span)?;
        let mut choices = ExtractScope::at(document, span)
            .map(|place| extract::for_place(&section, &place))
            .unwrap_or_default();
        if is_on_section(document.source.as_ref()?, span) {
            let mut more = extract::for_section(&section);
            more.retain(|it| !choices.iter().any(|chosen| chosen.effect == it.effect));
            choices.extend(more);
        }
        let choices = choices
            .into_iter()
            .map(|choice| (choice.title(&section), choice))
            .collect();
        Some(Extractions { section, choices })
    }

    /// Those that pass the proof.
    pub fn proved(&self, model: &Arc<Model>) -> Vec<Action> {
        let prover = LazyCell::new(|| Prover::new(model, &[&self.section.document.real]));
        let action = |(title, choice): &(String, ExtractChoice)| {
            let changes = extract::changes(&prover, &self.section, choice).ok()?;
            Some(Action {
                title: title.clone(),
                changes,
                answers: None,
            })
        };
        self.choices.iter().filter_map(action).collect()
    }

    /// The changes, or why the proof refuses them. `None` if no choice has this title any more.
    pub fn prove(&self, model: &Arc<Model>, title: &str) -> Option<Result<Vec<Change>, String>> {
        let (_, choice) = self.choices.iter().find(|(own, _)| own == title)?;
        Some(extract::changes(
            &Prover::new(model, &[&self.section.document.real]),
            &self.section,
            choice,
        ))
    }
}
