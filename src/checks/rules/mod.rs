//! Frontmatter and `paths`: when a rule loads.

pub mod eager_import;
pub mod foreign_scope;
pub mod foreign_scope_key;
pub mod fragile_syntax;
pub mod frontmatter_faults;
pub mod ignored_paths;
pub mod invalid_frontmatter;
pub mod invalid_paths;
pub mod pattern_faults;
pub mod quoting;
pub mod unmatched;
pub mod unmatched_pattern;
pub mod unmatched_rule;
pub mod unscoped_rule;
