//! A fast path for packed objects. Whatever it cannot read is left to `gix`'s own store.
//!
//! A packed tree is most often a delta of a delta. `gix` remembers only the end of such a chain, so a walk through
//! history inflates each link many times. Like git, this remembers every link. Without it, `check` takes 1.1 to
//! 1.5 times as long in real projects of 500 to 8,000 commits. A pack is read and not mapped, since a walk would
//! leave most of its pages resident.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use gix::objs::Kind;
use gix::odb::pack::data::entry::Header;
use gix::odb::pack::data::{Entry, Offset};
use gix::odb::pack::index;
use gix::zlib::{Inflate, Status};
use rustc_hash::FxHashMap;

/// Of each of the cache's two generations.
const CACHE_BYTES: usize = 8 << 20;
/// Most commits and deltas are smaller, and take one read.
const FIRST_READ: usize = 1024;
/// Enough for the tree and two parents.
const COMMIT_START: usize = 256;
const LARGEST_OBJECT: usize = 1 << 20;
/// Each takes an open file, a memory map and a lookup.
const MOST_PACKS: usize = 64;
/// Git's own limit.
const LONGEST_CHAIN: usize = 4095;

pub type Object = (Kind, Arc<Vec<u8>>);
/// A pack's number, and an offset in it.
type PackOffset = (usize, Offset);

pub struct Packs {
    packs: Vec<Pack>,
    inflate: Inflate,
    cache: Cache,
}

struct Pack {
    index: index::File,
    data: File,
}

impl Pack {
    fn open(index: &Path, hash: gix::hash::Kind) -> Option<Pack> {
        Some(Pack {
            index: index::File::at(index, hash).ok()?,
            data: File::open(index.with_extension("pack")).ok()?,
        })
    }

    fn offset_of(&self, id: &gix::oid) -> Option<Offset> {
        Some(self.index.pack_offset_at_index(self.index.lookup(id)?))
    }

    /// An entry, and the first of its packed data.
    fn peek(&mut self, offset: Offset) -> Option<(Entry, Vec<u8>)> {
        self.data.seek(SeekFrom::Start(offset)).ok()?;
        let mut packed = vec![0; FIRST_READ];
        let length = self.data.read(&mut packed).ok()?;
        packed.truncate(length);
        let entry = Entry::from_bytes(&packed, offset, self.index.object_hash()).ok()?;
        packed.drain(..usize::try_from(entry.data_offset - offset).ok()?);
        Some((entry, packed))
    }

    /// An entry's header, and its data: an object or a delta.
    fn entry(&mut self, offset: Offset, inflate: &mut Inflate) -> Option<(Header, Vec<u8>)> {
        let (entry, mut packed) = self.peek(offset)?;
        let size = usize::try_from(entry.decompressed_size)
            .ok()
            .filter(|size| *size <= LARGEST_OBJECT)?;
        // What does not shrink grows a little.
        let missing = (size + size / 8 + 64).saturating_sub(packed.len());
        packed.reserve(missing);
        (&self.data)
            .take(missing as u64)
            .read_to_end(&mut packed)
            .ok()?;
        let mut bytes = vec![0; size];
        inflate.reset();
        let (status, _, written) = inflate.once(&packed, &mut bytes).ok()?;
        (status == Status::StreamEnd && written == size).then_some((entry.header, bytes))
    }
}

#[derive(Default)]
struct Cache {
    young: FxHashMap<PackOffset, Object>,
    young_bytes: usize,
    old: FxHashMap<PackOffset, Object>,
}

impl Packs {
    pub fn of(repository: &gix::Repository) -> Packs {
        let store = repository.objects.store_ref();
        let folders = [store.path().to_path_buf()]
            .into_iter()
            .chain(store.alternate_db_paths().unwrap_or_default());
        let files = folders
            .filter_map(|folder| folder.join("pack").read_dir().ok())
            .flatten()
            .flatten();
        let is_index = |path: &PathBuf| {
            path.extension().is_some_and(|it| it == "idx")
                && path.is_file()
                && path.with_extension("pack").is_file()
        };
        let mut indexes: Vec<PathBuf> = files.map(|file| file.path()).filter(is_index).collect();
        indexes
            .sort_by_cached_key(|path| std::cmp::Reverse(path.metadata().map_or(0, |it| it.len())));
        let packs = indexes
            .iter()
            .take(MOST_PACKS)
            .filter_map(|path| Pack::open(path, repository.object_hash()));
        Packs {
            packs: packs.collect(),
            inflate: Inflate::default(),
            cache: Cache::default(),
        }
    }

