//! The command line: arguments, exit status and output formats.

mod check;
mod context;
mod diff;
mod explain;
mod hook;
mod invocation;
mod matches;
mod output;
mod refactor;

use std::io::IsTerminal;
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

use self::output::{note, print};
use crate::text::wording::printable;

/// Shows what Claude Code really loads from CLAUDE.md, its imports, and the rules, skills and hooks in .claude/.
///
/// Without a command it is a language server on standard input and output.
/// Exit status: 0 clean, 1 errors found, 2 the command itself failed.
#[derive(Parser)]
#[command(version, args_conflicts_with_subcommands = true)]
#[command(after_help = format!("The model matches Claude Code {}.", crate::release::OBSERVED_ON))]
struct Arguments {
    /// Run the language server, even in a terminal
    #[arg(long)]
    stdio: bool,
    /// Some clients pass this; the server ends when its input does
    #[arg(long = "clientProcessId", hide = true)]
    client_process_id: Option<String>,
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    /// Report what does not load as it is meant to
    Check(check::CheckArguments),
    /// Show what loads at launch, what more for FILE, and what does not
    Context(context::ContextArguments),
    /// List the files that an instruction file applies to
    Matches(matches::MatchesArguments),
    /// Move a section to a rule, a folder's CLAUDE.md or a skill, where it loads only when needed
    Extract(refactor::ExtractArguments),
    /// Set the `paths` of a rule
    Scope(refactor::ScopeArguments),
    /// Move a file or a folder, and rewrite what names it
    Mv(refactor::MoveArguments),
    /// Explain a diagnostic, or list them all
    Explain { code: Option<String> },
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
    /// Check what Claude has just written, moved or deleted (the hook of the plugin; reads the event on standard input)
    Hook,
}

/// `serve` is the language server.
pub fn run(serve: fn() -> ExitCode) -> ExitCode {
    let arguments = Arguments::parse();
    let outcome = match arguments.command {
        Some(Command::Check(arguments)) => check::run(&arguments),
        Some(Command::Context(arguments)) => context::run(&arguments),
        Some(Command::Matches(arguments)) => matches::run(&arguments),
        Some(Command::Extract(arguments)) => refactor::extract(&arguments),
        Some(Command::Scope(arguments)) => refactor::scope(&arguments),
        Some(Command::Mv(arguments)) => refactor::mv(&arguments),
        Some(Command::Explain { code }) => explain::run(code.as_deref()),
        Some(Command::Completions { shell }) => completions(shell),
        Some(Command::Hook) => Ok(hook::run()),
        None if arguments.stdio || !std::io::stdin().is_terminal() => Ok(serve()),
        None => {
            note(
                "claude-md-lsp is a language server for Claude Code's instruction files; your editor starts it.",
            );
            note(
                "In a terminal, try `claude-md-lsp check`, or `claude-md-lsp --help` for the rest.",
            );
            Ok(ExitCode::from(2))
        }
    };
    outcome.unwrap_or_else(|error| {
        note(&format!("error: {}", printable(&format!("{error:#}"))));
        ExitCode::from(2)
    })
}

fn completions(shell: clap_complete::Shell) -> anyhow::Result<ExitCode> {
    let mut script = Vec::new();
    clap_complete::generate(
        shell,
        &mut Arguments::command(),
        env!("CARGO_PKG_NAME"),
        &mut script,
    );
    print(&String::from_utf8_lossy(&script))
}
