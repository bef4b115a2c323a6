//! Where a path that a document names in passing leads, and how it would spell another target.

use std::path::{Path, PathBuf};

use super::document::Document;
use super::references::styled_like;
use crate::syntax::Edit;
use crate::syntax::names::{self, NamedPath, Names, drawings};
use crate::syntax::references::Reference;
use crate::workspace::change::Moves;
use crate::workspace::index::IndexKey;
use crate::workspace::paths;
use crate::workspace::project::Project;

/// The paths of a project, with the moves that led to them, if any.
#[derive(Clone, Copy)]
pub struct Layout<'a> {
    project: &'a Project,
    pub moves: &'a Moves,
}

static NO_MOVES: Moves = Moves(Vec::new());

impl<'a> Layout<'a> {
    pub fn today(project: &'a Project) -> Layout<'a> {
        Layout { project, moves: &NO_MOVES }
    }

    /// `project` is the one in which the moves have been made.
    pub fn after(project: &'a Project, moves: &'a Moves) -> Layout<'a> {
        Layout { project, moves }
    }

    /// From `folder` and each folder above it, else as the tail of exactly one path. Only the tail needs the index.
    pub fn resolve(&self, names: &Names, name: &NamedPath, folder: &Path) -> Option<PathBuf> {
        let root = &self.project.root;
        if let Some(path) = names.locate(name, &paths::below(root, folder)?, |path| self.exists(path)) {
            return Some(paths::join(root, &path));
        }
        let [path] = self.ending_in(name.tail()?).try_into().ok()?;
        Some(path)
    }

    /// `path` is from the root.
    pub fn exists(&self, path: &str) -> bool {
        self.project.tree.exists(&paths::join(&self.project.root, path))
    }

    /// The files and folders whose paths end in these whole names. None, without the index.
    pub fn ending_in(&self, tail: &str) -> Vec<PathBuf> {
        let Some(index) = self.project.index() else { return Vec::new() };
        let name = tail.rsplit('/').next().unwrap_or(tail);
        let folders = index.lookup(IndexKey::Folder(name)).map(|range| index.folders[range.start].path.to_string());
        let named = index.files_named(name).into_iter().chain(folders);
        let with_tail = named.filter(|path| Path::new(path).ends_with(tail));
        let mut found: Vec<PathBuf> = with_tail.map(|path| paths::join(&self.project.root, &path)).collect();
        found.sort_unstable();
        found.dedup();
        found
    }
}

impl Document<'_> {
    /// `None` if the file is not read as Markdown.
    pub fn names(&self) -> Option<&Names> {
        self.markdown()?;
        Some(self.source.as_ref()?.names())
    }

    /// The file or folder that a name leads to today.
    pub fn resolve_name(&self, name: &NamedPath) -> Option<PathBuf> {
        Layout::today(self.project).resolve(self.names()?, name, self.folder())
    }

    /// The edit that makes a name, which stood for `old`, lead to `new` in `layout`, in the author's form.
    /// `None` if it cannot be spelled there, as when an entry of a drawing has left the folder that it is drawn in.
    pub fn respell_name(&self, name: &NamedPath, old: &Path, new: &Path, layout: Layout<'_>) -> Option<Edit> {
        let (text, Reference { form, span, .. }) = (self.text(), &name.reference);
        let written = &text[span.clone()];
        let spelled = if name.entry.as_ref().is_some_and(|entry| !entry.is_top) {
            let parent = layout.moves.place_of(start_of(written, old)?);
            styled_like(written, paths::below(&parent, new).filter(|it| !it.is_empty())?.into_owned())
        } else {
            self.spell_path(name, old, new, layout)?
        };
        if !names::can_spell(*form, written, &spelled) {
            return None;
        }
        if name.entry.is_some() {
            return Some(drawings::aligned_edit(text, span, &spelled));
        }
        Some(Edit::replace(span.clone(), spelled))
    }

    /// From where the author started if that still leads there, else from the root, else from the file.
    fn spell_path(&self, name: &NamedPath, old: &Path, new: &Path, layout: Layout<'_>) -> Option<String> {
        let (written, holder) = (&name.reference.path, layout.moves.place_of(&self.real));
        let folder = paths::parent(&holder);
        let from_file = paths::relative(folder, new);
        let below = |base: &Path| paths::below(base, new).filter(|it| !it.is_empty()).map(|it| it.into_owned());
        let mut spellings = Vec::new();
        match start_of(written, old) {
            Some(start) => {
                let is_tail = !paths::contains(start, self.folder());
                if is_tail {
                    spellings.push(name.path().to_owned());
                }
                spellings.extend(below(&layout.moves.place_of(start)));
            }
            None => {
                let mut bases = self.folder().ancestors();
                let start = bases.find(|base| paths::join(base, written) == old).filter(|it| *it != self.folder());
                spellings.push(start.map_or(from_file.clone(), |it| paths::relative(&layout.moves.place_of(it), new)));
            }
        }
        // After a `cd`, a path from the root would be looked up in the wrong place.
        if name.within.is_none() {
            spellings.extend(below(&self.project.root).into_iter().chain([from_file]));
        }
        let names = self.names()?;
        let leads_there = |path: &String| {
            let respelled =
                NamedPath { reference: Reference { path: path.clone(), ..name.reference.clone() }, ..name.clone() };
            layout.resolve(names, &respelled, folder).as_deref() == Some(new)
        };
        spellings.into_iter().map(|path| styled_like(written, path)).find(leads_there)
    }
}

/// The folder from which `written` leads down to `path`.
fn start_of<'a>(written: &str, path: &'a Path) -> Option<&'a Path> {
    let written = Path::new(written.trim_start_matches("./"));
    if !path.ends_with(written) {
        return None;
    }
    path.ancestors().nth(written.components().count())
}
