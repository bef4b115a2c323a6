//! When a file loads, in words.

use super::context::why_not;
use crate::loader::document::Document;
use crate::loader::kind::DocumentKind;
use crate::loader::matching::Search;
use crate::loader::visit::{Scope, Visit};
use crate::release::{MAX_MEMORY_CHARACTERS, MAX_MEMORY_LINES};
use crate::syntax::frontmatter::Validity;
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
pub fn when(document: &Document<'_>, visit: &Visit) -> String {
    match (&visit.base, &visit.folder) {
        (Some(_), _) => "when Claude reads a matching file".to_owned(),
        (_, Some(folder)) => format!("when Claude reads a file in {}", document.folder_name(folder)),
        _ => "always, at launch".to_owned(),
    }
}

pub fn describe<'a>(document: &Document<'a>) -> Option<Description<'a>> {
    let plain =
        |when: &str, detail: String| Some(Description { when: when.to_owned(), details: vec![detail], files: None });
    let skip = || document.model.visits_of(&document.real).find_map(|visit| visit.outcome.as_ref().err());
    match (&document.kind, document.visit) {
        (DocumentKind::Instructions | DocumentKind::ImportedProse | DocumentKind::ImportedCode, Some(visit)) => {
            Some(loaded(document, visit))
        }
        (
            DocumentKind::Instructions
            | DocumentKind::ImportedProse
            | DocumentKind::ImportedCode
            | DocumentKind::MemoryIndex,
            None,
        ) if skip().is_some() => plain("Does not load", why_not(&document.model.loader, skip()?).1),
        (DocumentKind::MemoryIndex, Some(_)) => plain("Auto memory: loads always, at launch", memory_use(document)?),
        (DocumentKind::MemoryIndex, None) => {
            plain("Memory: loads when its own agent or project starts", memory_use(document)?)
        }
        (DocumentKind::MemoryTopic, _) => {
            plain("Memory topic: read on demand", "Claude finds it through `MEMORY.md`.".to_owned())
        }
        // Its `paths` count only when Claude Code starts in its folder [skills-paths].
        (DocumentKind::Skill, _) if *document.base()? != *document.project.root => {
            let when =
                format!("Skill: offered once Claude reads a file in {}", document.folder_name(&document.base()?));
            plain(&when, "Its `paths`, if any, count only when Claude Code starts there.".to_owned())
        }
        (DocumentKind::Skill, _) => {
            let (paths, base) = document.paths().filter(|(paths, _)| paths.is_scope())?;
            let files = Search::for_patterns(document.project, &base, &paths.patterns);
            Some(Description {
                when: "Skill: offered once Claude reads a matching file".to_owned(),
                details: Vec::new(),
                files,
            })
        }
        (DocumentKind::Misplaced, _) => {
            plain("Does not load", "Claude Code does not look for a file of this name in this place.".to_owned())
        }
        _ => None,
    }
}

fn loaded<'a>(document: &Document<'a>, visit: &Visit) -> Description<'a> {
    let mut details: Vec<String> =
        visit.via.iter().map(|(importer, _)| format!("{} imports it.", document.name(importer))).collect();
    if let Some(frontmatter) = document.frontmatter().filter(|_| visit.base.is_none()) {
        details.extend(match (&frontmatter.validity, frontmatter.scope()) {
            (Validity::Broken { .. }, _) if document.base().is_some() => {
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
    let files = (!visit.loads_at_launch()).then(|| Search::for_visit(document.project, visit)).flatten();
    Description { when: format!("Loads {}", when(document, visit)), details, files }
}

fn memory_use(document: &Document<'_>) -> Option<String> {
    let content = &document.markdown()?.content;
    let (lines, characters) = (content.size.lines, content.characters(document.text()));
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
pub fn cost(document: &Document<'_>, visit: &Visit) -> String {
    match document.model.with_imports(visit) {
        (1, size) => size.to_string(),
        (files, size) => format!("{}; with {}, {size}", visit.size(), count(files - 1, "import")),
    }
}

pub fn own_cost(document: &Document<'_>) -> Option<String> {
    document.visit.map(|visit| cost(document, visit)).or_else(|| Some(document.markdown()?.content.size.to_string()))
}
