//! Diagnostics for programs: JSON, GitHub's workflow commands and SARIF.

use std::path::Path;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Serialize;
use serde_json::json;

use crate::checks::fix::Applicability;
use crate::checks::{CHECKS, Report, explanation};
use crate::cli::invocation::Invocation;
use crate::cli::output::json_text;
use crate::files::paths;
use crate::git;
use crate::project::Level;
use crate::text::lines::LineIndex;
use crate::text::wording::printable;

#[derive(Serialize)]
struct JsonDiagnostic<'a> {
    path: String,
    line: usize,
    column: usize,
    end_line: usize,
    end_column: usize,
    code: &'static str,
    severity: Level,
    message: &'a str,
    fix: Option<Applicability>,
    #[serde(skip_serializing_if = "Option::is_none")]
    fix_refused: Option<&'a str>,
}

fn entries<'a>(reports: &'a [Report], name: impl Fn(&Path) -> String) -> Vec<JsonDiagnostic<'a>> {
    let mut entries = Vec::new();
    for report in reports
        .iter()
        .filter(|report| !report.diagnostics.is_empty())
    {
        let path = name(&report.path);
        let index = LineIndex::new(report.text());
        for it in &report.diagnostics {
            let (line, column) = index.line_and_column(it.span.start);
            let (end_line, end_column) = index.line_and_column(it.span.end);
            entries.push(JsonDiagnostic {
                path: path.clone(),
                line,
                column,
                end_line,
                end_column,
                code: it.code,
                severity: it.level,
                message: &it.message,
                fix: it.fixability(),
                fix_refused: it.refusal.as_deref(),
            });
        }
    }
    entries
}

/// A CI system reads paths from the root of the repository in which the command runs.
fn entries_for_ci<'a>(invocation: &Invocation, reports: &'a [Report]) -> Vec<JsonDiagnostic<'a>> {
    let own_repository = git::root(&invocation.tree, &invocation.cwd);
    entries(reports, |path| {
        let around = own_repository.filter(|root| paths::contains(root, path));
        let root = around.or_else(|| git::root(&invocation.tree, paths::parent(path)));
        paths::relative(root.unwrap_or(&invocation.cwd), path)
    })
}

pub fn json(invocation: &Invocation, reports: &[Report]) -> serde_json::Result<String> {
    #[derive(Serialize)]
    struct JsonReport<'a> {
        diagnostics: Vec<JsonDiagnostic<'a>>,
        files_checked: usize,
    }
    json_text(&JsonReport {
        diagnostics: entries(reports, |path| invocation.show(path)),
        files_checked: reports.len(),
    })
}

pub fn github(invocation: &Invocation, reports: &[Report], lowest: Level) -> String {
    let data = |text: &str| {
        printable(
            &text
                .replace('%', "%25")
                .replace('\r', "%0D")
                .replace('\n', "%0A"),
        )
    };
    let command = |it: &JsonDiagnostic<'_>| {
        let kind = if it.severity >= Level::Warning {
            it.severity.name()
        } else {
            "notice"
        };
        let file = data(&it.path).replace(':', "%3A").replace(',', "%2C");
        // The job's log shows only the message, so that ends with the place. GitHub refuses columns on an annotation of several lines.
        let columns = if it.line == it.end_line {
            format!(",col={},endColumn={}", it.column, it.end_column)
        } else {
            String::new()
        };
        format!(
            "::{kind} file={file},line={},endLine={}{columns},title={}::{} ({}:{})\n",
            it.line,
            it.end_line,
            it.code,
            data(it.message),
            data(&it.path),
            it.line
        )
    };
    entries_for_ci(invocation, reports)
        .iter()
        .filter(|it| it.severity >= lowest)
        .map(command)
        .collect()
}

pub fn sarif(invocation: &Invocation, reports: &[Report]) -> serde_json::Result<String> {
    const IN_PATH: &AsciiSet = &NON_ALPHANUMERIC
        .remove(b'/')
        .remove(b'.')
        .remove(b'-')
        .remove(b'_')
        .remove(b'~');
    let level = |level: Level| match level {
        Level::Error | Level::Warning => level.name(),
        Level::Info | Level::Hint | Level::Off => "note",
    };
    // In a SARIF message, brackets can make a link and braces a placeholder.
    let message = |text: &str| {
        text.replace("](", "\\](")
            .replace('{', "{{")
            .replace('}', "}}")
    };
    let rules = CHECKS.iter().map(|check| {
        let help = explanation::explain(check);
        json!({
            "id": check.code,
            "shortDescription": { "text": check.summary },
            "fullDescription": { "text": message(check.why) },
            "help": { "text": message(help.trim_start_matches("## ")) },
            "defaultConfiguration": { "enabled": check.level != Level::Off, "level": level(check.level) },
        })
    });
    let results = entries_for_ci(invocation, reports).into_iter().map(|it| {
        json!({
            "ruleId": it.code,
            "ruleIndex": CHECKS.iter().position(|check| check.code == it.code),
            "level": level(it.severity),
            "message": { "text": message(it.message) },
            "locations": [{ "physicalLocation": {
                "artifactLocation": { "uri": utf8_percent_encode(&it.path, IN_PATH).to_string() },
                "region": { "startLine": it.line, "startColumn": it.column, "endLine": it.end_line, "endColumn": it.end_column },
            }}],
        })
    });
    let driver = json!({ "name": env!("CARGO_PKG_NAME"), "version": env!("CARGO_PKG_VERSION"), "rules": rules.collect::<Vec<_>>() });
    let run = json!({ "tool": { "driver": driver }, "columnKind": "unicodeCodePoints", "results": results.collect::<Vec<_>>() });
    json_text(
        &json!({ "$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run] }),
    )
}
