//! What became of a file or a folder that a commit had, and that is not there today.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use super::history::History;
use super::listing::Entry;
use super::objects::{Commit, Unknown};
use super::renames::Renames;
use super::timeline::Sides;
use crate::workspace::paths;
use crate::workspace::project::Project;

/// Renames in a row, and merges inside merges.
const MOST_STEPS: usize = 32;
/// The files of a folder that are followed, to see where it went.
const MOST_FOLLOWED: usize = 24;
/// Changes to a file that are read, to find the one that took something out of it.
const MOST_EDITS: usize = 5_000;

/// That a path was there at a commit.
#[derive(Clone)]
pub struct Sighting {
    pub path: String,
    pub entry: Entry,
    pub commit: Arc<Commit>,
    /// HEAD, and the tip of each merged branch on the way from there to `commit`.
    pub tips: Vec<Arc<Commit>>,
}

#[derive(Clone)]
pub enum Removal {
    Committed { commit: Arc<Commit>, parent: Arc<Commit> },
    Uncommitted,
    Unknown,
}

pub struct Trail {
    /// What took the path away.
    pub removal: Removal,
    /// Each path that it had since, in order.
    pub later_paths: Vec<String>,
    pub outcome: Outcome,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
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

impl Trail {
    pub fn path_today(&self) -> Option<&str> {
        let has_moved = matches!(self.outcome, Outcome::Moved | Outcome::MostlyMoved);
        self.later_paths.last().filter(|_| has_moved).map(String::as_str)
    }

    /// The same, if it can stand for all that the old path did.
    pub fn successor(&self) -> Option<&str> {
        self.path_today().filter(|_| self.outcome == Outcome::Moved)
    }
}

impl History {
    pub fn trail(&self, project: &Project, sighting: &Sighting) -> Trail {
        if sighting.entry.is_folder() {
            return self.trail_of_folder(project, sighting);
        }
        let trail = self.trail_of_file(project, &sighting.path, sighting.tips.clone());
        let folder = match (trail.outcome, &trail.later_paths[..]) {
            (Outcome::Deleted, []) => self.folder_in_its_place(project, sighting, &trail.removal),
            (Outcome::Moved, [.., today]) => module_around(project, &sighting.path, today).map(str::to_owned),
            _ => None,
        };
        if let Some(folder) = folder {
            return Trail { later_paths: vec![format!("{folder}/")], outcome: Outcome::Split, ..trail };
        }
        trail
    }

    /// What took something out of a file. `has_it` looks for that thing in one version.
    pub fn removal_from_file(&self, sighting: &Sighting, has_it: impl Fn(Entry) -> bool) -> Removal {
        self.removal(&sighting.path, &mut sighting.tips.clone(), &has_it)
    }

    fn trail_of_file(&self, project: &Project, path: &str, mut tips: Vec<Arc<Commit>>) -> Trail {
        let mut removal = self.removal(path, &mut tips, &|_| true);
        let mut trail = Trail { removal: removal.clone(), later_paths: Vec::new(), outcome: Outcome::Unknown };
        while trail.later_paths.len() < MOST_STEPS {
            let changeset = match &removal {
                Removal::Committed { commit, parent } => self.changeset(parent, commit),
                Removal::Uncommitted => self.uncommitted(project),
                Removal::Unknown => break,
            };
            let renames = Renames { history: self, changeset };
            let target = match renames.target_of(trail.later_paths.last().map_or(path, String::as_str)) {
                Ok(Some(target)) => target,
                Ok(None) => return Trail { outcome: Outcome::Deleted, ..trail },
                Err(Unknown) => break,
            };
            trail.later_paths.push(target.clone());
            if project.has_path(&target) {
                return Trail { outcome: Outcome::Moved, ..trail };
            }
            removal = self.removal(&target, &mut tips, &|_| true);
        }
        trail
    }

    /// Where `a/` is today, if it had newly come when `a.py` went, and holds such files.
    fn folder_in_its_place(&self, project: &Project, file: &Sighting, removal: &Removal) -> Option<String> {
        let ending = format!(".{}", Path::new(&file.path).extension()?.to_str()?);
        let mut folder = file.path.strip_suffix(&ending)?.to_owned();
        if self.entry(&file.commit, &folder).is_some() {
            return None;
        }
        if let Removal::Committed { commit, .. } = removal {
            let entry = self.entry(commit, &folder).filter(|entry| entry.is_folder())?;
            if !project.has_path(&folder) {
                let sighting = Sighting { path: folder, entry, commit: commit.clone(), tips: file.tips.clone() };
                folder = self.trail_of_folder(project, &sighting).path_today()?.to_owned();
            }
        }
        let today = paths::join(&project.root, &folder);
        let holds_such_files = project.tree.list(&today).iter().any(|name| name.ends_with(&ending));
        if holds_such_files && !project.matches_ignore_rules(&today, true) { Some(folder) } else { None }
    }

