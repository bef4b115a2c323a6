use std::path::PathBuf;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::checks::fix::{Fix, Goal};
use crate::checks::intent::past::{self, Past, Probe, Proof};
use crate::checks::{Check, Finding, Input, kinds};
use crate::loader::document::Document;
use crate::loader::names::Layout;
use crate::syntax::names::{NamedPath, Names};
use crate::syntax::vocabulary;
use crate::syntax::wording::{code, count};
use crate::syntax::{Edit, Span, lines};
use crate::workspace::config::Level;
use crate::workspace::git::history::History;
use crate::workspace::git::listing::Entry;
use crate::workspace::git::trail::Trail;
use crate::workspace::git::versions::Version;
use crate::workspace::paths;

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
    reads: &[Input::Index, Input::History],
    run,
};

/// Of the paths that end in a name today, so many are looked for in the text.
const MOST_NAMESAKES: usize = 8;

/// A name that leads to nothing from the document's folder, nor from one above it.
struct Missing<'a> {
    name: &'a NamedPath,
    /// Whether it may have been the end of a longer path. It may not if a path ends so today, or if it
    /// could stand for any file of its name.
    may_be_tail: bool,
}

impl Missing<'_> {
    /// Names with the same key have the same verdict.
    fn key(&self) -> (&str, Option<&str>, Option<usize>, bool) {
        let NamedPath { reference, within, entry } = self.name;
        (&reference.path, within.as_deref(), entry.as_ref().map(|entry| entry.drawing), self.may_be_tail)
    }
}

struct Removed<'a> {
    proof: Proof<'a>,
    trail: Trail,
}

type Mention<'a> = (&'a NamedPath, &'a Removed<'a>);

fn run(document: &Document<'_>) -> Vec<Finding> {
    if document.project.index().is_none() {
        return Vec::new();
    }
    let Some(names) = document.names() else { return Vec::new() };
    if names.paths.is_empty() || !past::describes_the_present(document) {
        return Vec::new();
    }
    let missing = missing_names(document, names);
    let words: Vec<&str> = missing.iter().map(|it| last_part(it.name)).collect();
    let Some(past) = Past::of(document, &words) else { return Vec::new() };

    let mut verdicts = FxHashMap::default();
    for it in &missing {
        verdicts.entry(it.key()).or_insert_with(|| removed(document, &past, names, it));
    }
    let mut mentions: Vec<Mention<'_>> = Vec::new();
    for it in &missing {
        let (Some(removed), name, span) = (&verdicts[&it.key()], it.name, &it.name.reference.span) else { continue };
        let is_part_of_last = mentions.last().is_some_and(|(last, _)| last.reference.span.contains(&span.start));
        if !is_part_of_last
            && !removed.proof.is_told_as_past(document, span, last_part(name), &removed.trail.later_paths)
        {
            mentions.push((name, removed));
        }
    }
    grouped(document.text(), &mentions).iter().map(|group| finding(document, &past, names, group)).collect()
}

fn missing_names<'a>(document: &Document<'_>, names: &'a Names) -> Vec<Missing<'a>> {
    let (project, layout) = (document.project, Layout::today(document.project));
    let folder = paths::below(&project.root, document.folder()).unwrap_or_default();
    let (mut missing, mut found): (_, Span) = (Vec::new(), 0..0);
    let (outputs, mut examined) = (written_notes(document, names), 0);
    for name in &names.paths {
        let span = &name.reference.span;
        // `found` may be a path with spaces, of which this is one word.
        if found.contains(&span.start) || outputs.contains(name.path()) {
            continue;
        }
        if names.locate(name, &folder, |path| layout.exists(path)).is_some() {
            found = span.clone();
            continue;
        }
        examined += 1;
        if examined > past::MOST_MISSING {
            break;
        }
        let namesakes = layout.ending_in(name.path());
        // "In `packages/api`: ... `src/db.ts`" is right, whatever the root once held.
        let is_introduced = |path: &PathBuf| {
            let above = project.show(path);
            let above = above.strip_suffix(name.path()).unwrap_or("").trim_end_matches('/');
            past::has_whole_path(document.text(), above)
        };
        if (name.is_bare() && !namesakes.is_empty()) || namesakes.iter().take(MOST_NAMESAKES).any(is_introduced) {
            found = span.clone();
            continue;
        }
        let is_absent_on_purpose = project.is_absent_on_purpose(&paths::join(document.folder(), name.path()));
        if !is_absent_on_purpose && !past::is_in_record(document, span.start) {
            let is_any_file = may_be_example(document, name);
            missing.push(Missing { name, may_be_tail: namesakes.is_empty() && !is_any_file });
        }
    }
    missing
}

