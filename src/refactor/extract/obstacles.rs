//! Why a section cannot move, or not to some file, as far as that shows without a proof. Errors are for the user.

use super::section::Section;
use super::{ChoiceKind, ExtractChoice};
use crate::files::change;
use crate::model::EntryPoint;
use crate::model::{Scope, Skip, Visit};
use crate::refactor::rewrite;
use crate::syntax::markdown::definitions;
use crate::syntax::{Markdown, Size};

/// The visit that loads it.
pub fn of_section<'a>(section: &Section<'a>) -> Result<&'a Visit, String> {
    let document = section.document;
    let name = document.name(document.path);
    let Some(visit) = document.visit else {
        return Err(format!("{name} does not load as instructions."));
    };
    let problem = if visit.scope != Scope::Project || !document.project.contains(&document.real) {
        format!("{name} is a personal file, and its text must not move into one that is committed.")
    } else if !rewrite::is_rewritable(document) {
        format!("{name} is not ours to change.")
    } else if section.is_whole_file() {
        let advice = match (&visit.via, visit.entry) {
            (Some(_), _) => ", or move its import to a folder's `CLAUDE.md`",
            (None, EntryPoint::Rule) => {
                ", use `scope`, or `mv` it to `.claude/skills/NAME/SKILL.md`"
            }
            (None, _) => "",
        };
        format!("This section is all of {name}. Choose the sections in it{advice}.")
    } else if section.size().lines <= 1 {
        "This section has no text.".to_owned()
    } else if would_wake_import(section) {
        "This section has an import that is too deep to load, and would start to.".to_owned()
    } else {
        return Ok(visit);
    };
    Err(problem)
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

/// The file must be ours to write, git must see it as it sees the old one, and it must not become too long.
pub fn of_choice(section: &Section<'_>, choice: &ExtractChoice) -> Result<(), String> {
    let document = section.document;
    let project = document.project;
    let to = &choice.to;
    let is_anothers = document.model.is_foreign(to) && !document.model.is_foreign(&document.real);
    let old = project.tree.source(to);
    let held = old
        .as_ref()
        .map(|it| it.markdown().content.size)
        .unwrap_or_default();
    let problem = if !project.contains(to) || is_anothers || project.is_in_submodule(to) {
        "is not ours to change".to_owned()
    } else if project.is_ignored(to, false) != project.is_ignored(&document.real, false) {
        format!(
            "and {} are not both in git, or both ignored by it",
            document.name(document.path)
        )
    } else if old.is_none() && change::is_taken(&project.tree, to) {
        "is already taken".to_owned()
    } else if old.is_some_and(|it| has_definitions(&it.text, it.markdown()))
        && has_definitions(document.text(), section.markdown)
    {
        "defines links or footnotes too, and their labels could clash. Use a new rule".to_owned()
    } else if choice.kind != ChoiceKind::Skill && adds_long_file(section, held) {
        "would be too long. Move less at a time, each part to a rule of its own".to_owned()
    } else {
        return Ok(());
    };
    Err(format!("{} {problem}.", document.name(to)))
}

fn adds_long_file(section: &Section<'_>, held: Size) -> bool {
    let config = &section.document.project.config;
    let is_long = |size: &Size| size.lines > config.max_lines || size.tokens > config.max_tokens();
    let whole = section.markdown.content.size;
    let moved = section.size();
    let left = Size {
        lines: whole.lines - moved.lines,
        tokens: whole.tokens.saturating_sub(moved.tokens),
    };
    let long_files = |sizes: [Size; 2]| sizes.into_iter().filter(is_long).count();
    long_files([left, held + moved]) > long_files([whole, held])
}

fn has_definitions(text: &str, markdown: &Markdown) -> bool {
    !definitions::with_footnotes(text, markdown).is_empty()
}

pub fn of_scoped_rule(section: &Section<'_>) -> Result<(), String> {
    if section.has_imports() {
        return Err("This section has an import, and what a rule imports loads always. Move it to a folder's `CLAUDE.md`, or name the file without the `@` first.".to_owned());
    }
    Ok(())
}

pub fn of_skill(section: &Section<'_>) -> Result<(), String> {
    if section.has_imports() {
        return Err("This section has an import, which a skill does not follow. Name the file without the `@` first.".to_owned());
    }
    if has_skill_syntax(section.text()) {
        return Err("A skill would fill in or run a part of this section, such as a `$1` or a `!` before a backtick. Move it to a rule.".to_owned());
    }
    Ok(())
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
