//! Pairs a file that went with one that came, as git does: by the share of their text that is the same.

use std::cmp::Reverse;
use std::hash::BuildHasher;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use dashmap::DashMap;
use rustc_hash::FxBuildHasher;

use super::History;
use super::changeset::{Changeset, File, FileContent};
use crate::files::disk;
use crate::files::paths::ending;
use crate::git::objects::Unknown;
use crate::syntax::Source;

/// Git's own threshold, in percent.
const LEAST_SHARED: usize = 50;
/// The files whose text is compared with one file's. Those with the likest paths come first.
const MOST_COMPARED: usize = 300;
/// A longer line is cut into pieces.
const PIECE_BYTES: usize = 64;

/// Of all the fingerprints that one changeset keeps. Others are worked out each time.
const MOST_PIECES_KEPT: usize = 1 << 19;

/// The fingerprints that have been worked out for one changeset.
#[derive(Default)]
pub struct Fingerprints {
    known: DashMap<FileContent, Result<Arc<Fingerprint>, Unknown>>,
    pieces: AtomicUsize,
}

/// The hash and the length of each line, sorted.
pub struct Fingerprint {
    pieces: Vec<(u64, usize)>,
    length: usize,
}

impl Fingerprint {
    fn of(bytes: &[u8]) -> Fingerprint {
        let lines = bytes
            .split(|&byte| byte == b'\n')
            .map(<[u8]>::trim_ascii_end);
        let pieces = lines.flat_map(|line| line.chunks(PIECE_BYTES));
        let mut pieces: Vec<_> = pieces
            .map(|piece| (FxBuildHasher.hash_one(piece), piece.len()))
            .collect();
        pieces.sort_unstable();
        Fingerprint {
            length: pieces.iter().map(|(_, length)| length).sum(),
            pieces,
        }
    }

    fn shared_bytes(&self, other: &Fingerprint) -> usize {
        let mut others = other.pieces.iter().peekable();
        let mut shared = 0;
        for piece in &self.pieces {
            while others.next_if(|other| *other < piece).is_some() {}
            if others.next_if_eq(&piece).is_some() {
                shared += piece.1;
            }
        }
        shared
    }

    /// In percent of the larger.
    fn similarity(&self, other: &Fingerprint) -> usize {
        100 * self.shared_bytes(other) / self.length.max(other.length).max(1)
    }
}

pub struct Renames<'a> {
    pub history: &'a History,
    pub changeset: Arc<Changeset>,
}

