//! How much loads together for one file, and where that is the most.

mod heaviest;

use std::cmp::Reverse;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use self::heaviest::Weights;
use super::{Model, Visit};
use crate::files::paths;
use crate::project::config::Config;
use crate::syntax::Size;

/// Of the folders in which scoped rules pass a budget, the heaviest so many are reported on.
const MOST_FOLDERS_REPORTED: usize = 500;

/// A limit on the project's files that load together.
#[derive(Clone, Copy, Debug)]
pub struct Budget {
    pub unit: Unit,
    pub most: usize,
}

#[derive(Clone, Copy, Debug)]
pub enum Unit {
    Lines,
    Tokens,
}

/// Project files that load together.
#[derive(Clone, Debug)]
pub struct Load {
    /// Real paths, in loading order.
    pub files: Vec<(Arc<Path>, Size)>,
    /// The folder or the file whose reading loads them. `None` means at launch.
    pub place: Option<PathBuf>,
}

/// The heaviest of the loads that one cause takes over a budget.
#[derive(Clone, Debug)]
pub struct Overrun {
    pub load: Load,
    pub budget: Budget,
    /// The file that answers for it. It is chosen by what loads and not by sizes, so that an edit does not change it.
    pub holder: Arc<Path>,
}

/// What loads for any file in one folder, scoped rules aside.
pub struct FolderTotal<'a> {
    pub folder: &'a Path,
    pub files: usize,
    pub size: Size,
}

impl Budget {
    /// The one in tokens comes first, since somebody chose it.
    pub fn all(config: &Config) -> impl Iterator<Item = Budget> + use<> {
        let tokens = config.max_context_tokens.map(|most| Budget {
            unit: Unit::Tokens,
            most,
        });
        tokens.into_iter().chain([Budget {
            unit: Unit::Lines,
            most: config.max_context_lines,
        }])
    }

    pub fn cost(self, size: Size) -> usize {
        match self.unit {
            Unit::Lines => size.lines,
            Unit::Tokens => size.tokens,
        }
    }
}

impl Load {
    pub fn size(&self) -> Size {
        self.files.iter().map(|(_, size)| *size).sum()
    }

    fn contains(&self, file: &Path) -> bool {
        self.files.iter().any(|(own, _)| **own == *file)
    }
}

impl Model {
    pub fn files_answering_for_budget(&self) -> impl Iterator<Item = PathBuf> {
        self.overruns()
            .iter()
            .map(|overrun| overrun.holder.to_path_buf())
    }

    /// One for each separate cause.
    pub fn overruns(&self) -> &[Overrun] {
        self.overruns.get_or_init(|| self.find_overruns())
    }

    fn find_overruns(&self) -> Vec<Overrun> {
        let launch = self.load([], None);
        if let Some(overrun) = self.overrun(std::slice::from_ref(&launch)) {
            return vec![overrun];
        }
        if !self.is_whole()
            && let Some(known) = self.entire().map(Model::overruns)
            && !known.is_empty()
        {
            // Finding them takes the whole project, so an edit only adds up the known ones again.
            return known
                .iter()
                .filter_map(|overrun| self.recounted(overrun))
                .collect();
        }
        let mut loads = Vec::new();
        let mut is_launch_the_bulk = false;
        for budget in Budget::all(&self.project().config) {
            // A launch that is over the budget may have no file that is checked.
            let room = budget.most.saturating_sub(budget.cost(launch.size()));
            let mut over = self.loads_beyond(budget, room);
            over.retain(|load| budget.cost(load.size()) > budget.most);
            over.sort_by_key(|load| Reverse(budget.cost(load.size())));
            is_launch_the_bulk |= !over.is_empty() && budget.cost(launch.size()) > room;
            loads.extend(over);
        }
        let causes = if is_launch_the_bulk {
            vec![loads]
        } else {
            by_cause(loads, &launch)
        };
        causes
            .iter()
            .filter_map(|loads| self.overrun(loads))
            .collect()
    }

