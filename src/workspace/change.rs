//! Proposed changes to files: tried on a snapshot, or written to the disk.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, bail};

use super::paths;
use super::project::Project;
use crate::syntax::{self, Edit, Source, lines};

/// Paths are real ones.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Change {
    Edit(PathBuf, Edit),
    Create(PathBuf, String),
    Rename(PathBuf, PathBuf),
}

impl Change {
    /// Adds a line to a file, which is created if it is missing.
    pub fn append(project: &Project, path: &Path, line: &str) -> Change {
        let real = project.files.real(path);
        match project.files.source(&real) {
            Some(source) => Change::Edit(real, Edit::insert(source.text.len(), lines::appended(&source.text, line))),
            None => Change::Create(real, format!("{line}\n")),
        }
    }

    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        let (first, second) = match self {
            Change::Edit(path, _) | Change::Create(path, _) => (path, None),
            Change::Rename(from, to) => (from, Some(to)),
        };
        std::iter::once(first).chain(second).map(PathBuf::as_path)
    }
}

/// The edits among `changes`, by file.
pub fn edits_by_file<'a>(
    changes: impl IntoIterator<Item = &'a Change>,
) -> std::collections::BTreeMap<&'a Path, Vec<Edit>> {
    let mut files = std::collections::BTreeMap::<&Path, Vec<Edit>>::new();
    for change in changes {
        if let Change::Edit(path, edit) = change {
            files.entry(path).or_default().push(edit.clone());
        }
    }
    files
}

/// The project after the changes, or `None` if they overlap, or would overwrite a file or lose bytes.
pub fn try_on(project: &Project, changes: &[&Change]) -> Option<Project> {
    let mut files = project.files.clone();
    let lossless = |path: &Path| project.files.source(path).filter(|it| it.is_lossless && !it.is_utf16());
    for (path, edits) in edits_by_file(changes.iter().copied()) {
        files.lay_over(path, Some(Arc::new(Source::new(syntax::apply(&lossless(path)?.text, &edits)?))));
    }
    for change in changes {
        let (to, source) = match change {
            Change::Edit(..) => continue,
            Change::Create(path, text) => (path, Arc::new(Source::new(text.clone()))),
            Change::Rename(from, to) => {
                let source = files.source(from).filter(|it| it.is_lossless)?;
                files.lay_over(from, None);
                (to, source)
            }
        };
        let is_blocked = to.ancestors().skip(1).any(|it| files.node(it).is_some() && files.folder(it).is_none());
        if files.node(to).is_some() || is_blocked {
            return None;
        }
        files.lay_over(to, Some(source));
    }
    Some(project.with_files(files))
}

/// What became of one file.
pub struct Outcome {
    /// Its path and text, unless it is new.
    pub before: Option<(PathBuf, Arc<Source>)>,
    pub path: PathBuf,
    pub source: Arc<Source>,
}

/// The net effect of changes that, applied in turn, led from one snapshot to the other.
pub fn outcomes(before: &Project, after: &Project, changes: &[Change]) -> Vec<Outcome> {
    let mut origins = std::collections::BTreeMap::<&Path, &Path>::new();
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
        let old = before.files.source(origin).map(|source| (origin.to_path_buf(), source));
        Some(Outcome { before: old, path: path.to_path_buf(), source: after.files.source(path)? })
    };
    origins.into_iter().filter_map(outcome).collect()
}

impl Outcome {
    pub fn write(&self) -> anyhow::Result<()> {
        fs::create_dir_all(paths::parent(&self.path))?;
        let Some((origin, old)) = &self.before else {
            return Ok(fs::File::create_new(&self.path)?.write_all(self.source.text.as_bytes())?);
        };
        if fs::read(origin)? != old.text.as_bytes() {
            bail!("it changed while it was being checked");
        }
        if old.text != self.source.text {
            replace(origin, &self.source.text)?;
        }
        if *origin != self.path {
            fs::rename(origin, &self.path)?;
        }
        Ok(())
    }
}

/// Writes beside the file and renames, so that a reader sees all of the old text or all of the new.
fn replace(path: &Path, text: &str) -> anyhow::Result<()> {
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
    temporary.persist(path).context("it could not be replaced")?;
    Ok(())
}
