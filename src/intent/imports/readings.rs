//! The paths that a piece of text may be meant as. Nothing here looks at the disk.

use std::cmp::Reverse;

use percent_encoding::percent_decode_str;

use crate::release;
use crate::text::{Span, is_space, lines};

/// A name is taken to hold at most this many unescaped spaces.
const MOST_SPACES: usize = 5;
/// A longer word is not worth a guess.
const LONGEST_WORD: usize = 400;

/// What is wrong with how a path is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Spelling {
    Right,
    /// Punctuation or another word follows without a space.
    Attached,
    LineNumber,
    Space,
    Backslash,
    Percent,
}

#[derive(Clone, Debug)]
pub struct PathReading {
    pub span: Span,
    pub path: String,
    pub spelling: Spelling,
}

/// The ways to read a path that starts at `start`, the likeliest first.
pub fn at(text: &str, start: usize) -> Vec<PathReading> {
    let rest = &text[start..text.floor_char_boundary(start + LONGEST_WORD)];
    let line = &rest[..lines::line_at(rest, 0).end];
    let spaces = line.match_indices(is_space).map(|(at, _)| at);
    let word_ends = spaces
        .filter(|&at| !line[..at].ends_with('\\'))
        .chain([line.len()]);
    let mut readings = Vec::new();
    for (spaces, end) in word_ends.take(MOST_SPACES + 1).enumerate() {
        let without_fragment = line[..end].split('#').next().unwrap_or("");
        add_readings(&mut readings, without_fragment, start, spaces);
        if readings
            .iter()
            .any(|reading| release::has_known_extension(&reading.path))
        {
            break;
        }
    }
    readings
}

/// `words` starts at `start` in the text, and holds so many unescaped `spaces`.
fn add_readings(readings: &mut Vec<PathReading>, words: &str, start: usize, spaces: usize) {
    for length in name_ends(words) {
        let written = words[..length].replace("\\ ", " ");
        let mut add = |path, spelling| {
            readings.push(PathReading {
                span: start..start + length,
                path,
                spelling,
            })
        };
        if written.contains('\\') {
            add(written.replace('\\', "/"), Spelling::Backslash);
            add(written.replace('\\', ""), Spelling::Backslash);
        } else if spaces == 0 {
            add(written.clone(), spelling_before(&words[length..]));
        } else if written.contains(' ') {
            add(written.clone(), Spelling::Space);
        }
        if written.contains('%') {
            add(
                percent_decode_str(&written)
                    .decode_utf8_lossy()
                    .into_owned(),
                Spelling::Percent,
            );
        }
    }
}

/// The spelling of a path that `tail` follows in the same word.
fn spelling_before(tail: &str) -> Spelling {
    if tail.is_empty() {
        return Spelling::Right;
    }
    let number = tail
        .strip_prefix([':', '：'])
        .unwrap_or("")
        .trim_start_matches('L');
    if number.starts_with(|c: char| c.is_ascii_digit()) {
        Spelling::LineNumber
    } else {
        Spelling::Attached
    }
}

/// Where a file's name may end in a word: at its end, before closing punctuation, or after a known extension.
fn name_ends(word: &str) -> Vec<usize> {
    let is_in_name = |c: char| c.is_ascii_alphanumeric() || "_-/".contains(c);
    let before_punctuation = word
        .trim_end_matches(|c: char| !c.is_alphanumeric() && c != '/')
        .len();
    let mut ends = vec![word.len(), before_punctuation];
    for (at, _) in word.match_indices(|c| !is_in_name(c)) {
        let has_next_extension = word[at..]
            .strip_prefix('.')
            .is_some_and(|rest| rest.starts_with(is_in_name));
        if !has_next_extension && release::has_known_extension(&word[..at]) {
            ends.push(at);
        }
    }
    ends.retain(|&end| end > 0);
    ends.sort_unstable_by_key(|&end| Reverse(end));
    ends.dedup();
    ends
}
