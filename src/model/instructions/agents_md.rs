//! `AGENTS.md`, which Claude Code adds in a traversal of its own after the rest [agents-md-*].

use std::cell::LazyCell;
use std::hash::BuildHasher;
use std::path::Path;
use std::sync::Arc;

use rustc_hash::{FxBuildHasher, FxHashSet};

use super::settings::InstructionFiles;
use super::traversal::Traversal;
use crate::model::{EntryPoint, Loader, Scope, Skip, Visit};
use crate::release::{AGENTS_MD, CLAUDE_MD, LOCAL_MD};

#[derive(Clone, Default)]
pub struct Agents {
    /// Why no `AGENTS.md` loads in this session.
    off: Option<Skip>,
    /// Hashes of the text of each project file that has loaded at launch.
    texts: FxHashSet<u64>,
}

impl Agents {
    /// Puts each folder's `AGENTS.md` after its other files, which end at `ends`.
    pub fn join_launch(
        loader: &Loader,
        visits: &mut Vec<Visit>,
        added_folders_start: usize,
        ends: &[(&Arc<Path>, usize)],
    ) -> Agents {
        let off = match loader.settings.instruction_files {
            InstructionFiles::Either => shadow(
                visits[..added_folders_start]
                    .iter()
                    .filter(|it| it.entry == EntryPoint::ClaudeMd),
            )
            .or_else(|| {
                shadow(&claude_files_again(
                    loader,
                    ends.iter().map(|(folder, _)| *folder),
                    false,
                ))
            }),
            InstructionFiles::Both => None,
            InstructionFiles::ClaudeMd | InstructionFiles::ManagedOnly => Some(Skip::TurnedOff),
        };
        let mut agents = Agents {
            off,
            texts: FxHashSet::default(),
        };
        agents.remember(visits);
        let mut traversal = Traversal::new(loader);
        let mut added = 0;
        for (folder, end) in ends {
            agents.folder(loader, &mut traversal, folder, None, agents.off.clone());
            for visit in traversal.visits.iter_mut().filter(|visit| visit.loads()) {
                if visits.iter().any(|earlier| {
                    earlier.loads_at_launch() && earlier.reported_path() == &visit.path
                }) {
                    visit.outcome = Err(Skip::Repeat);
                }
            }
            let count = traversal.visits.len();
            visits.splice(end + added..end + added, traversal.visits.drain(..));
            added += count;
        }
        agents.remember(visits);
        agents
    }

    /// Whether what loads can depend on the whole text of a file.
    pub fn compares_text(&self) -> bool {
        self.off.is_none()
    }

    /// Adds the `AGENTS.md` of each nested folder after all else that a read brings.
    pub fn join_read(&self, loader: &Loader, visits: &mut Vec<Visit>, nested: &[Arc<Path>]) {
        let mut traversal = Traversal::new(loader);
        let claude_files = LazyCell::new(|| claude_files_again(loader, nested, true));
        let can_be_shadowed =
            self.off.is_none() && loader.settings.instruction_files == InstructionFiles::Either;
        for folder in nested {
            let start = traversal.visits.len();
            self.folder(
                loader,
                &mut traversal,
                folder,
                Some(folder),
                self.off.clone(),
            );
            // One that a `CLAUDE.md` beside it turns off is still read, and uses up its imports [agents-md-on-read].
            if can_be_shadowed
                && traversal.visits.len() > start
                && let Some(skip) = shadow(
                    claude_files
                        .iter()
                        .filter(|visit| visit.folder.as_ref() == Some(folder)),
                )
            {
                let entries = traversal
                    .visits
                    .split_off(start)
                    .into_iter()
                    .filter(|visit| visit.via.is_none());
                traversal.visits.extend(entries.map(|visit| Visit {
                    outcome: Err(skip.clone()),
                    ..visit
                }));
            }
        }
        if traversal.visits.iter().any(Visit::loads) {
            let texts: FxHashSet<u64> = claude_files.iter().filter_map(text_hash).collect();
            let repeated = traversal
                .visits
                .iter_mut()
                .filter(|visit| text_hash(visit).is_some_and(|text| texts.contains(&text)));
            repeated.for_each(|visit| visit.outcome = Err(Skip::SameText));
        }
        visits.append(&mut traversal.visits);
    }

    fn folder(
        &self,
        loader: &Loader,
        traversal: &mut Traversal<'_>,
        folder: &Path,
        nested: Option<&Arc<Path>>,
        off: Option<Skip>,
    ) {
        let chain = loader.chain(Scope::Project, EntryPoint::AgentsMd, nested);
        let start = traversal.visits.len();
        for path in [folder]
            .into_iter()
            .chain(loader.dot_claude(folder).as_deref())
            .map(|it| it.join(AGENTS_MD))
        {
            match &off {
                Some(skip) => traversal.skip(&path, &chain, skip.clone()),
                None => traversal.file(&path, &chain),
            }
        }
        for visit in &mut traversal.visits[start..] {
            if text_hash(visit).is_some_and(|text| self.texts.contains(&text)) {
                visit.outcome = Err(Skip::SameText);
            }
        }
    }

    fn remember(&mut self, visits: &[Visit]) {
        if self.off.is_none() {
            self.texts.extend(
                visits
                    .iter()
                    .filter(|it| it.loads_at_launch() && it.is_of_project())
                    .filter_map(text_hash),
            );
        }
    }
}

/// To decide on an `AGENTS.md`, these are read a second time, in the way that it is. So one counts though something else
/// has imported it first [agents-md-shadowed-by-import], and so does an approved external import that has not loaded
/// [agents-md-external-same-text].
fn claude_files_again<'a>(
    loader: &Loader,
    folders: impl IntoIterator<Item = &'a Arc<Path>>,
    are_nested: bool,
) -> Vec<Visit> {
    let mut traversal = Traversal::new(loader);
    let users_folder = loader
        .project
        .environment
        .personal
        .as_ref()
        .map(|it| it.config_folder.as_path());
    for folder in folders {
        let chain = |scope| loader.chain(scope, EntryPoint::AgentsMd, are_nested.then_some(folder));
        traversal.file(&folder.join(CLAUDE_MD), &chain(Scope::Project));
        // The user's own is none of them, though it stands above most projects [agents-md-below-home].
        if let Some(dot_claude) = loader
            .dot_claude(folder)
            .filter(|it| users_folder != Some(it))
        {
            traversal.file(&dot_claude.join(CLAUDE_MD), &chain(Scope::Project));
        }
        traversal.file(&folder.join(LOCAL_MD), &chain(Scope::Local));
    }
    traversal.visits
}

/// The first of these `CLAUDE.md` files that loads. One that is empty or excluded turns nothing off.
fn shadow<'a>(visits: impl IntoIterator<Item = &'a Visit>) -> Option<Skip> {
    let entries = visits
        .into_iter()
        .filter(|it| it.via.is_none() && it.is_of_project() && it.loads());
    Some(Skip::Shadowed(
        entries
            .min_by_key(|visit| visit.scope == Scope::Local)?
            .path
            .clone(),
    ))
}

fn text_hash(visit: &Visit) -> Option<u64> {
    visit
        .source()
        .map(|source| FxBuildHasher.hash_one(source.markdown().content.text(&source.text)))
}
