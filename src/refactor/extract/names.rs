//! What a new rule or skill is called if nobody says.

use std::path::{Path, PathBuf};

use super::section::Section;
use crate::release::{DOT_CLAUDE, RULES};
use crate::syntax::markdown::{Heading, slug};

const LONGEST_NAME: usize = 48;

/// A rule of `base` that is named after the heading.
pub fn free_rule(section: &Section<'_>, base: &Path) -> Option<PathBuf> {
    let tree = &section.document.project.tree;
    let folder = tree.real(&base.join(DOT_CLAUDE).join(RULES));
    candidates(section)
        .map(|name| folder.join(name + ".md"))
        .find(|path| tree.node(path).is_none())
}

/// The heading as a name, and then with a number.
pub fn candidates(section: &Section<'_>) -> impl Iterator<Item = String> + use<> {
    let slug = slug(&section.title().replace(['/', '.'], " "));
    let words = slug
        .split('-')
        .filter(|word| !word.is_empty())
        .collect::<Vec<_>>()
        .join("-");
    let cut: String = words.chars().take(LONGEST_NAME).collect();
    let stem = if cut.is_empty() {
        "section"
    } else {
        cut.trim_end_matches('-')
    }
    .to_owned();
    (1..100).map(move |number| {
        if number == 1 {
            stem.clone()
        } else {
            format!("{stem}-{number}")
        }
    })
}

/// The headings are all that we know of what it is for.
pub fn description(section: &Section<'_>) -> String {
    let title = |heading: &Heading| &section.document.text()[heading.title.clone()];
    let own = section
        .top_headings()
        .map(title)
        .collect::<Vec<_>>()
        .join("; ");
    let topic = match section.parent().filter(|parent| parent.level > 1) {
        Some(parent) => format!("{}: {own}", title(parent)),
        None => own,
    };
    // It would end the frontmatter.
    format!(
        "{}. The project's instructions; use this before such a task.",
        topic.replace("---", "—")
    )
}
