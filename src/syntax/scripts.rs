//! The scripts of a `package.json` and the targets of a `Makefile`, and the commands that call them.

use super::Source;
use super::manifests::Manifest;

pub const PACKAGE_JSON: &str = "package.json";
pub const MAKEFILE: &str = "Makefile";
pub const RUNNERS: [&str; 6] = ["npm", "pnpm", "yarn", "bun", "run", "make"];

/// The manifest and the name that a plain command calls.
pub fn invoked(command: &str) -> Option<(&'static str, &str)> {
    let (manifest, name) = match command.split_whitespace().take(4).collect::<Vec<_>>()[..] {
        ["npm" | "pnpm", "run", name] => (PACKAGE_JSON, name),
        ["make", name] => (MAKEFILE, name),
        _ => return None,
    };
    let is_name = name.chars().all(|c| c.is_ascii_alphanumeric() || ":_-".contains(c));
    if !is_name || name.starts_with('-') {
        return None;
    }
    Some((manifest, name))
}

/// The names that a manifest defines, or `None` if its text does not tell.
pub fn defined(manifest: &str, source: &Source) -> Option<Vec<String>> {
    let is_package = manifest == PACKAGE_JSON;
    let found = if is_package { Manifest::Package } else { Manifest::Makefile }.parse(&source.text)?;
    if !found.includes.is_empty() || !found.computed.is_empty() || (found.names.is_empty() && !is_package) {
        return None;
    }
    Some(found.names.into_iter().map(|(name, _)| name).collect())
}
