//! Where Claude Code's Markdown departs from CommonMark.
//!
//! The parser gets a copy of the body with a few bytes swapped, and of the same length, so its spans hold for the original.

use std::borrow::Cow;

use pulldown_cmark::{Event, Parser, Tag, TagEnd};

use crate::syntax::limits::{LONG_LINE, Limit, MARKUP_PER_BLOCK, NESTING};
use crate::text::{BOM, Span, lines};

/// The elements whose HTML block runs to the closing tag, and not to a blank line.
const RAW_ELEMENTS: [&str; 4] = ["pre", "script", "style", "textarea"];
/// Each correction takes a parse, so a file gets as many as fit into this much parsing.
const CORRECTION_BYTES: usize = 4 * 1024 * 1024;

/// The copy for the parser, and the first place that is still misread if the corrections run out.
pub fn adapt(body: &str) -> (Cow<'_, str>, Option<usize>) {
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
    let most_corrections = CORRECTION_BYTES / body.len().max(CORRECTION_BYTES / 256);
    for _ in 0..most_corrections {
        let Some((at, with)) = first_misread_line(&copy) else {
            return (copy, None);
        };
        copy.to_mut().replace_range(at..at + with.len(), with);
    }
    let misread = first_misread_line(&copy).map(|(at, _)| at);
    (copy, misread)
}

