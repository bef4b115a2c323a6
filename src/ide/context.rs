//! What loads at launch, what more for one file, and what does not and why. Its JSON is part of the interface.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;
use serde::Serialize;

use crate::loader::Loader;
use crate::loader::pattern::Matcher;
use crate::loader::visit::{Entry, Scope, Skip, Visit};
use crate::release::{self, DOT_CLAUDE, MAX_HOPS, SETTINGS};
use crate::syntax::content::Size;
use crate::syntax::wording::{self, code};
use crate::workspace::{paths, secrets};

#[derive(Serialize)]
pub struct Context {
    pub launch: Vec<Loaded>,
    pub on_read: Vec<Loaded>,
    pub not_loaded: Vec<NotLoaded>,
    /// Where Claude Code is taken to start.
    pub cwd: String,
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
    #[serde(skip)]
    pub real: PathBuf,
}

#[derive(Serialize)]
pub struct NotLoaded {
    pub path: String,
    pub reason: &'static str,
    pub message: String,
}

impl Loaded {
    pub fn size(&self) -> Size {
        Size { lines: self.lines, tokens: self.tokens }
    }
}

pub fn context(loader: &Loader, file: Option<&Path>) -> Context {
    let on_read = file.map_or_else(|| loader.on_read_in(&loader.cwd), |file| loader.on_read(file));
    let applies = |visit: &&Visit| visit.loads() && file.is_some_and(|file| visit.applies_to(file));
    let launch: Vec<Loaded> = loader.launch.iter().filter(|it| it.loads()).map(|it| loaded(it, None)).collect();
    let read: Vec<Loaded> = on_read.iter().filter(applies).map(|it| loaded(it, file)).collect();
    let mut told: FxHashSet<&Path> = launch.iter().chain(&read).map(|it| it.real.as_path()).collect();
    let others =
        loader.launch.iter().chain(&on_read).filter(|visit| is_worth_telling(visit) && told.insert(&visit.real));
    let mut not_loaded: Vec<NotLoaded> = others.map(|visit| not_loaded(loader, visit, file)).collect();
    not_loaded.extend(unresolved_imports(loader, loader.launch.iter().chain(on_read.iter().filter(applies))));
    not_loaded.extend(unread_settings(loader));
    let memory_folder = loader.settings.memory_folder.as_deref().filter(|_| loader.settings.has_memory).map(native);
    Context { launch, on_read: read, not_loaded, cwd: native(&loader.cwd), memory_folder }
}

fn native(path: &Path) -> String {
    path.to_string_lossy().into_owned()
}

fn loaded(visit: &Visit, file: Option<&Path>) -> Loaded {
    let reason = match visit {
        Visit { base: Some(_), .. } => "pattern",
        Visit { via: Some(_), .. } => "import",
        Visit { folder: Some(_), .. } => "nested",
        Visit { entry: Entry::Memory, .. } => "memory",
        _ => "always",
    };
    let relative = visit.base.as_ref().zip(file).and_then(|(base, file)| paths::below(base, file));
    let patterns = visit.paths().into_iter().flat_map(|paths| &paths.patterns);
    let pattern =
        patterns.into_iter().find(|it| relative.as_ref().is_some_and(|file| Matcher::new([*it]).matches(file)));
    let Size { lines, tokens } = visit.size();
    Loaded {
        path: native(visit.reported_path()),
        scope: visit.scope,
        reason,
        lines,
        tokens,
        imported_by: visit.via.as_ref().map(|(importer, _)| native(importer)),
        pattern: pattern.map(|pattern| pattern.text.clone()),
        real: visit.real.to_path_buf(),
    }
}

/// A word such as `@docs` that happens to name a folder was never going to load.
fn is_worth_telling(visit: &Visit) -> bool {
    !matches!((&visit.outcome, &visit.via), (Err(Skip::Repeat), _) | (Err(Skip::NotAFile), Some(_)))
}

