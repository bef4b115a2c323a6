//! Whether and when the file at each place is offered, and who keeps a name that several want [name-*].

use std::cmp::Reverse;
use std::path::Path;
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::places::OfferPlace;
use super::prefixes::ReservedAliases;
use super::settings::{Override, SkillSettings};
use crate::files::{NodeKind, Unreadable, paths};
use crate::model::{Absence, Loader, Offer, OfferKind, Scope, Skip, When};
use crate::release::MAX_SKILL_BYTES;
use crate::syntax::Source;

impl Loader {
    /// One offer for each place, in the same order.
    pub(super) fn decide(&self, places: &[OfferPlace]) -> Vec<Offer> {
        let settings = SkillSettings::read(self);
        let mut offers: Vec<Offer> = places
            .iter()
            .map(|place| self.offer(place, &settings))
            .collect();
        skip_repeats(&mut offers);
        yield_to_aliases(&mut offers);
        settle_names(&mut offers);
        settle_prefixed_names(&mut offers);
        yield_to_built_ins(&mut offers, &settings);
        for offer in offers
            .iter_mut()
            .filter(|it| it.kind == OfferKind::Subagent && it.is_offered())
        {
            if settings.denies_subagent(&offer.name) {
                offer.outcome = Err(Absence::Denied);
            }
        }
        offers
    }

    pub(super) fn read_ahead(&self, places: &[OfferPlace]) {
        places.par_iter().for_each(|place| {
            if let Ok(source) = self.read(place) {
                source.frontmatter();
            }
        });
    }

    fn read(&self, place: &OfferPlace) -> Result<Arc<Source>, Absence> {
        match place.node.kind {
            NodeKind::File => {}
            NodeKind::Dangling => return Err(Absence::Skipped(Skip::DanglingLink)),
            NodeKind::Folder | NodeKind::Special => return Err(Absence::Skipped(Skip::NotAFile)),
        }
        match self.project.tree.read(&place.node) {
            Ok(source) if source.text.len() > MAX_SKILL_BYTES => Err(Absence::TooLarge),
            Ok(source) => Ok(source),
            Err(Unreadable::TooLarge) => Err(Absence::TooLarge),
            Err(Unreadable::Failed(kind)) => Err(Absence::Skipped(Skip::Unreadable(kind))),
        }
    }

    /// What the file would be if it were the only one.
    fn offer(&self, place: &OfferPlace, settings: &SkillSettings<'_>) -> Offer {
        let source = self.read(place);
        let mut offer = Offer {
            kind: place.kind,
            path: place.path.clone(),
            real: place.node.real.clone(),
            scope: place.scope,
            claude_folder: place.claude_folder.clone(),
            name: place.name.clone(),
            plugin: place.plugin.clone(),
            alias: None,
            origin: self
                .origin(paths::parent(&place.claude_folder))
                .filter(|_| place.plugin.is_none()),
            has_prefix: false,
            source: source.clone().ok(),
            is_manual: false,
            outcome: source.map(|source| self.when(place, &source)),
        };
        offer.alias = alias(&offer);
        let absence = if place.plugin.is_some() {
            offer.name = name_in_plugin(&offer);
            offer.is_manual = offer.kind != OfferKind::Subagent
                && (offer.is_manual_by_key() || offer.is_undescribed());
            None
        } else if place.kind == OfferKind::Subagent {
            offer.name = offer
                .value("name")
                .and_then(|it| it.as_text())
                .unwrap_or_default()
                .to_owned();
            subagent_fault(&offer)
        } else {
            let setting = settings.override_of(&offer.name);

            offer.is_manual = offer.is_manual_by_key() || setting == Override::Manual;
            if setting == Override::Off {
                Some(Absence::TurnedOff)
            } else {
                None
            }
        };
        if offer.is_offered()
            && let Some(absence) = place.barred.clone().or(absence)
        {
            offer.outcome = Err(absence);
        }
        offer
    }

    /// A skill's `paths` are matched from the working directory, and in a subfolder or a plugin do nothing
    /// [key-paths, plugin-names].
    fn when(&self, place: &OfferPlace, source: &Source) -> When {
        if let Some(plugin) = &place.plugin {
            return if plugin.is_enabled {
                When::Launch
            } else {
                When::Installed
            };
        }
        match (
            &place.folder,
            source.frontmatter().and_then(|it| it.scope()),
        ) {
            (Some(folder), _) => When::Nested(folder.clone()),
            (None, Some(scope)) if place.kind == OfferKind::Skill => {
                When::matching(self.cwd.clone(), scope)
            }
            _ => When::Launch,
        }
    }
}

