//! The paths that a command has just taken away. The disk no longer shows them, so its globs are matched against HEAD.

use rustc_hash::FxHashSet;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use globset::GlobBuilder;

use super::Project;
use crate::files::paths;
use crate::git::history::History;
use crate::git::objects::Commit;
use crate::syntax::shell::effects::{ShellEffects, Step};
use crate::syntax::shell::unescaped;

/// The paths that one word may stand for.
const MOST_EXPANDED: usize = 10_000;

pub struct RemovedPaths {
    /// With the commit that was checked out before the command.
    before: Option<(Arc<History>, Arc<Commit>)>,
    operands: BTreeMap<PathBuf, Operand>,
    /// In the order of the command.
    moves: Vec<(PathBuf, PathBuf)>,
}

struct Operand {
    /// The command would have failed without it.
    was_there: bool,
}

impl RemovedPaths {
    /// `starts` are the folders in which the command may have begun. `None` if it took nothing of the project's.
    pub fn by(
        effects: &ShellEffects,
        starts: &[PathBuf],
        project: &Project,
    ) -> Option<RemovedPaths> {
        let before = project.history().map(|history| {
            let commit = history.before_head(effects.commits);
            (history, commit)
        });
        let mut taken = RemovedPaths {
            before,
            operands: BTreeMap::new(),
            moves: Vec::new(),
        };
        for start in starts {
            effects
                .steps
                .iter()
                .for_each(|step| taken.add(project, start, step));
        }
        // `git rm` leaves a folder that has untracked files.
        taken.operands.retain(|path, _| {
            project.tree.file(path).is_none() && !project.is_absent_on_purpose(path)
        });
        if taken.operands.is_empty() {
            None
        } else {
            Some(taken)
        }
    }

    fn add(&mut self, project: &Project, start: &Path, step: &Step) {
        let locate = |glob: &str| project.environment.locate(start, &unescaped(glob));
        let destination = step
            .destination
            .as_deref()
            .and_then(locate)
            .map(|it| project.tree.real(&it));
        let expand = |glob: &String| {
            crate::syntax::frontmatter::paths::expand(glob, MOST_EXPANDED).unwrap_or_default()
        };
        for glob in step.sources.iter().flat_map(expand) {
            let Some(literal) = locate(&glob) else {
                continue;
            };
            let mut sources = self.matches(project, start, &glob);
            let was_there = sources.is_empty() && !step.is_forced && step.destination.is_none();
            if !glob.contains('*') {
                sources.push(project.tree.in_real_folder(&literal));
            }
            for source in sources
                .into_iter()
                .filter(|it| project.contains(it) && **it != *project.root)
            {
                if let Some(destination) = &destination {
                    let inside = destination.join(paths::name(&source));
                    let to = if project.tree.node(&inside).is_some() {
                        inside
                    } else {
                        destination.clone()
                    };
                    self.moves.push((source.clone(), to));
                }
                self.operands.insert(source, Operand { was_there });
            }
        }
    }

    /// The paths of the commit that a glob matches.
    fn matches(&self, project: &Project, start: &Path, glob: &str) -> Vec<PathBuf> {
        let Some((history, commit)) = &self.before else {
            return Vec::new();
        };
        expand_wildcards(project, start, glob, |folder| {
            let names = paths::below(&project.root, folder).map(|it| history.names_in(commit, &it));
            names.unwrap_or_default()
        })
    }

    /// The name of each file and folder that went, so that most references need not be looked up.
    pub fn names(&self, project: &Project) -> FxHashSet<String> {
        let mut names = FxHashSet::default();
        for operand in self.operands.keys() {
            names.insert(paths::name(operand).to_owned());
            if let Some((history, commit)) = &self.before
                && let Some(path) = paths::below(&project.root, operand)
                && let Some(folder) = history.entry(commit, &path).filter(|it| it.is_folder())
            {
                for file in history.files_below("", folder) {
                    names.extend(file.path.split('/').skip(1).map(str::to_owned));
                }
            }
        }
        names
    }

    /// If this path was there before the command and is not now: the operand that is it, or a folder above it.
    pub fn operand_of(&self, project: &Project, path: &Path) -> Option<&Path> {
        let (top, operand) = path
            .ancestors()
            .find_map(|above| self.operands.get_key_value(above))?;
        if project.tree.node(path).is_some() || project.is_absent_on_purpose(path) {
            return None;
        }
        let name = paths::below(&project.root, path)?;
        let was_committed = self
            .before
            .as_ref()
            .is_some_and(|(history, commit)| history.entry(commit, &name).is_some());
        let was_there = was_committed
            || (operand.was_there && top == path)
            || self.new_place(project, path).is_some();
        if was_there { Some(top.as_path()) } else { None }
    }

    pub fn new_place(&self, project: &Project, path: &Path) -> Option<PathBuf> {
        let mut place = path.to_path_buf();
        for (from, to) in &self.moves {
            if let Some(rest) = paths::below(from, &place) {
                place = paths::join(to, &rest);
            }
        }
        project.tree.node(&place).map(|_| place)
    }

    /// The only path that ended in these names before the command.
    pub fn ending_in(&self, project: &Project, tail: &str) -> Option<PathBuf> {
        let (history, commit) = self.before.as_ref()?;
        let [(path, _)] = history.paths_ending(commit, tail).try_into().ok()?;
        Some(paths::join(&project.root, &path))
    }

    /// Whether a file had this text in it at the last commit.
    pub fn was_written(&self, file: &str, text: &str) -> bool {
        let source = self
            .before
            .as_ref()
            .and_then(|(history, commit)| history.source(history.entry(commit, file)?));
        source.is_some_and(|source| source.text.contains(text))
    }
}

/// The paths that a shell makes of a glob, where `list` gives the names in a folder. None, if it has no wildcard.
pub fn expand_wildcards(
    project: &Project,
    start: &Path,
    glob: &str,
    list: impl Fn(&Path) -> Vec<String>,
) -> Vec<PathBuf> {
    let Some(wildcard) = glob.find(['*', '?', '[']) else {
        return Vec::new();
    };
    let (folder, rest) = glob.split_at(glob[..wildcard].rfind('/').map_or(0, |slash| slash + 1));
    let folder = project.environment.locate(start, &unescaped(folder));
    let mut found = Vec::from_iter(folder.map(|it| project.tree.real(&it)));
    for part in rest.split('/').filter(|part| !part.is_empty()) {
        let Ok(pattern) = GlobBuilder::new(part).backslash_escape(true).build() else {
            return Vec::new();
        };
        let matcher = pattern.compile_matcher();
        let is_match = |name: &String| {
            matcher.is_match(name) && (part.starts_with('.') || !name.starts_with('.'))
        };
        let children = |folder: PathBuf| {
            list(&folder)
                .into_iter()
                .filter(is_match)
                .map(move |name| folder.join(name))
        };
        found = found
            .into_iter()
            .flat_map(children)
            .take(MOST_EXPANDED)
            .collect();
    }
    found
}
