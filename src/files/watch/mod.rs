//! Watching folders ourselves, since Neovim and Helix report no outside changes.

mod event;
mod plan;
#[cfg_attr(target_os = "linux", path = "linux.rs")]
#[cfg_attr(not(target_os = "linux"), path = "elsewhere.rs")]
mod system;

use std::path::Path;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

pub use self::event::DiskEvent;
use self::plan::{Depth, WatchPlan, WatchReach};
pub use self::plan::{Trees, Watches};
use super::paths::Key;
use system::{Handle, System};

/// Sets the number of watches, for a user whose other programs need more of them.
const LIMIT_VARIABLE: &str = "CLAUDE_MD_LSP_MAX_WATCHES";
/// Of the user's inotify watches we take at most one in so many, and never more than [`MOST_WATCHES`].
const SHARE: usize = 4;
const MOST_WATCHES: usize = 16_384;

pub struct Watcher {
    /// `None` if the system has no watcher to spare.
    system: Option<System>,
    watches: Watches,
    handles: FxHashMap<Key, Handle>,
    limit: usize,
    /// Some folder that is wanted has no watch.
    pub has_gaps: bool,
    /// Some folders outside the projects get no watch on this system, however many are to spare.
    pub skips_outer_folders: bool,
}

impl Watcher {
    pub fn new(report: impl Fn(DiskEvent) + Send + 'static) -> Watcher {
        let number = |text: String| text.trim().parse::<usize>().ok();
        let of_user = std::fs::read_to_string("/proc/sys/fs/inotify/max_user_watches")
            .ok()
            .and_then(number);
        let chosen = std::env::var(LIMIT_VARIABLE).ok().and_then(number);
        let limit = chosen
            .unwrap_or_else(|| of_user.map_or(MOST_WATCHES, |all| MOST_WATCHES.min(all / SHARE)));
        let (watches, handles) = Default::default();
        Watcher {
            system: System::start(report),
            watches,
            handles,
            limit,
            has_gaps: false,
            skips_outer_folders: false,
        }
    }

    pub fn limit(&self) -> usize {
        self.limit
    }

    pub fn watches(&self) -> &Watches {
        &self.watches
    }

    /// A folder that was removed or renamed has lost its watch, and so have those below it.
    pub fn forget(&mut self, events: &FxHashSet<DiskEvent>) {
        if events.contains(&DiskEvent::Overflow) {
            self.renew_all();
        }
        let entries = events
            .iter()
            .filter(|it| matches!(it, DiskEvent::Entry(_)))
            .filter_map(DiskEvent::path);
        let gone: FxHashSet<&Path> = entries
            .filter(|it| self.handles.contains_key(it.as_os_str()))
            .collect();
        if !gone.is_empty() {
            let lost = self
                .handles
                .keys()
                .filter(|folder| folder.0.ancestors().any(|it| gone.contains(it)));
            self.unwatch(lost.cloned().collect());
        }
    }

    /// Among lost events may be the removal of any folder, whose watch then says nothing of the one in its place.
    fn renew_all(&mut self) {
        let Some(system) = &mut self.system else {
            return;
        };
        let before = std::mem::take(&mut self.watches);
        for (folder, depth) in before.iter() {
            let renewed = self
                .handles
                .remove(folder)
                .and_then(|old| system.renew(&folder.0, depth, old));
            let Some(handle) = renewed else {
                self.has_gaps = true;
                continue;
            };
            self.handles.insert(folder.clone(), handle);
            self.watches.insert(folder.clone(), depth);
        }
    }

    /// Watches what the [`WatchPlan`] for these folders says, and nothing else. Returns the new watches.
    pub fn watch_only(
        &mut self,
        trees: &Trees<'_>,
        folders: impl Iterator<Item = Arc<Path>>,
    ) -> Watches {
        let plan = WatchPlan::new(WatchReach::HERE, self.limit, trees, folders);
        (self.has_gaps, self.skips_outer_folders) = (plan.is_over_limit, plan.skips_outer_folders);
        let unwanted = self
            .watches
            .iter()
            .filter(|(folder, depth)| plan.watches.depth_at(folder) != Some(*depth));
        self.unwatch(unwanted.map(|(folder, _)| folder.clone()).collect());
        let mut new = Watches::default();
        for (folder, depth) in plan.watches.iter() {
            if !self.handles.contains_key(folder) && self.watch(folder, depth) {
                new.insert(folder.clone(), depth);
            }
        }
        new
    }

    /// Returns whether the system has granted the watch.
    fn watch(&mut self, folder: &Key, depth: Depth) -> bool {
        let Some(handle) = self
            .system
            .as_mut()
            .and_then(|system| system.watch(&folder.0, depth))
        else {
            self.has_gaps = true;
            return false;
        };
        self.handles.insert(folder.clone(), handle);
        self.watches.insert(folder.clone(), depth);
        true
    }

    fn unwatch(&mut self, folders: Vec<Key>) {
        let Some(system) = &mut self.system else {
            return;
        };
        for folder in folders {
            self.watches.remove(&folder);
            if let Some(handle) = self.handles.remove(&folder) {
                system.unwatch(&folder.0, handle);
            }
        }
    }
}
