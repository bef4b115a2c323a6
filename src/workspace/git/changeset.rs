//! The files that one commit, or the work since HEAD, took away, changed and added.

use std::path::PathBuf;
use std::sync::Arc;

use gix::ObjectId;
use rustc_hash::FxHashSet;

use super::history::History;
use super::listing::Entry;
use super::objects::{Commit, Gap, Unknown};
use super::renames::Likeness;
use super::search::MOST_LEVELS;
use crate::workspace::paths;
use crate::workspace::project::Project;

/// Files and folders that differ.
const MOST_DIFFERENCES: usize = 2_000_000;

#[derive(Default)]
pub(super) struct Changeset {
    pub deleted: Vec<File>,
    /// As they were before. Only a commit has these.
    pub changed: Vec<File>,
    pub added: Vec<File>,
    /// Some folders could not be read.
    pub is_incomplete: bool,
    pub likeness: Likeness,
}

pub(super) struct File {
    pub path: String,
    pub content: Content,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Content {
    Blob(ObjectId),
    Untracked(PathBuf),
}

impl History {
    pub(super) fn changeset(&self, parent: &Commit, commit: &Commit) -> Arc<Changeset> {
        let trees = (parent.tree, commit.tree);
        if let Some(known) = self.changesets.get(&trees) {
            return known.clone();
        }
        let changeset = self.compare("", Some(Entry::folder(parent.tree)), Some(Entry::folder(commit.tree)));
        self.changesets.entry(trees).or_insert(Arc::new(changeset)).clone()
    }

    /// The regular files below a folder that was at `path`.
    pub(super) fn files_below(&self, path: &str, folder: Entry) -> Vec<File> {
        self.compare(&format!("{path}/"), Some(folder), None).deleted
    }

    /// `prefix` is the folder's path with a slash, or nothing.
    fn compare(&self, prefix: &str, old: Option<Entry>, new: Option<Entry>) -> Changeset {
        let mut changeset = Changeset::default();
        let (mut pending, mut count) = (vec![(prefix.to_owned(), old, new)], 0);
        while let Some((prefix, old, new)) = pending.pop() {
            let old = if count > MOST_DIFFERENCES || prefix.matches('/').count() > MOST_LEVELS {
                Err(self.objects.note(Gap::TooLong))
            } else {
                self.objects.list(old)
            };
            let Ok((old, new)) = old.and_then(|old| Ok::<_, Unknown>((old, self.objects.list(new)?))) else {
                changeset.is_incomplete = true;
                continue;
            };
            for difference in old.differences(&new) {
                count += 1;
                let Ok(name) = str::from_utf8(difference.name) else { continue };
                let (path, old, new) = (format!("{prefix}{name}"), difference.old, difference.new);
                if old.or(new).is_some_and(|entry| entry.is_folder()) {
                    pending.push((path + "/", old, new));
                    continue;
                }
                let file = |entry: Entry| File { path, content: Content::Blob(entry.id) };
                match (old.filter(Entry::is_file), new.filter(Entry::is_file)) {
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
    pub(super) fn uncommitted(&self, project: &Project) -> Arc<Changeset> {
        if project.index().is_none() {
            return Arc::new(self.compare_with_disk(project));
        }
        self.uncommitted.get_or_init(|| Arc::new(self.compare_with_disk(project))).clone()
    }

    fn compare_with_disk(&self, project: &Project) -> Changeset {
        let of_head = self.compare("", Some(Entry::folder(self.head.tree)), None);
        let mut tracked: FxHashSet<&str> = of_head.deleted.iter().map(|file| file.path.as_str()).collect();
        let mut added = Vec::new();
        if let Some(staged) = self.objects.staged() {
            for entry in staged.entries() {
                // `git add --intent-to-add` stages no text.
                let has_text = !entry.id.is_empty_blob() && !entry.mode.is_submodule() && !entry.mode.is_sparse();
                if let Ok(path) = str::from_utf8(entry.path(staged))
                    && has_text
                    && !tracked.contains(path)
                    && project.tree.exists(&paths::join(&project.root, path))
                {
                    tracked.insert(path);
                    added.push(File { path: path.to_owned(), content: Content::Blob(entry.id) });
                }
            }
        }
        let mut walked = FxHashSet::default();
        for folder in project.index().into_iter().flat_map(|index| &index.folders) {
            for path in folder.files().map(|name| folder.path_of(name)) {
                if !tracked.contains(path.as_str()) {
                    let content = Content::Untracked(paths::join(&project.root, &path));
                    added.push(File { path: path.clone(), content });
                }
                walked.insert(path);
            }
        }
        let is_gone = |file: &File| !walked.contains(&file.path) && !project.has_path(&file.path);
        let deleted = of_head.deleted.into_iter().filter(is_gone).collect();
        let is_incomplete = of_head.is_incomplete || project.index().is_none();
        Changeset { deleted, added, is_incomplete, ..Changeset::default() }
    }
}
