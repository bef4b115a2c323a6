//! Whether the effect on what loads is the declared one.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::{Objection, Proposal, Trial};
use crate::checks::Goal;
use crate::files::Change;
use crate::model::effect::FileEffect;
use crate::model::{Absence, Document, EntryPoint, Model, Offer, Skip, When};
use crate::syntax::frontmatter::paths::split_at_commas;

type PathSet = FxHashSet<Arc<Path>>;

/// What the goals of a batch allow, by real path.
#[derive(Default)]
struct Allowed {
    new_text: PathSet,
    new_timing: PathSet,
    /// These may load for more files than before, and for no fewer.
    wider: PathSet,
    stop: PathSet,
    /// The files that extracted text imports, each with when that text will load.
    carried: Vec<(Arc<Path>, When)>,
}

pub(super) fn objections(trial: &Trial<'_>) -> Vec<Objection> {
    let mut objections: Vec<Objection> = trial
        .proposals
        .iter()
        .filter_map(|it| missed_goal(trial.after, it))
        .collect();
    let mut allowed = Allowed::default();
    for proposal in trial.proposals {
        allowed.add(trial, proposal);
    }
    if trial.is_move() {
        allowed
            .new_timing
            .extend(super::patterns::respelled_rules(trial));
    }
    if trial
        .proposals
        .iter()
        .any(|it| matches!(it.fix.goal, Goal::Extracts { .. }))
    {
        let waiting = awaiting_approval(trial.before);
        let new = awaiting_approval(trial.after)
            .into_iter()
            .filter(|real| !waiting.contains(real));
        objections.extend(
            new.map(|real| Objection::new(&real, "would start to load for a user who approves it")),
        );
    }
    for (real, effect) in trial.effect.changed() {
        objections.extend(
            allowed
                .problem(trial, real, effect)
                .map(|problem| Objection::new(real, problem)),
        );
    }
    objections
}

fn awaiting_approval(model: &Model) -> PathSet {
    let visits = model
        .visits
        .iter()
        .filter(|visit| matches!(visit.outcome, Err(Skip::NeedsApproval)));
    visits.map(|visit| visit.real.clone()).collect()
}

fn missed_goal(after: &Model, proposal: &Proposal<'_>) -> Option<Objection> {
    match &proposal.fix.goal {
        Goal::Loads(file) if after.loading(file).is_none() => {
            Some(Objection::new(file, "would not load"))
        }
        Goal::LoadsAll(files) | Goal::Uncovers(files) => files
            .iter()
            .find(|file| after.loading(file).is_none())
            .map(|file| Objection::new(file, "would not load")),
        Goal::Extracts { to, when } => match after.deliveries(to).first() {
            None => Some(Objection::new(to, "would not load")),
            Some(actual) if actual.when != *when => {
                Some(Objection::new(to, "would load for other files"))
            }
            Some(_) => None,
        },
        Goal::Offers(file)
            if after
                .offer_of(file)
                .is_none_or(|offer| matches!(offer.outcome, Err(Absence::Shadowed(_)))) =>
        {
            Some(Objection::new(file, "would not be offered"))
        }
        Goal::Scopes(patterns) if !is_scoped_by(after, proposal.holder, patterns) => Some(
            Objection::new(proposal.holder, "would not have these `paths`"),
        ),
        _ => None,
    }
}

fn is_scoped_by(model: &Model, rule: &Path, patterns: &str) -> bool {
    let Some(document) = Document::open(model, rule) else {
        return false;
    };
    let Some((paths, _)) = document.paths() else {
        return false;
    };
    let mut wanted = split_at_commas(patterns)
        .into_iter()
        .map(|piece| patterns[piece].trim());
    paths.is_scope()
        && wanted.all(|it| it.is_empty() || paths.patterns.iter().any(|pattern| pattern.text == it))
}

impl Allowed {
    fn add(&mut self, trial: &Trial<'_>, proposal: &Proposal<'_>) {
        let before = trial.before;
        let after = trial.after;
        if proposal.fix.goal != Goal::Same {
            let changed = proposal.fix.changes.iter().flat_map(Change::paths);
            self.new_text
                .extend(changed.map(|file| Arc::from(trial.moves.place_of(file))));
        }
        match &proposal.fix.goal {
            Goal::Same | Goal::Keeps => {}
            // A file that held nothing but the import is empty now.
            Goal::Forgets(_)
                if after
                    .visits_of(proposal.holder)
                    .any(|it| it.is_skipped(&Skip::Empty)) =>
            {
                self.stop.insert(proposal.holder.into());
            }
            Goal::Forgets(_) => {}
            Goal::Loads(_) | Goal::LoadsAll(_) | Goal::Uncovers(_) => self
                .wider
                .extend(with_imports(after, named_files(proposal))),
            Goal::Offers(file) => self.new_timing.extend([Arc::from(file.as_path())]),
            Goal::Scopes(_) => self
                .new_timing
                .extend(with_imports(after, [proposal.holder])),
            Goal::Drops(file) => {
                self.stop.extend(with_imports(before, [file.as_path()]));
                // A file that held nothing but the import is empty now.
                self.stop.insert(proposal.holder.into());
            }
            Goal::AppliesSettings => {
                let is_off = |skip: &Skip| matches!(skip, Skip::Excluded | Skip::TurnedOff);
                let turned_off = after
                    .visits
                    .iter()
                    .filter(|visit| visit.outcome.as_ref().is_err_and(is_off));
                self.stop
                    .extend(with_imports(before, turned_off.map(|visit| &*visit.real)));
                let memory = before
                    .visits
                    .iter()
                    .chain(&after.visits)
                    .filter(|visit| visit.entry == EntryPoint::Memory);
                self.stop.extend(memory.map(|visit| visit.real.clone()));
                // `skillOverrides` can turn any skill off, and so free its name for another.
                let unedited = trial
                    .effect
                    .changed()
                    .filter(|(real, it)| it.is_of_offer() && !trial.touched.contains(real));
                self.stop.extend(unedited.map(|(real, _)| real.into()));
            }
            // What a move allows does not depend on the proposal, so it is added once for all.
            Goal::Moves => {}
            Goal::Extracts { to, .. } => {
                self.new_timing.insert(to.as_path().into());
                let Some(when) = after.loading(to).map(When::of) else {
                    return;
                };
                self.carried.extend(
                    with_imports(after, [to.as_path()])
                        .into_iter()
                        .map(|file| (file, when.clone())),
                );
            }
        }
    }

