//! Applies every fix that has one answer, round after round.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::proof::prove;
use crate::checks::fix::Fix;
use crate::checks::{Diagnostic, Report, check};
use crate::loader::model::Model;
use crate::workspace::change::Change;
use crate::workspace::project::Project;

/// A fix can uncover the next fault, as when a file that now loads has faults of its own.
const MOST_ROUNDS: usize = 16;

/// One applied fix.
pub struct Applied {
    pub path: PathBuf,
    pub fix: Fix,
}

/// Applies certain fixes until none is left. `select` gives the reports to work on, for each new state of the project.
pub fn fix_all(
    mut model: Arc<Model>,
    select: impl Fn(&Model) -> Vec<Report>,
    accepts: impl Fn(&Fix) -> bool,
) -> (Arc<Model>, Vec<Applied>) {
    let mut applied = Vec::new();
    for _ in 0..MOST_ROUNDS {
        let (mut current, done) = (model.clone(), applied.len());
        let has_fix = |report: &Report| report.diagnostics.iter().flat_map(|it| &it.fixes).any(|fix| fix.is_certain);
        for path in select(&model).into_iter().filter(has_fix).map(|report| report.path) {
            // An earlier fix may have changed this file's text or faults.
            let local = Arc::new(model.after(current.project().clone(), &[&path]));
            let Some(report) = check(&local, &path) else { continue };
            let certain = |it| Some((it, Diagnostic::certain_fix(it).filter(|fix| accepts(fix))?));
            let candidates: Vec<_> = report.diagnostics.iter().filter_map(certain).collect();
            let mut proved = (Vec::new(), None);
            gather(&local, &path, &candidates, &mut proved);
            if let (fixes, Some(project)) = proved {
                applied.extend(fixes.into_iter().map(|(_, fix)| Applied { path: path.clone(), fix: fix.clone() }));
                current = Arc::new(model.after(project, &[]));
            }
        }
        if applied.len() == done {
            break;
        }
        let touched: Vec<&Path> = applied.iter().flat_map(|it| it.fix.changes.iter().flat_map(Change::paths)).collect();
        model = Arc::new(model.renewed(current.project().clone(), &touched));
    }
    (model, applied)
}

type Proved<'a> = (Vec<(&'a Diagnostic, &'a Fix)>, Option<Project>);

/// Adds as many candidates as pass together, by halves, so that a file with many faults takes few proofs.
fn gather<'a>(model: &Arc<Model>, path: &Path, candidates: &[(&'a Diagnostic, &'a Fix)], proved: &mut Proved<'a>) {
    if candidates.is_empty() {
        return;
    }
    let all = [&proved.0, candidates].concat();
    if let Some(project) = prove(model, path, &all) {
        *proved = (all, Some(project));
    } else if candidates.len() > 1 {
        candidates.chunks(candidates.len().div_ceil(2)).for_each(|half| gather(model, path, half, proved));
    }
}
