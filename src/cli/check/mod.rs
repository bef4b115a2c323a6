//! `check`: the diagnostics of whole projects, and their fixes.

mod formats;
mod grouping;
mod text;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::Context as _;
use clap::ValueEnum;
use rustc_hash::FxHashSet;

use super::diff;
use super::invocation::Invocation;
use super::output::{note, print, print_raw};
use crate::checks::baseline::Baseline;
use crate::checks::fix::Applicability;
use crate::checks::{self, Report};
use crate::files::{Change, Tree, paths};
use crate::model::Model;
use crate::project::{Environment, Level, Project};
use crate::refactor::advice;
use crate::refactor::fix_all::{self, Applied};
use crate::refactor::write::{self, WriteOutcome};
use crate::text::wording::{code, printable};

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("fixing").multiple(true))]
pub struct CheckArguments {
    /// Check the project that holds each one, and report on the files under it
    #[arg(default_value = ".")]
    paths: Vec<PathBuf>,
    #[arg(long, value_enum, default_value = "text")]
    format: CheckFormat,
    /// Apply the safe fixes: those with one reading, which the text shows was meant
    #[arg(long, group = "fixing")]
    fix: bool,
    /// Print those fixes as a diff and change nothing; exit status 1 if there are any
    #[arg(long, group = "fixing", conflicts_with = "format")]
    diff: bool,
    /// With --fix or --diff, also take good guesses, such as a similar name
    #[arg(long, requires = "fixing")]
    unsafe_fixes: bool,
    /// Report only what is new since the merge base of REF and HEAD, uncommitted changes included
    #[arg(long, value_name = "REF")]
    since: Option<String>,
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
enum CheckFormat {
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

impl Threshold {
    fn level(self) -> Level {
        match self {
            Threshold::Error => Level::Error,
            Threshold::Warning => Level::Warning,
        }
    }
}

pub fn run(arguments: &CheckArguments) -> anyhow::Result<ExitCode> {
    let mut invocation = Invocation::here(Environment::of_user())?;
    let is_users = |path: &PathBuf| {
        invocation
            .environment
            .is_personal(&invocation.tree, &invocation.locate(path))
    };
    if !arguments.user && !arguments.paths.iter().all(is_users) {
        invocation.environment = Arc::new(Environment::project_only());
    }
    let selections = select(&invocation, arguments)?;
    let least = if arguments.unsafe_fixes {
        Applicability::Unsafe
    } else {
        Applicability::Safe
    };
    if arguments.diff {
        return print_diff(&invocation, &selections, least);
    }

    let mut reports = Vec::new();
    let mut unchecked = Vec::new();
    let mut unread = Vec::new();
    let mut old_notes = String::new();
    let mut gaps = BTreeSet::new();
    let mut written = WrittenFixes::default();
    for selection in &selections {
        let mut model = Arc::new(selection.model(selection.project.clone()));
        if arguments.fix {
            let plan = selection.plan_fixes(&model, least)?;
            let changes_files = !plan.outcomes.is_empty();
            if changes_files {
                write::uninterrupted(|| written.write(&invocation, plan))?;
                model = Arc::new(selection.read_again());
            }
        }
        let mut found = selection.check(&model);
        if let Some(baseline) = &selection.baseline {
            old_notes += &text::old_note(
                baseline.remove_old(&model, &mut found),
                &baseline.commit_name(),
            );
            baseline.ensure_complete()?;
        }
        advice::add_and_prove_fixes(&model, &mut found);
        unread.extend(selection.unread(&model, &found));
        reports.extend(found);
        unchecked.extend(selection.unchecked_above(&model));
        gaps.extend(model.project().history_gaps());
        // Freeing a large model takes longer than printing its report, and the process is about to end.
        std::mem::forget(model);
    }
    std::mem::forget(selections);
    reports.sort_by(|one, other| paths::compare(&one.path, &other.path));
    reports.dedup_by(|one, other| one.path == other.path);
    let notes = old_notes + &text::unchecked_note(&invocation, &unchecked);
    report(arguments, &invocation, &reports, &written.applied, &notes)?;
    for (path, reason) in unread {
        note(&printable(&format!(
            "note: {} was not checked: {reason}",
            code(invocation.show(&path))
        )));
    }
    note(&text::history_note(&gaps));
    fail_with(written.failures)?;

    let mut diagnostics = reports.iter().flat_map(|report| &report.diagnostics);
    let has_failed = diagnostics.any(|it| it.level >= arguments.fail_on.level());
    Ok(ExitCode::from(u8::from(has_failed)))
}

/// A project, and the files and folders in it that the arguments name.
struct Selection {
    project: Project,
    paths: Vec<PathBuf>,
    /// With `--user`.
    includes_user: bool,
    /// With `--since`.
    baseline: Option<Baseline>,
}

/// The proved fixes, and the files as they would leave them.
struct FixPlan {
    fixes: Vec<Applied>,
    outcomes: Vec<WriteOutcome>,
}

fn select(invocation: &Invocation, arguments: &CheckArguments) -> anyhow::Result<Vec<Selection>> {
    let mut by_root = BTreeMap::<Arc<Path>, Selection>::new();
    for argument in &arguments.paths {
        let path = invocation.existing(argument)?;
        let project = invocation.configured_project(&path)?;
        let selection = by_root.entry(project.root.clone()).or_insert(Selection {
            project,
            paths: Vec::new(),
            includes_user: arguments.user,
            baseline: None,
        });
        selection.paths.extend([invocation.tree.real(&path), path]);
        selection.paths.dedup();
    }
    for selection in by_root.values_mut() {
        selection.project.named_paths = selection.paths.as_slice().into();
        if let Some(revision) = &arguments.since {
            selection.baseline = Some(Baseline::since(&selection.project, revision)?);
        }
    }
    Ok(by_root.into_values().collect())
}

impl Selection {
    /// A file that is named is checked even in a folder that the walk passes over.
    fn model(&self, project: Project) -> Model {
        Model::whole_with(
            project.indexed(),
            &Vec::from_iter(self.paths.iter().map(PathBuf::as_path)),
        )
    }

