//! Skills, commands and subagents.

pub mod listing_over_budget;
pub mod shadowed_skill;
