//! Diagnostics for a terminal, with excerpts.

use annotate_snippets::{AnnotationKind, Group, Origin, Renderer, Snippet};

use super::Invocation;
use crate::checks::{Diagnostic, Report};
use crate::refactor::fix_all::Applied;
use crate::syntax::lines::{self, LineIndex};
use crate::syntax::wording::{self, count, printable};
use crate::workspace::config::Level;

/// Bytes of a line that are shown on each side of the start of a diagnostic.
const EXCERPT: usize = 160;

pub fn report(invocation: &Invocation, reports: &[Report], applied: &[Applied], lowest: Level) -> String {
    let mut output: String = applied
        .iter()
        .map(|it| format!("Fixed {}: {}\n", printable(&invocation.show(&it.path)), it.fix.title))
        .collect();
    output.push_str(if applied.is_empty() { "" } else { "\n" });
    for report in reports.iter().filter(|report| !report.diagnostics.is_empty()) {
        let (name, index) = (printable(&invocation.show(&report.path)), LineIndex::new(report.text()));
        for diagnostic in report.diagnostics.iter().filter(|it| it.level >= lowest) {
            output.push_str(&excerpt(&name, report.text(), &index, diagnostic));
            output.push_str("\n\n");
        }
    }
    defused(&output) + &summary(reports, lowest)
}

/// CI runners take `##[` anywhere in a line, and `::` at its start, for a command.
pub fn defused(text: &str) -> String {
    let line =
        |line: &str| if line.trim_start().starts_with("::") { line.replacen("::", ": :", 1) } else { line.to_owned() };
    text.replace("##[", "## [").replace("##vso[", "##vso [").split_inclusive('\n').map(line).collect()
}

fn excerpt(name: &str, text: &str, index: &LineIndex<'_>, diagnostic: &Diagnostic) -> String {
    let level = match diagnostic.level {
        Level::Error => annotate_snippets::Level::ERROR,
        Level::Warning => annotate_snippets::Level::WARNING,
        Level::Info => annotate_snippets::Level::INFO,
        Level::Hint | Level::Off => annotate_snippets::Level::HELP.with_name("hint"),
    };
    let group = Group::with_title(level.primary_title(&diagnostic.message).id(diagnostic.code));
    let (line, (number, column)) =
        (lines::line_at(text, diagnostic.span.start), index.line_and_column(diagnostic.span.start));
    let start = diagnostic.span.start.clamp(line.start, line.end);
    let from = text.ceil_char_boundary(start.saturating_sub(EXCERPT)).max(line.start);
    let to = text.floor_char_boundary(start + EXCERPT).min(line.end);
    let end = diagnostic.span.end.clamp(start, to);
    let [before, inside, after] = [from..start, start..end, end..to].map(|it| printable(&text[it].replace('\t', " ")));
    let source = format!("{before}{inside}{after}");
    let origin = Origin::path(name).line(number).char_column(column);
    let marked = AnnotationKind::Primary.span(before.len()..before.len() + inside.len());
    let snippet = Snippet::source(&source).line_start(number).annotation(marked);
    let group = match source.trim().is_empty() {
        true => group.element(origin),
        false if from > line.start => group.element(origin).element(snippet),
        false => group.element(snippet.path(name)),
    };
    Renderer::styled().render(&[group])
}

fn summary(reports: &[Report], lowest: Level) -> String {
    let all = || reports.iter().flat_map(|report| &report.diagnostics);
    let levels = [(Level::Error, "error"), (Level::Warning, "warning"), (Level::Info, "note"), (Level::Hint, "hint")];
    let numbers = levels.map(|(level, noun)| (all().filter(|it| it.level == level).count(), noun));
    let found =
        wording::list(numbers.iter().filter(|(number, _)| *number > 0).map(|(number, noun)| count(*number, noun)), 4);
    let mut summary =
        format!("Checked {}: {}.", count(reports.len(), "file"), if found.is_empty() { "no problems" } else { &found });
    if all().any(|it| it.level < lowest) {
        summary.push_str(" `--hints` shows hints.");
    }
    summary + "\n"
}
