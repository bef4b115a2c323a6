//! The one test for rot: a claim was true at a commit at which its file made it, and is false today.
//!
//! A new kind of claim is one file with a check, which implements [`Claim`] and hands its claims to [`rotted`].

use std::hash::{BuildHasher, Hash};

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::past::{self, Past, Probe};
use super::rewording::Rewording;
use crate::git::history::fate::{PathAtCommit, Removal};
use crate::git::history::versions::Version;
use crate::git::history::{History, Proof};
use crate::git::listing::TreeEntry;
use crate::model::Document;
use crate::text::Span;

pub trait Claim {
    /// What its check needs to know about one that has rotted.
    type Detail: Clone;

    fn span(&self) -> &Span;

    /// What each spelling of it has.
    fn word(&self) -> &str;

    /// Claims with the same word and the same key have the same verdict.
    fn key(&self) -> impl Hash;

    /// The file or the folder that made it true at one commit, from the root.
    fn truth_at(&self, probe: &Probe<'_>) -> Option<(String, TreeEntry)>;

    /// Whether a version that has its word makes the claim. `path` is what [`Claim::truth_at`] gave.
    fn is_made_in(&self, version: &Version, path: &str) -> bool;

    /// What has happened since. `None` if that is no fault after all.
    fn decay(&self, history: &History, seen_at: &PathAtCommit) -> Option<Decay<Self::Detail>>;
}

#[derive(Clone)]
pub struct Decay<T> {
    pub removal: Removal,
    /// What it has been called since. A line that has gained one of these tells of the change.
    pub later_names: Vec<String>,
    pub detail: T,
}

/// `find` gives the claims of the document that may be false today, in the order of the text.
pub fn rotted<C: Claim>(
    document: &Document<'_>,
    find: impl FnOnce() -> Vec<C>,
) -> Vec<(C, C::Detail)> {
    let project = document.project;
    if project.index().is_none() || !project.may_read_history() || !project.contains(&document.real)
    {
        return Vec::new();
    }
    let mut claims = find();
    // Most documents have none, and are spared the look at the folders above them.
    if claims.is_empty() || !past::describes_the_present(document) {
        return Vec::new();
    }
    claims.truncate(past::MOST_MISSING);
    let is_in_record = past::record_lookup(document);
    claims.retain(|it| !is_in_record(it.span().start));
    let Some(past) = Past::of(document, claims.iter().map(Claim::word).collect()) else {
        return Vec::new();
    };
    let mut verdicts = FxHashMap::default();
    let mut details = Vec::new();
    for claim in &claims {
        let question =
            FxBuildHasher.hash_one((std::any::type_name::<C>(), claim.word(), claim.key()));
        let verdict = verdicts.entry(question).or_insert_with(|| {
            let proof = past.prove(
                question,
                claim.word(),
                |it| claim.truth_at(it),
                |it, path| claim.is_made_in(it, path),
            )?;
            Some((claim.decay(&past.history, &proof.seen_at)?, proof))
        });
        let verdict = verdict
            .as_ref()
            .filter(|(decay, proof)| !is_told(document, &past.history, claim, proof, decay));
        details.push(verdict.map(|(decay, _)| decay.detail.clone()));
    }
    claims
        .into_iter()
        .zip(details)
        .filter_map(|(claim, detail)| Some((claim, detail?)))
        .collect()
}

/// Whether today's line was written with the change, or after it, to tell of it.
fn is_told<C: Claim>(
    document: &Document<'_>,
    history: &History,
    claim: &C,
    proof: &Proof,
    decay: &Decay<C::Detail>,
) -> bool {
    let last_true = match &decay.removal {
        Removal::Committed { parent, .. } => parent,
        Removal::Uncommitted => &history.head,
        Removal::Unknown => &proof.seen_at.commit,
    };
    let then = history
        .entry(last_true, &proof.holder)
        .and_then(|it| history.source(it));
    let old = then
        .filter(|it| it.text.contains(claim.word()))
        .unwrap_or_else(|| proof.said.clone());
    let rewording = Rewording {
        document,
        span: claim.span(),
        word: claim.word(),
        old: &old.text,
    };
    rewording.tells_of_removal(&proof.seen_at.path, &decay.later_names)
}
