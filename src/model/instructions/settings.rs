//! The settings in force in one session, as far as they bear on instructions [excludes-*, memory-*].

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::excludes::Excludes;
use crate::git;
use crate::glob::Matcher;
use crate::model::Scope;
use crate::project::Project;
use crate::release::{self, DOT_CLAUDE, LOCAL_SETTINGS, SETTINGS};
use crate::syntax::references::rules;
use crate::syntax::{Json, JsonValue, Source};
use crate::text::switch;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum InstructionFiles {
    #[default]
    Either,
    Both,
    ClaudeMd,
    ManagedOnly,
}

#[derive(Clone)]
pub struct Settings {
    /// The files that Claude Code reads, void or not, the weakest first.
    pub files: Vec<SettingsSource>,
    pub excludes: Excludes,
    pub instruction_files: InstructionFiles,
    /// A variable turns off every instruction file, and auto memory with them [switch-off].
    pub loads_nothing: bool,
    /// `None` where the user's files are out of reach.
    pub memory_folder: Option<PathBuf>,
    pub has_memory: bool,
}

#[derive(Clone)]
pub struct SettingsSource {
    pub path: PathBuf,
    pub scope: Scope,
    pub source: Arc<Source>,
}

impl Settings {
    pub fn read(project: &Project, cwd: &Path) -> Settings {
        let personal = project.environment.personal.as_ref();
        let root = git::root(&project.tree, cwd).unwrap_or(cwd);
        let main_checkout = if personal.is_some() {
            git::main_checkout(&project.tree, root)
        } else {
            None
        };
        let main = main_checkout.unwrap_or_else(|| root.to_path_buf());
        let files = read_files(project, cwd, &main);

        let strongest_first = || {
            files
                .iter()
                .rev()
                .filter_map(|file| Some((file.scope, file.source.settings().in_effect()?)))
        };
        let value =
            |names: &[&str]| strongest_first().find_map(|(_, root)| root.at(names.iter().copied()));
        let patterns = strongest_first()
            .filter_map(|(_, root)| root.get(release::EXCLUDES_KEY))
            .flat_map(Json::items);
        let mut trusted =
            strongest_first().filter(|(scope, _)| matches!(scope, Scope::User | Scope::Managed));
        let instruction_files =
            match trusted.find_map(|(_, root)| root.at(release::INSTRUCTION_FILES_KEY)?.as_str()) {
                Some("claude-md-and-agents-md") => InstructionFiles::Both,
                Some("claude-md") => InstructionFiles::ClaudeMd,
                Some("managed-only") => InstructionFiles::ManagedOnly,
                _ => InstructionFiles::Either,
            };

        let variable = written(&files, &["env", release::NO_INSTRUCTIONS_VARIABLE]);
        let variable = variable.or_else(|| personal?.no_instructions_variable.as_deref());
        let loads_nothing = variable.and_then(switch) == Some(true);
        let variable = written(&files, &["env", release::NO_MEMORY_VARIABLE]);
        let is_off_by_variable = variable
            .or_else(|| personal?.no_memory_variable.as_deref())
            .and_then(switch);
        let is_off_by_setting = || {
            value(&[release::MEMORY_ENABLED_KEY])
                .is_some_and(|it| matches!(it.value, JsonValue::Boolean(false)))
        };
        let moved = value(&[release::MEMORY_FOLDER_KEY])
            .and_then(Json::as_str)
            .filter(|it| is_memory_folder(it));
        let moved = moved.and_then(|folder| project.environment.locate(cwd, folder));
        let name = personal
            .and_then(|it| it.project_name_variable.clone())
            .filter(|name| is_project_name(name));
        let usual = |config: &Path| {
            config
                .join("projects")
                .join(name.unwrap_or_else(|| slug(&main)))
                .join("memory")
        };
        Settings {
            excludes: Excludes::new(&project.tree, patterns.filter_map(Json::as_str)),
            instruction_files,
            memory_folder: personal.map(|it| moved.unwrap_or_else(|| usual(&it.config_folder))),
            loads_nothing,
            has_memory: !loads_nothing && !is_off_by_variable.unwrap_or_else(is_off_by_setting),
            files,
        }
    }

    /// What stands in the brackets of each `permissions.deny` entry in effect for a tool.
    pub fn denied(&self, tool: &str) -> impl Iterator<Item = &str> {
        let lists = self.files.iter().filter_map(|file| {
            file.source
                .settings()
                .in_effect()?
                .at(["permissions", "deny"])
        });
        let entries = lists.flat_map(Json::items).filter_map(Json::as_str);
        entries
            .filter_map(rules::parts)
            .filter(move |(own, _)| *own == tool)
            .map(|(_, inner)| inner)
    }

