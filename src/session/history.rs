//! The thread that reads git's history, so that no edit and no refresh waits for it.
//!
//! After a refresh it runs the checks that asked for history, on a view of the disk that is its own. What they add to a file's
//! other diagnostics is [kept](super::history_findings), and joins whatever is published for that file until the next result.

use std::collections::{BTreeMap, BTreeSet};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::Duration;

use tracing::debug;

use super::Session;
use super::history_findings::HistoryFindings;
use super::state::SessionEvent;
use crate::checks::{self, Check};
use crate::files::{FileCache, Tree};
use crate::git::history::History;
use crate::git::objects::Gap;
use crate::git::{self, HeadState};
use crate::intent::misplaced;
use crate::model::{Document, Model};
use crate::project::{Index, Project};

/// A search starts after this long without another refresh.
const QUIET: Duration = Duration::from_millis(100);
/// Each half-typed path is remembered. A view is replaced once that has doubled it, and grown it by this much more.
const SPARE_MEMOS: usize = 256;
/// One model around all files would take as much memory as the whole one.
const FILES_A_MODEL: usize = 1000;

/// What the session has of one project's history.
#[derive(Default)]
pub struct Searched {
    /// The view that the search reads. A change to what it has read outdates the findings.
    pub cache: Option<Arc<FileCache>>,
    /// For requests, once it has given findings. By then it has what they need in memory.
    pub history: Option<Arc<History>>,
    /// The search may ask the index about each path that a file names. So many answers are no leftovers of edits.
    pub needed_answers: usize,
    /// By real path.
    pub findings: BTreeMap<PathBuf, HistoryFindings>,
}

/// One project, as a refresh has left it.
pub struct Job {
    pub tree: Tree,
    pub index: Arc<Index>,
    pub whole: Arc<Model>,
    /// The real paths that edits have invalidated, and those of open documents that `whole` lacks.
    pub files: BTreeSet<PathBuf>,
    /// Any other file may be outdated too.
    pub is_for_all: bool,
    pub codes: BTreeSet<&'static str>,
}

/// What one search has found.
pub struct HistoryResult {
    pub root: PathBuf,
    /// Those that were searched. `None` means all.
    pub files: Option<BTreeSet<PathBuf>>,
    pub findings: BTreeMap<PathBuf, HistoryFindings>,
    pub history: Option<Arc<History>>,
    pub needed_answers: Option<usize>,
}

/// A project on a view of the disk, with the history that was opened through it. It serves until the session's disk or
/// the index is replaced.
struct View {
    project: Project,
    base: Arc<FileCache>,
    index: Arc<Index>,
    most_memos: usize,
    head: Option<HeadState>,
}

impl View {
    /// It takes over the history of the view before it, if git has the same HEAD and the same objects.
    fn new(session: &Session, root: &Path, job: &Job, old: Option<View>) -> View {
        let base = job.tree.cache.clone();
        let index = job.index.clone();
        let project = Project::open(
            root,
            Tree::new(Arc::new(base.renewed())),
            session.environment.clone(),
        );
        session.send(SessionEvent::HistoryViewed(
            root.to_path_buf(),
            project.tree.cache.clone(),
        ));
        let mut project = project.with_index(Some(index.clone()));
        let head = git::look_at_head(&project.tree, root);
        let kept = old
            .filter(|it| head.is_some() && it.head == head)
            .and_then(|it| it.project.opened_history());
        if let Some(history) = kept.filter(|it| !it.gaps().contains(&Gap::Damaged)) {
            project = project.with_history(Some(history.with_other_files()));
        }
        View {
            project,
            base,
            index,
            most_memos: 0,
            head,
        }
    }

    fn serves(&self, job: &Job) -> bool {
        Arc::ptr_eq(&self.base, &job.tree.cache)
            && Arc::ptr_eq(&self.index, &job.index)
            && self.project.tree.cache.entry_count() <= self.most_memos
    }
}

