//! One file as the checks and the editor's features see it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::loader::model::Model;
use crate::loader::roles::Role;
use crate::loader::targets::Target;
use crate::loader::visit::{Entry, Visit};
use crate::release::{self, DOT_CLAUDE};
use crate::syntax::frontmatter::Frontmatter;
use crate::syntax::markdown::Markdown;
use crate::syntax::paths::Paths;
use crate::syntax::settings::{Json, SettingsFile};
use crate::syntax::shell::{self, Script};
use crate::syntax::{Edit, Source, Span, limits, lines, trimmed, wording};
use crate::workspace::change::Change;
use crate::workspace::disk::Kind;
use crate::workspace::paths;
use crate::workspace::project::Project;

/// What a [`Subject`] borrows.
pub struct File {
    pub real: Arc<Path>,
    pub role: Role,
    /// The role that its place gives it. A settings file that is imported has two.
    pub place: Option<Role>,
    /// `None` for a secret, a file that is not ours, and a link to a file that is checked under its own name.
    pub source: Option<Arc<Source>>,
}

impl File {
    /// `None` if the file is none of our business.
    pub fn open(model: &Model, path: &Path) -> Option<File> {
        let files = &model.project().files;
        let node = files.node(path).filter(|node| node.kind != Kind::Folder)?;
        let role = model.role(path)?;
        let is_own = *node.real == *path || !matches!(role, Role::Instructions | Role::Stray(..));
        let source = (is_own && model.may_show(&node.real, path)).then(|| files.read(&node).ok()).flatten();
        let place = if role == Role::Instructions { model.role_by_place(path) } else { Some(role.clone()) };
        Some(File { real: node.real, role, place, source: source.filter(|source| !source.is_utf16()) })
    }
}

pub struct Subject<'a> {
    pub model: &'a Model,
    pub project: &'a Project,
    /// Real, but for a last part that is a link.
    pub path: &'a Path,
    pub real: &'a Path,
    pub file: &'a File,
    /// The visit that loads the file soonest.
    pub visit: Option<&'a Visit>,
    /// Its imports, if it loads and they are followed.
    pub targets: Vec<Target<'a>>,
}

impl<'a> Subject<'a> {
    pub fn new(model: &'a Model, path: &'a Path, file: &'a File) -> Subject<'a> {
        let visit = model.loading(&file.real);
        let source = file.source.as_ref().filter(|_| visit.is_some_and(|visit| visit.entry != Entry::Memory));
        let targets = source.map_or_else(Vec::new, |source| model.targets(&file.real, source));
        Subject { model, project: model.project(), path, real: &file.real, file, visit, targets }
    }

    pub fn text(&self) -> &'a str {
        self.file.source.as_ref().map_or("", |source| &source.text)
    }

