//! The packages that a workspace of npm, pnpm, Cargo, uv or Go lists.

use std::path::Path;

use globset::GlobBuilder;

use super::Project;
use crate::files::paths;
use crate::syntax::{Json, Source};

type MemberReader = fn(&Source) -> Option<Vec<String>>;

const WORKSPACE_FILES: [(&str, MemberReader); 5] = [
    ("package.json", of_npm),
    ("pnpm-workspace.yaml", of_pnpm),
    ("Cargo.toml", |source| {
        in_toml(source, &["workspace", "members"])
    }),
    ("pyproject.toml", |source| {
        in_toml(source, &["tool", "uv", "workspace", "members"])
    }),
    ("go.work", of_go),
];

/// Whether a workspace in a folder above has this very folder as a package.
pub fn is_member(project: &Project, folder: &Path) -> bool {
    folder
        .ancestors()
        .skip(1)
        .take_while(|owner| project.contains(owner))
        .any(|owner| {
            let read = |(name, read): &(&str, MemberReader)| {
                read(&*project.tree.source(&owner.join(name))?)
            };
            let relative = paths::relative(owner, folder);
            WORKSPACE_FILES
                .iter()
                .filter_map(read)
                .any(|patterns| are_matching(&patterns, &relative))
        })
}

/// The last one that matches decides.
fn are_matching(patterns: &[String], path: &str) -> bool {
    let matches = |pattern: &&String| {
        let glob = pattern
            .trim_start_matches('!')
            .trim_start_matches("./")
            .trim_end_matches('/');
        GlobBuilder::new(glob)
            .literal_separator(true)
            .build()
            .is_ok_and(|it| it.compile_matcher().is_match(path))
    };
    patterns
        .iter()
        .rfind(matches)
        .is_some_and(|pattern| !pattern.starts_with('!'))
}

fn of_npm(source: &Source) -> Option<Vec<String>> {
    let workspaces = source.settings().root.as_ref()?.get("workspaces")?;
    let list = workspaces.get("packages").unwrap_or(workspaces);
    Some(
        list.items()
            .iter()
            .filter_map(Json::as_str)
            .map(str::to_owned)
            .collect(),
    )
}

fn of_pnpm(source: &Source) -> Option<Vec<String>> {
    let root = crate::syntax::frontmatter::yaml::parse(&source.text).ok()?;
    let crate::syntax::frontmatter::yaml::Data::List(items) = &root.entry("packages")?.1.data
    else {
        return None;
    };
    Some(
        items
            .iter()
            .filter_map(|item| item.as_text())
            .map(str::to_owned)
            .collect(),
    )
}

fn in_toml(source: &Source, keys: &[&str]) -> Option<Vec<String>> {
    let root: toml::Value = toml::from_str(&source.text).ok()?;
    keys.iter()
        .try_fold(&root, |value, key| value.get(key))?
        .clone()
        .try_into()
        .ok()
}

fn of_go(source: &Source) -> Option<Vec<String>> {
    Some(
        source
            .text
            .split_whitespace()
            .filter(|word| word.starts_with("./"))
            .map(str::to_owned)
            .collect(),
    )
}
