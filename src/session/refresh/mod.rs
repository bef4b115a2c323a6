//! The background thread: it brings indexes, whole models, diagnostics and watches up to date, then sleeps.

pub mod watches;

use std::collections::{BTreeMap, BTreeSet};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::sync::mpsc::Sender;
use std::time::{Duration, Instant};

use tracing::debug;

use super::history::{self, Job};
use super::invalidation::{self, Reports};
use super::recheck::Rechecker;
use super::snapshot::Snapshot;
use super::state::{Pending, Revision, SessionEvent};
use super::{Notice, Session};
use crate::files::watch::{DiskEvent, Watcher, Watches};
use crate::files::{FileCache, paths};
use crate::model::Model;
use crate::project::index::walk::{IndexWalk, Progress, Renewal};
use crate::project::{Index, Project};
use crate::{checks, git};

/// A refresh starts after this long without a change, or at the latest so long after the first.
const QUIET: Duration = Duration::from_millis(30);
const LATEST: Duration = Duration::from_millis(400);
/// With more folders unwatched than this, polling them is too slow to wait for, and is done at most once a second.
const FEW_UNWATCHED: usize = 2000;
const BETWEEN_POLLS: Duration = Duration::from_secs(1);
/// Each half-typed path or pattern is remembered. All is forgotten once that has doubled, and grown by this much more.
const SPARE_MEMOS: usize = 256;

pub(super) fn spawn(session: Arc<Session>) {
    std::thread::spawn(move || {
        let observer = session.clone();
        let mut refresher = Refresher {
            session: &session,
            watcher: Watcher::new(move |event| observer.send(SessionEvent::Disk(event))),
            rechecker: Rechecker::new(&session),
            history_jobs: history::spawn(session.clone()),
            projects: BTreeMap::new(),
            imports: BTreeSet::new(),
            needed_memos: 0,
            newly_watched: Watches::default(),
            cancelled: BTreeSet::new(),
            watched_entries: 0,
            last_poll: None,
        };
        loop {
            let (pending, revision) = refresher.wait_for_work();
            // A panic costs this refresh. The next one starts from nothing.
            if catch_unwind(AssertUnwindSafe(|| refresher.refresh(&pending, revision))).is_err() {
                refresher.projects.clear();
                session.send(SessionEvent::RefreshEnded {
                    revision,
                    projects: None,
                });
            }
        }
    });
}

struct Refresher<'a> {
    session: &'a Session,
    watcher: Watcher,
    rechecker: Rechecker<'a>,
    history_jobs: Sender<Job>,
    projects: CheckedProjects,
    /// As last sent in [`Notice::Imports`].
    imports: BTreeSet<PathBuf>,
    /// How much was remembered when the disk or a project was last new.
    needed_memos: usize,
    /// Folders that may have changed between our reading them and the start of their watch.
    newly_watched: Watches,
    /// Roots whose walk the user has cancelled. It is tried again when a file there is saved.
    cancelled: BTreeSet<PathBuf>,
    watched_entries: usize,
    last_poll: Option<Instant>,
}

pub(super) type CheckedProjects = BTreeMap<PathBuf, CheckedProject>;

pub(super) struct CheckedProject {
    pub index: Arc<Index>,
    /// The ignore rules from outside the tree that the index was built with.
    outer_ignores: Vec<String>,
    pub whole: Arc<Model>,
    pub reports: Reports,
}

/// What a refresh has checked of one project.
enum Extent {
    /// It has a new whole model.
    All,
    Only(BTreeSet<PathBuf>),
}

/// What has changed since the last refresh.
struct PendingChanges {
    has_edits: bool,
    /// Something that a model has read is different on the disk.
    is_disk_stale: bool,
    /// For each root and each folder of its index, whether that must be listed again.
    stale_folders: BTreeMap<PathBuf, Vec<bool>>,
}

