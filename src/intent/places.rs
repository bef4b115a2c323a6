//! What a file or a folder is for.

use std::path::Path;

use crate::files::paths;
use crate::model::PatternSearch;
use crate::project::Project;

/// Whether it is, or holds, something to be worked on. A guide is there to be read.
pub fn is_source(project: &Project, path: &Path) -> bool {
    let is_source_file = |name: &str| {
        !name.starts_with(".git")
            && !["md", "mdx", "mdc", "rst", "txt", "png", "jpg"].contains(&paths::ending(name))
    };
    if project.tree.folder(path).is_none() {
        return is_source_file(paths::name(path));
    }
    PatternSearch::for_text(project, path, "*")
        .is_some_and(|search| search.find(|_, name| is_source_file(name)).is_some())
}
