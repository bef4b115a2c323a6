//! The part of `removed-command` about the names of skills, commands and subagents.

use std::hash::Hash;

use crate::checks::{Finding, Fix, Goal};
use crate::files::paths;
use crate::git::history::History;
use crate::git::history::fate::PathAtCommit;
use crate::git::history::versions::Version;
use crate::git::listing::TreeEntry;
use crate::intent::past::Probe;
use crate::intent::witness::{self, Claim, Decay};
use crate::intent::{sentence, telling};
use crate::model::Document;
use crate::project::Level;
use crate::release::{
    AGENTS, BUILT_IN_SKILLS, BUILT_IN_SUBAGENTS, COMMANDS, DOT_CLAUDE, SKILL_MD, SKILLS,
};
use crate::syntax::references::{Base, Reference, Syntax};
use crate::text::wording::code;
use crate::text::{Edit, Span};

/// A name that nothing of the project has.
struct MissingOffer<'a> {
    document: &'a Document<'a>,
    name: &'a Reference,
}

#[derive(Clone)]
struct Removed {
    message: String,
    new_name: Option<String>,
}

pub fn findings(document: &Document<'_>) -> Vec<Finding> {
    let finding = |(MissingOffer { name, .. }, removed): (MissingOffer<'_>, Removed)| {
        let fix = removed.new_name.map(|new| {
            let change = document.change(Edit::replace(name.span.clone(), &new));
            Fix::guess(format!("Write {}", code(new)), [change], Goal::Keeps)
        });
        Finding::new(name.whole.clone(), removed.message)
            .with(fix)
            .at_most(Level::Info)
    };
    witness::rotted(document, || missing(document))
        .into_iter()
        .map(finding)
        .collect()
}

fn missing<'a>(document: &'a Document<'a>) -> Vec<MissingOffer<'a>> {
    let is_known = |name: &str| {
        BUILT_IN_SKILLS.iter().any(|(it, _)| *it == name)
            || BUILT_IN_SUBAGENTS.contains(&name)
            || document.model.offers_like(name).next().is_some()
    };
    let names = document
        .all_references()
        .filter(|it| it.names_offer() && document.plugin().is_none());
    let missing = names.filter(|it| document.named_offer(it).is_none() && !is_known(&it.path));
    missing
        .filter(|it| sentence::is_meant(document.text(), it))
        .map(|name| MissingOffer { document, name })
        .collect()
}

impl Claim for MissingOffer<'_> {
    type Detail = Removed;

    fn span(&self) -> &Span {
        &self.name.span
    }

    fn word(&self) -> &str {
        &self.name.path
    }

    fn key(&self) -> impl Hash {
        self.name.base == Base::Skills
    }

    fn truth_at(&self, probe: &Probe<'_>) -> Option<(String, TreeEntry)> {
        let name = &self.name.path;
        let files = match self.name.base {
            Base::Skills => vec![
                format!("{SKILLS}/{name}/{SKILL_MD}"),
                format!("{COMMANDS}/{}.md", name.replace(':', "/")),
            ],
            _ => vec![format!("{AGENTS}/{name}.md")],
        };
        files
            .into_iter()
            .map(|it| format!("{DOT_CLAUDE}/{it}"))
            .find_map(|path| {
                let entry = probe
                    .history
                    .entry(probe.commit, &path)
                    .filter(TreeEntry::is_file)?;
                Some((path, entry))
            })
    }

    fn is_made_in(&self, version: &Version, _: &str) -> bool {
        let mut references = version.source.references(Syntax::Markdown).0.iter();
        references.any(|it| it.base == self.name.base && it.path == self.name.path)
    }

    fn decay(&self, history: &History, seen_at: &PathAtCommit) -> Option<Decay<Removed>> {
        let project = self.document.project;
        if project.has_path(&seen_at.path)
            || project.is_absent_on_purpose(&paths::join(&project.root, &seen_at.path))
        {
            return None;
        }
        let fate = history.fate(project, seen_at);
        let successor = fate.successor().and_then(|it| {
            self.document
                .model
                .offer_of(&paths::join(&project.root, it))
        });
        let new_name = successor
            .filter(|it| it.is_offered())
            .map(|it| it.name.clone());
        let removal = fate.removal;
        let when = telling::when(history, &removal, seen_at);
        let name = code(&self.name.path);
        let message = match &new_name {
            Some(new) => format!("{name} was renamed to {}{when}.", code(new)),
            None => format!(
                "{name} is gone: {} was removed{when}. Update or remove the mention.",
                code(&seen_at.path)
            ),
        };
        let later_names = Vec::from_iter(
            new_name
                .iter()
                .flat_map(|it| [it.clone(), format!("/{it}")]),
        );
        Some(Decay {
            removal,
            later_names,
            detail: Removed { message, new_name },
        })
    }
}