    fn find(&self, id: &gix::oid) -> Option<PackOffset> {
        let mut packs = self.packs.iter().enumerate();
        packs.find_map(|(number, pack)| Some((number, pack.offset_of(id)?)))
    }

    /// The first bytes of a commit that is no delta. Its signature and its message can be many times longer.
    pub fn start_of_commit(&mut self, id: &gix::oid) -> Option<Vec<u8>> {
        let (number, offset) = self.find(id)?;
        let (entry, packed) = self.packs[number].peek(offset)?;
        if entry.header != Header::Commit {
            return None;
        }
        let mut bytes = vec![0; COMMIT_START];
        self.inflate.reset();
        let (_, _, written) = self.inflate.once(&packed, &mut bytes).ok()?;
        bytes.truncate(written);
        Some(bytes)
    }

    pub fn read(&mut self, id: &gix::oid) -> Option<Object> {
        let (number, mut offset) = self.find(id)?;
        let pack = &mut self.packs[number];
        let mut deltas = Vec::new();
        let mut delta_bytes = 0;
        let (kind, mut bytes) = loop {
            if let Some(known) = self.cache.get((number, offset)) {
                break known;
            }
            let (header, data) = pack.entry(offset, &mut self.inflate)?;
            let base = match header {
                Header::OfsDelta { base_distance } => offset.checked_sub(base_distance)?,
                Header::RefDelta { base_id } => pack.offset_of(&base_id)?,
                whole => {
                    let object = (whole.as_kind()?, Arc::new(data));
                    // A commit is read once, and few are the base of another.
                    if object.0 != Kind::Commit || !deltas.is_empty() {
                        self.cache.put((number, offset), object.clone());
                    }
                    break object;
                }
            };
            delta_bytes += data.len();
            if deltas.len() >= LONGEST_CHAIN || delta_bytes > CACHE_BYTES {
                return None;
            }
            deltas.push((std::mem::replace(&mut offset, base), data));
        };
        for (offset, delta) in deltas.iter().rev() {
            bytes = Arc::new(apply_delta(&bytes, delta)?);
            self.cache.put((number, *offset), (kind, bytes.clone()));
        }
        Some((kind, bytes))
    }
}

impl Cache {
    fn get(&mut self, place: PackOffset) -> Option<Object> {
        if let Some(object) = self.young.get(&place) {
            return Some(object.clone());
        }
        let object = self.old.remove(&place)?;
        self.put(place, object.clone());
        Some(object)
    }

    fn put(&mut self, place: PackOffset, object: Object) {
        if self.young_bytes > CACHE_BYTES {
            (self.old, self.young_bytes) = (std::mem::take(&mut self.young), 0);
        }
        self.young_bytes += object.1.len() + size_of::<(PackOffset, Object, Vec<u8>)>();
        self.young.insert(place, object);
    }
}

/// Follows "Deltified representation" in `gitformat-pack(5)`.
fn apply_delta(base: &[u8], mut delta: &[u8]) -> Option<Vec<u8>> {
    const IS_COPY: u8 = 0x80;
    const LENGTH_FOR_ZERO: usize = 0x10000;
    let base_size = take_size(&mut delta)?;
    let size = take_size(&mut delta)?;
    if base_size != base.len() || size > LARGEST_OBJECT {
        return None;
    }
    let mut result = Vec::with_capacity(size);
    while let Some(&instruction) = delta.split_off_first() {
        let piece = if instruction & IS_COPY == 0 {
            delta.split_off(..usize::from(instruction))?
        } else {
            let start = take_bytes(&mut delta, instruction & 0x0f)?;
            let length = take_bytes(&mut delta, (instruction >> 4) & 0x07)?;
            base.get(start..)?
                .get(..if length == 0 { LENGTH_FOR_ZERO } else { length })?
        };
        if result.len() + piece.len() > size {
            return None;
        }
        result.extend_from_slice(piece);
    }
    if result.len() == size {
        Some(result)
    } else {
        None
    }
}

