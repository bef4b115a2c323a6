//! The paths that a shell command gives to `mv`, `rm`, `git mv` and `git rm`.

use super::{Dialect, ShellToken, lex};

/// The programs that take their operands away.
pub const REMOVERS: [&str; 3] = ["rm", "rmdir", "unlink"];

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
type KnownGlob = Option<String>;

impl Removals {
    pub fn of(command: &str) -> Removals {
        let mut removals = Removals::default();
        let mut folder = Some(".".to_owned());
        let mut previous = None;
        let mut outer_folders = Vec::new();
        for token in lex(command, 0..command.len(), Dialect::Exact) {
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
            let arguments = command
                .call()
                .iter()
                .skip(1)
                .filter(|word| !word.glob.is_empty());
            let arguments: &[KnownGlob] = &Vec::from_iter(
                arguments.map(|word| (!word.is_computed).then(|| word.glob.clone())),
            );
            match (command.program(), arguments) {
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
        Removals {
            last_folder: folder,
            ..removals
        }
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
        let show = |step: &Step| {
            let destination = step
                .destination
                .as_ref()
                .map_or(String::new(), |it| format!(" -> {it}"));
            step.sources.join(", ") + &destination
        };
        Removals::of(command)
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
}