pub(super) fn spawn(session: Arc<Session>) -> Sender<Job> {
    let (sender, receiver) = channel();
    std::thread::spawn(move || {
        let mut views = BTreeMap::new();
        while let Some(jobs) = wait_for_jobs(&receiver) {
            for (root, job) in jobs {
                let view = views.remove(&root);
                // A panic costs this search. The next one starts from nothing.
                if let Ok(view) =
                    catch_unwind(AssertUnwindSafe(|| search(&session, &root, job, view)))
                {
                    views.insert(root, view);
                }
            }
            views.retain(|root, _| session.state().projects.contains_key(root));
        }
    });
    sender
}

/// The newest job for each root, with the files of those before it.
fn wait_for_jobs(receiver: &Receiver<Job>) -> Option<BTreeMap<PathBuf, Job>> {
    let first = receiver.recv().ok()?;
    let later = std::iter::from_fn(|| receiver.recv_timeout(QUIET).ok());
    let mut jobs = BTreeMap::<PathBuf, Job>::new();
    for mut job in std::iter::once(first).chain(later) {
        let root = job.whole.project().root.to_path_buf();
        if let Some(earlier) = jobs.remove(&root) {
            job.files.extend(earlier.files);
            job.is_for_all |= earlier.is_for_all;
        }
        jobs.insert(root, job);
    }
    Some(jobs)
}

fn search(session: &Session, root: &Path, mut job: Job, view: Option<View>) -> View {
    let is_new_view = !view.as_ref().is_some_and(|it| it.serves(&job));
    let is_for_all = job.is_for_all || is_new_view;
    let mut view = match view {
        Some(view) if !is_new_view => view,
        old => View::new(session, root, &job, old),
    };
    if is_for_all {
        job.files.extend(misplaced::checked_paths(&job.whole));
    }
    job.tree.cache = view.project.tree.cache.clone();
    let project = view.project.with_tree(job.tree);
    job.files.retain(|file| project.contains(file));
    debug!(?root, count = job.files.len(), "searching history");
    let files: Vec<&Path> = job.files.iter().map(PathBuf::as_path).collect();
    let findings: BTreeMap<PathBuf, HistoryFindings> = files
        .chunks(FILES_A_MODEL)
        .flat_map(|files| findings_of(&project, files, &job.whole, &job.codes))
        .collect();
    let needed_answers = if is_for_all {
        Some(named_paths(&job.whole, &job.files))
    } else {
        None
    };

    let history = if findings.is_empty() {
        None
    } else {
        project.history()
    };
    if is_new_view {
        view.most_memos = 2 * project.tree.cache.entry_count() + SPARE_MEMOS;
    }
    let files = (!is_for_all).then_some(job.files);
    session.send(SessionEvent::HistorySearched(HistoryResult {
        root: root.to_path_buf(),
        files,
        findings,
        history,
        needed_answers,
    }));
    view
}

fn named_paths(whole: &Model, files: &BTreeSet<PathBuf>) -> usize {
    files
        .iter()
        .filter_map(|file| Some(Document::open(whole, file)?.reference_list().0.len()))
        .sum()
}

/// One file after another, since a refresh must not queue behind this in the thread pool.
fn findings_of(
    project: &Project,
    files: &[&Path],
    whole: &Arc<Model>,
    codes: &BTreeSet<&str>,
) -> Vec<(PathBuf, HistoryFindings)> {
    let model_of = |project| Model::around(project, files.iter().copied(), Some(whole.clone()));
    let with_history = model_of(project.clone());
    let without = std::cell::LazyCell::new(|| model_of(project.clone().with_history(None)));
    let reads_history = |check: &Check| codes.contains(check.code);
    let kept = |&file: &&Path| {
        let report = checks::check_some(&with_history, file, reads_history)?;
        if report.diagnostics.is_empty() {
            return None;
        }
        let plain = checks::check_some(&without, file, reads_history)?;
        Some((
            file.to_path_buf(),
            HistoryFindings::difference(report, &plain)?,
        ))
    };
    files.iter().filter_map(kept).collect()
}
