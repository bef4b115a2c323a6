//! Which files an instruction file or a pattern applies to: one answer for `matches`, the lens, hints and hovers.

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::loader::document::Document;
use crate::loader::kind::DocumentKind;
use crate::loader::matching::Search;
use crate::syntax::paths::{Paths, Pattern};

/// The files whose reading finds a document loaded.
pub struct Coverage<'a> {
    /// It loads at launch, whatever Claude reads.
    pub is_always: bool,
    /// One for each way in which it loads.
    searches: Vec<Search<'a>>,
    union: OnceCell<BTreeSet<PathBuf>>,
}

impl<'a> Coverage<'a> {
    /// `None` for a kind of document that gives no instructions.
    pub fn of(document: &Document<'a>) -> Option<Coverage<'a>> {
        match document.kind {
            DocumentKind::Skill => Some(Coverage::of_skill(document)),
            DocumentKind::Instructions
            | DocumentKind::ImportedProse
            | DocumentKind::ImportedCode
            | DocumentKind::MemoryIndex => Some(Coverage::of_visits(document)),
            _ => None,
        }
    }

    /// Of a rule that does not load yet. `None` if it has no scope, or there is no index.
    pub fn intended(document: &Document<'a>) -> Option<Coverage<'a>> {
        let (paths, base) = document.intended_paths().filter(|(paths, _)| paths.is_scope())?;
        Some(Coverage::new(false, [Search::for_patterns(document.project, &base, &paths.patterns)?]))
    }

    fn new(is_always: bool, searches: impl IntoIterator<Item = Search<'a>>) -> Coverage<'a> {
        Coverage { is_always, searches: searches.into_iter().collect(), union: OnceCell::new() }
    }

    fn of_visits(document: &Document<'a>) -> Coverage<'a> {
        let loading = || document.model.visits_of(&document.real).filter(|visit| visit.loads());
        let is_always = loading().any(|visit| visit.loads_at_launch());
        Coverage::new(is_always, loading().filter_map(|visit| Search::for_visit(document.project, visit)))
    }

    /// A skill's `paths` count only when Claude Code starts in its folder [skills-paths].
    fn of_skill(document: &Document<'a>) -> Coverage<'a> {
        let Some(base) = document.base() else { return Coverage::new(false, None) };
        let is_at_root = *base == *document.project.root;
        if is_at_root
            && let Some((paths, _)) = document.paths()
            && paths.is_scope()
        {
            return Coverage::new(false, Search::for_patterns(document.project, &base, &paths.patterns));
        }
        Coverage::new(is_at_root, Search::for_text(document.project, &base, "*"))
    }

    /// Whether it applies to only some files, and the index can tell which.
    pub fn is_partial(&self) -> bool {
        !self.is_always && !self.searches.is_empty()
    }

    pub fn count(&self) -> usize {
        match self.searches.as_slice() {
            [only] => only.count(),
            _ => self.union().len(),
        }
    }

    pub fn first(&self, most: usize) -> Vec<PathBuf> {
        match self.searches.as_slice() {
            [only] => only.first(most),
            _ => self.union().iter().take(most).cloned().collect(),
        }
    }

    fn union(&self) -> &BTreeSet<PathBuf> {
        self.union.get_or_init(|| self.searches.iter().flat_map(|search| search.first(usize::MAX)).collect())
    }
}

/// How many files a pattern matches or, if it is a negation, really takes back.
pub fn count_for_pattern(document: &Document<'_>, all: &Paths, index: usize, base: &Path) -> Option<usize> {
    let pattern = &all.patterns[index];
    if !pattern.is_negation() {
        return Some(Search::named_by(document.project, base, pattern)?.count());
    }
    let matched = |patterns: &[Pattern]| Some(Search::for_patterns(document.project, base, patterns)?.count());
    let before = matched(&all.patterns[..index])?;
    let after = matched(&all.patterns[..=index])?;
    Some(before.saturating_sub(after))
}
