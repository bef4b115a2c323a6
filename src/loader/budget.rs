//! How much loads together for one file, and where that is the most.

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
const MOST_SUSPECTS: usize = 500;

/// Project files that load together.
#[derive(Clone, Debug)]
pub struct Load {
    /// Real paths, in loading order, each with its lines.
    pub files: Vec<(Arc<Path>, usize)>,
    /// The folder or the file whose reading loads them. `None` means at launch.
    pub place: Option<PathBuf>,
}

impl Load {
    pub fn lines(&self) -> usize {
        self.files.iter().map(|(_, lines)| lines).sum()
    }

    /// The file with which the sum passes `most`, and how many of its lines fit.
    pub fn crossing(&self, most: usize) -> Option<(&Path, usize)> {
        let mut room = most;
        let crossing =
            self.files.iter().find(|(_, lines)| room.checked_sub(*lines).inspect(|rest| room = *rest).is_none());
        crossing.map(|(file, _)| (&**file, room))
    }
}

impl Model {
    /// The file with which each overrun passes `max-context-lines`.
    pub fn files_crossing_budget(&self) -> impl Iterator<Item = PathBuf> {
        let most = self.project().config.max_context_lines;
        self.overruns().iter().filter_map(move |load| load.crossing(most)).map(|(file, _)| file.to_path_buf())
    }

    /// The loads over `max-context-lines`, one for each separate cause.
    pub fn overruns(&self) -> &[Load] {
        self.overruns.get_or_init(|| {
            let most = self.project().config.max_context_lines;
            let launch = self.load([], None);
            if launch.lines() > most {
                return vec![launch];
            }
            let room = most - launch.lines();
            let mut loads: Vec<Load> =
                self.nested().filter_map(|(folder, _)| self.nested_overrun(folder, room)).collect();
            if self.is_whole() {
                loads.extend(self.scoped_overruns(room));
            } else if let Some(known) = self.entire().map(Model::overruns).filter(|known| !known.is_empty()) {
                // Finding them takes the whole project, so an edit only adds up the known ones again.
                return known.iter().map(|load| self.recounted(load)).filter(|load| load.lines() > most).collect();
            }
            loads.retain(|load| load.lines() > most);
            loads.sort_by_key(|load| std::cmp::Reverse(load.lines()));
            // Loads that share a file beyond the launch, or whose bulk is the launch, have one cause.
            let mut blamed = FxHashSet::default();
            loads.retain(|load| {
                let added = load.files[launch.files.len()..].iter().map(|(file, _)| file.clone());
                let is_new = added.clone().all(|file| !blamed.contains(&file));
                blamed.extend(added.filter(|_| is_new));
                is_new
            });
            loads.truncate(if launch.lines() > room { 1 } else { usize::MAX });
            loads
        })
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
        (visits.iter().map(|visit| visit.size().lines).sum::<usize>() > room)
            .then(|| self.load(visits, Some(folder.into())))
    }

