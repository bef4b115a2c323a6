//! `explain`: the reference of diagnostics, in a terminal.

use std::process::ExitCode;

use anyhow::Context as _;

use super::output::print;
use crate::checks::{self, CHECKS, explanation};

const WIDTH: usize = 100;

pub fn run(code: Option<&str>) -> anyhow::Result<ExitCode> {
    let Some(code) = code else {
        return print(&list());
    };
    let check = checks::find(code).with_context(|| checks::unknown(code))?;
    let page = explanation::explain(check);
    print(
        &page
            .trim_start_matches("## ")
            .lines()
            .map(wrapped)
            .collect::<String>(),
    )
}

fn list() -> String {
    CHECKS
        .iter()
        .map(|it| format!("{:<24} {:<8} {}\n", it.code, it.level.name(), it.summary))
        .collect()
}

fn wrapped(line: &str) -> String {
    let is_example = line.starts_with(' ');
    if line.len() <= WIDTH || is_example {
        return format!("{line}\n");
    }
    let fitting = &line[..line.floor_char_boundary(WIDTH)];
    match fitting.rfind(' ') {
        Some(space) => format!("{}\n{}", &line[..space], wrapped(&line[space + 1..])),
        None => format!("{line}\n"),
    }
}
