//! Whether a text that names a file wants Claude to read it.

use crate::syntax::{Span, lines};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stance {
    /// "Read `AGENTS.md` first."
    Wanted,
    /// "Do not copy `AGENTS.md`."
    Unclear,
    /// "Codex reads `AGENTS.md`."
    ForOthers,
    /// "Do not read `AGENTS.md`."
    Unwanted,
}

// Each list holds phrases in lower case, which `|` separates.
const NEGATIONS: &str = "not|never|no|don't|dont|doesn't|shouldn't|mustn't|cannot|can't|isn't|nor|avoid|instead of|\
                         rather than|unlike|except|nicht|kein|keine|pas|jamais|não|nunca|non|не";
/// In these languages a negation is part of a longer word.
const ATTACHED_NEGATIONS: &str = "마세요|마십시오|말 것|마라|않|금지|무시|ない|ません|禁止|無視|不要|不必|无需|勿|忽略";
const READING: &str = "read|load|follow|use|open|import|consult|look at|refer to|rely on|apply";
const DISMISSALS: &str = "ignore|disregard|skip";
const RETIRED: &str = "deprecated|obsolete|outdated|out of date|stale|legacy|ignored|not for|not meant|not intended|\
                       not apply|doesn't apply|not be read|not be loaded|no longer";
const OTHER_TOOLS: &str = "codex|cursor|copilot|gemini|windsurf|aider|opencode|cline|jules|devin|\
                           other tools|other agents|other assistants|other ai|other coding|another tool|another agent|\
                           non claude";
/// With one of these, the other tools are named as fellow readers.
const SHARING: &str = "claude|all|both|every|shared|share|shares|same|too|also|as well|source of truth|canonical";
const POINTERS: &str = "see|read|follow|refer|consult|check";

/// `name` is where the file is named.
pub fn towards(text: &str, name: &Span) -> Stance {
    let line = lines::line_at(text, name.start);
    let (left, right) = (lead_in(text, &line, name), &text[name.end..line.end]);
    let (before, after) = (Words::of(last_part(left, ".!?;,")), Words::of(first_part(right, ".!?;,")));
    let is_negated = before.has(NEGATIONS);
    if is_unwanted(&before, &after, &Words::of(right)) {
        return Stance::Unwanted;
    }
    let sentence = Words::of(&format!("{} {}", last_part(left, ".!?"), first_part(right, ".!?")));
    let is_shared = sentence.has(SHARING) && !sentence.has("non claude|not claude|only");
    if sentence.has(OTHER_TOOLS) && !is_shared {
        let is_addressed_to_claude = sentence.starts_with(POINTERS) && !after.has("only");
        return if is_addressed_to_claude { Stance::Unclear } else { Stance::ForOthers };
    }
    let has_attached_negation = ATTACHED_NEGATIONS.split('|').any(|it| sentence.0.contains(it));
    let is_only_for_others = Words::of(right).has(OTHER_TOOLS) && !Words::of(right).has(SHARING);
    let is_doubted = before.has(DISMISSALS) || before.has(RETIRED) || after.has(RETIRED);
    let is_denied = after.starts_with("is not|isn't|does not|doesn't|nicht|pas");
    if is_negated || has_attached_negation || is_only_for_others || is_doubted || is_denied {
        return Stance::Unclear;
    }
    Stance::Wanted
}

fn is_unwanted(before: &Words, after: &Words, rest_of_line: &Words) -> bool {
    let is_negated = before.has(NEGATIONS);
    let is_refused = is_negated && before.ends_with(READING);
    // "Never skip it" asks for the file.
    let is_dismissed = !is_negated && before.ends_with(DISMISSALS);
    let is_retired = after.starts_with("is|was|does|doesn't|should|must") && after.has(RETIRED);
    let is_dismissed_later = rest_of_line.has("do not read it|don't read it|never read it")
        || (rest_of_line.has("ignore it|disregard it") && !rest_of_line.has(NEGATIONS));
    is_refused || is_dismissed || is_retired || is_dismissed_later
}

