//! The folder that a command runs in, and the paths and projects that its arguments name.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context as _, bail};

use crate::checks;
use crate::files::{FileCache, Tree, paths};
use crate::project::{self, Environment, Project, config};
use crate::text::lines::LineIndex;
use crate::text::wording::code;

/// Where a command runs.
pub struct Invocation {
    pub cwd: PathBuf,
    pub tree: Tree,
    pub environment: Arc<Environment>,
}

impl Invocation {
    pub fn here(environment: Environment) -> anyhow::Result<Invocation> {
        let cwd = std::env::current_dir()
            .and_then(dunce::canonicalize)
            .context("cannot read the current folder")?;
        let cwd = paths::normalize(&cwd);
        let disk = FileCache::of_disk(Some(&cwd));
        environment.allow_shares(&disk);
        Ok(Invocation {
            tree: Tree::new(Arc::new(disk)),
            cwd,
            environment: Arc::new(environment),
        })
    }

    /// An argument as an absolute path that is real, but for a last part that is a link to a file.
    pub fn locate(&self, argument: &Path) -> PathBuf {
        let path = paths::normalize(&self.cwd.join(argument));
        if self.tree.folder(&path).is_some() {
            self.tree.real(&path)
        } else {
            self.tree.in_real_folder(&path)
        }
    }

    pub fn existing(&self, argument: &Path) -> anyhow::Result<PathBuf> {
        self.tree.cache.shares.allow(argument);
        let path = self.locate(argument);
        std::fs::symlink_metadata(&path)
            .with_context(|| format!("cannot read {}", code(argument.to_string_lossy())))?;
        Ok(path)
    }

    pub fn project(&self, path: &Path) -> Project {
        let root = project::root_of(&self.tree, path, std::slice::from_ref(&self.cwd));
        Project::open(&root, self.tree.clone(), self.environment.clone())
    }

    pub fn configured_project(&self, path: &Path) -> anyhow::Result<Project> {
        let project = self.project(path);
        if let Some((span, message)) = checks::config::fault(&project.config) {
            let file = project.root.join(config::FILE_NAME);
            let (line, column) = self.tree.source(&file).map_or((1, 1), |it| {
                LineIndex::new(&it.text).line_and_column(span.start)
            });
            bail!("{}:{line}:{column}: {message}", self.show(&file));
        }
        Ok(project)
    }

    /// From the current folder, with forward slashes.
    pub fn show(&self, path: &Path) -> String {
        let relative = paths::relative(&self.cwd, path);
        if relative.is_empty() {
            ".".to_owned()
        } else {
            relative
        }
    }
}
