//! Where a section can go. Editors ask on every heading, so this takes no proof, and leaves out what it can tell
//! that the proof would refuse.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;

use super::scope::{self, ExtractScope};
use super::section::Section;
use super::{ChoiceKind, ExtractChoice};
use crate::files::{change, paths};
use crate::model::{PatternSearch, Scope, Skip, Visit, When};
use crate::project::Project;
use crate::refactor::rewrite;
use crate::release::{AGENTS_MD, BUILT_IN_SKILLS, CLAUDE_MD, DOT_CLAUDE, RULES, SKILL_MD, SKILLS};
use crate::syntax::frontmatter::paths::Pattern;
use crate::syntax::frontmatter::yaml;
use crate::syntax::markdown::{Heading, definitions, slug};
use crate::syntax::{Markdown, Size};
use crate::text::wording::{self, code, count};

const LONGEST_NAME: usize = 48;

const MOST_PATTERNS_NAMED: usize = 6;

/// For a heading or a selection. No scope comes first, since nobody has asked for it.
pub fn for_section(section: &Section<'_>) -> Vec<ExtractChoice> {
    let Some(visit) = visit_if_movable(section) else {
        return Vec::new();
    };
    let same_scope = if visit.loads_at_launch() {
        Vec::from_iter(unscoped_rule(section))
    } else {
        rules_of_same_scope(section, visit)
    };
    let same_scope = same_scope
        .into_iter()
        .find(|choice| can_take(section, choice));
    let mut choices: Vec<ExtractChoice> = same_scope
        .into_iter()
        .chain(skill(section, visit).filter(|it| can_take(section, it)))
        .collect();
    if !choices.is_empty() {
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
    if visit_if_movable(section).is_none() {
        return Vec::new();
    }
    let all = [
        scoped_rule(section, place),
        folders_own_file(section, place),
    ];
    all.into_iter()
        .flatten()
        .filter(|choice| can_take(section, choice))
        .collect()
}

fn visit_if_movable<'a>(section: &Section<'a>) -> Option<&'a Visit> {
    let document = section.document;
    let visit = document.visit?;
    // The text of a personal file must not move into one that is committed.
    let is_teams = visit.scope == Scope::Project && document.project.contains(&document.real);
    let is_part = section.size().lines > 1 && !section.is_whole_file();
    (is_teams && is_part && rewrite::is_rewritable(document) && !would_wake_import(section))
        .then_some(visit)
}

/// What the section's own text costs at launch.
fn launch_tokens(section: &Section<'_>) -> usize {
    if section.document.visit.is_some_and(Visit::loads_at_launch) {
        section.size().tokens
    } else {
        0
    }
}

/// An import that is too many hops away would start to load from any new file.
fn would_wake_import(section: &Section<'_>) -> bool {
    let is_in_section = |visit: &Visit| {
        let Some((importer, import)) = &visit.via else {
            return false;
        };
        *importer == section.document.real && section.extent().contains(&import.start)
    };
    let mut visits = section
        .imports()
        .flat_map(|file| section.document.model.visits_of(file));
    visits.any(|visit| visit.is_skipped(&Skip::TooDeep) && is_in_section(visit))
}

fn scoped_rule(section: &Section<'_>, place: &ExtractScope) -> Option<ExtractChoice> {
    let project = section.document.project;
    // What a rule at the root imports loads always.
    if section.has_imports() {
        return None;
    }
    let rule = rule_for(
        section,
        &project.root,
        vec![place.pattern(project)?],
        launch_tokens(section),
    )?;
    let is_known_to_match = rule
        .files
        .map_or(matches!(place, ExtractScope::Folder(_)), |files| files > 0);
    is_known_to_match.then_some(rule)
}

fn rule_for(
    section: &Section<'_>,
    base: &Path,
    patterns: Vec<String>,
    saved: usize,
) -> Option<ExtractChoice> {
    let parsed: Vec<Pattern> = patterns
        .iter()
        .map(|pattern| Pattern::detached(pattern))
        .collect();
    let files = PatternSearch::for_patterns(section.document.project, base, &parsed)
        .map(|search| search.count());
    let scope = wording::list(patterns.iter().map(code), MOST_PATTERNS_NAMED);
    let items = patterns
        .iter()
        .map(|pattern| format!("  - {}", yaml::quote(pattern)));
    Some(ExtractChoice {
        kind: ChoiceKind::Rule,
        to: free_rule(section, base)?,
        when: When::Pattern {
            base: base.into(),
            globs: parsed.into_iter().flat_map(|it| it.globs).collect(),
        },
        effect: format!("a rule for {scope} ({})", notes(section, files, saved)),
        frontmatter: std::iter::once("paths:".to_owned()).chain(items).collect(),
        patterns,
        files,
        saved,
    })
}

