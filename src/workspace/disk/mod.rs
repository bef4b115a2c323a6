//! The disk, remembered: each path is looked up once and each file is read once, until [`Disk::renewed`].
//! A [`GitRevision`] can stand in for it.

mod read_ahead;

use std::ffi::OsStr;
use std::fs::{self, Metadata};
use std::hash::BuildHasher;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use dashmap::DashMap;
use ignore::gitignore::Gitignore;
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::git::revision::{Earlier, GitRevision};
use super::git::{self, history};
use super::paths::{self, Key};
use super::shares::Shares;
use super::spelling::{self, Matching};
use crate::release::{DOT_CLAUDE, MAX_FILE_BYTES};
use crate::syntax::Source;

/// As many links in a row as Linux follows.
pub(super) const MAX_LINKS: usize = 40;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NodeKind {
    File,
    Folder,
    /// A pipe, a socket or a device. It is never opened.
    Special,
    /// A link that leads nowhere, or in a circle.
    Dangling,
}

#[derive(Clone, Debug)]
pub struct Node {
    /// With every link resolved, and in the letter case and Unicode form of the disk.
    pub real: Arc<Path>,
    pub kind: NodeKind,
    /// The last part of the path is a link.
    pub is_link: bool,
    /// It was found only because this file system ignores letter case.
    pub is_miscased: bool,
    /// Never on a system that has no such bit.
    pub lacks_execute_bit: bool,
    pub(super) stamp: Stamp,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Unreadable {
    TooLarge,
    Failed(io::ErrorKind),
}

/// Tells whether a file or a folder has changed.
#[derive(Clone, Copy, Debug, Default)]
pub struct Stamp {
    digest: Option<std::num::NonZeroU64>,
}

impl Stamp {
    pub fn of(metadata: &Metadata) -> Stamp {
        // File times tick coarsely: a second change within one tick would leave the stamp as it is.
        const TICK: Duration = Duration::from_millis(20);
        let modified = metadata.modified().unwrap_or(SystemTime::UNIX_EPOCH);
        let is_settled = modified.elapsed().map_or(true, |age| age > TICK);
        if !is_settled {
            return Stamp::default();
        }
        #[cfg(unix)]
        let identity = {
            use std::os::unix::fs::MetadataExt;
            (metadata.ino(), metadata.ctime(), metadata.ctime_nsec())
        };
        #[cfg(not(unix))]
        let identity = metadata.created().ok();
        let digest = FxBuildHasher.hash_one((modified, metadata.len(), identity));
        Stamp { digest: std::num::NonZeroU64::new(digest) }
    }

    pub fn is_same(self, other: Stamp) -> bool {
        self.digest.is_some() && self.digest == other.digest
    }
}

type Memo<T> = DashMap<Key, T, FxBuildHasher>;
type Reading = (Stamp, Result<Arc<Source>, Unreadable>);

#[derive(Default)]
pub struct Disk {
    nodes: Memo<Option<Node>>,
    listings: Memo<Arc<[String]>>,
    readings: Memo<Reading>,
    /// Readings of the disk before, which hold if their stamps still do.
    inherited: Memo<Reading>,
    ignore_files: Memo<(Arc<Source>, Arc<Gitignore>)>,
    /// By root. Each is opened when a question first needs it.
    pub(super) histories: Memo<history::Opened>,
    /// The disk that this is a fresh view of, whose readings it shares.
    base: Option<Arc<Disk>>,
    /// The disk that this adds to. What that remembers holds here too.
    extended: Option<Arc<Disk>>,
    /// What answers in place of the disk.
    pub(super) revision: Option<Arc<GitRevision>>,
    matching: Matching,
    /// Nothing is found on any other share, and none is looked at.
    pub shares: Shares,
}

impl Disk {
    /// `sample` is a path that exists and that the user has chosen.
    pub fn near(sample: &Path) -> Disk {
        let disk = Disk { matching: Matching::near(sample), ..Disk::default() };
        disk.shares.allow(sample);
        disk
    }

    #[cfg(test)]
    pub fn ignoring_case() -> Disk {
        Disk { matching: Matching::AlwaysFolded, ..Disk::default() }
    }

    #[cfg(test)]
    pub fn heeding_case() -> Disk {
        let matching = if Matching::default() == Matching::Exact { Matching::Exact } else { Matching::NeverFolded };
        Disk { matching, ..Disk::default() }
    }

    /// The same disk, with nothing remembered.
    pub fn blank(&self) -> Disk {
        Disk { matching: self.matching, shares: self.shares.clone(), ..Disk::default() }
    }

    /// A fresh view that keeps the parsed text of every file that has not changed.
    pub fn renewed(&self) -> Disk {
        let (inherited, ignore_files) = (self.readings.clone(), self.ignore_files.clone());
        Disk { inherited, ignore_files, ..self.blank() }
    }

    /// Frees the lookups of a view that has been renewed. What has been read stays.
    pub fn retire(&self) {
        self.nodes.clear();
        self.nodes.shrink_to_fit();
    }

