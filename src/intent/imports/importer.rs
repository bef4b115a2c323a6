//! What the author of a file meant by a word with an `@`: a path, a placeholder, an alias or a keyword.

use std::path::Path;

use super::guess::{self, Guess, Lookup};
use super::placeholders::is_placeholder;
use super::readings::{self, PathReading, Spelling};
use crate::files::paths;
use crate::model::Document;
use crate::project::Project;
use crate::release;
use crate::syntax::Import;
use crate::text::lines;

/// The folders at the root of a disk with which a path that is really absolute starts.
const SYSTEM_FOLDERS: [&str; 12] = [
    "Users", "home", "root", "etc", "opt", "usr", "var", "mnt", "srv", "tmp", "Volumes", "Library",
];

/// A file that holds imports. Unlike a `Document`, it needs no model, so it serves a launch in any folder.
#[derive(Clone, Copy)]
pub struct Importer<'a> {
    pub project: &'a Project,
    pub real: &'a Path,
    pub text: &'a str,
}

impl<'a> Importer<'a> {
    pub fn of(document: &'a Document<'_>) -> Importer<'a> {
        Importer {
            project: document.project,
            real: &document.real,
            text: document.text(),
        }
    }

    pub fn folder(self) -> &'a Path {
        paths::parent(self.real)
    }

    /// The file that an import which finds none is meant to load.
    pub fn meant_file(self, import: &Import) -> Option<Guess> {
        let guess = self
            .guess_at(import.span.start + 1)
            .or_else(|| self.outside_file_with_space(import))?;
        if self.is_alias(import, &guess.path) {
            return None;
        }
        Some(guess)
    }

    /// `@~/Team Notes/style.md`. Such a file may be on another machine only, so a line of its own is evidence too.
    fn outside_file_with_space(self, import: &Import) -> Option<Guess> {
        let is_outside = import.path.starts_with("~/") || import.path.starts_with('/');
        if !is_outside {
            return None;
        }
        for reading in readings::at(self.text, import.span.start + 1) {
            if reading.spelling != Spelling::Space || !release::has_known_extension(&reading.path) {
                continue;
            }
            let file = self
                .project
                .environment
                .locate(self.folder(), &reading.path)?;
            let is_on_a_disk =
                reading.path.starts_with('~') || !is_from_project_root(&reading.path);
            let fills_line = lines::stands_alone(self.text, &(import.span.start..reading.span.end));
            if self.project.tree.file(&file).is_some()
                || (is_on_a_disk && fills_line && is_one_name(&reading.path))
            {
                return Some(Guess::new(reading, file, Lookup::Right));
            }
        }
        None
    }

    /// Whether the word names the file that holds it, as a file does that explains how to import it.
    pub fn names_itself(self, path: &str) -> bool {
        let found = guess::locate(self.project, self.folder(), path);
        found.is_some_and(|(file, _)| self.project.tree.real(&file) == self.real)
    }

    /// Whether only list markers and other imports stand beside it on its line.
    pub fn is_outside_sentence(self, import: &Import) -> bool {
        let line = lines::line_at(self.text, import.span.start);
        let before = self.text[line.start.min(import.span.start)..import.span.start]
            .split_whitespace()
            .next_back();
        let after = self.text[import.end..line.end.max(import.end)]
            .split_whitespace()
            .next();
        let is_marker = |word: &str| {
            word.chars()
                .all(|c| c.is_ascii_digit() || "-*+.>".contains(c))
        };
        before.is_none_or(|word| word.starts_with('@') || is_marker(word))
            && after.is_none_or(|word| word.starts_with('@'))
    }

    /// The file that the text from `start` on is meant to name, where that needs no search of the project.
    pub fn guess_at(self, start: usize) -> Option<Guess> {
        let mut first = None;
        for reading in readings::at(self.text, start) {
            let Some((file, lookup)) = guess::locate(self.project, self.folder(), &reading.path)
            else {
                continue;
            };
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
    pub fn named_file(self, import: &Import) -> Option<PathReading> {
        let path = &import.path;
        if is_placeholder(path) || self.is_cut_by_tag(import) {
            return None;
        }
        for reading in readings::at(self.text, import.span.start + 1) {
            if reading.spelling != Spelling::Space && release::has_known_extension(&reading.path) {
                return Some(reading);
            }
        }
        let is_path =
            path.starts_with("./") || path.starts_with("../") || release::has_known_extension(path);
        if !is_path {
            return None;
        }
        Some(PathReading {
            span: import.path_span(),
            path: path.clone(),
            spelling: Spelling::Right,
        })
    }

    /// `@/lib/utils.ts` is how many bundlers name a source file.
    pub fn is_alias(self, import: &Import, path: &str) -> bool {
        path.starts_with('/')
            && !path.ends_with(".md")
            && !lines::stands_alone(self.text, &import.word())
    }

    /// `@docs/<topic>.md`, which Claude Code reads as `@docs/`.
    pub fn is_cut_by_tag(self, import: &Import) -> bool {
        self.text[import.end..].starts_with('<') && !release::has_known_extension(&import.path)
    }
}

/// Whether the words read as one path, and not as a path with a remark after it.
fn is_one_name(path: &str) -> bool {
    let later_words: Vec<&str> = path.split(' ').skip(1).collect();
    let is_title = later_words
        .iter()
        .all(|word| word.starts_with(char::is_uppercase));
    !path.contains("/ ")
        && !path.contains(" @")
        && !is_placeholder(path)
        && (later_words.len() == 1 || is_title)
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
