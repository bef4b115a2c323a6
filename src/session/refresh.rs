//! The background thread: it brings indexes, whole models, diagnostics and watches up to date, then sleeps.

use std::collections::{BTreeMap, BTreeSet};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use rustc_hash::FxHashSet;

use super::{Buffer, Notice, Session, State, Work, publish};
use crate::checks::{self, Report};
use crate::loader::model::Model;
use crate::workspace::index::Index;
use crate::workspace::paths::Key;
use crate::workspace::project::{self, Project};
use crate::workspace::tree::Tree;
use crate::workspace::walk::{self, Progress, Renewal, Walk};
use crate::workspace::watch::{Event, Watcher};
use crate::workspace::{git, paths};

/// A refresh starts after this long without a change, or at the latest so long after the first.
const QUIET: Duration = Duration::from_millis(30);
const LATEST: Duration = Duration::from_millis(400);
/// With more folders unwatched than this, a look at them is too slow to wait for, and is taken at most once a second.
const FEW_UNWATCHED: usize = 2000;
const BETWEEN_LOOKS: Duration = Duration::from_secs(1);
/// Folders get their watches level by level, down to this one.
const DEEPEST_SORTED: usize = 8;

pub(super) fn spawn(session: Arc<Session>) {
    std::thread::spawn(move || {
        let observer = session.clone();
        let watcher = Watcher::new(move |event| observer.observe(event));
        let (projects, unverified, cancelled) = Default::default();
        let mut refresher = Refresher {
            session: &session,
            watcher,
            projects,
            unverified,
            cancelled,
            watched_extent: 0,
            last_look: None,
        };
        loop {
            let (work, clock) = refresher.next_work();
            // A panic costs this refresh. The next one starts from nothing.
            if catch_unwind(AssertUnwindSafe(|| refresher.refresh(&work, clock))).is_err() {
                refresher.projects.clear();
                session.update(|state| state.refreshed = clock);
            }
        }
    });
}

struct Refresher<'a> {
    session: &'a Session,
    watcher: Watcher,
    projects: BTreeMap<PathBuf, Known>,
    /// Folders that may have changed between our look at them and the start of their watch.
    unverified: FxHashSet<Key>,
    /// Roots whose walk the user has cancelled. It is tried again when a file there is saved.
    cancelled: BTreeSet<PathBuf>,
    watched_extent: usize,
    last_look: Option<Instant>,
}

struct Known {
    index: Arc<Index>,
    /// The ignore rules from outside the tree that the index was built with.
    outer_ignores: Vec<String>,
    whole: Arc<Model>,
    /// Only those with diagnostics.
    reports: BTreeMap<PathBuf, Report>,
}

/// The session at the start of a refresh.
struct Snapshot {
    tree: Tree,
    buffers: BTreeMap<PathBuf, Buffer>,
    /// Each buffer's root.
    homes: BTreeMap<PathBuf, PathBuf>,
    roots: BTreeSet<PathBuf>,
    unmodelled: BTreeSet<PathBuf>,
}

