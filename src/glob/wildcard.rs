//! One segment of a rule's pattern, compiled to globset.
//!
//! globset works on bytes and folds ASCII only, where Claude Code's `?`, classes and letter case work on characters.
//! So names are lowered first, and where single characters count, each one outside ASCII is replaced by one byte.

use std::sync::OnceLock;

use globset::{GlobBuilder, GlobSet};

#[derive(Debug, PartialEq)]
enum WildcardToken {
    Star,
    One,
    /// Ranges of characters. A literal is a range of one.
    Class(Vec<(char, char)>),
}

#[derive(Debug, PartialEq)]
pub enum Segment {
    /// In lower case, here and below.
    Literal(String),
    /// A `*`, then this.
    Suffix(String),
    Wildcard(Box<Wildcard>),
}

#[derive(Debug)]
pub struct Wildcard {
    tokens: Vec<WildcardToken>,
    /// The literal ends, which spare most names the compiled matcher.
    prefix: String,
    suffix: String,
    /// Where the stretches of characters that the tokens tell apart begin, or `None` if bytes will do.
    cuts: Option<Vec<u32>>,
    compiled: OnceLock<GlobSet>,
}

impl Segment {
    /// `None` if it can match nothing: it is empty, or has an unclosed class or ends in a backslash.
    pub fn parse(text: &str) -> Option<Segment> {
        let is_literal = |text: &str| !text.is_empty() && !text.contains(['*', '?', '[', '\\']);
        if is_literal(text) {
            return Some(Segment::Literal(lower(text)));
        }
        if let Some(suffix) = text.strip_prefix('*').filter(|rest| is_literal(rest)) {
            return Some(Segment::Suffix(lower(suffix)));
        }
        let tokens = tokenize(&lower(text)).filter(|tokens| !tokens.is_empty())?;
        let prefix: String = tokens.iter().map_while(WildcardToken::literal).collect();
        let suffix: Vec<char> = tokens
            .iter()
            .rev()
            .map_while(WildcardToken::literal)
            .collect();
        let wild = tokens.len() - suffix.len();
        let suffix: String = suffix.into_iter().rev().collect();
        Some(match tokens[..wild] {
            [] => Segment::Literal(prefix),
            [WildcardToken::Star] => Segment::Suffix(suffix),
            _ => Segment::Wildcard(Box::new(Wildcard {
                cuts: cuts(&tokens),
                tokens,
                prefix,
                suffix,
                compiled: OnceLock::new(),
            })),
        })
    }

    /// The literal text with which every matching name ends.
    pub fn suffix(&self) -> &str {
        match self {
            Segment::Literal(text) | Segment::Suffix(text) => text,
            Segment::Wildcard(wildcard) => &wildcard.suffix,
        }
    }

    pub fn matches(&self, name: &str) -> bool {
        if !self.suffix().is_ascii()
            || matches!(self, Segment::Wildcard(it) if !it.prefix.is_ascii())
        {
            return !name.is_ascii() && self.matches_but_for_ascii_case(&lower(name));
        }
        self.matches_but_for_ascii_case(name)
    }

    fn matches_but_for_ascii_case(&self, name: &str) -> bool {
        let same = |part: Option<&[u8]>, text: &str| {
            part.is_some_and(|part| part.eq_ignore_ascii_case(text.as_bytes()))
        };
        let ends_well = || {
            same(
                name.len()
                    .checked_sub(self.suffix().len())
                    .map(|at| &name.as_bytes()[at..]),
                self.suffix(),
            )
        };
        match self {
            Segment::Literal(text) => name.eq_ignore_ascii_case(text),
            Segment::Suffix(_) => ends_well(),
            Segment::Wildcard(it) => {
                ends_well()
                    && same(name.as_bytes().get(..it.prefix.len()), &it.prefix)
                    && it.matches(name)
            }
        }
    }
}

/// All else follows from the tokens.
impl PartialEq for Wildcard {
    fn eq(&self, other: &Wildcard) -> bool {
        self.tokens == other.tokens
    }
}

impl Wildcard {
    fn matches(&self, name: &str) -> bool {
        let compiled = self.compiled.get_or_init(|| {
            let glob: String = self.tokens.iter().map(|token| self.spell(token)).collect();
            GlobSet::new(GlobBuilder::new(&glob).backslash_escape(true).build().ok())
                .unwrap_or_default()
        });
        if name
            .bytes()
            .all(|byte| byte.is_ascii() && !byte.is_ascii_uppercase())
        {
            return compiled.is_match(name);
        }
        compiled.is_match(
            lower(name)
                .chars()
                .map(|c| self.narrow(c))
                .collect::<String>(),
        )
    }

