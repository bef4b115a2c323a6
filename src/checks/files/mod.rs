//! Files in the wrong place, under the wrong name, or turned off by another.

pub mod drifted_copy;
pub mod link_wording;
pub mod orphan_memory;
pub mod shadowed_agents_md;
pub mod unignored_local_file;
pub mod unloaded_file;
