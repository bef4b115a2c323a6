//! Each kind of place that a section can go to, with its effect. Errors are for the user.

use std::path::{Path, PathBuf};

use super::cost::{self, launch_tokens, notes};
use super::section::Section;
use super::{ChoiceKind, ExtractChoice, names, obstacles};
use crate::files::paths;
use crate::model::OfferKind;
use crate::model::offers::names::is_plain_name;
use crate::model::{Document, DocumentKind, PatternSearch, Visit, When};
use crate::refactor::typed_patterns;
use crate::release::{AGENTS_MD, BUILT_IN_SKILLS, CLAUDE_MD, DOT_CLAUDE, RULES, SKILL_MD, SKILLS};
use crate::syntax::Size;
use crate::syntax::frontmatter::paths::Pattern;
use crate::syntax::frontmatter::yaml;
use crate::text::wording::{self, code};

const MOST_PATTERNS_NAMED: usize = 6;

/// Where a person has said that a section goes.
pub enum Destination {
    /// A new rule at the root. Without a file, it is named after the heading.
    Rule {
        patterns: Vec<String>,
        file: Option<PathBuf>,
    },
    /// The end of a file that loads or of a skill, or of a folder's `CLAUDE.md`, which need not exist.
    End(PathBuf),
    Skill {
        name: String,
        description: String,
    },
}

impl Destination {
    pub fn choice(&self, section: &Section<'_>) -> Result<ExtractChoice, String> {
        let visit = obstacles::of_section(section)?;
        let choice = match self {
            Destination::Rule { patterns, file } => typed_rule(section, patterns, file.as_deref())?,
            Destination::End(file) => end_of(section, file)?,
            Destination::Skill { name, description } => skill(section, visit, name, description)?,
        };
        obstacles::of_choice(section, &choice)?;
        Ok(choice)
    }
}

fn typed_rule(
    section: &Section<'_>,
    typed: &[String],
    file: Option<&Path>,
) -> Result<ExtractChoice, String> {
    let project = section.document.project;
    obstacles::of_scoped_rule(section)?;
    let patterns = typed_patterns::checked(project, &project.root, typed)?;
    let rule = rule(section, &project.root, patterns, launch_tokens(section));
    let rule = rule.ok_or("There is no free name for the rule.")?;
    let Some(file) = file else {
        return Ok(rule);
    };
    let name = section.document.name(file);
    let rules = project
        .tree
        .real(&project.root.join(DOT_CLAUDE).join(RULES));
    if project.tree.node(file).is_some() {
        return Err(format!(
            "{name} is there already. Leave out `--paths` to add to it."
        ));
    }
    if !paths::contains(&rules, file) || !paths::name(file).ends_with(".md") {
        return Err(format!(
            "{name} would be no rule: that is a `.md` file in `.claude/rules/`."
        ));
    }
    Ok(ExtractChoice {
        to: file.to_path_buf(),
        ..rule
    })
}

/// A new rule of `base`, for these patterns.
pub fn rule(
    section: &Section<'_>,
    base: &Path,
    patterns: Vec<String>,
    saved: usize,
) -> Option<ExtractChoice> {
    let parsed: Vec<Pattern> = patterns.iter().map(|it| Pattern::detached(it)).collect();
    let files = PatternSearch::for_patterns(section.document.project, base, &parsed)
        .map(|search| search.count());
    let scope = wording::list(patterns.iter().map(code), MOST_PATTERNS_NAMED);
    Some(ExtractChoice {
        kind: ChoiceKind::Rule,
        to: names::free_rule(section, base)?,
        when: When::Pattern {
            base: base.into(),
            globs: parsed.into_iter().flat_map(|it| it.globs).collect(),
        },
        effect: format!("a rule for {scope} ({})", notes(section, files, saved)),
        frontmatter: typed_patterns::entry(&patterns),
        patterns,
        files,
        saved,
    })
}

