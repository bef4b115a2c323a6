//! Writes all of a refactoring, or none of it.

use std::fs;
use std::path::Path;

use anyhow::Context;

use super::write::{self, WriteOutcome};
use crate::files::change::{Change, Moves};
use crate::files::paths;
use crate::project::Project;
use crate::text::wording::code;

pub struct Transaction {
    /// At the paths that the files have before the moves. One that gains text comes before one that loses it.
    pub texts: Vec<WriteOutcome>,
    pub moves: Moves,
}

impl Transaction {
    /// The changes must have been proved for this project.
    pub fn new(project: &Project, changes: &[Change]) -> anyhow::Result<Transaction> {
        let is_of_text = |it: &&Change| !matches!(it, Change::Rename(..));
        let edits: Vec<Change> = changes.iter().filter(is_of_text).cloned().collect();
        let edited = project
            .after(&Vec::from_iter(&edits))
            .context("the changes overlap")?;
        let mut texts = write::outcomes(project, &edited, &edits);
        texts.retain(|it| {
            it.before
                .as_ref()
                .is_none_or(|(_, old)| old.text != it.source.text)
        });
        texts.sort_by_key(|it| {
            it.before
                .as_ref()
                .is_some_and(|(_, old)| old.text.len() > it.source.text.len())
        });
        Ok(Transaction {
            texts,
            moves: Moves::among(changes),
        })
    }

    /// If a step fails, those before it are taken back.
    pub fn commit(&self, project: &Project) -> anyhow::Result<()> {
        let mut written = Vec::new();
        let mut moved = Vec::new();
        let name = |path: &Path| code(project.show(path));
        let mut run = || {
            for text in &self.texts {
                text.write()
                    .with_context(|| format!("cannot write {}", name(&text.path)))?;
                written.push(text);
            }
            for (from, to) in self.moves.iter() {
                rename(from, to).with_context(|| format!("cannot move {}", name(from)))?;
                moved.push((from, to));
            }
            anyhow::Ok(())
        };
        let Err(error) = run() else {
            return Ok(());
        };
        let moved_back = moved
            .into_iter()
            .rev()
            .try_for_each(|(from, to)| rename(to, from));
        // A file that has gained text keeps it, unless the one that lost it has it back.
        match moved_back.and_then(|()| written.into_iter().rev().try_for_each(take_back)) {
            Ok(()) => Err(error.context("nothing was changed")),
            Err(_) => Err(error.context("some files were changed, and no text is lost")),
        }
    }
}

fn rename(from: &Path, to: &Path) -> anyhow::Result<()> {
    write::ensure_free(from, to)?;
    write::in_new_folders(paths::parent(to), || Ok(fs::rename(from, to)?))
}

fn take_back(text: &WriteOutcome) -> anyhow::Result<()> {
    let Some((_, old)) = &text.before else {
        fs::remove_file(&text.path)?;
        text.path
            .ancestors()
            .skip(1)
            .find(|it| fs::remove_dir(it).is_err());
        return Ok(());
    };
    let reversed = WriteOutcome {
        before: Some((text.path.clone(), text.source.clone())),
        path: text.path.clone(),
        source: old.clone(),
    };
    reversed.write()
}
