//! A rule's `paths`, the settings' excludes and the patterns of permissions, after a move.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::globs::GlobNames;
use crate::files::{Moves, paths};
use crate::model::instructions::excludes::{Excludes, can_match_absolute};
use crate::model::{Document, PatternSearch};
use crate::project::Project;
use crate::release::{DOT_CLAUDE, MAX_BRACE_RESULTS};
use crate::syntax::frontmatter::paths::expand;
use crate::syntax::{Base, Form, Reference};
use crate::text::Edit;

type MatchedFiles = BTreeSet<PathBuf>;

pub fn edits(document: &Document<'_>, moves: &Moves) -> Vec<Edit> {
    let mut edits = of_rule(document, moves);
    for reference in document.all_references() {
        match reference.form {
            Form::Exclude => edits.extend(exclude(document, reference, moves)),
            Form::Permission => edits.extend(permission(document, reference, moves)),
            _ => {}
        }
    }
    edits
}

fn matches(project: &Project, base: &Path, glob: &str) -> MatchedFiles {
    PatternSearch::for_text(project, base, glob)
        .iter()
        .flat_map(|search| search.first(usize::MAX))
        .collect()
}

fn permission(document: &Document<'_>, rule: &Reference, moves: &Moves) -> Option<Edit> {
    let project = document.project;
    let resolver = document.resolver();
    let base = *resolver
        .starts(Base::Working)
        .first()
        .filter(|_| project.contains(document.path))?;
    let has_dot = rule.path.starts_with("./");
    let glob = &rule.path[usize::from(has_dot)..];
    let mut globs = follow_moves(glob, base, moves, &str::to_owned, &|glob| {
        matches(project, base, glob)
    });
    if globs == [glob]
        || globs
            .iter()
            .any(|glob| glob.contains(['"', '\'', '\\', '(', ')', '#', ':']))
    {
        return None;
    }
    // It may guard more files of that name, which git ignores.
    if GlobNames::parse(glob).has_implied_start && globs[0] != glob {
        globs.insert(0, glob.to_owned());
    }
    let is_condition = document.text()[..rule.whole.start]
        .trim_end_matches(['"', '\'', ':', ' '])
        .ends_with("if");
    if is_condition {
        globs.drain(..globs.len() - 1);
    }
    let tool = &document.text()[rule.whole.start..rule.span.start];
    let dot = |glob: &str| {
        if has_dot && glob.starts_with('/') {
            "."
        } else {
            ""
        }
    };
    let rules: Vec<String> = globs
        .iter()
        .map(|glob| format!("{tool}{}{glob})", dot(glob)))
        .collect();
    Some(Edit::replace(
        rule.whole.clone(),
        rules.join(if document.settings().is_some() {
            "\", \""
        } else {
            ", "
        }),
    ))
}

fn of_rule(document: &Document<'_>, moves: &Moves) -> Vec<Edit> {
    let Some((all, base)) = document.paths() else {
        return Vec::new();
    };
    // The user's own rules serve other projects too.
    if !document.project.contains(document.path) {
        return Vec::new();
    }
    let matches = |glob: &str| matches(document.project, &base, glob);
    let old_base = moves.place_of(&base);
    let new_base = base_after(document, &base, moves);
    let respell = |glob: &str| {
        let globs = follow_moves(glob, &base, moves, &str::to_owned, &matches);
        globs
            .into_iter()
            .map(|glob| rebased(glob, &old_base, &new_base))
            .collect()
    };
    let mut edits = Vec::new();
    for pattern in &all.patterns {
        let (sign, text) = pattern.text.split_at(usize::from(pattern.is_negation()));
        let Some(globs) = respell_choices(text, respell) else {
            continue;
        };
        let signed: Vec<String> = globs.iter().map(|glob| format!("{sign}{glob}")).collect();
        edits.extend(pattern.rewrite(document.text(), &signed.join(", ")));
    }
    edits.dedup_by(|next, last| next.span.start < last.span.end);
    edits
}

