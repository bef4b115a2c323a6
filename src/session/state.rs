//! The state machine that the session's module comment draws.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use rustc_hash::{FxHashMap, FxHashSet};
use tracing::debug;

use super::buffer::{self, Buffer, Location};
use super::history::{HistoryResult, Searched};
use super::publish::{Checked, Notify};
use crate::checks::Report;
use crate::files::watch::DiskEvent;
use crate::files::{FileCache, Tree, paths};
use crate::git;
use crate::model::Model;
use crate::project::index::walk;
use crate::project::{self, Environment, Index};
use crate::syntax::Source;
use crate::text::Span;

/// Counts the changes to a session.
pub type Revision = u64;

/// Each project's index and whole model, by its root.
pub type Projects = BTreeMap<PathBuf, (Arc<Index>, Arc<Model>)>;

pub enum SessionEvent {
    /// A buffer was opened or changed.
    Edited {
        name: PathBuf,
        text: String,
        version: i32,
    },
    Closed(PathBuf),
    Saved(PathBuf),
    FoldersChanged {
        added: Vec<PathBuf>,
        removed: Vec<PathBuf>,
    },
    /// A request has come in.
    Asked,
    Disk(DiskEvent),
    /// The first word on an edit.
    FirstChecked(Report, Revision),
    /// It takes over what is pending.
    RefreshStarted,
    /// The refresh has forgotten what was stale of the disk.
    DiskRenewed(Arc<FileCache>),
    Checked(Checked),
    /// A search of a root's history reads through this from now on.
    HistoryViewed(PathBuf, Arc<FileCache>),
    HistorySearched(HistoryResult),
    /// The whole models now hold these buffers, as of the revision of each. `None` is a closed one.
    Modelled(Vec<(PathBuf, Option<Revision>)>),
    /// It covers all up to `revision`. After a panic there are no new projects.
    RefreshEnded {
        revision: Revision,
        projects: Option<Projects>,
    },
    WatchesChanged {
        has_new_watches: bool,
        polls_before_answers: bool,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    Idle,
    /// Work is pending, and more may follow at once.
    Debouncing,
    Refreshing,
}

/// What the next refresh has to do.
pub struct Pending {
    pub first_change: Instant,
    pub last_change: Instant,
    pub disk_events: FxHashSet<DiskEvent>,
    /// Buffers have been opened, edited or closed.
    pub has_edits: bool,
    pub has_closed: bool,
    /// The user has opened, saved or asked something, so the folders with no watch should be polled.
    pub is_user_active: bool,
}

/// The diagnostics that the editor has for one name.
pub struct Published {
    /// The edit that they are about, if the file is open.
    pub edit: Option<Revision>,
    pub digest: u64,
    pub spans: Vec<Span>,
    /// Without what history adds.
    pub plain: Report,
}

pub struct State {
    pub phase: Phase,
    pub revision: Revision,
    /// The last change that an index may lack. The indexes are current once `refreshed_to` has reached it.
    pub index_outdated_at: Revision,
    pub refreshed_to: Revision,
    /// The last time that any buffer was opened, edited or closed.
    pub edited_at: Revision,
    pub pending: Option<Pending>,
    /// What the running refresh has taken over, and the revision up to which that goes.
    pub refreshing: Option<(Arc<Pending>, Revision)>,
    /// The buffers whose text a whole model may lack.
    pub edited_since_model: BTreeSet<PathBuf>,
    /// Some folders have no watch, and they are few enough to poll for each request.
    pub polls_before_answers: bool,
    pub folders: Vec<PathBuf>,
    /// By the name that the editor gives.
    pub buffers: BTreeMap<PathBuf, Buffer>,
    pub tree: Tree,
    pub projects: Projects,
    /// By root.
    pub searched: BTreeMap<PathBuf, Searched>,
    pub published: FxHashMap<PathBuf, Published>,
    pub environment: Arc<Environment>,
    pub notify: Notify,
}

impl State {
    pub fn new(environment: Arc<Environment>, folders: Vec<PathBuf>, notify: Notify) -> State {
        let sample = folders.first().or(environment.home.as_ref());
        let disk = FileCache::of_disk(sample.map(PathBuf::as_path));
        environment.allow_shares(&disk);
        let mut state = State {
            phase: Phase::Idle,
            revision: 0,
            index_outdated_at: 0,
            refreshed_to: 0,
            edited_at: 0,
            pending: None,
            refreshing: None,
            notify,
            edited_since_model: BTreeSet::new(),
            polls_before_answers: false,
            folders: Vec::new(),
            buffers: BTreeMap::new(),
            tree: Tree::new(Arc::new(disk)),
            projects: Projects::new(),
            searched: BTreeMap::new(),
            published: FxHashMap::default(),
            environment,
        };
        state.handle(SessionEvent::FoldersChanged {
            added: folders,
            removed: Vec::new(),
        });
        state
    }

