//! macOS and Windows, through notify.

use std::path::Path;
use std::sync::Arc;

use notify::event::{EventKind, ModifyKind};
use notify::{RecommendedWatcher, RecursiveMode, Watcher as _};

use super::event::DiskEvent;

/// One watch covers a project, and many would be slow.
pub const WATCHES_TREES: bool = true;

pub struct Handle {
    is_root: bool,
}

pub struct System(RecommendedWatcher);

impl System {
    pub fn start(report: impl Fn(DiskEvent) + Send + 'static) -> Option<System> {
        let handle = move |event: notify::Result<notify::Event>| match event {
            Ok(event) if event.need_rescan() => report(DiskEvent::Overflow),
            Ok(notify::Event { kind: EventKind::Access(_), .. }) | Err(_) => {}
            Ok(notify::Event { kind: EventKind::Modify(ModifyKind::Data(_)), paths, .. }) => {
                paths.into_iter().map(DiskEvent::Content).for_each(&report)
            }
            Ok(event) => event.paths.into_iter().map(DiskEvent::Entry).for_each(&report),
        };
        notify::recommended_watcher(handle).ok().map(System)
    }

    pub fn watch(&mut self, folder: &Arc<Path>, is_root: bool) -> Option<Handle> {
        let mode = if is_root { RecursiveMode::Recursive } else { RecursiveMode::NonRecursive };
        self.0.watch(folder, mode).ok().map(|()| Handle { is_root })
    }

    pub fn renew(&mut self, folder: &Arc<Path>, old: Handle) -> Option<Handle> {
        let is_root = old.is_root;
        self.unwatch(folder, old);
        self.watch(folder, is_root)
    }

    pub fn unwatch(&mut self, folder: &Path, _: Handle) {
        self.0.unwatch(folder).ok();
    }
}
