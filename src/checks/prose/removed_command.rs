use rustc_hash::{FxHashMap, FxHashSet};

use crate::checks::{Check, Finding, kinds};
use crate::files::paths;
use crate::git::history::History;
use crate::git::history::versions::Version;
use crate::git::listing::TreeEntry;
use crate::intent::past::{self, Past, Probe, Proof};
use crate::model::Document;
use crate::model::references::scripts::{self, Manifests};
use crate::project::{Level, Project};
use crate::syntax::references::Syntax;
use crate::syntax::references::names::commands::Call;
use crate::syntax::{Reference, Role};
use crate::text::lines;
use crate::text::wording::code;

pub const CHECK: Check = Check {
    code: "removed-command",
    level: Level::Warning,
    summary: "A command runs a script or a target that has since been removed.",
    why: "Claude runs it and fails. This covers npm, pnpm, yarn, bun, make and just. Git's history must show that the \
          script was there while the file named it, and no manifest of the project may have it today.",
    bad: "//- CLAUDE.md\nTest with `pnpm check`.\n\
          //- package.json (only in the last commit)\n{ \"scripts\": { \"check\": \"vitest\" } }\n\
          //- package.json (not yet committed)\n{ \"scripts\": { \"verify\": \"vitest\" } }\n",
    good: "//- CLAUDE.md\nTest with `pnpm verify`.\n//- package.json\n{ \"scripts\": { \"verify\": \"vitest\" } }\n",
    kinds: kinds::WITH_NAMES,
    run,
};

fn run(document: &Document<'_>) -> Vec<Finding> {
    if document.project.index().is_none() || !document.project.may_read_history() {
        return Vec::new();
    }
    let mut missing: Vec<&Reference> = document.references(Role::Calls).collect();
    if missing.is_empty() || !past::describes_the_present(document) {
        return Vec::new();
    }
    let mut is_missing = FxHashMap::default();
    missing.retain(|it| {
        *is_missing
            .entry(key(it))
            .or_insert_with(|| !is_defined_today(document, it))
    });
    missing.truncate(past::MOST_MISSING);
    missing.retain(|command| !past::is_in_record(document, command.span.start));
    let words: Vec<&str> = missing
        .iter()
        .map(|command| command.path.as_str())
        .collect();
    let Some(past) = Past::of(document, &words) else {
        return Vec::new();
    };

    let mut verdicts = FxHashMap::default();
    let mut findings = Vec::new();
    let mut reported = FxHashSet::default();
    for command in missing {
        let verdict = verdicts
            .entry(key(command))
            .or_insert_with(|| removed(document.project, &past, command));
        if let Some((proof, message)) = verdict
            && !proof.is_told_as_past(document, &command.span, &command.path, &[])
            && reported.insert((
                lines::line_at(document.text(), command.span.start).start,
                message.clone(),
            ))
        {
            findings.push(Finding::new(command.whole.clone(), message.clone()));
        }
    }
    findings
}

/// Commands with the same key have the same verdict.
fn key(command: &Reference) -> (Option<Call>, &str, Option<&str>) {
    (command.call(), &command.path, command.within.as_deref())
}

fn is_defined_today(document: &Document<'_>, command: &Reference) -> bool {
    let today = Manifests::Today(document.project);
    Manifests::above(document.project, command, document.folder())
        .iter()
        .any(|it| today.may_run(it, command))
        || !scripts::definitions(document, command).is_empty()
}

/// The proof, and the message.
fn removed<'a>(
    project: &Project,
    past: &'a Past,
    command: &Reference,
) -> Option<(Proof<'a>, String)> {
    let history = &past.history;
    let name = &command.path;
    let manifest = command.call()?.manifest;
    let is_named = |version: &Version, _: &str| {
        let mut commands = version.source.references(Syntax::Markdown).0.iter();
        commands.any(|other| {
            other.call().is_some_and(|it| it.manifest == manifest) && other.path == *name
        })
    };
    let proof = past.prove(
        name,
        |probe| look_up(project, history, probe, command),
        is_named,
    )?;
    if may_run_elsewhere(project, history, command) {
        return None;
    }
    let defines_it = |entry: TreeEntry| {
        let defined = history
            .source(entry)
            .and_then(|source| manifest.parse(&source.text));
        defined.is_some_and(|defined| defined.find(name).is_some())
    };
    let when = past.when(
        &history.removal_from_file(&proof.seen_at, defines_it),
        &proof.seen_at,
    );
    let message = format!(
        "{} was removed from {}{when}. Update the command.",
        code(name),
        code(&proof.seen_at.path)
    );
    Some((proof, message))
}

/// The file that defined it at one commit.
fn look_up(
    project: &Project,
    history: &History,
    probe: &Probe<'_>,
    command: &Reference,
) -> Option<(String, TreeEntry)> {
    let then = Manifests::At(history, probe.commit);
    let mut manifests =
        Manifests::above(project, command, &paths::join(&project.root, probe.folder));
    if probe.is_thorough {
        let is_own = |manifest: &String| !project.is_sample(&paths::join(&project.root, manifest));
        manifests.extend(then.all(command).into_iter().filter(is_own));
    }
    let (file, _) = manifests
        .iter()
        .find_map(|manifest| then.definition(manifest, command))?;
    let entry = history.entry(probe.commit, &file)?;
    Some((file, entry))
}

/// Through a dependency or a pattern in any manifest, be it one that a sparse checkout leaves out.
fn may_run_elsewhere(project: &Project, history: &History, command: &Reference) -> bool {
    let today = Manifests::Today(project);
    let at_head = Manifests::At(history, &history.head);
    let is_own = |manifest: &&String| !project.is_sample(&paths::join(&project.root, manifest));
    today
        .all(command)
        .iter()
        .filter(is_own)
        .any(|it| today.may_run(it, command))
        || at_head.all(command).iter().any(|it| {
            project.is_left_out(&paths::join(&project.root, it)) && at_head.may_run(it, command)
        })
}
