//! Code actions: proved fixes, "allow here", fix all, and extract section.

use std::path::Path;
use std::sync::Arc;

use similar::TextDiff;

use crate::checks::fix::Fix;
use crate::checks::{self, Diagnostic};
use crate::loader::document::Document;
use crate::loader::model::Model;
use crate::refactor::{allow, extract, fix_all, proof};
use crate::syntax::{Edit, Span, lines};
use crate::workspace::change::Change;

/// Each fix takes a proof, and nobody reads a longer menu.
const MOST_DIAGNOSTICS: usize = 20;

pub struct Action {
    pub title: String,
    pub changes: Vec<Change>,
    /// The diagnostic that it mends or allows, and whether it is the evident answer.
    pub answers: Option<(Diagnostic, bool)>,
}

/// For the diagnostics on the lines of `span`. `names` are the file's real path and the link that it is open under.
pub fn quick_fixes(model: &Arc<Model>, names: &[&Path], span: &Span) -> Vec<Action> {
    let (mut fixes, mut allows) = (Vec::new(), Vec::new());
    for report in names.iter().filter_map(|name| checks::check(model, name)) {
        let text = report.text();
        let line = |offset: usize| lines::line_at(text, text.floor_char_boundary(offset));
        let (start, end) = (line(span.start).start, line(span.end).end);
        let near =
            report.diagnostics.iter().filter(|it| it.span.start <= end && (start <= it.span.end || it.span.end == 0));
        for diagnostic in near.take(MOST_DIAGNOSTICS) {
            let action = |fix: &Fix| Action {
                title: fix.title.clone(),
                changes: fix.changes.clone(),
                answers: Some((diagnostic.clone(), fix.is_certain)),
            };
            fixes.extend(
                diagnostic
                    .fixes
                    .iter()
                    .filter(|it| proof::prove(model, &report.path, &[(diagnostic, it)]).is_some())
                    .map(action),
            );
            allows.extend(allow::fix(model, &report.path, diagnostic).as_ref().map(action));
        }
    }
    allows.dedup_by(|one, other| one.changes == other.changes);
    fixes.into_iter().chain(allows).collect()
}

/// Every certain fix that changes only this file's text, since editors run this on save.
pub fn fix_all(model: &Arc<Model>, real: &Path) -> Option<Action> {
    let is_local = |fix: &Fix| fix.changes.iter().all(|it| matches!(it, Change::Edit(path, _) if path == real));
    let (fixed, _) =
        fix_all::fix_all(model.clone(), |model| checks::check(model, real).into_iter().collect(), is_local);
    let (old, new) = (model.project().tree.source(real)?, fixed.project().tree.source(real)?);
    let starts =
        |text: &str| lines::spans(text, 0..text.len()).map(|line| line.start).chain([text.len()]).collect::<Vec<_>>();
    let (old_starts, new_starts) = (starts(&old.text), starts(&new.text));
    let diff = TextDiff::from_lines(old.text.as_str(), new.text.as_str());
    let edit = |step: &similar::DiffOp| {
        let (from, to) = (step.old_range(), step.new_range());
        Edit::replace(old_starts[from.start]..old_starts[from.end], &new.text[new_starts[to.start]..new_starts[to.end]])
    };
    let steps = diff.ops().iter().filter(|step| step.tag() != similar::DiffTag::Equal);
    let changes: Vec<Change> = steps.map(|step| Change::Edit(real.to_path_buf(), edit(step))).collect();
    (!changes.is_empty()).then(|| Action { title: "Fix all that has one answer".to_owned(), changes, answers: None })
}

pub fn extract_section(model: &Model, real: &Path, offset: usize) -> Option<Action> {
    let (title, changes) = extract::extract(&Document::open(model, real)?, offset)?;
    Some(Action { title, changes, answers: None })
}
