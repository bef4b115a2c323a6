//! An editor's session: open buffers, the projects around them, and what has been published about them.
//!
//! An edit is checked at once, against a model around its file. [`refresh`] follows up in the background.

mod publish;
mod refresh;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use parking_lot::{Condvar, Mutex};
use rustc_hash::FxHashSet;

use crate::checks::Report;
use crate::loader::model::Model;
use crate::syntax::Source;
use crate::workspace::disk::Disk;
use crate::workspace::environment::Environment;
use crate::workspace::index::Index;
use crate::workspace::project::{self, Project};
use crate::workspace::tree::Tree;
use crate::workspace::walk::Progress;
use crate::workspace::watch::Event;
use crate::workspace::{git, paths};
use publish::Published;

pub enum Notice {
    /// The report's path is the name that the editor knows. With the version, if the file is open.
    Diagnostics(Report, Option<i32>),
    Indexing(Arc<Progress>),
    /// Any answer may now be different.
    Refreshed,
}

pub struct Session {
    state: Mutex<State>,
    changed: Condvar,
    environment: Arc<Environment>,
    notify: Box<dyn Fn(Notice) + Send + Sync>,
}

#[derive(Clone)]
struct Buffer {
    source: Arc<Source>,
    version: i32,
    /// The session's clock at its last edit.
    edited: u64,
}

struct State {
    /// Counts every change.
    clock: u64,
    folders: Vec<PathBuf>,
    /// By the name that the editor gives.
    buffers: BTreeMap<PathBuf, Buffer>,
    tree: Tree,
    projects: BTreeMap<PathBuf, (Arc<Index>, Arc<Model>)>,
    /// The buffers that have been edited since the last whole models were built.
    unmodelled: BTreeSet<PathBuf>,
    /// The clock when an index last became doubtful, and when the last finished refresh began.
    doubted: u64,
    refreshed: u64,
    /// Answers should wait for a look at the folders that have no watch, because there are few.
    awaits_unwatched: bool,
    work: Option<Work>,
    published: Published,
}

/// What the next refresh has to do.
struct Work {
    first: Instant,
    last: Instant,
    events: FxHashSet<Event>,
    /// Buffers have been opened, edited or closed.
    has_edits: bool,
    /// The user has done something after which the folders with no watch should be looked at.
    is_in_use: bool,
}

impl Session {
    pub fn start(
        environment: Environment,
        folders: Vec<PathBuf>,
        notify: impl Fn(Notice) + Send + Sync + 'static,
    ) -> Arc<Session> {
        let disk =
            folders.first().or(environment.home.as_ref()).map_or_else(Disk::default, |sample| Disk::near(sample));
        let mut state = State {
            clock: 0,
            folders,
            buffers: BTreeMap::new(),
            tree: Tree::new(Arc::new(disk)),
            projects: BTreeMap::new(),
            unmodelled: BTreeSet::new(),
            doubted: 0,
            refreshed: 0,
            awaits_unwatched: false,
            work: None,
            published: Published::default(),
        };
        state.doubt();
        let (state, environment) = (Mutex::new(state), Arc::new(environment));
        let session = Arc::new(Session { state, changed: Condvar::new(), environment, notify: Box::new(notify) });
        refresh::spawn(session.clone());
        session
    }

    fn update(&self, change: impl FnOnce(&mut State)) {
        change(&mut self.state.lock());
        self.changed.notify_all();
    }

    /// Opens or edits a buffer. [`Session::check`] should follow.
    pub fn set_text(&self, name: &Path, text: String, version: i32) {
        self.update(|state| {
            state.work().has_edits = true;
            let buffer = Buffer { source: Arc::new(Source::new(text)), version, edited: state.clock };
            state.tree.lay_over(name, Some(buffer.source.clone()));
            state.unmodelled.insert(name.to_path_buf());
            if state.buffers.insert(name.to_path_buf(), buffer).is_none() {
                state.work().is_in_use = true;
                if !state.projects.contains_key(&self.root_of(state, name)) {
                    state.doubt();
                }
            }
        });
    }

    pub fn close(&self, name: &Path) {
        self.update(|state| {
            state.work().has_edits = true;
            state.buffers.remove(name);
            state.unmodelled.insert(name.to_path_buf());
            state.tree = state.tree_over(state.tree.disk.clone());
        });
    }

    pub fn change_folders(&self, added: Vec<PathBuf>, removed: &[PathBuf]) {
        self.update(|state| {
            state.folders.retain(|folder| !removed.contains(folder));
            state.folders.extend(added);
            state.doubt();
        });
    }

    /// The editor has saved a file, or says that one has changed.
    pub fn touch(&self, name: &Path) {
        let real = self.state.lock().tree.in_real_folder(name);
        self.observe(Event::Entry(real));
        self.update(|state| state.work().is_in_use = true);
    }

    fn observe(&self, event: Event) {
        let mut state = self.state.lock();
        let is_relevant = match &event {
            Event::Overflow => true,
            Event::Content(path) => state.tree.disk.depends_on(path) || paths::name(path) == git::IGNORE_FILE,
            Event::Entry(path) => {
                let is_indexed =
                    |root: &PathBuf| paths::contains(root, path) && paths::name(paths::parent(path)) != git::DOT_GIT;
                state.tree.disk.depends_on(path) || state.projects.keys().any(is_indexed)
            }
        };
        if is_relevant {
            state.doubt().events.insert(event);
            self.changed.notify_all();
        }
    }

