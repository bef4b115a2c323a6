//! What git's index says about a path. The index is read at the first question, and once.

use std::fs;
use std::hash::BuildHasher;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use gix::index::entry::Mode;
use rustc_hash::FxBuildHasher;
use tracing::debug;

use super::entries::{self, IndexEntry};
use super::repository;
use crate::files::{Stamp, Tree};

const INDEX_FILE: &str = "index";

/// Clones share what has been read. Paths are relative to the root, with forward slashes.
#[derive(Clone, Debug, Default)]
pub struct Tracked(Arc<OnceLock<TrackedPaths>>);

#[derive(Debug, Default)]
struct TrackedPaths {
    /// `None` if there is no index.
    stamp: Option<Stamp>,
    /// The sorted hashes of each [`Fact`] that holds: eight bytes a file, where its path would take fifty.
    facts: Vec<u64>,
}

#[derive(Clone, Copy, Hash)]
enum Fact {
    /// The path, or something below it, is tracked.
    Tracked,
    /// A sparse checkout leaves out the path, or something below it.
    LeftOut,
    /// It is a folder that is left out, and whose files the index does not list.
    Collapsed,
    /// It is a file with the execute bit.
    Executable,
    Link,
}

impl Tracked {
    /// Whether git tracks this file, or a file in this folder.
    pub fn contains(&self, tree: &Tree, root: &Path, path: &str) -> bool {
        self.reading(tree, root).holds(Fact::Tracked, path)
    }

    pub fn is_executable(&self, tree: &Tree, root: &Path, path: &str) -> bool {
        self.reading(tree, root).holds(Fact::Executable, path)
    }

    pub fn is_link(&self, tree: &Tree, root: &Path, path: &str) -> bool {
        self.reading(tree, root).holds(Fact::Link, path)
    }

    /// Whether a sparse checkout leaves out this file, or a file in this folder.
    pub fn leaves_out(&self, tree: &Tree, root: &Path, path: &str) -> bool {
        if !tree.exists(
            &super::own_folder(tree, root)
                .join("info")
                .join("sparse-checkout"),
        ) {
            return false;
        }
        let reading = self.reading(tree, root);
        if reading.holds(Fact::LeftOut, path) {
            return true;
        }
        let is_in_collapsed = path
            .match_indices('/')
            .any(|(end, _)| reading.holds(Fact::Collapsed, &path[..end]));
        is_in_collapsed && repository::head_has(root, path).unwrap_or(true)
    }

    /// Whether no answer that this has given can have become wrong.
    pub fn is_current(&self, tree: &Tree, root: &Path) -> bool {
        let Some(reading) = self.0.get() else {
            return true;
        };
        match (reading.stamp, stamp_of_index(tree, root)) {
            (Some(old), Some(new)) => old.is_same(new),
            (old, new) => old.is_none() && new.is_none(),
        }
    }

    /// This, or a new reading if the index has been written since.
    pub fn renewed(&self, tree: &Tree, root: &Path) -> Tracked {
        if self.is_current(tree, root) {
            return self.clone();
        }
        Tracked(Arc::new(read(tree, root).into()))
    }

    /// Git writes its index far more often than the files in it change.
    pub fn has_same_files(&self, other: &Tracked) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
            || self.0.get().map(|it| &it.facts) == other.0.get().map(|it| &it.facts)
    }

    fn reading(&self, tree: &Tree, root: &Path) -> &TrackedPaths {
        self.0.get_or_init(|| read(tree, root))
    }
}

impl TrackedPaths {
    fn holds(&self, fact: Fact, path: &str) -> bool {
        self.facts
            .binary_search(&hash(fact, path.as_bytes()))
            .is_ok()
    }
}

/// Asking the tree for the file makes a session watch it. The stamp is fresh, since the tree's may be old.
fn stamp_of_index(tree: &Tree, root: &Path) -> Option<Stamp> {
    let file = super::own_folder(tree, root).join(INDEX_FILE);
    tree.node(&file);
    if super::places::may_lead_to_share(tree, root) {
        return None;
    }
    let metadata = fs::metadata(file).ok().filter(fs::Metadata::is_file)?;
    Some(Stamp::of(&metadata))
}

