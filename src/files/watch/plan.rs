//! The choice of what to watch, for each kind of system. Nothing here touches the disk.

use std::path::Path;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use crate::files::paths::{self, Key};

/// What a system's watches can cover.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WatchReach {
    /// inotify.
    FoldersOnly,
    /// Windows.
    FoldersOrTrees,
    /// FSEvents. A watch on a folder above the project would wake us for every write below that folder.
    TreesOnly,
}

impl WatchReach {
    pub const HERE: WatchReach = if cfg!(target_os = "linux") {
        WatchReach::FoldersOnly
    } else if cfg!(target_os = "macos") {
        WatchReach::TreesOnly
    } else {
        WatchReach::FoldersOrTrees
    };
}

/// What one watch covers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Depth {
    Folder,
    Tree,
}

/// Some watches, by their real paths.
#[derive(Default)]
pub struct Watches {
    folders: FxHashSet<Key>,
    /// There are few.
    trees: Vec<Key>,
}

impl Watches {
    pub fn insert(&mut self, folder: Key, depth: Depth) {
        match depth {
            Depth::Folder => drop(self.folders.insert(folder)),
            Depth::Tree => self.trees.push(folder),
        }
    }

    pub fn remove(&mut self, folder: &Key) {
        self.folders.remove(folder);
        self.trees.retain(|tree| tree != folder);
    }

    pub fn iter(&self) -> impl Iterator<Item = (&Key, Depth)> {
        self.trees
            .iter()
            .map(|it| (it, Depth::Tree))
            .chain(self.folders.iter().map(|it| (it, Depth::Folder)))
    }

    pub fn len(&self) -> usize {
        self.folders.len() + self.trees.len()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Of the watch on this very folder.
    pub fn depth_at(&self, folder: &Key) -> Option<Depth> {
        if self.trees.contains(folder) {
            return Some(Depth::Tree);
        }
        self.folders.contains(folder).then_some(Depth::Folder)
    }

    /// Whether a change in this folder is reported.
    pub fn covers(&self, folder: &Path) -> bool {
        self.folders.contains(folder.as_os_str()) || self.covers_all_below(folder)
    }

    pub fn covers_all_below(&self, folder: &Path) -> bool {
        self.trees
            .iter()
            .any(|tree| paths::contains(&tree.0, folder))
    }
}

/// The real folders that are worth a watch on all that is below them.
pub struct Trees<'a> {
    pub roots: &'a [&'a Path],
    /// Small ones that hold instructions or git's index, such as `~/.claude`.
    pub others: &'a [&'a Path],
}

#[derive(Default)]
pub struct WatchPlan {
    pub watches: Watches,
    /// The limit leaves a folder without a watch.
    pub is_over_limit: bool,
    /// A folder gets no watch because that would cover too much.
    pub skips_outer_folders: bool,
}

impl WatchPlan {
    /// `folders` are all in which a change matters, the most important first.
    pub fn new(
        reach: WatchReach,
        limit: usize,
        trees: &Trees<'_>,
        folders: impl Iterator<Item = Arc<Path>>,
    ) -> WatchPlan {
        let trees = trees
            .to_watch(reach)
            .into_iter()
            .map(|tree| (Arc::from(tree), Depth::Tree));
        let mut plan = WatchPlan::default();
        for (folder, depth) in trees.chain(folders.map(|folder| (folder, Depth::Folder))) {
            if plan.watches.covers(&folder) {
                continue;
            }
            if plan.watches.len() == limit {
                plan.is_over_limit = true;
                break;
            }
            if depth == Depth::Folder && reach == WatchReach::TreesOnly {
                plan.skips_outer_folders = true;
                continue;
            }
            plan.watches.insert(Key(folder), depth);
        }
        plan
    }
}