/// The bare names of Markdown files that a skill, a command or a subagent is told to make.
fn written_notes<'a>(document: &Document<'_>, names: &'a Names) -> FxHashSet<&'a str> {
    const WORDS_BEFORE: usize = 4;
    if !document.is_offer() {
        return FxHashSet::default();
    }
    let text = document.text();
    let is_made = |name: &&NamedPath| {
        let start = name.reference.span.start;
        let before = text[past::line_near(text, start).start.min(start)..start].split(|c: char| !c.is_alphabetic());
        before.filter(|word| !word.is_empty()).rev().take(WORDS_BEFORE).any(|it| vocabulary::MAKING.has(it))
    };
    let notes = names.paths.iter().filter(|name| name.is_anywhere() && name.path().ends_with(".md"));
    notes.filter(is_made).map(NamedPath::path).collect()
}

/// Advice on how to name files is full of names that some file of the project once had.
/// A name with a folder in it is more often meant, so it takes a plainer sign.
fn may_be_example(document: &Document<'_>, name: &NamedPath) -> bool {
    let signs = if name.is_bare() { vocabulary::ABOUT_ANY_FILE } else { vocabulary::ABOUT_NAMING };
    let (text, span) = (document.text(), &name.reference.span);
    let headings = document.markdown().into_iter().flat_map(|markdown| &markdown.headings);
    let titles = headings.filter(|heading| heading.section.contains(&span.start)).map(|heading| heading.title.clone());
    let context = titles.chain([span.clone()]).map(|it| past::line_near(text, it.start));
    let words = context.flat_map(|span| text[span].split_whitespace());
    let mut words = words.map(|word| word.trim_matches(|c: char| !c.is_alphabetic()));
    words.any(|word| signs.has(word))
}

fn removed<'a>(document: &Document<'_>, past: &'a Past, names: &Names, missing: &Missing<'_>) -> Option<Removed<'a>> {
    let (project, history) = (document.project, &past.history);
    let look_up = |probe: &Probe<'_>| look_up(history, probe, names, missing);
    let proof = past.prove(last_part(missing.name), look_up, |version, path| is_named(version, missing.name, path))?;
    let path = &proof.sighting.path;
    if project.has_path(path) || project.is_absent_on_purpose(&paths::join(&project.root, path)) {
        return None;
    }
    let trail = history.trail(project, &proof.sighting);
    // Git drops a folder that was emptied, and it is often where output goes.
    if proof.sighting.entry.is_folder() && trail.path_today().is_none() {
        return None;
    }
    // A sparse checkout can hide that a path still ends in the name.
    let ending = format!("/{}", missing.name.path());
    if missing.may_be_tail && trail.path_today().is_some_and(|today| today.ends_with(&ending)) {
        return None;
    }
    Some(Removed { proof, trail })
}

/// What the name led to at one commit.
fn look_up(history: &History, probe: &Probe<'_>, names: &Names, missing: &Missing<'_>) -> Option<(String, Entry)> {
    let name = missing.name;
    let (path, entry) = match names.locate(name, probe.folder, |path| history.entry(probe.commit, path).is_some()) {
        Some(path) => (path.clone(), history.entry(probe.commit, &path)?),
        None if probe.is_thorough && missing.may_be_tail => {
            let [only] = history.paths_ending(probe.commit, name.path()).try_into().ok()?;
            only
        }
        None => return None,
    };
    let is_of_its_kind = entry.is_folder() || (entry.is_file() && !name.reference.path.ends_with('/'));
    if is_of_its_kind { Some((path, entry)) } else { None }
}

