//! The command line: arguments, exit status and output formats.

mod check;
mod context;
mod explain;
mod formats;
mod hook;
mod matches;
mod text;

use std::io::{ErrorKind, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::{Context as _, bail};
use clap::{CommandFactory, Parser, Subcommand, ValueEnum};

use crate::checks;
use crate::syntax::lines::LineIndex;
use crate::syntax::wording::{code, printable};
use crate::workspace::disk::Disk;
use crate::workspace::environment::Environment;
use crate::workspace::project::{self, Project};
use crate::workspace::tree::Tree;
use crate::workspace::{config, paths};

/// Shows what Claude Code really loads from CLAUDE.md, its imports and .claude/rules/.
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
    Check(check::Arguments),
    /// Show what loads at launch, what more for FILE, and what does not
    Context(context::Arguments),
    /// List the files that an instruction file applies to
    Matches(matches::Arguments),
    /// Explain a diagnostic, or list them all
    Explain { code: Option<String> },
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
    /// Check the file that Claude has just written (a PostToolUse hook; reads the event on standard input)
    Hook,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Format {
    Text,
    Json,
}

/// `serve` is the language server.
pub fn run(serve: fn() -> ExitCode) -> ExitCode {
    let arguments = Arguments::parse();
    let outcome = match arguments.command {
        Some(Command::Check(arguments)) => check::run(&arguments),
        Some(Command::Context(arguments)) => context::run(&arguments),
        Some(Command::Matches(arguments)) => matches::run(&arguments),
        Some(Command::Explain { code }) => explain::run(code.as_deref()),
        Some(Command::Completions { shell }) => completions(shell),
        Some(Command::Hook) => Ok(hook::run()),
        None if arguments.stdio || !std::io::stdin().is_terminal() => Ok(serve()),
        None => {
            eprintln!("claude-md-lsp is a language server for Claude Code's instruction files; your editor starts it.");
            eprintln!("In a terminal, try `claude-md-lsp check`, or `claude-md-lsp --help` for the rest.");
            Ok(ExitCode::from(2))
        }
    };
    outcome.unwrap_or_else(|error| {
        eprintln!("error: {}", printable(&format!("{error:#}")));
        ExitCode::from(2)
    })
}

fn completions(shell: clap_complete::Shell) -> anyhow::Result<ExitCode> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Arguments::command(), env!("CARGO_PKG_NAME"), &mut script);
    print(&String::from_utf8_lossy(&script))
}

/// Colour is stripped where it is not wanted. A reader that stops early, as `head` does, is no failure.
fn print(text: &str) -> anyhow::Result<ExitCode> {
    written(anstream::stdout().lock().write_all(text.as_bytes()))
}

/// For text that must arrive byte for byte.
fn print_raw(text: &str) -> anyhow::Result<ExitCode> {
    written(std::io::stdout().lock().write_all(text.as_bytes()))
}

fn written(result: std::io::Result<()>) -> anyhow::Result<ExitCode> {
    match result.and_then(|()| std::io::stdout().flush()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(error).context("cannot write the output"),
        _ => Ok(ExitCode::SUCCESS),
    }
}

fn print_json(value: &impl serde::Serialize) -> anyhow::Result<ExitCode> {
    print_raw(&formats::json_text(value)?)
}

/// Where a command runs.
struct Invocation {
    cwd: PathBuf,
    tree: Tree,
    environment: Arc<Environment>,
}

impl Invocation {
    fn here(environment: Environment) -> anyhow::Result<Invocation> {
        let cwd = std::env::current_dir().and_then(dunce::canonicalize).context("cannot read the current folder")?;
        Ok(Invocation { tree: Tree::new(Arc::new(Disk::near(&cwd))), cwd, environment: Arc::new(environment) })
    }

    /// An argument as an absolute path that is real, but for a last part that is a link to a file.
    fn locate(&self, argument: &Path) -> PathBuf {
        let path = paths::normalize(&self.cwd.join(argument));
        if self.tree.folder(&path).is_some() { self.tree.real(&path) } else { self.tree.in_real_folder(&path) }
    }

    fn existing(&self, argument: &Path) -> anyhow::Result<PathBuf> {
        let path = self.locate(argument);
        std::fs::symlink_metadata(&path)
            .with_context(|| format!("cannot read {}", code(argument.to_string_lossy())))?;
        Ok(path)
    }

    fn project(&self, path: &Path) -> Project {
        let root = project::root_of(&self.tree, path, std::slice::from_ref(&self.cwd));
        Project::open(&root, self.tree.clone(), self.environment.clone())
    }

    fn configured_project(&self, path: &Path) -> anyhow::Result<Project> {
        let project = self.project(path);
        if let Some((span, message)) = checks::config::fault(&project.config) {
            let file = project.root.join(config::FILE_NAME);
            let (line, column) =
                self.tree.source(&file).map_or((1, 1), |it| LineIndex::new(&it.text).line_and_column(span.start));
            bail!("{}:{line}:{column}: {message}", self.show(&file));
        }
        Ok(project)
    }

    /// From the current folder, with forward slashes.
    fn show(&self, path: &Path) -> String {
        Some(paths::relative(&self.cwd, path)).filter(|it| !it.is_empty()).unwrap_or_else(|| ".".to_owned())
    }
}
