//! Finds the paths of a commit by how they end. Folders that two commits share are read once.

use std::hash::BuildHasher;
use std::sync::Arc;

use dashmap::DashMap;
use gix::ObjectId;
use rustc_hash::FxBuildHasher;

use super::History;
use crate::git::listing::TreeEntry;
use crate::git::objects::{Commit, Gap, Unknown};

/// A few trees that hold each other many times over can stand for billions of folders.
const MOST_FOLDERS: usize = 500_000;
pub const MOST_LEVELS: usize = 100;

pub(super) type Outlines = DashMap<ObjectId, Arc<Outline>, FxBuildHasher>;

/// A tree's folders, with a hash in place of each other name.
pub(super) struct Outline {
    id: ObjectId,
    /// Sorted.
    name_hashes: Box<[u32]>,
    folders: Vec<(Box<str>, Arc<Outline>)>,
    folder_count: usize,
}

impl History {
    /// The paths that are `tail`, or end in a slash and `tail`. Folders that cannot be read are left out.
    pub fn paths_ending(&self, commit: &Commit, tail: &str) -> Vec<(String, TreeEntry)> {
        let mut found = Vec::new();
        match self.outline(commit.tree, 0) {
            Ok(root) if root.folder_count <= MOST_FOLDERS => {
                let first = name_hash(tail.split('/').next().unwrap_or(tail).as_bytes());
                self.search(&root, &mut Vec::new(), (tail, first), &mut found);
            }
            Ok(_) => drop(self.objects.note(Gap::TooLong)),
            Err(Unknown) => {}
        }
        found
    }

    fn search<'a>(
        &self,
        outline: &'a Outline,
        above: &mut Vec<&'a str>,
        (tail, first_hash): (&str, u32),
        found: &mut Vec<(String, TreeEntry)>,
    ) {
        if outline.name_hashes.binary_search(&first_hash).is_ok()
            && let Ok(Some(entry)) = self
                .objects
                .entry_below(TreeEntry::folder(outline.id), tail)
        {
            found.push(([above.as_slice(), &[tail]].concat().join("/"), entry));
        }
        if above.len() >= MOST_LEVELS {
            return;
        }
        for (name, folder) in &outline.folders {
            above.push(name);
            self.search(folder, above, (tail, first_hash), found);
            above.pop();
        }
    }

    fn outline(&self, id: ObjectId, level: usize) -> Result<Arc<Outline>, Unknown> {
        if let Some(known) = self.outlines.get(&id) {
            return Ok(known.clone());
        }
        if level > MOST_LEVELS {
            return Err(self.objects.note(Gap::TooLong));
        }
        let listing = self.objects.list(Some(TreeEntry::folder(id)))?;
        let mut name_hashes = Vec::new();
        let mut folders = Vec::new();
        let mut folder_count = 1_usize;
        for (name, entry) in listing.entries() {
            name_hashes.push(name_hash(name));
            if entry.is_folder()
                && let Ok(name) = str::from_utf8(name)
                && let Ok(folder) = self.outline(entry.id, level + 1)
            {
                folder_count = folder_count.saturating_add(folder.folder_count);
                folders.push((name.into(), folder));
            }
        }
        name_hashes.sort_unstable();
        let outline = Arc::new(Outline {
            id,
            name_hashes: name_hashes.into(),
            folders,
            folder_count,
        });
        self.outlines.insert(id, outline.clone());
        Ok(outline)
    }
}

fn name_hash(name: &[u8]) -> u32 {
    FxBuildHasher.hash_one(name) as u32
}
