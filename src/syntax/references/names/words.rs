//! Which words are written like paths, and where in them the path is.

use unicode_normalization::char::is_combining_mark;

use crate::release;
use crate::syntax::{Form, Reference, limits};
use crate::text::{Span, is_space};

/// Files that are known by a name with no extension.
const PLAIN_NAMES: [&str; 9] = [
    "Makefile",
    "justfile",
    "Justfile",
    "Dockerfile",
    "Gemfile",
    "Rakefile",
    "Procfile",
    "LICENSE",
    "CODEOWNERS",
];

/// The words of a span. Punctuation outside ASCII parts them too, since Japanese and Chinese have no spaces.
pub fn split(text: &str, within: Span) -> impl Iterator<Item = Span> + '_ {
    let is_separator =
        |c: char| is_space(c) || "\"'`,;|=&".contains(c) || (!c.is_ascii() && !is_letter(c));
    let mut start = within.start;
    let gaps = text[within.clone()].match_indices(is_separator);
    let gaps = gaps
        .map(move |(at, gap)| (within.start + at, gap.len()))
        .chain([(within.end, 0)]);
    gaps.map(move |(end, gap)| std::mem::replace(&mut start, end + gap)..end)
        .filter(|word| !word.is_empty())
}

/// Whether a word or a line has a slash, a dot inside a word or a plain name. Most have none, and need no closer look.
pub fn may_hold_path(text: &str) -> bool {
    let bytes = text.as_bytes();
    let is_inside_word = |at: usize| {
        bytes
            .get(at + 1)
            .is_some_and(|next| !next.is_ascii_whitespace())
    };
    let is_in_plain_name = |at: usize| {
        ["file", "LICENSE", "CODEOWNERS"]
            .iter()
            .any(|it| text[at..].starts_with(it))
    };
    memchr::memchr2_iter(b'/', b'.', bytes).any(|at| bytes[at] == b'/' || is_inside_word(at))
        || memchr::memchr3_iter(b'f', b'L', b'C', bytes).any(is_in_plain_name)
}

/// The path in one word. A wildcard or a placeholder leaves the folder before it: `src/api/*.ts` names `src/api/`.
pub fn path_in(form: Form, text: &str, word: Span) -> Option<Reference> {
    if word.len() > limits::PATH_BYTES
        || (form != Form::Drawing && !may_hold_path(&text[word.clone()]))
    {
        return None;
    }
    let is_prose = matches!(form, Form::Prose | Form::TableCell);
    let mut bare = without_punctuation(&text[word.clone()], is_prose);
    if is_prose {
        bare = without_particles(bare);
    }
    let path = literal_start(without_position(bare));
    if !is_plain(path) || !looks_like_path(form, path) {
        return None;
    }
    let start = word.start + (bare.as_ptr().addr() - text[word].as_ptr().addr());
    let span = start..start + path.len();
    let whole = start..start + bare.len();
    let mut reference = Reference {
        whole,
        ..Reference::new(form, span, path)
    };
    if bare[path.len()..].starts_with('#') {
        reference.fragment = Some(reference.span.end + 1..reference.whole.end);
    }
    Some(reference)
}

/// A span with spaces as one path, if only its end is like that of a path: `my docs/set up.md`.
pub fn spaced_path(form: Form, text: &str, span: Span) -> Option<Reference> {
    let path = without_position(&text[span.clone()]);
    let (start, _) = path.rsplit_once(' ')?;
    let ends_path = |word: &str| word.ends_with('/') || release::has_known_extension(word);
    let is_name = |word: &str| is_plain(word) && !word.starts_with("./");
    if path.len() > limits::PATH_BYTES || !ends_path(path) || start.split(' ').any(ends_path) {
        return None;
    }
    if !path.split(' ').all(is_name) {
        return None;
    }
    Some(Reference {
        whole: span.clone(),
        ..Reference::new(form, span.start..span.start + path.len(), path)
    })
}

/// Whether this could be a path inside a project, with nothing left to fill in.
pub fn is_plain(path: &str) -> bool {
    let has_variable = path
        .split('/')
        .any(|part| part.starts_with('$') && !part.contains(char::is_lowercase));
    !path.starts_with(['/', '@', '-', '$'])
        && !has_variable
        && !path.contains("//")
        && !path.split('/').any(|part| part.starts_with("..."))
        && path.contains(char::is_alphabetic)
        && path.chars().all(is_path_character)
        && count(path, '(') == count(path, ')')
        && count(path, '[') == count(path, ']')
}

