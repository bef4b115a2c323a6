//! `hook`: tells Claude about the faults of an instruction file that it has just written, and about the
//! instructions that name what it has just moved or deleted.

mod after_command;

use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use serde::Deserialize;

use super::invocation::Invocation;
use super::output::note;
use crate::checks::{self, Report};
use crate::files::paths;
use crate::model::Model;
use crate::project::{self, Environment, Level};
use crate::refactor::advice;
use crate::syntax::shell::removals::Removals;
use crate::text::lines::LineIndex;
use crate::text::wording::{count, printable};

/// More would crowd the context that we are here to save.
const MOST_TOLD: usize = 20;

#[derive(Deserialize)]
struct HookEvent {
    cwd: Option<PathBuf>,
    tool_input: Input,
}

#[derive(Deserialize)]
struct Input {
    file_path: Option<PathBuf>,
    command: Option<String>,
}

/// Status 2 sends standard error to the model. A fault of our own must never do that, so every failure is silence.
pub fn run() -> ExitCode {
    std::panic::set_hook(Box::new(|_| {}));
    match std::panic::catch_unwind(faults) {
        Ok(Some(text)) => {
            note(&text);
            ExitCode::from(2)
        }
        _ => ExitCode::SUCCESS,
    }
}

fn faults() -> Option<String> {
    let input = std::io::read_to_string(std::io::stdin()).ok()?;
    let event: HookEvent = serde_json::from_str(&input).ok()?;
    match &event.tool_input.command {
        Some(command) => left_behind(&event, command),
        None => faults_of_file(&event),
    }
}

fn invocation_of(event: &HookEvent) -> Option<Invocation> {
    let mut invocation = Invocation::here(Environment::of_user()).ok()?;
    if let Some(cwd) = &event.cwd {
        invocation.tree.cache.shares.allow(cwd);
        invocation.cwd = invocation.locate(cwd);
    }
    Some(invocation)
}

fn left_behind(event: &HookEvent, command: &str) -> Option<String> {
    // Most commands end here, before the disk is looked at.
    let removals = Removals::of(command);
    if removals.steps.is_empty() {
        return None;
    }
    let invocation = invocation_of(event)?;
    let mut lines = after_command::lines(
        &invocation,
        project_of(&invocation, &invocation.cwd),
        &removals,
    );
    if lines.is_empty() {
        return None;
    }
    let mentions = count(lines.len(), "mention");
    lines.truncate(MOST_TOLD);
    Some(format!(
        "claude-md-lsp found {mentions} of what you moved or deleted. Update the instructions:\n{}",
        lines.concat()
    ))
}

fn faults_of_file(event: &HookEvent) -> Option<String> {
    let invocation = invocation_of(event)?;
    let path = invocation.locate(event.tool_input.file_path.as_ref()?);
    // The process is about to end, which frees it far sooner.
    let model = ManuallyDrop::new(Model::around(
        project_of(&invocation, &path),
        [path.as_path()],
        None,
    ));

    // A link is checked under both of its names.
    let mut names = vec![invocation.tree.real(&path), path];
    names.dedup();
    let mut reports: Vec<Report> = names
        .iter()
        .filter_map(|name| checks::check(&model, name))
        .collect();
    advice::add(&model, &mut reports);
    let mut lines: Vec<String> = reports.iter().flat_map(serious_lines).collect();
    if lines.is_empty() {
        return None;
    }
    let problems = count(lines.len(), "problem");
    lines.truncate(MOST_TOLD);
    Some(format!(
        "claude-md-lsp found {problems} in the instruction file that you wrote:\n{}",
        lines.concat()
    ))
}

fn project_of(invocation: &Invocation, path: &Path) -> project::Project {
    // Outside git, the project is where Claude Code started, wherever it has gone since.
    let start = match std::env::var_os("CLAUDE_PROJECT_DIR") {
        Some(folder) => invocation.locate(Path::new(&folder)),
        None => invocation.cwd.clone(),
    };
    let is_personal = invocation.environment.is_personal(&invocation.tree, path);
    let in_project = if is_personal { &start } else { path };
    let root = project::root_of(&invocation.tree, in_project, std::slice::from_ref(&start));
    project::Project::open(
        &root,
        invocation.tree.clone(),
        invocation.environment.clone(),
    )
}

/// One line for each warning and error.
fn serious_lines(report: &Report) -> Vec<String> {
    let name = printable(&paths::slashed(&report.path));
    let index = LineIndex::new(report.text());
    let mut lines = Vec::new();
    for it in report
        .diagnostics
        .iter()
        .filter(|it| it.level >= Level::Warning)
    {
        let (line, column) = index.line_and_column(it.span.start);
        lines.push(format!(
            "{name}:{line}:{column}: {}[{}]: {}\n",
            it.level.name(),
            it.code,
            it.message
        ));
    }
    lines
}
