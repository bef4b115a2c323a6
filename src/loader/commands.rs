//! Where the script or the target that a command runs is defined.

use std::path::{Path, PathBuf};

use super::document::Document;
use crate::syntax::Span;
use crate::syntax::names::commands::Command;
use crate::workspace::paths;
use crate::workspace::project::Project;

/// Of a manifest and the files that it includes, so many are read.
const MOST_INCLUDES: usize = 100;

impl Document<'_> {
    /// In the nearest manifest that has it, else in any. The latter needs the index.
    pub fn definitions_of(&self, command: &Command) -> Vec<(PathBuf, Span)> {
        let (project, file_names) = (self.project, command.manifest.file_names());
        if !command.picks_packages {
            let bases = self.folder().ancestors().take_while(|folder| project.contains(folder));
            let folders = bases.map(|base| paths::join(base, command.folder.as_deref().unwrap_or("")));
            let mut manifests = folders.flat_map(|folder| file_names.iter().map(move |name| folder.join(name)));
            if let Some(nearest) = manifests.find_map(|manifest| definition_in(project, &manifest, command)) {
                return vec![nearest];
            }
        }
        let Some(index) = project.index() else { return Vec::new() };
        let manifests = file_names.iter().flat_map(|name| index.files_named(name));
        let mut found: Vec<_> =
            manifests.filter_map(|path| definition_in(project, &paths::join(&project.root, &path), command)).collect();
        found.sort_by(|one, other| one.0.cmp(&other.0));
        found.dedup();
        found
    }
}

fn definition_in(project: &Project, manifest: &Path, command: &Command) -> Option<(PathBuf, Span)> {
    let mut files = vec![manifest.to_path_buf()];
    for next in 0..MOST_INCLUDES {
        let file = files.get(next)?.clone();
        if !project.contains(&project.tree.real(&file)) {
            continue;
        }
        let Some(defined) = project.tree.source(&file).and_then(|it| command.manifest.parse(&it.text)) else {
            continue;
        };
        if let Some(span) = defined.find(&command.reference.path) {
            return Some((file, span.clone()));
        }
        let folder = if command.manifest.includes_from_first_file() { manifest } else { &file };
        files.extend(defined.includes.iter().map(|include| paths::join(paths::parent(folder), include)));
    }
    None
}
