use std::path::{Path, PathBuf};

use rustc_hash::{FxHashMap, FxHashSet};

use crate::checks::{Check, Finding, Fix, Goal, kinds};
use crate::files::paths;
use crate::git::history::History;
use crate::git::history::fate::Fate;
use crate::git::history::versions::Version;
use crate::git::listing::TreeEntry;
use crate::intent::past::{self, Past, Probe, Proof};
use crate::intent::sentence::{self, Sentence};
use crate::intent::vocabulary;
use crate::model::{Document, Resolution};
use crate::project::Level;
use crate::release::{AGENTS, COMMANDS, HOOKS_FOLDER, SKILLS};
use crate::syntax::references::Syntax;
use crate::syntax::{Reference, Role};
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
    name: &'a Reference,
    /// Whether it may have been the end of a longer path. It may not if a path ends so today, or if it
    /// could stand for any file of its name.
    may_be_tail: bool,
}

impl Missing<'_> {
    /// Names with the same key have the same verdict.
    fn key(&self) -> (&str, Option<&str>, Option<usize>, bool) {
        let Reference {
            path,
            within,
            entry,
            ..
        } = self.name;
        (
            path,
            within.as_deref(),
            entry.as_ref().map(|entry| entry.drawing),
            self.may_be_tail,
        )
    }
}

struct Removed<'a> {
    proof: Proof<'a>,
    fate: Fate,
}

type PathMention<'a> = (&'a Reference, &'a Removed<'a>);

fn run(document: &Document<'_>) -> Vec<Finding> {
    if document.project.index().is_none() || !document.project.may_read_history() {
        return Vec::new();
    }
    if document.references(Role::Names).next().is_none() || !past::describes_the_present(document) {
        return Vec::new();
    }
    let missing = missing_names(document);
    let words: Vec<&str> = missing.iter().map(|it| it.name.last_part()).collect();
    let Some(past) = Past::of(document, &words) else {
        return Vec::new();
    };

    let mut verdicts = FxHashMap::default();
    for it in &missing {
        verdicts
            .entry(it.key())
            .or_insert_with(|| removed(document, &past, it));
    }
    let mut mentions: Vec<PathMention<'_>> = Vec::new();
    for it in &missing {
        let (Some(removed), name, span) = (&verdicts[&it.key()], it.name, &it.name.span) else {
            continue;
        };
        let is_part_of_last = mentions
            .last()
            .is_some_and(|(last, _)| last.span.contains(&span.start));
        if !is_part_of_last
            && !removed.proof.is_told_as_past(
                document,
                span,
                name.last_part(),
                &removed.fate.later_paths,
            )
        {
            mentions.push((name, removed));
        }
    }
    grouped(document.text(), &mentions)
        .iter()
        .map(|group| finding(document, &past, group))
        .collect()
}

fn missing_names<'a>(document: &'a Document<'_>) -> Vec<Missing<'a>> {
    let project = document.project;
    let resolver = document.resolver();
    let outputs = written_notes(document);
    let mut missing = Vec::new();
    let mut found = 0..0;
    let mut examined = 0;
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
        let is_absent_on_purpose = matches!(resolver.resolve(name), Resolution::AbsentOnPurpose);
        if !is_absent_on_purpose && !past::is_in_record(document, span.start) {
            let is_any_file = may_be_example(document, name);
            missing.push(Missing {
                name,
                may_be_tail: namesakes.is_empty() && !is_any_file,
            });
        }
    }
    missing
}

/// The bare names of Markdown files that a skill, a command or a subagent is told to make.
fn written_notes<'a>(document: &'a Document<'_>) -> FxHashSet<&'a str> {
    const WORDS_BEFORE: usize = 4;
    if !document.is_offer() {
        return FxHashSet::default();
    }
    let text = document.text();
    let is_made = |name: &&Reference| {
        Sentence::line(text, &name.span)
            .words_before()
            .take(WORDS_BEFORE)
            .any(|it| vocabulary::MAKING.has(it))
    };
    let notes = document
        .references(Role::Names)
        .filter(|name| name.is_anywhere() && name.plain_path().ends_with(".md"));
    notes.filter(is_made).map(Reference::plain_path).collect()
}

/// Advice on how to name files is full of names that some file of the project once had.
/// A name with a folder in it is more often meant, so it takes a plainer sign.
fn may_be_example(document: &Document<'_>, name: &Reference) -> bool {
    let signs = if name.is_bare() {
        vocabulary::ABOUT_ANY_FILE
    } else {
        vocabulary::ABOUT_NAMING
    };
    let text = document.text();
    let span = &name.span;
    let headings = document
        .markdown()
        .into_iter()
        .flat_map(|markdown| &markdown.headings);
    let titles = headings
        .filter(|heading| heading.section.contains(&span.start))
        .map(|heading| heading.title.clone());
    let context = titles
        .chain([span.clone()])
        .map(|it| Sentence::line(text, &it));
    let words = context.flat_map(|sentence| sentence.whole.split_whitespace());
    let mut words = words.map(|word| word.trim_matches(|c: char| !c.is_alphabetic()));
    words.any(|word| signs.has(word))
}

