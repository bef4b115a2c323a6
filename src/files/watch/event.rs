//! What a watcher reports.

use std::path::{Path, PathBuf};

#[derive(Debug, PartialEq, Eq, Hash)]
pub enum DiskEvent {
    /// The text of a file has changed.
    Content(PathBuf),
    /// Something was created, removed or renamed, or its permissions have changed.
    Entry(PathBuf),
    /// Events were lost.
    Overflow,
}

impl DiskEvent {
    pub fn path(&self) -> Option<&Path> {
        match self {
            DiskEvent::Content(path) | DiskEvent::Entry(path) => Some(path),
            DiskEvent::Overflow => None,
        }
    }
}
