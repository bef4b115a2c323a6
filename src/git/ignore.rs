//! Git's ignore rules: the one reader of their files, and their matching.

use std::path::Path;
use std::sync::Arc;

use ignore::gitignore::{Gitignore, GitignoreBuilder};

use super::IGNORE_FILE;
use crate::files::{Node, Tree};
use crate::text::BOM;

pub fn read(tree: &Tree, file: &Node) -> Option<Arc<Gitignore>> {
    Some(
        tree.read(file)
            .ok()?
            .derived(|source| Arc::new(compile(source.text.lines())))
            .clone(),
    )
}

/// Like git, this does not follow a link.
pub fn file_in(tree: &Tree, folder: &Path) -> Option<Node> {
    tree.file(&folder.join(IGNORE_FILE))
        .filter(|file| !file.is_link)
}

/// Compiles ignore rules, to be matched against paths relative to their folder.
pub fn compile<'a>(lines: impl IntoIterator<Item = &'a str>) -> Gitignore {
    let mut builder = GitignoreBuilder::new(".");
    builder.allow_unclosed_class(false);
    for line in lines {
        // Git has no braces, and skips a line that it cannot read.
        builder
            .add_line(
                None,
                &line
                    .trim_start_matches(BOM)
                    .replace('{', "[{]")
                    .replace('}', "[}]"),
            )
            .ok();
    }
    builder.build().unwrap_or_else(|_| Gitignore::empty())
}

/// The ignore rules in force in one folder, each with the length of its own folder's path.
#[derive(Clone, Default)]
pub struct Ignores(Vec<(usize, Arc<Gitignore>)>);

impl Ignores {
    /// Adds the rules of `folder`, which is relative to the root, above those that are there.
    pub fn add(&mut self, folder: &str, rules: Arc<Gitignore>) {
        if !rules.is_empty() {
            self.0.push((
                if folder.is_empty() {
                    0
                } else {
                    folder.len() + 1
                },
                rules,
            ));
        }
    }

    /// `path` is relative to the root, and its folder is not ignored.
    pub fn ignores(&self, path: &str, is_folder: bool) -> bool {
        let mut verdicts = self
            .0
            .iter()
            .rev()
            .map(|(start, rules)| rules.matched(&path[*start..], is_folder));
        verdicts
            .find(|verdict| !verdict.is_none())
            .is_some_and(|verdict| verdict.is_ignore())
    }
}
