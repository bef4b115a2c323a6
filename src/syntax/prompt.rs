//! What Claude Code expands in the text of a skill or a command. It reads that text as it stands, not as Markdown.

use super::limits::{MENTIONS, PATH_BYTES};
use super::markdown::imports;
use crate::text::{Span, is_space, lines};

/// `$1`, which stands for the second argument.
pub struct Argument {
    pub span: Span,
    pub index: usize,
}

/// `` !`date` ``, or a fence that opens with `!`. It is run, and its output takes its place.
pub struct Snippet {
    pub span: Span,
    pub command: Span,
}

/// Neither `\$1`, `$1k` nor `$1.50` is one [argument-sound, argument-forms].
pub fn arguments(text: &str, body: usize) -> Vec<Argument> {
    let argument = |at: usize| {
        let rest = ahead(text, at + 1);
        let after = rest.trim_start_matches(|c: char| c.is_ascii_digit());
        let is_amount = after
            .strip_prefix(['.', ','])
            .is_some_and(|it| it.starts_with(|c: char| c.is_ascii_digit()));
        if is_amount || after.starts_with(is_word_character) || imports::is_escaped(text, at) {
            return None;
        }
        let digits = &rest[..rest.len() - after.len()];
        Some(Argument {
            span: at..at + 1 + digits.len(),
            index: digits.parse().ok()?,
        })
    };
    positions(text, body, "$").filter_map(argument).collect()
}

/// Fences, comments and code spans in double backticks do not keep one from running [snippet-examples].
pub fn snippets(text: &str, body: usize) -> Vec<Snippet> {
    let mut snippets = Vec::new();
    for at in positions(text, body, "```!") {
        let Some(length) = ahead(text, at + 4).find("```") else {
            continue;
        };
        snippets.push(Snippet {
            span: at..at + 4 + length + 3,
            command: at + 4..at + 4 + length,
        });
    }
    for at in positions(text, body, "!`") {
        let starts_word = at == body || text[..at].ends_with(is_space);
        let Some(length) = ahead(text, at + 2).find('`') else {
            continue;
        };
        let command = at + 2..at + 2 + length;
        if starts_word
            && !text[command.clone()].trim().is_empty()
            && !is_in_single_backticks(text, at)
        {
            snippets.push(Snippet {
                span: at..command.end + 1,
                command,
            });
        }
    }
    snippets
}

/// Backticks pair up from the start of the line. A pair that follows `!` or another backtick hides nothing.
fn is_in_single_backticks(text: &str, at: usize) -> bool {
    let near = text.floor_char_boundary(at.saturating_sub(PATH_BYTES));
    let before = &text[near..at];
    let line = &before[lines::line_at(before, before.len()).start..];
    let mut open = None;
    for (tick, _) in line.match_indices('`') {
        let closes = open.is_some_and(|start| start + 1 < tick);
        open = if closes { None } else { Some(tick) };
    }
    open.is_some_and(|start| !line[..start].ends_with(['!', '`']))
}

pub(super) fn positions<'a>(
    text: &'a str,
    body: usize,
    word: &'a str,
) -> impl Iterator<Item = usize> + 'a {
    memchr::memmem::find_iter(&text.as_bytes()[body..], word)
        .take(MENTIONS)
        .map(move |at| body + at)
}

/// As much of the text from `start` on as a path can take up.
pub(super) fn ahead(text: &str, start: usize) -> &str {
    &text[start..text.floor_char_boundary(start + PATH_BYTES)]
}

pub(super) fn is_word_character(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The recording shows which examples ran: their command is gone from the text.
    #[test]
    fn the_snippets_that_claude_code_ran() {
        let case = include_str!("../../tests/conformance/cases/snippet-examples.json");
        let case: serde_json::Value = serde_json::from_str(case).unwrap();
        for (name, after) in case["observed"]["after"].as_object().unwrap() {
            let text = case["files"][format!("repo/.claude/skills/{name}/SKILL.md")]
                .as_str()
                .unwrap();
            let ran = text.matches("echo").count()
                - after["text"].as_str().unwrap().matches("echo").count();
            assert_eq!(snippets(text, 0).len(), ran, "{name}");
        }
    }
}
