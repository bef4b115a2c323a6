//! One file as the checks and the editor's features see it.

mod candidates;
pub mod kind;
mod ownership;
pub mod placement;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{DocumentKind, EntryPoint, Model, Placement, Skip, Target, Visit};
use crate::files::{Change, NodeKind, paths};
use crate::project::Project;
use crate::release::DOT_CLAUDE;
use crate::syntax::frontmatter::paths::Paths;
use crate::syntax::plugins::{PluginFile, PluginPart};
use crate::syntax::settings::SettingsFile;
use crate::syntax::{Frontmatter, Markdown, Source};
use crate::text::{Edit, Span, lines, trimmed};

#[derive(Clone)]
pub struct Document<'a> {
    pub model: &'a Model,
    pub project: &'a Project,
    /// Real, but for a last part that is a link.
    pub path: &'a Path,
    pub real: Arc<Path>,
    pub kind: DocumentKind,
    /// What its name and folder make of it. A skill or a settings file that is imported is of two kinds.
    pub placement: Option<Placement>,
    /// `None` for a secret, a file that is not ours, and a link to a file that is checked under its own name.
    pub source: Option<Arc<Source>>,
    /// The visit that loads the file soonest.
    pub visit: Option<&'a Visit>,
    /// Its imports, also where they are not followed because it does not load.
    pub imports: Vec<Target>,
}

