//! Diagnostics: where what the author meant differs from what loads. Each code has a file of its own.

mod allowances;
pub mod baseline;
pub mod config;
pub mod explanation;
pub mod files;
pub mod fix;
pub mod growth;
pub mod imports;
pub mod naming;
pub mod prose;
pub mod rules;
pub mod settings;
pub mod size;
pub mod skills;
#[cfg(test)]
mod table_tests;

pub use self::fix::{Fix, Goal};

use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;

use crate::files::paths;
use crate::files::reads::{self, Read};
use crate::intent::statements::shared;
use crate::intent::{misplaced, nearest};
use crate::model::{Document, DocumentKind, Model};
use crate::project::{Level, Project};
use crate::syntax::{Source, credentials, suppressions};
use crate::text::{Span, wording};

/// In the order of the reference.
pub static CHECKS: &[&Check] = &[
    &imports::unresolved_import::CHECK,
    &imports::ignored_import::CHECK,
    &imports::unfollowed_import::CHECK,
    &imports::accidental_import::CHECK,
    &imports::secret_import::CHECK,
    &imports::external_import::CHECK,
    &imports::import_cycle::CHECK,
    &imports::import_too_deep::CHECK,
    &size::file_too_long::CHECK,
    &rules::invalid_frontmatter::CHECK,
    &rules::invalid_paths::CHECK,
    &rules::foreign_scope_key::CHECK,
    &rules::unscoped_rule::CHECK,
    &rules::ignored_paths::CHECK,
    &rules::eager_import::CHECK,
    &rules::unmatched_rule::CHECK,
    &rules::unmatched_pattern::CHECK,
    &rules::fragile_syntax::CHECK,
    &files::unloaded_file::CHECK,
    &files::shadowed_agents_md::CHECK,
    &files::drifted_copy::CHECK,
    &skills::missing_description::CHECK,
    &skills::truncated_description::CHECK,
    &skills::ignored_key::CHECK,
    &skills::unknown_reference::CHECK,
    &skills::shifted_argument::CHECK,
    &skills::accidental_command::CHECK,
    &skills::shadowed_skill::CHECK,
    &skills::unlinked_skill::CHECK,
    &skills::listing_over_budget::CHECK,
    &size::context_too_long::CHECK,
    &size::context_growth::CHECK,
    &size::truncated_file::CHECK,
    &files::orphan_memory::CHECK,
    &prose::duplicate_instruction::CHECK,
    &prose::conflicting_instruction::CHECK,
    &prose::conflict_marker::CHECK,
    &prose::broken_link::CHECK,
    &prose::removed_path::CHECK,
    &prose::removed_command::CHECK,
    &prose::stale_version::CHECK,
    &prose::moved_line::CHECK,
    &prose::personal_path::CHECK,
    &files::unignored_local_file::CHECK,
    &settings::invalid_settings::CHECK,
    &settings::invalid_plugin::CHECK,
    &settings::ineffective_exclude::CHECK,
    &settings::nested_settings::CHECK,
    &settings::dead_hook::CHECK,
    &settings::missing_hook_script::CHECK,
    &settings::relative_hook_path::CHECK,
    &prose::unenforced_prohibition::CHECK,
    &prose::stale_path::CHECK,
    &prose::stale_command::CHECK,
    &prose::undocumented_command::CHECK,
    &size::limit_exceeded::CHECK,
    &settings::invalid_config::CHECK,
    &settings::unknown_code::CHECK,
    &settings::unused_allow::CHECK,
];

