//! Mentions, the skill's own paths and the names of skills and subagents. Claude Code reads these not as Markdown.

use crate::release::{
    PLUGIN_FOLDER_PLACEHOLDER, PROJECT_FOLDER_PLACEHOLDER, SKILL_FOLDER_PLACEHOLDER,
};
use crate::syntax::limits::PATH_BYTES;
use crate::syntax::prompt::{ahead, is_word_character, positions};
use crate::syntax::{Form, Markdown, Reference, Role};
use crate::text::{Span, is_space, span_at};

const FOLDERS: [(&str, Form); 2] = [
    (SKILL_FOLDER_PLACEHOLDER, Form::SkillPath),
    (PLUGIN_FOLDER_PLACEHOLDER, Form::PluginPath),
];

pub fn find(text: &str, markdown: &Markdown) -> Vec<Reference> {
    let body = markdown.body_start();
    let mut named = invocations(text, body);
    for key in ["description", "when_to_use"] {
        if let Some(field) = markdown.frontmatter.as_ref().and_then(|it| it.field(key)) {
            named.extend(invocations(
                &text[..field.value.span.end],
                field.value.span.start,
            ));
        }
    }
    named.retain(|it| !is_path_in_code(text, markdown, it));
    // Through an alias, two keys have one value.
    named.dedup();
    [
        mentions(text, body),
        skill_paths(text, body),
        subagent_types(text, body),
        named,
    ]
    .concat()
}

/// Each `@path` from `body` on. One that starts with the skill's folder is among [`skill_paths`] [mention-forms].
pub fn mentions(text: &str, body: usize) -> Vec<Reference> {
    let starts_word =
        |&at: &usize| at == body || text[..at].ends_with(|c| is_space(c) || c == '。');
    let starts = positions(text, body, "@").filter(starts_word);
    starts.filter_map(|at| mention(text, at)).collect()
}

fn mention(text: &str, at: usize) -> Option<Reference> {
    let rest = ahead(text, at + 1);
    let (mut span, end) = match rest.strip_prefix('"').and_then(|quoted| quoted.find('"')) {
        Some(length) => (at + 2..at + 2 + length, at + 3 + length),
        None => {
            let word = rest
                .split(is_space)
                .next()?
                .trim_end_matches(|c| !is_word_character(c));
            (at + 1..at + 1 + word.len(), at + 1 + word.len())
        }
    };
    span.end = span.start + text[span.clone()].split('#').next()?.len();
    if let Some(path) = text[span.clone()].strip_prefix(PROJECT_FOLDER_PLACEHOLDER) {
        span.start = span.end - path.strip_prefix('/')?.len();
    }
    let path = &text[span.clone()];
    if path.is_empty() || FOLDERS.iter().any(|(folder, _)| path.starts_with(folder)) {
        return None;
    }
    Some(Reference {
        whole: at..end,
        ..Reference::new(Form::Mention, span, path)
    })
}

/// Each path after `${CLAUDE_SKILL_DIR}/` or `${CLAUDE_PLUGIN_ROOT}/`.
pub fn skill_paths(text: &str, body: usize) -> Vec<Reference> {
    let after = |(folder, form): (&'static str, Form)| {
        positions(text, body, folder)
            .filter_map(move |at| skill_path(text, at..at + folder.len(), form))
    };
    FOLDERS.into_iter().flat_map(after).collect()
}

fn skill_path(text: &str, placeholder: Span, form: Form) -> Option<Reference> {
    let Span {
        start: at,
        end: slash,
    } = placeholder;
    let rest = ahead(text, slash).strip_prefix('/')?;
    let is_quoted = text[..at].ends_with('"');
    let in_quotes = rest
        .split_once('"')
        .map(|(path, _)| path)
        .filter(|path| is_quoted && is_one_path(path));
    let word = || {
        rest.split(|c| is_space(c) || "`\"'()|;,:#&\\。、，：（）".contains(c))
            .next()
            .unwrap_or(rest)
    };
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
    let role = if text[..at].trim_end_matches('"').ends_with('@') {
        Role::Attaches
    } else {
        Role::Links
    };
    Some(Reference {
        role,
        whole: at..span.end,
        ..Reference::new(form, span, path)
    })
}

/// Quotes may also hold a script with its arguments.
fn is_one_path(quoted: &str) -> bool {
    let first = quoted.split(' ').next().unwrap_or(quoted);
    !quoted.contains(['\n', '\r', '$'])
        && !first.contains('.')
        && crate::release::has_known_extension(quoted)
}

