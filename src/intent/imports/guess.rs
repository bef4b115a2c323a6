//! Which file the author meant by a path that leads to none.

use std::path::{Path, PathBuf};

use super::readings::{PathReading, Spelling};
use crate::files::{paths, spelling};
use crate::model::{Document, Resolution};
use crate::project::Project;
use crate::release;
use crate::syntax::markdown::imports;
use crate::syntax::{Form, Reference};
use crate::text::{Span, is_space};

/// What is wrong with where a path leads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lookup {
    Right,
    Case,
    /// The same letters in another Unicode form, as macOS stores them.
    Form,
    FromAbove,
    NoExtension,
    Moved,
    Typo,
}

#[derive(Clone, Debug)]
pub struct Guess {
    /// The text that names the file.
    pub span: Span,
    pub file: PathBuf,
    pub spelling: Spelling,
    pub lookup: Lookup,
    /// The path as it was read.
    pub path: String,
}

impl Guess {
    pub fn new(reading: PathReading, file: PathBuf, lookup: Lookup) -> Guess {
        Guess {
            span: reading.span,
            file,
            spelling: reading.spelling,
            lookup,
            path: reading.path,
        }
    }

    /// The text that should replace `span`.
    pub fn replacement(&self, document: &Document<'_>) -> Option<String> {
        let mut replacement = imports::spell(&self.right_path(document.folder()))?;
        let rest = &document.text()[self.span.end..];
        if self.spelling != Spelling::Right && rest.starts_with(|c| !is_space(c) && c != '#') {
            replacement.push(' ');
        }
        Some(replacement)
    }

    fn right_path(&self, folder: &Path) -> String {
        if self.lookup == Lookup::Right {
            return self.path.clone();
        }
        let relative = paths::relative(folder, &self.file);
        let keeps_dot = self.path.starts_with("./") && !relative.starts_with("../");
        if keeps_dot {
            format!("./{relative}")
        } else {
            relative
        }
    }
}

/// `@SECURITY` and `@docs/reviewers` may as well be teams.
pub fn is_written_as_path(path: &str) -> bool {
    path.starts_with(['.', '/', '~']) || release::has_known_extension(path)
}

/// Whether `file` is surely the one that `path` was written for, and not another of its name.
pub fn is_same_file(document: &Document<'_>, path: &str, file: &Path, lookup: Lookup) -> bool {
    match lookup {
        Lookup::Right | Lookup::Case | Lookup::Form | Lookup::NoExtension => true,
        Lookup::Moved | Lookup::Typo => false,
        Lookup::FromAbove => is_same_file_from_above(document, path, file),
    }
}

fn is_same_file_from_above(document: &Document<'_>, path: &str, file: &Path) -> bool {
    let project = document.project;
    let written = paths::join(document.folder(), path);
    let resolution = Resolution::of_absent(
        project,
        &document.real,
        &Reference::new(Form::Link, 0..0, path),
        &written,
    );
    if resolution != Resolution::Missing && !path.starts_with('/') {
        return false;
    }
    let downward = path
        .trim_start_matches('/')
        .trim_start_matches("./")
        .trim_start_matches("../");
    // A file in `.claude` speaks for the folder that holds it, and a leading slash means the root.
    let owner = document
        .folder()
        .ancestors()
        .find(|it| paths::name(it) == release::DOT_CLAUDE)
        .map(paths::parent);
    let start = if path.starts_with('/') {
        Some(&*document.project.root)
    } else {
        owner
    };
    if start.is_some_and(|start| paths::join(start, downward) == file) {
        return true;
    }
    // A bare name, or one in a folder that is here too, may be that of a file which was here once.
    let Some((first_folder, _)) = downward.split_once('/') else {
        return false;
    };
    !path.starts_with("../")
        && !document
            .project
            .tree
            .exists(&document.folder().join(first_folder))
}

