//! What Claude Code tells a hook about a tool call.

use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::Value;

use crate::syntax::shell::effects::ShellEffects;

#[derive(Deserialize)]
pub struct HookEvent {
    pub cwd: Option<PathBuf>,
    hook_event_name: Option<String>,
    tool_name: Option<String>,
    tool_input: ToolInput,
    #[serde(default)]
    tool_response: Value,
}

#[derive(Deserialize)]
struct ToolInput {
    file_path: Option<PathBuf>,
    command: Option<String>,
    old_string: Option<String>,
    new_string: Option<String>,
}

impl HookEvent {
    /// `None` if the tool is no shell.
    pub fn shell_effects(&self) -> Option<ShellEffects> {
        let command = self.tool_input.command.as_ref()?;
        let effects = match self.tool_name.as_deref() {
            Some("PowerShell") => ShellEffects::of_powershell(command),
            _ => ShellEffects::of(command),
        };
        Some(if self.has_failed() {
            effects.after_failure()
        } else {
            effects
        })
    }

    pub fn written_file(&self) -> Option<&Path> {
        self.tool_input
            .file_path
            .as_deref()
            .filter(|_| !self.has_failed())
    }

    fn has_failed(&self) -> bool {
        self.hook_event_name.as_deref() == Some("PostToolUseFailure")
    }

    /// What the file held before the call, if the event has that or its edit can be taken back in only one way.
    pub fn text_before(&self, now: &str) -> Option<String> {
        if let Some(original) = self.tool_response["originalFile"].as_str() {
            return Some(original.to_owned());
        }
        let old = self.tool_input.old_string.as_ref()?;
        let new = self
            .tool_input
            .new_string
            .as_ref()
            .filter(|it| !it.is_empty())?;
        (now.matches(new.as_str()).count() == 1).then(|| now.replace(new, old))
    }
}
