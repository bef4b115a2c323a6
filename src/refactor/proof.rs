//! The proof of a fix: the model, run on its result, loads what the author meant and reports nothing new.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::checks::fix::{Fix, Goal};
use crate::checks::size::context_too_long;
use crate::checks::{Diagnostic, check};
use crate::loader::document::Document;
use crate::loader::effect::Effect;
use crate::loader::model::Model;
use crate::syntax::paths::split_at_commas;
use crate::workspace::change::{self, Change};
use crate::workspace::config::Level;
use crate::workspace::project::Project;

/// The project after these fixes of one file's diagnostics, if together they pass the proof.
pub fn prove(model: &Arc<Model>, path: &Path, fixes: &[(&Diagnostic, &Fix)]) -> Option<Project> {
    let mut changes: Vec<&Change> = Vec::new();
    for change in fixes.iter().flat_map(|(_, fix)| &fix.changes) {
        if matches!(change, Change::Edit(..)) || !changes.contains(&change) {
            changes.push(change);
        }
    }
    let touched: BTreeSet<&Path> = changes.iter().flat_map(|change| change.paths()).collect();
    if !touched.iter().all(|file| is_writable(model, file, path)) {
        return None;
    }
    let project = change::try_on(model.project(), &changes)?;
    let near: Vec<&Path> = touched.iter().copied().chain([path]).collect();
    let before = model.after(model.project().clone(), &near);
    let after = model.after(project.clone(), &near);
    let effect = Effect::between(&before, &after);
    let goals: Vec<&Goal> = fixes.iter().map(|(_, fix)| &fix.goal).collect();
    if !goals.iter().all(|goal| is_reached(goal, &after, path)) || !allow(&goals, &effect) {
        return None;
    }
    let retimed = effect.files.iter().filter(|(_, file)| file.changes_when()).map(|(real, _)| &**real);
    let affected: Vec<&Path> = near.into_iter().chain(retimed).collect();
    reports_less(&before, &after, &affected, path, fixes).then_some(project)
}

fn is_writable(model: &Model, file: &Path, holder: &Path) -> bool {
    let is_gits = file.components().any(|part| part.as_os_str() == ".git");
    model.may_show(file, holder) && model.project().tree.real(file) == file && !is_gits
}

fn is_reached(goal: &Goal, after: &Model, path: &Path) -> bool {
    match goal {
        Goal::Loads(file) => after.loading(file).is_some(),
        Goal::Scopes(wanted) => Document::open(after, path).is_some_and(|document| is_scoped_by(&document, wanted)),
        Goal::Same | Goal::Keeps | Goal::Drops => true,
    }
}

fn is_scoped_by(document: &Document<'_>, patterns: &str) -> bool {
    let Some((paths, _)) = document.paths() else { return false };
    let mut wanted = split_at_commas(patterns).into_iter().map(|piece| patterns[piece].trim());
    paths.is_scope() && wanted.all(|it| it.is_empty() || paths.patterns.iter().any(|pattern| pattern.text == it))
}

/// Whether the goals, taken together, allow this effect.
fn allow(goals: &[&Goal], effect: &Effect) -> bool {
    if goals.iter().all(|goal| **goal == Goal::Same) {
        return effect.is_empty();
    }
    goals.contains(&&Goal::Drops) || !effect.stops_a_file()
}

/// Whether the fixed diagnostics are gone, and no error or warning is new.
fn reports_less(before: &Model, after: &Model, affected: &[&Path], path: &Path, fixes: &[(&Diagnostic, &Fix)]) -> bool {
    let mut files: BTreeSet<PathBuf> = affected.iter().map(|file| file.to_path_buf()).collect();
    files.extend([before, after].into_iter().flat_map(Model::files_crossing_budget));
    let is_fixed = |file: &Path, code: &str| file == path && fixes.iter().any(|(fixed, _)| fixed.code == code);
    let mut balance = BTreeMap::<(&Path, &str), isize>::new();
    for (model, step) in [(before, -1), (after, 1)] {
        for file in files.iter().filter(|file| model.is_ours(file)) {
            let diagnostics = check(model, file).into_iter().flat_map(|report| report.diagnostics);
            for it in diagnostics.filter(|it| it.level >= Level::Warning || is_fixed(file, it.code)) {
                // Which file crosses the budget changes with every line that loads before it.
                let file = if it.code == context_too_long::CHECK.code { path } else { file };
                *balance.entry((file, it.code)).or_default() += step;
            }
        }
    }
    fixes.iter().for_each(|(fixed, _)| *balance.entry((path, fixed.code)).or_default() += 1);
    balance.values().all(|&sum| sum <= 0)
}
