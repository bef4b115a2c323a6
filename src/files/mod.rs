//! Files from the disk, a revision or a proposed move, behind one trait; text laid over them; and watching.

pub mod cache;
pub mod change;
pub mod disk;
mod moved;
pub mod paths;
pub mod reads;
pub mod secrets;
pub mod shares;
pub mod spelling;
pub mod tree;
pub mod watch;

pub use self::cache::FileCache;
pub use self::change::{Change, Moves};
pub use self::tree::Tree;

use std::fs::Metadata;
use std::hash::BuildHasher;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use rustc_hash::FxBuildHasher;

use crate::syntax::Source;

/// Paths are in real folders, and no link is followed: [`FileCache`](self::cache::FileCache) does that for all.
pub trait Files: Send + Sync {
    /// A link is taken to dangle.
    fn entry(&self, real: &Path) -> Option<Node>;
    /// As the link spells it.
    fn link_target(&self, link: &Path) -> Option<PathBuf>;
    /// Sorted. Claude Code cannot open a name that is not UTF-8, so those are left out.
    fn list(&self, folder: &Path) -> Arc<[String]>;
    fn read(&self, file: &Node) -> Result<Arc<Source>, Unreadable>;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NodeKind {
    File,
    Folder,
    /// A pipe, a socket or a device. It is never opened.
    Special,
    /// A link that leads nowhere, or in a circle.
    Dangling,
}

#[derive(Clone, Debug)]
pub struct Node {
    /// With every link resolved, and in the letter case and Unicode form of the disk.
    pub real: Arc<Path>,
    pub kind: NodeKind,
    /// The last part of the path is a link.
    pub is_link: bool,
    /// It was found only because this file system ignores letter case.
    pub is_miscased: bool,
    /// Never on a system that has no such bit.
    pub lacks_execute_bit: bool,
    pub stamp: Stamp,
}

impl Node {
    /// One that is not on the disk. Only a link dangles.
    pub fn new(real: &Path, kind: NodeKind) -> Node {
        let is_link = kind == NodeKind::Dangling;
        Node {
            real: real.into(),
            kind,
            is_link,
            is_miscased: false,
            lacks_execute_bit: false,
            stamp: Stamp::default(),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Unreadable {
    TooLarge,
    Failed(io::ErrorKind),
}

/// Tells whether a file or a folder has changed.
#[derive(Clone, Copy, Debug, Default)]
pub struct Stamp {
    digest: Option<std::num::NonZeroU64>,
}

impl Stamp {
    pub fn of(metadata: &Metadata) -> Stamp {
        // File times tick coarsely: a second change within one tick would leave the stamp as it is.
        const TICK: Duration = Duration::from_millis(20);
        let modified = metadata.modified().unwrap_or(SystemTime::UNIX_EPOCH);
        let is_settled = modified.elapsed().map_or(true, |age| age > TICK);
        if !is_settled {
            return Stamp::default();
        }
        #[cfg(unix)]
        let identity = {
            use std::os::unix::fs::MetadataExt;
            (metadata.ino(), metadata.ctime(), metadata.ctime_nsec())
        };
        #[cfg(not(unix))]
        let identity = metadata.created().ok();
        let digest = FxBuildHasher.hash_one((modified, metadata.len(), identity));
        Stamp {
            digest: std::num::NonZeroU64::new(digest),
        }
    }

    pub fn is_same(self, other: Stamp) -> bool {
        self.digest.is_some() && self.digest == other.digest
    }
}
