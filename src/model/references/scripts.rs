//! Whether a script or a target can be run, from the manifests of today or of a commit. Paths are from the root.

use std::path::Path;
use std::sync::Arc;

use crate::files::paths;
use crate::git::history::History;
use crate::git::objects::Commit;
use crate::model::Document;
use crate::project::Project;
use crate::syntax::references::names::join;
use crate::syntax::{Reference, Source};
use crate::text::Span;

/// Of a manifest and the files that it includes, so many are read.
const MOST_INCLUDES: usize = 100;

#[derive(Clone, Copy)]
pub enum Manifests<'a> {
    Today(&'a Project),
    At(&'a History, &'a Commit),
}

enum ScriptVerdict {
    /// At this place, in so many words.
    Defined(String, Span),
    /// By a pattern or a dependency, or by a file that cannot be read.
    Possible,
    Undefined,
}

impl Manifests<'_> {
    /// Where the manifests would be that a command finds if it is run in `folder`, or in one above.
    pub fn above(project: &Project, command: &Reference, folder: &Path) -> Vec<String> {
        let folders = project
            .upwards(folder)
            .map(|base| paths::join(base, command.within.as_deref().unwrap_or("")));
        let files = folders.flat_map(|folder| {
            file_names(command)
                .iter()
                .map(move |name| folder.join(name))
        });
        files
            .filter_map(|file| Some(paths::below(&project.root, &file)?.into_owned()))
            .collect()
    }

    pub fn all(self, command: &Reference) -> Vec<String> {
        let named = |name: &&str| match self {
            Manifests::Today(project) => project
                .index()
                .map(|index| index.files_named(name))
                .unwrap_or_default(),
            Manifests::At(history, commit) => history
                .paths_ending(commit, name)
                .into_iter()
                .map(|(path, _)| path)
                .collect(),
        };
        file_names(command).iter().flat_map(named).collect()
    }

    /// The file that defines the command, among a manifest and what it includes.
    pub fn definition(self, manifest: &str, command: &Reference) -> Option<(String, Span)> {
        // Most manifests need not be parsed.
        let text = &self.source(manifest)?.text;
        if !text.contains(&command.path) && !text.contains("include") && !text.contains("import") {
            return None;
        }
        if let ScriptVerdict::Defined(file, span) = self.judge(manifest, command) {
            Some((file, span))
        } else {
            None
        }
    }

    pub fn may_run(self, manifest: &str, command: &Reference) -> bool {
        !matches!(self.judge(manifest, command), ScriptVerdict::Undefined)
    }

    fn judge(self, manifest: &str, command: &Reference) -> ScriptVerdict {
        let Some(call) = command.call() else {
            return ScriptVerdict::Possible;
        };
        let name = &command.path;
        let mut files = vec![manifest.to_owned()];
        let mut verdict = ScriptVerdict::Undefined;
        for next in 0..MOST_INCLUDES {
            let Some(file) = files.get(next).cloned() else {
                return verdict;
            };
            let Some(source) = self.source(&file) else {
                continue;
            };
            let Some(defined) = call.manifest.parse(&source.text) else {
                return ScriptVerdict::Possible;
            };
            if let Some(span) = defined.find(name) {
                return ScriptVerdict::Defined(file, span.clone());
            }
            if defined.may_define(name, call.may_be_program) {
                verdict = ScriptVerdict::Possible;
            }
            let base = if call.manifest.includes_from_first_file() {
                manifest
            } else {
                &file
            };
            for include in &defined.includes {
                let included = self.included(
                    base.rsplit_once('/').map_or("", |(folder, _)| folder),
                    include,
                );
                if included.is_empty() && !include.contains(".env") {
                    verdict = ScriptVerdict::Possible;
                }
                let new: Vec<String> = included
                    .into_iter()
                    .filter(|it| !files.contains(it))
                    .collect();
                files.extend(new);
            }
        }
        ScriptVerdict::Possible
    }

    /// The files that `a.mk`, `mk/*.mk`, `$(wildcard mk/*.mk)` or `$(ROOT)/a.mk` stands for.
    fn included(self, folder: &str, include: &str) -> Vec<String> {
        let pattern = include
            .strip_prefix("$(wildcard ")
            .and_then(|it| it.strip_suffix(')'))
            .unwrap_or(include);
        let pattern = pattern.rsplit([')', '}']).next().unwrap_or(pattern);
        let Some(path) = join(folder, pattern) else {
            return Vec::new();
        };
        let (folder, name) = path.rsplit_once('/').unwrap_or(("", &path));
        let candidates = match name.split_once('*') {
            Some((start, end)) => {
                let names = self
                    .names_in(folder)
                    .into_iter()
                    .filter(|it| it.starts_with(start) && it.ends_with(end));
                names.filter_map(|name| join(folder, &name)).collect()
            }
            None => vec![path.clone()],
        };
        candidates
            .into_iter()
            .filter(|path| self.source(path).is_some())
            .collect()
    }

    fn source(self, path: &str) -> Option<Arc<Source>> {
        match self {
            Manifests::Today(project) => {
                let file = project.tree.file(&paths::join(&project.root, path))?;
                if project.contains(&file.real) {
                    project.tree.read(&file).ok()
                } else {
                    None
                }
            }
            Manifests::At(history, commit) => history.source(history.entry(commit, path)?),
        }
    }

    fn names_in(self, folder: &str) -> Vec<String> {
        match self {
            Manifests::Today(project) => project
                .tree
                .list(&paths::join(&project.root, folder))
                .to_vec(),
            Manifests::At(history, commit) => history.names_in(commit, folder),
        }
    }
}

fn file_names(command: &Reference) -> &'static [&'static str] {
    command
        .call()
        .map_or(&[], |call| call.manifest.file_names())
}

/// In the nearest manifest that has it, else in any. The latter needs the index.
pub fn definitions(document: &Document<'_>, command: &Reference) -> Vec<(String, Span)> {
    let today = Manifests::Today(document.project);
    let mut near = Manifests::above(document.project, command, document.folder());
    near.retain(|_| command.call().is_some_and(|call| !call.picks_packages));
    if let Some(nearest) = near
        .iter()
        .find_map(|manifest| today.definition(manifest, command))
    {
        return vec![nearest];
    }
    let mut found: Vec<_> = today
        .all(command)
        .iter()
        .filter_map(|manifest| today.definition(manifest, command))
        .collect();
    found.sort_by(|one, other| one.0.cmp(&other.0));
    found.dedup();
    found
}
