//! What git makes of a project's path: tracked, ignored, left out of the checkout, or in a submodule.

use std::path::Path;
use std::sync::Arc;

use gix::objs::tree::EntryKind;

use super::{Index, Project};
use crate::files::{Node, Tree, paths};
use crate::git::ignore::Ignores;
use crate::git::work_tree::WorkTree;
use crate::git::{self, configuration};
use crate::syntax::Source;

impl Project {
    /// What the walk leaves out beside the project's own rules. A result that must not depend on who asks goes
    /// without the global file.
    pub fn outer_ignores(&self) -> Ignores {
        self.ignores_with(
            self.environment
                .personal
                .as_ref()
                .and(self.environment.global_git_excludes.as_deref()),
        )
    }

    fn ignores_with(&self, global: Option<&Path>) -> Ignores {
        let mut ignores = Ignores::default();
        for file in git::outer_ignore_files(&self.tree, &self.root, global) {
            self.add_ignore_file(&mut ignores, "", self.tree.file(&file));
        }
        ignores
    }

    pub fn outer_ignore_texts(&self) -> Vec<String> {
        let tree = git::outer_ignore_files(
            &self.tree,
            &self.root,
            self.environment.global_git_excludes.as_deref(),
        );
        tree.iter()
            .filter_map(|file| Some(self.tree.source(file)?.text.clone()))
            .collect()
    }

    fn add_ignore_file(&self, ignores: &mut Ignores, folder: &str, file: Option<Node>) {
        if let Some(rules) = file.and_then(|file| git::ignore::read(&self.tree, &file)) {
            ignores.add(folder, rules);
        }
    }

    /// Whether git ignores the path, which need not exist. What it tracks, it does not ignore.
    pub fn is_ignored(&self, path: &Path, is_folder: bool) -> bool {
        self.matches_ignore_rules(path, is_folder) && !self.is_tracked(path)
    }

    /// Whether git tracks this file, or a file in this folder. The first call reads git's index.
    pub fn is_tracked(&self, path: &Path) -> bool {
        if let Some(revision) = &self.revision {
            return revision.tracks(path);
        }
        paths::below(&self.root, path)
            .is_some_and(|it| self.tracked.contains(&self.tree, &self.root, &it))
    }

    pub fn is_tracked_without_execute_bit(&self, path: &Path) -> bool {
        if let Some(revision) = &self.revision {
            return revision
                .committed(path)
                .is_some_and(|entry| entry.kind == EntryKind::Blob);
        }
        let Some(relative) = paths::below(&self.root, path) else {
            return false;
        };
        self.is_tracked(path)
            && !self
                .tracked
                .is_executable(&self.tree, &self.root, &relative)
    }

    /// Whether git has a link here, and has checked it out as a file that holds the target's name. It would commit any
    /// other text as the link's target.
    pub fn is_link_as_text(&self, path: &Path) -> bool {
        let Some(relative) = paths::below(&self.root, path) else {
            return false;
        };
        // Most files have several lines, which spares us git's index.
        let is_one_line = |source: Arc<Source>| source.text.lines().count() == 1;
        self.tree.has_real_file(path)
            && self.tree.source(path).is_some_and(is_one_line)
            && self.tracked.is_link(&self.tree, &self.root, &relative)
    }

    /// Whether a sparse checkout leaves out this file, or a file in this folder.
    pub fn is_left_out(&self, path: &Path) -> bool {
        if let Some(revision) = &self.revision {
            return revision.hides(path);
        }
        paths::below(&self.root, path)
            .is_some_and(|it| self.tracked.leaves_out(&self.tree, &self.root, &it))
    }

    /// Whether anything is at a path from the root, be it a link to nothing, or what a sparse checkout leaves out.
    pub fn has_path(&self, path: &str) -> bool {
        let path = paths::join(&self.root, path);
        self.tree.node(&path).is_some() || self.is_left_out(&path)
    }

    /// Whether git has written its index since a walk read it.
    pub fn has_tracking_changed(&self, walked: &Index) -> bool {
        !walked.tracked.is_current(&self.tree, &self.root)
    }

