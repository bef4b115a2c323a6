//! What loads in place of a `MEMORY.md` that is not there: a list of the topic files [memory-no-index*].

use std::path::Path;

use crate::files::{NodeKind, Tree, paths};
use crate::release::{
    MAX_TOPIC_CHARACTERS, MAX_TOPIC_LIST_CHARACTERS, MAX_TOPICS, MEMORY_MD, UNLISTED_MEMORY_FOLDERS,
};
use crate::syntax::Frontmatter;

/// A setting can make any folder the memory folder, the top of the disk too.
const MOST_PATHS_SEARCHED: usize = 1000;
/// A line is cut at its last space, unless that stands before this character.
const EARLIEST_CUT: usize = 90;

/// Empty if there is no topic. Claude Code puts the last changed first, and we go by name.
pub fn text(tree: &Tree, folder: &Path) -> String {
    let mut lines = Vec::new();
    let mut characters = 0;
    let mut pending = vec![folder.to_path_buf()];
    for _ in 0..MOST_PATHS_SEARCHED {
        let Some(path) = pending.pop() else { break };
        let Some(node) = tree.node(&path) else {
            continue;
        };
        if node.kind == NodeKind::Folder {
            if !node.is_link || path == folder {
                let names = tree.list(&path);
                pending.extend(
                    names
                        .iter()
                        .rev()
                        .filter(|name| is_listed(name))
                        .map(|name| path.join(name)),
                );
            }
            continue;
        }
        let Some(stem) = paths::name(&path).strip_suffix(".md") else {
            continue;
        };
        let Ok(source) = tree.read(&node) else {
            continue;
        };
        let line = line(stem, &paths::relative(folder, &path), &source.text);
        characters += line.chars().count();
        if lines.len() == MAX_TOPICS || characters > MAX_TOPIC_LIST_CHARACTERS {
            break;
        }
        characters += "\n".len();
        lines.push(line);
    }
    lines.join("\n")
}

fn is_listed(name: &str) -> bool {
    let is_reserved = name == MEMORY_MD || UNLISTED_MEMORY_FOLDERS.contains(&name);
    !is_reserved && !name.starts_with('.') && !name.contains(['[', ']'])
}

fn line(stem: &str, relative: &str, text: &str) -> String {
    let link = format!("- [{stem}]({relative})");
    let frontmatter = Frontmatter::parse(text);
    let description = frontmatter
        .as_ref()
        .and_then(|it| it.field("description")?.value.as_text())
        .unwrap_or_default();
    let words: Vec<&str> = description.split_whitespace().collect();
    if words.is_empty() {
        return link;
    }
    shortened(format!("{link} — {}", words.join(" ")))
}

fn shortened(line: String) -> String {
    let characters: Vec<char> = line.chars().collect();
    if characters.len() <= MAX_TOPIC_CHARACTERS {
        return line;
    }
    let fitting = &characters[..MAX_TOPIC_CHARACTERS - 1];
    let end = match fitting.iter().rposition(|&c| c == ' ') {
        Some(space) if space >= EARLIEST_CUT => space,
        _ => fitting.len(),
    };
    fitting[..end].iter().chain(&['…']).collect()
}

#[cfg(test)]
mod tests {
    use crate::fixture::Fixture;

    #[test]
    fn the_list_is_cut_by_lines_and_by_characters() {
        for (description, lines) in [("d".to_owned(), 140), ("d".repeat(125), 119)] {
            let topic = |number| {
                format!("//- m/t{number:03}.md\n---\ndescription: {description}\n---\nText.\n")
            };
            let fixture = Fixture::new(&(0..150).map(topic).collect::<String>());
            let project = fixture.model.project();
            assert_eq!(
                super::text(&project.tree, &project.root.join("m"))
                    .lines()
                    .count(),
                lines
            );
        }
    }
}
