//! Files that look like instructions, skills or settings, and that Claude Code never reads under this name or in this folder.

use std::path::{Path, PathBuf};

use self::lookalikes::GUIDE_NAMES;
use crate::files::{Tree, paths};
use crate::model::{Document, DocumentKind, Model};
use crate::project::Project;
use crate::project::user_state::UserState;
use crate::release::{AGENTS_MD, CLAUDE_MD, HOOKS_FILE, HOOKS_FOLDER, LOCAL_MD, RULES};
use crate::text::wording::code;

mod candidates;
pub mod guides;
mod hook_files;
pub mod lookalikes;
mod offers;

/// A mistake, and the path at which the file would be read, if that is evident.
pub type Misplaced = (Mistake, Option<PathBuf>);

/// Every path that [`open`] may open, sorted.
pub fn checked_paths(model: &Model) -> Vec<PathBuf> {
    let mut all = [model.document_paths(), candidates::all(model)].concat();
    paths::sort_distinct(&mut all);
    all
}

/// A document of the model, or a misplaced file.
pub fn open<'a>(model: &'a Model, path: &'a Path) -> Option<Document<'a>> {
    let kind = model
        .kind(path)
        .or_else(|| find(model, path).map(|_| DocumentKind::Misplaced))?;
    Document::open_as(model, path, kind)
}

/// The model must give the file no kind.
pub fn find(model: &Model, path: &Path) -> Option<Misplaced> {
    let project = model.project();
    let tree = &model.project().tree;
    if project
        .environment
        .personal
        .as_ref()
        .is_some_and(|it| it.state_file == path)
    {
        return UserState::read(&project.environment)
            .has_hooks()
            .then_some((Mistake::HooksInStateFile, None));
    }
    let Some((folder, base)) = model.claude_folder_of(path) else {
        return misnamed(project, path).or_else(|| offers::find_in_plugin(model, path));
    };
    match paths::relative(&folder, path)
        .split('/')
        .collect::<Vec<_>>()[..]
    {
        [HOOKS_FILE] | [HOOKS_FOLDER, HOOKS_FILE]
            if project.contains(path) && hook_files::is_stranded(tree, &folder, path) =>
        {
            Some((Mistake::HooksFile, None))
        }
        [RULES, ..] if !paths::name(path).ends_with(".md") && offers::is_dead_link(tree, path) => {
            Some((Mistake::DeadLink, None))
        }
        [LOCAL_MD] => Some((
            Mistake::LocalInDotClaude,
            (base == paths::parent(&folder)).then(|| base.join(LOCAL_MD)),
        )),
        [name]
            if GUIDE_NAMES
                .iter()
                .any(|guide| guide.eq_ignore_ascii_case(name)) =>
        {
            Some((
                Mistake::Guide,
                Some(folder.join(RULES).join(name).with_extension("md")),
            ))
        }
        [_] => misnamed(project, path).or_else(|| offers::find(tree, &folder, path)),
        [top, ..] if is_named_like_rules(top) => {
            misplaced_rule(tree, &folder, path).map(|(mistake, rule)| (mistake, Some(rule)))
        }
        _ => offers::find(tree, &folder, path),
    }
}

/// `claude.md` is a mistake, except where it is a page about Claude.
fn misnamed(project: &Project, path: &Path) -> Option<Misplaced> {
    let name = paths::name(path).to_ascii_lowercase();
    let right = match name.as_str() {
        "claude.md" | ".claude.md" | "claude.md.txt" | "claude.md.md" | "claude.markdown"
        | "claude.mdc" => CLAUDE_MD,
        "claude.local.md" | ".claude.local.md" | "claude.md.local" | "claude_local.md"
        | "claude-local.md" => LOCAL_MD,
        "agents.md" if paths::parent(path) == &*project.root => AGENTS_MD,
        _ => return None,
    };
    let is_empty = || {
        project
            .tree
            .source(path)
            .is_some_and(|it| it.text.trim().is_empty())
    };
    if paths::name(path) == right
        || is_empty()
        || lookalikes::is_page(&project.tree, &project.root, path)
    {
        return None;
    }
    Some((Mistake::Name, Some(path.with_file_name(right))))
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mistake {
    Name,
    LocalInDotClaude,
    /// Such as `.claude/RULES.md`. It is no mistake if something tells Claude to read it.
    Guide,
    HooksFile,
    HooksInStateFile,
    RuleExtension,
    RulesFolder,
    FlatSkill,
    DeepSkill,
    /// Such as `agent` or `Skills`, with the folder that is meant.
    OfferFolder(&'static str),
    OfferExtension,
    SubagentInYaml,
    /// Among the rules, skills, commands or subagents, a link that dangles or was checked out as text.
    DeadLink,
}

/// Those that people give to Markdown, in any letter case.
const TEXT_EXTENSIONS: [&str; 5] = ["md", "mdc", "mdx", "markdown", "txt"];

impl Mistake {
    /// Why a file of this name does not load, as a sentence without its full stop.
    pub fn cause(self, name: &str) -> String {
        let name = code(name);
        match self {
            Mistake::Name => format!("Claude Code does not read {name}: the name must be exact"),
            Mistake::LocalInDotClaude => {
                format!("Claude Code does not read {name} inside `.claude/`")
            }
            Mistake::Guide => {
                format!(
                    "Claude Code does not read {name} by itself, and no instruction imports or names it"
                )
            }
            Mistake::HooksFile => {
                format!(
                    "Claude Code reads {name} only in a plugin. These hooks belong under `hooks` in `settings.json`"
                )
            }
            Mistake::HooksInStateFile => {
                format!("The `hooks` in {name} never run. They belong in `~/.claude/settings.json`")
            }
            Mistake::RuleExtension => {
                format!("Claude Code does not read {name}: a rule must end in `.md`")
            }
            Mistake::RulesFolder => "Claude Code reads rules only from `.claude/rules/`".to_owned(),
            Mistake::OfferFolder(right) => {
                format!("Claude Code does not read this folder: its name must be `{right}`")
            }
            Mistake::OfferExtension => {
                format!("Claude Code does not read {name}: the name must end in `.md`")
            }
            Mistake::SubagentInYaml => {
                format!(
                    "Claude Code does not read {name}: a subagent is a `.md` file with frontmatter"
                )
            }
            Mistake::DeadLink => {
                format!("{name} is a link that does not work, so nothing is offered")
            }
            Mistake::FlatSkill | Mistake::DeepSkill => {
                "Claude Code finds a skill only at `skills/NAME/SKILL.md`".to_owned()
            }
        }
    }
}

/// The files in a `.claude` folder that are meant as rules, and never load because of their name or their folder's.
pub fn rules(project: &Project, claude_folder: &Path) -> Vec<(PathBuf, Mistake)> {
    let tree = &project.tree;
    let mut found = Vec::new();
    for name in tree
        .list(claude_folder)
        .iter()
        .filter(|name| is_named_like_rules(name))
    {
        let Some(node) = tree.folder(&claude_folder.join(name)) else {
            continue;
        };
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
        (RULES, _) if TEXT_EXTENSIONS.contains(&extension.to_lowercase().as_str()) => {
            (Mistake::RuleExtension, path.with_extension("md"))
        }
        (_, "md") => (
            Mistake::RulesFolder,
            paths::join(&claude_folder.join(RULES), below),
        ),
        _ => return None,
    };
    let is_source_of_rule = mistake == Mistake::RuleExtension && tree.exists(&rule);
    if is_source_of_rule || lookalikes::is_data(tree, path) {
        return None;
    }
    Some((mistake, rule))
}
