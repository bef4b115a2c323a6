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
use crate::model::Model;
use crate::project::index::walk::Progress;
use crate::refactor::advice;

pub enum Notice {
    /// The report's path is the name that the editor knows. With the version, if the file is open.
    Diagnostics(Report, Option<i32>),
    Indexing(Arc<Progress>),
    /// The imported files that are not Markdown, whose text an editor does not send unasked.
    Imports(BTreeSet<PathBuf>),
    /// Some folders have no watch.
    Unwatched,
    /// Any answer may now be different.
    Refreshed,
}

pub type Notify = Arc<dyn Fn(Notice) + Send + Sync>;

/// What a refresh has to publish.
pub struct Checked {
    pub snapshot: Arc<Snapshot>,
    /// Under the names that the editor knows.
    pub open: Vec<Report>,
    /// Under their real paths.
    pub closed: Vec<Report>,
    /// The real paths that lose their diagnostics unless there is a report for them. `None` means all.
    pub outdated: Option<BTreeSet<PathBuf>>,
}

/// The diagnostics of the file behind a buffer, and of the link that it is open under.
pub(super) fn report_for(model: &Model, name: &Path, buffer: &Buffer) -> Report {
    let tree = &model.project().tree;
    let mut names = vec![tree.real(name), tree.in_real_folder(name)];
    names.dedup();
    let mut reports: Vec<Report> = names
        .iter()
        .filter_map(|name| checks::check(model, name))
        .collect();
    // The proof uses the thread pool, and must not queue behind the first walk.
    if model.project().index().is_some() {
        advice::add(model, &mut reports);
    }
    let source = reports
        .iter()
        .find_map(|report| report.source.clone())
        .unwrap_or_else(|| buffer.source.clone());
    let history_codes = reports
        .iter()
        .flat_map(|report| report.history_codes.clone())
        .collect();
    let mut diagnostics: Vec<_> = reports
        .into_iter()
        .flat_map(|report| report.diagnostics)
        .collect();
    let mut seen = rustc_hash::FxHashSet::default();
    diagnostics.retain(|it| seen.insert((it.code, it.span.clone(), it.message.clone())));
    Report {
        path: name.to_path_buf(),
        source: Some(source),
        diagnostics,
        history_codes,
        ..Report::default()
    }
}

fn digest(report: &Report) -> u64 {
    let diagnostics: Vec<_> = report
        .diagnostics
        .iter()
        .map(|it| (it.code, it.level.name(), &it.span, &it.message))
        .collect();
    FxBuildHasher.hash_one((
        diagnostics,
        if report.diagnostics.is_empty() {
            ""
        } else {
            report.text()
        },
    ))
}

impl State {
    /// The first word on an edit, unless the refresh has had the last one already.
    pub(super) fn publish_draft(&mut self, report: Report, edit: Revision) {
        let edit = Some(edit);
        let is_published = self
            .published
            .get(&report.path)
            .is_some_and(|it| it.edit == edit);
        if is_published || self.last_edit(&report.path) != edit {
            debug!(name = ?report.path, "first diagnostics dropped: newer ones exist or will");
            return;
        }
        debug!(name = ?report.path, count = report.diagnostics.len(), "first diagnostics published");
        self.publish_if_new(report);
    }

    /// Sends those of the reports that the editor does not have.
    pub(super) fn publish(
        &mut self,
        Checked {
            snapshot,
            open,
            closed,
            outdated,
        }: Checked,
    ) {
        let outdated: Vec<PathBuf> = match outdated {
            Some(files) => files.iter().map(|file| self.spelling_of(file)).collect(),
            None => self.published.keys().cloned().collect(),
        };
        let cleared = outdated.into_iter().map(|path| Report {
            path,
            ..Report::default()
        });
        let closed = closed.into_iter().map(|report| Report {
            path: self.spelling_of(&report.path),
            ..report
        });
        let not_open = cleared
            .chain(closed)
            .filter(|report| !snapshot.buffers.contains_key(&report.path));
        let reports: BTreeMap<_, _> = not_open
            .chain(open)
            .map(|report| (report.path.clone(), report))
            .collect();
        for (name, report) in reports {
            let edit = snapshot.last_edit(&name);
            if edit != self.last_edit(&name) {
                debug!(?name, "diagnostics dropped: edited during the refresh");
                continue;
            }
            self.publish_if_new(report);
        }
    }

    /// Sends what history now says of these real paths. A file that waits for other diagnostics gets it with those.
    pub(super) fn publish_again(&mut self, files: &BTreeSet<PathBuf>) {
        let open = self
            .buffers
            .iter()
            .filter(|(_, buffer)| files.contains(&*buffer.location.real));
        let names = open
            .map(|(name, _)| name.clone())
            .chain(files.iter().map(|file| self.spelling_of(file)));
        for name in names.collect::<BTreeSet<_>>() {
            let plain = match (self.published.get(&name), self.last_edit(&name)) {
                (Some(published), edit) if published.edit == edit => published.plain.clone(),
                (None, None) => Report {
                    path: name,
                    ..Report::default()
                },
                _ => continue,
            };
            self.publish_if_new(plain);
        }
    }

    /// `plain` is about the text that the file has now.
    fn publish_if_new(&mut self, plain: Report) {
        let name = plain.path.clone();
        let (edit, version) = self
            .buffers
            .get(&name)
            .map(|it| (it.edited, it.version))
            .unzip();
        let report = self.with_history(plain.clone());
        let is_news = if edit.is_none() && report.diagnostics.is_empty() {
            self.published.remove(&name).is_some()
        } else {
            let digest = digest(&report);
            let spans = report
                .diagnostics
                .iter()
                .map(|it| it.span.clone())
                .collect();
            let known = self.published.insert(
                name.clone(),
                Published {
                    edit,
                    digest,
                    spans,
                    plain,
                },
            );
            known.is_none_or(|known| (known.edit, known.digest) != (edit, digest))
        };
        if is_news {
            debug!(
                ?name,
                count = report.diagnostics.len(),
                "diagnostics published"
            );
            (self.notify)(Notice::Diagnostics(report, version));
        }
    }

    fn with_history(&self, mut report: Report) -> Report {
        if self
            .searched
            .values()
            .all(|searched| searched.findings.is_empty())
        {
            return report;
        }
        let real = match self.buffers.get(&report.path) {
            Some(buffer) => buffer.location.real.to_path_buf(),
            None => self.tree.in_real_folder(&report.path),
        };
        if let Some(kept) = self
            .searched
            .values()
            .find_map(|searched| searched.findings.get(&real))
        {
            report.source = report.source.take().or_else(|| self.tree.source(&real));
            kept.add_to(&mut report);
        }
        report
    }
}
