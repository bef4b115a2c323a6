//! What is too long to be followed, loaded or read.

pub mod context_growth;
pub mod context_too_long;
pub mod file_too_long;
pub mod limit_exceeded;
pub mod sections;
pub mod truncated_file;
