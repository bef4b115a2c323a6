//! The files that one commit, or the work since HEAD, took away, changed and added.

use std::path::PathBuf;
use std::sync::Arc;

use gix::ObjectId;
use rustc_hash::FxHashSet;

use super::History;
use super::renames::Likeness;
use super::search::MOST_LEVELS;
use crate::files::paths;
use crate::git::listing::TreeEntry;
use crate::git::objects::{Commit, Gap, Unknown};
use crate::git::work_tree::WorkTree;

/// Files and folders that differ.
const MOST_DIFFERENCES: usize = 2_000_000;

#[derive(Default)]
pub struct Changeset {
    pub deleted: Vec<File>,
    /// As they were before. Only a commit has these.
    pub changed: Vec<File>,
    pub added: Vec<File>,
    /// Some folders could not be read.
    pub is_incomplete: bool,
    pub likeness: Likeness,
}

pub struct File {
    pub path: String,
    pub content: FileContent,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum FileContent {
    Blob(ObjectId),
    Untracked(PathBuf),
}

impl History {
    pub fn changeset(&self, parent: &Commit, commit: &Commit) -> Arc<Changeset> {
        let trees = (parent.tree, commit.tree);
        if let Some(known) = self.changesets.get(&trees) {
            return known.clone();
        }
        let changeset = self.compare(
            "",
            Some(TreeEntry::folder(parent.tree)),
            Some(TreeEntry::folder(commit.tree)),
        );
        self.changesets
            .entry(trees)
            .or_insert(Arc::new(changeset))
            .clone()
    }

    /// The regular files below a folder that was at `path`.
    pub fn files_below(&self, path: &str, folder: TreeEntry) -> Vec<File> {
        self.compare(&format!("{path}/"), Some(folder), None)
            .deleted
    }

    /// `prefix` is the folder's path with a slash, or nothing.
    fn compare(&self, prefix: &str, old: Option<TreeEntry>, new: Option<TreeEntry>) -> Changeset {
        let mut changeset = Changeset::default();
        let mut pending = vec![(prefix.to_owned(), old, new)];
        let mut count = 0;
        while let Some((prefix, old, new)) = pending.pop() {
            let old = if count > MOST_DIFFERENCES || prefix.matches('/').count() > MOST_LEVELS {
                Err(self.objects.note(Gap::TooLong))
            } else {
                self.objects.list(old)
            };
            let Ok((old, new)) =
                old.and_then(|old| Ok::<_, Unknown>((old, self.objects.list(new)?)))
            else {
                changeset.is_incomplete = true;
                continue;
            };
            for difference in old.differences(&new) {
                count += 1;
                let Ok(name) = str::from_utf8(difference.name) else {
                    continue;
                };
                let path = format!("{prefix}{name}");
                let old = difference.old;
                let new = difference.new;
                if old.or(new).is_some_and(|entry| entry.is_folder()) {
                    pending.push((path + "/", old, new));
                    continue;
                }
                let file = |entry: TreeEntry| File {
                    path,
                    content: FileContent::Blob(entry.id),
                };
                match (
                    old.filter(TreeEntry::is_file),
                    new.filter(TreeEntry::is_file),
                ) {
                    (Some(old), Some(_)) => changeset.changed.push(file(old)),
                    (Some(old), None) => changeset.deleted.push(file(old)),
                    (None, Some(new)) => changeset.added.push(file(new)),
                    (None, None) => {}
                }
            }
        }
        changeset
    }

    /// From HEAD to the disk. Untracked files count as added only once the project has its index.
    pub fn uncommitted(&self, today: &dyn WorkTree) -> Arc<Changeset> {
        if !today.is_walked() {
            return Arc::new(self.compare_with_disk(today));
        }
        self.uncommitted
            .get_or_init(|| Arc::new(self.compare_with_disk(today)))
            .clone()
    }

    fn compare_with_disk(&self, today: &dyn WorkTree) -> Changeset {
        let of_head = self.compare("", Some(TreeEntry::folder(self.head.tree)), None);
        let mut tracked: FxHashSet<&str> = of_head
            .deleted
            .iter()
            .map(|file| file.path.as_str())
            .collect();
        let mut added = Vec::new();
        if let Some(staged) = self.objects.staged() {
            for entry in staged.entries() {
                // `git add --intent-to-add` stages no text.
                let has_text = !entry.id.is_empty_blob()
                    && !entry.mode.is_submodule()
                    && !entry.mode.is_sparse();
                if let Ok(path) = str::from_utf8(entry.path(staged))
                    && has_text
                    && !tracked.contains(path)
                    && today.tree().exists(&paths::join(today.root(), path))
                {
                    tracked.insert(path);
                    added.push(File {
                        path: path.to_owned(),
                        content: FileContent::Blob(entry.id),
                    });
                }
            }
        }
        let mut walked = FxHashSet::default();
        for path in today.walked_files() {
            if !tracked.contains(path.as_str()) {
                let content = FileContent::Untracked(paths::join(today.root(), &path));
                added.push(File {
                    path: path.clone(),
                    content,
                });
            }
            walked.insert(path);
        }
        let is_gone = |file: &File| !walked.contains(&file.path) && !today.has_path(&file.path);
        let deleted = of_head.deleted.into_iter().filter(is_gone).collect();
        let is_incomplete = of_head.is_incomplete || !today.is_walked();
        Changeset {
            deleted,
            added,
            is_incomplete,
            ..Changeset::default()
        }
    }
}
