//! The edits that keep a file's imports, links and patterns true when files move.

use std::path::Path;

use crate::loader::document::Document;
use crate::loader::matching::Search;
use crate::loader::pattern::{escape, leading_folders};
use crate::release::MAX_BRACE_RESULTS;
use crate::syntax::Edit;
use crate::syntax::paths::{Pattern, expand};
use crate::syntax::references::{Form, Reference};
use crate::workspace::change::Moves;
use crate::workspace::paths;

/// `folder` is where the text of the file will stand.
pub fn references(document: &Document<'_>, moves: &Moves, folder: &Path) -> Vec<Edit> {
    let references = [Form::Import, Form::Link].into_iter().flat_map(|form| document.references_of(form));
    references.filter_map(|reference| follow_move(document, &reference, moves, folder)).collect()
}

/// `None` if the reference leads nowhere today, or will still be right.
fn follow_move(document: &Document<'_>, reference: &Reference, moves: &Moves, folder: &Path) -> Option<Edit> {
    let (project, old) = (document.project, document.resolve(reference)?);
    // `@docs` is a word that happens to name a folder.
    if reference.form == Form::Import && project.tree.folder(&old).is_some() && !reference.path.contains('/') {
        return None;
    }
    let new = moves.place_of(&old);
    let is_from_own_folder = document.expected_path(reference).as_ref() == Some(&old);
    let leads_to = if is_from_own_folder { project.environment.locate(folder, &reference.path)? } else { old };
    if leads_to == new {
        return None;
    }
    document.respell(reference, folder, &new)
}

pub fn patterns(document: &Document<'_>, moves: &Moves) -> Vec<Edit> {
    let Some((all, base)) = document.paths().filter(|_| document.project.contains(document.path)) else {
        return Vec::new();
    };
    let mut edits: Vec<Edit> = all
        .patterns
        .iter()
        .filter_map(|it| it.rewrite(document.text(), &moved_pattern(document, moves, &base, it)?))
        .collect();
    edits.dedup_by(|next, last| next.span.start < last.span.end);
    edits
}

fn moved_pattern(document: &Document<'_>, moves: &Moves, base: &Path, pattern: &Pattern) -> Option<String> {
    let (sign, text) = pattern.text.split_at(usize::from(pattern.is_negation()));
    let moved = |glob: &str| moves.0.iter().find_map(|(from, _)| moved_glob(document, moves, base, from, glob));
    let globs = moved(text).or_else(|| {
        let choices = expand(text, MAX_BRACE_RESULTS).filter(|choices| choices.iter().any(|it| moved(it).is_some()))?;
        Some(choices.into_iter().flat_map(|it| moved(&it).unwrap_or(vec![it])).collect())
    })?;
    Some(globs.iter().map(|glob| format!("{sign}{glob}")).collect::<Vec<_>>().join(", "))
}

/// What stands for a glob whose literal start names `from`. One that also matches elsewhere stays, beside the new one.
fn moved_glob(document: &Document<'_>, moves: &Moves, base: &Path, from: &Path, glob: &str) -> Option<Vec<String>> {
    let (old, new_base, to) = (paths::below(base, from)?, moves.place_of(base), moves.place_of(from));
    let new = paths::below(&new_base, &to).filter(|new| *new != old)?;
    let (head, rest) = glob.split_at(if glob.starts_with("**/") { 3 } else { usize::from(glob.starts_with('/')) });
    let floats = |glob: &str| !glob.trim_end_matches("/**").trim_end_matches('/').contains('/');
    let is_anywhere = head == "**/" || floats(glob);
    let (names, old): (Vec<String>, Vec<&str>) = (leading_folders(&format!("{rest}/")), old.split('/').collect());
    let shortest = if is_anywhere { 1 } else { old.len() };
    let is_named = |length: &usize| {
        names[..*length].iter().zip(&old[old.len() - length..]).all(|(one, other)| one.eq_ignore_ascii_case(other))
    };
    let length = (shortest..=old.len().min(names.len())).rev().find(is_named)?;
    let tail: String = rest.split('/').skip(length).map(|name| format!("/{name}")).collect();
    let kept = if is_anywhere && (head == "**/" || length < old.len()) {
        new.split('/').count().saturating_sub(length)
    } else {
        0
    };
    let mended = format!("{head}{}{tail}", escape(&new.split('/').skip(kept).collect::<Vec<_>>().join("/"))?);
    let mended =
        Some(if floats(&mended) && !is_anywhere { format!("/{mended}") } else { mended }).filter(|it| it != glob)?;
    let is_outside = |folder: &crate::workspace::index::Folder, name: &str| {
        !paths::contains(from, &paths::join(&document.project.root, &folder.path_of(name)))
    };
    let is_shared = is_anywhere && Search::for_text(document.project, base, glob)?.find(is_outside).is_some();
    Some(is_shared.then(|| glob.to_owned()).into_iter().chain([mended]).collect())
}
