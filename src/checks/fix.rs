//! What a check proposes: changes, and what they are meant to do. `refactor::proof` decides whether they do it.

use std::path::{Path, PathBuf};

use super::Diagnostic;
use crate::loader::document::Document;
use crate::syntax::paths::Pattern;
use crate::syntax::wording::code;
use crate::syntax::{Edit, Span, lines};
use crate::workspace::change::Change;
use crate::workspace::paths;
use crate::workspace::project::Project;

#[derive(Clone, Debug)]
pub struct Fix {
    pub title: String,
    pub changes: Vec<Change>,
    pub goal: Goal,
    /// It is the only answer, so `--fix` applies it.
    pub is_certain: bool,
}

/// What the author meant. Besides, the diagnostic must go.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Goal {
    /// This file loads, and all that loaded still does.
    Loads(PathBuf),
    /// The file is scoped, by these patterns among others, and all that loaded still does.
    Scopes(String),
    /// The same text loads at the same times.
    Same,
    /// All that loaded still does.
    Keeps,
    /// Something is meant to stop loading.
    Drops,
}

impl Fix {
    pub fn certain(title: impl Into<String>, changes: impl IntoIterator<Item = Change>, goal: Goal) -> Fix {
        Fix { title: title.into(), changes: changes.into_iter().collect(), goal, is_certain: true }
    }

    pub fn possible(title: impl Into<String>, changes: impl IntoIterator<Item = Change>, goal: Goal) -> Fix {
        Fix::certain(title, changes, goal).certain_if(false)
    }

    pub fn certain_if(self, is_certain: bool) -> Fix {
        Fix { is_certain, ..self }
    }

    /// `None` if the pattern cannot be spelled where it stands.
    pub fn rewrite_pattern(document: &Document<'_>, pattern: &Pattern, with: &str) -> Option<Fix> {
        let change = document.change(pattern.rewrite(document.text(), with)?);
        Some(Fix::certain(format!("Write {}", code(with)), [change], Goal::Scopes(with.to_owned())))
    }

    /// Takes out an import that stands alone, and turns any other into a plain mention.
    pub fn remove_import(document: &Document<'_>, import: &Span) -> Fix {
        let text = document.text();
        let (title, edit) = if document.stands_alone(import) {
            let line = lines::line_at(text, import.start).start..lines::next_line(text, import.end);
            ("Remove the import", Edit::replace(line, ""))
        } else {
            let path = text[import.start + 1..import.end].replace("\\ ", " ");
            ("Name the file without importing it", Edit::replace(import.clone(), format!("`{path}`")))
        };
        Fix::possible(title, [document.change(edit)], Goal::Drops)
    }
}

impl Diagnostic {
    pub fn certain_fix(&self) -> Option<&Fix> {
        self.fixes.iter().find(|fix| fix.is_certain)
    }
}

/// The title of a fix that moves a file.
pub fn rename_title(project: &Project, from: &Path, to: &Path) -> String {
    match paths::parent(from) == paths::parent(to) {
        true => format!("Rename to {}", code(paths::name(to))),
        false => format!("Move to {}", code(project.show(to))),
    }
}
