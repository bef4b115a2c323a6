//! What we need of git, read from its files: roots, worktrees and ignore rules. Git itself is never run.

use std::path::{Path, PathBuf};

use ignore::gitignore::{Gitignore, GitignoreBuilder};

use super::paths;
use super::tree::Tree;
use crate::syntax::BOM;

pub const DOT_GIT: &str = ".git";
pub const IGNORE_FILE: &str = ".gitignore";

/// The nearest folder at or above `path` that is a repository, a submodule or a worktree.
pub fn root<'a>(tree: &Tree, path: &'a Path) -> Option<&'a Path> {
    path.ancestors().find(|folder| tree.exists(&folder.join(DOT_GIT)))
}

/// The main checkout, if `root` is a worktree of one.
pub fn main_checkout(tree: &Tree, root: &Path) -> Option<PathBuf> {
    let common = common_folder(tree, root);
    let main = paths::parent(&common);
    (paths::name(&common) == DOT_GIT && main != root).then(|| main.to_path_buf())
}

/// The folder that holds the repository's data, which its worktrees share.
fn common_folder(tree: &Tree, root: &Path) -> PathBuf {
    let pointer = |file: &Path, prefix: &str| {
        let target = tree.source(file)?.text.strip_prefix(prefix)?.trim().to_owned();
        Some(tree.real(&paths::join(paths::parent(file), &target)))
    };
    let dot_git = root.join(DOT_GIT);
    match pointer(&dot_git, "gitdir:") {
        Some(own) => pointer(&own.join("commondir"), "").unwrap_or(own),
        None => dot_git,
    }
}

/// The files of ignore rules that stand outside the tree, the weakest first.
pub fn outer_ignore_files(tree: &Tree, root: &Path, global: Option<&Path>) -> Vec<PathBuf> {
    global.map(Path::to_path_buf).into_iter().chain([common_folder(tree, root).join("info").join("exclude")]).collect()
}

/// Compiles ignore rules, to be matched against paths relative to their folder.
pub fn compile<'a>(lines: impl IntoIterator<Item = &'a str>) -> Gitignore {
    let mut builder = GitignoreBuilder::new(".");
    builder.allow_unclosed_class(false);
    for line in lines {
        // Git has no braces, and skips a line that it cannot read.
        builder.add_line(None, &line.trim_start_matches(BOM).replace('{', "[{]").replace('}', "[}]")).ok();
    }
    builder.build().unwrap_or_else(|_| Gitignore::empty())
}

/// The ignore rules in force in one folder, each with the length of its own folder's path.
#[derive(Clone, Default)]
pub struct Ignores(Vec<(usize, std::sync::Arc<Gitignore>)>);

impl Ignores {
    /// Adds the rules of `folder`, which is relative to the root, above those that are there.
    pub fn add(&mut self, folder: &str, rules: std::sync::Arc<Gitignore>) {
        if !rules.is_empty() {
            self.0.push((if folder.is_empty() { 0 } else { folder.len() + 1 }, rules));
        }
    }

    /// `path` is relative to the root, and its folder is not ignored.
    pub fn ignores(&self, path: &str, is_folder: bool) -> bool {
        let mut verdicts = self.0.iter().rev().map(|(start, rules)| rules.matched(&path[*start..], is_folder));
        verdicts.find(|verdict| !verdict.is_none()).is_some_and(|verdict| verdict.is_ignore())
    }
}