/// An index that is missing or damaged tracks nothing.
fn read(tree: &Tree, root: &Path) -> TrackedPaths {
    let stamp = stamp_of_index(tree, root);
    if stamp.is_none() {
        return TrackedPaths::default();
    }
    let mut facts = Vec::new();
    let mut last_tracked = Vec::new();
    let mut last_left_out = Vec::new();
    let file = super::own_folder(tree, root).join(INDEX_FILE);
    let result = entries::read(
        root,
        &file,
        |IndexEntry {
             path,
             is_left_out,
             mode,
         }| {
            add_with_folders(&mut facts, Fact::Tracked, path, &mut last_tracked);
            match mode {
                Mode::FILE_EXECUTABLE => facts.push(hash(Fact::Executable, path)),
                Mode::SYMLINK => facts.push(hash(Fact::Link, path)),
                _ => {}
            }
            if is_left_out {
                add_with_folders(&mut facts, Fact::LeftOut, path, &mut last_left_out);
            }
            if let Some(folder) = path.strip_suffix(b"/") {
                facts.push(hash(Fact::Collapsed, folder));
            }
        },
    );
    debug!(?file, ?result, "read git's index");
    if result.is_err() {
        return TrackedPaths {
            stamp,
            facts: Vec::new(),
        };
    }
    facts.sort_unstable();
    facts.dedup();
    facts.shrink_to_fit();
    TrackedPaths { stamp, facts }
}

/// `last_folder` is that of the path before, with its final slash. Paths come sorted, so most share it.
fn add_with_folders(facts: &mut Vec<u64>, fact: Fact, path: &[u8], last_folder: &mut Vec<u8>) {
    facts.push(hash(fact, path));
    let folder = memchr::memrchr(b'/', path).map_or(&[][..], |slash| &path[..=slash]);
    if last_folder.is_empty() {
        facts.push(hash(fact, b""));
    }
    if folder == last_folder.as_slice() {
        return;
    }
    let new_ends =
        memchr::memchr_iter(b'/', folder).filter(|&end| !last_folder.starts_with(&folder[..=end]));
    facts.extend(new_ends.map(|end| hash(fact, &folder[..end])));
    folder.clone_into(last_folder);
}

fn hash(fact: Fact, path: &[u8]) -> u64 {
    FxBuildHasher.hash_one((fact, path))
}

#[cfg(test)]
mod tests {
    use std::process::Command;
    use std::sync::Arc;

    use crate::files::{FileCache, Tree};
    use crate::fixture::Fixture;
    use crate::git::entries;

    #[test]
    fn the_execute_bit_in_a_small_and_a_large_index() {
        let fixture = Fixture::new("//- set.sh\n//- plain.sh\n//- untracked.sh\n");
        let project = fixture.model.project();
        for command in [
            "init",
            "add set.sh plain.sh",
            "update-index --chmod=+x set.sh",
        ] {
            let mut git = Command::new("git");
            git.current_dir(&project.root)
                .env_clear()
                .env("PATH", std::env::var_os("PATH").unwrap());
            assert!(
                git.args(command.split(' '))
                    .output()
                    .unwrap()
                    .status
                    .success()
            );
        }
        let tree = Tree::new(Arc::new(FileCache::of_disk(None)));
        let project =
            crate::project::Project::open(&project.root, tree, project.environment.clone());
        let lacks = |name| project.is_tracked_without_execute_bit(&project.root.join(name));
        assert_eq!(
            ["set.sh", "plain.sh", "untracked.sh"].map(lacks),
            [false, true, false]
        );

        let index = project.root.join(".git/index");
        let mut streamed = Vec::new();
        entries::read_stream(&index, gix::hash::Kind::Sha1, |entry| {
            streamed.push(entry.mode == super::Mode::FILE_EXECUTABLE)
        })
        .unwrap();
        assert_eq!(streamed, [false, true]);
    }
}
