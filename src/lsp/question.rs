//! A request about one file: its model, whether it waits for the index, and how its places are named to the client.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use tower_lsp::lsp_types::{Location, Position, Range, Url};

use super::connection::Connection;
use super::convert::Positions;
use super::documents::Versions;
use crate::files::paths;
use crate::ide::navigation::FileSpan;
use crate::intent::misplaced;
use crate::model::{Document, Model};

/// Whether a request waits for an index that is not ready.
pub enum WaitForIndex {
    Never,
    Always,
    If(fn(&Document<'_>) -> bool),
    IfAt(Position, fn(&Document<'_>, usize) -> bool),
}

impl WaitForIndex {
    pub fn applies_to(&self, question: &Question<'_>) -> bool {
        let verdict = match self {
            WaitForIndex::Never => return false,
            WaitForIndex::Always => return true,
            WaitForIndex::If(needs_index) => {
                question.about(|document, _| Some(needs_index(document)))
            }
            WaitForIndex::IfAt(position, needs_index) => question.about(|document, positions| {
                Some(needs_index(document, positions.offset(*position)))
            }),
        };
        verdict.unwrap_or(false)
    }
}

/// A request about one file.
pub struct Question<'a> {
    pub connection: &'a Connection,
    pub model: &'a Arc<Model>,
    /// As the client names it.
    pub name: &'a Path,
    pub real: PathBuf,
    /// Of the open documents, when the request came.
    pub versions: &'a Versions,
}

impl Question<'_> {
    pub fn new<'a>(
        connection: &'a Connection,
        model: &'a Arc<Model>,
        name: &'a Path,
        versions: &'a Versions,
    ) -> Question<'a> {
        Question {
            connection,
            model,
            name,
            real: model.project().tree.real(name),
            versions,
        }
    }

    pub fn about<T>(
        &self,
        answer: impl FnOnce(&Document<'_>, &Positions<'_>) -> Option<T>,
    ) -> Option<T> {
        let link = self.model.project().tree.in_real_folder(self.name);
        let document = [&self.real, &link]
            .into_iter()
            .find_map(|path| misplaced::open(self.model, path))?;
        answer(&document, &self.positions(document.text(), self.name))
    }

    /// As [`Question::about`], for a Claude Code that starts in the opened folder and not at the project's root.
    pub fn about_as_opened<T>(
        &self,
        answer: impl FnOnce(&Document<'_>, &Positions<'_>) -> Option<T>,
    ) -> Option<T> {
        let model = self.model_for(Some(&self.opened_folder()));
        Question::new(self.connection, &model, self.name, self.versions).about(answer)
    }

    pub fn opened_folder(&self) -> PathBuf {
        self.launch_folder(self.connection.session.opened_folder(self.name).as_deref())
    }

    /// `cwd` as a real path. Without one, or with one that has nothing to do with the project, it is the root.
    pub fn launch_folder(&self, cwd: Option<&Path>) -> PathBuf {
        let project = self.model.project();
        let is_related =
            |cwd: &PathBuf| project.contains(cwd) || paths::contains(cwd, &project.root);
        let cwd = cwd.map(|cwd| project.tree.real(cwd)).filter(is_related);
        cwd.unwrap_or_else(|| project.root.to_path_buf())
    }

    pub fn model_for(&self, cwd: Option<&Path>) -> Arc<Model> {
        let (project, cwd) = (self.model.project(), self.launch_folder(cwd));
        if cwd == *project.root {
            return self.model.clone();
        }
        Arc::new(Model::started_in(project.clone(), &cwd, &self.real))
    }

    pub fn positions<'a>(&self, text: &'a str, name: &Path) -> Positions<'a> {
        Positions::new(
            text,
            self.connection.client.encoding,
            self.connection.documents.is_open(name),
        )
    }

    pub fn uri(&self, path: &Path) -> Option<Url> {
        self.connection
            .documents
            .uri(&self.connection.session.spelling_of(path))
    }

    pub fn locations(&self, places: &[FileSpan]) -> Option<Vec<Location>> {
        let location = |place: &FileSpan| {
            let source = if place.end > 0 {
                self.model.project().tree.source(&place.path)
            } else {
                None
            };
            let Some(source) = source else {
                return Some(Location::new(self.uri(&place.path)?, Range::default()));
            };
            let name = self.connection.session.name_of(&place.path, self.name);
            Some(Location::new(
                self.connection.documents.uri(&name)?,
                self.positions(&source.text, &name)
                    .range(&(place.start..place.end)),
            ))
        };
        non_empty(places.iter().filter_map(location).collect())
    }
}

/// An empty list is an answer too, and would stand beside those of other servers.
pub fn non_empty<T>(items: Vec<T>) -> Option<Vec<T>> {
    if items.is_empty() { None } else { Some(items) }
}
