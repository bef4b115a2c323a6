//! Words with an `@`: those that Claude Code reads as imports, and those that only look like one.

use crate::release::TRAILING_PUNCTUATION;
use crate::syntax::limits::PATH_BYTES;
use crate::text::{Span, is_space};

/// A word that Claude Code reads as an import. Most name no file, and are harmless.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Import {
    /// From the `@` to the end of the path, without a fragment or dropped punctuation.
    pub span: Span,
    /// The end of the whole word.
    pub end: usize,
    /// The path that is looked up.
    pub path: String,
    /// What follows `#`.
    pub fragment: Option<Span>,
    /// It stands in code or a comment, and is read only because that is in a list item.
    pub is_quoted: bool,
}

impl Import {
    pub fn path_span(&self) -> Span {
        self.span.start + 1..self.span.end
    }

    pub fn word(&self) -> Span {
        self.span.start..self.end
    }

    pub fn has_dropped_punctuation(&self, text: &str) -> bool {
        text[self.span.end..self.end].starts_with(TRAILING_PUNCTUATION)
    }
}

/// A word with an `@` that Claude Code does not read, outside the places where people quote one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mention {
    /// From the `@` to the next white space.
    pub span: Span,
    pub barrier: Barrier,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Barrier {
    /// What comes before the `@`, or the first character after it.
    Spelling,
    HtmlBlock,
    UnclosedFence,
}

/// The imports in one run of text, in which an `@` must come first or follow white space or an escape.
pub fn scan(text: &str, run: Span) -> impl Iterator<Item = Import> + '_ {
    scan_after(text, run, |before| {
        before.ends_with(is_space) || ends_with_escape(before)
    })
}

/// The imports in source that is not parsed further, where an escape means nothing.
pub fn scan_raw(text: &str, source: Span) -> impl Iterator<Item = Import> + '_ {
    scan_after(text, source, |before| before.ends_with(is_space))
}

fn scan_after(
    text: &str,
    run: Span,
    ends_word: fn(&str) -> bool,
) -> impl Iterator<Item = Import> + '_ {
    let mut done = run.start;
    memchr::memchr_iter(b'@', &text.as_bytes()[run.clone()]).filter_map(move |at| {
        let at = run.start + at;
        let starts_word = at == run.start || ends_word(&text[run.start..at]);
        if at < done || !starts_word || is_escaped(text, at) {
            return None;
        }
        done = end_of_word(&text[..run.end], at);
        read(text, at..done)
    })
}

pub fn is_escaped(text: &str, at: usize) -> bool {
    text[..at]
        .bytes()
        .rev()
        .take_while(|&byte| byte == b'\\')
        .count()
        % 2
        == 1
}

fn ends_with_escape(text: &str) -> bool {
    text.ends_with(|c: char| c.is_ascii_punctuation()) && is_escaped(text, text.len() - 1)
}

/// A word runs to white space or a backslash; `\ ` is part of it [import-paths].
fn end_of_word(text: &str, start: usize) -> usize {
    let mut chars = text[start..].char_indices();
    while let Some((at, c)) = chars.next() {
        if is_space(c) || (c == '\\' && chars.next().is_none_or(|(_, next)| next != ' ')) {
            return start + at;
        }
    }
    text.len()
}

/// Reads a word that starts with `@` as Claude Code does.
pub fn read(text: &str, word: Span) -> Option<Import> {
    let written = text[word.start + 1..word.end].split('#').next()?;
    if !can_start_path(written) || written.len() > PATH_BYTES {
        return None;
    }
    let hash = word.start + 1 + written.len();
    let mut fragment = None;
    if hash < word.end {
        let name = text[hash + 1..word.end].trim_end_matches(TRAILING_PUNCTUATION);
        fragment = Some(hash + 1..hash + 1 + name.len());
    }
    let bare = without_final_punctuation(written);
    let is_markdown = bare
        .get(bare.len().saturating_sub(3)..)
        .is_some_and(|end| end.eq_ignore_ascii_case(".md"));
    let written = if is_markdown { bare } else { written };
    Some(Import {
        span: word.start..word.start + 1 + written.len(),
        end: word.end,
        path: written.replace("\\ ", " ").trim_end().to_owned(),
        fragment,
        is_quoted: false,
    })
}

/// A bracket stays if the path opens as many of its kind as it closes [import-brackets].
fn without_final_punctuation(path: &str) -> &str {
    let bare = path.trim_end_matches(TRAILING_PUNCTUATION);
    let closes_one = |&(open, close): &(char, char)| {
        path[bare.len()..].contains(close)
            && bare.matches(open).count() > bare.matches(close).count()
    };
    if [('(', ')'), ('[', ']'), ('{', '}')].iter().any(closes_one) {
        path
    } else {
        bare
    }
}

pub fn can_start_path(path: &str) -> bool {
    path.starts_with(|c: char| c.is_ascii_alphanumeric() || "._-".contains(c))
        || path.starts_with("~/")
        || (path.starts_with('/') && path.len() > 1)
}

/// How to write a path after an `@` so that it is read as it is, or `None` if it cannot be done.
pub fn spell(path: &str) -> Option<String> {
    if path.contains(|c: char| c == '#' || c == '\\' || (is_space(c) && c != ' ')) {
        return None;
    }
    let prefix = if can_start_path(path) { "" } else { "./" };
    Some(format!("{prefix}{}", path.replace(' ', "\\ ")))
}
