//! Which answers depend on the index of all paths. A request for one of these waits for it; the others never do.

use super::cursor::{self, UnderCursor};
use crate::loader::document::Document;
use crate::syntax::lines;

pub fn hover(document: &Document<'_>, offset: usize) -> bool {
    match cursor::at(document, offset) {
        Some(UnderCursor::Pattern(..) | UnderCursor::Exclude(_)) => true,
        Some(UnderCursor::PathsKey(_) | UnderCursor::Top(_)) => lens(document),
        Some(UnderCursor::Import(_) | UnderCursor::Path(..) | UnderCursor::Command(_)) | None => false,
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
    cursor::names_at(document, offset).any(|name| name.tail().is_some())
}

/// Patterns are completed in the frontmatter, which may not be closed yet.
pub fn completion(document: &Document<'_>, offset: usize) -> bool {
    let text = document.text();
    let has_opening = text[lines::line_at(text, 0)].trim_end() == "---";
    has_opening && document.frontmatter().is_none_or(|frontmatter| offset <= frontmatter.yaml.end)
}

pub fn inlay_hints(document: &Document<'_>) -> bool {
    document.intended_paths().is_some()
}

/// It counts the files that the document applies to, unless that is all of them.
pub fn lens(document: &Document<'_>) -> bool {
    document.intended_paths().is_some() || document.visit.is_some_and(|visit| !visit.loads_at_launch())
}
