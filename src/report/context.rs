//! What loads at launch, what more for one file, and what does not and why. Its JSON is part of the interface.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;
use serde::Serialize;

use super::offered::{self, ListingTotal, Offered};
use super::reasons::Reason;
use crate::files::{paths, secrets};
use crate::glob::Matcher;
use crate::intent::imports::importer::Importer;
use crate::intent::imports::unresolved::{self, Cause};
use crate::intent::{misplaced, other_tools};
use crate::model::{EntryPoint, Loader, Scope, Skip, Visit};
use crate::release::{self, DOT_CLAUDE, SETTINGS};
use crate::syntax::Size;
use crate::text::wording::{self, code};

#[derive(Serialize)]
pub struct Context {
    pub launch: Vec<Loaded>,
    pub on_read: Vec<Loaded>,
    pub not_loaded: Vec<NotLoaded>,
    pub offered: Vec<Offered>,
    pub offered_on_read: Vec<Offered>,
    pub not_offered: Vec<NotLoaded>,
    pub listing: ListingTotal,
    /// Of the files that load at launch and the listing together.
    pub launch_tokens: usize,
    /// Where Claude Code is taken to start.
    pub cwd: String,
    /// Of the project.
    pub root: String,
    pub memory_folder: Option<String>,
}

#[derive(Serialize)]
pub struct Loaded {
    pub path: String,
    pub scope: Scope,
    pub reason: &'static str,
    pub lines: usize,
    pub tokens: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub imported_by: Option<String>,
    /// The first of its `paths` that matches.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pattern: Option<String>,
    /// What Claude gets of it, if that is asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
    #[serde(skip)]
    pub is_cut: bool,
    #[serde(skip)]
    pub real: PathBuf,
}

#[derive(Serialize)]
pub struct NotLoaded {
    pub path: String,
    pub reason: &'static str,
    pub message: String,
}

impl NotLoaded {
    pub fn new(path: &Path, reason: &Reason) -> NotLoaded {
        NotLoaded {
            path: native(path),
            reason: reason.code,
            message: reason.sentence(),
        }
    }
}

impl Loaded {
    pub fn size(&self) -> Size {
        Size {
            lines: self.lines,
            tokens: self.tokens,
        }
    }
}

/// Only a pattern that takes every name matches this one.
const ANY_NAME: &str = "\u{e000}\u{e000}\u{e000}\u{e000}\u{e000}\u{e000}\u{e000}\u{e000}";

/// The file to ask about, for what loads whichever file in a folder Claude reads.
pub fn any_file_in(folder: &Path) -> PathBuf {
    folder.join(ANY_NAME)
}

/// The folder that `any_file_in` made this file for, if it did.
pub fn folder_meant_by(file: &Path) -> Option<&Path> {
    if paths::name(file) == ANY_NAME {
        Some(paths::parent(file))
    } else {
        None
    }
}

pub fn context(loader: &Loader, file: Option<&Path>) -> Context {
    let mut context = with_text(loader, file);
    context
        .launch
        .iter_mut()
        .chain(&mut context.on_read)
        .for_each(|it| it.text = None);
    context
        .offered
        .iter_mut()
        .chain(&mut context.offered_on_read)
        .for_each(|it| it.text = None);
    context
}

pub fn with_text(loader: &Loader, file: Option<&Path>) -> Context {
    let is_outside = file.is_some_and(|file| !loader.is_in_working_folders(file));
    let read_visits = match file {
        Some(file) if !is_outside => loader.on_read(file),
        _ => loader.on_read_in(&loader.cwd),
    };
    let applies = |visit: &&Visit| {
        !is_outside && visit.loads() && file.is_some_and(|file| visit.applies_to(file))
    };
    let applying: Vec<&Visit> = read_visits.iter().filter(applies).collect();
    let launch: Vec<Loaded> = loader
        .launch
        .iter()
        .filter(|it| it.loads())
        .map(|it| loaded(loader, it, None))
        .collect();
    let on_read: Vec<Loaded> = applying.iter().map(|it| loaded(loader, it, file)).collect();

    let mut listed: FxHashSet<PathBuf> = launch
        .iter()
        .chain(&on_read)
        .map(|it| it.real.clone())
        .collect();
    let mut not_loaded = Vec::new();
    for visit in loader.launch.iter().chain(&read_visits) {
        if is_worth_listing(visit) && listed.insert(visit.real.to_path_buf()) {
            not_loaded.push(skipped(loader, visit, file));
        }
    }
    for folder in loader.claude_folders(file.map_or(&loader.cwd, paths::parent)) {
        for (path, mistake) in misplaced::rules(&loader.project, &folder) {
            if listed.insert(loader.project.tree.real(&path)) {
                let message = mistake.cause(paths::name(&path)) + ".";
                not_loaded.push(NotLoaded {
                    path: native(&path),
                    reason: "misnamed",
                    message,
                });
            }
        }
    }
    not_loaded.extend(unresolved_imports(
        loader,
        loader.launch.iter().chain(applying),
    ));
    not_loaded.extend(unread_settings(loader));
    not_loaded.extend(of_other_tools(loader, &listed));

    let settings = &loader.settings;
    let memory_folder = if settings.has_memory {
        settings.memory_folder.as_deref().map(native)
    } else {
        None
    };
    let offers = loader.offers(file);
    let listing = loader.listing_at_launch(&offers);
    let listing_on_read = file.map(|file| loader.listing_on_read(&offers, file));
    let listings: Vec<_> = [&listing].into_iter().chain(&listing_on_read).collect();
    Context {
        launch_tokens: launch.iter().map(|it| it.tokens).sum::<usize>() + listing.size().tokens,
        launch,
        on_read,
        not_loaded,
        offered: offered::entries(loader, &listing),
        offered_on_read: listing_on_read
            .iter()
            .flat_map(|listing| offered::entries(loader, listing))
            .collect(),
        not_offered: offered::unlisted(loader, &offers, &listings),
        listing: ListingTotal::of(&listing),
        cwd: native(&loader.cwd),
        root: native(&loader.project.root),
        memory_folder,
    }
}

