//! The patterns worth offering after what is typed, from the index.

use std::collections::BTreeMap;
use std::path::Path;

use super::item::{ItemKind, MOST_ITEMS, has_letters};
use crate::files::paths::{self, ending};
use crate::glob::{escape, leading_folders};
use crate::model::PatternSearch;
use crate::project::{Index, Project};

const MOST_EXTENSIONS: usize = 8;
/// The commonest extensions are taken from so many folders.
const FOLDERS_SAMPLED: usize = 2000;

pub struct PatternCandidate {
    pub pattern: String,
    pub kind: ItemKind,
    /// How many it matches.
    pub files: usize,
}

/// What may follow the folders that are typed so far.
struct Tail {
    glob: String,
    kind: ItemKind,
}

/// The folders, file types and files below the folders that are typed so far.
pub fn candidates(project: &Project, base: &Path, typed: &str) -> Option<Vec<PatternCandidate>> {
    let index = project.index()?;
    let typed = if typed.starts_with("./") {
        &typed[1..]
    } else {
        typed
    };
    let folders = leading_folders(typed);
    let typed_folder = paths::join(base, &folders.join("/"));
    let folder = index.find(&paths::below(&project.root, &typed_folder)?)?;
    let anchor = if typed.starts_with('/') { "/" } else { "" };
    let slashed: String = folders.iter().map(|name| format!("{name}/")).collect();
    let prefix = format!("{anchor}{}", escape(&slashed)?);
    let letters = typed
        .trim_start_matches('/')
        .splitn(folders.len() + 1, '/')
        .last()
        .unwrap_or("");

    let mut tails = Vec::new();
    if !folders.is_empty() {
        tails.push(Tail {
            glob: "**".to_owned(),
            kind: ItemKind::Folder,
        });
    }
    tails.extend(subfolders(index, folder));
    tails.extend(file_types(index, folder, letters));
    let file_names = index.folders[folder].files();
    let files = file_names.filter_map(escape).map(|glob| Tail {
        glob,
        kind: ItemKind::File,
    });
    // Single files would crowd the list until a letter narrows them.
    let most_files = if letters.is_empty() { 0 } else { usize::MAX };
    let matching = tails
        .into_iter()
        .chain(files.take(most_files))
        .filter(|tail| has_letters(&tail.glob, letters));

    let mut found = Vec::new();
    for Tail { glob, kind } in matching.take(MOST_ITEMS) {
        let candidate = counted(project, base, format!("{prefix}{glob}"), kind)?;
        // `src/**` also matches `pkg/src/`. Where that makes a difference, the exact one comes first.
        if prefix.is_empty()
            && kind != ItemKind::Pattern
            && let Some(exact) = counted(project, base, format!("/{glob}"), kind)
            && exact.files < candidate.files
        {
            found.push(exact);
        }
        if candidate.files > 0 {
            found.push(candidate);
        }
    }
    Some(found)
}

fn counted(
    project: &Project,
    base: &Path,
    pattern: String,
    kind: ItemKind,
) -> Option<PatternCandidate> {
    let files = PatternSearch::for_text(project, base, &pattern)?.count();
    Some(PatternCandidate {
        pattern,
        kind,
        files,
    })
}

/// Hidden ones last.
fn subfolders(index: &Index, folder: usize) -> Vec<Tail> {
    let mut names: Vec<&str> = index
        .children(folder)
        .map(|child| index.folders[child].name())
        .collect();
    names.sort_by_key(|name| name.starts_with('.'));
    let escaped = names.into_iter().filter_map(escape);
    escaped
        .map(|name| Tail {
            glob: format!("{name}/**"),
            kind: ItemKind::Folder,
        })
        .collect()
}

/// The commonest first.
fn file_types(index: &Index, folder: usize, letters: &str) -> Vec<Tail> {
    let subtree = index.subtree(folder);
    let step = subtree.len().div_ceil(FOLDERS_SAMPLED);
    let sampled_names = subtree
        .step_by(step)
        .flat_map(|id| index.folders[id].files());
    let mut counts = BTreeMap::<&str, usize>::new();
    for name in sampled_names.filter(|name| !name.starts_with('.')) {
        *counts.entry(ending(name)).or_default() += 1;
    }
    counts.retain(|extension, _| {
        !extension.is_empty() && extension.chars().all(char::is_alphanumeric)
    });
    let mut extensions: Vec<&str> = counts.keys().copied().collect();
    extensions.sort_by_key(|extension| std::cmp::Reverse(counts[extension]));

    let globs = extensions
        .iter()
        .map(|extension| format!("**/*.{extension}"));
    let matching = globs.filter(|glob| has_letters(glob, letters));
    matching
        .take(MOST_EXTENSIONS)
        .map(|glob| Tail {
            glob,
            kind: ItemKind::Pattern,
        })
        .collect()
}
