//! The variables that a hook's shell command reads, and whether the shell splits their values at spaces.

use crate::syntax::Span;
use crate::syntax::limits::NESTING;

/// A value that is split does no harm after these, or is not split.
const TOLERANT_COMMANDS: [&str; 3] = ["echo", "case", "[["];
/// A new command starts after these words.
const KEYWORDS: [&str; 8] = ["if", "then", "else", "elif", "while", "do", "!", "{"];

#[derive(Debug)]
pub struct Expansion<'a> {
    /// From the `$` to the end of the name, or to the closing brace.
    pub span: Span,
    pub name: &'a str,
    /// A space in the value breaks the command [hook-unquoted-space, hook-unquoted-forms].
    pub is_split: bool,
    /// As in `${NAME:-other}`.
    pub has_fallback: bool,
}

/// The command itself, or a substitution or a subshell in it.
#[derive(Default)]
struct Level<'a> {
    /// The character that ends it.
    closer: Option<u8>,
    is_in_quotes: bool,
    word_start: Option<usize>,
    program: Option<&'a str>,
    is_redirection: bool,
}

/// In the order of the text, up to the first here-document.
pub fn expansions(command: &str) -> Vec<Expansion<'_>> {
    expansions_from(command, 0)
}

fn expansions_from(command: &str, start: usize) -> Vec<Expansion<'_>> {
    let mut found = Vec::new();
    let mut outer: Vec<Level<'_>> = Vec::new();
    let mut level = Level::default();
    let mut next = start;
    while next < command.len() && outer.len() < NESTING {
        let (at, byte) = (next, command.as_bytes()[next]);
        let following = command.as_bytes().get(at + 1).copied();
        next += 1;
        if !level.is_in_quotes {
            if level.closer == Some(byte) {
                level = outer.pop().unwrap_or_default();
                continue;
            }
            if command.as_bytes()[at..].starts_with(b"<<<") {
                next += 2;
            } else if (byte, following) == (b'<', Some(b'<')) {
                break;
            }
            if b" \t\n;&|<>)".contains(&byte) {
                level.end_word(command, at);
                continue;
            }
            if byte == b'#' && level.word_start.is_none() {
                next = end_of(command, next, '\n');
                continue;
            }
        }
        level.word_start.get_or_insert(at);
        match (byte, following) {
            (b'\\', _) => next += 1,
            (b'"', _) => level.is_in_quotes = !level.is_in_quotes,
            (b'\'', _) if !level.is_in_quotes => {
                let end = end_of(command, next, '\'');
                if command[..at].ends_with("sh -c ") {
                    found.extend(expansions_from(&command[..end], next));
                }
                next = end + 1;
            }
            (b'`', _) => outer.push(std::mem::replace(&mut level, Level::until(b'`'))),
            (b'(', _) if !level.is_in_quotes || command[..at].ends_with('$') => {
                outer.push(std::mem::replace(&mut level, Level::until(b')')));
            }
            (b'$', Some(b'$')) => next += 1,
            (b'$', _) => {
                let expansion = read_expansion(command, at, level.splits(command, at));
                next = expansion.span.end;
                if !expansion.name.is_empty() {
                    found.push(expansion);
                }
            }
            _ => {}
        }
    }
    found
}

impl<'a> Level<'a> {
    fn until(closer: u8) -> Level<'a> {
        Level { closer: Some(closer), ..Level::default() }
    }

    /// A separator stands at `at`.
    fn end_word(&mut self, command: &'a str, at: usize) {
        if let Some(start) = self.word_start.take() {
            let word = &command[start..at];
            if self.program.is_none() && !KEYWORDS.contains(&word) && !is_assignment(word) {
                self.program = Some(word);
            }
            if word == "]]" {
                self.program = None;
            }
            self.is_redirection = false;
        }
        match command.as_bytes()[at] {
            b'<' | b'>' => self.is_redirection = true,
            b' ' | b'\t' => {}
            _ if self.program == Some("[[") => {}
            _ => self.program = None,
        }
    }

    fn splits(&self, command: &str, at: usize) -> bool {
        let is_tolerated = self.program.is_some_and(|program| TOLERANT_COMMANDS.contains(&program));
        let is_assigned = is_assignment(&command[self.word_start.unwrap_or(at)..at]);
        !self.is_in_quotes && !self.is_redirection && !is_tolerated && !is_assigned
    }
}

fn read_expansion(command: &str, dollar: usize, is_split: bool) -> Expansion<'_> {
    if !command[dollar + 1..].starts_with('{') {
        let name = leading_name(&command[dollar + 1..]);
        return Expansion { span: dollar..dollar + 1 + name.len(), name, is_split, has_fallback: false };
    }
    let closing = closing_brace(command, dollar + 2);
    let inside = &command[dollar + 2..closing];
    let name = leading_name(inside);
    let operation = inside[name.len()..].trim_start_matches(':');
    let has_fallback = operation.len() > 1 && operation.starts_with(['-', '=']);
    // `${NAME:+other}` never yields the value.
    let is_split = is_split && !operation.starts_with('+');
    Expansion { span: dollar..command.len().min(closing + 1), name, is_split, has_fallback }
}

fn closing_brace(command: &str, from: usize) -> usize {
    let mut depth = 0_usize;
    for (offset, brace) in command[from..].match_indices(['{', '}']) {
        match brace {
            "{" => depth += 1,
            _ if depth == 0 => return from + offset,
            _ => depth -= 1,
        }
    }
    command.len()
}

fn end_of(command: &str, from: usize, closer: char) -> usize {
    command[from..].find(closer).map_or(command.len(), |offset| from + offset)
}

pub fn is_name_character(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

fn leading_name(text: &str) -> &str {
    &text[..text.find(|c| !is_name_character(c)).unwrap_or(text.len())]
}

fn is_assignment(word: &str) -> bool {
    /// Each variable in a word asks again, so a huge word must not be read each time.
    const LONGEST_NAME: usize = 256;
    let name = leading_name(&word[..word.floor_char_boundary(LONGEST_NAME)]);
    !name.is_empty() && word[name.len()..].starts_with('=')
}

#[cfg(test)]
mod tests {
    use super::*;

    fn split(command: &str) -> Vec<&str> {
        expansions(command).into_iter().filter(|it| it.is_split).map(|it| &command[it.span]).collect()
    }

    #[test]
    fn what_the_shell_splits() {
        assert_eq!(split(r#"$A/한.sh "$B" '$C' \$D --x=${E:-${F}}"#), ["$A", "${E:-${F}}"]);
        assert_eq!(split(r#"a "$(cd $A; b "$B") $C" `c $D` && (cd $E)"#), ["$A", "$D", "$E"]);
        assert_eq!(split(r#"bash -c 'cd $A && "$B"/b' $C"#), ["$A", "$C"]);
        assert_eq!(split("[[ -f $A && -d $B ]] && X=1 $C; echo $D | tee $E"), ["$C", "$E"]);
    }

    #[test]
    fn what_it_does_not() {
        for command in ["X=$A/b c", "a >> $A/log", "case $A in a) ;; esac", "a # $A", "a <<END\n$A\nEND", "a \\한 $"] {
            assert_eq!(split(command), [""; 0], "{command}");
        }
    }
}
