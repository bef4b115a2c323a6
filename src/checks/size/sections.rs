//! The sections that are worth moving first.

use std::cmp::Reverse;

use crate::syntax::markdown::Heading;
use crate::syntax::{Markdown, Size};

const MOST: usize = 3;

/// Of the highest level that has more than one heading, each with its measure.
pub fn largest<'a>(
    text: &str,
    markdown: &'a Markdown,
    measure: fn(Size) -> usize,
) -> Vec<(usize, &'a Heading)> {
    let of_level = |level: u8| markdown.headings.iter().filter(move |it| it.level == level);
    let level = (1..=6)
        .find(|&level| of_level(level).nth(1).is_some())
        .unwrap_or(2);
    let measured = |it: &'a Heading| (measure(markdown.content.size_within(text, &it.section)), it);
    let mut sections: Vec<_> = of_level(level).map(measured).collect();
    sections.sort_by_key(|(amount, _)| Reverse(*amount));
    sections.truncate(MOST);
    sections
}
