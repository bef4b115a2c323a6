//! The one reader of shell commands. They are only read, and never run.

pub mod effects;
pub mod powershell;
pub mod scripts;
pub mod variables;

use super::limits::NESTING;
use crate::release::is_listed_exactly;
use crate::text::{Span, is_space};

/// What may stand before the program: a prompt, a bullet, a keyword, or a word that runs the rest.
const PREFIXES: &str =
    "$ > % ❯ - sudo time env exec nohup command builtin corepack if then elif else while do { !";
/// What the shell expands in a word, unless it is quoted.
const SPECIAL: &str = "*?[]{},~\\";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    /// What a POSIX shell is given.
    Exact,
    /// What is written for a reader, among `<placeholders>`, `(groups)/` of routes and apostrophes. Only white space,
    /// separators, comments and the quotes around a word mean anything.
    Loose,
}

pub enum ShellToken<'a> {
    Command(SimpleCommand<'a>),
    /// A subshell or a substitution starts. The latter comes before the command that holds it.
    Open,
    Close,
    Comment(Span),
}

#[derive(Default)]
pub struct SimpleCommand<'a> {
    /// Without redirections.
    pub words: Vec<Word<'a>>,
    /// The files that are redirected to or from.
    pub redirections: Vec<Word<'a>>,
}

#[derive(Default)]
pub struct Word<'a> {
    pub span: Span,
    pub written: &'a str,
    /// Without quotes, and with a backslash before each special character that was quoted.
    pub glob: String,
    /// Only running the command would tell what it is.
    pub is_computed: bool,
    pub expansions: Vec<Expansion<'a>>,
}

#[derive(Clone, Debug)]
pub struct Expansion<'a> {
    /// From the `$` to the end of the name, or to the closing brace.
    pub span: Span,
    pub name: &'a str,
    /// What follows the name in braces, without a colon: `-other` of `${NAME:-other}`.
    pub operation: &'a str,
    pub is_quoted: bool,
}

impl<'a> SimpleCommand<'a> {
    /// The program and its arguments.
    pub fn call(&self) -> &[Word<'a>] {
        let is_prefix =
            |word: &&Word<'_>| is_listed_exactly(PREFIXES, word.written) || word.is_assignment();
        &self.words[self.words.iter().take_while(is_prefix).count()..]
    }

    /// Without its folder, and empty if there is none.
    pub fn program(&self) -> &'a str {
        let written = self
            .call()
            .first()
            .map_or("", |word| word.written.trim_start_matches('('));
        if written.starts_with('/') {
            written.rsplit('/').next().unwrap_or("")
        } else {
            written
        }
    }
}

impl Word<'_> {
    pub fn is_assignment(&self) -> bool {
        let name = leading_name(self.written);
        !name.is_empty() && self.written[name.len()..].starts_with('=')
    }
}

/// The text that a glob stands for if it matches nothing.
pub fn unescaped(glob: &str) -> String {
    let mut chars = glob.chars();
    std::iter::from_fn(|| {
        chars
            .next()
            .and_then(|c| if c == '\\' { chars.next() } else { Some(c) })
    })
    .collect()
}

/// The text of a here-document is passed over. Spans are in `text`.
pub fn lex(text: &str, within: Span, dialect: Dialect) -> Vec<ShellToken<'_>> {
    let mut lexer = Lexer::new(text, within, dialect);
    lexer.commands(None);
    lexer.tokens
}

/// The line that ends the here-document which this line opens. In what is written for a reader, it is in capitals.
pub fn terminator(line: &str) -> Option<String> {
    let mut lexer = Lexer::new(line, line.find("<<")?..line.len(), Dialect::Exact);
    lexer.redirection(None);
    lexer
        .terminators
        .pop()
        .filter(|word| word.len() >= 3 && !word.contains(char::is_lowercase))
}

struct Lexer<'a> {
    /// Up to where the reading ends.
    text: &'a str,
    at: usize,
    is_exact: bool,
    depth: usize,
    tokens: Vec<ShellToken<'a>>,
    /// Of the here-documents that start on the next line.
    terminators: Vec<String>,
}

impl<'a> Lexer<'a> {
    fn new(text: &'a str, within: Span, dialect: Dialect) -> Lexer<'a> {
        let is_exact = dialect == Dialect::Exact;
        Lexer {
            text: &text[..within.end],
            at: within.start,
            is_exact,
            depth: 0,
            tokens: Vec::new(),
            terminators: Vec::new(),
        }
    }

    fn peek(&self) -> Option<char> {
        self.text[self.at..].chars().next()
    }

    fn take_while(&mut self, is_taken: impl FnMut(char) -> bool) -> &'a str {
        let rest = &self.text[self.at..];
        let taken = &rest[..rest.len() - rest.trim_start_matches(is_taken).len()];
        self.at += taken.len();
        taken
    }

