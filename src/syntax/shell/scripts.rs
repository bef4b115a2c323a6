//! The scripts that a hook's shell command runs. Whatever is not plain is left alone.

use super::{Dialect, ShellToken, Word, lex, unescaped};
use crate::release;
use crate::syntax::Base;
use crate::syntax::{Form, Reference};
use crate::text::Span;

pub const PROJECT_VARIABLE: &str = "$CLAUDE_PROJECT_DIR";

/// What a script's path may start with. `Base::File` stands for the home folder, as it does for an import from there.
const ANCHORS: [(&str, Base); 10] = [
    ("$CLAUDE_PROJECT_DIR/", Base::Working),
    ("${CLAUDE_PROJECT_DIR}/", Base::Working),
    ("${CLAUDE_PROJECT_DIR:-.}/", Base::Working),
    ("$CLAUDE_PLUGIN_ROOT/", Base::Plugin),
    ("${CLAUDE_PLUGIN_ROOT}/", Base::Plugin),
    ("$CLAUDE_SKILL_DIR/", Base::Skill),
    ("${CLAUDE_SKILL_DIR}/", Base::Skill),
    ("$HOME/", Base::File),
    ("${HOME}/", Base::File),
    ("~/", Base::File),
];
const INTERPRETERS: [&str; 16] = [
    "bash", "sh", "zsh", "source", ".", "python", "python3", "node", "bun", "deno", "tsx",
    "ts-node", "ruby", "perl", "php", "pwsh",
];
/// Words that come before the program and do not change where it runs.
const LAUNCHERS: [&str; 6] = ["env", "exec", "uv", "npx", "bunx", "run"];
/// Flags that leave the next word a script.
const HARMLESS_FLAGS: [&str; 8] = [
    "-u",
    "-x",
    "-y",
    "-B",
    "--script",
    "--quiet",
    "-NoProfile",
    "-File",
];
/// After these, a missing script may be expected, or the folder is another.
const GUARDS: [&str; 9] = [
    "cd", "pushd", "if", "test", "[", "[[", "command", "for", "case",
];

#[derive(Debug, PartialEq, Eq)]
pub struct Script {
    /// The word in the command, with its quotes.
    pub span: Span,
    /// The path in that word.
    path_span: Span,
    /// Without the variable that it starts with, which `base` stands for. One in the home folder starts with `~/`.
    pub path: String,
    pub base: Base,
    pub interpreter: Option<&'static str>,
    /// No interpreter or package runner reads it, so the system must be able to start it.
    pub is_run_directly: bool,
}

impl Script {
    /// `locate` says where a span of the command is written.
    pub fn reference(&self, locate: impl Fn(Span) -> Span) -> Reference {
        let path = Reference::new(Form::Script, locate(self.path_span.clone()), &self.path);
        Reference {
            whole: locate(self.span.clone()),
            base: self.base,
            ..path
        }
    }
}

pub fn find(text: &str) -> Vec<Script> {
    let mut scripts = Vec::new();
    let mut depth = 0;
    for token in lex(text, 0..text.len(), Dialect::Exact) {
        match token {
            ShellToken::Open => depth += 1,
            ShellToken::Close => depth -= 1,
            ShellToken::Command(command) => {
                let up_to_program = command
                    .words
                    .iter()
                    .take(command.words.len() - command.call().len() + 1);
                if up_to_program
                    .into_iter()
                    .any(|word| GUARDS.contains(&word.written))
                {
                    break;
                }
                scripts.extend(
                    script_of(command.call())
                        .filter(|_| depth == 0)
                        .map(|(_, script)| script),
                );
            }
            ShellToken::Comment(_) => {}
        }
    }
    scripts
}

