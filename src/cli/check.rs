//! `check`: the diagnostics of whole projects, and their fixes.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::Context as _;
use clap::ValueEnum;

use super::{Invocation, formats, print, print_raw, text};
use crate::checks::{self, Report};
use crate::loader::model::Model;
use crate::refactor::fix_all::{self, Applied};
use crate::refactor::write::{self, Outcome};
use crate::syntax::wording::{self, code, printable};
use crate::workspace::change::Change;
use crate::workspace::config::Level;
use crate::workspace::environment::Environment;
use crate::workspace::paths;
use crate::workspace::project::Project;

#[derive(clap::Args)]
pub struct Arguments {
    /// Check the project that holds each one, and report on the files under it
    #[arg(default_value = ".")]
    paths: Vec<PathBuf>,
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
    /// Apply the fixes that have exactly one answer
    #[arg(long)]
    fix: bool,
    /// Print those fixes as a diff and change nothing; exit status 1 if there are any
    #[arg(long, conflicts_with = "format")]
    diff: bool,
    /// The lowest level that gives exit status 1
    #[arg(long, value_enum, default_value = "error")]
    fail_on: Threshold,
    /// Also check your own CLAUDE.md, rules, settings and auto memory
    #[arg(long)]
    user: bool,
    /// Show hints, which text output otherwise only counts
    #[arg(long)]
    hints: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Text,
    Json,
    Github,
    Sarif,
}

#[derive(Clone, Copy, ValueEnum)]
enum Threshold {
    Error,
    Warning,
}

pub fn run(arguments: &Arguments) -> anyhow::Result<ExitCode> {
    let invocation =
        Invocation::here(if arguments.user { Environment::of_user() } else { Environment::project_only() })?;
    let mut projects = BTreeMap::<Arc<Path>, (Project, Vec<PathBuf>)>::new();
    for argument in &arguments.paths {
        let path = invocation.existing(argument)?;
        let project = invocation.configured_project(&path)?;
        let wanted = &mut projects.entry(project.root.clone()).or_insert((project, Vec::new())).1;
        wanted.extend([invocation.tree.real(&path), path]);
    }
    let (mut reports, mut applied, mut diff, mut failures) = (Vec::new(), Vec::new(), String::new(), Vec::new());
    for (project, wanted) in projects.into_values() {
        let is_wanted = |path: &Path| !project.contains(path) || wanted.iter().any(|it| paths::contains(it, path));
        let select = |model: &Model| checks::check_all(model, is_wanted);
        let mut model = Arc::new(Model::whole(project.clone().indexed()));
        if arguments.fix || arguments.diff {
            let (fixed, fixes) = fix_all::fix_all(model.clone(), select, |fix| {
                fix.changes.iter().flat_map(Change::paths).all(|it| project.contains(it))
            });
            let changes: Vec<Change> = fixes.iter().flat_map(|it| it.fix.changes.clone()).collect();
            let outcomes = write::outcomes(model.project(), fixed.project(), &changes);
            if arguments.diff {
                diff.extend(outcomes.iter().map(|outcome| unified_diff(&invocation, outcome)));
                continue;
            }
            let write =
                |it: &Outcome| it.write().with_context(|| format!("cannot fix {}", code(invocation.show(&it.path))));
            let failed: Vec<_> = outcomes.iter().filter_map(|it| Some((it.path.clone(), write(it).err()?))).collect();
            let is_written = |it: &Applied| {
                !it.fix.changes.iter().flat_map(Change::paths).any(|path| failed.iter().any(|(it, _)| it == path))
            };
            applied.extend(fixes.into_iter().filter(is_written));
            failures.extend(failed.into_iter().map(|(_, error)| error));
            if !outcomes.is_empty() {
                let tree = crate::workspace::tree::Tree::new(Arc::new(project.tree.disk.renewed()));
                model = Arc::new(Model::whole(project.with_tree(tree).indexed()));
            }
        }
        reports.extend(select(&model));
        // Freeing a large model takes longer than printing its report, and the process is about to end.
        std::mem::forget(model);
    }
    if arguments.diff {
        print_raw(&diff)?;
        return Ok(ExitCode::from(u8::from(!diff.is_empty())));
    }
    reports.sort_by(|one, other| one.path.cmp(&other.path));
    reports.dedup_by(|one, other| one.path == other.path);
    report(arguments, &invocation, &reports, &applied)?;
    if let Some(first) = failures.pop() {
        failures.iter().for_each(|error| eprintln!("error: {}", printable(&format!("{error:#}"))));
        return Err(first);
    }
    let lowest = match arguments.fail_on {
        Threshold::Error => Level::Error,
        Threshold::Warning => Level::Warning,
    };
    Ok(ExitCode::from(u8::from(reports.iter().flat_map(|it| &it.diagnostics).any(|it| it.level >= lowest))))
}

fn report(
    arguments: &Arguments,
    invocation: &Invocation,
    reports: &[Report],
    applied: &[Applied],
) -> anyhow::Result<ExitCode> {
    let lowest = if arguments.hints { Level::Hint } else { Level::Info };
    match arguments.format {
        Format::Text => print(&text::report(invocation, reports, applied, lowest)),
        Format::Json => print_raw(&formats::json(invocation, reports)?),
        Format::Github => print_raw(&formats::github(invocation, reports, lowest)),
        Format::Sarif => print_raw(&formats::sarif(invocation, reports)?),
    }
}

/// In the form that `git apply` takes. On a terminal, control characters in users' text are made visible.
fn unified_diff(invocation: &Invocation, outcome: &Outcome) -> String {
    use std::io::IsTerminal;
    let new = printable(&invocation.show(&outcome.path));
    let old = outcome.before.as_ref().map(|(path, _)| printable(&invocation.show(path)));
    let head = match &old {
        Some(old) if *old != new => format!("diff --git a/{old} b/{new}\nrename from {old}\nrename to {new}\n"),
        Some(_) => format!("diff --git a/{new} b/{new}\n"),
        None => format!("diff --git a/{new} b/{new}\nnew file mode 100644\n"),
    };
    let before = outcome.before.as_ref().map_or("", |(_, source)| &source.text);
    let old = old.map_or("/dev/null".to_owned(), |old| format!("a/{old}"));
    let diff = similar::TextDiff::from_lines(before, outcome.source.text.as_str());
    let diff = head + &diff.unified_diff().header(&old, &format!("b/{new}")).to_string();
    match std::io::stdout().is_terminal() {
        true => diff.lines().map(|line| wording::printable(&line.replace('\t', "    ")) + "\n").collect(),
        false => diff,
    }
}
