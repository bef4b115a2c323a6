//! Which files of the index a set of patterns matches. The index narrows the folders before any name is looked at.

use std::ops::{ControlFlow, Range};
use std::path::{Path, PathBuf};

use super::When;
use crate::files::paths;
use crate::glob::wildcard::Segment;
use crate::glob::{Glob, MatchState, Matcher};
use crate::project::index::{Folder, IndexKey};
use crate::project::{Index, Project};
use crate::syntax::frontmatter::paths::Pattern;

/// Patterns with the folder that they are relative to, over the index.
pub struct PatternSearch<'a> {
    root: &'a Path,
    index: &'a Index,
    pub matcher: Matcher,
    /// The folder of the index at which the search starts, and the state there. `None` if it is not walked.
    pub(super) start: Option<(usize, MatchState)>,
    starts_above_root: bool,
    /// Names the search in the index's memory of answers.
    question: String,
}

impl<'a> PatternSearch<'a> {
    /// `None` while there is no index, and for a folder that the index leaves out.
    fn new(
        project: &'a Project,
        base: &Path,
        matcher: Matcher,
        patterns: &str,
    ) -> Option<PatternSearch<'a>> {
        let index = project.index()?;
        let start = match paths::below(&project.root, base) {
            Some(folder) => Some((index.find(&folder)?, matcher.state_in(""))),
            None => index
                .find("")
                .zip(paths::below(base, &project.root))
                .map(|(id, way)| (id, matcher.state_in(&way))),
        };
        let starts_above_root = !project.contains(base);
        let question = format!("{}\0{patterns}", base.display());
        Some(PatternSearch {
            root: &project.root,
            index,
            matcher,
            start,
            starts_above_root,
            question,
        })
    }

    pub fn for_patterns(
        project: &'a Project,
        base: &Path,
        patterns: &[Pattern],
    ) -> Option<PatternSearch<'a>> {
        let globs: Vec<&str> = patterns
            .iter()
            .flat_map(|pattern| &pattern.globs)
            .map(String::as_str)
            .collect();
        PatternSearch::new(project, base, Matcher::new(patterns), &globs.join("\0"))
    }

    /// What one pattern names, be it to add those files or to take them back.
    pub fn named_by(
        project: &'a Project,
        base: &Path,
        pattern: &Pattern,
    ) -> Option<PatternSearch<'a>> {
        PatternSearch::new(
            project,
            base,
            Matcher::named_by(pattern),
            &format!("\0{}", pattern.globs.join("\0")),
        )
    }

    pub fn for_text(project: &'a Project, base: &Path, pattern: &str) -> Option<PatternSearch<'a>> {
        PatternSearch::named_by(project, base, &Pattern::detached(pattern))
    }

    /// The files whose reading finds something delivered.
    pub fn for_delivery(project: &'a Project, when: &When) -> Option<PatternSearch<'a>> {
        match when {
            When::Launch => PatternSearch::for_text(project, &project.root, "*"),
            When::Nested(folder) => PatternSearch::for_text(project, folder, "*"),
            When::Pattern { base, globs } => PatternSearch::new(
                project,
                base,
                Matcher::from_globs(globs.iter().map(String::as_str)),
                &globs.join("\0"),
            ),
            When::Installed | When::OnUse => None,
        }
    }

    pub fn any(&self) -> bool {
        self.remembered("any", || usize::from(self.find(|_, _| true).is_some())) > 0
    }

    pub fn count(&self) -> usize {
        self.remembered("count", || {
            let mut count = 0;
            let _ = self.each_folder(|id, state| {
                count += self.index.folders[id]
                    .files()
                    .filter(|name| self.matcher.matches_file(state, name))
                    .count();
                ControlFlow::<()>::Continue(())
            });
            count
        })
    }

    /// Whether some file matches both. Only this search is walked, so it should be the narrower one.
    pub fn overlaps(&self, other: &PatternSearch<'_>) -> bool {
        let shared = || {
            self.each_folder(|id, state| {
                let Some(second) = other
                    .state_in(id)
                    .filter(|it| other.matcher.may_match_here(it))
                else {
                    return ControlFlow::Continue(());
                };
                let is_shared = |name| {
                    self.matcher.matches_file(state, name)
                        && other.matcher.matches_file(&second, name)
                };
                if self.index.folders[id].files().any(is_shared) {
                    ControlFlow::Break(())
                } else {
                    ControlFlow::Continue(())
                }
            })
        };
        self.remembered(&format!("overlaps\0{}", other.question), || {
            usize::from(shared().is_break())
        }) > 0
    }

    /// The state in one folder of the index, if the search reaches it.
    pub fn state_in(&self, id: usize) -> Option<MatchState> {
        let (start, state) = self
            .start
            .as_ref()
            .filter(|(start, _)| self.index.subtree(*start).contains(&id))?;
        let names = self.index.folders[id].path[self.index.folders[*start].path.len()..].split('/');
        Some(
            names
                .filter(|name| !name.is_empty())
                .fold(state.clone(), |state, name| {
                    self.matcher.enter(&state, name)
                }),
        )
    }

    /// The first files, folder by folder.
    pub fn first(&self, most: usize) -> Vec<PathBuf> {
        let mut found = Vec::new();
        self.find(|folder, name| {
            found.push(paths::join(self.root, &folder.path_of(name)));
            found.len() >= most
        });
        found
    }

    /// The first matching file that `accepts` takes.
    pub fn find(&self, mut accepts: impl FnMut(&Folder, &str) -> bool) -> Option<PathBuf> {
        let found = self.each_folder(|id, state| {
            let folder = &self.index.folders[id];
            let name = folder
                .files()
                .find(|name| self.matcher.matches_file(state, name) && accepts(folder, name));
            name.map_or(ControlFlow::Continue(()), |name| {
                ControlFlow::Break(folder.path_of(name))
            })
        });
        found
            .break_value()
            .map(|path| paths::join(self.root, &path))
    }

    /// Calls `visit` for each folder, in order, in which a file may match.
    pub fn each_folder<T>(
        &self,
        mut visit: impl FnMut(usize, &MatchState) -> ControlFlow<T>,
    ) -> ControlFlow<T> {
        let Some(start) = self.start.clone() else {
            return ControlFlow::Continue(());
        };
        let index = self.index;
        let (mut next, _) = start;
        // The folders entered so far, from the start downwards, each with its state. The start never leaves it.
        let mut open = vec![start];
        let mut to_enter = Vec::new();
        for stretch in self.stretches() {
            next = next.max(stretch.start);
            while next < stretch.end {
                open.truncate(open.partition_point(|(id, _)| index.subtree(*id).contains(&next)));
                let (deepest_open, _) = open[open.len() - 1];
                let upwards = std::iter::successors(Some(next), |&id| Some(index.parent(id)));
                to_enter.extend(upwards.take_while(|&id| id != deepest_open));
                for id in to_enter.drain(..).rev() {
                    let (_, above) = &open[open.len() - 1];
                    if above.is_dead() {
                        break;
                    }
                    let state = self.matcher.enter(above, index.folders[id].name());
                    open.push((id, state));
                }
                let (id, state) = &open[open.len() - 1];
                if self.matcher.may_match_here(state) {
                    visit(next, state)?;
                }
                next = if state.is_dead() {
                    index.subtree(*id).end
                } else {
                    next + 1
                };
            }
        }
        ControlFlow::Continue(())
    }

    /// Separate stretches of folders that hold every match, from the index alone.
    pub fn stretches(&self) -> Vec<Range<usize>> {
        let Some(whole) = self.start.as_ref().map(|(id, _)| self.index.subtree(*id)) else {
            return Vec::new();
        };
        let mut stretches = self.candidates(&whole);
        let mut done = whole.start;
        stretches.retain_mut(|stretch| {
            *stretch = stretch.start.max(done)..stretch.end.min(whole.end);
            done = done.max(stretch.end);
            stretch.start < stretch.end
        });
        stretches
    }

    /// Stretches of folders, sorted by start, that hold every match. They can overlap, and leave `whole`.
    fn candidates(&self, whole: &Range<usize>) -> Vec<Range<usize>> {
        // Names above the root are not in the index, and a small subtree is quicker to walk than to narrow.
        if whole.len() < 8 || self.starts_above_root {
            return vec![whole.clone()];
        }
        let mut stretches = Vec::new();
        for glob in self.matcher.globs.iter().filter(|glob| !glob.is_negation) {
            let Some(keys) = self.narrowest_keys(glob) else {
                return vec![whole.clone()];
            };
            keys.into_iter()
                .for_each(|key| stretches.extend(self.index.lookup(key)));
        }
        stretches.sort_by_key(|stretch| stretch.start);
        stretches
    }

    /// Of the sets of keys that cover a glob, the one with the fewest folders.
    fn narrowest_keys<'g>(&self, glob: &'g Glob) -> Option<Vec<IndexKey<'g>>> {
        let mut narrowest = None;
        let mut fewest = usize::MAX;
        for keys in keys(glob) {
            // Counting stops as soon as these keys cannot be the narrowest.
            let add = |sum: usize, stretch: Range<usize>| {
                Some(sum + stretch.len()).filter(|&sum| sum < fewest)
            };
            if let Some(folders) = keys
                .iter()
                .try_fold(0, |sum, &key| self.index.lookup(key).try_fold(sum, add))
            {
                (narrowest, fewest) = (Some(keys), folders);
            }
        }
        narrowest
    }

    fn remembered(&self, what: &str, compute: impl FnOnce() -> usize) -> usize {
        let question = format!("{what}\0{}", self.question);
        if let Some(answer) = self.index.answers.get(&question) {
            return *answer;
        }
        let answer = compute();
        self.index.answers.insert(question, answer);
        answer
    }
}

/// Sets of keys, each of which covers all that the glob matches.
fn keys(glob: &Glob) -> Vec<Vec<IndexKey<'_>>> {
    let last = glob.segments.len() - 1;
    let segments = glob
        .segments
        .iter()
        .enumerate()
        .filter_map(|(at, segment)| Some((at == last, segment.as_ref()?)));
    let keys = segments.filter_map(|(is_last, segment)| match segment {
        Segment::Literal(name) if is_last => Some(vec![
            IndexKey::Folder(name),
            IndexKey::Ending(paths::ending(name)),
        ]),
        Segment::Literal(name) => Some(vec![IndexKey::Folder(name)]),
        _ if is_last && segment.suffix().contains('.') => {
            Some(vec![IndexKey::Ending(paths::ending(segment.suffix()))])
        }
        _ => None,
    });
    keys.collect()
}
