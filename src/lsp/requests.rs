//! Each request, from the protocol's types to a feature and back.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use tower_lsp::lsp_types::*;

use super::backend::Connection;
use super::convert::{self, Positions};
use crate::ide::navigation::{self, FileSpan, Symbol};
use crate::ide::{actions, completion, hints};
use crate::loader::document::Document;
use crate::loader::model::Model;
use crate::workspace::change::{Change, edits_by_file};

pub const FIX_ALL: &str = "source.fixAll.claude-md-lsp";

/// A request about one file.
pub struct Question<'a> {
    pub connection: &'a Connection,
    pub model: &'a Arc<Model>,
    /// As the client names it.
    pub name: &'a Path,
    pub real: &'a Path,
}

impl Question<'_> {
    fn about<T>(&self, answer: impl FnOnce(&Document<'_>, &Positions<'_>) -> Option<T>) -> Option<T> {
        let link = self.model.project().tree.in_real_folder(self.name);
        let document = [self.real, &link].into_iter().find_map(|path| Document::open(self.model, path))?;
        answer(&document, &self.positions(document.text(), self.name))
    }

    fn positions<'a>(&self, text: &'a str, name: &Path) -> Positions<'a> {
        Positions::new(text, self.connection.encoding, self.connection.documents.is_open(name))
    }

    fn uri(&self, path: &Path) -> Option<Url> {
        self.connection.documents.uri(&self.connection.session.spelling_of(path))
    }

    fn locations(&self, places: &[FileSpan]) -> Option<Vec<Location>> {
        let location = |place: &FileSpan| {
            let source = (place.end > 0).then(|| self.model.project().tree.source(&place.path)).flatten();
            let Some(source) = source else { return Some(Location::new(self.uri(&place.path)?, Range::default())) };
            let name = self.connection.session.name_of(&place.path, self.name);
            Some(Location::new(
                self.connection.documents.uri(&name)?,
                self.positions(&source.text, &name).range(&(place.start..place.end)),
            ))
        };
        some(places.iter().filter_map(location).collect())
    }

    /// New files come first, so that text is never only in flight, and renames last, since edits name the old paths.
    fn edit(&self, changes: &[Change]) -> Option<WorkspaceEdit> {
        let mut texts = Vec::new();
        for (path, mut edits) in edits_by_file(changes) {
            let (source, name) =
                (self.model.project().tree.source(path)?, self.connection.session.name_of(path, self.name));
            let positions = self.positions(&source.text, &name);
            edits.dedup();
            texts.push((
                self.connection.documents.uri(&name)?,
                edits.into_iter().map(|it| TextEdit::new(positions.range(&it.span), it.text)).collect(),
            ));
        }
        if changes.iter().all(|change| matches!(change, Change::Edit(..))) {
            return Some(WorkspaceEdit::new(texts.into_iter().collect()));
        }
        let text_edit = |(uri, edits): (Url, Vec<TextEdit>)| {
            let text_document = OptionalVersionedTextDocumentIdentifier { uri, version: None };
            DocumentChangeOperation::Edit(TextDocumentEdit {
                text_document,
                edits: edits.into_iter().map(OneOf::Left).collect(),
            })
        };
        let (mut creations, mut renames) = (Vec::new(), Vec::new());
        for change in changes {
            match change {
                Change::Edit(..) => {}
                Change::Create(path, text) => {
                    let uri = self.uri(path)?;
                    let create =
                        ResourceOp::Create(CreateFile { uri: uri.clone(), options: None, annotation_id: None });
                    creations.extend([
                        DocumentChangeOperation::Op(create),
                        text_edit((uri, vec![TextEdit::new(Range::default(), text.clone())])),
                    ]);
                }
                Change::Rename(from, to) => {
                    let rename = RenameFile {
                        old_uri: self.uri(from)?,
                        new_uri: self.uri(to)?,
                        options: None,
                        annotation_id: None,
                    };
                    renames.push(DocumentChangeOperation::Op(ResourceOp::Rename(rename)));
                }
            }
        }
        let operations = creations.into_iter().chain(texts.into_iter().map(text_edit)).chain(renames).collect();
        Some(WorkspaceEdit {
            document_changes: Some(DocumentChanges::Operations(operations)),
            ..WorkspaceEdit::default()
        })
    }
}