    fn spell(&self, token: &WildcardToken) -> String {
        let escaped = |c: char| {
            if c.is_ascii_punctuation() {
                format!("\\{c}")
            } else {
                c.to_string()
            }
        };
        match (token, token.literal()) {
            (_, Some(c)) => escaped(self.narrow(c)),
            (WildcardToken::Star, _) => "*".to_owned(),
            (WildcardToken::One, _) => "?".to_owned(),
            (WildcardToken::Class(ranges), _) => {
                let starts = self
                    .cuts
                    .iter()
                    .flatten()
                    .filter_map(|&cut| char::from_u32(cut));
                let is_member = |c: &char| {
                    !c.is_ascii_uppercase()
                        && ranges.iter().any(|(from, to)| (from..=to).contains(&c))
                };
                let members: Vec<String> = (' '..='~')
                    .chain(starts)
                    .filter(is_member)
                    .map(|c| escaped(self.narrow(c)))
                    .collect();
                // No name holds a slash, so an empty class matches nothing.
                format!(
                    "{{{}}}",
                    if members.is_empty() {
                        "/".to_owned()
                    } else {
                        members.join(",")
                    }
                )
            }
        }
    }

    /// Upper-case letters and control characters are free to stand in, since no lowered name has them.
    fn narrow(&self, c: char) -> char {
        if c.is_ascii() {
            return c;
        }
        let Some(cuts) = &self.cuts else { return c };
        let stretch = cuts.partition_point(|&cut| cut <= u32::from(c));
        ('A'..='Z')
            .chain('\x0e'..='\x1f')
            .nth(stretch)
            .unwrap_or('\x7f')
    }
}

impl WildcardToken {
    fn literal(&self) -> Option<char> {
        match self {
            WildcardToken::Class(ranges) => ranges
                .first()
                .filter(|(from, to)| ranges.len() == 1 && from == to)
                .map(|it| it.0),
            _ => None,
        }
    }
}

fn lower(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    text.chars()
        .map(|c| {
            if c == 'İ' {
                c
            } else {
                c.to_lowercase().next().unwrap_or(c)
            }
        })
        .collect()
}

fn cuts(tokens: &[WildcardToken]) -> Option<Vec<u32>> {
    let bytes_will_do = tokens
        .iter()
        .all(|token| matches!(token, WildcardToken::Star) || token.literal().is_some());
    if bytes_will_do {
        return None;
    }
    let ranges = tokens.iter().filter_map(|token| {
        if let WildcardToken::Class(ranges) = token {
            Some(ranges)
        } else {
            None
        }
    });
    let bounds = ranges
        .flatten()
        .flat_map(|&(from, to)| [u32::from(from), u32::from(to) + 1]);
    let mut cuts: Vec<u32> = bounds.filter(|&cut| cut > 0x80).chain([0x80]).collect();
    cuts.sort_unstable();
    cuts.dedup();
    Some(cuts)
}

/// `[!a]` and `[^a]` do not negate, and a class ends at its first `]` [glob-patterns].
fn tokenize(text: &str) -> Option<Vec<WildcardToken>> {
    let mut tokens = Vec::new();
    let mut chars = text.chars().peekable();
    while let Some(c) = chars.next() {
        match c {
            '*' if matches!(tokens.last(), Some(WildcardToken::Star)) => {}
            '*' => tokens.push(WildcardToken::Star),
            '?' => tokens.push(WildcardToken::One),
            '[' => {
                let mut ranges = Vec::new();
                while let Some(from) = Some(chars.next()?).filter(|&c| c != ']') {
                    let from = if from == '\\' { chars.next()? } else { from };
                    let is_range = chars.peek() == Some(&'-')
                        && chars.clone().nth(1).is_some_and(|to| to != ']');
                    let to = if is_range { chars.nth(1)? } else { from };
                    if from <= to {
                        ranges.push((from, to));
                    }
                }
                tokens.push(WildcardToken::Class(ranges));
            }
            _ => {
                let c = if c == '\\' { chars.next()? } else { c };
                tokens.push(WildcardToken::Class(vec![(c, c)]));
            }
        }
    }
    Some(tokens)
}