    /// A folder moved if most of its files went to one other folder.
    fn trail_of_folder(&self, project: &Project, sighting: &Sighting) -> Trail {
        let mut tips = sighting.tips.clone();
        let removal = self.removal(&sighting.path, &mut tips, &|_| true);
        let files = self.files_to_follow(sighting, &removal);
        let mut votes = BTreeMap::<String, usize>::new();
        for file in &files {
            let trail = self.trail_of_file(project, file, tips.clone());
            let depth = file[sighting.path.len()..].matches('/').count();
            if let Some(folder) = trail.path_today().and_then(|path| path.rsplitn(depth + 1, '/').nth(depth)) {
                *votes.entry(folder.to_owned()).or_default() += 1;
            }
        }
        // One file that is put away into a folder that was there does not take its own folder along.
        let is_move = |(folder, count): &(String, usize)| {
            count * 2 > files.len() && (*count > 1 || self.entry(&sighting.commit, folder).is_none())
        };
        let outcome = if votes.len() > 1 { Outcome::MostlyMoved } else { Outcome::Moved };
        match votes.into_iter().find(is_move) {
            Some((folder, _)) => Trail { removal, later_paths: vec![folder], outcome },
            None => Trail { removal, later_paths: Vec::new(), outcome: Outcome::Deleted },
        }
    }

    /// An even sample of the folder's last files or, if it was emptied bit by bit, of those that it was seen with.
    fn files_to_follow(&self, sighting: &Sighting, removal: &Removal) -> Vec<String> {
        let last_commit = match removal {
            Removal::Committed { parent, .. } => parent,
            Removal::Uncommitted => &self.head,
            Removal::Unknown => &sighting.commit,
        };
        let seen = self.files_below(&sighting.path, sighting.entry);
        let last = self.entry(last_commit, &sighting.path).map(|entry| self.files_below(&sighting.path, entry));
        let files = last.filter(|last| last.len() * 2 > seen.len()).unwrap_or(seen);
        let step = files.len().div_ceil(MOST_FOLLOWED).max(1);
        files.into_iter().step_by(step).map(|file| file.path).collect()
    }

    /// Looks on the innermost branch first. The branches that it goes into are added to `tips`.
    fn removal(&self, path: &str, tips: &mut Vec<Arc<Commit>>, has_it: &dyn Fn(Entry) -> bool) -> Removal {
        let has_it_at = |commit: &Commit| self.entry(commit, path).is_some_and(has_it);
        if has_it_at(&self.head) {
            return Removal::Uncommitted;
        }
        let mut without_it = tips.iter().rev().filter(|tip| !has_it_at(tip));
        let Some(mut commit) = without_it.find_map(|tip| self.removal_on_line(tip, path, has_it)) else {
            return Removal::Unknown;
        };
        // A merge only brings the removal in. The commit that made it says more, and is smaller.
        for _ in 0..MOST_STEPS {
            let mut merged = self.objects.parents(&commit).into_iter().skip(1).filter(|tip| !has_it_at(tip));
            let inner = merged.find_map(|tip| Some((self.removal_on_line(&tip, path, has_it)?, tip)));
            let Some((inner, tip)) = inner else { break };
            tips.push(tip);
            commit = inner;
        }
        match self.objects.parent(&commit, 0) {
            Ok(Some(parent)) => Removal::Committed { commit, parent },
            _ => Removal::Unknown,
        }
    }

    fn removal_on_line(&self, tip: &Arc<Commit>, path: &str, has_it: &dyn Fn(Entry) -> bool) -> Option<Arc<Commit>> {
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
fn module_around<'a>(project: &Project, old: &str, today: &'a str) -> Option<&'a str> {
    const ENTRY_STEMS: [&str; 4] = ["index", "mod", "__init__", "init"];
    let ((stem, extension), (folder, _)) = (old.rsplit_once('.')?, today.rsplit_once('/')?);
    let mut entries = ENTRY_STEMS.iter().map(|entry| format!("{folder}/{entry}.{extension}"));
    if stem == folder && entries.any(|entry| entry != today && project.has_path(&entry)) { Some(folder) } else { None }
}
