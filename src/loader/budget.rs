//! How much loads together for one file, and where that is the most.

use std::cmp::Reverse;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::matching::Search;
use super::model::Model;
use super::visit::Visit;
use crate::syntax::content::Size;
use crate::workspace::index::Index;
use crate::workspace::paths;

/// Of the folders in which scoped rules could pass the budget, the likeliest so many are looked at.
const MOST_FOLDERS_SEARCHED: usize = 500;

/// Project files that load together.
#[derive(Clone, Debug)]
pub struct Load {
    /// Real paths, in loading order, each with its lines.
    pub files: Vec<(Arc<Path>, usize)>,
    /// The folder or the file whose reading loads them. `None` means at launch.
    pub place: Option<PathBuf>,
}

/// What loads for any file in one folder, scoped rules aside.
pub struct FolderTotal<'a> {
    pub folder: &'a Path,
    pub files: usize,
    pub size: Size,
}

impl Load {
    pub fn lines(&self) -> usize {
        self.files.iter().map(|(_, lines)| lines).sum()
    }

    /// The file with which the sum passes `most`, and how many of its lines fit.
    pub fn crossing(&self, most: usize) -> Option<(&Path, usize)> {
        let mut room = most;
        for (file, lines) in &self.files {
            if *lines > room {
                return Some((file, room));
            }
            room -= lines;
        }
        None
    }
}

/// A scoped rule, with the search for the files that load it.
struct ScopedRule<'a> {
    visit: &'a Visit,
    search: Search<'a>,
}

impl Model {
    /// The file with which each overrun passes `max-context-lines`.
    pub fn files_crossing_budget(&self) -> impl Iterator<Item = PathBuf> {
        let most = self.project().config.max_context_lines;
        self.overruns().iter().filter_map(move |load| load.crossing(most)).map(|(file, _)| file.to_path_buf())
    }

    /// The loads over `max-context-lines`, one for each separate cause.
    pub fn overruns(&self) -> &[Load] {
        self.overruns.get_or_init(|| self.find_overruns())
    }

    fn find_overruns(&self) -> Vec<Load> {
        let most = self.project().config.max_context_lines;
        let launch = self.load([], None);
        if launch.lines() > most {
            return vec![launch];
        }
        let room = most - launch.lines();
        let mut loads: Vec<Load> = self.nested().filter_map(|(folder, _)| self.nested_overrun(folder, room)).collect();
        if self.is_whole() {
            loads.extend(self.scoped_overruns(room));
        } else if let Some(known) = self.entire().map(Model::overruns)
            && !known.is_empty()
        {
            // Finding them takes the whole project, so an edit only adds up the known ones again.
            return known.iter().map(|load| self.recounted(load)).filter(|load| load.lines() > most).collect();
        }
        loads.retain(|load| load.lines() > most);
        loads.sort_by_key(|load| Reverse(load.lines()));
        keep_one_for_each_cause(&mut loads, &launch, room);
        loads
    }

    /// Whether every load would stay within `max-context-lines` with so many lines more. The model must be whole.
    pub(super) fn has_room_for(&self, more: usize) -> bool {
        let most = self.project().config.max_context_lines;
        let Some(room) = most.checked_sub(self.load([], None).lines() + more) else { return false };
        self.nested().all(|(folder, _)| self.nested_overrun(folder, room).is_none())
            && self.scoped_overruns(room).is_empty()
    }

    fn recounted(&self, load: &Load) -> Load {
        let lines = |file: &Path| self.project().tree.source(file).map_or(0, |it| it.markdown().content.size.lines);
        Load {
            files: load.files.iter().map(|(file, _)| (file.clone(), lines(file))).collect(),
            place: load.place.clone(),
        }
    }

    fn nested_overrun(&self, folder: &Path, room: usize) -> Option<Load> {
        let visits = self.unscoped_down_to(folder);
        if lines_of(&visits) <= room {
            return None;
        }
        Some(self.load(visits, Some(folder.into())))
    }

