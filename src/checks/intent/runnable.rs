//! Whether a script or a target can be run, from the manifests of today or of a commit. Paths are from the root.

use std::sync::Arc;

use crate::syntax::Source;
use crate::syntax::names::commands::Command;
use crate::syntax::names::{folders_up_from, join};
use crate::workspace::git::history::History;
use crate::workspace::git::objects::Commit;
use crate::workspace::paths;
use crate::workspace::project::Project;

/// Of a manifest and the files that it includes, so many are read.
const MOST_INCLUDES: usize = 100;

#[derive(Clone, Copy)]
pub enum Files<'a> {
    Today(&'a Project),
    At(&'a History, &'a Commit),
}

pub enum Verdict {
    /// By this file, in so many words.
    Defined(String),
    /// By a pattern or a dependency, or by a file that cannot be read.
    Possible,
    Undefined,
}

impl Files<'_> {
    /// Where the manifests would be that the command finds if it is run in `folder`, or in one above.
    pub fn manifests_above(command: &Command, folder: &str) -> Vec<String> {
        let own = command.folder.as_deref().unwrap_or("");
        let in_base =
            |base| command.manifest.file_names().iter().filter_map(move |it| join(base, &format!("{own}/{it}")));
        folders_up_from(folder).flat_map(in_base).collect()
    }

    pub fn all_manifests(self, command: &Command) -> Vec<String> {
        let named = |name: &&str| match self {
            Files::Today(project) => project.index().map(|index| index.files_named(name)).unwrap_or_default(),
            Files::At(history, commit) => {
                history.paths_ending(commit, name).into_iter().map(|(path, _)| path).collect()
            }
        };
        command.manifest.file_names().iter().flat_map(named).collect()
    }

    /// The file that defines the command, among a manifest and what it includes.
    pub fn definition(self, manifest: &str, command: &Command) -> Option<String> {
        // Most manifests need not be parsed.
        let text = &self.source(manifest)?.text;
        if !text.contains(&command.reference.path) && !text.contains("include") && !text.contains("import") {
            return None;
        }
        if let Verdict::Defined(file) = self.judge(manifest, command) { Some(file) } else { None }
    }

    pub fn judge(self, manifest: &str, command: &Command) -> Verdict {
        let (name, mut files, mut verdict) = (&command.reference.path, vec![manifest.to_owned()], Verdict::Undefined);
        for next in 0..MOST_INCLUDES {
            let Some(file) = files.get(next).cloned() else { return verdict };
            let Some(source) = self.source(&file) else { continue };
            let Some(defined) = command.manifest.parse(&source.text) else { return Verdict::Possible };
            if defined.find(name).is_some() {
                return Verdict::Defined(file);
            }
            if defined.may_define(name, command.may_be_program) {
                verdict = Verdict::Possible;
            }
            let base = if command.manifest.includes_from_first_file() { manifest } else { &file };
            for include in &defined.includes {
                let included = self.included(base.rsplit_once('/').map_or("", |(folder, _)| folder), include);
                if included.is_empty() && !include.contains(".env") {
                    verdict = Verdict::Possible;
                }
                let new: Vec<String> = included.into_iter().filter(|it| !files.contains(it)).collect();
                files.extend(new);
            }
        }
        Verdict::Possible
    }

    /// The files that `a.mk`, `mk/*.mk`, `$(wildcard mk/*.mk)` or `$(ROOT)/a.mk` stands for.
    fn included(self, folder: &str, include: &str) -> Vec<String> {
        let pattern = include.strip_prefix("$(wildcard ").and_then(|it| it.strip_suffix(')')).unwrap_or(include);
        let pattern = pattern.rsplit([')', '}']).next().unwrap_or(pattern);
        let Some(path) = join(folder, pattern) else { return Vec::new() };
        let (folder, name) = path.rsplit_once('/').unwrap_or(("", &path));
        let candidates = match name.split_once('*') {
            Some((start, end)) => {
                let names = self.names_in(folder).into_iter().filter(|it| it.starts_with(start) && it.ends_with(end));
                names.filter_map(|name| join(folder, &name)).collect()
            }
            None => vec![path.clone()],
        };
        candidates.into_iter().filter(|path| self.source(path).is_some()).collect()
    }

    fn source(self, path: &str) -> Option<Arc<Source>> {
        match self {
            Files::Today(project) => {
                let file = project.tree.file(&paths::join(&project.root, path))?;
                if project.contains(&file.real) { project.tree.read(&file).ok() } else { None }
            }
            Files::At(history, commit) => history.source(history.entry(commit, path)?),
        }
    }

    fn names_in(self, folder: &str) -> Vec<String> {
        match self {
            Files::Today(project) => project.tree.list(&paths::join(&project.root, folder)).to_vec(),
            Files::At(history, commit) => history.names_in(commit, folder),
        }
    }
}
