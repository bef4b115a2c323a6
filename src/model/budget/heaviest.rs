//! For each folder of the index, the file whose reading loads the most.
//!
//! Matching every rule against every file would take rules times files. Here rules go through the folders in groups,
//! and a group remembers what each class of names does in each of its states, so the cost is about one look at each name.
//! With plain matching, `context --summary` takes 1.4 times as long on 100,000 files and 50 rules, 3.7 times with 500
//! rules, and 1.3 to 1.4 times in real projects with about 100.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use rustc_hash::{FxHashMap, FxHashSet};

use crate::files::paths;
use crate::glob::MatchState;
use crate::glob::name_classes::{NameClass, NameClasses};
use crate::model::{Model, PatternSearch, Visit, When};
use crate::project::Index;

/// A larger group has more states, and each costs more to work out. With smaller ones a folder takes more lookups.
const RULES_PER_GROUP: usize = 32;

/// What a read can add to the launch, each visit with a weight.
pub(super) struct Weights<'a> {
    root: &'a Path,
    index: &'a Index,
    /// For each folder of the index, what nested folders add for any file in it.
    unscoped: Vec<usize>,
    /// Sorted by the folder at which they start.
    rules: Vec<ScopedRule<'a>>,
    /// The folders and names of the files that load on a read. Reading one of them does not load it as well.
    instruction_files: FxHashSet<(usize, &'a str)>,
}

struct ScopedRule<'a> {
    visit: &'a Visit,
    search: PatternSearch<'a>,
    start_folder: usize,
    start_state: MatchState,
    weight: usize,
}

pub(super) struct HeaviestFile<'a> {
    pub path: PathBuf,
    /// Beyond the launch.
    pub weight: usize,
    /// The scoped rules that match it.
    pub rules: Vec<&'a Visit>,
}

