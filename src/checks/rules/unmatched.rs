//! Why a sound pattern matches no file: its folder is gone, has moved, or is left out of the index.

use std::path::{Path, PathBuf};

use super::pattern_faults;
use crate::checks::Fix;
use crate::files::paths;
use crate::glob::{self, leading_folders};
use crate::intent::nearest;
use crate::intent::tracing::{Tracer, is_emptied};
use crate::model::{Document, PatternSearch};
use crate::project::Project;
use crate::release::MAX_BRACE_RESULTS;
use crate::syntax::Frontmatter;
use crate::syntax::frontmatter::paths::{Paths, Pattern, expand};
use crate::text::Edit;

/// The `paths` of a file that belongs to this project alone, with the folder that they are relative to.
pub fn own_paths<'a>(document: &'a Document<'_>) -> Option<(&'a Paths, PathBuf)> {
    let is_own = document.project.contains(document.path)
        && document.visit.is_none_or(|visit| visit.is_of_project());
    if !is_own {
        return None;
    }
    let (paths, base) = document.paths()?;
    if !paths.is_scope() || pattern_faults::list_read_as_text(document.text(), paths).is_some() {
        return None;
    }
    Some((paths, base))
}

/// Whether the rule would still load for some file after these edits.
pub fn would_match(document: &Document<'_>, edits: &[Edit]) -> bool {
    // A user's rule serves other projects too.
    if document.visit.is_some_and(|visit| !visit.is_of_project()) {
        return true;
    }
    let edited =
        crate::text::apply(document.text(), edits).and_then(|text| Frontmatter::parse(&text));
    let (Some(paths), Some(base)) = (edited.and_then(|it| it.paths), document.base()) else {
        return false;
    };
    PatternSearch::for_patterns(document.project, &base, &paths.patterns)
        .is_some_and(|search| search.any())
}

/// The missing folders with which the patterns start, if all do and the rule is otherwise sound.
pub fn missing_folders(project: &Project, base: &Path, paths: &Paths) -> Option<Vec<PathBuf>> {
    let mut missing = Vec::new();
    for pattern in paths
        .patterns
        .iter()
        .filter(|pattern| !pattern.is_negation())
    {
        for glob in expand(&pattern.text, MAX_BRACE_RESULTS)? {
            let folder = first_missing_folder(project, base, &glob)?;
            if !missing.contains(&folder) {
                missing.push(folder);
            }
        }
    }
    if missing.is_empty()
        || missing
            .iter()
            .any(|folder| project.is_absent_on_purpose(folder))
    {
        return None;
    }
    if pattern_faults::has_fault(project, base, paths)
        || PatternSearch::for_patterns(project, base, &paths.patterns)?.any()
    {
        return None;
    }
    Some(missing)
}

fn first_missing_folder(project: &Project, base: &Path, glob: &str) -> Option<PathBuf> {
    let mut folder = base.to_path_buf();
    for name in leading_folders(glob) {
        folder.push(name);
        if !project.tree.exists(&folder) {
            return Some(folder);
        }
    }
    None
}

/// A pattern that matches, and may be what was meant.
pub struct Suggestion {
    pub text: String,
    pub fix: Fix,
}

pub fn suggestion(document: &Document<'_>, base: &Path, pattern: &Pattern) -> Option<Suggestion> {
    let text =
        moved(document, base, pattern).or_else(|| mistyped(document.project, base, pattern))?;
    suggest(document, pattern, text)
}

/// What history says of the file or folder with which a pattern starts.
pub struct Traced {
    pub evidence: String,
    /// The pattern for the new place.
    pub suggestion: Option<Suggestion>,
}