fn removed<'a>(
    document: &Document<'_>,
    past: &'a Past,
    missing: &Missing<'_>,
) -> Option<Removed<'a>> {
    let project = document.project;
    let history = &past.history;
    let look_up = |probe: &Probe<'_>| look_up(document, history, probe, missing);
    let proof = past.prove(missing.name.last_part(), look_up, |version, path| {
        is_named(document, version, missing.name, path)
    })?;
    let path = &proof.seen_at.path;
    if project.has_path(path) || project.is_absent_on_purpose(&paths::join(&project.root, path)) {
        return None;
    }
    if !is_plugins_own(document, missing.name, path) {
        return None;
    }
    let fate = history.fate(project, &proof.seen_at);
    // Git drops a folder that was emptied, and it is often where output goes.
    if proof.seen_at.entry.is_folder() && fate.path_today().is_none() {
        return None;
    }
    // A sparse checkout can hide that a path still ends in the name.
    let ending = format!("/{}", missing.name.plain_path());
    if missing.may_be_tail
        && fate
            .path_today()
            .is_some_and(|today| today.ends_with(&ending))
    {
        return None;
    }
    Some(Removed { proof, fate })
}

/// A plugin speaks of other people's projects, which have a `plan.md` too. True of any other document.
fn is_plugins_own(document: &Document<'_>, name: &Reference, path: &str) -> bool {
    let Some(plugin) = document.plugin() else {
        return true;
    };
    let path = paths::join(&document.project.root, path);
    let is_below = |folder: &Path| paths::contains(folder, &path);
    // Where the plugin is the whole repository, its authors' own files are in it too.
    let is_part = plugin.root != document.project.root
        || [SKILLS, COMMANDS, AGENTS, HOOKS_FOLDER]
            .iter()
            .any(|it| is_below(&plugin.root.join(it)));
    (document.is_skill() && document.folder() != &*plugin.root && is_below(document.folder()))
        || (!name.is_bare() && is_part && is_below(&plugin.root))
}

/// What the name led to at one commit.
fn look_up(
    document: &Document<'_>,
    history: &History,
    probe: &Probe<'_>,
    missing: &Missing<'_>,
) -> Option<(String, TreeEntry)> {
    let name = missing.name;
    let (path, entry) = match probe.find(document, history, name) {
        Some(found) => found,
        None if probe.is_thorough && missing.may_be_tail => {
            let [only] = history
                .paths_ending(probe.commit, name.plain_path())
                .try_into()
                .ok()?;
            only
        }
        None => return None,
    };
    let is_of_its_kind = entry.is_folder() || (entry.is_file() && !name.path.ends_with('/'));
    if is_of_its_kind {
        Some((path, entry))
    } else {
        None
    }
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
        if removed.proof.seen_at.entry.is_folder() {
            folders.entry(&removed.proof.seen_at.path).or_insert(index);
        }
    }
    let mut groups: Vec<Vec<PathMention<'a>>> =
        mentions.iter().map(|mention| vec![*mention]).collect();
    let mut first_on_line = FxHashMap::default();
    for (index, mention) in mentions.iter().enumerate() {
        let path = &mention.1.proof.seen_at.path;
        let mut from_the_top = path
            .match_indices('/')
            .map(|(slash, _)| &path[..slash])
            .chain([path.as_str()]);
        let line = lines::line_at(text, mention.0.span.start).start;
        let first = *first_on_line.entry((line, path)).or_insert(index);
        let head = from_the_top
            .find_map(|folder| folders.get(folder).copied())
            .unwrap_or(first);
        if head != index {
            groups[index].clear();
            groups[head].push(*mention);
        }
    }
    groups.retain(|group| !group.is_empty());
    groups
}

fn finding(document: &Document<'_>, past: &Past, group: &[PathMention<'_>]) -> Finding {
    let (name, removed) = group[0];
    let mut message = past.tell(&removed.proof.seen_at, &removed.fate) + ".";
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
    Finding::new(name.span.clone(), message).with(fix(document, group))
}

fn fix(document: &Document<'_>, group: &[PathMention<'_>]) -> Option<Fix> {
    let root = &document.project.root;
    let names = document.reference_list();
    let respelled = |(name, removed): &PathMention<'_>| -> Option<Edit> {
        let old = &removed.proof.seen_at.path;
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
