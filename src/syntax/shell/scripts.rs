//! The scripts that a hook's shell command runs. Commands are only read, and whatever is not plain is left alone.

use crate::release;
use crate::syntax::Span;
use crate::syntax::references::{Form, Reference};

pub const PROJECT_VARIABLE: &str = "$CLAUDE_PROJECT_DIR";

const INTERPRETERS: [&str; 16] = [
    "bash", "sh", "zsh", "source", ".", "python", "python3", "node", "bun", "deno", "tsx", "ts-node", "ruby", "perl",
    "php", "pwsh",
];
/// Words that come before the program and do not change where it runs.
const LAUNCHERS: [&str; 6] = ["env", "exec", "uv", "npx", "bunx", "run"];
/// Flags that leave the next word a script.
const HARMLESS_FLAGS: [&str; 8] = ["-u", "-x", "-y", "-B", "--script", "--quiet", "-NoProfile", "-File"];
/// After these, a missing script may be expected, or the folder is another.
const GUARDS: [&str; 9] = ["cd", "pushd", "if", "test", "[", "[[", "command", "for", "case"];

#[derive(Debug, PartialEq, Eq)]
pub struct Script {
    /// The word in the command, with its quotes.
    pub span: Span,
    /// The path in that word.
    path_span: Span,
    /// Without a leading `$CLAUDE_PROJECT_DIR/`.
    pub path: String,
    /// No interpreter or package runner reads it, so the system must be able to start it.
    pub is_run_directly: bool,
}

impl Script {
    /// `locate` says where a span of the command is written.
    pub fn reference(&self, locate: impl Fn(Span) -> Span) -> Reference {
        let path = Reference::new(Form::Script, locate(self.path_span.clone()), &self.path);
        Reference { whole: locate(self.span.clone()), ..path }
    }
}

pub fn find(command: &str) -> Vec<Script> {
    let commands = split(command);
    let plain = commands.iter().take_while(|words| {
        words
            .iter()
            .find(|it| !["{", "!", "builtin", "time"].contains(&it.text.as_str()))
            .is_none_or(|it| !GUARDS.contains(&it.text.as_str()))
    });
    plain.filter_map(|words| script_of(words)).map(|(_, script)| script).collect()
}

/// The script of a program and its arguments, which no shell reads, and the index of the word that names it.
pub fn among(words: &[&str]) -> Option<(usize, Script)> {
    let words: Vec<Word> = words
        .iter()
        .map(|&text| Word { span: 0..text.len(), written: text.to_owned(), text: text.to_owned() })
        .collect();
    script_of(&words)
}

struct Word {
    span: Span,
    written: String,
    /// Without quotes and escapes.
    text: String,
}

fn script_of(words: &[Word]) -> Option<(usize, Script)> {
    let mut is_interpreted = false;
    let mut is_run_directly = true;
    for (index, word) in words.iter().enumerate() {
        let text = word.text.as_str();
        let is_assignment = text.split_once('=').is_some_and(|(name, _)| !name.contains(['/', '-']));
        let program = if text.starts_with('/') { text.rsplit('/').next()? } else { text };
        if INTERPRETERS.contains(&program) {
            is_interpreted = true;
        } else if !is_assignment && !LAUNCHERS.contains(&program) && !HARMLESS_FLAGS.contains(&text) {
            return Some((index, Script { is_run_directly, ..read_path(word, is_interpreted)? }));
        }
        is_run_directly &= is_assignment || ["env", "exec"].contains(&program);
    }
    None
}

