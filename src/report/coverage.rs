//! Which files an instruction file or a pattern applies to: one answer for `matches`, the lens, hints and hovers.

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::model::{Delivery, Document, DocumentKind, PatternSearch, When};
use crate::project::Project;
use crate::syntax::frontmatter::paths::{Paths, Pattern};

/// The files whose reading finds a document loaded.
pub struct Coverage<'a> {
    /// It loads at launch, whatever Claude reads.
    pub is_always: bool,
    /// One for each way in which it loads.
    searches: Vec<PatternSearch<'a>>,
    union: OnceCell<BTreeSet<PathBuf>>,
}

impl<'a> Coverage<'a> {
    /// `None` for a kind of document that gives no instructions.
    pub fn of(document: &Document<'a>) -> Option<Coverage<'a>> {
        if !document.kind.has_imports()
            && ![DocumentKind::Skill, DocumentKind::MemoryIndex].contains(&document.kind)
        {
            return None;
        }
        Some(Coverage::of_deliveries(
            document.project,
            &document.model.deliveries(&document.real),
        ))
    }

    /// Text that loads counts before a line in a listing.
    pub fn of_deliveries(project: &'a Project, deliveries: &[Delivery<'_>]) -> Coverage<'a> {
        let times = || {
            deliveries
                .iter()
                .filter(|it| it.visit().is_some() == deliveries[0].visit().is_some())
                .map(|it| &it.when)
        };
        Coverage::new(
            times().any(|when| *when == When::Launch),
            times().filter_map(|when| PatternSearch::for_delivery(project, when)),
        )
    }

    /// Of a rule that does not load yet. `None` if it has no scope, or there is no index.
    pub fn intended(document: &Document<'a>) -> Option<Coverage<'a>> {
        let (paths, base) = document
            .intended_paths()
            .filter(|(paths, _)| paths.is_scope())?;
        Some(Coverage::new(
            false,
            [PatternSearch::for_patterns(
                document.project,
                &base,
                &paths.patterns,
            )?],
        ))
    }

    fn new(is_always: bool, searches: impl IntoIterator<Item = PatternSearch<'a>>) -> Coverage<'a> {
        Coverage {
            is_always,
            searches: searches.into_iter().collect(),
            union: OnceCell::new(),
        }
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
        self.union.get_or_init(|| {
            self.searches
                .iter()
                .flat_map(|search| search.first(usize::MAX))
                .collect()
        })
    }
}

/// How many files a pattern matches or, if it is a negation, really takes back.
pub fn count_for_pattern(
    document: &Document<'_>,
    all: &Paths,
    index: usize,
    base: &Path,
) -> Option<usize> {
    let pattern = &all.patterns[index];
    if !pattern.is_negation() {
        return Some(PatternSearch::named_by(document.project, base, pattern)?.count());
    }
    let matched = |patterns: &[Pattern]| {
        Some(PatternSearch::for_patterns(document.project, base, patterns)?.count())
    };
    let before = matched(&all.patterns[..index])?;
    let after = matched(&all.patterns[..=index])?;
    Some(before.saturating_sub(after))
}
