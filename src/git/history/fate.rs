//! What became of a file or a folder that a commit had, and that is not there today.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use super::History;
use super::renames::Renames;
use super::timeline::Sides;
use crate::files::paths;
use crate::git::listing::TreeEntry;
use crate::git::objects::{Commit, Unknown};
use crate::git::work_tree::WorkTree;

/// Renames in a row, and merges inside merges.
const MOST_STEPS: usize = 32;
/// The files of a folder that are followed, to see where it went.
const MOST_FOLLOWED: usize = 24;
/// Changes to a file that are read, to find the one that took something out of it.
const MOST_EDITS: usize = 5_000;

/// That a path was there at a commit.
#[derive(Clone)]
pub struct PathAtCommit {
    pub path: String,
    pub entry: TreeEntry,
    pub commit: Arc<Commit>,
    /// HEAD, and the tip of each merged branch on the way from there to `commit`.
    pub tips: Vec<Arc<Commit>>,
}

#[derive(Clone)]
pub enum Removal {
    Committed {
        commit: Arc<Commit>,
        parent: Arc<Commit>,
    },
    Uncommitted,
    Unknown,
}

#[derive(Clone)]
pub struct Fate {
    /// What took the path away.
    pub removal: Removal,
    /// Each path that it had since, in order.
    pub later_paths: Vec<String>,
    pub outcome: FateKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FateKind {
    /// The last of the later paths is there today.
    Moved,
    /// The same, of most of a folder. Other files of it are elsewhere.
    MostlyMoved,
    /// A file gave way to a folder of its name, which is the only later path and ends in a slash.
    Split,
    /// Of a folder: its files were deleted or scattered.
    Deleted,
    Unknown,
}

impl Fate {
    pub fn path_today(&self) -> Option<&str> {
        let has_moved = matches!(self.outcome, FateKind::Moved | FateKind::MostlyMoved);
        self.later_paths
            .last()
            .filter(|_| has_moved)
            .map(String::as_str)
    }

    /// The same, if it can stand for all that the old path did.
    pub fn successor(&self) -> Option<&str> {
        self.path_today()
            .filter(|_| self.outcome == FateKind::Moved)
    }
}

impl History {
    pub fn fate(&self, today: &dyn WorkTree, seen_at: &PathAtCommit) -> Fate {
        if seen_at.entry.is_folder() {
            return self.fate_of_folder(today, seen_at);
        }
        let fate = self.fate_of_file(today, &seen_at.path, seen_at.tips.clone());
        let folder = match (fate.outcome, &fate.later_paths[..]) {
            (FateKind::Deleted, []) => self.folder_in_its_place(today, seen_at, &fate.removal),
            (FateKind::Moved, [.., latest]) => {
                module_around(today, &seen_at.path, latest).map(str::to_owned)
            }
            _ => None,
        };
        if let Some(folder) = folder {
            return Fate {
                later_paths: vec![format!("{folder}/")],
                outcome: FateKind::Split,
                ..fate
            };
        }
        fate
    }

    /// What took something out of a file. `has_it` looks for that thing in one version.
    pub fn removal_from_file(
        &self,
        seen_at: &PathAtCommit,
        has_it: impl Fn(TreeEntry) -> bool,
    ) -> Removal {
        self.removal(&seen_at.path, &mut seen_at.tips.clone(), &has_it)
    }

    fn fate_of_file(&self, today: &dyn WorkTree, path: &str, mut tips: Vec<Arc<Commit>>) -> Fate {
        let mut removal = self.removal(path, &mut tips, &|_| true);
        let mut fate = Fate {
            removal: removal.clone(),
            later_paths: Vec::new(),
            outcome: FateKind::Unknown,
        };
        while fate.later_paths.len() < MOST_STEPS {
            let changeset = match &removal {
                Removal::Committed { commit, parent } => self.changeset(parent, commit),
                Removal::Uncommitted => self.uncommitted(today),
                Removal::Unknown => break,
            };
            let renames = Renames {
                history: self,
                tree: today.tree(),
                changeset,
            };
            let target =
                match renames.target_of(fate.later_paths.last().map_or(path, String::as_str)) {
                    Ok(Some(target)) => target,
                    Ok(None) => {
                        return Fate {
                            outcome: FateKind::Deleted,
                            ..fate
                        };
                    }
                    Err(Unknown) => break,
                };
            fate.later_paths.push(target.clone());
            if today.has_path(&target) {
                return Fate {
                    outcome: FateKind::Moved,
                    ..fate
                };
            }
            removal = self.removal(&target, &mut tips, &|_| true);
        }
        fate
    }

    /// Where `a/` is today, if it had newly come when `a.py` went, and holds such files.
    fn folder_in_its_place(
        &self,
        today: &dyn WorkTree,
        file: &PathAtCommit,
        removal: &Removal,
    ) -> Option<String> {
        let ending = format!(".{}", Path::new(&file.path).extension()?.to_str()?);
        let mut folder = file.path.strip_suffix(&ending)?.to_owned();
        if self.entry(&file.commit, &folder).is_some() {
            return None;
        }
        if let Removal::Committed { commit, .. } = removal {
            let entry = self
                .entry(commit, &folder)
                .filter(|entry| entry.is_folder())?;
            if !today.has_path(&folder) {
                let seen_at = PathAtCommit {
                    path: folder,
                    entry,
                    commit: commit.clone(),
                    tips: file.tips.clone(),
                };
                folder = self
                    .fate_of_folder(today, &seen_at)
                    .path_today()?
                    .to_owned();
            }
        }
        let path = paths::join(today.root(), &folder);
        let holds_such_files = today
            .tree()
            .list(&path)
            .iter()
            .any(|name| name.ends_with(&ending));
        if holds_such_files && !today.matches_ignore_rules(&path, true) {
            Some(folder)
        } else {
            None
        }
    }

