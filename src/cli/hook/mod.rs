//! `hook`: tells Claude about the faults that it has just made in an instruction file, and about the instructions that
//! name what it has just moved or deleted.

mod after_command;
mod after_write;
mod event;

use std::path::Path;
use std::process::ExitCode;

use self::event::HookEvent;
use super::invocation::Invocation;
use super::output::note;
use crate::project::{self, Environment};
use crate::syntax::shell::effects::ShellEffects;
use crate::text::wording::count;

/// More would crowd the context that we are here to save.
const MOST_TOLD: usize = 20;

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
    let told = match event.shell_effects() {
        Some(effects) => of_command(&event, &effects)?,
        None => of_file(&event)?,
    };
    (!told.is_empty()).then_some(told)
}

fn of_file(event: &HookEvent) -> Option<String> {
    let invocation = invocation_of(event)?;
    let path = invocation.locate(event.written_file()?);
    let project = project_of(&invocation, &path);
    let before = project
        .tree
        .source(&path)
        .and_then(|now| event.text_before(&now.text));
    Some(problems(after_write::lines(project, &[(path, before)])))
}

fn of_command(event: &HookEvent, effects: &ShellEffects) -> Option<String> {
    // Most commands end here, before the disk is looked at.
    if effects.steps.is_empty() && effects.written.is_empty() {
        return None;
    }
    let invocation = invocation_of(event)?;
    let project = project_of(&invocation, &invocation.cwd);
    let written = after_command::written_files(&invocation, &project, effects);
    let written: Vec<_> = written.into_iter().map(|path| (path, None)).collect();
    let problems = problems(after_write::lines(project.clone(), &written));
    let mentions = after_command::lines(&invocation, project, effects);
    Some(
        problems
            + &under_heading(
                mentions,
                "mention",
                "of what you moved or deleted. Update the instructions",
            ),
    )
}

fn problems(lines: Vec<String>) -> String {
    under_heading(lines, "new problem", "in the instructions that you wrote")
}

fn under_heading(mut lines: Vec<String>, noun: &str, rest: &str) -> String {
    if lines.is_empty() {
        return String::new();
    }
    let found = count(lines.len(), noun);
    lines.truncate(MOST_TOLD);
    format!("claude-md-lsp found {found} {rest}:\n{}", lines.concat())
}

fn invocation_of(event: &HookEvent) -> Option<Invocation> {
    let mut invocation = Invocation::here(Environment::of_user()).ok()?;
    if let Some(cwd) = &event.cwd {
        invocation.tree.cache.shares.allow(cwd);
        invocation.cwd = invocation.locate(cwd);
    }
    Some(invocation)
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
