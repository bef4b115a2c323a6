//! The parallel walk that builds the index, and brings an old one up to date by listing only the folders that changed.

use std::fs;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use rayon::prelude::*;

use super::disk::{self, Stamp};
use super::git::{self, ignore::Ignores};
use super::index::{Folder, Index};
use super::project::Project;

#[derive(Default)]
pub struct Progress {
    pub files: AtomicUsize,
    pub is_cancelled: AtomicBool,
    pub is_done: AtomicBool,
}

pub struct Walk<'a> {
    root: &'a Path,
    outer_ignores: Ignores,
    renewal: Option<Renewal<'a>>,
}

/// What a walk needs to follow changes. A single `check` saves the calls that this takes.
pub struct Renewal<'a> {
    pub previous: &'a Index,
    /// For each folder of `previous`, whether it may have changed. All below one that did change may have, too.
    pub suspects: &'a [bool],
    pub progress: &'a Progress,
}

/// How far the previous index can be believed about a folder.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Trust {
    UnlessSuspect,
    IfStampHolds,
    /// The ignore rules above it have changed.
    Not,
}

impl<'a> Walk<'a> {
    pub fn new(project: &'a Project) -> Walk<'a> {
        Walk { root: &project.root, outer_ignores: project.outer_ignores(), renewal: None }
    }

    pub fn renewing(self, renewal: Renewal<'a>) -> Walk<'a> {
        Walk { renewal: Some(renewal), ..self }
    }

    /// The result of a cancelled walk is incomplete, and must be thrown away.
    pub fn run(&self) -> Index {
        let mut folders = Vec::new();
        self.visit("", &self.outer_ignores, Trust::UnlessSuspect, &mut folders);
        Index::new(folders)
    }

    fn visit(&self, path: &str, ignores: &Ignores, mut trust: Trust, found: &mut Vec<Arc<Folder>>) {
        let mut stamp = Stamp::default();
        let mut before = None;
        if let Some(Renewal { previous, suspects, progress }) = self.renewal {
            if progress.is_cancelled.load(Ordering::Relaxed) {
                return;
            }
            before = previous.find(path).filter(|_| trust != Trust::Not).map(|id| (previous, id));
            if let Some((_, id)) = before.filter(|_| trust == Trust::UnlessSuspect)
                && !suspects[previous.subtree(id)].contains(&true)
            {
                return found.extend_from_slice(&previous.folders[previous.subtree(id)]);
            }
            stamp = fs::symlink_metadata(self.root.join(path)).map(|it| Stamp::of(&it)).unwrap_or_default();
        }
        let old = before.map(|(previous, id)| &previous.folders[id]);
        let mut ignores = std::borrow::Cow::Borrowed(ignores);
        let (folder, children) = match before.zip(old).filter(|(_, old)| self.is_unchanged(old, stamp)) {
            Some(((previous, id), old)) => {
                old.ignore_file.iter().for_each(|(_, rules)| ignores.to_mut().add(path, rules.clone()));
                (old.clone(), previous.children(id).map(|child| previous.folders[child].path.to_string()).collect())
            }
            None => {
                let Some((folder, children)) = self.list(path, stamp, &mut ignores) else { return };
                let has_same_rules = old.is_some_and(|old| match (&old.ignore_file, &folder.ignore_file) {
                    (Some((old, _)), Some((new, _))) => old.is_same(*new),
                    (old, new) => old.is_none() && new.is_none(),
                });
                trust = if has_same_rules { Trust::IfStampHolds } else { Trust::Not };
                (Arc::new(folder), children)
            }
        };
        found.push(folder);
        self.visit_all(&children, &ignores, trust, found);
    }

    fn visit_all(&self, paths: &[String], ignores: &Ignores, trust: Trust, found: &mut Vec<Arc<Folder>>) {
        if let [only] = paths {
            return self.visit(only, ignores, trust, found);
        }
        let subtrees = paths.par_iter().fold(Vec::new, |mut found, path| {
            self.visit(path, ignores, trust, &mut found);
            found
        });
        found.extend(subtrees.collect::<Vec<_>>().into_iter().flatten());
    }

    fn is_unchanged(&self, old: &Folder, stamp: Stamp) -> bool {
        let now = || fs::symlink_metadata(self.root.join(old.path_of(git::IGNORE_FILE)));
        let has_same_rules = |(before, _): &(Stamp, _)| now().is_ok_and(|it| before.is_same(Stamp::of(&it)));
        old.stamp.is_same(stamp) && old.ignore_file.as_ref().is_none_or(has_same_rules)
    }

    /// A folder and the paths of its subfolders, or `None` if it is another repository.
    fn list(
        &self,
        path: &str,
        stamp: Stamp,
        ignores: &mut std::borrow::Cow<'_, Ignores>,
    ) -> Option<(Folder, Vec<String>)> {
        let absolute = self.root.join(path);
        let mut entries: Vec<(String, bool)> = Vec::with_capacity(32);
        for entry in fs::read_dir(&absolute).into_iter().flatten().flatten() {
            let name = entry.file_name().into_string().unwrap_or_else(|name| name.to_string_lossy().into_owned());
            match name.as_str() {
                git::DOT_GIT if path.is_empty() => {}
                git::DOT_GIT => return None,
                _ => entries.push((name, entry.file_type().is_ok_and(|kind| kind.is_dir()))),
            }
        }
        entries.sort_unstable();
        let has_rules = entries.binary_search_by(|(name, _)| name.as_str().cmp(git::IGNORE_FILE)).is_ok();
        let ignore_file = has_rules.then(|| read_ignore_file(&absolute.join(git::IGNORE_FILE))).flatten();
        ignore_file.iter().for_each(|(_, rules)| ignores.to_mut().add(path, rules.clone()));

        let mut files = String::with_capacity(entries.iter().map(|(name, _)| name.len() + 1).sum());
        let (mut claude_names, mut children) = (String::new(), Vec::new());
        let mut child = if path.is_empty() { String::new() } else { format!("{path}/") };
        let start = child.len();
        for (name, is_folder) in &entries {
            if is_claude_name(name) {
                claude_names.extend([name, "/"]);
            }
            child.replace_range(start.., name);
            match (ignores.ignores(&child, *is_folder), is_folder) {
                (true, _) => {}
                (false, true) => children.push(child.clone()),
                (false, false) => files.extend([name, "/"]),
            }
        }
        if let Some(renewal) = &self.renewal {
            renewal.progress.files.fetch_add(entries.len(), Ordering::Relaxed);
        }
        Some((
            Folder { path: path.into(), files: files.into(), claude_names: claude_names.into(), stamp, ignore_file },
            children,
        ))
    }
}

/// Like git, this does not follow a link.
fn read_ignore_file(path: &Path) -> Option<(Stamp, Arc<ignore::gitignore::Gitignore>)> {
    let metadata = fs::symlink_metadata(path).ok().filter(fs::Metadata::is_file)?;
    Some((Stamp::of(&metadata), Arc::new(git::ignore::compile(disk::read_file(path).ok()?.text.lines()))))
}

/// `CLAUDE.md`, `AGENTS.md`, `.claude`, and their near misses.
pub fn is_claude_name(name: &str) -> bool {
    let start = name.as_bytes().strip_prefix(b".").unwrap_or(name.as_bytes()).get(..6);
    start.is_some_and(|start| start.eq_ignore_ascii_case(b"claude") || start.eq_ignore_ascii_case(b"agents"))
}