impl Renames<'_> {
    /// Where a file went. `None` if it was deleted.
    pub fn target_of(&self, path: &str) -> Result<Option<String>, Unknown> {
        let Changeset {
            deleted,
            added,
            is_incomplete,
            ..
        } = &*self.changeset;
        let old = deleted
            .iter()
            .find(|file| file.path == path)
            .ok_or(Unknown)?;
        let Some(new) = self.closest(old, added)? else {
            return if *is_incomplete {
                Err(Unknown)
            } else {
                Ok(None)
            };
        };
        // Files from one template are all alike, and only one of them became `new`.
        let is_mutual = self
            .closest(new, deleted)?
            .is_some_and(|source| source.path == path);
        Ok(if is_mutual {
            Some(new.path.clone())
        } else {
            None
        })
    }

    /// The file that gave a new one most of its text. That one may live on, as a stub or as the rest after a split.
    pub fn origin_of(&self, path: &str) -> Option<String> {
        let Changeset {
            deleted,
            changed,
            added,
            ..
        } = &*self.changeset;
        let new = added.iter().find(|file| file.path == path)?;
        if let Ok(Some(old)) = self.closest(new, deleted) {
            return Some(old.path.clone());
        }
        let own = self.fingerprint(new).ok()?;
        let of_its_type = deleted
            .iter()
            .chain(changed)
            .filter(|old| ending(&old.path) == ending(path));
        let shares = likest_paths(new, of_its_type)
            .into_iter()
            .filter_map(|old| {
                Some((
                    100 * self.fingerprint(old).ok()?.shared_bytes(&own) / own.length.max(1),
                    old,
                ))
            });
        let (share, old) = shares.min_by_key(|(share, _)| Reverse(*share))?;
        if share >= LEAST_SHARED {
            Some(old.path.clone())
        } else {
            None
        }
    }

    /// The one of `others` that is most like `file`, if it is like enough.
    fn closest<'f>(&self, file: &File, others: &'f [File]) -> Result<Option<&'f File>, Unknown> {
        let copies = likest_paths(
            file,
            others.iter().filter(|other| other.content == file.content),
        );
        let is_empty = matches!(file.content, FileContent::Blob(id) if id.is_empty_blob());
        match copies[..] {
            [only] if !is_empty || name(only) == name(file) => return Ok(Some(only)),
            [best, next, ..]
                if name(best) == name(file) && nearness(file, best) > nearness(file, next) =>
            {
                return Ok(Some(best));
            }
            [] => {}
            _ => return Err(Unknown),
        }
        if others.is_empty() {
            return Ok(None);
        }
        let own = self.fingerprint(file)?;
        if own.length == 0 {
            return Err(Unknown);
        }
        let mut best = None;
        let mut is_complete = others.len() <= MOST_COMPARED;
        for other in likest_paths(file, others.iter())
            .into_iter()
            .filter(|other| !is_far_larger(other, &own))
        {
            let Ok(theirs) = self.fingerprint(other) else {
                is_complete = false;
                continue;
            };
            let similarity = own.similarity(&theirs);
            if similarity >= LEAST_SHARED && best.is_none_or(|(most, _)| similarity > most) {
                best = Some((similarity, other));
            }
            // Halfway between the threshold and a copy, git too takes a file of the same name and looks no further.
            if name(other) == name(file) && similarity >= LEAST_SHARED.midpoint(100) {
                break;
            }
        }
        match best {
            None if !is_complete => Err(Unknown),
            _ => Ok(best.map(|(_, other)| other)),
        }
    }

    fn fingerprint(&self, file: &File) -> Result<Arc<Fingerprint>, Unknown> {
        if let Some(known) = self.changeset.likeness.known.get(&file.content) {
            return known.clone();
        }
        let source = match &file.content {
            FileContent::Blob(id) => self
                .history
                .objects
                .blob(*id)
                .map(|bytes| Some(Source::from_bytes(&bytes?))),
            FileContent::Untracked(path) if !path.is_symlink() && path.is_file() => {
                Ok(disk::read_file(path).ok())
            }
            FileContent::Untracked(_) => Ok(None),
        };
        let fingerprint = source.map(|it| {
            Arc::new(Fingerprint::of(
                it.as_ref().map_or(&[], |it| it.text.as_bytes()),
            ))
        });
        let Fingerprints { known, pieces } = &self.changeset.likeness;
        let added = fingerprint.as_ref().map_or(0, |it| it.pieces.len());
        if pieces.fetch_add(added, Ordering::Relaxed) + added <= MOST_PIECES_KEPT {
            known.insert(file.content.clone(), fingerprint.clone());
        }
        fingerprint
    }
}

/// Such a file cannot share enough, unless it is nearly all white space, and is not read. Untracked data can be huge.
fn is_far_larger(file: &File, than: &Fingerprint) -> bool {
    const TIMES: u64 = 8;
    let FileContent::Untracked(path) = &file.content else {
        return false;
    };
    path.symlink_metadata()
        .is_ok_and(|it| it.len() > TIMES * (than.length + than.pieces.len()) as u64)
}

fn likest_paths<'f>(file: &File, others: impl Iterator<Item = &'f File>) -> Vec<&'f File> {
    let mut others: Vec<&File> = others.collect();
    others.sort_by_cached_key(|other| Reverse(nearness(file, other)));
    others.truncate(MOST_COMPARED);
    others
}

/// How many last parts two paths share, then whether their names start alike, then how many first parts they share.
fn nearness(one: &File, other: &File) -> (usize, bool, usize) {
    let last = one
        .path
        .rsplit('/')
        .zip(other.path.rsplit('/'))
        .take_while(|(one, other)| one == other)
        .count();
    let first = one
        .path
        .split('/')
        .zip(other.path.split('/'))
        .take_while(|(one, other)| one == other)
        .count();
    (
        last,
        name(one).split('.').next() == name(other).split('.').next(),
        first,
    )
}

fn name(file: &File) -> &str {
    file.path.rsplit('/').next().unwrap_or(&file.path)
}