    /// A folder moved if most of its files went to one other folder.
    fn fate_of_folder(&self, today: &dyn WorkTree, seen_at: &PathAtCommit) -> Fate {
        let mut tips = seen_at.tips.clone();
        let removal = self.removal(&seen_at.path, &mut tips, &|_| true);
        let files = self.files_to_follow(seen_at, &removal);
        let mut votes = BTreeMap::<String, usize>::new();
        for file in &files {
            let fate = self.fate_of_file(today, file, tips.clone());
            let depth = file[seen_at.path.len()..].matches('/').count();
            if let Some(folder) = fate
                .path_today()
                .and_then(|path| path.rsplitn(depth + 1, '/').nth(depth))
            {
                *votes.entry(folder.to_owned()).or_default() += 1;
            }
        }
        // One file that is put away into a folder that was there does not take its own folder along.
        let is_move = |(folder, count): &(String, usize)| {
            count * 2 > files.len() && (*count > 1 || self.entry(&seen_at.commit, folder).is_none())
        };
        let outcome = if votes.len() > 1 {
            FateKind::MostlyMoved
        } else {
            FateKind::Moved
        };
        match votes.into_iter().find(is_move) {
            Some((folder, _)) => Fate {
                removal,
                later_paths: vec![folder],
                outcome,
            },
            None => Fate {
                removal,
                later_paths: Vec::new(),
                outcome: FateKind::Deleted,
            },
        }
    }

    /// An even sample of the folder's last files or, if it was emptied bit by bit, of those that it was seen with.
    fn files_to_follow(&self, seen_at: &PathAtCommit, removal: &Removal) -> Vec<String> {
        let last_commit = match removal {
            Removal::Committed { parent, .. } => parent,
            Removal::Uncommitted => &self.head,
            Removal::Unknown => &seen_at.commit,
        };
        let seen = self.files_below(&seen_at.path, seen_at.entry);
        let last = self
            .entry(last_commit, &seen_at.path)
            .map(|entry| self.files_below(&seen_at.path, entry));
        let files = last
            .filter(|last| last.len() * 2 > seen.len())
            .unwrap_or(seen);
        let step = files.len().div_ceil(MOST_FOLLOWED).max(1);
        files
            .into_iter()
            .step_by(step)
            .map(|file| file.path)
            .collect()
    }

    /// Looks on the innermost branch first. The branches that it goes into are added to `tips`.
    fn removal(
        &self,
        path: &str,
        tips: &mut Vec<Arc<Commit>>,
        has_it: &dyn Fn(TreeEntry) -> bool,
    ) -> Removal {
        let has_it_at = |commit: &Commit| self.entry(commit, path).is_some_and(has_it);
        if has_it_at(&self.head) {
            return Removal::Uncommitted;
        }
        let mut without_it = tips.iter().rev().filter(|tip| !has_it_at(tip));
        let Some(mut commit) = without_it.find_map(|tip| self.removal_on_line(tip, path, has_it))
        else {
            return Removal::Unknown;
        };
        // A merge only brings the removal in. The commit that made it says more, and is smaller.
        for _ in 0..MOST_STEPS {
            let mut merged = self
                .objects
                .parents(&commit)
                .into_iter()
                .skip(1)
                .filter(|tip| !has_it_at(tip));
            let inner =
                merged.find_map(|tip| Some((self.removal_on_line(&tip, path, has_it)?, tip)));
            let Some((inner, tip)) = inner else { break };
            tips.push(tip);
            commit = inner;
        }
        match self.objects.parent(&commit, 0) {
            Ok(Some(parent)) => Removal::Committed { commit, parent },
            _ => Removal::Unknown,
        }
    }

    fn removal_on_line(
        &self,
        tip: &Arc<Commit>,
        path: &str,
        has_it: &dyn Fn(TreeEntry) -> bool,
    ) -> Option<Arc<Commit>> {
        let mut from = tip.clone();
        for _ in 0..MOST_EDITS {
            let change = self.last_change(&from, path)?;
            let Sides { old, .. } = change.sides.ok()?;
            if old.is_some_and(has_it) {
                return Some(change.commit);
            }
            from = self.objects.parent(&change.commit, 0).ok()??;
        }
        None
    }
}

/// `db`, if `db.ts` went to `db/core.ts` while it is `db/index.ts` that now answers to its name.
fn module_around<'a>(today: &dyn WorkTree, old: &str, new: &'a str) -> Option<&'a str> {
    const ENTRY_STEMS: [&str; 4] = ["index", "mod", "__init__", "init"];
    let ((stem, extension), (folder, _)) = (old.rsplit_once('.')?, new.rsplit_once('/')?);
    let mut entries = ENTRY_STEMS
        .iter()
        .map(|entry| format!("{folder}/{entry}.{extension}"));
    if stem == folder && entries.any(|entry| entry != new && today.has_path(&entry)) {
        Some(folder)
    } else {
        None
    }
}
