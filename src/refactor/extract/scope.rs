//! Which files a section is about. A wrong scope silently turns an instruction off, so only good evidence counts:
//!
//! 1. A sentence says what the section applies to, or its opening spells out patterns.
//! 2. Its heading, or a "Location" under it, names a folder or a pattern, and its text is not mostly about other paths.
//!
//! A subsection has the scope of its section. Paths that are only named, however many, are no evidence: a text about
//! a library's folder is as often for those who call it.

use std::collections::BTreeSet;
use std::path::PathBuf;

use super::section::{Section, has_any, is_any, starting_in, words};

use crate::loader::pattern::escape;
use crate::release::DOT_CLAUDE;
use crate::syntax::names::NamedPath;
use crate::syntax::references::Form;
use crate::syntax::{Span, is_space, lines};
use crate::workspace::paths;
use crate::workspace::project::Project;

/// A title must show them all.
pub const MOST_PLACES: usize = 6;
/// What is said of a whole section stands near its top.
const MOST_BLOCKS: usize = 8;
/// Of the paths in a section, so many show what it is about.
const MOST_NAMES: usize = 100;
/// More words than this between two paths are no longer a list.
const MOST_WORDS_BETWEEN: usize = 4;

/// What follows one of these is not the scope.
const EXCEPTIONS: &str = "not never no don doesn except excluding outside unless other besides beyond avoid without \
                          않 제외 금지 ない 以外 禁止 不 除";
/// With one of these, the paths are only some of those that are meant.
const EXAMPLES: &str =
    "also too well even including especially example such like see everywhere elsewhere anywhere etc";
/// What is run or used is not read, so a rule for it would not load.
const USES: &str = "run running use using usage";
/// How a sentence about its own section starts.
const SUBJECTS: [&str; 7] =
    ["these", "this section", "this applies", "the following", "the rules", "all of these", "everything here"];
const APPLIES: &str = "apply applies govern governs";
const LABELS: [&str; 5] = ["applies to", "applies only", "applies when", "only applies", "scope"];
/// How a sentence starts that limits itself, or what follows its colon.
const CONDITIONS: &str =
    "when whenever while for in inside under within everything all files rules conventions guidelines";
/// With one of these, an opening sentence tells what to do with some files, and not what its section is about.
const INSTRUCTIONS: &str = "run read ignore commit exclude skip delete generated saved";

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Place {
    Folder(PathBuf),
    File(PathBuf),
    Pattern(String),
}

impl Place {
    /// From the root. `None` if a pattern cannot spell it.
    pub fn pattern(&self, project: &Project) -> Option<String> {
        let (path, contents) = match self {
            Place::Folder(folder) => (folder, "/**"),
            Place::File(file) => (file, ""),
            Place::Pattern(pattern) => return Some(pattern.clone()),
        };
        let path = escape(&paths::below(&project.root, path)?)?;
        let anchor = if path.contains('/') { "" } else { "/" };
        Some(format!("{anchor}{path}{contents}"))
    }

    fn covers(&self, other: &Place) -> bool {
        match (self, other) {
            (Place::Folder(folder), Place::Folder(path) | Place::File(path)) => paths::contains(folder, path),
            _ => self == other,
        }
    }
}

/// The places that the author has given for a section, with those of its subsections. Empty if there are none.
pub fn of(section: &Section<'_>) -> Vec<Place> {
    let upwards = std::iter::successors(Some(*section), Section::parent);
    let Some(mut places) = upwards.map(|it| stated_in(&it)).find(|places| !places.is_empty()) else {
        return Vec::new();
    };
    places.extend(section.subsections().flat_map(|it| stated_in(&it)));
    let mut outermost: Vec<Place> = Vec::new();
    for place in places {
        if !outermost.iter().any(|kept| kept.covers(&place)) {
            outermost.retain(|kept| !place.covers(kept));
            outermost.push(place);
        }
        if outermost.len() > MOST_PLACES {
            return Vec::new();
        }
    }
    outermost
}

fn stated_in(section: &Section<'_>) -> Vec<Place> {
    let (text, blocks) = (section.document.text(), section.blocks());
    for (index, block) in blocks.iter().enumerate().take(MOST_BLOCKS) {
        if !starting_in(&section.markdown.code_blocks, block).is_empty() {
            continue;
        }
        let sentence = first_sentence(text, block);
        let says = &text[sentence.clone()];
        if declares_scope(says) {
            let list = if says.ends_with(':') { blocks.get(index + 1) } else { None };
            return declared(section, &sentence, list);
        }
        let is_all = sentence.end == block.end && blocks.len() == 1 && section.subsections().next().is_none();
        if index == 0 && words(says).first().is_some_and(|word| word == "location") && says.contains(':') {
            return subjects(section, &sentence);
        }
        if index == 0 && opens_with_scope(section, &sentence, is_all) {
            return declared(section, &sentence, None);
        }
    }
    subjects(section, &section.heading.title)
}

