//! Extract: moves a section to where it loads only when needed, or into a rule of its own.
//!
//! | Step | Answers | Costs |
//! |---|---|---|
//! | [`scope`] | Which files the cursor or the section names | Its text |
//! | [`choices`] | Where it can go, and what that saves | A few looks at the disk |
//! | [`changes`] | The edit for one choice | A proof |

mod changes;
mod choices;
mod scope;
mod section;
#[cfg(test)]
mod tests;

use std::path::PathBuf;

pub use self::changes::changes;
pub use self::choices::{for_common_folder, for_place, for_section};
pub use self::scope::ExtractScope;
pub use self::section::Section;

use crate::model::When;
use crate::syntax::markdown::Heading;
use crate::text::wording::{self, printable};

/// One place to which a section can move.
pub struct ExtractChoice {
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
    pub fn title(&self, section: &Section<'_>) -> String {
        const MOST_NAMED: usize = 3;
        const LONGEST: usize = 40;
        let name = |heading: &Heading| {
            let title = printable(&section.document.text()[heading.title.clone()]);
            let cut: String = title.chars().take(LONGEST).collect();
            format!("'{cut}{}'", if cut.len() < title.len() { "…" } else { "" })
        };
        format!(
            "Move {} to {}",
            wording::list(section.top_headings().map(name), MOST_NAMED),
            self.effect
        )
    }
}
