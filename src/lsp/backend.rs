//! The handlers. Notifications change state before their first `await`, which keeps them in order.

use std::path::PathBuf;
use std::sync::atomic::Ordering;
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use serde_json::Value;
use tokio::sync::mpsc::{UnboundedReceiver, unbounded_channel};
use tower_lsp::jsonrpc::{Error, ErrorCode, Result};
use tower_lsp::lsp_types::*;
use tower_lsp::{Client, LanguageServer};

use super::capabilities::Capabilities;
use super::code_actions::{self, Deferred};
use super::commands::{self, Request, ServerCommand};
use super::connection::Connection;
use super::convert::{self, SOURCE};
use super::documents::Documents;
use super::question::{Question, WaitForIndex};
use super::{editor_process, notices, requests};
use crate::ide::needs_index;
use crate::model::Document;
use crate::project::Environment;
use crate::session::{Notice, Session};
use crate::text::wording;

pub struct Backend {
    client: Client,
    connection: OnceLock<Arc<Connection>>,
    /// Nothing may be sent until the client has said `initialized`.
    notices: Mutex<Option<UnboundedReceiver<Notice>>>,
}

impl Backend {
    pub fn new(client: Client) -> Backend {
        Backend {
            client,
            connection: OnceLock::new(),
            notices: Mutex::default(),
        }
    }

    pub async fn cancel_progress(&self, params: WorkDoneProgressCancelParams) {
        let walk = self
            .connection
            .get()
            .and_then(|connection| connection.walk.lock().clone());
        if let Some((token, progress)) = walk
            && token == params.token
        {
            progress.is_cancelled.store(true, Ordering::Relaxed);
        }
    }

    fn named(&self, uri: &Url) -> Option<(&Arc<Connection>, PathBuf)> {
        self.connection.get().zip(convert::path(uri))
    }

    /// Answers on a thread of its own, where a panic costs only this answer.
    async fn ask<T: Send + 'static>(
        &self,
        uri: &Url,
        wait: WaitForIndex,
        answer: impl FnOnce(&Question<'_>) -> Option<T> + Send + 'static,
    ) -> Result<Option<T>> {
        let Some((connection, name)) = self.named(uri) else {
            return Ok(None);
        };
        let connection = connection.clone();
        // Taken before the text: an edit may name an older version than it was made for, and never a newer one.
        let versions = connection.documents.versions();
        let task = move || {
            let model = connection.session.model_for_request(&name, |model| {
                wait.applies_to(&Question::new(&connection, model, &name, &versions))
            });
            answer(&Question::new(&connection, &model, &name, &versions))
        };
        tokio::task::spawn_blocking(task)
            .await
            .map_err(|_| Error::internal_error())
    }

    async fn ask_at<T: Send + 'static>(
        &self,
        at: TextDocumentPositionParams,
        needs_index: fn(&Document<'_>, usize) -> bool,
        answer: fn(&Question<'_>, Position) -> Option<T>,
    ) -> Result<Option<T>> {
        let wait = WaitForIndex::IfAt(at.position, needs_index);
        self.ask(&at.text_document.uri, wait, move |question| {
            answer(question, at.position)
        })
        .await
    }
}

fn folders(folders: &[WorkspaceFolder]) -> Vec<PathBuf> {
    folders
        .iter()
        .filter_map(|folder| convert::path(&folder.uri))
        .collect()
}

#[tower_lsp::async_trait]
impl LanguageServer for Backend {
    async fn initialize(&self, params: InitializeParams) -> Result<InitializeResult> {
        let client = Capabilities::of(&params);
        let capabilities = serde_json::from_value(client.of_server(&commands::NAMES));
        if let Some(process_id) = params.process_id {
            editor_process::exit_with(process_id);
        }
        let listed = params
            .workspace_folders
            .as_deref()
            .map(folders)
            .filter(|listed| !listed.is_empty());
        let roots =
            listed.unwrap_or_else(|| params.root_uri.iter().filter_map(convert::path).collect());
        let (sender, receiver) = unbounded_channel();
        *self.notices.lock() = Some(receiver);
        self.connection.get_or_init(|| {
            Arc::new(Connection {
                session: Session::start(Environment::of_user(), roots, move |notice| {
                    drop(sender.send(notice))
                }),
                documents: Documents::default(),
                client,
                walk: Mutex::default(),
            })
        });
        Ok(InitializeResult {
            capabilities: capabilities.map_err(|_| Error::internal_error())?,
            server_info: Some(ServerInfo {
                name: SOURCE.to_owned(),
                version: Some(env!("CARGO_PKG_VERSION").to_owned()),
            }),
        })
    }