fn first_sentence(text: &str, block: &Span) -> Span {
    let written = &text[block.clone()];
    let ends_sentence = |&(at, mark): &(usize, &str)| {
        let rest = &written[at + mark.len()..];
        match mark {
            "." => at > 2 && rest.starts_with(is_space),
            "\n" => ["- ", "* ", "+ ", "|"].iter().any(|marker| rest.trim_start().starts_with(marker)),
            _ => true,
        }
    };
    let end = written.match_indices(['.', '\n', '。']).find(ends_sentence).map_or(written.len(), |(at, _)| at);
    block.start..block.start + written[..end].trim_end().len()
}

fn declares_scope(sentence: &str) -> bool {
    let plain = words(sentence).join(" ") + " ";
    let starts_with_any = |starts: &[&str]| starts.iter().any(|start| plain.starts_with(&format!("{start} ")));
    if starts_with_any(&SUBJECTS) {
        return has_any(sentence, APPLIES)
            || [" are for ", " is for ", " only for "].iter().any(|it| plain.contains(it));
    }
    starts_with_any(&LABELS) || has_any(sentence, "적용한다 적용된다 적용됩니다 적용합니다 に適用 适用于")
}

/// `is_all` says that the section has no other sentence.
fn opens_with_scope(section: &Section<'_>, sentence: &Span, is_all: bool) -> bool {
    let says = &section.document.text()[sentence.clone()];
    let is_item = ["- ", "* ", "+ ", "1.", "|"].iter().any(|marker| says.starts_with(marker));
    if is_item && !is_all {
        return false;
    }
    let first_word = |span: &Span| words(&section.document.text()[span.clone()]).into_iter().next();
    let is_condition = first_word(sentence).is_some_and(|word| is_any(&word, CONDITIONS));
    let is_one_case_of_several = section.blocks().iter().skip(1).any(|block| first_word(block) == first_word(sentence));
    if is_condition && is_one_case_of_several {
        return false;
    }
    if is_condition && (is_all || says.trim_end_matches('*').ends_with(':')) {
        // In "When a test fails, read `logs/`:" the path is no part of the condition.
        let first = places_in(section, sentence).first().map(|(span, _)| span.start);
        let lead = first.map(|start| &section.document.text()[sentence.start..start]);
        return lead.is_some_and(|lead| !lead.contains(',') && !has_any(lead, INSTRUCTIONS));
    }
    !has_any(says, INSTRUCTIONS) && !patterns_in(section, sentence).is_empty()
}

/// The places that a sentence lists, or else the `list` under it. Empty if it may mean more than these.
fn declared(section: &Section<'_>, sentence: &Span, list: Option<&Span>) -> Vec<Place> {
    let text = section.document.text();
    let found = places_in(section, sentence);
    let Some((first, _)) = found.first() else {
        let is_plain = !has_any(&text[sentence.clone()], EXCEPTIONS) && !has_any(&text[sentence.clone()], EXAMPLES);
        return match list {
            Some(list) if is_plain => listed(section, list),
            _ => Vec::new(),
        };
    };
    let lead = between(text, sentence.start, first.start);
    let object = lead.split_once(" to ").map_or(lead, |(_, object)| object);
    if has_any(lead, EXCEPTIONS) || has_any(lead, EXAMPLES) || has_any(object, "and or") || lead.contains("e.g") {
        return Vec::new();
    }
    let (mut places, mut end) = (Vec::new(), first.start);
    for (span, place) in found {
        let gap = between(text, end, span.start);
        if has_any(gap, EXCEPTIONS) || words(gap).len() > MOST_WORDS_BETWEEN {
            break;
        }
        places.push(place);
        end = span.end;
    }
    let rest = between(text, end, sentence.end);
    let goes_on = words(&without_asides(rest)).iter().take(2).any(|word| is_any(word, "and or plus"));
    let is_denied = words(rest).iter().any(|word| !word.is_ascii() && is_any(word, EXCEPTIONS));
    if goes_on || is_denied || has_any(rest, EXAMPLES) { Vec::new() } else { places }
}

/// One place on each line, or none at all.
fn listed(section: &Section<'_>, list: &Span) -> Vec<Place> {
    let text = section.document.text();
    let on_line = |line: Span| {
        let [(_, place)] = <[_; 1]>::try_from(places_in(section, &line)).ok()?;
        if has_any(&text[line], EXCEPTIONS) { None } else { Some(place) }
    };
    lines::spans(text, list.clone()).map(on_line).collect::<Option<Vec<Place>>>().unwrap_or_default()
}

/// The text between two paths, without their backticks.
fn between(text: &str, start: usize, end: usize) -> &str {
    let piece = &text[start..end.max(start)];
    let follows_path = !text[..start].ends_with(is_space);
    if follows_path { piece.trim_start_matches('`') } else { piece }
}

