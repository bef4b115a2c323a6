//! Diagnostics for a terminal, with excerpts.

use std::collections::BTreeSet;
use std::path::PathBuf;

use annotate_snippets::{AnnotationKind, Group, Origin, Renderer, Snippet};

use super::grouping::{self, CauseGroup, Located};
use crate::checks::Report;
use crate::checks::fix::Applicability;
use crate::cli::invocation::Invocation;
use crate::cli::output::defused;
use crate::git::objects::Gap;
use crate::project::Level;
use crate::refactor::fix_all::Applied;
use crate::text::lines::{self};
use crate::text::wording::{self, count, printable};

/// Bytes of a line that are shown on each side of the start of a diagnostic.
const EXCERPT: usize = 160;
const FILES_NAMED: usize = 3;

pub fn report(
    invocation: &Invocation,
    reports: &[Report],
    applied: &[Applied],
    lowest: Level,
) -> String {
    let mut output: String = applied
        .iter()
        .map(|it| {
            format!(
                "Fixed {}: {}\n",
                printable(&invocation.show(&it.path)),
                it.fix.title
            )
        })
        .collect();
    if !applied.is_empty() {
        output.push('\n');
    }
    let groups = grouping::by_cause(reports);
    for group in groups
        .iter()
        .filter(|it| it.first.diagnostic.level >= lowest)
    {
        output += &excerpt(invocation, group);
        output += "\n\n";
    }
    defused(&output) + &summary(reports, &groups, lowest)
}

/// Says that instructions above the checked folders were passed over. Empty if there are none.
pub fn unchecked_note(invocation: &Invocation, files: &[PathBuf]) -> String {
    if files.is_empty() {
        return String::new();
    }
    let names = wording::list(
        files
            .iter()
            .map(|file| wording::code(invocation.show(file))),
        FILES_NAMED,
    );
    defused(&format!(
        "Not checked: {names}, which can load from above. Run `check` at the project's root.\n"
    ))
}

/// Says that `--since` left diagnostics out. Empty if it did not.
pub fn old_note(number: usize, commit: &str) -> String {
    if number == 0 {
        return String::new();
    }
    format!(
        "Not shown: {} that {commit} already had.\n",
        count(number, "finding")
    )
}

pub const STAGED_NOTE: &str = "This is what the commit would hold: a file or an edit on the disk counts only after `git add`.\n";

/// One line on what the search for removed paths and commands could not look at.
pub fn history_note(gaps: &BTreeSet<Gap>) -> String {
    if gaps.is_empty() {
        return String::new();
    }
    let reasons = gaps.iter().map(|gap| gap.advice());
    format!(
        "note: Removed paths and commands may be missed. {}\n",
        reasons.collect::<Vec<_>>().join(" ")
    )
}

fn excerpt(invocation: &Invocation, findings: &CauseGroup<'_>) -> String {
    let Located {
        report,
        diagnostic,
        line: number,
        column,
    } = findings.first;
    let name = &printable(&invocation.show(&report.path));
    let text = report.text();
    let level = match diagnostic.level {
        Level::Error => annotate_snippets::Level::ERROR,
        Level::Warning => annotate_snippets::Level::WARNING,
        Level::Info => annotate_snippets::Level::INFO,
        Level::Hint | Level::Off => annotate_snippets::Level::HELP.with_name("hint"),
    };
    let group = Group::with_title(level.primary_title(&diagnostic.message).id(diagnostic.code));
    let line = lines::line_at(text, diagnostic.span.start);
    let start = diagnostic.span.start.clamp(line.start, line.end);
    let from = text
        .ceil_char_boundary(start.saturating_sub(EXCERPT))
        .max(line.start);
    let to = text.floor_char_boundary(start + EXCERPT).min(line.end);
    let end = diagnostic.span.end.clamp(start, to);
    let [before, inside, after] =
        [from..start, start..end, end..to].map(|it| printable(&text[it].replace('\t', " ")));
    let source = format!("{before}{inside}{after}");
    let origin = Origin::path(name).line(number).char_column(column);
    let marked = AnnotationKind::Primary.span(before.len()..before.len() + inside.len());
    let snippet = Snippet::source(&source)
        .line_start(number)
        .annotation(marked);
    let group = if source.trim().is_empty() {
        group.element(origin)
    } else if from > line.start {
        // The renderer would count the column from the start of the excerpt.
        group.element(origin).element(snippet)
    } else {
        group.element(snippet.path(name))
    };
    // The message of one that advises a fix has the refusal in it.
    let refusal = diagnostic
        .refusal
        .clone()
        .filter(|_| diagnostic.advice.is_none());
    let notes = refusal.into_iter().chain(findings.other_places(invocation));
    let notes = notes.map(|it| annotate_snippets::Level::NOTE.message(it));
    Renderer::styled().render(&[group.elements(notes)])
}

fn summary(reports: &[Report], groups: &[CauseGroup<'_>], lowest: Level) -> String {
    let all = || groups.iter().map(|group| group.first.diagnostic);
    let levels = [
        (Level::Error, "error"),
        (Level::Warning, "warning"),
        (Level::Info, "note"),
        (Level::Hint, "hint"),
    ];
    let mut counts = Vec::new();
    for (level, noun) in levels {
        let number = all().filter(|it| it.level == level).count();
        if number > 0 {
            counts.push(count(number, noun));
        }
    }
    let found = if counts.is_empty() {
        "no problems".to_owned()
    } else {
        wording::list(counts, 4)
    };
    let mut summary = format!("Checked {}: {found}.", count(reports.len(), "file"));
    let fixable = |kind| {
        groups
            .iter()
            .filter(|it| it.fixability() == Some(kind))
            .count()
    };
    summary += &match (fixable(Applicability::Safe), fixable(Applicability::Unsafe)) {
        (0, 0) => String::new(),
        (safe, 0) => format!(" `--fix` mends {safe}."),
        (0, guesses) => format!(" `--fix --unsafe-fixes` has a guess for {guesses}."),
        (safe, guesses) => {
            format!(" `--fix` mends {safe}, and `--unsafe-fixes` has a guess for {guesses} more.")
        }
    };
    if all().any(|it| it.level < lowest) {
        summary.push_str(" `--hints` shows hints.");
    }
    summary + "\n"
}
