//! The paths that a shell command gives to `mv`, `rm`, `git mv` and `git rm`. It is only read, and never run.

use std::iter::Peekable;
use std::str::Chars;

/// Words that may come before the program.
const PREFIXES: [&str; 14] =
    ["sudo", "command", "env", "exec", "time", "nohup", "if", "then", "elif", "else", "do", "while", "{", "!"];
/// What the shell expands in a word, unless it is quoted.
const SPECIAL: &str = "*?[]{},~\\";

#[derive(Debug, Default)]
pub struct Removals {
    pub steps: Vec<Step>,
    /// Where the shell is afterwards, from where it was.
    pub last_folder: Option<String>,
    /// How many commits the command makes.
    pub commits: usize,
}

/// Paths are globs, with a backslash before what was quoted. They are absolute, or start at `~` or where the shell was.
#[derive(Debug)]
pub struct Step {
    pub sources: Vec<String>,
    /// The new name, or the folder that they move into.
    pub destination: Option<String>,
    /// It succeeds even if a source is not there.
    pub is_forced: bool,
}

/// `None` stands for what only running the command would tell.
type Word = Option<String>;

enum Token {
    Command(Vec<Word>),
    OpenSubshell,
    CloseSubshell,
}

impl Removals {
    pub fn of(command: &str) -> Removals {
        let mut removals = Removals::default();
        let (mut folder, mut previous, mut outer_folders) = (Some(".".to_owned()), None, Vec::new());
        for token in tokens(command) {
            let words = match token {
                Token::Command(words) => words,
                Token::OpenSubshell => {
                    outer_folders.push(folder.clone());
                    continue;
                }
                Token::CloseSubshell => {
                    folder = outer_folders.pop().unwrap_or(folder);
                    continue;
                }
            };
            let is_prefix = |word: &str| PREFIXES.contains(&word) || word.contains('=');
            let start = words.iter().take_while(|word| word.as_deref().is_some_and(is_prefix)).count();
            let [Some(program), arguments @ ..] = &words[start..] else { continue };
            match (program.rsplit('/').next().unwrap_or(program), arguments) {
                ("cd", [Some(dash)]) if dash == "-" => std::mem::swap(&mut folder, &mut previous),
                ("popd", _) => folder = previous.take(),
                ("cd" | "pushd", _) => {
                    let next = arguments.last().and_then(|word| from(&folder, word));
                    previous = std::mem::replace(&mut folder, next);
                }
                ("git", _) => removals.add_git(folder.clone(), arguments),
                (program, _) => removals.add(program, &folder, arguments),
            }
        }
        Removals { last_folder: folder, ..removals }
    }

    fn add_git(&mut self, mut folder: Word, mut arguments: &[Word]) {
        while let [Some(first), rest @ ..] = arguments {
            arguments = rest;
            match (first.as_str(), rest) {
                ("-C", [value, rest @ ..]) => (folder, arguments) = (from(&folder, value), rest),
                ("-c", [_, rest @ ..]) => arguments = rest,
                (flag, _) if flag.starts_with('-') => {}
                ("commit", _) => return self.commits += 1,
                // Git expands a quoted `*` itself.
                ("rm", _) => {
                    let unquoted = |word: &Word| Some(word.as_ref()?.replace("\\*", "*"));
                    return self.add("rm", &folder, &rest.iter().map(unquoted).collect::<Vec<_>>());
                }
                (command, _) => return self.add(command, &folder, rest),
            }
        }
    }

    fn add(&mut self, program: &str, folder: &Word, arguments: &[Word]) {
        if !["mv", "rm", "unlink"].contains(&program) {
            return;
        }
        let (mut operands, mut target_folder, mut is_forced) = (Vec::new(), None, false);
        let mut words = arguments.iter();
        while let Some(word) = words.next() {
            let Some(flag) = word.as_deref().filter(|word| word.starts_with('-')) else {
                operands.push(word.clone());
                continue;
            };
            let is_short = !flag.starts_with("--");
            if flag == "--" {
                operands.extend(words.by_ref().cloned());
            } else if let Some(value) = flag.strip_prefix("--target-directory=") {
                target_folder = Some(Some(value.to_owned()));
            } else if flag == "--target-directory" || (is_short && flag.ends_with('t')) {
                target_folder = words.next().cloned();
            } else {
                is_forced |= ["--force", "--ignore-unmatch"].contains(&flag) || (is_short && flag.contains('f'));
            }
        }
        let destination = if program == "mv" { target_folder.or_else(|| operands.pop()).flatten() } else { None };
        let sources: Vec<String> = operands.iter().filter_map(|word| from(folder, word)).collect();
        if !sources.is_empty() {
            self.steps.push(Step { sources, destination: from(folder, &destination), is_forced });
        }
    }
}

/// The path that a glob stands for if it matches nothing.
pub fn unescaped(glob: &str) -> String {
    let mut chars = glob.chars();
    std::iter::from_fn(|| chars.next().and_then(|c| if c == '\\' { chars.next() } else { Some(c) })).collect()
}