fn exclude(document: &Document<'_>, exclude: &Reference, moves: &Moves) -> Option<Edit> {
    let project = document.project;
    let matches = |glob: &str| {
        let excludes = Excludes::new(&project.tree, [glob]);
        let excluded = document
            .model
            .visits
            .iter()
            .filter(|visit| excludes.matches(&visit.path));
        excluded.map(|visit| visit.path.to_path_buf()).collect()
    };
    let root = format!("{}/", paths::slashed(&project.root));
    if exclude.path.starts_with('!') || !can_match_absolute(&exclude.path) {
        return None;
    }
    // Globs are respelled from the project's root, so that none comes to name this checkout.
    let from_root = exclude
        .path
        .strip_prefix(&root)
        .map(|rest| format!("/{rest}"));
    let is_absolute = from_root.is_some();
    if !is_absolute && !exclude.path.starts_with("**/") {
        return None;
    }
    let finish = |glob: &str| match glob.trim_start_matches('/') {
        rest if is_absolute => format!("{root}{rest}"),
        rest if rest.starts_with("**/") => rest.to_owned(),
        rest => format!("**/{rest}"),
    };
    let respell = |glob: &str| follow_moves(glob, &project.root, moves, &finish, &matches);
    let globs = respell_choices(from_root.as_ref().unwrap_or(&exclude.path), respell)?;
    let strings: Vec<String> = globs
        .iter()
        .map(|glob| serde_json::Value::from(finish(glob)).to_string())
        .collect();
    Some(Edit::replace(exclude.span.clone(), strings.join(", ")))
}

/// Braces are spelled out only where the choices do not all change alike. `None` if nothing changes.
fn respell_choices(pattern: &str, respell: impl Fn(&str) -> Vec<String>) -> Option<Vec<String>> {
    let choices = expand(pattern, MAX_BRACE_RESULTS)?;
    let one_by_one: Vec<String> = choices.iter().flat_map(|choice| respell(choice)).collect();
    if one_by_one == choices {
        return None;
    }
    let as_whole = respell(pattern);
    let expanded: BTreeSet<String> = as_whole
        .iter()
        .filter_map(|it| expand(it, MAX_BRACE_RESULTS))
        .flatten()
        .collect();
    Some(if expanded == one_by_one.iter().cloned().collect() {
        as_whole
    } else {
        one_by_one
    })
}

/// What stands for a glob after the moves. It stays, beside the new ones, if it is still needed for other files.
/// `finish` gives a glob the form that `matches` takes.
fn follow_moves(
    glob: &str,
    base: &Path,
    moves: &Moves,
    finish: &dyn Fn(&str) -> String,
    matches: &dyn Fn(&str) -> MatchedFiles,
) -> Vec<String> {
    let matched = std::cell::LazyCell::new(|| matches(&finish(glob)));
    let adds_nothing = |new: &String| matches(&finish(new)).is_subset(&matched);
    let mut globs = Vec::new();
    let mut followed = Moves::default();
    for (from, to) in moves.iter() {
        let Some((old, new)) =
            paths::below(base, from).zip(paths::below(&moves.place_of(base), to))
        else {
            continue;
        };
        if old.is_empty() {
            continue;
        }
        let Some(spelling) = GlobNames::parse(glob)
            .moved(&old, &new)
            .into_iter()
            .find(adds_nothing)
        else {
            continue;
        };
        // One that matches nothing may be for generated files, so it follows too.
        if matched.is_empty() || matched.iter().any(|file| paths::contains(from, file)) {
            globs.push(spelling);
            followed.0.push((from.to_path_buf(), to.to_path_buf()));
        }
    }
    globs.dedup();
    if globs.is_empty() || matched.iter().any(|file| !followed.takes(file)) {
        globs.insert(0, glob.to_owned());
    }
    globs
}

/// A rule's patterns start beside the `.claude` folder that holds it.
fn base_after(document: &Document<'_>, base: &Path, moves: &Moves) -> PathBuf {
    let place = moves.place_of(document.path);
    let is_own_base = paths::contains(&base.join(DOT_CLAUDE), document.path) && document.is_entry();
    match place
        .ancestors()
        .find(|folder| paths::name(folder) == DOT_CLAUDE)
    {
        Some(folder) if is_own_base && document.project.contains(folder) => {
            paths::parent(folder).to_path_buf()
        }
        _ => moves.place_of(base),
    }
}

fn rebased(glob: String, old_base: &Path, new_base: &Path) -> String {
    let Some(common) = old_base
        .ancestors()
        .find(|folder| paths::contains(folder, new_base))
    else {
        return glob;
    };
    let up = paths::relative(common, old_base);
    let down = paths::relative(common, new_base);
    let respelled = match (up.is_empty(), down.is_empty()) {
        (false, true) => GlobNames::parse(&glob).seen_from_above(&up),
        (true, false) => GlobNames::parse(&glob).seen_from_below(&down),
        // No pattern reaches a folder beside its own.
        _ => None,
    };
    respelled.unwrap_or(glob)
}
