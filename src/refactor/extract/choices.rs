//! The places that are offered for a section. Editors ask on every heading, so this takes no proof.

use std::cmp::Reverse;
use std::path::Path;

use super::cost::{files_in, launch_tokens, notes};
use super::scope::{self, ExtractScope};
use super::section::Section;
use super::{ChoiceKind, ExtractChoice, destinations, names, obstacles};
use crate::files::paths;
use crate::glob::Matcher;
use crate::model::{Visit, When};
use crate::release::CLAUDE_MD;

/// Nobody reads a longer menu.
const MOST_EXISTING_RULES: usize = 8;

/// For a heading or a selection. No scope comes first, since nobody has asked for it.
pub fn for_section(section: &Section<'_>) -> Vec<ExtractChoice> {
    let Ok(visit) = obstacles::of_section(section) else {
        return Vec::new();
    };
    let same_scope = if visit.loads_at_launch() {
        Vec::from_iter(unscoped_rule(section))
    } else {
        rules_of_same_scope(section, visit)
    };
    let can_take = |choice: &ExtractChoice| obstacles::of_choice(section, choice).is_ok();
    let mut choices = Vec::from_iter(same_scope.into_iter().find(can_take));
    choices.extend(skill(section, visit).filter(can_take));
    if !choices.is_empty() {
        choices.extend(
            existing_rules(section, visit)
                .filter(can_take)
                .take(MOST_EXISTING_RULES),
        );
        choices.extend(for_common_folder(section));
    }
    choices
}

/// For the folder that holds all the paths which a section of the launch names.
pub fn for_common_folder(section: &Section<'_>) -> Vec<ExtractChoice> {
    if !section.document.visit.is_some_and(Visit::loads_at_launch) {
        return Vec::new();
    }
    scope::common_folder(section)
        .map(|folder| for_place(section, &folder))
        .unwrap_or_default()
}

pub fn for_place(section: &Section<'_>, place: &ExtractScope) -> Vec<ExtractChoice> {
    if obstacles::of_section(section).is_err() {
        return Vec::new();
    }
    let all = [
        scoped_rule(section, place),
        folders_own_file(section, place),
    ];
    all.into_iter()
        .flatten()
        .filter(|choice| obstacles::of_choice(section, choice).is_ok())
        .collect()
}

/// Whether it is worth asking a person for patterns.
pub fn takes_typed_patterns(section: &Section<'_>) -> bool {
    obstacles::of_section(section).is_ok() && obstacles::of_scoped_rule(section).is_ok()
}

fn scoped_rule(section: &Section<'_>, place: &ExtractScope) -> Option<ExtractChoice> {
    let project = section.document.project;
    obstacles::of_scoped_rule(section).ok()?;
    let patterns = vec![place.pattern(project)?];
    let rule = destinations::rule(section, &project.root, patterns, launch_tokens(section))?;
    let is_known_to_match = rule
        .files
        .map_or(matches!(place, ExtractScope::Folder(_)), |files| files > 0);
    is_known_to_match.then_some(rule)
}

fn folders_own_file(section: &Section<'_>, place: &ExtractScope) -> Option<ExtractChoice> {
    let ExtractScope::Folder(folder) = place else {
        return None;
    };
    let choice = destinations::end_of(section, &folder.join(CLAUDE_MD)).ok()?;
    (choice.when == When::Nested(folder.as_path().into())).then_some(choice)
}

/// The project's scoped rules. Those come first that match most of the paths which the section names.
fn existing_rules<'a>(
    section: &'a Section<'a>,
    own: &Visit,
) -> impl Iterator<Item = ExtractChoice> + use<'a> {
    let is_rule =
        |it: &&Visit| own.loads_at_launch() && it.loads() && it.is_of_project() && it.via.is_none();
    let mut rules: Vec<&Visit> = section
        .document
        .model
        .scoped()
        .iter()
        .filter(is_rule)
        .collect();
    let named = scope::named_paths(section);
    rules.sort_by_cached_key(|rule| {
        let (base, scope) = rule.base.as_ref().zip(rule.paths())?;
        let matcher = Matcher::of(scope);
        let matches = |path: &Path| paths::below(base, path).is_some_and(|it| matcher.matches(&it));
        Some(Reverse(named.iter().filter(|path| matches(path)).count()))
    });
    rules
        .into_iter()
        .filter_map(|rule| destinations::end_of(section, &rule.real).ok())
}

fn skill(section: &Section<'_>, visit: &Visit) -> Option<ExtractChoice> {
    // The author has said for which files the text of a scoped rule holds, and a skill would wait to be asked.
    if visit.is_scoped() {
        return None;
    }
    let name = names::candidates(section)
        .find(|it| destinations::is_free_for_skill(section, visit, it))?;
    destinations::skill(section, visit, &name, &names::description(section)).ok()
}

fn unscoped_rule(section: &Section<'_>) -> Option<ExtractChoice> {
    let to = names::free_rule(section, &section.document.project.root)?;
    let effect = format!(
        "{}, which always loads ({})",
        section.document.name(&to),
        notes(section, None, 0)
    );
    Some(ExtractChoice::plain(
        ChoiceKind::Rule,
        to,
        When::Launch,
        effect,
    ))
}

/// A file that loads only for some files hands its scope on. The best comes first.
fn rules_of_same_scope(section: &Section<'_>, visit: &Visit) -> Vec<ExtractChoice> {
    let document = section.document;
    let project = section.document.project;
    // One rule cannot stand for a file that loads in several ways.
    let mut loadings = document
        .model
        .all_visits_of(&document.real)
        .filter(|it| it.loads());
    if loadings.any(|other| When::of(other) != When::of(visit)) {
        return Vec::new();
    }
    if let (Some(base), Some(scope)) = (&visit.base, visit.paths()) {
        let patterns = scope
            .patterns
            .iter()
            .map(|pattern| pattern.text.clone())
            .collect();
        return Vec::from_iter(destinations::rule(section, base, patterns, 0));
    }
    let Some(folder) = &visit.folder else {
        return Vec::new();
    };
    let mut choices = Vec::new();
    // What a rule at the root imports loads always, but not so in the folder's own rules.
    if document.base().is_none()
        && !section.has_imports()
        && let Some(pattern) = ExtractScope::Folder(folder.to_path_buf()).pattern(project)
    {
        choices.extend(destinations::rule(section, &project.root, vec![pattern], 0));
    }
    if let Some(to) = names::free_rule(section, folder) {
        let files = files_in(project, folder);
        let effect = format!("{} ({})", document.name(&to), notes(section, files, 0));
        choices.push(ExtractChoice {
            files,
            ..ExtractChoice::plain(ChoiceKind::Rule, to, When::Nested(folder.clone()), effect)
        });
    }
    choices
}
