//! Between paths and URIs, and between byte offsets and positions.

use std::path::{Path, PathBuf};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, percent_encode};
use ropey::Rope;
use tower_lsp::lsp_types::{self as lsp, Position, Range, Url};

use crate::checks::Diagnostic;
use crate::files::paths;
use crate::project::Level;
use crate::text::Span;
use crate::text::lines::{self, LineIndex};

pub const SOURCE: &str = env!("CARGO_PKG_NAME");

/// What a position's `character` counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Encoding {
    Utf8,
    #[default]
    Utf16,
}

/// `None` for any scheme but `file`: a `git:` URI has a path too, and is not that file.
pub fn path(uri: &Url) -> Option<PathBuf> {
    let text = if cfg!(windows) {
        windows_path(uri)?
    } else {
        unix_path(uri)?
    };
    Some(paths::normalize(Path::new(&text)))
}

fn unix_path(uri: &Url) -> Option<String> {
    if server_of(uri).is_some() {
        return None;
    }
    decoded_path(uri)
}

/// `file://server/share` is `\\server\share` (RFC 8089).
fn windows_path(uri: &Url) -> Option<String> {
    let path = decoded_path(uri)?.replace('/', r"\");
    Some(match (server_of(uri), path.as_bytes()) {
        (Some(server), _) => format!(r"\\{server}{path}"),
        (None, [b'\\', _, b':', ..]) => path[1..].to_owned(),
        (None, _) => path,
    })
}

fn server_of(uri: &Url) -> Option<&str> {
    uri.host_str().filter(|host| *host != "localhost")
}

fn decoded_path(uri: &Url) -> Option<String> {
    if uri.scheme() != "file" {
        return None;
    }
    Some(
        percent_decode_str(uri.path())
            .decode_utf8()
            .ok()?
            .into_owned(),
    )
}

/// Fully escaped, which every editor takes, and which is safe in a Markdown link.
pub fn address(path: &Path) -> String {
    const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC
        .remove(b'/')
        .remove(b'.')
        .remove(b'-')
        .remove(b'_')
        .remove(b'~')
        .remove(b':');
    let escaped = percent_encode(paths::slashed(path).as_bytes(), ESCAPED).to_string();
    // Only the path of a share starts with two slashes, and its server is the URI's host.
    if escaped.starts_with("//") {
        return format!("file:{escaped}");
    }
    format!("file:///{}", escaped.trim_start_matches('/'))
}

pub fn uri(path: &Path) -> Option<Url> {
    Url::parse(&address(path)).ok()
}

/// The character at a position. One past the end of a line or of the text means that end.
pub fn char_index(rope: &Rope, position: Position, encoding: Encoding) -> usize {
    let Some(line) = rope.get_line(position.line as usize) else {
        return rope.len_chars();
    };
    let ending = line
        .chars_at(line.len_chars())
        .reversed()
        .take(2)
        .take_while(|c| matches!(c, '\n' | '\r'))
        .count();
    let line = line.slice(..line.len_chars() - ending);
    let wanted = position.character as usize;
    let column = match encoding {
        Encoding::Utf8 => line.byte_to_char(wanted.min(line.len_bytes())),
        Encoding::Utf16 => line.utf16_cu_to_char(wanted.min(line.len_utf16_cu())),
    };
    rope.line_to_char(position.line as usize) + column
}

/// Converts the offsets of one text.
pub struct Positions<'a> {
    text: &'a str,
    index: LineIndex<'a>,
    encoding: Encoding,
    /// An editor drops a byte order mark when it opens a file.
    hidden: usize,
}

