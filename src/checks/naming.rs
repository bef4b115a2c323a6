//! How a message names the places of a document, and those near it.

use std::path::Path;

use crate::model::Document;
use crate::text::{Span, wording};

impl Document<'_> {
    /// A piece of the text, quoted for a message.
    pub fn quote(&self, span: &Span) -> String {
        wording::code(&self.text()[span.clone()])
    }

    /// A path, quoted for a message.
    pub fn name(&self, path: &Path) -> String {
        wording::code(self.project.show(path))
    }

    /// A line of a file, quoted for a message: `CLAUDE.md:12`.
    pub fn name_line(&self, path: &Path, line: usize) -> String {
        wording::code(format!("{}:{line}", self.project.show(path)))
    }

    /// A folder, for a message.
    pub fn folder_name(&self, folder: &Path) -> String {
        if *folder == *self.project.root {
            "the project's root".to_owned()
        } else {
            wording::code(self.project.show(folder) + "/")
        }
    }
}