/// In a plugin, a command has one too [name-key, plugin-names].
fn alias(offer: &Offer) -> Option<String> {
    let has_alias = offer.kind == OfferKind::Skill
        || (offer.kind == OfferKind::Command && offer.plugin.is_some());
    let prefix = offer.plugin_prefix();
    let written = offer
        .value("name")?
        .as_scalar()
        .filter(|it| has_alias && !it.is_empty())?;
    let folders = offer
        .name
        .rfind(':')
        .filter(|_| offer.plugin.is_some())
        .map_or("", |colon| &offer.name[..=colon]);
    Some(format!(
        "{folders}{}",
        written.strip_prefix(&prefix).unwrap_or(written)
    ))
    .filter(|alias| *alias != offer.name)
}

/// A subagent's `name` replaces that of its file, and keeps the folders before it.
fn name_in_plugin(offer: &Offer) -> String {
    let written = offer
        .value("name")
        .and_then(|it| it.as_scalar())
        .filter(|it| !it.is_empty());
    match (offer.name.rsplit_once(':'), written) {
        (Some((folders, _)), Some(name)) if offer.kind == OfferKind::Subagent => {
            format!("{folders}:{name}")
        }
        _ => offer.name.clone(),
    }
}

/// [subagent-dropped]
fn subagent_fault(offer: &Offer) -> Option<Absence> {
    if offer.name.is_empty() {
        return Some(Absence::NoName);
    }
    if offer.name.starts_with('-') || offer.name.contains(':') {
        return Some(Absence::RefusedName);
    }
    if offer
        .value("description")
        .and_then(|it| it.as_text())
        .is_none_or(str::is_empty)
    {
        return Some(Absence::NoDescription);
    }
    None
}

/// A file counts once at launch, by the first name that reaches it [place-links].
fn skip_repeats(offers: &mut [Offer]) {
    let mut seen = FxHashSet::default();
    let mut at_launch: Vec<&mut Offer> = offers
        .iter_mut()
        .filter(|offer| competes(offer) && offer.plugin.is_none())
        .collect();
    at_launch.sort_by_key(|offer| offer.kind != OfferKind::Skill);
    for offer in at_launch {
        if !seen.insert((offer.kind == OfferKind::Subagent, offer.real.clone())) {
            offer.outcome = Err(Absence::Skipped(Skip::Repeat));
        }
    }
    // A read finds the skills of an added subfolder again.
    let added = offers
        .iter()
        .filter(|offer| offer.is_guest() && offer.is_offered_at_launch());
    let added: FxHashSet<Arc<Path>> = added.map(|offer| offer.path.clone()).collect();
    for offer in offers
        .iter_mut()
        .filter(|offer| matches!(offer.outcome, Ok(When::Nested(_))))
    {
        if added.contains(&offer.path) {
            offer.outcome = Err(Absence::Skipped(Skip::Repeat));
        }
    }
}

/// A subfolder's skill takes a prefix rather than lose its name.
fn competes(offer: &Offer) -> bool {
    matches!(
        offer.outcome,
        Ok(When::Launch | When::Pattern { .. } | When::Installed)
    ) && !offer.has_prefix
}

fn settle_names(offers: &mut [Offer]) {
    let mut rivals = FxHashMap::<_, Vec<usize>>::default();
    for (id, offer) in offers
        .iter()
        .enumerate()
        .filter(|(_, offer)| competes(offer))
    {
        // Plugins that a project ships may never be installed together.
        let shipped_in = offer
            .plugin
            .as_ref()
            .filter(|it| !it.is_enabled)
            .map(Arc::as_ptr);
        rivals
            .entry((offer.kind == OfferKind::Subagent, &offer.name, shipped_in))
            .or_default()
            .push(id);
    }
    let mut losses = Vec::new();
    let mut prefixed = FxHashSet::default();
    for mut ids in rivals.into_values().filter(|ids| ids.len() > 1) {
        ids.sort_by_cached_key(|&id| precedence(offers, id));
        for (rank, &id) in ids.iter().enumerate().skip(1) {
            let offer = &offers[id];
            if offer.kind == OfferKind::Skill && offer.is_guest() && offer.is_offered_at_launch() {
                prefixed.insert(id);
                continue;
            }
            let mut stronger = ids[..rank]
                .iter()
                .filter(|other| !prefixed.contains(*other))
                .map(|&other| &offers[other]);
            if let Some(winner) = stronger.find(|winner| hides(winner, offer)) {
                losses.push((id, loss(winner, offer)));
            }
        }
    }
    for id in prefixed {
        offers[id].has_prefix = true;
    }
    for (id, absence) in losses {
        offers[id].outcome = Err(absence);
    }
}

