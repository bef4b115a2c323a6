//! Tests of the real binary. They need a Unix, for links, pipes and permissions.
#![cfg(unix)]

mod any_client;
mod bad_input;
mod budgets;
mod client;
mod command_line;
mod conformance;
mod fixes;
mod git_index;
mod history;
mod layers;
mod not_ours;
mod protocol;
mod scratch;
mod since;
mod staying_true;
mod untrusted;
