//! A language server and checker for Claude Code's instruction files. `docs/architecture.md` is the map.
//!
//! The library exists for the binary and the fuzz targets. Its interface is the command line and the protocol.

mod checks;
mod cli;
#[cfg(test)]
mod fixture;
mod ide;
mod loader;
mod lsp;
#[cfg(fuzzing)]
pub mod properties;
#[cfg(all(test, not(fuzzing)))]
mod properties;
#[cfg(test)]
mod recorded_text;
mod refactor;
mod release;
mod session;
mod syntax;
mod workspace;

/// Runs the program with the arguments of this process.
pub fn run() -> std::process::ExitCode {
    cli::run(lsp::serve)
}
