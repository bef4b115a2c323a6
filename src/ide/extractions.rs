//! Extract as code actions: for the section at the cursor, and for the heaviest ones of a file that is too long.

use std::cell::LazyCell;
use std::sync::Arc;

use super::actions::{Action, on_lines, whole_lines};
use crate::checks;
use crate::checks::size::{file_too_long, sections};
use crate::model::{Document, Model};
use crate::refactor::extract::{self, ChoiceKind, ExtractChoice, ExtractScope, Section};
use crate::refactor::proof::{Prover, Refactoring};
use crate::syntax::Source;
use crate::text::Span;

/// Extract takes a model, so it is offered only on a heading, a selection, a folder or a pattern.
pub fn may_be_at(source: &Source, span: &Span) -> bool {
    is_on_section(source, span) || ExtractScope::may_be_at(source, span)
}

pub(super) fn is_on_section(source: &Source, span: &Span) -> bool {
    let line = whole_lines(&source.text, span);
    let is_on_line = |title: &Span| title.start <= line.end && line.start <= title.end;
    !span.is_empty()
        || source
            .markdown()
            .headings
            .iter()
            .any(|heading| is_on_line(&heading.title))
}

/// The ways to move one section, each with its title. None of them has been proved.
pub struct Extractions<'a> {
    pub section: Section<'a>,
    /// Where the cursor must be to get these.
    pub span: Span,
    pub choices: Vec<(String, ExtractChoice)>,
    /// A person may type a scope as well.
    pub takes_typed_patterns: bool,
}

impl<'a> Extractions<'a> {
    pub fn near(document: &'a Document<'a>, span: &Span) -> Vec<Extractions<'a>> {
        let mut all = Vec::from_iter(Extractions::at(document, span));
        for heading in heaviest_if_too_long(document, span) {
            let Some(mut heavy) = Extractions::at(document, &(heading..heading)) else {
                continue;
            };
            let is_new_rule = |it: &ExtractChoice| !it.patterns.is_empty();
            heavy
                .choices
                .retain(|(_, it)| it.kind != ChoiceKind::Rule || is_new_rule(it));
            if !all
                .iter()
                .any(|it| it.section.extent() == heavy.section.extent())
            {
                all.push(heavy);
            }
        }
        all
    }

    pub fn at(document: &'a Document<'a>, span: &Span) -> Option<Extractions<'a>> {
        let source = document.source.as_ref().filter(|it| may_be_at(it, span))?;
        let section = Section::at(document, span)?;
        let mut choices = ExtractScope::at(document, span)
            .map(|place| extract::for_place(&section, &place))
            .unwrap_or_default();
        let is_on_section = is_on_section(source, span);
        if is_on_section {
            let mut more = extract::for_section(&section);
            more.retain(|it| !choices.iter().any(|chosen| chosen.effect == it.effect));
            choices.extend(more);
        }
        Some(Extractions {
            section,
            span: span.clone(),
            choices: choices
                .into_iter()
                .map(|it| (it.title(&section), it))
                .collect(),
            takes_typed_patterns: is_on_section && extract::takes_typed_patterns(&section),
        })
    }

    /// Those that pass the proof.
    pub fn proved(&self, model: &Arc<Model>) -> Vec<(Action, &ExtractChoice)> {
        let prover = LazyCell::new(|| Prover::new(model, &[&self.section.document.real]));
        let passing = self.choices.iter().filter_map(|(title, choice)| {
            let done = extract::changes(&prover, &self.section, choice).ok()?;
            Some((Action::new(title, done.changes), choice))
        });
        passing.collect()
    }

    /// The error is why the proof refuses it. `None` if no choice has this title any more.
    pub fn prove(&self, model: &Arc<Model>, title: &str) -> Option<Result<Refactoring, String>> {
        let (_, choice) = self.choices.iter().find(|(own, _)| own == title)?;
        let prover = Prover::new(model, &[&self.section.document.real]);
        Some(extract::changes(&prover, &self.section, choice))
    }
}

/// Where their headings start, if these lines have the diagnostic for the file itself, and not for an import.
fn heaviest_if_too_long(document: &Document<'_>, span: &Span) -> Vec<usize> {
    let is_wanted = |check: &checks::Check| check.code == file_too_long::CHECK.code;
    let report = checks::check_some(document.model, document.path, is_wanted).unwrap_or_default();
    let is_here =
        !report.diagnostics.is_empty() && on_lines(&report, span).any(|it| it.fixes.is_empty());
    let Some(markdown) = document.prose().filter(|_| is_here) else {
        return Vec::new();
    };
    let largest = sections::largest(document.text(), markdown, |size| size.tokens);
    largest
        .iter()
        .map(|(_, heading)| heading.title.start)
        .collect()
}