impl<'a> Weights<'a> {
    /// The model must be whole. `None` if it has no index.
    pub fn new(model: &'a Model, weigh: impl Fn(&Visit) -> usize) -> Option<Weights<'a>> {
        let project = model.project();
        let index = model.project().index()?;
        let id_of = |folder: &Path| index.find(&paths::below(&project.root, folder)?);
        let launched: FxHashSet<_> = model
            .launch()
            .iter()
            .filter(|it| it.loads())
            .map(Visit::reported_path)
            .collect();
        let mut unscoped = vec![0; index.folders.len()];
        let mut rules = Vec::new();
        let mut instruction_files = FxHashSet::default();
        for visit in model
            .nested()
            .flat_map(|(_, visits)| visits)
            .chain(model.scoped())
        {
            if !visit.loads() || launched.contains(visit.reported_path()) {
                continue;
            }
            instruction_files
                .extend(id_of(paths::parent(&visit.real)).map(|id| (id, paths::name(&visit.real))));
            let weight = weigh(visit);
            if weight == 0 {
                continue;
            }
            if !visit.is_scoped() {
                let Some(id) = visit.folder.as_deref().and_then(id_of) else {
                    continue;
                };
                unscoped[index.subtree(id)]
                    .iter_mut()
                    .for_each(|sum| *sum += weight);
            } else if let Some(search) = PatternSearch::for_delivery(project, &When::of(visit))
                && let Some((start_folder, start_state)) = search.start.clone()
            {
                rules.push(ScopedRule {
                    visit,
                    search,
                    start_folder,
                    start_state,
                    weight,
                });
            }
        }
        rules.sort_by_key(|rule| rule.start_folder);
        Some(Weights {
            root: &project.root,
            index,
            unscoped,
            rules,
            instruction_files,
        })
    }

    /// Adds the tokens of the skills that nested folders offer.
    fn add_nested_listings(&mut self, model: &Model) {
        let offered = model
            .offers()
            .iter()
            .filter(|offer| offer.is_offered() && offer.plugin.is_none());
        let folders: BTreeSet<&Path> = offered
            .map(|offer| paths::parent(&offer.claude_folder))
            .collect();
        let mut listings = vec![0; self.unscoped.len()];
        // A folder's listing has those of the folders above it, which come before it.
        for folder in folders {
            let Some(id) = paths::below(self.root, folder).and_then(|it| self.index.find(&it))
            else {
                continue;
            };
            listings[self.index.subtree(id)].fill(
                model
                    .loader
                    .listing_below(model.offers(), folder)
                    .size()
                    .tokens,
            );
        }
        self.unscoped
            .iter_mut()
            .zip(listings)
            .for_each(|(sum, listing)| *sum += listing);
    }

    /// Whether the index alone shows that no file weighs more. Most projects are cleared before any name is matched.
    pub fn stay_within(&self, most: usize) -> bool {
        let all_rules: usize = self.rules.iter().map(|rule| rule.weight).sum();
        if self
            .unscoped
            .iter()
            .all(|weight| weight + all_rules <= most)
        {
            return true;
        }
        let mut upper_bounds = self.unscoped.clone();
        for rule in &self.rules {
            for id in rule.search.stretches().into_iter().flatten() {
                upper_bounds[id] += rule.weight;
                if upper_bounds[id] > most {
                    return false;
                }
            }
        }
        upper_bounds.iter().all(|&weight| weight <= most)
    }

    /// The first of the heaviest files of each folder in and below `top`, where it weighs `least` or more.
    /// `found` returns the least weight that is wanted from then on.
    pub fn search(
        &self,
        top: &Path,
        mut least: usize,
        mut found: impl FnMut(HeaviestFile<'a>) -> usize,
    ) {
        let top = if paths::contains(top, self.root) {
            self.root
        } else {
            top
        };
        let Some(top) = paths::below(self.root, top).and_then(|it| self.index.find(&it)) else {
            return;
        };
        let wanted = self.index.subtree(top);
        let mut walk = RuleWalk::new(&self.rules);
        for (id, folder) in self.index.folders[..wanted.end].iter().enumerate() {
            walk.enter(self.index, id);
            if !wanted.contains(&id) || self.unscoped[id] + walk.upper_bound() < least {
                continue;
            }
            let names = || {
                folder
                    .files()
                    .filter(|name| !self.instruction_files.contains(&(id, *name)))
            };
            // Of files that weigh the same, one that people work on is the better example.
            let is_claudes = |name: &&str| folder.claude_names().any(|it| it == *name);
            let names = names()
                .filter(|name| !is_claudes(name))
                .chain(names().filter(is_claudes));
            let Some((name, scoped)) = walk.heaviest(names) else {
                continue;
            };
            let weight = self.unscoped[id] + scoped;
            if weight >= least {
                let path = paths::join(self.root, &folder.path_of(name));
                least = found(HeaviestFile {
                    path,
                    weight,
                    rules: walk.matching(name),
                });
            }
        }
    }
}

/// All rules on their way through the folders, in the order of the index.
struct RuleWalk<'w, 'a> {
    names: NameClasses<'w>,
    groups: Vec<Group<'w, 'a>>,
    /// So many groups have come to the folder at which they start.
    started: usize,
    /// The folders from the root to the present one, each with the groups that can still match and their states.
    open: Vec<(usize, Vec<(usize, StateId)>)>,
}

impl<'w, 'a> RuleWalk<'w, 'a> {
    fn new(rules: &'w [ScopedRule<'a>]) -> RuleWalk<'w, 'a> {
        let by_start = rules.chunk_by(|one, other| one.start_folder == other.start_folder);
        let groups = by_start
            .flat_map(|rules| rules.chunks(RULES_PER_GROUP))
            .map(Group::new)
            .collect();
        let names = NameClasses::new(rules.iter().map(|rule| &rule.search.matcher));
        RuleWalk {
            names,
            groups,
            started: 0,
            open: Vec::new(),
        }
    }

    fn enter(&mut self, index: &Index, id: usize) {
        self.open.truncate(
            self.open
                .partition_point(|(above, _)| index.subtree(*above).contains(&id)),
        );
        let name = index.folders[id].name();
        let class = self.names.class_of(name);
        let mut live = Vec::new();
        for &(group, state) in live_groups(&self.open) {
            live.extend(
                self.groups[group]
                    .enter(state, class, name)
                    .map(|next| (group, next)),
            );
        }
        while let Some(group) = self.groups.get_mut(self.started)
            && group.rules[0].start_folder == id
        {
            live.extend(group.start().map(|state| (self.started, state)));
            self.started += 1;
        }
        self.open.push((id, live));
    }

    fn upper_bound(&self) -> usize {
        live_groups(&self.open)
            .iter()
            .map(|&(group, state)| self.groups[group].states[state].upper_bound)
            .sum()
    }

    fn heaviest<'n>(&mut self, names: impl Iterator<Item = &'n str>) -> Option<(&'n str, usize)> {
        let upper_bound = self.upper_bound();
        let mut seen = FxHashSet::default();
        let mut heaviest: Option<(&str, usize)> = None;
        for name in names {
            let class = self.names.class_of(name);
            if !seen.insert(class) {
                continue;
            }
            let mut weight = 0;
            for &(group, state) in live_groups(&self.open) {
                weight += self.groups[group].read(state, class, name).weight;
            }
            if heaviest.is_none_or(|(_, most)| weight > most) {
                heaviest = Some((name, weight));
            }
            if weight == upper_bound {
                break;
            }
        }
        heaviest
    }

