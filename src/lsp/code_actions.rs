//! Code actions. Editors ask whenever the cursor moves, so what is costly waits until it is picked.

use std::hash::BuildHasher;
use std::path::Path;

use rustc_hash::FxBuildHasher;
use serde::{Deserialize, Serialize};
use tower_lsp::lsp_types::*;

use super::connection::Connection;
use super::convert::Positions;
use super::question::{Question, non_empty};
use crate::ide::actions::{self, Action, Extractions};
use crate::model::Document;
use crate::text::Span;

pub const FIX_ALL: &str = "source.fixAll.claude-md-lsp";
const QUICK_FIX: &str = "quickfix";
const EXTRACT: &str = "refactor.extract";

/// The `data` of an action that has no edit yet.
#[derive(Deserialize, Serialize)]
pub struct Deferred {
    pub uri: Url,
    /// Of the text for which it was offered. It is no number, which a client might round.
    digest: String,
    /// `None` for fix all.
    extraction: Option<DeferredExtraction>,
}

#[derive(Deserialize, Serialize)]
struct DeferredExtraction {
    span: Span,
    /// It states the effect, so a choice with another title is not the one that was picked.
    title: String,
}

/// Whether the answer is known to be empty, without a model or a look at the disk.
pub fn has_none(connection: &Connection, name: &Path, params: &CodeActionParams) -> bool {
    if !connection.client.takes_code_actions {
        return true;
    }
    if asks_for_fix_all(&params.context) {
        return false;
    }
    let Some((source, diagnostics)) = connection.session.settled_diagnostics(name) else {
        return false;
    };
    let span = Positions::new(&source.text, connection.client.encoding, true).span(params.range);
    !actions::may_offer(&source, &diagnostics, &span)
}

pub fn offer(question: &Question<'_>, params: &CodeActionParams) -> Option<CodeActionResponse> {
    question.about(|document, positions| {
        let model = question.model;
        let span = positions.span(params.range);
        let context = &params.context;
        let link = model.project().tree.in_real_folder(question.name);
        let mut names = vec![question.real.as_path(), &link];
        names.dedup();
        let convert = |kind, action| convert(question, positions, kind, action);

        let fixes = if is_wanted(context, QUICK_FIX) {
            actions::quick_fixes(model, &names, &span)
        } else {
            Vec::new()
        };
        let is_part_of_fix_all = |it: &Action| {
            matches!(it.answers, Some((_, true))) && actions::edits_only(document.path, &it.changes)
        };
        // Unasked, fix all is offered only beside one of its fixes, and not on every line of the file.
        let suggests_fix_all = context.only.is_none() && fixes.iter().any(is_part_of_fix_all);
        let mut offers: Vec<CodeAction> = fixes
            .into_iter()
            .filter_map(|it| convert(QUICK_FIX, it))
            .collect();

        let may_extract = document
            .source
            .as_ref()
            .is_some_and(|source| actions::may_extract(source, &span));
        if is_wanted(context, EXTRACT) && may_extract && question.connection.client.creates_files {
            offers.extend(extractions(
                question,
                positions,
                &params.text_document.uri,
                document,
                &span,
            ));
        }
        if suggests_fix_all && question.connection.client.resolves_edits {
            offers.push(deferred(&params.text_document.uri, document, None));
        } else if suggests_fix_all || asks_for_fix_all(context) {
            offers
                .extend(actions::fix_all(model, document.path).and_then(|it| convert(FIX_ALL, it)));
        }
        non_empty(
            offers
                .into_iter()
                .map(CodeActionOrCommand::CodeAction)
                .collect(),
        )
    })
}

/// Each takes a proof, which waits until it is picked if the client allows that.
fn extractions(
    question: &Question<'_>,
    positions: &Positions<'_>,
    uri: &Url,
    document: &Document<'_>,
    span: &Span,
) -> Vec<CodeAction> {
    let Some(found) = Extractions::at(document, span) else {
        return Vec::new();
    };
    if question.connection.client.resolves_edits {
        let defer = |(title, _)| {
            deferred(
                uri,
                document,
                Some(DeferredExtraction {
                    span: span.clone(),
                    title,
                }),
            )
        };
        return found.choices.into_iter().map(defer).collect();
    }
    found
        .proved(question.model)
        .into_iter()
        .filter_map(|it| convert(question, positions, EXTRACT, it))
        .collect()
}

/// The edit of a deferred action, or why it is refused. `None` if it is out of date.
pub fn resolve(
    question: &Question<'_>,
    deferred: &Deferred,
) -> Option<Result<WorkspaceEdit, String>> {
    question.about(|document, _| {
        if digest(document) != deferred.digest {
            return None;
        }
        let changes = match &deferred.extraction {
            Some(it) => Extractions::at(
                document,
                document.text().get(it.span.clone()).and(Some(&it.span))?,
            )?
            .prove(question.model, &it.title)?,
            None => Ok(actions::fix_all(question.model, document.path)
                .map(|it| it.changes)
                .unwrap_or_default()),
        };
        changes.map(|changes| question.edit(&changes)).transpose()
    })
}

fn is_wanted(context: &CodeActionContext, kind: &str) -> bool {
    let covers =
        |wanted: &CodeActionKind| format!("{kind}.").starts_with(&format!("{}.", wanted.as_str()));
    context
        .only
        .as_ref()
        .is_none_or(|only| only.iter().any(covers))
}

/// As an editor does on save, when it goes on to apply the edit at once.
fn asks_for_fix_all(context: &CodeActionContext) -> bool {
    context.only.is_some() && is_wanted(context, FIX_ALL)
}

fn convert(
    question: &Question<'_>,
    positions: &Positions<'_>,
    kind: &'static str,
    action: Action,
) -> Option<CodeAction> {
    Some(CodeAction {
        title: action.title,
        kind: Some(CodeActionKind::new(kind)),
        diagnostics: action
            .answers
            .as_ref()
            .map(|(it, _)| vec![positions.diagnostic(it)]),
        is_preferred: action.answers.map(|(_, is_safe)| is_safe),
        edit: Some(question.edit(&action.changes)?),
        ..CodeAction::default()
    })
}

fn deferred(
    uri: &Url,
    document: &Document<'_>,
    extraction: Option<DeferredExtraction>,
) -> CodeAction {
    let (title, kind) = match &extraction {
        Some(extraction) => (extraction.title.clone(), EXTRACT),
        None => (actions::FIX_ALL_TITLE.to_owned(), FIX_ALL),
    };
    CodeAction {
        title,
        kind: Some(CodeActionKind::new(kind)),
        data: serde_json::to_value(Deferred {
            uri: uri.clone(),
            digest: digest(document),
            extraction,
        })
        .ok(),
        ..CodeAction::default()
    }
}

fn digest(document: &Document<'_>) -> String {
    format!("{:x}", FxBuildHasher.hash_one(document.text()))
}
