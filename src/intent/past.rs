//! What a document said before. History shows that a name was meant as a real one: it was there while the file named it.

use std::path::Path;
use std::sync::Arc;
use std::time::SystemTime;

use super::sentence::{Sentence, has_whole_path, without_paths};
use super::{records, vocabulary};
use crate::files::paths;
use crate::git::history::History;
use crate::git::history::fate::{Fate, FateKind, PathAtCommit, Removal};
use crate::git::history::versions::Version;
use crate::git::listing::TreeEntry;
use crate::git::objects::Commit;
use crate::model::{Document, DocumentKind};
use crate::syntax::Reference;
use crate::text::wording::{self, code};
use crate::text::{Span, lines};

/// Of the paths in one file that lead nowhere, and of its commands, so many are examined.
pub const MOST_MISSING: usize = 2_000;
/// Of the places where an old version has a name, so many are compared with today's.
const MOST_OLD_MENTIONS: usize = 20;
/// Of the versions that hold a name, so many of the newest are tried, as many of the oldest, and of those between.
const VERSIONS_TRIED: usize = 6;

pub struct Past {
    pub history: Arc<History>,
    versions: Vec<Version>,
    /// For each version, some commits between its first and its last.
    between: Vec<std::cell::OnceCell<Vec<Arc<Commit>>>>,
}

/// One commit at which a name is looked up.
pub struct Probe<'a> {
    pub commit: &'a Commit,
    /// Where the document was then, from the root.
    pub folder: &'a str,
    /// Whether the whole tree may be searched. That costs too much to do at each commit.
    pub is_thorough: bool,
}

impl Probe<'_> {
    /// What a reference of the document led to then, from the root.
    pub fn find(
        &self,
        document: &Document<'_>,
        history: &History,
        reference: &Reference,
    ) -> Option<(String, TreeEntry)> {
        let root = &document.project.root;
        let then = document
            .resolver()
            .at(paths::join(root, self.folder).join(paths::name(&document.real)));
        let entry = |path: &Path| history.entry(self.commit, &paths::below(root, path)?);
        let found = then.find_where(reference, |path| entry(path).is_some())?;
        Some((document.project.show(&found), entry(&found)?))
    }
}

pub struct Proof<'a> {
    pub seen_at: PathAtCommit,
    /// What the document said then.
    pub version: &'a Version,
}

impl Past {
    /// The versions of a document, as far back as they hold any of these words. `None` without history.
    pub fn of(document: &Document<'_>, words: &[&str]) -> Option<Past> {
        if words.is_empty() {
            return None;
        }
        let history = document.project.history()?;
        let path = paths::below(&document.project.root, &document.real)?;
        let versions = history.versions(document.project, &path, |it| {
            words.iter().any(|word| it.text.contains(word))
        });
        Some(Past {
            history,
            between: vec![Default::default(); versions.len()],
            versions,
        })
    }

    /// The newest commit at which `look_up` finds a name, while the document has held that name ever since.
    /// Every spelling of the name has `word` in it. `names` is the exact test, and is given the path that was found.
    pub fn prove(
        &self,
        word: &str,
        look_up: impl Fn(&Probe<'_>) -> Option<(String, TreeEntry)>,
        names: impl Fn(&Version, &str) -> bool,
    ) -> Option<Proof<'_>> {
        self.probes(word)
            .into_iter()
            .find_map(|(index, commit, is_thorough)| {
                let version = &self.versions[index];
                let (path, entry) = look_up(&Probe {
                    commit,
                    folder: version.folder(),
                    is_thorough,
                })?;
                let mut since =
                    std::iter::successors(Some(version), |it| Some(&self.versions[it.successor?]));
                if !since.all(|version| names(version, &path)) {
                    return None;
                }
                Some(Proof {
                    seen_at: PathAtCommit {
                        path,
                        entry,
                        commit: commit.clone(),
                        tips: version.tips.clone(),
                    },
                    version,
                })
            })
    }

    /// Each version's index, a commit that has it, and whether to be thorough there. The newest come first.
    fn probes(&self, word: &str) -> Vec<(usize, &Arc<Commit>, bool)> {
        let mut holding = Vec::new();
        for (index, version) in self.versions.iter().enumerate() {
            let is_unbroken = version
                .successor
                .is_none_or(|next| holding.binary_search(&next).is_ok());
            if is_unbroken && version.source.text.contains(word) {
                holding.push(index);
            }
        }
        if holding.len() > 3 * VERSIONS_TRIED {
            let between = VERSIONS_TRIED..holding.len() - VERSIONS_TRIED;
            let sample = holding[between.clone()]
                .iter()
                .step_by(between.len().div_ceil(VERSIONS_TRIED));
            holding.splice(between, sample.copied().collect::<Vec<_>>());
        }
        let mut probes = Vec::new();
        for (rank, &index) in holding.iter().enumerate() {
            let version = &self.versions[index];
            let is_outermost = rank == 0 || rank + 1 == holding.len();
            if version.last.id != version.first.id {
                probes.push((index, &version.last, false));
            }
            // What was a plan when it was written is most often made soon after.
            if is_outermost {
                let between =
                    self.between[index].get_or_init(|| self.history.commits_during(version));
                probes.extend(between.iter().rev().map(|commit| (index, commit, false)));
            }
            probes.push((index, &version.first, is_outermost));
        }
        probes
    }

