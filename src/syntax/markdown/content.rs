//! The part of a file that reaches the model, and what it costs.

use std::iter::Sum;
use std::ops::Add;

use crate::text::{Span, is_space, lines, trimmed, wording};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Size {
    pub lines: usize,
    /// An estimate.
    pub tokens: usize,
}

impl Size {
    /// Of a text that reaches the model whole.
    pub fn of(text: &str) -> Size {
        Size {
            lines: text.lines().count(),
            tokens: cost(text).div_ceil(100),
        }
    }
}

impl Add for Size {
    type Output = Size;

    fn add(self, other: Size) -> Size {
        Size {
            lines: self.lines + other.lines,
            tokens: self.tokens + other.tokens,
        }
    }
}

impl Sum for Size {
    fn sum<I: Iterator<Item = Size>>(sizes: I) -> Size {
        sizes.fold(Size::default(), Add::add)
    }
}

impl std::fmt::Display for Size {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(
            f,
            "{}, {}",
            wording::count(self.lines, "line"),
            wording::tokens(self.tokens)
        )
    }
}

/// What is left of a file without its frontmatter, block comments and outer white space [comments-stripped].
#[derive(Debug, Default)]
pub struct Content {
    pieces: Vec<Span>,
    pub size: Size,
}

impl Content {
    /// `removed` is sorted, and lies inside `body`.
    pub fn new(text: &str, body: Span, removed: &[Span]) -> Content {
        let starts = std::iter::once(body.start).chain(removed.iter().map(|span| span.end));
        let ends = removed.iter().map(|span| span.start).chain([body.end]);
        let mut pieces: Vec<Span> = starts
            .zip(ends)
            .map(|(start, end)| start..end.max(start))
            .collect();
        let has_text = |piece: &Span| !text[piece.clone()].chars().all(is_space);
        let (Some(first), Some(last)) = (
            pieces.iter().position(has_text),
            pieces.iter().rposition(has_text),
        ) else {
            return Content::default();
        };
        pieces[first].start = trimmed(text, pieces[first].clone()).start;
        pieces[last].end = trimmed(text, pieces[last].clone()).end;
        let mut content = Content {
            pieces: pieces[first..=last].to_vec(),
            size: Size::default(),
        };
        content.size = content.size_within(text, &body);
        content
    }

    pub fn is_empty(&self) -> bool {
        self.pieces.is_empty()
    }

    pub fn text(&self, text: &str) -> String {
        self.pieces
            .iter()
            .map(|piece| &text[piece.clone()])
            .collect()
    }

    pub fn size_within(&self, text: &str, span: &Span) -> Size {
        let lines = self.lines_within(text, span).count();
        let hundredths: usize = self.clipped(span).map(|piece| cost(&text[piece])).sum();
        Size {
            lines,
            tokens: hundredths.div_ceil(100),
        }
    }

    /// The length as Claude Code counts it, in UTF-16 units.
    pub fn characters(&self, text: &str) -> usize {
        self.pieces
            .iter()
            .map(|piece| text[piece.clone()].encode_utf16().count())
            .sum()
    }

    /// The first line that does not fit, whole, into so many lines and characters.
    pub fn first_line_over(
        &self,
        text: &str,
        most_lines: usize,
        most_characters: usize,
    ) -> Option<Span> {
        let whole = 0..text.len();
        let mut characters = 0;
        for (index, line) in self.lines_within(text, &whole).enumerate() {
            characters += text[line.clone()].encode_utf16().count();
            if index >= most_lines || characters > most_characters {
                return Some(line);
            }
            let line_break = lines::next_line(text, line.end) - line.end;
            characters += line_break;
        }
        None
    }

    /// The lines that load. One that a comment splits counts once, by its first part.
    fn lines_within<'a>(
        &'a self,
        text: &'a str,
        span: &'a Span,
    ) -> impl Iterator<Item = Span> + 'a {
        let mut is_open = false;
        self.clipped(span)
            .filter(|piece| !piece.is_empty())
            .flat_map(move |piece| {
                let continues =
                    std::mem::replace(&mut is_open, !text[piece.clone()].ends_with(['\n', '\r']));
                lines::spans(text, piece).skip(usize::from(continues))
            })
    }

    fn clipped<'a>(&'a self, span: &'a Span) -> impl Iterator<Item = Span> + 'a {
        let first = self.pieces.partition_point(|piece| piece.end <= span.start);
        let inside = self.pieces[first..]
            .iter()
            .take_while(|piece| piece.start < span.end);
        inside.map(|piece| piece.start.max(span.start)..piece.end.min(span.end))
    }
}

/// Hundredths of a token. `docs/usage.md` says where the figures come from.
fn cost(text: &str) -> usize {
    const OF_ASCII: usize = 36;
    if text.is_ascii() {
        return OF_ASCII * (text.len() - memchr::memchr_iter(b'\r', text.as_bytes()).count());
    }
    let each = |byte: u8| match byte {
        b'\r' | 0x80..0xc0 => 0,
        0..0x80 => OF_ASCII,
        0xc0..0xe0 => 50,
        0xe0..0xf0 => 100,
        0xf0.. => 200,
    };
    text.bytes().map(each).sum()
}

#[cfg(test)]
mod tests {
    use crate::syntax::Markdown;

    #[test]
    fn block_comments_go_and_others_stay() {
        let text = "<!-- a -->\nx <!-- b --> y\n\n```\n<!-- c -->\n```\n\n- l <!-- d -->\n\n<!-- e\n\nf --> g\n\n<!-- open\nz";
        let loaded =
            "x <!-- b --> y\n\n```\n<!-- c -->\n```\n\n- l <!-- d -->\n\n g\n\n<!-- open\nz";
        let content = Markdown::parse(text).content;
        assert_eq!(content.text(text), loaded);
        assert_eq!(content.size.lines, loaded.lines().count());
    }

    #[test]
    fn line_endings_do_not_change_the_size() {
        let size = |text: &str| Markdown::parse(text).content.size;
        assert_eq!(
            size("---\na: b\n---\n\none\n\ntwo\n\n"),
            size("\u{feff}one\r\n\r\ntwo")
        );
        assert_eq!(size("one\n\ntwo").lines, 3);
    }

    #[test]
    fn korean_costs_about_a_token_a_syllable() {
        assert_eq!(Markdown::parse(&"가".repeat(100)).content.size.tokens, 100);
    }
}
