//! `context --since`: what a change does to what loads, for a terminal or a pull request.

use std::cmp::Reverse;

use clap::builder::styling::Style;
use unicode_width::UnicodeWidthStr;

use crate::cli::output::defused;
use crate::report::changes::{ContextChanges, FileChange, Totals};
use crate::report::changes::{Paid, difference};
use crate::text::wording::{self, code, count, printable};

/// Of each section in Markdown, which must fit a comment.
const MOST_ROWS: usize = 10;
/// A longer path does not push the other rows' words aside.
const WIDEST_PATH: usize = 40;
const BOLD: Style = Style::new().bold();

struct ChangeSection<'a> {
    title: &'static str,
    /// What follows the title.
    total: String,
    /// The largest change first.
    rows: Vec<&'a FileChange>,
}

pub fn text(changes: &ContextChanges) -> String {
    let widths = changes.changes.iter().map(|it| printable(&it.path).width());
    let width = widths
        .filter(|width| *width <= WIDEST_PATH)
        .max()
        .unwrap_or(0);
    let mut output = String::new();
    for ChangeSection { title, total, rows } in sections(changes) {
        output += &format!("{BOLD}{title}{BOLD:#}{total}\n");
        for change in rows {
            let path = printable(&change.path);
            let gap = " ".repeat(width.saturating_sub(path.width()));
            output += &format!(
                "{:>7}  {path}{gap}  {}\n",
                signed(change.token_change),
                change.message
            );
        }
    }
    defused(&output)
}

/// Users' text stands only in code spans, and in lists: in a table, a `|` would end even those.
pub fn markdown(changes: &ContextChanges) -> String {
    if changes.changes.is_empty() {
        return String::new();
    }
    let mut output = "### What Claude Code loads\n".to_owned();
    for ChangeSection { title, total, rows } in sections(changes) {
        output += &format!("\n**{title}**{total}\n");
        if !rows.is_empty() {
            output.push('\n');
        }
        for change in rows.iter().take(MOST_ROWS) {
            let cost = in_brackets(change.token_change);
            output += &format!("- {}{cost} {}\n", code(&change.path), change.message);
        }
        if rows.len() > MOST_ROWS {
            let cost = in_brackets(rows[MOST_ROWS..].iter().map(|row| row.token_change).sum());
            output += &format!("- {}{cost}\n", count(rows.len() - MOST_ROWS, "more file"));
        }
    }
    defused(&output)
}

/// None if nothing has changed. A rename is one row, under its new path.
fn sections(changes: &ContextChanges) -> Vec<ChangeSection<'_>> {
    if changes.changes.is_empty() {
        return Vec::new();
    }
    let [at_launch, on_read, unused] = [Some(Paid::Launch), Some(Paid::Read), None].map(|paid| {
        let rows = changes
            .changes
            .iter()
            .filter(|it| it.moved_to.is_none() && it.paid == paid);
        rows.collect::<Vec<_>>()
    });
    let mut sections = vec![ChangeSection {
        title: "At launch",
        total: total(&changes.launch_tokens),
        rows: at_launch,
    }];
    for (title, rows) in [("On reading a file", on_read), ("No longer loads", unused)] {
        if !rows.is_empty() {
            sections.push(ChangeSection {
                title,
                total: String::new(),
                rows,
            });
        }
    }
    for section in &mut sections {
        section
            .rows
            .sort_by_key(|row| Reverse(row.token_change.abs()));
    }
    sections
}

fn total(&Totals { before, after }: &Totals) -> String {
    if before == after {
        return format!(": {}, as before", wording::tokens(after));
    }
    let old = wording::rounded(before);
    let tokens = signed(difference(before, after));
    if old == wording::rounded(after) {
        return format!(": {} ({tokens})", wording::tokens(after));
    }
    format!(": ~{old} → {} ({tokens})", wording::tokens(after))
}

fn in_brackets(tokens: isize) -> String {
    if tokens == 0 {
        String::new()
    } else {
        format!(" ({})", signed(tokens))
    }
}

/// `+7.3k`, `-120`, or nothing.
fn signed(tokens: isize) -> String {
    match tokens {
        0 => String::new(),
        1.. => format!("+{}", wording::rounded(tokens.unsigned_abs())),
        _ => format!("-{}", wording::rounded(tokens.unsigned_abs())),
    }
}
