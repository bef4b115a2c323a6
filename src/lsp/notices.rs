//! Sends the session's notices to the client, in order.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use tokio::sync::mpsc::UnboundedReceiver;
use tower_lsp::Client;
use tower_lsp::lsp_types::notification::{
    DidChangeWatchedFiles, Notification, Progress as ProgressNotification,
};
use tower_lsp::lsp_types::request::WorkDoneProgressCreate;
use tower_lsp::lsp_types::{
    NumberOrString, ProgressParams, ProgressParamsValue, Registration, WorkDoneProgress,
    WorkDoneProgressBegin, WorkDoneProgressCreateParams, WorkDoneProgressEnd,
    WorkDoneProgressReport,
};

use super::connection::Connection;
use super::convert::{Positions, SOURCE};
use crate::project::index::walk::Progress;
use crate::session::Notice;
use crate::text::wording::count;

const REPORT_EVERY: Duration = Duration::from_millis(100);

/// Tells a client that asked for it that `claude-md-lsp.context` may now answer differently.
enum DidChangeContext {}

impl Notification for DidChangeContext {
    type Params = serde_json::Value;
    const METHOD: &'static str = "claude-md-lsp/didChangeContext";
}

/// Tells a client that asked for it of the imports that are not Markdown, so that it can send their unsaved text.
enum DidChangeImports {}

impl Notification for DidChangeImports {
    type Params = serde_json::Value;
    const METHOD: &'static str = "claude-md-lsp/didChangeImports";
}

pub async fn forward(
    client: Client,
    connection: Arc<Connection>,
    mut notices: UnboundedReceiver<Notice>,
) {
    let mut walks = 0;
    let mut is_watching = false;
    while let Some(notice) = notices.recv().await {
        match notice {
            Notice::Diagnostics(report, version) => {
                let positions =
                    Positions::new(report.text(), connection.client.encoding, version.is_some());
                let diagnostics = report
                    .diagnostics
                    .iter()
                    .map(|it| positions.diagnostic(it))
                    .collect();
                if let Some(uri) = connection.documents.uri(&report.path) {
                    client.publish_diagnostics(uri, diagnostics, version).await;
                }
            }
            Notice::Indexing(progress) if connection.client.shows_progress => {
                walks += 1;
                let token = NumberOrString::String(format!("{SOURCE}/index/{walks}"));
                *connection.walk.lock() = Some((token.clone(), progress.clone()));
                tokio::spawn(report_progress(client.clone(), token, progress));
            }
            Notice::Imports(names) if connection.client.follows_imports => {
                let uris: Vec<_> = names
                    .iter()
                    .filter_map(|name| connection.documents.uri(name))
                    .collect();
                client
                    .send_notification::<DidChangeImports>(serde_json::json!({ "uris": uris }))
                    .await;
            }
            Notice::Unwatched if connection.client.watches_files && !is_watching => {
                is_watching = true;
                tokio::spawn(ask_to_watch(client.clone()));
            }
            Notice::Indexing(_) | Notice::Imports(_) | Notice::Unwatched => {}
            Notice::Refreshed => {
                // Requests get tasks of their own, so that a client which never answers holds nothing up.
                let for_hints = client.clone();
                let for_lenses = client.clone();
                if connection.client.refreshes_hints {
                    tokio::spawn(async move { for_hints.inlay_hint_refresh().await });
                }
                if connection.client.refreshes_lenses {
                    tokio::spawn(async move { for_lenses.code_lens_refresh().await });
                }
                if connection.client.follows_context {
                    client
                        .send_notification::<DidChangeContext>(serde_json::json!({}))
                        .await;
                }
            }
        }
    }
}

/// Any file can be an import or match a pattern. If the client refuses, unwatched folders are still polled.
async fn ask_to_watch(client: Client) {
    let registration = Registration {
        id: format!("{SOURCE}/watch"),
        method: DidChangeWatchedFiles::METHOD.to_owned(),
        register_options: Some(serde_json::json!({ "watchers": [{ "globPattern": "**/*" }] })),
    };
    drop(client.register_capability(vec![registration]).await);
}

async fn report_progress(client: Client, token: NumberOrString, progress: Arc<Progress>) {
    if client
        .send_request::<WorkDoneProgressCreate>(WorkDoneProgressCreateParams {
            token: token.clone(),
        })
        .await
        .is_err()
    {
        return;
    }
    let send = |step| {
        client.send_notification::<ProgressNotification>(ProgressParams {
            token: token.clone(),
            value: ProgressParamsValue::WorkDone(step),
        })
    };
    let message = || Some(count(progress.files.load(Ordering::Relaxed), "path"));
    let title = "Indexing paths".to_owned();
    send(WorkDoneProgress::Begin(WorkDoneProgressBegin {
        title,
        cancellable: Some(true),
        ..Default::default()
    }))
    .await;
    while !progress.is_done.load(Ordering::Relaxed) {
        send(WorkDoneProgress::Report(WorkDoneProgressReport {
            message: message(),
            ..Default::default()
        }))
        .await;
        tokio::time::sleep(REPORT_EVERY).await;
    }
    send(WorkDoneProgress::End(WorkDoneProgressEnd {
        message: message(),
    }))
    .await;
}
