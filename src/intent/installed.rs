//! Skills, commands and subagents that were written for any project, and so claim nothing about this one.

use crate::files::paths;
use crate::model::Document;
use crate::syntax::references::Role;

/// What the `skills` installer writes beside `.claude`.
const LOCK_FILE: &str = "skills-lock.json";

pub fn is_installed(document: &Document<'_>) -> bool {
    if !document.is_skill() {
        return false;
    }
    let project = document.project;
    let mut locks = project
        .upwards(document.folder())
        .filter_map(|it| project.tree.source(&it.join(LOCK_FILE)));
    locks.any(|lock| {
        let root = lock.settings().root.as_ref();
        root.and_then(|it| it.at(["skills", paths::name(document.folder())]))
            .is_some()
    })
}

/// Whether it is an instruction file, or names a file of the project by a path with a folder in it.
pub fn is_about_this_project(document: &Document<'_>) -> bool {
    let is_own = |path: std::path::PathBuf| {
        let is_bundled = document.is_skill() && paths::contains(document.folder(), &path);
        !is_bundled && document.project.tree.file(&path).is_some()
    };
    let resolver = document.resolver();
    let mut paths = document.references(Role::Names).filter(|it| !it.is_bare());
    !document.is_offer() || paths.any(|it| resolver.find_nearby(it).is_some_and(is_own))
}