impl<'a> Positions<'a> {
    pub fn new(text: &'a str, encoding: Encoding, is_open: bool) -> Positions<'a> {
        let hidden = if is_open {
            0
        } else {
            lines::start_of_text(text)
        };
        Positions {
            text,
            index: LineIndex::new(&text[hidden..]),
            encoding,
            hidden,
        }
    }

    pub fn position(&self, offset: usize) -> Position {
        let (line, before) = self.index.locate(offset.saturating_sub(self.hidden));
        let character = if self.encoding == Encoding::Utf8 || before.is_ascii() {
            before.len()
        } else {
            before.encode_utf16().count()
        };
        Position::new(line as u32, character as u32)
    }

    pub fn range(&self, span: &Span) -> Range {
        Range::new(self.position(span.start), self.position(span.end))
    }

    pub fn offset(&self, position: Position) -> usize {
        let rope = Rope::from_str(&self.text[self.hidden..]);
        self.hidden + rope.char_to_byte(char_index(&rope, position, self.encoding))
    }

    pub fn span(&self, range: Range) -> Span {
        let start = self.offset(range.start);
        let end = self.offset(range.end);
        start.min(end)..start.max(end)
    }

    pub fn diagnostic(&self, diagnostic: &Diagnostic) -> lsp::Diagnostic {
        let severity = match diagnostic.level {
            Level::Error => lsp::DiagnosticSeverity::ERROR,
            Level::Warning => lsp::DiagnosticSeverity::WARNING,
            Level::Info => lsp::DiagnosticSeverity::INFORMATION,
            Level::Hint | Level::Off => lsp::DiagnosticSeverity::HINT,
        };
        lsp::Diagnostic {
            range: self.range(&diagnostic.span),
            severity: Some(severity),
            code: Some(lsp::NumberOrString::String(diagnostic.code.to_owned())),
            source: Some(SOURCE.to_owned()),
            message: diagnostic.message.clone(),
            ..lsp::Diagnostic::default()
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    #[cfg(unix)]
    fn each_editors_spelling_is_the_same_file() {
        for written in [
            "my%20ws+%c3%a9@%5b1%5d",
            "my%20ws+%C3%A9@[1]",
            "my%20ws%2B%C3%A9%40%5B1%5D",
        ] {
            assert_eq!(
                path(&Url::parse(&format!("file:///{written}")).unwrap()).unwrap(),
                Path::new("/my ws+é@[1]")
            );
        }
        assert_eq!(path(&Url::parse("git:/a/CLAUDE.md").unwrap()), None);
        assert_eq!(address(Path::new("/a (b)/é")), "file:///a%20%28b%29/%C3%A9");
    }

    #[test]
    fn drives_and_shares() {
        let on_windows = |uri: &str| {
            paths::plain_windows_start(&windows_path(&Url::parse(uri).unwrap()).unwrap())
        };
        assert_eq!(
            [
                "file:///c:/a/b",
                "file:///c%3A/a/b",
                "file://localhost/C:/a/b"
            ]
            .map(on_windows),
            [r"C:\a\b"; 3]
        );
        assert_eq!(
            unix_path(&Url::parse("file:///c:/a").unwrap()).unwrap(),
            "/c:/a"
        );
        assert_eq!(address(Path::new("C:/a b")), "file:///C:/a%20b");

        let share = "file://files%24.invalid/Team/a%20b";
        assert_eq!(on_windows(share), r"\\files$.invalid\Team\a b");
        assert_eq!(address(Path::new("//files$.invalid/Team/a b")), share);
        assert_eq!(unix_path(&Url::parse(share).unwrap()), None);
    }

    proptest! {
        #![proptest_config(crate::fixture::seeded(256))]

        #[test]
        fn positions_round_trip(text in "(a|é|가|😀|\n|\r\n|\r|\u{2028}|\u{c}){0,30}", is_utf8: bool) {
            let positions = Positions::new(&text, if is_utf8 { Encoding::Utf8 } else { Encoding::Utf16 }, true);
            let is_inside_ending = |at: usize| text[..at].ends_with('\r') && text[at..].starts_with('\n');
            for offset in (0..=text.len()).filter(|&at| text.is_char_boundary(at) && !is_inside_ending(at)) {
                prop_assert_eq!(positions.offset(positions.position(offset)), offset);
            }
        }

        #[test]
        fn any_position_is_a_boundary(text in "(a|가|😀|\n|\r\n){0,12}", line in 0..8_u32, character in 0..12_u32, is_utf8: bool) {
            let positions = Positions::new(&text, if is_utf8 { Encoding::Utf8 } else { Encoding::Utf16 }, true);
            prop_assert!(text.is_char_boundary(positions.offset(Position::new(line, character))));
        }
    }
}
