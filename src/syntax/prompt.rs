//! What Claude Code expands in the text of a skill or a command. It reads that text as it stands, not as Markdown.

use super::limits::{MENTIONS, PATH_BYTES};
use super::markdown::Markdown;
use super::references::{Form, Reference};
use super::vocabulary;
use super::{Span, imports, is_space, lines};
use crate::release::{PROJECT_FOLDER_PLACEHOLDER, SKILL_FOLDER_PLACEHOLDER};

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

/// Each `@path` from `body` on. One that starts with the skill's folder is among [`skill_paths`] [mention-forms].
pub fn mentions(text: &str, body: usize) -> Vec<Reference> {
    let starts_word = |&at: &usize| at == body || text[..at].ends_with(|c| is_space(c) || c == '。');
    let starts = positions(text, body, "@").filter(starts_word);
    starts.filter_map(|at| mention(text, at)).collect()
}

fn mention(text: &str, at: usize) -> Option<Reference> {
    let rest = ahead(text, at + 1);
    let (mut span, end) = match rest.strip_prefix('"').and_then(|quoted| quoted.find('"')) {
        Some(length) => (at + 2..at + 2 + length, at + 3 + length),
        None => {
            let word = rest.split(is_space).next()?.trim_end_matches(|c| !is_word_character(c));
            (at + 1..at + 1 + word.len(), at + 1 + word.len())
        }
    };
    span.end = span.start + text[span.clone()].split('#').next()?.len();
    if let Some(path) = text[span.clone()].strip_prefix(PROJECT_FOLDER_PLACEHOLDER) {
        span.start = span.end - path.strip_prefix('/')?.len();
    }
    let path = &text[span.clone()];
    if path.is_empty() || path.starts_with(SKILL_FOLDER_PLACEHOLDER) {
        return None;
    }
    Some(Reference { whole: at..end, ..Reference::plain(Form::Mention, span, path) })
}

/// Each path after `${CLAUDE_SKILL_DIR}/`.
pub fn skill_paths(text: &str, body: usize) -> Vec<Reference> {
    positions(text, body, SKILL_FOLDER_PLACEHOLDER).filter_map(|at| skill_path(text, at)).collect()
}

fn skill_path(text: &str, at: usize) -> Option<Reference> {
    let slash = at + SKILL_FOLDER_PLACEHOLDER.len();
    let rest = ahead(text, slash).strip_prefix('/')?;
    let is_quoted = text[..at].ends_with('"');
    let in_quotes = rest.split_once('"').map(|(path, _)| path).filter(|path| is_quoted && is_one_path(path));
    let word = || rest.split(|c| is_space(c) || "`\"'()|;,:#&\\。、，：（）".contains(c)).next().unwrap_or(rest);
    let mut path = in_quotes.unwrap_or_else(word);
    // Punctuation, the end of emphasis or a particle may follow the extension.
    let bare = path.trim_end_matches(|c| !is_word_character(c));
    if crate::release::has_known_extension(bare) {
        path = bare;
    } else if !path.ends_with("..") {
        path = path.trim_end_matches(['.', '!', '?']);
    }
    if path.is_empty() {
        return None;
    }
    let span = slash + 1..slash + 1 + path.len();
    Some(Reference { whole: at..span.end, ..Reference::plain(Form::SkillPath, span, path) })
}

/// Quotes may also hold a script with its arguments.
fn is_one_path(quoted: &str) -> bool {
    let first = quoted.split(' ').next().unwrap_or(quoted);
    !quoted.contains(['\n', '\r', '$']) && !first.contains('.') && crate::release::has_known_extension(quoted)
}