pub(super) fn native(path: &Path) -> String {
    path.to_string_lossy().into_owned()
}

fn loaded(loader: &Loader, visit: &Visit, file: Option<&Path>) -> Loaded {
    let reason = match visit {
        Visit { base: Some(_), .. } => "pattern",
        Visit { via: Some(_), .. } => "import",
        Visit {
            folder: Some(_), ..
        } => "nested",
        Visit {
            entry: EntryPoint::Memory,
            ..
        } => "memory",
        _ => "always",
    };
    let Size { lines, tokens } = visit.size();
    Loaded {
        path: native(visit.reported_path()),
        scope: visit.scope,
        reason,
        lines,
        tokens,
        imported_by: visit.via.as_ref().map(|(importer, _)| native(importer)),
        pattern: file.and_then(|file| matching_pattern(visit, file)),
        text: Some(super::text::of_visit(loader, visit)),
        is_cut: visit.is_cut_on_read(),
        real: visit.real.to_path_buf(),
    }
}

fn matching_pattern(visit: &Visit, file: &Path) -> Option<String> {
    let relative = paths::below(visit.base.as_ref()?, file)?;
    let pattern = visit
        .paths()?
        .patterns
        .iter()
        .find(|pattern| Matcher::new([*pattern]).matches(&relative))?;
    Some(pattern.text.clone())
}

/// A word such as `@docs` that happens to name a folder was never going to load.
fn is_worth_listing(visit: &Visit) -> bool {
    let is_imported_folder = visit.via.is_some() && visit.is_skipped(&Skip::NotAFile);
    !is_imported_folder && !visit.is_skipped(&Skip::Repeat)
}

fn skipped(loader: &Loader, visit: &Visit, file: Option<&Path>) -> NotLoaded {
    let patterns = || {
        wording::list(
            visit
                .paths()
                .iter()
                .flat_map(|it| &it.patterns)
                .map(|it| code(&it.text)),
            3,
        )
    };
    let (reason, message) = match (&visit.outcome, file) {
        (Err(Skip::NeedsApproval | Skip::External), _) if visit.folder.is_none() && loader.is_scoped_rule(visit) => (
            "external", "It has `paths` and is linked from outside the working directory, so it never loads, approved or not.".to_owned()),
        (Ok(_), Some(file)) if !loader.is_in_working_folders(file) => (
            "outside", "Reading a file outside the working directory loads nothing. `--add-dir` changes that.".to_owned()),
        (Err(skip), _) => {
            return NotLoaded::new(&visit.path, &Reason::of_skip(&loader.project, skip));
        }
        (Ok(_), Some(file)) if folder_meant_by(file).is_none() => (
            "no-match",
            format!("Its `paths` do not match this file: {}.", patterns()),
        ),
        (Ok(_), _) => (
            "scoped",
            format!(
                "It loads when Claude reads a file that matches {}.",
                patterns()
            ),
        ),
    };
    NotLoaded {
        path: native(&visit.path),
        reason,
        message,
    }
}

fn unresolved_imports<'a>(
    loader: &Loader,
    visits: impl Iterator<Item = &'a Visit>,
) -> Vec<NotLoaded> {
    let project = &loader.project;
    let mut entries = Vec::new();
    let mut listed = FxHashSet::default();
    for visit in visits.filter(|visit| has_reportable_imports(loader, visit)) {
        let Some(source) = visit.source() else {
            continue;
        };
        let importer = Importer {
            project,
            real: &visit.real,
            text: &source.text,
        };
        for target in loader.targets(&visit.real, source) {
            let Some(unresolved) = unresolved::find(importer, &target) else {
                continue;
            };
            if !listed.insert(unresolved.path.clone()) {
                continue;
            }
            let (reason, problem) = match unresolved.cause {
                Cause::AbsentHere => ("absent", "it does not exist on this machine"),
                _ if target.found.is_some() => ("missing", "it is a folder"),
                _ => ("missing", "it does not exist"),
            };
            let message = format!(
                "{} imports it, and {problem}.",
                code(project.show(&visit.path))
            );
            entries.push(NotLoaded {
                path: native(&unresolved.path),
                reason,
                message,
            });
        }
    }
    entries
}

