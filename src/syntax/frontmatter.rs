//! A file's frontmatter, read as Claude Code reads it: loose fences, one repair of bad YAML, and one key.

use std::rc::Rc;

use super::limits::{FRONTMATTER_BYTES, Limit};
use super::paths::Paths;
use super::yaml::{self, Data, Node};
use super::{Span, is_space, lines, trimmed};

/// The keys with which other tools scope a rule, and near misses of `paths`.
pub const FOREIGN_KEYS: [&str; 6] = ["globs", "applyTo", "path", "Paths", "PATHS", "glob"];

#[derive(Debug)]
pub struct Frontmatter {
    /// Between the fences.
    pub yaml: Span,
    /// Where the text after it starts.
    pub body: usize,
    pub validity: Validity,
    pub paths: Option<Paths>,
    /// The first of [`FOREIGN_KEYS`], read as if it were `paths`.
    pub foreign: Option<Paths>,
    /// Cursor's `alwaysApply: true`.
    pub always_apply: bool,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Validity {
    Valid,
    /// Valid after the repair. The span is the line of the first error.
    Repaired(Span),
    Broken {
        line: Span,
        reason: String,
    },
    Unread(Span, Limit),
}

impl Frontmatter {
    /// It opens on the very first line and ends at the next `---`, even inside a line [frontmatter-fences].
    pub fn parse(text: &str) -> Option<Frontmatter> {
        let rest = text[lines::start_of_text(text)..].strip_prefix("---")?;
        let blank = rest.len() - rest.trim_start_matches(is_space).len();
        let start = text.len() - rest.len() + rest[..blank].rfind('\n')? + 1;
        let end = start + text[start..].find("---")?;
        let body = text.len() - text[end + 3..].trim_start_matches(is_space).len();
        let (always_apply, validity) = (false, Validity::Valid);
        let mut frontmatter =
            Frontmatter { yaml: start..end, body, validity, paths: None, foreign: None, always_apply };
        frontmatter.validity = frontmatter.read(text);
        Some(frontmatter)
    }

    /// The `paths` that scope the file, if any do.
    pub fn scope(&self) -> Option<&Paths> {
        self.paths.as_ref().filter(|paths| paths.is_scope())
    }

    /// The end of the closing fence.
    pub fn end(&self) -> usize {
        self.yaml.end + 3
    }

    fn read(&mut self, text: &str) -> Validity {
        let (start, written) = (self.yaml.start, &text[self.yaml.clone()]);
        let last = trimmed(text, self.yaml.clone()).end;
        let line = |at: usize| trimmed(text, lines::line_at(text, text.floor_char_boundary(at.min(last))));
        if written.len() > FRONTMATTER_BYTES {
            return Validity::Unread(line(start), Limit::FrontmatterSize);
        }
        let (root, repair, validity) = match yaml::parse(written) {
            Ok(root) => (root, Repair::default(), Validity::Valid),
            Err(yaml::Error::TooDeep { at }) => return Validity::Unread(line(start + at), Limit::Nesting),
            Err(yaml::Error::Syntax { at, reason }) => {
                match Repair::attempt(written) {
                    Some((Ok(root), repair)) => (root, repair, Validity::Repaired(line(start + at))),
                    // An error that outlives the repair is the one to mend.
                    Some((Err(yaml::Error::Syntax { at, reason }), repair)) => {
                        return Validity::Broken { line: line(start + repair.original(at)), reason };
                    }
                    _ => return Validity::Broken { line: line(start + at), reason },
                }
            }
        };
        let locate = |span: &Span| start + repair.original(span.start)..start + repair.original(span.end);
        match self.take_keys(text, &root, &locate) {
            Some(()) => validity,
            None => Validity::Unread(line(start), Limit::YamlValues),
        }
    }

