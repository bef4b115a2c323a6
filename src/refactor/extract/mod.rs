//! Extract: moves a section to where it loads only when needed, or into a rule of its own.
//!
//! | Step | Answers | Costs |
//! |---|---|---|
//! | [`scope`] | Which files the cursor or the section names | Its text |
//! | [`choices`] | Which [`destinations`] to offer, and what each saves | A few looks at the disk |
//! | [`changes`] | The edit for one choice | A proof |

mod changes;
mod choices;
mod cost;
mod destinations;
mod names;
mod obstacles;
mod scope;
mod section;
#[cfg(test)]
mod tests;

use std::path::PathBuf;

pub use self::changes::changes;
pub use self::choices::{for_common_folder, for_place, for_section, takes_typed_patterns};
pub use self::cost::share_and_saving;
pub use self::destinations::Destination;
pub use self::scope::ExtractScope;
pub use self::section::Section;

use crate::model::When;

/// One place to which a section can move.
pub struct ExtractChoice {
    pub kind: ChoiceKind,
    /// A real path. If the file is there, the section joins its end.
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
    pub effect: String,
    frontmatter: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum ChoiceKind {
    Rule,
    Folder,
    Skill,
}

impl ExtractChoice {
    fn plain(kind: ChoiceKind, to: PathBuf, when: When, effect: String) -> ExtractChoice {
        ExtractChoice {
            kind,
            to,
            when,
            effect,
            patterns: Vec::new(),
            files: None,
            saved: 0,
            frontmatter: Vec::new(),
        }
    }

    pub fn title(&self, section: &Section<'_>) -> String {
        format!("Move {} to {}", section.name(), self.effect)
    }
}
