//! The files that may be misplaced.

use std::path::{Path, PathBuf};

use super::offers;
use crate::files::paths;
use crate::model::Model;
use crate::project::user_state::UserState;
use crate::release::{self, AGENTS_MD, CLAUDE_MD, DOT_CLAUDE, LOCAL_MD, RULES, SKILL_MD, SKILLS};

pub fn all(model: &Model) -> Vec<PathBuf> {
    let project = model.project();
    let mut found = Vec::new();
    for folder in project.index().into_iter().flat_map(|index| &index.folders) {
        let names = folder
            .claude_names()
            .filter(|name| ![CLAUDE_MD, LOCAL_MD, AGENTS_MD, DOT_CLAUDE].contains(name));
        found.extend(names.map(|name| paths::join(&project.root, &folder.path_of(name))));
    }
    found.extend(
        model
            .claude_folders()
            .iter()
            .flat_map(|folder| contents_of_claude_folder(model, folder)),
    );
    for plugin in model
        .plugins()
        .iter()
        .filter(|it| it.has_usual_skills() && project.contains(&it.root))
    {
        add_misplaced_skills(model, &plugin.root.join(SKILLS), &mut found);
    }
    found.retain(|path| model.is_ours(path));
    // A look at it through the tree would have it watched.
    let personal = project
        .environment
        .personal
        .as_ref()
        .filter(|_| UserState::read(&project.environment).has_hooks());
    found.extend(personal.map(|it| it.state_file.clone()));
    found
}

/// How many folders below `skills` a misplaced skill is looked for.
const DEEPEST_SKILL: usize = 4;

fn contents_of_claude_folder(model: &Model, folder: &Path) -> Vec<PathBuf> {
    let tree = &model.project().tree;
    let mut found = model.children(folder);
    for child in found.clone() {
        let name = paths::name(&child).to_ascii_lowercase();
        let holds_rules = [RULES, "rule"].contains(&name.as_str());
        let offers = offers::meant_folder(&name);
        if offers == Some(SKILLS) {
            add_misplaced_skills(model, &child, &mut found);
        } else if name == release::HOOKS_FOLDER {
            found.push(child.join(release::HOOKS_FILE));
        } else if (holds_rules || offers.is_some()) && model.is_ours(&tree.real(&child)) {
            found.extend(tree.descendants(&child).into_iter().map(|(path, _)| path));
        } else if tree.file(&child.join(SKILL_MD)).is_some() {
            found.push(child.join(SKILL_MD));
        }
    }
    found
}

/// A skill may carry a large tree of its own, so we look below only where no `SKILL.md` is.
fn add_misplaced_skills(model: &Model, skills_folder: &Path, found: &mut Vec<PathBuf>) {
    let tree = &model.project().tree;
    let mut level = model.children(skills_folder);
    for depth in 1..=DEEPEST_SKILL {
        let mut below = Vec::new();
        for path in level {
            let file = path.join(SKILL_MD);
            if tree.file(&file).is_some() {
                // One that is in its place is among the offers, under its real path.
                if depth > 1 || paths::name(skills_folder) != SKILLS {
                    found.push(file);
                }
                continue;
            }
            // A link may lead to a whole disk.
            if depth == 1 || tree.node(&path).is_some_and(|node| !node.is_link) {
                below.extend(model.children(&path));
            }
            if depth <= 2 {
                found.push(path);
            }
        }
        level = below;
    }
}
