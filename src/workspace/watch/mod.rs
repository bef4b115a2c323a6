//! Watching folders ourselves, since Neovim and Helix report no outside changes.

mod event;
#[cfg_attr(target_os = "linux", path = "linux.rs")]
#[cfg_attr(not(target_os = "linux"), path = "elsewhere.rs")]
mod system;

use std::path::Path;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::paths::{self, Key};
pub use event::DiskEvent;
use system::{Handle, System, WATCHES_TREES};

/// Sets the number of watches, for a user whose other programs need more of them.
const LIMIT_VARIABLE: &str = "CLAUDE_MD_LSP_MAX_WATCHES";
/// Of the user's inotify watches we take at most one in so many, and never more than [`MOST_WATCHES`].
const SHARE: usize = 4;
const MOST_WATCHES: usize = 16_384;

pub struct Watcher {
    /// `None` if the system has no watcher to spare.
    system: Option<System>,
    watched: FxHashMap<Key, Handle>,
    limit: usize,
    /// Some folder that is wanted has no watch.
    pub has_gaps: bool,
}

impl Watcher {
    pub fn new(report: impl Fn(DiskEvent) + Send + 'static) -> Watcher {
        let number = |text: String| text.trim().parse::<usize>().ok();
        let of_user = std::fs::read_to_string("/proc/sys/fs/inotify/max_user_watches").ok().and_then(number);
        let chosen = std::env::var(LIMIT_VARIABLE).ok().and_then(number);
        let limit = chosen.unwrap_or_else(|| of_user.map_or(MOST_WATCHES, |all| MOST_WATCHES.min(all / SHARE)));
        Watcher { system: System::start(report), watched: FxHashMap::default(), limit, has_gaps: false }
    }

    pub fn limit(&self) -> usize {
        self.limit
    }

    pub fn count(&self) -> usize {
        self.watched.len()
    }

    pub fn covers(&self, folder: &Path) -> bool {
        let mut watchers = folder.ancestors().take(if WATCHES_TREES { usize::MAX } else { 1 });
        watchers.any(|it| self.watched.contains_key(it.as_os_str()))
    }

    /// A folder that was removed or renamed has lost its watch, and so have those below it.
    pub fn forget(&mut self, events: &FxHashSet<DiskEvent>) {
        if events.contains(&DiskEvent::Overflow) {
            self.renew_all();
        }
        let entries = events.iter().filter(|it| matches!(it, DiskEvent::Entry(_))).filter_map(DiskEvent::path);
        let gone: FxHashSet<&Path> = entries.filter(|it| self.watched.contains_key(it.as_os_str())).collect();
        if !gone.is_empty() {
            self.unwatch(|folder| folder.ancestors().any(|it| gone.contains(it)));
        }
    }

    /// Among lost events may be the removal of any folder, whose watch then says nothing of the one in its place.
    fn renew_all(&mut self) {
        let Some(system) = &mut self.system else { return };
        for (folder, old) in std::mem::take(&mut self.watched) {
            match system.renew(&folder.0, old) {
                Some(new) => drop(self.watched.insert(folder, new)),
                None => self.has_gaps = true,
            }
        }
    }

    /// Watches as many of these folders as the limit allows, the first ones first, and no others. Returns the new ones.
    pub fn watch_only(&mut self, roots: &[&Path], folders: impl Iterator<Item = Arc<Path>>) -> FxHashSet<Key> {
        let is_covered = |it: &Path| WATCHES_TREES && roots.iter().any(|root| paths::contains(root, it) && it != *root);
        let known = |it: Arc<Path>| self.watched.get_key_value(it.as_os_str()).map_or(Key(it), |(key, _)| key.clone());
        let mut folders = folders.filter(|it| !is_covered(it)).map(known);
        let mut wanted = FxHashSet::<Key>::default();
        while wanted.len() < self.limit
            && let Some(folder) = folders.next()
        {
            wanted.insert(folder);
        }
        self.has_gaps = folders.any(|folder| !wanted.contains(&folder));
        self.unwatch(|folder| !wanted.contains(folder.as_os_str()));
        wanted.retain(|folder| !self.watched.contains_key(folder));
        wanted.retain(|folder| self.watch(folder, roots.contains(&&*folder.0)));
        wanted
    }

    /// Returns whether the system has granted the watch.
    fn watch(&mut self, folder: &Key, is_root: bool) -> bool {
        let Some(handle) = self.system.as_mut().and_then(|system| system.watch(&folder.0, is_root)) else {
            self.has_gaps = true;
            return false;
        };
        self.watched.insert(folder.clone(), handle);
        true
    }

    fn unwatch(&mut self, is_unwanted: impl Fn(&Path) -> bool) {
        if let Some(system) = &mut self.system {
            let unwanted = self.watched.extract_if(|folder, _| is_unwanted(&folder.0));
            unwanted.for_each(|(folder, handle)| system.unwatch(&folder.0, handle));
        }
    }
}
