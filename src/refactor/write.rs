//! Writes proved changes to the disk.

use std::collections::BTreeMap;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, bail};

use crate::syntax::Source;
use crate::workspace::change::Change;
use crate::workspace::paths;
use crate::workspace::project::Project;

/// What became of one file.
pub struct Outcome {
    /// Its path and text, unless it is new.
    pub before: Option<(PathBuf, Arc<Source>)>,
    pub path: PathBuf,
    pub source: Arc<Source>,
}

/// The net effect of changes that, applied in turn, led from one snapshot to the other.
pub fn outcomes(before: &Project, after: &Project, changes: &[Change]) -> Vec<Outcome> {
    let mut origins = BTreeMap::<&Path, &Path>::new();
    for change in changes {
        match change {
            Change::Edit(path, _) | Change::Create(path, _) => drop(origins.entry(path).or_insert(path)),
            Change::Rename(from, to) => {
                let origin = origins.remove(from.as_path()).unwrap_or(from);
                origins.insert(to, origin);
            }
        }
    }
    let outcome = |(path, origin): (&Path, &Path)| {
        let old = before.tree.source(origin).map(|source| (origin.to_path_buf(), source));
        Some(Outcome { before: old, path: path.to_path_buf(), source: after.tree.source(path)? })
    };
    origins.into_iter().filter_map(outcome).collect()
}

impl Outcome {
    pub fn write(&self) -> anyhow::Result<()> {
        fs::create_dir_all(paths::parent(&self.path))?;
        let Some((origin, old)) = &self.before else {
            return Ok(fs::File::create_new(&self.path)?.write_all(self.source.text.as_bytes())?);
        };
        let is_renamed = *origin != self.path;
        // Where letter case is ignored, the new name may be the old file.
        if is_renamed && dunce::canonicalize(&self.path).is_ok_and(|real| real != *origin) {
            bail!("a file of the new name appeared while it was being checked");
        }
        if old.text == self.source.text {
            ensure_unchanged(origin, &old.text)?;
        } else {
            replace(origin, &old.text, &self.source.text)?;
        }
        if is_renamed {
            fs::rename(origin, &self.path)?;
        }
        Ok(())
    }
}

fn ensure_unchanged(path: &Path, text: &str) -> anyhow::Result<()> {
    if fs::read(path)? != text.as_bytes() {
        bail!("it changed while it was being checked");
    }
    Ok(())
}

/// Writes beside the file and renames, so that a reader sees all of the old text or all of the new.
fn replace(path: &Path, old: &str, text: &str) -> anyhow::Result<()> {
    let metadata = fs::metadata(path)?;
    let mut temporary = tempfile::NamedTempFile::new_in(paths::parent(path))?;
    temporary.write_all(text.as_bytes())?;
    #[cfg(unix)]
    {
        use std::os::unix::fs::MetadataExt;
        if metadata.nlink() > 1 {
            bail!("it has another name (a hard link), which would keep the old text");
        }
        let owner = std::os::unix::fs::fchown(temporary.as_file(), Some(metadata.uid()), Some(metadata.gid()));
        owner.context("its owner could not be kept")?;
    }
    temporary.as_file().set_permissions(metadata.permissions())?;
    temporary.as_file().sync_all()?;
    // Writing takes long enough for an editor to save meanwhile, so the file is compared last.
    ensure_unchanged(path, old)?;
    temporary.persist(path).context("it could not be replaced")?;
    Ok(())
}
