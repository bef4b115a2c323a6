//! Whether the diagnostics that an edit answers are gone, and no error or warning is new.

use std::cell::LazyCell;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::{Objection, Trial};
use crate::checks::Goal;
use crate::checks::prose::{broken_link, removed_command, removed_path};
use crate::checks::size::context_too_long;
use crate::checks::size::file_too_long;
use crate::checks::{self, Report};
use crate::files::paths;
use crate::intent::misplaced;
use crate::model::Model;
use crate::model::budget::Overrun;
use crate::model::effect::FileEffect;
use crate::project::Level;

const OVER_BUDGET: &str = context_too_long::CHECK.code;
/// A file has these whether or not it loads, and they are reported once it does.
const OF_OWN_TEXT: [&str; 4] = [
    file_too_long::CHECK.code,
    broken_link::CHECK.code,
    removed_path::CHECK.code,
    removed_command::CHECK.code,
];

pub(super) fn objections(trial: &Trial<'_>) -> Vec<Objection> {
    let root = &*trial.before.project().root;
    // Which file answers for the budget changes with what loads, so that counts for the project.
    let key = |file: &Path, code| {
        (
            if code == OVER_BUDGET {
                root.to_path_buf()
            } else {
                file.to_path_buf()
            },
            code,
        )
    };
    let mended = trial
        .proposals
        .iter()
        .filter_map(|it| Some(key(&trial.moves.place_of(it.holder), it.mends?)));
    let mended: Vec<(PathBuf, &str)> = mended.collect();
    let watched: FxHashSet<&(PathBuf, &str)> = mended.iter().collect();

    let files = affected_files(trial);
    let files_after: BTreeSet<PathBuf> = files
        .iter()
        .map(|file| trial.moves.place_of(file))
        .collect();
    let mut balance = BTreeMap::<(PathBuf, &str), isize>::new();
    let mut old_messages = FxHashSet::default();
    let mut new_messages = BTreeMap::new();
    for (model, files, step) in [(trial.before, &files, -1), (trial.after, &files_after, 1)] {
        for report in reports(trial, model, files) {
            let place = if step < 0 {
                trial.moves.place_of(&report.path)
            } else {
                report.path.to_path_buf()
            };
            let file = trial.extracted_from(&place);
            for diagnostic in report.diagnostics {
                let key = key(&file, diagnostic.code);
                let counts = diagnostic.level >= Level::Warning || watched.contains(&key);
                if !counts || is_uncovered(trial, &file, diagnostic.code) {
                    continue;
                }
                *balance.entry(key.clone()).or_default() += step;
                if step < 0 {
                    old_messages.insert(diagnostic.message);
                } else if !old_messages.contains(&diagnostic.message) {
                    new_messages.entry(key).or_insert(diagnostic.message);
                }
            }
        }
    }
    for key in &mended {
        *balance.entry(key.clone()).or_default() += 1;
    }

    let mut objections = Vec::new();
    for ((file, code), _) in balance.into_iter().filter(|(_, surplus)| *surplus > 0) {
        if code == OVER_BUDGET {
            objections.extend(files_over_budget(trial));
        }
        let problem = match new_messages.get(&(file.clone(), code)) {
            Some(message) => format!("would get `{code}`: {}", message.trim_end_matches('.')),
            None => format!("would get `{code}`"),
        };
        objections.push(Objection::new(&file, problem));
    }
    objections
}

fn is_uncovered(trial: &Trial<'_>, file: &Path, code: &str) -> bool {
    let uncovers =
        |goal: &Goal| matches!(goal, Goal::Uncovers(files) if files.iter().any(|it| it == file));
    OF_OWN_TEXT.contains(&code) && trial.proposals.iter().any(|it| uncovers(&it.fix.goal))
}

fn affected_files(trial: &Trial<'_>) -> BTreeSet<PathBuf> {
    let mut files: BTreeSet<PathBuf> = trial
        .touched
        .iter()
        .map(|file| file.to_path_buf())
        .collect();
    for model in [trial.before, trial.after] {
        if trial.reaches_any_document() {
            files.extend(misplaced::checked_paths(model));
        }
        for (changed, _) in trial.effect.changed() {
            let importers = model
                .visits_of(changed)
                .filter_map(|visit| Some(visit.via.as_ref()?.0.to_path_buf()));
            files.extend(importers.chain([changed.to_path_buf()]));
        }
        files.extend(model.files_answering_for_budget());
        // Any skill, command or subagent may name one that has changed, or lose its name to it.
        if trial
            .effect
            .changed()
            .any(|(_, it)| it.changes_name() || (it.is_of_offer() && it.changes_when()))
        {
            files.extend(model.offers().iter().map(|offer| offer.real.to_path_buf()));
        }
    }
    files
}

fn reports(trial: &Trial<'_>, model: &Model, files: &BTreeSet<PathBuf>) -> Vec<Report> {
    let report = |file: &PathBuf| {
        let may_have_rotted = LazyCell::new(|| may_name_what_changes(trial, model, file));
        checks::check_some(model, file, |check| {
            let level = model
                .project()
                .config
                .level(check.code)
                .unwrap_or(check.level);
            let is_of_history =
                [removed_path::CHECK.code, removed_command::CHECK.code].contains(&check.code);
            let counts = level >= Level::Warning
                || trial
                    .proposals
                    .iter()
                    .any(|it| it.mends == Some(check.code));
            counts && (!is_of_history || *may_have_rotted)
        })
    };
    files
        .par_iter()
        .filter(|file| model.is_ours(file))
        .filter_map(report)
        .collect()
}

/// History takes most of the time. A Markdown file that moves makes only those texts rot that have its name or its
/// folder's.
fn may_name_what_changes(trial: &Trial<'_>, model: &Model, file: &Path) -> bool {
    let is_prose = |path: &&Path| ["md", "mdc"].contains(&paths::ending(paths::name(path)));
    let effect = trial.effect.files.get(&trial.moves.place_of(file));
    if !trial.touched.iter().all(is_prose)
        || trial.touched.contains(file)
        || effect.is_some_and(FileEffect::changes_when)
    {
        return true;
    }
    let Some(source) = model.project().tree.source(file) else {
        return false;
    };
    trial.moves.iter().any(|(from, _)| {
        let is_emptied =
            || trial.before.project().tree.list(paths::parent(from)).len() <= trial.moves.0.len();
        source.text.contains(paths::name(from))
            || (source.text.contains(paths::name(paths::parent(from))) && is_emptied())
    })
}

/// Of the files that start to load, the last ones, without which the rest would fit. A batch then needs no search.
fn files_over_budget(trial: &Trial<'_>) -> Vec<Objection> {
    let is_new = |file: &Path| {
        trial
            .effect
            .files
            .get(file)
            .is_some_and(|effect| effect.changes_when())
    };
    let mut objections = Vec::new();
    for Overrun { load, budget, .. } in trial.after.overruns() {
        let mut cost = budget.cost(load.size());
        for (file, own) in load.files.iter().rev().filter(|(file, _)| is_new(file)) {
            if cost <= budget.most {
                break;
            }
            cost -= budget.cost(*own);
            objections.push(Objection::new(
                file,
                "would take the context over its budget",
            ));
        }
    }
    objections
}
