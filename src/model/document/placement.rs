//! What a file's name and folder make of it, before any import is followed.

use std::path::{Path, PathBuf};

use crate::files::paths;
use crate::model::{Model, OfferKind};
use crate::project::config;
use crate::release::{self, DOT_CLAUDE, MEMORY_MD, SKILL_MD, SKILLS};
use crate::syntax::plugins::PluginPart;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Placement {
    /// With the folder that its `paths` are relative to.
    Skill(PathBuf),
    Command,
    Subagent,
    MemoryIndex,
    MemoryTopic,
    Settings,
    Config,
    Plugin(PluginPart),
}

impl Model {
    pub fn placement(&self, path: &Path) -> Option<Placement> {
        let name = paths::name(path);
        if name == config::FILE_NAME && paths::parent(path) == &*self.project().root {
            return Some(Placement::Config);
        }
        if self.is_in_memory_folder(path) {
            return memory_placement(name);
        }
        let own = self
            .claude_folder_of(path)
            .and_then(|(folder, base)| self.placement_in_claude_folder(&folder, path, base));
        own.or_else(|| self.placement_by_link(path))
            .or_else(|| self.plugin_part(path).map(Placement::Plugin))
    }

    fn plugin_part(&self, path: &Path) -> Option<PluginPart> {
        if !paths::name(path).ends_with(".json") || !self.project().contains(path) {
            return None;
        }
        match (paths::name(paths::parent(path)), paths::name(path)) {
            (release::PLUGIN_FOLDER, release::MANIFEST) => Some(PluginPart::Manifest),
            (release::PLUGIN_FOLDER, release::MARKETPLACE) => Some(PluginPart::Marketplace),
            _ => self
                .plugins()
                .iter()
                .flat_map(|it| &it.hook_files)
                .any(|file| file == path)
                .then_some(PluginPart::Hooks),
        }
    }

    /// A skill, a command or a subagent may be kept anywhere: in a plugin, or linked into `.claude` [place-links].
    fn placement_by_link(&self, path: &Path) -> Option<Placement> {
        // This spares an edit of the instructions the search for skills.
        let is_entry = self.visits_of(path).any(|visit| visit.via.is_none());
        if is_entry || !paths::name(path).ends_with(".md") {
            return None;
        }
        Some(match self.linked_offer(path)? {
            (OfferKind::Skill, base) => Placement::Skill(base),
            (OfferKind::Command, _) => Placement::Command,
            (OfferKind::Subagent, _) => Placement::Subagent,
        })
    }

    /// The `.claude` or user folder that holds a path, with the folder that its patterns are relative to.
    pub fn claude_folder_of(&self, path: &Path) -> Option<(PathBuf, PathBuf)> {
        let project = self.project();
        let mut inside = path
            .ancestors()
            .skip(1)
            .take_while(|folder| project.contains(folder));
        let user = self
            .user_folder()
            .filter(|folder| paths::contains(folder, path));
        match inside
            .find(|folder| paths::name(folder) == DOT_CLAUDE)
            .filter(|it| Some(*it) != user.as_deref())
        {
            Some(folder) => Some((folder.to_path_buf(), paths::parent(folder).to_path_buf())),
            None => Some((user?, self.loader.cwd.to_path_buf())),
        }
    }

    fn placement_in_claude_folder(
        &self,
        folder: &Path,
        path: &Path,
        base: PathBuf,
    ) -> Option<Placement> {
        let relative = paths::relative(folder, path);
        match relative.split('/').collect::<Vec<_>>()[..] {
            [release::SETTINGS | release::LOCAL_SETTINGS] => Some(Placement::Settings),
            [SKILLS, _, SKILL_MD] => Some(Placement::Skill(base)),
            [release::COMMANDS, ..] if relative.ends_with(".md") => Some(Placement::Command),
            [release::AGENTS, ..] if relative.ends_with(".md") => Some(Placement::Subagent),
            [kind, _, name] if release::AGENT_MEMORY.contains(&kind) => memory_placement(name),
            ["projects", _, "memory", name]
                if base != paths::parent(folder)
                    || self.user_folder().is_some_and(|it| it == folder) =>
            {
                memory_placement(name)
            }
            _ => None,
        }
    }
}

fn memory_placement(name: &str) -> Option<Placement> {
    match name {
        MEMORY_MD => Some(Placement::MemoryIndex),
        _ if name.ends_with(".md") => Some(Placement::MemoryTopic),
        _ => None,
    }
}
