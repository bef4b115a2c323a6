//! The scripts of a `package.json` and the targets of a `Makefile`, and the commands that call them.

use super::Source;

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
    if manifest == PACKAGE_JSON { package_scripts(source) } else { make_targets(&source.text) }
}

fn package_scripts(source: &Source) -> Option<Vec<String>> {
    let root = source.settings().root.as_ref()?;
    let Some(scripts) = root.get("scripts") else { return Some(Vec::new()) };
    Some(scripts.members().iter().map(|script| script.name.clone()).collect())
}

fn make_targets(makefile: &str) -> Option<Vec<String>> {
    let lines = || makefile.lines().filter(|line| !line.starts_with(['\t', '#']));
    let rules = lines().filter_map(|line| line.split_once(':'));
    let targets: Vec<&str> = rules.flat_map(|(targets, _)| targets.split_whitespace()).collect();
    let has_includes = lines().any(|line| line.trim_start_matches('-').starts_with("include"));
    let has_computed_targets = targets.iter().any(|target| target.contains(['%', '$']));
    if has_includes || has_computed_targets || targets.is_empty() {
        return None;
    }
    Some(targets.into_iter().map(str::to_owned).collect())
}
