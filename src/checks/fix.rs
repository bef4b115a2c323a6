//! What a check proposes: changes, and what they are meant to do. `refactor::proof` decides whether they do it.

use std::path::{Path, PathBuf};

use super::Diagnostic;
use crate::files::{Change, paths};
use crate::model::{Document, When};
use crate::project::Project;
use crate::syntax::frontmatter::paths::Pattern;
use crate::text::wording::code;
use crate::text::{Edit, Span, lines};

#[derive(Clone, Debug)]
pub struct Fix {
    pub title: String,
    pub changes: Vec<Change>,
    pub goal: Goal,
    pub applicability: Applicability,
}

/// Who may apply a fix. All of them pass the same proof.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Applicability {
    /// It is one way out among several, such as removing or allowing something. Only a person picks it.
    Manual,
    /// It is a good guess. `--fix --unsafe-fixes` applies it, if it is the only one.
    Unsafe,
    /// Syntax alone shows the one reading, and no other tool loses anything by it. `--fix` applies it.
    Safe,
}

/// The effect that an edit declares. Paths are real ones. Whatever a goal does not name must load as before.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Goal {
    /// The same text loads at the same times.
    Same,
    /// The same files load at the same times. The text of those that are edited may change.
    Keeps,
    /// This file starts to load, with what it imports.
    Loads(PathBuf),
    /// So do all of these, which one mistake kept from loading.
    LoadsAll(Vec<PathBuf>),
    /// The same for instruction files that are in their place, and so bring along whatever faults their own text has.
    Uncovers(Vec<PathBuf>),
    /// The rule gets a scope, with these patterns among others.
    Scopes(String),
    /// This file, with what it imports, no longer loads this way.
    Drops(PathBuf),
    /// A reference to this file goes, and the file loads as before.
    Forgets(PathBuf),
    /// This skill, command or subagent is offered as its author meant: from now on, for other files, or to the user alone.
    Offers(PathBuf),
    /// Settings take effect, so what they exclude or turn off stops loading.
    AppliesSettings,
    /// Files or folders move, and what names them follows. The same text loads for the same files.
    Moves,
    /// Text moves into this file, and takes its imports along. The file loads, or is offered, at that time.
    Extracts { to: PathBuf, when: When },
}

impl Fix {
    pub fn safe(
        title: impl Into<String>,
        changes: impl IntoIterator<Item = Change>,
        goal: Goal,
    ) -> Fix {
        Fix {
            title: title.into(),
            changes: changes.into_iter().collect(),
            goal,
            applicability: Applicability::Safe,
        }
    }

    /// An unsafe fix.
    pub fn guess(
        title: impl Into<String>,
        changes: impl IntoIterator<Item = Change>,
        goal: Goal,
    ) -> Fix {
        Fix {
            applicability: Applicability::Unsafe,
            ..Fix::safe(title, changes, goal)
        }
    }

    pub fn manual(
        title: impl Into<String>,
        changes: impl IntoIterator<Item = Change>,
        goal: Goal,
    ) -> Fix {
        Fix {
            applicability: Applicability::Manual,
            ..Fix::safe(title, changes, goal)
        }
    }

    /// Makes a safe fix an unsafe one, unless this holds.
    pub fn safe_if(self, condition: bool) -> Fix {
        if condition {
            self
        } else {
            Fix {
                applicability: self.applicability.min(Applicability::Unsafe),
                ..self
            }
        }
    }

    pub fn is_safe(&self) -> bool {
        self.applicability == Applicability::Safe
    }

    /// `None` if the pattern cannot be spelled where it stands.
    pub fn rewrite_pattern(document: &Document<'_>, pattern: &Pattern, with: &str) -> Option<Fix> {
        let change = document.change(pattern.rewrite(document.text(), with)?);
        Some(Fix::safe(
            format!("Write {}", code(with)),
            [change],
            Goal::Scopes(with.to_owned()),
        ))
    }

    /// Takes out an import that stands alone, and turns any other into a plain mention.
    pub fn remove_import(document: &Document<'_>, import: &Span) -> Fix {
        let text = document.text();
        let (title, edit) = if document.stands_alone(import) {
            let line = lines::line_at(text, import.start).start..lines::next_line(text, import.end);
            ("Remove the import", Edit::replace(line, ""))
        } else {
            let path = text[import.start + 1..import.end].replace("\\ ", " ");
            (
                "Name the file without importing it",
                Edit::replace(import.clone(), format!("`{path}`")),
            )
        };
        let target = document
            .imports
            .iter()
            .find(|target| target.import.span == *import);
        let goal = match target.and_then(|target| target.file()) {
            Some(file) => Goal::Drops(file.real.to_path_buf()),
            None => Goal::Keeps,
        };
        Fix::manual(title, [document.change(edit)], goal)
    }
}

impl Diagnostic {
    /// Which kind of `--fix` mends it, if any.
    pub fn fixability(&self) -> Option<Applicability> {
        let fix = self.automatic_fix(Applicability::Unsafe);
        fix.filter(|_| self.refusal.is_none())
            .map(|fix| fix.applicability)
    }

    /// The fix to apply unasked: the safe one or, if `least` allows it, the only unsafe one.
    pub fn automatic_fix(&self, least: Applicability) -> Option<&Fix> {
        if let Some(safe) = self.fixes.iter().find(|fix| fix.is_safe()) {
            return Some(safe);
        }
        let mut guesses = self.fixes.iter().filter(|fix| fix.applicability >= least);
        match (guesses.next(), guesses.next()) {
            (Some(only), None) => Some(only),
            _ => None,
        }
    }
}

/// The title of a fix that moves a file.
pub fn rename_title(project: &Project, from: &Path, to: &Path) -> String {
    match paths::parent(from) == paths::parent(to) {
        true => format!("Rename to {}", code(paths::name(to))),
        false => format!("Move to {}", code(project.show(to))),
    }
}