impl Refresher<'_> {
    fn wait_for_work(&self) -> (Arc<Pending>, Revision) {
        let is_due =
            |it: &Pending| it.last_change.elapsed() >= QUIET || it.first_change.elapsed() >= LATEST;
        self.session.wait_until(|state| state.pending.is_some());
        while !self.session.state().pending.as_ref().is_some_and(is_due) {
            std::thread::sleep(QUIET / 4);
        }
        self.session.send(SessionEvent::RefreshStarted);
        self.session
            .state()
            .refreshing
            .clone()
            .expect("work was pending")
    }

    fn refresh(&mut self, pending: &Pending, revision: Revision) {
        let session = self.session;
        self.watcher.forget(&pending.disk_events);
        if pending.is_user_active {
            self.cancelled
                .retain(|root| !changed_paths(pending).any(|path| paths::contains(root, path)));
        }
        let mut changes = self.find_changes(pending);
        changes.is_disk_stale |= self.forget_if_overgrown();
        let now = Arc::new(self.take_snapshot(&changes));

        let count = self.projects.len();
        self.projects.retain(|root, _| now.roots.contains(root));
        let mut is_rebuilt = self.projects.len() < count;
        let mut invalidated = BTreeSet::new();
        let mut rebuilt_roots = BTreeSet::new();
        for root in &now.roots {
            if self.cancelled.contains(root) {
                continue;
            }
            match self.refresh_project(root, &now, &changes) {
                Extent::All => is_rebuilt |= rebuilt_roots.insert(root.as_path()),
                Extent::Only(files) => invalidated.extend(files),
            }
        }
        if changes.has_edits {
            session.send(SessionEvent::Modelled(self.modelled_edits(&now)));
        }

        let has_new_files = is_rebuilt || changes.is_disk_stale;
        let is_news = has_new_files || changes.has_edits;
        if has_new_files || pending.has_closed {
            self.rechecker.publish_all(&self.projects, &now, &[]);
        } else if changes.has_edits {
            self.rechecker
                .publish_edits(&self.projects, &now, &invalidated);
        }
        if is_rebuilt {
            self.announce_imports();
        }
        if changes.is_disk_stale || self.projects.len() > count {
            self.needed_memos = self.memo_count(&now.tree.cache);
        }
        // The watches are set after the waiting requests are answered, and the next request may come before that.
        if is_rebuilt && self.will_leave_few_unwatched() {
            session.send(SessionEvent::WatchesChanged {
                has_new_watches: false,
                polls_before_answers: true,
            });
        }
        let projects = self
            .projects
            .iter()
            .map(|(root, it)| (root.clone(), (it.index.clone(), it.whole.clone())));
        session.send(SessionEvent::RefreshEnded {
            revision,
            projects: Some(projects.collect()),
        });
        if is_news {
            (session.notify)(Notice::Refreshed);
            self.search_history(&now, &rebuilt_roots, &invalidated);
        }
        if has_new_files
            || !pending.disk_events.is_empty()
            || self.has_looked_elsewhere(&now.tree.cache)
        {
            self.watch(&now.tree);
        }
    }

    /// Hands what was checked to the thread that reads history.
    fn search_history(
        &self,
        now: &Snapshot,
        rebuilt_roots: &BTreeSet<&Path>,
        invalidated: &BTreeSet<PathBuf>,
    ) {
        let unmodelled = self
            .rechecker
            .unmodelled
            .iter()
            .map(|name| now.tree.real(name));
        let files: BTreeSet<PathBuf> = invalidated.iter().cloned().chain(unmodelled).collect();
        for (root, CheckedProject { index, whole, .. }) in &self.projects {
            let is_for_all = rebuilt_roots.contains(root.as_path());
            if is_for_all || files.iter().any(|file| paths::contains(root, file)) {
                let tree = now.tree.clone();
                let index = index.clone();
                let whole = whole.clone();
                let files = files.clone();
                let codes = self.rechecker.history_codes.clone();
                self.history_jobs
                    .send(Job {
                        tree,
                        index,
                        whole,
                        files,
                        is_for_all,
                        codes,
                    })
                    .ok();
            }
        }
    }

    fn memo_count(&self, disk: &FileCache) -> usize {
        disk.entry_count()
            + self
                .projects
                .values()
                .map(|it| it.index.answer_count())
                .sum::<usize>()
    }

    /// Returns whether the disk should be forgotten too.
    fn forget_if_overgrown(&self) -> bool {
        let (disk, needed_by_history) = {
            let state = self.session.state();
            (
                state.tree.cache.clone(),
                state
                    .searched
                    .values()
                    .map(|it| it.needed_answers)
                    .sum::<usize>(),
            )
        };
        if self.memo_count(&disk) <= 2 * self.needed_memos + needed_by_history + SPARE_MEMOS {
            return false;
        }
        debug!(self.needed_memos, "forgetting what edits have looked up");
        self.projects
            .values()
            .for_each(|known| known.index.forget_answers());
        true
    }

    /// The edits that no later refresh needs to look at.
    fn modelled_edits(&self, now: &Snapshot) -> Vec<(PathBuf, Option<Revision>)> {
        let is_modelled = |name: &&PathBuf| {
            self.projects
                .values()
                .all(|it| invalidation::is_modelled(&it.whole, &now.tree, name))
        };
        now.edited_since_model
            .iter()
            .filter(is_modelled)
            .map(|name| (name.clone(), now.last_edit(name)))
            .collect()
    }

    fn announce_imports(&mut self) {
        let imported = self
            .projects
            .values()
            .flat_map(|known| &known.whole.visits)
            .filter(|it| it.via.is_some());
        let names = imported.flat_map(|visit| [&*visit.path, &*visit.real]);
        let others = names.filter(|name| !paths::name(name).ends_with(".md"));
        let imports: BTreeSet<PathBuf> = others
            .flat_map(|name| [name.to_path_buf(), self.session.spelling_of(name)])
            .collect();
        if imports != self.imports {
            self.imports = imports.clone();
            (self.session.notify)(Notice::Imports(imports));
        }
    }

    fn will_leave_few_unwatched(&self) -> bool {
        let folders: usize = self
            .projects
            .values()
            .map(|it| it.index.folders.len())
            .sum();
        (1..FEW_UNWATCHED).contains(&folders.saturating_sub(self.watcher.limit()))
    }

    /// Takes the watcher's events, and polls the folders in which it may have missed some.
    fn find_changes(&mut self, pending: &Pending) -> PendingChanges {
        let (disks, polls_before_answers) = {
            let state = self.session.state();
            (
                state.disks().cloned().collect::<Vec<_>>(),
                state.polls_before_answers,
            )
        };
        let is_poll_due = polls_before_answers
            || self
                .last_poll
                .is_none_or(|last| last.elapsed() > BETWEEN_POLLS);
        let wants_poll = if self.watcher.has_gaps {
            is_poll_due
        } else {
            self.watcher.skips_outer_folders
        };
        let polls_unwatched = pending.is_user_active && wants_poll;
        if polls_unwatched {
            self.last_poll = Some(Instant::now());
        }
        let newly_watched = std::mem::take(&mut self.newly_watched);
        let has_overflowed = pending.disk_events.contains(&DiskEvent::Overflow);
        let polls_any = has_overflowed || polls_unwatched || !newly_watched.is_empty();
        let is_polled = |folder: &Path| {
            has_overflowed
                || newly_watched.covers(folder)
                || (polls_unwatched && !self.watcher.watches().covers(folder))
        };

        let was_read = |path: &Path| {
            disks.iter().any(|it| it.depends_on(path)) || paths::name(path) == git::IGNORE_FILE
        };
        let is_disk_stale = changed_paths(pending).any(was_read)
            || (polls_any && disks.iter().any(|it| it.has_changed(is_polled)));
        let mut stale_folders = BTreeMap::new();
        for (root, CheckedProject { index, .. }) in &self.projects {
            let is_watched_whole = self.watcher.watches().covers_all_below(root);
            let polls_index = polls_any && (!is_watched_whole || is_polled(root));
            let mut stale: Vec<bool> = index
                .folders
                .iter()
                .map(|it| polls_index && is_polled(&paths::join(root, &it.path)))
                .collect();
            let folders = changed_paths(pending).flat_map(|path| [path, paths::parent(path)]);
            for id in folders.filter_map(|folder| index.find(&paths::below(root, folder)?)) {
                stale[id] = true;
            }
            stale_folders.insert(root.clone(), stale);
        }
        debug!(
            pending.has_edits,
            is_disk_stale, polls_unwatched, has_overflowed, "changes found"
        );
        PendingChanges {
            has_edits: pending.has_edits,
            is_disk_stale,
            stale_folders,
        }
    }

    fn take_snapshot(&self, changes: &PendingChanges) -> Snapshot {
        if changes.is_disk_stale {
            let old = self.session.state().tree.cache.clone();
            self.session
                .send(SessionEvent::DiskRenewed(Arc::new(old.renewed())));
            // The last whole model holds on to it until the next is built, which is when memory peaks.
            old.retire();
        }
        Snapshot::of(&self.session.state())
    }

    fn refresh_project(
        &mut self,
        root: &Path,
        now: &Arc<Snapshot>,
        changes: &PendingChanges,
    ) -> Extent {
        let project = Project::open(root, now.tree.clone(), self.session.environment.clone())
            .with_history(None);
        git::look_at_head(&now.tree, root);
        let outer_ignores = project.outer_ignore_texts();
        let reusable = self
            .projects
            .get(root)
            .filter(|known| known.outer_ignores == outer_ignores);
        let old = reusable.map(|known| known.index.clone());
        let maybe_stale = changes
            .stale_folders
            .get(root)
            .map_or(&[][..], Vec::as_slice);
        let index = match &old {
            Some(old) if !maybe_stale.contains(&true) && !project.has_tracking_changed(old) => {
                old.clone()
            }
            Some(previous) => {
                let renewal = Renewal {
                    previous,
                    maybe_stale,
                    progress: &Progress::default(),
                };
                Arc::new(IndexWalk::new(&project).renewing(renewal).run())
            }
            None => match self.first_index(&project, now) {
                Some(index) => Arc::new(index),
                None => return Extent::Only(BTreeSet::new()),
            },
        };
        let has_same_files = old
            .as_ref()
            .is_some_and(|old| Arc::ptr_eq(old, &index) || index.take_answers_from(old));
        let project = project.with_index(Some(index.clone()));
        if has_same_files
            && !changes.is_disk_stale
            && let Some(known) = self.projects.get_mut(root)
        {
            known.index = index.clone();
            if !changes.has_edits {
                return Extent::Only(BTreeSet::new());
            }
            if let Some(files) = invalidation::of_edits(
                &known.whole,
                &known.reports,
                &project,
                &now.edited_since_model,
            ) {
                debug!(?root, ?files, "checking only what the edits invalidate");
                invalidation::check_again(&known.whole, &project, &files, &mut known.reports);
                return Extent::Only(files);
            }
        }
        debug!(?root, has_same_files, "checking the whole project");
        let whole = Arc::new(Model::whole(project));
        let reports = invalidation::check_project(&whole);
        self.projects.insert(
            root.to_path_buf(),
            CheckedProject {
                index,
                outer_ignores,
                whole,
                reports,
            },
        );
        Extent::All
    }

    /// Publishes what needs no index, then walks.
    fn first_index(&mut self, project: &Project, now: &Arc<Snapshot>) -> Option<Index> {
        if !self.projects.contains_key(&*project.root) {
            let early = checks::check_all(&Model::around(project.clone(), [], None), |path| {
                project.contains(path)
            });
            self.rechecker.publish_all(&self.projects, now, &early);
        }
        let progress = Arc::new(Progress::default());
        (self.session.notify)(Notice::Indexing(progress.clone()));
        let index = IndexWalk::new(project)
            .renewing(Renewal {
                previous: &Index::default(),
                maybe_stale: &[],
                progress: &progress,
            })
            .run();
        progress.is_done.store(true, Ordering::Relaxed);
        if progress.is_cancelled.load(Ordering::Relaxed) {
            debug!(root = ?project.root, "walk cancelled: no index until a file is saved");
            self.cancelled.insert(project.root.to_path_buf());
            self.projects.remove(&*project.root);
            return None;
        }
        Some(index)
    }
}

fn changed_paths(pending: &Pending) -> impl Iterator<Item = &Path> {
    pending.disk_events.iter().filter_map(DiskEvent::path)
}