    fn matching(&mut self, name: &str) -> Vec<&'a Visit> {
        let class = self.names.class_of(name);
        let mut visits = Vec::new();
        for &(group, state) in live_groups(&self.open) {
            visits.extend(&self.groups[group].read(state, class, name).visits);
        }
        visits
    }
}

fn live_groups(open: &[(usize, Vec<(usize, StateId)>)]) -> &[(usize, StateId)] {
    open.last().map_or(&[], |(_, live)| live.as_slice())
}

type StateId = usize;

/// Rules that start at one folder, as an automaton that is built as far as the walk needs it.
struct Group<'w, 'a> {
    rules: &'w [ScopedRule<'a>],
    states: Vec<GroupState>,
    ids: FxHashMap<Vec<MatchState>, StateId>,
    /// `None` where no rule of the group can match any more.
    entered: FxHashMap<(StateId, NameClass), Option<StateId>>,
    matches: FxHashMap<(StateId, NameClass), Matches<'a>>,
}

struct GroupState {
    of_rules: Vec<MatchState>,
    /// The weight of the rules that can match a file directly in the folder.
    upper_bound: usize,
}

#[derive(Default)]
struct Matches<'a> {
    visits: Vec<&'a Visit>,
    weight: usize,
}

impl<'w, 'a> Group<'w, 'a> {
    fn new(rules: &'w [ScopedRule<'a>]) -> Group<'w, 'a> {
        let (states, ids, entered, matches) = Default::default();
        Group {
            rules,
            states,
            ids,
            entered,
            matches,
        }
    }

    fn start(&mut self) -> Option<StateId> {
        self.id_of(
            self.rules
                .iter()
                .map(|rule| rule.start_state.clone())
                .collect(),
        )
    }

    fn enter(&mut self, state: StateId, class: NameClass, folder: &str) -> Option<StateId> {
        if let Some(&known) = self.entered.get(&(state, class)) {
            return known;
        }
        let pairs = self.rules.iter().zip(&self.states[state].of_rules);
        let next = self.id_of(
            pairs
                .map(|(rule, own)| rule.search.matcher.enter(own, folder))
                .collect(),
        );
        self.entered.insert((state, class), next);
        next
    }

    fn read(&mut self, state: StateId, class: NameClass, file: &str) -> &Matches<'a> {
        self.matches.entry((state, class)).or_insert_with(|| {
            let mut matches = Matches::default();
            for (rule, own) in self.rules.iter().zip(&self.states[state].of_rules) {
                if rule.search.matcher.matches_file(own, file) {
                    matches.visits.push(rule.visit);
                    matches.weight += rule.weight;
                }
            }
            matches
        })
    }

    fn id_of(&mut self, of_rules: Vec<MatchState>) -> Option<StateId> {
        if of_rules.iter().all(MatchState::is_dead) {
            return None;
        }
        if let Some(&id) = self.ids.get(&of_rules) {
            return Some(id);
        }
        let may_match = self
            .rules
            .iter()
            .zip(&of_rules)
            .filter(|(rule, own)| rule.search.matcher.may_match_here(own));
        let upper_bound = may_match.map(|(rule, _)| rule.weight).sum();
        self.ids.insert(of_rules.clone(), self.states.len());
        self.states.push(GroupState {
            of_rules,
            upper_bound,
        });
        Some(self.states.len() - 1)
    }
}

