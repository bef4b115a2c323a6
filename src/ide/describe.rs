//! When a file loads, in words.

use std::path::Path;

use super::describe_offer::{self, Summary};
use crate::model::{Document, DocumentKind, Scope, Visit, When};
use crate::release::{MAX_MEMORY_CHARACTERS, MAX_MEMORY_LINES};
use crate::report::coverage::Coverage;
use crate::report::reasons::Reason;
use crate::syntax::frontmatter::Validity;
use crate::text::wording::{count, grouped};

pub struct Description<'a> {
    /// A few words, without a full stop.
    pub when: String,
    /// Sentences that say more.
    pub details: Vec<String>,
    /// The files that it applies to, where that is not all of them.
    pub files: Option<Coverage<'a>>,
}

/// Follows "loads".
pub fn when(document: &Document<'_>, visit: &Visit) -> String {
    match When::of(visit) {
        When::Launch => "always, at launch".to_owned(),
        later => format!("when {}", trigger(document, &later)),
    }
}

/// Where Claude Code is taken to start, if that is not the project's root.
pub fn launch_folder(document: &Document<'_>) -> Option<String> {
    when_started_in(document, &document.model.loader.cwd)
}

pub fn when_started_in(document: &Document<'_>, cwd: &Path) -> Option<String> {
    (*cwd != *document.project.root)
        .then(|| format!("when started in {}", document.folder_name(cwd)))
}

/// What brings text that does not come at launch.
pub fn trigger(document: &Document<'_>, when: &When) -> String {
    match when {
        When::Nested(folder) => format!("Claude reads a file in {}", document.folder_name(folder)),
        When::Installed => "its plugin is installed".to_owned(),
        _ => "Claude reads a matching file".to_owned(),
    }
}

pub fn describe<'a>(document: &Document<'a>) -> Option<Description<'a>> {
    match document.kind {
        DocumentKind::Instructions | DocumentKind::ImportedProse | DocumentKind::ImportedCode => {
            match document.visit {
                Some(visit) => Some(loaded(document, visit)),
                None => skipped(document),
            }
        }
        DocumentKind::MemoryIndex => memory_index(document),
        DocumentKind::MemoryTopic => Some(plain(
            "Memory topic: read on demand",
            "Claude finds it through `MEMORY.md`.",
        )),
        DocumentKind::Skill | DocumentKind::Command | DocumentKind::Subagent => offered(document),
        DocumentKind::Misplaced => Some(plain(
            "Does not load",
            "Claude Code does not look for a file of this name in this place.",
        )),
        _ => None,
    }
}

fn plain<'a>(when: &str, detail: &str) -> Description<'a> {
    Description {
        when: when.to_owned(),
        details: vec![detail.to_owned()],
        files: None,
    }
}

fn skipped<'a>(document: &Document<'a>) -> Option<Description<'a>> {
    let skip = document
        .model
        .visits_of(&document.real)
        .find_map(|visit| visit.outcome.as_ref().err())?;
    let reason = Reason::of_skip(document.project, skip).sentence();
    match Coverage::intended(document) {
        None => Some(plain("Does not load", &reason)),
        files => Some(Description {
            files,
            ..plain(
                "Once it has text, loads when Claude reads a matching file",
                &reason,
            )
        }),
    }
}

fn memory_index<'a>(document: &Document<'a>) -> Option<Description<'a>> {
    if document.visit.is_some() {
        return Some(plain(
            "Auto memory: loads always, at launch",
            &memory_use(document)?,
        ));
    }
    if let Some(description) = skipped(document) {
        return Some(description);
    }
    Some(plain(
        "Memory: loads when its own agent or project starts",
        &memory_use(document)?,
    ))
}

fn offered<'a>(document: &Document<'a>) -> Option<Description<'a>> {
    let offer = document.offer()?;
    let Summary { title, details, .. } = describe_offer::summary(document, offer);
    let is_scoped = !offer.is_manual && matches!(offer.outcome, Ok(When::Pattern { .. }));
    let files = if is_scoped {
        Coverage::of(document).filter(Coverage::is_partial)
    } else {
        None
    };
    Some(Description {
        when: title,
        details,
        files,
    })
}

fn loaded<'a>(document: &Document<'a>, visit: &Visit) -> Description<'a> {
    let mut details = Vec::new();
    if let Some((importer, _)) = &visit.via {
        details.push(format!("{} imports it.", document.name(importer)));
    }
    if visit.base.is_none() {
        details.extend(why_unscoped(document).map(str::to_owned));
    }
    let mut files = None;
    if visit.loads_at_launch() {
        let projects = if visit.scope == Scope::User {
            " of every project"
        } else {
            ""
        };
        details.push(format!("It applies to every file{projects}."));
    } else {
        files = Coverage::of(document).filter(Coverage::is_partial);
    }
    Description {
        when: format!("Loads {}", when(document, visit)),
        details,
        files,
    }
}

/// Why the frontmatter does not narrow when the file loads, if it seems meant to.
fn why_unscoped(document: &Document<'_>) -> Option<&'static str> {
    let frontmatter = document.frontmatter()?;
    if matches!(frontmatter.validity, Validity::Broken { .. }) && document.base().is_some() {
        return Some("Its frontmatter is not valid YAML.");
    }
    if frontmatter.scope().is_some() {
        return Some(
            "Its `paths` do not count here: they work only in a rule that no `CLAUDE.md` imports.",
        );
    }
    None
}

fn memory_use(document: &Document<'_>) -> Option<String> {
    let content = &document.markdown()?.content;
    let lines = content.size.lines;
    let characters = content.characters(document.text());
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
        (files, size) => format!(
            "{}; with {}, {size}",
            visit.size(),
            count(files - 1, "import")
        ),
    }
}

pub fn own_cost(document: &Document<'_>) -> Option<String> {
    match (document.visit, document.offer()) {
        (Some(visit), _) => {
            let costs = [cost(document, visit)]
                .into_iter()
                .chain(describe_offer::listing_cost(document));
            Some(costs.collect::<Vec<_>>().join("; "))
        }
        (None, Some(offer)) => Some(describe_offer::summary(document, offer).cost),
        (None, None) => Some(document.markdown()?.content.size.to_string()),
    }
}
