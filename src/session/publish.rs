//! Which diagnostics go out: never old ones over newer ones, and none twice.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::BuildHasher;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxBuildHasher;
use tracing::debug;

use super::buffer::Buffer;
use super::snapshot::Snapshot;
use super::state::{Published, Revision, State};
use crate::checks::{self, Report};
use crate::loader::model::Model;
use crate::workspace::walk::Progress;

pub enum Notice {
    /// The report's path is the name that the editor knows. With the version, if the file is open.
    Diagnostics(Report, Option<i32>),
    Indexing(Arc<Progress>),
    /// The imported files that are not Markdown, whose text an editor does not send unasked.
    Imports(BTreeSet<PathBuf>),
    /// Any answer may now be different.
    Refreshed,
}

/// The diagnostics of the file behind a buffer, and of the link that it is open under.
pub(super) fn report_for(model: &Model, name: &Path, buffer: &Buffer) -> Report {
    let tree = &model.project().tree;
    let mut names = vec![tree.real(name), tree.in_real_folder(name)];
    names.dedup();
    let reports: Vec<Report> = names.iter().filter_map(|name| checks::check(model, name)).collect();
    let source = reports.iter().find_map(|report| report.source.clone()).unwrap_or_else(|| buffer.source.clone());
    let mut diagnostics: Vec<_> = reports.into_iter().flat_map(|report| report.diagnostics).collect();
    let mut seen = rustc_hash::FxHashSet::default();
    diagnostics.retain(|it| seen.insert((it.code, it.span.clone(), it.message.clone())));
    Report { path: name.to_path_buf(), source: Some(source), diagnostics }
}

fn published(report: &Report, edit: Option<Revision>) -> Published {
    let diagnostics: Vec<_> =
        report.diagnostics.iter().map(|it| (it.code, it.level.name(), &it.span, &it.message)).collect();
    let digest = FxBuildHasher.hash_one((diagnostics, if report.diagnostics.is_empty() { "" } else { report.text() }));
    Published { edit, digest, spans: report.diagnostics.iter().map(|it| it.span.clone()).collect() }
}

impl State {
    /// The first word on an edit, unless the refresh has had the last one already.
    pub(super) fn publish_draft(&mut self, report: Report, buffer: &Buffer, notify: &dyn Fn(Notice)) {
        let edit = Some(buffer.edited);
        let is_published = self.published.get(&report.path).is_some_and(|it| it.edit == edit);
        if is_published || self.last_edit(&report.path) != edit {
            debug!(name = ?report.path, buffer.version, "first diagnostics dropped: newer ones exist or will");
            return;
        }
        debug!(name = ?report.path, buffer.version, count = report.diagnostics.len(), "first diagnostics published");
        self.published.insert(report.path.clone(), published(&report, edit));
        notify(Notice::Diagnostics(report, Some(buffer.version)));
    }

    /// Sends those of these reports, which were made from `snapshot`, that the editor does not have.
    pub(super) fn publish(&mut self, reports: BTreeMap<PathBuf, Report>, snapshot: &Snapshot, notify: &dyn Fn(Notice)) {
        for (name, report) in reports {
            let edit = snapshot.last_edit(&name);
            if edit != self.last_edit(&name) {
                debug!(?name, "diagnostics dropped: edited during the refresh");
                continue;
            }
            let entry = published(&report, edit);
            let is_news = if edit.is_none() && report.diagnostics.is_empty() {
                self.published.remove(&name).is_some()
            } else {
                let is_known = self.published.get(&name) == Some(&entry);
                self.published.insert(name.clone(), entry);
                !is_known
            };
            if is_news {
                debug!(?name, count = report.diagnostics.len(), "diagnostics published");
                notify(Notice::Diagnostics(report, snapshot.buffers.get(&name).map(|it| it.version)));
            }
        }
    }
}
