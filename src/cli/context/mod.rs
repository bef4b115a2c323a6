//! `context`: what loads, as a tree with each file's share.

mod changes;
mod sections;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::builder::styling::Style;

use super::invocation::Invocation;
use super::output::{defused, note, print, print_json, print_raw};
use crate::files::paths;
use crate::model::budget::FolderTotal;
use crate::model::{Launch, Loader, Model, OfferKind, Scope};
use crate::project::{Environment, Project};
use crate::release::{ADDED_FOLDERS_VARIABLE, ContextWindow};
use crate::report::context::{self, Context, Loaded, NotLoaded};
use crate::report::offered::Offered;
use crate::report::worst::{self, WorstCase};
use crate::syntax::Size;
use crate::text::wording::{self, code, count, printable};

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
    /// Assume that the user has approved imports from outside the working directory
    #[arg(long)]
    approve_external: bool,
    /// The model's context window, which sets the budget of the listing of skills [default: the configuration's, or 1m]
    #[arg(long, value_name = "200k|1m", value_parser = |name: &str| ContextWindow::try_from(name.to_owned()))]
    context_window: Option<ContextWindow>,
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

const BAR: usize = 12;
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
        return summary(&invocation, &Model::whole(project.indexed()), arguments);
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
    let launch = Launch {
        cwd: Some(invocation.cwd.clone()),
        added_folders,
        approves_external: arguments.approve_external,
        context_window: arguments.context_window,
    };
    let loader = Loader::start(project, &launch);
    let context = context::context(&loader, file.as_deref());
    match arguments.format {
        ContextFormat::Json => print_json(&context),
        ContextFormat::Text | ContextFormat::Markdown => {
            print(&defused(&tree(&invocation, &context, file.as_deref())))
        }
    }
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

fn tree(invocation: &Invocation, context: &Context, file: Option<&Path>) -> String {
    let total = size_of(&context.launch, &context.offered)
        + size_of(&context.on_read, &context.offered_on_read);
    let mut output = section(
        invocation,
        "At launch",
        &context.launch,
        &context.offered,
        total,
    );
    output += &budget_note(context);
    if let Some(file) = file {
        let title = match context::folder_meant_by(file) {
            Some(folder) => format!("On reading any file in {}/", name(invocation, folder)),
            None => format!("On reading {}", name(invocation, file)),
        };
        output += &format!(
            "\n{}",
            section(
                invocation,
                &title,
                &context.on_read,
                &context.offered_on_read,
                total
            )
        );
        let files = context.launch.len() + context.on_read.len();
        let contents = contents(
            files,
            context.offered.iter().chain(&context.offered_on_read),
        );
        output += &format!("\n{BOLD}Together{BOLD:#}: {contents}, {total}\n");
    }
    output += &reasons(invocation, "Not loaded", &context.not_loaded);
    output += &reasons(invocation, "Not offered", &context.not_offered);
    let memory = context
        .memory_folder
        .as_ref()
        .map_or("off".to_owned(), |folder| {
            name(invocation, folder.as_ref()) + "/"
        });
    output + &format!("\n{BOLD}Auto memory{BOLD:#}: {memory}\n")
}

fn size_of(files: &[Loaded], offered: &[Offered]) -> Size {
    files
        .iter()
        .map(Loaded::size)
        .chain(offered.iter().map(Offered::size))
        .sum()
}

fn section(
    invocation: &Invocation,
    title: &str,
    files: &[Loaded],
    offered: &[Offered],
    total: Size,
) -> String {
    if files.is_empty() && offered.is_empty() {
        return format!("{BOLD}{title}{BOLD:#}: nothing\n");
    }
    let heading = format!(
        "{BOLD}{title}{BOLD:#}: {}, {}\n",
        contents(files.len(), offered),
        size_of(files, offered)
    );
    heading
        + &rows(invocation, files, total)
        + &offered
            .iter()
            .map(|it| offer_row(it, total))
            .collect::<String>()
}

/// `2 files, 5 skills, 1 subagent`.
fn contents<'a>(files: usize, offered: impl IntoIterator<Item = &'a Offered>) -> String {
    let kinds: Vec<OfferKind> = offered.into_iter().map(|it| it.kind).collect();
    let mut parts = vec![count(files, "file")];
    for kind in [OfferKind::Skill, OfferKind::Command, OfferKind::Subagent] {
        let number = kinds.iter().filter(|it| **it == kind).count();
        if number > 0 {
            parts.push(count(number, kind.noun()));
        }
    }
    parts.join(", ")
}

fn offer_row(offered: &Offered, total: Size) -> String {
    let mut notes = vec![match offered.scope {
        Scope::User => format!("your {}", offered.kind.noun()),
        Scope::Managed => format!("managed {}", offered.kind.noun()),
        _ => offered.kind.noun().to_owned(),
    }];
    if offered.description.is_none() {
        notes.push(
            if offered.over_budget {
                "name only: over the budget"
            } else {
                "name only"
            }
            .to_owned(),
        );
    }
    let sign = if offered.kind == OfferKind::Subagent {
        ""
    } else {
        "/"
    };
    let figures = figures(offered.size(), total.tokens);
    let name = printable(&offered.name);
    format!(
        "{figures}  {sign}{name}  {DIM}{}{DIM:#}\n",
        notes.join(", ")
    )
}

