//! The one reader of the words around a place.

use super::vocabulary;
use crate::syntax::{Form, Reference};
use crate::text::{Span, lines};

/// Of a very long line, so many bytes on each side are read.
const FURTHEST: usize = 500;

#[derive(Clone, Copy)]
pub struct Sentence<'a> {
    pub before: &'a str,
    pub after: &'a str,
    /// Both, and the place between them.
    pub whole: &'a str,
}

impl<'a> Sentence<'a> {
    /// The line of a place, up to so many bytes from it.
    pub fn within(text: &'a str, place: &Span, reach: usize) -> Sentence<'a> {
        Sentence::of(
            text,
            place,
            line_near(text, place.start, reach).start..line_near(text, place.end, reach).end,
        )
    }

    pub fn line(text: &'a str, place: &Span) -> Sentence<'a> {
        Sentence::within(text, place, FURTHEST)
    }

    /// With the line before or after it, if a sentence is wrapped there.
    pub fn wrapped(text: &'a str, place: &Span) -> Sentence<'a> {
        let line = line_near(text, place.start, FURTHEST);
        let runs_on = |upper: &Span, lower: &Span| {
            let starts_with_place = lower.start == place.start;
            let upper = text[upper.clone()].trim();
            let lower = text[lower.clone()].trim_start();
            let is_open = upper.ends_with(|c: char| c.is_alphanumeric() || "`,)".contains(c));
            let is_prose = upper.contains(' ') && !upper.starts_with('#') && !upper.contains("  ");
            let goes_on = lower.starts_with(|c: char| c.is_lowercase() || c == '`')
                && !lower.starts_with("``");
            is_open && is_prose && (goes_on || starts_with_place)
        };
        let before = &text[..line.start];
        let above = line_near(
            text,
            before
                .strip_suffix("\r\n")
                .or(before.strip_suffix('\n'))
                .unwrap_or(before)
                .len(),
            FURTHEST,
        );
        let below = line_near(text, lines::next_line(text, line.end), FURTHEST);
        let start = if runs_on(&above, &line) {
            above.start
        } else {
            line.start
        };
        let end = if runs_on(&line, &below) {
            below.end
        } else {
            line.end
        };
        Sentence::of(text, place, start..end)
    }

    fn of(text: &'a str, place: &Span, extent: Span) -> Sentence<'a> {
        let start = extent.start.min(place.start);
        let end = extent.end.max(place.end);
        Sentence {
            before: &text[start..place.start],
            after: &text[place.end..end],
            whole: &text[start..end],
        }
    }

    /// From the nearest on, without their punctuation.
    pub fn words_before(self) -> impl Iterator<Item = &'a str> + Clone {
        self.before
            .rsplit(|c: char| !c.is_alphabetic() && !"'’".contains(c))
            .filter(|word| !word.is_empty())
    }
}

fn line_near(text: &str, offset: usize, reach: usize) -> Span {
    let start = text.floor_char_boundary(offset.saturating_sub(reach));
    let line = lines::line_at(
        &text[start..text.floor_char_boundary(offset + reach)],
        offset - start,
    );
    start + line.start..start + line.end
}

/// Whether `path` stands in the text, and not as a part of a longer one.
pub fn has_whole_path(text: &str, path: &str) -> bool {
    let is_in_name = |c: char| c.is_ascii_alphanumeric() || "_-".contains(c);
    let places = memchr::memmem::find_iter(text.as_bytes(), path);
    places.filter(|&at| text.is_char_boundary(at)).any(|at| {
        let before = text[..at].trim_end_matches("./");
        let after = &text[at + path.len()..];
        let after = after.strip_prefix('.').unwrap_or(after);
        !before.ends_with(|c| is_in_name(c) || "/.".contains(c)) && !after.starts_with(is_in_name)
    })
}

/// A word in a path says nothing.
pub fn without_paths(text: &str) -> String {
    let is_word = |word: &&str| {
        !word
            .trim_matches(|c: char| !c.is_alphanumeric() && c != '/')
            .contains(['/', '.', '_'])
    };
    text.split_whitespace()
        .filter(is_word)
        .collect::<Vec<_>>()
        .join(" ")
}

/// Whether a reference is what its form says. `GET /users` and "the route /users" name no skill.
pub fn is_meant(text: &str, reference: &Reference) -> bool {
    let mut words = Sentence::within(text, &reference.whole, 32)
        .words_before()
        .filter(|it| !vocabulary::BEFORE_PLACE.has(it));
    reference.form != Form::Invocation
        || !words
            .next()
            .is_some_and(|word| vocabulary::BEFORE_ROUTE.has(word))
}
