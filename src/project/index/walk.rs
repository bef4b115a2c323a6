//! The parallel walk that builds the index, and brings an old one up to date by listing only the folders that changed.

use std::borrow::Cow;
use std::fs;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use rayon::prelude::*;

use super::Folder;
use crate::files::Stamp;
use crate::git;
use crate::git::ignore::Ignores;
use crate::git::tracked::Tracked;
use crate::project::{Index, Project};
use crate::syntax::limits::PATH_DEPTH;

/// Room that spares a path from growing.
const USUAL_NAME_BYTES: usize = 64;

#[derive(Default)]
pub struct Progress {
    pub files: AtomicUsize,
    pub is_cancelled: AtomicBool,
    pub is_done: AtomicBool,
}

pub struct IndexWalk<'a> {
    project: &'a Project,
    outer_ignores: Ignores,
    tracked: Tracked,
    /// Git tracks other files than it did for the previous index.
    has_tracking_changed: bool,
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

/// A folder that is still to be visited.
#[derive(Default)]
struct Subfolder {
    path: String,
    is_ignored: bool,
}

impl<'a> IndexWalk<'a> {
    pub fn new(project: &'a Project) -> IndexWalk<'a> {
        let outer_ignores = project.outer_ignores();
        let tracked = project.tracked.clone();
        IndexWalk {
            project,
            outer_ignores,
            tracked,
            has_tracking_changed: false,
            renewal: None,
        }
    }

    pub fn renewing(self, renewal: Renewal<'a>) -> IndexWalk<'a> {
        let tracked = renewal
            .previous
            .tracked
            .renewed(&self.project.tree, &self.project.root);
        let has_tracking_changed = !tracked.has_same_files(&renewal.previous.tracked);
        IndexWalk {
            renewal: Some(renewal),
            tracked,
            has_tracking_changed,
            ..self
        }
    }

    /// The result of a cancelled walk is incomplete, and must be thrown away.
    pub fn run(&self) -> Index {
        let mut folders = Vec::new();
        self.visit(
            &Subfolder::default(),
            &self.outer_ignores,
            Trust::UnlessStale,
            &mut folders,
        );
        Index::new(folders, self.tracked.clone())
    }

    fn visit(
        &self,
        subfolder: &Subfolder,
        ignores: &Ignores,
        mut trust: Trust,
        found: &mut Vec<Arc<Folder>>,
    ) {
        let path = subfolder.path.as_str();
        let mut stamp = Stamp::default();
        // The previous index and this folder's place in it, as far as they can be trusted.
        let mut before = None;
        if let Some(Renewal {
            previous,
            maybe_stale,
            progress,
        }) = self.renewal
        {
            if progress.is_cancelled.load(Ordering::Relaxed) {
                return;
            }
            if trust != Trust::Not
                && let Some(id) = previous.find(path)
            {
                let subtree = previous.subtree(id);
                let may_have_changed =
                    self.has_tracking_changed || maybe_stale[subtree.clone()].contains(&true);
                if trust == Trust::UnlessStale && !may_have_changed {
                    found.extend_from_slice(&previous.folders[subtree]);
                    return;
                }
                before = Some((previous, id));
            }
            stamp = fs::symlink_metadata(self.project.root.join(path))
                .map(|it| Stamp::of(&it))
                .unwrap_or_default();
        }
        let mut ignores = Cow::Borrowed(ignores);
        let (folder, children) = match before {
            Some((previous, id)) if self.is_unchanged(&previous.folders[id], stamp) => {
                let old = &previous.folders[id];
                if let Some((_, rules)) = &old.ignore_file {
                    ignores.to_mut().add(path, rules.clone());
                }
                let children = previous.children(id).map(|child| &previous.folders[child]);
                let children = children.map(|it| Subfolder {
                    path: it.path.to_string(),
                    is_ignored: it.is_ignored,
                });
                (old.clone(), children.collect())
            }
            _ => {
                let (folder, children) = self.list(subfolder, stamp, &mut ignores);
                trust = match before {
                    Some((previous, id))
                        if has_same_ignore_file(&previous.folders[id], &folder) =>
                    {
                        Trust::IfStampHolds
                    }
                    _ => Trust::Not,
                };
                (Arc::new(folder), children)
            }
        };
        found.push(folder);
        if path.len() > PATH_DEPTH && path.matches('/').count() >= PATH_DEPTH {
            return;
        }
        self.visit_all(&children, &ignores, trust, found);
    }

    fn visit_all(
        &self,
        subfolders: &[Subfolder],
        ignores: &Ignores,
        trust: Trust,
        found: &mut Vec<Arc<Folder>>,
    ) {
        if let [only] = subfolders {
            return self.visit(only, ignores, trust, found);
        }
        let subtrees = subfolders
            .par_iter()
            .fold(Vec::new, |mut found, subfolder| {
                self.visit(subfolder, ignores, trust, &mut found);
                found
            });
        found.extend(subtrees.collect::<Vec<_>>().into_iter().flatten());
    }

    fn is_unchanged(&self, old: &Folder, stamp: Stamp) -> bool {
        if !old.stamp.is_same(stamp) || (self.has_tracking_changed && old.depends_on_tracking) {
            return false;
        }
        // Editing a file leaves the stamp of its folder as it is.
        let Some((rules_stamp, _)) = &old.ignore_file else {
            return true;
        };
        let metadata = fs::symlink_metadata(self.project.root.join(old.path_of(git::IGNORE_FILE)));
        metadata.is_ok_and(|metadata| rules_stamp.is_same(Stamp::of(&metadata)))
    }

    /// A folder and its subfolders. Another repository counts as empty, so that it is still watched.
    fn list(
        &self,
        subfolder: &Subfolder,
        stamp: Stamp,
        ignores: &mut Cow<'_, Ignores>,
    ) -> (Folder, Vec<Subfolder>) {
        let path = subfolder.path.as_str();
        let absolute = self.project.root.join(path);
        let mut entries: Vec<(String, bool)> = Vec::with_capacity(32);
        for entry in fs::read_dir(&absolute).into_iter().flatten().flatten() {
            let name = entry
                .file_name()
                .into_string()
                .unwrap_or_else(|name| name.to_string_lossy().into_owned());
            match name.as_str() {
                git::DOT_GIT if path.is_empty() => {}
                git::DOT_GIT => {
                    return (
                        Folder {
                            path: path.into(),
                            stamp,
                            ..Folder::default()
                        },
                        Vec::new(),
                    );
                }
                _ => entries.push((name, entry.file_type().is_ok_and(|kind| kind.is_dir()))),
            }
        }
        entries.sort_unstable_by(|(one, _), (other, _)| one.cmp(other));
        let has_rules = entries
            .binary_search_by(|(name, _)| name.as_str().cmp(git::IGNORE_FILE))
            .is_ok();
        let ignore_file = has_rules
            .then(|| git::ignore::file_in(&self.project.tree, &absolute))
            .flatten();
        let ignore_file = ignore_file
            .and_then(|file| Some((file.stamp, git::ignore::read(&self.project.tree, &file)?)));
        if let Some((_, rules)) = &ignore_file {
            ignores.to_mut().add(path, rules.clone());
        }

        let mut files = String::with_capacity(entries.iter().map(|(name, _)| name.len() + 1).sum());
        let mut claude_names = String::new();
        let mut children = Vec::new();
        let mut child = String::with_capacity(path.len() + USUAL_NAME_BYTES);
        if !path.is_empty() {
            child.extend([path, "/"]);
        }
        let start = child.len();
        let mut depends_on_tracking = false;
        for (name, is_folder) in &entries {
            child.truncate(start);
            child.push_str(name);
            let is_ignored = subfolder.is_ignored || ignores.ignores(&child, *is_folder);
            depends_on_tracking |= is_ignored;
            let is_listed = !is_ignored
                || self
                    .tracked
                    .contains(&self.project.tree, &self.project.root, &child);
            // A personal file is ignored by name. What lies untracked in an ignored folder is output.
            if is_claude_name(name) && (is_listed || !subfolder.is_ignored) {
                claude_names.extend([name, "/"]);
            }
            if !is_listed {
                continue;
            }
            if *is_folder {
                children.push(Subfolder {
                    path: child.clone(),
                    is_ignored,
                });
            } else {
                files.extend([name, "/"]);
            }
        }
        if let Some(renewal) = &self.renewal {
            renewal
                .progress
                .files
                .fetch_add(entries.len(), Ordering::Relaxed);
        }
        (
            Folder {
                path: path.into(),
                files: files.into(),
                claude_names: claude_names.into(),
                stamp,
                is_ignored: subfolder.is_ignored,
                depends_on_tracking,
                ignore_file,
            },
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

/// `CLAUDE.md`, `AGENTS.md`, `.claude`, and their near misses.
pub fn is_claude_name(name: &str) -> bool {
    let start = name
        .as_bytes()
        .strip_prefix(b".")
        .unwrap_or(name.as_bytes())
        .get(..6);
    start.is_some_and(|start| {
        start.eq_ignore_ascii_case(b"claude") || start.eq_ignore_ascii_case(b"agents")
    })
}
