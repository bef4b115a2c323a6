//! One pass over a file as Markdown, which is how Claude Code reads every file that it loads [import-targets].

pub mod content;
pub mod definitions;
mod dialect;
pub mod imports;
pub mod reader;

use std::sync::Arc;

use self::content::Content;
use self::definitions::Definition;
use self::imports::Mention;
use super::limits::Limit;
use super::{Frontmatter, Import};
use crate::text::{Span, lines, span_at};

#[derive(Debug, Default)]
pub struct Markdown {
    pub frontmatter: Option<Arc<Frontmatter>>,
    /// In loading order. In a list item one `@` can be read twice, with two different paths.
    pub imports: Vec<Import>,
    pub mentions: Vec<Mention>,
    pub headings: Vec<Heading>,
    /// The destinations of links, as written.
    pub links: Vec<Span>,
    /// The same of images.
    pub images: Vec<Span>,
    /// In the order of the text.
    pub definitions: Vec<Definition>,
    /// Code spans, without their backticks.
    pub code_spans: Vec<Span>,
    /// Closed fences and indented code.
    pub code_blocks: Vec<Span>,
    pub comments: Vec<Span>,
    /// Every paragraph, heading, list, list item, quote, code block and HTML block, by start.
    pub blocks: Vec<Span>,
    /// The text of each paragraph, also in a list item or a quote.
    pub paragraphs: Vec<Span>,
    pub content: Content,
    /// Where we stopped reading, and why.
    pub excess: Option<(Span, Limit)>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Heading {
    pub level: u8,
    pub title: Span,
    pub span: Span,
    /// From the heading to the next one of its level or above.
    pub section: Span,
}

impl Markdown {
    pub fn parse(text: &str) -> Markdown {
        Markdown::parse_after(Frontmatter::parse(text).map(Arc::new), text)
    }

    pub(super) fn parse_after(frontmatter: Option<Arc<Frontmatter>>, text: &str) -> Markdown {
        let start = frontmatter
            .as_ref()
            .map_or(0, |frontmatter| frontmatter.body);
        let excess = dialect::first_excess(text, start..text.len());
        let end = excess.as_ref().map_or(text.len(), |(line, _)| line.start);
        let (adapted, misread) = dialect::adapt(&text[start..end]);
        let excess = match misread.map(|at| lines::line_at(text, start + at)) {
            // Only an import can be missed for it.
            Some(line) if text[line.start..end].contains('@') => Some((line, Limit::Corrections)),
            _ => excess,
        };
        let facts = Markdown {
            frontmatter,
            excess,
            ..Markdown::default()
        };
        reader::read(text, &adapted, start..end, facts)
    }

    pub fn body_start(&self) -> usize {
        self.frontmatter
            .as_ref()
            .map_or(0, |frontmatter| frontmatter.body)
    }

    pub fn code_block_at(&self, offset: usize) -> Option<&Span> {
        span_at(&self.code_blocks, offset)
    }

    /// Whether this is in code or in a comment, which is how people show something without meaning it.
    pub fn is_quoted(&self, offset: usize) -> bool {
        [&self.code_blocks, &self.code_spans, &self.comments]
            .iter()
            .any(|spans| span_at(spans, offset).is_some())
    }

    /// The heading that a `#fragment` names, by the rules of GitHub.
    pub fn heading_named(&self, text: &str, fragment: &str) -> Option<&Heading> {
        let wanted = slug(fragment);
        self.headings
            .iter()
            .find(|heading| slug_characters(&text[heading.title.clone()]).eq(wanted.chars()))
    }
}

pub fn slug(title: &str) -> String {
    slug_characters(title).collect()
}

fn slug_characters(title: &str) -> impl Iterator<Item = char> {
    let kept = title
        .trim()
        .chars()
        .filter(|&c| c.is_alphanumeric() || " -_".contains(c));
    kept.flat_map(char::to_lowercase)
        .map(|c| if c == ' ' { '-' } else { c })
}
