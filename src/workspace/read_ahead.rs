//! Reads many small files on several threads, for a caller that is about to go through them one by one.

use std::path::PathBuf;
use std::thread;

use super::tree::Tree;

/// Fewer are read sooner than a thread starts.
const FILES_A_THREAD: usize = 64;
const MOST_THREADS: usize = 4;

impl Tree {
    /// The threads are its own, since an edit must not queue behind a walk in the thread pool. Links are left out.
    pub fn read_ahead(&self, files: &[PathBuf]) {
        if files.len() < 2 * FILES_A_THREAD {
            return;
        }
        let cores = thread::available_parallelism().map_or(1, usize::from);
        let threads = cores.min(MOST_THREADS).min(files.len() / FILES_A_THREAD);
        let mut shares = files.chunks(files.len().div_ceil(threads));
        let own = shares.next().unwrap_or_default();
        thread::scope(|scope| {
            for share in shares {
                // If it cannot start, the caller reads these itself.
                thread::Builder::new().spawn_scoped(scope, move || self.prescan(share)).ok();
            }
            self.prescan(own);
        });
    }

    fn prescan(&self, files: &[PathBuf]) {
        for node in files.iter().filter_map(|path| self.file(path)).filter(|node| !node.is_link) {
            if let Ok(source) = self.read(&node) {
                source.prescan();
            }
        }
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
