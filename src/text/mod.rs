//! Spans, edits, lines and wording. Nothing here knows a format.

pub mod lines;
pub mod wording;

/// Bytes of a file's text.
pub type Span = std::ops::Range<usize>;

pub const BOM: char = '\u{feff}';

/// A replacement of one span.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edit {
    pub span: Span,
    pub text: String,
}

impl Edit {
    pub fn replace(span: Span, text: impl Into<String>) -> Edit {
        Edit {
            span,
            text: text.into(),
        }
    }

    pub fn insert(at: usize, text: impl Into<String>) -> Edit {
        Edit::replace(at..at, text)
    }
}

/// Applies edits that are given in any order, or returns `None` if two overlap.
pub fn apply(text: &str, edits: &[Edit]) -> Option<String> {
    let mut edits: Vec<&Edit> = edits.iter().collect();
    edits.sort_by_key(|edit| (edit.span.start, edit.span.end));
    edits.dedup();
    let mut result = String::with_capacity(text.len());
    let mut done = 0;
    for edit in edits {
        result.push_str(text.get(done..edit.span.start)?);
        result.push_str(&edit.text);
        done = edit.span.end;
    }
    result.push_str(text.get(done..)?);
    Some(result)
}

/// The edit that takes items out of a list, each with what parts it from the next or, at the end, from the one before.
/// `None` if no item would stay.
pub fn without_items(
    text: &str,
    items: &[Span],
    is_unwanted: impl Fn(&Span) -> bool,
) -> Option<Edit> {
    let last_kept = items.iter().rposition(|item| !is_unwanted(item))?;
    let mut kept = String::new();
    for pair in items[..=last_kept]
        .windows(2)
        .filter(|pair| !is_unwanted(&pair[0]))
    {
        kept += &text[pair[0].start..pair[1].start];
    }
    kept += &text[items[last_kept].clone()];
    Some(Edit::replace(items.first()?.start..items.last()?.end, kept))
}

/// White space as Claude Code sees it, which is JavaScript's and not Unicode's [import-white-space].
pub fn is_space(c: char) -> bool {
    c == BOM || (c.is_whitespace() && c != '\u{85}')
}

/// Whether a cursor at `offset` is on the span or at either end of it.
pub fn touches(span: &Span, offset: usize) -> bool {
    span.start <= offset && offset <= span.end
}

/// The one of these sorted, separate spans that holds `offset`.
pub fn span_at(spans: &[Span], offset: usize) -> Option<&Span> {
    spans
        .get(spans.partition_point(|span| span.end <= offset))
        .filter(|span| span.start <= offset)
}

/// The span without the white space at its ends.
pub fn trimmed(text: &str, span: Span) -> Span {
    let start = span.end - text[span.clone()].trim_start_matches(is_space).len();
    start..start + text[start..span.end].trim_end_matches(is_space).len()
}

/// Whether the value of a variable or a key says on, off or neither.
pub fn switch(value: &str) -> Option<bool> {
    match value.trim().to_ascii_lowercase().as_str() {
        "1" | "true" | "yes" | "on" => Some(true),
        "0" | "false" | "no" | "off" => Some(false),
        _ => None,
    }
}