/// The files elsewhere in the project that have this path's name, narrowed to those that share most of its folders.
pub fn moved(project: &Project, path: &str) -> Vec<PathBuf> {
    let Some(index) = project.index() else {
        return Vec::new();
    };
    let name = path.rsplit('/').next().unwrap_or(path);
    let mut same_name = index.files_named(name);
    let most_shared = same_name
        .iter()
        .map(|other| shared_last_parts(path, other))
        .max()
        .unwrap_or(0);
    if most_shared == 0 {
        return Vec::new();
    }
    same_name.retain(|other| shared_last_parts(path, other) == most_shared);
    let files = same_name
        .iter()
        .map(|other| paths::join(&project.root, other));
    files.filter(|file| is_file(project, file)).collect()
}

fn shared_last_parts(one: &str, other: &str) -> usize {
    one.rsplit('/')
        .zip(other.rsplit('/'))
        .take_while(|(one, other)| one == other)
        .count()
}

/// The file that a path from `folder` is meant to name. Mistakes are looked for inside the project only.
pub fn locate(project: &Project, folder: &Path, path: &str) -> Option<(PathBuf, Lookup)> {
    if path.ends_with('/') {
        return None;
    }
    let exact = project.environment.locate(folder, path)?;
    let leaves_project = project.contains(folder) && !project.contains(&exact);
    if !leaves_project && let Some(found) = locate_in_place(project, exact, path) {
        return Some(found);
    }
    Some((locate_from_above(project, folder, path)?, Lookup::FromAbove))
}

/// The file at `exact`, or one whose name differs slightly.
fn locate_in_place(project: &Project, exact: PathBuf, path: &str) -> Option<(PathBuf, Lookup)> {
    if is_file(project, &exact) {
        return Some((exact, Lookup::Right));
    }
    if !is_bare_word(path)
        && let Some(found) = file_as_on_disk(project, &exact)
    {
        let has_same_letters =
            spelling::has_same_letters(&paths::slashed(&found), &paths::slashed(&exact));
        return Some((
            found,
            if has_same_letters {
                Lookup::Form
            } else {
                Lookup::Case
            },
        ));
    }
    let name = paths::name(&exact);
    let is_tag = is_bare_word(path) && path.contains(char::is_lowercase);
    if is_tag || release::extension(name).is_some() || project.tree.exists(&exact) {
        return None;
    }
    let with_extension = exact.with_file_name(format!("{name}.md"));
    is_file(project, &with_extension).then_some((with_extension, Lookup::NoExtension))
}

/// The file that the path names from `folder` or from one above it, with or without its leading `../`.
fn locate_from_above(project: &Project, folder: &Path, path: &str) -> Option<PathBuf> {
    if is_bare_word(path) && !path.starts_with(char::is_uppercase) {
        return None;
    }
    let relative = path.trim_start_matches('/');
    let downward = relative.trim_start_matches("../");
    let folders = project.upwards(folder);
    let candidates =
        folders.flat_map(|above| [paths::join(above, relative), paths::join(above, downward)]);
    let found = candidates
        .filter(|it| project.contains(it))
        .find_map(|it| file_as_on_disk(project, &it))?;
    if is_bare_word(path) && paths::name(&found) != path {
        return None;
    }
    Some(found)
}

/// `@license` and `@version` are tags in a comment, whatever files the project has.
fn is_bare_word(path: &str) -> bool {
    !path.contains(['/', '.'])
}

fn is_file(project: &Project, path: &Path) -> bool {
    project.tree.file(path).is_some()
}

fn file_as_on_disk(project: &Project, path: &Path) -> Option<PathBuf> {
    as_on_disk(project, path).filter(|found| is_file(project, found))
}

/// The path as the disk spells it, if that differs in letter case or Unicode form at most.
fn as_on_disk(project: &Project, path: &Path) -> Option<PathBuf> {
    if project.tree.exists(path) {
        return Some(path.to_path_buf());
    }
    let folder = as_on_disk(project, path.parent()?)?;
    let name = paths::name(path);
    let listing = project.tree.list(&folder);
    let folded = spelling::fold(name);
    let alike = listing
        .iter()
        .filter(|other| spelling::folds_to(other, &folded));
    let closest = alike.min_by_key(|other| *other != name)?;
    Some(folder.join(closest))
}
