//! The model: which files load, when, through what, and why not.

pub mod budget;
pub mod delivery;
pub mod document;
pub mod earlier;
pub mod effect;
pub mod excludes;
mod hook_files;
pub mod kind;
pub mod lookalikes;
pub mod matching;
pub mod misplaced_offers;
pub mod model;
pub mod offers;
pub mod pattern;
pub mod placement;
pub mod references;
pub mod scripts;
pub mod settings;
pub mod shared_statements;
pub mod targets;
pub mod topic_list;
pub mod visit;

mod agents_md;
mod by_file;
mod heaviest;
mod listing;
mod load_order;
mod name_classes;
mod other_tools;
mod ownership;
mod prose_edits;
mod traversal;
pub mod wildcard;

pub use load_order::{Launch, Loader};
