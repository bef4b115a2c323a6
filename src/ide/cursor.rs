//! What stands under the cursor.

use std::path::PathBuf;

use crate::model::{Document, Target};
use crate::syntax::frontmatter::fields::Field;
use crate::syntax::frontmatter::paths::Paths;
use crate::syntax::prompt::{self, Argument};
use crate::syntax::{Reference, Role};
use crate::text::{Span, lines, touches};

pub enum UnderCursor<'a> {
    Import(&'a Target),
    /// One of the patterns, by its index, with the folder that they are relative to.
    Pattern(&'a Paths, usize, PathBuf),
    PathsKey(&'a Paths),
    Exclude(&'a Reference),
    /// Any other reference to something that exists, with its path.
    Path(&'a Reference, PathBuf),
    Command(&'a Reference),
    /// A key of a skill, a command or a subagent, other than `paths`.
    Key(&'a Field),
    /// The value of its `name`.
    OwnName(Span),
    Argument(Argument),
    /// The first line or the first heading, which stand for the whole file.
    Top(Span),
}

pub fn at<'a>(document: &'a Document<'_>, offset: usize) -> Option<UnderCursor<'a>> {
    let paths = document
        .frontmatter()
        .and_then(|frontmatter| frontmatter.paths.as_ref());
    if let Some(paths) = paths.filter(|paths| touches(&paths.key, offset)) {
        return Some(UnderCursor::PathsKey(paths));
    }
    let under: Vec<&Reference> = references_at(document, offset).collect();
    let followed = under
        .iter()
        .filter(|it| !it.is_in_passing())
        .filter_map(|it| spot(document, it))
        .next();
    let in_passing = || under.iter().find_map(|it| spot(document, it));
    followed
        .or_else(|| in_offer(document, offset))
        .or_else(in_passing)
        .or_else(|| top(document, offset))
}

fn spot<'a>(document: &'a Document<'_>, reference: &'a Reference) -> Option<UnderCursor<'a>> {
    Some(match reference.role {
        Role::Loads => UnderCursor::Import(document.target_of(reference)?),
        Role::Calls => UnderCursor::Command(reference),
        Role::Scopes if document.settings().is_some() => UnderCursor::Exclude(reference),
        Role::Scopes => {
            let paths = document.frontmatter()?.paths.as_ref()?;
            let index = paths
                .patterns
                .iter()
                .position(|it| it.span == reference.span)?;
            document
                .intended_base()
                .map_or(UnderCursor::PathsKey(paths), |base| {
                    UnderCursor::Pattern(paths, index, base)
                })
        }
        _ => UnderCursor::Path(reference, document.find(reference)?),
    })
}

fn in_offer<'a>(document: &'a Document<'_>, offset: usize) -> Option<UnderCursor<'a>> {
    if !document.is_offer() {
        return None;
    }
    let mut fields = document
        .frontmatter()
        .into_iter()
        .flat_map(|frontmatter| &frontmatter.fields);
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
    arguments
        .into_iter()
        .find(|argument| touches(&argument.span, offset))
        .map(UnderCursor::Argument)
}

/// Whether or not they lead anywhere. Several patterns can share one string, so a path itself comes first.
pub fn references_at<'a>(
    document: &'a Document<'_>,
    offset: usize,
) -> impl Iterator<Item = &'a Reference> {
    let all = move || {
        document
            .all_references()
            .filter(|it| !it.is_plain_word() && it.role != Role::Labels)
    };
    let on_path = all().filter(move |it| touches(&it.span, offset) && it.role != Role::Calls);
    on_path.chain(all().filter(move |it| covers(document.text(), it, offset)))
}

/// A link's text leads where its destination does.
fn covers(text: &str, reference: &Reference, offset: usize) -> bool {
    let Span { mut start, end } = reference.whole;
    if offset < start && text[..start].trim_end_matches('<').ends_with("](") {
        start = text[..start].rfind('[').unwrap_or(start);
    }
    touches(&(start..end), offset)
}

fn top<'a>(document: &Document<'_>, offset: usize) -> Option<UnderCursor<'a>> {
    let text = document.text();
    let heading = document
        .markdown()?
        .headings
        .first()
        .map(|heading| heading.span.clone());
    let mut spans = [lines::line_at(text, 0), document.first_line()]
        .into_iter()
        .chain(heading);
    spans
        .find(|span| touches(span, offset.max(lines::start_of_text(text))))
        .map(UnderCursor::Top)
}