    /// Publishes what can be said about one buffer right now.
    pub fn check(&self, name: &Path, version: i32) {
        let state = self.state.lock();
        let Some(buffer) = state.buffers.get(name).filter(|it| it.version == version).cloned() else { return };
        let (root, tree) = (self.root_of(&state, name), state.tree.clone());
        let (index, whole) = state.projects.get(&root).cloned().unzip();
        drop(state);
        let model =
            Model::around(Project::open(&root, tree, self.environment.clone()).with_index(index), [name], whole);
        let report = publish::report_for(&model, name, &buffer);
        self.state.lock().publish_draft(report, &buffer, &self.notify);
    }

    /// Answers a question about a file from the disk as it is now. Only an answer that needs the index waits for it.
    /// `ask` gets the file's real path.
    pub fn answer<T>(&self, name: &Path, ask: impl Fn(&Arc<Model>, &Path) -> T) -> T {
        self.update(|state| {
            state.work().is_in_use = true;
            if state.awaits_unwatched {
                state.doubt();
            }
        });
        let doubted = self.state.lock().doubted;
        let attempt = || {
            let model = Arc::new(self.model_around(name, doubted));
            (ask(&model, &model.project().tree.real(name)), model.project().missed_index())
        };
        let (answer, missed_index) = attempt();
        if !missed_index {
            return answer;
        }
        self.changed.wait_while(&mut self.state.lock(), |state| state.refreshed < doubted);
        attempt().0
    }

    /// It has the index only if that has been refreshed since the clock stood at `doubted`.
    fn model_around(&self, name: &Path, doubted: u64) -> Model {
        let state = self.state.lock();
        let mut tree = state.tree_over(Arc::new(state.tree.disk.fresh_view()));
        // Of two buffers for one file, positions refer to the one that is asked about.
        state.buffers.get(name).into_iter().for_each(|it| tree.lay_over(name, Some(it.source.clone())));
        let (root, edited) = (self.root_of(&state, name), state.unmodelled.clone());
        let (index, whole) = state.projects.get(&root).cloned().unzip();
        let index = index.filter(|_| state.refreshed >= doubted);
        drop(state);
        let project = Project::open(&root, tree, self.environment.clone()).with_index(index);
        let model = Model::around(project, edited.iter().map(PathBuf::as_path).chain([name]), whole);
        if model.kind(&model.project().tree.real(name)).is_none() && paths::name(name).ends_with(".md") {
            // A file elsewhere may import it, which only the whole project can tell.
            model.entire();
        }
        model
    }

    /// The user's own files go with the editor's project, or with none.
    fn root_of(&self, state: &State, name: &Path) -> PathBuf {
        let tree = &state.tree;
        let Some(personal) = self
            .environment
            .personal
            .as_ref()
            .filter(|_| self.environment.is_personal(tree, &tree.in_real_folder(name)))
        else {
            return project::root_of(tree, name, &state.folders);
        };
        let first = state.folders.iter().find(|folder| !self.environment.is_personal(tree, &tree.real(folder)));
        first
            .map_or_else(|| tree.real(&personal.config_folder), |folder| project::root_of(tree, folder, &state.folders))
    }

    /// The name under which the editor knows, or would open, a real path. `near` wins among open buffers.
    pub fn name_of(&self, real: &Path, near: &Path) -> PathBuf {
        let state = self.state.lock();
        let mut open = [near].into_iter().chain(state.buffers.keys().map(PathBuf::as_path));
        open.find(|name| state.tree.real(name) == real).map_or_else(|| state.spelling_of(real), Path::to_path_buf)
    }

    /// The same for a path that must not be taken for the file behind it, such as one that is renamed.
    pub fn spelling_of(&self, path: &Path) -> PathBuf {
        self.state.lock().spelling_of(path)
    }
}

impl State {
    fn work(&mut self) -> &mut Work {
        self.clock += 1;
        let now = Instant::now();
        let work = self.work.get_or_insert_with(|| Work {
            first: now,
            last: now,
            events: FxHashSet::default(),
            has_edits: false,
            is_in_use: false,
        });
        work.last = now;
        work
    }

    fn doubt(&mut self) -> &mut Work {
        self.doubted = self.clock + 1;
        self.work()
    }

    fn tree_over(&self, disk: Arc<Disk>) -> Tree {
        let mut buffers: Vec<_> = self.buffers.iter().collect();
        buffers.sort_by_key(|(_, buffer)| buffer.edited);
        let mut tree = Tree::new(disk);
        buffers.into_iter().for_each(|(name, buffer)| tree.lay_over(name, Some(buffer.source.clone())));
        tree
    }

    /// An editor's folder may be reached through a link.
    fn spelling_of(&self, path: &Path) -> PathBuf {
        let inside = |folder: &PathBuf| Some(folder.join(path.strip_prefix(self.tree.real(folder)).ok()?));
        self.folders.iter().find_map(inside).unwrap_or_else(|| path.to_path_buf())
    }
}
