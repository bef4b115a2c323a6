use std::path::Path;

use super::fix::{self, Fix, Goal};
use super::{Check, Finding, Subject};
use crate::loader::roles::{Role, Stray};
use crate::loader::visit::Skip;
use crate::release::{DOT_CLAUDE, SKILL_MD};
use crate::syntax::wording::code;
use crate::workspace::change::Change;
use crate::workspace::config::Level;
use crate::workspace::disk::{Kind, Unreadable};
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
    run,
};

fn run(subject: &Subject<'_>) -> Vec<Finding> {
    let finding = match &subject.file.role {
        Role::Stray(kind, right) => stray(subject, *kind, right.as_deref()),
        Role::Config => None,
        _ => unreadable(subject).or_else(|| barred(subject)).map(|message| Finding::new(0..0, message)),
    };
    finding.into_iter().collect()
}

fn stray(subject: &Subject<'_>, kind: Stray, right: Option<&Path>) -> Option<Finding> {
    let (project, name) = (subject.project, code(paths::name(subject.path)));
    if right.is_some_and(|right| project.files.real(right) == subject.real) {
        return None;
    }
    let cause = match kind {
        Stray::Name => format!("Claude Code does not read {name}: the name must be exact"),
        Stray::LocalInDotClaude => format!("Claude Code does not read {name} inside `.claude/`"),
        Stray::RuleExtension => format!("Claude Code does not read {name}: a rule must end in `.md`"),
        Stray::RulesFolder => "Claude Code reads rules only from `.claude/rules/`".to_owned(),
        Stray::FlatSkill | Stray::DeepSkill => "Claude Code finds a skill only at `skills/NAME/SKILL.md`".to_owned(),
    };
    let advice = match right {
        Some(right) if project.files.exists(right) => format!(" Move its text into {}.", subject.name(right)),
        Some(right) => format!(" {}.", fix::rename_title(project, subject.path, right)),
        None => String::new(),
    };
    let rename = right.filter(|_| subject.path == subject.real).map(|right| {
        let goal = if paths::name(right) == SKILL_MD { Goal::Keeps } else { Goal::Loads(right.to_path_buf()) };
        // Anywhere else it may be a page that others link to.
        let is_home =
            *subject.folder() == *project.root || subject.path.ancestors().any(|it| paths::name(it) == DOT_CLAUDE);
        let change = Change::Rename(subject.path.to_path_buf(), right.to_path_buf());
        Fix::certain(fix::rename_title(project, subject.path, right), [change], goal)
            .certain_if(is_home && kind != Stray::FlatSkill)
    });
    Some(Finding::new(subject.first_line(), format!("{cause}.{advice}")).with(rename))
}

fn unreadable(subject: &Subject<'_>) -> Option<String> {
    let files = &subject.project.files;
    let node = files.node(subject.path).filter(|_| subject.file.source.is_none())?;
    if subject.entries().any(|visit| matches!(visit.outcome, Err(Skip::Excluded | Skip::Shadowed(_) | Skip::TurnedOff)))
    {
        return None;
    }
    let cause = match node.kind {
        Kind::Dangling => {
            "This link leads nowhere, so nothing loads. Point it at a file, in the right letter case".to_owned()
        }
        Kind::Special | Kind::Folder => "This is not a regular file, so it does not load".to_owned(),
        // The file behind a link speaks for itself, where it is ours.
        Kind::File if subject.path != subject.real && subject.model.is_ours(subject.real) => return None,
        Kind::File => match files.read(&node) {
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

fn barred(subject: &Subject<'_>) -> Option<String> {
    let message =
        subject.entries().filter(|_| subject.visit.is_none()).find_map(|visit| match visit.outcome.as_ref().err()? {
            Skip::RefusedType => {
                Some("This link leads to a type of file that Claude Code does not load. Link a `.md` file.")
            }
            Skip::External => {
                Some("This rule is linked from outside the project into a subfolder, so it never loads. Copy it in.")
            }
            Skip::NeedsApproval if subject.model.is_scoped_rule(visit) => {
                Some("This rule has `paths` and is linked from outside the project, so it never loads. Copy it in.")
            }
            _ => None,
        });
    message.map(str::to_owned)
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
