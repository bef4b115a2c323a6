//! Tells a file that was meant as instructions from a page, a licence or data of a similar name.

use std::path::Path;

use crate::files::{Tree, paths};
use crate::release::is_listed;

const DOCUMENTATION: &str =
    "docs doc documentation wiki website site content blog posts _posts pages guides book man";
const MANIFESTS: [&str; 6] = [
    "package.json",
    "Cargo.toml",
    "pyproject.toml",
    "go.mod",
    "composer.json",
    "Gemfile",
];
/// The stems of files that come along with any folder, whatever their extension.
const PAPERWORK: &str =
    "license licence unlicense copying copyright notice notices authors contributors readme";
/// The words that make a `.txt` file data.
const DATA: &str = "requirements constraints robots cmakelists changelog version";
/// The folders and files among skills, commands and subagents that are not meant as one.
const ASIDE: &str = "agents archives assets claude common data docs examples fixtures includes index lib memory partials \
    reference references resources scripts shared templates tests";
/// The same, also as the last word of a name.
const MARKS: &str =
    "archive archived backup bak deprecated disabled draft drafts example inactive old template";

/// The names under which people put instructions into `.claude/`, in the belief that they load. In lower case.
pub const GUIDE_NAMES: [&str; 8] = [
    "rules.md",
    "instructions.md",
    "conventions.md",
    "guidelines.md",
    "standards.md",
    "principles.md",
    "coding-standards.md",
    "project-rules.md",
];

/// Whether a path, given by its names, is set aside: a README, a template, a part of something else, or turned off.
pub fn is_aside(names: &[&str]) -> bool {
    names.iter().any(|name| {
        let stem = name.split('.').next().unwrap_or(name);
        let is_marked = stem
            .split(['-', '_'])
            .next_back()
            .is_some_and(|word| is_listed(MARKS, word));
        name.starts_with(['_', '.'])
            || is_marked
            || is_listed(PAPERWORK, stem)
            || is_listed(ASIDE, stem)
    })
}

/// `INSTALL.md` is for people.
pub fn is_shouted(path: &Path) -> bool {
    let stem = paths::name(path).split('.').next().unwrap_or("");
    stem.contains(char::is_uppercase) && !stem.contains(char::is_lowercase)
}

/// Whether a file is a page of documentation, by the folders between the root and it.
pub fn is_page(tree: &Tree, root: &Path, path: &Path) -> bool {
    let relative = paths::below(root, paths::parent(path)).unwrap_or_default();
    let (above, own) = relative.rsplit_once('/').unwrap_or(("", &relative));
    if above
        .split('/')
        .any(|folder| is_listed(DOCUMENTATION, folder))
    {
        return true;
    }
    is_listed(DOCUMENTATION, own) && !is_at_top_of_package(tree, path)
}

/// A package may be called `site`. Some generators keep the pages beside the manifest, and then there are several.
fn is_at_top_of_package(tree: &Tree, path: &Path) -> bool {
    let names = tree.list(paths::parent(path));
    let is_other_page = |name: &String| {
        let is_markdown = name.ends_with(".md") || name.ends_with(".mdx");
        let is_for_developers = name.starts_with(char::is_uppercase) || name == "readme.md";
        is_markdown && !is_for_developers && name != paths::name(path)
    };
    let has_manifest = names.iter().any(|name| MANIFESTS.contains(&name.as_str()));
    let has_frontmatter = || {
        tree.source(path)
            .is_some_and(|source| source.markdown().frontmatter.is_some())
    };
    has_manifest && !names.iter().any(is_other_page) && !has_frontmatter()
}

/// Whether a file among the rules is a licence, a list or other data.
pub fn is_data(tree: &Tree, path: &Path) -> bool {
    let (stem, extension) = paths::name(path).rsplit_once('.').unwrap_or_default();
    if !extension.eq_ignore_ascii_case("txt") {
        return is_listed(PAPERWORK, stem);
    }
    if stem
        .split(['-', '_', '.'])
        .any(|word| is_listed(PAPERWORK, word) || is_listed(DATA, word))
    {
        return true;
    }
    let Some(source) = tree.source(path) else {
        return true;
    };
    source.markdown().frontmatter.is_none() && !source.text.lines().any(is_prose)
}

fn is_prose(line: &str) -> bool {
    const WORDS_OF_A_SENTENCE: usize = 4;
    let line = line.trim();
    // In a list of data, this starts a comment.
    if line.starts_with('#') {
        return false;
    }
    let words = line
        .split_whitespace()
        .filter(|word| word.chars().all(char::is_alphabetic));
    line.starts_with("- ")
        || line.ends_with(['.', '!', '。'])
        || words.count() >= WORDS_OF_A_SENTENCE
}