    pub fn folder(&self) -> &'a Path {
        paths::parent(self.real)
    }

    pub fn markdown(&self) -> Option<&'a Markdown> {
        let is_markdown = !matches!(self.file.role, Role::Settings | Role::Config);
        self.file.source.as_ref().filter(|_| is_markdown).map(|source| source.markdown())
    }

    /// The file as Markdown, if it loads and is written for people. An imported source file is not.
    pub fn prose(&self) -> Option<&'a Markdown> {
        let is_prose = self.is_entry()
            || release::extension(paths::name(self.real)).is_some_and(|it| it.eq_ignore_ascii_case("md"));
        self.markdown().filter(|_| self.visit.is_some() && is_prose)
    }

    /// The same, if it is a `CLAUDE.md`, an `AGENTS.md` or a rule.
    pub fn instructions(&self) -> Option<&'a Markdown> {
        let is_named = [release::CLAUDE_MD, release::LOCAL_MD, release::AGENTS_MD].contains(&paths::name(self.real));
        self.prose().filter(|_| self.file.role == Role::Instructions && (is_named || self.is_entry()))
    }

    /// Whether Claude Code looks for the file by its name or place.
    pub fn is_entry(&self) -> bool {
        self.model.visits_of(self.real).any(|visit| visit.via.is_none())
    }

    /// The visits that Claude Code makes to this very name.
    pub fn entries(&self) -> impl Iterator<Item = &'a Visit> + use<'a> {
        let (model, path) = (self.model, self.path);
        let is_named = move |visit: &Visit| *visit.path == *path || model.link_of(visit) == path;
        model.visits_of(self.real).filter(move |visit| visit.via.is_none() && is_named(visit))
    }

    pub fn frontmatter(&self) -> Option<&'a Frontmatter> {
        self.markdown()?.frontmatter.as_deref()
    }

    /// The folder that `paths` are relative to, if they count in this file: a rule, what one imports, or a skill.
    pub fn base(&self) -> Option<PathBuf> {
        if let Some(Role::Skill(base)) = &self.file.place {
            return Some(base.clone());
        }
        let is_rule = |visit: &&Visit| visit.entry == Entry::Rule && (visit.loads() || visit.via.is_none());
        let rule = self.model.visits_of(self.real).find(is_rule).filter(|_| self.visit.is_some())?;
        let owner = rule.path.ancestors().find(|it| paths::name(it) == DOT_CLAUDE).filter(|_| rule.is_of_project());
        let known = rule.base.as_deref().or(rule.folder.as_deref()).or(owner.map(paths::parent));
        Some(known.unwrap_or(&self.model.loader.cwd).to_path_buf())
    }

    /// The `paths` that count here, with the folder that they are relative to.
    pub fn paths(&self) -> Option<(&'a Paths, PathBuf)> {
        Some((self.frontmatter()?.paths.as_ref()?, self.base()?))
    }

    pub fn settings(&self) -> Option<&'a SettingsFile> {
        self.file.source.as_ref().filter(|_| self.file.place == Some(Role::Settings)).map(|source| source.settings())
    }

    /// The folder in which Claude Code must start for these settings to count, if they are the project's.
    pub fn settings_owner(&self) -> Option<&'a Path> {
        let is_users = self.model.user_folder().is_some_and(|folder| folder == paths::parent(self.path));
        Some(paths::parent(paths::parent(self.path))).filter(|_| self.settings().is_some() && !is_users)
    }

    /// Each script that a hook of the project runs: where it is written, and its path.
    pub fn hook_scripts(&self) -> Vec<(Span, Script, PathBuf)> {
        let Some((settings, owner)) = self.settings().zip(self.settings_owner()) else { return Vec::new() };
        let scripts = settings
            .hook_commands()
            .flat_map(|(json, command)| shell::scripts(command).into_iter().map(move |it| (json, it)));
        let locate = |(json, script): (&Json, Script)| {
            let path = paths::join(owner, &script.path);
            (json.span_of(self.text(), script.span.clone()), script, path)
        };
        scripts.take(limits::EXAMINED).map(locate).collect()
    }

    /// Where a diagnostic about the whole file stands.
    pub fn first_line(&self) -> Span {
        let text = self.text();
        lines::line_at(text, trimmed(text, 0..text.len()).start)
    }

    /// A piece of the text, quoted for a message.
    pub fn quote(&self, span: &Span) -> String {
        wording::code(&self.text()[span.clone()])
    }

    /// A path, quoted for a message.
    pub fn name(&self, path: &Path) -> String {
        wording::code(self.project.show(path))
    }

    /// A folder, for a message.
    pub fn folder_name(&self, folder: &Path) -> String {
        if *folder == *self.project.root {
            "the project's root".to_owned()
        } else {
            wording::code(self.project.show(folder) + "/")
        }
    }

    pub fn change(&self, edit: Edit) -> Change {
        Change::Edit(self.real.to_path_buf(), edit)
    }

    /// Whether nothing else but a list marker stands on the line.
    pub fn stands_alone(&self, span: &Span) -> bool {
        let (text, line) = (self.text(), lines::line_at(self.text(), span.start));
        let is_marker = |c: char| c.is_ascii_digit() || " \t-*+.".contains(c);
        text[line.start.min(span.start)..span.start].chars().all(is_marker)
            && text[span.end..line.end.max(span.end)].trim().is_empty()
    }
}