fn read_path(word: &Word, is_interpreted: bool) -> Option<Script> {
    let prefixes = ["$CLAUDE_PROJECT_DIR/", "${CLAUDE_PROJECT_DIR}/", "${CLAUDE_PROJECT_DIR:-.}/"];
    let anchored = prefixes.iter().find_map(|prefix| word.text.strip_prefix(prefix));
    let path = anchored.unwrap_or(&word.text);
    let is_path = anchored.is_some() || path.contains('/') || (is_interpreted && release::has_known_extension(path));
    let is_plain = !path.starts_with(['/', '~', '-', '@']) && !path.contains(|c| "$`*?{}:%\\<>".contains(c));
    if !is_path || !is_plain || path.is_empty() {
        return None;
    }
    let spellings = [path.to_owned(), path.replace(' ', "\\ ")];
    let (at, length) = spellings.iter().find_map(|it| Some((word.span.start + word.written.rfind(it)?, it.len())))?;
    Some(Script {
        span: word.span.clone(),
        path_span: at..at + length,
        path: path.to_owned(),
        is_run_directly: !is_interpreted,
    })
}

/// Simple commands as words, up to the first substitution, subshell, here-document or comment.
fn split(command: &str) -> Vec<Vec<Word>> {
    let mut commands = Vec::new();
    let mut words = Vec::new();
    let mut word: Option<Word> = None;
    let mut quote = None;
    let mut chars = command.char_indices();
    while let Some((at, c)) = chars.next() {
        let (mut end, mut literal) = (at + c.len_utf8(), Some(c));
        match (quote, c) {
            (None, '(' | '`') => return commands,
            (None, '#') if word.is_none() => break,
            (None, '<') if command[end..].starts_with('<') => break,
            (None, ' ' | '\t' | ';' | '&' | '|' | '\n') => {
                words.extend(word.take());
                // The `&` of `2>&1` separates nothing.
                if !" \t".contains(c) && !command[..at].ends_with('>') {
                    commands.push(std::mem::take(&mut words));
                }
                continue;
            }
            (None, '\'' | '"') => (quote, literal) = (Some(c), None),
            (Some(open), _) if open == c => (quote, literal) = (None, None),
            (None, '\\') if command[end..].starts_with('\n') => {
                chars.next();
                continue;
            }
            (None, '\\') if command[end..].starts_with(' ') => {
                chars.next();
                (end, literal) = (end + 1, Some(' '));
            }
            (Some('"'), '\\') => end += chars.next().map_or(0, |(_, next)| next.len_utf8()),
            _ => {}
        }
        let word = word.get_or_insert_with(|| Word { span: at..end, written: String::new(), text: String::new() });
        word.span.end = end;
        word.written = command[word.span.clone()].to_owned();
        word.text.extend(literal);
    }
    words.extend(word);
    commands.push(words);
    commands
}

#[cfg(test)]
mod tests {
    use super::*;

    fn found(command: &str) -> Vec<String> {
        let show = |it: Script| {
            format!("{}{}", if command[it.span.clone()].contains("CLAUDE_PROJECT_DIR") { "ROOT/" } else { "" }, it.path)
        };
        find(command).into_iter().map(show).collect()
    }

    #[test]
    fn finds_the_script() {
        assert_eq!(found(r#"bash "$CLAUDE_PROJECT_DIR"/.claude/a.sh --x b/c.txt"#), ["ROOT/.claude/a.sh"]);
        assert_eq!(found(r#"X=1 uv run "${CLAUDE_PROJECT_DIR}/my hooks/a.py""#), ["ROOT/my hooks/a.py"]);
        assert_eq!(found("jq . | ./a.sh 2>&1 && /usr/bin/env python3 -u b.py"), ["./a.sh", "b.py"]);
    }

    #[test]
    fn leaves_the_rest_alone() {
        for command in [
            "echo ok a/b.sh",
            "cat \\\n  a/b.sh",
            "cd web && ./a.sh",
            "[ -f a/b.sh ] && a/b.sh",
            "python -m pkg/x",
            "bash -c 'a/b.sh'",
            "$(git rev-parse --show-toplevel)/a.sh",
            "npx @scope/tool",
            "bun run lint",
            "~/bin/a.sh; $HOME/a.sh; /bin/a",
        ] {
            assert_eq!(found(command), [""; 0], "{command}");
        }
    }
}
