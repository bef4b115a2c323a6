//! One tree object: its entries, and how it differs from another.

use std::cmp::Ordering;
use std::sync::Arc;

use gix::ObjectId;
use gix::objs::TreeRefIter;
use gix::objs::tree::{EntryKind, EntryRef, name_order};

/// What a tree holds under one name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TreeEntry {
    pub id: ObjectId,
    pub kind: EntryKind,
}

impl TreeEntry {
    fn of(entry: &EntryRef<'_>) -> TreeEntry {
        TreeEntry {
            id: entry.oid.to_owned(),
            kind: entry.mode.kind(),
        }
    }

    pub fn folder(id: ObjectId) -> TreeEntry {
        TreeEntry {
            id,
            kind: EntryKind::Tree,
        }
    }

    pub fn is_folder(&self) -> bool {
        self.kind == EntryKind::Tree
    }

    /// A regular file: no link, and no submodule.
    pub fn is_file(&self) -> bool {
        matches!(self.kind, EntryKind::Blob | EntryKind::BlobExecutable)
    }
}

pub struct TreeListing {
    pub(super) bytes: Arc<Vec<u8>>,
    pub(super) hash: gix::hash::Kind,
}

/// A name under which two trees differ.
pub struct Difference<'a> {
    pub name: &'a [u8],
    pub old: Option<TreeEntry>,
    pub new: Option<TreeEntry>,
}

impl TreeListing {
    fn entries_from(&self, offset: usize) -> TreeRefIter<'_> {
        TreeRefIter::from_bytes(&self.bytes[offset..], self.hash)
    }

    pub fn entries(&self) -> impl Iterator<Item = (&[u8], TreeEntry)> {
        self.entries_from(0)
            .flatten()
            .map(|entry| (&**entry.filename, TreeEntry::of(&entry)))
    }

    /// Only the entry that is asked for is parsed.
    pub fn get(&self, name: &str) -> Option<TreeEntry> {
        let mut start = 0;
        loop {
            let name_end = start + memchr::memchr(0, self.bytes.get(start..)?)?;
            if self.bytes[start..name_end].ends_with(name.as_bytes())
                && let Some((entry, _)) = self.entry_at(start).filter(|(it, _)| it.filename == name)
            {
                return Some(TreeEntry::of(&entry));
            }
            start = name_end + 1 + self.hash.len_in_bytes();
        }
    }

    /// A file that became a folder is one difference that removes, and one that adds.
    pub fn differences<'a>(&'a self, new: &'a TreeListing) -> Vec<Difference<'a>> {
        let mut found = Vec::new();
        let mut old_at = 0;
        let mut new_at = 0;
        // Most commits change one name of a folder, so the rest is soon the same.
        while self.bytes[old_at..] != new.bytes[new_at..] {
            let shared = self.whole_entries_shared(old_at, &new.bytes[new_at..]);
            (old_at, new_at) = (old_at + shared, new_at + shared);
            let old_next = self.entry_at(old_at);
            let new_next = new.entry_at(new_at);
            let order = match (&old_next, &new_next) {
                (Some((old, _)), Some((new, _))) => name_order(
                    old.filename,
                    old.mode.is_tree(),
                    new.filename,
                    new.mode.is_tree(),
                ),
                (Some(_), None) => Ordering::Less,
                (None, Some(_)) => Ordering::Greater,
                (None, None) => break,
            };
            let mut difference = Difference {
                name: &[],
                old: None,
                new: None,
            };
            if let (Some((entry, end)), Ordering::Less | Ordering::Equal) = (old_next, order) {
                (difference.name, difference.old, old_at) =
                    (entry.filename, Some(TreeEntry::of(&entry)), end);
            }
            if let (Some((entry, end)), Ordering::Greater | Ordering::Equal) = (new_next, order) {
                (difference.name, difference.new, new_at) =
                    (entry.filename, Some(TreeEntry::of(&entry)), end);
            }
            found.push(difference);
        }
        found
    }

    /// The entry that starts at an offset, and where it ends.
    fn entry_at(&self, offset: usize) -> Option<(EntryRef<'_>, usize)> {
        let mut entries = self.entries_from(offset);
        let entry = entries.next()?.ok()?;
        Some((entry, entries.offset_to_next_entry(&self.bytes)))
    }

    /// The length of the entries from `offset` on with which `other` starts too.
    fn whole_entries_shared(&self, offset: usize, other: &[u8]) -> usize {
        let own = &self.bytes[offset..];
        let mut shared = 0;
        while let Some(name_end) = memchr::memchr(0, &own[shared..]) {
            let entry = shared..shared + name_end + 1 + self.hash.len_in_bytes();
            if entry.end > own.len() || other.get(entry.clone()) != Some(&own[entry.clone()]) {
                break;
            }
            shared = entry.end;
        }
        shared
    }
}
