//! Tests of the real binary. Those with links, pipes, permissions or names that Windows forbids are `cfg(unix)`.
//! None may assume that letter case counts.

mod any_client;
mod bad_input;
mod budgets;
mod client;
mod command_line;
mod conformance;
mod fixes;
mod gate;
mod git_index;
mod history;
mod layers;
mod not_ours;
mod opened_folder;
mod platforms;
mod protocol;
mod recipes;
mod refactoring;
mod scratch;
mod since;
mod staying_true;
mod strain;
mod untrusted;
mod what_claude_gets;