    /// A short-lived fresh view. It borrows the parsed text of unchanged files, and adds nothing to this one.
    pub fn fresh_view(self: &Arc<Disk>) -> Disk {
        Disk { base: Some(self.clone()), ..self.blank() }
    }

    /// A view that remembers only what this one does not, and adds nothing to it.
    pub fn extension(self: &Arc<Disk>) -> Disk {
        Disk { extended: Some(self.clone()), ..self.blank() }
    }

    /// The disk as it would be with the revision checked out.
    pub(super) fn at(revision: &Arc<GitRevision>) -> Disk {
        let present = &revision.present;
        let matching = present.tree.disk.matching.for_absent_files(&present.root.join(git::DOT_GIT));
        Disk { revision: Some(revision.clone()), matching, ..present.tree.disk.blank() }
    }

    /// How many lookups and listings are remembered.
    pub fn entry_count(&self) -> usize {
        self.nodes.len() + self.listings.len()
    }

    /// What is at an absolute, normalized path.
    pub fn node(&self, path: &Path) -> Option<Node> {
        self.follow(path, &mut 0)
    }

    fn recall<T: Clone>(&self, memo: fn(&Disk) -> &Memo<T>, path: &Path) -> Option<T> {
        let mut disks = std::iter::once(self).chain(self.extended.as_deref());
        disks.find_map(|disk| Some(memo(disk).get(path.as_os_str())?.clone()))
    }

    fn follow(&self, path: &Path, links: &mut usize) -> Option<Node> {
        if !self.shares.allows(path) {
            return None;
        }
        if let Some(known) = self.recall(|disk| &disk.nodes, path) {
            return known;
        }
        let parent =
            path.parent().and_then(|parent| self.follow(parent, links)).filter(|it| it.kind == NodeKind::Folder);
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
        let Some(name) = path.file_name() else { return Some(plain_node(path.into(), &fs::metadata(path).ok()?)) };
        let parent = parent?;
        let here = self.entry_in(&parent.real, name)?;
        if here.as_os_str() != path.as_os_str() {
            let (asked, found) = (paths::name(path), paths::name(&here));
            let is_miscased = parent.is_miscased || (asked != found && !spelling::has_same_letters(asked, found));
            return Some(Node { is_miscased, ..self.follow(&here, links)? });
        }
        let (node, written) = self.unfollowed(here.into())?;
        if !node.is_link {
            return Some(node);
        }
        *links += 1;
        if *links <= MAX_LINKS
            && let Some(written) = written
            && let Some(target) = self.link_target(&parent.real, dunce::simplified(&written), links)
            && target.kind != NodeKind::Dangling
        {
            return Some(Node { is_link: true, ..target });
        }
        Some(node)
    }

    /// What is at a path in a real folder. A link is taken to dangle, and comes with its target if that can be read.
    fn unfollowed(&self, real: Arc<Path>) -> Option<(Node, Option<PathBuf>)> {
        let earlier = self.revision.as_ref().map_or(Earlier::Unchanged, |revision| revision.look_up(&real));
        let (kind, lacks_execute_bit, written) = match earlier {
            Earlier::Absent => return None,
            Earlier::File { is_executable } => (NodeKind::File, cfg!(unix) && !is_executable, None),
            Earlier::Folder => (NodeKind::Folder, false, None),
            Earlier::Link(target) => (NodeKind::Dangling, false, Some(target)),
            Earlier::Unchanged => return unfollowed_on_disk(real),
        };
        let (is_link, stamp) = (written.is_some(), Stamp::default());
        Some((Node { real, kind, is_link, is_miscased: false, lacks_execute_bit, stamp }, written))
    }

