//! The session at the start of a refresh, which then runs without the lock.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::buffer::Buffer;
use super::state::{Revision, State};
use crate::files::{Tree, paths};
use crate::{git, project};

pub struct Snapshot {
    pub revision: Revision,
    pub tree: Tree,
    pub buffers: BTreeMap<PathBuf, Buffer>,
    /// The projects that get an index.
    pub roots: BTreeSet<PathBuf>,
    pub edited_since_model: BTreeSet<PathBuf>,
}

impl Snapshot {
    pub fn of(state: &State) -> Snapshot {
        let tree = state.tree.clone();
        let folders = state
            .folders
            .iter()
            .filter(|folder| tree.folder(folder).is_some());
        let of_folders = folders.map(|folder| project::root_of(&tree, folder, &state.folders));
        let in_projects = state
            .buffers
            .values()
            .map(|buffer| &buffer.location)
            .filter(|it| it.is_in_project);
        let mut of_buffers: Vec<&Path> = in_projects.map(|location| &*location.root).collect();
        of_buffers.dedup();
        let roots = of_folders.chain(of_buffers.into_iter().map(Path::to_path_buf));
        let roots = roots.filter(|root| may_be_walked(state, root)).collect();
        let buffers = state.buffers.clone();
        let edited_since_model = state.edited_since_model.clone();
        Snapshot {
            revision: state.revision,
            tree,
            buffers,
            roots,
            edited_since_model,
        }
    }

    /// `None` if the buffer is not open.
    pub fn last_edit(&self, name: &Path) -> Option<Revision> {
        self.buffers.get(name).map(|buffer| buffer.edited)
    }
}

/// The home folder is no project, even as a repository of dotfiles. One above it is a project only as a repository.
fn may_be_walked(state: &State, root: &Path) -> bool {
    let tree = &state.tree;
    if state.environment.is_personal(tree, root) {
        return false;
    }
    let Some(home) = state.environment.home.as_ref().map(|home| tree.real(home)) else {
        return true;
    };
    root != home && (!paths::contains(root, &home) || tree.exists(&root.join(git::DOT_GIT)))
}
