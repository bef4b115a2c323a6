//! What the text says: its links, paths, commands and statements.

pub mod broken_link;
pub mod conflict_marker;
pub mod conflicting_instruction;
pub mod duplicate_instruction;
pub mod moved_line;
pub mod personal_path;
pub mod removed_command;
pub mod removed_offer;
pub mod removed_path;
pub mod stale_command;
pub mod stale_path;
pub mod stale_version;
pub mod undocumented_command;
pub mod unenforced_prohibition;