    /// The target of the symbolic link at a real path.
    pub fn read_link(&self, link: &Path) -> Option<PathBuf> {
        self.unfollowed(link.into())?.1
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

    /// The sorted names in a real folder. Claude Code cannot open a name that is not UTF-8, so those are left out.
    pub fn list(&self, folder: &Path) -> Arc<[String]> {
        if let Some(known) = self.recall(|disk| &disk.listings, folder) {
            return known;
        }
        let names = self.revision.as_ref().map_or_else(|| names_in(folder), |revision| revision.list(folder));
        self.listings.entry(Key(folder.into())).or_insert(names).clone()
    }

    pub fn read(&self, node: &Node) -> Result<Arc<Source>, Unreadable> {
        if let Some((_, known)) = self.recall(|disk| &disk.readings, &node.real) {
            return known;
        }
        let reading = match (&self.revision, self.take_earlier_reading(node.real.as_os_str())) {
            (Some(revision), _) => (node.stamp, revision.read(&node.real)),
            (None, Some((stamp, source))) if stamp.is_same(node.stamp) => (stamp, source),
            _ => (node.stamp, read_file(&node.real).map(Arc::new)),
        };
        self.readings.entry(Key(node.real.clone())).or_insert(reading).1.clone()
    }

    /// What an earlier view of the disk read at this path. It may be stale.
    fn take_earlier_reading(&self, real: &OsStr) -> Option<Reading> {
        if let Some((_, reading)) = self.inherited.remove(real) {
            return Some(reading);
        }
        let base = self.base.as_ref()?;
        Some(base.readings.get(real)?.clone())
    }

    pub fn compiled_ignore_file(&self, path: &Path, source: Arc<Source>) -> Arc<Gitignore> {
        if let Some(known) = self.ignore_files.get(path.as_os_str()) {
            let (known_source, compiled) = known.value();
            if known_source.text == source.text {
                return compiled.clone();
            }
        }
        let compiled = Arc::new(git::ignore::compile(source.text.lines()));
        self.ignore_files.insert(Key(path.into()), (source, compiled.clone()));
        compiled
    }

    /// Whether a change at this path could make something that we remember untrue.
    pub fn depends_on(&self, path: &Path) -> bool {
        self.depends_on_node(path) || self.listings.contains_key(paths::parent(path).as_os_str())
    }

    /// Whether the path was looked up, or lies below something that is remembered as no folder.
    fn depends_on_node(&self, path: &Path) -> bool {
        for ancestor in path.ancestors() {
            let Some(known) = self.nodes.get(ancestor.as_os_str()) else { continue };
            let is_folder = known.as_ref().is_some_and(|node| node.kind == NodeKind::Folder);
            return ancestor == path || !is_folder;
        }
        false
    }

    /// The real folders in which a change could do so.
    pub fn consulted_folders(&self) -> FxHashSet<Key> {
        let known: Vec<Key> = self.nodes.iter().map(|it| it.key().clone()).collect();
        let folder = |path: Key| self.node(paths::parent(&path.0)).filter(|it| it.kind == NodeKind::Folder);
        let looked_in: FxHashSet<Key> = known.into_iter().filter_map(folder).map(|it| Key(it.real)).collect();
        looked_in.into_iter().chain(self.listings.iter().map(|it| it.key().clone())).collect()
    }

    /// Looks again at what we remember of the folders that `may_be_stale` picks.
    pub fn has_changed(&self, may_be_stale: impl Fn(&Path) -> bool) -> bool {
        let fresh = self.blank();
        let has_changed_node = self.nodes.iter().any(|entry| {
            let (Key(path), known) = entry.pair();
            may_be_stale(paths::parent(path)) && self.differs(known.as_ref(), fresh.node(path).as_ref())
        });
        if has_changed_node {
            return true;
        }
        self.listings.iter().any(|entry| {
            let (Key(folder), known) = entry.pair();
            may_be_stale(folder) && names_in(folder) != *known
        })
    }

    /// A change of content counts only in a file that was read.
    fn differs(&self, old: Option<&Node>, new: Option<&Node>) -> bool {
        let (Some(old), Some(new)) = (old, new) else { return old.is_some() != new.is_some() };
        if old.kind != new.kind || old.real != new.real || old.lacks_execute_bit != new.lacks_execute_bit {
            return true;
        }
        self.readings.contains_key(old.real.as_os_str()) && !old.stamp.is_same(new.stamp)
    }
}

fn unfollowed_on_disk(real: Arc<Path>) -> Option<(Node, Option<PathBuf>)> {
    let metadata = fs::symlink_metadata(&real).ok()?;
    if !metadata.is_symlink() {
        return Some((plain_node(real, &metadata), None));
    }
    let written = fs::read_link(&real).ok();
    Some((Node { is_link: true, kind: NodeKind::Dangling, ..plain_node(real, &metadata) }, written))
}

fn plain_node(real: Arc<Path>, metadata: &Metadata) -> Node {
    let kind = match metadata.file_type() {
        kind if kind.is_file() => NodeKind::File,
        kind if kind.is_dir() => NodeKind::Folder,
        _ => NodeKind::Special,
    };
    #[cfg(unix)]
    let lacks_execute_bit = std::os::unix::fs::MetadataExt::mode(metadata) & 0o111 == 0;
    #[cfg(not(unix))]
    let lacks_execute_bit = false;
    Node { real, kind, is_link: false, is_miscased: false, lacks_execute_bit, stamp: Stamp::of(metadata) }
}

fn names_in(folder: &Path) -> Arc<[String]> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut names: Vec<String> = entries.filter_map(|entry| entry.file_name().into_string().ok()).collect();
    names.sort_unstable();
    names.into()
}

/// The caller has seen that this is a regular file.
pub fn read_file(path: &Path) -> Result<Source, Unreadable> {
    let mut bytes = Vec::with_capacity(16 * 1024);
    let read = fs::File::open(path).and_then(|file| file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes));
    match read {
        Ok(length) if length as u64 > MAX_FILE_BYTES => Err(Unreadable::TooLarge),
        Ok(_) => Ok(Source::from_bytes(&bytes)),
        Err(error) => Err(Unreadable::Failed(error.kind())),
    }
}
