//! Tree drawings: with box characters, in ASCII, or only indented.

use unicode_width::UnicodeWidthStr;

use super::{FoundNames, words};
use crate::syntax::{Form, Reference, limits};
use crate::text::{Edit, Span, is_space, lines, trimmed};

/// A line that is indented further than this below a folder's name goes on with a comment.
const DEEPEST_STEP: usize = 8;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DrawingEntry {
    /// Where the first line of its drawing starts.
    pub drawing: usize,
    /// Where the name of the entry that it is drawn under starts.
    pub parent: Option<usize>,
    /// Whether it heads entries and hangs from nothing, so that any path can stand in its place.
    pub is_top: bool,
    /// How much of its full path is a top line that may be the project's name.
    top_length: usize,
}

impl Reference {
    /// The path of an entry without the top line of its drawing, if that may be the project's name.
    pub fn without_top(&self) -> Option<&str> {
        let length = self
            .entry
            .as_ref()
            .map(|entry| entry.top_length)
            .filter(|&length| length > 0)?;
        Some(self.path.get(length..)?.trim_end_matches('/'))
    }
}

/// One line, taken apart.
struct DrawingRow {
    /// Where its branch starts or, if it has none, its name.
    column: usize,
    has_branch: bool,
    /// From its name to the end of the line. It is empty if the line has only bars.
    rest: Span,
    name: Option<Reference>,
}

/// A row that later ones may be drawn under.
struct Open {
    column: usize,
    name_column: usize,
    /// With a final slash, or empty. `None` below a file, a placeholder or an absolute path.
    folder: Option<String>,
    start: Option<usize>,
    top_length: usize,
}

/// Adds the entries among `lines`. For each line that belongs to a drawing, gives what follows its name.
pub(super) fn read(text: &str, lines: &[Span], names: &mut FoundNames) -> Vec<Option<Span>> {
    let rows: Vec<DrawingRow> = lines
        .iter()
        .map(|line| DrawingRow::parse(text, line.clone()))
        .collect();
    let mut annotations = vec![None; rows.len()];
    let mut open: Vec<Open> = Vec::new();
    let mut drawing = 0;
    let mut has_top = false;
    for (index, row) in rows
        .iter()
        .enumerate()
        .filter(|(_, row)| !row.rest.is_empty())
    {
        if names.is_full() {
            break;
        }
        let is_comment =
            !row.has_branch && text[row.rest.clone()].starts_with(['#', '(']) && row.name.is_none();
        if is_comment {
            continue;
        }
        while open.last().is_some_and(|above| above.column >= row.depth()) {
            open.pop();
        }
        let next = rows[index + 1..].iter().find(|next| !next.rest.is_empty());
        let is_top = open.is_empty() && !row.has_branch;
        let belongs = match open.last() {
            Some(above) => row.has_branch || row.is_indented_under(text, above),
            None => row.has_branch || next.is_some_and(|next| row.heads(text, next)),
        };
        if !belongs {
            if text[lines[index].start..row.rest.start].contains(is_box) {
                annotations[index] = Some(row.rest.clone());
            }
            continue;
        }
        if is_top || drawing == 0 {
            drawing = lines[index].start.max(1);
        }
        let mut opened = row.open_under(text, open.last());
        if is_top
            && !has_top
            && row
                .name
                .as_ref()
                .is_some_and(|name| !name.path.trim_end_matches('/').contains('/'))
        {
            opened.top_length = opened.folder.as_ref().map_or(0, String::len);
        }
        has_top |= is_top;
        if let Some(name) = row.entry(open.last(), drawing.min(row.rest.start), is_top) {
            names.add(name);
        }
        annotations[index] = Some(
            row.name
                .as_ref()
                .map_or(row.rest.start, |name| name.whole.end)..row.rest.end,
        );
        open.push(opened);
    }
    annotations
}