    pub fn handle(&mut self, event: SessionEvent) {
        let _span =
            tracing::debug_span!("event", phase = ?self.phase, revision = self.revision).entered();
        match event {
            SessionEvent::Edited {
                name,
                text,
                version,
            } => {
                debug!(?name, version, "edited");
                self.edit(name, text, version);
            }
            SessionEvent::Closed(name) => {
                debug!(?name, "closed");
                self.close(name);
            }
            SessionEvent::Saved(name) => {
                debug!(?name, "saved");
                self.enqueue_if_relevant(DiskEvent::Entry(self.tree.in_real_folder(&name)));
                self.enqueue().is_user_active = true;
            }
            SessionEvent::FoldersChanged { added, removed } => {
                debug!(?added, ?removed, "folders changed");
                self.folders.retain(|folder| !removed.contains(folder));
                added
                    .iter()
                    .for_each(|folder| self.tree.cache.shares.allow(folder));
                self.folders.extend(added);
                self.locate_buffers();
                self.outdate_index();
            }
            SessionEvent::Asked => {
                debug!(self.index_outdated_at, self.refreshed_to, "asked");
                self.enqueue().is_user_active = true;
                if self.polls_before_answers {
                    self.outdate_index();
                }
            }
            SessionEvent::Disk(event) => self.enqueue_if_relevant(event),
            SessionEvent::RefreshStarted => {
                debug!("refresh started");
                self.phase = Phase::Refreshing;
                self.refreshing = self
                    .pending
                    .take()
                    .map(|pending| (Arc::new(pending), self.revision));
            }
            SessionEvent::FirstChecked(report, edit) => self.publish_draft(report, edit),
            SessionEvent::Checked(checked) => self.publish(checked),
            SessionEvent::HistoryViewed(root, cache) => {
                self.searched.entry(root).or_default().cache = Some(cache)
            }
            SessionEvent::HistorySearched(search) => self.take_history(search),
            SessionEvent::DiskRenewed(disk) => {
                debug!("disk renewed");
                for (name, buffer) in &mut self.buffers {
                    buffer.was_on_disk |= buffer::is_on_disk(&disk, name);
                }
                self.tree = self.tree_over(disk);
                self.locate_buffers();
            }
            SessionEvent::Modelled(buffers) => {
                debug!(?buffers, "modelled");
                for (name, edit) in buffers {
                    if self.last_edit(&name) == edit {
                        self.edited_since_model.remove(&name);
                    }
                }
            }
            SessionEvent::RefreshEnded { revision, projects } => {
                debug!(
                    up_to = revision,
                    has_failed = projects.is_none(),
                    "refresh ended"
                );
                if let Some(projects) = projects {
                    self.searched.retain(|root, _| projects.contains_key(root));
                    self.projects = projects;
                }
                self.refreshed_to = revision;
                self.phase = if self.pending.is_some() {
                    Phase::Debouncing
                } else {
                    Phase::Idle
                };
            }
            SessionEvent::WatchesChanged {
                has_new_watches,
                polls_before_answers,
            } => {
                debug!(has_new_watches, polls_before_answers, "watches changed");
                self.polls_before_answers = polls_before_answers;
                // A folder may have changed just before its watch began.
                if has_new_watches {
                    self.enqueue();
                }
            }
        }
    }

    fn take_history(&mut self, search: HistoryResult) {
        let Some(searched) = self.searched.get_mut(&search.root) else {
            return;
        };
        let is_outdated = |file: &PathBuf| {
            search
                .files
                .as_ref()
                .is_none_or(|files| files.contains(file))
        };
        let mut changed: BTreeSet<PathBuf> = searched
            .findings
            .extract_if(.., |file, _| is_outdated(file))
            .map(|it| it.0)
            .collect();
        changed.extend(search.findings.keys().cloned());
        searched.findings.extend(search.findings);
        if search.files.is_none() || search.history.is_some() {
            searched.history = search.history;
        }
        searched.needed_answers = search.needed_answers.unwrap_or(searched.needed_answers);
        self.publish_again(&changed);
    }

    fn edit(&mut self, name: PathBuf, text: String, version: i32) {
        self.enqueue().has_edits = true;
        self.edited_at = self.revision;
        let source = Arc::new(Source::new(text));
        let edited = self.revision;
        let buffer = match self.buffers.remove(&name) {
            Some(open) => Buffer {
                source,
                version,
                edited,
                ..open
            },
            None => {
                // The editor has read it there.
                self.tree.cache.shares.allow(&name);
                let was_on_disk = self.look_for_file(&name);
                let location = self.locate(&name);
                self.enqueue().is_user_active = true;
                if !self.projects.contains_key(&*location.root) {
                    self.outdate_index();
                }
                Buffer {
                    source,
                    version,
                    edited,
                    was_on_disk,
                    location,
                }
            }
        };
        if buffer.lay_over(&mut self.tree, &name) {
            self.edited_since_model.insert(name.clone());
        }
        self.buffers.insert(name, buffer);
    }