impl Refresher<'_> {
    fn next_work(&self) -> (Work, u64) {
        let mut state = self.session.state.lock();
        loop {
            match state.work.take_if(|work| work.last.elapsed() >= QUIET || work.first.elapsed() >= LATEST) {
                Some(work) => return (work, state.clock),
                None if state.work.is_some() => drop(self.session.changed.wait_for(&mut state, QUIET)),
                None => self.session.changed.wait(&mut state),
            }
        }
    }

    fn refresh(&mut self, work: &Work, clock: u64) {
        let session = self.session;
        let changed = || work.events.iter().filter_map(Event::path);
        self.watcher.forget(work.events.iter().filter(|it| matches!(it, Event::Entry(_))).filter_map(Event::path));
        self.cancelled.retain(|root| !(work.is_in_use && changed().any(|path| paths::contains(root, path))));
        let is_due =
            session.state.lock().awaits_unwatched || self.last_look.is_none_or(|last| last.elapsed() > BETWEEN_LOOKS);
        let looks = work.is_in_use && self.watcher.has_gaps && is_due;
        self.last_look = if looks { Some(Instant::now()) } else { self.last_look };
        let (unverified, has_overflowed) =
            (std::mem::take(&mut self.unverified), work.events.contains(&Event::Overflow));
        let is_doubtful = |folder: &Path| {
            has_overflowed || unverified.contains(folder.as_os_str()) || (looks && !self.watcher.covers(folder))
        };
        let has_doubts = has_overflowed || looks || !unverified.is_empty();

        let disk = session.state.lock().tree.disk.clone();
        let is_disk_stale = changed().any(|path| disk.depends_on(path) || paths::name(path) == git::IGNORE_FILE)
            || (has_doubts && disk.has_changed(is_doubtful));
        let renewed = is_disk_stale.then(|| Arc::new(disk.renewed()));
        drop(disk);
        let now = {
            let mut state = session.state.lock();
            renewed.into_iter().for_each(|disk| state.tree = state.tree_over(disk));
            self.snapshot(&state)
        };
        let suspects = |root: &Path, index: &Index| {
            let each =
                |it: &Arc<crate::workspace::index::Folder>| has_doubts && is_doubtful(&paths::join(root, &it.path));
            let mut suspects: Vec<bool> = index.folders.iter().map(each).collect();
            let folders = changed().flat_map(|path| [path, paths::parent(path)]);
            folders.filter_map(|folder| index.find(&paths::below(root, folder)?)).for_each(|id| suspects[id] = true);
            suspects
        };
        let suspects: BTreeMap<_, _> =
            self.projects.iter().map(|(root, it)| (root.clone(), suspects(root, &it.index))).collect();

        let count = self.projects.len();
        self.projects.retain(|root, _| now.roots.contains(root));
        let mut is_rebuilt = self.projects.len() < count;
        for root in now.roots.iter().filter(|root| !self.cancelled.contains(*root)).cloned().collect::<Vec<_>>() {
            is_rebuilt |= self.refresh_project(
                &root,
                &now,
                suspects.get(&root).map_or(&[], Vec::as_slice),
                is_disk_stale,
                work.has_edits,
            );
        }
        let is_news = is_rebuilt || is_disk_stale || work.has_edits;
        if is_news {
            self.publish(&now, &[]);
        }
        session.update(|state| {
            state.projects =
                self.projects.iter().map(|(root, it)| (root.clone(), (it.index.clone(), it.whole.clone()))).collect();
            state.refreshed = clock;
        });
        if is_news {
            (session.notify)(Notice::Refreshed);
        }
        if is_rebuilt || is_disk_stale || !work.events.is_empty() || now.tree.disk.entry_count() != self.watched_extent
        {
            self.watch(&now.tree);
        }
    }

    fn snapshot(&self, state: &State) -> Snapshot {
        let (tree, environment) = (state.tree.clone(), &self.session.environment);
        let homes: BTreeMap<_, _> =
            state.buffers.keys().map(|name| (name.clone(), self.session.root_of(state, name))).collect();
        // A stray note must not set off a walk of the folder around it, and a home folder is no project.
        let is_project = |name: &Path, root: &Path| {
            let is_claudes = name
                .strip_prefix(root)
                .is_ok_and(|it| it.iter().any(|name| walk::is_claude_name(&name.to_string_lossy())));
            tree.exists(&root.join(git::DOT_GIT)) || (is_claudes && environment.home.as_deref() != Some(root))
        };
        let of_documents = homes.iter().filter(|(name, root)| is_project(name, root)).map(|(_, root)| root.clone());
        let of_folders = state
            .folders
            .iter()
            .filter(|it| tree.folder(it).is_some())
            .map(|it| project::root_of(&tree, it, &state.folders));
        let roots = of_folders.chain(of_documents).filter(|root| !environment.is_personal(&tree, root)).collect();
        Snapshot { tree, buffers: state.buffers.clone(), homes, roots, unmodelled: state.unmodelled.clone() }
    }

    /// Returns whether it has a new whole model.
    fn refresh_project(
        &mut self,
        root: &Path,
        now: &Snapshot,
        suspects: &[bool],
        is_disk_stale: bool,
        has_edits: bool,
    ) -> bool {
        let project = Project::open(root, now.tree.clone(), self.session.environment.clone());
        let outer_ignores = project.outer_ignore_texts();
        let old = self
            .projects
            .get(root)
            .filter(|known| known.outer_ignores == outer_ignores)
            .map(|known| known.index.clone());
        let index = match &old {
            Some(old) if !suspects.contains(&true) => old.clone(),
            Some(previous) => Arc::new(
                Walk::new(&project).renewing(Renewal { previous, suspects, progress: &Progress::default() }).run(),
            ),
            None => match self.first_index(&project, now) {
                Some(index) => Arc::new(index),
                None => return false,
            },
        };
        let has_same_files = old.as_ref().is_some_and(|old| Arc::ptr_eq(old, &index) || index.take_answers_from(old));
        let project = project.with_index(Some(index.clone()));
        if let Some(known) = self.projects.get_mut(root).filter(|_| has_same_files && !is_disk_stale) {
            known.index = index.clone();
            if !has_edits || known.follow_edit(&project, &now.unmodelled).is_some() {
                return false;
            }
        }
        let whole = Arc::new(Model::whole(project));
        let reports = checks::check_all(&whole, |path| whole.project().contains(path)).into_iter();
        let reports = reports.filter(|it| !it.diagnostics.is_empty()).map(|it| (it.path.clone(), it)).collect();
        self.projects.insert(root.to_path_buf(), Known { index, outer_ignores, whole, reports });
        let is_modelled = |state: &State, name: &PathBuf| {
            let is_same = state.buffers.get(name).map(|it| it.edited) == now.buffers.get(name).map(|it| it.edited);
            is_same && now.unmodelled.contains(name) && now.roots.last().is_some_and(|last| last == root)
        };
        self.session.update(|state| {
            state.unmodelled = state.unmodelled.iter().filter(|name| !is_modelled(state, name)).cloned().collect()
        });
        true
    }

    /// Publishes what needs no index, then walks.
    fn first_index(&mut self, project: &Project, now: &Snapshot) -> Option<Index> {
        if !self.projects.contains_key(&*project.root) {
            self.publish(
                now,
                &checks::check_all(&Model::around(project.clone(), [], None), |path| project.contains(path)),
            );
        }
        let progress = Arc::new(Progress::default());
        (self.session.notify)(Notice::Indexing(progress.clone()));
        let index = Walk::new(project)
            .renewing(Renewal { previous: &Index::default(), suspects: &[], progress: &progress })
            .run();
        progress.is_done.store(true, Ordering::Relaxed);
        if progress.is_cancelled.load(Ordering::Relaxed) {
            self.cancelled.insert(project.root.to_path_buf());
            self.projects.remove(&*project.root);
            return None;
        }
        Some(index)
    }

    fn publish(&self, now: &Snapshot, early: &[Report]) {
        let session = self.session;
        let mut open = Vec::new();
        for (name, buffer) in &now.buffers {
            let known = self.projects.get(&now.homes[name]);
            let (index, whole) = known.map(|it| (it.index.clone(), it.whole.clone())).unzip();
            let project =
                Project::open(&now.homes[name], now.tree.clone(), session.environment.clone()).with_index(index);
            let is_fresh = whole.as_ref().is_some_and(|it| it.project().tree.has_same_text(&now.tree));
            open.push(match whole {
                Some(whole) if is_fresh && whole.kind(&now.tree.real(name)).is_some() => {
                    publish::report_for(&whole, name, buffer)
                }
                whole => publish::report_for(&Model::around(project, [name.as_path()], whole), name, buffer),
            });
        }
        let mut state = session.state.lock();
        let closed = self
            .projects
            .values()
            .flat_map(|known| known.reports.values())
            .chain(early.iter().filter(|it| !it.diagnostics.is_empty()));
        let closed = closed.map(|report| Report { path: state.spelling_of(&report.path), ..report.clone() });
        let reports = closed.chain(open).map(|report| (report.path.clone(), report)).collect();
        state.publish_all(reports, &now.buffers, &session.notify);
    }

    /// The folders that the models have looked into come first, then those of the indexes, from the top.
    fn watch(&mut self, tree: &Tree) {
        let mut consulted: Vec<Arc<Path>> = tree.disk.consulted_folders().into_iter().map(|it| it.0).collect();
        consulted.sort_unstable_by(|one, other| one.as_os_str().cmp(other.as_os_str()));
        consulted.sort_by_cached_key(|folder| folder.components().count());
        self.watched_extent = tree.disk.entry_count();
        let all =
            || self.projects.iter().flat_map(|(root, it)| it.index.folders.iter().map(move |it| (root, &it.path)));
        let at_depth = |depth| all().filter(move |(_, path)| path.matches('/').count().min(DEEPEST_SORTED) == depth);
        let indexed = (0..=DEEPEST_SORTED).flat_map(at_depth).map(|(root, path)| paths::join(root, path).into());
        let roots: Vec<&Path> = self.projects.keys().map(PathBuf::as_path).collect();
        self.unverified = self.watcher.watch_only(&roots, consulted.into_iter().chain(indexed));
        let awaits_unwatched = self.watcher.has_gaps && all().count() < self.watcher.count() + FEW_UNWATCHED;
        self.session.update(|state| {
            state.awaits_unwatched = awaits_unwatched;
            if !self.unverified.is_empty() {
                state.work();
            }
        });
    }
}

