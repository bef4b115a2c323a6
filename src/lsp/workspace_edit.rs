//! Our changes as the protocol's edit, in a form that the client takes.

use std::path::Path;

use tower_lsp::lsp_types::*;

use super::question::Question;
use crate::files::change::edits_by_file;
use crate::files::{Change, paths};

/// A file, its version if it is open, and its edits.
type FileEdits = (Url, Option<i32>, Vec<TextEdit>);

impl Question<'_> {
    /// Part of an edit would do harm, so a client that cannot apply all of it gets none.
    pub fn can_apply(&self, changes: &[Change]) -> bool {
        let client = &self.connection.client;
        changes.iter().all(|change| match change {
            Change::Edit(..) => true,
            Change::Create(..) => client.creates_files,
            Change::Rename(from, to) if self.needs_placeholder(to) => {
                client.renames_files
                    && client.creates_files
                    && self.model.project().tree.folder(from).is_none()
            }
            Change::Rename(..) => client.renames_files,
        })
    }

    /// New files come first, so that text is never only in flight, and renames last, since edits name the old paths.
    pub fn edit(&self, changes: &[Change]) -> Option<WorkspaceEdit> {
        if !self.can_apply(changes) {
            return None;
        }
        let texts = self.text_edits(changes)?;
        let mut creations = Vec::new();
        let mut renames = Vec::new();
        for change in changes {
            match change {
                Change::Edit(..) => {}
                Change::Create(path, text) => {
                    let uri = self.uri(path)?;
                    let fill = vec![TextEdit::new(Range::default(), text.clone())];
                    creations.extend([create(uri.clone()), edit_text(uri, None, fill)]);
                }
                Change::Rename(from, to) => {
                    let old_uri = self.uri(from)?;
                    let new_uri = self.uri(to)?;
                    let mut options = None;
                    if self.needs_placeholder(to) {
                        creations.push(create(new_uri.clone()));
                        options = Some(RenameFileOptions {
                            overwrite: Some(true),
                            ignore_if_exists: None,
                        });
                    }
                    let rename = RenameFile {
                        old_uri,
                        new_uri,
                        options,
                        annotation_id: None,
                    };
                    renames.push(DocumentChangeOperation::Op(ResourceOp::Rename(rename)));
                }
            }
        }
        if creations.is_empty()
            && renames.is_empty()
            && !self.connection.client.takes_versioned_edits
        {
            return Some(WorkspaceEdit::new(
                texts
                    .into_iter()
                    .map(|(uri, _, edits)| (uri, edits))
                    .collect(),
            ));
        }
        let texts = texts
            .into_iter()
            .map(|(uri, version, edits)| edit_text(uri, version, edits));
        let operations = creations.into_iter().chain(texts).chain(renames).collect();
        Some(WorkspaceEdit {
            document_changes: Some(DocumentChanges::Operations(operations)),
            ..WorkspaceEdit::default()
        })
    }

    fn text_edits(&self, changes: &[Change]) -> Option<Vec<FileEdits>> {
        let mut texts = Vec::new();
        for (path, mut edits) in edits_by_file(changes) {
            let source = self.model.project().tree.source(path)?;
            let name = self.connection.session.name_of(path, self.name);
            let positions = self.positions(&source.text, &name);
            edits.dedup();
            let edits = edits
                .into_iter()
                .map(|it| TextEdit::new(positions.range(&it.span), it.text))
                .collect();
            texts.push((
                self.connection.documents.uri(&name)?,
                self.versions.get(&name).copied(),
                edits,
            ));
        }
        Some(texts)
    }

    /// Whether an empty file must be created first, to make the folder.
    fn needs_placeholder(&self, target: &Path) -> bool {
        let has_folder = self
            .model
            .project()
            .tree
            .folder(paths::parent(target))
            .is_some();
        !has_folder && self.connection.client.renames_only_into_folders_that_exist
    }
}

fn create(uri: Url) -> DocumentChangeOperation {
    DocumentChangeOperation::Op(ResourceOp::Create(CreateFile {
        uri,
        options: None,
        annotation_id: None,
    }))
}

fn edit_text(uri: Url, version: Option<i32>, edits: Vec<TextEdit>) -> DocumentChangeOperation {
    DocumentChangeOperation::Edit(TextDocumentEdit {
        text_document: OptionalVersionedTextDocumentIdentifier { uri, version },
        edits: edits.into_iter().map(OneOf::Left).collect(),
    })
}
