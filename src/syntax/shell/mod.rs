//! Shell commands, which are only read and never run.
pub mod removals;
pub mod scripts;
pub mod variables;
