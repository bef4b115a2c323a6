//! Finds the visits to one file. An edit builds this anew for every rule, so it allocates nothing for each.

use std::path::Path;

use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::files::paths::Key;
use crate::model::Visit;

pub struct VisitsByFile {
    first: FxHashMap<Key, usize>,
    /// For each visit, the next one to the same file.
    next: Vec<Option<usize>>,
}

impl VisitsByFile {
    pub fn new(visits: &[Visit]) -> VisitsByFile {
        let mut first = FxHashMap::with_capacity_and_hasher(visits.len(), FxBuildHasher);
        let mut next = vec![None; visits.len()];
        for (id, visit) in visits.iter().enumerate().rev() {
            next[id] = first.insert(Key(visit.real.clone()), id);
        }
        VisitsByFile { first, next }
    }

    /// In the order of the visits.
    pub fn ids(&self, real: &Path) -> impl Iterator<Item = usize> + use<'_> {
        std::iter::successors(self.first.get(real.as_os_str()).copied(), |&id| {
            self.next[id]
        })
    }
}
