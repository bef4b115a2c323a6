//! Reads the files of a folder at once, for a caller that is about to go through them one by one.
//!
//! The listing says which are regular, so each takes one walk of its path where a lookup and a reading take two.

use std::fs::{self, File};
use std::io::Read;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use super::{Disk, Key, plain_node};
use crate::release::MAX_FILE_BYTES;
use crate::syntax::Source;

/// Fewer are read sooner than a thread starts.
const FILES_A_THREAD: usize = 64;
const MOST_THREADS: usize = 4;

impl Disk {
    /// `folder` is real. Whatever this leaves out, such as a link, is read when it is asked for.
    pub fn read_ahead(&self, folder: &Path, is_wanted: impl Fn(&str) -> bool) {
        let may_have_readings = self.revision.is_some() || self.base.is_some() || !self.inherited.is_empty();
        if may_have_readings || self.recall(|disk| &disk.listings, folder).is_some() {
            return;
        }
        let (mut names, mut files) = (Vec::new(), Vec::<Arc<Path>>::new());
        for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
            let Ok(name) = entry.file_name().into_string() else { continue };
            if entry.file_type().is_ok_and(|kind| kind.is_file()) && is_wanted(&name) {
                files.push(entry.path().into());
            }
            names.push(name);
        }
        names.sort_unstable();
        self.listings.entry(Key(folder.into())).or_insert(names.into());
        self.load_all(&files);
    }

    /// The threads are its own, since an edit must not queue behind a walk in the thread pool.
    fn load_all(&self, files: &[Arc<Path>]) {
        let next = AtomicUsize::new(0);
        let work = || {
            while let Some(path) = files.get(next.fetch_add(1, Ordering::Relaxed)) {
                self.load(path);
            }
        };
        if files.len() < 2 * FILES_A_THREAD {
            return work();
        }
        let cores = thread::available_parallelism().map_or(1, usize::from);
        thread::scope(|scope| {
            for _ in 1..cores.min(MOST_THREADS).min(files.len() / FILES_A_THREAD) {
                // If it cannot start, the others do its work.
                thread::Builder::new().spawn_scoped(scope, work).ok();
            }
            work();
        });
    }

    fn load(&self, path: &Arc<Path>) -> Option<()> {
        let file = File::open(path).ok()?;
        let metadata = file.metadata().ok()?;
        if !(1..=MAX_FILE_BYTES).contains(&metadata.len()) {
            return None;
        }
        let mut bytes = Vec::with_capacity(metadata.len() as usize);
        file.take(metadata.len()).read_to_end(&mut bytes).ok()?;
        let (node, source) = (plain_node(path.clone(), &metadata), Source::from_bytes(&bytes));
        source.prescan();
        self.readings.entry(Key(path.clone())).or_insert((node.stamp, Ok(Arc::new(source))));
        self.nodes.entry(Key(path.clone())).or_insert(Some(node));
        Some(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixture::Fixture;
    use crate::workspace::paths;

    #[test]
    fn rules_that_are_read_ahead_load_in_order() {
        let names: Vec<String> = (0..3 * FILES_A_THREAD).map(|number| format!("{number:03}.md")).collect();
        let rule = |name: &String| format!("//- .claude/rules/{name}\n---\npaths:\n  - \"src/**\"\n---\nBe brief.\n");
        let fixture = Fixture::new(&names.iter().map(rule).collect::<String>());
        let loaded = fixture.model.scoped().iter().filter(|visit| visit.loads());
        assert_eq!(loaded.map(|visit| paths::name(&visit.path)).collect::<Vec<_>>(), names);
    }
}
