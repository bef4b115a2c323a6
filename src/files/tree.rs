//! A snapshot of the files: unsaved or proposed text over any [`Files`](super::Files). It is cheap to clone.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::moved::MovedFiles;
use super::reads::{self, Read};
use super::{FileCache, Moves, Node, NodeKind, Unreadable, paths};
use crate::release::MAX_FILE_BYTES;
use crate::syntax::Source;
use crate::syntax::limits::PATH_BYTES;

#[derive(Clone)]
pub struct Tree {
    pub cache: Arc<FileCache>,
    /// By real path. `None` hides a file that a proposed change moves away.
    overlay: Arc<FxHashMap<PathBuf, Option<Arc<Source>>>>,
    /// The paths of the overlay that are not on the disk.
    unsaved: Arc<Vec<PathBuf>>,
    /// Proposed moves of what text cannot stand for: folders, links and binary files.
    moved: Option<Arc<MovedFiles>>,
}

impl Tree {
    pub fn new(cache: Arc<FileCache>) -> Tree {
        Tree {
            cache,
            overlay: Arc::default(),
            unsaved: Arc::default(),
            moved: None,
        }
    }

    /// Lays text over a path or, with `None`, hides the file.
    pub fn lay_over(&mut self, path: &Path, source: Option<Arc<Source>>) {
        let real = self.real(path);
        if self.cache.node(&real).is_none() && !self.unsaved.contains(&real) {
            Arc::make_mut(&mut self.unsaved).push(real.clone());
        }
        Arc::make_mut(&mut self.overlay).insert(real, source);
    }

    /// Moves a file or a folder, with the text that lies over it.
    pub fn rename(&mut self, from: &Path, to: &Path) {
        let step = Moves(vec![(from.to_path_buf(), to.to_path_buf())]);
        self.overlay = Arc::new(
            self.overlay
                .iter()
                .map(|(path, it)| (step.place_of(path), it.clone()))
                .collect(),
        );
        self.unsaved = Arc::new(
            self.unsaved
                .iter()
                .map(|path| step.place_of(path))
                .collect(),
        );
        let unmoved = || MovedFiles {
            unmoved: self.cache.clone(),
            moves: Moves::default(),
        };
        let mut moved = self.moved.as_deref().cloned().unwrap_or_else(unmoved);
        moved.moves.0.extend(step.0);
        self.cache = Arc::new(self.cache.over(moved.clone()));
        self.moved = Some(Arc::new(moved));
    }

    /// Whether this is the same snapshot.
    pub fn has_same_text(&self, other: &Tree) -> bool {
        Arc::ptr_eq(&self.cache, &other.cache) && Arc::ptr_eq(&self.overlay, &other.overlay)
    }

    /// The real paths at which two snapshots of one disk may differ. `None` if their disks do.
    pub fn differences<'a>(&'a self, other: &'a Tree) -> Option<impl Iterator<Item = &'a Path>> {
        if !Arc::ptr_eq(&self.cache, &other.cache) {
            return None;
        }
        let only_in_other = other
            .overlay
            .keys()
            .filter(|path| !self.overlay.contains_key(*path));
        let is_shared = |path: &&PathBuf| match (self.overlay.get(*path), other.overlay.get(*path))
        {
            (Some(Some(ours)), Some(Some(theirs))) => Arc::ptr_eq(ours, theirs),
            _ => false,
        };
        Some(
            self.overlay
                .keys()
                .filter(move |path| !is_shared(path))
                .chain(only_in_other)
                .map(PathBuf::as_path),
        )
    }

    /// The real path, or what it would be if the file were created.
    pub fn real(&self, path: &Path) -> PathBuf {
        if let Some(node) = self.cache.node(path) {
            return node.real.to_path_buf();
        }
        for ancestor in path.ancestors().skip(1) {
            if let Some(node) = self.cache.node(ancestor)
                && let Ok(rest) = path.strip_prefix(ancestor)
            {
                return paths::normalize(&node.real.join(rest));
            }
        }
        path.to_path_buf()
    }

    /// The path in its real folder. It still names the link, if its last part is one.
    pub fn in_real_folder(&self, path: &Path) -> PathBuf {
        match (self.cache.node(path), path.file_name()) {
            (Some(node), Some(name)) if node.is_link => self.real(paths::parent(path)).join(name),
            _ => self.real(path),
        }
    }

