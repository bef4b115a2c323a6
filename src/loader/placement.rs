//! What a file's name and folder make of it, before any import is followed.

use std::path::{Path, PathBuf};

use super::hook_files;
use super::lookalikes::{self, GUIDE_NAMES};
use super::misplaced_offers;
use super::model::Model;
use super::offers::OfferKind;
use crate::release::{self, AGENTS_MD, CLAUDE_MD, DOT_CLAUDE, LOCAL_MD, MEMORY_MD, RULES, SKILL_MD, SKILLS};
use crate::syntax::wording::code;
use crate::workspace::project::Project;
use crate::workspace::tree::Tree;
use crate::workspace::{config, paths};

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
    /// It looks like one of the above and is never read. With the path at which it would be, if that is evident.
    Misplaced(Mistake, Option<PathBuf>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mistake {
    Name,
    LocalInDotClaude,
    /// Such as `.claude/RULES.md`. It is no mistake if something tells Claude to read it.
    Guide,
    HooksFile,
    RuleExtension,
    RulesFolder,
    FlatSkill,
    DeepSkill,
    /// Such as `agent` or `Skills`, with the folder that is meant.
    OfferFolder(&'static str),
    OfferExtension,
    SubagentInYaml,
    /// Among the skills, commands or subagents, a link that dangles or was checked out as text.
    DeadLink,
}

/// Those that people give to a rule, in any letter case.
const RULE_EXTENSIONS: [&str; 5] = ["md", "mdc", "mdx", "markdown", "txt"];

impl Mistake {
    /// Why a file of this name does not load, as a sentence without its full stop.
    pub fn cause(self, name: &str) -> String {
        let name = code(name);
        match self {
            Mistake::Name => format!("Claude Code does not read {name}: the name must be exact"),
            Mistake::LocalInDotClaude => format!("Claude Code does not read {name} inside `.claude/`"),
            Mistake::Guide => {
                format!("Claude Code does not read {name} by itself, and no instruction imports or names it")
            }
            Mistake::HooksFile => {
                format!(
                    "Claude Code reads {name} only in a plugin. These hooks belong under `hooks` in `settings.json`"
                )
            }
            Mistake::RuleExtension => format!("Claude Code does not read {name}: a rule must end in `.md`"),
            Mistake::RulesFolder => "Claude Code reads rules only from `.claude/rules/`".to_owned(),
            Mistake::OfferFolder(right) => format!("Claude Code does not read this folder: its name must be `{right}`"),
            Mistake::OfferExtension => format!("Claude Code does not read {name}: the name must end in `.md`"),
            Mistake::SubagentInYaml => {
                format!("Claude Code does not read {name}: a subagent is a `.md` file with frontmatter")
            }
            Mistake::DeadLink => format!("{name} is a link that does not work, so nothing is offered"),
            Mistake::FlatSkill | Mistake::DeepSkill => {
                "Claude Code finds a skill only at `skills/NAME/SKILL.md`".to_owned()
            }
        }
    }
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
        let own = match self.claude_folder_of(path) {
            Some((folder, base)) => self.placement_in_claude_folder(&folder, &paths::relative(&folder, path), base),
            None => self.misnamed(path),
        };
        match own {
            None | Some(Placement::Misplaced(..)) => self.placement_by_link(path).or(own),
            _ => own,
        }
    }

    /// A skill, a command or a subagent may be kept anywhere, and linked into `.claude` [place-links].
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
        let misplaced_offer = || {
            let (mistake, right) = misplaced_offers::find(&self.project().tree, folder, &path)?;
            misplaced(mistake, right)
        };
        match names[..] {
            [release::SETTINGS | release::LOCAL_SETTINGS] => Some(Placement::Settings),
            [release::HOOKS_FILE] | [release::HOOKS_FOLDER, release::HOOKS_FILE]
                if self.project().contains(&path) && hook_files::is_stranded(&self.project().tree, folder, &path) =>
            {
                misplaced(Mistake::HooksFile, None)
            }
            [LOCAL_MD] => {
                misplaced(Mistake::LocalInDotClaude, (base == paths::parent(folder)).then(|| base.join(LOCAL_MD)))
            }
            [name] if GUIDE_NAMES.iter().any(|guide| guide.eq_ignore_ascii_case(name)) => {
                misplaced(Mistake::Guide, Some(folder.join(RULES).join(format!("{stem}.md"))))
            }
            [_] => self.misnamed(&path).or_else(misplaced_offer),
            [top, ..] if is_named_like_rules(top) => {
                let (mistake, rule) = misplaced_rule(&self.project().tree, folder, &path)?;
                misplaced(mistake, Some(rule))
            }
            [SKILLS, _, SKILL_MD] => Some(Placement::Skill(base)),
            [release::COMMANDS, ..] if extension == "md" => Some(Placement::Command),
            [release::AGENTS, ..] if extension == "md" => Some(Placement::Subagent),
            [kind, _, name] if release::AGENT_MEMORY.contains(&kind) => memory_placement(name),
            ["projects", _, "memory", name]
                if base != paths::parent(folder) || self.user_folder().is_some_and(|it| it == folder) =>
            {
                memory_placement(name)
            }
            _ => misplaced_offer(),
        }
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
        if paths::name(path) == right || lookalikes::is_page(&self.project().tree, &self.project().root, path) {
            return None;
        }
        Some(Placement::Misplaced(Mistake::Name, Some(path.with_file_name(right))))
    }
}

/// The files in a `.claude` folder that are meant as rules, and never load because of their name or their folder's.
pub fn misplaced_rules(project: &Project, claude_folder: &Path) -> Vec<(PathBuf, Mistake)> {
    let tree = &project.tree;
    let mut found = Vec::new();
    for name in tree.list(claude_folder).iter().filter(|name| is_named_like_rules(name)) {
        let Some(node) = tree.folder(&claude_folder.join(name)) else { continue };
        // A link may lead to a whole disk.
        if node.is_link && !project.contains(&node.real) {
            continue;
        }
        for (path, _) in tree.descendants(&claude_folder.join(name)) {
            if let Some((mistake, _)) = misplaced_rule(tree, claude_folder, &path) {
                found.push((path, mistake));
            }
        }
    }
    found
}

fn is_named_like_rules(folder: &str) -> bool {
    [RULES, "rule", "Rules", "RULES"].contains(&folder)
}

/// The mistake, and the path at which the file would load.
fn misplaced_rule(tree: &Tree, claude_folder: &Path, path: &Path) -> Option<(Mistake, PathBuf)> {
    let relative = paths::relative(claude_folder, path);
    let (top, below) = relative.split_once('/')?;
    let (_, extension) = paths::name(path).rsplit_once('.')?;
    let (mistake, rule) = match (top, extension) {
        (RULES, "md") => return None,
        (RULES, _) if RULE_EXTENSIONS.contains(&extension.to_lowercase().as_str()) => {
            (Mistake::RuleExtension, path.with_extension("md"))
        }
        (_, "md") => (Mistake::RulesFolder, paths::join(&claude_folder.join(RULES), below)),
        _ => return None,
    };
    let is_source_of_rule = mistake == Mistake::RuleExtension && tree.exists(&rule);
    if is_source_of_rule || lookalikes::is_data(tree, path) {
        return None;
    }
    Some((mistake, rule))
}

fn memory_placement(name: &str) -> Option<Placement> {
    match name {
        MEMORY_MD => Some(Placement::MemoryIndex),
        _ if name.ends_with(".md") => Some(Placement::MemoryTopic),
        _ => None,
    }
}