    fn take_keys(&mut self, text: &str, root: &Rc<Node>, locate: &dyn Fn(&Span) -> Span) -> Option<()> {
        if let Some((key, value)) = root.entry("paths") {
            self.paths = Some(Paths::read(text, key, value, locate)?);
        }
        let foreign = FOREIGN_KEYS.iter().find_map(|name| root.entry(name));
        self.foreign = foreign.and_then(|(key, value)| Paths::read(text, key, value, locate));
        self.always_apply = root.entry("alwaysApply").is_some_and(|(_, it)| matches!(it.data, Data::Boolean(true)));
        Some(())
    }
}

/// Claude Code's second try at YAML that does not parse [frontmatter-repair].
#[derive(Default)]
struct Repair {
    text: String,
    /// Each piece that was rewritten: its span in `text`, and in the original.
    changes: Vec<(Span, Span)>,
}

impl Repair {
    /// In a CRLF file, tabs alone are tried first, and quotes only where they are safe [frontmatter-repair-crlf].
    fn attempt(yaml: &str) -> Option<(Result<Rc<Node>, yaml::Error>, Repair)> {
        let parsed = |repair: Repair| (yaml::parse(&repair.text), repair);
        if !yaml.contains('\r') {
            return Some(parsed(Repair::of(yaml, value_to_quote)));
        }
        let tabs = Some(parsed(Repair::of(yaml, |_, _| None))).filter(|(root, _)| root.is_ok());
        let mut values =
            lines::spans(yaml, 0..yaml.len()).filter_map(|line| Some((value_to_quote(yaml, &line)?, line)));
        tabs.or_else(|| {
            (!values.any(|(value, line)| is_ambiguous(yaml, &line, value)))
                .then(|| parsed(Repair::of(yaml, value_to_quote)))
        })
    }

    /// Leading tabs become spaces, and the values that `to_quote` picks get quotes.
    fn of(yaml: &str, to_quote: fn(&str, &Span) -> Option<Span>) -> Repair {
        let (mut repair, mut done) = (Repair::default(), 0);
        for line in lines::spans(yaml, 0..yaml.len()) {
            let tabs = yaml[line.clone()].bytes().take_while(|&byte| byte == b'\t').count();
            let (span, with) = match to_quote(yaml, &line) {
                Some(value) => (value.clone(), serde_json::Value::from(&yaml[value]).to_string()),
                None if tabs > 0 => (line.start..line.start + tabs, "  ".repeat(tabs)),
                None => continue,
            };
            repair.text.push_str(&yaml[done..span.start]);
            repair.changes.push((repair.text.len()..repair.text.len() + with.len(), span.clone()));
            repair.text.push_str(&with);
            done = span.end;
        }
        repair.text.push_str(&yaml[done..]);
        repair
    }

    fn original(&self, offset: usize) -> usize {
        match self.changes[..self.changes.partition_point(|(new, _)| new.start <= offset)].last() {
            Some((new, old)) if offset < new.end => old.start,
            Some((new, old)) => old.end + (offset - new.end),
            None => offset,
        }
    }
}

/// The value of a top-level `key: value` line, if the repair would put it in quotes.
fn value_to_quote(text: &str, line: &Span) -> Option<Span> {
    let (key, rest) = text[line.clone()].split_once(':')?;
    let is_key = !key.is_empty() && key.bytes().all(|byte| byte.is_ascii_alphabetic() || b"_-".contains(&byte));
    let span = trimmed(text, line.end - rest.len()..line.end);
    let value = &text[span.clone()];
    let is_special = value.contains(|c| "{}[]*&#!|>%@`".contains(c)) || value.contains(": ");
    let is_enclosed = |quote: char| value.starts_with(quote) && value.ends_with(quote);
    let is_valid =
        || value.starts_with(['"', '\'', '[']) && yaml::parse(value).is_ok_and(|it| !matches!(it.data, Data::Map(_)));
    (is_key && rest.starts_with(is_space) && is_special && !is_enclosed('"') && !is_enclosed('\'') && !is_valid())
        .then_some(span)
}

/// Whether quotes could change what the value means as YAML.
fn is_ambiguous(yaml: &str, line: &Span, value: Span) -> bool {
    let (key, value) = (yaml[line.start..value.start].trim_end(), &yaml[value]);
    let name = value.strip_prefix('*').and_then(|rest| rest.split([' ', ',']).next());
    let is_alias = name.is_some_and(|it| {
        !it.is_empty() && it.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte))
    });
    let is_valid = || yaml::parse(&yaml[line.clone()]).is_ok();
    let is_overridden = || lines::spans(yaml, line.end..yaml.len()).any(|later| yaml[later].starts_with(key));
    is_alias
        || value.starts_with(['!', '|', '>', '&', '"', '\''])
        || value.contains(" #")
        || (value.starts_with('[') && !value.ends_with(']'))
        || ((value.starts_with('{') || is_overridden()) && is_valid())
}

/// The first line within `span` that starts with this key. It finds keys in YAML that cannot be parsed.
pub fn key_line(text: &str, span: Span, key: &str) -> Option<Span> {
    let has_key = |line: &Span| {
        let rest = text[line.clone()].trim_start_matches(['"', '\'']).strip_prefix(key);
        rest.is_some_and(|rest| rest.trim_start_matches(['"', '\'', ' ']).starts_with(':'))
    };
    lines::spans(text, span).map(|line| trimmed(text, line)).find(has_key)
}
