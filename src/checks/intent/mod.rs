//! Guesses at what an author meant. Diagnostics share them with each other and with the editor.

pub mod frontmatter_faults;
pub mod guess;
pub mod guides;
pub mod hooks;
pub mod importer;
pub mod link_wording;
pub mod lookalikes;
pub mod offers;
pub mod past;
pub mod pattern_faults;
pub mod placeholders;
pub mod quoting;
pub mod readings;
pub mod repeats;
pub mod secrets;
pub mod stance;
pub mod typos;
pub mod unmatched;
pub mod unresolved;
pub mod whereabouts;
