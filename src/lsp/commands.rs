//! The commands that a client can execute, and their arguments. `docs/protocol.md` describes them.

use std::path::PathBuf;

use serde_json::Value;
use tower_lsp::lsp_types::{ExecuteCommandParams, Url};

use super::convert;

const CONTEXT: &str = "claude-md-lsp.context";
const CHANGES: &str = "claude-md-lsp.changes";
const WORST: &str = "claude-md-lsp.worst";
const TEXT: &str = "claude-md-lsp.text";
pub const NAMES: [&str; 4] = [CONTEXT, CHANGES, WORST, TEXT];

pub struct Request {
    pub uri: Url,
    pub command: ServerCommand,
}

pub enum ServerCommand {
    Context { cwd: Option<PathBuf> },
    ContextChanges { revision: String },
    Worst { cwd: Option<PathBuf> },
    Text { cwd: Option<PathBuf> },
}

impl Request {
    /// `None` if the command is unknown, or names no file.
    pub fn parse(params: &ExecuteCommandParams) -> Option<Request> {
        let parse = |value: &Value| Url::parse(value.as_str()?).ok();
        let first = params.arguments.first()?;
        let cwd = parse(&first["cwd"]).and_then(|uri| convert::path(&uri));
        let revision = params
            .arguments
            .get(1)
            .and_then(Value::as_str)
            .unwrap_or("HEAD")
            .to_owned();
        let command = match params.command.as_str() {
            CONTEXT => ServerCommand::Context { cwd },
            CHANGES => ServerCommand::ContextChanges { revision },
            WORST => ServerCommand::Worst { cwd },
            TEXT => ServerCommand::Text { cwd },
            _ => return None,
        };
        Some(Request {
            uri: parse(first).or(parse(&first["uri"]))?,
            command,
        })
    }
}
