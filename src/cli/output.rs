//! Writing to standard output and error, so that users' text stays text on a terminal and in a CI log.

use std::io::{ErrorKind, Write};
use std::process::ExitCode;

use anyhow::Context as _;
use clap::ValueEnum;

use crate::text::wording::visible;

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Format {
    Text,
    Json,
}

/// Colour is stripped where it is not wanted. A reader that stops early, as `head` does, is no failure.
pub fn print(text: &str) -> anyhow::Result<ExitCode> {
    written(anstream::stdout().lock().write_all(text.as_bytes()))
}

/// For text that must arrive byte for byte.
pub fn print_raw(text: &str) -> anyhow::Result<ExitCode> {
    written(std::io::stdout().lock().write_all(text.as_bytes()))
}

/// A line or more for standard error, which may be closed: the status still tells.
pub fn note(text: &str) {
    if !text.is_empty() {
        writeln!(std::io::stderr(), "{}", text.trim_end()).ok();
    }
}

fn written(result: std::io::Result<()>) -> anyhow::Result<ExitCode> {
    match result.and_then(|()| std::io::stdout().flush()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(error).context("cannot write the output")
        }
        _ => Ok(ExitCode::SUCCESS),
    }
}

pub fn print_json(value: &impl serde::Serialize) -> anyhow::Result<ExitCode> {
    print_raw(&json_text(value)?)
}

/// JSON that is also harmless on a terminal and in a CI log.
pub fn json_text(value: &impl serde::Serialize) -> serde_json::Result<String> {
    let json = serde_json::to_string_pretty(value)?.replace("##[", "##\\u005b");
    let mut text = String::new();
    for c in json.chars() {
        if c == '\n' || visible(c) == c {
            text.push(c);
        } else {
            text.push_str(&format!("\\u{:04x}", u32::from(c)));
        }
    }
    Ok(text + "\n")
}

/// CI runners take `##[` anywhere in a line, and `::` at its start, for a command.
pub fn defused(text: &str) -> String {
    let text = text.replace("##[", "## [").replace("##vso[", "##vso [");
    let mut output = String::new();
    for line in text.split_inclusive('\n') {
        if line.trim_start().starts_with("::") {
            output.push_str(&line.replacen("::", ": :", 1));
        } else {
            output.push_str(line);
        }
    }
    output
}
