//! The files: open buffers over the disk, the path index, watching and configuration.

pub mod cache;
pub mod change;
pub mod config;
pub mod disk;
pub mod environment;
pub mod git;
pub mod index;
mod members;
pub mod moved;
mod moved_index;
pub mod paths;
pub mod project;
pub mod reads;
mod revision_index;
mod samples;
pub mod secrets;
mod shares;
pub mod source;
pub mod spelling;
pub mod taken;
pub mod tree;
pub mod walk;
pub mod watch;
