//! What stands under the cursor.

use std::path::PathBuf;

use crate::loader::document::Document;
use crate::loader::targets::Target;
use crate::syntax::fields::Field;
use crate::syntax::names::NamedPath;
use crate::syntax::names::commands::Command;
use crate::syntax::paths::Paths;
use crate::syntax::prompt::{self, Argument};
use crate::syntax::references::{Form, Reference};
use crate::syntax::{Span, lines, touches};

pub enum UnderCursor<'a> {
    Import(&'a Target),
    /// One of the patterns, by its index, with the folder that they are relative to.
    Pattern(&'a Paths, usize, PathBuf),
    PathsKey(&'a Paths),
    Exclude(Reference),
    /// Any other reference to something that exists, with its path.
    Path(Reference, PathBuf),
    Command(&'a Command),
    /// A key of a skill, a command or a subagent, other than `paths`.
    Key(&'a Field),
    /// The value of its `name`.
    OwnName(Span),
    Argument(Argument),
    /// The first line or the first heading, which stand for the whole file.
    Top(Span),
}

pub fn at<'a>(document: &'a Document<'_>, offset: usize) -> Option<UnderCursor<'a>> {
    let paths = document.frontmatter().and_then(|frontmatter| frontmatter.paths.as_ref());
    if let Some(paths) = paths.filter(|paths| touches(&paths.key, offset)) {
        return Some(UnderCursor::PathsKey(paths));
    }
    let mut forms = Form::ALL.into_iter().filter(|form| !form.is_in_passing());
    let Some((index, reference)) = forms.find_map(|form| reference_at(document, form, offset)) else {
        return in_offer(document, offset).or_else(|| in_passing(document, offset)).or_else(|| top(document, offset));
    };
    match (reference.form, paths) {
        (Form::Import, _) => Some(UnderCursor::Import(&document.imports[index])),
        (Form::Pattern, Some(paths)) => match document.intended_base() {
            Some(base) => Some(UnderCursor::Pattern(paths, index, base)),
            None => Some(UnderCursor::PathsKey(paths)),
        },
        (Form::Exclude, _) => Some(UnderCursor::Exclude(reference)),
        _ => match document.resolve(&reference) {
            Some(path) => Some(UnderCursor::Path(reference, path)),
            None => top(document, offset),
        },
    }
}

fn in_offer<'a>(document: &'a Document<'_>, offset: usize) -> Option<UnderCursor<'a>> {
    if !document.is_offer() {
        return None;
    }
    let mut fields = document.frontmatter().into_iter().flat_map(|frontmatter| &frontmatter.fields);
    if let Some(field) = fields.find(|field| touches(&field.key_span, offset)) {
        return Some(UnderCursor::Key(field));
    }
    if let Some(span) = document.own_name().filter(|span| touches(span, offset)) {
        return Some(UnderCursor::OwnName(span));
    }
    if document.is_subagent() {
        return None;
    }
    let arguments = prompt::arguments(document.text(), document.body_start());
    arguments.into_iter().find(|argument| touches(&argument.span, offset)).map(UnderCursor::Argument)
}

fn in_passing<'a>(document: &'a Document<'_>, offset: usize) -> Option<UnderCursor<'a>> {
    let resolved = |name: &NamedPath| Some(UnderCursor::Path(name.reference.clone(), document.resolve_name(name)?));
    let commands = document.names()?.commands.iter();
    let command = || commands.clone().find(|it| touches(&it.reference.whole, offset)).map(UnderCursor::Command);
    names_at(document, offset).find_map(resolved).or_else(command)
}

/// Whether or not they lead anywhere.
pub fn names_at<'a>(document: &'a Document<'_>, offset: usize) -> impl Iterator<Item = &'a NamedPath> {
    let all = document.names().into_iter().flat_map(|names| &names.paths);
    all.filter(move |name| touches(&name.reference.whole, offset) && !name.is_plain_word())
}

/// With its index among those of its form. Several patterns can share one string, so a path itself counts first.
fn reference_at(document: &Document<'_>, form: Form, offset: usize) -> Option<(usize, Reference)> {
    let mut references = document.references_of(form);
    let on_path = references.iter().position(|it| touches(&it.span, offset));
    let index = on_path.or_else(|| references.iter().position(|it| covers(document.text(), it, offset)))?;
    Some((index, references.swap_remove(index)))
}

/// A link's text leads where its destination does.
fn covers(text: &str, reference: &Reference, offset: usize) -> bool {
    let Span { mut start, end } = reference.whole;
    if reference.form == Form::Link && offset < start {
        start = text[..start].rfind('[').unwrap_or(start);
    }
    touches(&(start..end), offset)
}

fn top<'a>(document: &Document<'_>, offset: usize) -> Option<UnderCursor<'a>> {
    let text = document.text();
    let heading = document.markdown()?.headings.first().map(|heading| heading.span.clone());
    let mut spans = [lines::line_at(text, 0), document.first_line()].into_iter().chain(heading);
    spans.find(|span| touches(span, offset.max(lines::start_of_text(text)))).map(UnderCursor::Top)
}
