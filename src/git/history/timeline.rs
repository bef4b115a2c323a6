//! Which commit last changed a path.
//!
//! History is cut into lines of first parents. Along a line, each version of a folder is compared with the one before
//! it once, and only when a path in it is asked about. So a thousand files cost little more than one.

use std::sync::Arc;

use gix::ObjectId;
use rustc_hash::FxHashMap;

use crate::git::listing::{TreeEntry, TreeListing};
use crate::git::objects::{Commit, Gap, Objects, Unknown};

const MOST_COMMITS: usize = 200_000;

/// A commit that differs from its first parent at a path, or of which that is not known.
pub struct PathChange {
    pub commit: Arc<Commit>,
    /// How many commits it lies behind the one that was asked about.
    pub distance: usize,
    pub sides: Result<Sides, Unknown>,
}

#[derive(Clone, Copy)]
pub struct Sides {
    pub old: Option<TreeEntry>,
    pub new: Option<TreeEntry>,
}

#[derive(Default)]
pub struct Timeline {
    lines: Vec<FirstParentLine>,
    positions: FxHashMap<ObjectId, Position>,
}

#[derive(Clone, Copy)]
struct Position {
    line: usize,
    offset: usize,
}

/// A commit and its first parents, as far as they have been read and belong to no other line.
struct FirstParentLine {
    commits: Vec<Arc<Commit>>,
    end: Option<End>,
    /// By path. The root's is empty.
    folders: FxHashMap<String, FolderLog>,
}

#[derive(Clone, Copy)]
enum End {
    FirstCommit,
    Joins(Position),
    Unknown,
}

/// A change, by its offset in a line.
type ChangeAt = (usize, Result<Sides, Unknown>);

#[derive(Default)]
struct FolderLog {
    /// The offset from which on the folder's changes have not been read.
    unread: usize,
    by_name: FxHashMap<Box<[u8]>, Vec<(usize, Sides)>>,
    /// The offsets at which any name may have changed.
    unknown: Vec<usize>,
    /// The old side of the last change, which is the new side of the next.
    oldest: Option<(Option<TreeEntry>, TreeListing)>,
}

impl Timeline {
    /// The nearest change at or before `from`, along first parents. `None` if the path was never there.
    pub fn last_change(
        &mut self,
        objects: &Objects,
        from: &Arc<Commit>,
        path: &str,
    ) -> Option<PathChange> {
        let mut position = self.position_of(from);
        let mut distance = 0;
        // In a damaged repository, parents can form a circle.
        while distance <= MOST_COMMITS {
            if let Some((offset, sides)) = self.next_event(objects, position, path) {
                let commit = self.lines[position.line].commits[offset].clone();
                return Some(PathChange {
                    commit,
                    distance: distance + offset - position.offset,
                    sides,
                });
            }
            let line = &self.lines[position.line];
            let Some(End::Joins(next)) = line.end else {
                return None;
            };
            (distance, position) = (distance + line.commits.len() - position.offset, next);
        }
        None
    }

    /// The commit that lies this many first parents behind `from`, if a search has come to it.
    pub fn ancestor(&self, from: &Commit, mut distance: usize) -> Option<Arc<Commit>> {
        let mut position = *self.positions.get(&from.id)?;
        loop {
            let line = &self.lines[position.line];
            if let Some(commit) = line.commits.get(position.offset + distance) {
                return Some(commit.clone());
            }
            let Some(End::Joins(next)) = line.end else {
                return None;
            };
            (distance, position) = (distance - (line.commits.len() - position.offset), next);
        }
    }

    fn position_of(&mut self, commit: &Arc<Commit>) -> Position {
        *self.positions.entry(commit.id).or_insert_with(|| {
            self.lines.push(FirstParentLine {
                commits: vec![commit.clone()],
                end: None,
                folders: FxHashMap::default(),
            });
            Position {
                line: self.lines.len() - 1,
                offset: 0,
            }
        })
    }

