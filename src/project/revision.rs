//! A project's files at one commit, read from git's objects.
//!
//! What git does not keep has no earlier state, and counts as unchanged: ignored files, empty folders, nested
//! repositories, a submodule whose commit is not at hand, what a sparse checkout leaves out, and all outside the repository.

use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use dashmap::DashMap;
use gix::objs::tree::EntryKind;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::Project;
use crate::files::disk::Disk;
use crate::files::{Files, Node, NodeKind, Unreadable, paths};
use crate::git::DOT_GIT;
use crate::git::history::History;
use crate::git::history::changeset::{Changeset, File, FileContent};
use crate::git::history::renames::Renames;
use crate::git::history::revisions::RevisionError;
use crate::git::history::search::MOST_LEVELS;
use crate::git::listing::{TreeEntry, TreeListing};
use crate::git::objects::{Gap, Objects, Unknown};
use crate::syntax::Source;

/// One reader of objects serves one thread at a time.
const MOST_READERS: usize = 8;

pub struct GitRevision {
    /// Its `head` is the commit.
    pub history: Arc<History>,
    /// The project as it is now.
    pub present: Project,
    readers: [OnceLock<Option<Objects>>; MOST_READERS],
    /// By path from the root.
    folders: DashMap<String, Arc<Contents>, FxBuildHasher>,
    /// Why some file or folder could not be read.
    gap: Arc<OnceLock<Gap>>,
}

enum Contents {
    /// A folder of the repository, with what the commit has in it.
    Committed(BTreeMap<String, TreeEntry>),
    /// A folder in a submodule, which answers for it as of the commit that is recorded.
    Submodule(Arc<GitRevision>),
    /// Git's own folder, or another repository.
    Foreign,
}

impl GitRevision {
    pub fn new(present: Project, history: Arc<History>) -> GitRevision {
        GitRevision {
            history,
            present,
            readers: Default::default(),
            folders: DashMap::default(),
            gap: Arc::default(),
        }
    }

    /// Fails if an answer so far rests on something that could not be read.
    pub fn ensure_complete(&self) -> Result<(), RevisionError> {
        self.gap
            .get()
            .map_or(Ok(()), |gap| Err(RevisionError::Unreadable(*gap)))
    }

    pub fn note(&self, gap: Gap) {
        self.gap.get_or_init(|| gap);
    }

    /// Whether the commit has this file, or a file in this folder.
    pub fn tracks(&self, path: &Path) -> bool {
        *path == *self.present.root || self.committed(path).is_some()
    }

    /// Whether the commit has it, or a submodule does.
    pub fn brings(&self, path: &Path) -> bool {
        self.tracks(path)
            || self
                .submodule_around(paths::parent(path))
                .is_some_and(|inner| inner.brings(path))
    }

    /// For those of the present's `files` that took most of their text from one of the commit's `candidates`, that one.
    pub fn origins(&self, files: &[&Path], candidates: &[PathBuf]) -> FxHashMap<PathBuf, PathBuf> {
        let root = &self.present.root;
        let tree = &self.present.tree;
        let mut changeset = Changeset::default();
        for path in candidates {
            let Some(entry) = self.committed(path).filter(TreeEntry::is_file) else {
                continue;
            };
            let list = if tree.has_real_file(path) {
                &mut changeset.changed
            } else {
                &mut changeset.deleted
            };
            list.push(File {
                path: self.present.show(path),
                content: FileContent::Blob(entry.id),
            });
        }
        for path in files {
            changeset.added.push(File {
                path: self.present.show(path),
                content: FileContent::Untracked(path.into()),
            });
        }
        let renames = Renames {
            history: &self.history,
            tree,
            changeset: Arc::new(changeset),
        };
        let origin = |path: &Path| {
            Some(paths::join(
                root,
                &renames.origin_of(&self.present.show(path))?,
            ))
        };
        files
            .iter()
            .filter_map(|path| Some((path.to_path_buf(), origin(path)?)))
            .collect()
    }

    /// What a folder of the commit holds. It is not remembered.
    pub fn listing(&self, folder: Option<TreeEntry>) -> Option<TreeListing> {
        self.noting_gap(self.objects().list(folder)).ok()
    }

    /// Whether a sparse checkout hides the path today, so that it must be hidden at the commit too.
    pub fn is_left_out(&self, path: &Path) -> bool {
        self.present.tree.node(path).is_none() && self.present.is_left_out(path)
    }

    /// Whether the commit has a path that a sparse checkout would leave out, though it may be gone today.
    pub fn hides(&self, path: &Path) -> bool {
        let mut above = path.ancestors().take_while(|it| self.present.contains(it));
        self.present.is_left_out(path)
            || (above.any(|it| self.is_left_out(it)) && self.committed(path).is_some())
    }