    async fn initialized(&self, _: InitializedParams) {
        if let Some((connection, receiver)) = self.connection.get().zip(self.notices.lock().take())
        {
            tokio::spawn(notices::forward(
                self.client.clone(),
                connection.clone(),
                receiver,
            ));
        }
    }

    async fn shutdown(&self) -> Result<()> {
        Ok(())
    }

    async fn did_open(&self, params: DidOpenTextDocumentParams) {
        let TextDocumentItem {
            uri, version, text, ..
        } = params.text_document;
        if let Some((connection, name)) = self.named(&uri) {
            let text = connection.documents.open(&name, uri, version, &text);
            set_text(&connection.session, name, text, version);
        }
    }

    async fn did_change(&self, params: DidChangeTextDocumentParams) {
        let version = params.text_document.version;
        if let Some((connection, name)) = self.named(&params.text_document.uri)
            && let Some(text) = connection.documents.change(
                &name,
                version,
                params.content_changes,
                connection.client.encoding,
            )
        {
            set_text(&connection.session, name, text, version);
        }
    }

    async fn did_close(&self, params: DidCloseTextDocumentParams) {
        if let Some((connection, name)) = self.named(&params.text_document.uri)
            && connection.documents.close(&name)
        {
            connection.session.close(&name);
        }
    }

    async fn did_save(&self, params: DidSaveTextDocumentParams) {
        if let Some((connection, name)) = self.named(&params.text_document.uri) {
            connection.session.saved(&name);
        }
    }

    async fn did_change_watched_files(&self, params: DidChangeWatchedFilesParams) {
        for (connection, name) in params
            .changes
            .iter()
            .filter_map(|change| self.named(&change.uri))
        {
            connection.session.changed_on_disk(&name);
        }
    }

    /// The server has no settings of its own; the default handler would log a warning.
    async fn did_change_configuration(&self, _: DidChangeConfigurationParams) {}

    async fn did_change_workspace_folders(&self, params: DidChangeWorkspaceFoldersParams) {
        if let Some(connection) = self.connection.get() {
            connection
                .session
                .change_folders(folders(&params.event.added), folders(&params.event.removed));
        }
    }

    async fn hover(&self, params: HoverParams) -> Result<Option<Hover>> {
        self.ask_at(
            params.text_document_position_params,
            needs_index::hover,
            requests::hover,
        )
        .await
    }

    async fn goto_definition(
        &self,
        params: GotoDefinitionParams,
    ) -> Result<Option<GotoDefinitionResponse>> {
        self.ask_at(
            params.text_document_position_params,
            needs_index::definition,
            requests::definition,
        )
        .await
    }

    async fn references(&self, params: ReferenceParams) -> Result<Option<Vec<Location>>> {
        self.ask_at(
            params.text_document_position,
            needs_index::references,
            requests::references,
        )
        .await
    }

    async fn completion(&self, params: CompletionParams) -> Result<Option<CompletionResponse>> {
        self.ask_at(
            params.text_document_position,
            needs_index::completion,
            requests::completion,
        )
        .await
    }

    async fn prepare_rename(
        &self,
        params: TextDocumentPositionParams,
    ) -> Result<Option<PrepareRenameResponse>> {
        self.ask(
            &params.text_document.uri,
            WaitForIndex::Never,
            move |question| requests::prepare_rename(question, params.position),
        )
        .await
    }

    async fn rename(&self, params: RenameParams) -> Result<Option<WorkspaceEdit>> {
        let TextDocumentPositionParams {
            text_document,
            position,
        } = params.text_document_position;
        let answer = self.ask(&text_document.uri, WaitForIndex::Always, move |question| {
            requests::rename(question, position, &params.new_name)
        });
        answer.await?.transpose().map_err(Error::invalid_params)
    }

    async fn will_rename_files(&self, params: RenameFilesParams) -> Result<Option<WorkspaceEdit>> {
        let path = |uri: &str| convert::path(&Url::parse(uri).ok()?);
        let moves: Vec<_> = params
            .files
            .iter()
            .filter_map(|it| path(&it.old_uri).zip(path(&it.new_uri)))
            .collect();
        let Some(first) = moves.first().and_then(|(from, _)| convert::uri(from)) else {
            return Ok(None);
        };
        self.ask(&first, WaitForIndex::Always, move |question| {
            requests::will_rename(question, &moves)
        })
        .await
    }