/// Seven bits a byte, the lowest first. No size that we read needs more than four.
fn take_size(delta: &mut &[u8]) -> Option<usize> {
    let mut size = 0;
    for shift in [0, 7, 14, 21] {
        let byte = delta.split_off_first()?;
        size |= usize::from(byte & 0x7f) << shift;
        if byte & 0x80 == 0 {
            return Some(size);
        }
    }
    None
}

/// A number of which only the bytes that `present` has a bit for are written.
fn take_bytes(delta: &mut &[u8], present: u8) -> Option<usize> {
    let mut number = 0;
    for place in (0..4).filter(|place| present & (1 << place) != 0) {
        number |= usize::from(*delta.split_off_first()?) << (8 * place);
    }
    Some(number)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixture::git;

    #[test]
    fn reads_each_object_as_gix_does() {
        let folder = tempfile::tempdir().unwrap();
        let root = folder.path();
        git(root, "init -q");
        for version in 0..8 {
            let lines = (0..9_000).map(|line| {
                format!(
                    "line {line} {}\n",
                    (line / 4_000 * version).min(line % 4_000)
                )
            });
            std::fs::write(
                root.join("long.txt"),
                lines.collect::<String>() + &"end\n".repeat(version),
            )
            .unwrap();
            std::fs::write(root.join(format!("file-{version}")), "text").unwrap();
            git(root, "add -A");
            git(root, "commit -qm next");
        }
        for by_offset in [true, false] {
            git(
                root,
                &format!("-c repack.useDeltaBaseOffset={by_offset} repack -adfq"),
            );
            let repository = crate::git::repository::open(root).unwrap();
            let mut packs = Packs::of(&repository);
            let listed = git(
                root,
                "cat-file --batch-all-objects --batch-check=%(objectname):%(deltabase)",
            );
            assert!(
                listed.lines().any(|line| !line.ends_with("00000000")),
                "no delta"
            );
            for line in listed.lines() {
                let id: gix::ObjectId = line.split_once(':').unwrap().0.parse().unwrap();
                let expected = repository.find_object(id).unwrap();
                assert_eq!(
                    packs.read(&id),
                    Some((expected.kind, Arc::new(expected.data.clone())))
                );
            }
        }
    }

    #[test]
    fn a_commit_has_all_its_parents_however_little_of_it_is_inflated() {
        let folder = tempfile::tempdir().unwrap();
        let root = folder.path();
        git(root, "init -q");
        git(root, "commit -q --allow-empty -m first");
        let mut ids = vec![git(root, "rev-parse HEAD").trim().to_owned()];
        for number in 0..8 {
            let parents = ids.join(" -p ");
            let message: String = (0..400).map(|it| (it * number).to_string()).collect();
            let command = format!("commit-tree HEAD: -p {parents} -m {message}");
            ids.push(git(root, &command).trim().to_owned());
        }
        git(root, &format!("reset -q {}", ids[8]));
        git(root, "repack -adq --window=0");
        let objects = crate::git::objects::Objects::open(root).unwrap();
        let mut packs = Packs::of(&crate::git::repository::open(root).unwrap());
        for (number, id) in ids.iter().enumerate() {
            let id = id.parse().unwrap();
            let commit = objects.commit(id).unwrap();
            let parents: Vec<_> = commit.parents.iter().map(ToString::to_string).collect();
            assert_eq!(parents, ids[..number]);
            assert!(packs.start_of_commit(&id).unwrap().starts_with(b"tree "));
        }
    }

    #[test]
    fn a_damaged_delta_gives_nothing() {
        assert_eq!(
            apply_delta(b"abc", &[3, 3, 0x91, 1, 2, 1, b'x']),
            Some(b"bcx".to_vec())
        );
        for delta in [
            &[2, 1, 1, b'x'][..],
            &[3, 2, 0x91, 2, 2],
            &[3, 1, 2, b'x'],
            &[3, 2, 1, b'x'],
            &[3, 0xff],
        ] {
            assert_eq!(apply_delta(b"abc", delta), None, "{delta:?}");
        }
    }
}
