//! Claude Code's second try at YAML that does not parse [frontmatter-repair].

use std::rc::Rc;

use super::yaml::{self, Data, YamlNode};
use crate::text::{Span, is_space, lines, trimmed};

/// The repaired text, and the way back from it.
#[derive(Default)]
pub struct Repair {
    text: String,
    /// Each piece that was rewritten: its span in `text`, and in the original.
    changes: Vec<(Span, Span)>,
}

impl Repair {
    /// In a CRLF file, tabs alone are tried first, and quotes only where they are safe [frontmatter-repair-crlf].
    pub fn attempt(yaml: &str) -> Option<(Result<Rc<YamlNode>, yaml::YamlError>, Repair)> {
        let parsed = |repair: Repair| (yaml::parse(&repair.text), repair);
        if !yaml.contains('\r') {
            return Some(parsed(Repair::of(yaml, value_to_quote)));
        }
        let (root, tabs_only) = parsed(Repair::of(yaml, |_, _| None));
        if root.is_ok() {
            return Some((root, tabs_only));
        }
        for line in lines::spans(yaml, 0..yaml.len()) {
            if let Some(value) = value_to_quote(yaml, &line)
                && is_ambiguous(yaml, &line, value.clone())
            {
                return None;
            }
        }
        Some(parsed(Repair::of(yaml, value_to_quote)))
    }

    /// Leading tabs become spaces, and the values that `to_quote` picks get quotes.
    fn of(yaml: &str, to_quote: fn(&str, &Span) -> Option<Span>) -> Repair {
        let mut repair = Repair::default();
        let mut done = 0;
        for line in lines::spans(yaml, 0..yaml.len()) {
            let tabs = yaml[line.clone()]
                .bytes()
                .take_while(|&byte| byte == b'\t')
                .count();
            let (span, with) = match to_quote(yaml, &line) {
                Some(value) => (
                    value.clone(),
                    serde_json::Value::from(&yaml[value]).to_string(),
                ),
                None if tabs > 0 => (line.start..line.start + tabs, "  ".repeat(tabs)),
                None => continue,
            };
            repair.text.push_str(&yaml[done..span.start]);
            repair.changes.push((
                repair.text.len()..repair.text.len() + with.len(),
                span.clone(),
            ));
            repair.text.push_str(&with);
            done = span.end;
        }
        repair.text.push_str(&yaml[done..]);
        repair
    }

    /// Where an offset in the repaired text stands in the original.
    pub fn original(&self, offset: usize) -> usize {
        let started = self.changes.partition_point(|(new, _)| new.start <= offset);
        match self.changes[..started].last() {
            Some((new, old)) if offset < new.end => old.start,
            Some((new, old)) => old.end + (offset - new.end),
            None => offset,
        }
    }
}

/// The value of a top-level `key: value` line, if the repair would put it in quotes.
fn value_to_quote(text: &str, line: &Span) -> Option<Span> {
    let (key, rest) = text[line.clone()].split_once(':')?;
    let is_key = !key.is_empty()
        && key
            .bytes()
            .all(|byte| byte.is_ascii_alphabetic() || b"_-".contains(&byte));
    if !is_key || !rest.starts_with(is_space) {
        return None;
    }
    let span = trimmed(text, line.end - rest.len()..line.end);
    let value = &text[span.clone()];
    let is_special = value.contains(|c| "{}[]*&#!|>%@`".contains(c)) || value.contains(": ");
    let is_enclosed = |quote: char| value.starts_with(quote) && value.ends_with(quote);
    if !is_special || is_enclosed('"') || is_enclosed('\'') {
        return None;
    }
    let is_valid = value.starts_with(['"', '\'', '['])
        && yaml::parse(value).is_ok_and(|it| !matches!(it.data, Data::Map(_)));
    if is_valid {
        return None;
    }
    Some(span)
}

/// Whether quotes could change what the value means as YAML.
fn is_ambiguous(yaml: &str, line: &Span, value: Span) -> bool {
    let key = yaml[line.start..value.start].trim_end();
    let value = &yaml[value];
    let is_valid = || yaml::parse(&yaml[line.clone()]).is_ok();
    let is_overridden =
        || lines::spans(yaml, line.end..yaml.len()).any(|later| yaml[later].starts_with(key));
    is_alias(value)
        || value.starts_with(['!', '|', '>', '&', '"', '\''])
        || value.contains(" #")
        || (value.starts_with('[') && !value.ends_with(']'))
        || ((value.starts_with('{') || is_overridden()) && is_valid())
}

/// Whether the value starts like `*name`, and not like a pattern such as `*.rs`.
fn is_alias(value: &str) -> bool {
    let Some(rest) = value.strip_prefix('*') else {
        return false;
    };
    let name = rest.split([' ', ',']).next().unwrap_or(rest);
    !name.is_empty()
        && name
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte))
}
