//! "Did you mean": the known name that is a slip of the finger away.

use rustc_hash::FxHashMap;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::files::paths;
use crate::model::offers::names::letters_of;
use crate::project::Project;

/// A larger folder holds generated files, and a search of it for each finding would be slow.
const MOST_NAMES: usize = 2000;

/// With one letter changed, a shorter name is another word.
pub const SHORTEST_NAME: usize = 4;
pub const LONG_NAME: usize = 10;

/// The one closest name. Letter case and the marks between words cost nothing, and a name of so many letters may have
/// `most_slips`. Names with different numbers are members of a series.
pub fn among<'a>(
    written: &str,
    known: impl IntoIterator<Item = &'a str>,
    most_slips: impl Fn(usize) -> usize,
) -> Option<&'a str> {
    let letters = letters_of(written);
    let distance = |name: &'a str| {
        let own = letters_of(name);
        let length = own.chars().count();
        let digits = own.bytes().filter(u8::is_ascii_digit);
        let may_be_close = length.abs_diff(letters.chars().count()) <= most_slips(length)
            && digits.eq(letters.bytes().filter(u8::is_ascii_digit));
        let slips = may_be_close.then(|| strsim::osa_distance(&own, &letters))?;
        (slips <= most_slips(length)).then_some((slips, name))
    };
    let close: BTreeSet<(usize, &str)> = known.into_iter().filter_map(distance).collect();
    let &(fewest, name) = close.first()?;
    (close.iter().filter(|(slips, _)| *slips == fewest).count() == 1).then_some(name)
}

/// Narrows many things down to those with a name that may be one slip from a given one.
pub struct OneSlipIndex(FxHashMap<String, Vec<usize>>);

impl OneSlipIndex {
    /// Each item has the names of one thing.
    pub fn of<'a>(things: impl Iterator<Item = impl Iterator<Item = &'a str>>) -> OneSlipIndex {
        let mut index = FxHashMap::<String, Vec<usize>>::default();
        for (id, names) in things.enumerate() {
            for variant in names.flat_map(shortenings) {
                index.entry(variant).or_default().push(id);
            }
        }
        OneSlipIndex(index)
    }

    /// Their places in the list. One may come twice.
    pub fn near(&self, name: &str) -> impl Iterator<Item = usize> {
        shortenings(name)
            .into_iter()
            .filter_map(|it| self.0.get(&it))
            .flatten()
            .copied()
    }
}

/// Its letters, and those without each one in turn. Two names that are a slip apart have one of these in common.
fn shortenings(name: &str) -> Vec<String> {
    const MOST_LETTERS: usize = 128;
    let letters = letters_of(name);
    let places = letters.char_indices().take(MOST_LETTERS);
    let mut all = Vec::from_iter(
        places.map(|(at, c)| [&letters[..at], &letters[at + c.len_utf8()..]].concat()),
    );
    all.push(letters);
    all
}

/// Whether a key differs from another only in letter case and separators. `_name` is switched off on purpose.
pub fn is_respelling(written: &str, meant: &str) -> bool {
    written.starts_with(char::is_alphabetic)
        && written.ends_with(char::is_alphabetic)
        && letters_of(written) == letters_of(meant)
}

/// `wanted` with one mistyped name mended, if that exists. Only the project is searched.
pub fn path(project: &Project, wanted: &Path) -> Option<PathBuf> {
    let folder = wanted
        .ancestors()
        .find(|above| project.tree.exists(above))?;
    if !project.contains(folder) {
        return None;
    }
    let mut missing = wanted.strip_prefix(folder).ok()?.iter();
    let mut mended = folder.join(similar_name(project, folder, missing.next()?.to_str()?)?);
    mended.extend(missing);
    project.tree.exists(&mended).then_some(mended)
}

/// The same, for a path that must lead to a file other than the one that holds it.
pub fn file(project: &Project, holder: &Path, wanted: &Path) -> Option<PathBuf> {
    let mended = path(project, wanted)?;
    let is_other_file = *project.tree.file(&mended)?.real != *holder;
    // A hidden file often holds secrets, so none is suggested.
    if !is_other_file || paths::name(&mended).starts_with('.') {
        return None;
    }
    Some(mended)
}

fn similar_name(project: &Project, folder: &Path, name: &str) -> Option<String> {
    let listing = project.tree.list(folder);
    let slips = match name
        .rsplit_once('.')
        .map_or(name, |(stem, _)| stem)
        .chars()
        .count()
    {
        0..SHORTEST_NAME => return None,
        SHORTEST_NAME..LONG_NAME => 1,
        _ => 2,
    };
    among(
        name,
        listing
            .iter()
            .map(String::as_str)
            .filter(|_| listing.len() <= MOST_NAMES),
        |_| slips,
    )
    .map(str::to_owned)
}
