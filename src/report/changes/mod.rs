//! What the working tree changes in what loads, since a git revision: the `Effect`, with its cost and its causes.
//! Its JSON is part of the interface.

mod status;
mod why;

use std::collections::BTreeSet;
use std::sync::Arc;

use rayon::prelude::*;
use serde::Serialize;

pub use self::status::Stage;
use self::status::Status;
use crate::files::Moves;
use crate::git::history::History;
use crate::git::history::revisions::RevisionError;
use crate::model::earlier::EarlierModel;
use crate::model::effect::Effect;
use crate::model::{Model, When};
use crate::project::Project;
use crate::project::revision::GitRevision;
use crate::refactor::proof::Refactoring;
use crate::release::ContextWindow;
use crate::syntax::credentials;

#[derive(Serialize)]
pub struct ContextChanges {
    /// The merge base. A refactoring has none.
    pub commit: Option<String>,
    /// Of the project's own files, and of its part of the listing.
    pub launch_tokens: Totals,
    /// By path.
    pub changes: Vec<FileChange>,
}

#[derive(Serialize)]
pub struct Totals {
    pub before: usize,
    pub after: usize,
}

#[derive(Serialize)]
pub struct FileChange {
    /// From the root.
    pub path: String,
    /// `instructions`, `skill`, `command` or `subagent`.
    pub kind: &'static str,
    /// `None` where the file is not there.
    pub before: Option<Stage>,
    pub after: Option<Stage>,
    pub tokens_before: usize,
    pub tokens_after: usize,
    /// The part of those that every conversation pays.
    pub launch_tokens: Totals,
    #[serde(flatten)]
    pub files: Option<FileCounts>,
    /// A rename is two changes, which name each other.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub moved_from: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub moved_to: Option<String>,
    /// What has changed and why, with users' text in code spans.
    pub message: String,
    /// When the difference is paid. `None` if the file no longer loads, and for the old half of a rename.
    pub paid: Option<Paid>,
    pub token_change: isize,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Paid {
    Launch,
    Read,
}

impl FileChange {
    fn set_cost(&mut self, old: &Status<'_>, new: &Status<'_>) {
        let is_used = new.is_active() && !new.matches_nothing();
        (self.paid, self.token_change) = if old.launch_tokens() > 0 || new.launch_tokens() > 0 {
            (
                Some(Paid::Launch),
                difference(old.launch_tokens(), new.launch_tokens()),
            )
        } else if is_used || old.stage().is_none() {
            (Some(Paid::Read), difference(old.tokens(), new.tokens()))
        } else {
            (None, 0)
        };
    }
}

pub fn difference(before: usize, after: usize) -> isize {
    after.cast_signed() - before.cast_signed()
}

/// What a scoped file matches. `None` on a side where it loads whatever its patterns are.
#[derive(Serialize)]
pub struct FileCounts {
    pub files_before: Option<usize>,
    pub files_after: Option<usize>,
}

/// Compares with the merge base of `revision` and HEAD. The project is walked if it has no index.
pub fn since(
    project: &Project,
    revision: &str,
    window: Option<ContextWindow>,
) -> Result<ContextChanges, RevisionError> {
    let history = History::up_to_merge_base(&project.tree, &project.root, revision)?;
    // A session may withhold history from a request, and this one cannot do without.
    let mut project = project
        .clone()
        .with_history(History::open(&project.tree, &project.root).ok());
    project.environment = Arc::new(project.environment.without_user());
    if project.index().is_none() {
        project = project.indexed();
    }
    let mut earlier = EarlierModel::at(&project, &history);
    let mut model = Model::whole(project);
    if window.is_some() {
        (
            earlier.model.loader.context_window,
            model.loader.context_window,
        ) = (window, window);
    }
    let changes =
        ModelComparison::new(&earlier.model, &model, Passage::Commits(&earlier.revision)).changes();
    earlier.revision.ensure_complete()?;
    Ok(changes)
}

/// What proved changes do.
pub fn of_refactoring(before: &Model, done: &Refactoring) -> ContextChanges {
    let passage = Passage::Moves(Moves::among(&done.changes));
    ModelComparison::new(before, &done.after, passage).changes()
}

/// What leads from one model to the other, and so tells which file became which.
enum Passage<'a> {
    Commits(&'a GitRevision),
    Moves(Moves),
}

struct ModelComparison<'a> {
    earlier: &'a Model,
    model: &'a Model,
    passage: Passage<'a>,
    effect: Effect<'a>,
}