/// A script whose path is written with backslashes outside quotes, which the shell drops: its word, and the path meant.
pub fn with_backslashes(text: &str) -> Option<(Span, String)> {
    let ShellToken::Command(command) = lex(text, 0..text.len(), Dialect::Exact)
        .into_iter()
        .next()?
    else {
        return None;
    };
    let is_script = |word: &str| {
        let has_separator = word
            .split('\\')
            .skip(1)
            .any(|name| name.starts_with(char::is_alphanumeric));
        has_separator && release::has_known_extension(word) && !word.contains(['"', '\''])
    };
    let word = command.call().iter().find(|word| is_script(word.written))?;
    Some((word.span.clone(), word.written.replace('\\', "/")))
}

/// The script of a program and its arguments, which no shell reads, and the index of the word that names it.
pub fn among(words: &[&str]) -> Option<(usize, Script)> {
    let word = |written| Word {
        span: 0..str::len(written),
        written,
        glob: written.to_owned(),
        ..Word::default()
    };
    let words: Vec<Word<'_>> = words.iter().copied().map(word).collect();
    script_of(&words)
}

fn script_of(words: &[Word<'_>]) -> Option<(usize, Script)> {
    let mut interpreter = None;
    let mut is_run_directly = true;
    for (index, word) in words.iter().enumerate() {
        let text = word.glob.as_str();
        let is_assignment = word.is_assignment();
        let program = if text.starts_with('/') {
            text.rsplit('/').next()?
        } else {
            text
        };
        if let Some(known) = INTERPRETERS.into_iter().find(|it| *it == program) {
            interpreter = Some(known);
        } else if !is_assignment && !LAUNCHERS.contains(&program) && !HARMLESS_FLAGS.contains(&text)
        {
            return Some((
                index,
                Script {
                    is_run_directly,
                    ..read_path(word, interpreter)?
                },
            ));
        }
        is_run_directly &= is_assignment || ["env", "exec"].contains(&program);
    }
    None
}

fn read_path(word: &Word<'_>, interpreter: Option<&'static str>) -> Option<Script> {
    let text = unescaped(&word.glob);
    let anchored = ANCHORS
        .iter()
        .find_map(|&(prefix, base)| Some((text.strip_prefix(prefix)?, base)));
    let (path, base) = anchored.unwrap_or((&text, Base::Working));
    let is_path = anchored.is_some()
        || path.contains('/')
        || (interpreter.is_some() && release::has_known_extension(path));
    let is_plain =
        !path.starts_with(['/', '~', '-', '@']) && !path.contains(|c| "$`*?{}:%\\<>".contains(c));
    if !is_path || !is_plain || path.is_empty() {
        return None;
    }
    let spellings = [path.to_owned(), path.replace(' ', "\\ ")];
    let (at, length) = spellings
        .iter()
        .find_map(|it| Some((word.span.start + word.written.rfind(it)?, it.len())))?;
    let home = if base == Base::File { "~/" } else { "" };
    Some(Script {
        span: word.span.clone(),
        path_span: at..at + length,
        path: format!("{home}{path}"),
        base,
        interpreter,
        is_run_directly: interpreter.is_none(),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn found(command: &str) -> Vec<String> {
        let show = |it: Script| {
            format!(
                "{}{}",
                if command[it.span.clone()].contains("CLAUDE_PROJECT_DIR") {
                    "ROOT/"
                } else {
                    ""
                },
                it.path
            )
        };
        find(command).into_iter().map(show).collect()
    }

    #[test]
    fn finds_the_script() {
        assert_eq!(
            found(r#"bash "$CLAUDE_PROJECT_DIR"/.claude/a.sh --x b/c.txt"#),
            ["ROOT/.claude/a.sh"]
        );
        assert_eq!(
            found(r#"X=1 uv run "${CLAUDE_PROJECT_DIR}/my hooks/a.py""#),
            ["ROOT/my hooks/a.py"]
        );
        assert_eq!(
            found("jq . | ./a.sh 2>&1 && /usr/bin/env python3 -u b.py"),
            ["./a.sh", "b.py"]
        );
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
            "$OTHER/a.sh; /bin/a",
        ] {
            assert_eq!(found(command), [""; 0], "{command}");
        }
    }
}
