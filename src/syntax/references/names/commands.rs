//! Commands that run a script of a `package.json`, a target of a Makefile or a recipe of a justfile.

use crate::release::{self, is_listed_exactly};
use crate::syntax::manifests::Manifest;
use crate::syntax::shell::{SimpleCommand, Word};
use crate::syntax::{Form, Reference};
use crate::text::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Call {
    pub manifest: Manifest,
    /// Whether a dependency's program of this name would run as well: `pnpm vitest`.
    pub may_be_program: bool,
    pub packages: Packages,
}

/// Those that `--filter` or the like picks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Packages {
    /// It runs in the folder where it is.
    #[default]
    Unpicked,
    /// The one whose name or folder the reference has as `within`.
    One,
    Several,
}

/// Each list has words with spaces between them.
struct ScriptRunner {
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

/// Flags that run it in every package, or in the top one from anywhere.
const ALL_PACKAGES: &str = "-r --recursive --workspaces -ws --ws -w --workspace-root";

const RUNNERS: [ScriptRunner; 6] = [
    ScriptRunner {
        program: "npm",
        manifest: Manifest::Package,
        built_in: "",
        folder_flags: "--prefix -C",
        package_flags: "--workspace -w",
        value_flags: "--loglevel --script-shell",
        opaque_flags: "--if-present",
    },
    ScriptRunner {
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
    ScriptRunner {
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
    ScriptRunner {
        program: "bun",
        manifest: Manifest::Package,
        built_in: "a add audit build c ci completions create exec feedback help i info init install link outdated patch \
            pm publish remove repl rm test unlink update upgrade why x",
        folder_flags: "--cwd",
        package_flags: "--filter -F",
        value_flags: "--env-file --config -c --preload -r --port",
        opaque_flags: "--if-present -e --eval -p --print",
    },
    ScriptRunner {
        program: "make",
        manifest: Manifest::Makefile,
        built_in: "",
        folder_flags: "-C --directory",
        package_flags: "",
        value_flags: "-I -o -W --include-dir",
        opaque_flags: "-f --file --makefile",
    },
    ScriptRunner {
        program: "just",
        manifest: Manifest::Justfile,
        built_in: "",
        folder_flags: "-d --working-directory",
        package_flags: "",
        value_flags: "--shell --color --dotenv-path --dotenv-filename -E",
        opaque_flags: "-f --justfile -g --global-justfile --set -c --command --evaluate --completions -l --list",
    },
];

/// Where a `cd` goes.
pub(super) fn changed_folder<'a>(command: &SimpleCommand<'a>) -> Option<&'a str> {
    let [_, target] = command.call() else {
        return None;
    };
    ["cd", "pushd"]
        .contains(&command.program())
        .then(|| unquoted(target.written))
}

/// The words of one simple command that name packages of a registry: `npm i chart.js` names no file.
pub(super) fn packages<'a>(command: &'a SimpleCommand<'a>) -> Vec<&'a Word<'a>> {
    const TAKE_PACKAGES: &str =
        "i install add remove rm uninstall update upgrade up link view info why";
    const TAKE_ONE_PACKAGE: &str = "dlx x exec create";
    let arguments = command.call().get(1..).unwrap_or_default();
    let mut operands = arguments
        .iter()
        .filter(|it| !it.written.starts_with('-'))
        .take_while(|it| !is_run(it.written));
    let is_verb =
        |it: &&str| is_listed_exactly(TAKE_PACKAGES, it) || is_listed_exactly(TAKE_ONE_PACKAGE, it);
    let count = match command.program() {
        "npx" | "pnpx" | "bunx" => 1,
        "npm" | "pnpm" | "yarn" | "bun" => {
            match operands.by_ref().map(|it| it.written).find(is_verb) {
                Some(verb) if is_listed_exactly(TAKE_ONE_PACKAGE, verb) => 1,
                Some(_) => arguments.len(),
                None => 0,
            }
        }
        _ => 0,
    };
    operands
        .take(count)
        .filter(|it| !it.written.contains('/'))
        .collect()
}

