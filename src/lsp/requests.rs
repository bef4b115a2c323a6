//! Each request, from the protocol's types to a feature and back.

use std::path::{Path, PathBuf};

use tower_lsp::lsp_types::*;

use super::convert::{self, Positions};
use super::plain_text;
use super::question::{Question, non_empty};
use crate::files::paths;
use crate::ide::navigation::{self, Symbol};
use crate::ide::{completion, hints};
use crate::model::Model;
use crate::model::{Launch, Loader};
use crate::report::{context, worst};

pub fn hover(question: &Question<'_>, position: Position) -> Option<Hover> {
    question.about_as_opened(|document, positions| {
        let address =
            |path: &Path| convert::address(&question.connection.session.spelling_of(path));
        let (span, markdown) =
            crate::ide::hover::hover(document, positions.offset(position), &address)?;
        let kind = question.connection.client.hover_markup.clone();
        let value = if kind == MarkupKind::Markdown {
            markdown
        } else {
            plain_text::from_markdown(&markdown)
        };
        Some(Hover {
            contents: HoverContents::Markup(MarkupContent { kind, value }),
            range: Some(positions.range(&span)),
        })
    })
}

pub fn definition(question: &Question<'_>, position: Position) -> Option<GotoDefinitionResponse> {
    let locations = question.about(|document, positions| {
        question.locations(&navigation::definition(
            document,
            positions.offset(position),
        ))
    });
    locations.map(GotoDefinitionResponse::Array)
}

pub fn references(question: &Question<'_>, position: Position) -> Option<Vec<Location>> {
    question.about(|document, positions| {
        question.locations(&navigation::references(
            document,
            positions.offset(position),
        ))
    })
}

pub fn completion(question: &Question<'_>, position: Position) -> Option<CompletionResponse> {
    let items = question.about(|document, positions| {
        let item = |(rank, item): (usize, completion::Item)| CompletionItem {
            label: item.label,
            kind: Some(match item.kind {
                completion::ItemKind::Key => CompletionItemKind::PROPERTY,
                completion::ItemKind::File => CompletionItemKind::FILE,
                completion::ItemKind::Folder => CompletionItemKind::FOLDER,
                completion::ItemKind::Pattern | completion::ItemKind::Name => {
                    CompletionItemKind::VALUE
                }
            }),
            label_details: label_details(question, item.detail.as_deref()),
            detail: item.detail,
            sort_text: Some(format!("{rank:04}")),
            filter_text: Some(item.filter),
            text_edit: Some(CompletionTextEdit::Edit(TextEdit::new(
                positions.range(&item.edit.span),
                item.edit.text,
            ))),
            ..CompletionItem::default()
        };
        non_empty(
            completion::complete(document, positions.offset(position))
                .into_iter()
                .enumerate()
                .map(item)
                .collect(),
        )
    });
    // The items are narrowed to what is typed, so each further letter needs a new list.
    Some(CompletionResponse::List(CompletionList {
        is_incomplete: true,
        items: items?,
    }))
}

fn label_details(
    question: &Question<'_>,
    detail: Option<&str>,
) -> Option<CompletionItemLabelDetails> {
    if !question.connection.client.shows_label_details {
        return None;
    }
    Some(CompletionItemLabelDetails {
        detail: None,
        description: Some(detail?.to_owned()),
    })
}

pub fn prepare_rename(
    question: &Question<'_>,
    position: Position,
) -> Option<PrepareRenameResponse> {
    question.about(|document, positions| {
        let (span, placeholder) =
            crate::refactor::rename::prepare(document, positions.offset(position))?;
        Some(PrepareRenameResponse::RangeWithPlaceholder {
            range: positions.range(&span),
            placeholder,
        })
    })
}

pub fn rename(
    question: &Question<'_>,
    position: Position,
    name: &str,
) -> Option<Result<WorkspaceEdit, String>> {
    let changes = question.about(|document, positions| {
        crate::refactor::rename::rename(document, positions.offset(position), name)
    })?;
    if changes
        .as_ref()
        .is_ok_and(|changes| !question.can_apply(changes))
    {
        return Some(Err(
            "This editor cannot move the file for us, so nothing is changed.".to_owned(),
        ));
    }
    changes.map(|changes| question.edit(&changes)).transpose()
}

pub fn will_rename(question: &Question<'_>, moves: &[(PathBuf, PathBuf)]) -> Option<WorkspaceEdit> {
    let tree = &question.model.project().tree;
    let real = |(from, to): &(PathBuf, PathBuf)| {
        let from = tree.in_real_folder(from);
        let to = crate::files::change::destination(tree, &from, to);
        (from, to)
    };
    let moves: Vec<_> = moves.iter().map(real).collect();
    question.edit(&non_empty(crate::refactor::moves::edits_for_moves(
        question.model,
        &moves,
    ))?)
}

