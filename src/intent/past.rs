//! What a document said before. History shows that a name was meant as a real one: it was there while the file named it.

use rustc_hash::FxBuildHasher;

use std::cell::{OnceCell, RefCell};
use std::hash::{BuildHasher, Hash};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::installed;
use super::records;
use crate::files::paths;
use crate::git::history::History;
use crate::git::history::Proof;
use crate::git::history::fate::PathAtCommit;
use crate::git::history::versions::Version;
use crate::git::listing::TreeEntry;
use crate::git::objects::Commit;
use crate::model::{Document, DocumentKind};
use crate::syntax::Reference;
use crate::syntax::Source;
use crate::text::lines;

/// Of the paths in one file that lead nowhere, and of its commands, so many are examined.
pub const MOST_MISSING: usize = 2_000;
/// Of the versions that hold a name, so many of the newest are tried, as many of the oldest, and of those between.
const VERSIONS_TRIED: usize = 6;

pub struct Past<'a> {
    document: &'a Document<'a>,
    pub history: Arc<History>,
    /// The document's, from the root.
    path: String,
    words: Vec<&'a str>,
    versions: OnceCell<Vec<SampledVersion>>,
}

/// With some commits between its first and its last.
type SampledVersion = (Version, OnceCell<Vec<Arc<Commit>>>);

/// One commit at which a name is looked up.
pub struct Probe<'a> {
    pub history: &'a History,
    pub commit: &'a Commit,
    /// Where the document was then, from the root.
    pub folder: &'a str,
    /// Whether the whole tree may be searched. That costs too much to do at each commit.
    pub is_thorough: bool,
    /// The document came to have the name here.
    pub is_origin: bool,
}

/// Looks a reference up at one commit after another.
pub struct PastLookup<'a> {
    document: &'a Document<'a>,
    reference: &'a Reference,
    /// The folder that the document was last taken to be in, and what the reference may mean from there.
    readings: RefCell<Option<(String, Vec<String>)>>,
}