    /// Whether the disk has the file, both as remembered and now. Where the two differ, it is looked at again.
    fn look_for_file(&mut self, name: &Path) -> bool {
        let is_remembered = buffer::is_on_disk(&self.tree.cache, name);
        let exists = name.is_file();
        if is_remembered != exists {
            self.enqueue_if_relevant(DiskEvent::Entry(self.tree.in_real_folder(name)));
        }
        is_remembered && exists
    }

    fn close(&mut self, name: PathBuf) {
        let pending = self.enqueue();
        (pending.has_edits, pending.has_closed) = (true, true);
        self.edited_at = self.revision;
        self.buffers.remove(&name);
        self.edited_since_model.insert(name);
        self.tree = self.tree_over(self.tree.cache.clone());
    }

    fn locate_buffers(&mut self) {
        let locations: Vec<_> = self.buffers.keys().map(|name| self.locate(name)).collect();
        for (buffer, location) in self.buffers.values_mut().zip(locations) {
            buffer.location = location;
        }
    }

    fn locate(&self, name: &Path) -> Arc<Location> {
        let root = self.root_of(name);
        // A stray note must not set off a walk of the folder around it.
        let mut names = name.strip_prefix(&root).into_iter().flatten();
        let is_claudes = names.any(|name| walk::is_claude_name(&name.to_string_lossy()));
        let is_in_project = is_claudes || self.tree.exists(&root.join(git::DOT_GIT));
        Arc::new(Location {
            real: self.tree.real(name).into(),
            root: root.into(),
            is_in_project,
        })
    }

    /// Other events are not logged, since the log itself may be a file in the project.
    fn enqueue_if_relevant(&mut self, event: DiskEvent) {
        let is_relevant = match &event {
            DiskEvent::Overflow => true,
            DiskEvent::Content(path) => {
                self.disks().any(|it| it.depends_on(path)) || paths::name(path) == git::IGNORE_FILE
            }
            DiskEvent::Entry(path) => {
                let is_gits_own = paths::name(paths::parent(path)) == git::DOT_GIT;
                let is_indexed =
                    !is_gits_own && self.projects.keys().any(|root| paths::contains(root, path));
                is_indexed || self.disks().any(|it| it.depends_on(path))
            }
        };
        if is_relevant {
            debug!(?event, "disk changed");
            self.outdate_index().disk_events.insert(event);
        }
    }

    /// The views of the disk that diagnostics have been made from.
    pub fn disks(&self) -> impl Iterator<Item = &Arc<FileCache>> {
        self.searched
            .values()
            .filter_map(|searched| searched.cache.as_ref())
            .chain([&self.tree.cache])
    }

    /// Starts a new revision, and returns the queue for the refresh that will cover it.
    fn enqueue(&mut self) -> &mut Pending {
        self.revision += 1;
        if self.phase == Phase::Idle {
            self.phase = Phase::Debouncing;
        }
        let now = Instant::now();
        let pending = self.pending.get_or_insert_with(|| Pending {
            first_change: now,
            last_change: now,
            disk_events: FxHashSet::default(),
            has_edits: false,
            has_closed: false,
            is_user_active: false,
        });
        pending.last_change = now;
        pending
    }

    /// The same for a change that an index may lack.
    fn outdate_index(&mut self) -> &mut Pending {
        self.index_outdated_at = self.revision + 1;
        self.enqueue()
    }

    /// `None` if the buffer is not open.
    pub fn last_edit(&self, name: &Path) -> Option<Revision> {
        self.buffers.get(name).map(|buffer| buffer.edited)
    }

    /// The user's own files go with the editor's project, or with none.
    pub fn root_of(&self, name: &Path) -> PathBuf {
        let tree = &self.tree;
        let environment = &self.environment;
        let personal = match &environment.personal {
            Some(personal) if environment.is_personal(tree, &tree.in_real_folder(name)) => personal,
            _ => return project::root_of(tree, name, &self.folders),
        };
        match self
            .folders
            .iter()
            .find(|folder| !environment.is_personal(tree, &tree.real(folder)))
        {
            Some(folder) => project::root_of(tree, folder, &self.folders),
            None => tree.real(&personal.config_folder),
        }
    }

    pub fn tree_over(&self, disk: Arc<FileCache>) -> Tree {
        let mut buffers: Vec<_> = self.buffers.iter().collect();
        buffers.sort_by_key(|(_, buffer)| buffer.edited);
        let mut tree = Tree::new(disk);
        for (name, buffer) in buffers {
            buffer.lay_over(&mut tree, name);
        }
        tree
    }

    /// An editor's folder may be reached through a link.
    pub fn spelling_of(&self, path: &Path) -> PathBuf {
        let inside =
            |folder: &PathBuf| Some(folder.join(path.strip_prefix(self.tree.real(folder)).ok()?));
        self.folders
            .iter()
            .find_map(inside)
            .unwrap_or_else(|| path.to_path_buf())
    }
}
