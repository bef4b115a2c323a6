//! Where Claude Code's Markdown departs from CommonMark.
//!
//! The parser gets a copy of the body with a few bytes swapped, and of the same length, so its spans hold for the original.

use std::borrow::Cow;

use pulldown_cmark::{Event, Parser, Tag, TagEnd};

use super::limits::{LONG_LINE, Limit, MARKUP_PER_BLOCK, NESTING};
use super::{BOM, Span, lines};

/// The elements whose HTML block runs to the closing tag, and not to a blank line.
const RAW_ELEMENTS: [&str; 4] = ["pre", "script", "style", "textarea"];
/// Each correction takes a parse, so a file gets as many as fit into this much parsing.
const CORRECTION_BYTES: usize = 4 * 1024 * 1024;

pub fn adapt(body: &str) -> Cow<'_, str> {
    let mut copy = Cow::Borrowed(body);
    let mut swap = |at: usize, with: &str| copy.to_mut().replace_range(at..at + with.len(), with);
    // A byte order mark is text to the block parser, so the first line is a paragraph [import-byte-order-mark].
    if body.starts_with(BOM) {
        swap(0, "x  ");
    }
    for at in memchr::memchr2_iter(b'\r', b'<', body.as_bytes()) {
        if body[at..].starts_with('<') {
            if let Some((offset, name)) = respelled_tag(&body[at..]) {
                swap(at + offset, &name);
            }
        } else if !body[at + 1..].starts_with('\n') {
            swap(at, "\n");
        }
    }
    for _ in 0..CORRECTION_BYTES / body.len().max(CORRECTION_BYTES / 256) {
        let Some((at, with)) = first_misread_line(&copy) else { break };
        copy.to_mut().replace_range(at..at + with.len(), with);
    }
    copy
}

/// The swap that corrects the first line where the two dialects differ.
///
/// Below a line of text in a list item, any tag alone on its line opens an HTML block. Below other text, no indented
/// tag does [import-html-after-text]. In a list item, any number opens a list, and not only 1 [import-list-numbers].
fn first_misread_line(body: &str) -> Option<(usize, &'static str)> {
    let is_below_text = |at: usize| {
        let above = body[..at]
            .trim_end_matches([' ', '\t', '>'])
            .strip_suffix('\n')
            .filter(|_| body[..at].ends_with([' ', '\t']));
        above.is_some_and(|above| !above.trim_end_matches([' ', '\t', '\r']).ends_with('\n'))
    };
    let is_number = |at: usize| matches!(body.as_bytes()[at..], [b'0' | b'2'..=b'9', b'.' | b')', b' ', ..]);
    let numbers = memchr::memchr2_iter(b'.', b')', body.as_bytes()).filter_map(|at| at.checked_sub(1));
    let numbers = numbers.filter(|&at| is_number(at));
    let mut candidates = memchr::memchr_iter(b'<', body.as_bytes()).chain(numbers);
    candidates.find(|&at| is_below_text(at) || opens_no_block(&body[at..]) || ends_no_paragraph(&body[at..]))?;
    // For each open quote or list item, whether its lines are read one by one.
    let (mut containers, mut text_end) = (Vec::new(), None);
    for (event, span) in Parser::new(body).into_offset_iter() {
        let is_in_item = containers.last() == Some(&true);
        match event {
            Event::Start(tag @ (Tag::Item | Tag::BlockQuote(_))) => containers.push(tag == Tag::Item),
            Event::End(TagEnd::Item | TagEnd::BlockQuote(_)) => drop(containers.pop()),
            Event::End(TagEnd::List(_)) => containers.last_mut().into_iter().for_each(|is_item| *is_item = false),
            Event::End(TagEnd::Paragraph) => {
                text_end = Some(span.end);
                continue;
            }
            Event::Text(_) if is_in_item && is_number(span.start) && is_below_text(span.start) => {
                return Some((span.start, "1"));
            }
            Event::InlineHtml(_) if is_in_item && is_below_text(span.start) => {
                let line = lines::line_at(body, span.start);
                if line.end >= span.end
                    && body[span.end..line.end].trim().is_empty()
                    && body.is_char_boundary(span.start + 3)
                    && !body[span.start..].starts_with("<p>")
                    && !opens_no_block(&body[span.start..])
                {
                    return Some((span.start, "<p>"));
                }
            }
            Event::Start(Tag::HtmlBlock) => {
                let at = span.start + body[span.clone()].find('<').unwrap_or(0);
                if opens_no_block(&body[at..]) {
                    return Some((at, "x"));
                }
                let gap = text_end.and_then(|end| body.get(end..at)).filter(|gap| !gap.contains(['\n', '\r']));
                let is_indented = |gap: &str| gap.ends_with(' ') && !gap.ends_with("> ");
                match gap.filter(|_| !containers.contains(&true)) {
                    Some(gap) if is_indented(gap) => return Some((at - 1, "x")),
                    Some(_) if ends_no_paragraph(&body[at..]) => return Some((at + tag_name(&body[at..]).0, "x")),
                    _ => {}
                }
            }
            _ => {}
        }
        text_end = None;
    }
    None
}

