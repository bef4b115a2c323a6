//! A repository's past, as seen from one HEAD. All paths are from the root, with forward slashes.
//!
//! `versions` lists what a file said, `search` finds a path by its end, and `fate` tells what became of one.

pub mod changeset;
pub mod fate;
pub mod renames;
pub mod revisions;
pub mod search;
mod timeline;
pub mod versions;

use std::path::Path;
use std::sync::{Arc, OnceLock};

use dashmap::DashMap;
use gix::ObjectId;
use parking_lot::Mutex;

use self::changeset::Changeset;
use self::fate::PathAtCommit;
use self::search::Outlines;
use self::timeline::{PathChange, Timeline};
use super::listing::TreeEntry;
use super::objects::{Commit, Gap, Objects};
use crate::files::Tree;
use crate::syntax::Source;

/// What `gix` opens by name. Opening a pipe would never return.
const OPENED_FILES: [&str; 6] = [
    "HEAD",
    "MERGE_HEAD",
    "config",
    "index",
    "packed-refs",
    "shallow",
];

#[derive(Clone)]
pub struct History {
    pub head: Arc<Commit>,
    pub objects: Arc<Objects>,
    timeline: Arc<Mutex<Timeline>>,
    outlines: Arc<Outlines>,
    /// By the trees before and after.
    changesets: Arc<DashMap<(ObjectId, ObjectId), Arc<Changeset>>>,
    /// What a search of this HEAD's past has found, by a hash of the question.
    pub proofs: Arc<DashMap<u64, Option<Proof>>>,
    /// The only part that depends on the files of today.
    uncommitted: OnceLock<Arc<Changeset>>,
}

/// That something was there at a commit, while a file said so.
#[derive(Clone)]
pub struct Proof {
    pub seen_at: PathAtCommit,
    /// Where that file was then, and its text.
    pub holder: String,
    pub said: Arc<Source>,
}

/// A history, or what there is to say about its lack. Before the first commit there is nothing to say.
pub type Opened = Result<Arc<History>, Vec<Gap>>;

impl History {
    pub fn open(tree: &Tree, root: &Path) -> Opened {
        let objects = History::open_objects(tree, root).map_err(|gap| vec![gap])?;
        match objects.head() {
            Ok(Some(head)) => Ok(Arc::new(History::up_to(head, Arc::new(objects)))),
            _ => Err(objects.gaps()),
        }
    }

    fn open_objects(tree: &Tree, root: &Path) -> Result<Objects, Gap> {
        if !tree.exists(&root.join(super::DOT_GIT)) {
            return Err(Gap::NoRepository);
        }
        if super::places::may_lead_to_share(tree, root) {
            return Err(Gap::OnShare);
        }
        let folder = super::common_folder(tree, root);
        // Not through the tree, which would then have these files watched.
        let opened = OPENED_FILES
            .iter()
            .map(|name| folder.join(name))
            .chain([root.join(super::DOT_GIT)]);
        if opened
            .filter_map(|path| path.metadata().ok())
            .any(|it| !it.is_file() && !it.is_dir())
        {
            return Err(Gap::Damaged);
        }
        if folder.join("reftable").join("tables.list").exists() {
            return Err(Gap::Reftable);
        }
        Objects::open(root)
    }

    fn up_to(head: Arc<Commit>, objects: Arc<Objects>) -> History {
        History {
            head,
            objects,
            timeline: Arc::default(),
            outlines: Arc::default(),
            changesets: Arc::default(),
            proofs: Arc::default(),
            uncommitted: OnceLock::new(),
        }
    }

    /// The past as seen from a commit, in which nothing is uncommitted.
    fn as_of(head: Arc<Commit>, objects: Arc<Objects>) -> Arc<History> {
        let history = History::up_to(head, objects);
        history.uncommitted.get_or_init(Arc::default);
        Arc::new(history)
    }

    /// The same past with all that has been read of it, for files that have changed since.
    pub fn with_other_files(&self) -> Arc<History> {
        Arc::new(History {
            uncommitted: OnceLock::new(),
            ..self.clone()
        })
    }

    /// What the questions so far could not look at.
    pub fn gaps(&self) -> Vec<Gap> {
        self.objects.gaps()
    }

    /// The commit so many first parents behind HEAD, or the oldest of them that can be read.
    pub fn before_head(&self, steps: usize) -> Arc<Commit> {
        let parent_of = |commit: Arc<Commit>, _| {
            self.objects
                .parent(&commit, 0)
                .ok()
                .flatten()
                .unwrap_or(commit)
        };
        (0..steps).fold(self.head.clone(), parent_of)
    }

    /// What is known to have been at a path.
    pub fn entry(&self, commit: &Commit, path: &str) -> Option<TreeEntry> {
        self.objects.entry(commit, path).ok()?
    }

    pub fn names_in(&self, commit: &Commit, folder: &str) -> Vec<String> {
        let entry = if folder.is_empty() {
            Some(TreeEntry::folder(commit.tree))
        } else {
            self.entry(commit, folder)
        };
        let Ok(listing) = self.objects.list(entry) else {
            return Vec::new();
        };
        listing
            .entries()
            .map(|(name, _)| String::from_utf8_lossy(name).into_owned())
            .collect()
    }

    /// The text of a regular file.
    pub fn source(&self, entry: TreeEntry) -> Option<Arc<Source>> {
        if !entry.is_file() {
            return None;
        }
        self.objects.source(entry.id).ok()
    }

    /// When it was committed, in seconds since 1970.
    pub fn time(&self, commit: &Commit) -> Option<i64> {
        self.objects.time(commit)
    }

    fn last_change(&self, from: &Arc<Commit>, path: &str) -> Option<PathChange> {
        self.timeline.lock().last_change(&self.objects, from, path)
    }
}
