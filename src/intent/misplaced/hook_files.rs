//! `hooks.json`, which Claude Code reads in a plugin and nowhere else [hook-misplaced, hook-own-files].

use std::path::Path;

use crate::files::{Tree, paths};
use crate::release::{self, HOOK_EVENTS, HOOKS_FILE, HOOKS_FOLDER, HOOKS_KEY, PLUGIN_FOLDER};
use crate::syntax::limits::EXAMINED;
use crate::syntax::settings::SettingsFile;

/// Whether a file in `claude_folder` holds hooks, and nothing shows that they come to run in another way.
pub fn is_stranded(tree: &Tree, claude_folder: &Path, path: &Path) -> bool {
    let Some(source) = tree.source(path) else {
        return false;
    };
    let Some(root) = &source.settings().root else {
        return false;
    };
    let has_hooks =
        root.get(HOOKS_KEY).is_some() || HOOK_EVENTS.iter().any(|event| root.get(event).is_some());
    has_hooks
        && !is_of_plugin(tree, claude_folder, path)
        && !is_named_by_hook(tree, claude_folder, path)
        && !is_copied_to_settings(tree, claude_folder, source.settings())
}

fn is_of_plugin(tree: &Tree, claude_folder: &Path, path: &Path) -> bool {
    let owner = paths::parent(claude_folder);
    let names = [
        paths::relative(owner, path),
        "/.claude\"".to_owned(),
        "/.claude/\"".to_owned(),
    ];
    let manifests =
        ["plugin.json", "marketplace.json"].map(|name| owner.join(PLUGIN_FOLDER).join(name));
    let mut manifests = manifests
        .iter()
        .filter_map(|manifest| tree.source(manifest));
    tree.exists(&claude_folder.join(PLUGIN_FOLDER))
        || manifests.any(|manifest| names.iter().any(|name| manifest.text.contains(name)))
}

/// A command or a script may read it as its own data.
fn is_named_by_hook(tree: &Tree, claude_folder: &Path, path: &Path) -> bool {
    let folder = claude_folder.join(HOOKS_FOLDER);
    let names = tree.list(&folder);
    let scripts = names
        .iter()
        .filter(|name| !name.ends_with(".md"))
        .take(EXAMINED)
        .map(|name| folder.join(name));
    let mut readers = scripts
        .chain([claude_folder.join(release::SETTINGS)])
        .filter(|reader| reader != path);
    readers.any(|reader| {
        tree.source(&reader)
            .is_some_and(|source| source.text.contains(HOOKS_FILE))
    })
}

/// It may be the source from which the settings are made.
fn is_copied_to_settings(tree: &Tree, claude_folder: &Path, file: &SettingsFile) -> bool {
    let Some(settings) = tree.source(&claude_folder.join(release::SETTINGS)) else {
        return false;
    };
    let running: Vec<_> = settings
        .settings()
        .hooks()
        .take(EXAMINED)
        .map(|hook| hook.command.as_str())
        .collect();
    file.hooks().next().is_some()
        && file
            .hooks()
            .all(|hook| running.contains(&hook.command.as_str()))
}