pub fn symbols(question: &Question<'_>) -> Option<DocumentSymbolResponse> {
    #[expect(
        deprecated,
        reason = "the struct has no default, so its deprecated field must be named"
    )]
    fn convert(symbol: Symbol, positions: &Positions<'_>) -> DocumentSymbol {
        DocumentSymbol {
            name: symbol.name,
            detail: Some(symbol.size),
            kind: SymbolKind::STRING,
            tags: None,
            deprecated: None,
            range: positions.range(&symbol.section),
            selection_range: positions.range(&symbol.heading),
            children: non_empty(
                symbol
                    .children
                    .into_iter()
                    .map(|child| convert(child, positions))
                    .collect(),
            ),
        }
    }
    let symbols = question.about(|document, positions| {
        non_empty(
            navigation::symbols(document)
                .into_iter()
                .map(|it| convert(it, positions))
                .collect(),
        )
    });
    if question.connection.client.nests_symbols {
        return symbols.map(DocumentSymbolResponse::Nested);
    }
    let uri = question.connection.documents.uri(question.name)?;
    Some(DocumentSymbolResponse::Flat(flattened(
        symbols?, None, &uri,
    )))
}

#[expect(
    deprecated,
    reason = "the struct has no default, so its deprecated field must be named"
)]
fn flattened(
    symbols: Vec<DocumentSymbol>,
    container: Option<&str>,
    uri: &Url,
) -> Vec<SymbolInformation> {
    let mut all = Vec::new();
    for DocumentSymbol {
        name,
        kind,
        range,
        children,
        ..
    } in symbols
    {
        let below = flattened(children.unwrap_or_default(), Some(&name), uri);
        let location = Location::new(uri.clone(), range);
        let container_name = container.map(str::to_owned);
        all.push(SymbolInformation {
            name,
            kind,
            tags: None,
            deprecated: None,
            location,
            container_name,
        });
        all.extend(below);
    }
    all
}

pub fn links(question: &Question<'_>) -> Option<Vec<DocumentLink>> {
    question.about(|document, positions| {
        let link = |(span, path): (_, PathBuf)| DocumentLink {
            range: positions.range(&span),
            target: question.uri(&path),
            tooltip: None,
            data: None,
        };
        non_empty(
            navigation::document_links(document)
                .into_iter()
                .map(link)
                .collect(),
        )
    })
}

pub fn inlay_hints(question: &Question<'_>, range: Range) -> Option<Vec<InlayHint>> {
    question.about_as_opened(|document, positions| {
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
        Some(
            hints::inlay_hints(document, &positions.span(range))
                .into_iter()
                .map(hint)
                .collect(),
        )
    })
}

pub fn lens(question: &Question<'_>) -> Option<Vec<CodeLens>> {
    let title = question
        .about_as_opened(|document, _| hints::lens(document))
        .or_else(|| {
            question.about(|document, _| hints::lens_outside(document, &question.opened_folder()))
        })?;
    Some(vec![CodeLens {
        range: Range::default(),
        command: Some(Command::new(title, String::new(), None)),
        data: None,
    }])
}

/// `None` for a folder that is no project.
pub fn changes(
    question: &Question<'_>,
    revision: &str,
) -> Option<Result<serde_json::Value, String>> {
    let project = question.model.project();
    project.index()?;
    match crate::report::changes::since(project, revision, None) {
        Ok(changes) => serde_json::to_value(changes).ok().map(Ok),
        Err(error) => Some(Err(error.to_string())),
    }
}

/// `cwd` is where Claude Code is taken to start, if not at the project's root.
pub fn context(question: &Question<'_>, cwd: Option<&Path>) -> Option<serde_json::Value> {
    let model = question.model_for(cwd);
    let file = read_file(question, &model.loader.cwd);
    let mut answer =
        serde_json::to_value(context::context(&model.loader.as_approved(), Some(&file))).ok()?;
    answer["sections"] = serde_json::to_value(crate::report::sections::ranked(&model)).ok()?;
    Some(answer)
}

/// `None` for a folder that is no project.
pub fn worst_case(question: &Question<'_>, cwd: Option<&Path>) -> Option<serde_json::Value> {
    let project = question.model.project();
    project.index()?;
    let model = Model::started_in(
        project.clone(),
        &question.launch_folder(cwd),
        &question.real,
    );
    serde_json::to_value(worst::worst_case(&model, &model.loader)?).ok()
}

pub fn text(question: &Question<'_>, cwd: Option<&Path>) -> String {
    let project = question.model.project();
    let loader = Loader::start(
        project.clone(),
        &Launch::by_user(project, &question.launch_folder(cwd)),
    );
    let file = read_file(question, &loader.cwd);
    crate::report::text::whole(project, &context::with_text(&loader, Some(&file)))
}

/// The file that Claude is taken to read, for a question about a file or a folder.
fn read_file(question: &Question<'_>, cwd: &Path) -> PathBuf {
    let tree = &question.model.project().tree;
    let path = if paths::contains(cwd, question.name) {
        question.name.to_path_buf()
    } else {
        tree.in_real_folder(question.name)
    };
    if tree.folder(&path).is_some() {
        context::any_file_in(&path)
    } else {
        path
    }
}
