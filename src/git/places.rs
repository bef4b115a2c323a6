//! The places that a repository's own files send `gix` to. It does not go through [`Disk`], so on Windows they are
//! looked at first: a folder from an archive can have any `.git`.
//!
//! [`Disk`]: crate::files::cache::Disk

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{DOT_GIT, common_folder, own_folder};
use crate::files::{NodeKind, Tree, paths};

/// Git follows five levels of alternates.
const MOST_OBJECT_FOLDERS: usize = 64;

/// Whether opening the repository could connect to a share that the user has not chosen.
pub fn may_lead_to_share(tree: &Tree, root: &Path) -> bool {
    // Not through the tree, which would then have these files watched.
    cfg!(windows)
        && !are_all(&Tree::new(Arc::new(tree.cache.renewed())), root, |path| {
            tree.cache.shares.allows(path)
        })
}

fn are_all(tree: &Tree, root: &Path, is_allowed: impl Fn(&Path) -> bool) -> bool {
    // The disk shows a link to a refused share as one that leads nowhere.
    let is_dead_link = |path: &Path| {
        tree.node(path)
            .is_some_and(|node| node.kind == NodeKind::Dangling)
    };
    let Some(places) = places(tree, root) else {
        return false;
    };
    places
        .iter()
        .all(|place| is_allowed(place) && !place.ancestors().any(is_dead_link))
}

/// `None` if they cannot all be told.
fn places(tree: &Tree, root: &Path) -> Option<Vec<PathBuf>> {
    let own = own_folder(tree, root);
    let common = common_folder(tree, root);
    let mut places = vec![root.join(DOT_GIT), own.clone(), common.clone()];
    places.extend(super::follow_pointer(tree, &own.join("gitdir"), ""));
    for config in [common.join("config"), own.join("config.worktree")] {
        let Some(source) = tree.source(&config) else {
            continue;
        };
        let work_trees = source
            .text
            .parse::<gix::config::File>()
            .ok()?
            .strings("core.worktree");
        places.extend(
            work_trees
                .iter()
                .flatten()
                .map(|it| paths::join(&own, &it.to_string())),
        );
    }
    let objects = object_folders(tree, &common.join("objects"))?;
    for folder in objects.iter().chain([&own, &common]) {
        places.extend(tree.list(folder).iter().map(|name| folder.join(name)));
    }
    places.extend(
        objects
            .iter()
            .map(|folder| paths::join(folder, "info/alternates")),
    );
    Some(places)
}

fn object_folders(tree: &Tree, first: &Path) -> Option<Vec<PathBuf>> {
    let mut found = Vec::new();
    let mut pending = vec![first.to_path_buf()];
    while let Some(folder) = pending.pop() {
        if found.len() == MOST_OBJECT_FOLDERS {
            return None;
        }
        if let Some(file) = tree.file(&paths::join(&folder, "info/alternates")) {
            let alternates =
                gix::odb::alternate::parse(tree.read(&file).ok()?.text.as_bytes()).ok()?;
            // `gix` reads a relative one from the first folder.
            pending.extend(
                alternates
                    .iter()
                    .map(|it| paths::normalize(&first.join(it))),
            );
        }
        found.push(folder);
    }
    Some(found)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixture::Fixture;

    /// A folder named `far` stands for a share.
    fn stays_near(files: &str) -> bool {
        let fixture = Fixture::new(files);
        let project = fixture.model.project();
        are_all(&project.tree, &project.root.join("a"), |path| {
            !path.iter().any(|name| name == "far")
        })
    }

    #[test]
    fn each_pointer_is_followed() {
        for files in [
            "//- a/.git\ngitdir: ../PLACE\n",
            "//- a/.git\ngitdir: ../own\n//- own/commondir\n../PLACE\n",
            "//- a/.git\ngitdir: ../own\n//- own/gitdir\n../PLACE/.git\n",
            "//- a/.git/config\n[core]\nWorkTree = \"../PLACE\"\n",
            "//- a/.git/config.worktree\n[core]\nworktree = ../PLACE\n",
            "//- a/.git/objects/info/alternates\n../one\n//- a/.git/one/info/alternates\n# Note\n../PLACE\n",
        ] {
            assert_eq!(
                ["near", "far"].map(|it| stays_near(&files.replace("PLACE", it))),
                [true, false],
                "{files}"
            );
        }
    }

    #[test]
    fn what_cannot_be_told_is_refused() {
        assert!(!stays_near("//- a/.git/objects/info/alternates\n.\n"));
        assert!(!stays_near("//- a/.git/config\n[core\n"));
    }

    #[test]
    #[cfg(unix)]
    fn a_link_that_the_disk_does_not_follow_is_refused() {
        assert!(!stays_near("//- a/.git -> gone\n"));
        assert!(!stays_near("//- a/.git/index -> gone\n"));
    }
}
