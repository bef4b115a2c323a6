//! The few keys of `~/.claude.json` that bear on what loads. The rest holds credentials, and is never kept.
//!
//! Claude Code rewrites the file all the time, so it is read past the tree, which would have it watched.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::Environment;

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct UserState {
    projects: HashMap<PathBuf, Approvals>,
    /// These never run [hook-backslash-and-state-file].
    hooks: HashMap<String, IgnoredAny>,
}

#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Approvals {
    #[serde(rename = "hasClaudeMdExternalIncludesApproved")]
    pub external_imports: bool,
    #[serde(rename = "hasTrustDialogAccepted")]
    pub trust: bool,
}

impl UserState {
    /// Empty if the user's files are out of reach, or this one cannot be read.
    pub fn read(environment: &Environment) -> UserState {
        let path = environment
            .personal
            .as_ref()
            .map(|it| &it.state_file)
            .filter(|it| it.is_file());
        let bytes = path.and_then(|path| std::fs::read(path).ok());
        bytes
            .and_then(|bytes| serde_json::from_slice(&bytes).ok())
            .unwrap_or_default()
    }

    pub fn approvals(&self, project: &Path) -> Approvals {
        self.projects.get(project).copied().unwrap_or_default()
    }

    pub fn has_hooks(&self) -> bool {
        !self.hooks.is_empty()
    }
}
