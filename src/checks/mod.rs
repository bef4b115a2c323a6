//! Diagnostics: where what the author meant differs from what loads. Each code has a file of its own.

pub mod allow;
pub mod fix;
pub mod guess;
pub mod pattern_faults;
pub mod reference;
pub mod subject;

mod quoting;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;

use crate::loader::model::Model;
use crate::syntax::{Source, Span, suppressions};
use crate::workspace::config::Level;
use crate::workspace::paths;
use fix::Fix;
use subject::{File, Subject};

mod accidental_import;
mod broken_link;
mod conflicting_instruction;
mod context_too_long;
mod duplicate_instruction;
mod eager_import;
mod external_import;
mod file_too_long;
mod foreign_scope_key;
mod fragile_syntax;
mod ignored_import;
mod ignored_paths;
mod import_cycle;
mod import_too_deep;
mod ineffective_exclude;
pub mod invalid_config;
mod invalid_frontmatter;
mod invalid_paths;
mod invalid_settings;
mod limit_exceeded;
mod missing_hook_script;
mod nested_settings;
mod orphan_memory;
mod relative_hook_path;
mod secret_import;
mod shadowed_agents_md;
mod stale_command;
mod stale_path;
mod truncated_file;
mod undocumented_command;
mod unenforced_prohibition;
mod unignored_local_file;
mod unloaded_file;
pub mod unmatched_pattern;
mod unmatched_rule;
pub mod unresolved_import;

/// In the order of the reference.
pub static CHECKS: &[&Check] = &[
    &unresolved_import::CHECK,
    &ignored_import::CHECK,
    &accidental_import::CHECK,
    &secret_import::CHECK,
    &external_import::CHECK,
    &import_cycle::CHECK,
    &import_too_deep::CHECK,
    &file_too_long::CHECK,
    &invalid_frontmatter::CHECK,
    &invalid_paths::CHECK,
    &foreign_scope_key::CHECK,
    &ignored_paths::CHECK,
    &eager_import::CHECK,
    &unmatched_rule::CHECK,
    &unmatched_pattern::CHECK,
    &fragile_syntax::CHECK,
    &unloaded_file::CHECK,
    &shadowed_agents_md::CHECK,
    &context_too_long::CHECK,
    &truncated_file::CHECK,
    &orphan_memory::CHECK,
    &duplicate_instruction::CHECK,
    &conflicting_instruction::CHECK,
    &broken_link::CHECK,
    &unignored_local_file::CHECK,
    &invalid_settings::CHECK,
    &ineffective_exclude::CHECK,
    &nested_settings::CHECK,
    &missing_hook_script::CHECK,
    &relative_hook_path::CHECK,
    &unenforced_prohibition::CHECK,
    &stale_path::CHECK,
    &stale_command::CHECK,
    &undocumented_command::CHECK,
    &limit_exceeded::CHECK,
    &invalid_config::CHECK,
];

pub struct Check {
    pub code: &'static str,
    pub level: Level,
    /// What it finds, in one sentence.
    pub summary: &'static str,
    pub why: &'static str,
    /// A project that has the fault, and the same one mended. `//- PATH` starts each file. A test runs both.
    pub bad: &'static str,
    pub good: &'static str,
    run: fn(&Subject<'_>) -> Vec<Finding>,
}

/// What a check says about one place. In a message, users' text stands in code spans.
#[derive(Clone, Debug)]
pub struct Finding {
    pub span: Span,
    pub message: String,
    /// Not yet proved.
    pub fixes: Vec<Fix>,
}

impl Finding {
    fn new(span: Span, message: impl Into<String>) -> Finding {
        Finding { span, message: message.into(), fixes: Vec::new() }
    }

    fn with(mut self, fixes: impl IntoIterator<Item = Fix>) -> Finding {
        self.fixes.extend(fixes);
        self
    }
}

#[derive(Clone, Debug)]
pub struct Diagnostic {
    pub code: &'static str,
    pub level: Level,
    pub span: Span,
    pub message: String,
    pub fixes: Vec<Fix>,
}

/// The diagnostics of one file, in the order of its text.
#[derive(Clone, Debug)]
pub struct Report {
    pub path: PathBuf,
    /// What the spans refer to. `None` if the file has no text that may be shown.
    pub source: Option<Arc<Source>>,
    pub diagnostics: Vec<Diagnostic>,
}

impl Report {
    pub fn text(&self) -> &str {
        self.source.as_ref().map_or("", |source| &source.text)
    }
}

pub fn find(code: &str) -> Option<&'static Check> {
    CHECKS.iter().copied().find(|check| check.code == code)
}

/// Says that there is no such code, and which one may be meant.
pub fn unknown(code: &str) -> String {
    use crate::syntax::wording;
    let distance = |check: &&&Check| strsim::levenshtein(check.code, code);
    let near = CHECKS.iter().min_by_key(distance).filter(|check| distance(check) <= 4);
    let advice =
        near.map_or("`claude-md-lsp explain` lists them all.".to_owned(), |it| format!("Did you mean `{}`?", it.code));
    format!("{} is not a diagnostic code. {advice}", wording::code(code))
}

/// A report for every file that is wanted and checked, sorted by path.
pub fn check_all(model: &Model, is_wanted: impl Fn(&Path) -> bool + Sync) -> Vec<Report> {
    model.subjects().par_iter().filter(|path| is_wanted(path)).filter_map(|path| check(model, path)).collect()
}

/// `path` is real, but for a last part that is a link. `None` if the file is not checked.
pub fn check(model: &Model, path: &Path) -> Option<Report> {
    let file = File::open(model, path)?;
    let subject = Subject::new(model, path, &file);
    let (config, name) = (&model.project().config, paths::below(&model.project().root, path));
    if name.as_ref().is_some_and(|name| config.excludes(name)) {
        return None;
    }
    let mut diagnostics = Vec::new();
    for check in CHECKS {
        let level = config.level(check.code).unwrap_or(check.level);
        if level != Level::Off && !name.as_ref().is_some_and(|name| config.allows(name, check.code)) {
            let complete =
                |Finding { span, message, fixes }| Diagnostic { code: check.code, level, span, message, fixes };
            diagnostics.extend((check.run)(&subject).into_iter().map(complete));
        }
    }
    if let Some(markdown) = subject.markdown().filter(|_| !diagnostics.is_empty()) {
        let is_allowed = suppressions::lookup(subject.text(), markdown);
        diagnostics.retain(|it| !is_allowed(it.code, it.span.start));
    }
    diagnostics.sort_by_key(|diagnostic| diagnostic.span.start);
    Some(Report { path: path.to_path_buf(), source: file.source.clone(), diagnostics })
}
