//! An editor's session: open buffers, the projects around them, and what has been published about them.
//!
//! All that happens is an [`SessionEvent`], and [`State::handle`] is the one place that says what each does:
//!
//! ```text
//!         Edited, Closed, Saved, Asked,
//!           Disk, FoldersChanged                  RefreshStarted
//!   Idle ---------------------------> Debouncing ----------------> Refreshing
//!    ^                                    ^                           |
//!    |                                    | something is pending      | RefreshEnded
//!    +------------------------------------+---------------------------+
//!               nothing is pending
//! ```
//!
//! The events on the first arrow arrive in any phase. Each raises the revision and joins the `pending` queue, which the
//! thread in [`refresh`] takes whole. An edit also joins `edited_since_model`, while a whole model lacks it;
//! [`invalidation`] says whether it needs a new one, and [`recheck`] checks only the buffers that it can affect.
//!
//! Nothing waits for a refresh but a request that says it needs the index. An edit's first diagnostics come at once,
//! from a model around its file. Slow work takes a snapshot, runs without the lock, and is dropped by [`publish`] if
//! its buffer has changed since. Neither reads git's history: the thread in [`history`] does, after the refresh.
//! These threads only read the state, and send their results as events too.
//! With `CLAUDE_MD_LSP_LOG` set, each event and each such decision is logged.

mod buffer;
mod history;
mod history_findings;
mod invalidation;
mod publish;
mod recheck;
mod refresh;
mod snapshot;
mod state;

use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::{Condvar, Mutex};
use tracing::debug;

pub use self::publish::Notice;
use self::publish::Notify;
use self::state::{Revision, SessionEvent, State};
use crate::files::paths;
use crate::files::watch::DiskEvent;
use crate::model::Model;
use crate::project::{Environment, Project};
use crate::syntax::Source;
use crate::text::Span;

pub struct Session {
    state: Mutex<State>,
    changed: Condvar,
    environment: Arc<Environment>,
    notify: Notify,
}

impl Session {
    pub fn start(
        environment: Environment,
        folders: Vec<PathBuf>,
        notify: impl Fn(Notice) + Send + Sync + 'static,
    ) -> Arc<Session> {
        let environment = Arc::new(environment);
        let notify: Notify = Arc::new(notify);
        let state = Mutex::new(State::new(environment.clone(), folders, notify.clone()));
        let session = Arc::new(Session {
            state,
            changed: Condvar::new(),
            environment,
            notify,
        });
        refresh::spawn(session.clone());
        session
    }

    fn send(&self, event: SessionEvent) {
        let mut state = self.state.lock();
        let before = (state.revision, state.phase);
        state.handle(event);
        // Most changes on the disk are none of ours, and must wake nobody.
        if (state.revision, state.phase) != before {
            self.changed.notify_all();
        }
    }

    /// It can only be read. [`Session::send`] alone changes it.
    fn state(&self) -> impl Deref<Target = State> {
        self.state.lock()
    }

    fn wait_until(&self, is_reached: impl Fn(&State) -> bool) {
        self.changed
            .wait_while(&mut self.state.lock(), |state| !is_reached(state));
    }

    /// Opens or edits a buffer. [`Session::check`] should follow.
    pub fn set_text(&self, name: &Path, text: String, version: i32) {
        self.send(SessionEvent::Edited {
            name: name.to_path_buf(),
            text,
            version,
        });
    }

    pub fn close(&self, name: &Path) {
        self.send(SessionEvent::Closed(name.to_path_buf()));
    }

    pub fn change_folders(&self, added: Vec<PathBuf>, removed: Vec<PathBuf>) {
        self.send(SessionEvent::FoldersChanged { added, removed });
    }

    /// The editor's watcher has seen a change.
    pub fn changed_on_disk(&self, name: &Path) {
        let path = self.state().tree.in_real_folder(name);
        self.send(SessionEvent::Disk(DiskEvent::Entry(path)));
    }

