//! What a paragraph says, reduced to keys that can be compared across files.

use super::{Span, trimmed};

/// The shortest block, in bytes of its words, that is a sentence and not a label.
const SENTENCE_BYTES: usize = 40;
/// Scripts that are written with spaces need this many words too.
const SENTENCE_WORDS: usize = 6;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Statement {
    pub span: Span,
    /// Counted from one.
    pub line: usize,
    /// Equal for the same sentence, or for prescriptions on the same topic.
    pub key: u64,
    /// What is prescribed, if this is a prescription.
    pub choice: Option<&'static str>,
    /// It opens an item of a numbered list.
    pub is_step: bool,
}

const PACKAGE_MANAGERS: [&str; 4] = ["npm", "pnpm", "yarn", "bun"];
const PACKAGE_MANAGER: u64 = 0;
const INDENTATION: u64 = 1;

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
    let number = text[..span.start].trim_end_matches([' ', '\t']).strip_suffix(['.', ')']);
    let is_step = number.is_some_and(|number| number.ends_with(|c: char| c.is_ascii_digit()));
    let mut add = |key: u64, choice: Option<&'static str>| {
        // Counting on from the last statement keeps the whole file to one pass.
        let (from, line) = statements.last().map_or((0, 1), |last| (last.span.start.min(span.start), last.line));
        let line = line + memchr::memchr_iter(b'\n', &text.as_bytes()[from..span.start]).count();
        statements.push(Statement { span: span.clone(), line, key, choice, is_step });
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
    if written.len() < SENTENCE_BYTES || written.contains("://") || written.trim_end_matches('*').ends_with([':', '：'])
    {
        return None;
    }
    let words = || written.trim_end_matches('.').split_ascii_whitespace().filter(|word| *word != ">");
    let is_plain = |word: &&str| word.chars().any(char::is_alphabetic) && !word.bytes().any(|it| b"/`".contains(&it));
    let is_unspaced = || written.bytes().filter(|byte| !byte.is_ascii()).count() >= SENTENCE_BYTES;
    if words().filter(is_plain).nth(SENTENCE_WORDS - 1).is_none() && !is_unspaced() {
        return None;
    }
    // FNV-1a, which needs no copy of the text.
    let (mut key, mut length) = (0xcbf2_9ce4_8422_2325_u64, 0);
    let mut add = |byte: u8| {
        key = (key ^ u64::from(byte.to_ascii_lowercase())).wrapping_mul(0x0100_0000_01b3);
        length += 1;
    };
    for word in words() {
        word.bytes().filter(|byte| !matches!(byte, b'*' | b'`')).for_each(&mut add);
        add(b' ');
    }
    if length >= SENTENCE_BYTES { Some(key) } else { None }
}

/// Only a first sentence that says nothing else counts: "Use pnpm for the web app" may well stand beside "Use npm".
fn prescription(written: &str) -> Option<(u64, &'static str)> {
    let opening = written.trim_start_matches(['*', '_']).as_bytes().get(..4)?;
    let openings = [b"use ", b"alwa", b"only", b"pack", b"inde"];
    if !openings.iter().any(|known| known.eq_ignore_ascii_case(opening)) {
        return None;
    }
    let sentence = written.split(['\n', '\r', ',', ';', '(', '—']).next()?.split(". ").next()?;
    if sentence.len() > 80 {
        return None;
    }
    let lower = sentence.to_ascii_lowercase();
    let filler = ["", "always", "only", "exclusively", "as", "the", "a", "for", "with", "of", "using", "to", "all"];
    let words: Vec<&str> = lower.split(|c: char| !c.is_alphanumeric()).filter(|word| !filler.contains(word)).collect();
    let words = words.split(|word| ["not", "never", "instead"].contains(word)).next()?;
    let manager = |name: &str| Some((PACKAGE_MANAGER, *PACKAGE_MANAGERS.iter().find(|known| **known == name)?));
    match words {
        ["use", name] if PACKAGE_MANAGERS.contains(name) => manager(name),
        ["use", name, "package", "manager" | "management"] | ["package", "manager", name] => manager(name),
        ["use", name, "dependencies"] | ["use", name, "install", "dependencies" | "packages"] => manager(name),
        ["use", choice @ .., "indentation" | "indent" | "indents"] | ["indent" | "indentation", choice @ ..] => {
            indentation(choice)
        }
        ["use", "tabs"] => indentation(&["tabs"]),
        _ => None,
    }
}

fn indentation(words: &[&str]) -> Option<(u64, &'static str)> {
    let choice = match words {
        ["tab" | "tabs"] => "tabs",
        ["2" | "two", "space" | "spaces"] => "2 spaces",
        ["4" | "four", "space" | "spaces"] => "4 spaces",
        ["space" | "spaces"] => "spaces",
        _ => return None,
    };
    Some((INDENTATION, choice))
}

/// Whether two choices on one topic cannot both be followed.
pub fn conflict(one: &str, other: &str) -> bool {
    one != other && !(one.ends_with("spaces") && other == "spaces") && !(other.ends_with("spaces") && one == "spaces")
}