    fn includes(&self, path: &Path) -> bool {
        (self.includes_user && !self.project.contains(path))
            || self.paths.iter().any(|named| paths::contains(named, path))
    }

    fn check(&self, model: &Model) -> Vec<Report> {
        let mut reports = checks::check_all(model, |path| self.includes(path));
        let unlisted: Vec<&PathBuf> = self
            .paths
            .iter()
            .filter(|path| !reports.iter().any(|it| it.path == **path))
            .collect();
        reports.extend(
            unlisted
                .into_iter()
                .filter(|path| model.is_ours(path))
                .filter_map(|path| checks::check(model, path)),
        );
        reports
    }

    /// The files that the arguments name and that have no report, each with the reason.
    fn unread(&self, model: &Model, reports: &[Report]) -> BTreeSet<(PathBuf, &'static str)> {
        let project = &self.project;
        let has_report = |path: &Path| {
            reports
                .iter()
                .any(|it| it.path == path || it.path == project.tree.real(path))
        };
        let reason = |path: &Path| match paths::below(&project.root, path) {
            Some(name) if project.config.excludes(&name) => {
                "`exclude` in the configuration matches it"
            }
            _ if !model.is_ours(path) => "it is outside the project",
            _ => "Claude Code does not load it, and no instruction file imports it",
        };
        let files = self
            .paths
            .iter()
            .filter(|path| project.tree.folder(path).is_none() && !has_report(path));
        files.map(|path| (path.clone(), reason(path))).collect()
    }

