//! What git's configuration files say: the user's own, and a project's `.gitmodules`.

use std::path::{Path, PathBuf};

use gix::config::file::{Metadata, includes, init};
use gix::config::{File, Source as Level};

use crate::files::paths;
use crate::syntax::Source;

/// The ignore file that holds in all of the user's repositories.
pub fn global_ignore_file(home: &Path) -> Option<PathBuf> {
    let mut variable = |name: &str| std::env::var_os(name).filter(|value| !value.is_empty());
    let folder = variable("XDG_CONFIG_HOME").map_or(home.join(".config"), PathBuf::from);
    // To find the configuration of git's installation, gix would run git.
    let files = [Level::Git, Level::User]
        .map(|level| Some(Metadata::from(level).at(level.storage_location(&mut variable)?)));
    let files = files
        .into_iter()
        .flatten()
        .filter(|file| file.path.as_deref().is_some_and(Path::is_file));
    let options = init::Options {
        includes: includes::Options::follow_without_conditional(Some(home)),
        ..Default::default()
    };
    let configuration = File::from_paths_metadata(files, options).ok().flatten();
    let Some(written) =
        configuration.and_then(|it| it.string("core.excludesFile").map(|path| path.to_string()))
    else {
        return Some(folder.join("git").join("ignore"));
    };
    Some(
        written
            .strip_prefix("~/")
            .map_or(PathBuf::from(&written), |rest| paths::join(home, rest)),
    )
    .filter(|it| it.is_absolute())
}

struct SubmodulePaths(Vec<String>);

/// The paths that a `.gitmodules` gives.
pub fn submodules(file: &Source) -> &[String] {
    let parse = |source: &Source| {
        let file = source.text.parse::<File>().ok();
        let sections = file
            .iter()
            .flat_map(|file| file.sections_by_name("submodule"))
            .flatten();
        SubmodulePaths(
            sections
                .filter_map(|section| Some(section.value("path")?.to_string()))
                .collect(),
        )
    };
    &file.derived(parse).0
}