/// Each `/name` that stands as a word of its own.
pub fn invocations(text: &str, body: usize) -> Vec<Reference> {
    let starts_word = |&at: &usize| at == body || text[..at].ends_with(|c| is_space(c) || "`(*\"'[|".contains(c));
    let invocation = |at: usize| {
        let span = name_at(text, at + 1)?;
        let mut after = text[span.end..].chars();
        let is_path = match after.next() {
            Some('.') => after.next().is_some_and(is_word_character),
            next => next == Some('/'),
        };
        if is_path || is_route(text, at) {
            return None;
        }
        Some(Reference { whole: at..span.end, ..Reference::plain(Form::Invocation, span.clone(), &text[span]) })
    };
    positions(text, body, "/").filter(starts_word).filter_map(invocation).collect()
}

/// `GET /users` and `[users](/users)` belong to a web site.
fn is_route(text: &str, slash: usize) -> bool {
    const BEFORE_PATH: [&str; 6] = ["GET", "POST", "PUT", "PATCH", "DELETE", "cd"];
    let before = &text[text.ceil_char_boundary(slash.saturating_sub(32))..slash];
    let words = before.rsplit('\n').next().unwrap_or("").rsplit(|c: char| !c.is_ascii_alphabetic());
    let previous = words.filter(|word| !word.is_empty()).find(|word| !vocabulary::BEFORE_PLACE.has(word));
    before.ends_with("](")
        || previous.is_some_and(|word| BEFORE_PATH.contains(&word) || vocabulary::BEFORE_ROUTE.has(word))
}

/// In code, `rm -rf /build` and `get("/users")` are paths, whatever the skills are called.
pub fn is_path_in_code(text: &str, markdown: &Markdown, invocation: &Reference) -> bool {
    let slash = invocation.whole.start;
    let around = |spans: &[Span]| {
        let span = spans.get(spans.partition_point(|span| span.end <= slash))?;
        if span.start <= slash { Some(span.start) } else { None }
    };
    let Some(start) = around(&markdown.code_spans).or_else(|| around(&markdown.code_blocks)) else { return false };
    let near = &text[start.max(text.ceil_char_boundary(slash.saturating_sub(PATH_BYTES)))..slash];
    let before = near.rsplit(['\n', '\r']).next().unwrap_or(near);
    if ["claude ", "Skill(", "SlashCommand("].iter().any(|caller| before.contains(caller)) {
        return false;
    }
    let follows_word = before.contains(char::is_alphabetic) && !before.trim_end().ends_with([':', '→', '>', '`']);
    before.ends_with(['"', '\'']) || (follows_word && !invocation.path.contains(['-', ':']))
}

/// The name in `subagent_type: "reviewer"`, `subagent_type=reviewer` and the like.
pub fn subagent_types(text: &str, body: usize) -> Vec<Reference> {
    const KEY: &str = "subagent_type";
    const QUOTES: [char; 5] = ['"', '\'', '`', '*', ' '];
    let subagent_type = |at: usize| {
        let rest = ahead(text, at + KEY.len());
        let value = rest.trim_start_matches(QUOTES).strip_prefix([':', '='])?.trim_start_matches(QUOTES);
        let span = name_at(text, at + KEY.len() + rest.len() - value.len())?;
        Some(Reference::plain(Form::SubagentType, span.clone(), &text[span]))
    };
    positions(text, body, KEY).filter_map(subagent_type).collect()
}

fn name_at(text: &str, start: usize) -> Option<Span> {
    let name = ahead(text, start).split(|c: char| !c.is_alphanumeric() && !"-_:".contains(c)).next()?;
    let name = name.trim_end_matches(':');
    if name.is_empty() { None } else { Some(start..start + name.len()) }
}

/// Neither `\$1`, `$1k` nor `$1.50` is one [argument-sound, argument-forms].
pub fn arguments(text: &str, body: usize) -> Vec<Argument> {
    let argument = |at: usize| {
        let rest = ahead(text, at + 1);
        let after = rest.trim_start_matches(|c: char| c.is_ascii_digit());
        let is_amount = after.strip_prefix(['.', ',']).is_some_and(|it| it.starts_with(|c: char| c.is_ascii_digit()));
        if is_amount || after.starts_with(is_word_character) || imports::is_escaped(text, at) {
            return None;
        }
        let digits = &rest[..rest.len() - after.len()];
        Some(Argument { span: at..at + 1 + digits.len(), index: digits.parse().ok()? })
    };
    positions(text, body, "$").filter_map(argument).collect()
}

