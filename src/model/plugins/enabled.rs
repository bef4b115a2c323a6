//! The plugins that load in a session: those of `--plugin-dir`, the installed ones, and those among the skills.

use std::path::{Path, PathBuf};

use super::{ListedIn, Plugin, manifest_of};
use crate::files::paths;
use crate::git;
use crate::model::{Loader, Scope};
use crate::release::{self, DOT_CLAUDE, ENABLED_PLUGINS_KEY, MARKETPLACE, PLUGIN_FOLDER, SKILLS};
use crate::syntax::Json;
use crate::syntax::plugins::{self, PluginPart};

impl Loader {
    /// In the order in which they are listed.
    pub(in crate::model) fn enabled_plugins(&self) -> Vec<Plugin> {
        let tree = &self.project.tree;
        let switches = self.plugin_switches();
        let mut all: Vec<Plugin> = self
            .plugin_folders
            .iter()
            .map(|root| Plugin::read(tree, root, None))
            .collect();
        all.retain(|plugin| plugin.is_on_by_default);
        all.extend(
            switches
                .iter()
                .filter(|(_, is_on)| *is_on)
                .filter_map(|(id, _)| self.installed(id)),
        );
        for plugin in self.among_skills() {
            let id = format!("{}@{}", plugin.name, release::SKILLS_MARKETPLACE);
            let switch = switches.iter().find(|(own, _)| *own == id);
            if switch.map_or(plugin.is_on_by_default, |(_, is_on)| *is_on) {
                all.push(plugin);
            }
        }
        all.into_iter()
            .map(|plugin| Plugin {
                is_enabled: true,
                ..plugin
            })
            .collect()
    }

    /// What the strongest settings say of each `NAME@MARKETPLACE`.
    fn plugin_switches(&self) -> Vec<(&str, bool)> {
        let files = self
            .settings
            .files
            .iter()
            .filter_map(|file| file.source.settings().in_effect());
        let mut switches: Vec<(&str, bool)> = Vec::new();
        for member in files
            .filter_map(|root| root.get(ENABLED_PLUGINS_KEY))
            .flat_map(Json::members)
        {
            let is_on = member.value.as_bool() != Some(false);
            match switches.iter_mut().find(|(id, _)| *id == member.name) {
                Some(switch) => switch.1 = is_on,
                None => switches.push((&member.name, is_on)),
            }
        }
        switches
    }

    /// One of a marketplace in a folder is read where it lies, and any other from its copy [plugin-installed-from-*].
    fn installed(&self, id: &str) -> Option<Plugin> {
        let tree = &self.project.tree;
        let records = self
            .project
            .environment
            .personal
            .as_ref()?
            .config_folder
            .join(release::PLUGINS);
        let (name, market) = id.rsplit_once('@')?;
        let known = tree.source(&records.join(release::KNOWN_MARKETPLACES))?;
        let known = known.settings().root.as_ref()?.get(market)?;
        let folder = absolute(known.get("installLocation")?)?;
        let marketplace = &folder.join(PLUGIN_FOLDER).join(MARKETPLACE);
        let source = &tree.source(marketplace)?;
        let mut entries = plugins::entries(
            source
                .plugin_file(PluginPart::Marketplace)
                .json
                .in_effect()?,
        );
        let entry = entries.find(|entry| entry.name() == Some(name))?;
        let root = match (known.at(["source", "source"])?.as_str()?, entry.folder()) {
            ("directory", Some(own)) => paths::join(&folder, &own),
            _ => self.installed_copy(&records, id)?,
        };
        let plugin = Plugin::read(
            tree,
            &tree.folder(&root)?.real,
            Some(ListedIn {
                entry,
                marketplace,
                source,
            }),
        );
        let scope = if self.project.contains(&plugin.root) {
            Scope::Project
        } else {
            Scope::User
        };
        Some(Plugin { scope, ..plugin })
    }

    fn installed_copy(&self, records: &Path, id: &str) -> Option<PathBuf> {
        let tree = &self.project.tree;
        let source = tree.source(&records.join(release::INSTALLED_PLUGINS))?;
        let installs = source
            .settings()
            .root
            .as_ref()?
            .at(["plugins", id])?
            .items();
        let is_for_here = |install: &&Json| {
            let project = install
                .get("projectPath")
                .and_then(absolute)
                .map(|it| tree.real(&it));
            project.is_none_or(|it| *it == *self.cwd || git::root(tree, &self.cwd) == Some(&it))
        };
        absolute(installs.iter().find(is_for_here)?.get("installPath")?)
    }

    /// The project's need the user's trust [plugin-in-skills-folder*].
    fn among_skills(&self) -> Vec<Plugin> {
        let tree = &self.project.tree;
        let user = self
            .project
            .environment
            .personal
            .as_ref()
            .map(|it| (it.config_folder.clone(), Scope::User));
        let own = self
            .approvals
            .trust
            .then(|| (self.cwd.join(DOT_CLAUDE), Scope::Project));
        let mut found = Vec::new();
        for (folder, scope) in user.into_iter().chain(own) {
            let folder = folder.join(SKILLS);
            let names = tree.list(&folder);
            for root in names
                .iter()
                .map(|name| folder.join(name))
                .filter(|it| tree.exists(&manifest_of(it)))
            {
                let mut plugin = Plugin {
                    scope,
                    ..Plugin::read(tree, &root, None)
                };
                // Its own `SKILL.md` is offered as a plain skill.
                plugin.skills.retain(|folder| **folder != *plugin.root);
                found.push(plugin);
            }
        }
        found
    }
}

fn absolute(json: &Json) -> Option<PathBuf> {
    Some(paths::normalize(Path::new(json.as_str()?))).filter(|path| path.is_absolute())
}
