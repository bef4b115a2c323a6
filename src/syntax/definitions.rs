//! The definitions of reference-style links, `[guide]: docs/guide.md`, and the links that use them.

use std::collections::BTreeMap;

use pulldown_cmark::{Event, RefDefs, Tag};

use super::{Span, trimmed};

#[derive(Debug)]
pub struct Definition {
    pub span: Span,
    pub destination: Span,
    /// Where each link or image that uses it starts.
    pub uses: Vec<usize>,
}

/// Collects them during a parse.
pub(super) struct Definitions {
    /// Where the parsed text starts in the file.
    shift: usize,
    /// By where they start in the parsed text.
    found: BTreeMap<usize, Definition>,
}

impl Definitions {
    pub fn new(text: &str, shift: usize, parsed: &RefDefs<'_>) -> Definitions {
        let mut found = BTreeMap::new();
        for (_, definition) in parsed.iter() {
            let span = shift + definition.span.start..shift + definition.span.end;
            let Some(label_end) = text.get(span.clone()).and_then(|written| written.find("]:")) else { continue };
            let Some(destination) = destination_in(text, span.start + label_end + 2..span.end) else { continue };
            found.insert(definition.span.start, Definition { span, destination, uses: Vec::new() });
        }
        Definitions { shift, found }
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
    let length = written.find([' ', '\t', '\n', '\r']).unwrap_or(written.len());
    Some(inside.start..inside.start + length)
}
