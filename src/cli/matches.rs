//! `matches`: the files that an instruction file applies to.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::bail;

use super::invocation::Invocation;
use super::output::{Format, defused, note, print, print_json};
use crate::intent::misplaced;
use crate::model::Model;
use crate::project::Environment;
use crate::report::coverage::Coverage;
use crate::report::reasons::Reason;
use crate::text::wording::{code, printable};

#[derive(clap::Args)]
pub struct MatchesArguments {
    /// A rule, a CLAUDE.md, an imported file or a skill
    rule: PathBuf,
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
}

pub fn run(arguments: &MatchesArguments) -> anyhow::Result<ExitCode> {
    let invocation = Invocation::here(Environment::of_user())?;
    let path = invocation.existing(&arguments.rule)?;
    let name = code(arguments.rule.to_string_lossy());
    let is_users = invocation.environment.is_personal(&invocation.tree, &path);
    let project = invocation
        .project(if is_users { &invocation.cwd } else { &path })
        .indexed();
    let model = Model::whole(project);
    let real = invocation.tree.real(&path);
    let Some(document) = misplaced::open(&model, &real).or_else(|| misplaced::open(&model, &path))
    else {
        bail!("{name} is not an instruction file, and none imports it");
    };
    let Some(coverage) = Coverage::of(&document) else {
        bail!("Claude Code does not load {name} as instructions");
    };
    let mut files: Vec<String> = coverage
        .first(usize::MAX)
        .iter()
        .map(|file| invocation.show(file))
        .collect();
    files.sort_unstable();
    if arguments.format == Format::Json {
        return print_json(&serde_json::json!({ "always": coverage.is_always, "files": files }));
    }
    let skip = model
        .visits_of(&real)
        .find_map(|visit| visit.outcome.as_ref().err());
    if coverage.is_always && document.offer().is_some() {
        note(&format!(
            "{name} is tied to no file: it loads when it is used."
        ));
    } else if coverage.is_always {
        note(&format!(
            "{name} loads always, so it applies to every file."
        ));
    } else if document.visit.is_none()
        && let Some(skip) = skip
    {
        note(&format!(
            "{name} does not load. {}",
            Reason::of_skip(model.project(), skip).sentence()
        ));
    } else if files.is_empty() {
        note(&format!(
            "{name} applies to no file. Files that git ignores are not listed."
        ));
    }
    let lines: String = files.iter().map(|file| printable(file) + "\n").collect();
    print(&defused(&lines))
}