/// Whether a version has the name, or another spelling of the `path` that it led to.
fn is_named(version: &Version, name: &NamedPath, path: &str) -> bool {
    let is_spelling = |other: &NamedPath| {
        other.path() == name.path()
            || path.strip_suffix(other.path()).is_some_and(|above| above.ends_with('/'))
            || other.readings(version.folder()).iter().any(|reading| reading.path == path)
    };
    let has_last_part = |other: &&NamedPath| other.path().ends_with(last_part(name));
    past::has_whole_path(&version.source.text, name.path())
        || version.source.names().paths.iter().filter(has_last_part).any(is_spelling)
}

fn last_part(name: &NamedPath) -> &str {
    name.path().rsplit('/').next().unwrap_or(name.path())
}

/// The first mention of a moved folder heads all others of that folder and of what it held.
/// The first mention of a file on a line heads its others there.
fn grouped<'a>(text: &str, mentions: &[Mention<'a>]) -> Vec<Vec<Mention<'a>>> {
    let mut folders = FxHashMap::<&str, usize>::default();
    for (index, (_, removed)) in mentions.iter().enumerate() {
        if removed.proof.sighting.entry.is_folder() {
            folders.entry(&removed.proof.sighting.path).or_insert(index);
        }
    }
    let mut groups: Vec<Vec<Mention<'a>>> = mentions.iter().map(|mention| vec![*mention]).collect();
    let mut first_on_line = FxHashMap::default();
    for (index, mention) in mentions.iter().enumerate() {
        let path = &mention.1.proof.sighting.path;
        let mut from_the_top = path.match_indices('/').map(|(slash, _)| &path[..slash]).chain([path.as_str()]);
        let line = lines::line_at(text, mention.0.reference.span.start).start;
        let first = *first_on_line.entry((line, path)).or_insert(index);
        let head = from_the_top.find_map(|folder| folders.get(folder).copied()).unwrap_or(first);
        if head != index {
            groups[index].clear();
            groups[head].push(*mention);
        }
    }
    groups.retain(|group| !group.is_empty());
    groups
}

fn finding(document: &Document<'_>, past: &Past, names: &Names, group: &[Mention<'_>]) -> Finding {
    let (name, removed) = group[0];
    let mut message = past.tell(&removed.proof.sighting, &removed.trail) + ".";
    let line_of = |name: &NamedPath| lines::line_at(document.text(), name.reference.span.start).start;
    let lines: FxHashSet<usize> = group.iter().map(|(name, _)| line_of(name)).collect();
    if lines.len() > 1 {
        message += &format!(" This outdates {} here.", count(lines.len() - 1, "more line"));
    }
    if removed.trail.successor().is_none() {
        message += " Update or remove the mention.";
    }
    Finding::new(name.reference.span.clone(), message).with(fix(document, names, group))
}

fn fix(document: &Document<'_>, names: &Names, group: &[Mention<'_>]) -> Option<Fix> {
    let root = &document.project.root;
    let respelled = |(name, removed): &Mention<'_>| -> Option<Edit> {
        let (old, new) = (&removed.proof.sighting.path, removed.trail.successor()?);
        document.respell_name(name, &paths::join(root, old), &paths::join(root, new), Layout::today(document.project))
    };
    // An entry of a drawing goes along with the folder that it is drawn under.
    let is_carried = |name: &NamedPath| {
        let mut above = std::iter::successors(names.parent(name), |name| names.parent(name));
        above.any(|folder| group.iter().any(|(other, _)| std::ptr::eq(*other, folder)))
    };
    let others = group[1..].iter().filter(|(name, _)| !is_carried(name)).filter_map(respelled);
    let first = respelled(&group[0])?;
    let title = format!("Write {}", code(first.text.trim_end()));
    let changes = std::iter::once(first).chain(others).map(|edit| document.change(edit));
    Some(Fix::guess(title, changes, Goal::Keeps))
}