    /// Whether every load would stay within the budget with so much more. The model must be whole.
    pub(super) fn has_room_for(&self, budget: Budget, more: usize) -> bool {
        let room = budget
            .most
            .checked_sub(budget.cost(self.load([], None).size()) + more);
        room.is_some_and(|room| self.loads_beyond(budget, room).is_empty())
    }

    /// `loads` have one cause, and the heaviest comes first. `None` if that is within the budgets.
    fn overrun(&self, loads: &[Load]) -> Option<Overrun> {
        let load = loads.first()?;
        Some(Overrun {
            budget: self.exceeded_budget(load)?,
            holder: self.holder(loads)?,
            load: load.clone(),
        })
    }

    fn exceeded_budget(&self, load: &Load) -> Option<Budget> {
        Budget::all(&self.project().config).find(|budget| budget.cost(load.size()) > budget.most)
    }

    /// Of the files that these loads share, the last scoped rule, or else the first file of the deepest folder.
    fn holder(&self, loads: &[Load]) -> Option<Arc<Path>> {
        let project = self.project();
        let heaviest = loads.first()?;
        let is_checked = |file: &&Arc<Path>| {
            paths::below(&project.root, file).is_some_and(|name| !project.config.excludes(&name))
        };
        let files = || {
            heaviest
                .files
                .iter()
                .map(|(file, _)| file)
                .filter(is_checked)
        };
        let in_heaviest: FxHashSet<&Arc<Path>> =
            heaviest.files.iter().map(|(file, _)| file).collect();
        // A load that is a part of the heaviest says nothing new about the cause.
        let others: Vec<&Load> = loads
            .iter()
            .filter(|load| {
                load.files
                    .iter()
                    .any(|(file, _)| !in_heaviest.contains(file))
            })
            .collect();
        let shared = files().filter(|file| others.iter().all(|load| load.contains(file)));
        let entries: Vec<&Visit> = shared
            .filter_map(|file| {
                self.visits_of(file)
                    .find(|visit| visit.loads() && visit.via.is_none())
            })
            .collect();
        let holder = match entries.last() {
            None => files().next_back()?,
            Some(last) if last.is_scoped() => &last.real,
            Some(last) => {
                &entries
                    .iter()
                    .find(|entry| entry.folder == last.folder)?
                    .real
            }
        };
        Some(holder.clone())
    }

    fn recounted(&self, overrun: &Overrun) -> Option<Overrun> {
        let size = |file: &Path| {
            self.project()
                .tree
                .source(file)
                .map(|it| it.markdown().content.size)
        };
        let files = overrun
            .load
            .files
            .iter()
            .map(|(file, _)| (file.clone(), size(file).unwrap_or_default()));
        let load = Load {
            files: files.collect(),
            place: overrun.load.place.clone(),
        };
        Some(Overrun {
            budget: self.exceeded_budget(&load)?,
            holder: overrun.holder.clone(),
            load,
        })
    }

    /// The loads that add more than `room` to the launch. Only a whole model finds those with scoped rules.
    fn loads_beyond(&self, budget: Budget, room: usize) -> Vec<Load> {
        let mut loads = Vec::new();
        for (folder, _) in self.nested() {
            let visits = self.unscoped_down_to(folder);
            if visits
                .iter()
                .map(|visit| budget.cost(visit.size()))
                .sum::<usize>()
                > room
            {
                loads.push(self.load(visits, Some(folder.into())));
            }
        }
        if self.is_whole() {
            loads.extend(self.scoped_loads_beyond(budget, room));
        }
        loads
    }

