use std::hash::Hash;

use rustc_hash::FxHashMap;

use crate::checks::{Check, Finding, Fix, Goal, kinds};
use crate::files::paths;
use crate::git::history::History;
use crate::git::history::fate::PathAtCommit;
use crate::git::history::versions::Version;
use crate::git::listing::TreeEntry;
use crate::intent::past::Probe;
use crate::intent::sentence::Sentence;
use crate::intent::witness::{self, Claim, Decay};
use crate::intent::{installed, telling};
use crate::model::Document;
use crate::project::Level;
use crate::project::Project;
use crate::syntax::versions::{self, NamedVersion, Requirement};
use crate::text::wording::code;
use crate::text::{Edit, Span};

pub const CHECK: Check = Check {
    code: "stale-version",
    level: Level::Info,
    summary: "The text names a version of a library or a toolchain that the project has left behind.",
    why: "Claude writes code for the old one. A manifest must have had that version while the file named it, and all \
          must ask for a later one today. A library's first number counts, and the first two of Go, Python, Ruby, Rust \
          and .NET. A range, such as `18+`, is left alone. A note on how the old version behaves needs more than a \
          new number, so no `--fix` writes one.",
    bad: "//- CLAUDE.md\nWe use Next.js 14.\n\
          //- package.json (only in the last commit)\n{ \"dependencies\": { \"next\": \"^14.2.0\" } }\n\
          //- package.json (not yet committed)\n{ \"dependencies\": { \"next\": \"^16.0.1\" } }\n",
    good: "//- CLAUDE.md\nWe use Next.js 16.\n//- package.json\n{ \"dependencies\": { \"next\": \"^16.0.1\" } }\n",
    kinds: kinds::WITH_NAMES,
    run,
};

/// Of each name of a file, the highest in the tree.
const MOST_MANIFESTS: usize = 200;

/// For each library and toolchain, the manifests that ask for it, from the root.
struct Required(FxHashMap<String, Vec<(String, Requirement)>>);

/// One that is earlier than all which the project asks for.
struct OldVersion<'a> {
    document: &'a Document<'a>,
    named: NamedVersion,
    /// There is at least one.
    today: Vec<(String, Requirement)>,
}

fn run(document: &Document<'_>) -> Vec<Finding> {
    let finding = |(claim, (message, new)): (OldVersion<'_>, (String, String))| {
        let change = document.change(Edit::replace(claim.named.number, &new));
        Finding::new(claim.named.span, message).with([Fix::manual(
            format!("Write `{new}`"),
            [change],
            Goal::Keeps,
        )])
    };
    witness::rotted(document, || old_versions(document))
        .into_iter()
        .map(finding)
        .collect()
}

fn old_versions<'a>(document: &'a Document<'a>) -> Vec<OldVersion<'a>> {
    let named = document
        .markdown()
        .map(|it| versions::named(document.text(), it))
        .unwrap_or_default();
    if named.is_empty() || document.plugin().is_some() {
        return Vec::new();
    }
    let project = document.project;
    let required = document.model.memo(&project.root, || Required::by(project));
    let claim = |named: NamedVersion| {
        let today = named.names.iter().find_map(|it| required.0.get(it))?;
        // A line with both numbers tells of the upgrade.
        let line = Sentence::line(document.text(), &named.span);
        let has_new = |it: &Requirement| {
            line.after
                .split(|c: char| !c.is_ascii_digit() && c != '.')
                .any(|word| word.trim_end_matches('.') == dotted(it))
        };
        let is_old = today
            .iter()
            .all(|(_, it)| it.compare(&named.numbers).is_gt() && !has_new(it));
        is_old.then(|| OldVersion {
            document,
            named,
            today: today.clone(),
        })
    };
    let mut claims: Vec<OldVersion<'_>> = named.into_iter().filter_map(claim).collect();
    if !claims.is_empty() && !installed::is_about_this_project(document) {
        claims.clear();
    }
    claims
}

fn dotted(requirement: &Requirement) -> String {
    Vec::from_iter(requirement.numbers.iter().map(u32::to_string)).join(".")
}

impl Required {
    fn by(project: &Project) -> Required {
        let mut required = FxHashMap::<String, Vec<_>>::default();
        for (file_name, _) in versions::READERS {
            let mut files = project
                .index()
                .map(|it| it.files_named(file_name))
                .unwrap_or_default();
            files.sort_by_key(|it| it.matches('/').count());
            for file in files.into_iter().take(MOST_MANIFESTS) {
                let path = paths::join(&project.root, &file);
                if !project.tree.has_real_file(&path) || project.is_sample(&path) {
                    continue;
                }
                for it in project
                    .tree
                    .source(&path)
                    .iter()
                    .flat_map(|it| versions::required(file_name, it))
                {
                    required
                        .entry(it.name.clone())
                        .or_default()
                        .push((file.clone(), it.clone()));
                }
            }
        }
        Required(required)
    }
}

impl OldVersion<'_> {
    fn is_in(&self, history: &History, path: &str, entry: TreeEntry) -> bool {
        let file_name = path.rsplit('/').next().unwrap_or(path);
        let is_it = |it: &Requirement| {
            it.name == self.today[0].1.name && it.compare(&self.named.numbers).is_eq()
        };
        history
            .source(entry)
            .is_some_and(|it| versions::required(file_name, &it).iter().any(is_it))
    }
}

impl Claim for OldVersion<'_> {
    /// The message, and today's number.
    type Detail = (String, String);

    fn span(&self) -> &Span {
        &self.named.span
    }

    fn word(&self) -> &str {
        &self.document.text()[self.named.span.clone()]
    }

    fn key(&self) -> impl Hash {
        Vec::from_iter(self.today.iter().map(|(path, it)| (path, &it.name)))
    }

    fn truth_at(&self, probe: &Probe<'_>) -> Option<(String, TreeEntry)> {
        const MOST_TRIED: usize = 8;
        self.today.iter().take(MOST_TRIED).find_map(|(path, _)| {
            let entry = probe.history.entry(probe.commit, path)?;
            self.is_in(probe.history, path, entry)
                .then(|| (path.clone(), entry))
        })
    }

    fn is_made_in(&self, _: &Version, _: &str) -> bool {
        true
    }

    fn decay(&self, history: &History, seen_at: &PathAtCommit) -> Option<Decay<(String, String)>> {
        let new = dotted(&self.today.iter().find(|(path, _)| *path == seen_at.path)?.1);
        let removal =
            history.removal_from_file(seen_at, |entry| self.is_in(history, &seen_at.path, entry));
        let message = format!(
            "{} left this version{}, and now has {new}. Update the text.",
            code(&seen_at.path),
            telling::when(history, &removal, seen_at)
        );
        Some(Decay {
            removal,
            later_names: Vec::new(),
            detail: (message, new),
        })
    }
}
