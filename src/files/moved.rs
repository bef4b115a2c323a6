//! The files as they would be after some moves. Nothing is moved: each path is looked up where it is now.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{FileCache, Files, Moves, Node, NodeKind, Unreadable, paths};
use crate::syntax::Source;

#[derive(Clone)]
pub struct MovedFiles {
    pub unmoved: Arc<FileCache>,
    pub moves: Moves,
}

impl Files for MovedFiles {
    fn entry(&self, real: &Path) -> Option<Node> {
        let Some(node) = self.unmoved.node(&self.moves.origin_of(real)?) else {
            // A move creates the folders on its way.
            let is_on_way = self
                .moves
                .iter()
                .any(|(_, to)| paths::contains(real, paths::parent(to)));
            return is_on_way.then(|| Node::new(real, NodeKind::Folder));
        };
        // A link is followed anew, since a move can break it or give it another meaning.
        Some(if node.is_link {
            Node::new(real, NodeKind::Dangling)
        } else {
            Node {
                real: real.into(),
                ..node
            }
        })
    }

    fn link_target(&self, link: &Path) -> Option<PathBuf> {
        self.unmoved.read_link(&self.moves.origin_of(link)?)
    }

    fn list(&self, folder: &Path) -> Arc<[String]> {
        let mut names = self
            .moves
            .origin_of(folder)
            .map_or_else(Vec::new, |origin| self.unmoved.list(&origin).to_vec());
        names.retain(|name| self.moves.origin_of(&folder.join(name)).is_some());
        for way in self
            .moves
            .iter()
            .filter_map(|(_, to)| paths::below(folder, to))
        {
            names.extend(
                way.split('/')
                    .take(1)
                    .filter(|name| !name.is_empty())
                    .map(str::to_owned),
            );
        }
        names.sort_unstable();
        names.dedup();
        names.into()
    }

    fn read(&self, file: &Node) -> Result<Arc<Source>, Unreadable> {
        let origin = self
            .moves
            .origin_of(&file.real)
            .ok_or(Unreadable::Failed(std::io::ErrorKind::NotFound))?;
        self.unmoved.read(&Node {
            real: origin.into(),
            ..file.clone()
        })
    }
}
