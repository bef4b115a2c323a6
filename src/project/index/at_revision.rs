//! The index at a git revision, without a walk of the disk: today's folders, replaced where the commit's trees differ.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use gix::objs::tree::EntryKind;
use rayon::prelude::*;

use super::Folder;
use super::walk::is_claude_name;
use crate::files::paths;
use crate::git::history::search::MOST_LEVELS;
use crate::git::listing::{TreeEntry, TreeListing};
use crate::git::objects::Gap;
use crate::project::Index;
use crate::project::revision::GitRevision;

/// Names in folders that are gone today. A few forged trees can stand for billions.
const MOST_NAMES_GONE: usize = 2_000_000;

struct IndexComparison<'a> {
    revision: &'a GitRevision,
    today: &'a Index,
    names_gone: AtomicUsize,
}

/// One folder in the commit, and its place in today's index.
#[derive(Clone, Copy, Default)]
struct Pair {
    committed: Option<TreeEntry>,
    today: Option<usize>,
}

impl Index {
    pub fn at(&self, revision: &GitRevision) -> Index {
        let comparison = IndexComparison {
            revision,
            today: self,
            names_gone: AtomicUsize::new(0),
        };
        let root = Pair {
            committed: Some(TreeEntry::folder(revision.history.head.tree)),
            today: self.find(""),
        };
        let index = Index::new(comparison.subtree("", root), self.tracked.clone());
        index.take_answers_from(self);
        index
    }
}

impl IndexComparison<'_> {
    /// The folder and all below it, depth first. It is empty if the folder was not there.
    fn subtree(&self, path: &str, pair: Pair) -> Vec<Arc<Folder>> {
        let listing = self.revision.listing(pair.committed);
        let entries = listing.iter().flat_map(TreeListing::checked_out_entries);
        let mut entries: Vec<(Cow<'_, str>, TreeEntry)> = entries
            .map(|(name, it)| (String::from_utf8_lossy(name), it))
            .collect();
        if pair.today.is_none() && !self.is_within_limits(path, entries.len()) {
            return Vec::new();
        }
        let today = pair.today.map(|id| &self.today.folders[id]);
        if today.is_none_or(|today| !file_names(&entries).eq(today.files())) {
            entries.retain(|(name, entry)| is_folder(entry) || !self.is_left_out(path, name));
        }

        let subfolders = self.subfolders(path, pair, &entries);
        let below: Vec<_> = subfolders
            .par_iter()
            .map(|(name, pair)| self.subtree(&join(path, name), *pair))
            .collect();
        let kept = subfolders
            .iter()
            .zip(&below)
            .filter(|(_, below)| !below.is_empty())
            .map(|((name, _), _)| *name);
        let mut claude_names: BTreeSet<&str> = kept
            .chain(file_names(&entries))
            .filter(|it| is_claude_name(it))
            .collect();
        for name in today.into_iter().flat_map(|today| today.claude_names()) {
            if !claude_names.contains(name)
                && self.revision.is_unversioned(&self.absolute(path, name))
            {
                claude_names.insert(name);
            }
        }
        let holds_nothing = claude_names.is_empty() && below.iter().all(Vec::is_empty);
        if pair.committed.is_none() && holds_nothing && !self.is_empty_today(pair) {
            return Vec::new();
        }

        let files = joined(file_names(&entries));
        let claude_names = joined(claude_names);
        let folder = match today {
            Some(today) if today.files == files && today.claude_names == claude_names => {
                today.clone()
            }
            _ => Arc::new(Folder {
                path: path.into(),
                files,
                claude_names,
                ..Folder::default()
            }),
        };
        std::iter::once(folder)
            .chain(below.into_iter().flatten())
            .collect()
    }

    /// Those of either side, by name.
    fn subfolders<'a>(
        &'a self,
        path: &str,
        pair: Pair,
        entries: &'a [(Cow<'_, str>, TreeEntry)],
    ) -> Vec<(&'a str, Pair)> {
        let mut subfolders = BTreeMap::<&str, Pair>::new();
        for id in pair
            .today
            .into_iter()
            .flat_map(|id| self.today.children(id))
        {
            subfolders
                .entry(self.today.folders[id].name())
                .or_default()
                .today = Some(id);
        }
        for (name, entry) in entries {
            if !is_folder(entry) {
                subfolders.remove(&**name);
            } else if subfolders.contains_key(&**name) || !self.is_left_out(path, name) {
                subfolders.entry(name).or_default().committed = Some(*entry);
            }
        }
        subfolders.into_iter().collect()
    }

    /// Git does not keep such a folder, so it counts as unchanged.
    fn is_empty_today(&self, pair: Pair) -> bool {
        pair.today.is_some_and(|id| {
            self.today.subtree(id).len() == 1 && self.today.folders[id].files.is_empty()
        })
    }

    fn is_within_limits(&self, path: &str, names: usize) -> bool {
        let names_gone = self.names_gone.fetch_add(names, Ordering::Relaxed) + names;
        let is_within = names_gone <= MOST_NAMES_GONE && path.matches('/').count() <= MOST_LEVELS;
        if !is_within {
            self.revision.note(Gap::TooLong);
        }
        is_within
    }

    fn is_left_out(&self, folder: &str, name: &str) -> bool {
        self.revision.is_left_out(&self.absolute(folder, name))
    }

    fn absolute(&self, folder: &str, name: &str) -> PathBuf {
        paths::join(&self.revision.present.root, &join(folder, name))
    }
}

/// A submodule is a folder with nothing in it, as it is to the walk.
fn is_folder(entry: &TreeEntry) -> bool {
    matches!(entry.kind, EntryKind::Tree | EntryKind::Commit)
}

/// Git sorts files as the index does.
fn file_names<'a>(entries: &'a [(Cow<'_, str>, TreeEntry)]) -> impl Iterator<Item = &'a str> {
    entries
        .iter()
        .filter(|(_, entry)| !is_folder(entry))
        .map(|(name, _)| &**name)
}

fn joined<'a>(names: impl IntoIterator<Item = &'a str>) -> Box<str> {
    names
        .into_iter()
        .flat_map(|name| [name, "/"])
        .collect::<String>()
        .into()
}

fn join(folder: &str, name: &str) -> String {
    if folder.is_empty() {
        name.to_owned()
    } else {
        [folder, "/", name].concat()
    }
}
