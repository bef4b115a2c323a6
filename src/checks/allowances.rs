//! What a suppression could silence. Running a check for its findings is this layer's job, and no diagnostic's.

use super::Check;
use super::settings::unused_allow;
use crate::model::Document;
use crate::project::Level;
use crate::syntax::frontmatter::Validity;

/// Other checks ask git only where something went, and find the same faults without it.
const FOUND_IN_HISTORY: [&Check; 5] = [
    &super::files::drifted_copy::CHECK,
    &super::prose::removed_command::CHECK,
    &super::prose::removed_path::CHECK,
    &super::prose::moved_line::CHECK,
    &super::prose::stale_version::CHECK,
];

/// Where the findings of a check start in a document, allowed or not, in order.
/// `None` if the check does not run here or cannot know, so that it may find more at another time or on another machine.
pub(super) fn findings(document: &Document<'_>, check: &Check) -> Option<Vec<usize>> {
    let project = document.project;
    let is_off = project.config.level(check.code).unwrap_or(check.level) == Level::Off;
    let asks_itself = check.code == unused_allow::CHECK.code;
    let is_about_a_change = check.code == super::size::context_growth::CHECK.code;
    if is_off || asks_itself || is_about_a_change || !is_fully_checked(document) {
        return None;
    }
    if !check.runs_on(document) {
        return Some(Vec::new());
    }
    let mut starts: Vec<usize> = (check.run)(document)
        .iter()
        .map(|finding| finding.span.start)
        .collect();
    // Gaps come to light as the check runs into them.
    let needs_history = FOUND_IN_HISTORY.iter().any(|it| it.code == check.code);
    if needs_history
        && project
            .history()
            .is_none_or(|history| !history.gaps().is_empty())
    {
        return None;
    }
    starts.sort_unstable();
    Some(starts)
}

/// Many checks are silent on a file that does not load or is not read in full. They speak again once that is mended.
fn is_fully_checked(document: &Document<'_>) -> bool {
    let is_held_back = document.kind.has_imports() && document.visit.is_none();
    let is_unread = document
        .markdown()
        .is_some_and(|markdown| markdown.excess.is_some())
        || document.frontmatter().is_some_and(|it| {
            matches!(it.validity, Validity::Broken { .. } | Validity::Unread(..))
        })
        || document
            .settings()
            .is_some_and(|settings| settings.in_effect().is_none());
    document.source.is_some() && !is_held_back && !is_unread
}
