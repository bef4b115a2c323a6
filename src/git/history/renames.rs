//! Pairs a file that went with one that came, as git does: by the share of their text that is the same.

use std::cmp::Reverse;
use std::hash::BuildHasher;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};

use dashmap::DashMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::History;
use super::changeset::{Changeset, File, FileContent};
use crate::files::Tree;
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

/// What has been worked out for one changeset.
#[derive(Default)]
pub struct Likeness {
    fingerprints: DashMap<FileContent, Result<Arc<Fingerprint>, Unknown>>,
    pieces: AtomicUsize,
    targets: DashMap<String, Result<Option<String>, Unknown>>,
    deleted: OnceLock<FileLookup>,
    added: OnceLock<FileLookup>,
}

/// Places in a list of files.
#[derive(Default)]
struct FileLookup {
    by_path: FxHashMap<String, usize>,
    by_name: FxHashMap<String, Vec<usize>>,
    by_content: FxHashMap<FileContent, Vec<usize>>,
}

/// The files that went, or those that came.
#[derive(Clone, Copy)]
struct Side<'a> {
    files: &'a [File],
    lookup: &'a FileLookup,
}

impl<'a> Side<'a> {
    fn new(files: &'a [File], lookup: &'a OnceLock<FileLookup>) -> Side<'a> {
        let lookup = lookup.get_or_init(|| {
            let mut lookup = FileLookup::default();
            for (at, file) in files.iter().enumerate() {
                lookup.by_path.insert(file.path.clone(), at);
                lookup
                    .by_name
                    .entry(name(file).to_owned())
                    .or_default()
                    .push(at);
                lookup
                    .by_content
                    .entry(file.content.clone())
                    .or_default()
                    .push(at);
            }
            lookup
        });
        Side { files, lookup }
    }

    fn at(self, path: &str) -> Option<&'a File> {
        Some(&self.files[*self.lookup.by_path.get(path)?])
    }

    fn among(self, places: Option<&'a Vec<usize>>) -> impl Iterator<Item = &'a File> {
        places.into_iter().flatten().map(move |&at| &self.files[at])
    }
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

    /// In percent of the larger. Most pairs are ruled out by their lengths or by a sample, and get 0.
    fn similarity(&self, other: &Fingerprint) -> usize {
        const SAMPLE: usize = 48;
        let larger = self.length.max(other.length).max(1);
        let sample = self.pieces.iter().step_by(self.pieces.len() / SAMPLE + 1);
        let may_share = 100 * self.length.min(other.length) / larger >= LEAST_SHARED
            && sample
                .filter(|it| other.pieces.binary_search(it).is_ok())
                .nth(self.pieces.len().min(SAMPLE) / 12)
                .is_some();
        if may_share {
            100 * self.shared_bytes(other) / larger
        } else {
            0
        }
    }
}

pub struct Renames<'a> {
    pub history: &'a History,
    /// Untracked files are looked up in it, so that a session notices when one is rewritten.
    pub tree: &'a Tree,
    pub changeset: Arc<Changeset>,
}

impl Renames<'_> {
    /// Where a file went. `None` if it was deleted.
    pub fn target_of(&self, path: &str) -> Result<Option<String>, Unknown> {
        let targets = &self.changeset.likeness.targets;
        if let Some(known) = targets.get(path) {
            return known.clone();
        }
        let target = self.find_target(path);
        targets.insert(path.to_owned(), target.clone());
        target
    }

    fn find_target(&self, path: &str) -> Result<Option<String>, Unknown> {
        let old = self.deleted().at(path).ok_or(Unknown)?;
        let Some(new) = self.closest(old, self.added(), |_| true)? else {
            return if self.changeset.is_incomplete {
                Err(Unknown)
            } else {
                Ok(None)
            };
        };
        // Files from one template are all alike, and only one of them became `new`.
        let is_mutual = self
            .closest(new, self.deleted(), |_| true)?
            .is_some_and(|it| it.path == path);
        Ok(is_mutual.then(|| new.path.clone()))
    }

    fn deleted(&self) -> Side<'_> {
        Side::new(&self.changeset.deleted, &self.changeset.likeness.deleted)
    }

    fn added(&self) -> Side<'_> {
        Side::new(&self.changeset.added, &self.changeset.likeness.added)
    }

    /// The file that gave a new one most of its text. That one may live on, as a stub or as the rest after a split.
    pub fn origin_of(&self, path: &str) -> Option<String> {
        let Changeset {
            deleted, changed, ..
        } = &*self.changeset;
        let new = self.added().at(path)?;
        // Instructions come from prose, such as `.cursorrules`, and the source code of a large commit need not be read.
        let may_be_origin = |old: &File| {
            [ending(path), "md", "mdc", "txt"].contains(&ending(&old.path))
                || !name(old).trim_start_matches('.').contains('.')
        };
        if let Ok(Some(old)) = self.closest(new, self.deleted(), may_be_origin) {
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
    fn closest<'f>(
        &self,
        file: &File,
        others: Side<'f>,
        is_compared: impl Fn(&File) -> bool,
    ) -> Result<Option<&'f File>, Unknown> {
        let copies = likest_paths(
            file,
            others.among(others.lookup.by_content.get(&file.content)),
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
        if others.files.is_empty() {
            return Ok(None);
        }
        let own = self.fingerprint(file)?;
        if own.length == 0 {
            return Err(Unknown);
        }
        let similarity = |other: &File| {
            if is_far_larger(other, &own) {
                return Ok(0);
            }
            Ok::<_, Unknown>(own.similarity(&*self.fingerprint(other)?))
        };
        // Halfway between the threshold and a copy, git too takes a file of the same name and looks no further.
        let mut namesakes =
            likest_paths(file, others.among(others.lookup.by_name.get(name(file)))).into_iter();
        if let Some(namesake) =
            namesakes.find(|it| similarity(it).is_ok_and(|it| it >= LEAST_SHARED.midpoint(100)))
        {
            return Ok(Some(namesake));
        }
        let mut best = None;
        let mut is_complete = others.files.len() <= MOST_COMPARED;
        for other in likest_paths(file, others.files.iter().filter(|it| is_compared(it))) {
            match similarity(other) {
                Ok(share) if share >= LEAST_SHARED && best.is_none_or(|(most, _)| share > most) => {
                    best = Some((share, other))
                }
                Ok(_) => {}
                Err(Unknown) => is_complete = false,
            }
        }
        match best {
            None if !is_complete => Err(Unknown),
            _ => Ok(best.map(|(_, other)| other)),
        }
    }

    fn fingerprint(&self, file: &File) -> Result<Arc<Fingerprint>, Unknown> {
        if let Some(known) = self.changeset.likeness.fingerprints.get(&file.content) {
            return known.clone();
        }
        let source = match &file.content {
            FileContent::Blob(id) => self
                .history
                .objects
                .blob(*id)
                .map(|bytes| Some(Source::from_bytes(&bytes?))),
            FileContent::Untracked(path) if self.tree.has_real_file(path) => {
                Ok(disk::read_file(path).ok())
            }
            FileContent::Untracked(_) => Ok(None),
        };
        let fingerprint = source.map(|it| {
            Arc::new(Fingerprint::of(
                it.as_ref().map_or(&[], |it| it.text.as_bytes()),
            ))
        });
        let Likeness {
            fingerprints,
            pieces,
            ..
        } = &self.changeset.likeness;
        let added = fingerprint.as_ref().map_or(0, |it| it.pieces.len());
        if pieces.fetch_add(added, Ordering::Relaxed) + added <= MOST_PIECES_KEPT {
            fingerprints.insert(file.content.clone(), fingerprint.clone());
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
