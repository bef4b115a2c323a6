//! Text that tells how things were. A name in it is right although nothing has that name today.

use crate::syntax::markdown::Markdown;

/// Whether the file, whose path is from the root, is a changelog, a decision or a plan.
pub fn is_record(path: &str) -> bool {
    let path = path.to_lowercase();
    let (folders, name) = path.rsplit_once('/').unwrap_or(("", &path));
    let stem = name.split('.').next().unwrap_or(name);
    // A skill or a command of such a name tells how to write one.
    let is_instruction =
        ["skills", "commands", "agents", "rules"].iter().any(|it| folders.contains(&format!(".claude/{it}")));
    let is_in_records = folders.split('/').any(|folder| ["adr", "adrs", "decisions", "plans"].contains(&folder));
    !is_instruction && (is_in_records || ["changelog", "changes", "history", "news"].contains(&stem))
}

/// The sections of a file that are a changelog.
pub fn changelog_sections<'a>(text: &'a str, markdown: &'a Markdown) -> impl Iterator<Item = &'a crate::syntax::Span> {
    const TITLES: [&str; 7] =
        ["changelog", "change log", "history", "version history", "recent changes", "recent updates", "release notes"];
    let is_changelog = |title: &str| {
        let without_aside = title.split(" (").next().unwrap_or(title);
        TITLES.iter().any(|it| it.eq_ignore_ascii_case(without_aside))
    };
    markdown.headings.iter().filter(move |it| is_changelog(&text[it.title.clone()])).map(|it| &it.section)
}

pub fn is_ticked_task(line: &str) -> bool {
    let item = line.trim_start_matches(|c: char| c.is_ascii_digit() || " \t>-*+.)".contains(c));
    item.starts_with("[x] ") || item.starts_with("[X] ")
}

/// Whether the line says that something went or moved. A path that holds such a word does not.
pub fn tells_of_removal(line: &str) -> bool {
    const WORDS: [&str; 6] = ["removed", "deleted", "moved", "renamed", "replaced", "formerly"];
    let line = line.to_lowercase();
    let mut words = line.split_whitespace().map(|word| word.trim_matches(|c: char| !c.is_alphanumeric() && c != '/'));
    line.contains("no longer") || words.any(|word| WORDS.contains(&word))
}