/// An empty list is an answer too, and would stand beside those of other servers.
fn some<T>(items: Vec<T>) -> Option<Vec<T>> {
    Some(items).filter(|items| !items.is_empty())
}

pub fn hover(question: &Question<'_>, position: Position) -> Option<Hover> {
    question.about(|document, positions| {
        let address = |path: &Path| convert::address(&question.connection.session.spelling_of(path));
        let (span, value) = crate::ide::hover::hover(document, positions.offset(position), &address)?;
        Some(Hover {
            contents: HoverContents::Markup(MarkupContent { kind: MarkupKind::Markdown, value }),
            range: Some(positions.range(&span)),
        })
    })
}

pub fn definition(question: &Question<'_>, position: Position) -> Option<GotoDefinitionResponse> {
    let locations = question
        .about(|document, positions| question.locations(&navigation::definition(document, positions.offset(position))));
    locations.map(GotoDefinitionResponse::Array)
}

pub fn references(question: &Question<'_>, position: Position) -> Option<Vec<Location>> {
    question
        .about(|document, positions| question.locations(&navigation::references(document, positions.offset(position))))
}

pub fn completion(question: &Question<'_>, position: Position) -> Option<CompletionResponse> {
    let items = question.about(|document, positions| {
        let item = |(rank, item): (usize, completion::Item)| CompletionItem {
            label: item.label,
            kind: Some(match item.kind {
                completion::ItemKind::Key => CompletionItemKind::PROPERTY,
                completion::ItemKind::File => CompletionItemKind::FILE,
                completion::ItemKind::Folder => CompletionItemKind::FOLDER,
                completion::ItemKind::Pattern => CompletionItemKind::VALUE,
            }),
            label_details: item
                .detail
                .clone()
                .map(|it| CompletionItemLabelDetails { detail: None, description: Some(it) }),
            detail: item.detail,
            sort_text: Some(format!("{rank:04}")),
            filter_text: Some(item.filter),
            text_edit: Some(CompletionTextEdit::Edit(TextEdit::new(positions.range(&item.edit.span), item.edit.text))),
            ..CompletionItem::default()
        };
        some(completion::complete(document, positions.offset(position)).into_iter().enumerate().map(item).collect())
    });
    // The items are narrowed to what is typed, so each further letter needs a new list.
    Some(CompletionResponse::List(CompletionList { is_incomplete: true, items: items? }))
}

pub fn prepare_rename(question: &Question<'_>, position: Position) -> Option<PrepareRenameResponse> {
    question.about(|document, positions| {
        let (span, placeholder, _) = crate::refactor::moves::prepare(document, positions.offset(position))?;
        Some(PrepareRenameResponse::RangeWithPlaceholder { range: positions.range(&span), placeholder })
    })
}

pub fn rename(question: &Question<'_>, position: Position, name: &str) -> Option<Result<WorkspaceEdit, String>> {
    let changes = question
        .about(|document, positions| crate::refactor::moves::rename(document, positions.offset(position), name))?;
    changes.map(|changes| question.edit(&changes)).transpose()
}

pub fn will_rename(question: &Question<'_>, moves: &[(PathBuf, PathBuf)]) -> Option<WorkspaceEdit> {
    let tree = &question.model.project().tree;
    let moves: Vec<_> = moves.iter().map(|(from, to)| (tree.in_real_folder(from), tree.in_real_folder(to))).collect();
    question.edit(&some(crate::refactor::moves::edits_for_moves(question.model, &moves))?)
}