/// Each `/name` that stands as a word of its own.
pub fn invocations(text: &str, body: usize) -> Vec<Reference> {
    let starts_word =
        |&at: &usize| at == body || text[..at].ends_with(|c| is_space(c) || "`(*\"'[|".contains(c));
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
        Some(Reference {
            whole: at..span.end,
            ..Reference::new(Form::Invocation, span.clone(), &text[span])
        })
    };
    positions(text, body, "/")
        .filter(starts_word)
        .filter_map(invocation)
        .collect()
}

/// `GET /users` and `[users](/users)` belong to a web site.
fn is_route(text: &str, slash: usize) -> bool {
    let before = text[..slash].trim_end_matches([' ', '`', '*', '|']);
    [
        "](", "GET", "POST", "PUT", "PATCH", "DELETE", " cd", "`cd", "\ncd",
    ]
    .iter()
    .any(|it| before.ends_with(it))
}

/// In code, `rm -rf /build` and `get("/users")` are paths, whatever the skills are called.
fn is_path_in_code(text: &str, markdown: &Markdown, invocation: &Reference) -> bool {
    let slash = invocation.whole.start;
    let code = span_at(&markdown.code_spans, slash).or_else(|| markdown.code_block_at(slash));
    let Some(&Span { start, .. }) = code else {
        return false;
    };
    let near = &text[start.max(text.ceil_char_boundary(slash.saturating_sub(PATH_BYTES)))..slash];
    let before = near.rsplit(['\n', '\r']).next().unwrap_or(near);
    if ["claude ", "Skill(", "SlashCommand("]
        .iter()
        .any(|caller| before.contains(caller))
    {
        return false;
    }
    let follows_word =
        before.contains(char::is_alphabetic) && !before.trim_end().ends_with([':', '→', '>', '`']);
    before.ends_with(['"', '\'']) || (follows_word && !invocation.path.contains(['-', ':']))
}

/// The name in `subagent_type: "reviewer"`, `subagent_type=reviewer` and the like.
pub fn subagent_types(text: &str, body: usize) -> Vec<Reference> {
    const KEY: &str = "subagent_type";
    const QUOTES: [char; 5] = ['"', '\'', '`', '*', ' '];
    let subagent_type = |at: usize| {
        let rest = ahead(text, at + KEY.len());
        let value = rest
            .trim_start_matches(QUOTES)
            .strip_prefix([':', '='])?
            .trim_start_matches(QUOTES);
        let span = name_at(text, at + KEY.len() + rest.len() - value.len())?;
        Some(Reference::new(
            Form::SubagentType,
            span.clone(),
            &text[span],
        ))
    };
    positions(text, body, KEY)
        .filter_map(subagent_type)
        .collect()
}

fn name_at(text: &str, start: usize) -> Option<Span> {
    let name = ahead(text, start)
        .split(|c: char| !c.is_alphanumeric() && !"-_:".contains(c))
        .next()?;
    let name = name.trim_end_matches(':');
    if name.is_empty() {
        None
    } else {
        Some(start..start + name.len())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn paths(find: fn(&str, usize) -> Vec<Reference>, text: &str) -> Vec<String> {
        find(text, 0)
            .into_iter()
            .map(|reference| reference.path)
            .collect()
    }

    #[test]
    fn a_mention_ends_with_its_last_letter() {
        let text = "@a.txt. (@no.txt) (see @b.txt) @\"c d.txt\" @e.txt#L1-2 `@no.txt` `cat @f.txt` @g.txt를 \
            @${CLAUDE_PROJECT_DIR}/h.txt @${CLAUDE_SKILL_DIR}/no.txt me@no.org @";
        assert_eq!(
            paths(mentions, text),
            [
                "a.txt", "b.txt", "c d.txt", "e.txt", "f.txt", "g.txt", "h.txt"
            ]
        );
    }

    #[test]
    fn paths_in_the_skills_folder() {
        let text = "`DIR/a.sh -v` DIR/b.md. **DIR/c.md** \"DIR/d e.md\" \"DIR/f.sh g.md\" DIR/h/ DIR/한.md를 DIR DIR/";
        let found = paths(skill_paths, &text.replace("DIR", SKILL_FOLDER_PLACEHOLDER));
        assert_eq!(
            found,
            ["a.sh", "b.md", "c.md", "d e.md", "f.sh", "h/", "한.md"]
        );
    }

    #[test]
    fn names() {
        assert_eq!(
            paths(
                invocations,
                "/a, `/db:seed` /usr/bin and/or /b.md GET /d [e](/e) /c."
            ),
            ["a", "db:seed", "c"]
        );
        let text =
            "subagent_type=a \"subagent_type\": \"b-c\" `subagent_type`: `d` the subagent_type is";
        assert_eq!(paths(subagent_types, text), ["a", "b-c", "d"]);
    }
}
