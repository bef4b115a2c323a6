//! The paths that a shell command moves, deletes or writes to.

use super::Word;
use super::powershell::{self, PosixCall};
use super::{Dialect, ShellToken, lex};

/// The programs that take their operands away.
pub const REMOVERS: [&str; 3] = ["rm", "rmdir", "unlink"];

#[derive(Debug, Default)]
pub struct ShellEffects {
    pub steps: Vec<Step>,
    /// Globs, as in a step. Some are no files, such as the script of `sed`.
    pub written: Vec<String>,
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
pub(super) type KnownGlob = Option<String>;

impl ShellEffects {
    pub fn of(command: &str) -> ShellEffects {
        ShellEffects::read(command, |_, _| None)
    }

    pub fn of_powershell(command: &str) -> ShellEffects {
        // Its escape is the backtick.
        ShellEffects::read(
            &command.replace('\\', "/").replace('`', "\\"),
            powershell::as_posix,
        )
    }

    /// After a failure, a step shows nothing about what was there before it.
    pub fn after_failure(mut self) -> ShellEffects {
        self.steps.iter_mut().for_each(|step| step.is_forced = true);
        self
    }

    fn read(text: &str, translate: fn(&str, &[KnownGlob]) -> Option<PosixCall>) -> ShellEffects {
        let mut effects = ShellEffects::default();
        let mut folder = Some(".".to_owned());
        let mut previous = None;
        let mut outer_folders = Vec::new();
        for token in lex(text, 0..text.len(), Dialect::Exact) {
            let command = match token {
                ShellToken::Command(command) => command,
                ShellToken::Comment(_) => continue,
                ShellToken::Open => {
                    outer_folders.push(folder.clone());
                    continue;
                }
                ShellToken::Close => {
                    folder = outer_folders.pop().unwrap_or(folder);
                    continue;
                }
            };
            let known = |word: &Word<'_>| (!word.is_computed).then(|| word.glob.clone());
            let is_output = |word: &&Word<'_>| text[..word.span.start].trim_end().ends_with('>');
            let outputs = command.redirections.iter().filter(is_output);
            effects
                .written
                .extend(outputs.filter_map(|word| from(&folder, &known(word))));
            let arguments = command
                .call()
                .iter()
                .skip(1)
                .filter(|word| !word.glob.is_empty());
            let arguments: Vec<KnownGlob> = arguments.map(known).collect();
            let (program, arguments) =
                translate(command.program(), &arguments).unwrap_or((command.program(), arguments));
            let arguments = arguments.as_slice();
            effects.add_writes(program, &folder, arguments);
            match (program, arguments) {
                ("cd", [Some(dash)]) if dash == "-" => std::mem::swap(&mut folder, &mut previous),
                ("popd", _) => folder = previous.take(),
                ("cd" | "pushd", _) => {
                    let next = arguments.last().and_then(|word| from(&folder, word));
                    previous = std::mem::replace(&mut folder, next);
                }
                ("git", _) => effects.add_git(folder.clone(), arguments),
                (program, _) => effects.add(program, &folder, arguments),
            }
        }
        ShellEffects {
            last_folder: folder,
            ..effects
        }
    }

    fn add_writes(&mut self, program: &str, folder: &KnownGlob, arguments: &[KnownGlob]) {
        let is_flag = |word: &&KnownGlob| word.as_ref().is_some_and(|it| it.starts_with('-'));
        let is_in_place = |flag: &String| {
            flag.starts_with("--in-place") || (!flag.starts_with("--") && flag.contains('i'))
        };
        let operands: Vec<&KnownGlob> = arguments.iter().filter(|it| !is_flag(it)).collect();
        let written = match program {
            "tee" => &operands[..],
            "sed" | "perl" if arguments.iter().filter(is_flag).flatten().any(is_in_place) => {
                &operands[..]
            }
            "cp" => &operands[operands.len().saturating_sub(1)..],
            _ => return,
        };
        self.written
            .extend(written.iter().filter_map(|word| from(folder, word)));
    }

    fn add_git(&mut self, mut folder: KnownGlob, mut arguments: &[KnownGlob]) {
        while let [Some(first), rest @ ..] = arguments {
            arguments = rest;
            match (first.as_str(), rest) {
                ("-C", [value, rest @ ..]) => (folder, arguments) = (from(&folder, value), rest),
                ("-c", [_, rest @ ..]) => arguments = rest,
                (flag, _) if flag.starts_with('-') => {}
                ("commit", _) => return self.commits += 1,
                // Git expands a quoted `*` itself.
                ("rm", _) => {
                    let unquoted = |word: &KnownGlob| Some(word.as_ref()?.replace("\\*", "*"));
                    return self.add(
                        "rm",
                        &folder,
                        &rest.iter().map(unquoted).collect::<Vec<_>>(),
                    );
                }
                (command, _) => return self.add(command, &folder, rest),
            }
        }
    }