impl Known {
    /// Checks only what the edits since the whole model reach, if that is less than all.
    fn follow_edit(&mut self, project: &Project, unmodelled: &BTreeSet<PathBuf>) -> Option<()> {
        let (tree, before) = (&project.tree, &self.whole.project().tree);
        let mut reaches = Vec::new();
        for name in unmodelled {
            let (real, new) = (tree.real(name), tree.source(name)?);
            let is_same = before.source(&real).is_some_and(|old| old.text == new.text);
            reaches.push((is_same, self.whole.reach_of_edit(&real, &new).or(is_same.then(Vec::new))?));
        }
        // The whole model cannot tell what two edited files do to each other.
        (reaches.iter().filter(|(is_same, reach)| !is_same && !reach.is_empty()).count() <= 1).then_some(())?;
        let reached: BTreeSet<PathBuf> =
            reaches.into_iter().flat_map(|(_, reach)| reach).filter(|it| project.contains(it)).collect();
        let model = Model::around(project.clone(), reached.iter().map(PathBuf::as_path), Some(self.whole.clone()));
        for path in reached {
            match checks::check(&model, &path).filter(|report| !report.diagnostics.is_empty()) {
                Some(report) => self.reports.insert(path, report),
                None => self.reports.remove(&path),
            };
        }
        Some(())
    }
}