    pub fn saved(&self, name: &Path) {
        self.send(SessionEvent::Saved(name.to_path_buf()));
    }

    /// Publishes what can be said about one buffer right now. It never waits for the index.
    /// It does nothing if a newer version has come.
    pub fn check(&self, name: &Path, version: i32) {
        let state = self.state();
        let Some(buffer) = state
            .buffers
            .get(name)
            .filter(|it| it.version == version)
            .cloned()
        else {
            return;
        };
        let root = buffer.location.root.to_path_buf();
        let tree = state.tree.clone();
        let (index, whole) = state.projects.get(&root).cloned().unzip();
        drop(state);
        let project = Project::open(&root, tree, self.environment.clone())
            .with_index(index)
            .with_history(None);
        // The model is freed only after the editor has its diagnostics.
        let model = Model::around(project, [name], whole);
        let report = publish::report_for(&model, name, &buffer);
        self.send(SessionEvent::FirstChecked(report, buffer.edited));
    }

    /// The text of a buffer and the spans of its published diagnostics, unless a refresh may yet change them.
    pub fn settled_diagnostics(&self, name: &Path) -> Option<(Arc<Source>, Vec<Span>)> {
        let state = self.state();
        let buffer = state.buffers.get(name)?;
        let published = state.published.get(name)?;
        let is_refreshed = state.refreshed_to >= state.index_outdated_at.max(state.edited_at);
        if !is_refreshed || state.polls_before_answers || published.edit != Some(buffer.edited) {
            return None;
        }
        Some((buffer.source.clone(), published.spans.clone()))
    }

    /// A model around a file, from the disk as it is now. If the index is out of date, it waits for the next one if
    /// `needs_index` says so of the model without it, and otherwise has none.
    pub fn model_for_request(
        &self,
        name: &Path,
        needs_index: impl FnOnce(&Arc<Model>) -> bool,
    ) -> Arc<Model> {
        self.send(SessionEvent::Asked);
        let wanted = self.state().index_outdated_at;
        let model = self.model_around(name, wanted);
        if model.project().index().is_some() {
            return model;
        }
        // A file elsewhere may import it, which only the whole project can tell.
        let may_be_imported = paths::name(name).ends_with(".md")
            && model.kind(&model.project().tree.real(name)).is_none();
        if !may_be_imported && !needs_index(&model) {
            debug!(?name, "answering without the index");
            return model;
        }
        debug!(?name, wanted, "waiting for the index");
        self.wait_until(|state| state.refreshed_to >= wanted);
        self.model_around(name, wanted)
    }

    /// It has the index only if that has been refreshed up to the revision `wanted`.
    fn model_around(&self, name: &Path, wanted: Revision) -> Arc<Model> {
        let state = self.state();
        let mut tree = state.tree_over(Arc::new(state.tree.cache.renewed()));
        // Of two buffers for one file, positions refer to the one that is asked about.
        if let Some(buffer) = state.buffers.get(name) {
            tree.lay_over(name, Some(buffer.source.clone()));
        }
        let root = state.root_of(name);
        let edited = state.edited_since_model.clone();
        let (index, whole) = state.projects.get(&root).cloned().unzip();
        let index = if state.refreshed_to >= wanted {
            index
        } else {
            None
        };
        let history = state
            .searched
            .get(&root)
            .and_then(|searched| searched.history.clone());
        drop(state);
        let project = Project::open(&root, tree, self.environment.clone())
            .with_index(index)
            .with_history(history);
        Arc::new(Model::around(
            project,
            edited.iter().map(PathBuf::as_path).chain([name]),
            whole,
        ))
    }

    /// The real path of the opened folder that goes with a file: the deepest that holds it, or else one in its project.
    pub fn opened_folder(&self, name: &Path) -> Option<PathBuf> {
        let state = self.state();
        let (root, real) = (state.root_of(name), state.tree.in_real_folder(name));
        let folders = || state.folders.iter().map(|folder| state.tree.real(folder));
        let holding = folders().filter(|folder| paths::contains(folder, &real));
        let deepest = holding.max_by_key(|folder| folder.as_os_str().len());
        deepest.or_else(|| folders().find(|folder| paths::contains(&root, folder)))
    }

