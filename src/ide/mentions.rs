//! The places in a project's instructions that name a file or a script in passing.

use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::navigation::FileSpan;
use crate::loader::document::Document;
use crate::loader::kind::DocumentKind;
use crate::loader::model::Model;
use crate::syntax::Span;
use crate::syntax::names::commands::Command;
use crate::syntax::names::{NamedPath, Names};
use crate::syntax::references::{Form, Reference};
use crate::workspace::paths;

pub fn of_path(model: &Model, real: &Path) -> Vec<FileSpan> {
    let file_name = paths::name(real);
    search(model, file_name, |document, names| {
        let leads_there = |name: &&NamedPath| {
            name.path().ends_with(file_name)
                && !name.is_plain_word()
                && document.resolve_name(name).is_some_and(|path| model.project().tree.real(&path) == real)
        };
        names.paths.iter().filter(leads_there).map(|name| name.reference.span.clone()).collect()
    })
}

/// The mentions and `${CLAUDE_SKILL_DIR}` paths that lead to a file, and the names by which it is offered.
pub fn of_offers(model: &Model, real: &Path) -> Vec<FileSpan> {
    let is_offer = model.offer_of(real).is_some();
    // Instructions in any folder may name it, and a request's model has only the folders around its file.
    let whole =
        if is_offer && !model.is_whole() { Some(model.whole_after(model.project().clone(), &[real])) } else { None };
    let model = whole.as_ref().unwrap_or(model);
    let is_wanted =
        |form: &Form| matches!(form, Form::Mention | Form::SkillPath) || (is_offer && form.is_name_of_offer());
    let in_document = |path: &PathBuf| {
        let document = Document::open(model, path)?;
        let leads_there =
            |it: &Reference| document.resolve(it).is_some_and(|to| model.project().tree.real(&to) == real);
        let references = Form::ALL.into_iter().filter(is_wanted).flat_map(|form| document.references_of(form));
        Some(references.filter(leads_there).map(|it| FileSpan::new(&document.real, it.span)).collect::<Vec<_>>())
    };
    model.document_paths().iter().filter_map(in_document).flatten().collect()
}

/// Every command that runs a script of this name, from the same kind of manifest.
pub fn of_command(model: &Model, command: &Command) -> Vec<FileSpan> {
    let script = &command.reference.path;
    search(model, script, |_, names| {
        let same = names.commands.iter().filter(|it| it.manifest == command.manifest && it.reference.path == *script);
        same.map(|it| it.reference.whole.clone()).collect()
    })
}

/// Only the documents that hold `word` are parsed for names.
fn search(model: &Model, word: &str, find: impl Fn(&Document<'_>, &Names) -> Vec<Span> + Sync) -> Vec<FileSpan> {
    let in_document = |path: &PathBuf| {
        let document = Document::open(model, path)?;
        if document.kind == DocumentKind::ImportedCode || !document.text().contains(word) {
            return None;
        }
        let spans = find(&document, document.names()?);
        Some(spans.into_iter().map(|span| FileSpan::new(&document.real, span)).collect::<Vec<_>>())
    };
    let mut places: Vec<FileSpan> = model.document_paths().par_iter().filter_map(in_document).flatten().collect();
    places.sort();
    places.dedup();
    places
}