impl Trees<'_> {
    /// Of roots that are nested, the outer comes first.
    fn to_watch(&self, reach: WatchReach) -> Vec<&Path> {
        if reach == WatchReach::FoldersOnly {
            return Vec::new();
        }
        let mut trees = self.roots.to_vec();
        trees.sort();
        if reach == WatchReach::TreesOnly {
            let is_above_root =
                |other: &Path| self.roots.iter().any(|root| paths::contains(other, root));
            trees.extend(
                self.others
                    .iter()
                    .copied()
                    .filter(|other| !is_above_root(other)),
            );
        }
        trees
    }
}

#[cfg(test)]
mod tests {
    use std::path::PathBuf;

    use super::*;

    const FOLDERS: &str =
        "/ /me /me/.claude /me/.claude/rules /me/notes /me/shop /me/shop/api /me/shop/lib";

    fn paths_in(text: &str) -> Vec<PathBuf> {
        text.split_whitespace()
            .map(|it| paths::normalize(Path::new(it)))
            .collect()
    }

    fn plan(reach: WatchReach, limit: usize, others: &str) -> WatchPlan {
        let roots = paths_in("/me/shop/lib /me/shop");
        let others = paths_in(others);
        let [roots, others] =
            [&roots, &others].map(|all| Vec::from_iter(all.iter().map(PathBuf::as_path)));
        WatchPlan::new(
            reach,
            limit,
            &Trees {
                roots: &roots,
                others: &others,
            },
            paths_in(FOLDERS).into_iter().map(Arc::from),
        )
    }

    fn shown(plan: &WatchPlan) -> String {
        let show = |(folder, depth): (&Key, Depth)| {
            paths::slashed(&folder.0) + if depth == Depth::Tree { "/**" } else { "" }
        };
        let mut watches: Vec<String> = plan.watches.iter().map(show).collect();
        watches.sort();
        watches.join(" ")
    }

    fn uncovered(plan: &WatchPlan) -> Vec<PathBuf> {
        paths_in(FOLDERS)
            .into_iter()
            .filter(|folder| !plan.watches.covers(folder))
            .collect()
    }

    #[test]
    fn linux_watches_each_folder() {
        let plan = plan(WatchReach::FoldersOnly, 8, "/me/.claude");
        assert_eq!(
            (
                shown(&plan).as_str(),
                plan.is_over_limit,
                plan.skips_outer_folders
            ),
            (FOLDERS, false, false)
        );
    }

    #[test]
    fn windows_watches_a_root_whole_and_other_folders_singly() {
        let plan = plan(WatchReach::FoldersOrTrees, 8, "/me/.claude");
        assert_eq!(
            shown(&plan),
            "/ /me /me/.claude /me/.claude/rules /me/notes /me/shop/**"
        );
        assert!(uncovered(&plan).is_empty() && !plan.is_over_limit && !plan.skips_outer_folders);
    }

    #[test]
    fn macos_watches_nothing_above_a_root() {
        let plan = plan(WatchReach::TreesOnly, 8, "/ /me /me/.claude /me/shop/.git");
        assert_eq!(shown(&plan), "/me/.claude/** /me/shop/**");
        assert_eq!(uncovered(&plan), paths_in("/ /me /me/notes"));
        assert!(plan.skips_outer_folders && !plan.is_over_limit);
    }

    #[test]
    fn a_watch_on_a_folder_hides_no_gap_below_it() {
        let plan = plan(WatchReach::FoldersOrTrees, 3, "");
        assert_eq!(
            (shown(&plan).as_str(), plan.is_over_limit),
            ("/ /me /me/shop/**", true)
        );
        assert_eq!(
            uncovered(&plan),
            paths_in("/me/.claude /me/.claude/rules /me/notes")
        );
    }

    #[test]
    fn no_watch_at_all() {
        for reach in [
            WatchReach::FoldersOnly,
            WatchReach::FoldersOrTrees,
            WatchReach::TreesOnly,
        ] {
            let plan = plan(reach, 0, "/me/.claude");
            assert!(plan.watches.is_empty() && plan.is_over_limit);
        }
    }
}