/// Outside a block, only lines with box characters make a drawing, with the line above them.
pub(super) fn read_unfenced(
    text: &str,
    lines: &[Span],
    names: &mut FoundNames,
) -> Vec<Option<Span>> {
    let is_drawn = |line: &Span| text[line.clone()].trim_start().starts_with(is_box);
    let mut annotations = vec![None; lines.len()];
    let mut done = 0;
    while let Some(first) = (done..lines.len()).find(|&index| is_drawn(&lines[index])) {
        let start = first.saturating_sub(1).max(done);
        done = (first..lines.len())
            .find(|&index| !is_drawn(&lines[index]))
            .unwrap_or(lines.len());
        annotations[start..done].clone_from_slice(&read(text, &lines[start..done], names));
    }
    annotations
}

impl DrawingRow {
    fn parse(text: &str, line: Span) -> DrawingRow {
        let written = &text[line.clone()];
        let mut at = 0;
        let mut column = 0;
        let mut branch = None;
        while let Some(c) = written[at..].chars().next() {
            let branch_length = branch_length(&written[at..]);
            let is_bullet = "-*".contains(c) && written[at + 1..].starts_with(' ');
            // Anything else outside ASCII is a bar or an icon.
            let is_margin = is_space(c)
                || "|>".contains(c)
                || is_bullet
                || (!c.is_ascii() && !c.is_alphanumeric());
            if branch_length > 0 {
                branch = Some(column);
            } else if !is_margin {
                break;
            }
            let length = branch_length.max(c.len_utf8());
            column += if c == '\t' {
                4
            } else {
                written[at..at + length].chars().count()
            };
            at += length;
        }
        let rest = trimmed(text, line.start + at..line.end);
        DrawingRow {
            column: branch.unwrap_or(column),
            has_branch: branch.is_some(),
            name: name_in(text, &rest),
            rest,
        }
    }

    /// A branch hangs from a name in its own column.
    fn depth(&self) -> usize {
        self.column + usize::from(self.has_branch)
    }

    /// Whether nothing follows the name but what is set off as a comment.
    fn stands_alone(&self, text: &str) -> bool {
        label(text, &self.rest).end <= self.name.as_ref().map_or(0, |name| name.whole.end)
    }

    fn looks_like_entry(&self, text: &str) -> bool {
        let Some(name) = &self.name else { return false };
        name.path.ends_with('/') || words::is_file_name(&name.path) || self.stands_alone(text)
    }

    fn is_indented_under(&self, text: &str, above: &Open) -> bool {
        let is_placeholder = self.name.is_none() && text[label(text, &self.rest)].ends_with('/');
        self.column <= above.name_column + DEEPEST_STEP
            && (is_placeholder || self.looks_like_entry(text))
    }

    fn heads(&self, text: &str, next: &DrawingRow) -> bool {
        if next.depth() <= self.depth() {
            return false;
        }
        if next.has_branch {
            return true;
        }
        let first_word = text[self.rest.clone()].split(is_space).next().unwrap_or("");
        let is_folder = first_word.ends_with('/')
            || (self.stands_alone(text) && !words::is_file_name(first_word));
        is_folder && next.looks_like_entry(text) && next.column <= self.column + DEEPEST_STEP
    }

    fn open_under(&self, text: &str, above: Option<&Open>) -> Open {
        let label = &text[label(text, &self.rest)];
        let is_top = above.is_none() && !self.has_branch;
        let is_title = label.contains(' ') || label.ends_with(':');
        let name = if is_top && !self.looks_like_entry(text) {
            None
        } else {
            self.name.as_ref()
        };
        let folder = match name {
            Some(name) if words::is_file_name(&name.path) => None,
            Some(name) => {
                path_under(above, name).map(|path| format!("{}/", path.trim_end_matches('/')))
            }
            None if is_top
                && ([".", "./"].contains(&label) || is_title && !label.contains('/')) =>
            {
                Some(String::new())
            }
            None => None,
        };
        Open {
            column: self.depth(),
            name_column: self.column + if self.has_branch { 4 } else { 0 },
            folder,
            start: name.map(|name| name.span.start),
            top_length: above.map_or(0, |above| above.top_length),
        }
    }

    fn entry(&self, above: Option<&Open>, drawing: usize, is_top: bool) -> Option<Reference> {
        let name = self.name.as_ref()?;
        let reference = Reference {
            path: path_under(above, name)?,
            ..name.clone()
        };
        let (parent, top_length) = above.map_or((None, 0), |above| (above.start, above.top_length));
        Some(Reference {
            entry: Some(DrawingEntry {
                drawing,
                parent,
                is_top,
                top_length,
            }),
            ..reference
        })
    }
}

