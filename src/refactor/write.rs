//! Writes proved changes to the disk.

use std::collections::BTreeMap;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use anyhow::{Context, bail};
use signal_hook::consts::signal;
use signal_hook::{flag, low_level};
use tempfile::NamedTempFile;

use crate::files::{Change, paths};
use crate::project::Project;
use crate::syntax::Source;

/// What became of one file.
pub struct WriteOutcome {
    /// Its path and text, unless it is new.
    pub before: Option<(PathBuf, Arc<Source>)>,
    pub path: PathBuf,
    pub source: Arc<Source>,
}

/// The net effect of changes that, applied in turn, led from one snapshot to the other.
pub fn outcomes(before: &Project, after: &Project, changes: &[Change]) -> Vec<WriteOutcome> {
    let mut origins = BTreeMap::<&Path, Option<&Path>>::new();
    for change in changes {
        match change {
            Change::Edit(path, _) => drop(origins.entry(path).or_insert(Some(path))),
            // It is new even if it takes the name of a file that has moved, whose text it must not replace.
            Change::Create(path, _) => drop(origins.insert(path, None)),
            Change::Rename(from, to) => {
                let origin = origins.remove(from.as_path()).unwrap_or(Some(from));
                origins.insert(to, origin);
            }
        }
    }
    let outcome = |(path, origin): (&Path, Option<&Path>)| {
        let old =
            origin.and_then(|origin| Some((origin.to_path_buf(), before.tree.source(origin)?)));
        Some(WriteOutcome {
            before: old,
            path: path.to_path_buf(),
            source: after.tree.source(path)?,
        })
    };
    origins.into_iter().filter_map(outcome).collect()
}

/// Holds back Ctrl-C and the like until `write` is done, so that no temporary file stays and no fix is half made.
pub fn uninterrupted<T>(write: impl FnOnce() -> T) -> std::io::Result<T> {
    #[cfg(unix)]
    const SIGNALS: &[i32] = &[
        signal::SIGINT,
        signal::SIGTERM,
        signal::SIGHUP,
        signal::SIGQUIT,
    ];
    #[cfg(not(unix))]
    const SIGNALS: &[i32] = &[signal::SIGINT, signal::SIGTERM];
    // A handler stays for good, so afterwards it must do what the signal would have.
    static IS_IDLE: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);
    let received = Arc::new(AtomicUsize::new(0));
    IS_IDLE.store(false, Ordering::SeqCst);
    for &signal in SIGNALS {
        flag::register_conditional_default(signal, IS_IDLE.clone())?;
        flag::register_usize(signal, received.clone(), signal as usize)?;
    }
    let result = write();
    IS_IDLE.store(true, Ordering::SeqCst);
    match received.load(Ordering::SeqCst) {
        0 => Ok(result),
        signal => low_level::emulate_default_handler(signal as i32).map(|()| result),
    }
}

impl WriteOutcome {
    /// If it fails, it leaves neither a part of a file nor a new folder.
    pub fn write(&self) -> anyhow::Result<()> {
        in_new_folders(paths::parent(&self.path), || self.write_file())
    }

    fn write_file(&self) -> anyhow::Result<()> {
        let Some((origin, old)) = &self.before else {
            return create(&self.path, &self.source.text);
        };
        let is_renamed = *origin != self.path;
        if is_renamed {
            ensure_free(origin, &self.path)?;
        }
        if old.text == self.source.text {
            ensure_unchanged(origin, &old.text)?;
        } else {
            replace(origin, &old.text, write_beside(origin, &self.source.text)?)?;
        }
        if is_renamed {
            fs::rename(origin, &self.path)?;
        }
        Ok(())
    }
}

/// Makes the folder for `write`, and takes the new ones away again if that fails.
pub(super) fn in_new_folders(
    folder: &Path,
    write: impl FnOnce() -> anyhow::Result<()>,
) -> anyhow::Result<()> {
    let new_folders: Vec<&Path> = folder.ancestors().take_while(|it| !it.exists()).collect();
    let result = fs::create_dir_all(folder)
        .map_err(Into::into)
        .and_then(|()| write());
    if result.is_err() {
        new_folders
            .iter()
            .for_each(|folder| _ = fs::remove_dir(folder));
    }
    result
}

