//! `context`: what loads, as a tree with each file's share.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::ensure;
use clap::builder::styling::Style;

use super::invocation::Invocation;
use super::output::{Format, defused, print, print_json};
use crate::ide::context::{self, Context, Loaded};
use crate::loader::budget::FolderTotal;
use crate::loader::model::Model;
use crate::loader::visit::Scope;
use crate::loader::{Launch, Loader};
use crate::release::ADDED_FOLDERS_VARIABLE;
use crate::syntax::content::Size;
use crate::syntax::wording::{self, code, count, printable};
use crate::workspace::environment::Environment;
use crate::workspace::paths;

#[derive(clap::Args)]
pub struct Arguments {
    /// Also show what loads when Claude reads this file
    file: Option<PathBuf>,
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
    /// As Claude Code's flag; it needs CLAUDE_CODE_ADDITIONAL_DIRECTORIES_CLAUDE_MD=1 to load instructions
    #[arg(long, value_name = "DIR")]
    add_dir: Vec<PathBuf>,
    /// Assume that the user has approved imports from outside the working directory
    #[arg(long)]
    approve_external: bool,
    /// Show, for each folder with instructions, how much loads there, heaviest first
    #[arg(long, conflicts_with_all = ["file", "add_dir", "approve_external"])]
    summary: bool,
}

const BAR: usize = 12;
const BOLD: Style = Style::new().bold();
const DIM: Style = Style::new().dimmed();

pub fn run(arguments: &Arguments) -> anyhow::Result<ExitCode> {
    let invocation = Invocation::here(Environment::of_user())?;
    let project = invocation.project(&invocation.cwd);
    if arguments.summary {
        return summary(&invocation, &Model::whole(project.indexed()), arguments.format);
    }
    let added_folders =
        arguments.add_dir.iter().map(|folder| invocation.existing(folder)).collect::<anyhow::Result<Vec<_>>>()?;
    let loads_added_folders = invocation.environment.personal.as_ref().is_some_and(|it| it.loads_added_folders);
    if !added_folders.is_empty() && !loads_added_folders {
        eprintln!("note: `--add-dir` loads no instructions unless {ADDED_FOLDERS_VARIABLE}=1");
    }
    let file = arguments.file.as_deref().map(|file| read_path(&invocation, file)).transpose()?;
    let launch =
        Launch { cwd: Some(invocation.cwd.clone()), added_folders, approves_external: arguments.approve_external };
    let loader = Loader::start(project, &launch);
    let context = context::context(&loader, file.as_deref());
    match arguments.format {
        Format::Json => print_json(&context),
        Format::Text => print(&defused(&tree(&invocation, &context, file.as_deref()))),
    }
}

/// Claude Code goes by the name under which a file is read, so links inside the working directory stay as they are.
fn read_path(invocation: &Invocation, argument: &Path) -> anyhow::Result<PathBuf> {
    let named = paths::normalize(&invocation.cwd.join(argument));
    let real = invocation.existing(argument)?;
    ensure!(
        invocation.tree.folder(&real).is_none(),
        "{} is a folder; name a file in it",
        code(argument.to_string_lossy())
    );
    Ok(if paths::contains(&invocation.cwd, &named) { named } else { real })
}

fn tree(invocation: &Invocation, context: &Context, file: Option<&Path>) -> String {
    let all = || context.launch.iter().chain(&context.on_read);
    let total: Size = all().map(Loaded::size).sum();
    let mut output = heading("At launch", &context.launch) + &rows(invocation, &context.launch, total);
    if let Some(file) = file {
        output += &format!("\n{}", heading(&format!("On reading {}", name(invocation, file)), &context.on_read));
        output += &rows(invocation, &context.on_read, total);
        output += &format!("\n{BOLD}Together{BOLD:#}: {}, {total}\n", count(all().count(), "file"));
    }
    if !context.not_loaded.is_empty() {
        output += &format!("\n{BOLD}Not loaded{BOLD:#}\n");
        for file in &context.not_loaded {
            output += &format!("  {}  {DIM}{}{DIM:#}\n", name(invocation, file.path.as_ref()), file.message);
        }
    }
    let memory =
        context.memory_folder.as_ref().map_or("off".to_owned(), |folder| name(invocation, folder.as_ref()) + "/");
    output + &format!("\n{BOLD}Auto memory{BOLD:#}: {memory}\n")
}

fn heading(title: &str, files: &[Loaded]) -> String {
    if files.is_empty() {
        return format!("{BOLD}{title}{BOLD:#}: nothing\n");
    }
    let size: Size = files.iter().map(Loaded::size).sum();
    format!("{BOLD}{title}{BOLD:#}: {}, {size}\n", count(files.len(), "file"))
}

fn rows(invocation: &Invocation, files: &[Loaded], total: Size) -> String {
    let mut chain: Vec<&Path> = Vec::new();
    let mut output = String::new();
    for file in files {
        let importer = file.imported_by.as_deref().map(Path::new);
        let depth = chain.iter().position(|it| Some(*it) == importer).map_or(0, |above| above + 1);
        chain.truncate(depth);
        let branch = if chain.is_empty() { String::new() } else { format!("{}└ ", "  ".repeat(chain.len() - 1)) };
        let note = note(invocation, file, depth);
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
fn note(invocation: &Invocation, file: &Loaded, depth: usize) -> String {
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
fn figures(size: Size, whole: usize) -> String {
    let filled = (size.tokens * BAR).div_ceil(whole.max(1)).min(BAR);
    let bar = format!("{}{DIM}{}{DIM:#}", "█".repeat(filled), "░".repeat(BAR - filled));
    format!("  {bar} {:>11} {:>13}", count(size.lines, "line"), wording::tokens(size.tokens))
}

/// From the current folder within the project's tree, else from the home folder.
fn name(invocation: &Invocation, path: &Path) -> String {
    let project = invocation.project(&invocation.cwd);
    printable(&if project.contains(path) { invocation.show(path) } else { project.show(path) })
}

/// What loads for any file in one folder.
#[derive(serde::Serialize)]
struct SummaryRow {
    path: String,
    files: usize,
    lines: usize,
    tokens: usize,
}

fn summary(invocation: &Invocation, model: &Model, format: Format) -> anyhow::Result<ExitCode> {
    let mut totals = Vec::new();
    for FolderTotal { folder, files, size } in model.totals() {
        totals.push(SummaryRow { path: invocation.show(folder), files, lines: size.lines, tokens: size.tokens });
    }
    totals.sort_by_key(|total| std::cmp::Reverse((total.tokens, total.lines)));
    if format == Format::Json {
        return print_json(&serde_json::json!({ "folders": totals }));
    }
    let heaviest = totals.first().map_or(0, |total| total.tokens);
    let mut output = format!(
        "{BOLD}What loads for any file in each folder{BOLD:#}, from the root; rules with `paths` come on top\n"
    );
    for total in &totals {
        let figures = figures(Size { lines: total.lines, tokens: total.tokens }, heaviest);
        output += &format!("{figures} {:>9}  {}/\n", count(total.files, "file"), printable(&total.path));
    }
    print(&defused(&output))
}