    /// Adds up, for each folder, the rules that could match in it. Only where that is too much are files looked at.
    fn scoped_overruns(&self, room: usize) -> Vec<Load> {
        let project = self.project();
        let lines = |visits: &[&Visit]| visits.iter().map(|visit| visit.size().lines).sum::<usize>();
        let nested = self.nested().flat_map(|(_, visits)| visits);
        let rules: Vec<&Visit> =
            nested.chain(self.scoped()).filter(|it| it.base.is_some() && self.counts(it)).collect();
        let Some(index) = project.index().filter(|_| !rules.is_empty()) else { return Vec::new() };
        let floor = self.unscoped_lines(index);
        if floor.iter().max().unwrap_or(&0) + lines(&rules) <= room {
            return Vec::new();
        }
        let searches: Vec<_> =
            rules.iter().filter_map(|rule| Some((*rule, Search::for_visit(project, rule)?))).collect();
        // Most projects are cleared by the index alone, before any name is matched.
        let mut rough = floor.clone();
        for (rule, search) in &searches {
            let lines = rule.size().lines;
            search.stretches().into_iter().flatten().for_each(|id| rough[id] += lines);
        }
        if rough.iter().all(|&lines| lines <= room) {
            return Vec::new();
        }
        let (mut bound, mut candidates) = (floor.clone(), vec![Vec::<u32>::new(); floor.len()]);
        for (number, (rule, search)) in (0..).zip(&searches) {
            let lines = rule.size().lines;
            let _ = search.each_folder(|id, _| {
                bound[id] += lines;
                candidates[id].push(number);
                ControlFlow::<()>::Continue(())
            });
        }
        let mut suspects: Vec<usize> = (0..bound.len()).filter(|&id| bound[id] > room).collect();
        suspects.sort_by_key(|&id| std::cmp::Reverse(bound[id]));
        let heaviest_file = |&id: &usize| {
            let here = candidates[id].iter().map(|&number| &searches[number as usize]);
            let states: Vec<_> =
                here.filter_map(|(rule, search)| Some((*rule, search, search.state_in(id)?))).collect();
            let matching = |name: &str| -> Vec<&Visit> {
                states
                    .iter()
                    .filter(|(_, search, state)| search.matcher.matches_file(state, name))
                    .map(|it| it.0)
                    .collect()
            };
            let folder = &index.folders[id];
            let (name, rules) =
                folder.files().map(|name| (name, matching(name))).min_by_key(|(_, it)| std::cmp::Reverse(lines(it)))?;
            let file = paths::join(&project.root, &folder.path_of(name));
            let visits = self.unscoped_down_to(paths::parent(&file)).into_iter().chain(rules.iter().copied());
            (!rules.is_empty() && floor[id] + lines(&rules) > room).then(|| self.load(visits, Some(file.clone())))
        };
        suspects.iter().take(MOST_SUSPECTS).filter_map(heaviest_file).collect()
    }

    /// For each folder of the index, the lines that nested folders add for any file in it.
    fn unscoped_lines(&self, index: &Index) -> Vec<usize> {
        let mut sums = vec![0; index.folders.len()];
        for (folder, visits) in self.nested() {
            let own: usize = visits.iter().filter(|it| it.base.is_none()).map(|visit| visit.size().lines).sum();
            let id = paths::below(&self.project().root, folder).and_then(|it| index.find(&it));
            sums[id.map_or(0..0, |id| index.subtree(id))].iter_mut().for_each(|lines| *lines += own);
        }
        sums
    }

    fn unscoped_down_to(&self, folder: &Path) -> Vec<&Visit> {
        let mut visits = self.nested_down_to(folder);
        visits.retain(|visit| visit.base.is_none());
        visits
    }

    /// Only the project's own files count, so that the result is the same for everyone.
    fn counts(&self, visit: &Visit) -> bool {
        visit.loads() && visit.is_of_project() && self.project().contains(&visit.path)
    }

    fn load<'a>(&'a self, added: impl IntoIterator<Item = &'a Visit>, place: Option<PathBuf>) -> Load {
        let mut seen = FxHashSet::default();
        let visits = self.launch().iter().chain(added).filter(|it| self.counts(it) && seen.insert(it.reported_path()));
        Load { files: visits.map(|visit| (visit.real.clone(), visit.size().lines)).collect(), place }
    }

    /// For the root and each folder with instructions: how many files load for any file there, and their size.
    pub fn totals(&self) -> Vec<(&Path, usize, Size)> {
        let launched: FxHashSet<_> = self.launch().iter().filter(|it| it.loads()).map(Visit::reported_path).collect();
        let launch: Size = self.launch().iter().map(Visit::size).sum();
        let folders: Vec<&Path> =
            self.nested().filter(|(_, visits)| visits.iter().any(Visit::loads)).map(|it| it.0).collect();
        let total = |folder| {
            let mut visits = self.unscoped_down_to(folder);
            visits.retain(|visit| visit.loads() && !launched.contains(visit.reported_path()));
            (folder, launched.len() + visits.len(), launch + visits.into_iter().map(Visit::size).sum())
        };
        [&*self.loader.cwd].into_par_iter().chain(folders).map(total).collect()
    }
}
