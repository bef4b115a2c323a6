//! Watching folders ourselves, since Neovim and Helix report no outside changes.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use notify::event::{EventKind, ModifyKind};
use notify::{EventKindMask, PathOp, RecommendedWatcher, Watcher as _};
use rustc_hash::FxHashSet;

use super::paths;

/// Sets the number of watches, for a user whose other programs need more of them.
const LIMIT_VARIABLE: &str = "CLAUDE_MD_LSP_MAX_WATCHES";
/// Of the user's inotify watches we take at most one in so many, and never more than [`MOST_WATCHES`].
const SHARE: usize = 4;
const MOST_WATCHES: usize = 16_384;
/// Linux needs a watch for each folder. Elsewhere one watch covers a tree, and many would be slow.
const WATCHES_TREES: bool = !cfg!(target_os = "linux");

#[derive(Debug, PartialEq, Eq, Hash)]
pub enum Event {
    /// The text of a file has changed.
    Content(PathBuf),
    /// Something was created, removed or renamed, or its permissions have changed.
    Entry(PathBuf),
    /// Events were lost.
    Overflow,
}

impl Event {
    pub fn path(&self) -> Option<&Path> {
        match self {
            Event::Content(path) | Event::Entry(path) => Some(path),
            Event::Overflow => None,
        }
    }
}

pub struct Watcher {
    /// `None` if the system has no watcher to spare.
    inner: Option<RecommendedWatcher>,
    watched: FxHashSet<Box<OsStr>>,
    limit: usize,
    /// Some folder that is wanted has no watch.
    pub has_gaps: bool,
}

impl Watcher {
    pub fn new(report: impl Fn(Event) + Send + 'static) -> Watcher {
        let handle = move |event: notify::Result<notify::Event>| match event {
            Ok(event) if event.need_rescan() => report(Event::Overflow),
            Ok(notify::Event { kind: EventKind::Access(_), .. }) | Err(_) => {}
            Ok(notify::Event { kind: EventKind::Modify(ModifyKind::Data(_)), paths, .. }) => {
                paths.into_iter().map(Event::Content).for_each(&report)
            }
            Ok(event) => event.paths.into_iter().map(Event::Entry).for_each(&report),
        };
        let inner =
            RecommendedWatcher::new(handle, notify::Config::default().with_event_kinds(EventKindMask::CORE)).ok();
        let number = |text: String| text.trim().parse::<usize>().ok();
        let of_user = std::fs::read_to_string("/proc/sys/fs/inotify/max_user_watches").ok().and_then(number);
        let chosen = std::env::var(LIMIT_VARIABLE).ok().and_then(number);
        let limit = chosen.unwrap_or_else(|| of_user.map_or(MOST_WATCHES, |all| MOST_WATCHES.min(all / SHARE)));
        Watcher { inner, watched: FxHashSet::default(), limit, has_gaps: false }
    }

    pub fn count(&self) -> usize {
        self.watched.len()
    }

    pub fn covers(&self, folder: &Path) -> bool {
        folder
            .ancestors()
            .take(if WATCHES_TREES { usize::MAX } else { 1 })
            .any(|it| self.watched.contains(it.as_os_str()))
    }

    /// A folder that was removed or renamed has lost its watch, and so have those below it.
    pub fn forget<'a>(&mut self, entries: impl Iterator<Item = &'a Path>) {
        let gone: FxHashSet<&Path> = entries.filter(|it| self.watched.contains(it.as_os_str())).collect();
        if !gone.is_empty() {
            self.unwatch(|folder| folder.ancestors().any(|it| gone.contains(it)));
        }
    }

    /// Watches as many of these folders as the limit allows, the first ones first, and no others. Returns the new ones.
    pub fn watch_only(&mut self, roots: &[&Path], folders: impl Iterator<Item = PathBuf>) -> FxHashSet<PathBuf> {
        let is_covered =
            |it: &PathBuf| WATCHES_TREES && roots.iter().any(|root| paths::contains(root, it) && it != root);
        let mut folders = folders.filter(|it| !is_covered(it));
        let mut wanted = FxHashSet::<PathBuf>::default();
        while let Some(folder) = (wanted.len() < self.limit).then(|| folders.next()).flatten() {
            wanted.insert(folder);
        }
        self.has_gaps = folders.any(|folder| !wanted.contains(&folder));
        self.unwatch(|folder| !wanted.contains(folder));
        wanted.retain(|folder| !self.watched.contains(folder.as_os_str()));
        let operation = |it: &PathBuf| match WATCHES_TREES && roots.contains(&it.as_path()) {
            true => PathOp::watch_recursive(it),
            false => PathOp::watch_non_recursive(it),
        };
        for failed in self.apply(wanted.iter().map(operation).collect()) {
            self.has_gaps |= wanted.remove(&failed);
        }
        self.watched.extend(wanted.iter().map(|folder| folder.as_os_str().into()));
        wanted
    }

    fn unwatch(&mut self, is_unwanted: impl Fn(&Path) -> bool) {
        let unwanted = self.watched.extract_if(|folder| is_unwanted(Path::new(folder)));
        let operations = unwanted.map(|folder| PathOp::unwatch(Path::new(&folder))).collect();
        self.apply(operations);
    }

    /// Returns the folders for which it failed.
    fn apply(&mut self, operations: Vec<PathOp>) -> Vec<PathBuf> {
        // After a failure the rest is handed back, so small batches keep many failures cheap.
        const BATCH: usize = 256;
        let (mut failed, mut operations) = (Vec::new(), operations.into_iter().peekable());
        while operations.peek().is_some() {
            let mut batch: Vec<PathOp> = operations.by_ref().take(BATCH).collect();
            while let Some(inner) = self.inner.as_mut().filter(|_| !batch.is_empty()) {
                if let Err(error) = inner.update_paths(std::mem::take(&mut batch)) {
                    failed.extend(error.origin.map(PathOp::into_path));
                    batch = error.remaining;
                }
            }
            failed.extend(batch.into_iter().map(PathOp::into_path));
        }
        failed
    }
}
