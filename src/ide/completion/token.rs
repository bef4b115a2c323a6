//! The pattern at the cursor, and how YAML wants its replacement written.

use super::candidates::PatternCandidate;
use super::item::Item;
use crate::syntax::frontmatter::yaml;
use crate::text::wording::count;
use crate::text::{Edit, Span};

/// The pattern that is being typed.
pub struct PatternAtCursor {
    span: Span,
    quote: Option<char>,
    is_closed: bool,
    /// It follows a comma in a string without quotes, so it cannot get quotes of its own.
    is_bare_tail: bool,
}

impl PatternAtCursor {
    pub fn ending(text: &str, value: Span, line_end: usize) -> PatternAtCursor {
        let written = &text[value.clone()];
        let is_list = written.trim_start().starts_with('[') || !text[..value.start].ends_with(' ');
        let mut start = 0;
        let mut quote = None;
        let mut depth = 0;
        let mut is_bare_tail = false;
        for (at, c) in written.char_indices() {
            match c {
                '"' | '\'' if quote.is_none() && at == start => (quote, start) = (Some(c), at + 1),
                _ if quote == Some(c) => (quote, start) = (None, at + 1),
                ' ' | '\t' | '!' if at == start => start += 1,
                '[' if at == start && quote.is_none() => start += 1,
                '{' => depth += 1,
                '}' => depth -= 1,
                ',' if depth == 0 => (start, is_bare_tail) = (at + 1, !is_list),
                _ => {}
            }
        }
        let rest = &text[value.end..line_end];
        let ends_pattern =
            |c| Some(c) == quote || c == ',' || (quote.is_none() && " ]".contains(c));
        let length = rest.find(ends_pattern).unwrap_or(rest.len());
        let is_bare_tail = is_bare_tail || written[..start].ends_with('!');
        PatternAtCursor {
            span: value.start + start..value.end + length,
            quote,
            is_closed: quote.is_some_and(|it| rest.contains(it)),
            is_bare_tail,
        }
    }

    pub fn typed(&self, text: &str, offset: usize) -> String {
        let typed = &text[self.span.start..offset];
        if self.quote == Some('"') {
            typed.replace("\\\\", "\\")
        } else {
            typed.to_owned()
        }
    }

    pub fn item(&self, text: &str, offset: usize, candidate: PatternCandidate) -> Option<Item> {
        let PatternCandidate {
            pattern,
            kind,
            files,
        } = candidate;
        let mut written = match self.quote {
            Some('"') => pattern.replace('\\', "\\\\").replace('"', "\\\""),
            Some(_) => pattern.replace('\'', "''"),
            None if self.is_bare_tail && (pattern.contains(": ") || pattern.contains(" #")) => {
                return None;
            }
            None if self.is_bare_tail => pattern.clone(),
            None => yaml::quote(&pattern),
        };
        if !self.is_closed {
            written.extend(self.quote);
        }
        // The candidates are already narrowed, and must survive the editor's own filter.
        let filter = format!("{}{pattern}", &text[self.span.start..offset]);
        Some(Item {
            label: pattern,
            kind,
            detail: Some(count(files, "file")),
            edit: Edit::replace(self.span.clone(), written),
            filter,
        })
    }
}
