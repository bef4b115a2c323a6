//! Which diagnostics go out: never old ones over newer ones, and none twice.

use std::collections::BTreeMap;
use std::hash::BuildHasher;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxBuildHasher;
use tracing::debug;

use super::snapshot::Snapshot;
use super::state::{Buffer, Published, State};
use crate::checks::{self, Report};
use crate::loader::model::Model;
use crate::workspace::walk::Progress;

pub enum Notice {
    /// The report's path is the name that the editor knows. With the version, if the file is open.
    Diagnostics(Report, Option<i32>),
    Indexing(Arc<Progress>),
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

fn digest(report: &Report) -> u64 {
    let diagnostics: Vec<_> =
        report.diagnostics.iter().map(|it| (it.code, it.level.name(), &it.span, &it.message)).collect();
    FxBuildHasher.hash_one((diagnostics, if report.diagnostics.is_empty() { "" } else { report.text() }))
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
        self.published.insert(report.path.clone(), Published { edit, digest: digest(&report) });
        notify(Notice::Diagnostics(report, Some(buffer.version)));
    }

    /// Makes these reports, which were made from `snapshot`, all that stands.
    pub(super) fn publish_all(
        &mut self,
        mut reports: BTreeMap<PathBuf, Report>,
        snapshot: &Snapshot,
        notify: &dyn Fn(Notice),
    ) {
        for name in self.published.keys() {
            reports.entry(name.clone()).or_insert_with(|| Report {
                path: name.clone(),
                source: None,
                diagnostics: Vec::new(),
            });
        }
        for (name, report) in reports {
            let edit = snapshot.last_edit(&name);
            if edit != self.last_edit(&name) {
                debug!(?name, "diagnostics dropped: edited during the refresh");
                continue;
            }
            let entry = Published { edit, digest: digest(&report) };
            let before = if edit.is_none() && report.diagnostics.is_empty() {
                self.published.remove(&name)
            } else {
                self.published.insert(name.clone(), entry)
            };
            if before != Some(entry) {
                debug!(?name, count = report.diagnostics.len(), "diagnostics published");
                notify(Notice::Diagnostics(report, snapshot.buffers.get(&name).map(|it| it.version)));
            }
        }
    }
}
