//! `context`: its arguments, and which report they ask for.

pub mod changes;
mod sections;
pub mod summary;
pub mod tree;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::builder::styling::Style;

use super::invocation::Invocation;
use super::output::{defused, note, print, print_json, print_raw};
use crate::files::paths;
use crate::model::{Launch, Loader, Model};
use crate::project::{Environment, Project};
use crate::release::{ADDED_FOLDERS_VARIABLE, ContextWindow};
use crate::report::context::{self};
use crate::report::{text, why};
use crate::text::wording::{code, printable};

#[derive(clap::Args)]
pub struct ContextArguments {
    /// Also show what loads when Claude reads this file, which need not exist yet, or any file in this folder
    #[arg(value_name = "PATH")]
    file: Option<PathBuf>,
    #[arg(long, value_enum, default_value = "text")]
    format: ContextFormat,
    /// As Claude Code's flag; it needs CLAUDE_CODE_ADDITIONAL_DIRECTORIES_CLAUDE_MD=1 to load instructions
    #[arg(long, value_name = "DIR")]
    add_dir: Vec<PathBuf>,
    /// As Claude Code's flag: load the plugin in this folder
    #[arg(long, value_name = "DIR", conflicts_with_all = ["summary", "sections", "since"])]
    plugin_dir: Vec<PathBuf>,
    /// Assume that the user has approved imports from outside the working directory
    #[arg(long)]
    approve_external: bool,
    /// The model's context window, which sets the budget of the listing of skills [default: the configuration's, or 1m]
    #[arg(long, value_name = "200k|1m", value_parser = |name: &str| ContextWindow::try_from(name.to_owned()))]
    context_window: Option<ContextWindow>,
    /// Print the text as Claude gets it, in order
    #[arg(long, conflicts_with_all = ["summary", "sections", "since", "why"])]
    text: bool,
    /// Say whether this one instruction file reaches Claude for PATH, and why
    #[arg(long, value_name = "RULE", conflicts_with_all = ["summary", "sections", "since"])]
    why: Option<PathBuf>,
    /// List every skill, command and subagent, however many there are
    #[arg(long)]
    all: bool,
    /// Show, for each folder with instructions, how much loads there, and the file for which the most loads
    #[arg(long, conflicts_with_all = ["file", "add_dir", "approve_external"])]
    summary: bool,
    /// Rank the sections that load at launch by cost, each with the way to stop paying for it
    #[arg(long, conflicts_with_all = ["file", "add_dir", "approve_external", "summary", "since"])]
    sections: bool,
    /// Show what has changed in what loads since the merge base of REF and HEAD, uncommitted changes included
    #[arg(long, value_name = "REF", conflicts_with_all = ["file", "add_dir", "approve_external", "summary"])]
    #[arg(required_if_eq("format", "markdown"))]
    since: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum ContextFormat {
    Text,
    Json,
    /// For a pull request, with --since
    Markdown,
}

pub(super) const BOLD: Style = Style::new().bold();
pub(super) const DIM: Style = Style::new().dimmed();

pub fn run(arguments: &ContextArguments) -> anyhow::Result<ExitCode> {
    let invocation = Invocation::here(Environment::of_user())?;
    let project = invocation.project(&invocation.cwd);
    if let Some(revision) = &arguments.since {
        return since(&project, revision, arguments);
    }
    if arguments.sections {
        let ranked = crate::report::sections::ranked(&Model::around(project.indexed(), [], None));
        return match arguments.format {
            ContextFormat::Json => print_json(&serde_json::json!({ "sections": ranked })),
            ContextFormat::Text | ContextFormat::Markdown => {
                print(&defused(&self::sections::text(&ranked)))
            }
        };
    }
    if arguments.summary {
        return summary::run(&invocation, &Model::whole(project.indexed()), arguments);
    }
    let added_folders = arguments
        .add_dir
        .iter()
        .map(|folder| invocation.existing(folder))
        .collect::<anyhow::Result<Vec<_>>>()?;
    let loads_added_folders = invocation
        .environment
        .personal
        .as_ref()
        .is_some_and(|it| it.loads_added_folders);
    if !added_folders.is_empty() && !loads_added_folders {
        note(&format!(
            "note: `--add-dir` loads no instructions unless {ADDED_FOLDERS_VARIABLE}=1"
        ));
    }
    let file = arguments
        .file
        .as_deref()
        .map(|file| read_path(&invocation, file))
        .transpose()?;
    let plugin_folders = arguments
        .plugin_dir
        .iter()
        .map(|folder| invocation.existing(folder))
        .collect::<anyhow::Result<_>>()?;
    let mut launch = Launch {
        added_folders,
        plugin_folders,
        context_window: arguments.context_window,
        ..Launch::by_user(&project, &invocation.cwd)
    };
    launch.approvals.external_imports |= arguments.approve_external;
    launch.approvals.trust |= arguments.approve_external;
    let loader = Loader::start(project, &launch);
    let is_json = arguments.format == ContextFormat::Json;
    if let Some(subject) = &arguments.why {
        let subject = invocation.existing(subject)?;
        let answer = why::why(&loader, file.as_deref(), &subject);
        let verdict = if answer.loads { "Yes" } else { "No" };
        return if is_json {
            print_json(&answer)
        } else {
            print(&defused(&format!(
                "{verdict}. {}\n",
                printable(&answer.message)
            )))
        };
    }
    if arguments.text {
        let context = context::with_text(&loader, file.as_deref());
        return if is_json {
            print_json(&context)
        } else {
            print(&defused(&as_lines(&text::whole(&loader.project, &context))))
        };
    }
    let context = context::context(&loader, file.as_deref());
    if is_json {
        return print_json(&context);
    }
    print(&defused(&tree::of(
        &invocation,
        &context,
        file.as_deref(),
        arguments.all,
    )))
}

/// Tabs and line ends stay, and a terminal obeys no other control character in it.
fn as_lines(text: &str) -> String {
    let line = |line: &str| Vec::from_iter(line.split('\t').map(printable)).join("\t") + "\n";
    text.lines().map(line).collect()
}

fn since(
    project: &Project,
    revision: &str,
    arguments: &ContextArguments,
) -> anyhow::Result<ExitCode> {
    let found = crate::report::changes::since(project, revision, arguments.context_window)?;
    match arguments.format {
        ContextFormat::Json => print_json(&found),
        ContextFormat::Markdown => print_raw(&changes::markdown(&found)),
        ContextFormat::Text => print(&changes::text(&found)),
    }
}

/// Claude Code goes by the name under which a file is read, so links inside the working directory stay as they are.
fn read_path(invocation: &Invocation, argument: &Path) -> anyhow::Result<PathBuf> {
    let named = paths::normalize(&invocation.cwd.join(argument));
    let real = invocation.locate(argument);
    let ends_in_slash = argument
        .to_string_lossy()
        .ends_with(std::path::is_separator);
    let is_folder = ends_in_slash || invocation.tree.folder(&real).is_some();
    let nearest = real
        .ancestors()
        .skip(1)
        .find(|above| invocation.tree.node(above).is_some());
    let is_new = invocation.tree.node(&real).is_none();
    if is_new && nearest.is_some_and(|above| invocation.tree.folder(above).is_some()) {
        note(&format!(
            "note: {} does not exist; this is what would load for it",
            code(argument.to_string_lossy())
        ));
    } else {
        invocation.existing(argument)?;
    }
    let path = if paths::contains(&invocation.cwd, &named) {
        named
    } else {
        real
    };
    Ok(if is_folder {
        context::any_file_in(&path)
    } else {
        path
    })
}
