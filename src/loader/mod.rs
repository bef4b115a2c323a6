//! The model: which files load, when, through what, and why not.

pub mod budget;
pub mod delivery;
pub mod document;
pub mod earlier;
pub mod effect;
pub mod excludes;
pub mod kind;
pub mod matching;
pub mod model;
pub mod offers;
pub mod pattern;
pub mod placement;
pub mod references;
pub mod scripts;
pub mod settings;
pub mod targets;
pub mod topic_list;
pub mod visit;

mod agents_md;
mod by_file;
mod heaviest;
mod listing;
mod load_order;
mod name_classes;
mod ownership;
mod prose_edits;
mod traversal;
pub mod wildcard;

pub use load_order::{Launch, Loader};
