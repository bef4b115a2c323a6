//! Frontmatter that is written and does not count. One check reports it, and others then keep quiet about what it loses.

use crate::model::{Document, DocumentKind};
use crate::syntax::Frontmatter;
use crate::syntax::frontmatter::{Validity, key_line};
use crate::text::{Span, lines, trimmed};

pub enum FrontmatterFault<'a> {
    /// The line of a key whose value touches its colon.
    NoSpace(Span),
    Broken {
        frontmatter: &'a Frontmatter,
        line: &'a Span,
        reason: &'a str,
    },
    /// A `---` inside a value ends the frontmatter.
    CutShort(Span),
    /// The same, inside the description.
    CutDescription(Span),
    /// The lines after the opening that look like YAML, and which of them has the first key that is lost.
    Unclosed {
        candidates: Vec<Span>,
        key: usize,
    },
    Unopened {
        key: Span,
        fence: Span,
    },
    NotFirst {
        fence: Span,
        yaml: Span,
    },
}

/// Frontmatter further down than this is an example, not a mistake.
const LINES_SEARCHED: usize = 20;
/// A subagent's description often holds pages of examples.
const LINES_OF_A_DESCRIPTION: usize = 200;

pub fn find<'a>(document: &'a Document<'_>) -> Option<FrontmatterFault<'a>> {
    let text = document.text();
    let keys = &missing_keys(document);
    if keys.is_empty() {
        return None;
    }
    let at_top = match document.frontmatter() {
        Some(frontmatter) if document.is_offer() => cut_description(text, frontmatter)
            .or_else(|| cut_short(text, frontmatter, keys))
            .or_else(|| unreadable(text, frontmatter, keys)),
        Some(frontmatter) => {
            unreadable(text, frontmatter, keys).or_else(|| cut_short(text, frontmatter, keys))
        }
        None if is_fence(text, &lines::line_at(text, 0)) => unclosed(text, keys),
        None => unopened(text, keys),
    };
    if at_top.is_some() || !(document.is_entry() || document.is_offer()) {
        return at_top;
    }
    not_first(document, keys)
}

/// The keys that would count in this file, and that Claude Code does not find.
fn missing_keys(document: &Document<'_>) -> Vec<&'static str> {
    let is_unread = document
        .frontmatter()
        .is_some_and(|it| matches!(it.validity, Validity::Unread(..)));
    if document.source.is_none() || !document.kind.is_markdown() || is_unread {
        return Vec::new();
    }
    if document.is_offer() {
        return document
            .documented_keys()
            .iter()
            .copied()
            .filter(|key| document.field(key).is_none())
            .collect();
    }
    let has_paths = document.frontmatter().is_some_and(|it| it.paths.is_some());
    if has_paths || document.base().is_none() {
        Vec::new()
    } else {
        vec!["paths"]
    }
}

fn unreadable<'a>(
    text: &str,
    frontmatter: &'a Frontmatter,
    keys: &[&str],
) -> Option<FrontmatterFault<'a>> {
    let mut key_lines = keys
        .iter()
        .filter_map(|key| Some((key, key_line(text, frontmatter.yaml.clone(), key)?)))
        .peekable();
    key_lines.peek()?;
    for (key, line) in key_lines {
        let value = text[line.clone()]
            .strip_prefix(key)
            .and_then(|rest| rest.strip_prefix(':'));
        let is_in_value = *key != "paths" && lines::line_at(text, line.start).start < line.start;
        if !is_in_value
            && value.is_some_and(|value| value.starts_with(|c: char| !c.is_whitespace()))
        {
            return Some(FrontmatterFault::NoSpace(line));
        }
    }
    let Validity::Broken { line, reason } = &frontmatter.validity else {
        return None;
    };
    Some(FrontmatterFault::Broken {
        frontmatter,
        line,
        reason,
    })
}

fn cut_description<'a>(text: &str, frontmatter: &Frontmatter) -> Option<FrontmatterFault<'a>> {
    let fence = frontmatter.yaml.end..frontmatter.end();
    let entries = lines::spans(text, frontmatter.yaml.start..fence.end).map(|line| &text[line]);
    let entry = entries
        .filter(|line| !line.is_empty() && !line.starts_with([' ', '\t']))
        .last()?;
    let is_description = entry.starts_with("description:") || entry.starts_with("when_to_use:");
    // A quotation that is cut is never closed, which loses every key.
    if !is_description || matches!(frontmatter.validity, Validity::Broken { .. }) {
        return None;
    }
    let mut rest = lines::spans(text, lines::next_line(text, fence.end)..text.len())
        .take(LINES_OF_A_DESCRIPTION);
    let next = rest.find(|line| {
        let line = &text[line.clone()];
        line.starts_with("---") || (!line.trim().is_empty() && !looks_like_yaml(line))
    })?;
    if is_fence(text, &next) {
        Some(FrontmatterFault::CutDescription(fence))
    } else {
        None
    }
}

