//! The model: what reaches Claude in a session started at the project's root, when, through what, and why not.
//! It never guesses at what an author meant.
//!
//! A whole model takes every folder with instructions from the index. A model around some files takes only the
//! folders that lead to them, which is all that an edit or a hover needs, and asks the last whole one about the rest.

pub mod budget;
pub mod delivery;
pub mod document;
pub mod earlier;
pub mod effect;
pub mod instructions;
pub mod matching;
pub mod offers;
pub mod plugins;
mod prose_edits;
pub mod references;

pub use self::delivery::{Delivery, When};
pub use self::document::Document;
pub use self::document::kind::DocumentKind;
pub use self::document::placement::Placement;
pub use self::instructions::targets::Target;
pub use self::instructions::visit::{EntryPoint, Scope, Skip, Visit};
pub use self::instructions::{Launch, Loader};
pub use self::matching::PatternSearch;
pub use self::offers::{Absence, Offer, OfferKind};
pub use self::references::resolve::{Resolution, Resolver};

use std::any::{Any, TypeId};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use dashmap::DashMap;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use self::budget::Overrun;
use self::instructions::by_file::VisitsByFile;
use self::offers::Offers;
use crate::files::paths::{self, Key};
use crate::project::{Index, Project};
use crate::release::{AGENTS_MD, CLAUDE_MD, DOT_CLAUDE, LOCAL_MD, PLUGIN_FOLDER};

/// A file that more folders import than this is modelled through the first ones.
const MOST_FOLDERS_PER_FILE: usize = 16;

pub struct Model {
    pub loader: Loader,
    /// Those of the launch, then the scoped rules of the root and above, then each nested folder's.
    pub visits: Vec<Visit>,
    scoped: Range<usize>,
    /// The nested folders, sorted.
    folders: Vec<Key>,
    by_folder: FxHashMap<Key, Range<usize>>,
    pub by_file: VisitsByFile,
    reach: ModelReach,
    offers: Offers,
    overruns: OnceLock<Vec<Overrun>>,
    memos: DashMap<(TypeId, PathBuf), Arc<dyn Any + Send + Sync>>,
}

enum ModelReach {
    Whole,
    Part(Option<Arc<Model>>),
}

impl Model {
    /// The project must have its index.
    pub fn whole(project: Project) -> Model {
        Model::whole_with(project, &[])
    }

    /// With the folders that lead to `files` too, which the index lacks in a nested checkout or an ignored folder.
    pub fn whole_with(project: Project, files: &[&Path]) -> Model {
        let mut folders = folders_with_instructions(&project);
        folders.extend(folders_above(&project, files));
        let model = Model::build(project, folders, ModelReach::Whole);
        model.work_ahead();
        model.read_offers_ahead();
        model
    }

    /// For a session that starts in `cwd`. It is exact for `file`, and whole if the project has its index.
    pub fn started_in(project: Project, cwd: &Path, file: &Path) -> Model {
        let mut folders = folders_with_instructions(&project);
        folders.extend(folders_above(&project, &[file]));
        let reach = if project.index().is_some() {
            ModelReach::Whole
        } else {
            ModelReach::Part(None)
        };
        let launch = Launch::by_user(&project, cwd);
        let loader = Loader::start(project, &launch);
        folders.retain(|folder| paths::contains(&loader.cwd, folder));
        let scoped = loader.on_read_in(&loader.cwd);
        Model::assemble(loader, scoped, folders, reach)
    }