/// Where both find something at one place, only the second is reported, since it has the proof.
const SUPERSEDED: [(&Check, &Check); 2] = [
    (&prose::stale_path::CHECK, &prose::removed_path::CHECK),
    (&prose::stale_command::CHECK, &prose::removed_command::CHECK),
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
    /// The documents that it runs on.
    pub kinds: &'static [DocumentKind],
    run: fn(&Document<'_>) -> Vec<Finding>,
}

impl Check {
    /// A skill that is the user's own may be installed from anywhere, so it gets only the checks that instructions do.
    pub fn runs_on(&self, document: &Document<'_>) -> bool {
        document.is_any_of(self.kinds) && (!self.is_only_for_offers() || document.is_own_offer())
    }

    /// A level that was chosen for instructions must not turn a build red for a skill. Growth is of the whole.
    fn is_capped_on(&self, document: &Document<'_>) -> bool {
        document.is_offer()
            && !self.is_only_for_offers()
            && self.code != size::context_growth::CHECK.code
    }

    fn is_only_for_offers(&self) -> bool {
        self.kinds.iter().all(|kind| kind.is_offer())
    }
}

/// The sets of kinds that several checks run on.
pub mod kinds {
    use crate::model::DocumentKind;
    use crate::model::DocumentKind::*;

    pub const WITH_IMPORTS: &[DocumentKind] = &[Instructions, ImportedProse, ImportedCode];
    pub const WITH_PATHS: &[DocumentKind] = &[Instructions, ImportedProse, ImportedCode, Skill];
    /// What loads with other files, unasked.
    pub const LOADED_PROSE: &[DocumentKind] = &[Instructions, ImportedProse, MemoryIndex];
    /// All that is written for Claude.
    pub const PROSE: &[DocumentKind] = &[
        Instructions,
        ImportedProse,
        Skill,
        Command,
        Subagent,
        MemoryIndex,
        MemoryTopic,
    ];
    pub const WITH_NAMES: &[DocumentKind] =
        &[Instructions, ImportedProse, Skill, Command, Subagent];
    pub const INSTRUCTIONS: &[DocumentKind] = &[Instructions];
    pub const OFFERS: &[DocumentKind] = &[Skill, Command, Subagent];
    pub const INVOKED: &[DocumentKind] = &[Skill, Command];
    pub const WITH_HOOKS: &[DocumentKind] = &[Settings, Plugin, Skill, Command, Subagent];
    pub const SETTINGS: &[DocumentKind] = &[Settings];
}

/// What a check says about one place. In a message, users' text stands in code spans.
#[derive(Clone, Debug)]
pub struct Finding {
    pub span: Span,
    pub message: String,
    /// Not yet proved.
    pub fixes: Vec<Fix>,
    /// What the message goes on to say, if the proof accepts the first fix.
    pub advice: Option<String>,
    /// A finding that may be no fault stays at or below this, whatever level its code has.
    pub highest_level: Level,
    /// What it has in common with others that one change would mend, as a noun. A report shows those as one.
    pub cause: Option<String>,
}

impl Finding {
    fn new(span: Span, message: impl Into<String>) -> Finding {
        Finding {
            span,
            message: message.into(),
            fixes: Vec::new(),
            advice: None,
            highest_level: Level::Error,
            cause: None,
        }
    }

    fn at_most(self, level: Level) -> Finding {
        Finding {
            highest_level: self.highest_level.min(level),
            ..self
        }
    }

    fn caused_by(self, cause: impl Into<String>) -> Finding {
        Finding {
            cause: Some(cause.into()),
            ..self
        }
    }

    fn with(mut self, fixes: impl IntoIterator<Item = Fix>) -> Finding {
        self.fixes.extend(fixes);
        self
    }

    /// For a fix that changes what loads, which would do harm if it were made by hand against the proof.
    fn advising(self, fix: Fix) -> Finding {
        self.advising_in(fix.title.clone(), fix)
    }

    fn advising_in(self, words: impl Into<String>, fix: Fix) -> Finding {
        Finding {
            advice: Some(words.into()),
            ..self
        }
        .with([fix])
    }
}

#[derive(Clone, Debug)]
pub struct Diagnostic {
    pub code: &'static str,
    pub level: Level,
    pub span: Span,
    pub message: String,
    pub fixes: Vec<Fix>,
    /// For `refactor::advice` to add to the message.
    pub advice: Option<String>,
    /// What the proof objects to in the fix that `--fix` would take, if it was asked.
    pub refusal: Option<String>,
    pub cause: Option<String>,
}

/// The diagnostics of one file, in the order of its text.
#[derive(Clone, Debug, Default)]
pub struct Report {
    pub path: PathBuf,
    /// What the spans refer to, with any credentials masked. `None` if the file has no text that may be shown.
    pub source: Option<Arc<Source>>,
    pub diagnostics: Vec<Diagnostic>,
    /// What the checks have read beside the file itself and the model.
    pub reads: Vec<Read>,
    /// The codes of those that asked for git's history.
    pub history_codes: Vec<&'static str>,
}

impl Report {
    pub fn text(&self) -> &str {
        self.source.as_ref().map_or("", |source| &source.text)
    }

    /// Puts the diagnostics in order, and leaves one for each fault.
    pub fn tidy(&mut self) {
        self.diagnostics
            .sort_by_key(|diagnostic| diagnostic.span.start);
        for (weaker, stronger) in SUPERSEDED {
            let places: Vec<usize> = self
                .diagnostics
                .iter()
                .filter(|it| it.code == stronger.code)
                .map(|it| it.span.start)
                .collect();
            self.diagnostics.retain(|it| {
                it.code != weaker.code || places.binary_search(&it.span.start).is_err()
            });
        }
    }
}

pub fn find(code: &str) -> Option<&'static Check> {
    CHECKS.iter().copied().find(|check| check.code == code)
}