impl<'a> Document<'a> {
    /// `None` if the file is none of our business.
    pub fn open(model: &'a Model, path: &'a Path) -> Option<Document<'a>> {
        Document::open_as(model, path, model.kind(path)?)
    }

    /// A file that is none of our business is opened as a guide.
    pub fn open_any(model: &'a Model, path: &'a Path) -> Option<Document<'a>> {
        let is_markdown = [".md", ".mdc", ".mdx", ".markdown", "rules"]
            .iter()
            .any(|it| paths::name(path).ends_with(it));
        Document::open_as(
            model,
            path,
            model
                .kind(path)
                .or(is_markdown.then_some(DocumentKind::Guide))?,
        )
    }

    pub fn open_as(model: &'a Model, path: &'a Path, kind: DocumentKind) -> Option<Document<'a>> {
        let project = model.project();
        let node = project
            .tree
            .node(path)
            .filter(|node| node.kind != NodeKind::Folder)?;
        let is_checked_elsewhere = *node.real != *path
            && (kind.has_imports() || kind.is_offer() || kind == DocumentKind::Misplaced);
        let mut source = None;
        if !is_checked_elsewhere && model.may_show(&node.real, path) {
            source = project
                .tree
                .read(&node)
                .ok()
                .map(|it| {
                    if kind == DocumentKind::Settings {
                        it.as_settings()
                    } else {
                        it
                    }
                })
                .filter(|source| !source.is_utf16());
        }
        let imports = match &source {
            Some(source) if kind.has_imports() || kind == DocumentKind::Guide => {
                model.loader.targets(&node.real, source)
            }
            _ => Vec::new(),
        };
        let placement = model.placement(path);
        let visit = model.loading(&node.real);
        Some(Document {
            model,
            project,
            path,
            real: node.real,
            kind,
            placement,
            source,
            visit,
            imports,
        })
    }

    /// Whether it is of one of these kinds, by how it loads or by where it is.
    pub fn is_any_of(&self, kinds: &[DocumentKind]) -> bool {
        kinds.contains(&self.kind)
            || self
                .placement
                .as_ref()
                .is_some_and(|it| kinds.contains(&it.kind()))
    }

    /// The imports that Claude Code follows: none, if the file does not load.
    pub fn followed_imports(&self) -> &[Target] {
        if self
            .visit
            .is_some_and(|visit| visit.entry != EntryPoint::Memory)
        {
            &self.imports
        } else {
            &[]
        }
    }

    pub fn text(&self) -> &str {
        self.source.as_ref().map_or("", |source| &source.text)
    }

    pub fn folder(&self) -> &Path {
        paths::parent(&self.real)
    }

    pub fn markdown(&self) -> Option<&Markdown> {
        if !self.kind.is_markdown() {
            return None;
        }
        Some(self.source.as_ref()?.markdown())
    }

    /// The file as Markdown, if it is written for Claude and is ours to judge. An imported source file is not.
    pub fn prose(&self) -> Option<&Markdown> {
        let is_prose = if self.visit.is_some() {
            self.kind != DocumentKind::ImportedCode
        } else {
            self.is_own_offer()
        };
        self.markdown().filter(|_| is_prose)
    }

    /// Whether Claude never gets its block comments.
    pub fn loses_comments(&self) -> bool {
        self.visit.is_some() && !self.is_offer()
    }

    /// Whether Claude Code looks for the file by its name or place.
    pub fn is_entry(&self) -> bool {
        self.model
            .visits_of(&self.real)
            .any(|visit| visit.via.is_none())
    }

    /// The visits that Claude Code makes to this very name.
    pub fn entries(&self) -> impl Iterator<Item = &'a Visit> + use<'a> {
        let model = self.model;
        let path = self.path;
        let is_named = move |visit: &Visit| *visit.path == *path || model.link_of(visit) == path;
        model
            .visits_of(&self.real)
            .filter(move |visit| visit.via.is_none() && is_named(visit))
    }

    pub fn frontmatter(&self) -> Option<&Frontmatter> {
        if !self.kind.is_markdown() {
            return None;
        }
        self.source.as_ref()?.frontmatter().map(Arc::as_ref)
    }

    /// The folder that `paths` are relative to, if they count in this file: a rule, what one imports, or a skill.
    pub fn base(&self) -> Option<PathBuf> {
        if let Some(Placement::Skill(base)) = &self.placement {
            return self.plugin().is_none().then(|| base.clone());
        }
        let is_rule = |visit: &&Visit| {
            visit.entry == EntryPoint::Rule && (visit.loads() || visit.via.is_none())
        };
        let is_loaded = self.visit.is_some();
        if !is_loaded {
            return None;
        }
        Some(self.base_of(self.model.visits_of(&self.real).find(is_rule)?))
    }

    /// The same, and also for a rule that has no text yet: its author wants to see what the patterns match.
    pub fn intended_base(&self) -> Option<PathBuf> {
        let is_empty_rule = |it: &&Visit| {
            it.entry == EntryPoint::Rule && it.via.is_none() && it.is_skipped(&Skip::Empty)
        };
        self.base()
            .or_else(|| Some(self.base_of(self.model.visits_of(&self.real).find(is_empty_rule)?)))
    }

    pub fn intended_paths(&self) -> Option<(&Paths, PathBuf)> {
        Some((self.frontmatter()?.paths.as_ref()?, self.intended_base()?))
    }

    fn base_of(&self, rule: &Visit) -> PathBuf {
        let dot_claude = if rule.is_of_project() {
            rule.path
                .ancestors()
                .find(|it| paths::name(it) == DOT_CLAUDE)
        } else {
            None
        };
        let known = rule
            .base
            .as_deref()
            .or(rule.folder.as_deref())
            .or(dot_claude.map(paths::parent));
        known.unwrap_or(&self.model.loader.cwd).to_path_buf()
    }

    /// The `paths` that count here, with the folder that they are relative to.
    pub fn paths(&self) -> Option<(&Paths, PathBuf)> {
        Some((self.frontmatter()?.paths.as_ref()?, self.base()?))
    }

    pub fn settings(&self) -> Option<&SettingsFile> {
        if self.placement != Some(Placement::Settings) {
            return None;
        }
        Some(self.source.as_ref()?.settings())
    }

    pub fn plugin_file(&self) -> Option<&PluginFile> {
        let Some(Placement::Plugin(part)) = self.placement else {
            return None;
        };
        Some(self.source.as_ref()?.plugin_file(part))
    }

    /// The hooks of settings, of a plugin, or in the frontmatter of a skill, a command or a subagent.
    pub fn hooks(&self) -> Option<&SettingsFile> {
        match self.placement.as_ref()? {
            Placement::Settings => self.settings(),
            Placement::Plugin(PluginPart::Marketplace) => None,
            Placement::Plugin(_) => Some(&self.plugin_file()?.json),
            _ => self
                .frontmatter()
                .filter(|_| self.is_own_offer())?
                .hooks
                .as_deref(),
        }
    }

    /// The folder in which Claude Code must start for these settings to count, if they are the project's.
    pub fn settings_owner(&self) -> Option<&'a Path> {
        let is_users = self
            .model
            .user_folder()
            .is_some_and(|folder| folder == paths::parent(self.path));
        if is_users || self.settings().is_none() {
            return None;
        }
        Some(paths::parent(paths::parent(self.path)))
    }

    /// Where a diagnostic about the whole file stands.
    pub fn first_line(&self) -> Span {
        let text = self.text();
        lines::line_at(text, trimmed(text, 0..text.len()).start)
    }

    pub fn change(&self, edit: Edit) -> Change {
        Change::Edit(self.real.to_path_buf(), edit)
    }

    /// Whether nothing else but a list marker stands on the line.
    pub fn stands_alone(&self, span: &Span) -> bool {
        lines::stands_alone(self.text(), span)
    }
}
