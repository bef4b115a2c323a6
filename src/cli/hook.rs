//! `hook`: tells Claude about the faults of an instruction file that it has just written.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use serde::Deserialize;

use super::Invocation;
use crate::checks;
use crate::loader::model::Model;
use crate::syntax::lines::LineIndex;
use crate::syntax::wording::{count, printable};
use crate::workspace::config::Level;
use crate::workspace::environment::Environment;
use crate::workspace::{paths, project};

/// More would crowd the context that we are here to save.
const MOST_TOLD: usize = 20;

#[derive(Deserialize)]
struct Event {
    cwd: Option<PathBuf>,
    tool_input: Input,
}

#[derive(Deserialize)]
struct Input {
    file_path: PathBuf,
}

/// Status 2 sends standard error to the model. A fault of our own must never do that, so every failure is silence.
pub fn run() -> ExitCode {
    std::panic::set_hook(Box::new(|_| {}));
    match std::panic::catch_unwind(faults) {
        Ok(Some(text)) => {
            eprint!("{text}");
            ExitCode::from(2)
        }
        _ => ExitCode::SUCCESS,
    }
}

fn faults() -> Option<String> {
    let event: Event = serde_json::from_str(&std::io::read_to_string(std::io::stdin()).ok()?).ok()?;
    let mut invocation = Invocation::here(Environment::of_user()).ok()?;
    invocation.cwd = event.cwd.map_or(invocation.cwd.clone(), |cwd| invocation.locate(&cwd));
    let path = invocation.locate(&event.tool_input.file_path);
    // Outside git, the project is where Claude Code started, wherever it has gone since.
    let start =
        std::env::var_os("CLAUDE_PROJECT_DIR").map_or(invocation.cwd.clone(), |it| invocation.locate(Path::new(&it)));
    let holder = if invocation.environment.is_personal(&invocation.tree, &path) { &start } else { &path };
    let root = project::root_of(&invocation.tree, holder, std::slice::from_ref(&start));
    let model = Model::around(
        project::Project::open(&root, invocation.tree.clone(), invocation.environment.clone()),
        [path.as_path()],
        None,
    );
    let names = [invocation.tree.real(&path), path];
    let reports =
        names[..if names[0] == names[1] { 1 } else { 2 }].iter().filter_map(|name| checks::check(&model, name));
    let mut lines = Vec::new();
    for report in reports {
        let (name, index) = (printable(&paths::slashed(&report.path)), LineIndex::new(report.text()));
        for it in report.diagnostics.iter().filter(|it| it.level >= Level::Warning) {
            let (line, column) = index.line_and_column(it.span.start);
            lines.push(format!("{name}:{line}:{column}: {}[{}]: {}\n", it.level.name(), it.code, it.message));
        }
    }
    let heading =
        format!("claude-md-lsp found {} in the instruction file that you wrote:\n", count(lines.len(), "problem"));
    (!lines.is_empty()).then(|| heading + &lines[..lines.len().min(MOST_TOLD)].concat())
}
