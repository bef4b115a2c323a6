//! What the model takes from the user and the machine.

use std::path::{Path, PathBuf};

use crate::files::{FileCache, Tree, paths, shares};
use crate::git::configuration;
use crate::release;
use crate::text::switch;

#[derive(Clone, Debug, Default)]
pub struct Environment {
    pub home: Option<PathBuf>,
    pub global_git_excludes: Option<PathBuf>,
    /// `None` where the result should not depend on who asks: then nothing above the project is read.
    pub personal: Option<Personal>,
}

#[derive(Clone, Debug, Default)]
pub struct Personal {
    /// `~/.claude`, or what replaces it.
    pub config_folder: PathBuf,
    pub managed_folder: PathBuf,
    pub loads_added_folders: bool,
    pub no_instructions_variable: Option<String>,
    /// It counts only beside `CLAUDE_CONFIG_DIR` [project-name-alone].
    pub project_name_variable: Option<String>,
    pub no_memory_variable: Option<String>,
    pub listing_budget_variable: Option<String>,
    pub no_1m_variable: Option<String>,
    pub model_variable: Option<String>,
    pub no_bundled_skills_variable: Option<String>,
    pub state_file: PathBuf,
}

impl Environment {
    pub fn project_only() -> Environment {
        let home = std::env::home_dir()
            .filter(|home| home.is_absolute())
            .map(|home| paths::normalize(&home));
        // A person's global ignore file says what they keep out of git. A runner's says nothing about the project.
        let global_git_excludes = home
            .as_deref()
            .filter(|_| !is_ci())
            .and_then(configuration::global_ignore_file);
        Environment {
            home,
            global_git_excludes,
            personal: None,
        }
    }

    pub fn of_user() -> Environment {
        let environment = Environment::project_only();
        let personal = config_folder(environment.home.as_deref()).map(|config_folder| Personal {
            state_file: match (variable(release::CONFIG_FOLDER_VARIABLE), &environment.home) {
                (None, Some(home)) => home.join(release::STATE_FILE),
                _ => config_folder.join(release::STATE_FILE),
            },
            config_folder,
            model_variable: variable(release::MODEL_VARIABLE),
            no_bundled_skills_variable: variable(release::NO_BUNDLED_SKILLS_VARIABLE),
            managed_folder: release::MANAGED_FOLDER.into(),
            loads_added_folders: variable(release::ADDED_FOLDERS_VARIABLE)
                .and_then(|it| switch(&it))
                == Some(true),
            no_instructions_variable: variable(release::NO_INSTRUCTIONS_VARIABLE),
            project_name_variable: variable(release::CONFIG_FOLDER_VARIABLE)
                .and(variable(release::PROJECT_NAME_VARIABLE)),
            no_memory_variable: variable(release::NO_MEMORY_VARIABLE),
            listing_budget_variable: variable(release::LISTING_BUDGET_VARIABLE),
            no_1m_variable: variable(release::NO_1M_VARIABLE),
        });
        Environment {
            personal,
            ..environment
        }
    }

    /// With none of the user's own instructions, settings or skills.
    pub fn without_user(&self) -> Environment {
        Environment {
            personal: None,
            ..self.clone()
        }
    }

    /// Whether a path is in the user's own folder, whose files serve every project.
    pub fn is_personal(&self, tree: &Tree, path: &Path) -> bool {
        self.personal
            .as_ref()
            .is_some_and(|it| paths::contains(&tree.real(&it.config_folder), path))
    }

    /// The user has chosen where their own files are, so those may be on a share.
    pub fn allow_shares(&self, cache: &FileCache) {
        let config_folder = self.personal.as_ref().map(|it| &it.config_folder);
        for path in self
            .home
            .iter()
            .chain(config_folder)
            .chain(&self.global_git_excludes)
        {
            cache.shares.allow(path);
        }
    }

    /// Where a path leads from `folder`, with `~/` for the home folder.
    pub fn locate(&self, folder: &Path, path: &str) -> Option<PathBuf> {
        // The disk does not look at a share, so nothing can be said of a file there.
        if cfg!(windows) && shares::share_of(path).is_some() {
            return None;
        }
        match path.strip_prefix("~/") {
            Some(rest) => Some(paths::join(
                self.home.as_ref()?,
                rest.trim_start_matches(std::path::is_separator),
            )),
            None => Some(paths::join(folder, path)),
        }
    }
}

fn is_ci() -> bool {
    // Azure Pipelines, Jenkins and TeamCity do not set `CI`.
    let mut values = ["CI", "TF_BUILD", "JENKINS_URL", "TEAMCITY_VERSION"]
        .into_iter()
        .flat_map(std::env::var);
    values.any(|value| !value.is_empty() && switch(&value) != Some(false))
}

fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

fn config_folder(home: Option<&Path>) -> Option<PathBuf> {
    let chosen = variable(release::CONFIG_FOLDER_VARIABLE)
        .and_then(|folder| std::path::absolute(folder).ok());
    Some(paths::normalize(
        &chosen.or_else(|| Some(home?.join(release::DOT_CLAUDE)))?,
    ))
}
