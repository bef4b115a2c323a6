//! Whether anything leads Claude to a file such as `.claude/RULES.md`, which does not load by itself.

use std::path::{Path, PathBuf};

use crate::loader::document::Document;
use crate::release::{DOT_CLAUDE, LOCAL_SETTINGS, SETTINGS, SKILL_MD, SKILLS};
use crate::syntax::Source;
use crate::workspace::paths;
use crate::workspace::tree::Tree;

/// In `.claude`, the folders whose files can tell Claude to read another.
const PROMPT_FOLDERS: [&str; 4] = ["commands", "agents", "hooks", "output-styles"];

/// Whether its name stands in the instructions of its folder, or in a setting, a hook, a command or a skill beside it.
pub fn is_named(document: &Document<'_>) -> bool {
    let (model, tree) = (document.model, &document.project.tree);
    let is_dot_claude = |folder: &&Path| paths::name(folder) == DOT_CLAUDE;
    let dot_claude = document.path.ancestors().find(is_dot_claude).unwrap_or(paths::parent(document.path));
    let (name, folder) = (paths::name(document.path), paths::name(paths::parent(document.path)));
    let with_folder = format!("{folder}/{name}");
    let is_named_in = |source: &Source| {
        if name.eq_ignore_ascii_case(SKILL_MD) {
            return source.text.contains(&with_folder);
        }
        source.named_files().contains(&name.to_lowercase()) || (name.contains(' ') && source.text.contains(name))
    };
    let visits = model.launch().iter().chain(model.scoped()).chain(model.nested_down_to(paths::parent(dot_claude)));
    let mut files = visits.map(|visit| visit.real.to_path_buf()).chain(prompts(tree, dot_claude));
    files.any(|file| file != *document.real && tree.source(&file).is_some_and(|source| is_named_in(&source)))
}

fn prompts(tree: &Tree, dot_claude: &Path) -> Vec<PathBuf> {
    let mut files = vec![dot_claude.join(SETTINGS), dot_claude.join(LOCAL_SETTINGS)];
    let skills = dot_claude.join(SKILLS);
    files.extend(tree.list(&skills).iter().map(|skill| skills.join(skill).join(SKILL_MD)));
    for folder in PROMPT_FOLDERS.map(|name| dot_claude.join(name)) {
        // A link may lead to a whole disk.
        if tree.folder(&folder).is_some_and(|node| !node.is_link) {
            files.extend(tree.descendants(&folder).into_iter().map(|(path, _)| path));
        }
    }
    files
}
