//! Whether the patterns that a move rewrites still match the same files.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Trial;
use crate::loader::effect::{Loading, When};
use crate::loader::matching::Search;
use crate::syntax::paths::Pattern;

/// The rules that have other patterns, and yet the same matches among the files that stay where they are.
pub(super) fn respelled_rules(trial: &Trial<'_>) -> Vec<Arc<Path>> {
    let mut rules = Vec::new();
    for (real, effect) in trial.effect.files.iter().filter(|(_, effect)| effect.changes_when()) {
        let before = unmoved_matches(trial, &effect.before);
        if before.is_some() && !effect.before.is_empty() && before == unmoved_matches(trial, &effect.after) {
            rules.push(real.clone());
        }
    }
    rules
}

/// `None` if the file loads other than by patterns.
fn unmoved_matches(trial: &Trial<'_>, loadings: &[Loading]) -> Option<BTreeSet<PathBuf>> {
    let mut files = BTreeSet::new();
    for loading in loadings {
        let When::Pattern { base, globs } = &loading.when else { return None };
        let patterns: Vec<Pattern> = globs.iter().map(|glob| Pattern::detached(glob)).collect();
        files.extend(Search::for_patterns(trial.after.project(), base, &patterns)?.first(usize::MAX));
    }
    files.retain(|file| trial.moves.origin_of(file).as_ref() == Some(file));
    Some(files)
}
