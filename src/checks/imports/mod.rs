//! Imports that do not load, or load by accident.

pub mod accidental_import;
pub mod external_import;
pub mod ignored_import;
pub mod import_cycle;
pub mod import_too_deep;
pub mod secret_import;
pub mod unresolved_import;
