//! The index as it would be after some moves, without a walk.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;

use super::Folder;
use super::walk::is_claude_name;
use crate::files::{Moves, paths};
use crate::project::Index;

#[derive(Default)]
struct FolderNames {
    files: BTreeSet<String>,
    claude_names: BTreeSet<String>,
}

impl Index {
    /// What moves is taken to stay in git's sight.
    pub fn after(&self, root: &Path, moves: &Moves) -> Index {
        let mut folders = Vec::new();
        let mut changed = BTreeMap::<String, FolderNames>::new();
        for folder in &self.folders {
            let path = paths::join(root, &folder.path);
            let is_affected = moves
                .iter()
                .any(|(from, to)| paths::parent(from) == path || paths::contains(&path, to));
            if !is_affected && !moves.takes(&path) {
                folders.push(folder.clone());
                continue;
            }
            if let Some(place) = paths::below(root, &moves.place_of(&path)) {
                add_folder(&mut changed, &place);
            }
            let names = folder
                .files()
                .map(|name| (name, true))
                .chain(folder.claude_names().map(|name| (name, false)));
            for (name, is_file) in names {
                let place = moves.place_of(&path.join(name));
                let Some(parent) = paths::below(root, paths::parent(&place)) else {
                    continue;
                };
                add_name(
                    add_folder(&mut changed, &parent),
                    paths::name(&place),
                    is_file,
                );
            }
        }
        let joined = |names: BTreeSet<String>| {
            names
                .into_iter()
                .map(|name| name + "/")
                .collect::<String>()
                .into()
        };
        for (path, names) in changed {
            let files = joined(names.files);
            let claude_names = joined(names.claude_names);
            folders.push(Arc::new(Folder {
                path: path.into(),
                files,
                claude_names,
                ..Folder::default()
            }));
        }
        folders.sort_by(|one, other| one.path.split('/').cmp(other.path.split('/')));
        Index::new(folders, self.tracked.clone())
    }
}

/// Adds the folders above it too.
fn add_folder<'a>(
    folders: &'a mut BTreeMap<String, FolderNames>,
    path: &str,
) -> &'a mut FolderNames {
    if !path.is_empty() && !folders.contains_key(path) {
        let (parent, name) = path.rsplit_once('/').unwrap_or(("", path));
        add_name(add_folder(folders, parent), name, false);
    }
    folders.entry(path.to_owned()).or_default()
}

fn add_name(names: &mut FolderNames, name: &str, is_file: bool) {
    if is_file {
        names.files.insert(name.to_owned());
    }
    if is_claude_name(name) {
        names.claude_names.insert(name.to_owned());
    }
}
