//! Whether the patterns that a move rewrites still match the same files.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Trial;
use crate::model::effect::FileEffect;
use crate::model::{Delivery, PatternSearch, When};

/// The rules and skills that have other patterns, and yet the same matches among the files that stay where they are.
pub(super) fn respelled_rules(trial: &Trial<'_>) -> Vec<Arc<Path>> {
    let keeps_matches = |effect: &FileEffect<'_>| {
        let before = unmoved_matches(trial, &effect.before);
        !effect.before.is_empty()
            && before.is_some()
            && before == unmoved_matches(trial, &effect.after)
    };
    let rescoped = trial
        .effect
        .changed()
        .filter(|(_, effect)| effect.changes_when() && keeps_matches(effect));
    rescoped.map(|(real, _)| real.into()).collect()
}

/// `None` if the file loads other than by patterns.
fn unmoved_matches(trial: &Trial<'_>, deliveries: &[Delivery<'_>]) -> Option<BTreeSet<PathBuf>> {
    let mut files = BTreeSet::new();
    for when in deliveries
        .iter()
        .map(|it| &it.when)
        .filter(|when| **when != When::OnUse)
    {
        let When::Pattern { .. } = when else {
            return None;
        };
        files.extend(PatternSearch::for_delivery(trial.after.project(), when)?.first(usize::MAX));
    }
    files.retain(|file| trial.moves.origin_of(file).as_ref() == Some(file));
    Some(files)
}