fn has_reportable_imports(loader: &Loader, visit: &Visit) -> bool {
    let is_markdown = release::extension(paths::name(&visit.real))
        .is_some_and(|it| it.eq_ignore_ascii_case("md"));
    let is_prose = visit.entry != EntryPoint::Memory && (visit.via.is_none() || is_markdown);
    // The text of a file that a repository links from elsewhere must not reach a report.
    let is_ours = visit.scope == Scope::User || loader.project.contains(&visit.real);
    is_prose && is_ours && !secrets::is_secret(&visit.real)
}

/// Settings that are not valid, and those of the folders above, which a launch in a subfolder drops.
fn unread_settings(loader: &Loader) -> Vec<NotLoaded> {
    let mut entries = Vec::new();
    for file in &loader.settings.files {
        if !file.source.settings().faults.is_empty() {
            let message = format!(
                "It is not valid, so Claude Code ignores all of it{}.",
                file.source.settings().loss()
            );
            entries.push(NotLoaded {
                path: native(&file.path),
                reason: "invalid-settings",
                message,
            });
        }
    }
    for folder in loader
        .cwd
        .ancestors()
        .skip(1)
        .take_while(|folder| loader.project.contains(folder))
    {
        let path = folder.join(DOT_CLAUDE).join(SETTINGS);
        if loader.project.tree.file(&path).is_some() {
            let message =
                "Settings are read from the working directory only, not from the folders above it.";
            entries.push(NotLoaded {
                path: native(&path),
                reason: "other-folder",
                message: message.to_owned(),
            });
        }
    }
    entries
}

/// One row for all the rules that Claude has no file of the same name for.
fn of_other_tools(loader: &Loader, known: &FxHashSet<PathBuf>) -> Option<NotLoaded> {
    let stem = |path: &Path| paths::name(path).split('.').next().map(str::to_owned);
    let stems: FxHashSet<_> = known.iter().map(|path| stem(path)).collect();
    let mut places = other_tools::rules(&loader.project);
    places.retain_mut(|(_, files)| {
        files.retain(|file| !stems.contains(&stem(file)));
        !files.is_empty()
    });
    let rules = wording::count(places.iter().map(|(_, files)| files.len()).sum(), "rule");
    let names = wording::list(
        places
            .iter()
            .map(|(place, _)| code(loader.project.show(place))),
        4,
    );
    let message = format!("Only Cursor or Copilot reads the {rules} in {names}.");
    Some(NotLoaded {
        path: native(&places.first()?.0),
        reason: "other-tool",
        message,
    })
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use crate::fixture::{self, Fixture};
    use crate::ide::hover::hover;

    #[test]
    fn check_context_and_hover_agree_about_missing_imports() {
        let cases = [
            ("gone.md", Some("missing")),
            ("gone.md, then more", Some("missing")),
            ("./gone", Some("missing")),
            ("here.md:12", Some("missing")),
            ("private.md", Some("absent")),
            ("~/notes.md", Some("absent")),
            ("here.md", None),
            ("path/to/file.md", None),
            ("/lib/utils.ts", None),
            ("docs/.../a.md", None),
            ("someone", None),
        ];
        for (word, reason) in cases {
            let fixture = Fixture::new(&format!(
                "//- CLAUDE.md\nSee @$0{word}\n//- here.md\nHi.\n//- .gitignore\nprivate.md\n"
            ));
            let context = super::context(&fixture.model.loader, None);
            assert_eq!(
                context.not_loaded.first().map(|it| it.reason),
                reason,
                "{word}"
            );
            let is_reported = fixture::diagnose(&fixture).contains("unresolved-import");
            assert_eq!(is_reported, reason == Some("missing"), "{word}");
            let page = fixture
                .at_cursor(|document, offset| hover(document, offset, &|_| String::new()))
                .flatten();
            assert_eq!(
                page.is_some_and(|(_, text)| text.contains("does not exist")),
                reason.is_some(),
                "{word}"
            );
        }
    }

    #[test]
    fn lists_the_rules_that_their_name_keeps_from_loading() {
        let files = [
            "rules/a.mdc",
            "rule/b.md",
            "rules/LICENSE.txt",
            "rules/imported.txt",
            "../api/.claude/rules/c.MD",
        ];
        let rules = files
            .map(|name| format!("//- .claude/{name}\nUse tabs.\n"))
            .concat();
        let fixture = Fixture::new(&format!(
            "//- CLAUDE.md\n@.claude/rules/imported.txt\n{rules}"
        ));
        let not_loaded = |file: Option<&Path>| -> Vec<String> {
            let context = super::context(&fixture.model.loader, file);
            context
                .not_loaded
                .iter()
                .map(|it| fixture.show(Path::new(&it.path)))
                .collect()
        };
        assert_eq!(
            not_loaded(None),
            [".claude/rule/b.md", ".claude/rules/a.mdc"]
        );
        let file = fixture.model.project().root.join("api/a.ts");
        assert_eq!(not_loaded(Some(&file))[2..], ["api/.claude/rules/c.MD"]);
    }
}
