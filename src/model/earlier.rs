//! The model of a project at a git revision, and which of its files today's came from.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::Model;
use crate::git::history::History;
use crate::project::Project;
use crate::project::revision::GitRevision;

pub struct EarlierModel {
    pub model: Model,
    pub revision: Arc<GitRevision>,
}

impl EarlierModel {
    /// At the `head` of the history. The project must have its index.
    pub fn at(present: &Project, history: &Arc<History>) -> EarlierModel {
        let revision = Arc::new(GitRevision::new(present.clone(), history.clone()));
        EarlierModel {
            model: Model::whole(Project::at(&revision)),
            revision,
        }
    }

    /// For those of today's `files` that were renamed, or split off from another document, where their text was.
    pub fn origins(&self, files: &[&Path]) -> FxHashMap<PathBuf, PathBuf> {
        if files.is_empty() {
            return FxHashMap::default();
        }
        let mut candidates = self.model.document_paths();
        candidates.retain(|path| !files.contains(&path.as_path()) && self.has_changed(path));
        self.revision.origins(files, &candidates)
    }

    fn has_changed(&self, path: &Path) -> bool {
        let earlier = &self.model.project().tree;
        let today = &self.revision.present.tree;
        if !today.has_real_file(path) {
            return true;
        }
        earlier
            .source(path)
            .zip(today.source(path))
            .is_some_and(|(old, new)| !Arc::ptr_eq(&old, &new))
    }
}
