//! The parallel walk that builds the index, and brings an old one up to date by listing only the folders that changed.

use std::borrow::Cow;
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
    pub maybe_stale: &'a [bool],
    pub progress: &'a Progress,
}

/// How far the previous index can be believed about a folder.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Trust {
    UnlessStale,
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
        self.visit("", &self.outer_ignores, Trust::UnlessStale, &mut folders);
        Index::new(folders)
    }

    fn visit(&self, path: &str, ignores: &Ignores, mut trust: Trust, found: &mut Vec<Arc<Folder>>) {
        let mut stamp = Stamp::default();
        // The previous index and this folder's place in it, as far as they can be trusted.
        let mut before = None;
        if let Some(Renewal { previous, maybe_stale, progress }) = self.renewal {
            if progress.is_cancelled.load(Ordering::Relaxed) {
                return;
            }
            if trust != Trust::Not
                && let Some(id) = previous.find(path)
            {
                let subtree = previous.subtree(id);
                if trust == Trust::UnlessStale && !maybe_stale[subtree.clone()].contains(&true) {
                    found.extend_from_slice(&previous.folders[subtree]);
                    return;
                }
                before = Some((previous, id));
            }
            stamp = fs::symlink_metadata(self.root.join(path)).map(|it| Stamp::of(&it)).unwrap_or_default();
        }
        let mut ignores = Cow::Borrowed(ignores);
        let (folder, children) = match before {
            Some((previous, id)) if self.is_unchanged(&previous.folders[id], stamp) => {
                let old = &previous.folders[id];
                if let Some((_, rules)) = &old.ignore_file {
                    ignores.to_mut().add(path, rules.clone());
                }
                let children = previous.children(id).map(|child| previous.folders[child].path.to_string());
                (old.clone(), children.collect())
            }
            _ => {
                let (folder, children) = self.list(path, stamp, &mut ignores);
                trust = match before {
                    Some((previous, id)) if has_same_ignore_file(&previous.folders[id], &folder) => Trust::IfStampHolds,
                    _ => Trust::Not,
                };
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
        if !old.stamp.is_same(stamp) {
            return false;
        }
        // Editing a file leaves the stamp of its folder as it is.
        let Some((rules_stamp, _)) = &old.ignore_file else { return true };
        let metadata = fs::symlink_metadata(self.root.join(old.path_of(git::IGNORE_FILE)));
        metadata.is_ok_and(|metadata| rules_stamp.is_same(Stamp::of(&metadata)))
    }

    /// A folder and the paths of its subfolders. Another repository counts as empty, so that it is still watched.
    fn list(&self, path: &str, stamp: Stamp, ignores: &mut Cow<'_, Ignores>) -> (Folder, Vec<String>) {
        let absolute = self.root.join(path);
        let mut entries: Vec<(String, bool)> = Vec::with_capacity(32);
        for entry in fs::read_dir(&absolute).into_iter().flatten().flatten() {
            let name = entry.file_name().into_string().unwrap_or_else(|name| name.to_string_lossy().into_owned());
            match name.as_str() {
                git::DOT_GIT if path.is_empty() => {}
                git::DOT_GIT => return (Folder { path: path.into(), stamp, ..Folder::default() }, Vec::new()),
                _ => entries.push((name, entry.file_type().is_ok_and(|kind| kind.is_dir()))),
            }
        }
        entries.sort_unstable();
        let has_rules = entries.binary_search_by(|(name, _)| name.as_str().cmp(git::IGNORE_FILE)).is_ok();
        let ignore_file = if has_rules { read_ignore_file(&absolute.join(git::IGNORE_FILE)) } else { None };
        if let Some((_, rules)) = &ignore_file {
            ignores.to_mut().add(path, rules.clone());
        }

        let mut files = String::with_capacity(entries.iter().map(|(name, _)| name.len() + 1).sum());
        let (mut claude_names, mut children) = (String::new(), Vec::new());
        let mut child = if path.is_empty() { String::new() } else { format!("{path}/") };
        let start = child.len();
        for (name, is_folder) in &entries {
            if is_claude_name(name) {
                claude_names.extend([name, "/"]);
            }
            child.replace_range(start.., name);
            if ignores.ignores(&child, *is_folder) {
                continue;
            }
            if *is_folder {
                children.push(child.clone());
            } else {
                files.extend([name, "/"]);
            }
        }
        if let Some(renewal) = &self.renewal {
            renewal.progress.files.fetch_add(entries.len(), Ordering::Relaxed);
        }
        (
            Folder { path: path.into(), files: files.into(), claude_names: claude_names.into(), stamp, ignore_file },
            children,
        )
    }
}

fn has_same_ignore_file(old: &Folder, new: &Folder) -> bool {
    match (&old.ignore_file, &new.ignore_file) {
        (Some((old_stamp, _)), Some((new_stamp, _))) => old_stamp.is_same(*new_stamp),
        (None, None) => true,
        _ => false,
    }
}

/// Like git, this does not follow a link.
fn read_ignore_file(path: &Path) -> Option<(Stamp, Arc<ignore::gitignore::Gitignore>)> {
    let metadata = fs::symlink_metadata(path).ok().filter(fs::Metadata::is_file)?;
    let source = disk::read_file(path).ok()?;
    let rules = git::ignore::compile(source.text.lines());
    Some((Stamp::of(&metadata), Arc::new(rules)))
}

/// `CLAUDE.md`, `AGENTS.md`, `.claude`, and their near misses.
pub fn is_claude_name(name: &str) -> bool {
    let start = name.as_bytes().strip_prefix(b".").unwrap_or(name.as_bytes()).get(..6);
    start.is_some_and(|start| start.eq_ignore_ascii_case(b"claude") || start.eq_ignore_ascii_case(b"agents"))
}