    /// What is at an absolute, normalized path.
    pub fn node(&self, path: &Path) -> Option<Node> {
        let node = self.cache.node(path).or_else(|| self.unsaved_node(path))?;
        let is_hidden =
            !self.overlay.is_empty() && matches!(self.overlay.get(&*node.real), Some(None));
        reads::note(|| {
            node.real
                .as_os_str()
                .as_encoded_bytes()
                .ends_with(b".md")
                .then(|| Read::File(node.real.clone()))
        });
        if is_hidden {
            return None;
        }
        Some(node)
    }

    fn unsaved_node(&self, path: &Path) -> Option<Node> {
        if self.unsaved.is_empty() {
            return None;
        }
        let real = self.real(path);
        let unsaved = self
            .unsaved
            .iter()
            .find(|unsaved| paths::contains(&real, unsaved))?;
        let kind = if *unsaved == real {
            NodeKind::File
        } else {
            NodeKind::Folder
        };
        Some(Node::new(&real, kind))
    }

    pub fn file(&self, path: &Path) -> Option<Node> {
        self.node(path).filter(|node| node.kind == NodeKind::File)
    }

    pub fn folder(&self, path: &Path) -> Option<Node> {
        self.node(path).filter(|node| node.kind == NodeKind::Folder)
    }

    /// Whether a regular file is at this very path, and not behind a link.
    pub fn has_real_file(&self, path: &Path) -> bool {
        self.file(path).is_some_and(|node| *node.real == *path)
    }

    /// Whether a file or a folder is there.
    pub fn exists(&self, path: &Path) -> bool {
        self.node(path)
            .is_some_and(|node| node.kind != NodeKind::Dangling)
    }

    /// The sorted names in a folder.
    pub fn list(&self, folder: &Path) -> Arc<[String]> {
        let Some(folder) = self.folder(folder) else {
            return Arc::default();
        };
        let on_disk = self.cache.list(&folder.real);
        let child = |path: &PathBuf| {
            Some(
                paths::below(&folder.real, path)?
                    .split('/')
                    .next()?
                    .to_owned(),
            )
        };
        let mut names: Vec<String> = self.unsaved.iter().filter_map(child).collect();
        if names.is_empty() {
            return on_disk;
        }
        names.extend_from_slice(&on_disk);
        names.sort_unstable();
        names.dedup();
        names.into()
    }

    /// Every path below a folder that is not a folder, in order.
    pub fn descendants(&self, folder: &Path) -> Vec<(PathBuf, Node)> {
        let mut found = Vec::new();
        let mut pending = vec![folder.to_path_buf()];
        while let Some(path) = pending.pop() {
            match self.node(&path) {
                Some(node) if node.kind != NodeKind::Folder => found.push((path, node)),
                // A link may lead to a whole disk, so only the folder that was asked for may be one.
                Some(node) if !node.is_link || path == folder => {
                    pending.extend(self.list(&path).iter().rev().map(|name| path.join(name)));
                }
                _ => {}
            }
        }
        found
    }

    pub fn read(&self, node: &Node) -> Result<Arc<Source>, Unreadable> {
        match self.overlay.get(&*node.real) {
            Some(Some(source)) if source.text.len() as u64 > MAX_FILE_BYTES => {
                Err(Unreadable::TooLarge)
            }
            Some(Some(source)) => Ok(source.clone()),
            _ if node.kind == NodeKind::File => self.cache.read(node),
            _ => Err(Unreadable::Failed(std::io::ErrorKind::InvalidInput)),
        }
    }

    /// The text of a regular file that can be read.
    pub fn source(&self, path: &Path) -> Option<Arc<Source>> {
        self.read(&self.file(path)?).ok()
    }

    /// Without `core.symlinks`, git writes a link as a file that holds only its target.
    pub fn holds_only_path(&self, path: &Path) -> bool {
        let Some(source) = self
            .source(path)
            .filter(|source| source.text.len() <= PATH_BYTES)
        else {
            return false;
        };
        let target = source.text.trim_end();
        if target.contains(['\n', '\r']) || !target.contains(['/', '.']) || target.starts_with('/')
        {
            return false;
        }
        (target.starts_with("../") && !target.contains(' '))
            || self.exists(&paths::join(paths::parent(path), target))
    }
}
