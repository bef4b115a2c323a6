use std::hash::Hash;

use crate::checks::{Check, Finding, Fix, Goal, kinds};
use crate::files::paths;
use crate::git::history::History;
use crate::git::history::fate::{PathAtCommit, Removal};
use crate::git::history::versions::Version;
use crate::git::listing::TreeEntry;
use crate::intent::past::Probe;
use crate::intent::witness::{self, Claim, Decay};
use crate::model::Document;
use crate::project::Level;
use crate::syntax::references::{Reference, Role};
use crate::text::wording::code;
use crate::text::{Edit, Span};

pub const CHECK: Check = Check {
    code: "moved-line",
    level: Level::Info,
    summary: "The line that `path:N` pointed at is now more than 10 lines away.",
    why: "Claude reads or edits the wrong place. The line is known by the text that it had when the instruction was \
          written, so one that has been changed, or that the file had twice, is not followed. A function's name lasts \
          longer than its number.",
    bad: "//- CLAUDE.md\nTax is added at `till.py:1`.\n//- till.py (only in the last commit)\ntotal += tax\n\
          //- till.py (not yet committed)\n#\n#\n#\n#\n#\n#\n#\n#\n#\n#\n#\ntotal += tax\n",
    good: "//- CLAUDE.md\nTax is added in `till.py`.\n//- till.py\ntotal += tax\n",
    kinds: kinds::WITH_NAMES,
    run,
};

/// Claude reads around a line, and finds what is this near.
const NEAR: usize = 10;
/// A shorter line, such as `} else {`, is not known again.
const FEWEST_LETTERS: usize = 6;

/// `src/till.ts:40`, `src/till.ts:40-52` or `src/till.ts#L40`.
struct LineNumber<'a> {
    document: &'a Document<'a>,
    name: &'a Reference,
    /// The path and the numbers.
    written: Span,
    /// Where each stands, and its value. There is at least one.
    numbers: Vec<(Span, usize)>,
    /// From the root.
    file: String,
}

fn run(document: &Document<'_>) -> Vec<Finding> {
    let find = || {
        document
            .all_references()
            .filter_map(|it| LineNumber::of(document, it))
            .collect()
    };
    let finding = |(claim, now): (LineNumber<'_>, usize)| {
        let was = claim.numbers[0].1;
        let shifted = |(span, number): &(Span, usize)| {
            document.change(Edit::replace(
                span.clone(),
                (number + now).saturating_sub(was).to_string(),
            ))
        };
        let fix = Fix::guess(
            format!("Write line {now}"),
            claim.numbers.iter().map(shifted),
            Goal::Keeps,
        );
        let message = format!(
            "What was line {was} of {} is now line {now}.",
            code(&claim.file)
        );
        Finding::new(claim.written.clone(), message).with([fix])
    };
    witness::rotted(document, find)
        .into_iter()
        .map(finding)
        .collect()
}

impl<'a> LineNumber<'a> {
    fn of(document: &'a Document<'a>, name: &'a Reference) -> Option<LineNumber<'a>> {
        // In a block it is most often a sample of some program's output.
        let is_in_block = || {
            document
                .markdown()
                .is_none_or(|it| it.code_block_at(name.span.start).is_some())
        };
        if !matches!(name.role, Role::Names | Role::Labels | Role::Links) || is_in_block() {
            return None;
        }
        let text = document.text();
        let number_after = |at: usize, marks: &[&str]| {
            let start = at + marks.iter().find(|it| text[at..].starts_with(**it))?.len();
            let end = start + text[start..].bytes().take_while(u8::is_ascii_digit).count();
            Some((start..end, text[start..end].parse::<u32>().ok()? as usize))
        };
        let first = number_after(name.span.end, &[":L", ":", "#L"])?;
        let last = number_after(first.0.end, &["-L", "-", "–", "~"]);
        let numbers: Vec<_> = std::iter::once(first).chain(last).collect();
        let only_namesake = || {
            Some(
                <[_; 1]>::try_from(document.project.paths_ending(name.plain_path())).ok()?[0]
                    .clone(),
            )
        };
        let file = document.find(name).or_else(only_namesake)?;
        Some(LineNumber {
            document,
            name,
            written: name.span.start..numbers.last()?.0.end,
            numbers,
            file: paths::below(&document.project.root, &file)?.into_owned(),
        })
    }
}

impl Claim for LineNumber<'_> {
    /// Where the line is now.
    type Detail = usize;

    fn span(&self) -> &Span {
        &self.name.span
    }

    fn word(&self) -> &str {
        &self.document.text()[self.written.clone()]
    }

    fn key(&self) -> impl Hash {
        &self.file
    }

    fn truth_at(&self, probe: &Probe<'_>) -> Option<(String, TreeEntry)> {
        let entry = probe
            .is_origin
            .then(|| probe.history.entry(probe.commit, &self.file))??;
        Some((self.file.clone(), entry))
    }

    fn is_made_in(&self, version: &Version, _: &str) -> bool {
        let text = &version.source.text;
        text.match_indices(self.word())
            .any(|(at, it)| !text[at + it.len()..].starts_with(|c: char| c.is_ascii_digit()))
    }

    fn decay(&self, history: &History, seen_at: &PathAtCommit) -> Option<Decay<usize>> {
        let project = self.document.project;
        let was = self.numbers[0].1;
        let old = history.source(seen_at.entry)?;
        let line = old.text.lines().nth(was.checked_sub(1)?)?.trim();
        let only_place = |text: &str| {
            let places = text.lines().enumerate().filter(|(_, it)| it.trim() == line);
            Some(<[_; 1]>::try_from(Vec::from_iter(places)).ok()?[0].0 + 1)
        };
        only_place(&old.text)
            .filter(|_| line.chars().filter(|c| c.is_alphanumeric()).count() >= FEWEST_LETTERS)?;
        let now = only_place(
            &project
                .tree
                .source(&paths::join(&project.root, &self.file))?
                .text,
        )?;
        (now.abs_diff(was) > NEAR).then_some(Decay {
            removal: Removal::Unknown,
            later_names: Vec::new(),
            detail: now,
        })
    }
}