/// `file` is in its real folder.
pub fn end_of(section: &Section<'_>, file: &Path) -> Result<ExtractChoice, String> {
    let document = section.document;
    let project = document.project;
    let to = project.tree.real(file);
    let name = document.name(&to);
    if *to == *document.real {
        return Err(format!("This section is in {name} already."));
    }
    let skill = document
        .model
        .offer_of(&to)
        .filter(|it| it.kind == OfferKind::Skill && !it.is_manual);
    if let Some(Ok(when)) = skill.map(|it| &it.outcome) {
        obstacles::of_skill(section)?;
        let saved = launch_tokens(section);
        let effect = format!(
            "the end of {name} (loads on use; {})",
            notes(section, None, saved)
        );
        return Ok(ExtractChoice {
            saved,
            ..ExtractChoice::plain(ChoiceKind::Skill, to, when.clone(), effect)
        });
    }
    let when = when_it_loads(document, &to)?;
    let (kind, saved) = match when {
        When::Pattern { .. } => {
            obstacles::of_scoped_rule(section)?;
            (ChoiceKind::Rule, launch_tokens(section))
        }
        When::Nested(_) => (
            ChoiceKind::Folder,
            launch_tokens(section) + cost::imported_tokens(section),
        ),
        _ => (ChoiceKind::Rule, 0),
    };
    let files = PatternSearch::for_delivery(project, &when).map(|it| it.count());
    if files == Some(0) {
        return Err(format!("{name} would load for no file."));
    }
    let place = if project.tree.node(&to).is_some() {
        "the end of "
    } else {
        ""
    };
    let effect = format!("{place}{name} ({})", notes(section, files, saved));
    Ok(ExtractChoice {
        files,
        saved,
        ..ExtractChoice::plain(kind, to, when, effect)
    })
}

/// When a file will load, once it has text.
fn when_it_loads(source: &Document<'_>, file: &Path) -> Result<When, String> {
    let project = source.project;
    let name = source.name(file);
    let existing = Document::open(source.model, file).filter(|it| {
        matches!(
            it.kind,
            DocumentKind::Instructions | DocumentKind::ImportedProse
        )
    });
    if let Some(visit) = existing.as_ref().and_then(|it| it.visit) {
        return Ok(When::of(visit));
    }
    if let Some((scope, base)) = existing.as_ref().and_then(Document::intended_paths) {
        return Ok(When::matching(base.into(), scope));
    }
    let folder = paths::parent(file);
    let is_new = project.tree.node(file).is_none();
    if paths::name(file) != CLAUDE_MD
        || folder == &*project.root
        || paths::name(folder) == DOT_CLAUDE
    {
        return Err(if is_new {
            format!("{name} is not there. For a new rule of that name, add `--paths`.")
        } else {
            format!("{name} does not load as instructions.")
        });
    }
    if project.tree.folder(folder).is_none() {
        return Err(format!("There is no folder {}.", source.name(folder)));
    }
    if is_new && project.tree.exists(&folder.join(AGENTS_MD)) {
        return Err(format!(
            "{name} would turn off the `AGENTS.md` beside it. Move the section to that file, or to a rule."
        ));
    }
    Ok(When::Nested(folder.into()))
}

/// A subfolder's section becomes a skill of that folder.
pub fn skill(
    section: &Section<'_>,
    visit: &Visit,
    name: &str,
    description: &str,
) -> Result<ExtractChoice, String> {
    let listing = section.document.model.listing();
    obstacles::of_skill(section)?;
    if !is_plain_name(name) || name.contains(':') {
        return Err(format!(
            "{} cannot be its name: use letters, digits, `-` and `_`.",
            code(name)
        ));
    }
    if !is_free_for_skill(section, visit, name) {
        return Err(format!(
            "The name {} is taken. Choose another, or add to that skill with `--into`.",
            code(name)
        ));
    }
    if description.trim().is_empty() || description.contains("---") {
        return Err(
            "The description must say when to use the skill, and have no `---`.".to_owned(),
        );
    }
    let listed = format!("- {name}: {description}\n");
    if listing.wanted + listed.len() > listing.budget {
        return Err("The listing of skills has no room for its description, so Claude would not know when to use it.".to_owned());
    }
    let saved = launch_tokens(section).saturating_sub(Size::of(&listed).tokens);
    let effect = format!(
        "a skill, {} (loads on use; {})",
        code(format!("/{name}")),
        notes(section, None, saved)
    );
    let when = visit.folder.clone().map_or(When::Launch, When::Nested);
    let to = skill_folder(section, visit, name).join(SKILL_MD);
    Ok(ExtractChoice {
        saved,
        frontmatter: vec![format!("description: {}", yaml::quote(description))],
        ..ExtractChoice::plain(ChoiceKind::Skill, to, when, effect)
    })
}

pub fn is_free_for_skill(section: &Section<'_>, visit: &Visit, name: &str) -> bool {
    let document = section.document;
    let mut offers = document.model.offers().iter();
    let is_offered = offers.any(|it| it.name == name || it.alias() == Some(name));
    let is_built_in = BUILT_IN_SKILLS.iter().any(|(it, _)| *it == name);
    let folder = skill_folder(section, visit, name);
    !is_offered && !is_built_in && document.project.tree.node(&folder).is_none()
}

fn skill_folder(section: &Section<'_>, visit: &Visit, name: &str) -> PathBuf {
    let project = section.document.project;
    let owner = visit.folder.as_ref().unwrap_or(&project.root);
    project
        .tree
        .real(&owner.join(DOT_CLAUDE).join(SKILLS))
        .join(name)
}