    /// The instruction files that can load in the named folders, and lie outside them.
    fn unchecked_above(&self, model: &Model) -> Vec<PathBuf> {
        let mut seen = FxHashSet::default();
        let mut files = Vec::new();
        for folder in self
            .paths
            .iter()
            .filter(|path| self.project.tree.folder(path).is_some())
        {
            for visit in model
                .launch()
                .iter()
                .chain(model.nested_down_to(folder))
                .chain(model.scoped())
            {
                if visit.loads()
                    && visit.via.is_none()
                    && !self.includes(&visit.real)
                    && seen.insert(&visit.real)
                {
                    files.push(visit.real.to_path_buf());
                }
            }
        }
        files
    }

    fn plan_fixes(&self, model: &Arc<Model>, least: Applicability) -> anyhow::Result<FixPlan> {
        let check_new = |model: &Model| {
            let mut reports = self.check(model);
            if let Some(baseline) = &self.baseline {
                baseline.remove_old(model, &mut reports);
            }
            reports
        };
        let (fixed, fixes) = fix_all::fix_all(model.clone(), check_new, least, |fix| {
            fix.changes
                .iter()
                .flat_map(Change::paths)
                .all(|path| self.project.contains(path))
        });
        if let Some(baseline) = &self.baseline {
            baseline.ensure_complete()?;
        }
        let changes: Vec<Change> = fixes.iter().flat_map(|it| it.fix.changes.clone()).collect();
        let outcomes = write::outcomes(model.project(), fixed.project(), &changes);
        Ok(FixPlan { fixes, outcomes })
    }

    /// The model of what is on disk now.
    fn read_again(&self) -> Model {
        let tree = Tree::new(Arc::new(self.project.tree.cache.renewed()));
        self.model(self.project.with_tree(tree))
    }
}

fn print_diff(
    invocation: &Invocation,
    selections: &[Selection],
    least: Applicability,
) -> anyhow::Result<ExitCode> {
    let mut output = String::new();
    for selection in selections {
        let model = Arc::new(selection.model(selection.project.clone()));
        for outcome in selection.plan_fixes(&model, least)?.outcomes {
            output += &diff::unified(invocation, &outcome);
        }
    }
    print_raw(&output)?;
    Ok(ExitCode::from(u8::from(!output.is_empty())))
}

#[derive(Default)]
struct WrittenFixes {
    applied: Vec<Applied>,
    failures: Vec<anyhow::Error>,
}

impl WrittenFixes {
    /// A file that cannot be written does not stop the others.
    fn write(&mut self, invocation: &Invocation, plan: FixPlan) {
        let mut unwritten = Vec::new();
        for outcome in &plan.outcomes {
            let result = outcome
                .write()
                .with_context(|| format!("cannot fix {}", code(invocation.show(&outcome.path))));
            if let Err(error) = result {
                unwritten.push(&outcome.path);
                self.failures.push(error);
            }
        }
        for applied in plan.fixes {
            let has_failed = applied
                .fix
                .changes
                .iter()
                .flat_map(Change::paths)
                .any(|path| unwritten.iter().any(|it| *it == path));
            if !has_failed {
                self.applied.push(applied);
            }
        }
    }
}

/// Returns the last failure, which the caller prints, after printing those before it.
fn fail_with(mut failures: Vec<anyhow::Error>) -> anyhow::Result<()> {
    let Some(last) = failures.pop() else {
        return Ok(());
    };
    for error in failures {
        note(&format!("error: {}", printable(&format!("{error:#}"))));
    }
    Err(last)
}

fn report(
    arguments: &CheckArguments,
    invocation: &Invocation,
    reports: &[Report],
    applied: &[Applied],
    notes: &str,
) -> anyhow::Result<ExitCode> {
    let lowest = if arguments.hints {
        Level::Hint
    } else {
        Level::Info
    };
    match arguments.format {
        CheckFormat::Text => print(&(text::report(invocation, reports, applied, lowest) + notes)),
        CheckFormat::Json => print_raw(&formats::json(invocation, reports)?),
        CheckFormat::Github => print_raw(&formats::github(invocation, reports, lowest)),
        CheckFormat::Sarif => print_raw(&formats::sarif(invocation, reports)?),
    }
}
