//! Whether the patterns that a move rewrites still match the same files.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Trial;
use crate::loader::effect::When;
use crate::loader::matching::Search;
use crate::syntax::paths::Pattern;

/// The rules and skills that have other patterns, and yet the same matches among the files that stay where they are.
pub(super) fn respelled_rules(trial: &Trial<'_>) -> Vec<Arc<Path>> {
    let mut rules = Vec::new();
    for (real, effect) in trial.effect.files.iter().filter(|(_, effect)| effect.changes_when()) {
        let (before, after) = (effect.before.iter().map(|it| &it.when), effect.after.iter().map(|it| &it.when));
        if !effect.before.is_empty() && match_the_same(trial, before, after) {
            rules.push(real.clone());
        }
    }
    for (real, effect) in &trial.effect.offers {
        if let (Some(before), Some(after)) = (&effect.before, &effect.after)
            && match_the_same(trial, [&before.when], [&after.when])
        {
            rules.push(real.clone());
        }
    }
    rules
}

fn match_the_same<'a>(
    trial: &Trial<'_>,
    before: impl IntoIterator<Item = &'a When>,
    after: impl IntoIterator<Item = &'a When>,
) -> bool {
    let before = unmoved_matches(trial, before);
    before.is_some() && before == unmoved_matches(trial, after)
}

/// `None` if the file loads other than by patterns.
fn unmoved_matches<'a>(trial: &Trial<'_>, times: impl IntoIterator<Item = &'a When>) -> Option<BTreeSet<PathBuf>> {
    let mut files = BTreeSet::new();
    for when in times {
        let When::Pattern { base, globs } = when else { return None };
        let patterns: Vec<Pattern> = globs.iter().map(|glob| Pattern::detached(glob)).collect();
        files.extend(Search::for_patterns(trial.after.project(), base, &patterns)?.first(usize::MAX));
    }
    files.retain(|file| trial.moves.origin_of(file).as_ref() == Some(file));
    Some(files)
}
