use std::hash::Hash;
use std::path::PathBuf;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::checks::{Check, Finding, Fix, Goal, kinds};
use crate::files::paths;
use crate::git::history::History;
use crate::git::history::fate::Fate;
use crate::git::history::fate::PathAtCommit;
use crate::git::history::versions::Version;
use crate::git::listing::TreeEntry;
use crate::intent::past::PastLookup;
use crate::intent::past::{self, Probe};
use crate::intent::sentence::{self};
use crate::intent::witness::{self, Claim, Decay};
use crate::intent::{path_claims, telling};
use crate::model::{Document, Resolution};
use crate::project::Level;
use crate::syntax::references::Syntax;
use crate::syntax::{Reference, Role};
use crate::text::Span;
use crate::text::wording::{code, count};
use crate::text::{Edit, lines};

pub const CHECK: Check = Check {
    code: "removed-path",
    level: Level::Warning,
    summary: "The text names a file or a folder that has since been moved or deleted.",
    why: "Claude looks for it in vain, or makes it again. Git's history must show that the path was there while the file \
          named it, so examples and plans are left alone. A move or a deletion counts before it is committed. The fix \
          is unsafe, since a rename is inferred from how alike two files are.",
    bad: "//- CLAUDE.md\nQueries are in `src/db.ts`.\n//- src/db.ts (only in the last commit)\nconnect();\n\
          //- src/store.ts (not yet committed)\nconnect();\n",
    good: "//- CLAUDE.md\nQueries are in `src/store.ts`.\n//- src/store.ts\nconnect();\n",
    kinds: kinds::WITH_NAMES,
    run,
};

/// Of the paths that end in a name today, so many are looked for in the text.
const MOST_NAMESAKES: usize = 8;

/// A name that leads to nothing from the document's folder, nor from one above it.
struct Missing<'a> {
    document: &'a Document<'a>,
    name: &'a Reference,
    lookup: PastLookup<'a>,
    /// Whether it may have been the end of a longer path. It may not if a path ends so today, or if it
    /// could stand for any file of its name.
    may_be_tail: bool,
}

#[derive(Clone)]
struct Removed {
    seen_at: PathAtCommit,
    fate: Fate,
    /// "`src/db.ts` was deleted in 3f2a1c9, 4 months ago"
    account: String,
}

type PathMention<'a> = (&'a Reference, &'a Removed);

fn run(document: &Document<'_>) -> Vec<Finding> {
    let rotted = witness::rotted(document, || missing_names(document));
    let mut mentions: Vec<PathMention<'_>> = Vec::new();
    for (Missing { name, .. }, removed) in &rotted {
        if !mentions
            .last()
            .is_some_and(|(last, _)| last.span.contains(&name.span.start))
        {
            mentions.push((name, removed));
        }
    }
    let groups = grouped(document.text(), &mentions);
    groups
        .iter()
        .map(|group| finding(document, group))
        .collect()
}

impl Claim for Missing<'_> {
    type Detail = Removed;

    fn span(&self) -> &Span {
        &self.name.span
    }

    fn word(&self) -> &str {
        self.name.last_part()
    }

    fn key(&self) -> impl Hash {
        // Whether a drawing is of this project shows in its first entries.
        const DRAWING_BYTES: usize = 2000;
        let text = self.document.text();
        let drawing = self
            .name
            .entry
            .as_ref()
            .map(|it| &text[it.drawing..text.floor_char_boundary(it.drawing + DRAWING_BYTES)]);
        (
            &self.name.path,
            &self.name.within,
            drawing,
            self.may_be_tail,
        )
    }

    fn truth_at(&self, probe: &Probe<'_>) -> Option<(String, TreeEntry)> {
        let name = self.name;
        let (path, entry) = match self.lookup.find(probe) {
            Some(found) => found,
            None if probe.is_thorough && self.may_be_tail => {
                let [only] = probe
                    .history
                    .paths_ending(probe.commit, name.plain_path())
                    .try_into()
                    .ok()?;
                only
            }
            None => return None,
        };
        let is_of_its_kind = entry.is_folder() || (entry.is_file() && !name.path.ends_with('/'));
        is_of_its_kind.then_some((path, entry))
    }

    fn is_made_in(&self, version: &Version, path: &str) -> bool {
        is_named(self.document, version, self.name, path)
    }

    fn decay(&self, history: &History, seen_at: &PathAtCommit) -> Option<Decay<Removed>> {
        let project = self.document.project;
        let path = &seen_at.path;
        if project.has_path(path) || project.is_absent_on_purpose(&paths::join(&project.root, path))
        {
            return None;
        }
        if !path_claims::is_meant_for(self.document, self.name, path) {
            return None;
        }
        let fate = history.fate(project, seen_at);
        if seen_at.entry.is_folder()
            && fate.path_today().is_none()
            && !self.is_deleted_folder(history, seen_at)
        {
            return None;
        }
        // A sparse checkout can hide that a path still ends in the name.
        let ending = format!("/{}", self.name.plain_path());
        if self.may_be_tail
            && fate
                .path_today()
                .is_some_and(|today| today.ends_with(&ending))
        {
            return None;
        }
        Some(Decay {
            removal: fate.removal.clone(),
            later_names: fate.later_paths.clone(),
            detail: Removed {
                account: telling::fate(history, seen_at, &fate),
                seen_at: seen_at.clone(),
                fate,
            },
        })
    }
}

