//! Text that tells how things were. A name in it is right although nothing has that name today.

use super::sentence::without_paths;
use super::vocabulary;
use crate::syntax::Markdown;

/// Whether the file, whose path is from the root, is a changelog, a decision or a plan.
pub fn is_record(path: &str) -> bool {
    let path = path.to_lowercase();
    let (folders, name) = path.rsplit_once('/').unwrap_or(("", &path));
    let stem = name.split('.').next().unwrap_or(name);
    // A skill or a command of such a name tells how to write one.
    let is_instruction = ["skills", "commands", "agents", "rules"]
        .iter()
        .any(|it| folders.contains(&format!(".claude/{it}")));
    let is_in_records = folders
        .split('/')
        .any(|folder| vocabulary::RECORD_FOLDERS.has(folder));
    !is_instruction && (is_in_records || vocabulary::RECORD_FILES.has(stem))
}

/// The sections of a file that are a changelog.
pub fn changelog_sections<'a>(
    text: &'a str,
    markdown: &'a Markdown,
) -> impl Iterator<Item = &'a crate::text::Span> {
    let is_changelog =
        |title: &str| vocabulary::RECORD_TITLES.has(title.split(" (").next().unwrap_or(title));
    markdown
        .headings
        .iter()
        .filter(move |it| is_changelog(&text[it.title.clone()]))
        .map(|it| &it.section)
}

pub fn is_ticked_task(line: &str) -> bool {
    let item = line.trim_start_matches(|c: char| c.is_ascii_digit() || " \t>-*+.)".contains(c));
    item.starts_with("[x] ") || item.starts_with("[X] ")
}

/// Whether the line says that something went or moved.
pub fn tells_of_removal(line: &str) -> bool {
    vocabulary::REMOVAL.are_in(&without_paths(line))
}
