//! Statements that stand in two files which load together. Each is found by a lookup, never by comparing all pairs.

use std::path::Path;
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Statement;
use crate::files::paths;
use crate::model::{Model, PatternSearch, Visit, When};

/// Scoped files that share one statement are compared with this many of the earlier ones.
const MOST_COMPARED: usize = 8;

/// For each key, the first visits that hold it.
type Holders = FxHashMap<u64, Vec<usize>>;

#[derive(Default)]
struct Statements {
    top: Holders,
    nested: Holders,
}

/// For each statement of a loaded file, the first earlier file that loads with it and holds one that `relates`.
pub fn earlier<'a>(
    model: &'a Model,
    real: &Path,
    relates: fn(&Statement, &Statement) -> bool,
) -> Vec<(&'a Statement, &'a Visit, &'a Statement)> {
    let Some(id) = model.by_file.ids(real).find(|&id| model.visits[id].loads()) else {
        return Vec::new();
    };
    let visit = &model.visits[id];
    let own = statements(&model.visits[id]);
    if own.is_empty() {
        return Vec::new();
    }
    let above = visit
        .folder
        .as_ref()
        .map_or_else(Vec::new, |folder| model.nested_down_to(folder));
    let mut near = FxHashMap::<u64, Vec<&Visit>>::default();
    for other in above
        .into_iter()
        .take_while(|other| !std::ptr::eq(*other, visit))
    {
        statements(other)
            .iter()
            .for_each(|it| near.entry(it.key).or_default().push(other));
    }
    let is_top_rule = visit.folder.is_none() && visit.is_scoped();
    let whole = model
        .entire()
        .filter(|_| is_top_rule)
        .map(|whole| (whole, all_holders(whole)));
    // The scoped rules of the root come after nested files.
    let comes_later =
        |other: &Visit| visit.folder.is_some() && other.is_scoped() && other.is_of_project();
    let (of_all, for_this_file);
    let top_holders = if model.is_whole() {
        of_all = all_holders(model);
        &of_all.top
    } else {
        // An edit asks once, so a table of the statements of all rules would not pay.
        let end = model.visits[..id]
            .iter()
            .position(comes_later)
            .unwrap_or(id);
        for_this_file = holders(model, end, &own.iter().map(|it| it.key).collect());
        &for_this_file
    };
    let mut verdicts = FxHashMap::<*const Visit, bool>::default();
    let mut earlier = |statement: &'a Statement| {
        let key = statement.key;
        let earlier_ids = ids_of(top_holders, key).filter(|&other| other < id);
        let top = earlier_ids
            .map(|other| &model.visits[other])
            .filter(|other| !comes_later(other));
        let near = near.get(&key).into_iter().flatten().copied();
        let nested = whole
            .iter()
            .flat_map(|(whole, all)| ids_of(&all.nested, key).map(|id| &whole.visits[id]));
        for other in top
            .chain(near)
            .chain(nested)
            .filter(|other| other.real != visit.real)
        {
            let Some(found) = statements(other)
                .iter()
                .find(|it| it.key == key && relates(statement, it))
            else {
                continue;
            };
            let load_together = *verdicts
                .entry(other)
                .or_insert_with(|| load_together(model, visit, other));
            if load_together {
                return Some((statement, other, found));
            }
        }
        None
    };
    own.iter().filter_map(&mut earlier).collect()
}

/// How many visits come before the nested ones.
fn top_count(model: &Model) -> usize {
    model.launch().len() + model.scoped().len()
}

/// The visits before `end` that are not nested and hold these keys.
fn holders(model: &Model, end: usize, keys: &FxHashSet<u64>) -> Holders {
    let mut found = Holders::default();
    for (id, visit) in model.visits[..end.min(top_count(model))].iter().enumerate() {
        statements(visit)
            .iter()
            .filter(|it| keys.contains(&it.key))
            .for_each(|it| add(&mut found, it.key, id));
    }
    found
}

/// Otherwise one thread would do this for the first check that asks, while the others did it again.
pub fn prepare(whole: &Model) {
    whole
        .visits
        .par_iter()
        .for_each(|visit| _ = statements(visit));
    all_holders(whole);
}

fn all_holders(model: &Model) -> Arc<Statements> {
    model.memo(&model.project().root, || {
        let mut found = Statements::default();
        let top = top_count(model);
        for (id, visit) in model.visits.iter().enumerate() {
            // Only the root's scoped rules ask for nested files here, so only their statements are kept.
            for statement in statements(visit) {
                if id < top {
                    add(&mut found.top, statement.key, id);
                } else if found.top.contains_key(&statement.key) {
                    add(&mut found.nested, statement.key, id);
                }
            }
        }
        found
    })
}

/// Whether one read finds both loaded.
fn load_together(model: &Model, one: &Visit, other: &Visit) -> bool {
    let (scoped, other) = if one.is_scoped() {
        (one, other)
    } else {
        (other, one)
    };
    if !scoped.is_scoped() || other.loads_at_launch() {
        return true;
    }
    let searches = PatternSearch::for_delivery(model.project(), &When::of(other)).zip(
        PatternSearch::for_delivery(model.project(), &When::of(scoped)),
    );
    searches.is_some_and(|(one, other)| one.overlaps(&other))
}

fn ids_of(holders: &Holders, key: u64) -> impl Iterator<Item = usize> {
    holders.get(&key).into_iter().flatten().copied()
}

fn add(holders: &mut Holders, key: u64, id: usize) {
    let holders = holders.entry(key).or_default();
    if holders.len() < MOST_COMPARED && holders.last() != Some(&id) {
        holders.push(id);
    }
}

/// Only prose counts: an imported source file or manifest repeats itself for its own reasons.
fn statements(visit: &Visit) -> &[Statement] {
    let is_prose = visit.via.is_none() || paths::name(&visit.path).ends_with(".md");
    match visit.source() {
        Some(source) if is_prose => super::of(source),
        _ => &[],
    }
}
