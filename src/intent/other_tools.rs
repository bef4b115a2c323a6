//! What other tools, such as Cursor and Copilot, may read of the files that Claude Code reads.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::files::{Node, NodeKind, paths};
use crate::git::DOT_GIT;
use crate::model::Model;
use crate::project::Project;
use crate::release::DOT_CLAUDE;

/// Of one hidden folder, nearest its top first. A larger one is a cache.
const MOST_ENTRIES: usize = 1000;

/// Where Cursor and Copilot keep a project's rules.
const RULE_PLACES: [&str; 4] = [
    ".cursor/rules",
    ".cursorrules",
    ".github/instructions",
    ".github/copilot-instructions.md",
];

/// Each of those places that holds rules, with them. A link to one of Claude's own files is none.
pub fn rules(project: &Project) -> Vec<(PathBuf, Vec<PathBuf>)> {
    let tree = &project.tree;
    let is_rule = |path: &PathBuf| {
        [".md", ".mdc", "rules"]
            .iter()
            .any(|it| paths::name(path).ends_with(it))
            && tree.has_real_file(path)
    };
    let places = RULE_PLACES
        .iter()
        .map(|place| paths::join(&project.root, place));
    let with_rules = |place: PathBuf| {
        let below = tree.descendants(&place).into_iter().map(|(path, _)| path);
        let mut files = below.chain([place.clone()]).filter(is_rule).collect();
        paths::sort_distinct(&mut files);
        (place, files)
    };
    places
        .filter(|place| tree.node(place).is_some_and(|it| *it.real == **place))
        .map(with_rules)
        .collect()
}

/// Whether a rule, a skill or the like is kept outside `.claude`, or a link from elsewhere leads to it.
pub fn share(model: &Model, real: &Path) -> bool {
    let is_in_claude_folder = real
        .ancestors()
        .any(|folder| paths::name(folder) == DOT_CLAUDE);
    // That is how Copilot's are named, and a setting can point it at any folder.
    !is_in_claude_folder || paths::name(real).ends_with(".instructions.md") || link_to(model, real)
}

pub fn link_to(model: &Model, real: &Path) -> bool {
    files_of_other_tools(model)
        .0
        .iter()
        .any(|node| node.is_link && paths::contains(&node.real, real))
}

/// Whether some tool's configuration has this path in it.
pub fn name(model: &Model, path: &str) -> bool {
    let is_configuration = |node: &&Node| {
        [".json", ".jsonc", ".code-workspace"]
            .iter()
            .any(|it| paths::name(&node.real).ends_with(it))
    };
    let all = files_of_other_tools(model);
    let files = all.0.iter().filter(is_configuration);
    files
        .filter_map(|node| model.project().tree.read(node).ok())
        .any(|source| source.text.contains(path))
}

/// The files and links at the root, and in hidden folders, where tools keep theirs.
struct ToolFiles(Vec<Node>);

fn files_of_other_tools(model: &Model) -> Arc<ToolFiles> {
    model.memo(&model.project().root, || {
        let project = model.project();
        let is_tools = |name: &str| name.starts_with('.') && ![DOT_CLAUDE, DOT_GIT].contains(&name);
        let nested = project
            .index()
            .into_iter()
            .flat_map(|it| &it.folders)
            .filter(|it| is_tools(it.name()));
        let mut starts: Vec<PathBuf> = nested
            .map(|folder| paths::join(&project.root, &folder.path))
            .collect();
        let at_root = model
            .children(&project.root)
            .into_iter()
            .filter(|it| paths::name(it) != DOT_CLAUDE);
        let is_plain_folder =
            |path: &PathBuf| project.tree.folder(path).is_some_and(|it| !it.is_link);
        starts.extend(at_root.filter(|path| is_tools(paths::name(path)) || !is_plain_folder(path)));
        paths::sort_distinct(&mut starts);
        ToolFiles(
            starts
                .into_iter()
                .flat_map(|start| files_from(model, start))
                .collect(),
        )
    })
}

fn files_from(model: &Model, start: PathBuf) -> Vec<Node> {
    let mut pending = VecDeque::from([start]);
    let mut files = Vec::new();
    for _ in 0..MOST_ENTRIES {
        let Some(path) = pending.pop_front() else {
            break;
        };
        match model.project().tree.node(&path) {
            Some(node) if node.kind == NodeKind::Folder && !node.is_link => {
                pending.extend(model.children(&path))
            }
            node => files.extend(node.filter(|it| model.project().contains(&it.real))),
        }
    }
    files
}