impl Missing<'_> {
    /// Git also drops a folder that was only kept open, and that is often where output goes, as is one that is
    /// written with a placeholder.
    fn is_deleted_folder(&self, history: &History, seen_at: &PathAtCommit) -> bool {
        let is_real = |path: &str| {
            !path
                .rsplit('/')
                .next()
                .is_some_and(|it| it.starts_with('.'))
        };
        let mut mentions = self
            .document
            .references(Role::Names)
            .filter(|it| it.plain_path() == self.name.plain_path());
        self.name.path.ends_with('/')
            && !mentions.any(|it| it.whole.end > it.span.end)
            && self
                .document
                .project
                .paths_ending(self.name.plain_path())
                .is_empty()
            && history
                .files_below(&seen_at.path, seen_at.entry)
                .iter()
                .any(|it| is_real(&it.path))
    }
}

fn missing_names<'a>(document: &'a Document<'a>) -> Vec<Missing<'a>> {
    let project = document.project;
    let resolver = document.resolver();
    let outputs = path_claims::written_notes(document);
    let mut missing = Vec::new();
    let mut found = 0..0;
    let mut examined = 0;
    let mut absences = FxHashMap::default();
    for name in document.references(Role::Names) {
        let span = &name.span;
        // `found` may be a path with spaces, of which this is one word.
        if found.contains(&span.start) || outputs.contains(name.plain_path()) {
            continue;
        }
        if resolver.find_nearby(name).is_some() {
            found = span.clone();
            continue;
        }
        examined += 1;
        if examined > past::MOST_MISSING {
            break;
        }
        let namesakes = project.paths_ending(name.plain_path());
        // "In `packages/api`: ... `src/db.ts`" is right, whatever the root once held.
        let is_introduced = |path: &PathBuf| {
            let above = project.show(path);
            let above = above
                .strip_suffix(name.plain_path())
                .unwrap_or("")
                .trim_end_matches('/');
            sentence::has_whole_path(document.text(), above)
        };
        if (name.is_bare() && !namesakes.is_empty())
            || namesakes.iter().take(MOST_NAMESAKES).any(is_introduced)
        {
            found = span.clone();
            continue;
        }
        let is_absent_on_purpose = *absences
            .entry((&name.path, &name.within))
            .or_insert_with(|| resolver.resolve(name) == Resolution::AbsentOnPurpose);
        if !is_absent_on_purpose && !path_claims::is_illustration(document, name) {
            missing.push(Missing {
                document,
                lookup: PastLookup::new(document, name),
                name,
                may_be_tail: namesakes.is_empty() && !path_claims::may_be_example(document, name),
            });
        }
    }
    missing
}

/// Whether a version has the name, or another spelling of the `path` that it led to.
fn is_named(document: &Document<'_>, version: &Version, name: &Reference, path: &str) -> bool {
    let root = &document.project.root;
    let then = document.resolver().at(paths::join(root, &version.path));
    let is_spelling = |other: &Reference| {
        other.plain_path() == name.plain_path()
            || path
                .strip_suffix(other.plain_path())
                .is_some_and(|above| above.ends_with('/'))
            || then
                .readings(other)
                .any(|reading| reading == paths::join(root, path))
    };
    let has_last_part = |other: &&Reference| other.plain_path().ends_with(name.last_part());
    sentence::has_whole_path(&version.source.text, name.plain_path())
        || version
            .source
            .references(Syntax::Markdown)
            .names_from(0)
            .filter(has_last_part)
            .any(is_spelling)
}

