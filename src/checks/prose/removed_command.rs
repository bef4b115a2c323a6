use std::hash::Hash;

use rustc_hash::{FxHashMap, FxHashSet};

use super::removed_offer;
use crate::checks::{Check, Finding, kinds};
use crate::files::paths;
use crate::git::history::History;
use crate::git::history::fate::PathAtCommit;
use crate::git::history::versions::Version;
use crate::git::listing::TreeEntry;
use crate::intent::past::{self, Probe};
use crate::intent::telling;
use crate::intent::witness::{self, Claim, Decay};
use crate::model::Document;
use crate::model::references::scripts::{self, Manifests};
use crate::project::Level;
use crate::syntax::manifests::Manifest;
use crate::syntax::references::Syntax;
use crate::syntax::{Reference, Role};
use crate::text::Span;
use crate::text::lines;
use crate::text::wording::code;

pub const CHECK: Check = Check {
    code: "removed-command",
    level: Level::Warning,
    summary: "The text names a script, a target, a skill or a subagent that has since been removed.",
    why: "Claude runs it and fails. This covers npm, pnpm, yarn, bun, make and just. Git's history must show that the \
          script was there while the file named it, and the package or folder that the command names, or else any, must \
 lack it today. A skill, a command or a subagent may have moved to a plugin or a home folder, so it gets a note.",
    bad: "//- CLAUDE.md\nTest with `pnpm check`.\n\
          //- package.json (only in the last commit)\n{ \"scripts\": { \"check\": \"vitest\" } }\n\
          //- package.json (not yet committed)\n{ \"scripts\": { \"verify\": \"vitest\" } }\n",
    good: "//- CLAUDE.md\nTest with `pnpm verify`.\n//- package.json\n{ \"scripts\": { \"verify\": \"vitest\" } }\n",
    kinds: kinds::WITH_NAMES,
    run,
};

/// A command that its runner would not find.
struct MissingScript<'a> {
    document: &'a Document<'a>,
    command: &'a Reference,
    manifest: Manifest,
    /// The manifests that it names, if any.
    pinned: Vec<String>,
}

fn run(document: &Document<'_>) -> Vec<Finding> {
    let mut reported = FxHashSet::default();
    let mut findings = removed_offer::findings(document);
    for (MissingScript { command, .. }, message) in witness::rotted(document, || missing(document))
    {
        if reported.insert((
            lines::line_at(document.text(), command.span.start).start,
            message.clone(),
        )) {
            findings.push(Finding::new(command.whole.clone(), message));
        }
    }
    findings
}

fn missing<'a>(document: &'a Document<'a>) -> Vec<MissingScript<'a>> {
    let mut verdicts = FxHashMap::default();
    let claim = |command: &'a Reference| {
        let key = (command.call(), &command.path, &command.within);
        let verdict = verdicts.entry(key).or_insert_with(|| {
            (!scripts::may_run(document, command)).then(|| scripts::pinned(document, command))
        });
        Some(MissingScript {
            document,
            command,
            manifest: command.call()?.manifest,
            pinned: verdict.clone()?,
        })
    };
    document
        .references(Role::Calls)
        .filter_map(claim)
        .take(past::MOST_MISSING)
        .collect()
}

impl Claim for MissingScript<'_> {
    /// The message.
    type Detail = String;

    fn span(&self) -> &Span {
        &self.command.span
    }

    fn word(&self) -> &str {
        &self.command.path
    }

    fn key(&self) -> impl Hash {
        (self.command.call(), &self.command.within, &self.pinned)
    }

    fn truth_at(&self, probe: &Probe<'_>) -> Option<(String, TreeEntry)> {
        let project = self.document.project;
        let then = Manifests::At(probe.history, probe.commit);
        let mut manifests = self.pinned.clone();
        if manifests.is_empty() {
            manifests = Manifests::above(
                project,
                self.command,
                &paths::join(&project.root, probe.folder),
            );
        }
        if self.pinned.is_empty() && probe.is_thorough {
            let is_own =
                |manifest: &String| !project.is_sample(&paths::join(&project.root, manifest));
            manifests.extend(then.all(self.command).into_iter().filter(is_own));
        }
        let (file, _) = manifests
            .iter()
            .find_map(|it| then.definition(it, self.command))?;
        let entry = probe.history.entry(probe.commit, &file)?;
        Some((file, entry))
    }

    fn is_made_in(&self, version: &Version, _: &str) -> bool {
        let is_same = |other: &Reference| {
            other.call().is_some_and(|it| it.manifest == self.manifest)
                && other.path == self.command.path
        };
        version
            .source
            .references(Syntax::Markdown)
            .0
            .iter()
            .any(is_same)
    }

    fn decay(&self, history: &History, seen_at: &PathAtCommit) -> Option<Decay<String>> {
        let project = self.document.project;
        let name = &self.command.path;
        let at_head = Manifests::At(history, &history.head);
        let is_hidden = |it: &String| {
            project.is_left_out(&paths::join(&project.root, it))
                && at_head.may_run(it, self.command)
        };
        if at_head.all(self.command).iter().any(is_hidden) {
            return None;
        }
        let defines_it = |entry: TreeEntry| {
            let defined = history
                .source(entry)
                .and_then(|it| self.manifest.parse(&it.text));
            defined.is_some_and(|it| it.find(name).is_some())
        };
        let removal = history.removal_from_file(seen_at, defines_it);
        let when = telling::when(history, &removal, seen_at);
        Some(Decay {
            removal,
            later_names: Vec::new(),
            detail: format!(
                "{} was removed from {}{when}. Update the command.",
                code(name),
                code(&seen_at.path)
            ),
        })
    }
}