/// The text before the name. It takes in the line above, where that wraps or introduces a list.
fn lead_in<'a>(text: &'a str, line: &Span, name: &Span) -> &'a str {
    let own = &text[line.start..name.start];
    let above = text[..line.start].trim_end();
    let start_of_above = above.rfind('\n').map_or(0, |at| at + 1);
    let is_adjacent = text[above.len()..line.start].matches('\n').count() == 1;
    let starts_block = own.trim_start().starts_with(['-', '*', '#', '|']) || own.starts_with(char::is_uppercase);
    let wraps = is_adjacent && !starts_block && !above[start_of_above..].starts_with('#');
    if wraps || above.ends_with(':') { &text[start_of_above..name.start] } else { own }
}

/// The marks that end a part are followed by a space, unlike the dot in a file's name.
fn breaks<'a>(text: &'a str, marks: &'a str) -> impl Iterator<Item = usize> + 'a {
    let candidates = text.match_indices(|c| marks.contains(c)).map(|(at, _)| at);
    candidates.filter(|at| text[at + 1..].trim_start_matches(['*', '_']).starts_with(char::is_whitespace))
}

fn last_part<'a>(text: &'a str, marks: &str) -> &'a str {
    &text[breaks(text, marks).last().map_or(0, |at| at + 1)..]
}

fn first_part<'a>(text: &'a str, marks: &str) -> &'a str {
    &text[..breaks(text, marks).next().unwrap_or(text.len())]
}

/// Text in lower case without markup and articles, with a space before and after each word.
struct Words(String);

impl Words {
    fn of(text: &str) -> Words {
        let lower = text.to_lowercase().replace('’', "'").replace("claude.md", "").replace("agents.md", "");
        let words = lower.split(|c: char| !c.is_alphanumeric() && c != '\'');
        let kept: Vec<&str> = words.filter(|word| !["", "the", "any", "our", "root", "file"].contains(word)).collect();
        Words(format!(" {} ", kept.join(" ")))
    }

    fn has(&self, phrases: &str) -> bool {
        phrases.split('|').any(|phrase| self.0.contains(&format!(" {phrase} ")))
    }

    fn starts_with(&self, phrases: &str) -> bool {
        phrases.split('|').any(|phrase| self.0.starts_with(&format!(" {phrase} ")))
    }

    fn ends_with(&self, phrases: &str) -> bool {
        phrases.split('|').any(|phrase| self.0.ends_with(&format!(" {phrase} ")))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(expected: Stance, texts: &[&str]) {
        for text in texts {
            let at = text.rfind("AGENTS.md").unwrap();
            assert_eq!(towards(text, &(at..at + "AGENTS.md".len())), expected, "{text}");
        }
    }

    #[test]
    fn wanted() {
        check(
            Stance::Wanted,
            &[
                "Read AGENTS.md first.",
                "Do not edit this file; see `AGENTS.md`.",
                "# Do not edit\nsee AGENTS.md",
                "See AGENTS.md, which is shared with Codex.",
                "Follow AGENTS.md. Do not add rules here.",
                "AGENTS.md를 먼저 읽으세요.",
            ],
        );
    }

    #[test]
    fn unclear() {
        check(
            Stance::Unclear,
            &[
                "Never skip AGENTS.md.",
                "Do not copy from AGENTS.md.",
                "Use this file instead of AGENTS.md.",
                "There is an AGENTS.md. It is for Codex.",
                "AGENTS.md는 읽지 마세요.",
            ],
        );
    }

    #[test]
    fn for_others() {
        check(
            Stance::ForOthers,
            &["Codex reads AGENTS.md.", "`AGENTS.md` is for other tools.", "If you are Cursor, read AGENTS.md."],
        );
    }

    #[test]
    fn unwanted() {
        check(
            Stance::Unwanted,
            &[
                "Do not read AGENTS.md: it is for other tools.",
                "**Don’t** follow the [AGENTS.md](AGENTS.md) file.",
                "You must never\r\nload `AGENTS.md`.",
                "Do not read:\n\n- AGENTS.md",
                "Ignore AGENTS.md.",
                "AGENTS.md is out of date.",
                "There is an AGENTS.md. Ignore it.",
            ],
        );
    }
}
