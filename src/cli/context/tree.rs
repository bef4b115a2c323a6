//! What loads, as a tree with each file's share.

use std::path::Path;

use crate::cli::invocation::Invocation;
use crate::model::{OfferKind, Scope};
use crate::report::context::{self, Context, Loaded, NotLoaded};
use crate::report::offered::Offered;
use crate::syntax::Size;
use crate::text::wording::{self, code, count, printable};

use super::{BOLD, DIM};

const BAR: usize = 12;
/// More skills, commands and subagents than this share one row.
const MOST_UNFOLDED: usize = 6;

/// What is particular to `file` comes first, since an editor's popup shows only the top.
pub(super) fn of(
    invocation: &Invocation,
    context: &Context,
    file: Option<&Path>,
    lists_all: bool,
) -> String {
    let most = if lists_all { usize::MAX } else { MOST_UNFOLDED };
    let total = size_of(&context.launch, &context.offered)
        + size_of(&context.on_read, &context.offered_on_read);
    let section = |title: &str, files, offered| {
        heading(title, files, offered)
            + &rows(invocation, files, total)
            + &offer_rows(offered, total, most)
    };
    let mut output =
        section("At launch", &context.launch, &context.offered) + &budget_note(context);
    if let Some(file) = file {
        let title = match context::folder_meant_by(file) {
            Some(folder) => format!("On reading any file in {}/", name(invocation, folder)),
            None => format!("On reading {}", name(invocation, file)),
        };
        let on_read = section(&title, &context.on_read, &context.offered_on_read);
        let files = context.launch.len() + context.on_read.len();
        let contents = contents(
            files,
            context.offered.iter().chain(&context.offered_on_read),
        );
        output = format!("{on_read}\n{output}\n{BOLD}Together{BOLD:#}: {contents}, {total}\n");
    }
    output += &reasons(invocation, "Not loaded", &context.not_loaded);
    output += &match context.not_offered.len() {
        number if number > most => format!(
            "\n{BOLD}Not offered{BOLD:#}: {}  {DIM}`--all` says why{DIM:#}\n",
            count(number, "file")
        ),
        _ => reasons(invocation, "Not offered", &context.not_offered),
    };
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

fn heading(title: &str, files: &[Loaded], offered: &[Offered]) -> String {
    if files.is_empty() && offered.is_empty() {
        return format!("{BOLD}{title}{BOLD:#}: nothing\n");
    }
    format!(
        "{BOLD}{title}{BOLD:#}: {}, {}\n",
        contents(files.len(), offered),
        size_of(files, offered)
    )
}

fn offer_rows(offered: &[Offered], total: Size, most: usize) -> String {
    if offered.len() <= most {
        return offered.iter().map(|it| offer_row(it, total)).collect();
    }
    let cut = match offered.iter().filter(|it| it.over_budget).count() {
        0 => String::new(),
        number => format!("{number} by name only; "),
    };
    let figures = figures(size_of(&[], offered), total.tokens);
    format!("{figures}  the listing  {DIM}{cut}`--all` lists them{DIM:#}\n")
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
        _ if offered.plugin.is_some() => format!("{} of a plugin", offered.kind.noun()),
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
