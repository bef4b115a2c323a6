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
    (is_name && !name.starts_with('-')).then_some((manifest, name))
}

/// The names that a manifest defines, or `None` if its text does not tell.
pub fn defined(manifest: &str, source: &Source) -> Option<Vec<String>> {
    if manifest == PACKAGE_JSON {
        let scripts = source.settings().root.as_ref()?.get("scripts");
        return Some(scripts.iter().flat_map(|it| it.members()).map(|member| member.name.clone()).collect());
    }
    let lines = || source.text.lines().filter(|line| !line.starts_with(['\t', '#']));
    let targets: Vec<&str> =
        lines().filter_map(|line| Some(line.split_once(':')?.0)).flat_map(str::split_whitespace).collect();
    let is_open = lines().any(|line| line.trim_start_matches('-').starts_with("include"))
        || targets.iter().any(|it| it.contains(['%', '$']));
    (!is_open && !targets.is_empty()).then(|| targets.into_iter().map(str::to_owned).collect())
}
