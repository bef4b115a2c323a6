//! What one pattern matches, and where that surprises.

use std::path::Path;

use super::hover::Page;
use crate::checks::intent::pattern_faults;
use crate::checks::intent::unmatched;
use crate::loader::document::Document;
use crate::loader::matching::Search;
use crate::loader::pattern::{Matcher, leading_folders};
use crate::syntax::paths::{Paths, Pattern};
use crate::syntax::wording::{code, count};
use crate::workspace::paths;

pub fn write(page: &mut Page<'_>, all: &Paths, index: usize, base: &Path) {
    let (document, pattern) = (page.document, &all.patterns[index]);
    let search = Search::named_by(document.project, base, pattern);
    let name = code(&pattern.text);
    page.add(match files_of(document, all, index, base) {
        Some(number) if pattern.is_negation() => format!("{name} takes back **{}**", count(number, "file")),
        Some(number) => format!("{name} matches **{}**", count(number, "file")),
        None => format!(
            "{name} is relative to the folder that holds `.claude` or, in your own rules, to where Claude Code starts."
        ),
    });
    let mut notes = Vec::new();
    match pattern_faults::fault(document.project, base, all, index) {
        Some(fault) => notes.push(
            format!("It {}.", fault.problem)
                + &fault.mended.map(|it| format!(" Write {}.", code(it))).unwrap_or_default(),
        ),
        None => notes.extend(search.iter().flat_map(|search| surprises(document, pattern, base, search)).flatten()),
    }
    if *base != *document.project.root {
        notes.push(format!("It is relative to {}.", document.folder_name(base)));
    }
    if unmatched::is_outside_index(document.project, base, pattern) {
        notes.push("Files that git ignores and files in submodules match too, and are not listed.".to_owned());
    }
    if let Some(visit) = document.visit.filter(|visit| visit.base.is_none() && document.placement.is_none()) {
        notes.push(format!("This file loads {}, whatever matches.", super::describe::when(document, visit)));
    }
    page.add(notes.join(" "));
    search.iter().for_each(|search| page.add_files(search));
}

/// How many files a pattern matches or, if it is a negation, really takes back.
pub fn files_of(document: &Document<'_>, all: &Paths, index: usize, base: &Path) -> Option<usize> {
    let matched = |patterns: &[Pattern]| Some(Search::for_patterns(document.project, base, patterns)?.count());
    match all.patterns[index].is_negation() {
        true => Some(matched(&all.patterns[..index])?.saturating_sub(matched(&all.patterns[..=index])?)),
        false => Some(Search::named_by(document.project, base, &all.patterns[index])?.count()),
    }
}

fn surprises(document: &Document<'_>, pattern: &Pattern, base: &Path, search: &Search<'_>) -> [Option<String>; 3] {
    [any_depth(document, pattern, base, search), recursive(pattern), other_case(pattern, base, search)]
}

fn any_depth(document: &Document<'_>, pattern: &Pattern, base: &Path, search: &Search<'_>) -> Option<String> {
    let floats = pattern.globs.iter().all(|glob| !glob.trim_end_matches('/').contains('/') && !glob.starts_with("**"));
    let anchored = Some(format!("/{}", pattern.text)).filter(|_| floats && !pattern.is_negation())?;
    let top = Search::for_text(document.project, base, &anchored).filter(|top| top.count() < search.count())?;
    let start = paths::below(&document.project.root, base)?.len();
    let deep = search.find(|folder, name| !top.matcher.matches(&folder.path_of(name)[start..]))?;
    let matcher = Matcher::named_by(pattern);
    let is_matched = |folder: &&Path| paths::below(base, folder).is_some_and(|it| matcher.state_in(&it).is_all);
    let example = deep
        .ancestors()
        .skip(1)
        .take_while(is_matched)
        .last()
        .map_or_else(|| document.name(&deep), |it| document.folder_name(it));
    Some(format!("It also matches {example}; write {} for the top one only.", code(anchored)))
}

fn recursive(pattern: &Pattern) -> Option<String> {
    let folder = pattern.text.strip_suffix("/*").filter(|it| !it.ends_with("**") && !pattern.is_negation())?;
    Some(format!("It matches the folders in {} too, and so every file below them.", code(format!("{folder}/"))))
}

fn other_case(pattern: &Pattern, base: &Path, search: &Search<'_>) -> Option<String> {
    let (folders, first) = (leading_folders(&pattern.text).join("/"), search.first(1).pop()?);
    (!paths::below(base, &first)?.contains(&folders) && !pattern.is_negation())
        .then(|| "Letter case is ignored.".to_owned())
}
