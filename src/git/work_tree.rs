//! What history asks about the files of today.

use std::path::Path;

use crate::files::Tree;

pub trait WorkTree {
    fn root(&self) -> &Path;
    fn tree(&self) -> &Tree;
    /// Whether anything is at a path from the root.
    fn has_path(&self, path: &str) -> bool;
    fn is_ignored(&self, path: &Path, is_folder: bool) -> bool;
    fn matches_ignore_rules(&self, path: &Path, is_folder: bool) -> bool;
    fn is_walked(&self) -> bool;
    /// From the root. There are none until the walk is done.
    fn walked_files(&self) -> Box<dyn Iterator<Item = String> + '_>;
}
