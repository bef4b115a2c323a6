//! The paths and commands that a text names in passing: in prose, code spans, tables, shell blocks and tree drawings.
//!
//! They are found from the text alone and in linear time, so an old version of a file is read as today's is. Only a
//! tree can tell whether a name is a path: [`Names::locate`] asks one.

mod blocks;
pub mod commands;
pub mod drawings;
pub mod records;
#[cfg(test)]
mod tests;
mod words;

use self::blocks::Language;
use self::commands::Command;
use self::drawings::Entry;
use super::markdown::Markdown;
use super::references::{Form, Reference};
use super::{Span, limits, lines};

#[derive(Debug, Default)]
pub struct Names {
    /// In the order of the text. A code span with spaces may be here both as one path and as its words.
    pub paths: Vec<NamedPath>,
    /// Paths in the text of a link, which are only a label: the destination is what counts.
    pub link_labels: Vec<NamedPath>,
    /// In the order of the text.
    pub commands: Vec<Command>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NamedPath {
    /// Of an entry of a drawing, the `path` is the full one, and the `span` is the entry's own name.
    pub reference: Reference,
    /// The folder of an earlier `cd`, from which the path may be meant.
    pub within: Option<String>,
    pub entry: Option<Entry>,
}

/// One path that a name may stand for.
#[derive(Debug, PartialEq, Eq)]
pub struct Reading {
    /// From the project's root, without a final slash.
    pub path: String,
    /// Whether it takes the top line of a drawing for the project's name.
    pub skips_top: bool,
}

impl NamedPath {
    fn new(reference: Reference) -> NamedPath {
        NamedPath { reference, within: None, entry: None }
    }

    /// Without a leading `./` and a final slash. It is the same in each form that the name may be written in.
    pub fn path(&self) -> &str {
        self.reference.path.trim_start_matches("./").trim_end_matches('/')
    }

    /// Whether it names no folder that it is in: `env.ts`, `tasks/`.
    pub fn is_bare(&self) -> bool {
        !self.path().contains('/')
    }

    /// A bare name in prose, such as Node.js, is too weak a hint to follow or to rewrite.
    pub fn is_plain_word(&self) -> bool {
        self.reference.form == Form::Prose && self.is_anywhere()
    }

    /// Whether it says nothing of where it is. `./env.ts` does.
    pub fn is_anywhere(&self) -> bool {
        self.is_bare() && !self.reference.path.starts_with("./")
    }

    /// The name, if it may be the end of a longer path: `lib/a.ts` for `src/lib/a.ts`.
    pub fn tail(&self) -> Option<&str> {
        if self.is_bare() || self.path().starts_with("../") {
            return None;
        }
        Some(self.path())
    }

    /// What it may mean in a file in `folder`, which is from the root: the likeliest first, and none outside the root.
    pub fn readings(&self, folder: &str) -> Vec<Reading> {
        let after_cd = self.within.as_ref().map(|within| format!("{within}/{}", self.path()));
        let without_top = self.entry.as_ref().and_then(|entry| entry.without_top(&self.reference.path));
        let spellings = [(after_cd.as_deref(), false), (Some(self.path()), false), (without_top, true)];
        let mut readings = Vec::new();
        for (spelling, skips_top) in spellings {
            let Some(spelling) = spelling else { continue };
            let paths = folders_up_from(folder).filter_map(|base| join(base, spelling));
            readings.extend(paths.map(|path| Reading { path, skips_top }));
        }
        readings
    }
}

impl Names {
    pub fn find(text: &str, markdown: &Markdown) -> Names {
        let end = markdown.excess.as_ref().map_or(text.len(), |(span, _)| span.start);
        let body = markdown.body_start().max(lines::start_of_text(text))..end;
        let mut names = Names::default();
        for block in markdown.code_blocks.iter().filter(|block| block.start < end) {
            let (language, content) = blocks::open(text, block);
            if language != Language::Other {
                blocks::read(text, content, &mut names);
            }
        }
        for span in markdown.code_spans.iter().filter(|span| span.start < end) {
            blocks::read_code_span(text, span, &mut names);
        }
        blocks::read_prose(text, markdown, body, &mut names);
        names.paths.sort_by_key(|name| name.reference.span.start);
        names.commands.sort_by_key(|command| command.reference.span.start);
        names.set_link_labels_aside(text, &markdown.links);
        names
    }