fn folders_own_file(section: &Section<'_>, place: &ExtractScope) -> Option<ExtractChoice> {
    let ExtractScope::Folder(folder) = place else {
        return None;
    };
    let project = section.document.project;
    let to = project.tree.real(&folder.join(CLAUDE_MD));
    let is_new = project.tree.node(&to).is_none();
    let would_shadow = is_new && project.tree.exists(&folder.join(AGENTS_MD));
    let loads_already = section
        .document
        .model
        .loading(&to)
        .is_some_and(Visit::loads_at_launch);
    if paths::parent(&to) != folder
        || *to == *section.document.real
        || would_shadow
        || loads_already
        || project.is_in_submodule(&to)
    {
        return None;
    }
    let files = files_in(project, folder);
    let saved = launch_tokens(section) + imported_tokens(section);
    if files == Some(0) {
        return None;
    }
    let place = if is_new { "" } else { "the end of " };
    let effect = format!(
        "{place}{} ({})",
        section.document.name(&to),
        notes(section, files, saved)
    );
    let when = When::Nested(folder.as_path().into());
    Some(ExtractChoice {
        files,
        saved,
        ..plain(ChoiceKind::Folder, to, when, effect)
    })
}

/// A subfolder's section becomes a skill of that folder.
fn skill(section: &Section<'_>, visit: &Visit) -> Option<ExtractChoice> {
    let model = section.document.model;
    let project = section.document.project;
    // The author has said for which files the text of a scoped rule holds, and a skill would wait to be asked.
    if visit.is_scoped() || section.has_imports() || has_skill_syntax(section.text()) {
        return None;
    }
    let owner = visit.folder.as_ref().unwrap_or(&project.root);
    let folder = project.tree.real(&owner.join(DOT_CLAUDE).join(SKILLS));
    let description = &description(section);
    let is_free = |name: &String| {
        let is_offered = model
            .offers()
            .iter()
            .any(|it| it.name == *name || it.alias() == Some(name.as_str()));
        let is_built_in = BUILT_IN_SKILLS
            .iter()
            .any(|(built_in, _)| *built_in == name.as_str());
        !is_offered && !is_built_in && project.tree.node(&folder.join(name)).is_none()
    };
    let name = names(section).find(is_free)?;
    // Past the budget a skill loses its description, and Claude would not know when to use it.
    let listed = format!("- {name}: {description}\n");
    if model.listing().wanted + listed.len() > model.listing().budget {
        return None;
    }
    let saved = launch_tokens(section).saturating_sub(Size::of(&listed).tokens);
    let effect = format!(
        "a skill, {} (loads on use; {})",
        code(format!("/{name}")),
        notes(section, None, saved)
    );
    let when = visit.folder.clone().map_or(When::Launch, When::Nested);
    let frontmatter = vec![format!("description: {}", yaml::quote(description))];
    Some(ExtractChoice {
        saved,
        frontmatter,
        ..plain(
            ChoiceKind::Skill,
            folder.join(name).join(SKILL_MD),
            when,
            effect,
        )
    })
}

/// The headings are all that we know of what it is for.
fn description(section: &Section<'_>) -> String {
    let title = |heading: &Heading| &section.document.text()[heading.title.clone()];
    let own = section
        .top_headings()
        .map(title)
        .collect::<Vec<_>>()
        .join("; ");
    let topic = match section.parent().filter(|parent| parent.level > 1) {
        Some(parent) => format!("{}: {own}", title(parent)),
        None => own,
    };
    // It would end the frontmatter.
    format!(
        "{}. The project's instructions; use this before such a task.",
        topic.replace("---", "—")
    )
}

/// Whether a skill would fill in or run a part of this text.
fn has_skill_syntax(text: &str) -> bool {
    let has_argument = text
        .split('$')
        .skip(1)
        .any(|rest| rest.starts_with(|c: char| c.is_ascii_digit()));
    has_argument
        || ["$ARGUMENTS", "${CLAUDE_", "!`", "```!"]
            .iter()
            .any(|syntax| text.contains(syntax))
}

fn unscoped_rule(section: &Section<'_>) -> Option<ExtractChoice> {
    let to = free_rule(section, &section.document.project.root)?;
    let effect = format!(
        "{}, which always loads ({})",
        section.document.name(&to),
        notes(section, None, 0)
    );
    Some(plain(ChoiceKind::Rule, to, When::Launch, effect))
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
        return Vec::from_iter(rule_for(section, base, patterns, 0));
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
        choices.extend(rule_for(section, &project.root, vec![pattern], 0));
    }
    if let Some(to) = free_rule(section, folder) {
        let files = files_in(project, folder);
        let effect = format!("{} ({})", document.name(&to), notes(section, files, 0));
        choices.push(ExtractChoice {
            files,
            ..plain(ChoiceKind::Rule, to, When::Nested(folder.clone()), effect)
        });
    }
    choices
}

