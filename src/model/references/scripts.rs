//! Whether a script or a target can be run, from the manifests of today or of a commit. Paths are from the root.

use std::path::Path;
use std::sync::Arc;

use crate::files::paths;
use crate::git::history::History;
use crate::git::objects::Commit;
use crate::model::Document;
use crate::project::Project;
use crate::syntax::manifests::Manifest;
use crate::syntax::references::names::commands::Packages;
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
        let within = command.within.as_deref().unwrap_or("");
        let folders = project
            .upwards(folder)
            .map(|base| paths::join(base, within));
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
            let Some(defined) = call.manifest.definitions(&source) else {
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
    let mut near = pinned(document, command);
    if command
        .call()
        .is_some_and(|call| call.packages == Packages::Unpicked)
    {
        near.extend(Manifests::above(
            document.project,
            command,
            document.folder(),
        ));
    }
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

/// The manifests of the package or the folder that the command names. None if it names none that is there, and may
/// then be run anywhere.
pub fn pinned(document: &Document<'_>, command: &Reference) -> Vec<String> {
    let today = Manifests::Today(document.project);
    let (Some(call), Some(within)) = (command.call(), &command.within) else {
        return Vec::new();
    };
    let in_folder = || {
        let mut all = Manifests::above(document.project, command, document.folder()).into_iter();
        Vec::from_iter(all.find(|it| today.source(it).is_some()))
    };
    let has_name = |manifest: &String| {
        let name = today
            .source(manifest)
            .and_then(|it| call.manifest.definitions(&it)?.package.clone());
        name.is_some_and(|it| {
            it == *within || it.rsplit_once('/').is_some_and(|(_, it)| it == within)
        })
    };
    match call.packages {
        Packages::Unpicked => in_folder(),
        Packages::One => today
            .all(command)
            .into_iter()
            .filter(has_name)
            .chain(in_folder())
            .collect(),
        Packages::Several => Vec::new(),
    }
}

/// Whether its runner may find it today.
pub fn may_run(document: &Document<'_>, command: &Reference) -> bool {
    let project = document.project;
    let today = Manifests::Today(project);
    let runs_in = |manifest: &String| today.may_run(manifest, command);
    let pinned = pinned(document, command);
    if pinned.is_empty() {
        let is_own = |it: &&String| !project.is_sample(&paths::join(&project.root, it));
        return Manifests::above(project, command, document.folder())
            .iter()
            .any(runs_in)
            || !definitions(document, command).is_empty()
            || today.all(command).iter().filter(is_own).any(runs_in);
    }
    pinned
        .iter()
        .any(|it| runs_in(it) || is_inherited(project, it, command))
}

/// A program may be installed further up, and `set fallback` has `just` look there.
fn is_inherited(project: &Project, manifest: &str, command: &Reference) -> bool {
    let today = Manifests::Today(project);
    let Some(call) = command.call() else {
        return false;
    };
    let from_there = Reference {
        within: None,
        ..command.clone()
    };
    let above = Manifests::above(
        project,
        &from_there,
        paths::parent(&paths::join(&project.root, manifest)),
    );
    if call.manifest == Manifest::Justfile {
        let falls_back = today
            .source(manifest)
            .is_some_and(|it| it.text.contains("set fallback"));
        return falls_back && above.iter().any(|it| today.may_run(it, command));
    }
    let installs = |it: &String| {
        today.source(it).is_some_and(|it| {
            call.manifest
                .definitions(&it)
                .is_some_and(|it| it.installs(&command.path))
        })
    };
    call.may_be_program && above.iter().any(installs)
}