impl<'a> PastLookup<'a> {
    pub fn new(document: &'a Document<'a>, reference: &'a Reference) -> PastLookup<'a> {
        PastLookup {
            document,
            reference,
            readings: RefCell::default(),
        }
    }

    /// What it led to then, from the root.
    pub fn find(&self, probe: &Probe<'_>) -> Option<(String, TreeEntry)> {
        let document = self.document;
        let root = &document.project.root;
        let then = || {
            document
                .resolver()
                .at(paths::join(root, probe.folder).join(paths::name(&document.real)))
        };
        let mut readings = self.readings.borrow_mut();
        readings.take_if(|(folder, _)| folder != probe.folder);
        let (_, readings) = readings.get_or_insert_with(|| {
            let from_root = |path: PathBuf| Some(paths::below(root, &path)?.into_owned());
            (
                probe.folder.to_owned(),
                then()
                    .readings(self.reference)
                    .filter_map(from_root)
                    .collect(),
            )
        });
        readings
            .iter()
            .find_map(|it| probe.history.entry(probe.commit, it))?;
        let entry = |path: &Path| {
            probe
                .history
                .entry(probe.commit, &paths::below(root, path)?)
        };
        let found = then().find_where(self.reference, |path| entry(path).is_some())?;
        Some((document.project.show(&found), entry(&found)?))
    }
}

impl<'a> Past<'a> {
    /// The versions of a document, as far back as they hold any of these words. `None` without history.
    pub fn of(document: &'a Document<'a>, words: Vec<&'a str>) -> Option<Past<'a>> {
        if words.is_empty() {
            return None;
        }
        Some(Past {
            document,
            history: document.project.history()?,
            path: paths::below(&document.project.root, &document.real)?.into_owned(),
            words,
            versions: OnceCell::new(),
        })
    }

    fn versions(&self) -> &[SampledVersion] {
        self.versions.get_or_init(|| {
            let holds_any = |it: &Source| self.words.iter().any(|word| holds(it, word));
            let versions = self
                .history
                .versions(self.document.project, &self.path, holds_any);
            versions
                .into_iter()
                .map(|it| (it, OnceCell::new()))
                .collect()
        })
    }

    /// The newest commit at which `look_up` finds a name, while the document has held that name ever since.
    /// Every spelling of the name has `word` in it. `names` is the exact test, and is given the path that was found.
    /// The answer is kept under `question` for as long as HEAD stays.
    pub fn prove(
        &self,
        question: impl Hash,
        word: &str,
        look_up: impl Fn(&Probe<'_>) -> Option<(String, TreeEntry)>,
        names: impl Fn(&Version, &str) -> bool,
    ) -> Option<Proof> {
        let history = &self.history;
        let Some(committed) = history.entry(&history.head, &self.path) else {
            return self.search(word, look_up, names);
        };
        if !holds(&*history.source(committed)?, word) {
            return None;
        }
        let key = FxBuildHasher.hash_one((&self.path, word, question));
        if let Some(known) = history.proofs.get(&key) {
            return known.clone();
        }
        let proof = self.search(word, look_up, names);
        history.proofs.insert(key, proof.clone());
        proof
    }

    fn search(
        &self,
        word: &str,
        look_up: impl Fn(&Probe<'_>) -> Option<(String, TreeEntry)>,
        names: impl Fn(&Version, &str) -> bool,
    ) -> Option<Proof> {
        let versions = self.versions();
        self.probes(word)
            .into_iter()
            .find_map(|(version, commit, probe)| {
                let (path, entry) = look_up(&probe)?;
                let mut since =
                    std::iter::successors(Some(version), |it| Some(&versions[it.successor?].0));
                since.all(|version| names(version, &path)).then(|| Proof {
                    seen_at: PathAtCommit {
                        path,
                        entry,
                        commit: commit.clone(),
                        tips: version.tips.clone(),
                    },
                    holder: version.path.clone(),
                    said: version.source.clone(),
                })
            })
    }

    /// The newest come first.
    fn probes(&self, word: &str) -> Vec<(&Version, &Arc<Commit>, Probe<'_>)> {
        let versions = self.versions();
        let mut holding = Vec::new();
        for (index, (version, _)) in versions.iter().enumerate() {
            let is_unbroken = version
                .successor
                .is_none_or(|next| holding.binary_search(&next).is_ok());
            if is_unbroken && holds(&version.source, word) {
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
            let (version, between) = &versions[index];
            let is_oldest = rank + 1 == holding.len();
            let is_outermost = rank == 0 || is_oldest;
            let mut commits =
                Vec::from_iter((version.last.id != version.first.id).then_some(&version.last));
            // What was a plan when it was written is most often made soon after.
            if is_outermost {
                commits.extend(
                    between
                        .get_or_init(|| self.history.commits_during(version))
                        .iter()
                        .rev(),
                );
            }
            for commit in commits.into_iter().chain([&version.first]) {
                let is_first = commit.id == version.first.id;
                let probe = Probe {
                    history: &self.history,
                    commit,
                    folder: version.folder(),
                    is_thorough: is_first && is_outermost,
                    is_origin: is_first && is_oldest,
                };
                probes.push((version, commit, probe));
            }
        }
        probes
    }
}

/// `str::contains`, some times faster: each word is looked for in each version.
fn holds(source: &Source, word: &str) -> bool {
    memchr::memmem::find(source.text.as_bytes(), word.as_bytes()).is_some()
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
        && !installed::is_installed(document)
}

/// Tells whether an offset is in a ticked task or in a section that is a changelog.
pub fn record_lookup(document: &Document<'_>) -> impl Fn(usize) -> bool {
    let text = document.text();
    let changelogs: Vec<_> = document
        .markdown()
        .into_iter()
        .flat_map(|it| records::changelog_sections(text, it))
        .collect();
    move |offset| {
        records::is_ticked_task(&text[lines::line_at(text, offset)])
            || changelogs.iter().any(|it| it.contains(&offset))
    }
}
