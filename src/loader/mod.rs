//! The model: which files load, when, through what, and why not.

pub mod budget;
pub mod edits;
pub mod excludes;
pub mod matching;
pub mod model;
pub mod pattern;
pub mod roles;
pub mod settings;
pub mod targets;
pub mod together;
pub mod visit;

mod agents;
mod order;
mod pass;
mod wildcard;

pub use order::{Launch, Loader};
