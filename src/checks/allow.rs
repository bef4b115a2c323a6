//! "Allow here": a comment where the file can hold one at no cost, else an entry in the configuration.

use std::path::Path;
use std::sync::Arc;

use super::fix::{self, Fix, Goal};
use super::subject::{File, Subject};
use super::{Diagnostic, context_too_long, file_too_long, invalid_config, truncated_file};
use crate::loader::model::Model;
use crate::syntax::suppressions::MARKER;
use crate::syntax::{Edit, lines};
use crate::workspace::change::Change;
use crate::workspace::{config, paths};

/// These stand on whichever line is the first too many, which moves with every edit.
const ABOUT_LENGTH: [&str; 3] = [file_too_long::CHECK.code, context_too_long::CHECK.code, truncated_file::CHECK.code];

/// The first way to allow the diagnostic that passes the proof.
pub fn fix(model: &Arc<Model>, path: &Path, diagnostic: &Diagnostic) -> Option<Fix> {
    let file = File::open(model, path).filter(|_| diagnostic.code != invalid_config::CHECK.code)?;
    let subject = Subject::new(model, path, &file);
    let candidates = [comment(&subject, diagnostic), entry(&subject, diagnostic.code)];
    candidates.into_iter().flatten().find(|fix| fix::prove(model, path, &[(diagnostic, fix)]).is_some())
}

fn comment(subject: &Subject<'_>, diagnostic: &Diagnostic) -> Option<Fix> {
    let markdown = subject.markdown().filter(|_| subject.is_entry() || paths::name(subject.path).ends_with(".md"))?;
    let (text, code, at) = (subject.text(), diagnostic.code, diagnostic.span.start);
    let ending = lines::ending(text);
    let (title, edit) = if ABOUT_LENGTH.contains(&code) {
        let start = markdown.body_start().max(lines::start_of_text(text));
        ("in this file", Edit::insert(start, format!("<!-- {MARKER} allow-file {code} -->{ending}")))
    } else if at < markdown.body_start() {
        let line = lines::line_at(text, at);
        let indent = &text[line.start..line.end - text[line.clone()].trim_start().len()];
        ("here", Edit::insert(line.start, format!("{indent}# {MARKER} allow {code}{ending}")))
    } else {
        // Claude Code strips only the comments that stand outside every list and quote.
        let block = markdown.blocks.iter().find(|block| block.contains(&at))?;
        (
            "here",
            Edit::insert(lines::line_at(text, block.start).start, format!("<!-- {MARKER} allow {code} -->{ending}")),
        )
    };
    Some(Fix::possible(format!("Allow `{code}` {title}"), [subject.change(edit)], Goal::Same))
}

fn entry(subject: &Subject<'_>, code: &str) -> Option<Fix> {
    let project = subject.project;
    let (file, name) = (project.root.join(config::FILE_NAME), paths::below(&project.root, subject.path)?);
    let change = match project.files.source(&file) {
        Some(source) => Change::Edit(project.files.real(&file), config::allow_edit(&source.text, &name, code)?),
        None => Change::Create(file, config::allow_edit("", &name, code)?.text),
    };
    Some(Fix::possible(format!("Allow `{code}` for this file in `{}`", config::FILE_NAME), [change], Goal::Same))
}
