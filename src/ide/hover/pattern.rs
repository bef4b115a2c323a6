//! What one pattern matches, and where that surprises.

use std::path::Path;

use super::page::{MOST_LISTED, Page};
use crate::checks::rules::{pattern_faults, unmatched};
use crate::files::paths;
use crate::glob::{Matcher, leading_folders};
use crate::ide::describe;
use crate::model::{Document, PatternSearch};
use crate::report::coverage;
use crate::syntax::frontmatter::paths::{Paths, Pattern};
use crate::text::wording::{code, count};

pub fn write(page: &mut Page<'_>, all: &Paths, index: usize, base: &Path) {
    let document = page.document;
    let pattern = &all.patterns[index];
    let search = PatternSearch::named_by(document.project, base, pattern);
    let name = code(&pattern.text);
    page.add(match coverage::count_for_pattern(document, all, index, base) {
        Some(number) if pattern.is_negation() => format!("{name} takes back **{}**", count(number, "file")),
        Some(number) => format!("{name} matches **{}**", count(number, "file")),
        None => format!(
            "{name} is relative to the folder that holds `.claude` or, in your own rules, to where Claude Code starts."
        ),
    });
    let mut notes = Vec::new();
    if let Some(fault) = pattern_faults::fault(document.project, base, all, index) {
        notes.push(format!("It {}.", fault.problem));
        if let Some(mended) = fault.mended {
            notes.push(format!("Write {}.", code(mended)));
        }
    } else if let Some(search) = &search {
        notes.extend(any_depth(document, pattern, base, search));
        notes.extend(recursive(pattern));
        notes.extend(other_case(pattern, base, search));
    }
    if *base != *document.project.root {
        notes.push(format!("It is relative to {}.", document.folder_name(base)));
    }
    if unmatched::is_outside_index(document.project, base, pattern) {
        notes.push(
            "Files that git ignores and files in submodules match too, and are not listed."
                .to_owned(),
        );
    }
    if let Some(visit) = document.visit
        && visit.base.is_none()
        && document.placement.is_none()
    {
        notes.push(format!(
            "This file loads {}, whatever matches.",
            describe::when(document, visit)
        ));
    }
    page.add(notes.join(" "));
    if let Some(search) = &search {
        page.add_files(&search.first(MOST_LISTED), search.count());
    }
}

fn any_depth(
    document: &Document<'_>,
    pattern: &Pattern,
    base: &Path,
    search: &PatternSearch<'_>,
) -> Option<String> {
    let floats = pattern
        .globs
        .iter()
        .all(|glob| !glob.trim_end_matches('/').contains('/') && !glob.starts_with("**"));
    if !floats || pattern.is_negation() {
        return None;
    }
    let anchored = format!("/{}", pattern.text);
    let top = PatternSearch::for_text(document.project, base, &anchored)?;
    if top.count() >= search.count() {
        return None;
    }
    let start = paths::below(&document.project.root, base)?.len();
    let deep = search.find(|folder, name| !top.matcher.matches(&folder.path_of(name)[start..]))?;
    let matcher = Matcher::named_by(pattern);
    let is_matched =
        |folder: &&Path| paths::below(base, folder).is_some_and(|it| matcher.state_in(&it).is_all);
    let highest_folder = deep.ancestors().skip(1).take_while(is_matched).last();
    let example = match highest_folder {
        Some(folder) => document.folder_name(folder),
        None => document.name(&deep),
    };
    Some(format!(
        "It also matches {example}; write {} for the top one only.",
        code(anchored)
    ))
}

fn recursive(pattern: &Pattern) -> Option<String> {
    let folder = pattern.text.strip_suffix("/*")?;
    if folder.ends_with("**") || pattern.is_negation() {
        return None;
    }
    Some(format!(
        "It matches the folders in {} too, and so every file below them.",
        code(format!("{folder}/"))
    ))
}

fn other_case(pattern: &Pattern, base: &Path, search: &PatternSearch<'_>) -> Option<String> {
    let folders = leading_folders(&pattern.text).join("/");
    let first = search.first(1).pop()?;
    let has_same_case = paths::below(base, &first)?.contains(&folders);
    if has_same_case || pattern.is_negation() {
        return None;
    }
    Some("Letter case is ignored.".to_owned())
}
