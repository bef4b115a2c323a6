//! The variables that a hook's shell command reads and sets, and whether the shell splits their values at spaces.

use super::{Dialect, Expansion, ShellToken, Word, lex};
use crate::text::Span;

/// A value that is split does no harm after these, or is not split.
const TOLERANT_COMMANDS: [&str; 3] = ["echo", "case", "[["];

/// In the order of the text, each with whether a space in its value breaks the command [hook-unquoted-space,
/// hook-unquoted-forms].
pub fn expansions(text: &str) -> Vec<(Expansion<'_>, bool)> {
    let mut found = Vec::new();
    let mut scripts = vec![Span {
        start: 0,
        end: text.len(),
    }];
    while let Some(script) = scripts.pop() {
        for command in lex(text, script, Dialect::Exact)
            .iter()
            .filter_map(ShellToken::command)
        {
            let is_tolerant = TOLERANT_COMMANDS.contains(&command.program());
            let words = command
                .words
                .iter()
                .map(|word| (word, !is_tolerant && !word.is_assignment()));
            for (word, may_split) in
                words.chain(command.redirections.iter().map(|word| (word, false)))
            {
                // `${NAME:+other}` never yields the value.
                let is_split = |it: &Expansion<'_>| {
                    may_split && !it.is_quoted && !it.operation.starts_with('+')
                };
                found.extend(word.expansions.iter().map(|it| (it.clone(), is_split(it))));
                let quoted = word
                    .written
                    .strip_prefix('\'')
                    .and_then(|rest| rest.split('\'').next());
                if let Some(inner) = quoted.filter(|_| text[..word.span.start].ends_with("sh -c "))
                {
                    scripts.push(word.span.start + 1..word.span.start + 1 + inner.len());
                }
            }
        }
    }
    found.sort_by_key(|(expansion, _)| expansion.span.start);
    found
}

/// Whether the command assigns the variable, or runs text that we do not see.
pub fn may_set(text: &str, name: &str) -> bool {
    lex(text, 0..text.len(), Dialect::Exact)
        .iter()
        .filter_map(ShellToken::command)
        .any(|command| {
            let has = |wanted: &str| command.words.iter().any(|word| word.written == wanted);
            let assigns = |word: &Word<'_>| {
                [format!("{name}="), format!("{{{name}:=")]
                    .iter()
                    .any(|it| word.written.contains(it))
            };
            ["source", ".", "eval"].contains(&command.program())
                || ((has("read") || has("for")) && has(name))
                || command.words.iter().any(assigns)
        })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn split(command: &str) -> Vec<&str> {
        expansions(command)
            .into_iter()
            .filter(|it| it.1)
            .map(|it| &command[it.0.span])
            .collect()
    }

    #[test]
    fn what_the_shell_splits() {
        assert_eq!(
            split(r#"$A/한.sh "$B" '$C' \$D --x=${E:-${F}}"#),
            ["$A", "${E:-${F}}"]
        );
        assert_eq!(
            split(r#"a "$(cd $A; b "$B") $C" `c $D` && (cd $E)"#),
            ["$A", "$D", "$E"]
        );
        assert_eq!(split(r#"bash -c 'cd $A && "$B"/b' $C"#), ["$A", "$C"]);
        assert_eq!(
            split("[[ -f $A && -d $B ]] && X=1 $C; echo $D | tee $E"),
            ["$C", "$E"]
        );
    }

    #[test]
    fn what_it_does_not() {
        for command in [
            "X=$A/b c",
            "a >> $A/log",
            "case $A in a) ;; esac",
            "a # $A",
            "a <<END\n$A\nEND",
            "a \\한 $",
        ] {
            assert_eq!(split(command), [""; 0], "{command}");
        }
    }
}