impl Model {
    /// The file below the working directory for which the most tokens load. The model must be whole.
    pub fn worst_file(&self) -> Option<PathBuf> {
        let mut worst = None;
        let mut weights = Weights::new(self, |visit| visit.size().tokens)?;
        weights.add_nested_listings(self);
        weights.search(&self.loader.cwd, 0, |file| {
            worst = Some(file.path);
            file.weight + 1
        });
        worst
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::sample::select;

    use super::*;
    use crate::fixture::{Fixture, seeded};

    const FOLDERS: [&str; 5] = ["src", "API", "db", "문서", "a.ts.d"];
    const FILES: [&str; 7] = [
        "a.ts",
        "B.TS",
        "a.test.ts",
        "test_a.py",
        "Makefile",
        "가.md",
        "CLAUDE.md",
    ];
    const PARTS: [&str; 14] = [
        "src",
        "api",
        "db",
        "문서",
        "**",
        "*",
        "*.ts",
        "*.test.ts",
        "test_*",
        "makefile",
        "?.ts",
        "*가.md",
        "[ab].*",
        "*.d",
    ];

    fn path() -> impl Strategy<Value = String> {
        let folders = prop::collection::vec(select(&FOLDERS[..]), 0..4);
        (folders, select(&FILES[..]))
            .prop_map(|(folders, file)| [folders, vec![file]].concat().join("/"))
    }

    fn pattern() -> impl Strategy<Value = String> {
        let parts = prop::collection::vec(select(&PARTS[..]), 1..4);
        (select(&["", "", "", "/", "!"][..]), parts)
            .prop_map(|(start, parts)| format!("{start}{}", parts.join("/")))
    }

    proptest! {
            #![proptest_config(seeded(40))]

            #[test]
            fn no_file_loads_more_than_the_worst(
                files in prop::collection::vec(path(), 1..25),
                rules in prop::collection::vec(
                    (select(&["", "", "", "src/"][..]), prop::collection::vec(pattern(), 1..3), 1..30_usize),
                    0..70,
                ),
            ) {
                let mut text: String = files.iter().map(|file| format!("//- {file}\nSome text.\n")).collect();
                for (number, (folder, patterns, words)) in rules.iter().enumerate() {
                    let body = "word ".repeat(*words);
                    text += &format!("//- {folder}.claude/rules/r{number}.md\n---\npaths: {patterns:?}\n---\n{body}\n");
                }
                let fixture = Fixture::new(&format!("{text}//- other\n"));
                let model = &fixture.model;
    let root = &fixture.model.project().root;
                let tokens = |file: &Path| -> usize {
                    let visits = model.loader.on_read(file);
                    visits.iter().filter(|visit| visit.applies_to(file)).map(|visit| visit.size().tokens).sum()
                };
                let sources = files.iter().filter(|file| !file.ends_with("CLAUDE.md"));
                let most = sources.map(|file| tokens(&paths::join(root, file))).max().unwrap_or(0);
                let mut found = Vec::new();
                Weights::new(model, |visit| visit.size().tokens).unwrap().search(root, 0, |file| {
                    found.push(file);
                    0
                });
                for file in &found {
                    prop_assert_eq!(file.weight, tokens(&file.path), "{:?}", file.path);
                }
                prop_assert!(tokens(&model.worst_file().unwrap()) >= most);
            }
        }
}