    fn commands(&mut self, closer: Option<char>) {
        let mut command = SimpleCommand::default();
        while let Some(c) = self.peek().filter(|&c| Some(c) != closer) {
            let is_in_test = || {
                command.program() == "[["
                    && command.words.last().is_some_and(|it| it.written != "]]")
            };
            match c {
                '&' | '|' | '(' | ')' if self.is_exact && is_in_test() => self.at += 1,
                '#' => {
                    let start = self.at;
                    self.take_while(|c| c != '\n');
                    self.tokens.push(ShellToken::Comment(start..self.at));
                }
                '<' | '>' if self.is_exact => command.redirections.push(self.redirection(closer)),
                _ if self.is_separator(c) => {
                    self.at += 1;
                    self.tokens
                        .push(ShellToken::Command(std::mem::take(&mut command)));
                    match c {
                        '(' => self.nested(')'),
                        '\n' => self.skip_here_documents(),
                        _ => {}
                    }
                }
                _ if is_space(c) => self.at += c.len_utf8(),
                _ => {
                    let word = self.word(closer);
                    let is_descriptor = word.written.parse::<u8>().is_ok()
                        && matches!(self.peek(), Some('<' | '>'));
                    command
                        .words
                        .extend((!is_descriptor && word.written != "\\\n").then_some(word));
                }
            }
        }
        self.tokens.push(ShellToken::Command(command));
    }

    fn is_separator(&self, c: char) -> bool {
        ";&|\n".contains(c) || (self.is_exact && "()".contains(c))
    }

    fn nested(&mut self, closer: char) {
        self.depth += 1;
        if self.depth > NESTING {
            self.at = self.text.len();
        }
        self.tokens.push(ShellToken::Open);
        self.commands(Some(closer));
        self.tokens.push(ShellToken::Close);
        self.at = self.text.len().min(self.at + 1);
        self.depth -= 1;
    }

    fn redirection(&mut self, closer: Option<char>) -> Word<'a> {
        let operator = self.take_while(|c| "<>&|-".contains(c));
        self.take_while(|c| c == ' ');
        let target = self.word(closer);
        if ["<<", "<<-"].contains(&operator) {
            self.terminators.push(unescaped(&target.glob));
        }
        target
    }

    fn skip_here_documents(&mut self) {
        for terminator in std::mem::take(&mut self.terminators) {
            while self.at < self.text.len() && self.take_while(|c| c != '\n').trim() != terminator {
                self.take_while(|c| c == '\n');
            }
        }
    }

    fn word(&mut self, closer: Option<char>) -> Word<'a> {
        let start = self.at;
        let mut word = Word::default();
        let mut quote = None;
        while let Some(c) = self.peek() {
            let ends_word = is_space(c)
                || self.is_separator(c)
                || Some(c) == closer
                || (self.is_exact && "<>".contains(c));
            if ends_word && quote.is_none() {
                break;
            }
            // The apostrophe of `don't` opens nothing.
            let may_open_quote =
                self.is_exact || self.at == start || self.text[..self.at].ends_with('=');
            self.at += c.len_utf8();
            match (quote, c) {
                (None, '\'' | '"') if may_open_quote => quote = Some(c),
                (Some(open), _) if open == c => quote = None,
                _ if !self.is_exact => {}
                (None | Some('"'), '$' | '`') => self.expansion(&mut word, c, quote.is_some()),
                (None | Some('"'), '\\') => {
                    let escaped = self.peek();
                    self.at += escaped.map_or(0, char::len_utf8);
                    escaped
                        .filter(|&c| c != '\n')
                        .into_iter()
                        .for_each(|c| push_quoted(&mut word.glob, c));
                }
                (Some(_), _) => push_quoted(&mut word.glob, c),
                (None, _) => word.glob.push(c),
            }
        }
        Word {
            span: start..self.at,
            written: &self.text[start..self.at],
            ..word
        }
    }

    /// What follows a `$` or a backtick, which has been read.
    fn expansion(&mut self, word: &mut Word<'a>, opener: char, is_quoted: bool) {
        let start = self.at - 1;
        word.is_computed = true;
        let inside = match (opener, self.peek()) {
            ('`', _) | (_, Some('(')) => {
                self.at += usize::from(opener == '$');
                word.glob.push('$');
                return self.nested(if opener == '`' { '`' } else { ')' });
            }
            (_, Some('{')) => {
                let mut depth = 0;
                let braced = self.take_while(|c| {
                    depth += i32::from(c == '{') - i32::from(c == '}');
                    depth > 0
                });
                self.at = self.text.len().min(self.at + 1);
                &braced[1..]
            }
            (_, Some('$')) => &self.take_while(|c| c == '$')[..0],
            _ => self.take_while(is_name_character),
        };
        word.glob += &self.text[start..self.at];
        let name = leading_name(inside);
        let operation = inside[name.len()..].trim_start_matches(':');
        word.expansions
            .extend((!name.is_empty()).then_some(Expansion {
                span: start..self.at,
                name,
                operation,
                is_quoted,
            }));
    }
}

fn push_quoted(glob: &mut String, c: char) {
    if SPECIAL.contains(c) {
        glob.push('\\');
    }
    glob.push(c);
}

fn is_name_character(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

fn leading_name(text: &str) -> &str {
    &text[..text.find(|c| !is_name_character(c)).unwrap_or(text.len())]
}

impl<'a> ShellToken<'a> {
    pub fn command(&self) -> Option<&SimpleCommand<'a>> {
        if let ShellToken::Command(command) = self {
            Some(command)
        } else {
            None
        }
    }
}
