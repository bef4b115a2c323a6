//! Proposed changes to files, tried on a tree. `refactor` proves and writes them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{Tree, paths, spelling};
use crate::syntax::Source;
use crate::text::{Edit, lines};

/// Paths are real ones.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Change {
    Edit(PathBuf, Edit),
    Create(PathBuf, String),
    Rename(PathBuf, PathBuf),
}

impl Change {
    /// Adds a line to a file, which is created if it is missing.
    pub fn append(tree: &Tree, path: &Path, line: &str) -> Change {
        let real = tree.real(path);
        match tree.source(&real) {
            Some(source) => Change::Edit(
                real,
                Edit::insert(source.text.len(), lines::appended(&source.text, line)),
            ),
            None => Change::Create(real, format!("{line}\n")),
        }
    }

    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        let (first, second) = match self {
            Change::Edit(path, _) | Change::Create(path, _) => (path, None),
            Change::Rename(from, to) => (from, Some(to)),
        };
        std::iter::once(first).chain(second).map(PathBuf::as_path)
    }
}

/// Files or folders, each with where it goes.
#[derive(Clone, Debug, Default)]
pub struct Moves(pub Vec<(PathBuf, PathBuf)>);

impl Moves {
    pub fn among<'a>(changes: impl IntoIterator<Item = &'a Change>) -> Moves {
        let renames = changes.into_iter().filter_map(|change| match change {
            Change::Rename(from, to) => Some((from.clone(), to.clone())),
            Change::Edit(..) | Change::Create(..) => None,
        });
        Moves(renames.collect())
    }

    pub fn iter(&self) -> impl Iterator<Item = (&Path, &Path)> {
        self.0
            .iter()
            .map(|(from, to)| (from.as_path(), to.as_path()))
    }

    /// Where a path is after the moves.
    pub fn place_of(&self, path: &Path) -> PathBuf {
        let moved = self
            .iter()
            .find_map(|(from, to)| Some(paths::join(to, &paths::below(from, path)?)));
        moved.unwrap_or_else(|| path.to_path_buf())
    }

    /// Where a path was before the moves. `None` if they leave nothing there.
    pub fn origin_of(&self, path: &Path) -> Option<PathBuf> {
        let moved = self
            .iter()
            .find_map(|(from, to)| Some(paths::join(from, &paths::below(to, path)?)));
        if moved.is_some() || self.takes(path) {
            return moved;
        }
        Some(path.to_path_buf())
    }

    /// Whether a path is moved, by itself or with a folder above it.
    pub fn takes(&self, path: &Path) -> bool {
        self.iter().any(|(from, _)| paths::contains(from, path))
    }
}

/// The edits among `changes`, by file.
pub fn edits_by_file<'a>(
    changes: impl IntoIterator<Item = &'a Change>,
) -> BTreeMap<&'a Path, Vec<Edit>> {
    let mut edits = BTreeMap::<&Path, Vec<Edit>>::new();
    for change in changes {
        if let Change::Edit(path, edit) = change {
            edits.entry(path).or_default().push(edit.clone());
        }
    }
    edits
}

/// The tree after the changes, or `None` if they overlap, or would overwrite a file or lose bytes.
pub fn try_on(before: &Tree, changes: &[&Change]) -> Option<Tree> {
    let mut tree = before.clone();
    let lossless = |path: &Path| {
        before
            .source(path)
            .filter(|it| it.is_lossless && !it.is_utf16())
    };
    for (path, edits) in edits_by_file(changes.iter().copied()) {
        tree.lay_over(
            path,
            Some(Arc::new(Source::new(crate::text::apply(
                &lossless(path)?.text,
                &edits,
            )?))),
        );
    }
    for change in changes {
        match change {
            Change::Edit(..) => {}
            // Text laid over the new name would land on the old file.
            Change::Rename(from, to) if is_respelling(&tree, from, to) => tree.rename(from, to),
            Change::Create(to, _) | Change::Rename(_, to) if is_taken(&tree, to) => return None,
            Change::Create(path, text) => {
                tree.lay_over(path, Some(Arc::new(Source::new(text.clone()))))
            }
            Change::Rename(from, to) => rename(&mut tree, from, to)?,
        }
    }
    Some(tree)
}

/// Whether something is at the path, or a file stands where it needs a folder.
pub fn is_taken(tree: &Tree, path: &Path) -> bool {
    let is_blocked = path
        .ancestors()
        .skip(1)
        .any(|it| tree.node(it).is_some() && tree.folder(it).is_none());
    tree.node(path).is_some() || is_blocked
}

/// The real path that a move from `from` leads to, when the user names `to`.
pub fn destination(tree: &Tree, from: &Path, to: &Path) -> PathBuf {
    let as_spelled = tree.real(paths::parent(to)).join(paths::name(to));
    if is_respelling(tree, from, &as_spelled) {
        as_spelled
    } else {
        tree.in_real_folder(to)
    }
}

/// Whether `to` is a new spelling of `from`, which this file system takes for the same name.
pub fn is_respelling(tree: &Tree, from: &Path, to: &Path) -> bool {
    let folder = paths::parent(to);
    let name = paths::name(to);
    let is_alike = folder == paths::parent(from)
        && spelling::folds_to(paths::name(from), &spelling::fold(name));
    is_alike && tree.node(to).is_some() && !tree.list(folder).iter().any(|listed| listed == name)
}

fn rename(tree: &mut Tree, from: &Path, to: &Path) -> Option<()> {
    let is_link = tree.node(from)?.is_link;
    match tree.source(from) {
        // As text over the disk, the two trees can still be compared file by file.
        Some(source) if source.is_lossless && !is_link => {
            tree.lay_over(from, None);
            tree.lay_over(to, Some(source));
        }
        _ => tree.rename(from, to),
    }
    Some(())
}