    /// Adds up, for each folder, the rules that could match in it. Only where that is too much are files looked at.
    fn scoped_overruns(&self, room: usize) -> Vec<Load> {
        let project = self.project();
        let nested = self.nested().flat_map(|(_, visits)| visits);
        let visits: Vec<&Visit> = nested.chain(self.scoped()).filter(|it| it.is_scoped() && self.counts(it)).collect();
        let Some(index) = project.index() else { return Vec::new() };
        if visits.is_empty() {
            return Vec::new();
        }
        let unscoped = self.unscoped_lines(index);
        if unscoped.iter().max().unwrap_or(&0) + lines_of(&visits) <= room {
            return Vec::new();
        }
        let with_search = |visit| Some(ScopedRule { visit, search: Search::for_visit(project, visit)? });
        let rules: Vec<ScopedRule<'_>> = visits.iter().copied().filter_map(with_search).collect();
        if fits_by_index_alone(&rules, &unscoped, room) {
            return Vec::new();
        }

        let mut upper_bounds = unscoped.clone();
        let mut rules_by_folder = vec![Vec::<u32>::new(); unscoped.len()];
        for (number, rule) in (0..).zip(&rules) {
            let lines = rule.visit.size().lines;
            let _ = rule.search.each_folder(|id, _| {
                upper_bounds[id] += lines;
                rules_by_folder[id].push(number);
                ControlFlow::<()>::Continue(())
            });
        }
        let mut heavy_folders: Vec<usize> = (0..upper_bounds.len()).filter(|&id| upper_bounds[id] > room).collect();
        heavy_folders.sort_by_key(|&id| Reverse(upper_bounds[id]));

        let overrun_in = |&id: &usize| {
            let candidates = rules_by_folder[id].iter().map(|&number| &rules[number as usize]);
            let (name, matching) = heaviest_file(index, id, candidates)?;
            if matching.is_empty() || unscoped[id] + lines_of(&matching) <= room {
                return None;
            }
            let file = paths::join(&project.root, &index.folders[id].path_of(name));
            let visits = self.unscoped_down_to(paths::parent(&file)).into_iter().chain(matching);
            Some(self.load(visits, Some(file)))
        };
        heavy_folders.iter().take(MOST_FOLDERS_SEARCHED).filter_map(overrun_in).collect()
    }

    /// For each folder of the index, the lines that nested folders add for any file in it.
    fn unscoped_lines(&self, index: &Index) -> Vec<usize> {
        let mut sums = vec![0; index.folders.len()];
        for (folder, visits) in self.nested() {
            let relative = paths::below(&self.project().root, folder);
            let Some(id) = relative.and_then(|it| index.find(&it)) else { continue };
            let added: usize = visits.iter().filter(|it| !it.is_scoped()).map(|visit| visit.size().lines).sum();
            for sum in &mut sums[index.subtree(id)] {
                *sum += added;
            }
        }
        sums
    }

    fn unscoped_down_to(&self, folder: &Path) -> Vec<&Visit> {
        let mut visits = self.nested_down_to(folder);
        visits.retain(|visit| !visit.is_scoped());
        visits
    }

    /// Only the project's own files count, so that the result is the same for everyone.
    fn counts(&self, visit: &Visit) -> bool {
        visit.loads() && visit.is_of_project() && self.project().contains(&visit.path) && !self.is_foreign(&visit.real)
    }

