//! The path that exists and is a slip of the finger away from one that does not.

use std::path::{Path, PathBuf};

use crate::workspace::paths;
use crate::workspace::project::Project;

/// A larger folder holds generated files, and a search of it for each finding would be slow.
const MOST_NAMES: usize = 2000;
/// With one letter changed, a shorter name is another word.
const SHORTEST_STEM: usize = 4;
/// From this length on, a name may have two slips.
const LONG_STEM: usize = 10;

/// `wanted` with one mistyped name mended, if that exists. Only the project is searched.
pub fn mend(project: &Project, wanted: &Path) -> Option<PathBuf> {
    let folder = wanted.ancestors().find(|above| project.tree.exists(above))?;
    if !project.contains(folder) {
        return None;
    }
    let mut missing = wanted.strip_prefix(folder).ok()?.iter();
    let mut mended = folder.join(similar_name(project, folder, missing.next()?.to_str()?)?);
    mended.extend(missing);
    project.tree.exists(&mended).then_some(mended)
}

/// The same, for a path that must lead to a file other than the one that holds it.
pub fn mend_file(project: &Project, holder: &Path, wanted: &Path) -> Option<PathBuf> {
    let mended = mend(project, wanted)?;
    let is_other_file = *project.tree.file(&mended)?.real != *holder;
    // A hidden file often holds secrets, so none is suggested.
    if !is_other_file || paths::name(&mended).starts_with('.') {
        return None;
    }
    Some(mended)
}

/// `None` unless exactly one name is close.
fn similar_name(project: &Project, folder: &Path, name: &str) -> Option<String> {
    let listing = project.tree.list(folder);
    let stem_length = name.rsplit_once('.').map_or(name, |(stem, _)| stem).chars().count();
    if listing.len() > MOST_NAMES || stem_length < SHORTEST_STEM {
        return None;
    }
    let most_slips = if stem_length < LONG_STEM { 1 } else { 2 };
    let mut close = listing.iter().filter(|other| is_close(name, other, most_slips));
    match (close.next(), close.next()) {
        (Some(only), None) => Some(only.clone()),
        _ => None,
    }
}

/// Names with different numbers are members of a series.
fn is_close(name: &str, other: &str, most_slips: usize) -> bool {
    name.chars().count().abs_diff(other.chars().count()) <= most_slips
        && name.bytes().filter(u8::is_ascii_digit).eq(other.bytes().filter(u8::is_ascii_digit))
        && strsim::osa_distance(name, other) <= most_slips
}