fn count(word: &str, bracket: char) -> usize {
    word.bytes().filter(|&it| char::from(it) == bracket).count()
}

pub fn is_path_character(c: char) -> bool {
    is_letter(c) || "/._-+@$()[]".contains(c)
}

/// Whether the name is that of a file, and not of a folder.
pub fn is_file_name(name: &str) -> bool {
    release::has_known_extension(name) || PLAIN_NAMES.contains(&name)
}

fn is_letter(c: char) -> bool {
    c.is_alphanumeric() || is_combining_mark(c)
}

fn looks_like_path(form: Form, path: &str) -> bool {
    if form == Form::Drawing || path.contains('/') || is_file_name(path) {
        return true;
    }
    let is_extension =
        |it: &str| it.starts_with(char::is_alphabetic) && it.chars().all(char::is_alphanumeric);
    matches!(form, Form::Code | Form::Argument)
        && path
            .rsplit_once('.')
            .is_some_and(|(_, it)| is_extension(it))
}

/// Without the brackets, emphasis and punctuation around it. Those of `app/(shop)/[id]` stay.
fn without_punctuation(mut word: &str, is_prose: bool) -> &str {
    const MOST_LAYERS: usize = 8;
    for _ in 0..MOST_LAYERS {
        let before = word.len();
        word = word.trim_end_matches(['.', ':', '!', '?', '\\']);
        if is_prose {
            word = without_emphasis(word);
        }
        for (open, close) in [('(', ')'), ('[', ']')] {
            let surplus = count(word, open).cmp(&count(word, close));
            let inner = match surplus {
                std::cmp::Ordering::Greater => word.strip_prefix(open),
                std::cmp::Ordering::Less => word.strip_suffix(close),
                std::cmp::Ordering::Equal => word
                    .strip_prefix(open)
                    .and_then(|rest| rest.strip_suffix(close)),
            };
            word = inner.unwrap_or(word);
        }
        if word.len() == before {
            break;
        }
    }
    word
}

fn without_emphasis(word: &str) -> &str {
    let inner = word.trim_start_matches('*');
    let is_wildcard = inner.starts_with('/')
        || (word.len() - inner.len() == 1 && inner.starts_with(['.', '_', '-']));
    let word = if is_wildcard { word } else { inner }.trim_end_matches('*');
    word.strip_prefix('_')
        .and_then(|rest| rest.strip_suffix('_'))
        .unwrap_or(word)
}

/// Korean and Japanese join a particle to a path: `src/db.ts를`, `設定はsrc/db.tsに`.
fn without_particles(word: &str) -> &str {
    let is_hiragana = |c: char| ('\u{3041}'..='\u{309f}').contains(&c);
    let mut word = word;
    if let Some(start) = word.find(|c: char| c.is_ascii())
        && word[..start].ends_with(is_hiragana)
        && word[start..].starts_with(|c: char| c.is_ascii_alphabetic())
    {
        word = &word[start..];
    }
    let inner = word.trim_end_matches(|c: char| !c.is_ascii());
    if release::has_known_extension(without_position(inner)) {
        inner
    } else {
        word
    }
}

/// Without `:40`, `::name` or `#heading`. Nothing is left of a URL.
fn without_position(word: &str) -> &str {
    let Some(end) = word.find([':', '#']) else {
        return word;
    };
    let (path, position) = word.split_at(end);
    if position.starts_with(":/") || !(path.contains(['/', '.']) || is_file_name(path)) {
        &word[..0]
    } else {
        path
    }
}

fn literal_start(path: &str) -> &str {
    let Some(wildcard) = path.find(['*', '?', '{', '<']) else {
        return path;
    };
    &path[..path[..wildcard].rfind('/').map_or(0, |slash| slash + 1)]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_plain_prose_is_passed_over() {
        for text in PLAIN_NAMES
            .into_iter()
            .chain(["see a.ts.", "in src/", "(.env)"])
        {
            assert!(may_hold_path(text), "{text}");
        }
        assert!(!may_hold_path("Be brief. Test first."));
    }
}