impl<'a> ModelComparison<'a> {
    fn new(earlier: &'a Model, model: &'a Model, passage: Passage<'a>) -> ModelComparison<'a> {
        let effect = Effect::between(earlier, model, &Moves::default());
        ModelComparison {
            earlier,
            model,
            passage,
            effect,
        }
    }

    fn revision(&self) -> Option<&'a GitRevision> {
        match self.passage {
            Passage::Commits(revision) => Some(revision),
            Passage::Moves(_) => None,
        }
    }

    fn changes(&self) -> ContextChanges {
        let own = self
            .effect
            .files
            .iter()
            .filter(|(path, _)| self.model.project().contains(path));
        let sides = own.map(|(path, it)| {
            (
                Status::new(self.earlier, path, &it.before),
                Status::new(self.model, path, &it.after),
            )
        });
        let all: Vec<(Status<'_>, Status<'_>)> = sides.collect();
        let before = all.iter().map(|it| it.0.launch_tokens()).sum();
        let after = all.iter().map(|it| it.1.launch_tokens()).sum();
        let changed: Vec<_> = all
            .into_par_iter()
            .filter(|(old, new)| self.differ(old, new))
            .collect();
        let mut changes: Vec<FileChange> = changed
            .iter()
            .map(|(old, new)| self.change(old, new))
            .collect();
        for (from, to) in self.renames(&changed) {
            changes[from].moved_to = Some(changes[to].path.clone());
            changes[from].message = why::moved_away(&changed[from].0, &changed[to].1);
            (changes[from].paid, changes[from].token_change) = (None, 0);
            changes[to].set_cost(&changed[from].0, &changed[to].1);
            changes[to].moved_from = Some(changes[from].path.clone());
            changes[to].message = self.message(&changed[from].0, &changed[to].1);
        }
        ContextChanges {
            commit: self.revision().map(|it| it.history.head.id.to_string()),
            launch_tokens: Totals { before, after },
            changes,
        }
    }

    /// That a rule matches some files more or fewer is no news, unless they are its first or its last.
    fn differ(&self, old: &Status<'_>, new: &Status<'_>) -> bool {
        if !old.is_active() && !new.is_active() {
            return false;
        }
        let effect = &self.effect.files[new.path];
        let is_in_effect = effect.changes_when()
            || effect.changes_name()
            || effect.changes_text(|it| it.when != When::OnUse);
        is_in_effect
            || old.tokens() != new.tokens()
            || old.matches_nothing() != new.matches_nothing()
    }

    fn change(&self, old: &Status<'_>, new: &Status<'_>) -> FileChange {
        let is_scoped = old.is_scoped() || new.is_scoped();
        let mut change = FileChange {
            path: new.model.project().show(new.path),
            kind: if new.is_active() {
                new.noun()
            } else {
                old.noun()
            },
            before: old.stage(),
            after: new.stage(),
            tokens_before: old.tokens(),
            tokens_after: new.tokens(),
            launch_tokens: Totals {
                before: old.launch_tokens(),
                after: new.launch_tokens(),
            },
            files: is_scoped.then(|| FileCounts {
                files_before: old.file_count(),
                files_after: new.file_count(),
            }),
            moved_from: None,
            moved_to: None,
            message: self.message(old, new),
            paid: None,
            token_change: 0,
        };
        change.set_cost(old, new);
        change
    }

    fn message(&self, old: &Status<'_>, new: &Status<'_>) -> String {
        credentials::masked(&why::message(self.revision(), old, new)).into_owned()
    }

    /// Pairs of indexes: a file that is gone, and the new one that has its text.
    fn renames(&self, changed: &[(Status<'_>, Status<'_>)]) -> Vec<(usize, usize)> {
        let gone = changed
            .iter()
            .filter(|(_, new)| new.stage().is_none())
            .map(|(old, _)| old.path.to_path_buf());
        let came = changed
            .iter()
            .filter(|(old, _)| old.stage().is_none())
            .map(|(_, new)| new.path);
        let origins = match &self.passage {
            Passage::Commits(revision) => {
                revision.origins(&Vec::from_iter(came), &Vec::from_iter(gone))
            }
            Passage::Moves(moves) => gone
                .map(|old| (moves.place_of(&old), old))
                .filter(|(new, old)| new != old)
                .collect(),
        };
        let mut renames = Vec::new();
        let mut taken = BTreeSet::new();
        for (to, (_, new)) in changed.iter().enumerate() {
            if let Some(origin) = origins.get(new.path)
                && let Ok(from) =
                    changed.binary_search_by_key(&origin.as_path(), |(old, _)| old.path)
                && taken.insert(from)
            {
                renames.push((from, to));
            }
        }
        renames
    }
}
