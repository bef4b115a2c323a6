//! What `check` looks at: a project, the paths in it that were named, and the revisions that it is compared with.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashSet;

use crate::checks::baseline::Baseline;
use crate::checks::fix::Applicability;
use crate::checks::{self, Report};
use crate::cli::invocation::Invocation;
use crate::files::{Change, Tree, paths};
use crate::model::Model;
use crate::project::Project;
use crate::refactor::fix_all::{self, Applied};
use crate::refactor::write::{self, WriteOutcome};

use super::CheckArguments;
use crate::git::history::History;
use crate::git::history::revisions::RevisionError;
use crate::project::revision::GitRevision;

/// A project, and the files and folders in it that the arguments name.
pub struct Selection {
    project: Project,
    paths: Vec<PathBuf>,
    /// With `--user`.
    includes_user: bool,
    /// With `--staged`: the commit to come, which stands in for the disk.
    staged: Option<Arc<GitRevision>>,
    /// A finding that one of these has is old. With `--staged`, they are the commit's parents.
    pub baselines: Vec<Baseline>,
}

/// The proved fixes, and the files as they would leave them.
pub struct FixPlan {
    pub fixes: Vec<Applied>,
    pub outcomes: Vec<WriteOutcome>,
}

pub fn select(
    invocation: &Invocation,
    arguments: &CheckArguments,
) -> anyhow::Result<Vec<Selection>> {
    let mut by_root = BTreeMap::<Arc<Path>, Selection>::new();
    for argument in &arguments.paths {
        let path = invocation.existing(argument)?;
        let project = invocation.configured_project(&path)?;
        let selection = by_root.entry(project.root.clone()).or_insert(Selection {
            project,
            paths: Vec::new(),
            includes_user: arguments.user,
            staged: None,
            baselines: Vec::new(),
        });
        selection.paths.extend([invocation.tree.real(&path), path]);
        selection.paths.dedup();
    }
    for selection in by_root.values_mut() {
        selection.project.named_paths = selection.paths.as_slice().into();
        if let Some(revision) = &arguments.since {
            selection.baselines = vec![Baseline::since(&selection.project, revision)?];
        }
        if arguments.staged {
            selection.stage(invocation)?;
        }
    }
    Ok(by_root.into_values().collect())
}

impl Selection {
    fn stage(&mut self, invocation: &Invocation) -> Result<(), RevisionError> {
        let Project { tree, root, .. } = &self.project;
        // Git names another index to its hooks for `commit -a` and `commit FILE`.
        let index_file = std::env::var_os("GIT_INDEX_FILE")
            .filter(|_| *invocation.project(&invocation.cwd).root == **root)
            .map(|file| root.join(file));
        let history = History::up_to_staged(tree, root, index_file.as_deref())?;
        self.baselines = history
            .up_to_parents()?
            .into_iter()
            .map(Baseline::at)
            .collect();
        self.staged = Some(Arc::new(GitRevision::new(
            self.project.clone().indexed(),
            history,
        )));
        Ok(())
    }

    /// Fails if a result rests on something that could not be read from git.
    pub fn ensure_complete(&self) -> Result<(), RevisionError> {
        self.staged.iter().try_for_each(|it| it.ensure_complete())?;
        self.baselines
            .iter()
            .try_for_each(Baseline::ensure_complete)
    }

    pub fn model(&self) -> Model {
        self.model_of(match &self.staged {
            Some(staged) => Project::at(staged),
            None => self.project.clone().indexed(),
        })
    }

    /// A file that is named is checked even in a folder that the walk passes over.
    fn model_of(&self, project: Project) -> Model {
        Model::whole_with(
            project,
            &Vec::from_iter(self.paths.iter().map(PathBuf::as_path)),
        )
    }

    /// A personal file is no part of a commit.
    fn is_left_out_of_commit(&self, path: &Path) -> bool {
        self.staged
            .as_ref()
            .is_some_and(|staged| !staged.brings(path))
    }

    fn includes(&self, path: &Path) -> bool {
        (self.includes_user && !self.project.contains(path))
            || self.paths.iter().any(|named| paths::contains(named, path))
    }

    pub fn check(&self, model: &Model) -> Vec<Report> {
        let mut reports = checks::check_all(model, |path| self.includes(path));
        let unlisted: Vec<&PathBuf> = self
            .paths
            .iter()
            .filter(|path| !reports.iter().any(|it| it.path == **path))
            .collect();
        reports.extend(
            unlisted
                .into_iter()
                .filter(|path| model.is_ours(path))
                .filter_map(|path| checks::check(model, path)),
        );
        reports.retain(|it| !self.is_left_out_of_commit(&it.path));
        reports
    }

    /// The files that the arguments name and that have no report, each with the reason.
    pub fn unread(&self, model: &Model, reports: &[Report]) -> BTreeSet<(PathBuf, &'static str)> {
        let project = &self.project;
        let has_report = |path: &Path| {
            reports
                .iter()
                .any(|it| it.path == path || it.path == project.tree.real(path))
        };
        let reason = |path: &Path| match paths::below(&project.root, path) {
            Some(name) if project.config.excludes(&name) => {
                "`exclude` in the configuration matches it"
            }
            _ if !model.is_ours(path) => "it is outside the project",
            _ if self.is_left_out_of_commit(path) => "the commit would not hold it",
            _ => "Claude Code does not load it, and no instruction file imports it",
        };
        let files = self
            .paths
            .iter()
            .filter(|path| project.tree.folder(path).is_none() && !has_report(path));
        files.map(|path| (path.clone(), reason(path))).collect()
    }

    /// The instruction files that can load in the named folders, and lie outside them.
    pub fn unchecked_above(&self, model: &Model) -> Vec<PathBuf> {
        let mut seen = FxHashSet::default();
        let mut files = Vec::new();
        for folder in self
            .paths
            .iter()
            .filter(|path| self.project.tree.folder(path).is_some())
        {
            for visit in model
                .launch()
                .iter()
                .chain(model.nested_down_to(folder))
                .chain(model.scoped())
            {
                if visit.loads()
                    && visit.via.is_none()
                    && !self.includes(&visit.real)
                    && seen.insert(&visit.real)
                {
                    files.push(visit.real.to_path_buf());
                }
            }
        }
        files
    }

    pub fn plan_fixes(&self, model: &Arc<Model>, least: Applicability) -> anyhow::Result<FixPlan> {
        let check_new = |model: &Model| {
            let mut reports = self.check(model);
            for baseline in &self.baselines {
                baseline.remove_old(model, &mut reports);
            }
            reports
        };
        let (fixed, fixes) = fix_all::fix_all(model.clone(), check_new, least, |fix| {
            fix.changes
                .iter()
                .flat_map(Change::paths)
                .all(|path| self.project.contains(path))
        });
        self.ensure_complete()?;
        let changes: Vec<Change> = fixes.iter().flat_map(|it| it.fix.changes.clone()).collect();
        let outcomes = write::outcomes(model.project(), fixed.project(), &changes);
        Ok(FixPlan { fixes, outcomes })
    }

    /// The model of what is on disk now.
    pub fn read_again(&self) -> Model {
        let tree = Tree::new(Arc::new(self.project.tree.cache.renewed()));
        self.model_of(self.project.with_tree(tree).indexed())
    }
}
