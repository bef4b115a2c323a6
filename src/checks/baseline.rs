//! Which diagnostics are new since a git revision. The checks run there too, and each old one excuses one of today's.

use std::collections::VecDeque;
use std::hash::BuildHasher;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use similar::{Algorithm, DiffOp};

use super::growth::Growth;
use super::prose::conflict_marker;
use super::size::{context_too_long, file_too_long, truncated_file};
use super::skills::listing_over_budget;
use super::{Diagnostic, Report};
use crate::files::paths;
use crate::git::history::History;
use crate::git::history::revisions::RevisionError;
use crate::model::Model;
use crate::model::earlier::EarlierModel;
use crate::project::{Level, Project};
use crate::release::JsonType;
use crate::syntax::Json;
use crate::text::lines::{self, LineIndex};
use crate::text::{Span, trimmed};

/// These stand wherever a limit is crossed, which any edit moves: within one file, or among those that load together.
const ABOUT_A_FILE: [&str; 2] = [file_too_long::CHECK.code, truncated_file::CHECK.code];
const ABOUT_A_TOTAL: [&str; 2] = [
    context_too_long::CHECK.code,
    listing_over_budget::CHECK.code,
];

/// A rough diff can only mistake which of several equal findings is the new one.
const LONGEST_DIFF: Duration = Duration::from_millis(200);

pub struct Baseline {
    history: Arc<History>,
    /// It is built when it is first needed.
    earlier: OnceLock<EarlierModel>,
}

/// What a diagnostic can be recognised by.
struct Mark {
    /// Its place in its report.
    index: usize,
    code: &'static str,
    level: Level,
    /// Its line at the revision. `None` for a line that was not there.
    old_line: Option<usize>,
    line: usize,
    /// Where it stands, in a way that both versions share. It is set when two are compared.
    place: u64,
    /// In a settings file, the keys and indexes that lead to it. On a file's first line, 0.
    fixed_place: Option<u64>,
    line_text: u64,
    /// With all that the diagnostic is about, such as the whole of a hook.
    marked_text: u64,
    message: u64,
}

/// What two diagnostics must share to be taken for the same one. `None` if it does not apply.
type DiagnosticKey = fn(&Mark) -> Option<[u64; 3]>;

/// From the surest sign to the weakest.
const LIKENESSES: [DiagnosticKey; 7] = [
    |it| Some([it.marked_text, it.message, it.old_line? as u64]),
    |it| Some([it.marked_text, it.message, it.line_text]),
    |it| Some([it.marked_text, it.message, 0]),
    |it| Some([it.marked_text, 0, it.old_line? as u64]),
    |it| Some([it.marked_text, 0, 0]),
    |it| Some([0, it.message, it.place]),
    |it| {
        if ABOUT_A_FILE.contains(&it.code) {
            Some([0; 3])
        } else {
            None
        }
    },
];

/// A report of the revision, and those of its diagnostics that have not yet excused one.
struct OldFile {
    lines: Vec<u64>,
    unused: Vec<Mark>,
}

impl Baseline {
    pub fn since(project: &Project, name: &str) -> Result<Baseline, RevisionError> {
        History::up_to_merge_base(&project.tree, &project.root, name).map(Baseline::at)
    }

    /// At the `head` of the history.
    pub fn at(history: Arc<History>) -> Baseline {
        Baseline {
            history,
            earlier: OnceLock::new(),
        }
    }

    /// Lets the checks that are still to run on `model` know what the change adds, if there is a limit on that.
    pub fn measure_growth(&self, model: &Model) {
        if model.project().config.max_growth_tokens.is_some() {
            Growth::measure(&self.earlier(model).model, model);
        }
    }

    fn earlier(&self, model: &Model) -> &EarlierModel {
        self.earlier
            .get_or_init(|| EarlierModel::at(model.project(), &self.history))
    }

    pub fn commit_name(&self) -> String {
        self.history.head.short_name()
    }

    /// Fails if a part of the revision could not be read, so that old diagnostics may have been taken for new.
    pub fn ensure_complete(&self) -> Result<(), RevisionError> {
        self.earlier
            .get()
            .map_or(Ok(()), |earlier| earlier.revision.ensure_complete())
    }

    /// Takes the old diagnostics out of the reports, and says how many they were.
    pub fn remove_old(&self, model: &Model, reports: &mut [Report]) -> usize {
        let count = |reports: &[Report]| {
            reports
                .iter()
                .map(|report| report.diagnostics.len())
                .sum::<usize>()
        };
        let total = count(reports);
        if total == 0 {
            return 0;
        }
        let earlier = self.earlier(model);
        reports
            .par_iter_mut()
            .filter(|report| !report.diagnostics.is_empty())
            .for_each(|report| {
                if let Some(mut old) = OldFile::of(earlier, &report.path) {
                    old.excuse(report);
                }
            });
        excuse_from_origins(earlier, model, reports);
        excuse_moved_totals(earlier, model, reports);
        total - count(reports)
    }
}

