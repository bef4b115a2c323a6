//! The plugins that a project holds for others to install.

use std::path::Path;

use super::{ListedIn, Plugin, manifest_of};
use crate::files::paths;
use crate::project::Project;
use crate::release::{DOT_CLAUDE, MARKETPLACE, PLUGIN_FOLDER};
use crate::syntax::plugins::{self, PluginPart};

impl Plugin {
    /// Those that the manifests and marketplaces of these folders describe, as far as their own folders are wanted.
    pub(in crate::model) fn shipped(
        project: &Project,
        folders: &[&Path],
        is_wanted: impl Fn(&Path) -> bool,
    ) -> Vec<Plugin> {
        let tree = &project.tree;
        let folders = folders
            .iter()
            .filter(|folder| tree.folder(&folder.join(PLUGIN_FOLDER)).is_some());
        let folders: Vec<&Path> = folders.copied().collect();
        let mut found = Vec::new();
        for folder in &folders {
            let marketplace = &folder.join(PLUGIN_FOLDER).join(MARKETPLACE);
            let Some(source) = &tree.source(marketplace) else {
                continue;
            };
            for entry in source
                .plugin_file(PluginPart::Marketplace)
                .json
                .root
                .iter()
                .flat_map(plugins::entries)
            {
                let root = entry
                    .folder()
                    .map(|it| paths::join(folder, &it))
                    .filter(|it| is_wanted(it));
                if let Some(root) = root
                    .and_then(|it| tree.folder(&it))
                    .filter(|it| project.contains(&it.real))
                {
                    found.push(Plugin::read(
                        tree,
                        &root.real,
                        Some(ListedIn {
                            entry,
                            marketplace,
                            source,
                        }),
                    ));
                }
            }
        }
        let listed: rustc_hash::FxHashSet<_> = found.iter().map(|it| it.root.clone()).collect();
        let unlisted = folders
            .iter()
            .filter(|it| !listed.contains(**it) && tree.exists(&manifest_of(it)));
        // Installers put their copies into hidden folders.
        let is_hidden = |root: &Path| {
            project
                .show(root)
                .split('/')
                .any(|name| name.starts_with('.') && ![".", DOT_CLAUDE].contains(&name))
        };
        found.extend(
            unlisted
                .filter(|root| !is_hidden(root))
                .map(|root| Plugin::read(tree, root, None)),
        );
        found
    }
}
