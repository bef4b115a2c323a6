//! Lists the files of a project that may be documents.

use std::path::{Path, PathBuf};

use crate::files::paths;
use crate::model::{Model, Visit};
use crate::project::config;
use crate::release::{
    AGENT_MEMORY, DOT_CLAUDE, LOCAL_SETTINGS, MANIFEST, MARKETPLACE, PLUGIN_FOLDER, SETTINGS,
};

impl Model {
    /// Every path that may have a kind, sorted. The user's own are among them if the environment reaches them.
    pub fn document_paths(&self) -> Vec<PathBuf> {
        let project = self.project();
        let mut found = Vec::new();
        for visit in self
            .visits
            .iter()
            .filter(|visit| visit.loads() || visit.via.is_none())
        {
            found.push(visit.real.to_path_buf());
            if visit.via.is_none() && visit.path != visit.real {
                found.push(self.link_of(visit));
            }
        }
        for folder in self.claude_folders() {
            found.extend([SETTINGS, LOCAL_SETTINGS].map(|name| folder.join(name)));
            let memories = AGENT_MEMORY
                .iter()
                .map(|name| folder.join(name))
                .filter(|it| self.is_ours(&project.tree.real(it)));
            found.extend(
                memories
                    .flat_map(|memory| project.tree.descendants(&memory))
                    .map(|(path, _)| path),
            );
        }
        found.extend(self.offer_paths());
        let described = self
            .nested()
            .map(|(folder, _)| folder)
            .chain([&*project.root])
            .map(|it| it.join(PLUGIN_FOLDER));
        let descriptions = described
            .filter(|it| project.tree.exists(it))
            .flat_map(|it| [it.join(MANIFEST), it.join(MARKETPLACE)]);
        found
            .extend(descriptions.chain(self.plugins().iter().flat_map(|it| it.hook_files.clone())));
        if let Some(memory_folder) = &self.loader.settings.memory_folder {
            found.extend(self.children(&project.tree.real(memory_folder)));
        }
        found.push(project.root.join(config::FILE_NAME));
        paths::sort_distinct(&mut found);
        found.retain(|path| self.is_ours(path));
        found
    }

    /// The real paths of the `.claude` folders that are ours.
    pub fn claude_folders(&self) -> Vec<PathBuf> {
        let project = self.project();
        let indexed = project.index().into_iter().flat_map(|index| &index.folders);
        let owners = indexed.filter(|folder| folder.claude_names().any(|name| name == DOT_CLAUDE));
        let of_project = owners.map(|folder| {
            project
                .tree
                .real(&paths::join(&project.root, &folder.path_of(DOT_CLAUDE)))
        });
        self.user_folder()
            .into_iter()
            .chain(of_project)
            .filter(|folder| self.is_ours(folder))
            .collect()
    }

    /// The name of a linked file, in its real folder where that is ours.
    pub fn link_of(&self, visit: &Visit) -> PathBuf {
        let link = self
            .project()
            .tree
            .real(paths::parent(&visit.path))
            .join(paths::name(&visit.path));
        if self.is_ours(&link) {
            link
        } else {
            visit.path.to_path_buf()
        }
    }

    pub fn children(&self, folder: &Path) -> Vec<PathBuf> {
        self.project()
            .tree
            .list(folder)
            .iter()
            .map(|name| folder.join(name))
            .collect()
    }
}
