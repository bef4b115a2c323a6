//! The protocol. Only this layer knows URIs, positions and async.

mod backend;
mod capabilities;
mod code_actions;
mod commands;
mod connection;
mod convert;
mod documents;
mod editor_process;
mod guard;
mod notices;
mod plain_text;
mod prompts;
mod question;
mod requests;
mod transport;
mod workspace_edit;

use std::io::Write;
use std::process::ExitCode;

use tower_lsp::LspService;

use self::backend::Backend;

/// Serves on standard input and output. A client's `exit` ends the process; if this returns, the client has died.
pub fn serve() -> ExitCode {
    start_log();
    // Git cannot be read from a working directory that was deleted, and Windows would not let that one go.
    if let Some(top) = std::env::current_dir()
        .ok()
        .as_deref()
        .and_then(|it| it.ancestors().last())
    {
        std::env::set_current_dir(top).ok();
    }
    let runtime = match tokio::runtime::Builder::new_current_thread()
        .enable_time()
        .build()
    {
        Ok(runtime) => runtime,
        Err(error) => {
            writeln!(std::io::stderr(), "error: cannot start the server: {error}").ok();
            return ExitCode::from(2);
        }
    };
    let (service, socket) = LspService::build(Backend::new)
        .custom_method("window/workDoneProgress/cancel", Backend::cancel_progress)
        .finish();
    if let Err(error) = runtime.block_on(transport::serve(guard::Guard::new(service), socket)) {
        tracing::debug!(%error, "cannot write to the client");
    }
    runtime.shutdown_background();
    ExitCode::FAILURE
}

/// Without a subscriber, a log statement costs one comparison.
fn start_log() {
    if std::env::var_os("CLAUDE_MD_LSP_LOG").is_some_and(|value| !value.is_empty()) {
        tracing_subscriber::fmt()
            .with_max_level(tracing::Level::DEBUG)
            .log_internal_errors(false)
            .with_writer(std::io::stderr)
            .init();
    }
}
