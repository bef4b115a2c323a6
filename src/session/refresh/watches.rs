//! Which folders a refresh has watched.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{FEW_UNWATCHED, Refresher};
use crate::files::watch::Trees;
use crate::files::{FileCache, Tree, paths};
use crate::git;
use crate::session::Notice;
use crate::session::state::SessionEvent;

/// Folders get their watches level by level, down to this one.
const DEEPEST_SORTED: usize = 8;

impl Refresher<'_> {
    /// Whether the models have looked into a folder that has no watch. Each half-typed path is a new lookup.
    pub(super) fn has_looked_elsewhere(&mut self, cache: &FileCache) -> bool {
        let before = std::mem::replace(&mut self.watched_entries, cache.entry_count());
        before != self.watched_entries
            && !cache
                .consulted_folders()
                .iter()
                .all(|folder| self.watcher.watches().covers(&folder.0))
    }

    /// The folders that the models have looked into come first, then those of the indexes, from the top.
    pub(super) fn watch(&mut self, tree: &Tree) {
        let others = self.outer_folders(tree);
        let mut consulted: Vec<Arc<Path>> = tree
            .cache
            .consulted_folders()
            .into_iter()
            .map(|it| it.0)
            .collect();
        consulted.sort_unstable_by(|one, other| one.as_os_str().cmp(other.as_os_str()));
        consulted.sort_by_cached_key(|folder| folder.components().count());
        self.watched_entries = tree.cache.entry_count();
        let all = || {
            self.projects
                .iter()
                .flat_map(|(root, it)| it.index.folders.iter().map(move |it| (root, &it.path)))
        };
        let at_depth = |depth| {
            all().filter(move |(_, path)| path.matches('/').count().min(DEEPEST_SORTED) == depth)
        };
        let indexed = (0..=DEEPEST_SORTED)
            .flat_map(at_depth)
            .map(|(root, path)| paths::join(root, path).into());
        let roots: Vec<&Path> = self.projects.keys().map(PathBuf::as_path).collect();
        let trees = Trees {
            roots: &roots,
            others: &Vec::from_iter(others.iter().map(|it| &**it)),
        };
        self.newly_watched = self
            .watcher
            .watch_only(&trees, consulted.into_iter().chain(indexed));
        let polls_before_answers =
            self.watcher.has_gaps && all().count() < self.watcher.watches().len() + FEW_UNWATCHED;
        let has_new_watches = !self.newly_watched.is_empty();
        self.session.send(SessionEvent::WatchesChanged {
            has_new_watches,
            polls_before_answers,
        });
        if self.watcher.has_gaps {
            (self.session.notify)(Notice::Unwatched);
        }
    }

    /// The user's and the machine's instructions, and the repositories of worktrees.
    fn outer_folders(&self, tree: &Tree) -> Vec<Arc<Path>> {
        let environment = &self.session.environment;
        let personal = environment
            .personal
            .iter()
            .flat_map(|it| [it.config_folder.clone(), it.managed_folder.clone()]);
        let repositories = self
            .projects
            .keys()
            .map(|root| git::common_folder(tree, root));
        let folders = personal
            .chain(repositories)
            .filter_map(|folder| tree.folder(&folder))
            .map(|node| node.real);
        let home = environment.home.as_ref().map(|home| tree.real(home));
        folders
            .filter(|folder| {
                !home
                    .as_ref()
                    .is_some_and(|home| paths::contains(folder, home))
            })
            .collect()
    }
}