pub fn trace(
    document: &Document<'_>,
    tracer: &Tracer<'_>,
    base: &Path,
    pattern: &Pattern,
) -> Option<Traced> {
    let project = document.project;
    let mut gone = literal_starts(pattern);
    let is_gone =
        |path: &Path| !project.tree.exists(path) || is_emptied(project, &project.show(path));
    gone.retain(|start| is_gone(&paths::join(base, start)));
    let (start, whereabouts) = gone.iter().find_map(|start| {
        // Braces and escapes can keep a name from standing in the text as it is.
        let word = start
            .rsplit(['/', '[', ']'])
            .find(|part| !part.is_empty() && pattern.text.contains(part))?;
        Some((start, tracer.path(word, &paths::join(base, start))?))
    })?;
    let rewritten = |today: PathBuf| {
        let old = glob::escape(start)?;
        let new = glob::escape(&paths::below(base, &today)?)?;
        let written = pattern.text.trim_start_matches('/');
        let anchor = &pattern.text[..pattern.text.len() - written.len()];
        let text = format!("{anchor}{new}{}", written.strip_prefix(&old)?);
        if PatternSearch::for_text(project, base, &text)?.any() {
            suggest(document, pattern, text)
        } else {
            None
        }
    };
    Some(Traced {
        evidence: whereabouts.evidence,
        suggestion: whereabouts.today.and_then(rewritten),
    })
}

/// For each of a pattern's globs, the names before its first wildcard.
pub fn literal_starts(pattern: &Pattern) -> Vec<String> {
    let starts = pattern
        .globs
        .iter()
        .map(|glob| leading_folders(&format!("{}/", glob.trim_end_matches('/'))).join("/"));
    starts
        .filter(|start| !start.is_empty() && !pattern.is_negation())
        .collect()
}

fn suggest(document: &Document<'_>, pattern: &Pattern, text: String) -> Option<Suggestion> {
    // A rule may list several spellings of a name on purpose.
    let (paths, _) = document.paths()?;
    if paths.patterns.iter().any(|other| other.text == text) {
        return None;
    }
    let fix = Fix::rewrite_pattern(document, pattern, &text)?.safe_if(false);
    Some(Suggestion { text, fix })
}

/// The pattern with a slip mended in the names before its first wildcard.
pub fn mistyped(project: &Project, base: &Path, pattern: &Pattern) -> Option<String> {
    let written = pattern.text.trim_start_matches('/');
    let names: Vec<&str> = written
        .split('/')
        .take_while(|name| !name.contains(['*', '?', '[', '{', '\\', '!']))
        .collect();
    let literal = names.join("/");
    let literal = literal.trim_end_matches('/');
    let mended = nearest::path(project, &paths::join(base, literal))?;
    let text = pattern
        .text
        .replacen(literal, &glob::escape(&paths::below(base, &mended)?)?, 1);
    PatternSearch::for_text(project, base, &text)?
        .any()
        .then_some(text)
}

/// The pattern with the folders before it that make it match or, if there are several such places, at any depth.
fn moved(document: &Document<'_>, base: &Path, pattern: &Pattern) -> Option<String> {
    let written = pattern.text.trim_start_matches('/');
    let folders = leading_folders(written).join("/");
    if folders.is_empty() || pattern.is_negation() {
        return None;
    }
    let at_any_depth = format!("**/{written}");
    let everywhere = PatternSearch::for_text(document.project, base, &at_any_depth)?;
    let file = everywhere.first(1).pop()?;
    let file = paths::below(base, &file)?;
    let new_parent = &file[..file.find(&format!("/{folders}/"))?];
    let in_one_place = format!("{}/{written}", glob::escape(new_parent)?);
    let is_all = PatternSearch::for_text(document.project, base, &in_one_place)?.count()
        == everywhere.count();
    Some(if is_all { in_one_place } else { at_any_depth })
}

/// Whether what the pattern names is left out of the index, as an ignored folder or a submodule is.
pub fn is_outside_index(project: &Project, base: &Path, pattern: &Pattern) -> bool {
    let searched_folder = |glob: &String| paths::join(base, &leading_folders(glob).join("/"));
    if pattern
        .globs
        .iter()
        .any(|glob| project.is_left_out(&searched_folder(glob)))
    {
        return true;
    }
    let mut samples = pattern
        .globs
        .iter()
        .flat_map(|glob| sample_paths(base, glob));
    samples.any(|sample| project.is_left_out(&sample) || project.is_outside_walk(&sample))
}

/// Paths that the glob would match, with nothing and with a letter for each `*`.
fn sample_paths(base: &Path, glob: &str) -> [PathBuf; 2] {
    let bare = glob.replace("**/", "").replace('\\', "");
    ["", "x"].map(|filler| paths::join(base, bare.replace('*', filler).trim_start_matches('/')))
}
