//! The files in a `.claude` folder that are meant as skills, commands or subagents, and are not where those are read.

use std::path::Path;

use super::{Misplaced, Mistake, TEXT_EXTENSIONS, lookalikes};
use crate::files::{NodeKind, Tree, paths};
use crate::model::Model;
use crate::release::{AGENTS, COMMANDS, PLUGIN_FOLDER, SKILL_MD, SKILLS};
use crate::syntax::Source;
use crate::syntax::frontmatter::key_line;

/// The folder that is meant by a name such as `Skills` or `agent`.
pub fn meant_folder(name: &str) -> Option<&'static str> {
    match name.to_ascii_lowercase().trim_end_matches('s') {
        "skill" => Some(SKILLS),
        "command" | "slash-command" => Some(COMMANDS),
        "agent" | "subagent" | "sub-agent" => Some(AGENTS),
        _ => None,
    }
}

/// `path` is below `claude_folder`, and is not the path of a skill, a command or a subagent.
pub fn find(tree: &Tree, claude_folder: &Path, path: &Path) -> Option<Misplaced> {
    let relative = paths::relative(claude_folder, path);
    let names: Vec<&str> = relative.split('/').collect();
    let Some(meant) = meant_folder(names[0]) else {
        return stray_skill(tree, claude_folder, &names);
    };
    let is_in_plugin = |folder: &Path| tree.exists(&folder.join(PLUGIN_FOLDER));
    let mut below_claude_folder = path
        .ancestors()
        .skip(1)
        .take_while(|folder| *folder != claude_folder);
    if below_claude_folder.any(is_in_plugin) {
        return None;
    }
    let is_right_folder = names[0] == meant;
    let may_link_folder = is_right_folder && (names.len() <= 2 || meant != SKILLS);
    if may_link_folder && is_dead_link(tree, path) {
        return Some((Mistake::DeadLink, None));
    }
    let folder = claude_folder.join(meant);
    let below = &names[1..];
    if below.is_empty() || tree.file(path).is_none() {
        return None;
    }
    if meant == SKILLS {
        return skill(tree, path, &claude_folder.join(names[0]), below);
    }
    let right = paths::join(&folder, &below.join("/")).with_extension("md");
    if tree.exists(&right) || lookalikes::is_aside(below) {
        return None;
    }
    let source = tree.source(path)?;
    let extension = paths::name(path).rsplit_once('.')?.1.to_ascii_lowercase();
    let is_text = TEXT_EXTENSIONS.contains(&extension.as_str()) && !lookalikes::is_data(tree, path);
    let is_meant = match meant {
        COMMANDS => is_text && !source.text.trim().is_empty(),
        _ if ["yaml", "yml"].contains(&extension.as_str()) => {
            let has_key = |key: &str| {
                source
                    .text
                    .lines()
                    .any(|line| line.trim_start_matches('\u{feff}').starts_with(key))
            };
            return if has_key("name:") && has_key("description:") {
                Some((Mistake::SubagentInYaml, None))
            } else {
                None
            };
        }
        _ => is_text && has_description(&source),
    };
    let mistake = if is_right_folder {
        Mistake::OfferExtension
    } else {
        Mistake::OfferFolder(meant)
    };
    if is_meant {
        Some((mistake, Some(right)))
    } else {
        None
    }
}

/// Where a plugin picks its skills, the others may be held back on purpose.
pub fn find_in_plugin(model: &Model, path: &Path) -> Option<Misplaced> {
    let folder = path
        .ancestors()
        .skip(1)
        .find(|folder| paths::name(folder) == SKILLS)?;
    let mut owners = model
        .plugins()
        .iter()
        .filter(|it| *it.root == *paths::parent(folder))
        .peekable();
    owners.peek()?;
    if !owners.all(|it| it.has_usual_skills()) {
        return None;
    }
    find(&model.project().tree, paths::parent(folder), path)
}

