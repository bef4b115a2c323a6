//! Skills, commands and subagents.

pub mod accidental_command;
pub mod ignored_key;
pub mod listing_over_budget;
pub mod lost_keys;
pub mod missing_description;
pub mod shadowed_skill;
pub mod shifted_argument;
pub mod truncated_description;
pub mod unknown_reference;
pub mod unlinked_skill;
