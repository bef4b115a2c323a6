//! Completion in frontmatter. It goes by lines, since YAML is seldom valid while it is being typed.

use std::path::PathBuf;

use super::candidates::candidates;
use super::item::{Item, ItemKind};
use super::token::PatternAtCursor;
use crate::files::paths;
use crate::model::{Document, EntryPoint};
use crate::release::DOT_CLAUDE;
use crate::text::{Edit, Span, lines};

/// The line of the frontmatter that holds the cursor.
pub struct CursorLine {
    pub span: Span,
    /// From the end of the opening fence to the closing one or, while there is none, to the end of the text.
    pub yaml: Span,
}

impl CursorLine {
    pub fn at(document: &Document<'_>, offset: usize) -> Option<CursorLine> {
        let text = document.text();
        let opening = lines::line_at(text, 0);
        if text[opening.clone()].trim_end() != "---" || offset <= opening.end {
            return None;
        }
        let end = document.frontmatter().map_or(text.len(), |it| it.yaml.end);
        let span = lines::line_at(text, offset);
        if offset > end || text[span.clone()].starts_with("---") {
            return None;
        }
        Some(CursorLine {
            span,
            yaml: opening.end..end,
        })
    }

    /// The key whose value holds the cursor.
    pub fn key<'a>(&self, text: &'a str, offset: usize) -> Option<&'a str> {
        let above = lines::spans(text, self.yaml.start..offset).map(|line| &text[line]);
        Some(
            above
                .filter(|line| line.starts_with(char::is_alphabetic))
                .last()?
                .split_once(':')?
                .0,
        )
    }
}

pub fn complete(document: &Document<'_>, offset: usize) -> Option<Vec<Item>> {
    let text = document.text();
    let CursorLine { span: line, yaml } = CursorLine::at(document, offset)?;
    let base = document.base().or_else(|| base_of_new_rule(document))?;

    let before = &text[line.start..offset];
    if "paths".starts_with(before) {
        let has_key = lines::spans(text, yaml).any(|line| text[line].starts_with("paths:"));
        return Some(if has_key {
            Vec::new()
        } else {
            vec![key_item(line.start..offset)]
        });
    }
    let above = lines::spans(text, yaml.start..line.start).map(|line| &text[line]);
    let key_line = above
        .filter(|line| line.starts_with(char::is_alphabetic))
        .last();
    let value = paths_value(before, key_line)?;
    let token = PatternAtCursor::ending(text, offset - value.len()..offset, line.end);
    let candidates = candidates(document.project, &base, &token.typed(text, offset))?;
    Some(
        candidates
            .into_iter()
            .filter_map(|candidate| token.item(text, offset, candidate))
            .collect(),
    )
}

/// A rule with no text yet does not load, and has no base of its own.
fn base_of_new_rule(document: &Document<'_>) -> Option<PathBuf> {
    let is_rule = document.kind.has_imports()
        && document
            .entries()
            .any(|visit| visit.entry == EntryPoint::Rule);
    if !is_rule {
        return None;
    }
    let dot_claude = document
        .path
        .ancestors()
        .find(|folder| paths::name(folder) == DOT_CLAUDE);
    match dot_claude.map(paths::parent) {
        Some(owner) if document.project.contains(owner) => Some(owner.to_path_buf()),
        _ => Some(document.project.root.to_path_buf()),
    }
}

fn key_item(replaced: Span) -> Item {
    Item {
        label: "paths".to_owned(),
        kind: ItemKind::Key,
        detail: Some("Load only when Claude reads a matching file".to_owned()),
        edit: Edit::replace(replaced, "paths: "),
        filter: "paths".to_owned(),
    }
}

/// The part of the line before the cursor that belongs to `paths`. `key_line` is the nearest line above with a key.
fn paths_value<'a>(before: &'a str, key_line: Option<&str>) -> Option<&'a str> {
    if let Some(value) = before.strip_prefix("paths: ") {
        return Some(value);
    }
    let key_line = key_line?;
    let continues_key = before.starts_with([' ', '\t', '-']);
    if !continues_key || !key_line.starts_with("paths:") {
        return None;
    }
    if let Some(item) = before.trim_start().strip_prefix("- ") {
        return Some(item);
    }
    let is_in_brackets = key_line.contains('[');
    is_in_brackets.then_some(before)
}