    /// The first reading of `name` that `exists`, in any tree. Paths are from the root. Tails are not tried.
    pub fn locate(&self, name: &NamedPath, folder: &str, mut exists: impl FnMut(&str) -> bool) -> Option<String> {
        for reading in name.readings(folder) {
            // A drawing of some other project has a `README.md` too.
            if exists(&reading.path) && (!reading.skips_top || self.drawing_fits(name, &reading.path, &mut exists)) {
                return Some(reading.path);
            }
        }
        None
    }

    /// The entry that `name` is drawn under.
    pub fn parent(&self, name: &NamedPath) -> Option<&NamedPath> {
        self.starting_at(name.entry.as_ref()?.parent?)
    }

    pub fn starting_at(&self, offset: usize) -> Option<&NamedPath> {
        self.paths_from(offset).first().filter(|name| name.reference.span.start == offset)
    }

    pub fn paths_from(&self, offset: usize) -> &[NamedPath] {
        &self.paths[self.paths.partition_point(|name| name.reference.span.start < offset)..]
    }

    /// Whether half of a drawing's first entries exist, if the entry `name` is at `path`.
    pub fn drawing_fits(&self, name: &NamedPath, path: &str, mut exists: impl FnMut(&str) -> bool) -> bool {
        const SAMPLE: usize = 24;
        fn below_top(name: &NamedPath) -> &str {
            name.entry.as_ref().and_then(|entry| entry.without_top(&name.reference.path)).unwrap_or(name.path())
        }
        let (Some(entry), Some(base)) = (&name.entry, path.strip_suffix(below_top(name))) else { return false };
        let is_in_drawing = |other: &&NamedPath| other.entry.as_ref().is_some_and(|it| it.drawing == entry.drawing);
        let sample = self.paths_from(entry.drawing).iter().take(SAMPLE).filter(is_in_drawing);
        let (mut found, mut missing) = (0, 0);
        for other in sample.filter(|other| !other.entry.as_ref().is_some_and(|it| it.is_top)) {
            if exists(&format!("{base}{}", below_top(other))) { found += 1 } else { missing += 1 }
        }
        found >= missing
    }

    fn add(&mut self, name: NamedPath) {
        if !self.is_full() {
            self.paths.push(name);
        }
    }

    fn is_full(&self) -> bool {
        self.paths.len() + self.commands.len() >= limits::NAMES
    }

    fn set_link_labels_aside(&mut self, text: &str, destinations: &[Span]) {
        let mut labels = Vec::new();
        let mut done = 0;
        for destination in destinations {
            labels.extend(label_of(text, done.min(destination.start)..destination.start));
            done = destination.end;
        }
        let is_label = |name: &NamedPath| {
            let start = name.reference.span.start;
            labels.get(labels.partition_point(|label| label.end <= start)).is_some_and(|label| label.contains(&start))
        };
        (self.link_labels, self.paths) = std::mem::take(&mut self.paths).into_iter().partition(is_label);
    }
}

/// The text of the link whose destination follows `before`.
fn label_of(text: &str, before: Span) -> Option<Span> {
    let end = before.start + text[before.clone()].rfind("](")?;
    let mut depth = 0;
    for at in (before.start..end).rev() {
        match text.as_bytes()[at] {
            b'[' if depth == 0 => return Some(at..end),
            b'[' => depth -= 1,
            b']' => depth += 1,
            _ => {}
        }
    }
    None
}

/// `a/b`, `a` and the root, whose path is empty.
pub fn folders_up_from(folder: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(folder), |folder| {
        if folder.is_empty() {
            return None;
        }
        Some(folder.rsplit_once('/').map_or("", |(parent, _)| parent))
    })
}

/// A path from the root. `None` if it is the root, or leaves it.
pub fn join(folder: &str, relative: &str) -> Option<String> {
    let mut parts = Vec::new();
    for part in folder.split('/').chain(relative.split('/')) {
        match part {
            "" | "." => {}
            ".." => drop(parts.pop()?),
            _ => parts.push(part),
        }
    }
    if parts.is_empty() {
        return None;
    }
    Some(parts.join("/"))
}

/// Whether a name of this form is still read as one path, and means nothing else to a shell, if `old` becomes `new`.
pub fn can_spell(form: Form, old: &str, new: &str) -> bool {
    let is_allowed = |c: char| match c {
        ' ' => matches!(form, Form::Code | Form::Drawing) || old.contains(c),
        '(' | ')' | '[' | ']' | '$' => form != Form::Argument || old.contains(c),
        _ => words::is_path_character(c),
    };
    !new.starts_with(['@', '-', '$']) && new.chars().all(is_allowed)
}
