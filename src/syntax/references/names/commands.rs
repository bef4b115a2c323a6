//! Commands that run a script of a `package.json`, a target of a Makefile or a recipe of a justfile.

use crate::release::{self, is_listed_exactly};
use crate::syntax::manifests::Manifest;
use crate::syntax::references::{Form, Reference};
use crate::syntax::{Span, is_space};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Call {
    pub manifest: Manifest,
    /// Whether a dependency's program of this name would run as well: `pnpm vitest`.
    pub may_be_program: bool,
    /// Whether `--filter` or the like picks the packages that it runs in.
    pub picks_packages: bool,
}

/// Each list has words with spaces between them.
struct Runner {
    program: &'static str,
    manifest: Manifest,
    /// What the program does itself, when it is not told to `run`. `test` and `start` only run those scripts.
    built_in: &'static str,
    /// Flags that take a folder.
    folder_flags: &'static str,
    /// Flags that take a package.
    package_flags: &'static str,
    /// Other flags that take a value.
    value_flags: &'static str,
    /// Flags after which a name that the usual manifest lacks is no mistake.
    opaque_flags: &'static str,
}

const RUNNERS: [Runner; 6] = [
    Runner {
        program: "npm",
        manifest: Manifest::Package,
        built_in: "",
        folder_flags: "--prefix -C",
        package_flags: "--workspace -w",
        value_flags: "--loglevel --script-shell",
        opaque_flags: "--if-present",
    },
    Runner {
        program: "pnpm",
        manifest: Manifest::Package,
        built_in: "access add adduser approve-builds audit bin bugs c cache cat-file cat-index ci completion config create \
            dedupe deploy deprecate dist-tag dlx docs doctor edit env exec fetch find-hash get help home i \
            ignored-builds import info init install install-test it la licenses link list ll ln login logout ls m multi \
            outdated owner pack patch patch-commit patch-remove ping pkg prefix profile prune publish rb rebuild \
            recursive remove repo restart rm root s se search self-update server set set-script setup show star stars \
            store t team token un uninstall unlink unpublish unstar up update upgrade v version view whoami why",
        folder_flags: "--dir -C --prefix",
        package_flags: "--filter -F --filter-prod",
        value_flags: "--reporter --loglevel --workspace-concurrency --resume-from",
        opaque_flags: "--if-present",
    },
    Runner {
        program: "yarn",
        manifest: Manifest::Package,
        built_in: "add audit autoclean bin cache check config constraints create dedupe dlx exec explain \
            generate-lock-entry global help import info init install licenses link list login logout node npm outdated \
            owner pack patch patch-commit plugin policies publish rebuild remove search set stage tag team unlink \
            unplug up upgrade upgrade-interactive version versions why workspaces",
        folder_flags: "--cwd",
        package_flags: "workspace",
        value_flags: "",
        opaque_flags: "",
    },
    Runner {
        program: "bun",
        manifest: Manifest::Package,
        built_in: "a add audit build c ci completions create exec feedback help i info init install link outdated patch \
            pm publish remove repl rm test unlink update upgrade why x",
        folder_flags: "--cwd",
        package_flags: "--filter -F",
        value_flags: "--env-file --config -c --preload -r --port",
        opaque_flags: "--if-present -e --eval -p --print",
    },
    Runner {
        program: "make",
        manifest: Manifest::Makefile,
        built_in: "",
        folder_flags: "-C --directory",
        package_flags: "",
        value_flags: "-I -o -W --include-dir",
        opaque_flags: "-f --file --makefile",
    },
    Runner {
        program: "just",
        manifest: Manifest::Justfile,
        built_in: "",
        folder_flags: "-d --working-directory",
        package_flags: "",
        value_flags: "--shell --color --dotenv-path --dotenv-filename -E",
        opaque_flags: "-f --justfile -g --global-justfile --set -c --command --evaluate --completions -l --list",
    },
];

/// What may stand before the program: a prompt, a bullet, or a word that runs the rest.
const PREFIXES: &str = "$ > % ❯ - sudo time env exec corepack then do";

/// The simple commands of one line, as words, and the comment after them.
pub(super) fn split(text: &str, line: Span) -> (Vec<Vec<Span>>, Span) {
    let (mut commands, mut words) = (Vec::new(), Vec::new());
    let (mut start, mut quote, mut end) = (None, None, line.end);
    for (at, c) in text[line.clone()].char_indices().map(|(at, c)| (line.start + at, c)) {
        match (quote, c) {
            (Some(open), _) if open == c => quote = None,
            (Some(_), _) => {}
            (None, '#') if start.is_none() => {
                end = at;
                break;
            }
            (None, _) if is_space(c) || ";&|".contains(c) => {
                words.extend(start.take().map(|start| start..at));
                if !is_space(c) && !words.is_empty() {
                    commands.push(std::mem::take(&mut words));
                }
            }
            // The apostrophe of `don't` opens nothing.
            (None, '"' | '\'') if start.is_none() || text[..at].ends_with('=') => {
                quote = Some(c);
                start.get_or_insert(at);
            }
            (None, _) => drop(start.get_or_insert(at)),
        }
    }
    words.extend(start.map(|start| start..end));
    commands.push(words);
    (commands, end..line.end)
}

/// Where a `cd` goes.
pub(super) fn changed_folder<'a>(text: &'a str, words: &[Span]) -> Option<&'a str> {
    let [program, target] = from_program(text, words) else { return None };
    if !["cd", "pushd"].contains(&text[program.clone()].trim_start_matches('(')) {
        return None;
    }
    Some(unquoted(&text[target.clone()]))
}

