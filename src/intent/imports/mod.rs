//! Which file was meant by an import or a link that finds none, and whether one was meant at all.

pub mod confidence;
pub mod guess;
pub mod importer;
pub mod placeholders;
pub mod readings;
pub mod unresolved;
