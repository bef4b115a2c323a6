//! What the model takes from the user and the machine.

use std::path::{Path, PathBuf};

use super::paths;
use super::tree::Tree;
use crate::release;

#[derive(Clone, Debug, Default)]
pub struct Environment {
    pub home: Option<PathBuf>,
    pub global_git_excludes: Option<PathBuf>,
    /// `None` where the result must not depend on who asks: then nothing above the project is read.
    pub personal: Option<Personal>,
}

#[derive(Clone, Debug)]
pub struct Personal {
    /// `~/.claude`, or what replaces it.
    pub config_folder: PathBuf,
    pub managed_folder: PathBuf,
    pub loads_added_folders: bool,
    pub no_memory_variable: Option<String>,
}

impl Environment {
    pub fn project_only() -> Environment {
        let home = std::env::home_dir().filter(|home| home.is_absolute()).map(|home| paths::normalize(&home));
        // A person's global ignore file says what they keep out of git. A runner's says nothing about the project.
        let global_git_excludes = if is_ci() { None } else { ignore::gitignore::gitconfig_excludes_path() };
        Environment { home, global_git_excludes, personal: None }
    }

    pub fn of_user() -> Environment {
        let environment = Environment::project_only();
        let variable = |name| std::env::var(name).ok().filter(|value| !value.is_empty());
        let chosen = variable(release::CONFIG_FOLDER_VARIABLE).and_then(|folder| std::path::absolute(folder).ok());
        let config_folder = chosen.or_else(|| Some(environment.home.as_ref()?.join(release::DOT_CLAUDE)));
        let personal = config_folder.map(|folder| Personal {
            config_folder: paths::normalize(&folder),
            managed_folder: release::MANAGED_FOLDER.into(),
            loads_added_folders: variable(release::ADDED_FOLDERS_VARIABLE).and_then(|it| switch(&it)) == Some(true),
            no_memory_variable: variable(release::NO_MEMORY_VARIABLE),
        });
        Environment { personal, ..environment }
    }

    /// Whether a path is in the user's own folder, whose files serve every project.
    pub fn is_personal(&self, tree: &Tree, path: &Path) -> bool {
        self.personal.as_ref().is_some_and(|it| paths::contains(&tree.real(&it.config_folder), path))
    }

    /// Where a path leads from `folder`, with `~/` for the home folder.
    pub fn locate(&self, folder: &Path, path: &str) -> Option<PathBuf> {
        // On Windows such a path names a server, and looking at it would use the network.
        if cfg!(windows) && path.replace('\\', "/").starts_with("//") {
            return None;
        }
        match path.strip_prefix("~/") {
            Some(rest) => Some(paths::join(self.home.as_ref()?, rest.trim_start_matches('/'))),
            None => Some(paths::join(folder, path)),
        }
    }
}

fn is_ci() -> bool {
    // Azure Pipelines, Jenkins and TeamCity do not set `CI`.
    let mut values = ["CI", "TF_BUILD", "JENKINS_URL", "TEAMCITY_VERSION"].into_iter().flat_map(std::env::var);
    values.any(|value| !value.is_empty() && switch(&value) != Some(false))
}

/// Whether the value of a variable says on, off or neither.
pub fn switch(value: &str) -> Option<bool> {
    match value.trim().to_ascii_lowercase().as_str() {
        "1" | "true" | "yes" | "on" => Some(true),
        "0" | "false" | "no" | "off" => Some(false),
        _ => None,
    }
}