fn cut_short<'a>(
    text: &str,
    frontmatter: &Frontmatter,
    keys: &[&str],
) -> Option<FrontmatterFault<'a>> {
    let fence = frontmatter.yaml.end..frontmatter.end();
    let line = lines::line_at(text, fence.start);
    if text[line.clone()].trim().chars().all(|c| c == '-') {
        return None;
    }
    let start = lines::next_line(text, fence.end);
    let meant_fence = lines::spans(text, start..text.len())
        .take(LINES_SEARCHED)
        .find(|line| is_fence(text, line))?;
    let is_broken = matches!(frontmatter.validity, Validity::Broken { .. });
    let lost = if is_broken {
        frontmatter.yaml.start
    } else {
        start
    }..meant_fence.start;
    first_key(text, lost, keys).map(|_| FrontmatterFault::CutShort(fence))
}

fn unclosed<'a>(text: &str, keys: &[&str]) -> Option<FrontmatterFault<'a>> {
    let candidates: Vec<Span> = yaml_lines(text, lines::next_line(text, 0)).collect();
    let key = candidates
        .iter()
        .position(|line| first_key(text, line.clone(), keys).is_some())?;
    Some(FrontmatterFault::Unclosed { candidates, key })
}

fn unopened<'a>(text: &str, keys: &[&str]) -> Option<FrontmatterFault<'a>> {
    let start = lines::line_at(text, 0).start;
    let fence = yaml_lines(text, start).find(|line| is_fence(text, line))?;
    Some(FrontmatterFault::Unopened {
        key: first_key(text, start..fence.start, keys)?,
        fence,
    })
}

fn not_first<'a>(document: &Document<'_>, keys: &[&str]) -> Option<FrontmatterFault<'a>> {
    // Below a description that works, it is the template of some other file.
    if document.is_offer() && !keys.contains(&"description") {
        return None;
    }
    let text = document.text();
    let markdown = document.markdown()?;
    let is_quoted = |line: &Span| {
        markdown
            .code_blocks
            .iter()
            .chain(&markdown.comments)
            .any(|it| it.contains(&line.end))
    };
    let body = lines::spans(text, markdown.body_start()..text.len());
    let mut top = body.filter(|line| !is_quoted(line)).take(LINES_SEARCHED);
    let fence = trimmed(text, top.find(|line| is_fence(text, line))?);
    let late = Frontmatter::parse(&text[fence.start..])?;
    let yaml = fence.start + late.yaml.start..fence.start + late.yaml.end;
    let is_broken = matches!(late.validity, Validity::Broken { .. });
    let is_meant = if document.is_offer() {
        // So it is below an instruction in a command, which needs no frontmatter.
        let is_text =
            |line: &str| !line.trim().is_empty() && !line.trim_start().starts_with(['#', '<']);
        let follows_text = text[markdown.body_start()..fence.start]
            .trim_start_matches(crate::text::BOM)
            .lines()
            .any(is_text);
        let is_template = follows_text && document.is_any_of(&[DocumentKind::Command]);
        !is_template
            && text[yaml.clone()]
                .lines()
                .next()
                .is_some_and(looks_like_yaml)
    } else {
        late.scope().is_some() || is_broken
    };
    if !is_meant || first_key(text, yaml.clone(), keys).is_none() {
        return None;
    }
    Some(FrontmatterFault::NotFirst { fence, yaml })
}

fn first_key(text: &str, span: Span, keys: &[&str]) -> Option<Span> {
    keys.iter()
        .filter_map(|key| key_line(text, span.clone(), key))
        .min_by_key(|line| line.start)
}

/// The lines from `start` on, as long as they look like YAML.
fn yaml_lines(text: &str, start: usize) -> impl Iterator<Item = Span> {
    lines::spans(text, start..text.len()).take_while(|line| looks_like_yaml(&text[line.clone()]))
}

fn looks_like_yaml(line: &str) -> bool {
    let has_key = line
        .split_once(':')
        .is_some_and(|(key, _)| !key.is_empty() && !key.contains(' '));
    !line.trim().is_empty() && (has_key || line.starts_with([' ', '\t', '-', ']']))
}

fn is_fence(text: &str, line: &Span) -> bool {
    text[trimmed(text, line.clone())] == *"---"
}
