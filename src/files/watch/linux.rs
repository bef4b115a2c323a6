//! inotify, used directly: notify keeps four copies of each folder's path, which adds up over thousands of watches.

use std::path::Path;
use std::sync::Arc;

use inotify::{EventMask, Inotify, WatchDescriptor, WatchMask, Watches};
use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use super::event::DiskEvent;
use super::plan::Depth;

pub type Handle = WatchDescriptor;

pub struct System {
    watches: Watches,
    folders: Arc<Mutex<FxHashMap<i32, Arc<Path>>>>,
}

impl System {
    pub fn start(report: impl Fn(DiskEvent) + Send + 'static) -> Option<System> {
        let mut inotify = Inotify::init().ok()?;
        let system = System {
            watches: inotify.watches(),
            folders: Arc::default(),
        };
        let folders = system.folders.clone();
        std::thread::spawn(move || {
            let mut buffer = [0; 16 * 1024];
            loop {
                let events = match inotify.read_events_blocking(&mut buffer) {
                    Ok(events) => events,
                    Err(error) if error.kind() == std::io::ErrorKind::Interrupted => continue,
                    Err(_) => return,
                };
                for event in events {
                    let folder = folders
                        .lock()
                        .get(&event.wd.get_watch_descriptor_id())
                        .cloned();
                    match folder.map(|it| {
                        event
                            .name
                            .map_or_else(|| it.to_path_buf(), |name| it.join(name))
                    }) {
                        _ if event.mask.contains(EventMask::Q_OVERFLOW) => {
                            report(DiskEvent::Overflow)
                        }
                        Some(path) if event.mask.contains(EventMask::MODIFY) => {
                            report(DiskEvent::Content(path))
                        }
                        Some(path) => report(DiskEvent::Entry(path)),
                        None => {}
                    }
                }
            }
        });
        Some(system)
    }

    pub fn watch(&mut self, folder: &Arc<Path>, _: Depth) -> Option<Handle> {
        let entries = WatchMask::CREATE
            | WatchMask::DELETE
            | WatchMask::MOVE
            | WatchMask::ATTRIB
            | WatchMask::MODIFY;
        // The lock keeps the first event from being read before its folder is known.
        let mut folders = self.folders.lock();
        let handle = self
            .watches
            .add(folder, entries | WatchMask::MOVE_SELF | WatchMask::ONLYDIR)
            .ok()?;
        folders.insert(handle.get_watch_descriptor_id(), folder.clone());
        Some(handle)
    }

    /// A watch that still holds is kept: each removal is an event, and thousands would overflow the queue again.
    pub fn renew(&mut self, folder: &Arc<Path>, depth: Depth, old: Handle) -> Option<Handle> {
        let new = self.watch(folder, depth);
        if new.as_ref() != Some(&old) {
            self.unwatch(folder, old);
        }
        new
    }

    pub fn unwatch(&mut self, folder: &Path, handle: Handle) {
        let mut folders = self.folders.lock();
        let id = handle.get_watch_descriptor_id();
        // A folder keeps its watch when it is renamed, so this one may be in use under a new name.
        if folders.get(&id).is_some_and(|it| **it == *folder) {
            folders.remove(&id);
            self.watches.remove(handle).ok();
        }
    }
}
