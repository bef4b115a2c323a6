//! A heading with all that stands under it, or several of those in a row.

use std::path::Path;

use crate::model::Document;
use crate::syntax::markdown::Heading;
use crate::syntax::{Markdown, Size};
use crate::text::wording::{self, printable};
use crate::text::{Span, trimmed};

#[derive(Clone, Copy)]
pub struct Section<'a> {
    pub document: &'a Document<'a>,
    pub markdown: &'a Markdown,
    /// The first one.
    pub heading: &'a Heading,
    /// Of that heading, among those of the file.
    index: usize,
    end: usize,
}

impl<'a> Section<'a> {
    /// In the order of the text. A file that does not load, or is not prose, has none.
    pub fn all(document: &'a Document<'a>) -> impl Iterator<Item = Section<'a>> {
        document.prose().into_iter().flat_map(move |markdown| {
            let headings = markdown.headings.iter().enumerate();
            headings.map(move |(index, heading)| Section {
                document,
                markdown,
                heading,
                index,
                end: heading.section.end,
            })
        })
    }

    /// The innermost one at a cursor, or all those that a selection has text of.
    pub fn at(document: &'a Document<'a>, span: &Span) -> Option<Section<'a>> {
        let selected = trimmed(document.text(), span.clone());
        let selected = if selected.is_empty() {
            span.start..span.start + 1
        } else {
            selected
        };
        let begun: Vec<Section<'a>> = Section::all(document)
            .take_while(|it| it.extent().start < selected.end)
            .collect();
        let first = begun
            .iter()
            .rposition(|it| it.extent().start <= selected.start)
            .unwrap_or(0);
        Some(Section {
            end: begun[first..].iter().map(|it| it.end).max()?,
            ..begun[first]
        })
    }

    /// With its heading and its subsections.
    pub fn extent(&self) -> Span {
        self.heading.section.start..self.end
    }

    pub fn text(&self) -> &'a str {
        &self.document.text()[self.extent()]
    }

    pub fn title(&self) -> &'a str {
        &self.document.text()[self.heading.title.clone()]
    }

    /// Its headings in quotes, for a title.
    pub fn name(&self) -> String {
        const MOST_NAMED: usize = 3;
        const LONGEST: usize = 40;
        let name = |heading: &Heading| {
            let title = printable(&self.document.text()[heading.title.clone()]);
            let cut: String = title.chars().take(LONGEST).collect();
            format!("'{cut}{}'", if cut.len() < title.len() { "…" } else { "" })
        };
        wording::list(self.top_headings().map(name), MOST_NAMED)
    }

    pub fn size(&self) -> Size {
        self.markdown
            .content
            .size_within(self.document.text(), &self.extent())
    }

    /// Whether nothing else of the file loads, as under a title.
    pub fn is_whole_file(&self) -> bool {
        self.size().lines >= self.markdown.content.size.lines
    }

    pub fn parent(&self) -> Option<&'a Heading> {
        self.markdown.headings[..self.index]
            .iter()
            .rfind(|it| it.level < self.heading.level)
    }

    /// Its own first, and then all others in it.
    pub fn headings(&self) -> &'a [Heading] {
        let from_own = &self.markdown.headings[self.index..];
        &from_own[..from_own.partition_point(|heading| heading.section.start < self.end)]
    }

    /// Those that stand under no other in it. A selection can have several.
    pub fn top_headings(&self) -> impl Iterator<Item = &'a Heading> + use<'a> {
        let mut highest = u8::MAX;
        self.headings().iter().filter(move |heading| {
            highest = highest.min(heading.level);
            heading.level == highest
        })
    }

    /// The real paths of the files that it imports.
    pub fn imports(&self) -> impl Iterator<Item = &'a Path> + use<'a> {
        let span = self.extent();
        let inside = self
            .document
            .imports
            .iter()
            .filter(move |it| span.contains(&it.import.span.start));
        inside.filter_map(|target| Some(&*target.file()?.real))
    }

    pub fn has_imports(&self) -> bool {
        self.imports().next().is_some()
    }
}
