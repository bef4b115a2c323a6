//! A repository's commits, trees and blobs, read through `gix`. What cannot be read is noted as a [`Gap`].

use std::collections::BTreeSet;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::sync::{Arc, OnceLock};

use dashmap::DashMap;
use gix::ObjectId;
use gix::objs::{CommitRefIter, Find, Kind};
use parking_lot::Mutex;
use rustc_hash::{FxBuildHasher, FxHashSet};
use tracing::debug;

use super::listing::{TreeEntry, TreeListing};
use super::packs::Packs;
use super::upcoming::UpcomingCommit;
use crate::release::MAX_FILE_BYTES;
use crate::syntax::Source;

/// Why a part of history could not be looked at.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Gap {
    NoRepository,
    Shallow,
    /// A partial clone has not fetched an object.
    Partial,
    Damaged,
    /// `gix` cannot read this format of references.
    Reftable,
    /// Its files lead to a network share that the user has not chosen.
    OnShare,
    /// A search reached one of its bounds.
    TooLong,
}

impl Gap {
    /// What is wrong, and how to mend it.
    pub fn advice(self) -> &'static str {
        match self {
            Gap::NoRepository => "This is not a git repository: run this in a clone.",
            Gap::Shallow => "This clone is shallow: run `git fetch --unshallow`.",
            Gap::Partial => "This clone is partial: run `git fetch --refetch --no-filter`.",
            Gap::Damaged => {
                "A part of the repository cannot be read: `git fsck` names it, and a fresh clone has it."
            }
            Gap::Reftable => {
                "Its references are in the reftable format, which is not read: run `git refs migrate --ref-format=files`, or clone with `--ref-format=files`."
            }
            Gap::OnShare => {
                "Its `.git` may lead to a network share, which is not opened: check a fresh clone."
            }
            Gap::TooLong => "The history is larger than the limits of the search.",
        }
    }
}

/// The answer lies in a [`Gap`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Unknown;

#[derive(Debug)]
pub struct Commit {
    pub id: ObjectId,
    pub tree: ObjectId,
    pub parents: Vec<ObjectId>,
}

impl Commit {
    pub fn short_name(&self) -> String {
        if self.id.is_null() {
            return "this commit".to_owned();
        }
        self.id.to_hex_with_len(7).to_string()
    }
}

type ObjectMemo<T> = DashMap<ObjectId, Result<Arc<T>, Unknown>, FxBuildHasher>;

pub struct Objects {
    repository: Mutex<gix::Repository>,
    packs: Mutex<Packs>,
    hash: gix::hash::Kind,
    graph: Option<gix::commitgraph::Graph>,
    /// The commits whose parents a shallow clone has not fetched.
    shallow: FxHashSet<ObjectId>,
    /// What it means here that an object is not found.
    pub absence: Gap,
    gaps: Mutex<BTreeSet<Gap>>,
    commits: ObjectMemo<Commit>,
    listings: ObjectMemo<TreeListing>,
    sources: ObjectMemo<Source>,
    staged: OnceLock<Option<gix::index::File>>,
    /// Objects that the repository does not hold yet.
    pub(super) upcoming: Option<Arc<UpcomingCommit>>,
}

impl Objects {
    pub fn open(root: &Path) -> Result<Objects, Gap> {
        let mut repository = guarded(|| super::repository::open(root)).ok_or(Gap::Damaged)?;
        repository.objects.ignore_replacements = true;
        let shallow = repository.shallow_commits().map_err(|_| Gap::Damaged)?;
        Ok(Objects {
            hash: repository.object_hash(),
            graph: guarded(|| repository.commit_graph_if_enabled().ok()?),
            shallow: shallow
                .iter()
                .flat_map(|commits| commits.iter())
                .copied()
                .collect(),
            absence: if is_partial(&repository) {
                Gap::Partial
            } else {
                Gap::Damaged
            },
            packs: Mutex::new(guarded(|| Some(Packs::of(&repository))).ok_or(Gap::Damaged)?),
            repository: Mutex::new(repository),
            gaps: Mutex::default(),
            commits: ObjectMemo::default(),
            listings: ObjectMemo::default(),
            sources: ObjectMemo::default(),
            staged: OnceLock::new(),
            upcoming: None,
        })
    }

