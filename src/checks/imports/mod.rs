//! Imports that do not load, or load by accident.

pub mod accidental_import;
pub mod external_import;
pub mod fixes;
pub mod ignored_import;
pub mod import_cycle;
pub mod import_too_deep;
pub mod secret_import;
pub mod secrets;
pub mod unfollowed_import;
pub mod unresolved_import;

use crate::model::{Document, Target};

/// The imports that Claude Code follows, but for those in code or a comment, which are not written as imports.
fn unquoted_imports<'a>(document: &'a Document<'_>) -> impl Iterator<Item = &'a Target> {
    document
        .followed_imports()
        .iter()
        .filter(|target| !target.import.is_quoted)
}
