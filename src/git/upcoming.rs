//! The commit that git's index would become. It is built in memory: nothing is written to the repository.

use std::sync::Arc;

use gix::ObjectId;
use gix::index::entry::{Flags, Mode, Stage};
use gix::objs::Kind;
use rustc_hash::FxHashMap;

use super::objects::Commit;

pub struct UpcomingCommit {
    /// Its id is null.
    pub commit: Arc<Commit>,
    pub trees: Trees,
}

type Trees = FxHashMap<ObjectId, Arc<Vec<u8>>>;

/// Builds trees from the index's entries, whose order is that of a tree's.
struct TreeBuilder {
    hash: gix::hash::Kind,
    /// From the root down: each folder's path with a final slash, and its entries so far.
    open: Vec<(Vec<u8>, Vec<u8>)>,
    trees: Trees,
}

impl UpcomingCommit {
    /// `None` while a conflict is not resolved.
    pub fn of(index: &gix::index::State, parents: Vec<ObjectId>) -> Option<UpcomingCommit> {
        let hash = index.object_hash();
        let mut builder = TreeBuilder {
            hash,
            open: vec![Default::default()],
            trees: Trees::default(),
        };
        for entry in index.entries() {
            if entry.stage() != Stage::Unconflicted {
                return None;
            }
            if !entry.flags.contains(Flags::INTENT_TO_ADD) {
                builder.add(entry.path(index), entry.mode, entry.id)?;
            }
        }
        let commit = Commit {
            id: hash.null(),
            tree: builder.finish()?,
            parents,
        };
        Some(UpcomingCommit {
            commit: Arc::new(commit),
            trees: builder.trees,
        })
    }
}

impl TreeBuilder {
    fn add(&mut self, path: &[u8], mode: Mode, id: ObjectId) -> Option<()> {
        // A sparse index names a whole folder with a final slash.
        let path = path.strip_suffix(b"/").unwrap_or(path);
        while !path.starts_with(&self.open.last()?.0) {
            self.close_folder()?;
        }
        let known = self.open.last()?.0.len();
        for slash in memchr::memchr_iter(b'/', path).filter(|slash| *slash >= known) {
            self.open.push((path[..=slash].to_vec(), Vec::new()));
        }
        self.append(path, mode, id)
    }

    fn append(&mut self, path: &[u8], mode: Mode, id: ObjectId) -> Option<()> {
        let (folder, entries) = self.open.last_mut()?;
        entries.extend(format!("{:o} ", mode.bits()).bytes());
        entries.extend(&path[folder.len()..]);
        entries.push(0);
        entries.extend(id.as_bytes());
        Some(())
    }

    fn close_folder(&mut self) -> Option<()> {
        let (folder, entries) = self.open.pop()?;
        let id = self.store(entries)?;
        self.append(folder.strip_suffix(b"/")?, Mode::DIR, id)
    }

    /// The root's tree.
    fn finish(&mut self) -> Option<ObjectId> {
        while self.open.len() > 1 {
            self.close_folder()?;
        }
        let (_, entries) = self.open.pop()?;
        self.store(entries)
    }

    fn store(&mut self, entries: Vec<u8>) -> Option<ObjectId> {
        let id = gix::objs::compute_hash(self.hash, Kind::Tree, &entries).ok()?;
        self.trees.insert(id, Arc::new(entries));
        Some(id)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixture::{Fixture, git};

    #[test]
    fn its_tree_is_the_one_that_git_writes() {
        let fixture = Fixture::new(
            "//- a.b\n1\n//- a/b/c/d\n2\n//- a/b.c\n3\n//- a/z\n4\n//- a0\n5\n//- 한 글/x\n6\n//- later/x\n7\n",
        );
        let root = &fixture.model.project().root;
        for command in [
            "init -q",
            "add -A",
            "rm -q --cached later/x",
            "add -N later/x",
        ] {
            git(root, command);
        }
        let repository = crate::git::repository::open(root).unwrap();
        let upcoming = UpcomingCommit::of(&repository.open_index().unwrap(), Vec::new()).unwrap();
        assert_eq!(
            upcoming.commit.tree.to_string(),
            git(root, "write-tree").trim()
        );
    }
}
