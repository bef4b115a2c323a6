use std::path::Path;

use crate::checks::fix::{self, Fix, Goal};
use crate::checks::{Check, Finding};
use crate::loader::document::Document;
use crate::loader::kind::DocumentKind;
use crate::loader::placement::{Mistake, Placement};
use crate::loader::visit::Skip;
use crate::release::{DOT_CLAUDE, SKILL_MD};
use crate::syntax::wording::code;
use crate::workspace::change::Change;
use crate::workspace::config::Level;
use crate::workspace::disk::{NodeKind, Unreadable};
use crate::workspace::paths;

pub const CHECK: Check = Check {
    code: "unloaded-file",
    level: Level::Warning,
    summary: "A file looks like an instruction file or a skill, and is never read, or not as text.",
    why: "Names and places are exact: `claude.md`, `.claude/CLAUDE.local.md`, `rules/x.mdc` and `skills/name.md` are not \
          read. Nor is a broken link, a file over 4 MiB, or a scoped rule linked from outside; UTF-16 arrives as noise. \
          In a documentation folder, `claude.md` is taken for a page about Claude.",
    bad: "//- claude.md\nBe brief.\n",
    good: "//- CLAUDE.md\nBe brief.\n",
    kinds: &[
        DocumentKind::Instructions,
        DocumentKind::ImportedProse,
        DocumentKind::ImportedCode,
        DocumentKind::Skill,
        DocumentKind::MemoryIndex,
        DocumentKind::MemoryTopic,
        DocumentKind::Settings,
        DocumentKind::Misplaced,
    ],
    reads: &[],
    run,
};

fn run(document: &Document<'_>) -> Vec<Finding> {
    let finding = match &document.placement {
        Some(Placement::Misplaced(mistake, right)) if document.kind == DocumentKind::Misplaced => {
            misplaced(document, *mistake, right.as_deref())
        }
        _ => unreadable(document).or_else(|| refused_link(document)).map(|message| Finding::new(0..0, message)),
    };
    finding.into_iter().collect()
}

/// `right` is where the file belongs, if that is known.
fn misplaced(document: &Document<'_>, mistake: Mistake, right: Option<&Path>) -> Option<Finding> {
    let (project, name) = (document.project, code(paths::name(document.path)));
    if right.is_some_and(|right| project.tree.real(right) == *document.real) {
        return None;
    }
    let cause = match mistake {
        Mistake::Name => format!("Claude Code does not read {name}: the name must be exact"),
        Mistake::LocalInDotClaude => format!("Claude Code does not read {name} inside `.claude/`"),
        Mistake::RuleExtension => format!("Claude Code does not read {name}: a rule must end in `.md`"),
        Mistake::RulesFolder => "Claude Code reads rules only from `.claude/rules/`".to_owned(),
        Mistake::FlatSkill | Mistake::DeepSkill => {
            "Claude Code finds a skill only at `skills/NAME/SKILL.md`".to_owned()
        }
    };
    let advice = match right {
        Some(right) if project.tree.exists(right) => format!(" Move its text into {}.", document.name(right)),
        Some(right) => format!(" {}.", fix::rename_title(project, document.path, right)),
        None => String::new(),
    };
    let fix = right.and_then(|right| rename(document, mistake, right));
    Some(Finding::new(document.first_line(), format!("{cause}.{advice}")).with(fix))
}

fn rename(document: &Document<'_>, mistake: Mistake, right: &Path) -> Option<Fix> {
    if is_link(document) {
        return None;
    }
    let title = fix::rename_title(document.project, document.path, right);
    let change = Change::Rename(document.path.to_path_buf(), right.to_path_buf());
    let goal = if paths::name(right) == SKILL_MD { Goal::Keeps } else { Goal::Loads(right.to_path_buf()) };
    let is_in_root = *document.folder() == *document.project.root;
    let is_in_dot_claude = document.path.ancestors().any(|folder| paths::name(folder) == DOT_CLAUDE);
    // Anywhere else it may be a page that others link to.
    let is_certain = (is_in_root || is_in_dot_claude) && mistake != Mistake::FlatSkill;
    Some(Fix::safe(title, [change], goal).safe_if(is_certain))
}

fn is_link(document: &Document<'_>) -> bool {
    *document.path != *document.real
}

