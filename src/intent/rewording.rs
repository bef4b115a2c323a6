//! Whether a line that names something which is gone was written to tell of that.

use rustc_hash::FxHashSet;

use super::sentence::{Sentence, has_whole_path, without_paths};
use super::vocabulary;
use crate::model::Document;
use crate::text::Span;

/// Of the places where the old text has a name, so many are compared with today's.
const MOST_OLD_MENTIONS: usize = 20;
/// A line that is only tidied keeps more of its text than this, in percent.
const MOST_KEPT: usize = 35;
/// Telling takes at least so many bytes of letters: some words of English, or a few more syllables of Korean.
const FEWEST_BYTES: usize = 20;

pub struct Rewording<'a> {
    pub document: &'a Document<'a>,
    pub span: &'a Span,
    /// What the name has in every spelling.
    pub word: &'a str,
    /// The document's text from when the name was still right.
    pub old: &'a str,
}

impl Rewording<'_> {
    /// `later_names` are what `name` has become.
    pub fn tells_of_removal(&self, name: &str, later_names: &[String]) -> bool {
        let mentions = self.old.match_indices(self.word).take(MOST_OLD_MENTIONS);
        let old: Vec<Sentence<'_>> = mentions
            .map(|(at, it)| Sentence::wrapped(self.old, &(at..at + it.len())))
            .collect();
        let now = Sentence::wrapped(self.document.text(), self.span);
        let lowered: Vec<String> = old
            .iter()
            .map(|it| without_emphasis(it.whole).to_lowercase())
            .collect();
        let is_new = |phrase: &str| {
            !lowered
                .iter()
                .any(|old| old.contains(&phrase.to_lowercase()))
        };
        let mut spellings = later_names.iter().flat_map(|path| tails(path));
        words_about_the_past(&without_emphasis(now.whole))
            .into_iter()
            .any(is_new)
            || spellings
                .any(|tail| !name.contains(tail) && has_whole_path(now.whole, tail) && is_new(tail))
            || (self.is_in_prose() && is_unlike(now, &old))
    }

    /// A drawing or a command tells nothing.
    fn is_in_prose(&self) -> bool {
        self.document
            .markdown()
            .is_some_and(|it| it.code_block_at(self.span.start).is_none())
    }
}

/// Whoever wrote a new sentence about a name that was gone by then most often knew that, in whatever language.
fn is_unlike(now: Sentence<'_>, old: &[Sentence<'_>]) -> bool {
    let letters = letters_around(now);
    let own: Vec<&[char]> = letters.windows(3).collect();
    let is_kept_from = |old: &Sentence<'_>| {
        let letters = letters_around(*old);
        let known: FxHashSet<&[char]> = letters.windows(3).collect();
        100 * own.iter().filter(|it| known.contains(*it)).count() > MOST_KEPT * own.len()
    };
    let bytes: usize = letters.iter().map(|it| it.len_utf8()).sum();
    bytes >= FEWEST_BYTES && !old.is_empty() && !old.iter().any(is_kept_from)
}

/// Without the rest of the name.
fn letters_around(sentence: Sentence<'_>) -> Vec<char> {
    let is_in_name = |c: char| c.is_ascii_alphanumeric() || "/._-".contains(c);
    let before = sentence.before.trim_end_matches(is_in_name).chars();
    let after = sentence.after.trim_start_matches(is_in_name).chars();
    before
        .chain(after)
        .filter(|c| c.is_alphanumeric())
        .flat_map(char::to_lowercase)
        .collect()
}

fn without_emphasis(text: &str) -> String {
    text.replace('*', "")
}

fn words_about_the_past(text: &str) -> Vec<&'static str> {
    let prose = without_paths(text);
    let found = vocabulary::REMOVAL
        .found_in(&prose)
        .chain(vocabulary::OF_THE_PAST.found_in(text));
    found.map(|phrase| phrase.trim_end_matches('*')).collect()
}

/// `a/b/c.ts`, `b/c.ts` and `c.ts`. The last name of a folder alone could be any word.
fn tails(path: &str) -> impl Iterator<Item = &str> {
    let starts = std::iter::once(0).chain(path.match_indices('/').map(|(slash, _)| slash + 1));
    starts
        .map(|start| &path[start..])
        .filter(|tail| tail.len() == path.len() || tail.contains(['/', '.']))
}
