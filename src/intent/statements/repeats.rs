//! Sections that stand twice in one file, as after an installer has run again.

use std::cell::OnceCell;
use std::collections::hash_map::Entry;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Statement;
use crate::syntax::Markdown;
use crate::syntax::markdown::Heading;
use crate::text::lines;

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