    /// Whether something that the commit lacks is there today, and git would not commit it.
    pub fn is_unversioned(&self, path: &Path) -> bool {
        let present = &self.present;
        let tree = &self.present.tree;
        let Some(node) = tree.node(path) else {
            return false;
        };
        let is_folder = node.kind == NodeKind::Folder && !node.is_link;
        if *path == present.root.join(DOT_GIT) || present.is_ignored(path, is_folder) {
            return true;
        }
        if !is_folder {
            return false;
        }
        let names = tree.list(path);
        if names.is_empty() || tree.exists(&path.join(DOT_GIT)) {
            return !present.is_tracked(path);
        }
        names
            .iter()
            .any(|name| self.is_unversioned(&path.join(name)))
    }

    fn committed_link(&self, path: &Path) -> Option<String> {
        let entry = self
            .committed(path)
            .filter(|entry| entry.kind == EntryKind::Link)?;
        Some(
            String::from_utf8_lossy(&self.noting_gap(self.objects().blob(entry.id)).ok()??)
                .into_owned(),
        )
    }

    /// Whether git wrote the file on the disk from this blob. They differ if it converts line ends or runs a filter.
    fn is_checkout_of(&self, entry: TreeEntry, path: &Path, node: &Node) -> bool {
        let name = self.present.show(path);
        // HEAD is asked first, since git's index can be large.
        let at_head = self
            .present
            .history()
            .and_then(|history| history.entry(&history.head, &name));
        if *node.real != *path || at_head.is_none_or(|it| it.id != entry.id) {
            return false;
        }
        let Some(index) = self.history.objects.staged() else {
            return false;
        };
        let Some(staged) = index.entry_by_path(name.as_str().into()) else {
            return false;
        };
        let Ok(metadata) = path.metadata() else {
            return false;
        };
        let modified = metadata
            .modified()
            .ok()
            .and_then(|time| gix::index::entry::stat::Time::try_from(time).ok());
        staged.id == entry.id
            && u64::from(staged.stat.size) == metadata.len()
            && modified == Some(staged.stat.mtime)
    }

    pub fn committed(&self, path: &Path) -> Option<TreeEntry> {
        match &*self.contents_at(paths::parent(path))? {
            Contents::Committed(entries) => entries.get(paths::name(path)).copied(),
            Contents::Submodule(_) | Contents::Foreign => None,
        }
    }

    /// `None` outside the repository.
    fn contents_at(&self, folder: &Path) -> Option<Arc<Contents>> {
        Some(self.contents(&paths::below(&self.present.root, folder)?))
    }

    fn contents(&self, folder: &str) -> Arc<Contents> {
        if let Some(known) = self.folders.get(folder) {
            return known.clone();
        }
        let contents = Arc::new(self.read_contents(folder));
        self.folders
            .entry(folder.to_owned())
            .or_insert(contents)
            .clone()
    }

    fn read_contents(&self, folder: &str) -> Contents {
        let entry = if folder.is_empty() {
            Some(TreeEntry::folder(self.history.head.tree))
        } else {
            let (parent, name) = folder.rsplit_once('/').unwrap_or(("", folder));
            match &*self.contents(parent) {
                Contents::Committed(siblings) => siblings.get(name).copied(),
                Contents::Submodule(inner) => return Contents::Submodule(inner.clone()),
                Contents::Foreign => return Contents::Foreign,
            }
        };
        let path = paths::join(&self.present.root, folder);
        let is_foreign = match entry {
            Some(entry) if entry.kind == EntryKind::Commit => {
                return self.open_submodule(&path, entry);
            }
            Some(_) => false,
            None if folder == DOT_GIT => true,
            None => {
                self.present.tree.exists(&path.join(DOT_GIT)) && !self.present.is_tracked(&path)
            }
        };
        if is_foreign {
            return Contents::Foreign;
        }
        if entry.is_some() && folder.matches('/').count() > MOST_LEVELS {
            self.note(Gap::TooLong);
            return Contents::Committed(BTreeMap::new());
        }
        let listing = self.listing(entry);
        let entries = listing.iter().flat_map(TreeListing::checked_out_entries);
        Contents::Committed(
            entries
                .filter_map(|(name, it)| Some((str::from_utf8(name).ok()?.to_owned(), it)))
                .collect(),
        )
    }

    fn open_submodule(&self, root: &Path, entry: TreeEntry) -> Contents {
        let Project {
            tree, environment, ..
        } = &self.present;
        let Some(history) = History::up_to_commit(tree, root, entry.id) else {
            return Contents::Foreign;
        };
        let present = Project::open(root, tree.clone(), environment.clone());
        Contents::Submodule(Arc::new(GitRevision {
            gap: self.gap.clone(),
            ..GitRevision::new(present, history)
        }))
    }

