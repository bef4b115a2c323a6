//! Lines of a text. LF, CRLF and a lone CR each end one, as they do in editors.

use super::Edit;
use super::{BOM, Span};

/// The span of each line, without its ending. Nothing after a final line ending counts as a line.
pub fn spans(text: &str, within: Span) -> impl Iterator<Item = Span> + '_ {
    let mut start = within.start;
    std::iter::from_fn(move || {
        if start >= within.end {
            return None;
        }
        let line = start..end_of_line(&text[..within.end], start);
        start = next_line(text, line.end);
        Some(line)
    })
}

/// The line that holds `offset`, without its ending or a byte order mark.
pub fn line_at(text: &str, offset: usize) -> Span {
    let start = memchr::memrchr2(b'\n', b'\r', &text.as_bytes()[..offset])
        .map_or(start_of_text(text), |at| at + 1);
    start..end_of_line(text, offset).max(start)
}

/// Where the line after the one that holds `offset` starts, or the end of the text.
pub fn next_line(text: &str, offset: usize) -> usize {
    let end = end_of_line(text, offset);
    let line_break = if text[end..].starts_with("\r\n") {
        2
    } else {
        1
    };
    (end + line_break).min(text.len())
}

/// The offset after a byte order mark.
pub fn start_of_text(text: &str) -> usize {
    if text.starts_with(BOM) {
        BOM.len_utf8()
    } else {
        0
    }
}

/// The line ending that new lines in this text should have.
pub fn ending(text: &str) -> &'static str {
    if text[end_of_line(text, 0)..].starts_with("\r\n") {
        "\r\n"
    } else {
        "\n"
    }
}

/// The text to append so that `line` stands on a line of its own.
pub fn appended(text: &str, line: &str) -> String {
    let ending = ending(text);
    let is_open = text.len() > start_of_text(text) && !text.ends_with(['\n', '\r']);
    format!("{}{line}{ending}", if is_open { ending } else { "" })
}

/// Edits of only the lines that differ, so that the editor keeps its cursor and marks.
pub fn edits_between(old: &str, new: &str) -> Vec<Edit> {
    let line_starts = |text: &str| {
        spans(text, 0..text.len())
            .map(|line| line.start)
            .chain([text.len()])
            .collect::<Vec<_>>()
    };
    let old_starts = line_starts(old);
    let new_starts = line_starts(new);
    let edit = |step: &similar::DiffOp| {
        let from = step.old_range();
        let to = step.new_range();
        Edit::replace(
            old_starts[from.start]..old_starts[from.end],
            &new[new_starts[to.start]..new_starts[to.end]],
        )
    };
    similar::TextDiff::from_lines(old, new)
        .ops()
        .iter()
        .filter(|step| step.tag() != similar::DiffTag::Equal)
        .map(edit)
        .collect()
}

fn end_of_line(text: &str, offset: usize) -> usize {
    memchr::memchr2(b'\n', b'\r', &text.as_bytes()[offset..]).map_or(text.len(), |at| offset + at)
}

/// Turns offsets into lines and columns.
pub struct LineIndex<'a> {
    text: &'a str,
    starts: Vec<usize>,
}

impl<'a> LineIndex<'a> {
    pub fn new(text: &'a str) -> Self {
        let bytes = text.as_bytes();
        let ends = memchr::memchr2_iter(b'\n', b'\r', bytes)
            .filter(|&at| !bytes[at..].starts_with(b"\r\n"));
        LineIndex {
            text,
            starts: std::iter::once(0).chain(ends.map(|at| at + 1)).collect(),
        }
    }

    /// The line of `offset`, from zero, and the text before it on that line.
    pub fn locate(&self, offset: usize) -> (usize, &'a str) {
        let offset = self.text.floor_char_boundary(offset);
        let line = self.starts.partition_point(|&start| start <= offset) - 1;
        (line, &self.text[self.starts[line]..offset])
    }

    /// Line and column as people count them: from one, in characters, without a byte order mark.
    pub fn line_and_column(&self, offset: usize) -> (usize, usize) {
        let (line, before) = self.locate(offset);
        let start = if line == 0 { start_of_text(before) } else { 0 };
        (line + 1, before[start..].chars().count() + 1)
    }
}

/// Whether nothing else but a list marker stands on the line.
pub fn stands_alone(text: &str, span: &Span) -> bool {
    let line = line_at(text, span.start);
    let before = &text[line.start.min(span.start)..span.start];
    let after = &text[span.end..line.end.max(span.end)];
    let is_marker = |c: char| c.is_ascii_digit() || " \t-*+.".contains(c);
    before.chars().all(is_marker) && after.trim().is_empty()
}
