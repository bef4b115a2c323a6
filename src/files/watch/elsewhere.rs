//! macOS and Windows, through notify.

use std::path::Path;
use std::sync::Arc;

use notify::event::{EventKind, ModifyKind};
use notify::{RecommendedWatcher, RecursiveMode, Watcher as _};

use super::event::DiskEvent;
use super::plan::Depth;

/// notify knows a watch by its path.
pub struct Handle;

pub struct System(RecommendedWatcher);

impl System {
    pub fn start(report: impl Fn(DiskEvent) + Send + 'static) -> Option<System> {
        let handle = move |event: notify::Result<notify::Event>| {
            event.into_iter().flat_map(translate).for_each(&report)
        };
        notify::recommended_watcher(handle).ok().map(System)
    }

    pub fn watch(&mut self, folder: &Arc<Path>, depth: Depth) -> Option<Handle> {
        let mode = match depth {
            Depth::Folder => RecursiveMode::NonRecursive,
            Depth::Tree => RecursiveMode::Recursive,
        };
        self.0.watch(folder, mode).ok().map(|()| Handle)
    }

    pub fn renew(&mut self, folder: &Arc<Path>, depth: Depth, old: Handle) -> Option<Handle> {
        self.unwatch(folder, old);
        self.watch(folder, depth)
    }

    pub fn unwatch(&mut self, folder: &Path, _: Handle) {
        self.0.unwatch(folder).ok();
    }
}

fn translate(event: notify::Event) -> Vec<DiskEvent> {
    if event.need_rescan() {
        return vec![DiskEvent::Overflow];
    }
    let is_folder = |path: &Path| path.symlink_metadata().is_ok_and(|it| it.is_dir());
    let paths = event.paths.into_iter();
    match event.kind {
        EventKind::Access(_) => Vec::new(),
        EventKind::Modify(ModifyKind::Data(_)) => paths.map(DiskEvent::Content).collect(),
        // Windows says this of a write, and of a folder whose entries have their own events.
        EventKind::Modify(ModifyKind::Any) => paths
            .filter(|path| !is_folder(path))
            .map(DiskEvent::Content)
            .collect(),
        _ => paths.map(DiskEvent::Entry).collect(),
    }
}

#[cfg(test)]
mod tests {
    use notify::event::{CreateKind, RenameMode};

    use super::*;

    #[test]
    fn a_write_is_no_new_file() {
        let scratch = tempfile::tempdir().unwrap();
        let file = scratch.path().join("a.md");
        let events =
            |kind, path: &Path| translate(notify::Event::new(kind).add_path(path.to_path_buf()));
        assert_eq!(
            events(EventKind::Modify(ModifyKind::Any), &file),
            [DiskEvent::Content(file.clone())]
        );
        assert!(events(EventKind::Modify(ModifyKind::Any), scratch.path()).is_empty());
        for kind in [
            EventKind::Create(CreateKind::Any),
            EventKind::Modify(ModifyKind::Name(RenameMode::To)),
        ] {
            assert_eq!(events(kind, &file), [DiskEvent::Entry(file.clone())]);
        }
    }
}
