//! Lists the files of a project that may be documents.

use std::path::{Path, PathBuf};

use super::misplaced_offers;
use super::model::Model;
use super::visit::Visit;
use crate::release::{self, AGENTS_MD, CLAUDE_MD, DOT_CLAUDE, LOCAL_MD, RULES, SKILL_MD, SKILLS};
use crate::workspace::{config, paths};

/// How many folders below `skills` a misplaced skill is looked for.
const DEEPEST_SKILL: usize = 4;

impl Model {
    /// Every path that may have a kind, sorted. The user's own are among them if the environment reaches them.
    pub fn document_paths(&self) -> Vec<PathBuf> {
        let project = self.project();
        let mut found = Vec::new();
        for visit in self.visits.iter().filter(|visit| visit.loads() || visit.via.is_none()) {
            found.push(visit.real.to_path_buf());
            if visit.via.is_none() && visit.path != visit.real {
                found.push(self.link_of(visit));
            }
        }
        let mut claude_folders: Vec<PathBuf> = self.user_folder().into_iter().collect();
        for folder in project.index().into_iter().flat_map(|index| &index.folders) {
            for name in folder.claude_names().filter(|name| ![CLAUDE_MD, LOCAL_MD, AGENTS_MD].contains(name)) {
                let path = paths::join(&project.root, &folder.path_of(name));
                if name == DOT_CLAUDE {
                    claude_folders.push(path);
                } else {
                    found.push(path);
                }
            }
        }
        for folder in claude_folders {
            found.extend(self.contents_of_claude_folder(&project.tree.real(&folder)));
        }
        found.extend(self.offer_paths());
        if let Some(memory_folder) = &self.loader.settings.memory_folder {
            found.extend(self.children(&project.tree.real(memory_folder)));
        }
        found.push(project.root.join(config::FILE_NAME));
        paths::sort_distinct(&mut found);
        found.retain(|path| self.is_ours(path));
        found
    }

    /// The name of a linked file, in its real folder where that is ours.
    pub fn link_of(&self, visit: &Visit) -> PathBuf {
        let link = self.project().tree.real(paths::parent(&visit.path)).join(paths::name(&visit.path));
        if self.is_ours(&link) { link } else { visit.path.to_path_buf() }
    }

    pub(super) fn children(&self, folder: &Path) -> Vec<PathBuf> {
        self.project().tree.list(folder).iter().map(|name| folder.join(name)).collect()
    }

    fn contents_of_claude_folder(&self, folder: &Path) -> Vec<PathBuf> {
        if !self.is_ours(folder) {
            return Vec::new();
        }
        let tree = &self.project().tree;
        let mut found = self.children(folder);
        for child in found.clone() {
            let name = paths::name(&child).to_ascii_lowercase();
            let holds_rules_or_memory =
                [RULES, "rule"].contains(&name.as_str()) || release::AGENT_MEMORY.contains(&name.as_str());
            let offers = misplaced_offers::meant_folder(&name);
            if offers == Some(SKILLS) {
                self.add_misplaced_skills(&child, &mut found);
            } else if name == release::HOOKS_FOLDER {
                found.push(child.join(release::HOOKS_FILE));
            } else if (holds_rules_or_memory || offers.is_some()) && self.is_ours(&tree.real(&child)) {
                found.extend(tree.descendants(&child).into_iter().map(|(path, _)| path));
            } else if tree.file(&child.join(SKILL_MD)).is_some() {
                found.push(child.join(SKILL_MD));
            }
        }
        found
    }

    /// A skill may carry a large tree of its own, so we look below only where no `SKILL.md` is.
    fn add_misplaced_skills(&self, skills_folder: &Path, found: &mut Vec<PathBuf>) {
        let tree = &self.project().tree;
        let mut level = self.children(skills_folder);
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
                    below.extend(self.children(&path));
                }
                if depth <= 2 {
                    found.push(path);
                }
            }
            level = below;
        }
    }
}
