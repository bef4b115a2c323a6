//! Code actions. Editors ask whenever the cursor moves, so what is costly waits until it is picked.

use std::hash::BuildHasher;
use std::path::Path;

use rustc_hash::FxBuildHasher;
use serde::{Deserialize, Serialize};
use tower_lsp::lsp_types::*;

use super::connection::Connection;
use super::convert::Positions;
use super::prompts;
use super::question::{Question, non_empty};
use crate::ide::actions::{self, Action};
use crate::ide::extractions::Extractions;
use crate::ide::prompts::Prompt;
use crate::model::Document;
use crate::refactor::extract::ExtractChoice;
use crate::text::Span;

pub const FIX_ALL: &str = "source.fixAll.claude-md-lsp";
const QUICK_FIX: &str = "quickfix";
const EXTRACT: &str = "refactor.extract";
const REWRITE: &str = "refactor.rewrite";
/// It mends nothing, and unlike a refactoring it changes what Claude may do.
pub const DENY: &str = "permissions.deny";
pub const OUT_OF_DATE: &str =
    "The file has changed since this action was offered. Ask for it again.";

/// The `data` of an action that has no edit yet.
#[derive(Deserialize, Serialize)]
pub struct Deferred {
    pub uri: Url,
    /// Of the text for which it was offered. It is no number, which a client might round.
    digest: String,
    work: DeferredWork,
}

#[derive(Deserialize, Serialize)]
enum DeferredWork {
    FixAll,
    /// The title states the effect, so a choice with another one is not the one that was picked.
    Extraction {
        span: Span,
        title: String,
    },
    /// An entry of `permissions.deny`.
    Denial(String),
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
        let client = &question.connection.client;
        let uri = &params.text_document.uri;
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
            matches!(it.answers, Some((_, true)))
                && it.refusal.is_none()
                && actions::edits_only(document.path, &it.changes)
        };
        // Unasked, fix all is offered only beside one of its fixes, and not on every line of the file.
        let suggests_fix_all = context.only.is_none() && fixes.iter().any(is_part_of_fix_all);
        let mut offers: Vec<CodeAction> = fixes
            .into_iter()
            .filter_map(|it| convert(QUICK_FIX, it))
            .collect();

        if is_wanted(context, EXTRACT) && client.creates_files {
            for found in Extractions::near(document, &span) {
                offers.extend(extractions(question, positions, uri, &found));
            }
        }
        if is_wanted(context, REWRITE) {
            let prompt = Prompt::for_rule(document, &span).filter(|_| client.prompts_for_paths);
            offers.extend(prompt.map(|it| prompts::action(uri, document, it)));
        }
        if is_wanted(context, DENY) {
            let is_asked = context.trigger_kind != Some(CodeActionTriggerKind::AUTOMATIC);
            for (title, entry) in actions::denials(document, &span, is_asked) {
                if offers.iter().any(|it| it.title == title) {
                    continue;
                }
                if client.resolves_edits {
                    offers.push(deferred(uri, document, title, DeferredWork::Denial(entry)));
                } else if let Some(Ok(changes)) = actions::deny(model, document, &entry) {
                    offers.extend(convert(DENY, Action::new(title, changes)));
                }
            }
        }
        if suggests_fix_all && client.resolves_edits {
            offers.push(deferred(
                uri,
                document,
                actions::FIX_ALL_TITLE.to_owned(),
                DeferredWork::FixAll,
            ));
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
    found: &Extractions<'_>,
) -> Vec<CodeAction> {
    let client = &question.connection.client;
    let document = found.section.document;
    let prompt = Prompt::for_section(found).filter(|_| client.prompts_for_paths);
    let mut offers = Vec::from_iter(prompt.map(|it| prompts::action(uri, document, it)));
    let saving = |action: CodeAction, choice: &ExtractChoice| CodeAction {
        command: prompts::save_together(question, &choice.to),
        ..action
    };
    if client.resolves_edits {
        for (title, choice) in &found.choices {
            let work = DeferredWork::Extraction {
                span: found.span.clone(),
                title: title.clone(),
            };
            offers.push(saving(deferred(uri, document, title.clone(), work), choice));
        }
        return offers;
    }
    for (action, choice) in found.proved(question.model) {
        offers.extend(convert(question, positions, EXTRACT, action).map(|it| saving(it, choice)));
    }
    offers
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
        let changes = match &deferred.work {
            DeferredWork::FixAll => {
                let action = actions::fix_all(question.model, document.path);
                Ok(action.map(|it| it.changes).unwrap_or_default())
            }
            DeferredWork::Extraction { span, title } => {
                document.text().get(span.clone())?;
                Extractions::at(document, span)?
                    .prove(question.model, title)?
                    .map(|it| it.changes)
            }
            DeferredWork::Denial(entry) => actions::deny(question.model, document, entry)?,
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
    let offer = CodeAction {
        title: action.title,
        kind: Some(CodeActionKind::new(kind)),
        diagnostics: action
            .answers
            .as_ref()
            .map(|(it, _)| vec![positions.diagnostic(it)]),
        ..CodeAction::default()
    };
    if let Some(reason) = action.refusal {
        let disabled = Some(CodeActionDisabled { reason });
        return question
            .connection
            .client
            .shows_disabled_actions
            .then_some(CodeAction { disabled, ..offer });
    }
    Some(CodeAction {
        is_preferred: action.answers.map(|(_, is_safe)| is_safe),
        edit: Some(question.edit(&action.changes)?),
        ..offer
    })
}

fn deferred(uri: &Url, document: &Document<'_>, title: String, work: DeferredWork) -> CodeAction {
    let kind = match work {
        DeferredWork::FixAll => FIX_ALL,
        DeferredWork::Extraction { .. } => EXTRACT,
        DeferredWork::Denial(_) => DENY,
    };
    let data = Deferred {
        uri: uri.clone(),
        digest: digest(document),
        work,
    };
    CodeAction {
        title,
        kind: Some(CodeActionKind::new(kind)),
        data: serde_json::to_value(data).ok(),
        ..CodeAction::default()
    }
}

pub fn digest(document: &Document<'_>) -> String {
    format!("{:x}", FxBuildHasher.hash_one(document.text()))
}
