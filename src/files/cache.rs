//! [`Files`], remembered and with their links resolved: each path is looked up once, and each file is read once.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use dashmap::DashMap;
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::disk::Disk;
use super::paths::{self, Key};
use super::shares::Shares;
use super::spelling::{self, Matching};
use super::{Files, Node, NodeKind, Stamp, Unreadable};
use crate::release::DOT_CLAUDE;
use crate::syntax::Source;

/// As many links in a row as Linux follows.
const MAX_LINKS: usize = 40;

type PathMemo<T> = DashMap<Key, T, FxBuildHasher>;
pub type Texts = PathMemo<(Stamp, Result<Arc<Source>, Unreadable>)>;

pub struct FileCache {
    files: Arc<dyn Files>,
    nodes: PathMemo<Option<Node>>,
    listings: PathMemo<Arc<[String]>>,
    texts: Arc<Texts>,
    pub matching: Matching,
    /// Nothing is found on any other share, and none is looked at.
    pub shares: Shares,
}

impl FileCache {
    /// `sample` is a path that exists and that the user has chosen.
    pub fn of_disk(sample: Option<&Path>) -> FileCache {
        let cache = FileCache::new(
            Arc::new(Disk::default()),
            sample.map(Matching::near).unwrap_or_default(),
            Shares::default(),
        );
        sample.inspect(|sample| cache.shares.allow(sample));
        cache
    }

    pub fn new(files: Arc<dyn Files>, matching: Matching, shares: Shares) -> FileCache {
        FileCache {
            files,
            nodes: PathMemo::default(),
            listings: PathMemo::default(),
            texts: Arc::default(),
            matching,
            shares,
        }
    }

    /// Other files, on the same kind of file system.
    pub fn over(&self, files: impl Files + 'static) -> FileCache {
        FileCache::new(Arc::new(files), self.matching, self.shares.clone())
    }

    /// The disk as it is now. It shares the parsed text of each file that has not changed.
    pub fn renewed(&self) -> FileCache {
        self.over(Disk {
            earlier: self.texts.clone(),
        })
    }

    /// Frees the lookups of one that has been renewed. What has been read stays.
    pub fn retire(&self) {
        self.nodes.clear();
        self.nodes.shrink_to_fit();
    }

    /// Reads a large folder of rules on two threads, which makes the first diagnostics of 500 a third faster.
    /// The second is its own, since an edit must not queue behind a walk in the thread pool.
    pub fn read_ahead(&self, folder: &Path, names: &[String]) {
        const FEWEST: usize = 128;
        let is_new = |name: &String| !self.nodes.contains_key(folder.join(name).as_os_str());
        if names.len() < FEWEST || !is_new(&names[0]) {
            return;
        }
        let read = |names: &[String]| {
            for name in names.iter().filter(|name| name.ends_with(".md")) {
                let node = self
                    .node(&folder.join(name))
                    .filter(|it| it.kind == NodeKind::File && !it.is_link);
                node.and_then(|node| self.read(&node).ok())
                    .map(|source| source.prescan());
            }
        };
        let (first, second) = names.split_at(names.len() / 2);
        std::thread::scope(|scope| {
            // If it cannot start, its files are read when they are asked for.
            std::thread::Builder::new()
                .spawn_scoped(scope, || read(second))
                .ok();
            read(first);
        });
    }

    /// How many lookups and listings are remembered.
    pub fn entry_count(&self) -> usize {
        self.nodes.len() + self.listings.len()
    }

    /// What is at an absolute, normalized path.
    pub fn node(&self, path: &Path) -> Option<Node> {
        self.follow(path, &mut 0)
    }

    fn follow(&self, path: &Path, links: &mut usize) -> Option<Node> {
        if !self.shares.allows(path) {
            return None;
        }
        if let Some(known) = self.nodes.get(path.as_os_str()) {
            return known.clone();
        }
        let parent = path
            .parent()
            .and_then(|parent| self.follow(parent, links))
            .filter(|it| it.kind == NodeKind::Folder);
        // Most folders have no `.claude`, and remembering that answers for all that is looked for in it.
        if parent.is_none() && paths::name(paths::parent(path)) == DOT_CLAUDE {
            return None;
        }
        let node = self.look_up(path, parent, links);
        // A lookup that ran out of links says nothing about the links that it passed on the way.
        if *links <= MAX_LINKS {
            let key = match &node {
                // Sharing the node's path saves a copy of it.
                Some(node) if node.real.as_os_str() == path.as_os_str() => node.real.clone(),
                _ => path.into(),
            };
            self.nodes.insert(Key(key), node.clone());
        }
        node
    }

