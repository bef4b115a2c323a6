//! The editor's features, as views of the model, in paths and byte ranges.

pub mod context;
