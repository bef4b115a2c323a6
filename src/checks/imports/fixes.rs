//! The fix that makes an import load the file that it was meant to.

use crate::checks::{Fix, Goal};
use crate::intent::imports::guess::{Guess, Lookup, is_same_file, is_written_as_path};
use crate::intent::imports::readings::Spelling;
use crate::intent::other_tools;
use crate::model::Document;
use crate::release;
use crate::text::{Edit, is_space, lines, wording};

impl Guess {
    pub fn fix(&self, document: &Document<'_>) -> Option<Fix> {
        let replacement = self.replacement(document)?;
        let title = match (self.spelling, self.lookup) {
            (Spelling::Attached | Spelling::LineNumber, Lookup::Right) => {
                "Put a space after the path".to_owned()
            }
            _ => format!(
                "Write {}",
                wording::code(format!("@{}", replacement.trim_end()))
            ),
        };
        Some(self.fix_by(
            document,
            title,
            Edit::replace(self.span.clone(), replacement),
        ))
    }

    /// A fix whose edit is meant to make the guessed file load.
    pub fn fix_by(&self, document: &Document<'_>, title: String, edit: Edit) -> Fix {
        Fix::safe(title, [document.change(edit)], self.goal(document))
            .safe_if(self.is_certain(document))
    }

    fn goal(&self, document: &Document<'_>) -> Goal {
        Goal::Loads(document.project.tree.real(&self.file))
    }

    /// A line number asks for less than the whole file, a file of a like name may be another file, and a
    /// template's path is meant for wherever it is copied.
    fn is_certain(&self, document: &Document<'_>) -> bool {
        let is_read_from_elsewhere =
            || document.project.is_sample(&document.real) || is_read_under_other_name(document);
        // A space would undo emphasis, or cut a wildcard or a placeholder from its path.
        let text = document.text();
        let tail = text[self.span.end..].split(is_space).next().unwrap_or("");
        let has_markup = tail.contains(['*', '_', '~', '<', '{', '$']) && !tail.starts_with("</");
        let is_struck = text[lines::line_at(text, self.span.start)].contains("~~");
        let is_in_doubt = self.spelling == Spelling::LineNumber
            || has_markup
            || is_struck
            || (self.lookup == Lookup::FromAbove && is_read_from_elsewhere());
        !is_in_doubt
            && (is_written_as_path(&self.path)
                || (self.path.contains('/') && self.fills_line(document.text())))
            && is_same_file(document, &self.path, &self.file, self.lookup)
    }

    fn fills_line(&self, text: &str) -> bool {
        text[lines::line_at(text, self.span.start)]
            .trim()
            .strip_prefix('@')
            == Some(&text[self.span.clone()])
    }
}

/// Another tool starts from the folder of its own link, or from the root.
fn is_read_under_other_name(document: &Document<'_>) -> bool {
    let folder = document.project.show(document.folder());
    let is_tools =
        |name: &str| name.len() > 1 && name.starts_with('.') && name != release::DOT_CLAUDE;
    folder.split('/').any(is_tools) || other_tools::link_to(document.model, &document.real)
}