    /// "`src/db.ts` moved to `src/store/db.ts` in 3f2a1c9, 4 months ago"
    pub fn tell(&self, seen_at: &PathAtCommit, fate: &Fate) -> String {
        let quote = |path: &str| {
            code(if seen_at.entry.is_folder() {
                format!("{path}/")
            } else {
                path.to_owned()
            })
        };
        let name = quote(&seen_at.path);
        let when = self.when(&fate.removal, seen_at);
        match (fate.outcome, &fate.later_paths[..]) {
            (FateKind::Moved, [today]) => format!("{name} moved to {}{when}", quote(today)),
            (FateKind::Moved, [.., today]) => {
                format!("{name} moved{when}, and is now {}", quote(today))
            }
            (FateKind::MostlyMoved, [today]) => {
                format!(
                    "{name} was split{when}, and most of it is in {}",
                    quote(today)
                )
            }
            (FateKind::Split, [folder]) => {
                format!("{name} gave way to the folder {}{when}", code(folder))
            }
            (FateKind::Deleted, []) => format!("{name} was deleted{when}"),
            (FateKind::Deleted, _) => format!("{name} moved{when}, and was later deleted"),
            _ => format!("{name} was moved or deleted{when}"),
        }
    }

    /// What follows the verb: " in 3f2a1c9, 4 months ago".
    pub fn when(&self, removal: &Removal, seen_at: &PathAtCommit) -> String {
        let commit = match removal {
            Removal::Committed { commit, .. } => commit,
            Removal::Uncommitted => return " since the last commit".to_owned(),
            Removal::Unknown => return format!(" after {}", seen_at.commit.short_name()),
        };
        let now = SystemTime::UNIX_EPOCH
            .elapsed()
            .map_or(0, |it| it.as_secs());
        let age = self
            .history
            .time(commit)
            .map(|time| now.saturating_sub(time.max(0).unsigned_abs()));
        format!(
            " in {}{}",
            commit.short_name(),
            age.map_or(String::new(), |age| format!(", {}", wording::ago(age)))
        )
    }
}

impl Proof<'_> {
    /// Whether the text at `span` has been reworded since, to tell that the name went, or where to.
    pub fn is_told_as_past(
        &self,
        document: &Document<'_>,
        span: &Span,
        word: &str,
        later_paths: &[String],
    ) -> bool {
        let old = &self.version.source.text;
        let mentions = old.match_indices(word).take(MOST_OLD_MENTIONS);
        let before: Vec<String> = mentions
            .map(|(at, _)| without_emphasis(Sentence::wrapped(old, &(at..at)).whole).to_lowercase())
            .collect();
        let now = Sentence::wrapped(document.text(), span).whole;
        let is_new = |phrase: &str| {
            !before
                .iter()
                .any(|old| old.contains(&phrase.to_lowercase()))
        };
        let mut spellings = later_paths.iter().flat_map(|path| tails(path));
        let own = &self.seen_at.path;
        words_about_the_past(&without_emphasis(now))
            .into_iter()
            .any(is_new)
            || spellings
                .any(|tail| !own.contains(tail) && has_whole_path(now, tail) && is_new(tail))
    }
}

/// Whether the names in a document are claims about this repository, as it is today.
pub fn describes_the_present(document: &Document<'_>) -> bool {
    let project = document.project;
    let real = &document.real;
    let Some(path) = paths::below(&project.root, real) else {
        return false;
    };
    let is_instruction = matches!(
        document.kind,
        DocumentKind::Instructions | DocumentKind::ImportedProse
    );
    (document.prose().is_some() || !is_instruction)
        && document.kind != DocumentKind::ImportedCode
        && !records::is_record(&path)
        && !project.is_sample(real)
        && !project.is_in_submodule(real)
}

/// Whether a place is in a ticked task or in a section that is a changelog.
pub fn is_in_record(document: &Document<'_>, offset: usize) -> bool {
    let text = document.text();
    let mut changelogs = document
        .markdown()
        .into_iter()
        .flat_map(|it| records::changelog_sections(text, it));
    records::is_ticked_task(&text[lines::line_at(text, offset)])
        || changelogs.any(|it| it.contains(&offset))
}

fn without_emphasis(text: &str) -> String {
    text.replace('*', "")
}

fn words_about_the_past(text: &str) -> Vec<&'static str> {
    let prose = without_paths(text);
    let found = vocabulary::REMOVAL
        .found_in(&prose)
        .chain(vocabulary::OF_THE_PAST.found_in(text));
    found.map(|phrase| phrase.trim_end_matches('*')).collect()
}

/// `a/b/c.ts`, `b/c.ts` and `c.ts`. The last name of a folder alone could be any word.
fn tails(path: &str) -> impl Iterator<Item = &str> {
    let starts = std::iter::once(0).chain(path.match_indices('/').map(|(slash, _)| slash + 1));
    starts
        .map(|start| &path[start..])
        .filter(|tail| tail.len() == path.len() || tail.contains(['/', '.']))
}
