//! What we need of git, read from its files: roots, worktrees, ignore rules, the index and history.
//! Git itself is never run.

pub mod configuration;
mod entries;
pub mod history;
pub mod ignore;
pub mod listing;
pub mod objects;
mod packs;
mod places;
mod repository;
pub mod tracked;
mod upcoming;
pub mod work_tree;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::files::{Tree, paths};

pub const DOT_GIT: &str = ".git";
pub const IGNORE_FILE: &str = ".gitignore";

/// The nearest folder at or above `path` that is a repository, a submodule or a worktree.
pub fn root<'a>(tree: &Tree, path: &'a Path) -> Option<&'a Path> {
    path.ancestors()
        .find(|folder| tree.exists(&folder.join(DOT_GIT)))
}

/// The main checkout, if `root` is a worktree of one.
pub fn main_checkout(tree: &Tree, root: &Path) -> Option<PathBuf> {
    let common = common_folder(tree, root);
    let main = paths::parent(&common);
    if paths::name(&common) != DOT_GIT || main == root {
        return None;
    }
    Some(main.to_path_buf())
}

/// The files that say what is checked out and how far history goes. While this stays the same, so does history.
#[derive(PartialEq, Eq)]
pub struct HeadState {
    texts: Vec<Option<String>>,
    packs: Arc<[String]>,
}

/// It asks the tree for them, so that a session watches them.
pub fn look_at_head(tree: &Tree, root: &Path) -> Option<HeadState> {
    let head = tree.source(&own_folder(tree, root).join("HEAD"))?;
    let common = common_folder(tree, root);
    let branch = head
        .text
        .trim()
        .strip_prefix("ref: refs/")
        .filter(|it| !it.contains(".."));
    let tip = branch.and_then(|it| tree.source(&paths::join(&common, &format!("refs/{it}"))));
    let packed = tree
        .node(&common.join("packed-refs"))
        .filter(|_| branch.is_some() && tip.is_none());
    let sources = [
        Some(head.clone()),
        tip,
        tree.source(&common.join("shallow")),
    ];
    let mut texts = Vec::from_iter(sources.map(|it| Some(it?.text.clone())));
    // It can be larger than a file that the tree reads.
    texts.push(packed.map(|it| format!("{:?}", it.stamp)));
    Some(HeadState {
        texts,
        packs: tree.list(&common.join("objects").join("pack")),
    })
}

/// The folder that holds the repository's data, which its worktrees share.
pub fn common_folder(tree: &Tree, root: &Path) -> PathBuf {
    let own = own_folder(tree, root);
    follow_pointer(tree, &own.join("commondir"), "").unwrap_or(own)
}

/// The folder that holds what belongs to this checkout alone, such as its index.
fn own_folder(tree: &Tree, root: &Path) -> PathBuf {
    let dot_git = root.join(DOT_GIT);
    follow_pointer(tree, &dot_git, "gitdir:").unwrap_or(dot_git)
}

fn follow_pointer(tree: &Tree, file: &Path, prefix: &str) -> Option<PathBuf> {
    let target = tree
        .source(file)?
        .text
        .strip_prefix(prefix)?
        .trim()
        .to_owned();
    Some(tree.real(&paths::join(paths::parent(file), &target)))
}

/// The files of ignore rules that stand outside the tree, the weakest first.
pub fn outer_ignore_files(tree: &Tree, root: &Path, global: Option<&Path>) -> Vec<PathBuf> {
    let own = common_folder(tree, root).join("info").join("exclude");
    global
        .map(Path::to_path_buf)
        .into_iter()
        .chain([own])
        .collect()
}
