//! A heading with all that stands under it, and the ways to read it that the evidence shares.

use std::path::Path;

use crate::loader::document::Document;
use crate::syntax::content::Size;
use crate::syntax::markdown::{Heading, Markdown};
use crate::syntax::{Span, trimmed};

#[derive(Clone, Copy)]
pub struct Section<'a> {
    pub document: &'a Document<'a>,
    pub markdown: &'a Markdown,
    pub heading: &'a Heading,
    /// Of the heading, among those of the file.
    index: usize,
}

impl<'a> Section<'a> {
    /// In the order of the text. A file that does not load, or is not prose, has none.
    pub fn all(document: &'a Document<'a>) -> impl Iterator<Item = Section<'a>> {
        document.prose().into_iter().flat_map(move |markdown| {
            let headings = markdown.headings.iter().enumerate();
            headings.map(move |(index, heading)| Section { document, markdown, heading, index })
        })
    }

    /// The innermost one.
    pub fn at(document: &'a Document<'a>, offset: usize) -> Option<Section<'a>> {
        Section::all(document).take_while(|section| section.extent().start <= offset).last()
    }

    /// With its heading and its subsections.
    pub fn extent(&self) -> &'a Span {
        &self.heading.section
    }

    pub fn text(&self) -> &'a str {
        &self.document.text()[self.extent().clone()]
    }

    pub fn title(&self) -> &'a str {
        &self.document.text()[self.heading.title.clone()]
    }

    pub fn size(&self) -> Size {
        self.markdown.content.size_within(self.document.text(), self.extent())
    }

    /// Whether nothing else of the file loads, as under a title.
    pub fn is_whole_file(&self) -> bool {
        self.size().lines >= self.markdown.content.size.lines
    }

    pub fn parent(&self) -> Option<Section<'a>> {
        let index = self.markdown.headings[..self.index].iter().rposition(|it| it.level < self.heading.level)?;
        Some(Section { heading: &self.markdown.headings[index], index, ..*self })
    }

    /// At any depth.
    pub fn subsections(&self) -> impl Iterator<Item = Section<'a>> + use<'a> {
        let own = *self;
        let later = own.markdown.headings.iter().enumerate().skip(own.index + 1);
        let inside = later.take_while(move |(_, heading)| heading.level > own.heading.level);
        inside.map(move |(index, heading)| Section { heading, index, ..own })
    }

    /// What stands between the heading and the next one.
    pub fn own_text(&self) -> Span {
        let end = self.subsections().next().map_or(self.extent().end, |first| first.extent().start);
        self.heading.span.end..end
    }

    /// The paragraphs, lists and the like of its own text, without comments and what is nested.
    pub fn blocks(&self) -> Vec<Span> {
        let (text, own) = (self.document.text(), self.own_text());
        let mut outermost: Vec<Span> = Vec::new();
        for block in starting_in(&self.markdown.blocks, &own) {
            if outermost.last().is_none_or(|last| last.end <= block.start) {
                outermost.push(trimmed(text, block.clone()));
            }
        }
        outermost.retain(|block| !text[block.clone()].starts_with("<!--"));
        outermost
    }

    /// The real paths of the files that it imports.
    pub fn imports(&self) -> impl Iterator<Item = &'a Path> + use<'a> {
        let span = self.extent();
        let inside = self.document.imports.iter().filter(move |it| span.contains(&it.import.span.start));
        inside.filter_map(|target| Some(&*target.file()?.real))
    }

    pub fn has_imports(&self) -> bool {
        self.imports().next().is_some()
    }
}

/// `spans` are sorted by their start.
pub fn starting_in<'a>(spans: &'a [Span], within: &Span) -> &'a [Span] {
    let before = |offset: usize| spans.partition_point(|span| span.start < offset);
    &spans[before(within.start)..before(within.end.max(within.start))]
}

/// In lower case, without markup and code.
pub fn words(text: &str) -> Vec<String> {
    let prose = text.split('`').step_by(2);
    let words = prose.flat_map(|piece| piece.split(|c: char| !c.is_alphanumeric()));
    words.filter(|word| !word.is_empty()).map(str::to_lowercase).collect()
}

/// Whether the text has one of the `wanted` words, with spaces between them. One that ends in `-` is the start of a word, and
/// one that is not in ASCII may stand anywhere in a word, as Chinese, Japanese and Korean need.
pub fn has_any(text: &str, wanted: &str) -> bool {
    words(text).iter().any(|word| is_any(word, wanted))
}

pub fn is_any(word: &str, wanted: &str) -> bool {
    wanted.split(' ').any(|it| match it.strip_suffix('-') {
        Some(start) => word.starts_with(start),
        None if it.is_ascii() => word == it,
        None => word.contains(it),
    })
}
