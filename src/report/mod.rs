//! What both the editor and the command line show: what loads, what it costs, and what a change does to that.

pub mod changes;
pub mod context;
pub mod coverage;
pub mod left_behind;
pub mod offered;
pub mod reasons;
pub mod refactoring;
pub mod sections;
pub mod text;
pub mod why;
pub mod worst;