fn not_loaded(loader: &Loader, visit: &Visit, file: Option<&Path>) -> NotLoaded {
    let patterns = || wording::list(visit.paths().iter().flat_map(|it| &it.patterns).map(|it| code(&it.text)), 3);
    let (reason, message) = match (&visit.outcome, file) {
        (Err(skip), _) => why_not(loader, skip),
        (Ok(_), Some(_)) => ("no-match", format!("Its `paths` do not match this file: {}.", patterns())),
        (Ok(_), None) => ("scoped", format!("It loads when Claude reads a file that matches {}.", patterns())),
    };
    NotLoaded { path: native(&visit.path), reason, message }
}

/// A word for programs, and a sentence for people.
pub fn why_not(loader: &Loader, skip: &Skip) -> (&'static str, String) {
    let (reason, message) = match skip {
        Skip::Repeat => ("repeat", "Claude Code has already come to it another way."),
        Skip::TooDeep => return ("too-deep", format!("It is more than {MAX_HOPS} imports away.")),
        Skip::Excluded => ("excluded", "`claudeMdExcludes` matches it."),
        Skip::NeedsApproval => {
            ("needs-approval", "It is outside the working directory, and needs the user's approval.")
        }
        Skip::External => ("external", "It is outside the working directory, where nothing loads from on a read."),
        Skip::RefusedType => ("refused-type", "Claude Code does not load this type of file."),
        Skip::Empty => ("empty", "It is empty, but for frontmatter and comments."),
        Skip::TooLarge => ("too-large", "It is over 4 MiB."),
        Skip::Unreadable(kind) => return ("unreadable", format!("It cannot be read ({kind}).")),
        Skip::DanglingLink => ("dangling-link", "It is a link that leads nowhere."),
        Skip::NotAFile => ("not-a-file", "It is not a regular file."),
        Skip::Shadowed(by) => return ("shadowed", format!("{} turns `AGENTS.md` off.", code(loader.project.show(by)))),
        Skip::SameText => ("same-text", "The same text has already loaded from another file."),
        Skip::TurnedOff => ("turned-off", "A setting or a variable turns it off."),
    };
    (reason, message.to_owned())
}

fn unresolved_imports<'a>(loader: &Loader, visits: impl Iterator<Item = &'a Visit>) -> Vec<NotLoaded> {
    let (mut found, mut told) = (Vec::new(), FxHashSet::default());
    for visit in visits.filter(|visit| visit.entry != Entry::Memory && paths::name(&visit.path).ends_with(".md")) {
        // The text of a file that a repository links from elsewhere must not reach a report.
        let is_shown = visit.scope == Scope::User || loader.project.contains(&visit.real);
        let imports = visit
            .source()
            .filter(|_| is_shown && !secrets::is_secret(&visit.real))
            .into_iter()
            .flat_map(|it| &it.markdown().imports);
        for import in imports.filter(|it| {
            !it.is_quoted && release::has_known_extension(&it.path) && !it.path.contains(['<', '{', '*', '$'])
        }) {
            let path = loader.project.environment.locate(paths::parent(&visit.real), &import.path);
            let path = path.filter(|path| loader.project.tree.node(path).is_none() && told.insert(path.clone()));
            let message = || format!("{} imports it, and it does not exist.", code(loader.project.show(&visit.path)));
            found.extend(path.map(|path| NotLoaded { path: native(&path), reason: "missing", message: message() }));
        }
    }
    found
}

/// Settings that are void, and those of the folders above, which a launch in a subfolder drops.
fn unread_settings(loader: &Loader) -> Vec<NotLoaded> {
    let entry =
        |path: &Path, reason, message: &str| NotLoaded { path: native(path), reason, message: message.to_owned() };
    let void = loader.settings.files.iter().filter(|file| !file.source.settings().faults.is_empty());
    let void =
        void.map(|file| entry(&file.path, "invalid-settings", "It is not valid, so Claude Code ignores all of it."));
    let above = loader.cwd.ancestors().skip(1).take_while(|folder| loader.project.contains(folder));
    let above =
        above.map(|folder| folder.join(DOT_CLAUDE).join(SETTINGS)).filter(|it| loader.project.tree.file(it).is_some());
    let message = "Settings are read from the working directory only, not from the folders above it.";
    void.chain(above.map(|path| entry(&path, "other-folder", message))).collect()
}
