//! What moving a section saves, and for how many files it will load.

use std::path::Path;

use rustc_hash::FxHashSet;

use super::section::Section;
use crate::files::paths;
use crate::model::{PatternSearch, Visit};
use crate::project::Project;
use crate::release::AGENTS_MD;
use crate::text::wording::{self, count};

/// `41 of 1,204 files; ~1.9k fewer tokens at launch`.
pub fn notes(section: &Section<'_>, files: Option<usize>, saved: usize) -> String {
    let mut notes = vec![share_and_saving(section.document.project, files, saved)];
    if paths::name(&section.document.real) == AGENTS_MD {
        notes.push("other agents lose it".to_owned());
    }
    notes.join("; ")
}

pub fn share_and_saving(project: &Project, files: Option<usize>, saved: usize) -> String {
    let saving = match saved {
        0 => "saves no tokens at launch".to_owned(),
        _ => wording::tokens(saved).replace(" token", " fewer token") + " at launch",
    };
    match files.zip(files_in(project, &project.root)) {
        Some((files, all)) => format!(
            "{} of {}; {saving}",
            wording::grouped(files),
            count(all, "file")
        ),
        None => saving,
    }
}

/// What the section's own text costs at launch.
pub fn launch_tokens(section: &Section<'_>) -> usize {
    if section.document.visit.is_some_and(Visit::loads_at_launch) {
        section.size().tokens
    } else {
        0
    }
}

/// Of the files that load at launch only through the section's imports.
pub fn imported_tokens(section: &Section<'_>) -> usize {
    let model = section.document.model;
    let holder = &section.document.real;
    let mut carried = FxHashSet::<&Path>::default();
    let mut tokens = 0;
    for visit in model.launch().iter().filter(|visit| visit.loads()) {
        let goes_along = |visit: &Visit| match &visit.via {
            Some((importer, import)) if importer == holder => {
                section.extent().contains(&import.start)
            }
            Some((importer, _)) => carried.contains(&**importer),
            None => false,
        };
        if model
            .visits_of(&visit.real)
            .filter(|it| it.folder.is_none())
            .all(goes_along)
        {
            carried.insert(&visit.real);
            tokens += visit.size().tokens;
        }
    }
    tokens
}

pub fn files_in(project: &Project, folder: &Path) -> Option<usize> {
    Some(PatternSearch::for_text(project, folder, "*")?.count())
}
