//! The session at the start of a refresh, which then runs without the lock.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::state::{Buffer, Revision, State};
use crate::workspace::tree::Tree;
use crate::workspace::{git, project, walk};

pub struct Snapshot {
    pub tree: Tree,
    pub buffers: BTreeMap<PathBuf, Buffer>,
    pub buffer_roots: BTreeMap<PathBuf, PathBuf>,
    /// The projects that get an index.
    pub roots: BTreeSet<PathBuf>,
    pub edited_since_model: BTreeSet<PathBuf>,
}

impl Snapshot {
    pub fn of(state: &State) -> Snapshot {
        let tree = state.tree.clone();
        let buffer_roots: BTreeMap<_, _> =
            state.buffers.keys().map(|name| (name.clone(), state.root_of(name))).collect();
        let folders = state.folders.iter().filter(|folder| tree.folder(folder).is_some());
        let of_folders = folders.map(|folder| project::root_of(&tree, folder, &state.folders));
        let of_buffers =
            buffer_roots.iter().filter(|(name, root)| is_project(state, name, root)).map(|(_, root)| root.clone());
        let roots = of_folders.chain(of_buffers).filter(|root| !state.environment.is_personal(&tree, root)).collect();
        let (buffers, edited_since_model) = (state.buffers.clone(), state.edited_since_model.clone());
        Snapshot { tree, buffers, buffer_roots, roots, edited_since_model }
    }

    /// `None` if the buffer is not open.
    pub fn last_edit(&self, name: &Path) -> Option<Revision> {
        self.buffers.get(name).map(|buffer| buffer.edited)
    }
}

/// A stray note must not set off a walk of the folder around it, and a home folder is no project.
fn is_project(state: &State, name: &Path, root: &Path) -> bool {
    let is_claudes =
        name.strip_prefix(root).is_ok_and(|it| it.iter().any(|name| walk::is_claude_name(&name.to_string_lossy())));
    state.tree.exists(&root.join(git::DOT_GIT)) || (is_claudes && state.environment.home.as_deref() != Some(root))
}
