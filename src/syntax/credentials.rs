//! Private keys and access tokens in a text, told by their shapes. A placeholder of such a shape is none.

use std::borrow::Cow;

use crate::text::Span;

const KEY_HEADINGS: [&str; 3] = [
    "PRIVATE KEY-----",
    "PRIVATE KEY BLOCK-----",
    "Private-Lines:",
];
/// The lines of a key have 64 characters or more, but for the last.
const SHORTEST_KEY_LINE: usize = 40;
/// The first line of a key comes within so many bytes of its heading.
const LONGEST_KEY_PREAMBLE: usize = 200;

/// How each kind of token starts, and how many characters follow at least.
const TOKENS: &[(&str, usize)] = &[
    ("ghp_", 36),
    ("gho_", 36),
    ("ghu_", 36),
    ("ghs_", 36),
    ("ghr_", 36),
    ("github_pat_", 40),
    ("glpat-", 20),
    ("sk-", 32),
    ("sk_live_", 20),
    ("rk_live_", 20),
    ("whsec_", 24),
    ("xoxb-", 20),
    ("xoxp-", 20),
    ("xapp-", 20),
    ("AKIA", 16),
    ("ASIA", 16),
    ("AIza", 35),
    ("GOCSPX-", 24),
    ("npm_", 36),
    ("pypi-", 50),
    ("hf_", 34),
    ("dop_v1_", 64),
    ("shpat_", 32),
    ("AGE-SECRET-KEY-", 50),
];
const SHORTEST_TOKEN: usize = 20;
const PLACEHOLDER_MARKS: [&str; 5] = ["example", "xxxx", "your", "placeholder", "redacted"];

pub fn has_any(text: &str) -> bool {
    has_private_key(text) || tokens(text).next().is_some()
}

pub fn has_private_key(text: &str) -> bool {
    !private_keys(text).is_empty()
}

/// The text with asterisks over each credential. Every offset, line and column stays what it was.
pub fn masked(text: &str) -> Cow<'_, str> {
    let mut result = Cow::Borrowed(text);
    for span in private_keys(text).into_iter().chain(tokens(text)) {
        result
            .to_mut()
            .replace_range(span.clone(), &"*".repeat(span.len()));
    }
    result
}

/// The lines of each key. They may be indented, or stand in a string with `\n` between them.
fn private_keys(text: &str) -> Vec<Span> {
    let mut lines = Vec::new();
    for heading in KEY_HEADINGS {
        let mut starts = memchr::memmem::find_iter(text.as_bytes(), heading)
            .map(|at| at + heading.len())
            .peekable();
        while let Some(start) = starts.next() {
            let line_start = text[..start - heading.len()]
                .trim_end_matches(|c: char| c.is_ascii_uppercase() || c == ' ');
            let is_closing = text[line_start.len()..].starts_with("END");
            if !is_closing {
                let end = starts.peek().copied().unwrap_or(text.len());
                lines.extend(
                    key_lines(&text[start..end])
                        .into_iter()
                        .map(|it| start + it.start..start + it.end),
                );
            }
        }
    }
    lines
}

fn key_lines(after_heading: &str) -> Vec<Span> {
    // What stands between two lines: a line end, quotes and indentation.
    const LONGEST_GAP: usize = 40;
    let body = after_heading.split("-----").next().unwrap_or("");
    let mut lines: Vec<Span> = Vec::new();
    for run in runs(body, |byte| {
        byte.is_ascii_alphanumeric() || b"+/=".contains(&byte)
    }) {
        let is_full = run.len() >= SHORTEST_KEY_LINE;
        match lines.last() {
            None if run.start > LONGEST_KEY_PREAMBLE => break,
            None if !is_full || is_repetitive(&body[run.clone()]) => continue,
            Some(last) if run.start - last.end > LONGEST_GAP => break,
            _ => lines.push(run),
        }
        if !is_full {
            break;
        }
    }
    lines
}

/// Of each token, what follows its well-known start.
fn tokens(text: &str) -> impl Iterator<Item = Span> + '_ {
    let words = runs(text, |byte| {
        byte.is_ascii_alphanumeric() || b"_-".contains(&byte)
    });
    words
        .filter(|word| word.len() >= SHORTEST_TOKEN)
        .filter_map(|word| {
            let (start, least) = TOKENS
                .iter()
                .find(|(start, _)| text[word.clone()].starts_with(start))?;
            let rest = word.start + start.len()..word.end;
            if rest.len() < *least || !looks_random(&text[rest.clone()]) {
                return None;
            }
            Some(rest)
        })
}

fn looks_random(text: &str) -> bool {
    // A name made of words, such as `sk-learn-pipeline-v2` or `ASIA_PACIFIC_REGION_1`, has no part so long.
    const SHORTEST_RANDOM_PART: usize = 12;
    let lower = text.to_ascii_lowercase();
    let is_mixed = |part: &str| part.bytes().any(|byte| !byte.is_ascii_lowercase());
    let has_random_part = text
        .split(['-', '_'])
        .any(|part| part.len() >= SHORTEST_RANDOM_PART && is_mixed(part));
    has_random_part
        && !is_repetitive(text)
        && !PLACEHOLDER_MARKS.iter().any(|mark| lower.contains(mark))
}

fn is_repetitive(text: &str) -> bool {
    const FEWEST_DISTINCT: u32 = 6;
    let seen = text
        .bytes()
        .fold(0_u128, |seen, byte| seen | 1 << (byte % 128));
    seen.count_ones() < FEWEST_DISTINCT
}

fn runs(text: &str, is_part: impl Fn(u8) -> bool) -> impl Iterator<Item = Span> {
    let mut next = 0;
    text.as_bytes()
        .split(move |&byte| !is_part(byte))
        .filter_map(move |run| {
            let span = next..next + run.len();
            next = span.end + 1;
            if span.is_empty() { None } else { Some(span) }
        })
}

/// Made-up credentials, put together here so that no scanner takes this file for a leak.
#[cfg(test)]
pub mod made_up {
    pub const BODY: &str = "bWFkZSB1cCBmb3IgYSB0ZXN0IGFuZCBvcGVucyBub3RoaW5nIGF0IGFsbA";

    pub fn key() -> String {
        format!(
            "-----BEGIN {0}-----\n{BODY}\nQUJD==\n-----END {0}-----\n",
            "RSA PRIVATE KEY"
        )
    }

    pub fn token() -> String {
        format!("ghp_{}", &BODY[..36])
    }
}

#[cfg(test)]
mod tests {
    use super::made_up::{BODY, key, token};
    use super::*;

    #[test]
    fn credentials_are_masked_in_place() {
        for text in [
            key(),
            key().replace('\n', "\r\n  "),
            key().replace('\n', "\\n"),
            format!("키={}.", token()),
        ] {
            let text = format!("{text} Then deploy.");
            let shown = masked(&text);
            assert!(
                has_any(&text) && !shown.contains(&BODY[..8]) && !shown.contains("QUJD"),
                "{shown}"
            );
            assert!(
                shown.ends_with(" Then deploy.") && shown.len() == text.len(),
                "{shown}"
            );
        }
    }

    #[test]
    fn a_description_of_a_shape_is_no_credential() {
        let after_the_end = format!("{}Commit {BODY}", key().replace(BODY, "..."));
        let crosses = format!("ghp_{}", "x".repeat(36));
        let words = [
            "Tokens start with `ghp_`.",
            "sk-learn-pipeline-with-cross-validation-v2",
            "AKIA0000000000000000",
        ];
        for text in words.into_iter().chain([after_the_end.as_str(), &crosses]) {
            assert!(!has_any(text), "{text}");
        }
    }
}