fn from(folder: &Word, word: &Word) -> Word {
    let word = word.as_deref().filter(|word| !word.is_empty())?;
    let is_absolute = word.starts_with(['/', '~']) || word.get(1..3) == Some(":/");
    Some(if is_absolute { word.to_owned() } else { format!("{}/{word}", folder.as_ref()?) })
}

/// Without comments, redirections and here-documents.
fn tokens(command: &str) -> Vec<Token> {
    let (mut tokens, mut words, mut delimiters) = (Vec::new(), Vec::new(), Vec::new());
    let mut chars = command.chars().peekable();
    while let Some(&c) = chars.peek() {
        match c {
            ' ' | '\t' | '\r' => drop(chars.next()),
            '#' => while chars.next_if(|&c| c != '\n').is_some() {},
            '<' | '>' => {
                let operator: String = std::iter::from_fn(|| chars.next_if(|&c| "<>&|-".contains(c))).collect();
                while chars.next_if_eq(&' ').is_some() {}
                let target = word(&mut chars);
                if ["<<", "<<-"].contains(&operator.as_str()) {
                    delimiters.extend(target);
                }
            }
            ';' | '&' | '|' | '\n' | '(' | ')' => {
                chars.next();
                tokens.push(Token::Command(std::mem::take(&mut words)));
                match c {
                    '(' => tokens.push(Token::OpenSubshell),
                    ')' => tokens.push(Token::CloseSubshell),
                    '\n' => delimiters.drain(..).for_each(|delimiter| skip_here_document(&mut chars, &delimiter)),
                    _ => {}
                }
            }
            _ => {
                let word = word(&mut chars);
                let is_number = word.as_ref().is_some_and(|word| word.bytes().all(|byte| byte.is_ascii_digit()));
                let is_descriptor = is_number && matches!(chars.peek(), Some('<' | '>'));
                if !is_descriptor && word.as_deref() != Some("") {
                    words.push(word);
                }
            }
        }
    }
    tokens.push(Token::Command(words));
    tokens
}

fn word(chars: &mut Peekable<Chars<'_>>) -> Word {
    let (mut text, mut quote, mut is_known) = (String::new(), None, true);
    while let Some(c) = chars.next_if(|&c| quote.is_some() || !" \t\r\n;&|()<>".contains(c)) {
        match (quote, c) {
            (None, '\'' | '"') => quote = Some(c),
            (Some(open), _) if open == c => quote = None,
            (None | Some('"'), '$' | '`') => {
                is_known = false;
                skip_substitution(chars, c);
            }
            (None | Some('"'), '\\') => match chars.next() {
                Some('\n') | None => {}
                Some(next) => push_quoted(&mut text, next),
            },
            (Some(_), _) => push_quoted(&mut text, c),
            (None, _) => text.push(c),
        }
    }
    if is_known { Some(text) } else { None }
}

fn push_quoted(text: &mut String, c: char) {
    if SPECIAL.contains(c) {
        text.push('\\');
    }
    text.push(c);
}

fn skip_substitution(chars: &mut Peekable<Chars<'_>>, opening: char) {
    if opening == '`' {
        chars.find(|&c| c == '`');
        return;
    }
    let mut depth = usize::from(chars.next_if_eq(&'(').is_some());
    while depth > 0 {
        match chars.next() {
            Some('(') => depth += 1,
            Some(')') => depth -= 1,
            Some(_) => {}
            None => return,
        }
    }
}

fn skip_here_document(chars: &mut Peekable<Chars<'_>>, delimiter: &str) {
    while chars.peek().is_some() {
        let line: String = chars.by_ref().take_while(|&c| c != '\n').collect();
        if line.trim() == delimiter {
            return;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn steps(command: &str) -> String {
        let show = |step: &Step| {
            let destination = step.destination.as_ref().map_or(String::new(), |it| format!(" -> {it}"));
            step.sources.join(", ") + &destination
        };
        Removals::of(command).steps.iter().map(show).collect::<Vec<_>>().join("; ").replace("./", "")
    }

    #[test]
    fn finds_what_is_taken_away() {
        for (command, expected) in [
            ("mkdir -p lib && git mv -f a.ts b.ts lib/ 2>&1 | tail -1", "a.ts, b.ts -> lib/"),
            ("mv -vt lib a.ts; mv --target-directory=lib b.ts", "a.ts -> lib; b.ts -> lib"),
            (r#"X=1 /bin/rm -rf -- -a "my b" 'c*'/*.ts d\ e >log 2> /dev/null"#, r"-a, my b, c\*/*.ts, d e"),
            ("(cd web && rm a); rm b; cd src; rm c /d; cd -; git -C api rm 'e/*'", "web/a; b; src/c, /d; api/e/*"),
            ("# Don't.\ncat > x <<'END'\nrm a\nEND\nrm \\\n  b # rm c", "b"),
            (r#"if true; then mv a "$(echo "b c")"; fi; rm $X `ls` d; cd $Y; rm e"#, "a; d"),
        ] {
            assert_eq!(steps(command), expected, "{command}");
        }
    }

    #[test]
    fn other_commands_take_nothing_away() {
        for command in ["", "echo rm a", "git commit -m 'x; rm a'", "docker rm a", "git log rm a", "mv a", "rm '", ")<"]
        {
            assert_eq!(steps(command), "", "{command}");
        }
    }
}
