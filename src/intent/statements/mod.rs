//! What a paragraph says, reduced to keys that can be compared across files.

pub mod repeats;
pub mod shared;

use crate::model::Document;
use crate::syntax::Source;
use crate::text::{Span, trimmed};

/// The shortest block, in bytes of its words, that is a sentence and not a label.
const SENTENCE_BYTES: usize = 40;
/// Scripts that are written with spaces need this many words too.
const SENTENCE_WORDS: usize = 6;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Statement {
    pub span: Span,
    /// Counted from one.
    pub line: u32,
    /// Equal for the same sentence, or for prescriptions on the same topic.
    pub key: u64,
    /// What is prescribed, if this is a prescription.
    pub choice: Option<Preference>,
    /// It opens an item of a numbered list.
    pub is_step: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Preference {
    Npm,
    Pnpm,
    Yarn,
    Bun,
    Tabs,
    Spaces,
    TwoSpaces,
    FourSpaces,
}

impl Preference {
    pub fn name(self) -> &'static str {
        match self {
            Preference::Npm => "npm",
            Preference::Pnpm => "pnpm",
            Preference::Yarn => "yarn",
            Preference::Bun => "bun",
            Preference::Tabs => "tabs",
            Preference::Spaces => "spaces",
            Preference::TwoSpaces => "2 spaces",
            Preference::FourSpaces => "4 spaces",
        }
    }
}

const PACKAGE_MANAGERS: [Preference; 4] = [
    Preference::Npm,
    Preference::Pnpm,
    Preference::Yarn,
    Preference::Bun,
];
const PACKAGE_MANAGER: u64 = 0;
const INDENTATION: u64 = 1;

pub fn of(source: &Source) -> &[Statement] {
    source.derived::<Box<[Statement]>>(|source| find(&source.text, &source.markdown().paragraphs))
}

/// Those of its [`Document::prose`].
pub fn in_document<'a>(document: &'a Document<'_>) -> &'a [Statement] {
    document
        .prose()
        .and(document.source.as_deref())
        .map_or(&[], of)
}

pub fn find(text: &str, paragraphs: &[Span]) -> Box<[Statement]> {
    let mut statements = Vec::with_capacity(paragraphs.len());
    for paragraph in paragraphs {
        collect(text, paragraph.clone(), &mut statements);
    }
    statements.into()
}

fn collect(text: &str, paragraph: Span, statements: &mut Vec<Statement>) {
    let span = trimmed(text, paragraph);
    let written = &text[span.clone()];
    if written.starts_with(['|', '#', '@']) || written.contains("\n|") {
        return;
    }
    let number = text[..span.start]
        .trim_end_matches([' ', '\t'])
        .strip_suffix(['.', ')']);
    let is_step = number.is_some_and(|number| number.ends_with(|c: char| c.is_ascii_digit()));
    let mut add = |key: u64, choice: Option<Preference>| {
        // Counting on from the last statement keeps the whole file to one pass.
        let (from, line) = statements
            .last()
            .map_or((0, 1), |last| (last.span.start.min(span.start), last.line));
        let line =
            line + memchr::memchr_iter(b'\n', &text.as_bytes()[from..span.start]).count() as u32;
        statements.push(Statement {
            span: span.clone(),
            line,
            key,
            choice,
            is_step,
        });
    };
    if let Some(key) = sentence_key(written) {
        add(key, None);
    }
    if let Some((topic, choice)) = prescription(written) {
        add(topic, Some(choice));
    }
}

/// Ignores letter case, emphasis, wrapping and a final full stop.
fn sentence_key(written: &str) -> Option<u64> {
    // A line that ends in a colon introduces something, and is no instruction by itself.
    // One with an address is a credit or a pointer.
    if written.len() < SENTENCE_BYTES
        || written.contains("://")
        || written.trim_end_matches('*').ends_with([':', '：'])
    {
        return None;
    }
    let is_plain = |word: &&str| {
        word.chars().any(char::is_alphabetic) && !word.bytes().any(|it| matches!(it, b'/' | b'`'))
    };
    let is_unspaced = || written.bytes().filter(|byte| !byte.is_ascii()).count() >= SENTENCE_BYTES;
    if written
        .split_ascii_whitespace()
        .filter(is_plain)
        .nth(SENTENCE_WORDS - 1)
        .is_none()
        && !is_unspaced()
    {
        return None;
    }
    let mut key = 0xcbf2_9ce4_8422_2325_u64;
    let mut length = 0;
    let mut last = b' ';
    for byte in written.trim_end_matches('.').bytes().chain([b' ']) {
        let byte = match byte {
            b'*' | b'`' | b'>' => continue,
            ..=b' ' if last == b' ' => continue,
            ..=b' ' => b' ',
            _ => byte.to_ascii_lowercase(),
        };
        // FNV-1a, which needs no copy of the text.
        key = (key ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3);
        (length, last) = (length + 1, byte);
    }
    if length >= SENTENCE_BYTES {
        Some(key)
    } else {
        None
    }
}

/// Only a first sentence that says nothing else counts: "Use pnpm for the web app" may well stand beside "Use npm".
fn prescription(written: &str) -> Option<(u64, Preference)> {
    let opening = written.trim_start_matches(['*', '_']).as_bytes().get(..4)?;
    let openings = [b"use ", b"alwa", b"only", b"pack", b"inde"];
    if !openings
        .iter()
        .any(|known| known.eq_ignore_ascii_case(opening))
    {
        return None;
    }
    let sentence = written
        .split(['\n', '\r', ',', ';', '(', '—'])
        .next()?
        .split(". ")
        .next()?;
    if sentence.len() > 80 {
        return None;
    }
    let lower = sentence.to_ascii_lowercase();
    let filler = [
        "",
        "always",
        "only",
        "exclusively",
        "as",
        "the",
        "a",
        "for",
        "with",
        "of",
        "using",
        "to",
        "all",
    ];
    let words: Vec<&str> = lower
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| !filler.contains(word))
        .collect();
    let words = words
        .split(|word| ["not", "never", "instead"].contains(word))
        .next()?;
    let manager = |name: &str| {
        Some((
            PACKAGE_MANAGER,
            *PACKAGE_MANAGERS.iter().find(|known| known.name() == name)?,
        ))
    };
    match words {
        ["use", name] if manager(name).is_some() => manager(name),
        ["use", name, "package", "manager" | "management"] | ["package", "manager", name] => {
            manager(name)
        }
        ["use", name, "dependencies"] | ["use", name, "install", "dependencies" | "packages"] => {
            manager(name)
        }
        ["use", choice @ .., "indentation" | "indent" | "indents"]
        | ["indent" | "indentation", choice @ ..] => indentation(choice),
        ["use", "tabs"] => indentation(&["tabs"]),
        _ => None,
    }
}

fn indentation(words: &[&str]) -> Option<(u64, Preference)> {
    let choice = match words {
        ["tab" | "tabs"] => Preference::Tabs,
        ["2" | "two", "space" | "spaces"] => Preference::TwoSpaces,
        ["4" | "four", "space" | "spaces"] => Preference::FourSpaces,
        ["space" | "spaces"] => Preference::Spaces,
        _ => return None,
    };
    Some((INDENTATION, choice))
}

/// Whether two choices on one topic cannot both be followed.
pub fn conflict(one: Preference, other: Preference) -> bool {
    let narrows = |one, other| {
        one == Preference::Spaces && matches!(other, Preference::TwoSpaces | Preference::FourSpaces)
    };
    one != other && !narrows(one, other) && !narrows(other, one)
}
