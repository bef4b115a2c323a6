//! Which diagnostics go out: never old ones over newer ones, and none twice.

use std::collections::BTreeMap;
use std::hash::BuildHasher;
use std::path::{Path, PathBuf};

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::{Buffer, Notice, State};
use crate::checks::{self, Report};
use crate::loader::model::Model;

/// For each name, the edit that its diagnostics are about, if it is open, and their hash.
pub(super) type Published = FxHashMap<PathBuf, (Option<u64>, u64)>;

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
        let is_current = self.buffers.get(&report.path).is_some_and(|now| now.edited == buffer.edited);
        if is_current && self.published.get(&report.path).is_none_or(|(edit, _)| *edit != Some(buffer.edited)) {
            self.published.insert(report.path.clone(), (Some(buffer.edited), digest(&report)));
            notify(Notice::Diagnostics(report, Some(buffer.version)));
        }
    }

    /// Makes these reports all that stands. They were made when the buffers were `buffers`.
    pub(super) fn publish_all(
        &mut self,
        mut reports: BTreeMap<PathBuf, Report>,
        buffers: &BTreeMap<PathBuf, Buffer>,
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
            let edit = buffers.get(&name).map(|it| it.edited);
            if edit != self.buffers.get(&name).map(|it| it.edited) {
                continue;
            }
            let entry = (edit, digest(&report));
            let before = match edit.is_none() && report.diagnostics.is_empty() {
                true => self.published.remove(&name),
                false => self.published.insert(name.clone(), entry),
            };
            if before != Some(entry) {
                notify(Notice::Diagnostics(report, buffers.get(&name).map(|it| it.version)));
            }
        }
    }
}