/// Where letter case is ignored, the new name may be the old file.
pub(super) fn ensure_free(from: &Path, to: &Path) -> anyhow::Result<()> {
    if fs::symlink_metadata(to).is_ok() && !dunce::canonicalize(to).is_ok_and(|real| real == from) {
        bail!("a file of the new name appeared while it was being checked");
    }
    Ok(())
}

fn create(path: &Path, text: &str) -> anyhow::Result<()> {
    let mut file = fs::File::create_new(path)?;
    let written = file
        .write_all(text.as_bytes())
        .and_then(|()| file.sync_all());
    drop(file);
    Ok(written.inspect_err(|_| _ = fs::remove_file(path))?)
}

fn ensure_unchanged(path: &Path, text: &str) -> anyhow::Result<()> {
    if fs::read(path)? != text.as_bytes() {
        bail!("it changed while it was being checked");
    }
    Ok(())
}

/// A temporary file with the new text, and the owner and permissions of the old one.
fn write_beside(path: &Path, text: &str) -> anyhow::Result<NamedTempFile> {
    let metadata = fs::metadata(path)?;
    let mut temporary = NamedTempFile::new_in(paths::parent(path))?;
    temporary.write_all(text.as_bytes())?;
    #[cfg(unix)]
    {
        use std::os::unix::fs::MetadataExt;
        if metadata.nlink() > 1 {
            bail!("it has another name (a hard link), which would keep the old text");
        }
        let owner = std::os::unix::fs::fchown(
            temporary.as_file(),
            Some(metadata.uid()),
            Some(metadata.gid()),
        );
        owner.context("its owner could not be kept")?;
    }
    temporary
        .as_file()
        .set_permissions(metadata.permissions())?;
    temporary.as_file().sync_all()?;
    Ok(temporary)
}

/// Renames, so that a reader sees all of the old text or all of the new.
fn replace(path: &Path, old: &str, temporary: NamedTempFile) -> anyhow::Result<()> {
    // Writing takes long enough for an editor to save meanwhile, so the file is compared last.
    ensure_unchanged(path, old)?;
    temporary
        .persist(path)
        .context("it could not be replaced")?;
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn outcome(folder: &Path, from: Option<&str>, to: &str, text: &str) -> WriteOutcome {
        let source = |text: &str| Arc::new(Source::new(text.to_owned()));
        WriteOutcome {
            before: from.map(|it| (folder.join(it), source("Old."))),
            path: folder.join(to),
            source: source(text),
        }
    }

    fn texts(folder: &Path) -> Vec<String> {
        let files = fs::read_dir(folder)
            .unwrap()
            .map(|entry| entry.unwrap().path());
        let mut texts: Vec<String> = files
            .map(|file| fs::read_to_string(file).unwrap())
            .collect();
        texts.sort();
        texts
    }

    #[test]
    fn what_is_saved_after_the_proof_is_kept() {
        let scratch = tempfile::tempdir().unwrap();
        let folder = &dunce::canonicalize(scratch.path()).unwrap();
        fs::write(folder.join("saved"), "Saved.").unwrap();
        fs::write(folder.join("old"), "Old.").unwrap();
        for (from, to, text) in [
            (Some("saved"), "saved", "New."),
            (Some("saved"), "free", "Old."),
            (Some("old"), "saved", "New."),
            (None, "saved", "New."),
        ] {
            assert!(
                outcome(folder, from, to, text).write().is_err(),
                "{from:?} to {to}"
            );
            assert_eq!(texts(folder), ["Old.", "Saved."]);
        }
        outcome(folder, Some("old"), "free", "New.")
            .write()
            .unwrap();
        assert_eq!(texts(folder), ["New.", "Saved."]);
    }

    #[test]
    fn what_is_saved_while_the_new_text_is_written_is_kept() {
        let scratch = tempfile::tempdir().unwrap();
        let path = scratch.path().join("a.md");
        fs::write(&path, "Old.").unwrap();
        let written = write_beside(&path, "New.").unwrap();
        fs::write(&path, "Saved.").unwrap();
        assert!(replace(&path, "Old.", written).is_err());
        assert_eq!(texts(scratch.path()), ["Saved."]);
    }
}
