//! The commands that a client can execute, and their arguments. `docs/protocol.md` describes them.

use std::path::PathBuf;

use serde_json::Value;
use tower_lsp::lsp_types::{ExecuteCommandParams, Url};

use super::convert;
use super::prompts::PathsQuestion;

const CONTEXT: &str = "claude-md-lsp.context";
const CHANGES: &str = "claude-md-lsp.changes";
const WORST: &str = "claude-md-lsp.worst";
const TEXT: &str = "claude-md-lsp.text";
const PREVIEW_PATHS: &str = "claude-md-lsp.previewPaths";
const EDIT_FOR_PATHS: &str = "claude-md-lsp.editForPaths";
pub const NAMES: [&str; 6] = [CONTEXT, CHANGES, WORST, TEXT, PREVIEW_PATHS, EDIT_FOR_PATHS];

/// These two are the client's own.
pub const CHOOSE_PATHS: &str = "claudeMdLsp.choosePaths";
pub const SAVE_TOGETHER: &str = "claudeMdLsp.saveTogether";

pub struct Request {
    pub uri: Url,
    pub command: ServerCommand,
}

pub enum ServerCommand {
    Context { cwd: Option<PathBuf> },
    ContextChanges { revision: String },
    Worst { cwd: Option<PathBuf> },
    Text { cwd: Option<PathBuf> },
    PreviewPaths(PathsQuestion, String),
    EditForPaths(PathsQuestion, String),
}

impl Request {
    /// `None` if the command is unknown, or names no file.
    pub fn parse(params: &ExecuteCommandParams) -> Option<Request> {
        let parse = |value: &Value| Url::parse(value.as_str()?).ok();
        let first = params.arguments.first()?;
        let cwd = parse(&first["cwd"]).and_then(|uri| convert::path(&uri));
        let second = params.arguments.get(1).and_then(Value::as_str);
        let question = || serde_json::from_value(first.clone()).ok();
        let command = match params.command.as_str() {
            CONTEXT => ServerCommand::Context { cwd },
            CHANGES => ServerCommand::ContextChanges {
                revision: second.unwrap_or("HEAD").to_owned(),
            },
            WORST => ServerCommand::Worst { cwd },
            TEXT => ServerCommand::Text { cwd },
            PREVIEW_PATHS => ServerCommand::PreviewPaths(question()?, second?.to_owned()),
            EDIT_FOR_PATHS => ServerCommand::EditForPaths(question()?, second?.to_owned()),
            _ => return None,
        };
        Some(Request {
            uri: parse(first).or(parse(&first["uri"]))?,
            command,
        })
    }
}