/// Where the name starts in text that begins with `<` or `</`, the name, and what follows it.
fn tag_name(tag: &str) -> (usize, &str, &str) {
    let Some(rest) = tag.strip_prefix("</").or(tag.strip_prefix('<')) else { return (0, "", tag) };
    let length = rest.bytes().take_while(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(byte)).count();
    (tag.len() - rest.len(), &rest[..length], &rest[length..])
}

/// A name that CommonMark treats as Claude Code treats this one, and its offset [import-html, import-html-tag-names].
fn respelled_tag(tag: &str) -> Option<(usize, String)> {
    let (start, name, after) = tag_name(tag);
    let is_tag = name.starts_with(|c: char| c.is_ascii_alphabetic())
        && after.starts_with(|c: char| c.is_ascii_whitespace() || c == '>' || c == '/');
    let respelled = match name {
        _ if !is_tag => return None,
        _ if name.contains('_') => name.replace('_', "-"),
        // `meta` is a block tag to Claude Code, as `menu` is to both. The first letters keep their case.
        _ if name.eq_ignore_ascii_case("meta") => format!("{}nu", &name[..2]),
        // `</Pre>` closes its block, but the parser looks for lower case only.
        _ if start == 2 && RAW_ELEMENTS.iter().any(|raw| name.eq_ignore_ascii_case(raw)) => name.to_ascii_lowercase(),
        _ => return None,
    };
    Some((start, respelled))
}

/// A tag whose name only starts like that of a raw element, such as `<prerequisites>` or `<style_guide>`, opens no HTML
/// block. Nor does a stray `</pre>` [import-html-tag-names].
fn opens_no_block(tag: &str) -> bool {
    let (start, name, after) = tag_name(tag);
    let raw = RAW_ELEMENTS.iter().find(|raw| name.get(..raw.len()).is_some_and(|it| it.eq_ignore_ascii_case(raw)));
    raw.is_some_and(|raw| start == 2 || name.len() > raw.len() || after.starts_with('/'))
}

/// Only a comment or a tag in lower case ends the paragraph above it [import-html-tag-names].
fn ends_no_paragraph(tag: &str) -> bool {
    let (_, name, after) = tag_name(tag);
    name.contains(|c: char| c.is_ascii_uppercase())
        || name.is_empty() && after.starts_with(['?', '!']) && !after.starts_with("!--")
}

/// The first line that is past our limits for Markdown. It and what follows are not parsed.
pub fn first_excess(text: &str, body: Span) -> Option<(Span, Limit)> {
    if body.len() < NESTING {
        return None;
    }
    let mut markup = 0;
    lines::spans(text, body).find_map(|span| {
        let line = &text[span.clone()];
        let here = line.bytes().filter(|byte| matches!(byte, b'*' | b'_' | b'[' | b']' | b'<' | b'`')).count();
        markup = if line.trim().is_empty() || starts_item(line) { here } else { markup + here };
        if markup > MARKUP_PER_BLOCK {
            Some((span, Limit::Markup))
        } else if line.len() > LONG_LINE.0 && line.matches(['@', '[']).count() > LONG_LINE.1 {
            Some((span, Limit::Line))
        } else {
            (containers(line) > NESTING).then_some((span, Limit::Nesting))
        }
    })
}

fn starts_item(line: &str) -> bool {
    line.starts_with("- ") || line.starts_with("* ")
}

/// The quotes and list items that open on one line.
fn containers(line: &str) -> usize {
    let is_marker = |byte: u8| byte.is_ascii_digit() || b" \t>-+*.)".contains(&byte);
    let prefix = &line[..line.bytes().take_while(|&byte| is_marker(byte)).count()];
    // A long ruler of spaced dashes or stars opens nothing.
    let is_ruler = prefix.len() == line.len() && prefix.bytes().all(|byte| b" -*".contains(&byte));
    let items = prefix.as_bytes().windows(2).filter(|pair| b"-+*.)".contains(&pair[0]) && pair[1] == b' ').count();
    if is_ruler { 0 } else { items + prefix.matches('>').count() }
}
