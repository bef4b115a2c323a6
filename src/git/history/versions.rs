//! The versions of a file, back from HEAD, through merges and renames.

use std::collections::VecDeque;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::History;
use super::renames::Renames;
use crate::files::paths;
use crate::git::listing::TreeEntry;
use crate::git::objects::{Commit, Gap, Unknown};
use crate::git::work_tree::WorkTree;
use crate::syntax::Source;

const MOST_VERSIONS: usize = 5_000;
const MOST_TEXT_BYTES: usize = 128 << 20;
/// Commits at which the file cannot be looked up, and past which the search goes on.
const MOST_UNREADABLE: usize = 16;

/// A stretch of first parents over which a file stayed the same.
pub struct Version {
    /// Where the file was then.
    pub path: String,
    pub source: Arc<Source>,
    /// The commit that made it, or the oldest that is known to have it.
    pub first: Arc<Commit>,
    pub last: Arc<Commit>,
    /// How many commits `first` lies behind `last`.
    length: usize,
    /// The version that came of this one, by its index in the list. HEAD's has none.
    pub successor: Option<usize>,
    /// HEAD, and the tip of each merged branch on the way from there to this version.
    pub tips: Vec<Arc<Commit>>,
}

impl Version {
    pub fn folder(&self) -> &str {
        self.path.rsplit_once('/').map_or("", |(folder, _)| folder)
    }
}

/// Where to look for a version.
struct VersionCandidate {
    commit: Arc<Commit>,
    path: String,
    successor: Option<usize>,
    tips: Vec<Arc<Commit>>,
}

impl History {
    /// Each version comes after its successor. The search does not go past a text that `is_wanted` turns down.
    pub fn versions(
        &self,
        today: &dyn WorkTree,
        path: &str,
        is_wanted: impl Fn(&Source) -> bool,
    ) -> Vec<Version> {
        let Some(path) = self.path_at_head(today, path) else {
            return Vec::new();
        };
        let start = VersionCandidate {
            commit: self.head.clone(),
            path,
            successor: None,
            tips: vec![self.head.clone()],
        };
        let mut versions = Vec::new();
        let mut leads = VecDeque::from([start]);
        let mut seen = FxHashSet::default();
        let mut text_bytes = 0;
        let mut unreadable = 0;
        while let Some(lead) = leads.pop_front() {
            if versions.len() >= MOST_VERSIONS || text_bytes > MOST_TEXT_BYTES {
                self.objects.note(Gap::TooLong);
                break;
            }
            let entry = match self.objects.entry(&lead.commit, &lead.path) {
                Ok(Some(entry)) => entry,
                Err(Unknown) if unreadable < MOST_UNREADABLE => {
                    unreadable += 1;
                    let parent = self.objects.parents(&lead.commit).into_iter().next();
                    leads.extend(parent.map(|commit| VersionCandidate { commit, ..lead }));
                    continue;
                }
                _ => continue,
            };
            let Some(source) = self.source(entry).filter(|source| is_wanted(source)) else {
                continue;
            };
            let Some(change) = self.last_change(&lead.commit, &lead.path) else {
                continue;
            };
            if !seen.insert((change.commit.id, lead.path.clone())) {
                continue;
            }
            text_bytes += source.text.len();
            let VersionCandidate {
                commit: last,
                path,
                successor,
                tips,
            } = lead;
            let version = Version {
                path,
                source,
                first: change.commit,
                last,
                length: change.distance,
                successor,
                tips,
            };
            leads.extend(self.leads_before(today, &version, entry, versions.len()));
            versions.push(version);
        }
        versions
    }

    /// The commits 1, 2, 4 and so on after the one that made a version, while it lasted.
    pub fn commits_during(&self, version: &Version) -> Vec<Arc<Commit>> {
        let timeline = self.timeline.lock();
        let steps = std::iter::successors(Some(1), |step| Some(step * 2))
            .take_while(|step| *step < version.length);
        steps
            .filter_map(|step| timeline.ancestor(&version.last, version.length - step))
            .collect()
    }

    fn path_at_head(&self, today: &dyn WorkTree, path: &str) -> Option<String> {
        if self.objects.entry(&self.head, path) != Ok(None) {
            return Some(path.to_owned());
        }
        if today.is_ignored(&paths::join(today.root(), path), false) {
            return None;
        }
        Renames {
            history: self,
            tree: today.tree(),
            changeset: self.uncommitted(today),
        }
        .origin_of(path)
    }

    fn leads_before(
        &self,
        today: &dyn WorkTree,
        version: &Version,
        entry: TreeEntry,
        index: usize,
    ) -> Vec<VersionCandidate> {
        let lead = |commit: &Arc<Commit>, path: String| {
            let mut tips = version.tips.clone();
            if version.first.parents[0] != commit.id {
                tips.push(commit.clone());
            }
            VersionCandidate {
                commit: commit.clone(),
                path,
                successor: Some(index),
                tips,
            }
        };
        let parents = self.objects.parents(&version.first);
        let entry_in = |parent: &Commit| self.objects.entry(parent, &version.path);
        // As `git log` does, a merge that took the file from one side is followed to that side alone.
        if let Some(same) = parents
            .iter()
            .find(|parent| entry_in(parent) == Ok(Some(entry)))
        {
            return vec![lead(same, version.path.clone())];
        }
        let earlier = parents.iter().filter_map(|parent| {
            let path = match entry_in(parent).map(|entry| entry.filter(TreeEntry::is_file)) {
                Ok(Some(_)) | Err(Unknown) => version.path.clone(),
                Ok(None) => {
                    let changeset = self.changeset(parent, &version.first);
                    Renames {
                        history: self,
                        tree: today.tree(),
                        changeset,
                    }
                    .origin_of(&version.path)?
                }
            };
            Some(lead(parent, path))
        });
        earlier.collect()
    }
}