    /// A model that is exact for `files`. `None` if this one is, being whole.
    pub fn moved_to<'a>(&self, files: impl IntoIterator<Item = &'a Path>) -> Option<Model> {
        let ModelReach::Part(whole) = &self.reach else {
            return None;
        };
        Some(Model::around(self.project().clone(), files, whole.clone()))
    }

    /// Exact for `files`, which are named as the user opened them.
    pub fn around<'a>(
        project: Project,
        files: impl IntoIterator<Item = &'a Path>,
        whole: Option<Arc<Model>>,
    ) -> Model {
        let mut folders = FxHashSet::default();
        for file in files {
            let real = project.tree.real(file);
            let mut known: Vec<&Visit> = whole
                .iter()
                .flat_map(|whole| whole.visits_of(&real))
                .collect();
            known.sort_by_key(|visit| !visit.loads());
            let loaded_from = known
                .iter()
                .filter_map(|visit| visit.folder.as_deref())
                .take(MOST_FOLDERS_PER_FILE);
            for start in loaded_from.chain([
                paths::parent(&real),
                &project.tree.real(paths::parent(file)),
            ]) {
                for folder in start
                    .ancestors()
                    .take_while(|folder| project.contains(folder))
                {
                    if !folders.insert(folder.to_path_buf()) {
                        break;
                    }
                }
            }
        }
        Model::build(
            project,
            folders.into_iter().collect(),
            ModelReach::Part(whole),
        )
    }

    fn build(project: Project, folders: Vec<PathBuf>, reach: ModelReach) -> Model {
        let known = if let ModelReach::Part(Some(whole)) = &reach {
            whole.start_again(&project)
        } else {
            None
        };
        let (loader, scoped) = known.unwrap_or_else(|| {
            let loader = Loader::start(project, &Launch::default());
            let scoped = loader.on_read_in(&loader.cwd);
            (loader, scoped)
        });
        Model::assemble(loader, scoped, folders, reach)
    }

    fn assemble(
        loader: Loader,
        scoped: Vec<Visit>,
        mut folders: Vec<PathBuf>,
        reach: ModelReach,
    ) -> Model {
        // What a `.claude` folder holds belongs to the folder above it.
        folders.retain(|folder| **folder != *loader.cwd && paths::name(folder) != DOT_CLAUDE);
        paths::sort_distinct(&mut folders);
        let folders: Vec<Key> = folders
            .into_iter()
            .map(|folder| Key(folder.into()))
            .collect();
        let mut visits = loader.launch.clone();
        visits.extend(scoped);
        let scoped = loader.launch.len()..visits.len();
        // An edit must not queue behind a walk in the thread pool.
        let added: Vec<Vec<Visit>> = match reach {
            ModelReach::Whole => folders
                .par_iter()
                .map(|Key(folder)| loader.added_by(folder))
                .collect(),
            ModelReach::Part(_) => folders
                .iter()
                .map(|Key(folder)| loader.added_by(folder))
                .collect(),
        };
        visits.reserve_exact(added.iter().map(Vec::len).sum());
        let append = |(folder, added): (Key, Vec<Visit>)| {
            let start = visits.len();
            visits.extend(added);
            (folder, start..visits.len())
        };
        let by_folder = folders.iter().cloned().zip(added).map(append).collect();
        let by_file = VisitsByFile::new(&visits);
        let (offers, overruns, memos) = Default::default();
        Model {
            loader,
            visits,
            scoped,
            folders,
            by_folder,
            by_file,
            reach,
            offers,
            overruns,
            memos,
        }
    }

    /// What a later layer works out once from this model, by its type and a path.
    pub fn memo<T: Any + Send + Sync>(&self, path: &Path, work_out: impl FnOnce() -> T) -> Arc<T> {
        let key = (TypeId::of::<T>(), path.to_path_buf());
        let known = self.memos.get(&key).map(|it| it.clone());
        // No lock is held meanwhile, since the work may wait for the thread pool.
        let value = known.unwrap_or_else(|| Arc::new(work_out()));
        self.memos
            .entry(key)
            .or_insert(value)
            .clone()
            .downcast()
            .expect("the key has the type")
    }

    /// Checks across the project need all this, and would have one thread do it while the others wait.
    fn work_ahead(&self) {
        let sources = || self.visits.par_iter().filter_map(Visit::source);
        let index_for_rules = if self.scoped().is_empty() {
            None
        } else {
            self.project().index()
        };
        rayon::join(
            || index_for_rules.map(Index::prepare_lookups),
            || sources().for_each(|it| _ = it.markdown()),
        );
        self.overruns();
    }

    pub fn project(&self) -> &Project {
        &self.loader.project
    }

    /// The model of the whole project: this one, or the last one built. `None` until there is one.
    pub fn entire(&self) -> Option<&Model> {
        match &self.reach {
            ModelReach::Whole => Some(self),
            ModelReach::Part(whole) => self.project().index().and(whole.as_deref()),
        }
    }

    /// A whole model after changes to `files`. They may have been created, moved or ignored, and the index does not know.
    pub fn whole_after(&self, project: Project, files: &[&Path]) -> Model {
        let mut folders: Vec<PathBuf> = self
            .folders
            .iter()
            .map(|Key(folder)| folder.to_path_buf())
            .collect();
        let has_other_index = project.index().map(std::ptr::from_ref)
            != self.project().index().map(std::ptr::from_ref);
        if !self.is_whole() || has_other_index {
            folders.extend(folders_with_instructions(&project));
        }
        folders.extend(folders_above(&project, files));
        Model::build(project, folders, ModelReach::Whole)
    }

    /// The same, with the reach of this model.
    pub fn after(&self, project: Project, files: &[&Path]) -> Model {
        let ModelReach::Part(whole) = &self.reach else {
            return self.whole_after(project, files);
        };
        let folders = self.folders.iter().map(|Key(folder)| folder.to_path_buf());
        let folders = folders.chain(folders_above(&project, files)).collect();
        Model::build(project, folders, ModelReach::Part(whole.clone()))
    }

    pub fn is_whole(&self) -> bool {
        matches!(self.reach, ModelReach::Whole)
    }

    pub fn visits_of(&self, real: &Path) -> impl Iterator<Item = &Visit> + use<'_> {
        self.by_file.ids(real).map(|id| &self.visits[id])
    }

    /// The visits to a file in the whole project, the fresh ones first.
    pub fn all_visits_of<'a>(&'a self, real: &'a Path) -> impl Iterator<Item = &'a Visit> {
        let last_whole = if self.is_whole() { None } else { self.entire() };
        let is_out_of_reach = |visit: &&Visit| {
            visit
                .folder
                .as_ref()
                .is_some_and(|it| !self.by_folder.contains_key(it.as_os_str()))
        };
        let elsewhere = last_whole
            .into_iter()
            .flat_map(|whole| whole.visits_of(real))
            .filter(is_out_of_reach);
        self.visits_of(real).chain(elsewhere)
    }

    /// The visit that loads the file soonest.
    pub fn loading(&self, real: &Path) -> Option<&Visit> {
        self.visits_of(real).find(|visit| visit.loads())
    }

    pub fn launch(&self) -> &[Visit] {
        &self.loader.launch
    }

    /// The first of the project's own files to load at launch.
    pub fn first_of_project(&self) -> Option<&Visit> {
        self.launch()
            .iter()
            .find(|it| it.loads() && it.is_of_project() && self.project().contains(&it.real))
    }

    /// The scoped rules of the user, the root and the folders above it.
    pub fn scoped(&self) -> &[Visit] {
        &self.visits[self.scoped.clone()]
    }

    /// Each nested folder with what it adds, a folder before those below it.
    pub fn nested(&self) -> impl Iterator<Item = (&Path, &[Visit])> {
        self.folders
            .iter()
            .map(|folder| (&*folder.0, &self.visits[self.by_folder[folder].clone()]))
    }

    /// What `folder` and the nested folders above it add, from the top.
    pub fn nested_down_to(&self, folder: &Path) -> Vec<&Visit> {
        let above = folder
            .ancestors()
            .take_while(|it| it.as_os_str().len() > self.loader.cwd.as_os_str().len());
        let ranges: Vec<_> = above
            .filter_map(|it| self.by_folder.get(it.as_os_str()))
            .collect();
        ranges
            .into_iter()
            .rev()
            .flat_map(|range| &self.visits[range.clone()])
            .collect()
    }
}

fn folders_above(project: &Project, files: &[&Path]) -> impl Iterator<Item = PathBuf> {
    let above_files = files.iter().flat_map(|file| file.ancestors().skip(1));
    above_files
        .filter(|folder| project.contains(folder))
        .map(Path::to_path_buf)
}

fn folders_with_instructions(project: &Project) -> Vec<PathBuf> {
    let has_instructions = |name: &str| {
        [CLAUDE_MD, LOCAL_MD, AGENTS_MD, DOT_CLAUDE, PLUGIN_FOLDER]
            .iter()
            .any(|it| it.eq_ignore_ascii_case(name))
    };
    let indexed = project.index().into_iter().flat_map(|index| &index.folders);
    let with_instructions = indexed.filter(|folder| folder.claude_names().any(has_instructions));
    with_instructions
        .map(|folder| paths::join(&project.root, &folder.path))
        .collect()
}
