//! Fixes, and their proof: one is offered only if the model, run on its result, loads what the author meant and
//! reports nothing new.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::subject::{File, Subject};
use super::{Diagnostic, Report, check, context_too_long};
use crate::loader::model::Model;
use crate::loader::visit::Visit;
use crate::syntax::paths::split_at_commas;
use crate::syntax::{Edit, Span, lines};
use crate::workspace::change::{self, Change};
use crate::workspace::config::Level;
use crate::workspace::paths;
use crate::workspace::project::Project;

/// A fix can uncover the next fault, as when a file that now loads has faults of its own.
const MOST_ROUNDS: usize = 16;

#[derive(Clone, Debug)]
pub struct Fix {
    pub title: String,
    pub changes: Vec<Change>,
    pub goal: Goal,
    /// It is the only answer, so `--fix` applies it.
    pub is_certain: bool,
}

/// What the author meant. Besides, the diagnostic must go.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Goal {
    /// This file loads, and all that loaded still does.
    Loads(PathBuf),
    /// The file is scoped, by these patterns among others, and all that loaded still does.
    Scopes(String),
    /// The same text loads at the same times.
    Same,
    /// All that loaded still does.
    Keeps,
    /// Something is meant to stop loading.
    Drops,
}

impl Fix {
    pub(super) fn certain(title: impl Into<String>, changes: impl IntoIterator<Item = Change>, goal: Goal) -> Fix {
        Fix { title: title.into(), changes: changes.into_iter().collect(), goal, is_certain: true }
    }

    pub(super) fn possible(title: impl Into<String>, changes: impl IntoIterator<Item = Change>, goal: Goal) -> Fix {
        Fix::certain(title, changes, goal).certain_if(false)
    }

    pub(super) fn certain_if(self, is_certain: bool) -> Fix {
        Fix { is_certain, ..self }
    }

    /// Takes out an import that stands alone, and turns any other into a plain mention.
    pub(super) fn remove_import(subject: &Subject<'_>, import: &Span) -> Fix {
        let text = subject.text();
        let (title, edit) = if subject.stands_alone(import) {
            let line = lines::line_at(text, import.start).start..lines::next_line(text, import.end);
            ("Remove the import", Edit::replace(line, ""))
        } else {
            let path = text[import.start + 1..import.end].replace("\\ ", " ");
            ("Name the file without importing it", Edit::replace(import.clone(), format!("`{path}`")))
        };
        Fix::possible(title, [subject.change(edit)], Goal::Drops)
    }
}

/// The project after these fixes of one file's diagnostics, if together they pass the proof.
pub fn prove(model: &Arc<Model>, path: &Path, fixes: &[(&Diagnostic, &Fix)]) -> Option<Project> {
    let mut changes: Vec<&Change> = Vec::new();
    for change in fixes.iter().flat_map(|(_, fix)| &fix.changes) {
        if matches!(change, Change::Edit(..)) || !changes.contains(&change) {
            changes.push(change);
        }
    }
    let touched: BTreeSet<&Path> = changes.iter().flat_map(|change| change.paths()).collect();
    let is_writable = |it: &&Path| {
        let is_gits = it.components().any(|part| part.as_os_str() == ".git");
        model.may_show(it, path) && model.project().files.real(it) == **it && !is_gits
    };
    touched.iter().all(is_writable).then_some(())?;
    let project = change::try_on(model.project(), &changes)?;
    let near: Vec<&Path> = touched.iter().copied().chain([path]).collect();
    let (before, after) = (model.after(model.project().clone(), &near), model.after(project.clone(), &near));
    let goals: Vec<&Goal> = fixes.iter().map(|(_, fix)| &fix.goal).collect();
    let is_met = goals.iter().all(|goal| goal.holds_for_file(&after, path)) && loads_as_meant(&before, &after, &goals);
    (is_met && reports_less(&before, &after, &near, path, fixes)).then_some(project)
}

impl Goal {
    fn holds_for_file(&self, after: &Model, path: &Path) -> bool {
        match self {
            Goal::Loads(file) => after.loading(file).is_some(),
            Goal::Scopes(wanted) => File::open(after, path).is_some_and(|file| {
                let Some((paths, _)) = Subject::new(after, path, &file).paths() else { return false };
                let mut wanted = split_at_commas(wanted).into_iter().map(|piece| wanted[piece].trim());
                paths.is_scope()
                    && wanted.all(|it| it.is_empty() || paths.patterns.iter().any(|pattern| pattern.text == it))
            }),
            Goal::Same | Goal::Keeps | Goal::Drops => true,
        }
    }
}

fn loads_as_meant(before: &Model, after: &Model, goals: &[&Goal]) -> bool {
    fn loaded(model: &Model) -> impl Iterator<Item = &Visit> {
        model.visits.iter().filter(|visit| visit.loads())
    }
    let signature = |visit: &Visit| {
        let globs: Vec<String> =
            visit.paths().iter().flat_map(|it| &it.patterns).flat_map(|it| it.globs.clone()).collect();
        let words =
            visit.source().map(|it| it.markdown().content.text(&it.text).split_whitespace().collect::<String>());
        (visit.real.clone(), visit.folder.clone(), globs, words, visit.size().lines)
    };
    if goals.iter().all(|goal| **goal == Goal::Same) {
        return loaded(before).map(signature).eq(loaded(after).map(signature));
    }
    goals.contains(&&Goal::Drops) || loaded(before).all(|visit| after.loading(&visit.real).is_some())
}

fn reports_less(before: &Model, after: &Model, near: &[&Path], path: &Path, fixes: &[(&Diagnostic, &Fix)]) -> bool {
    let when = |model: &Model, real: &Path| model.loading(real).map(|it| (it.folder.clone(), it.base.clone()));
    let changed = after.visits.iter().map(|visit| &*visit.real).filter(|real| when(before, real) != when(after, real));
    let mut files: BTreeSet<PathBuf> = near.iter().copied().chain(changed).map(Path::to_path_buf).collect();
    files.extend([before, after].into_iter().flat_map(context_too_long::blamed_files));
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

impl Diagnostic {
    pub fn certain_fix(&self) -> Option<&Fix> {
        self.fixes.iter().find(|fix| fix.is_certain)
    }
}

/// The title of a fix that moves a file.
pub(super) fn rename_title(project: &Project, from: &Path, to: &Path) -> String {
    use crate::syntax::wording::code;
    match paths::parent(from) == paths::parent(to) {
        true => format!("Rename to {}", code(paths::name(to))),
        false => format!("Move to {}", code(project.show(to))),
    }
}
