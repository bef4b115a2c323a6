//! The path index: every file that git tracks or does not ignore, as sorted folders that each hold their names in one string.

mod after_moves;
mod at_revision;
pub mod walk;

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use dashmap::DashMap;
use rustc_hash::FxHashMap;

use crate::files::Stamp;
use crate::files::paths::{self, ending};
use crate::git::tracked::Tracked;

#[derive(Debug, Default)]
pub struct Folder {
    /// From the root, with forward slashes. The root's is empty.
    pub path: Box<str>,
    /// Sorted, each followed by a slash.
    pub(super) files: Box<str>,
    /// The names here that may have to do with Claude Code, ignored or not, in the same form.
    pub(super) claude_names: Box<str>,
    pub(super) stamp: Stamp,
    /// An ignore rule covers it, so only its tracked files count.
    pub(super) is_ignored: bool,
    /// Git's index decided about some name in it.
    pub(super) depends_on_tracking: bool,
    pub(super) ignore_file: Option<(Stamp, Arc<ignore::gitignore::Gitignore>)>,
}

impl Folder {
    pub fn name(&self) -> &str {
        self.path
            .bytes()
            .rposition(|byte| byte == b'/')
            .map_or(&self.path, |slash| &self.path[slash + 1..])
    }

    pub fn files(&self) -> impl Iterator<Item = &str> {
        names(&self.files)
    }

    pub fn claude_names(&self) -> impl Iterator<Item = &str> {
        names(&self.claude_names)
    }

    pub fn path_of(&self, name: &str) -> String {
        if self.path.is_empty() {
            name.to_owned()
        } else {
            [&self.path, "/", name].concat()
        }
    }
}

fn names(joined: &str) -> impl Iterator<Item = &str> {
    let mut start = 0;
    memchr::memchr_iter(b'/', joined.as_bytes()).map(move |end| {
        let name = &joined[start..end];
        start = end + 1;
        name
    })
}