/// Says that there is no such code, and which one may be meant.
pub fn unknown(code: &str) -> String {
    let advice = match nearest_code(code) {
        Some(meant) => format!("Did you mean `{meant}`?"),
        None => "`claude-md-lsp explain` lists them all.".to_owned(),
    };
    format!("{} is not a diagnostic code. {advice}", wording::code(code))
}

/// The code that a word may be a mistyping of.
fn nearest_code(word: &str) -> Option<&'static str> {
    const MOST_TYPOS: usize = 4;
    nearest::among(word, CHECKS.iter().map(|check| check.code), |_| MOST_TYPOS)
}

/// A report for every file that is wanted and checked, sorted by path.
pub fn check_all(model: &Model, is_wanted: impl Fn(&Path) -> bool + Sync) -> Vec<Report> {
    if model.is_whole() {
        shared::prepare(model);
    }
    misplaced::checked_paths(model)
        .par_iter()
        .filter(|path| is_wanted(path))
        .filter_map(|path| check(model, path))
        .collect()
}

/// `path` is real, but for a last part that is a link. `None` if the file is not checked.
pub fn check(model: &Model, path: &Path) -> Option<Report> {
    check_some(model, path, |_| true)
}

/// Whether the configuration lets this code be reported in a file.
pub fn is_enabled(project: &Project, path: &Path, code: &str) -> bool {
    let config = &project.config;
    let name = paths::below(&project.root, path);
    let is_exempt = name.is_some_and(|name| config.excludes(&name) || config.allows(&name, code));
    config.level(code) != Some(Level::Off) && !is_exempt
}

/// Whether a file gets no report, being excluded or not the project's own.
fn is_passed_over(model: &Model, path: &Path) -> bool {
    let project = model.project();
    paths::below(&project.root, path).is_some_and(|name| project.config.excludes(&name))
        || model.is_foreign(path)
}

/// The same as [`check`], with only some of the checks.
pub fn check_some(
    model: &Model,
    path: &Path,
    is_wanted: impl Fn(&Check) -> bool,
) -> Option<Report> {
    let document = misplaced::open(model, path)?;
    if is_passed_over(model, path) {
        return None;
    }
    let config = &model.project().config;
    let name = paths::below(&model.project().root, path);
    let mut report = Report {
        path: path.to_path_buf(),
        source: document.source.clone(),
        ..Report::default()
    };
    let diagnostics = &mut report.diagnostics;
    for check in CHECKS
        .iter()
        .filter(|check| check.runs_on(&document) && is_wanted(check))
    {
        let level = config.level(check.code).unwrap_or(check.level);
        let is_allowed_in_file = name
            .as_ref()
            .is_some_and(|name| config.allows(name, check.code));
        if level == Level::Off || is_allowed_in_file {
            continue;
        }
        let level = if check.is_capped_on(&document) {
            level.min(Level::Warning)
        } else {
            level
        };
        let (findings, reads) = reads::during(|| (check.run)(&document));
        for read in reads {
            match read {
                Read::History => report.history_codes.push(check.code),
                Read::File(file) if file == document.real => {}
                read => report.reads.push(read),
            }
        }
        for Finding {
            span,
            message,
            fixes,
            advice,
            highest_level,
            cause,
        } in findings
        {
            let level = level.min(highest_level);
            diagnostics.push(Diagnostic {
                code: check.code,
                level,
                span,
                message,
                fixes,
                advice,
                refusal: None,
                cause,
            });
        }
    }
    if !diagnostics.is_empty()
        && let Some(markdown) = document.markdown()
    {
        let is_allowed = suppressions::lookup(document.text(), markdown);
        diagnostics.retain(|it| !is_allowed(it.code, it.span.start));
    }
    report.tidy();
    report.reads.extend(
        document
            .imports
            .iter()
            .filter_map(|target| Some(Read::File(target.file()?.real.clone()))),
    );
    report.reads.sort_unstable();
    report.reads.dedup();
    mask_credentials(&mut report);
    Some(report)
}

/// A report ends up in logs and pull requests, with lines of its file.
fn mask_credentials(report: &mut Report) {
    if report.diagnostics.is_empty() {
        return;
    }
    if let Cow::Owned(text) = credentials::masked(report.text()) {
        report.source = Some(Arc::new(Source::new(text)));
    }
    for diagnostic in &mut report.diagnostics {
        diagnostic.message = credentials::masked(&diagnostic.message).into_owned();
    }
}