/// The words of one simple command that name packages of a registry: `npm i chart.js` names no file.
pub(super) fn packages<'a>(text: &str, words: &'a [Span]) -> Vec<&'a Span> {
    const TAKE_PACKAGES: &str = "i install add remove rm uninstall update upgrade up link view info why";
    const TAKE_ONE_PACKAGE: &str = "dlx x exec create";
    let word = |span: &Span| &text[span.clone()];
    let Some((program, arguments)) = from_program(text, words).split_first() else { return Vec::new() };
    let mut operands = arguments.iter().filter(|it| !word(it).starts_with('-')).take_while(|it| !is_run(word(it)));
    let is_verb = |it: &&str| is_listed_exactly(TAKE_PACKAGES, it) || is_listed_exactly(TAKE_ONE_PACKAGE, it);
    let count = match word(program).trim_start_matches('(') {
        "npx" | "pnpx" | "bunx" => 1,
        "npm" | "pnpm" | "yarn" | "bun" => match operands.by_ref().map(word).find(is_verb) {
            Some(verb) if is_listed_exactly(TAKE_ONE_PACKAGE, verb) => 1,
            Some(_) => arguments.len(),
            None => 0,
        },
        _ => 0,
    };
    operands.take(count).filter(|it| !word(it).contains('/')).collect()
}

/// What one simple command runs: `make` may be given several targets.
pub(super) fn read(text: &str, words: &[Span], folder: Option<&str>) -> Vec<Reference> {
    const MOST_TARGETS: usize = 16;
    let Some((program, arguments)) = from_program(text, words).split_first() else { return Vec::new() };
    let name = text[program.clone()].trim_start_matches('(');
    let Some(runner) = RUNNERS.iter().find(|runner| runner.program == name) else { return Vec::new() };
    let Some(call) = Arguments::parse(runner, text, arguments) else { return Vec::new() };
    let word = |span: &Span| &text[span.clone()];
    let scripts = match (runner.program, &call.operands[..]) {
        ("make", targets) => targets,
        ("just", recipes) => &recipes[..recipes.len().min(1)],
        (_, [run, rest @ ..]) if is_run(word(run)) => &rest[..rest.len().min(1)],
        ("npm", [name, ..]) if !["test", "start", "stop"].contains(&word(name)) => &[],
        (_, [name, ..]) if !is_listed_exactly(runner.built_in, word(name)) => &call.operands[..1],
        _ => &[],
    };
    let is_pnpm_run = runner.program == "pnpm" && call.operands.first().is_some_and(|it| is_run(word(it)));
    let form = Form::Command(Call {
        manifest: runner.manifest,
        may_be_program: ["pnpm", "yarn", "bun"].contains(&runner.program) && !is_pnpm_run,
        picks_packages: call.picks_packages,
    });
    let command = |span: Span| Reference {
        whole: program.end - name.len()..span.end,
        within: call.folder.or(folder).map(str::to_owned),
        ..Reference::new(form, span.clone(), word(&span))
    };
    scripts.iter().take(MOST_TARGETS).map_while(|span| script_name(runner, text, span)).map(command).collect()
}

#[derive(Default)]
struct Arguments<'a> {
    /// The words that are not flags, their values or assignments.
    operands: Vec<Span>,
    folder: Option<&'a str>,
    picks_packages: bool,
}

impl<'a> Arguments<'a> {
    fn parse(runner: &Runner, text: &'a str, arguments: &[Span]) -> Option<Arguments<'a>> {
        let mut call = Arguments::default();
        let mut arguments = arguments.iter().take_while(|span| &text[(*span).clone()] != "--");
        while let Some(span) = arguments.next() {
            let word = &text[span.clone()];
            let (flag, joined) = word.split_once('=').map_or((word, None), |(flag, value)| (flag, Some(value)));
            let mut value = || joined.or_else(|| arguments.next().map(|span| &text[span.clone()]));
            if is_listed_exactly(runner.opaque_flags, flag) {
                return None;
            } else if is_listed_exactly(runner.folder_flags, flag) {
                call.folder = value().map(unquoted);
            } else if is_listed_exactly(runner.package_flags, flag) {
                call.picks_packages = value().is_some();
            } else if is_listed_exactly(runner.value_flags, flag) {
                value();
            } else if !word.starts_with('-') && joined.is_none() && word.parse::<u32>().is_err() {
                call.operands.push(span.clone());
            }
            // Only `make` and `npm` read flags after the name. The others pass them on.
            let has_name = call.operands.last().is_some_and(|last| !is_run(&text[last.clone()]));
            if has_name && !["make", "npm"].contains(&runner.program) {
                break;
            }
        }
        Some(call)
    }
}

/// `None` for a placeholder, a wildcard, a redirection or a file.
fn script_name(runner: &Runner, text: &str, word: &Span) -> Option<Span> {
    let written = text[word.clone()].trim_end_matches(')');
    let name = unquoted(written);
    let has_slash = name.contains('/') && runner.manifest != Manifest::Makefile;
    let is_name = name.chars().all(|c| c.is_alphanumeric() || ":_-./".contains(c))
        && name.starts_with(|c: char| c.is_alphanumeric() || c == '_')
        && !name.ends_with([':', '.']);
    let is_file = release::has_known_extension(name) && !name.contains(':');
    if !is_name || has_slash || is_file || name.contains("::") {
        return None;
    }
    let start = word.start + written.find(name)?;
    Some(start..start + name.len())
}

fn from_program<'a>(text: &str, words: &'a [Span]) -> &'a [Span] {
    let is_prefix = |word: &str| is_listed_exactly(PREFIXES, word) || (word.contains('=') && !word.starts_with('-'));
    &words[words.iter().take_while(|word| is_prefix(&text[(*word).clone()])).count()..]
}

fn is_run(word: &str) -> bool {
    word == "run" || word == "run-script"
}

fn unquoted(word: &str) -> &str {
    word.trim_matches(['"', '\''])
}
