//! What kind of document a file is. This is the only place that decides it.

use std::path::Path;

use crate::files::paths;
use crate::model::{EntryPoint, Model, Placement};
use crate::release::{self, AGENTS_MD, CLAUDE_MD, LOCAL_MD};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DocumentKind {
    /// A `CLAUDE.md`, a `CLAUDE.local.md`, an `AGENTS.md` or a rule, whether or not it loads.
    Instructions,
    /// Any other Markdown file that loads through an import.
    ImportedProse,
    /// Source code or data that loads through an import. Its text is not written for Claude.
    ImportedCode,
    /// These three are where Claude Code looks for them, or behind a link from there. They may not be offered.
    Skill,
    Command,
    Subagent,
    MemoryIndex,
    MemoryTopic,
    Settings,
    Config,
    /// A plugin's manifest or hooks, or a marketplace.
    Plugin,
    /// It looks like one of the above, and Claude Code never reads it under this name or in this folder.
    /// That is a guess, so the model gives no file this kind.
    Misplaced,
    /// Any other Markdown file. It is not checked, and only its links are kept true.
    Guide,
}

impl DocumentKind {
    /// Whether the file starts a chain of imports or is part of one, so that an `@` in it is an import.
    pub fn has_imports(self) -> bool {
        matches!(
            self,
            DocumentKind::Instructions | DocumentKind::ImportedProse | DocumentKind::ImportedCode
        )
    }

    /// Whether Claude is told of it in a listing, and gets its text only on use.
    pub fn is_offer(self) -> bool {
        matches!(
            self,
            DocumentKind::Skill | DocumentKind::Command | DocumentKind::Subagent
        )
    }

    /// Whether the text is read as Markdown.
    pub fn is_markdown(self) -> bool {
        !matches!(
            self,
            DocumentKind::Settings | DocumentKind::Config | DocumentKind::Plugin
        )
    }
}

impl Placement {
    pub fn kind(&self) -> DocumentKind {
        match self {
            Placement::Skill(_) => DocumentKind::Skill,
            Placement::Command => DocumentKind::Command,
            Placement::Subagent => DocumentKind::Subagent,
            Placement::MemoryIndex => DocumentKind::MemoryIndex,
            Placement::MemoryTopic => DocumentKind::MemoryTopic,
            Placement::Settings => DocumentKind::Settings,
            Placement::Config => DocumentKind::Config,
            Placement::Plugin(_) => DocumentKind::Plugin,
        }
    }
}

impl Model {
    /// `path` is real, but for a last part that is a link. `None` means that the file is none of our business.
    pub fn kind(&self, path: &Path) -> Option<DocumentKind> {
        let real = self.project().tree.real(path);
        let Some(visit) = self
            .visits_of(&real)
            .find(|visit| visit.loads() || visit.via.is_none())
        else {
            return Some(self.placement(path)?.kind());
        };
        let name = paths::name(&real);
        let is_entry = self.visits_of(&real).any(|visit| visit.via.is_none());
        let kind = if visit.entry == EntryPoint::Memory {
            DocumentKind::MemoryIndex
        } else if is_entry || [CLAUDE_MD, LOCAL_MD, AGENTS_MD].contains(&name) {
            DocumentKind::Instructions
        } else if release::extension(name)
            .is_some_and(|extension| extension.eq_ignore_ascii_case("md"))
        {
            DocumentKind::ImportedProse
        } else {
            DocumentKind::ImportedCode
        };
        Some(kind)
    }
}