    /// The name under which the editor knows, or would open, a real path. `near` wins among open buffers.
    pub fn name_of(&self, real: &Path, near: &Path) -> PathBuf {
        let state = self.state();
        let mut open = [near]
            .into_iter()
            .chain(state.buffers.keys().map(PathBuf::as_path));
        open.find(|name| state.tree.real(name) == real)
            .map_or_else(|| state.spelling_of(real), Path::to_path_buf)
    }

    /// The same for a path that must not be taken for the file behind it, such as one that is renamed.
    pub fn spelling_of(&self, path: &Path) -> PathBuf {
        self.state().spelling_of(path)
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicBool, Ordering};
    use std::sync::mpsc::channel;

    use super::*;
    use crate::fixture::Fixture;

    const PROJECT: &str = "//- CLAUDE.md\nBe brief.\n";

    fn start(
        fixture: &Fixture,
        notify: impl Fn(Notice) + Send + Sync + 'static,
    ) -> (Arc<Session>, PathBuf) {
        let root = fixture.model.project().root.to_path_buf();
        let environment = Environment::default();
        (
            Session::start(environment, vec![root.clone()], notify),
            root.join("CLAUDE.md"),
        )
    }

    fn has_index(session: &Session, name: &Path, needs_index: bool) -> bool {
        session
            .model_for_request(name, |_| needs_index)
            .project()
            .index()
            .is_some()
    }

    #[test]
    fn what_edits_leave_behind_is_bounded() {
        let fixture = Fixture::new("//- CLAUDE.md\nBe brief.\n//- note.md\nA note.\n");
        let (session, name) = start(&fixture, |_| {});
        let settle = || {
            let mut state = session.state.lock();
            let wanted = state.revision;
            session
                .changed
                .wait_while(&mut state, |state| state.refreshed_to < wanted);
        };
        session.set_text(&name.with_file_name("note.md"), "Unsaved.\n".to_owned(), 1);
        for version in 0..10 {
            let links = (0..200).map(|number| format!("[x](draft{version}-{number}.md)\n"));
            session.set_text(&name, links.collect(), version);
            settle();
        }
        let state = session.state.lock();
        assert!(
            state.tree.cache.entry_count() < 2000,
            "{}",
            state.tree.cache.entry_count()
        );
        assert!(state.edited_since_model.iter().all(|it| *it == name));
    }

    #[test]
    fn a_cancelled_walk_gives_no_index_until_a_file_is_saved() {
        let fixture = Fixture::new(PROJECT);
        let is_first = AtomicBool::new(true);
        let (session, name) = start(&fixture, move |notice| {
            if let Notice::Indexing(progress) = notice {
                progress
                    .is_cancelled
                    .store(is_first.swap(false, Ordering::Relaxed), Ordering::Relaxed);
            }
        });
        assert!(!has_index(&session, &name, true));
        session.saved(&name);
        assert!(has_index(&session, &name, true));
    }

    #[test]
    fn only_a_request_that_needs_the_index_waits_for_it() {
        let (fixture, (release, gate)) = (Fixture::new(PROJECT), channel::<()>());
        let gate = Mutex::new(gate);
        let (session, name) = start(&fixture, move |notice| {
            if let Notice::Indexing(_) = notice {
                // Only a failing test waits this long.
                gate.lock()
                    .recv_timeout(std::time::Duration::from_secs(20))
                    .ok();
            }
        });
        session.set_text(&name, "@gone.md\n".to_owned(), 1);
        session.check(&name, 1);
        assert!(!has_index(&session, &name, false));
        drop(release);
        assert!(has_index(&session, &name, true));
    }
}
