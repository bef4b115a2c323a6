//! One entry of a completion list.

use crate::text::Edit;

/// Past this, the editor asks again as the user types on.
pub const MOST_ITEMS: usize = 200;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum ItemKind {
    Key,
    File,
    Folder,
    Pattern,
    Name,
}

pub struct Item {
    pub label: String,
    pub kind: ItemKind,
    pub detail: Option<String>,
    pub edit: Edit,
    /// What the editor compares with the text that `edit` replaces.
    pub filter: String,
}

/// Whether the letters stand in the name in this order, as editors match them.
pub fn has_letters(name: &str, letters: &str) -> bool {
    let mut rest = name.chars().flat_map(char::to_lowercase);
    letters
        .chars()
        .flat_map(char::to_lowercase)
        .all(|letter| rest.any(|it| it == letter))
}