/// The first mention of a moved folder heads all others of that folder and of what it held.
/// The first mention of a file on a line heads its others there.
fn grouped<'a>(text: &str, mentions: &[PathMention<'a>]) -> Vec<Vec<PathMention<'a>>> {
    let mut folders = FxHashMap::<&str, usize>::default();
    for (index, (_, removed)) in mentions.iter().enumerate() {
        if removed.seen_at.entry.is_folder() {
            folders.entry(&removed.seen_at.path).or_insert(index);
        }
    }
    let mut groups: Vec<Vec<PathMention<'a>>> =
        mentions.iter().map(|mention| vec![*mention]).collect();
    let mut first_on_line = FxHashMap::default();
    for (index, mention) in mentions.iter().enumerate() {
        let path = &mention.1.seen_at.path;
        let mut from_the_top = path
            .match_indices('/')
            .map(|(slash, _)| &path[..slash])
            .chain([path.as_str()]);
        let line = lines::line_at(text, mention.0.span.start).start;
        let first = *first_on_line.entry((line, path)).or_insert(index);
        // One that has moved out of a deleted folder keeps its own fix.
        let shares_fate = |head: &usize| {
            mentions[*head].1.fate.path_today().is_some() || mention.1.fate.successor().is_none()
        };
        let head = from_the_top
            .find_map(|folder| folders.get(folder).copied().filter(shares_fate))
            .unwrap_or(first);
        if head != index {
            groups[index].clear();
            groups[head].push(*mention);
        }
    }
    groups.retain(|group| !group.is_empty());
    groups
}

fn finding(document: &Document<'_>, group: &[PathMention<'_>]) -> Finding {
    let (name, removed) = group[0];
    let mut message = format!("{}.", removed.account);
    let line_of = |name: &Reference| lines::line_at(document.text(), name.span.start).start;
    let lines: FxHashSet<usize> = group.iter().map(|(name, _)| line_of(name)).collect();
    if lines.len() > 1 {
        message += &format!(
            " This outdates {} here.",
            count(lines.len() - 1, "more line")
        );
    }
    if removed.fate.successor().is_none() {
        message += " Update or remove the mention.";
    }
    let finding = Finding::new(name.span.clone(), message).with(fix(document, group));
    let path = &removed.seen_at.path;
    let mut from_the_top = path
        .match_indices('/')
        .map(|(slash, _)| &path[..slash])
        .chain([path.as_str()]);
    let gone = from_the_top
        .find(|it| !document.project.has_path(it))
        .unwrap_or(path);
    let is_deleted_folder =
        |(_, it): &PathMention<'_>| it.seen_at.entry.is_folder() && it.fate.path_today().is_none();
    let highest = if group.iter().all(is_deleted_folder) {
        Level::Info
    } else {
        Level::Error
    };
    finding
        .caused_by(format!("the loss of {}", code(gone)))
        .at_most(highest)
}

fn fix(document: &Document<'_>, group: &[PathMention<'_>]) -> Option<Fix> {
    let root = &document.project.root;
    let names = document.reference_list();
    let respelled = |(name, removed): &PathMention<'_>| -> Option<Edit> {
        let old = &removed.seen_at.path;
        let new = removed.fate.successor()?;
        document
            .resolver()
            .respell(name, &paths::join(root, old), &paths::join(root, new))
    };
    // An entry of a drawing goes along with the folder that it is drawn under.
    let is_carried = |name: &Reference| {
        let mut above = std::iter::successors(names.parent(name), |name| names.parent(name));
        above.any(|folder| group.iter().any(|(other, _)| std::ptr::eq(*other, folder)))
    };
    let others = group[1..]
        .iter()
        .filter(|(name, _)| !is_carried(name))
        .filter_map(respelled);
    let first = respelled(&group[0])?;
    let title = format!("Write {}", code(first.text.trim_end()));
    let changes = std::iter::once(first)
        .chain(others)
        .map(|edit| document.change(edit));
    Some(Fix::guess(title, changes, Goal::Keeps))
}
