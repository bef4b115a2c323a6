//! The edits that keep a file's imports, links and patterns true when files move.

use std::path::{Path, PathBuf};

use super::spot;
use crate::checks::subject::Subject;
use crate::loader::matching::Search;
use crate::loader::pattern::{escape, leading_folders};
use crate::release::MAX_BRACE_RESULTS;
use crate::syntax::paths::{Pattern, expand};
use crate::syntax::{Edit, imports, links};
use crate::workspace::disk::Kind;
use crate::workspace::paths;

/// Files or folders, each with where it goes.
pub struct Moves<'a>(pub &'a [(PathBuf, PathBuf)]);

impl Moves<'_> {
    pub fn place_of(&self, path: &Path) -> PathBuf {
        let moved = self.0.iter().find_map(|(from, to)| Some(paths::join(to, &paths::below(from, path)?)));
        moved.unwrap_or_else(|| path.to_path_buf())
    }
}

/// `folder` is where the text of the file will stand.
pub fn references(subject: &Subject<'_>, moves: &Moves<'_>, folder: &Path) -> Vec<Edit> {
    let (project, text) = (subject.project, subject.text());
    let mut edits = Vec::new();
    for target in spot::imports(subject) {
        let import = target.import;
        let Some((old, node)) =
            target.found.as_ref().filter(|(_, it)| it.kind != Kind::Folder || import.path.contains('/'))
        else {
            continue;
        };
        let new = moves.place_of(old);
        if project.environment.locate(folder, &import.path).is_some_and(|it| it == new) {
            continue;
        }
        let home = project.environment.home.as_deref().filter(|_| import.path.starts_with("~/"));
        let path = match home.and_then(|home| paths::below(home, &new)) {
            Some(rest) => format!("~/{rest}"),
            None if import.path.starts_with('/') => paths::slashed(&new),
            None => styled_like(&import.path, paths::relative(folder, &new)),
        };
        // Punctuation is dropped only after `.md`.
        let needs_space = import.has_dropped_punctuation(text) && node.kind == Kind::File && !path.ends_with(".md");
        edits.extend(
            imports::spell(&path).map(|it| Edit::replace(import.path_span(), it + if needs_space { " " } else { "" })),
        );
    }
    for link in subject.markdown().iter().flat_map(|markdown| &markdown.links) {
        let Some((span, path)) = links::file_of(text, link) else { continue };
        let Some(old) = subject.model.mentioned(subject.real, &path) else { continue };
        let (new, is_from_here) = (moves.place_of(&old), paths::join(subject.folder(), &path) == old);
        if if is_from_here { paths::join(folder, &path) != new } else { new != old } {
            edits.push(Edit::replace(span, links::spell(&styled_like(&path, paths::relative(folder, &new)))));
        }
    }
    edits
}

fn styled_like(old: &str, new: String) -> String {
    let start = if (old.starts_with("./") && !new.starts_with("..")) || new.is_empty() { "./" } else { "" };
    format!("{start}{new}{}", if old.ends_with('/') && !new.is_empty() { "/" } else { "" })
}

pub fn patterns(subject: &Subject<'_>, moves: &Moves<'_>) -> Vec<Edit> {
    let Some((all, base)) = subject.paths().filter(|_| subject.project.contains(subject.path)) else {
        return Vec::new();
    };
    let mut edits: Vec<Edit> = all
        .patterns
        .iter()
        .filter_map(|it| it.rewrite(subject.text(), &moved_pattern(subject, moves, &base, it)?))
        .collect();
    edits.dedup_by(|next, last| next.span.start < last.span.end);
    edits
}

fn moved_pattern(subject: &Subject<'_>, moves: &Moves<'_>, base: &Path, pattern: &Pattern) -> Option<String> {
    let (sign, text) = pattern.text.split_at(usize::from(pattern.is_negation()));
    let moved = |glob: &str| moves.0.iter().find_map(|(from, _)| moved_glob(subject, moves, base, from, glob));
    let globs = moved(text).or_else(|| {
        let choices = expand(text, MAX_BRACE_RESULTS).filter(|choices| choices.iter().any(|it| moved(it).is_some()))?;
        Some(choices.into_iter().flat_map(|it| moved(&it).unwrap_or(vec![it])).collect())
    })?;
    Some(globs.iter().map(|glob| format!("{sign}{glob}")).collect::<Vec<_>>().join(", "))
}

/// What stands for a glob whose literal start names `from`. One that also matches elsewhere stays, beside the new one.
fn moved_glob(subject: &Subject<'_>, moves: &Moves<'_>, base: &Path, from: &Path, glob: &str) -> Option<Vec<String>> {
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
        !paths::contains(from, &paths::join(&subject.project.root, &folder.path_of(name)))
    };
    let is_shared = is_anywhere && Search::for_text(subject.project, base, glob)?.find(is_outside).is_some();
    Some(is_shared.then(|| glob.to_owned()).into_iter().chain([mended]).collect())
}