fn unreadable(document: &Document<'_>) -> Option<String> {
    if document.source.is_some() || is_turned_off(document) {
        return None;
    }
    let tree = &document.project.tree;
    let node = tree.node(document.path)?;
    let cause = match node.kind {
        NodeKind::Dangling => {
            "This link leads nowhere, so nothing loads. Point it at a file, in the right letter case".to_owned()
        }
        NodeKind::Special | NodeKind::Folder => "This is not a regular file, so it does not load".to_owned(),
        // The file behind a link speaks for itself, where it is ours.
        NodeKind::File if is_link(document) && document.model.is_ours(&document.real) => return None,
        NodeKind::File => match tree.read(&node) {
            Ok(source) if source.is_utf16() => {
                "This file is saved as UTF-16, which Claude Code reads as noise. Save it as UTF-8".to_owned()
            }
            Ok(_) => return None,
            Err(Unreadable::TooLarge) => "This file is over 4 MiB, so it does not load, and is not checked".to_owned(),
            Err(Unreadable::Failed(reason)) => format!("This file cannot be read ({reason}), so it does not load"),
        },
    };
    Some(cause + ".")
}

fn is_turned_off(document: &Document<'_>) -> bool {
    document.entries().any(|visit| matches!(visit.outcome, Err(Skip::Excluded | Skip::Shadowed(_) | Skip::TurnedOff)))
}

fn refused_link(document: &Document<'_>) -> Option<String> {
    if document.visit.is_some() {
        return None;
    }
    for visit in document.entries() {
        let message = match visit.outcome {
            Err(Skip::RefusedType) => {
                "This link leads to a type of file that Claude Code does not load. Link a `.md` file."
            }
            Err(Skip::External) => {
                "This rule is linked from outside the project into a subfolder, so it never loads. Copy it in."
            }
            Err(Skip::NeedsApproval) if document.model.is_scoped_rule(visit) => {
                "This rule has `paths` and is linked from outside the project, so it never loads. Copy it in."
            }
            _ => continue,
        };
        return Some(message.to_owned());
    }
    None
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use crate::fixture::check;

    #[test]
    fn names_and_places() {
        check(
            r"
//- Claude.md
Text.
//- docs/claude.md
Text.
//- api/claude.md
Text.
//- .claude/rules/a.mdc
Text.
//- .claude/rule/b.md
Text.
//- .claude/skills/a/skill.md
Text.
//- .claude/skills/x/y/SKILL.md
Text.
//- .claude/skills/README.md
Text.
//- .claude/agents/claude.md
Text.
",
            expect![[r#"
                .claude/rule/b.md:1 «Text.» unloaded-file: Claude Code reads rules only from `.claude/rules/`. Move to `.claude/rules/b.md`.
                  ! Move to `.claude/rules/b.md`
                .claude/rules/a.mdc:1 «Text.» unloaded-file: Claude Code does not read `a.mdc`: a rule must end in `.md`. Rename to `a.md`.
                  ! Rename to `a.md`
                .claude/skills/a/skill.md:1 «Text.» unloaded-file: Claude Code does not read `skill.md`: the name must be exact. Rename to `SKILL.md`.
                  ! Rename to `SKILL.md`
                .claude/skills/x/y/SKILL.md:1 «Text.» unloaded-file: Claude Code finds a skill only at `skills/NAME/SKILL.md`.
                Claude.md:1 «Text.» unloaded-file: Claude Code does not read `Claude.md`: the name must be exact. Rename to `CLAUDE.md`.
                  ! Rename to `CLAUDE.md`
                api/claude.md:1 «Text.» unloaded-file: Claude Code does not read `claude.md`: the name must be exact. Rename to `CLAUDE.md`.
                  ? Rename to `CLAUDE.md`
                //- .claude/rules/a.md
                Text.
                //- .claude/rules/b.md
                Text.
                //- .claude/skills/a/SKILL.md
                Text.
                //- CLAUDE.md
                Text.
            "#]],
        );
    }

    #[test]
    #[cfg(unix)]
    fn links() {
        check(
            r"
//- CLAUDE.md -> gone.md
//- .claude/rules/a.md -> ../../../scoped.md
//- .claude/rules/b.md -> ../../../plain.md
//- ../scoped.md
---
paths: src
---
Text.
//- ../plain.md
Text.
",
            expect![[r#"
                .claude/rules/a.md:1 «» unloaded-file: This rule has `paths` and is linked from outside the project, so it never loads. Copy it in.
                .claude/rules/b.md:1 «» external-import: This rule is linked from outside the project, so it loads only for users who approve external imports.
                CLAUDE.md:1 «» unloaded-file: This link leads nowhere, so nothing loads. Point it at a file, in the right letter case.
            "#]],
        );
    }

    #[test]
    fn no_rename_that_turns_agents_md_off() {
        check(
            r"
//- claude.md
Text.
//- AGENTS.md
Text.
",
            expect![[r#"
                claude.md:1 «Text.» unloaded-file: Claude Code does not read `claude.md`: the name must be exact. Rename to `CLAUDE.md`.
            "#]],
        );
    }
}