/// A skill and a command of one folder can get the same prefix and name. Then the command is lost, and outside the
/// working directory the skill too [name-added-alias-forms].
fn settle_prefixed_names(offers: &mut [Offer]) {
    let mut firsts = FxHashMap::default();
    for id in 0..offers.len() {
        let Offer {
            has_prefix: true,
            origin: Some(origin),
            name,
            claude_folder,
            ..
        } = &offers[id]
        else {
            continue;
        };
        let first = *firsts
            .entry((claude_folder.clone(), name.clone()))
            .or_insert(id);
        let is_below = origin.is_below;
        if first == id {
            continue;
        }
        offers[id].outcome = Err(Absence::Shadowed(offers[first].path.clone()));
        if !is_below {
            offers[first].outcome = Err(Absence::Shadowed(offers[id].path.clone()));
        }
    }
}

/// The lowest keeps the name. Offers come in the order managed, user, then the project's from the nearest folder.
fn precedence(offers: &[Offer], id: usize) -> impl Ord + use<> {
    let offer = &offers[id];
    let has_paths = matches!(offer.outcome, Ok(When::Pattern { .. }));
    // Plugins come last, and their commands before their skills.
    let in_plugin = offer
        .plugin
        .as_ref()
        .map(|_| (offer.kind == OfferKind::Skill, id));
    // Among subagents and among skills with `paths`, the project's beats the user's.
    let yields_to_project =
        offer.scope == Scope::User && (offer.kind == OfferKind::Subagent || has_paths);
    let folder = offers
        .iter()
        .position(|other| other.claude_folder == offer.claude_folder);
    // Among skills with `paths`, the farthest folder wins [name-with-paths].
    let farthest = if has_paths { folder } else { None };
    // In one folder, Claude Code goes by the order of the disk. We take the last by name.
    (
        in_plugin,
        has_paths,
        offer.kind == OfferKind::Command,
        yields_to_project,
        Reverse(farthest),
        folder,
        Reverse(id),
    )
}

/// A manual skill leaves its name in the listing to the next that wants it at launch [name-contested,
/// name-manual-and-paths].
fn hides(winner: &Offer, loser: &Offer) -> bool {
    if loser.is_offered_at_launch() || loser.plugin.is_some() {
        return !winner.is_manual || loser.is_manual;
    }
    // With `paths`, one from an added folder takes a prefix instead [name-added-paths].
    loser.origin.is_none() || !winner.is_offered_at_launch()
}

/// [name-added-aliases]
fn yield_to_aliases(offers: &mut [Offer]) {
    let reserved = ReservedAliases::of(offers, &[]);
    let barred: Vec<bool> = offers
        .iter()
        .map(|offer| offer.is_offered_at_launch() && reserved.bar(offer))
        .collect();
    for (offer, is_barred) in offers.iter_mut().zip(barred) {
        offer.has_prefix = is_barred;
    }
}

/// A skill replaces a built-in one of its name, or takes the short name of a plugin's, only at launch
/// [name-manual-and-paths, plugin-name-and-paths].
fn yield_to_built_ins(offers: &mut [Offer], settings: &SkillSettings<'_>) {
    let of_plugins = offers.iter().filter(|offer| offer.is_offered_at_launch());
    let short_names: FxHashMap<String, Arc<Path>> = of_plugins
        .filter_map(|it| Some((it.short_name()?.to_owned(), it.path.clone())))
        .collect();
    for offer in offers {
        let has_paths = matches!(offer.outcome, Ok(When::Pattern { .. }));
        if !has_paths || offer.origin.is_some() {
            continue;
        }
        if settings
            .built_in_skills()
            .any(|(name, _)| name == offer.name)
        {
            offer.outcome = Err(Absence::BuiltInName);
        } else if let Some(path) = short_names.get(&offer.name) {
            offer.outcome = Err(Absence::Shadowed(path.clone()));
        }
    }
}

fn loss(winner: &Offer, loser: &Offer) -> Absence {
    let is_in_other_folder =
        winner.scope == loser.scope && winner.claude_folder != loser.claude_folder;
    if is_in_other_folder && winner.kind == loser.kind {
        Absence::Overridden(winner.path.clone())
    } else {
        Absence::Shadowed(winner.path.clone())
    }
}