    /// Whether an ignore rule covers the path or a folder above it, tracked or not.
    pub fn matches_ignore_rules(&self, path: &Path, is_folder: bool) -> bool {
        self.matches(
            self.ignores_with(self.environment.global_git_excludes.as_deref()),
            path,
            &[is_folder],
        )
    }

    /// Whether a rule that every clone has covers it, as a file or as a folder.
    pub fn matches_shared_ignore_rules(&self, path: &Path) -> bool {
        self.matches(Ignores::default(), path, &[false, true])
    }

    /// Whether the walk would pass over a new file or folder at this path.
    pub fn is_outside_walk(&self, path: &Path) -> bool {
        self.matches(self.outer_ignores(), path, &[false, true]) || self.is_in_submodule(path)
    }

    fn matches(&self, mut ignores: Ignores, path: &Path, may_be_folder: &[bool]) -> bool {
        let Some(relative) = paths::below(&self.root, path).filter(|it| !it.is_empty()) else {
            return false;
        };
        let mut folder = "";
        let mut is_there = true;
        relative
            .match_indices('/')
            .map(|(at, _)| at)
            .chain([relative.len()])
            .any(|end| {
                if is_there {
                    let place = paths::join(&self.root, folder);
                    is_there = self.tree.exists(&place);
                    self.add_ignore_file(
                        &mut ignores,
                        folder,
                        git::ignore::file_in(&self.tree, &place),
                    );
                }
                folder = &relative[..end];
                if end < relative.len() {
                    return ignores.ignores(folder, true);
                }
                may_be_folder
                    .iter()
                    .any(|&is_folder| ignores.ignores(folder, is_folder))
            })
    }

    /// Whether the path is in a submodule, checked out or not, or in a nested repository.
    pub fn is_in_submodule(&self, path: &Path) -> bool {
        let mut folders = path
            .ancestors()
            .take_while(|it| **it != *self.root && self.contains(it));
        self.is_in_absent_submodule(path)
            || folders.any(|folder| self.tree.exists(&folder.join(git::DOT_GIT)))
    }

    /// Whether the path is in a submodule that is not checked out, be it one of another submodule.
    fn is_in_absent_submodule(&self, path: &Path) -> bool {
        path.ancestors()
            .skip(1)
            .take_while(|it| self.contains(it))
            .any(|owner| {
                let modules = self.tree.source(&owner.join(".gitmodules"));
                let mut folders = modules
                    .iter()
                    .flat_map(|file| configuration::submodules(file))
                    .map(|name| paths::join(owner, name));
                folders.any(|folder| {
                    paths::contains(&folder, path) && !self.tree.exists(&folder.join(git::DOT_GIT))
                })
            })
    }

    /// Whether the path may well be missing in one checkout and present in another.
    pub fn is_absent_on_purpose(&self, path: &Path) -> bool {
        let matches_rules = self.matches_shared_ignore_rules(path);
        // An answer that does not wait for the walk does not wait for git's index either.
        let is_ignored = matches_rules && (self.index.is_none() || !self.is_tracked(path));
        is_ignored || self.is_in_absent_submodule(path) || self.is_left_out(path)
    }
}

impl WorkTree for Project {
    fn root(&self) -> &Path {
        &self.root
    }

    fn tree(&self) -> &Tree {
        &self.tree
    }

    fn has_path(&self, path: &str) -> bool {
        Project::has_path(self, path)
    }

    fn is_ignored(&self, path: &Path, is_folder: bool) -> bool {
        Project::is_ignored(self, path, is_folder)
    }

    fn matches_ignore_rules(&self, path: &Path, is_folder: bool) -> bool {
        Project::matches_ignore_rules(self, path, is_folder)
    }

    fn is_walked(&self) -> bool {
        self.index().is_some()
    }

    fn walked_files(&self) -> Box<dyn Iterator<Item = String> + '_> {
        let folders = self.index().into_iter().flat_map(|index| &index.folders);
        Box::new(folders.flat_map(|folder| folder.files().map(|name| folder.path_of(name))))
    }
}
