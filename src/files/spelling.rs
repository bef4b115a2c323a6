//! Names that a file system takes for the same: NTFS ignores letter case, and APFS ignores Unicode form too.

use std::path::Path;

use unicode_normalization::UnicodeNormalization;

/// How a name finds its entry in a folder.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Matching {
    /// The file system takes names as they are, so no folder needs to be listed.
    Exact,
    /// Each folder is asked whether it takes another spelling, since volumes and even folders differ.
    AsEachFolderSays,
    /// As APFS does, on any system.
    AlwaysFolded,
    /// As Linux does, on any system.
    #[cfg(test)]
    NeverFolded,
}

impl Default for Matching {
    fn default() -> Matching {
        if cfg!(any(windows, target_os = "macos")) {
            Matching::AsEachFolderSays
        } else {
            Matching::Exact
        }
    }
}

impl Matching {
    /// For the disk around a path that exists. Linux too can mount a file system that ignores case.
    pub fn near(sample: &Path) -> Matching {
        if Matching::default() == Matching::Exact && !sample.ancestors().any(exists_in_other_case) {
            return Matching::Exact;
        }
        Matching::AsEachFolderSays
    }

    /// No folder can be asked about the files of a revision, so a path that exists answers for them all.
    pub fn for_absent_files(self, sample: &Path) -> Matching {
        if self == Matching::AsEachFolderSays && exists_in_other_case(sample) {
            Matching::AlwaysFolded
        } else {
            self
        }
    }

    /// The entry of a folder's sorted listing that opens under this name.
    pub fn entry<'a>(self, folder: &Path, listing: &'a [String], name: &'a str) -> Option<&'a str> {
        if listing.binary_search_by(|it| it.as_str().cmp(name)).is_ok() {
            return Some(name);
        }
        match self {
            Matching::Exact => Some(name),
            Matching::AsEachFolderSays => {
                folder.join(name).symlink_metadata().ok()?;
                if let Some(entry) = closest(listing, name) {
                    return Some(entry);
                }
                // Windows also opens `a.md.` and `NUL`, which are no files. A short name such as `PROGRA~1` is one.
                let is_hidden_entry = !cfg!(windows) || listing.is_empty() || name.contains('~');
                is_hidden_entry.then_some(name)
            }
            Matching::AlwaysFolded => Some(closest(listing, name).unwrap_or(name)),
            #[cfg(test)]
            Matching::NeverFolded => closest(listing, name).is_none().then_some(name),
        }
    }
}

fn exists_in_other_case(path: &Path) -> bool {
    let name = super::paths::name(path);
    let has_lower_case = name.contains(|c: char| c.is_ascii_lowercase());
    let other = if has_lower_case {
        name.to_ascii_uppercase()
    } else {
        name.to_ascii_lowercase()
    };
    other != name && path.with_file_name(other).symlink_metadata().is_ok()
}

/// Where case counts and form does not, a folder can hold names that differ in case. The one in the same case wins.
fn closest<'a>(listing: &'a [String], name: &str) -> Option<&'a str> {
    let folded = fold(name);
    let alike = listing.iter().filter(|other| folds_to(other, &folded));
    alike
        .min_by_key(|other| !has_same_letters(other, name))
        .map(String::as_str)
}

/// Whether two names differ in Unicode form at most.
pub fn has_same_letters(one: &str, other: &str) -> bool {
    one.nfc().eq(other.nfc())
}

/// One spelling for all names that differ only in letter case or Unicode form.
pub fn fold(name: &str) -> String {
    if name.is_ascii() {
        name.to_ascii_lowercase()
    } else {
        name.to_lowercase().nfc().collect()
    }
}

/// Most names are ASCII, and are compared without a copy.
pub fn folds_to(name: &str, folded: &str) -> bool {
    if name.is_ascii() {
        name.eq_ignore_ascii_case(folded)
    } else {
        fold(name) == folded
    }
}

#[cfg(test)]
mod tests {

    use super::*;
    use crate::files::paths;
    use crate::fixture::Fixture;

    const COMPOSED: &str = "\u{bb38}\u{c11c}/caf\u{e9}.md";
    const DECOMPOSED: &str = "\u{1106}\u{116e}\u{11ab}\u{1109}\u{1165}/cafe\u{301}.md";

    #[test]
    fn one_file_has_one_real_path_in_any_form() {
        for (on_disk, asked) in [(COMPOSED, DECOMPOSED), (DECOMPOSED, COMPOSED)] {
            let fixture = Fixture::on(
                &format!("//- {on_disk}\nText.\n"),
                super::Matching::AlwaysFolded,
            );
            let project = fixture.model.project();
            let found = [asked.to_owned(), asked.to_uppercase()].map(|name| {
                let node = project
                    .tree
                    .file(&paths::join(&project.root, &name))
                    .unwrap();
                (fixture.show(&node.real), node.is_miscased)
            });
            assert_eq!(
                found,
                [(on_disk.to_owned(), false), (on_disk.to_owned(), true)]
            );
        }
    }

    #[test]
    fn another_form_is_closer_than_another_case() {
        let listing = ["E\u{301}.md", "e\u{301}.md"].map(String::from);
        assert_eq!(closest(&listing, "\u{e9}.md"), Some("e\u{301}.md"));
    }

    #[test]
    fn a_full_stop_is_part_of_a_name() {
        let scratch = tempfile::tempdir().unwrap();
        std::fs::write(scratch.path().join("a.md"), "").unwrap();
        assert_eq!(
            Matching::AsEachFolderSays.entry(scratch.path(), &["a.md".to_owned()], "a.md."),
            None
        );
    }

    #[test]
    fn a_folder_is_taken_at_its_word() {
        let scratch = tempfile::tempdir().unwrap();
        let listing = ["caf\u{e9}.md".to_owned()];
        std::fs::write(scratch.path().join(&listing[0]), "").unwrap();
        for name in ["caf\u{e9}.md", "CAF\u{e9}.md", "cafe\u{301}.md", "other.md"] {
            let expected = scratch
                .path()
                .join(name)
                .exists()
                .then_some(listing[0].as_str());
            assert_eq!(
                Matching::AsEachFolderSays.entry(scratch.path(), &listing, name),
                expected,
                "{name}"
            );
        }
    }
}