fn plain(kind: ChoiceKind, to: PathBuf, when: When, effect: String) -> ExtractChoice {
    ExtractChoice {
        kind,
        to,
        when,
        effect,
        patterns: Vec::new(),
        files: None,
        saved: 0,
        frontmatter: Vec::new(),
    }
}

/// `41 of 1,204 files; ~1.9k fewer tokens at launch`.
fn notes(section: &Section<'_>, files: Option<usize>, saved: usize) -> String {
    let project = section.document.project;
    let share = files.and_then(|files| {
        Some(format!(
            "{} of {}",
            wording::grouped(files),
            count(files_in(project, &project.root)?, "file")
        ))
    });
    let mut notes = Vec::from_iter(share);
    notes.push(match saved {
        0 => "saves no tokens at launch".to_owned(),
        _ => wording::tokens(saved).replace(" token", " fewer token") + " at launch",
    });
    if paths::name(&section.document.real) == AGENTS_MD {
        notes.push("other agents lose it".to_owned());
    }
    notes.join("; ")
}

fn files_in(project: &Project, folder: &Path) -> Option<usize> {
    Some(PatternSearch::for_text(project, folder, "*")?.count())
}

/// Of the files that load at launch only through the section's imports.
fn imported_tokens(section: &Section<'_>) -> usize {
    let model = section.document.model;
    let holder = &section.document.real;
    let mut carried = FxHashSet::<&Path>::default();
    let mut tokens = 0;
    for visit in model.launch().iter().filter(|visit| visit.loads()) {
        let goes_along = |visit: &Visit| match &visit.via {
            Some((importer, import)) if importer == holder => {
                section.extent().contains(&import.start)
            }
            Some((importer, _)) => carried.contains(&**importer),
            None => false,
        };
        if model
            .visits_of(&visit.real)
            .filter(|it| it.folder.is_none())
            .all(goes_along)
        {
            carried.insert(&visit.real);
            tokens += visit.size().tokens;
        }
    }
    tokens
}

/// A rule of `base` that is named after the heading.
fn free_rule(section: &Section<'_>, base: &Path) -> Option<PathBuf> {
    let tree = &section.document.project.tree;
    let folder = tree.real(&base.join(DOT_CLAUDE).join(RULES));
    names(section)
        .map(|name| folder.join(name + ".md"))
        .find(|path| tree.node(path).is_none())
}

/// The heading as a name, and then with a number.
fn names(section: &Section<'_>) -> impl Iterator<Item = String> + use<> {
    let slug = slug(&section.title().replace(['/', '.'], " "));
    let words = slug
        .split('-')
        .filter(|word| !word.is_empty())
        .collect::<Vec<_>>()
        .join("-");
    let cut: String = words.chars().take(LONGEST_NAME).collect();
    let stem = if cut.is_empty() {
        "section"
    } else {
        cut.trim_end_matches('-')
    }
    .to_owned();
    (1..100).map(move |number| {
        if number == 1 {
            stem.clone()
        } else {
            format!("{stem}-{number}")
        }
    })
}

/// Whether the file is ours to write, git sees it as it sees the old one, and it does not become too long.
fn can_take(section: &Section<'_>, choice: &ExtractChoice) -> bool {
    let document = section.document;
    let project = section.document.project;
    let is_anothers =
        document.model.is_foreign(&choice.to) && !document.model.is_foreign(&document.real);
    let is_ignored = |path: &Path| project.is_ignored(path, false);
    if !project.contains(&choice.to)
        || is_anothers
        || is_ignored(&choice.to) != is_ignored(&document.real)
    {
        return false;
    }
    let held = match project.tree.source(&choice.to) {
        // The labels of their links could clash.
        Some(old)
            if has_definitions(&old.text, old.markdown())
                && has_definitions(document.text(), section.markdown) =>
        {
            return false;
        }
        Some(old) => old.markdown().content.size,
        None if change::is_taken(&project.tree, &choice.to) => return false,
        None => Size::default(),
    };
    let is_long = |size: Size| {
        size.lines > project.config.max_lines || size.tokens > project.config.max_tokens()
    };
    let whole = section.markdown.content.size;
    let moved = section.size();
    let left = Size {
        lines: whole.lines - moved.lines,
        tokens: whole.tokens.saturating_sub(moved.tokens),
    };
    let long_files = |sizes: [Size; 2]| sizes.into_iter().filter(|size| is_long(*size)).count();
    choice.kind == ChoiceKind::Skill
        || long_files([left, held + moved]) <= long_files([whole, held])
}

fn has_definitions(text: &str, markdown: &Markdown) -> bool {
    !definitions::with_footnotes(text, markdown).is_empty()
}