/// The places that a heading or a label names as the subject of a section.
fn subjects(section: &Section<'_>, within: &Span) -> Vec<Place> {
    let (text, project) = (section.document.text(), section.document.project);
    if [EXCEPTIONS, EXAMPLES, USES].iter().any(|words| has_any(section.title(), words)) {
        return Vec::new();
    }
    let is_subject = |(span, place): &(Span, Place)| match place {
        Place::Pattern(_) => true,
        // Without a slash it may be the name of a tool or a topic.
        Place::Folder(_) => text[span.clone()].contains('/'),
        // One at the root configures something for every file.
        Place::File(file) => *paths::parent(file) != *project.root,
    };
    let found = places_in(section, within);
    if found.is_empty() || !found.iter().all(is_subject) {
        return Vec::new();
    }
    let places: Vec<Place> = found.into_iter().map(|(_, place)| place).collect();
    if is_mostly_about_others(section, &places) { Vec::new() } else { places }
}

fn is_mostly_about_others(section: &Section<'_>, places: &[Place]) -> bool {
    let document = section.document;
    if places.iter().any(|place| matches!(place, Place::Pattern(_))) {
        return false;
    }
    let names = names_in(section, section.extent()).filter(|name| !name.is_anywhere()).take(MOST_NAMES);
    let named: BTreeSet<Place> =
        names.filter_map(|name| place_at(document.project, document.resolve_name(name)?)).collect();
    let others = named.iter().filter(|it| !places.iter().any(|place| place.covers(it))).count();
    others >= 3 && 2 * others > named.len()
}

/// The text without what stands in round brackets.
fn without_asides(text: &str) -> String {
    text.split(['(', ')']).step_by(2).collect()
}

/// In the order of the text.
fn places_in(section: &Section<'_>, within: &Span) -> Vec<(Span, Place)> {
    let mut places = patterns_in(section, within);
    for name in names_in(section, within) {
        let span = &name.reference.span;
        if name.is_plain_word() || places.iter().any(|(other, _)| other.start < span.end && span.start < other.end) {
            continue;
        }
        let place = section.document.resolve_name(name).and_then(|path| place_at(section.document.project, path));
        places.extend(place.map(|place| (span.clone(), place)));
        if places.len() > MOST_PLACES {
            break;
        }
    }
    places.sort_by_key(|(span, _)| span.start);
    places
}

/// Those in commands and drawings are left out.
fn names_in<'a>(section: &Section<'a>, within: &Span) -> impl Iterator<Item = &'a NamedPath> + use<'a> {
    let (names, end) = (section.document.names().map_or(&[][..], |it| it.paths_from(within.start)), within.end);
    let inside = names.iter().take_while(move |name| name.reference.span.start < end);
    inside.filter(|name| matches!(name.reference.form, Form::Code | Form::Prose | Form::TableCell))
}

/// `None` for what is named to be read or used, and not to be worked on: a guide, or Claude Code's own files.
fn place_at(project: &Project, path: PathBuf) -> Option<Place> {
    let is_folder = project.tree.folder(&path).is_some();
    let from_root = paths::below(&project.root, &path)?;
    let is_for_claude = from_root.ends_with(".md") || from_root.split('/').any(|name| name == DOT_CLAUDE);
    if from_root.is_empty() || is_for_claude || project.is_ignored(&path, is_folder) {
        return None;
    }
    Some(if is_folder { Place::Folder(path) } else { Place::File(path) })
}

fn patterns_in(section: &Section<'_>, within: &Span) -> Vec<(Span, Place)> {
    let (text, code_spans) = (section.document.text(), starting_in(&section.markdown.code_spans, within));
    let (mut patterns, mut next) = (Vec::new(), within.start);
    for piece in text[within.clone()].split_inclusive([' ', '\t', '\r', '\n', '`']) {
        let word = piece.trim_start_matches(['(', '"']);
        let start = next + piece.len() - word.len();
        next += piece.len();
        let word = word.trim_end_matches(|c| is_space(c) || "`\"),.:;".contains(c));
        let span = start..start + word.len();
        let around = code_spans[..code_spans.partition_point(|it| it.start <= start)].last();
        let is_pattern = match around.filter(|code| start < code.end) {
            // Among other words it is the argument of a command.
            Some(code) => *code == span && is_glob(word),
            None => is_glob(word) && !is_emphasis(word),
        };
        if is_pattern && !word.contains(DOT_CLAUDE) && patterns.len() <= MOST_PLACES {
            patterns.push((span, pattern_place(section.document.project, word.trim_start_matches("./"))));
        }
    }
    patterns
}

fn is_glob(word: &str) -> bool {
    let is_allowed = |c: char| c.is_alphanumeric() || "*/._-{},".contains(c);
    let has_wildcard = word.contains("*.") || word.contains("/*") || word.contains("*/");
    has_wildcard && word.contains(char::is_alphanumeric) && word.chars().all(is_allowed)
}

fn is_emphasis(word: &str) -> bool {
    word.starts_with('*') && !word.starts_with("*.") && !word.starts_with("**/")
}

fn pattern_place(project: &Project, pattern: &str) -> Place {
    let start = ["/**/*", "/**", "/*"].iter().find_map(|contents| pattern.strip_suffix(contents));
    let folder = start.and_then(|start| place_at(project, paths::join(&project.root, start.trim_start_matches('/'))));
    match folder {
        Some(folder @ Place::Folder(_)) => folder,
        _ => Place::Pattern(pattern.to_owned()),
    }
}
