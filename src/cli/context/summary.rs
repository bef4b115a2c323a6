//! `context --summary`: what loads in each folder, and the worst case.

use std::process::ExitCode;

use crate::cli::invocation::Invocation;
use crate::cli::output::{defused, print, print_json};
use crate::model::Model;
use crate::model::budget::FolderTotal;
use crate::report::worst::{self, WorstCase};
use crate::syntax::Size;
use crate::text::wording::{self, count, printable};

use super::tree::figures;
use super::{BOLD, ContextArguments, ContextFormat};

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

pub(super) fn run(
    invocation: &Invocation,
    model: &Model,
    arguments: &ContextArguments,
) -> anyhow::Result<ExitCode> {
    let mut loader = model.loader.clone();
    loader.context_window = arguments.context_window.or(loader.context_window);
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
