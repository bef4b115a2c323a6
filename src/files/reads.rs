//! What a piece of work has read, so that a session knows which edits outdate its result.

use std::cell::RefCell;
use std::path::Path;
use std::sync::Arc;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Read {
    /// A Markdown file, by its real path. An edit of any other file outdates everything.
    File(Arc<Path>),
    /// Which files have this word in them, in lower case.
    Word(String),
    /// Git's history, whether or not it was given.
    History,
}

thread_local! {
    static RECORD: RefCell<Option<Vec<Read>>> = const { RefCell::new(None) };
}

/// The work must stay on this thread. What it reads counts for any work around it too.
pub fn during<T>(work: impl FnOnce() -> T) -> (T, Vec<Read>) {
    let outer = RECORD.replace(Some(Vec::new()));
    let result = work();
    let mut reads = RECORD.replace(outer).unwrap_or_default();
    reads.sort_unstable();
    reads.dedup();
    reads.iter().for_each(|read| note(|| Some(read.clone())));
    (result, reads)
}

pub fn note(read: impl FnOnce() -> Option<Read>) {
    RECORD.with_borrow_mut(|record| record.as_mut().map(|reads| reads.extend(read())));
}