    fn problem(&self, trial: &Trial<'_>, real: &Path, effect: &FileEffect<'_>) -> Option<String> {
        let verb = if effect.is_of_offer() {
            "be offered"
        } else {
            "load"
        };
        if self.stop.contains(real) {
            return None;
        }
        if effect.after.is_empty() {
            return Some(format!("would no longer {verb}"));
        }
        // An offer's place gives it its name and its time, so whoever moves it means to change those.
        let is_new_place = |path: &Path| trial.moves.origin_of(path).as_deref() != Some(path);
        let is_moved = |offer: &Offer| {
            is_new_place(real) || is_new_place(&offer.named_place(&trial.after.project().tree))
        };
        let is_declared =
            self.new_timing.contains(real) || effect.after[0].offer().is_some_and(is_moved);
        let is_widened = self.wider.contains(real) && only_widens(effect);
        if effect.changes_when()
            && !is_declared
            && !is_widened
            && !self.follows_its_text(real, effect)
        {
            let is_new = effect.before.is_empty();
            return Some(if is_new {
                format!("would start to {verb}")
            } else {
                format!("would {verb} for other files")
            });
        }
        if effect.changes_name() && !is_declared && !is_widened {
            return Some("would be offered under another name".to_owned());
        }
        let is_edited = effect.changes_text(|_| true) && !effect.before.is_empty();
        (is_edited && !is_widened && !self.new_text.contains(real))
            .then(|| "would give Claude other text".to_owned())
    }

    /// An import may come to load for fewer files, with the text that holds it, and never for more.
    fn follows_its_text(&self, real: &Path, effect: &FileEffect) -> bool {
        let loaded_so = |when: &When| effect.before.iter().any(|loading| loading.when == *when);
        let is_carried = |when: &When| {
            self.carried
                .iter()
                .any(|(file, with)| **file == *real && with == when)
        };
        let is_imported = self.carried.iter().any(|(file, _)| **file == *real);
        let is_narrower = |when: &When| {
            effect
                .before
                .iter()
                .any(|loading| covers(&loading.when, when))
        };
        let follows = |when: &When| loaded_so(when) || (is_carried(when) && is_narrower(when));
        is_imported && effect.after.iter().all(|loading| follows(&loading.when))
    }
}

fn only_widens(effect: &FileEffect) -> bool {
    effect
        .before
        .iter()
        .all(|old| effect.after.iter().any(|new| covers(&new.when, &old.when)))
}

fn covers(wide: &When, narrow: &When) -> bool {
    match (wide, narrow) {
        (When::Launch, _) => true,
        (When::Nested(folder), When::Nested(inner) | When::Pattern { base: inner, .. }) => {
            inner.starts_with(folder)
        }
        _ => wide == narrow,
    }
}

/// The file that the goal names, and those that the edit creates.
pub(super) fn named_files<'a>(proposal: &Proposal<'a>) -> Vec<&'a Path> {
    let mut files = Vec::new();
    if let Goal::Loads(file) | Goal::Drops(file) | Goal::Extracts { to: file, .. } =
        &proposal.fix.goal
    {
        files.push(file.as_path());
    }
    if let Goal::LoadsAll(all) | Goal::Uncovers(all) = &proposal.fix.goal {
        files.extend(all.iter().map(PathBuf::as_path));
    }
    for change in &proposal.fix.changes {
        if let Change::Create(file, _) | Change::Rename(_, file) = change {
            files.push(file);
        }
    }
    files
}

/// These files, and all that their imports lead to.
pub(super) fn with_imports<'a>(
    model: &Model,
    files: impl IntoIterator<Item = &'a Path>,
) -> PathSet {
    let mut pending: Vec<Arc<Path>> = files.into_iter().map(Arc::from).collect();
    let mut found: PathSet = pending.iter().cloned().collect();
    while let Some(file) = pending.pop() {
        if !model.may_show(&file, &file) {
            continue;
        }
        let Some(source) = model.project().tree.source(&file) else {
            continue;
        };
        for target in model.loader.targets(&file, &source) {
            if let Some(node) = target.file()
                && found.insert(node.real.clone())
            {
                pending.push(node.real.clone());
            }
        }
    }
    found
}
