//! The disk, as it is now.

use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::cache::Texts;
use super::{Files, Node, NodeKind, Stamp, Unreadable};
use crate::release::MAX_FILE_BYTES;
use crate::syntax::Source;

#[derive(Default)]
pub struct Disk {
    /// Texts that have been read before, and perhaps parsed. Each holds while its stamp does.
    pub earlier: Arc<Texts>,
}

impl Files for Disk {
    fn entry(&self, real: &Path) -> Option<Node> {
        let metadata = fs::symlink_metadata(real).ok()?;
        let kind = match metadata.file_type() {
            kind if kind.is_file() => NodeKind::File,
            kind if kind.is_dir() => NodeKind::Folder,
            kind if kind.is_symlink() => NodeKind::Dangling,
            _ => NodeKind::Special,
        };
        #[cfg(unix)]
        let lacks_execute_bit = std::os::unix::fs::MetadataExt::mode(&metadata) & 0o111 == 0;
        #[cfg(not(unix))]
        let lacks_execute_bit = false;
        Some(Node {
            lacks_execute_bit,
            stamp: Stamp::of(&metadata),
            ..Node::new(real, kind)
        })
    }

    fn link_target(&self, link: &Path) -> Option<PathBuf> {
        fs::read_link(link).ok()
    }

    fn list(&self, folder: &Path) -> Arc<[String]> {
        let entries = fs::read_dir(folder).into_iter().flatten().flatten();
        let mut names: Vec<String> = entries
            .filter_map(|entry| entry.file_name().into_string().ok())
            .collect();
        names.sort_unstable();
        names.into()
    }

    fn read(&self, file: &Node) -> Result<Arc<Source>, Unreadable> {
        match self
            .earlier
            .get(file.real.as_os_str())
            .filter(|known| known.0.is_same(file.stamp))
        {
            Some(known) => known.1.clone(),
            None => read_file(&file.real).map(Arc::new),
        }
    }
}

/// The caller has seen that this is a regular file.
pub fn read_file(path: &Path) -> Result<Source, Unreadable> {
    let mut bytes = Vec::with_capacity(16 * 1024);
    let read =
        fs::File::open(path).and_then(|file| file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes));
    match read {
        Ok(length) if length as u64 > MAX_FILE_BYTES => Err(Unreadable::TooLarge),
        Ok(_) => Ok(Source::from_bytes(&bytes)),
        Err(error) => Err(Unreadable::Failed(error.kind())),
    }
}
