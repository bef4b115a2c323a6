//! The part of `hook` that follows a write: the errors and warnings that the files did not have before.

use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::checks::{self, Report, baseline};
use crate::files::paths;
use crate::model::Model;
use crate::project::{Level, Project};
use crate::refactor::advice;
use crate::syntax::Source;
use crate::text::lines::LineIndex;
use crate::text::wording::printable;

/// Each file comes with its text before the write, if that is known. Otherwise the last commit's stands in.
pub fn lines(project: Project, files: &[(PathBuf, Option<String>)]) -> Vec<String> {
    if files.is_empty() {
        return Vec::new();
    }
    let paths = || files.iter().map(|(path, _)| path.as_path());
    // The process is about to end, which frees it far sooner.
    let model = ManuallyDrop::new(Model::around(project.clone(), paths(), None));
    // A link is checked under both of its names.
    let mut names: Vec<PathBuf> = paths()
        .flat_map(|it| [project.tree.real(it), it.to_path_buf()])
        .collect();
    paths::sort_distinct(&mut names);
    let mut reports: Vec<Report> = names
        .iter()
        .filter_map(|name| checks::check(&model, name))
        .collect();
    for report in &mut reports {
        report.diagnostics.retain(|it| it.level >= Level::Warning);
    }
    reports.retain(|it| !it.diagnostics.is_empty());
    if reports.is_empty() {
        return Vec::new();
    }
    let before = ManuallyDrop::new(Model::around(
        project_before(&project, files),
        paths(),
        None,
    ));
    for report in &mut reports {
        if let Some(old) = checks::check(&before, &report.path) {
            baseline::remove_those_of(&old, report);
        }
    }
    advice::add(&model, &mut reports);
    reports.iter().flat_map(lines_of).collect()
}

fn project_before(project: &Project, files: &[(PathBuf, Option<String>)]) -> Project {
    let mut tree = project.tree.clone();
    for (path, text) in files {
        let known = text.clone().map(|it| Arc::new(Source::new(it)));
        tree.lay_over(path, known.or_else(|| committed(project, path)));
    }
    project.with_tree(tree)
}

fn committed(project: &Project, path: &Path) -> Option<Arc<Source>> {
    let history = project.history()?;
    let real = project.tree.real(path);
    history.source(history.entry(&history.head, &paths::below(&project.root, &real)?)?)
}

fn lines_of(report: &Report) -> Vec<String> {
    let name = printable(&paths::slashed(&report.path));
    let index = LineIndex::new(report.text());
    let line = |it: &checks::Diagnostic| {
        let (line, column) = index.line_and_column(it.span.start);
        format!(
            "{name}:{line}:{column}: {}[{}]: {}\n",
            it.level.name(),
            it.code,
            it.message
        )
    };
    report.diagnostics.iter().map(line).collect()
}
