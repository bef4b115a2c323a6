//! The editor's features, as views of the model, in paths and byte ranges. Each answers nothing outside our own syntax.

pub mod actions;
pub mod completion;
pub mod extractions;
pub mod hints;
pub mod hover;
pub mod navigation;
pub mod needs_index;
pub mod prompts;

mod cursor;
mod describe;
mod describe_offer;
mod keys;
