//! The protocol. Only this layer knows URIs, positions and async.

mod backend;
mod code_actions;
mod connection;
mod convert;
mod documents;
mod guard;
mod notices;
mod question;
mod requests;
mod workspace_edit;

use std::process::ExitCode;

use tower_lsp::{LspService, Server};

use backend::Backend;

/// Serves on standard input and output. A client's `exit` ends the process; if this returns, the client has died.
pub fn serve() -> ExitCode {
    start_log();
    let runtime = match tokio::runtime::Builder::new_current_thread().enable_time().build() {
        Ok(runtime) => runtime,
        Err(error) => {
            eprintln!("error: cannot start the server: {error}");
            return ExitCode::from(2);
        }
    };
    let (service, socket) = LspService::build(Backend::new)
        .custom_method("window/workDoneProgress/cancel", Backend::cancel_progress)
        .finish();
    let server = Server::new(tokio::io::stdin(), tokio::io::stdout(), socket).concurrency_level(64);
    runtime.block_on(server.serve(guard::Guard::new(service)));
    runtime.shutdown_background();
    ExitCode::FAILURE
}

/// Without a subscriber, a log statement costs one comparison.
fn start_log() {
    if std::env::var_os("CLAUDE_MD_LSP_LOG").is_some_and(|value| !value.is_empty()) {
        tracing_subscriber::fmt().with_max_level(tracing::Level::DEBUG).with_writer(std::io::stderr).init();
    }
}
