//! Sections and other blocks that stand twice in one file, as after an installer has run again.

use std::cell::OnceCell;
use std::collections::hash_map::Entry;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Statement;
use crate::syntax::Markdown;
use crate::syntax::markdown::Heading;
use crate::text::lines;
use crate::text::{Span, trimmed};

/// Fewer equal lines than this, the heading among them, may well be chance.
const FEWEST_LINES: usize = 4;
const FEWEST_STATEMENTS: usize = 2;

pub struct Repeat<'a> {
    pub original: &'a Heading,
    pub copy: &'a Heading,
}

struct Original<'a> {
    heading: &'a Heading,
    keys: OnceCell<FxHashSet<u64>>,
    is_reported: bool,
}

/// Several sections that were copied together, and further copies of one, count once.
pub fn sections<'a>(
    text: &str,
    markdown: &'a Markdown,
    statements: &[Statement],
) -> Vec<Repeat<'a>> {
    let mut originals = FxHashMap::default();
    let mut parents: Vec<&Heading> = Vec::new();
    let mut repeats = Vec::new();
    let mut end_of_last_copy = None;
    for heading in &markdown.headings {
        parents.retain(|parent| parent.level < heading.level);
        // Under different parents, the same section is said of different things.
        let key = (
            parents.last().map(|parent| parent.span.start),
            heading.level,
            &text[heading.title.clone()],
        );
        parents.push(heading);
        let original = match originals.entry(key) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => {
                entry.insert(Original {
                    heading,
                    keys: OnceCell::new(),
                    is_reported: false,
                });
                continue;
            }
        };
        if !has_same_lines(text, original.heading, heading)
            && !shares_most_statements(statements, original, heading)
        {
            continue;
        }
        let follows_copy = end_of_last_copy
            .is_some_and(|end| text[end..heading.span.start.max(end)].trim().is_empty());
        if !original.is_reported && !follows_copy {
            repeats.push(Repeat {
                original: original.heading,
                copy: heading,
            });
        }
        original.is_reported = true;
        end_of_last_copy = Some(heading.section.end);
    }
    repeats
}

fn has_same_lines(text: &str, one: &Heading, other: &Heading) -> bool {
    // An installer puts its markers in comments, before and after the section.
    let lines_of = |heading: &Heading| {
        let lines = lines::spans(text, heading.section.clone()).map(|line| text[line].trim());
        lines.filter(|line| !line.is_empty() && !line.starts_with("<!--"))
    };
    lines_of(other).count() >= FEWEST_LINES && lines_of(one).eq(lines_of(other))
}

/// A later version of the installer may word some of it differently.
fn shares_most_statements(
    statements: &[Statement],
    original: &Original<'_>,
    copy: &Heading,
) -> bool {
    let keys = original.keys.get_or_init(|| {
        statements_in(statements, original.heading)
            .map(|it| it.key)
            .collect()
    });
    let own: FxHashSet<u64> = statements_in(statements, copy).map(|it| it.key).collect();
    let shared = own.iter().filter(|key| keys.contains(key)).count();
    shared >= FEWEST_STATEMENTS && shared * 4 >= own.len().min(keys.len()) * 3
}

fn statements_in<'a>(
    statements: &'a [Statement],
    heading: &'a Heading,
) -> impl Iterator<Item = &'a Statement> {
    let first = statements.partition_point(|it| it.span.start < heading.section.start);
    let inside = statements[first..]
        .iter()
        .take_while(|it| it.span.start < heading.section.end);
    inside.filter(|it| it.choice.is_none())
}

/// The first statement of each block without a heading that repeats an earlier one, with its original.
pub fn blocks<'a>(
    text: &str,
    markdown: &Markdown,
    statements: &'a [Statement],
) -> Vec<[&'a Statement; 2]> {
    let heading_of = |at: usize| markdown.headings.partition_point(|it| it.span.start <= at);
    let mut originals = FxHashMap::<u64, &Statement>::default();
    let mut repeats = Vec::new();
    let mut end_of_last_copy = 0;
    for copy in statements.iter().filter(|it| it.choice.is_none()) {
        let original = *originals.entry(copy.key).or_insert(copy);
        if original.span == copy.span || copy.span.start < end_of_last_copy {
            continue;
        }
        let start = lines::line_at(text, copy.span.start).start;
        let earlier = filled_lines(text, lines::line_at(text, original.span.start).start..start);
        let pairs = earlier.zip(filled_lines(text, start..text.len()));
        let is_same = |(one, other): &(Span, Span)| {
            text[one.clone()] == text[other.clone()] && !text[one.clone()].starts_with('#')
        };
        let same: Vec<Span> = pairs.take_while(is_same).map(|(_, it)| it).collect();
        end_of_last_copy = same.last().map_or(start, |it| it.end);
        let has_marker = same.iter().any(|it| text[it.clone()].starts_with("<!--"));
        // Under different headings, the same lines are said of different things.
        let is_of_one_topic = heading_of(original.span.start) == heading_of(start);
        if same.len() >= FEWEST_STATEMENTS && (has_marker || is_of_one_topic) {
            repeats.push([copy, original]);
        }
    }
    repeats
}

fn filled_lines(text: &str, within: Span) -> impl Iterator<Item = Span> {
    lines::spans(text, within)
        .map(|line| trimmed(text, line))
        .filter(|line| !line.is_empty())
}
