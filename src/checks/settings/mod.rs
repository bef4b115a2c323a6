//! Claude Code's settings and hooks, and our own configuration.

pub mod dead_hook;
pub mod deny;
pub mod hook_faults;
pub mod ineffective_exclude;
pub mod invalid_config;
pub mod invalid_plugin;
pub mod invalid_settings;
pub mod json_faults;
pub mod missing_hook_script;
pub mod nested_settings;
pub mod relative_hook_path;
pub mod unknown_code;
pub mod unused_allow;