/// What a stretch of folders is known by.
#[derive(Clone, Copy)]
pub enum IndexKey<'a> {
    /// All below a folder of this name.
    Folder(&'a str),
    /// Folders with a file whose name ends like this after its last dot, and all below a folder whose name does.
    Ending(&'a str),
}

type Posting = (u32, Range<u32>);
/// The hash of a file's name, and its folder.
type HashedFile = (u32, u32);

#[derive(Debug, Default)]
pub struct Index {
    /// Depth first, so that all below a folder follows it directly.
    pub folders: Vec<Arc<Folder>>,
    /// What git tracked at the time of the walk.
    pub(super) tracked: Tracked,
    /// For each folder, where its subtree ends in `folders`.
    ends: Vec<u32>,
    parents: Vec<u32>,
    /// Sorted by the hash of a [`IndexKey`]. A collision only adds folders to look at.
    postings: OnceLock<Arc<[Posting]>>,
    /// Answers that took a scan of this index, by their question.
    pub answers: DashMap<String, usize>,
    paths_by_name: DashMap<String, Vec<String>>,
    /// For each ending that was asked for, its files. Each key that is typed in a path asks for another name.
    files_by_ending: DashMap<String, Arc<[HashedFile]>>,
}

impl Index {
    pub(super) fn new(folders: Vec<Arc<Folder>>, tracked: Tracked) -> Index {
        let count = folders.len() as u32;
        let mut ends = vec![count; folders.len()];
        let mut parents = Vec::with_capacity(folders.len());
        let mut open: Vec<u32> = Vec::new();
        for (id, folder) in (0..count).zip(&folders) {
            let depth =
                memchr::memchr_iter(b'/', folder.path.as_bytes()).count() + usize::from(id > 0);
            for closed in open.drain(depth.min(open.len())..) {
                ends[closed as usize] = id;
            }
            parents.push(open.last().copied().unwrap_or(0));
            open.push(id);
        }
        Index {
            folders,
            tracked,
            ends,
            parents,
            ..Index::default()
        }
    }

    pub fn find(&self, path: &str) -> Option<usize> {
        self.folders
            .binary_search_by(|folder| {
                paths::compare_parted(folder.path.as_bytes(), path.as_bytes(), b'/')
            })
            .ok()
    }

    /// If the other index has the same files, takes over what has been worked out about it, and says so.
    pub fn take_answers_from(&self, other: &Index) -> bool {
        let is_same = |(one, other): (&Arc<Folder>, &Arc<Folder>)| {
            Arc::ptr_eq(one, other)
                || (one.path == other.path
                    && one.files == other.files
                    && one.claude_names == other.claude_names)
        };
        if self.folders.len() != other.folders.len()
            || !self.folders.iter().zip(&other.folders).all(is_same)
        {
            return false;
        }
        if !self.tracked.has_same_files(&other.tracked) {
            return false;
        }
        if let Some(postings) = other.postings.get() {
            self.postings.get_or_init(|| postings.clone());
        }
        for answer in &other.answers {
            self.answers.insert(answer.key().clone(), *answer.value());
        }
        true
    }

    pub fn answer_count(&self) -> usize {
        self.answers.len() + self.paths_by_name.len()
    }

    pub fn forget_answers(&self) {
        self.answers.clear();
        self.paths_by_name.clear();
        self.files_by_ending.clear();
    }

    /// The folder and all below it.
    pub fn subtree(&self, id: usize) -> Range<usize> {
        id..self.ends[id] as usize
    }

    pub fn parent(&self, id: usize) -> usize {
        self.parents[id] as usize
    }

    pub fn children(&self, id: usize) -> impl Iterator<Item = usize> + '_ {
        let inside =
            move |child: usize| Some(child).filter(|&child| child < self.ends[id] as usize);
        std::iter::successors(inside(id + 1), move |&child| {
            inside(self.ends[child] as usize)
        })
    }

    /// Does now what the first lookup would.
    pub fn prepare_lookups(&self) {
        self.postings();
    }

    fn postings(&self) -> &[Posting] {
        self.postings.get_or_init(|| self.build_postings().into())
    }

    /// Stretches of folders that hold all that `key` describes, in any letter case.
    pub fn lookup(&self, key: IndexKey<'_>) -> impl Iterator<Item = Range<usize>> + '_ {
        let postings = self.postings();
        let hash = hash(key);
        let found = postings.partition_point(|(it, _)| *it < hash)
            ..postings.partition_point(|(it, _)| *it <= hash);
        postings[found]
            .iter()
            .map(|(_, range)| range.start as usize..range.end as usize)
    }

    /// The paths of the files of this name, in any letter case.
    pub fn files_named(&self, name: &str) -> Vec<String> {
        if let Some(known) = self.paths_by_name.get(name) {
            return known.clone();
        }
        self.paths_by_name
            .entry(name.to_owned())
            .or_insert(self.search_name(name))
            .clone()
    }

    fn search_name(&self, name: &str) -> Vec<String> {
        let wanted = hash_text(0, name);
        let files = self.files_with_ending(ending(name));
        let mut ids = Vec::from_iter(files.iter().filter(|it| it.0 == wanted).map(|it| it.1));
        ids.dedup();
        let mut paths = Vec::new();
        for id in ids {
            let folder = &self.folders[id as usize];
            let matches = folder
                .files()
                .filter(|file| file.eq_ignore_ascii_case(name));
            paths.extend(matches.map(|file| folder.path_of(file)));
        }
        paths
    }

    fn files_with_ending(&self, wanted: &str) -> Arc<[HashedFile]> {
        let list = || {
            let mut ids = Vec::from_iter(self.lookup(IndexKey::Ending(wanted)).map(|it| it.start));
            ids.dedup();
            let of_folder = |id: usize| {
                self.folders[id]
                    .files()
                    .filter(|name| ending(name).eq_ignore_ascii_case(wanted))
                    .map(move |name| (hash_text(0, name), id as u32))
            };
            ids.into_iter().flat_map(of_folder).collect()
        };
        let entry = self.files_by_ending.entry(wanted.to_ascii_lowercase());
        entry.or_insert_with(list).clone()
    }

    fn build_postings(&self) -> Vec<Posting> {
        let mut postings = Vec::new();
        // For each ending, the last folder that had it.
        let mut last_folders = FxHashMap::<u32, u32>::default();
        for ((id, folder), &end) in (0..).zip(&self.folders).zip(&self.ends) {
            postings.push((hash(IndexKey::Folder(folder.name())), id..end));
            if folder.name().contains('.') {
                postings.push((hash(IndexKey::Ending(ending(folder.name()))), id..end));
            }
            for hash in folder
                .files()
                .map(|name| hash(IndexKey::Ending(ending(name))))
            {
                if last_folders.insert(hash, id) != Some(id) {
                    postings.push((hash, id..id + 1));
                }
            }
        }
        // They are in the order of the folders, which a stable sort keeps.
        postings.sort_by_key(|(hash, _)| *hash);
        postings
    }
}

fn hash(key: IndexKey<'_>) -> u32 {
    match key {
        IndexKey::Folder(text) => hash_text(0x811c_9dc5, text),
        IndexKey::Ending(text) => hash_text(0x9e37_79b9, text),
    }
}

/// Blind to letter case, and so to all letters outside ASCII.
fn hash_text(seed: u32, text: &str) -> u32 {
    let bytes = text.bytes().filter(u8::is_ascii);
    bytes.fold(seed, |hash, byte| {
        (hash ^ u32::from(byte.to_ascii_lowercase())).wrapping_mul(0x0100_0193)
    })
}