    /// The first change to a path from this position to the end of its line.
    fn next_event(&mut self, objects: &Objects, from: Position, path: &str) -> Option<ChangeAt> {
        if path.is_empty() {
            return self.root_event(objects, from);
        }
        let (folder, name) = path.rsplit_once('/').unwrap_or(("", path));
        // Only the logs of the folders above are needed meanwhile.
        let (key, mut log) = self.lines[from.line]
            .folders
            .remove_entry(folder)
            .unwrap_or_else(|| {
                let log = FolderLog::default();
                (folder.to_owned(), log)
            });
        let mut event = log.known_event(name, from.offset);
        while event.is_none()
            && let Some(outer) = self.next_event(
                objects,
                Position {
                    offset: log.unread,
                    ..from
                },
                folder,
            )
        {
            log.add(objects, outer);
            event = log.known_event(name, from.offset);
        }
        self.lines[from.line].folders.insert(key, log);
        event
    }

    /// Every commit counts as a change to the root.
    fn root_event(&mut self, objects: &Objects, at: Position) -> Option<ChangeAt> {
        if at.offset + 1 == self.lines[at.line].commits.len() && self.lines[at.line].end.is_none() {
            self.lines[at.line].end = self.extend(objects, at);
        }
        let line = &self.lines[at.line];
        let new = Some(TreeEntry::folder(line.commits.get(at.offset)?.tree));
        let parent = match (line.commits.get(at.offset + 1), line.end) {
            (Some(parent), _) => Some(parent),
            (None, Some(End::Joins(next))) => Some(&self.lines[next.line].commits[next.offset]),
            (None, Some(End::FirstCommit)) => None,
            (None, Some(End::Unknown) | None) => return Some((at.offset, Err(Unknown))),
        };
        Some((
            at.offset,
            Ok(Sides {
                old: parent.map(|parent| TreeEntry::folder(parent.tree)),
                new,
            }),
        ))
    }

    /// Adds the parent of a line's last commit, or says why the line ends there.
    fn extend(&mut self, objects: &Objects, last: Position) -> Option<End> {
        if self.positions.len() >= MOST_COMMITS {
            objects.note(Gap::TooLong);
            return Some(End::Unknown);
        }
        let commits = &mut self.lines[last.line].commits;
        let parent = match objects.parent(&commits[last.offset], 0) {
            Ok(Some(parent)) => parent,
            Ok(None) => return Some(End::FirstCommit),
            Err(Unknown) => return Some(End::Unknown),
        };
        if let Some(&known) = self.positions.get(&parent.id) {
            return Some(End::Joins(known));
        }
        self.positions.insert(
            parent.id,
            Position {
                offset: commits.len(),
                ..last
            },
        );
        commits.push(parent);
        None
    }
}

impl FolderLog {
    fn known_event(&self, name: &str, from: usize) -> Option<ChangeAt> {
        let changes = self
            .by_name
            .get(name.as_bytes())
            .map_or(&[][..], Vec::as_slice);
        let change = changes.get(changes.partition_point(|(offset, _)| *offset < from));
        let unknown = self
            .unknown
            .get(self.unknown.partition_point(|offset| *offset < from));
        let events = [
            change.map(|&(offset, sides)| (offset, Ok(sides))),
            unknown.map(|&at| (at, Err(Unknown))),
        ];
        events
            .into_iter()
            .flatten()
            .min_by_key(|(offset, _)| *offset)
    }

    /// Takes in a change to the folder itself.
    fn add(&mut self, objects: &Objects, (offset, sides): ChangeAt) {
        self.unread = offset + 1;
        if sides
            .and_then(|sides| self.compare(objects, offset, sides))
            .is_err()
        {
            self.unknown.push(offset);
        }
    }

    fn compare(&mut self, objects: &Objects, offset: usize, folder: Sides) -> Result<(), Unknown> {
        if folder.old == folder.new {
            return Ok(());
        }
        let new = match self.oldest.take() {
            Some((entry, listing)) if entry == folder.new => listing,
            _ => objects.list(folder.new)?,
        };
        let old = objects.list(folder.old)?;
        for difference in old.differences(&new) {
            let sides = Sides {
                old: difference.old,
                new: difference.new,
            };
            let Some(changes) = self.by_name.get_mut(difference.name) else {
                self.by_name
                    .insert(difference.name.into(), vec![(offset, sides)]);
                continue;
            };
            match changes.last_mut() {
                // A file became a folder, or a folder a file.
                Some((at, half)) if *at == offset => {
                    *half = Sides {
                        old: half.old.or(sides.old),
                        new: half.new.or(sides.new),
                    };
                }
                _ => changes.push((offset, sides)),
            }
        }
        self.oldest = Some((folder.old, old));
        Ok(())
    }
}