pub fn symbols(question: &Question<'_>) -> Option<DocumentSymbolResponse> {
    #[expect(deprecated, reason = "the struct has no default, so its deprecated field must be named")]
    fn convert(symbol: Symbol, positions: &Positions<'_>) -> DocumentSymbol {
        DocumentSymbol {
            name: symbol.name,
            detail: Some(symbol.size),
            kind: SymbolKind::STRING,
            tags: None,
            deprecated: None,
            range: positions.range(&symbol.section),
            selection_range: positions.range(&symbol.heading),
            children: some(symbol.children.into_iter().map(|child| convert(child, positions)).collect()),
        }
    }
    let symbols = question.about(|document, positions| {
        some(navigation::symbols(document).into_iter().map(|it| convert(it, positions)).collect())
    });
    symbols.map(DocumentSymbolResponse::Nested)
}

pub fn links(question: &Question<'_>) -> Option<Vec<DocumentLink>> {
    question.about(|document, positions| {
        let link = |(span, path): (_, PathBuf)| DocumentLink {
            range: positions.range(&span),
            target: question.uri(&path),
            tooltip: None,
            data: None,
        };
        some(navigation::document_links(document).into_iter().map(link).collect())
    })
}

pub fn inlay_hints(question: &Question<'_>, range: Range) -> Option<Vec<InlayHint>> {
    question.about(|document, positions| {
        let hint = |hints::Hint { offset, label }| InlayHint {
            position: positions.position(offset),
            label: InlayHintLabel::String(label),
            kind: None,
            text_edits: None,
            tooltip: None,
            padding_left: Some(true),
            padding_right: None,
            data: None,
        };
        Some(hints::inlay_hints(document, &positions.span(range)).into_iter().map(hint).collect())
    })
}

pub fn lens(question: &Question<'_>) -> Option<Vec<CodeLens>> {
    let title = question.about(|document, _| hints::lens(document))?;
    Some(vec![CodeLens {
        range: Range::default(),
        command: Some(Command::new(title, String::new(), None)),
        data: None,
    }])
}

pub fn actions(question: &Question<'_>, range: Range, only: Option<&[CodeActionKind]>) -> Option<CodeActionResponse> {
    let is_wanted = |kind: &str| {
        only.is_none_or(|only| only.iter().any(|it| format!("{kind}.").starts_with(&format!("{}.", it.as_str()))))
    };
    question.about(|document, positions| {
        let (model, span) = (question.model, positions.span(range));
        let link = model.project().tree.in_real_folder(question.name);
        let mut names = vec![question.real, &link];
        names.dedup();
        let fixes = if is_wanted("quickfix") { actions::quick_fixes(model, &names, &span) } else { Vec::new() };
        // Unasked, it is offered only beside a fix, and not on every line of the file.
        let wants_all =
            is_wanted(FIX_ALL) && (only.is_some() || fixes.iter().any(|it| matches!(it.answers, Some((_, true)))));
        let all = wants_all.then(|| actions::fix_all(model, document.path)).flatten();
        let extract =
            is_wanted("refactor.extract").then(|| actions::extract_section(model, document.path, span.start)).flatten();
        let action = |(kind, action): (&'static str, actions::Action)| {
            Some(CodeActionOrCommand::CodeAction(CodeAction {
                title: action.title,
                kind: Some(CodeActionKind::new(kind)),
                diagnostics: action.answers.as_ref().map(|(it, _)| vec![positions.diagnostic(it)]),
                is_preferred: action.answers.map(|(_, is_certain)| is_certain),
                edit: Some(question.edit(&action.changes)?),
                ..CodeAction::default()
            }))
        };
        let kinds = fixes
            .into_iter()
            .map(|it| ("quickfix", it))
            .chain(extract.map(|it| ("refactor.extract", it)))
            .chain(all.map(|it| (FIX_ALL, it)));
        some(kinds.filter_map(action).collect())
    })
}

pub fn context(question: &Question<'_>) -> Option<serde_json::Value> {
    let (loader, tree) = (&question.model.loader, &question.model.project().tree);
    let named = Some(question.name.to_path_buf()).filter(|name| loader.project.contains(name));
    let file =
        Some(named.unwrap_or_else(|| tree.in_real_folder(question.name))).filter(|file| tree.folder(file).is_none());
    serde_json::to_value(crate::ide::context::context(loader, file.as_deref())).ok()
}
