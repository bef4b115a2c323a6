//! A language server and checker for Claude Code's instruction files. `docs/architecture.md` is the map.
//!
//! The library exists for the binary and the fuzz targets. Its interface is the command line and the protocol.

mod checks;
mod cli;
mod files;
#[cfg(test)]
mod fixture;
mod git;
mod glob;
mod ide;
mod intent;
mod lsp;
mod model;
mod project;
#[cfg(fuzzing)]
pub mod properties;
#[cfg(all(test, not(fuzzing)))]
mod properties;
mod refactor;
mod release;
mod report;
mod session;
mod syntax;
mod text;

/// Runs the program with the arguments of this process.
pub fn run() -> std::process::ExitCode {
    if !cfg!(windows) {
        return cli::run(lsp::serve);
    }
    // Windows gives the main thread 1 MiB of stack, too little for the deepest path that we follow. Others give 8.
    let thread = std::thread::Builder::new()
        .stack_size(8 << 20)
        .spawn(|| cli::run(lsp::serve));
    thread
        .expect("no thread can be started")
        .join()
        .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}
