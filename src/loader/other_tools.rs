//! What other tools, such as Cursor and Copilot, may read of the files that Claude Code reads.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};

use super::model::Model;
use crate::release::DOT_CLAUDE;
use crate::workspace::disk::{Node, NodeKind};
use crate::workspace::git::DOT_GIT;
use crate::workspace::paths;

/// Of one hidden folder, nearest its top first. A larger one is a cache.
const MOST_ENTRIES: usize = 1000;

impl Model {
    /// Whether a rule, a skill or the like is kept outside `.claude`, or a link from elsewhere leads to it.
    pub fn is_shared_with_other_tool(&self, real: &Path) -> bool {
        let is_in_claude_folder = real.ancestors().any(|folder| paths::name(folder) == DOT_CLAUDE);
        // That is how Copilot's are named, and a setting can point it at any folder.
        !is_in_claude_folder || paths::name(real).ends_with(".instructions.md") || self.is_linked_by_other_tool(real)
    }

    pub fn is_linked_by_other_tool(&self, real: &Path) -> bool {
        self.files_of_other_tools().iter().any(|node| node.is_link && paths::contains(&node.real, real))
    }

    /// Whether some tool's configuration has this path in it.
    pub fn is_named_by_other_tool(&self, path: &str) -> bool {
        let is_configuration = |node: &&Node| {
            [".json", ".jsonc", ".code-workspace"].iter().any(|it| paths::name(&node.real).ends_with(it))
        };
        let files = self.files_of_other_tools().iter().filter(is_configuration);
        files.filter_map(|node| self.project().tree.read(node).ok()).any(|source| source.text.contains(path))
    }

    /// The files and links at the root, and in hidden folders, where tools keep theirs.
    fn files_of_other_tools(&self) -> &[Node] {
        self.other_tools.get_or_init(|| {
            let project = self.project();
            let is_tools = |name: &str| name.starts_with('.') && ![DOT_CLAUDE, DOT_GIT].contains(&name);
            let nested = project.index().into_iter().flat_map(|it| &it.folders).filter(|it| is_tools(it.name()));
            let mut starts: Vec<PathBuf> = nested.map(|folder| paths::join(&project.root, &folder.path)).collect();
            let at_root = self.children(&project.root).into_iter().filter(|it| paths::name(it) != DOT_CLAUDE);
            let is_plain_folder = |path: &PathBuf| project.tree.folder(path).is_some_and(|it| !it.is_link);
            starts.extend(at_root.filter(|path| is_tools(paths::name(path)) || !is_plain_folder(path)));
            paths::sort_distinct(&mut starts);
            starts.into_iter().flat_map(|start| self.files_from(start)).collect()
        })
    }

    fn files_from(&self, start: PathBuf) -> Vec<Node> {
        let mut pending = VecDeque::from([start]);
        let mut files = Vec::new();
        for _ in 0..MOST_ENTRIES {
            let Some(path) = pending.pop_front() else { break };
            match self.project().tree.node(&path) {
                Some(node) if node.kind == NodeKind::Folder && !node.is_link => pending.extend(self.children(&path)),
                node => files.extend(node.filter(|it| self.project().contains(&it.real))),
            }
        }
        files
    }
}