    /// From the working directory.
    pub fn denied_paths(&self, tool: &str) -> Matcher {
        Matcher::from_globs(
            self.denied(tool)
                .map(|glob| glob.trim_start_matches("./").trim_end_matches("/**")),
        )
    }
}

/// The strongest value under these keys, as text. In `env` a number or a boolean counts as its text [switch-off-number].
pub fn written<'a>(files: &'a [SettingsSource], keys: &[&str]) -> Option<&'a str> {
    files.iter().rev().find_map(|file| {
        let json = file
            .source
            .settings()
            .in_effect()?
            .at(keys.iter().copied())?;
        Some(
            json.as_str()
                .unwrap_or(&file.source.text[json.span.clone()]),
        )
    })
}

/// Any other name is ignored, and on every system so are those of Windows' devices [project-name-*].
fn is_project_name(name: &str) -> bool {
    let lower = name.to_ascii_lowercase();
    let is_device = match lower.as_bytes() {
        [b'c', b'o', b'm', digit] | [b'l', b'p', b't', digit] => digit.is_ascii_digit(),
        _ => ["con", "prn", "aux", "nul"].contains(&lower.as_str()),
    };
    let is_plain = name
        .bytes()
        .all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte));
    is_plain && !is_device && name.len() <= release::MAX_PROJECT_NAME_LENGTH
}

/// The weakest first. `main` is the main checkout, whose local settings count in a worktree too.
fn read_files(project: &Project, cwd: &Path, main: &Path) -> Vec<SettingsSource> {
    let personal = project.environment.personal.as_ref();
    let mut places = vec![
        personal.map(|it| (it.config_folder.join(SETTINGS), Scope::User)),
        Some((cwd.join(DOT_CLAUDE).join(SETTINGS), Scope::Project)),
        Some((cwd.join(DOT_CLAUDE).join(LOCAL_SETTINGS), Scope::Local)),
        Some((main.join(DOT_CLAUDE).join(LOCAL_SETTINGS), Scope::Local)),
        personal.map(|it| {
            (
                it.managed_folder.join(release::MANAGED_SETTINGS),
                Scope::Managed,
            )
        }),
    ];
    places.dedup();
    let read = |(path, scope): (PathBuf, Scope)| {
        project.tree.source(&path).map(|source| SettingsSource {
            path,
            scope,
            source: source.as_settings(),
        })
    };
    places.into_iter().flatten().filter_map(read).collect()
}

/// A relative `autoMemoryDirectory` is ignored [memory-directory-relative].
pub fn is_memory_folder(setting: &str) -> bool {
    (setting.starts_with("~/") && setting.len() > 2) || Path::new(setting).is_absolute()
}

/// A long one is cut, and ends in a hash of the path.
fn slug(path: &Path) -> String {
    let keep = |unit: u16| {
        u8::try_from(unit)
            .ok()
            .filter(u8::is_ascii_alphanumeric)
            .map_or('-', char::from)
    };
    let units: Vec<u16> = path.to_string_lossy().encode_utf16().collect();
    let slug: String = units
        .iter()
        .copied()
        .take(release::MAX_SLUG_LENGTH)
        .map(keep)
        .collect();
    if units.len() <= release::MAX_SLUG_LENGTH {
        return slug;
    }
    let hash = units
        .iter()
        .fold(0_i32, |hash, &unit| {
            hash.wrapping_mul(31).wrapping_add(i32::from(unit))
        })
        .unsigned_abs();
    let rests = std::iter::successors(Some(hash), |rest| Some(rest / 36).filter(|&rest| rest > 0));
    let digits: Vec<char> = rests
        .filter_map(|rest| char::from_digit(rest % 36, 36))
        .collect();
    format!("{slug}-{}", digits.iter().rev().collect::<String>())
}

#[cfg(test)]
mod tests {
    /// As seen in the system prompt. No case can hold it, since the hash covers the scratch folder's name.
    #[test]
    fn the_slug_of_a_long_path() {
        let path = format!(
            "/tmp/casekqkn433y/repo/{}",
            vec!["d".repeat(60); 4].join("/")
        );
        assert_eq!(
            super::slug(path.as_ref()),
            format!("{}-rxy0l8", path[..200].replace('/', "-"))
        );
    }

    #[test]
    fn the_slug_of_a_windows_path() {
        assert_eq!(
            super::slug(std::path::Path::new(r"C:\Users\민\my_app")),
            "C--Users---my-app"
        );
    }
}