    /// A reader of the same objects, for another thread.
    pub fn twin(&self, root: &Path) -> Result<Objects, Gap> {
        Ok(Objects {
            upcoming: self.upcoming.clone(),
            ..Objects::open(root)?
        })
    }

    pub fn note(&self, gap: Gap) -> Unknown {
        self.gaps.lock().insert(gap);
        Unknown
    }

    pub fn gaps(&self) -> Vec<Gap> {
        self.gaps.lock().iter().copied().collect()
    }

    /// `None` before the first commit.
    pub fn head(&self) -> Result<Option<Arc<Commit>>, Unknown> {
        let id = self
            .repository
            .lock()
            .head()
            .map(|head| head.id().map(gix::Id::detach));
        id.map_err(|_| self.note(Gap::Damaged))?
            .map(|id| self.commit(id))
            .transpose()
    }

    /// Git's own index, which says what is staged.
    pub fn staged(&self) -> Option<&gix::index::File> {
        self.staged
            .get_or_init(|| guarded(|| self.repository.lock().open_index().ok()))
            .as_ref()
    }

    pub fn commit(&self, id: ObjectId) -> Result<Arc<Commit>, Unknown> {
        if let Some(upcoming) = self.upcoming.as_ref().filter(|_| id.is_null()) {
            return Ok(upcoming.commit.clone());
        }
        remembered(&self.commits, id, || {
            let quickly = || {
                self.commit_from_graph(id).or_else(|| {
                    let start = self.packs.lock().start_of_commit(&id)?;
                    self.commit_from_bytes(id, &start)
                })
            };
            if let Some(commit) = guarded(quickly) {
                return Ok(commit);
            }
            self.commit_from_bytes(id, &self.read(id, Kind::Commit)?)
                .ok_or_else(|| self.note(Gap::Damaged))
        })
    }

    /// The tree and the parents come before the author, so what follows may be cut off.
    fn commit_from_bytes(&self, id: ObjectId, bytes: &[u8]) -> Option<Commit> {
        let end = memchr::memmem::find(bytes, b"\nauthor ")?;
        let mut fields = CommitRefIter::from_bytes(&bytes[..=end], self.hash);
        let parents = fields.parent_ids().collect();
        let tree = fields.tree_id().ok()?;
        Some(Commit { id, tree, parents })
    }

    fn commit_from_graph(&self, id: ObjectId) -> Option<Commit> {
        let graph = self.graph.as_ref()?;
        let commit = graph.commit_by_id(id)?;
        let mut parents = Vec::new();
        for position in commit.iter_parents() {
            let position = position
                .ok()
                .filter(|position| position.0 < graph.num_commits())?;
            parents.push(graph.id_at(position).to_owned());
        }
        Some(Commit {
            id,
            tree: commit.root_tree_id().to_owned(),
            parents,
        })
    }

    /// The parent of this number, from zero.
    pub fn parent(&self, commit: &Commit, number: usize) -> Result<Option<Arc<Commit>>, Unknown> {
        let Some(&id) = commit.parents.get(number) else {
            return Ok(None);
        };
        if self.shallow.contains(&commit.id) {
            return Err(self.note(Gap::Shallow));
        }
        self.commit(id).map(Some)
    }

    /// Those that can be read, the first one first.
    pub fn parents(&self, commit: &Commit) -> Vec<Arc<Commit>> {
        (0..commit.parents.len())
            .filter_map(|number| self.parent(commit, number).ok()?)
            .collect()
    }

    /// When it was committed, in seconds since 1970.
    pub fn time(&self, commit: &Commit) -> Option<i64> {
        if commit.id.is_null() {
            return None;
        }
        let bytes = self.read(commit.id, Kind::Commit).ok()?;
        Some(
            CommitRefIter::from_bytes(&bytes, self.hash)
                .committer()
                .ok()?
                .seconds(),
        )
    }