    fn add(&mut self, program: &str, folder: &KnownGlob, arguments: &[KnownGlob]) {
        if program != "mv" && !REMOVERS.contains(&program) {
            return;
        }
        let mut operands = Vec::new();
        let mut target_folder = None;
        let mut is_forced = false;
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
                is_forced |= ["--force", "--ignore-unmatch"].contains(&flag)
                    || (is_short && flag.contains('f'));
            }
        }
        let destination = if program == "mv" {
            target_folder.or_else(|| operands.pop()).flatten()
        } else {
            None
        };
        let sources: Vec<String> = operands
            .iter()
            .filter_map(|word| from(folder, word))
            .collect();
        if !sources.is_empty() {
            self.steps.push(Step {
                sources,
                destination: from(folder, &destination),
                is_forced,
            });
        }
    }
}

fn from(folder: &KnownGlob, word: &KnownGlob) -> KnownGlob {
    let word = word.as_deref().filter(|word| !word.is_empty())?;
    let is_absolute = word.starts_with(['/', '~']) || word.get(1..3) == Some(":/");
    Some(if is_absolute {
        word.to_owned()
    } else {
        format!("{}/{word}", folder.as_ref()?)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn steps(command: &str) -> String {
        shown(&ShellEffects::of(command))
    }

    fn shown(effects: &ShellEffects) -> String {
        let show = |step: &Step| {
            let destination = step
                .destination
                .as_ref()
                .map_or(String::new(), |it| format!(" -> {it}"));
            step.sources.join(", ") + &destination
        };
        effects
            .steps
            .iter()
            .map(show)
            .collect::<Vec<_>>()
            .join("; ")
            .replace("./", "")
    }

    #[test]
    fn finds_what_is_taken_away() {
        for (command, expected) in [
            (
                "mkdir -p lib && git mv -f a.ts b.ts lib/ 2>&1 | tail -1",
                "a.ts, b.ts -> lib/",
            ),
            (
                "mv -vt lib a.ts; mv --target-directory=lib b.ts",
                "a.ts -> lib; b.ts -> lib",
            ),
            (
                r#"X=1 /bin/rm -rf -- -a "my b" 'c*'/*.ts d\ e >log 2> /dev/null"#,
                r"-a, my b, c\*/*.ts, d e",
            ),
            (
                "(cd web && rm a); rm b; cd src; rm c /d; cd -; git -C api rm 'e/*'",
                "web/a; b; src/c, /d; api/e/*",
            ),
            (
                "# Don't.\ncat > x <<'END'\nrm a\nEND\nrm \\\n  b # rm c",
                "b",
            ),
            (
                r#"if true; then mv a "$(echo "b c")"; fi; rm $X `ls` d; cd $Y; rm e"#,
                "a; d",
            ),
        ] {
            assert_eq!(steps(command), expected, "{command}");
        }
    }

    #[test]
    fn other_commands_take_nothing_away() {
        for command in [
            "",
            "echo rm a",
            "git commit -m 'x; rm a'",
            "docker rm a",
            "git log rm a",
            "mv a",
            "rm '",
            ")<",
        ] {
            assert_eq!(steps(command), "", "{command}");
        }
    }

    #[test]
    fn finds_what_is_written() {
        for (command, expected) in [
            ("cat >> CLAUDE.md <<'END'\necho a > b\nEND", "CLAUDE.md"),
            (
                "cd web && sed -i.bak -e s/a/b/ *.md 2>&1 <in",
                "web/s/a/b/, web/*.md",
            ),
            (
                "echo a | tee -a 'my notes.md'; cp -f a.mdc b.md",
                "my notes.md, b.md",
            ),
            ("sed -n 1p CLAUDE.md; cat a.md; echo '> b' > $C", ""),
        ] {
            let written = ShellEffects::of(command).written.join(", ");
            assert_eq!(written.replace("./", ""), expected, "{command}");
        }
    }

    #[test]
    fn reads_powershell() {
        for (command, taken, written) in [
            (
                r"Remove-Item -Recurse -Force src\a.ts, 'my b' -ErrorAction Stop",
                "src/a.ts, my b",
                "",
            ),
            (
                r"Set-Location src; move-item -Destination lib\ -Path a.ts",
                "src/a.ts -> src/lib/",
                "",
            ),
            (
                r"Rename-Item src\a.ts b.ts; git mv c.ts d.ts",
                "src/a.ts -> src/b.ts; c.ts -> d.ts",
                "",
            ),
            (
                r#"Add-Content -Value "@a.md`n" CLAUDE.md; 'x' | Out-File .\b.md -Append"#,
                "",
                "CLAUDE.md, b.md",
            ),
            ("Get-Content CLAUDE.md; del $file", "", ""),
        ] {
            let effects = ShellEffects::of_powershell(command);
            assert_eq!(shown(&effects), taken, "{command}");
            assert_eq!(
                effects.written.join(", ").replace("./", ""),
                written,
                "{command}"
            );
        }
    }
}
