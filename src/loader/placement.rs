//! What a file's name and folder make of it, before any import is followed.

use std::path::{Path, PathBuf};

use super::model::Model;
use crate::release::{self, AGENTS_MD, CLAUDE_MD, DOT_CLAUDE, LOCAL_MD, MEMORY_MD, RULES, SKILL_MD, SKILLS};
use crate::workspace::{config, paths};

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
        if self.is_in_memory_folder(path) {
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

    fn placement_in_claude_folder(&self, folder: &Path, relative: &str, base: PathBuf) -> Option<Placement> {
        let names: Vec<&str> = relative.split('/').collect();
        let path = paths::join(folder, relative);
        let (stem, extension) = paths::name(&path).rsplit_once('.').unwrap_or_default();
        let misplaced = |kind, to: Option<PathBuf>| Some(Placement::Misplaced(kind, to));
        let skill = |name: &str| folder.join(SKILLS).join(name).join(SKILL_MD);
        let has_skill = |name: &str| self.project().tree.exists(&skill(name));
        match names[..] {
            [release::SETTINGS | release::LOCAL_SETTINGS] => Some(Placement::Settings),
            [LOCAL_MD] => {
                misplaced(Mistake::LocalInDotClaude, (base == paths::parent(folder)).then(|| base.join(LOCAL_MD)))
            }
            [_] => self.misnamed(&path),
            [RULES, ..]
                if extension != "md"
                    && ["md", "mdc", "mdx", "markdown", "txt"].contains(&&*extension.to_lowercase()) =>
            {
                let rule = path.with_extension("md");
                if self.project().tree.exists(&rule) {
                    return None;
                }
                misplaced(Mistake::RuleExtension, Some(rule))
            }
            ["rule" | "Rules" | "RULES", ..] if extension == "md" => {
                misplaced(Mistake::RulesFolder, Some(paths::join(&folder.join(RULES), &names[1..].join("/"))))
            }
            [SKILLS, _, SKILL_MD] => Some(Placement::Skill(base)),
            [SKILLS, SKILL_MD] => misplaced(Mistake::FlatSkill, None),
            [SKILLS, _] if extension == "md" && !has_skill(stem) && self.has_skill_frontmatter(&path) => {
                misplaced(Mistake::FlatSkill, Some(skill(stem)))
            }
            [SKILLS, own, name] if name.eq_ignore_ascii_case(SKILL_MD) && !has_skill(own) => {
                misplaced(Mistake::Name, Some(skill(own)))
            }
            [SKILLS, top, .., own, SKILL_MD] if !has_skill(top) && !has_skill(own) => {
                misplaced(Mistake::DeepSkill, None)
            }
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
        let Some(source) = self.project().tree.source(path) else { return false };
        let Some(frontmatter) = &source.markdown().frontmatter else { return false };
        source.text[frontmatter.yaml.clone()].contains("description:")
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
        if is_page || paths::name(path) == right {
            return None;
        }
        Some(Placement::Misplaced(Mistake::Name, Some(path.with_file_name(right))))
    }
}

fn memory_placement(name: &str) -> Option<Placement> {
    match name {
        MEMORY_MD => Some(Placement::MemoryIndex),
        _ if name.ends_with(".md") => Some(Placement::MemoryTopic),
        _ => None,
    }
}