/// Where to overwrite the body, and with what.
type Swap = (usize, &'static str);

/// The swap that corrects the first line where the two dialects differ.
///
/// Below a line of text in a list item, any tag alone on its line opens an HTML block. Below other text, no indented
/// tag does [import-html-after-text]. In a list item, any number opens a list, and not only 1 [import-list-numbers].
fn first_misread_line(body: &str) -> Option<Swap> {
    if !may_be_misread(body) {
        return None;
    }
    // For each open quote or list item, whether its lines are read one by one.
    let mut containers = Vec::new();
    // Set only for the event that directly follows a paragraph.
    let mut paragraph_end = None;
    for (event, span) in Parser::new(body).into_offset_iter() {
        let is_in_item = containers.last() == Some(&true);
        match event {
            Event::Start(tag @ (Tag::Item | Tag::BlockQuote(_))) => {
                containers.push(tag == Tag::Item)
            }
            Event::End(TagEnd::Item | TagEnd::BlockQuote(_)) => {
                containers.pop();
            }
            Event::End(TagEnd::List(_)) => {
                if let Some(is_item) = containers.last_mut() {
                    *is_item = false;
                }
            }
            Event::End(TagEnd::Paragraph) => {
                paragraph_end = Some(span.end);
                continue;
            }
            Event::Text(_)
                if is_in_item
                    && is_other_list_number(body, span.start)
                    && is_below_text(body, span.start) =>
            {
                return Some((span.start, "1"));
            }
            Event::InlineHtml(_)
                if is_in_item
                    && is_below_text(body, span.start)
                    && opens_block_in_item(body, &span) =>
            {
                return Some((span.start, "<p>"));
            }
            Event::InlineHtml(_) if is_in_item && ends_list(body, &span) => {
                return Some((span.start, "<p>"));
            }
            Event::Start(Tag::HtmlBlock) => {
                if let Some(swap) = misread_html_block(body, span, paragraph_end, &containers) {
                    return Some(swap);
                }
            }
            _ => {}
        }
        paragraph_end = None;
    }
    None
}

/// A scan of the bytes that spares most files a second parse.
fn may_be_misread(body: &str) -> bool {
    let tags = memchr::memchr_iter(b'<', body.as_bytes());
    let delimiters = memchr::memchr2_iter(b'.', b')', body.as_bytes());
    let numbers = delimiters
        .filter_map(|at| at.checked_sub(1))
        .filter(|&at| is_other_list_number(body, at));
    tags.chain(numbers).any(|at| {
        is_below_text(body, at)
            || is_lazy_tag(body, at)
            || opens_no_block(&body[at..])
            || ends_no_paragraph(&body[at..])
    })
}

/// Whether `at` is the start of an indented or quoted line, and the line above is not blank.
fn is_below_text(body: &str, at: usize) -> bool {
    let before = &body[..at];
    if !before.ends_with([' ', '\t']) {
        return false;
    }
    let Some(above) = before.trim_end_matches([' ', '\t', '>']).strip_suffix('\n') else {
        return false;
    };
    !above.trim_end_matches([' ', '\t', '\r']).ends_with('\n')
}

/// Whether a tag starts a line, and the line above is not blank.
fn is_lazy_tag(body: &str, at: usize) -> bool {
    let above = body[..at]
        .strip_suffix('\n')
        .map(|it| it.trim_end_matches([' ', '\t', '\r']));
    body[at..].starts_with('<') && above.is_some_and(|it| !it.ends_with('\n'))
}

/// A tag alone on a line directly below a list opens an HTML block, indented or not. After a closing one, the next item
/// or heading still counts [import-in-tag-below-list, import-tags-around-lists].
fn ends_list(body: &str, tag: &Span) -> bool {
    let mut block = body[tag.end..]
        .lines()
        .skip(1)
        .take_while(|line| !line.trim().is_empty());
    let starts_block = |line: &str| {
        starts_item(line)
            || line.starts_with('#')
            || line
                .trim_start_matches(|c: char| c.is_ascii_digit())
                .starts_with(". ")
    };
    is_lazy_tag(body, tag.start)
        && opens_block_in_item(body, tag)
        && !(body[tag.start..].starts_with("</") && block.any(starts_block))
}

/// A list marker of one digit other than 1, which in CommonMark cannot interrupt a paragraph.
fn is_other_list_number(body: &str, at: usize) -> bool {
    matches!(
        body.as_bytes()[at..],
        [b'0' | b'2'..=b'9', b'.' | b')', b' ', ..]
    )
}

/// Whether a tag that CommonMark reads as inline opens a block for Claude Code, and `<p>` can be written over it.
fn opens_block_in_item(body: &str, tag: &Span) -> bool {
    let line = lines::line_at(body, tag.start);
    let ends_line = line.end >= tag.end && body[tag.end..line.end].trim().is_empty();
    let can_be_swapped =
        body.is_char_boundary(tag.start + 3) && !body[tag.start..].starts_with("<p>");
    ends_line && can_be_swapped && !opens_no_block(&body[tag.start..])
}

/// The swap that turns an HTML block into text, if that is what Claude Code sees.
fn misread_html_block(
    body: &str,
    block: Span,
    paragraph_end: Option<usize>,
    containers: &[bool],
) -> Option<Swap> {
    let at = block.start + body[block].find('<').unwrap_or(0);
    let tag = &body[at..];
    if opens_no_block(tag) {
        return Some((at, "x"));
    }
    let gap = body.get(paragraph_end?..at)?;
    let follows_blank_line = gap.contains(['\n', '\r']);
    // A quote inside an item has paragraphs again [import-html-in-quoted-item].
    let is_in_item = containers.last() == Some(&true);
    if follows_blank_line || is_in_item {
        return None;
    }
    let is_indented = !containers.contains(&true) && gap.ends_with(' ') && !gap.ends_with("> ");
    if is_indented {
        return Some((at - 1, "x"));
    }
    if ends_no_paragraph(tag) {
        let (name_start, _, _) = tag_name(tag);
        return Some((at + name_start, "x"));
    }
    None
}

/// Where the name starts in text that begins with `<` or `</`, the name, and what follows it.
fn tag_name(tag: &str) -> (usize, &str, &str) {
    let Some(rest) = tag.strip_prefix("</").or(tag.strip_prefix('<')) else {
        return (0, "", tag);
    };
    let length = rest
        .bytes()
        .take_while(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(byte))
        .count();
    (tag.len() - rest.len(), &rest[..length], &rest[length..])
}

/// A name that CommonMark treats as Claude Code treats this one, and its offset [import-html, import-html-tag-names].
fn respelled_tag(tag: &str) -> Option<(usize, String)> {
    let (start, name, after) = tag_name(tag);
    let is_tag = name.starts_with(|c: char| c.is_ascii_alphabetic())
        && after.starts_with(|c: char| c.is_ascii_whitespace() || c == '>' || c == '/');
    if !is_tag {
        return None;
    }
    if name.contains('_') {
        return Some((start, name.replace('_', "-")));
    }
    // `meta` is a block tag to Claude Code, as `menu` is to both. The first letters keep their case.
    if name.eq_ignore_ascii_case("meta") {
        return Some((start, format!("{}nu", &name[..2])));
    }
    // `</Pre>` closes its block, but the parser looks for lower case only.
    if tag.starts_with("</")
        && RAW_ELEMENTS
            .iter()
            .any(|raw| name.eq_ignore_ascii_case(raw))
    {
        return Some((start, name.to_ascii_lowercase()));
    }
    None
}

/// A tag whose name only starts like that of a raw element, such as `<prerequisites>` or `<style_guide>`, opens no HTML
/// block. Nor does a stray `</pre>` [import-html-tag-names].
fn opens_no_block(tag: &str) -> bool {
    let (start, name, after) = tag_name(tag);
    let raw = RAW_ELEMENTS.iter().find(|raw| {
        name.get(..raw.len())
            .is_some_and(|it| it.eq_ignore_ascii_case(raw))
    });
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
    let may_have_much_markup = body.len() > MARKUP_PER_BLOCK;
    for span in lines::spans(text, body) {
        let line = &text[span.clone()];
        if line.trim().is_empty() || starts_item(line) {
            markup = 0;
        }
        if may_have_much_markup {
            markup += line
                .bytes()
                .filter(|byte| matches!(byte, b'*' | b'_' | b'[' | b']' | b'<' | b'`'))
                .count();
        }
        if markup > MARKUP_PER_BLOCK {
            return Some((span, Limit::Markup));
        }
        if line.len() > LONG_LINE.0 && line.matches(['@', '[']).count() > LONG_LINE.1 {
            return Some((span, Limit::Line));
        }
        if line.len() > NESTING && containers(line) > NESTING {
            return Some((span, Limit::Nesting));
        }
    }
    None
}

fn starts_item(line: &str) -> bool {
    line.starts_with("- ") || line.starts_with("* ")
}

/// The quotes and list items that open on one line.
fn containers(line: &str) -> usize {
    let is_marker = |byte: u8| {
        byte.is_ascii_digit()
            || matches!(byte, b' ' | b'\t' | b'>' | b'-' | b'+' | b'*' | b'.' | b')')
    };
    let prefix = &line[..line.bytes().take_while(|&byte| is_marker(byte)).count()];
    // A long ruler of spaced dashes or stars opens nothing.
    let is_ruler = prefix.len() == line.len() && prefix.bytes().all(|byte| b" -*".contains(&byte));
    let items = prefix
        .as_bytes()
        .windows(2)
        .filter(|pair| b"-+*.)".contains(&pair[0]) && pair[1] == b' ')
        .count();
    if is_ruler {
        0
    } else {
        items + prefix.matches('>').count()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::syntax::Markdown;

    #[test]
    fn an_import_is_read_or_the_limit_is_reported() {
        let parse = |tags: usize, last: &str| {
            Markdown::parse(&("<prerequisites>\n\n".repeat(tags) + "<prerequisites>\n" + last))
        };
        let within = parse(255, "@a.md");
        assert_eq!((within.imports.len(), within.excess), (1, None));
        assert_eq!(
            parse(256, "@a.md").excess.map(|(_, limit)| limit),
            Some(Limit::Corrections)
        );
        assert_eq!(parse(256, "No import.").excess, None);
    }
}
