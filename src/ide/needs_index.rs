//! Which answers depend on the index of all paths. A request for one of these waits for it; the others never do.

use super::cursor::{self, UnderCursor};
use crate::model::Document;

pub fn hover(document: &Document<'_>, offset: usize) -> bool {
    match cursor::at(document, offset) {
        Some(UnderCursor::Pattern(..) | UnderCursor::Exclude(_)) => true,
        Some(UnderCursor::PathsKey(_) | UnderCursor::Top(_) | UnderCursor::OwnName(_)) => {
            lens(document)
        }
        Some(UnderCursor::Key(_) | UnderCursor::Argument(_)) => false,
        Some(UnderCursor::Import(_) | UnderCursor::Path(..) | UnderCursor::Command(_)) | None => {
            false
        }
    }
}

pub fn definition(document: &Document<'_>, offset: usize) -> bool {
    match cursor::at(document, offset) {
        Some(UnderCursor::Pattern(..) | UnderCursor::PathsKey(_) | UnderCursor::Command(_)) => true,
        Some(UnderCursor::Top(_)) | None => may_be_tail(document, offset),
        Some(_) => false,
    }
}

pub fn references(document: &Document<'_>, offset: usize) -> bool {
    cursor::at(document, offset).is_some() || may_be_tail(document, offset)
}

fn may_be_tail(document: &Document<'_>, offset: usize) -> bool {
    cursor::references_at(document, offset).any(|name| name.tail().is_some())
}

pub fn completion(document: &Document<'_>, offset: usize) -> bool {
    super::completion::is_in_paths(document, offset)
}

pub fn inlay_hints(document: &Document<'_>) -> bool {
    document.intended_paths().is_some()
}

/// It counts the files that the document applies to, unless that is all of them.
pub fn lens(document: &Document<'_>) -> bool {
    document.intended_paths().is_some()
        || document.visit.is_some_and(|visit| !visit.loads_at_launch())
}
