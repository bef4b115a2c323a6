//! Where the imports of a file lead.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::files::{Node, NodeKind};
use crate::model::{Loader, Model, Skip, Visit};
use crate::syntax::{Import, Size, Source};

#[derive(Clone)]
pub struct Target {
    pub import: Import,
    /// The path that is looked up and what is there, if anything is.
    pub found: Option<(PathBuf, Node)>,
}

impl Target {
    pub fn file(&self) -> Option<&Node> {
        self.found
            .as_ref()
            .map(|(_, node)| node)
            .filter(|node| node.kind == NodeKind::File)
    }
}

impl Loader {
    /// One target for each `@` that is read, in the order of the text. Of two readings, the one that finds a file counts.
    pub fn targets(&self, holder: &Path, source: &Source) -> Vec<Target> {
        let target = |import: &Import| Target {
            import: import.clone(),
            found: self.resolve(holder, &import.path),
        };
        let mut targets: Vec<Target> = source.markdown().imports.iter().rev().map(target).collect();
        targets.sort_by_key(|target| (target.import.span.start, target.file().is_none()));
        targets.dedup_by_key(|target| target.import.span.start);
        targets
    }
}

impl Model {
    /// The visits that one import makes.
    pub fn visits_by<'a>(
        &'a self,
        holder: &'a Path,
        target: &'a Target,
    ) -> impl Iterator<Item = &'a Visit> {
        let visits = target
            .found
            .iter()
            .flat_map(|(_, node)| self.visits_of(&node.real));
        visits.filter(move |it| {
            it.via
                .as_ref()
                .is_some_and(|(by, span)| *span == target.import.span && **by == *holder)
        })
    }

    /// What becomes of an import: the visit that loads its target, by this way or another, or why none does.
    pub fn import_outcome<'a>(
        &'a self,
        holder: &'a Path,
        target: &'a Target,
    ) -> Option<Result<&'a Visit, &'a Skip>> {
        let own = self
            .visits_by(holder, target)
            .min_by_key(|visit| !visit.loads())?;
        let elsewhere = || {
            self.loading(&own.real)
                .or_else(|| self.all_visits_of(&own.real).find(|visit| visit.loads()))
        };
        let reasons = || {
            self.visits_of(&own.real)
                .filter_map(|visit| visit.outcome.as_ref().err())
        };
        Some(match &own.outcome {
            Ok(_) => Ok(own),
            Err(Skip::Repeat) => elsewhere().ok_or_else(|| {
                reasons()
                    .find(|it| **it != Skip::Repeat)
                    .unwrap_or(&Skip::Repeat)
            }),
            Err(skip @ (Skip::TooDeep | Skip::SameText)) => elsewhere().ok_or(skip),
            Err(skip) => Err(skip),
        })
    }

    /// A loaded file with all that loads through it: how many files, and their size.
    pub fn with_imports(&self, visit: &Visit) -> (usize, Size) {
        let mut seen: FxHashSet<&Path> = [&*visit.real].into_iter().collect();
        let mut pending = vec![visit];
        let mut size = Size::default();
        while let Some(visit) = pending.pop() {
            size = size + visit.size();
            for import in visit
                .source()
                .iter()
                .flat_map(|source| &source.markdown().imports)
            {
                let target = self.loader.resolve(&visit.real, &import.path);
                let child = target.and_then(|(_, node)| {
                    self.visits_of(&node.real)
                        .find(|it| it.loads() && it.is_imported_by(&visit.real))
                });
                pending.extend(child.filter(|child| seen.insert(&child.real)));
            }
        }
        (seen.len(), size)
    }

    /// For each file from which imports lead to `real`, the next file on a shortest way there.
    pub fn ways_to(&self, real: &Path) -> FxHashMap<Arc<Path>, Arc<Path>> {
        let mut next = FxHashMap::default();
        let mut queue = std::collections::VecDeque::from([Arc::<Path>::from(real)]);
        while let Some(file) = queue.pop_front() {
            let followed = self
                .visits_of(&file)
                .filter(|visit| visit.loads() || visit.is_skipped(&Skip::Repeat));
            for (importer, _) in followed.filter_map(|visit| visit.via.as_ref()) {
                if let std::collections::hash_map::Entry::Vacant(entry) =
                    next.entry(importer.clone())
                {
                    entry.insert(file.clone());
                    queue.push_back(importer.clone());
                }
            }
        }
        next
    }
}