fn budget_note(context: &Context) -> String {
    if !context.offered.iter().any(|it| it.over_budget) {
        return String::new();
    }
    let wanted = wording::grouped(context.listing.characters);
    let budget = wording::grouped(context.listing.budget);
    format!(
        "  The listing of skills needs {wanted} characters with the built-in ones, and its budget is {budget}.\n"
    )
}

fn reasons(invocation: &Invocation, title: &str, files: &[NotLoaded]) -> String {
    if files.is_empty() {
        return String::new();
    }
    let mut output = format!("\n{BOLD}{title}{BOLD:#}\n");
    for file in files {
        output += &format!(
            "  {}  {DIM}{}{DIM:#}\n",
            name(invocation, file.path.as_ref()),
            file.message
        );
    }
    output
}

fn rows(invocation: &Invocation, files: &[Loaded], total: Size) -> String {
    let mut chain: Vec<&Path> = Vec::new();
    let mut output = String::new();
    for file in files {
        let importer = file.imported_by.as_deref().map(Path::new);
        let depth = chain
            .iter()
            .position(|it| Some(*it) == importer)
            .map_or(0, |above| above + 1);
        chain.truncate(depth);
        let branch = if chain.is_empty() {
            String::new()
        } else {
            format!("{}└ ", "  ".repeat(chain.len() - 1))
        };
        let note = remark(invocation, file, depth);
        output += &format!(
            "{}  {branch}{}{DIM}{note}{DIM:#}\n",
            figures(file.size(), total.tokens),
            name(invocation, file.path.as_ref())
        );
        chain.push(&file.real);
    }
    output
}

/// Why the file loads, where its place in the tree does not show it.
fn remark(invocation: &Invocation, file: &Loaded, depth: usize) -> String {
    if let Some(pattern) = &file.pattern {
        return format!("  matches {}", code(pattern));
    }
    if depth == 0
        && let Some(importer) = &file.imported_by
    {
        return format!("  imported by {}", name(invocation, importer.as_ref()));
    }
    match file.scope {
        Scope::Managed => "  managed".to_owned(),
        Scope::Memory => "  auto memory".to_owned(),
        _ => String::new(),
    }
}

/// The bar and the numbers come before the name, whose width on a terminal we cannot know.
pub(super) fn figures(size: Size, whole: usize) -> String {
    let filled = (size.tokens * BAR).div_ceil(whole.max(1)).min(BAR);
    let bar = format!(
        "{}{DIM}{}{DIM:#}",
        "█".repeat(filled),
        "░".repeat(BAR - filled)
    );
    format!(
        "  {bar} {:>11} {:>13}",
        count(size.lines, "line"),
        wording::tokens(size.tokens)
    )
}

/// From the current folder within the project's tree, else from the home folder.
fn name(invocation: &Invocation, path: &Path) -> String {
    let project = invocation.project(&invocation.cwd);
    printable(&if project.contains(path) {
        invocation.show(path)
    } else {
        project.show(path)
    })
}

/// What loads for any file in one folder.
#[derive(serde::Serialize)]
struct SummaryRow {
    path: String,
    files: usize,
    lines: usize,
    /// Of the files alone.
    tokens: usize,
    /// Of the skills, commands and subagents that are offered there.
    listing_tokens: usize,
    total_tokens: usize,
}

fn summary(
    invocation: &Invocation,
    model: &Model,
    arguments: &ContextArguments,
) -> anyhow::Result<ExitCode> {
    let mut loader = model.loader.clone();
    loader.context_window = arguments.context_window.unwrap_or(loader.context_window);
    let at_launch = loader.listing_at_launch(model.offers()).size().tokens;
    let mut totals = Vec::new();
    for FolderTotal {
        folder,
        files,
        size,
    } in model.totals()
    {
        let listing_tokens = at_launch + loader.listing_below(model.offers(), folder).size().tokens;
        let (path, Size { lines, tokens }) = (invocation.show(folder), size);
        totals.push(SummaryRow {
            path,
            files,
            lines,
            tokens,
            listing_tokens,
            total_tokens: tokens + listing_tokens,
        });
    }
    totals.sort_by_key(|total| std::cmp::Reverse((total.total_tokens, total.lines)));
    let worst = worst::worst_case(model, &loader).map(|it| WorstCase {
        path: invocation.show(it.file.as_ref()),
        ..it
    });
    if arguments.format == ContextFormat::Json {
        return print_json(&serde_json::json!({ "folders": totals, "worst": worst }));
    }
    let heaviest = totals.first().map_or(0, |total| total.total_tokens);
    let mut output = format!(
        "{BOLD}What loads for any file in each folder{BOLD:#}, from the root; rules with `paths` come on top\n"
    );
    if at_launch > 0 {
        output += &format!(
            "The tokens include the listing of skills and subagents: {} at launch\n",
            wording::tokens(at_launch)
        );
    }
    for total in &totals {
        let figures = figures(
            Size {
                lines: total.lines,
                tokens: total.total_tokens,
            },
            heaviest,
        );
        output += &format!(
            "{figures} {:>9}  {}/\n",
            count(total.files, "file"),
            printable(&total.path)
        );
    }
    if let Some(worst) = worst {
        let size = Size {
            lines: worst.lines,
            tokens: worst.total_tokens,
        };
        let files = count(worst.files, "file");
        let path = printable(&worst.path);
        output += &format!(
            "\n{BOLD}The worst case{BOLD:#}, with those rules: {files}, {size}, for {path}\n"
        );
    }
    print(&defused(&output))
}