/// What one simple command runs: `make` may be given several targets.
pub(super) fn read(command: &SimpleCommand<'_>, folder: Option<&str>) -> Vec<Reference> {
    const MOST_TARGETS: usize = 16;
    let Some((program, arguments)) = command.call().split_first() else {
        return Vec::new();
    };
    let name = command.program();
    let Some(runner) = RUNNERS.iter().find(|runner| runner.program == name) else {
        return Vec::new();
    };
    let Some(call) = RunnerArguments::parse(runner, arguments) else {
        return Vec::new();
    };
    let scripts = match (runner.program, &call.operands[..]) {
        ("make", targets) => targets,
        ("just", recipes) => &recipes[..recipes.len().min(1)],
        (_, [run, rest @ ..]) if is_run(run.written) => &rest[..rest.len().min(1)],
        ("npm", [name, ..]) if !["test", "start", "stop"].contains(&name.written) => &[],
        (_, [name, ..]) if !is_listed_exactly(runner.built_in, name.written) => &call.operands[..1],
        _ => &[],
    };
    let is_pnpm_run =
        runner.program == "pnpm" && call.operands.first().is_some_and(|it| is_run(it.written));
    let form = Form::Command(Call {
        manifest: runner.manifest,
        may_be_program: ["pnpm", "yarn", "bun"].contains(&runner.program) && !is_pnpm_run,
        packages: call.packages,
    });
    let command = |(span, name): (Span, &str)| Reference {
        whole: program.span.end - runner.program.len()..span.end,
        within: call.package.or(call.folder).or(folder).map(str::to_owned),
        ..Reference::new(form, span.clone(), name)
    };
    scripts
        .iter()
        .take(MOST_TARGETS)
        .map_while(|word| script_name(runner, word))
        .map(command)
        .collect()
}

#[derive(Default)]
struct RunnerArguments<'a> {
    /// The words that are not flags, their values or assignments.
    operands: Vec<&'a Word<'a>>,
    folder: Option<&'a str>,
    packages: Packages,
    package: Option<&'a str>,
}

impl<'a> RunnerArguments<'a> {
    fn parse(runner: &ScriptRunner, arguments: &'a [Word<'a>]) -> Option<RunnerArguments<'a>> {
        let mut call = RunnerArguments::default();
        let mut arguments = arguments.iter().take_while(|it| it.written != "--");
        while let Some(argument) = arguments.next() {
            let word = argument.written;
            let (flag, joined) = word
                .split_once('=')
                .map_or((word, None), |(flag, value)| (flag, Some(value)));
            let mut value = || joined.or_else(|| arguments.next().map(|it| it.written));
            if is_listed_exactly(runner.opaque_flags, flag) {
                return None;
            } else if is_listed_exactly(runner.folder_flags, flag) {
                call.folder = value().map(unquoted);
            } else if is_listed_exactly(runner.package_flags, flag) {
                let is_literal =
                    |it: &&str| !it.contains(['*', '[', '{', '<', '!', '$']) && !it.contains("...");
                call.package = value()
                    .map(unquoted)
                    .filter(is_literal)
                    .filter(|_| call.packages == Packages::Unpicked);
                call.packages = call.package.map_or(Packages::Several, |_| Packages::One);
            } else if runner.manifest == Manifest::Package
                && is_listed_exactly(ALL_PACKAGES, flag)
                && !is_listed_exactly(runner.value_flags, flag)
            {
                call.package = None;
                call.packages = Packages::Several;
            } else if is_listed_exactly(runner.value_flags, flag) {
                value();
            } else if !word.starts_with('-') && joined.is_none() && word.parse::<u32>().is_err() {
                call.operands.push(argument);
            }
            // Only `make` and `npm` read flags after the name. The others pass them on.
            let has_name = call
                .operands
                .last()
                .is_some_and(|last| !is_run(last.written));
            if has_name && !["make", "npm"].contains(&runner.program) {
                break;
            }
        }
        Some(call)
    }
}

/// `None` for a placeholder, a wildcard, a redirection or a file.
fn script_name<'a>(runner: &ScriptRunner, word: &Word<'a>) -> Option<(Span, &'a str)> {
    let written = word.written.trim_end_matches(')');
    let name = unquoted(written);
    let has_slash = name.contains('/') && runner.manifest != Manifest::Makefile;
    let is_name = name
        .chars()
        .all(|c| c.is_alphanumeric() || ":_-./".contains(c))
        && name.starts_with(|c: char| c.is_alphanumeric() || c == '_')
        && !name.ends_with([':', '.']);
    let is_file = release::has_known_extension(name) && !name.contains(':');
    if !is_name || has_slash || is_file || name.contains("::") {
        return None;
    }
    let start = word.span.start + written.find(name)?;
    Some((start..start + name.len(), name))
}

fn is_run(word: &str) -> bool {
    word == "run" || word == "run-script"
}

fn unquoted(word: &str) -> &str {
    word.trim_matches(['"', '\''])
}