/// `below` are the names that lead from `folder`, which is meant as `skills`, to `path`.
fn skill(tree: &Tree, path: &Path, folder: &Path, below: &[&str]) -> Option<Misplaced> {
    let place = |name: &str| folder.with_file_name(SKILLS).join(name).join(SKILL_MD);
    let has_skill = |name: &str| tree.exists(&place(name));
    let is_in_skill = |above: &Path| tree.exists(&above.join(SKILL_MD));
    match *below {
        [SKILL_MD] => Some((Mistake::FlatSkill, None)),
        [name] => {
            let stem = name.strip_suffix(".md")?;
            if has_skill(stem) || !is_flat_skill(tree, path) {
                return None;
            }
            Some((Mistake::FlatSkill, Some(place(stem))))
        }
        [own, _] if has_skill(own) => None,
        [own, SKILL_MD] => Some((Mistake::OfferFolder(SKILLS), Some(place(own)))),
        [own, name] if is_named_like_skill(name) || is_main_file(tree, path) => {
            Some((Mistake::Name, Some(place(own))))
        }
        [.., own, SKILL_MD]
            if !has_skill(own) && !lookalikes::is_aside(&below[..below.len() - 2]) =>
        {
            let mut above = path
                .ancestors()
                .skip(2)
                .take_while(|above| *above != folder);
            if above.any(is_in_skill) {
                None
            } else {
                Some((Mistake::DeepSkill, None))
            }
        }
        _ => None,
    }
}

/// `.claude/SKILL.md` and `.claude/NAME/SKILL.md`.
fn stray_skill(tree: &Tree, claude_folder: &Path, names: &[&str]) -> Option<Misplaced> {
    let (&SKILL_MD, folders) = names.split_last()? else {
        return None;
    };
    let is_placed_too = |own: &&str| tree.exists(&claude_folder.join(SKILLS).join(own));
    if folders.len() > 1 || lookalikes::is_aside(folders) || folders.iter().any(is_placed_too) {
        return None;
    }
    let source = tree.source(&paths::join(claude_folder, &names.join("/")))?;
    if has_description(&source) {
        Some((Mistake::FlatSkill, None))
    } else {
        None
    }
}

/// A README or a shared note beside the skills has no `description`. Where there are no skills, text is meant as one.
fn is_flat_skill(tree: &Tree, path: &Path) -> bool {
    let Some(source) = tree.source(path) else {
        return false;
    };
    if lookalikes::is_aside(&[paths::name(path)]) {
        return false;
    }
    let folder = paths::parent(path);
    let has_skills = || {
        tree.list(folder)
            .iter()
            .any(|name| tree.folder(&folder.join(name)).is_some())
    };
    has_description(&source)
        || (!source.text.trim().is_empty() && !lookalikes::is_shouted(path) && !has_skills())
}

/// `skill.md`, `SKILLS.md`, `SKILL.md.txt`
fn is_named_like_skill(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    let mut parts = name.split('.').peekable();
    matches!(parts.next(), Some("skill" | "skills"))
        && parts.all(|extension| TEXT_EXTENSIONS.contains(&extension))
}

/// `deploy/deploy.md` or `deploy/index.md`, with the frontmatter of a skill.
fn is_main_file(tree: &Tree, path: &Path) -> bool {
    let Some(stem) = paths::name(path).strip_suffix(".md") else {
        return false;
    };
    let is_named_so = [paths::name(paths::parent(path)), "index", "main", "prompt"].contains(&stem);
    is_named_so
        && tree
            .source(path)
            .is_some_and(|source| has_description(&source))
}

fn has_description(source: &Source) -> bool {
    let frontmatter = source.frontmatter();
    frontmatter.is_some_and(|it| key_line(&source.text, it.yaml.clone(), "description").is_some())
}

pub fn is_dead_link(tree: &Tree, path: &Path) -> bool {
    let Some(node) = tree.node(path) else {
        return false;
    };
    let names_folder = crate::release::extension(paths::name(path)).is_none();
    match node.kind {
        NodeKind::Dangling => names_folder || paths::name(path).ends_with(".md"),
        NodeKind::File => names_folder && tree.holds_only_path(path),
        NodeKind::Folder | NodeKind::Special => false,
    }
}