fn path_under(above: Option<&Open>, name: &Reference) -> Option<String> {
    let Some(above) = above else {
        return Some(name.path.clone());
    };
    let path = format!(
        "{}{}",
        above.folder.as_ref()?,
        name.path.trim_start_matches("./")
    );
    Some(path).filter(|path| path.len() <= limits::PATH_BYTES)
}

/// The bytes of `├──`, `|--`, `` `-- `` or the like at the start of `text`.
fn branch_length(text: &str) -> usize {
    let mut chars = text.chars();
    let Some(corner) = chars.next() else { return 0 };
    let is_box_corner = "├└┣┗╰╠╚┠┖".contains(corner);
    if !is_box_corner && !"|+`\\'".contains(corner) {
        return 0;
    }
    let stroke = chars.as_str().len()
        - chars
            .as_str()
            .trim_start_matches(['-', '─', '━', '═'])
            .len();
    if is_box_corner || stroke > 0 {
        corner.len_utf8() + stroke
    } else {
        0
    }
}

fn is_box(c: char) -> bool {
    ('\u{2500}'..='\u{257f}').contains(&c)
}

/// The start of a row, up to what is set off as a comment.
fn label(text: &str, rest: &Span) -> Span {
    let written = &text[rest.clone()];
    let opens_comment = |c: char| !c.is_alphanumeric() && !"._".contains(c);
    let gaps = written.match_indices(is_space);
    let end = gaps
        .into_iter()
        .find(|(at, gap)| *gap == "\t" || written[at + gap.len()..].starts_with(opens_comment));
    rest.start..rest.start + end.map_or(written.len(), |(at, _)| at)
}

fn name_in(text: &str, rest: &Span) -> Option<Reference> {
    let label = label(text, rest);
    if let Some(name) = words::spaced_path(Form::Drawing, text, label.clone()) {
        return Some(name);
    }
    let word = text[label.clone()]
        .split(is_space)
        .next()?
        .trim_end_matches(',');
    let name = words::path_in(Form::Drawing, text, label.start..label.start + word.len())?;
    // The start of a placeholder such as `src/{name}/` is not the folder that its entries are in.
    let is_whole =
        name.span.start == label.start && !word[name.span.len()..].contains(['*', '{', '<', '?']);
    let is_sentence =
        word.len() < label.len() && !word.contains(['/', '.']) && !words::is_file_name(word);
    if !is_whole || is_sentence {
        return None;
    }
    Some(name)
}

/// Replaces the name of an entry, and keeps the comment after it in its column as far as there is room.
pub fn aligned_edit(text: &str, name: &Span, new: &str) -> Edit {
    let line = lines::line_at(text, name.start);
    let after = &text[name.end..line.end];
    let comment = after.trim_start_matches(' ');
    let gap = after.len() - comment.len();
    let column = text[line.start..name.end].width() + gap;
    if gap == 0
        || comment.is_empty()
        || (gap == 1 && !neighbour_has_comment_at(text, &line, column))
    {
        return Edit::replace(name.clone(), new);
    }
    let least = if comment.starts_with(char::is_alphanumeric) {
        gap.min(2)
    } else {
        1
    };
    let padding = (text[name.clone()].width() + gap)
        .saturating_sub(new.width())
        .max(least);
    Edit::replace(
        name.start..name.end + gap,
        format!("{new}{}", " ".repeat(padding)),
    )
}

fn neighbour_has_comment_at(text: &str, line: &Span, column: usize) -> bool {
    let above = text[..line.start].trim_end_matches(['\r', '\n']).len();
    [above, lines::next_line(text, line.end)]
        .into_iter()
        .any(|offset| {
            let row = DrawingRow::parse(text, lines::line_at(text, offset));
            let label = label(text, &row.rest);
            let comment = trimmed(text, label.end..row.rest.end);
            let start = lines::line_at(text, offset).start;
            start != line.start
                && comment.start > label.end + 1
                && text[start..comment.start].width() == column
        })
}
