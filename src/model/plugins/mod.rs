//! Plugins: which there are, and where each has its parts. Their loader is not the project's [plugin-*].

mod enabled;
mod shipped;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Scope;
use crate::files::{Tree, paths};
use crate::release::{
    AGENTS, COMMANDS, HOOKS_FILE, HOOKS_FOLDER, HOOKS_KEY, MANIFEST, PLUGIN_FOLDER, SKILL_MD,
    SKILLS,
};
use crate::syntax::plugins::{self, MarketplaceEntry, PluginPart};
use crate::syntax::settings::SettingsFault;
use crate::syntax::{Json, Source};

#[derive(Debug)]
pub struct Plugin {
    pub name: String,
    /// A real path.
    pub root: Arc<Path>,
    pub scope: Scope,
    /// It loads in this session. Any other is one that the project ships.
    pub is_enabled: bool,
    /// Unless the settings say otherwise.
    is_on_by_default: bool,
    /// The manifest or the marketplace whose fault keeps all of it from loading.
    pub void_by: Option<Arc<Path>>,
    /// Each holds a skill, or folders that do.
    pub skills: Vec<PathBuf>,
    /// Files and folders, each with the name that the manifest gives it.
    pub commands: Vec<(PathBuf, Option<String>)>,
    pub agents: Vec<PathBuf>,
    pub hook_files: Vec<PathBuf>,
}

/// The entry that a plugin is known by, with its marketplace.
#[derive(Clone, Copy)]
struct ListedIn<'a> {
    entry: MarketplaceEntry<'a>,
    marketplace: &'a Path,
    source: &'a Source,
}

pub fn manifest_of(root: &Path) -> PathBuf {
    root.join(PLUGIN_FOLDER).join(MANIFEST)
}

/// The folder of the plugin or the marketplace that a file in `.claude-plugin` describes.
pub fn folder_of(description: &Path) -> &Path {
    paths::parent(paths::parent(description))
}

impl Plugin {
    /// [plugin-places, plugin-marketplaces]
    fn read(tree: &Tree, root: &Path, listed: Option<ListedIn<'_>>) -> Plugin {
        let root: Arc<Path> = tree.real(root).into();
        let source = tree.source(&manifest_of(&root));
        let manifest = source
            .as_ref()
            .and_then(|it| it.plugin_file(PluginPart::Manifest).json.root.as_ref());
        let entry = listed.map(|it| it.entry.json);
        let located = |declaration: Option<&Json>, key: &str| located(&root, declaration, key);
        let plain = |declaration, key| located(declaration, key).into_iter().map(|(path, _)| path);
        // A manifest's commands and subagents replace those of the usual folder, and an entry's add to them.
        let replacing = |key: &str| match manifest.and_then(|it| it.get(key)) {
            Some(_) => [located(manifest, key), located(entry, key)].concat(),
            None => [vec![(root.join(key), None)], located(entry, key)].concat(),
        };
        let mut skills: Vec<PathBuf> = plain(manifest, SKILLS)
            .chain(plain(entry, SKILLS))
            .collect();
        let entry_has_skills = plain(entry, SKILLS).any(|path| tree.exists(&path));
        // Several entries may share out the skills of the marketplace's own folder.
        let is_shared_out = listed.is_some_and(|it| {
            it.entry
                .folder()
                .is_some_and(|folder| paths::join(&root, &folder) == *root)
        }) && entry_has_skills;
        // Then a `SKILL.md` at the top is left out [plugin-top-skill].
        let declares_skills =
            is_shared_out || manifest.map_or(entry_has_skills, |it| it.get(SKILLS).is_some());
        if tree.folder(&root.join(SKILLS)).is_some() && !is_shared_out {
            skills.insert(0, root.join(SKILLS));
        } else if !declares_skills && tree.file(&root.join(SKILL_MD)).is_some() {
            skills.push(root.to_path_buf());
        }
        let usual_hooks = root.join(HOOKS_FOLDER).join(HOOKS_FILE);
        let value = |key: &str| {
            [manifest, entry]
                .into_iter()
                .flatten()
                .find_map(|it| it.get(key))
        };
        Plugin {
            name: value("name")
                .and_then(Json::as_str)
                .unwrap_or(paths::name(&root))
                .to_owned(),
            scope: Scope::Project,
            is_enabled: false,
            is_on_by_default: value("defaultEnabled").and_then(Json::as_bool) != Some(false),
            void_by: void_by(&root, source.as_deref(), listed),
            skills,
            commands: replacing(COMMANDS),
            agents: replacing(AGENTS)
                .into_iter()
                .map(|(path, _)| path)
                .collect(),
            hook_files: plain(manifest, HOOKS_KEY)
                .chain(plain(entry, HOOKS_KEY))
                .chain([usual_hooks])
                .collect(),
            root: root.clone(),
        }
    }

    /// Whether its skills are all those of the usual folder, and no choice of its author's.
    pub fn has_usual_skills(&self) -> bool {
        self.skills
            .iter()
            .all(|folder| *folder == self.root.join(SKILLS))
    }
}

/// A path that leaves the plugin is passed over.
fn located(root: &Path, declaration: Option<&Json>, key: &str) -> Vec<(PathBuf, Option<String>)> {
    let written = declaration
        .into_iter()
        .flat_map(|it| plugins::paths(it, key));
    let all = written.filter_map(|(json, name)| {
        Some((paths::join(root, json.as_str()?), name.map(str::to_owned)))
    });
    all.filter(|(path, _)| paths::contains(root, path))
        .collect()
}

fn void_by(
    root: &Path,
    manifest: Option<&Source>,
    listed: Option<ListedIn<'_>>,
) -> Option<Arc<Path>> {
    let mut faults = manifest
        .into_iter()
        .flat_map(|it| &it.plugin_file(PluginPart::Manifest).json.faults);
    if faults.any(|fault| !matches!(fault, SettingsFault::Hook(_))) {
        return Some(manifest_of(root).into());
    }
    let ListedIn {
        entry,
        marketplace,
        source,
    } = listed?;
    let has_two_authorities =
        manifest.is_some() && entry.sole_authority().is_some() && entry.declares_parts();
    (has_two_authorities || !entry.wrong_values(&source.text).is_empty())
        .then(|| marketplace.into())
}