/// Takes out of a file's report what the same file had before it was edited.
pub fn remove_those_of(old: &Report, report: &mut Report) {
    let had = |code: &str| old.diagnostics.iter().any(|it| it.code == code);
    report
        .diagnostics
        .retain(|it| !ABOUT_A_TOTAL.contains(&it.code) || !had(it.code));
    OldFile::new(old).excuse(report);
}

/// A file that was renamed or split off takes over the diagnostics that have left its origin.
fn excuse_from_origins(earlier: &EarlierModel, model: &Model, reports: &mut [Report]) {
    let is_newcomer = |path: &Path| {
        let starts_loading = earlier.model.loading(path).is_none() && model.loading(path).is_some();
        starts_loading || !earlier.model.project().tree.has_real_file(path)
    };
    let with_findings = reports
        .iter()
        .filter(|report| !report.diagnostics.is_empty());
    let newcomers: Vec<&Path> = with_findings
        .map(|it| it.path.as_path())
        .filter(|path| is_newcomer(path))
        .collect();
    let origins = earlier.origins(&newcomers);
    let mut old_files = FxHashMap::<&PathBuf, Option<OldFile>>::default();
    for report in reports {
        let Some(origin) = origins.get(&report.path) else {
            continue;
        };
        if let Some(old) = old_files
            .entry(origin)
            .or_insert_with(|| OldFile::left_over(earlier, model, origin))
        {
            old.excuse(report);
        }
    }
}

/// A total that was over its limit is still old when it is now reported on another of the files in it.
fn excuse_moved_totals(earlier: &EarlierModel, model: &Model, reports: &mut [Report]) {
    if !reports
        .iter()
        .flat_map(|report| &report.diagnostics)
        .any(|it| ABOUT_A_TOTAL.contains(&it.code))
    {
        return;
    }
    let totals_of = |path: &PathBuf| -> Vec<(PathBuf, Mark)> {
        let marks = OldFile::left_over(earlier, model, path)
            .into_iter()
            .flat_map(|old| old.unused);
        let totals = marks.filter(|mark| ABOUT_A_TOTAL.contains(&mark.code));
        totals
            .map(|mark| (loading_folder(&earlier.model, path), mark))
            .collect()
    };
    let mut unused: Vec<(PathBuf, Mark)> = earlier
        .model
        .document_paths()
        .par_iter()
        .flat_map_iter(totals_of)
        .collect();
    for report in reports {
        let folder = loading_folder(model, &report.path);
        report.diagnostics.retain(|new| {
            let is_same_total = |(old_folder, old): &(PathBuf, Mark)| {
                let load_together =
                    old_folder.starts_with(&folder) || folder.starts_with(old_folder);
                old.code == new.code && old.level >= new.level && load_together
            };
            unused
                .iter()
                .position(is_same_total)
                .map(|at| unused.remove(at))
                .is_none()
        });
    }
}

fn loading_folder(model: &Model, path: &Path) -> PathBuf {
    model
        .loading(path)
        .and_then(|visit| visit.folder.as_deref())
        .unwrap_or(&model.project().root)
        .to_path_buf()
}

impl OldFile {
    /// `None` if it had no diagnostics.
    fn of(earlier: &EarlierModel, path: &Path) -> Option<OldFile> {
        let report =
            super::check(&earlier.model, path).filter(|report| !report.diagnostics.is_empty())?;
        Some(OldFile::new(&report))
    }

    fn new(report: &Report) -> OldFile {
        let lines = hashed_lines(report.text());
        OldFile {
            unused: marks(report, &lines),
            lines,
        }
    }

    /// Without the diagnostics that the same path still has.
    fn left_over(earlier: &EarlierModel, model: &Model, path: &Path) -> Option<OldFile> {
        let mut old = OldFile::of(earlier, path)?;
        if let Some(mut today) = super::check(model, path) {
            old.excuse(&mut today);
        }
        Some(old)
    }

    fn excuse(&mut self, report: &mut Report) {
        let lines = hashed_lines(report.text());
        let diff = similar::capture_diff_slices_deadline(
            Algorithm::Myers,
            &self.lines,
            &lines,
            Some(Instant::now() + LONGEST_DIFF),
        );
        let mut new = marks(report, &lines);
        for mark in &mut self.unused {
            mark.locate(&diff, DiffOp::old_range);
        }
        for mark in &mut new {
            mark.locate(&diff, DiffOp::new_range);
        }
        for likeness in LIKENESSES {
            pair_off(&mut self.unused, &mut new, likeness);
        }
        report.diagnostics = new
            .iter()
            .map(|mark| report.diagnostics[mark.index].clone())
            .collect();
    }
}

