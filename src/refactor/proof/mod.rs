//! The proof that every edit passes: the model, run on its result, shows the effect that it declares and no other.
//!
//! | Step | Refuses an edit that |
//! |---|---|
//! | [`ownership`] | rewrites what is not ours, or moves text into or out of git |
//! | [`loading`] | misses its goal, or starts, stops or rescopes anything else |
//! | [`references`] | makes a reference lead elsewhere, or nowhere |
//! | [`diagnostics`] | leaves its diagnostic, or brings a new error or warning |

mod diagnostics;
mod loading;
pub mod names;
mod ownership;
mod patterns;
#[cfg(all(test, unix))]
mod property_tests;
mod references;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashSet;

use crate::checks::{Fix, Goal};
use crate::files::{Change, Moves};
use crate::model::Model;
use crate::model::effect::Effect;
use crate::project::Project;
use crate::text::wording::code;

/// One edit to prove.
#[derive(Clone, Copy)]
pub struct Proposal<'a> {
    /// The document in which it is offered.
    pub holder: &'a Path,
    pub fix: &'a Fix,
    /// The code of the diagnostic that must go.
    pub mends: Option<&'static str>,
}

/// Why proposals do not pass together. There is at least one objection.
#[derive(Debug)]
pub struct Refusal {
    pub objections: Vec<Objection>,
}

#[derive(Debug)]
pub struct Objection {
    pub file: PathBuf,
    /// Follows the file's name in a sentence.
    pub problem: String,
}

impl Objection {
    fn new(file: &Path, problem: impl Into<String>) -> Objection {
        Objection {
            file: file.to_path_buf(),
            problem: problem.into(),
        }
    }
}

impl Refusal {
    /// The first objection, as a sentence for the user.
    pub fn message(&self, project: &Project) -> String {
        let first = &self.objections[0];
        format!("{} {}.", code(project.show(&first.file)), first.problem)
    }
}

pub struct Proved {
    /// The whole project after the edits.
    pub after: Arc<Model>,
}

/// Changes that a person has asked for, and that have passed.
pub struct Refactoring {
    pub changes: Vec<Change>,
    pub after: Arc<Model>,
}

/// Proves edits of one state of a project. A batch costs about as much as one edit.
pub struct Prover {
    /// Of the whole project, since an edit in one folder can turn off a file in any other.
    pub before: Arc<Model>,
}

/// Proposals that have been tried on the tree, for the steps to look at.
struct Trial<'a> {
    proposals: &'a [Proposal<'a>],
    changes: &'a [&'a Change],
    /// The files that are edited, created or renamed, and the holders.
    touched: &'a BTreeSet<&'a Path>,
    moves: Moves,
    before: &'a Model,
    after: &'a Model,
    effect: &'a Effect<'a>,
}

impl Prover {
    /// `holders` may lie in folders that the index leaves out.
    pub fn new(model: &Arc<Model>, holders: &[&Path]) -> Prover {
        if model.is_whole() {
            return Prover {
                before: model.clone(),
            };
        }
        Prover {
            before: Arc::new(model.whole_after(model.project().clone(), holders)),
        }
    }

    /// The error is a sentence for the user.
    pub fn refactoring(&self, holder: &Path, fix: Fix) -> Result<Refactoring, String> {
        let proposal = Proposal {
            holder,
            fix: &fix,
            mends: None,
        };
        match self.prove(&[proposal]) {
            Ok(Proved { after }) => Ok(Refactoring {
                changes: fix.changes,
                after,
            }),
            Err(refusal) => Err(refusal.message(self.before.project())),
        }
    }

    pub fn passes(&self, proposal: Proposal<'_>) -> bool {
        self.prove(&[proposal]).is_ok()
    }

    pub fn prove(&self, proposals: &[Proposal<'_>]) -> Result<Proved, Refusal> {
        prove(&self.before, proposals)
    }
}

/// As far as the model reaches. An edit is made only after the proof of a [`Prover`], whose model is whole.
pub fn prove(before: &Model, proposals: &[Proposal<'_>]) -> Result<Proved, Refusal> {
    refuse_if_any(ownership::foreign_files(before, proposals))?;
    let changes = distinct_changes(proposals);
    let Some(project) = before.project().after(&changes) else {
        let objection = Objection::new(
            &before.project().root,
            "cannot take these changes without losing text",
        );
        return Err(Refusal {
            objections: vec![objection],
        });
    };
    let changed = changes.iter().flat_map(|change| change.paths());
    let touched: BTreeSet<&Path> = changed
        .chain(proposals.iter().map(|proposal| proposal.holder))
        .collect();
    let after = before.after(project, &Vec::from_iter(touched.iter().copied()));
    let moves = Moves::among(changes.iter().copied());
    let effect = Effect::between(before, &after, &moves);

    let trial = Trial {
        proposals,
        changes: &changes,
        touched: &touched,
        moves,
        before,
        after: &after,
        effect: &effect,
    };
    if trial.is_move() {
        // A user's own move is made whatever we say, so the caller weighs all objections.
        let steps = [
            ownership::changes_of_tracking,
            loading::objections,
            references::objections,
            diagnostics::objections,
        ];
        refuse_if_any(steps.iter().flat_map(|step| step(&trial)).collect())?;
        return Ok(Proved {
            after: Arc::new(after),
        });
    }
    refuse_if_any(ownership::changes_of_tracking(&trial))?;
    refuse_if_any(loading::objections(&trial))?;
    refuse_if_any(references::objections(&trial))?;
    refuse_if_any(diagnostics::objections(&trial))?;
    Ok(Proved {
        after: Arc::new(after),
    })
}

impl Proposal<'_> {
    /// The files that this proposal, and no other in a batch, answers for: those that it is meant to load or stop.
    pub fn subjects(&self, model: &Model) -> FxHashSet<Arc<Path>> {
        loading::with_imports(model, loading::named_files(self))
    }
}

impl Trial<'_> {
    fn is_move(&self) -> bool {
        self.proposals
            .iter()
            .any(|proposal| proposal.fix.goal == Goal::Moves)
    }

    /// The file that this one was extracted from, or else itself.
    fn extracted_from(&self, file: &Path) -> PathBuf {
        let is_extraction = |goal: &Goal| matches!(goal, Goal::Extracts { to, .. } if to == file);
        let extraction = self
            .proposals
            .iter()
            .find(|proposal| is_extraction(&proposal.fix.goal));
        extraction
            .map_or(file, |proposal| proposal.holder)
            .to_path_buf()
    }

    /// Whether a document that is not touched can be affected other than through what it imports.
    fn reaches_any_document(&self) -> bool {
        let is_markdown_edit = |change: &&Change| match change {
            Change::Edit(path, _) => self
                .before
                .kind(path)
                .is_some_and(|kind| kind.is_markdown()),
            Change::Create(..) | Change::Rename(..) => false,
        };
        !self.changes.iter().all(is_markdown_edit)
    }
}

/// Two fixes may create the same file.
fn distinct_changes<'a>(proposals: &[Proposal<'a>]) -> Vec<&'a Change> {
    let mut changes: Vec<&Change> = Vec::new();
    for change in proposals.iter().flat_map(|proposal| &proposal.fix.changes) {
        if matches!(change, Change::Edit(..)) || !changes.contains(&change) {
            changes.push(change);
        }
    }
    changes
}

fn refuse_if_any(objections: Vec<Objection>) -> Result<(), Refusal> {
    if objections.is_empty() {
        Ok(())
    } else {
        Err(Refusal { objections })
    }
}
