//! The instructions that still name what a command has just taken away. The command is the proof, so a file or a line
//! that was never committed counts too.

use std::path::{Path, PathBuf};

use crate::checks::imports::unresolved_import;
use crate::checks::intent::{past, unmatched};
use crate::checks::prose::{broken_link, removed_path};
use crate::checks::rules::unmatched_pattern;
use crate::checks::settings::missing_hook_script;
use crate::checks::{self, kinds};
use crate::loader::document::Document;
use crate::loader::model::Model;
use crate::loader::names::Layout;
use crate::syntax::lines::LineIndex;
use crate::syntax::names::records;
use crate::syntax::references::Form;
use crate::syntax::suppressions;
use crate::workspace::paths;
use crate::workspace::taken::Taken;

/// The mentions, in one file, of one file or folder that the command named.
pub struct LeftBehind {
    pub file: PathBuf,
    /// From one, in order. There is at least one.
    pub lines: Vec<usize>,
    pub old: PathBuf,
    pub new: Option<PathBuf>,
}

struct Mention {
    offset: usize,
    /// What it may stand for, the likeliest first.
    readings: Vec<PathBuf>,
    /// The check that reports this form. Whatever silences that one silences this.
    code: &'static str,
}

pub fn find(model: &Model, taken: &Taken) -> Vec<LeftBehind> {
    let files = model.document_paths();
    let documents = files.iter().filter(|file| !model.is_foreign(file)).filter_map(|file| Document::open(model, file));
    documents.filter(past::describes_the_present).flat_map(|document| in_document(&document, taken)).collect()
}

fn in_document(document: &Document<'_>, taken: &Taken) -> Vec<LeftBehind> {
    let project = document.project;
    let mut mentions =
        [followed(document), patterns(document), in_passing(document, taken)].into_iter().flatten().collect::<Vec<_>>();
    mentions.sort_by_key(|mention| mention.offset);
    let index = LineIndex::new(document.text());
    let is_allowed = document.markdown().map(|markdown| suppressions::lookup(document.text(), markdown));
    let mut found: Vec<(&Path, LeftBehind)> = Vec::new();
    for Mention { offset, readings, code } in mentions {
        let Some((operand, old)) = readings.into_iter().find_map(|it| Some((taken.operand_of(project, &it)?, it)))
        else {
            continue;
        };
        let new = taken.new_place(project, &old);
        let is_silenced =
            !checks::is_enabled(project, document.path, code) || is_allowed.as_ref().is_some_and(|it| it(code, offset));
        if is_silenced || (code == removed_path::CHECK.code && is_about_the_past(document, taken, offset, &new)) {
            continue;
        }
        let (line, _) = index.line_and_column(offset);
        match found.iter_mut().find(|(other, _)| *other == operand) {
            Some((_, group)) if group.lines.last() == Some(&line) => {}
            Some((_, group)) => {
                group.lines.push(line);
                if group.old != old {
                    (group.old, group.new) = (operand.to_path_buf(), taken.new_place(project, operand));
                }
            }
            None => {
                found.push((operand, LeftBehind { file: document.path.to_path_buf(), lines: vec![line], old, new }))
            }
        }
    }
    found.into_iter().map(|(_, group)| group).collect()
}

/// Imports, links and the scripts of hooks.
fn followed(document: &Document<'_>) -> Vec<Mention> {
    let references = Form::FOLLOWED.into_iter().flat_map(|form| document.references_of(form));
    let mut mentions = Vec::new();
    for reference in references.filter(|reference| document.resolve(reference).is_none()) {
        let mut readings = Vec::from_iter(document.expected_path(&reference));
        let code = match reference.form {
            Form::Import => unresolved_import::CHECK.code,
            Form::HookScript => missing_hook_script::CHECK.code,
            _ => {
                readings.extend(document.folder().ancestors().map(|folder| paths::join(folder, &reference.path)));
                broken_link::CHECK.code
            }
        };
        mentions.push(Mention { offset: reference.span.start, readings, code });
    }
    mentions
}

fn patterns(document: &Document<'_>) -> Vec<Mention> {
    let Some((own, base)) = unmatched::own_paths(document) else { return Vec::new() };
    let mut mentions = Vec::new();
    for pattern in &own.patterns {
        let readings = unmatched::literal_starts(pattern).iter().map(|start| paths::join(&base, start)).collect();
        mentions.push(Mention { offset: pattern.span.start, readings, code: unmatched_pattern::CHECK.code });
    }
    mentions
}

fn in_passing(document: &Document<'_>, taken: &Taken) -> Vec<Mention> {
    let (project, layout) = (document.project, Layout::today(document.project));
    let (Some(names), true) = (document.names(), document.is_any_of(kinds::WITH_NAMES)) else { return Vec::new() };
    let folder = paths::below(&project.root, document.folder()).unwrap_or_default();
    let missing = names.paths.iter().filter(|name| names.locate(name, &folder, |path| layout.exists(path)).is_none());
    let mut mentions = Vec::new();
    for name in missing.take(past::MOST_MISSING) {
        let has_namesake = !layout.ending_in(name.path()).is_empty();
        if has_namesake && name.is_anywhere() {
            continue;
        }
        let mut readings: Vec<_> =
            name.readings(&folder).iter().map(|it| paths::join(&project.root, &it.path)).collect();
        if !has_namesake && !name.is_plain_word() {
            readings.extend(taken.ending_in(project, name.path()));
        }
        mentions.push(Mention { offset: name.reference.span.start, readings, code: removed_path::CHECK.code });
    }
    mentions
}

/// A record, or a line that was written ahead of the command to tell of it.
fn is_about_the_past(document: &Document<'_>, taken: &Taken, offset: usize, new: &Option<PathBuf>) -> bool {
    let (project, text) = (document.project, document.text());
    let line = &text[past::line_near(text, offset)];
    let names_new_path = new.as_ref().is_some_and(|new| past::has_whole_path(line, &project.show(new)));
    let tells_of_it = names_new_path || records::tells_of_removal(line);
    past::is_in_record(document, offset) || (tells_of_it && !taken.was_written(&project.show(&document.real), line))
}
