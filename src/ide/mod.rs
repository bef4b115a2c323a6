//! The editor's features, as views of the model, in paths and byte ranges. Each answers nothing outside our own syntax.

pub mod actions;
pub mod changes;
pub mod completion;
pub mod context;
pub mod coverage;
pub mod hints;
pub mod hover;
pub mod left_behind;
pub mod navigation;
pub mod needs_index;
pub mod offered;
pub mod reasons;
pub mod sections;
pub mod worst;

mod cursor;
mod describe;
mod describe_offer;
mod keys;
