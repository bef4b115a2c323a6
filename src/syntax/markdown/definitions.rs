//! The definitions of reference-style links, `[guide]: docs/guide.md`, and of footnotes, with what uses them.

use std::collections::BTreeMap;

use pulldown_cmark::{Event, RefDefs, Tag};

use crate::syntax::Markdown;
use crate::syntax::limits::EXAMINED;
use crate::text::{Span, lines, trimmed};

#[derive(Clone, Debug)]
pub struct Definition {
    pub span: Span,
    pub destination: Span,
    /// Where each link or image that uses it starts.
    pub uses: Vec<usize>,
}

/// Those of links and of footnotes, in the order of the text. To Claude Code a footnote is plain text.
pub fn with_footnotes(text: &str, markdown: &Markdown) -> Vec<Definition> {
    let mut all: Vec<Definition> = markdown
        .definitions
        .iter()
        .filter(|it| !text[it.span.clone()].starts_with("[^"))
        .cloned()
        .collect();
    let mut marks = BTreeMap::<&str, Vec<usize>>::new();
    for (at, _) in text.match_indices("[^").take(EXAMINED) {
        let label = text[at..lines::line_at(text, at).end]
            .split_inclusive(']')
            .next()
            .unwrap_or("");
        let is_in_code = markdown.code_block_at(at).is_some()
            || markdown.code_spans.iter().any(|it| it.contains(&at));
        if label.ends_with(']') && !label.contains(' ') && !is_in_code {
            marks.entry(label).or_default().push(at);
        }
    }
    for (label, places) in marks {
        let defines = |at: &usize| {
            lines::line_at(text, *at).start == *at && text[at + label.len()..].starts_with(':')
        };
        let (starts, uses): (Vec<usize>, Vec<usize>) = places.into_iter().partition(defines);
        if let Some(&start) = starts.first() {
            all.push(Definition {
                span: start..end_of_footnote(text, start),
                destination: start..start,
                uses,
            });
        }
    }
    all.sort_by_key(|definition| definition.span.start);
    all
}

/// It goes on over wrapped lines, and over indented ones after a blank line.
fn end_of_footnote(text: &str, start: usize) -> usize {
    let mut end = lines::line_at(text, start).end;
    let mut follows_blank = false;
    for span in lines::spans(text, lines::next_line(text, end)..text.len()) {
        let line = &text[span.clone()];
        let is_wrapped = !follows_blank && !line.starts_with(['[', '#', '-', '*', '>', '`', '<']);
        follows_blank = line.trim().is_empty();
        if follows_blank {
            continue;
        }
        if !is_wrapped && !line.starts_with("    ") && !line.starts_with('\t') {
            break;
        }
        end = span.end;
    }
    end
}

/// Collects those of links during a parse.
pub(super) struct LinkDefinitions {
    /// Where the parsed text starts in the file.
    shift: usize,
    /// By where they start in the parsed text.
    found: BTreeMap<usize, Definition>,
}

impl LinkDefinitions {
    pub fn new(text: &str, shift: usize, parsed: &RefDefs<'_>) -> LinkDefinitions {
        let mut found = BTreeMap::new();
        for (_, definition) in parsed.iter() {
            let span = shift + definition.span.start..shift + definition.span.end;
            let Some(label_end) = text
                .get(span.clone())
                .and_then(|written| written.find("]:"))
            else {
                continue;
            };
            let Some(destination) = destination_in(text, span.start + label_end + 2..span.end)
            else {
                continue;
            };
            found.insert(
                definition.span.start,
                Definition {
                    span,
                    destination,
                    uses: Vec::new(),
                },
            );
        }
        LinkDefinitions { shift, found }
    }

    pub fn note_use(&mut self, event: &Event<'_>, span: &Span, parsed: &RefDefs<'_>) {
        if let Event::Start(Tag::Link { id, .. } | Tag::Image { id, .. }) = event
            && let Some(used) = parsed.get(id)
            && let Some(definition) = self.found.get_mut(&used.span.start)
        {
            definition.uses.push(self.shift + span.start);
        }
    }

    pub fn finish(self) -> Vec<Definition> {
        self.found.into_values().collect()
    }
}

/// The destination in `destination "title"`, without angle brackets.
pub(super) fn destination_in(text: &str, span: Span) -> Option<Span> {
    let inside = trimmed(text, span);
    let written = &text[inside.clone()];
    if let Some(rest) = written.strip_prefix('<') {
        let start = inside.start + 1;
        return Some(start..start + rest.find('>')?);
    }
    let length = written
        .find([' ', '\t', '\n', '\r'])
        .unwrap_or(written.len());
    Some(inside.start..inside.start + length)
}