    fn scoped_loads_beyond(&self, budget: Budget, room: usize) -> Vec<Load> {
        let cost = |visit: &Visit| budget.cost(visit.size());
        let of_all_rules: usize = self
            .visits
            .iter()
            .filter(|visit| visit.is_scoped())
            .map(cost)
            .sum();
        let of_folder = |(folder, _)| {
            self.unscoped_down_to(folder)
                .into_iter()
                .map(cost)
                .sum::<usize>()
        };
        if of_all_rules == 0
            || of_all_rules + self.nested().map(of_folder).max().unwrap_or(0) <= room
        {
            return Vec::new();
        }
        let weigh = |visit: &Visit| {
            if visit.is_scoped() && !self.counts(visit) {
                0
            } else {
                cost(visit)
            }
        };
        let Some(weights) = Weights::new(self, weigh) else {
            return Vec::new();
        };
        if weights.stay_within(room) {
            return Vec::new();
        }
        let mut files = Vec::new();
        let least = room.saturating_add(1);
        weights.search(&self.loader.cwd, least, |file| {
            if !file.rules.is_empty() {
                files.push(file);
            }
            least
        });
        files.sort_by_key(|file| Reverse(file.weight));
        let mut loads = Vec::new();
        for file in files.into_iter().take(MOST_FOLDERS_REPORTED) {
            let visits = self
                .unscoped_down_to(paths::parent(&file.path))
                .into_iter()
                .chain(file.rules);
            loads.push(self.load(visits, Some(file.path)));
        }
        loads
    }

    fn unscoped_down_to(&self, folder: &Path) -> Vec<&Visit> {
        let mut visits = self.nested_down_to(folder);
        visits.retain(|visit| !visit.is_scoped());
        visits
    }

    /// Only the project's own files count, so that the result is the same for everyone.
    fn counts(&self, visit: &Visit) -> bool {
        visit.loads()
            && visit.is_of_project()
            && self.project().contains(&visit.path)
            && !self.is_foreign(&visit.real)
    }

    fn load<'a>(
        &'a self,
        added: impl IntoIterator<Item = &'a Visit>,
        place: Option<PathBuf>,
    ) -> Load {
        let mut seen = FxHashSet::default();
        let visits = self
            .launch()
            .iter()
            .chain(added)
            .filter(|it| self.counts(it) && seen.insert(it.reported_path()));
        Load {
            files: visits
                .map(|visit| (visit.real.clone(), visit.size()))
                .collect(),
            place,
        }
    }

    /// One for the root, and one for each folder with instructions.
    pub fn totals(&self) -> Vec<FolderTotal<'_>> {
        let launched: FxHashSet<_> = self
            .launch()
            .iter()
            .filter(|it| it.loads())
            .map(Visit::reported_path)
            .collect();
        let launch: Size = self.launch().iter().map(Visit::size).sum();
        let offered = self
            .offers()
            .iter()
            .filter(|offer| offer.is_offered() && offer.plugin.is_none());
        let with_skills: FxHashSet<&Path> = offered
            .map(|offer| paths::parent(&offer.claude_folder))
            .collect();
        let adding = self
            .nested()
            .filter(|(it, visits)| visits.iter().any(Visit::loads) || with_skills.contains(it));
        let folders: Vec<&Path> = adding.map(|(folder, _)| folder).collect();
        let total = |folder| {
            let mut visits = self.unscoped_down_to(folder);
            visits.retain(|visit| visit.loads() && !launched.contains(visit.reported_path()));
            let files = launched.len() + visits.len();
            FolderTotal {
                folder,
                files,
                size: launch + visits.into_iter().map(Visit::size).sum(),
            }
        };
        [&*self.loader.cwd]
            .into_par_iter()
            .chain(folders)
            .map(total)
            .collect()
    }
}

/// Loads that share a file beyond the launch have one cause. Their order is kept.
fn by_cause(loads: Vec<Load>, launch: &Load) -> Vec<Vec<Load>> {
    let mut causes: Vec<Vec<Load>> = Vec::new();
    let mut cause_of = FxHashMap::<Arc<Path>, usize>::default();
    for load in loads {
        let added = &load.files[launch.files.len()..];
        if let Some(&known) = added.iter().find_map(|(file, _)| cause_of.get(file)) {
            causes[known].push(load);
            continue;
        }
        cause_of.extend(added.iter().map(|(file, _)| (file.clone(), causes.len())));
        causes.push(vec![load]);
    }
    causes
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
