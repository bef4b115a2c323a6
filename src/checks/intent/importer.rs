//! What the author of a file meant by a word with an `@`: a path, a placeholder, an alias or a keyword.

use std::path::Path;

use super::guess::{self, Guess, Lookup};
use super::readings::{self, Reading, Spelling};
use crate::loader::document::Document;
use crate::release;
use crate::syntax::imports::Import;
use crate::syntax::lines;
use crate::workspace::paths;
use crate::workspace::project::Project;

/// The folders at the root of a disk with which a path that is really absolute starts.
const SYSTEM_FOLDERS: [&str; 12] =
    ["Users", "home", "root", "etc", "opt", "usr", "var", "mnt", "srv", "tmp", "Volumes", "Library"];

/// A file that holds imports. Unlike a `Document`, it needs no model, so it serves a launch in any folder.
#[derive(Clone, Copy)]
pub struct Importer<'a> {
    pub project: &'a Project,
    pub real: &'a Path,
    pub text: &'a str,
}

impl<'a> Importer<'a> {
    pub fn of(document: &'a Document<'_>) -> Importer<'a> {
        Importer { project: document.project, real: &document.real, text: document.text() }
    }

    pub fn folder(self) -> &'a Path {
        paths::parent(self.real)
    }

    /// The existing file that an import which finds none is meant to load.
    pub fn meant_file(self, import: &Import) -> Option<Guess> {
        let guess = self.guess_at(import.span.start + 1)?;
        if self.is_alias(import, &guess.path) {
            return None;
        }
        Some(guess)
    }

    /// The file that the text from `start` on is meant to name, where that needs no search of the project.
    pub fn guess_at(self, start: usize) -> Option<Guess> {
        let mut first = None;
        for reading in readings::at(self.text, start) {
            let Some((file, lookup)) = guess::locate(self.project, self.folder(), &reading.path) else { continue };
            // A file that names itself is not trying to import itself.
            if self.project.tree.real(&file) == self.real {
                continue;
            }
            let guess = Guess::new(reading, file, lookup);
            if lookup == Lookup::Right {
                return Some(guess);
            }
            first.get_or_insert(guess);
        }
        first
    }

    /// The part of the word that is plainly a file's path, whether or not there is such a file.
    pub fn named_file(self, import: &Import) -> Option<Reading> {
        let path = &import.path;
        let is_placeholder =
            path.contains(['<', '>', '{', '}', '*', '$']) || path.contains("...") || self.is_cut_by_tag(import);
        let is_example = path.trim_start_matches(['.', '/']).starts_with("path/to/");
        if is_placeholder || is_example {
            return None;
        }
        for reading in readings::at(self.text, import.span.start + 1) {
            if reading.spelling != Spelling::Space && release::has_known_extension(&reading.path) {
                return Some(reading);
            }
        }
        let is_path = path.starts_with("./") || path.starts_with("../") || release::has_known_extension(path);
        if !is_path {
            return None;
        }
        Some(Reading { span: import.path_span(), path: path.clone(), spelling: Spelling::Right })
    }

    /// `@/lib/utils.ts` is how many bundlers name a source file.
    pub fn is_alias(self, import: &Import, path: &str) -> bool {
        path.starts_with('/') && !path.ends_with(".md") && !lines::stands_alone(self.text, &import.word())
    }

    /// `@docs/<topic>.md`, which Claude Code reads as `@docs/`.
    pub fn is_cut_by_tag(self, import: &Import) -> bool {
        self.text[import.end..].starts_with('<') && !release::has_known_extension(&import.path)
    }
}

/// The first word of `@import docs/a.md`.
pub fn is_keyword(import: &Import) -> bool {
    ["import", "include", "import:", "include:"].contains(&import.path.as_str())
}

/// Whether a path that starts with a slash is likelier meant from the project's root than from the disk's.
pub fn is_from_project_root(path: &str) -> bool {
    let first_folder = path.split('/').nth(1);
    !first_folder.is_some_and(|folder| SYSTEM_FOLDERS.contains(&folder))
}
