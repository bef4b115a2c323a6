//! The paths and commands that a text names in passing: in prose, code spans, tables, shell blocks and tree drawings.
//!
//! They are found from the text alone and in linear time, so an old version of a file is read as today's is. Only a
//! tree can tell whether a name is a path.

mod blocks;
pub mod commands;
pub mod drawings;
#[cfg(test)]
mod tests;
mod words;

use self::blocks::Language;
use crate::syntax::{Form, Markdown, Reference, Role, limits};
use crate::text::{Span, lines, span_at};

pub fn find(text: &str, markdown: &Markdown) -> Vec<Reference> {
    let end = markdown
        .excess
        .as_ref()
        .map_or(text.len(), |(span, _)| span.start);
    let body = markdown.body_start().max(lines::start_of_text(text))..end;
    let mut names = FoundNames::default();
    for block in markdown
        .code_blocks
        .iter()
        .filter(|block| block.start < end)
    {
        let (language, content) = blocks::open(text, block);
        if language != Language::Other {
            blocks::read(text, content, &mut names);
        }
    }
    for span in markdown.code_spans.iter().filter(|span| span.start < end) {
        blocks::read_code_span(text, span, &mut names);
    }
    blocks::read_prose(text, markdown, body, &mut names);
    mark_labels(text, &markdown.links, &mut names.0);
    names.0
}

/// Those that have been found so far, up to our limit.
#[derive(Default)]
struct FoundNames(Vec<Reference>);

impl FoundNames {
    fn add(&mut self, name: Reference) {
        if !self.is_full() {
            self.0.push(name);
        }
    }

    fn is_full(&self) -> bool {
        self.0.len() >= limits::NAMES
    }
}

fn mark_labels(text: &str, destinations: &[Span], names: &mut [Reference]) {
    let mut labels = Vec::new();
    let mut done = 0;
    for destination in destinations {
        labels.extend(label_of(
            text,
            done.min(destination.start)..destination.start,
        ));
        done = destination.end;
    }
    for name in names.iter_mut().filter(|name| name.role == Role::Names) {
        if span_at(&labels, name.span.start).is_some() {
            name.role = Role::Labels;
        }
    }
}

/// The text of the link whose destination follows `before`.
fn label_of(text: &str, before: Span) -> Option<Span> {
    let end = before.start + text[before.clone()].rfind("](")?;
    let mut depth = 0;
    for at in (before.start..end).rev() {
        match text.as_bytes()[at] {
            b'[' if depth == 0 => return Some(at..end),
            b'[' => depth -= 1,
            b']' => depth += 1,
            _ => {}
        }
    }
    None
}

/// A path from the root. `None` if it is the root, or leaves it.
pub fn join(folder: &str, relative: &str) -> Option<String> {
    let mut parts = Vec::new();
    for part in folder.split('/').chain(relative.split('/')) {
        match part {
            "" | "." => {}
            ".." => drop(parts.pop()?),
            _ => parts.push(part),
        }
    }
    if parts.is_empty() {
        return None;
    }
    Some(parts.join("/"))
}

/// Whether a name of this form is still read as one path, and means nothing else to a shell, if `old` becomes `new`.
pub fn can_spell(form: Form, old: &str, new: &str) -> bool {
    let is_allowed = |c: char| match c {
        ' ' => matches!(form, Form::Code | Form::Drawing) || old.contains(c),
        '(' | ')' | '[' | ']' | '$' => form != Form::Argument || old.contains(c),
        _ => words::is_path_character(c),
    };
    !new.starts_with(['@', '-', '$']) && new.chars().all(is_allowed)
}