    fn load<'a>(&'a self, added: impl IntoIterator<Item = &'a Visit>, place: Option<PathBuf>) -> Load {
        let mut seen = FxHashSet::default();
        let visits = self.launch().iter().chain(added).filter(|it| self.counts(it) && seen.insert(it.reported_path()));
        Load { files: visits.map(|visit| (visit.real.clone(), visit.size().lines)).collect(), place }
    }

    /// One for the root, and one for each folder with instructions.
    pub fn totals(&self) -> Vec<FolderTotal<'_>> {
        let launched: FxHashSet<_> = self.launch().iter().filter(|it| it.loads()).map(Visit::reported_path).collect();
        let launch: Size = self.launch().iter().map(Visit::size).sum();
        let offered = self.offers().iter().filter(|offer| offer.is_offered());
        let with_skills: FxHashSet<&Path> = offered.map(|offer| paths::parent(&offer.claude_folder)).collect();
        let adding = self.nested().filter(|(it, visits)| visits.iter().any(Visit::loads) || with_skills.contains(it));
        let folders: Vec<&Path> = adding.map(|(folder, _)| folder).collect();
        let total = |folder| {
            let mut visits = self.unscoped_down_to(folder);
            visits.retain(|visit| visit.loads() && !launched.contains(visit.reported_path()));
            let files = launched.len() + visits.len();
            FolderTotal { folder, files, size: launch + visits.into_iter().map(Visit::size).sum() }
        };
        [&*self.loader.cwd].into_par_iter().chain(folders).map(total).collect()
    }
}

fn lines_of(visits: &[&Visit]) -> usize {
    visits.iter().map(|visit| visit.size().lines).sum()
}

/// Loads that share a file beyond the launch, or whose bulk is the launch, have one cause. The first of them stays.
fn keep_one_for_each_cause(loads: &mut Vec<Load>, launch: &Load, room: usize) {
    let mut blamed = FxHashSet::default();
    loads.retain(|load| {
        let added = &load.files[launch.files.len()..];
        if added.iter().any(|(file, _)| blamed.contains(file)) {
            return false;
        }
        blamed.extend(added.iter().map(|(file, _)| file.clone()));
        true
    });
    if launch.lines() > room {
        loads.truncate(1);
    }
}

/// Most projects are cleared this way, before any name is matched.
fn fits_by_index_alone(rules: &[ScopedRule<'_>], unscoped: &[usize], room: usize) -> bool {
    let mut upper_bounds = unscoped.to_vec();
    for rule in rules {
        let lines = rule.visit.size().lines;
        for id in rule.search.stretches().into_iter().flatten() {
            upper_bounds[id] += lines;
        }
    }
    upper_bounds.iter().all(|&lines| lines <= room)
}

/// The name in one folder of the index that loads the most lines of these rules, with the rules that it loads.
fn heaviest_file<'a>(
    index: &'a Index,
    id: usize,
    rules: impl Iterator<Item = &'a ScopedRule<'a>>,
) -> Option<(&'a str, Vec<&'a Visit>)> {
    let states: Vec<_> = rules.filter_map(|rule| Some((rule, rule.search.state_in(id)?))).collect();
    let loaded_by = |name: &str| -> Vec<&Visit> {
        let matching = states.iter().filter(|(rule, state)| rule.search.matcher.matches_file(state, name));
        matching.map(|(rule, _)| rule.visit).collect()
    };
    let files = index.folders[id].files().map(|name| (name, loaded_by(name)));
    files.min_by_key(|(_, visits)| Reverse(lines_of(visits)))
}

#[cfg(test)]
mod tests {
    use crate::fixture::Fixture;

    #[test]
    fn a_total_counts_only_the_part_of_the_memory_index_that_loads() {
        let fixture = Fixture::new(
            r#"
//- ~/.claude/settings.json
{ "autoMemoryDirectory": "~/memory" }
//- ~/memory/MEMORY.md (500 times)
- A lesson.
//- CLAUDE.md
Be brief.
//- api/CLAUDE.md (300 times)
Keep handlers small.
"#,
        );
        let totals = fixture.model.totals();
        let lines: Vec<usize> = totals.iter().map(|total| total.size.lines).collect();
        assert_eq!(lines, [1 + 200, 1 + 200 + 300]);
    }
}
