//! The entries of git's index, in their order.
//!
//! `gix` holds the whole file and every entry in memory, which is several times what the walk takes. So a large index
//! is read here as a stream, unless it is split over two files. Without that, at 100,000 files, `check` takes 1.1 times
//! as long and the server 1.3 times the memory.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Read};
use std::path::Path;

use anyhow::{Context as _, ensure};
use gix::index::entry::{Flags, Mode};

use super::repository;
use crate::files::paths;

/// About 10,000 entries.
const MOST_BYTES_IN_MEMORY: u64 = 1 << 20;
/// What a damaged length can make `gix` allocate.
const LARGEST_ALLOCATION: usize = 1 << 30;

const STAT_BYTES: usize = 40;
/// Where the mode stands among those.
const MODE_BYTES: std::ops::Range<usize> = 24..28;
const HAS_MORE_FLAGS: u16 = 0x4000;
const SKIPS_WORK_TREE: u16 = 0x4000;
const LENGTH_MASK: u16 = 0x0fff;

pub struct IndexEntry<'a> {
    /// From the root. A final slash marks a folder that a sparse index holds in place of its files.
    pub path: &'a [u8],
    /// A sparse checkout does not have it on the disk.
    pub is_left_out: bool,
    pub mode: Mode,
}

/// `file` is a regular file. After an error, the entries that were visited must be thrown away.
pub fn read(root: &Path, file: &Path, visit: impl FnMut(IndexEntry<'_>)) -> anyhow::Result<()> {
    let hash = repository::open(root)
        .context("no repository")?
        .object_hash();
    if fs::metadata(file)?.len() <= MOST_BYTES_IN_MEMORY || may_be_split(file) {
        return read_whole(file, hash, visit);
    }
    read_stream(file, hash, visit)
}

fn may_be_split(file: &Path) -> bool {
    let mut neighbours = fs::read_dir(paths::parent(file))
        .into_iter()
        .flatten()
        .flatten();
    neighbours.any(|it| {
        it.file_name()
            .as_encoded_bytes()
            .starts_with(b"sharedindex.")
    })
}

/// An index that is not there yet is empty.
pub(super) fn whole(file: &Path, hash: gix::hash::Kind) -> anyhow::Result<gix::index::File> {
    ensure!(file.is_file() || !file.exists(), "not a regular file");
    let options = gix::index::decode::Options {
        thread_limit: Some(1),
        alloc_limit_bytes: Some(LARGEST_ALLOCATION),
        ..Default::default()
    };
    gix::index::File::at_or_default(file, hash, false, options)
        .map_err(|error| anyhow::anyhow!("{error}"))
}

fn read_whole(
    file: &Path,
    hash: gix::hash::Kind,
    mut visit: impl FnMut(IndexEntry<'_>),
) -> anyhow::Result<()> {
    let index = whole(file, hash)?;
    for entry in index.entries() {
        visit(IndexEntry {
            path: entry.path(&index),
            is_left_out: entry.flags.contains(Flags::SKIP_WORKTREE),
            mode: entry.mode,
        });
    }
    Ok(())
}

/// Follows `gitformat-index(5)`.
pub(super) fn read_stream(
    file: &Path,
    hash: gix::hash::Kind,
    mut visit: impl FnMut(IndexEntry<'_>),
) -> anyhow::Result<()> {
    let mut input = BufReader::with_capacity(1 << 16, File::open(file)?);
    let signature: [u8; 4] = bytes(&mut input)?;
    let version = u32::from_be_bytes(bytes(&mut input)?);
    ensure!(
        &signature == b"DIRC" && (2..=4).contains(&version),
        "an unknown format"
    );
    let count = u32::from_be_bytes(bytes(&mut input)?);

    let mut unused = vec![0; STAT_BYTES + hash.len_in_bytes()];
    let mut path = Vec::new();
    for _ in 0..count {
        input.read_exact(&mut unused)?;
        let mode = Mode::from_bits_truncate(u32::from_be_bytes(unused[MODE_BYTES].try_into()?));
        let flags = u16::from_be_bytes(bytes(&mut input)?);
        let has_more_flags = flags & HAS_MORE_FLAGS != 0;
        let more_flags = if has_more_flags {
            u16::from_be_bytes(bytes(&mut input)?)
        } else {
            0
        };
        // Version 4 writes a path as its difference from the one before.
        let dropped = if version == 4 {
            variable_number(&mut input)?
        } else {
            path.len()
        };
        path.truncate(path.len().checked_sub(dropped).context("a damaged path")?);
        input.read_until(0, &mut path)?;
        let has_end = path.pop() == Some(0);
        let has_its_length = path.len().min(LENGTH_MASK.into()) == usize::from(flags & LENGTH_MASK);
        ensure!(
            has_end && has_its_length && !path.is_empty(),
            "a damaged path"
        );
        if version < 4 {
            let flag_bytes = if has_more_flags { 4 } else { 2 };
            let length = unused.len() + flag_bytes + path.len() + 1;
            input.read_exact(&mut unused[..length.next_multiple_of(8) - length])?;
        }
        visit(IndexEntry {
            path: &path,
            is_left_out: more_flags & SKIPS_WORK_TREE != 0,
            mode,
        });
    }
    Ok(())
}

fn bytes<const N: usize>(input: &mut impl Read) -> std::io::Result<[u8; N]> {
    let mut bytes = [0; N];
    input.read_exact(&mut bytes)?;
    Ok(bytes)
}

fn variable_number(input: &mut impl Read) -> anyhow::Result<usize> {
    let mut number = 0;
    // No path is so long that it needs more bytes.
    for _ in 0..3 {
        let [byte] = bytes(input)?;
        number = (number << 7) | usize::from(byte & 0x7f);
        if byte & 0x80 == 0 {
            return Ok(number);
        }
        number += 1;
    }
    anyhow::bail!("a damaged number")
}
