//! Whose files an edit touches, and whether git still sees the same text.

use std::path::Path;

use super::{Objection, Proposal, Trial};
use crate::checks::Goal;
use crate::files::Change;
use crate::git::DOT_GIT;
use crate::model::{DocumentKind, Model};

pub(super) fn foreign_files(model: &Model, proposals: &[Proposal<'_>]) -> Vec<Objection> {
    let mut objections = Vec::new();
    for proposal in proposals {
        for change in &proposal.fix.changes {
            let is_foreign = |file: &&Path| match change {
                Change::Edit(..) => {
                    !may_touch(model, file, proposal.holder) || !may_rewrite(model, file)
                }
                // The user picked what moves.
                Change::Rename(..) if proposal.fix.goal == Goal::Moves => false,
                Change::Create(..) | Change::Rename(..) => !may_touch(model, file, proposal.holder),
            };
            objections.extend(
                change
                    .paths()
                    .filter(is_foreign)
                    .map(|file| Objection::new(file, "is not ours to change")),
            );
        }
    }
    objections
}

fn may_touch(model: &Model, file: &Path, holder: &Path) -> bool {
    let is_gits = file.components().any(|part| part.as_os_str() == DOT_GIT);
    let is_behind_link = model.project().tree.real(file) != file;
    // A user who works in a sample may refactor it.
    let is_anothers = model.is_foreign(file) && !model.is_foreign(holder);
    model.may_show(file, holder) && !is_gits && !is_behind_link && !is_anothers
}

/// Claude Code reads imported source code as Markdown, but what looks like a link or an import there is code.
fn may_rewrite(model: &Model, file: &Path) -> bool {
    let is_code =
        model.kind(file) == Some(DocumentKind::ImportedCode) && model.placement(file).is_none();
    !is_code && !model.project().is_link_as_text(file)
}

/// Ignored text is often private, and tracked text is the team's: neither may become the other.
pub(super) fn changes_of_tracking(trial: &Trial<'_>) -> Vec<Objection> {
    let extractions = trial
        .proposals
        .iter()
        .filter_map(|proposal| match &proposal.fix.goal {
            Goal::Extracts { to, .. } => Some((proposal.holder, to.as_path())),
            _ => None,
        });
    let mut objections = Vec::new();
    for (from, to) in trial.moves.iter().chain(extractions) {
        let was_ignored = trial.before.project().is_ignored(from, false);
        let is_ignored = trial.after.project().is_ignored(to, false);
        if was_ignored && !is_ignored {
            objections.push(Objection::new(
                to,
                "would put text that git ignores into git",
            ));
        } else if is_ignored && !was_ignored {
            objections.push(Objection::new(
                to,
                "is ignored by git, so the text would leave the repository",
            ));
        }
    }
    objections
}
