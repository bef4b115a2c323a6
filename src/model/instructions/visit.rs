//! The unit of the model: one time that Claude Code comes to a file.

use std::path::Path;
use std::sync::Arc;

use crate::files::paths;
use crate::glob::Matcher;
use crate::release::{MAX_MEMORY_CHARACTERS, MAX_MEMORY_LINES, MAX_ON_READ_CHARACTERS};
use crate::syntax::frontmatter::paths::Paths;
use crate::syntax::{Size, Source};
use crate::text::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Scope {
    Managed,
    User,
    Project,
    Local,
    Memory,
}

impl Scope {
    pub fn is_excludable(self) -> bool {
        !matches!(self, Scope::Managed | Scope::Memory)
    }
}

/// The kind of file at the head of a chain of imports.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EntryPoint {
    /// `CLAUDE.md`, `.claude/CLAUDE.md` or `CLAUDE.local.md`.
    ClaudeMd,
    AgentsMd,
    Rule,
    Memory,
}

/// Why a file that exists does not load on this visit.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Skip {
    /// An earlier visit took it.
    Repeat,
    TooDeep,
    Excluded,
    /// It is outside the working directory, and loads once the user approves.
    NeedsApproval,
    /// It is outside the working directory, and no approval helps.
    External,
    RefusedType,
    Empty,
    TooLarge,
    Unreadable(std::io::ErrorKind),
    DanglingLink,
    /// A folder, a pipe or a device.
    NotAFile,
    /// An `AGENTS.md` that this `CLAUDE.md` turns off.
    Shadowed(Arc<Path>),
    /// An `AGENTS.md`, or one of its imports, whose text has already loaded.
    SameText,
    /// A variable, the `instructionFiles` setting or the settings for auto memory turn it off.
    TurnedOff,
}

#[derive(Clone, Debug)]
pub struct Visit {
    /// The name under which it is reached.
    pub path: Arc<Path>,
    pub real: Arc<Path>,
    pub scope: Scope,
    pub entry: EntryPoint,
    /// The real path of the file that imports it, and the import.
    pub via: Option<(Arc<Path>, Span)>,
    /// It loads only when Claude reads a file below this folder.
    pub folder: Option<Arc<Path>>,
    /// It loads only when Claude reads a file that its own `paths` match, from this folder.
    pub base: Option<Arc<Path>>,
    pub outcome: Result<Arc<Source>, Skip>,
}

impl Visit {
    pub fn source(&self) -> Option<&Arc<Source>> {
        self.outcome.as_ref().ok()
    }

    pub fn loads(&self) -> bool {
        self.outcome.is_ok()
    }

    pub fn loads_at_launch(&self) -> bool {
        self.loads() && self.folder.is_none() && !self.is_scoped()
    }

    pub fn is_skipped(&self, skip: &Skip) -> bool {
        self.outcome.as_ref().err() == Some(skip)
    }

    pub fn is_of_project(&self) -> bool {
        matches!(self.scope, Scope::Project | Scope::Local)
    }

    pub fn is_imported_by(&self, real: &Path) -> bool {
        self.via
            .as_ref()
            .is_some_and(|(importer, _)| **importer == *real)
    }

    /// How much of the file loads: nothing if it is skipped, and of a long `MEMORY.md` only the start.
    pub fn size(&self) -> Size {
        match &self.outcome {
            Ok(source) if self.entry == EntryPoint::Memory => memory_index_size(source),
            Ok(source) => source.markdown().content.size,
            Err(_) => Size::default(),
        }
    }

    /// What Claude gets of it. Of a long `MEMORY.md` that is only the start.
    pub fn text(&self) -> String {
        let Some(source) = self.source() else {
            return String::new();
        };
        let text = source.markdown().content.text(&source.text);
        if self.entry != EntryPoint::Memory {
            return text;
        }
        Vec::from_iter(text.lines().take(self.size().lines)).join("\n")
    }

    /// Whether it loads on a read, and is too long to arrive whole with a 200K context window.
    pub fn is_cut_on_read(&self) -> bool {
        let Some(source) = self.source() else {
            return false;
        };
        // A text has no more characters than bytes, which spares most files the count.
        if self.loads_at_launch() || source.text.len() <= MAX_ON_READ_CHARACTERS {
            return false;
        }
        source.markdown().content.characters(&source.text) > MAX_ON_READ_CHARACTERS
    }

    /// Whether its own `paths` decide when it loads.
    pub fn is_scoped(&self) -> bool {
        self.base.is_some()
    }

    /// The `paths` that decide whether it loads.
    pub fn paths(&self) -> Option<&Paths> {
        if !self.is_scoped() {
            return None;
        }
        scoping_paths(self.source()?)
    }

    /// Whether it is loaded when Claude reads `file`, its place in the order aside.
    pub fn applies_to(&self, file: &Path) -> bool {
        match (&self.base, self.paths(), &self.folder) {
            (Some(base), Some(scope), _) => {
                paths::below(base, file).is_some_and(|it| Matcher::of(scope).matches(&it))
            }
            (_, _, Some(folder)) => paths::contains(folder, file),
            _ => true,
        }
    }

    /// The file that Claude Code reports: a linked rule goes by its target, anything else by the name it was reached by.
    pub fn reported_path(&self) -> &Arc<Path> {
        if self.entry == EntryPoint::Rule && self.via.is_none() {
            &self.real
        } else {
            &self.path
        }
    }
}

/// The `paths` that scope a file with this text, if it is reached as a rule.
fn scoping_paths(source: &Source) -> Option<&Paths> {
    source.frontmatter()?.scope()
}

fn memory_index_size(source: &Source) -> Size {
    let content = &source.markdown().content;
    let Some(cut) = content.first_line_over(&source.text, MAX_MEMORY_LINES, MAX_MEMORY_CHARACTERS)
    else {
        return content.size;
    };
    let kept = content.size_within(&source.text, &(0..cut.start));
    // A first line that is too long by itself still loads in part, so it must not count as nothing.
    if kept.lines == 0 { content.size } else { kept }
}
