//! Our changes as the protocol's edit.

use tower_lsp::lsp_types::*;

use super::question::Question;
use crate::workspace::change::{Change, edits_by_file};

impl Question<'_> {
    /// New files come first, so that text is never only in flight, and renames last, since edits name the old paths.
    pub fn edit(&self, changes: &[Change]) -> Option<WorkspaceEdit> {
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
