//! The reports that a refresh publishes: those of all files, or only those that the edits have invalidated.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use tracing::debug;

use super::Session;
use super::buffer::Buffer;
use super::publish::{self, Checked};
use super::refresh::CheckedProjects;
use super::snapshot::Snapshot;
use super::state::{Revision, SessionEvent};
use crate::checks::Report;
use crate::intent::misplaced;
use crate::model::Model;
use crate::project::Project;

pub(super) struct Rechecker<'a> {
    session: &'a Session,
    /// Edits up to here have been published.
    published_to: Revision,
    /// Open documents that no whole model holds, such as those in ignored folders. Nothing tells what they depend on.
    pub unmodelled: BTreeSet<PathBuf>,
    /// Of the checks that have asked for history so far.
    pub history_codes: BTreeSet<&'static str>,
}

impl Rechecker<'_> {
    pub fn new(session: &Session) -> Rechecker<'_> {
        Rechecker {
            session,
            published_to: 0,
            unmodelled: BTreeSet::new(),
            history_codes: BTreeSet::new(),
        }
    }

    /// `early` are reports of a project that has no whole model yet.
    pub fn publish_all(
        &mut self,
        projects: &CheckedProjects,
        now: &Arc<Snapshot>,
        early: &[Report],
    ) {
        self.unmodelled.clear();
        let open: Vec<_> = now
            .buffers
            .iter()
            .map(|(name, buffer)| self.check(projects, now, name, buffer))
            .collect();
        let closed = projects
            .values()
            .flat_map(|known| known.reports.values())
            .chain(early);
        self.publish(now, None, closed, open);
    }

    /// `files` are the real paths that the edits have invalidated.
    pub fn publish_edits(
        &mut self,
        projects: &CheckedProjects,
        now: &Arc<Snapshot>,
        files: &BTreeSet<PathBuf>,
    ) {
        let published_to = self.published_to;
        let (edited, others): (Vec<_>, Vec<_>) = now
            .buffers
            .iter()
            .partition(|(_, it)| it.edited > published_to);
        let mut open = Vec::new();
        for (name, buffer) in edited {
            open.push(self.check(projects, now, name, buffer));
            if self.unmodelled.contains(name) {
                return self.publish_all(projects, now, &[]);
            }
        }
        for (name, buffer) in others {
            if files.contains(&*buffer.location.real) || self.unmodelled.contains(name) {
                open.push(self.check(projects, now, name, buffer));
            }
        }
        let closed = projects
            .values()
            .flat_map(|known| files.iter().filter_map(|file| known.reports.get(file)));
        self.publish(now, Some(files.clone()), closed, open);
    }

    fn check(
        &mut self,
        projects: &CheckedProjects,
        now: &Snapshot,
        name: &Path,
        buffer: &Buffer,
    ) -> Report {
        debug!(?name, "checking a buffer");
        let root = &*buffer.location.root;
        let real = &*buffer.location.real;
        let (index, whole) = projects
            .get(root)
            .map(|it| (it.index.clone(), it.whole.clone()))
            .unzip();
        let is_modelled = whole
            .as_ref()
            .is_some_and(|whole| misplaced::open(whole, real).is_some());
        if let Some(whole) = &whole
            && is_modelled
            && whole.project().tree.has_same_text(&now.tree)
        {
            return publish::report_for(whole, name, buffer);
        }
        let project = Project::open(root, now.tree.clone(), self.session.environment.clone())
            .with_index(index);
        let model = Model::around(project.with_history(None), [name], whole);
        if !is_modelled && misplaced::open(&model, real).is_some() {
            self.unmodelled.insert(name.to_path_buf());
        }
        publish::report_for(&model, name, buffer)
    }

    fn publish<'r>(
        &mut self,
        now: &Arc<Snapshot>,
        outdated: Option<BTreeSet<PathBuf>>,
        closed: impl Iterator<Item = &'r Report> + Clone,
        open: Vec<Report>,
    ) {
        self.history_codes
            .extend(closed.clone().flat_map(|it| &it.history_codes));
        self.history_codes
            .extend(open.iter().flat_map(|it| &it.history_codes));
        let closed = closed
            .filter(|report| !report.diagnostics.is_empty())
            .cloned()
            .collect();
        self.session.send(SessionEvent::Checked(Checked {
            snapshot: now.clone(),
            open,
            closed,
            outdated,
        }));
        self.published_to = now.revision;
    }
}
