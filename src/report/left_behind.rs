//! The instructions that still name what a command has just taken away. The command is the proof, so a file or a line
//! that was never committed counts too.

use rustc_hash::FxHashSet;

use std::path::{Path, PathBuf};

use crate::checks::imports::unresolved_import;
use crate::checks::prose::{broken_link, removed_path};
use crate::checks::rules::{unmatched, unmatched_pattern};
use crate::checks::settings::missing_hook_script;
use crate::checks::{self, kinds};
use crate::files::paths;
use crate::intent::sentence::{self, Sentence};
use crate::intent::{past, records};
use crate::model::{Document, Model};
use crate::project::removed::RemovedPaths;
use crate::syntax::{Reference, Role, suppressions};
use crate::text::lines::LineIndex;

/// The mentions, in one file, of one file or folder that the command named.
pub struct LeftBehind {
    pub file: PathBuf,
    /// From one, in order. There is at least one.
    pub lines: Vec<usize>,
    pub old: PathBuf,
    pub new: Option<PathBuf>,
}

struct StaleMention {
    offset: usize,
    /// What it may stand for, the likeliest first.
    readings: Vec<PathBuf>,
    /// The check that reports this form. Whatever silences that one silences this.
    code: &'static str,
}

pub fn find(model: &Model, taken: &RemovedPaths) -> Vec<LeftBehind> {
    let names = taken.names(model.project());
    let files = model.document_paths();
    let documents = files
        .iter()
        .filter(|file| !model.is_foreign(file))
        .filter_map(|file| Document::open(model, file));
    documents
        .filter(past::describes_the_present)
        .flat_map(|document| in_document(&document, taken, &names))
        .collect()
}

fn in_document(
    document: &Document<'_>,
    taken: &RemovedPaths,
    names: &FxHashSet<String>,
) -> Vec<LeftBehind> {
    let project = document.project;
    let may_be_gone = |it: &&Reference| it.path.split('/').any(|name| names.contains(name));
    let missing = document
        .all_references()
        .filter(may_be_gone)
        .filter(|it| document.resolver().find_nearby(it).is_none());
    let mut mentions: Vec<StaleMention> = missing
        .take(past::MOST_MISSING)
        .filter_map(|it| mention(document, it, taken))
        .collect();
    mentions.extend(patterns(document));
    if mentions.is_empty() {
        return Vec::new();
    }
    mentions.sort_by_key(|mention| mention.offset);
    let index = LineIndex::new(document.text());
    let is_allowed = document
        .markdown()
        .map(|markdown| suppressions::lookup(document.text(), markdown));
    let mut found: Vec<(&Path, LeftBehind)> = Vec::new();
    for StaleMention {
        offset,
        readings,
        code,
    } in mentions
    {
        let Some((operand, old)) = readings
            .into_iter()
            .find_map(|it| Some((taken.operand_of(project, &it)?, it)))
        else {
            continue;
        };
        let new = taken.new_place(project, &old);
        let is_silenced = !checks::is_enabled(project, document.path, code)
            || is_allowed.as_ref().is_some_and(|it| it(code, offset));
        if is_silenced
            || (code == removed_path::CHECK.code
                && is_about_the_past(document, taken, offset, &new))
        {
            continue;
        }
        let (line, _) = index.line_and_column(offset);
        match found.iter_mut().find(|(other, _)| *other == operand) {
            Some((_, group)) if group.lines.last() == Some(&line) => {}
            Some((_, group)) => {
                group.lines.push(line);
                if group.old != old {
                    (group.old, group.new) =
                        (operand.to_path_buf(), taken.new_place(project, operand));
                }
            }
            None => found.push((
                operand,
                LeftBehind {
                    file: document.path.to_path_buf(),
                    lines: vec![line],
                    old,
                    new,
                },
            )),
        }
    }
    found.into_iter().map(|(_, group)| group).collect()
}

fn mention(
    document: &Document<'_>,
    reference: &Reference,
    taken: &RemovedPaths,
) -> Option<StaleMention> {
    let project = document.project;
    let mut readings: Vec<PathBuf> = document.resolver().readings(reference).collect();
    let check = match reference.role {
        Role::Loads | Role::Attaches => &unresolved_import::CHECK,
        Role::Runs => &missing_hook_script::CHECK,
        Role::Links | Role::Cites => &broken_link::CHECK,
        Role::Names if document.is_any_of(kinds::WITH_NAMES) => {
            let has_namesake = !project.paths_ending(reference.plain_path()).is_empty();
            if has_namesake && reference.is_anywhere() {
                return None;
            }
            if !has_namesake && !reference.is_plain_word() {
                readings.extend(taken.ending_in(project, reference.plain_path()));
            }
            &removed_path::CHECK
        }
        _ => return None,
    };
    Some(StaleMention {
        offset: reference.span.start,
        readings,
        code: check.code,
    })
}

fn patterns(document: &Document<'_>) -> Vec<StaleMention> {
    let Some((own, base)) = unmatched::own_paths(document) else {
        return Vec::new();
    };
    let mut mentions = Vec::new();
    for pattern in &own.patterns {
        let readings = unmatched::literal_starts(pattern)
            .iter()
            .map(|start| paths::join(&base, start))
            .collect();
        mentions.push(StaleMention {
            offset: pattern.span.start,
            readings,
            code: unmatched_pattern::CHECK.code,
        });
    }
    mentions
}

/// A record, or a line that was written ahead of the command to tell of it.
fn is_about_the_past(
    document: &Document<'_>,
    taken: &RemovedPaths,
    offset: usize,
    new: &Option<PathBuf>,
) -> bool {
    let project = document.project;
    let text = document.text();
    let line = Sentence::line(text, &(offset..offset)).whole;
    let names_new_path = new
        .as_ref()
        .is_some_and(|new| sentence::has_whole_path(line, &project.show(new)));
    let tells_of_it = names_new_path || records::tells_of_removal(line);
    past::record_lookup(document)(offset)
        || (tells_of_it && !taken.was_written(&project.show(&document.real), line))
}
