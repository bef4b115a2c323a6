//! `check`: the diagnostics of whole projects, and their fixes.

use self::selection::{FixPlan, Selection, select};

mod formats;
mod grouping;
mod selection;
mod text;

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::Context as _;
use clap::ValueEnum;

use super::diff;
use super::invocation::Invocation;
use super::output::{note, print, print_raw};
use crate::checks::Report;
use crate::checks::fix::Applicability;
use crate::files::{Change, paths};
use crate::project::{Environment, Level};
use crate::refactor::advice;
use crate::refactor::fix_all::Applied;
use crate::refactor::write;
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
    /// Check what the next commit would hold, and report only what is new in it
    #[arg(long, conflicts_with_all = ["since", "fixing", "user"])]
    staged: bool,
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
        let mut model = Arc::new(selection.model());
        if arguments.fix {
            let plan = selection.plan_fixes(&model, least)?;
            let changes_files = !plan.outcomes.is_empty();
            if changes_files {
                write::uninterrupted(|| written.write(&invocation, plan))?;
                model = Arc::new(selection.read_again());
            }
        }
        if let [baseline] = selection.baselines.as_slice() {
            baseline.measure_growth(&model);
        }
        let mut found = selection.check(&model);
        for baseline in &selection.baselines {
            old_notes += &text::old_note(
                baseline.remove_old(&model, &mut found),
                &baseline.commit_name(),
            );
        }
        selection.ensure_complete()?;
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
    let mut notes = old_notes + &text::unchecked_note(&invocation, &unchecked);
    if arguments.staged
        && reports
            .iter()
            .flat_map(|it| &it.diagnostics)
            .any(|it| it.level >= Level::Warning)
    {
        notes += text::STAGED_NOTE;
    }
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

fn print_diff(
    invocation: &Invocation,
    selections: &[Selection],
    least: Applicability,
) -> anyhow::Result<ExitCode> {
    let mut output = String::new();
    for selection in selections {
        let model = Arc::new(selection.model());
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
