//! An open buffer, and what the disk says of its file.

use std::path::Path;
use std::sync::Arc;

use super::state::Revision;
use crate::files::{FileCache, NodeKind, Tree};
use crate::syntax::Source;

#[derive(Clone)]
pub struct Buffer {
    pub source: Arc<Source>,
    pub version: i32,
    pub edited: Revision,
    /// Its file has existed since it was opened. That tells a deleted file from a new one that is not yet saved.
    pub was_on_disk: bool,
    pub location: Arc<Location>,
}

/// Where a buffer belongs. It is worked out when the disk or the folders change, and not for each keystroke.
pub struct Location {
    pub real: Box<Path>,
    pub root: Box<Path>,
    /// The buffer is a reason to index its root.
    pub is_in_project: bool,
}

impl Buffer {
    /// Lays the text over the tree, and returns whether that changed it.
    ///
    /// A buffer with the saved text is left out, so that open documents cost nothing until they are edited.
    pub fn lay_over(&self, tree: &mut Tree, name: &Path) -> bool {
        let is_deleted = self.was_on_disk && !is_on_disk(&tree.cache, name);
        let has_same_text =
            |it: Arc<Source>| it.text == self.source.text && it.is_lossless && !it.is_utf16();
        if is_deleted || tree.source(name).is_some_and(has_same_text) {
            return false;
        }
        tree.lay_over(name, Some(self.source.clone()));
        true
    }
}

pub fn is_on_disk(disk: &FileCache, name: &Path) -> bool {
    disk.node(name)
        .is_some_and(|node| node.kind == NodeKind::File)
}
