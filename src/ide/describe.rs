//! When a file loads, in words.

use super::context::why_not;
use crate::checks::subject::Subject;
use crate::loader::matching::Search;
use crate::loader::roles::Role;
use crate::loader::visit::{Scope, Visit};
use crate::release::{MAX_MEMORY_CHARACTERS, MAX_MEMORY_LINES};
use crate::syntax::frontmatter::State;
use crate::syntax::wording::{count, grouped};

pub struct Description<'a> {
    /// A few words, without a full stop.
    pub when: String,
    /// Sentences that say more.
    pub details: Vec<String>,
    /// The files that it applies to, where that is not all of them.
    pub files: Option<Search<'a>>,
}

/// Follows "loads".
pub fn when(subject: &Subject<'_>, visit: &Visit) -> String {
    match (&visit.base, &visit.folder) {
        (Some(_), _) => "when Claude reads a matching file".to_owned(),
        (_, Some(folder)) => format!("when Claude reads a file in {}", subject.folder_name(folder)),
        _ => "always, at launch".to_owned(),
    }
}

pub fn describe<'a>(subject: &Subject<'a>) -> Option<Description<'a>> {
    let plain =
        |when: &str, detail: String| Some(Description { when: when.to_owned(), details: vec![detail], files: None });
    let skip = || subject.model.visits_of(subject.real).find_map(|visit| visit.outcome.as_ref().err());
    match (&subject.file.role, subject.visit) {
        (Role::Instructions, Some(visit)) => Some(loaded(subject, visit)),
        (Role::Instructions | Role::MemoryIndex, None) if skip().is_some() => {
            plain("Does not load", why_not(&subject.model.loader, skip()?).1)
        }
        (Role::MemoryIndex, Some(_)) => plain("Auto memory: loads always, at launch", memory_use(subject)?),
        (Role::MemoryIndex, None) => plain("Memory: loads when its own agent or project starts", memory_use(subject)?),
        (Role::MemoryTopic, _) => {
            plain("Memory topic: read on demand", "Claude finds it through `MEMORY.md`.".to_owned())
        }
        // Its `paths` count only when Claude Code starts in its folder [skills-paths].
        (Role::Skill(base), _) if **base != *subject.project.root => {
            let when = format!("Skill: offered once Claude reads a file in {}", subject.folder_name(base));
            plain(&when, "Its `paths`, if any, count only when Claude Code starts there.".to_owned())
        }
        (Role::Skill(_), _) => {
            let (paths, base) = subject.paths().filter(|(paths, _)| paths.is_scope())?;
            let files = Search::for_patterns(subject.project, &base, &paths.patterns);
            Some(Description {
                when: "Skill: offered once Claude reads a matching file".to_owned(),
                details: Vec::new(),
                files,
            })
        }
        (Role::Stray(..), _) => {
            plain("Does not load", "Claude Code does not look for a file of this name in this place.".to_owned())
        }
        _ => None,
    }
}

fn loaded<'a>(subject: &Subject<'a>, visit: &Visit) -> Description<'a> {
    let mut details: Vec<String> =
        visit.via.iter().map(|(importer, _)| format!("{} imports it.", subject.name(importer))).collect();
    if let Some(frontmatter) = subject.frontmatter().filter(|_| visit.base.is_none()) {
        details.extend(match (&frontmatter.state, frontmatter.scope()) {
            (State::Broken { .. }, _) if subject.base().is_some() => {
                Some("Its frontmatter is not valid YAML.".to_owned())
            }
            (_, Some(_)) => {
                Some("Its `paths` do not count here: they work only in a rule that no `CLAUDE.md` imports.".to_owned())
            }
            _ => None,
        });
    }
    if visit.loads_at_launch() {
        details.push(format!(
            "It applies to every file{}.",
            if visit.scope == Scope::User { " of every project" } else { "" }
        ));
    }
    let files = (!visit.loads_at_launch()).then(|| Search::for_visit(subject.project, visit)).flatten();
    Description { when: format!("Loads {}", when(subject, visit)), details, files }
}

fn memory_use(subject: &Subject<'_>) -> Option<String> {
    let content = &subject.markdown()?.content;
    let (lines, characters) = (content.size.lines, content.characters(subject.text()));
    let is_cut = lines > MAX_MEMORY_LINES || characters > MAX_MEMORY_CHARACTERS;
    Some(format!(
        "It uses {} of {MAX_MEMORY_LINES} lines ({}%) and {} of {} characters ({}%).{}",
        grouped(lines),
        100 * lines / MAX_MEMORY_LINES,
        grouped(characters),
        grouped(MAX_MEMORY_CHARACTERS),
        100 * characters / MAX_MEMORY_CHARACTERS,
        if is_cut { " The rest is cut off." } else { "" }
    ))
}

/// The size of a loaded file, and of all that it pulls in.
pub fn cost(subject: &Subject<'_>, visit: &Visit) -> String {
    match subject.model.with_imports(visit) {
        (1, size) => size.to_string(),
        (files, size) => format!("{}; with {}, {size}", visit.size(), count(files - 1, "import")),
    }
}

pub fn own_cost(subject: &Subject<'_>) -> Option<String> {
    subject.visit.map(|visit| cost(subject, visit)).or_else(|| Some(subject.markdown()?.content.size.to_string()))
}