    fn look_up(&self, path: &Path, parent: Option<Node>, links: &mut usize) -> Option<Node> {
        let Some(name) = path.file_name() else {
            return self.files.entry(path);
        };
        let parent = parent?;
        let here = self.entry_in(&parent.real, name)?;
        if here.as_os_str() != path.as_os_str() {
            let asked = paths::name(path);
            let found = paths::name(&here);
            let is_miscased =
                parent.is_miscased || (asked != found && !spelling::has_same_letters(asked, found));
            return Some(Node {
                is_miscased,
                ..self.follow(&here, links)?
            });
        }
        let node = self.files.entry(&here)?;
        if !node.is_link {
            return Some(node);
        }
        *links += 1;
        if *links <= MAX_LINKS
            && let Some(written) = self.read_link(&here)
            && let Some(target) = self.link_target(&parent.real, &written, links)
            && target.kind != NodeKind::Dangling
        {
            return Some(Node {
                is_link: true,
                ..target
            });
        }
        Some(node)
    }

    /// The target of the symbolic link at a real path, as the link spells it.
    pub fn read_link(&self, link: &Path) -> Option<PathBuf> {
        Some(dunce::simplified(&self.files.link_target(link)?).to_path_buf())
    }

    /// In a link's target, `..` leaves the real folder, not the one that the text names.
    fn link_target(&self, folder: &Path, target: &Path, links: &mut usize) -> Option<Node> {
        let mut path = folder.to_path_buf();
        for component in target.components() {
            if component == std::path::Component::ParentDir {
                path = self.follow(&path, links)?.real.to_path_buf();
            }
            path = paths::normalize(&path.join(component));
        }
        self.follow(&path, links)
    }

    /// The path of a name in a real folder, as the disk spells it.
    fn entry_in(&self, folder: &Path, name: &OsStr) -> Option<PathBuf> {
        if self.matching != Matching::Exact
            && let Some(name) = name.to_str()
        {
            return Some(folder.join(self.matching.entry(folder, &self.list(folder), name)?));
        }
        Some(folder.join(name))
    }

    pub fn list(&self, folder: &Path) -> Arc<[String]> {
        let known = self
            .listings
            .get(folder.as_os_str())
            .map(|names| names.clone());
        known.unwrap_or_else(|| {
            let names = self.files.list(folder);
            self.listings
                .entry(Key(folder.into()))
                .or_insert(names)
                .clone()
        })
    }

    pub fn read(&self, node: &Node) -> Result<Arc<Source>, Unreadable> {
        let known = self
            .texts
            .get(node.real.as_os_str())
            .map(|known| known.1.clone());
        known.unwrap_or_else(|| {
            let text = self.files.read(node);
            self.texts
                .entry(Key(node.real.clone()))
                .or_insert((node.stamp, text))
                .1
                .clone()
        })
    }

    /// Whether a change at this path could make something that we remember untrue.
    pub fn depends_on(&self, path: &Path) -> bool {
        self.depends_on_node(path) || self.listings.contains_key(paths::parent(path).as_os_str())
    }

    /// Whether the path was looked up, or lies below something that is remembered as no folder.
    fn depends_on_node(&self, path: &Path) -> bool {
        for ancestor in path.ancestors() {
            let Some(known) = self.nodes.get(ancestor.as_os_str()) else {
                continue;
            };
            let is_folder = known
                .as_ref()
                .is_some_and(|node| node.kind == NodeKind::Folder);
            return ancestor == path || !is_folder;
        }
        false
    }

    /// The real folders in which a change could do so.
    pub fn consulted_folders(&self) -> FxHashSet<Key> {
        let known: Vec<Key> = self.nodes.iter().map(|it| it.key().clone()).collect();
        let folder = |path: Key| {
            self.node(paths::parent(&path.0))
                .filter(|it| it.kind == NodeKind::Folder)
        };
        let looked_in: FxHashSet<Key> = known
            .into_iter()
            .filter_map(folder)
            .map(|it| Key(it.real))
            .collect();
        looked_in
            .into_iter()
            .chain(self.listings.iter().map(|it| it.key().clone()))
            .collect()
    }

    /// Looks again at what we remember of the folders that `may_be_stale` picks.
    pub fn has_changed(&self, may_be_stale: impl Fn(&Path) -> bool) -> bool {
        let fresh = self.renewed();
        let has_changed_node = self.nodes.iter().any(|entry| {
            let (Key(path), known) = entry.pair();
            may_be_stale(paths::parent(path))
                && self.differs(known.as_ref(), fresh.node(path).as_ref())
        });
        if has_changed_node {
            return true;
        }
        self.listings.iter().any(|entry| {
            let (Key(folder), known) = entry.pair();
            may_be_stale(folder) && self.files.list(folder) != *known
        })
    }

    /// A change of content counts only in a file that was read.
    fn differs(&self, old: Option<&Node>, new: Option<&Node>) -> bool {
        let (Some(old), Some(new)) = (old, new) else {
            return old.is_some() != new.is_some();
        };
        if old.kind != new.kind
            || old.real != new.real
            || old.lacks_execute_bit != new.lacks_execute_bit
        {
            return true;
        }
        self.texts.contains_key(old.real.as_os_str()) && !old.stamp.is_same(new.stamp)
    }
}