/// Fences, comments and code spans in double backticks do not keep one from running [snippet-examples].
pub fn snippets(text: &str, body: usize) -> Vec<Snippet> {
    let mut snippets = Vec::new();
    for at in positions(text, body, "```!") {
        let Some(length) = ahead(text, at + 4).find("```") else { continue };
        snippets.push(Snippet { span: at..at + 4 + length + 3, command: at + 4..at + 4 + length });
    }
    for at in positions(text, body, "!`") {
        let starts_word = at == body || text[..at].ends_with(is_space);
        let Some(length) = ahead(text, at + 2).find('`') else { continue };
        let command = at + 2..at + 2 + length;
        if starts_word && !text[command.clone()].trim().is_empty() && !is_in_single_backticks(text, at) {
            snippets.push(Snippet { span: at..command.end + 1, command });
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

fn positions<'a>(text: &'a str, body: usize, word: &'a str) -> impl Iterator<Item = usize> + 'a {
    memchr::memmem::find_iter(&text.as_bytes()[body..], word).take(MENTIONS).map(move |at| body + at)
}

/// As much of the text from `start` on as a path can take up.
fn ahead(text: &str, start: usize) -> &str {
    &text[start..text.floor_char_boundary(start + PATH_BYTES)]
}

fn is_word_character(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

#[cfg(test)]
mod tests {
    use super::*;

    fn paths(find: fn(&str, usize) -> Vec<Reference>, text: &str) -> Vec<String> {
        find(text, 0).into_iter().map(|reference| reference.path).collect()
    }

    #[test]
    fn a_mention_ends_with_its_last_letter() {
        let text = "@a.txt. (@no.txt) (see @b.txt) @\"c d.txt\" @e.txt#L1-2 `@no.txt` `cat @f.txt` @g.txt를 \
            @${CLAUDE_PROJECT_DIR}/h.txt @${CLAUDE_SKILL_DIR}/no.txt me@no.org @";
        assert_eq!(paths(mentions, text), ["a.txt", "b.txt", "c d.txt", "e.txt", "f.txt", "g.txt", "h.txt"]);
    }

    #[test]
    fn paths_in_the_skills_folder() {
        let text = "`DIR/a.sh -v` DIR/b.md. **DIR/c.md** \"DIR/d e.md\" \"DIR/f.sh g.md\" DIR/h/ DIR/한.md를 DIR DIR/";
        let found = paths(skill_paths, &text.replace("DIR", SKILL_FOLDER_PLACEHOLDER));
        assert_eq!(found, ["a.sh", "b.md", "c.md", "d e.md", "f.sh", "h/", "한.md"]);
    }

    #[test]
    fn names() {
        assert_eq!(
            paths(invocations, "/a, `/db:seed` /usr/bin and/or /b.md GET /d [e](/e) /c."),
            ["a", "db:seed", "c"]
        );
        let text = "subagent_type=a \"subagent_type\": \"b-c\" `subagent_type`: `d` the subagent_type is";
        assert_eq!(paths(subagent_types, text), ["a", "b-c", "d"]);
    }

    /// The recording shows which examples ran: their command is gone from the text.
    #[test]
    fn the_snippets_that_claude_code_ran() {
        let case = include_str!("../../tests/conformance/cases/snippet-examples.json");
        let case: serde_json::Value = serde_json::from_str(case).unwrap();
        for (name, after) in case["observed"]["after"].as_object().unwrap() {
            let text = case["files"][format!("repo/.claude/skills/{name}/SKILL.md")].as_str().unwrap();
            let ran = text.matches("echo").count() - after["text"].as_str().unwrap().matches("echo").count();
            assert_eq!(snippets(text, 0).len(), ran, "{name}");
        }
    }
}