    async fn document_symbol(
        &self,
        params: DocumentSymbolParams,
    ) -> Result<Option<DocumentSymbolResponse>> {
        self.ask(
            &params.text_document.uri,
            WaitForIndex::Never,
            requests::symbols,
        )
        .await
    }

    async fn document_link(&self, params: DocumentLinkParams) -> Result<Option<Vec<DocumentLink>>> {
        self.ask(
            &params.text_document.uri,
            WaitForIndex::Never,
            requests::links,
        )
        .await
    }

    async fn inlay_hint(&self, params: InlayHintParams) -> Result<Option<Vec<InlayHint>>> {
        self.ask(
            &params.text_document.uri,
            WaitForIndex::If(needs_index::inlay_hints),
            move |question| requests::inlay_hints(question, params.range),
        )
        .await
    }

    async fn code_lens(&self, params: CodeLensParams) -> Result<Option<Vec<CodeLens>>> {
        self.ask(
            &params.text_document.uri,
            WaitForIndex::If(needs_index::lens),
            requests::lens,
        )
        .await
    }

    async fn code_action(&self, params: CodeActionParams) -> Result<Option<CodeActionResponse>> {
        let uri = params.text_document.uri.clone();
        if self
            .named(&uri)
            .is_some_and(|(connection, name)| code_actions::has_none(connection, &name, &params))
        {
            return Ok(None);
        }
        self.ask(&uri, WaitForIndex::Always, move |question| {
            code_actions::offer(question, &params)
        })
        .await
    }

    async fn code_action_resolve(&self, action: CodeAction) -> Result<CodeAction> {
        // Some clients resolve every action, also one that came with its edit.
        let Some(data) = &action.data else {
            return Ok(action);
        };
        let deferred: Deferred = serde_json::from_value(data.clone())
            .map_err(|_| Error::invalid_params("This action does not come from claude-md-lsp."))?;
        let uri = deferred.uri.clone();
        let edit = self.ask(&uri, WaitForIndex::Always, move |question| {
            code_actions::resolve(question, &deferred)
        });
        let Some(edit) = edit.await? else {
            let message = code_actions::OUT_OF_DATE.into();
            return Err(Error {
                code: ErrorCode::ContentModified,
                message,
                data: None,
            });
        };
        Ok(CodeAction {
            edit: Some(edit.map_err(Error::invalid_params)?),
            ..action
        })
    }

    async fn execute_command(&self, params: ExecuteCommandParams) -> Result<Option<Value>> {
        let Some(Request { uri, command }) = Request::parse(&params) else {
            let commands = wording::list(commands::NAMES.map(wording::code), commands::NAMES.len());
            return Err(Error::invalid_params(format!(
                "The commands are {commands}, each with a file's URI."
            )));
        };
        match command {
            ServerCommand::Context { cwd } => {
                self.ask(&uri, WaitForIndex::Never, move |it| {
                    requests::context(it, cwd.as_deref())
                })
                .await
            }
            ServerCommand::Text { cwd } => {
                self.ask(&uri, WaitForIndex::Never, move |it| {
                    Some(requests::text(it, cwd.as_deref()).into())
                })
                .await
            }
            ServerCommand::Worst { cwd } => {
                self.ask(&uri, WaitForIndex::Always, move |it| {
                    requests::worst_case(it, cwd.as_deref())
                })
                .await
            }
            ServerCommand::PreviewPaths(asked, typed) => {
                self.ask(&uri, WaitForIndex::Always, move |it| {
                    Some(asked.preview(it, &typed))
                })
                .await
            }
            ServerCommand::EditForPaths(asked, typed) => {
                self.ask(&uri, WaitForIndex::Always, move |it| {
                    Some(asked.edit(it, &typed))
                })
                .await
            }
            ServerCommand::ContextChanges { revision } => {
                let answer = self.ask(&uri, WaitForIndex::Always, move |it| {
                    requests::changes(it, &revision)
                });
                answer.await?.transpose().map_err(Error::invalid_params)
            }
        }
    }
}

/// The text is taken at once, so that edits keep their order. Its check runs beside the protocol.
fn set_text(session: &Arc<Session>, name: PathBuf, text: String, version: i32) {
    session.set_text(&name, text, version);
    let session = session.clone();
    tokio::task::spawn_blocking(move || session.check(&name, version));
}