    /// What a folder holds. Anything else holds nothing. It is not remembered: a walk reads each tree once.
    pub fn list(&self, entry: Option<TreeEntry>) -> Result<TreeListing, Unknown> {
        let bytes = match entry {
            Some(entry) if entry.is_folder() && !entry.id.is_empty_tree() => {
                self.read(entry.id, Kind::Tree)?
            }
            _ => Arc::default(),
        };
        Ok(TreeListing {
            bytes,
            hash: self.hash,
        })
    }

    /// What is at a path from the root, with forward slashes.
    pub fn entry(&self, commit: &Commit, path: &str) -> Result<Option<TreeEntry>, Unknown> {
        self.entry_below(TreeEntry::folder(commit.tree), path)
    }

    pub fn entry_below(&self, folder: TreeEntry, path: &str) -> Result<Option<TreeEntry>, Unknown> {
        let mut entry = folder;
        for name in path.split('/') {
            if !entry.is_folder() {
                return Ok(None);
            }
            let listing = remembered(&self.listings, entry.id, || self.list(Some(entry)))?;
            let Some(inner) = listing.get(name) else {
                return Ok(None);
            };
            entry = inner;
        }
        Ok(Some(entry))
    }

    /// A file's bytes as they were committed: no filter is run. `None` if it is too large to be worth reading.
    pub fn blob(&self, id: ObjectId) -> Result<Option<Arc<Vec<u8>>>, Unknown> {
        if let Some(bytes) = self.read_packed(id, Kind::Blob) {
            return Ok(Some(bytes));
        }
        let size = guarded(|| Some(self.repository.lock().try_find_header(id).ok()??.size()));
        if size.is_some_and(|size| size > MAX_FILE_BYTES) {
            return Ok(None);
        }
        self.read(id, Kind::Blob).map(Some)
    }

    pub fn source(&self, id: ObjectId) -> Result<Arc<Source>, Unknown> {
        remembered(&self.sources, id, || {
            Ok(Source::from_bytes(&self.blob(id)?.ok_or(Unknown)?))
        })
    }

    fn read_packed(&self, id: ObjectId, kind: Kind) -> Option<Arc<Vec<u8>>> {
        let (actual, bytes) = guarded(|| self.packs.lock().read(&id))?;
        if actual == kind { Some(bytes) } else { None }
    }

    fn read(&self, id: ObjectId, kind: Kind) -> Result<Arc<Vec<u8>>, Unknown> {
        if let Some(tree) = self.upcoming.as_ref().and_then(|it| it.trees.get(&id)) {
            return Ok(tree.clone());
        }
        if let Some(bytes) = self.read_packed(id, kind) {
            return Ok(bytes);
        }
        let mut bytes = Vec::new();
        let found = guarded(|| {
            let data = self
                .repository
                .lock()
                .objects
                .try_find(&id, &mut bytes)
                .ok()?;
            Some(data.map(|data| (data.kind, data.data.len())))
        });
        let gap = match found {
            Some(Some((actual, length))) if actual == kind => {
                bytes.truncate(length);
                return Ok(Arc::new(bytes));
            }
            Some(None) => self.absence,
            _ => Gap::Damaged,
        };
        debug!(%id, ?gap, "an object cannot be read");
        Err(self.note(gap))
    }
}

fn remembered<T>(
    memo: &ObjectMemo<T>,
    id: ObjectId,
    read: impl FnOnce() -> Result<T, Unknown>,
) -> Result<Arc<T>, Unknown> {
    if let Some(known) = memo.get(&id) {
        return known.clone();
    }
    let value = read().map(Arc::new);
    memo.entry(id).or_insert(value).clone()
}

/// `gix` trusts the offsets in a pack or a commit graph, and can panic on a damaged one.
pub(super) fn guarded<T>(read: impl FnOnce() -> Option<T>) -> Option<T> {
    catch_unwind(AssertUnwindSafe(read)).ok()?
}

fn is_partial(repository: &gix::Repository) -> bool {
    let config = repository.config_snapshot();
    let mut remotes = config
        .plumbing()
        .sections_by_name("remote")
        .into_iter()
        .flatten();
    config.string("extensions.partialClone").is_some()
        || remotes.any(|remote| remote.value("promisor").is_some())
}