    fn submodule_around(&self, folder: &Path) -> Option<Arc<GitRevision>> {
        match &*self.contents_at(folder)? {
            Contents::Submodule(inner) => Some(inner.clone()),
            _ => None,
        }
    }

    fn objects(&self) -> &Objects {
        let Some(thread) = rayon::current_thread_index() else {
            return &self.history.objects;
        };
        let reader = self.readers[thread % MOST_READERS]
            .get_or_init(|| self.history.objects.twin(&self.present.root).ok());
        reader.as_ref().unwrap_or(&self.history.objects)
    }

    fn noting_gap<T>(&self, result: Result<T, Unknown>) -> Result<T, Unknown> {
        result.inspect_err(|_| self.note(self.history.objects.absence))
    }
}

impl Files for GitRevision {
    fn entry(&self, path: &Path) -> Option<Node> {
        if let Some(inner) = self.submodule_around(paths::parent(path)) {
            return inner.entry(path);
        }
        let on_disk = || Disk::default().entry(path);
        let Some(Contents::Committed(_)) = self.contents_at(paths::parent(path)).as_deref() else {
            return on_disk();
        };
        let Some(entry) = self.committed(path) else {
            return on_disk().filter(|_| self.is_unversioned(path));
        };
        if self.is_left_out(path) {
            return None;
        }
        let kind = match entry.kind {
            EntryKind::Tree | EntryKind::Commit => NodeKind::Folder,
            EntryKind::Blob | EntryKind::BlobExecutable => NodeKind::File,
            EntryKind::Link => {
                // Where git cannot make links, it checks one out as a file that holds the target's name.
                let target = self.committed_link(path)?;
                let is_as_text = self
                    .present
                    .tree
                    .source(path)
                    .is_some_and(|it| it.text == target);
                return on_disk()
                    .filter(|it| is_as_text && !it.is_link)
                    .or(Some(Node::new(path, NodeKind::Dangling)));
            }
        };
        Some(Node {
            lacks_execute_bit: cfg!(unix) && entry.kind == EntryKind::Blob,
            ..Node::new(path, kind)
        })
    }

    fn link_target(&self, link: &Path) -> Option<PathBuf> {
        if let Some(inner) = self.submodule_around(paths::parent(link)) {
            return inner.link_target(link);
        }
        self.committed_link(link)
            .map(PathBuf::from)
            .or_else(|| Disk::default().link_target(link))
    }

    fn list(&self, folder: &Path) -> Arc<[String]> {
        if let Some(inner) = self.submodule_around(folder) {
            return inner.list(folder);
        }
        let today = self.present.tree.list(folder);
        let Some(contents) = self.contents_at(folder) else {
            return today;
        };
        let Contents::Committed(entries) = &*contents else {
            return today;
        };
        let committed = entries
            .keys()
            .filter(|name| !self.is_left_out(&folder.join(name)));
        let others = today
            .iter()
            .filter(|name| !entries.contains_key(*name) && self.is_unversioned(&folder.join(name)));
        let mut names: Vec<String> = committed.chain(others).cloned().collect();
        names.sort_unstable();
        names.into()
    }

    /// A file that has not changed shares its parsed text with the present.
    fn read(&self, file: &Node) -> Result<Arc<Source>, Unreadable> {
        let real = &*file.real;
        if let Some(inner) = self.submodule_around(paths::parent(real)) {
            return inner.read(file);
        }
        let node = self
            .present
            .tree
            .file(real)
            .ok_or(Unreadable::Failed(ErrorKind::NotFound));
        let today = node.clone().and_then(|node| self.present.tree.read(&node));
        let Some(entry) = self.committed(real) else {
            return today;
        };
        let blob = self.objects().blob(entry.id);
        if let (Ok(Some(bytes)), Ok(source)) = (&blob, &today)
            && source.text.as_bytes() == bytes.as_slice()
        {
            return today;
        }
        if let Ok(node) = node
            && self.is_checkout_of(entry, real, &node)
        {
            return self.present.tree.cache.read(&node);
        }
        match self.noting_gap(blob) {
            Ok(Some(bytes)) => Ok(Arc::new(Source::from_bytes(&bytes))),
            Ok(None) => Err(Unreadable::TooLarge),
            Err(Unknown) => Err(Unreadable::Failed(ErrorKind::NotFound)),
        }
    }
}

impl TreeListing {
    /// Without the names that git refuses to check out, which only a forged tree has.
    pub fn checked_out_entries(&self) -> impl Iterator<Item = (&[u8], TreeEntry)> {
        self.entries().filter(|(name, _)| {
            !matches!(*name, b"" | b"." | b".." | b".git") && !name.contains(&b'/')
        })
    }
}
