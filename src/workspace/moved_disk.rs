//! The disk as it would be after some moves. Nothing is moved: each path is looked up where it is now.

use std::path::Path;
use std::sync::Arc;

use super::change::Moves;
use super::disk::{Disk, MAX_LINKS, Node, NodeKind, Stamp, Unreadable};
use super::paths;
use crate::syntax::Source;

pub(super) struct MovedDisk<'a> {
    pub disk: &'a Disk,
    pub moves: &'a Moves,
}

impl MovedDisk<'_> {
    pub fn node(&self, path: &Path) -> Option<Node> {
        if self.moves.0.is_empty() {
            return self.disk.node(path);
        }
        self.follow(path, &mut 0)
    }

    /// Links are followed anew, since a move can break one or give it another meaning.
    fn follow(&self, path: &Path, links: &mut usize) -> Option<Node> {
        let Some(name) = path.file_name() else { return self.disk.node(path) };
        let parent = self.follow(paths::parent(path), links).filter(|it| it.kind == NodeKind::Folder)?;
        let here = parent.real.join(name);
        let origin = self.moves.origin_of(&here)?;
        let Some(node) = self.disk.node(&origin) else { return self.new_folder(&here) };
        if !node.is_link {
            return Some(Node { real: self.moves.place_of(&node.real).into(), ..node });
        }
        *links += 1;
        if *links <= MAX_LINKS
            && let Ok(written) = std::fs::read_link(&origin)
            && let Some(target) = self.follow(&paths::normalize(&parent.real.join(written)), links)
            && target.kind != NodeKind::Dangling
        {
            return Some(Node { is_link: true, ..target });
        }
        Some(Node { real: here.into(), kind: NodeKind::Dangling, ..node })
    }

    /// A folder that a move would create on its way.
    fn new_folder(&self, path: &Path) -> Option<Node> {
        if !self.moves.iter().any(|(_, to)| paths::contains(path, paths::parent(to))) {
            return None;
        }
        let stamp = Stamp::default();
        Some(Node {
            real: path.into(),
            kind: NodeKind::Folder,
            is_link: false,
            is_miscased: false,
            lacks_execute_bit: false,
            stamp,
        })
    }

    pub fn list(&self, folder: &Path) -> Arc<[String]> {
        if self.moves.0.is_empty() {
            return self.disk.list(folder);
        }
        let mut names = self.moves.origin_of(folder).map_or_else(Vec::new, |origin| self.disk.list(&origin).to_vec());
        names.retain(|name| self.moves.origin_of(&folder.join(name)).is_some());
        for way in self.moves.iter().filter_map(|(_, to)| paths::below(folder, to)) {
            names.extend(way.split('/').take(1).filter(|name| !name.is_empty()).map(str::to_owned));
        }
        names.sort_unstable();
        names.dedup();
        names.into()
    }

    pub fn read(&self, node: &Node) -> Result<Arc<Source>, Unreadable> {
        if self.moves.0.is_empty() {
            return self.disk.read(node);
        }
        let origin = self.moves.origin_of(&node.real).ok_or(Unreadable::Failed(std::io::ErrorKind::NotFound))?;
        self.disk.read(&Node { real: origin.into(), ..node.clone() })
    }
}
