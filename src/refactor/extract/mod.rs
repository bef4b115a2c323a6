//! Extract: moves a section to where it loads only when needed, or into a rule of its own.
//!
//! | Step | Answers | Costs |
//! |---|---|---|
//! | [`scope`], [`procedure`] | Which files the section is about, and whether it is the steps of a task | Its text |
//! | [`choices`] | Where it can go, and what that saves | A few looks at the disk |
//! | [`changes`] | The edit for one choice | A proof |

mod changes;
mod choices;
mod procedure;
mod scope;
mod section;
#[cfg(test)]
mod tests;

use std::path::PathBuf;

pub use changes::changes;
pub use choices::choices;
pub use section::Section;

use crate::loader::effect::When;

/// One place to which a section can move.
pub struct Choice {
    pub kind: ChoiceKind,
    /// A real path. Only a folder's `CLAUDE.md` may be there already.
    pub to: PathBuf,
    /// When that file will load or, as a skill, be offered.
    pub when: When,
    /// Its `paths`.
    pub patterns: Vec<String>,
    /// For how many files the text will load. `None` if it does not depend on files, or the index is not ready.
    pub files: Option<usize>,
    /// The tokens that no longer load at launch.
    pub saved: usize,
    /// The place and the effect, in the words of a title.
    effect: String,
    frontmatter: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum ChoiceKind {
    Rule,
    Folder,
    Skill,
}

impl Choice {
    pub fn title(&self) -> String {
        format!("Move to {}", self.effect)
    }

    /// For where it is not evident which section moves.
    pub fn title_naming(&self, section: &Section<'_>) -> String {
        format!("Move the section {} to {}", section.document.quote(&section.heading.title), self.effect)
    }
}
