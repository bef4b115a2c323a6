//! `explain`: the reference of diagnostics, in a terminal.

use std::process::ExitCode;

use anyhow::Context as _;

use super::print;
use crate::checks::{self, CHECKS, explanation};

const WIDTH: usize = 100;

pub fn run(code: Option<&str>) -> anyhow::Result<ExitCode> {
    let Some(code) = code else {
        return print(
            &CHECKS
                .iter()
                .map(|it| format!("{:<24} {:<8} {}\n", it.code, it.level.name(), it.summary))
                .collect::<String>(),
        );
    };
    let page = explanation::explain(checks::find(code).with_context(|| checks::unknown(code))?);
    print(&page.trim_start_matches("## ").lines().map(wrapped).collect::<String>())
}

fn wrapped(line: &str) -> String {
    match line
        .get(..line.floor_char_boundary(WIDTH))
        .filter(|_| line.len() > WIDTH && !line.starts_with(' '))
        .and_then(|it| it.rfind(' '))
    {
        Some(space) => format!("{}\n{}", &line[..space], wrapped(&line[space + 1..])),
        None => format!("{line}\n"),
    }
}
