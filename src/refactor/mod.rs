//! Whatever changes files: fixes, move and Extract, and the proof that they pass.

pub mod advice;
pub mod allow;
pub mod extract;
pub mod fix_all;
pub mod moves;
#[cfg(test)]
mod on_disk_tests;
pub mod proof;
pub mod rename;
pub mod rescope;
mod rewrite;
pub mod transaction;
pub mod typed_patterns;
#[cfg(test)]
mod wordless_tests;
pub mod write;
