use rustc_hash::{FxHashMap, FxHashSet};

use crate::checks::intent::past::{self, Past, Probe, Proof};
use crate::checks::intent::runnable::{Files, Verdict};
use crate::checks::{Check, Finding, Input, kinds};
use crate::loader::document::Document;
use crate::syntax::lines;
use crate::syntax::manifests::Manifest;
use crate::syntax::names::commands::Command;
use crate::syntax::wording::code;
use crate::workspace::config::Level;
use crate::workspace::git::history::History;
use crate::workspace::git::listing::Entry;
use crate::workspace::git::versions::Version;
use crate::workspace::paths;
use crate::workspace::project::Project;

pub const CHECK: Check = Check {
    code: "removed-command",
    level: Level::Warning,
    summary: "A command runs a script or a target that has since been removed.",
    why: "Claude runs it and fails. This covers npm, pnpm, yarn, bun, make and just. Git's history must show that the \
          script was there while the file named it, and no manifest of the project may have it today.",
    bad: "//- CLAUDE.md\nTest with `pnpm check`.\n\
          //- package.json (only in the last commit)\n{ \"scripts\": { \"check\": \"vitest\" } }\n\
          //- package.json (not yet committed)\n{ \"scripts\": { \"test\": \"vitest\" } }\n",
    good: "//- CLAUDE.md\nTest with `pnpm test`.\n//- package.json\n{ \"scripts\": { \"test\": \"vitest\" } }\n",
    kinds: kinds::WITH_NAMES,
    reads: &[Input::Index, Input::History],
    run,
};

fn run(document: &Document<'_>) -> Vec<Finding> {
    if document.project.index().is_none() {
        return Vec::new();
    }
    let Some(names) = document.names() else { return Vec::new() };
    if names.commands.is_empty() || !past::describes_the_present(document) {
        return Vec::new();
    }
    let mut is_missing = FxHashMap::default();
    let mut missing: Vec<&Command> = names.commands.iter().collect();
    missing.retain(|it| *is_missing.entry(key(it)).or_insert_with(|| !is_defined_today(document, it)));
    missing.truncate(past::MOST_MISSING);
    missing.retain(|command| !past::is_in_record(document, command.reference.span.start));
    let words: Vec<&str> = missing.iter().map(|command| command.reference.path.as_str()).collect();
    let Some(past) = Past::of(document, &words) else { return Vec::new() };

    let (mut verdicts, mut findings) = (FxHashMap::default(), Vec::new());
    let mut reported = FxHashSet::default();
    for command in missing {
        let reference = &command.reference;
        let verdict = verdicts.entry(key(command)).or_insert_with(|| removed(document.project, &past, command));
        if let Some((proof, message)) = verdict
            && !proof.is_told_as_past(document, &reference.span, &reference.path, &[])
            && reported.insert((lines::line_at(document.text(), reference.span.start).start, message.clone()))
        {
            findings.push(Finding::new(reference.whole.clone(), message.clone()));
        }
    }
    findings
}

/// Commands with the same key have the same verdict.
fn key(command: &Command) -> (Manifest, &str, bool, Option<&str>) {
    (command.manifest, &command.reference.path, command.may_be_program, command.folder.as_deref())
}

fn is_defined_today(document: &Document<'_>, command: &Command) -> bool {
    let today = Files::Today(document.project);
    let folder = paths::below(&document.project.root, document.folder()).unwrap_or_default();
    Files::manifests_above(command, &folder).iter().any(|it| may_run(today, it, command))
        || today.all_manifests(command).iter().any(|it| today.definition(it, command).is_some())
}

fn may_run(files: Files<'_>, manifest: &str, command: &Command) -> bool {
    !matches!(files.judge(manifest, command), Verdict::Undefined)
}

/// The proof, and the message.
fn removed<'a>(project: &Project, past: &'a Past, command: &Command) -> Option<(Proof<'a>, String)> {
    let (history, name) = (&past.history, &command.reference.path);
    let is_named = |version: &Version, _: &str| {
        let mut commands = version.source.names().commands.iter();
        commands.any(|other| other.manifest == command.manifest && other.reference.path == *name)
    };
    let proof = past.prove(name, |probe| look_up(project, history, probe, command), is_named)?;
    if may_run_elsewhere(project, history, command) {
        return None;
    }
    let defines_it = |entry: Entry| {
        let defined = history.source(entry).and_then(|source| command.manifest.parse(&source.text));
        defined.is_some_and(|defined| defined.find(name).is_some())
    };
    let when = past.when(&history.removal_from_file(&proof.sighting, defines_it), &proof.sighting);
    let message = format!("{} was removed from {}{when}. Update the command.", code(name), code(&proof.sighting.path));
    Some((proof, message))
}

/// The file that defined it at one commit.
fn look_up(project: &Project, history: &History, probe: &Probe<'_>, command: &Command) -> Option<(String, Entry)> {
    let then = Files::At(history, probe.commit);
    let mut manifests = Files::manifests_above(command, probe.folder);
    if probe.is_thorough {
        let is_own = |manifest: &String| !project.is_sample(&paths::join(&project.root, manifest));
        manifests.extend(then.all_manifests(command).into_iter().filter(is_own));
    }
    let file = manifests.iter().find_map(|manifest| then.definition(manifest, command))?;
    let entry = history.entry(probe.commit, &file)?;
    Some((file, entry))
}

/// Through a dependency or a pattern in any manifest, be it one that a sparse checkout leaves out.
fn may_run_elsewhere(project: &Project, history: &History, command: &Command) -> bool {
    let (today, at_head) = (Files::Today(project), Files::At(history, &history.head));
    let is_own = |manifest: &&String| !project.is_sample(&paths::join(&project.root, manifest));
    today.all_manifests(command).iter().filter(is_own).any(|it| may_run(today, it, command))
        || at_head
            .all_manifests(command)
            .iter()
            .any(|it| project.is_left_out(&paths::join(&project.root, it)) && may_run(at_head, it, command))
}