/// Removes each pair that is alike. A diagnostic whose level has risen is new.
fn pair_off(old: &mut Vec<Mark>, new: &mut Vec<Mark>, likeness: DiagnosticKey) {
    let mut waiting = FxHashMap::<_, VecDeque<&Mark>>::default();
    for mark in old.iter() {
        if let Some(key) = likeness(mark) {
            waiting.entry((mark.code, key)).or_default().push_back(mark);
        }
    }
    let mut used = FxHashSet::default();
    new.retain(|mark| {
        let Some(alike) = likeness(mark).and_then(|key| waiting.get_mut(&(mark.code, key))) else {
            return true;
        };
        let partner = alike
            .iter()
            .position(|old| old.level >= mark.level)
            .and_then(|at| alike.remove(at));
        used.extend(partner.map(|old| old.index));
        partner.is_none()
    });
    old.retain(|mark| !used.contains(&mark.index));
}

fn marks(report: &Report, lines: &[u64]) -> Vec<Mark> {
    let text = report.text();
    let line_index = LineIndex::new(text);
    let (first_line, _) = line_index.locate(trimmed(text, 0..text.len()).start);
    let settings = report
        .source
        .as_ref()
        .filter(|_| paths::name(&report.path).ends_with(".json"));
    let json = settings.and_then(|source| source.settings().root.as_ref());
    let mark = |(index, diagnostic): (usize, &Diagnostic)| {
        let (line, _) = line_index.locate(diagnostic.span.start);
        let (way, subject) = json.map(|root| json_place(root, &diagnostic.span)).unzip();
        Mark {
            index,
            code: diagnostic.code,
            level: diagnostic.level,
            old_line: None,
            line,
            place: 0,
            fixed_place: way.or((line == first_line).then_some(0)),
            line_text: lines.get(line).copied().unwrap_or_default(),
            marked_text: hash_of_words(
                text.get(subject.unwrap_or_else(|| marked(text, diagnostic)))
                    .unwrap_or_default(),
            ),
            message: hash_of_words(&without_figures(&diagnostic.message)),
        }
    };
    report.diagnostics.iter().enumerate().map(mark).collect()
}

/// The markers of all conflicts read alike, so there the next line counts too.
fn marked(text: &str, diagnostic: &Diagnostic) -> Span {
    let Span { start, end } = diagnostic.span;
    if diagnostic.code != conflict_marker::CHECK.code {
        return start..end;
    }
    start..lines::line_at(text, lines::next_line(text, end)).end
}

/// A hash of the way to the innermost value at a span, and the object that it belongs to. Many hooks start alike.
fn json_place(root: &Json, span: &Span) -> (u64, Span) {
    let mut way = Vec::new();
    let mut subject = span.clone();
    let mut json = root;
    loop {
        let items = json
            .items()
            .iter()
            .enumerate()
            .map(|(index, item)| (index.to_string(), item.span.start, item));
        let members = json
            .members()
            .iter()
            .map(|it| (it.name.clone(), it.name_span.start, &it.value));
        let Some((step, _, inner)) = items
            .chain(members)
            .find(|(_, start, it)| (*start..it.span.end).contains(&span.start))
        else {
            return (FxBuildHasher.hash_one(way), subject);
        };
        if json.has_type(JsonType::Array) && inner.has_type(JsonType::Object) {
            subject = inner.span.clone();
        }
        way.push(step);
        json = inner;
    }
}

impl Mark {
    /// `side` gives the lines that a step of the diff has in this mark's version.
    fn locate(&mut self, diff: &[DiffOp], side: fn(&DiffOp) -> Range<usize>) {
        let Some(step) = diff.get(diff.partition_point(|step| side(step).end <= self.line)) else {
            return;
        };
        let start = step.old_range().start;
        self.old_line =
            matches!(step, DiffOp::Equal { .. }).then(|| start + self.line - side(step).start);
        self.place = self
            .fixed_place
            .unwrap_or(1 + self.old_line.unwrap_or(start) as u64);
    }
}

fn hashed_lines(text: &str) -> Vec<u64> {
    lines::spans(text, 0..text.len())
        .map(|line| hash_of_words(&text[line]))
        .collect()
}

/// The kind and the amount of white space do not count, so neither do line ends.
fn hash_of_words(text: &str) -> u64 {
    FxBuildHasher.hash_one(
        text.trim_start_matches(crate::text::BOM)
            .split_whitespace()
            .collect::<Vec<_>>(),
    )
}

/// Counts and line numbers change with any edit. A digit in a code span is part of a name, and stays.
fn without_figures(message: &str) -> String {
    let plain = |(number, part): (usize, &str)| {
        if number % 2 == 0 {
            part.replace(|c: char| c.is_ascii_digit(), "")
        } else {
            part.to_owned()
        }
    };
    message.split('`').enumerate().map(plain).collect()
}
