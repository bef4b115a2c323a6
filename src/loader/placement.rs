//! What a file's name and folder make of it, before any import is followed.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::model::Model;
use super::visit::{Scope, Visit};
use crate::release::{self, AGENTS_MD, CLAUDE_MD, DOT_CLAUDE, LOCAL_MD, MEMORY_MD, RULES, SKILL_MD, SKILLS};
use crate::workspace::{config, paths, secrets};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Placement {
    /// With the folder that its `paths` are relative to.
    Skill(PathBuf),
    MemoryIndex,
    MemoryTopic,
    Settings,
    Config,
    /// It looks like one of the above and is never read. With the path at which it would be, if that is evident.
    Misplaced(Mistake, Option<PathBuf>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mistake {
    Name,
    LocalInDotClaude,
    RuleExtension,
    RulesFolder,
    FlatSkill,
    DeepSkill,
}

const DOCUMENTATION: [&str; 14] = [
    "docs",
    "doc",
    "documentation",
    "wiki",
    "website",
    "site",
    "content",
    "blog",
    "posts",
    "_posts",
    "pages",
    "guides",
    "book",
    "man",
];

impl Model {
    pub fn placement(&self, path: &Path) -> Option<Placement> {
        let name = paths::name(path);
        if name == config::FILE_NAME && paths::parent(path) == &*self.project().root {
            return Some(Placement::Config);
        }
        let memory_folder = self.loader.settings.memory_folder.as_ref().map(|it| self.project().tree.real(it));
        if memory_folder.is_some_and(|folder| paths::parent(path) == folder) {
            return memory_placement(name);
        }
        match self.claude_folder_of(path) {
            Some((folder, base)) => self.placement_in_claude_folder(&folder, &paths::relative(&folder, path), base),
            None => self.misnamed(path),
        }
    }

    /// The `.claude` or user folder that holds a path, with the folder that its patterns are relative to.
    fn claude_folder_of(&self, path: &Path) -> Option<(PathBuf, PathBuf)> {
        let project = self.project();
        let mut inside = path.ancestors().skip(1).take_while(|folder| project.contains(folder));
        let user = self.user_folder().filter(|folder| paths::contains(folder, path));
        match inside.find(|folder| paths::name(folder) == DOT_CLAUDE).filter(|it| Some(*it) != user.as_deref()) {
            Some(folder) => Some((folder.to_path_buf(), paths::parent(folder).to_path_buf())),
            None => Some((user?, self.loader.cwd.to_path_buf())),
        }
    }

    pub fn user_folder(&self) -> Option<PathBuf> {
        Some(self.project().tree.real(&self.project().environment.personal.as_ref()?.config_folder))
    }

    fn placement_in_claude_folder(&self, folder: &Path, relative: &str, base: PathBuf) -> Option<Placement> {
        let names: Vec<&str> = relative.split('/').collect();
        let path = paths::join(folder, relative);
        let (stem, extension) = paths::name(&path).rsplit_once('.').unwrap_or_default();
        let stray = |kind, to: Option<PathBuf>| Some(Placement::Misplaced(kind, to));
        let skill = |name: &str| folder.join(SKILLS).join(name).join(SKILL_MD);
        let has_skill = |name: &str| self.project().tree.exists(&skill(name));
        match names[..] {
            [release::SETTINGS | release::LOCAL_SETTINGS] => Some(Placement::Settings),
            [LOCAL_MD] => {
                stray(Mistake::LocalInDotClaude, (base == paths::parent(folder)).then(|| base.join(LOCAL_MD)))
            }
            [_] => self.misnamed(&path),
            [RULES, ..]
                if extension != "md"
                    && ["md", "mdc", "mdx", "markdown", "txt"].contains(&&*extension.to_lowercase()) =>
            {
                let rule = path.with_extension("md");
                stray(Mistake::RuleExtension, Some(rule.clone())).filter(|_| !self.project().tree.exists(&rule))
            }
            ["rule" | "Rules" | "RULES", ..] if extension == "md" => {
                stray(Mistake::RulesFolder, Some(paths::join(&folder.join(RULES), &names[1..].join("/"))))
            }
            [SKILLS, _, SKILL_MD] => Some(Placement::Skill(base)),
            [SKILLS, SKILL_MD] => stray(Mistake::FlatSkill, None),
            [SKILLS, _] if extension == "md" && !has_skill(stem) && self.has_skill_frontmatter(&path) => {
                stray(Mistake::FlatSkill, Some(skill(stem)))
            }
            [SKILLS, own, name] if name.eq_ignore_ascii_case(SKILL_MD) && !has_skill(own) => {
                stray(Mistake::Name, Some(skill(own)))
            }
            [SKILLS, top, .., own, SKILL_MD] if !has_skill(top) && !has_skill(own) => stray(Mistake::DeepSkill, None),
            [kind, _, name] if release::AGENT_MEMORY.contains(&kind) => memory_placement(name),
            ["projects", _, "memory", name]
                if base != paths::parent(folder) || self.user_folder().is_some_and(|it| it == folder) =>
            {
                memory_placement(name)
            }
            _ => None,
        }
    }

    /// A README or a shared note beside the skills has no `description`.
    fn has_skill_frontmatter(&self, path: &Path) -> bool {
        let source = self.project().tree.source(path);
        source.is_some_and(|it| {
            it.markdown().frontmatter.as_ref().is_some_and(|f| it.text[f.yaml.clone()].contains("description:"))
        })
    }

    /// `claude.md` is a mistake, except where it is a page about Claude.
    fn misnamed(&self, path: &Path) -> Option<Placement> {
        let name = paths::name(path).to_ascii_lowercase();
        let right = match name.as_str() {
            "claude.md" | ".claude.md" | "claude.md.txt" | "claude.md.md" | "claude.markdown" | "claude.mdc" => {
                CLAUDE_MD
            }
            "claude.local.md" | ".claude.local.md" | "claude.md.local" | "claude_local.md" | "claude-local.md" => {
                LOCAL_MD
            }
            "agents.md" if paths::parent(path) == &*self.project().root => AGENTS_MD,
            _ => return None,
        };
        let relative = paths::below(&self.project().root, paths::parent(path)).unwrap_or_default().to_ascii_lowercase();
        let is_page = relative.split('/').any(|folder| DOCUMENTATION.contains(&folder));
        (!is_page && paths::name(path) != right)
            .then(|| Placement::Misplaced(Mistake::Name, Some(path.with_file_name(right))))
    }

    /// Every path that may have a role, sorted. The user's own are among them if the environment reaches them.
    pub fn document_paths(&self) -> Vec<PathBuf> {
        let project = self.project();
        let mut found = BTreeSet::new();
        for visit in self.visits.iter().filter(|visit| visit.loads() || visit.via.is_none()) {
            found.insert(visit.real.to_path_buf());
            if visit.via.is_none() && visit.path != visit.real {
                found.insert(self.link_of(visit));
            }
        }
        let mut claude_folders: Vec<PathBuf> = self.user_folder().into_iter().collect();
        for folder in project.index().into_iter().flat_map(|index| &index.folders) {
            for name in folder.claude_names().filter(|name| ![CLAUDE_MD, LOCAL_MD, AGENTS_MD].contains(name)) {
                let path = paths::join(&project.root, &folder.path_of(name));
                if name == DOT_CLAUDE { claude_folders.push(path) } else { found.extend([path]) }
            }
        }
        for folder in claude_folders {
            found.extend(self.contents_of_claude_folder(&project.tree.real(&folder)));
        }
        found.extend(self.loader.settings.memory_folder.iter().flat_map(|it| self.children(&project.tree.real(it))));
        found.insert(project.root.join(config::FILE_NAME));
        found.into_iter().filter(|path| self.is_ours(path)).collect()
    }

    /// The name of a linked file, in its real folder where that is ours.
    pub fn link_of(&self, visit: &Visit) -> PathBuf {
        let link = self.project().tree.real(paths::parent(&visit.path)).join(paths::name(&visit.path));
        if self.is_ours(&link) { link } else { visit.path.to_path_buf() }
    }

    fn children(&self, folder: &Path) -> Vec<PathBuf> {
        self.project().tree.list(folder).iter().map(|name| folder.join(name)).collect()
    }

    fn contents_of_claude_folder(&self, folder: &Path) -> Vec<PathBuf> {
        let mut found = if self.is_ours(folder) { self.children(folder) } else { Vec::new() };
        for child in found.clone() {
            let name = paths::name(&child).to_ascii_lowercase();
            if name == SKILLS {
                // A skill may carry a large tree of its own, so we look below only where no `SKILL.md` is.
                for skill in self.children(&child) {
                    let file = skill.join(SKILL_MD);
                    let inside = if self.project().tree.exists(&file) { vec![file] } else { self.children(&skill) };
                    found.extend(inside.iter().map(|it| it.join(SKILL_MD)).filter(|it| self.project().tree.exists(it)));
                    found.extend(inside.into_iter().chain([skill]));
                }
            } else if [RULES, "rule"].contains(&name.as_str()) || release::AGENT_MEMORY.contains(&name.as_str()) {
                let is_inside = self.is_ours(&self.project().tree.real(&child));
                found.extend(
                    is_inside.then(|| self.project().tree.descendants(&child)).into_iter().flatten().map(|it| it.0),
                );
            }
        }
        found
    }

    /// Whether a path is the project's or, where they are in reach, among the user's own files.
    pub fn is_ours(&self, path: &Path) -> bool {
        let tree = &self.project().tree;
        let is_users = |visit: &Visit| {
            visit.scope == Scope::User || (visit.is_of_project() && visit.path == visit.real && visit.via.is_none())
        };
        let is_memory =
            || self.loader.settings.memory_folder.as_ref().is_some_and(|it| tree.real(it) == paths::parent(path));
        self.project().contains(path)
            || self.user_folder().is_some_and(|folder| paths::contains(&folder, path))
            || self.visits_of(path).any(is_users)
            || (paths::name(path).ends_with(".md")
                && self.user_folder().is_some()
                && self.has_own_memory()
                && is_memory())
    }

    /// A repository can point `autoMemoryDirectory` anywhere, so a folder that it chose is not trusted.
    fn has_own_memory(&self) -> bool {
        let mut shared = self.loader.settings.files.iter().filter(|(_, scope, _)| *scope == Scope::Project);
        !shared.any(|(_, _, it)| {
            it.settings().in_effect().is_some_and(|root| root.get(release::MEMORY_FOLDER_KEY).is_some())
        })
    }

    /// Whether the text of the file at this real path may go into a report or a hover about `holder`.
    /// A repository is not trusted: it cannot have a secret shown, nor a file from outside itself.
    pub fn may_show(&self, real: &Path, holder: &Path) -> bool {
        let project = self.project();
        let is_near = if project.contains(holder) { project.contains(real) } else { self.is_ours(real) };
        is_near && !secrets::is_secret(real)
    }
}

fn memory_placement(name: &str) -> Option<Placement> {
    name.ends_with(".md").then_some(if name == MEMORY_MD { Placement::MemoryIndex } else { Placement::MemoryTopic })
}
