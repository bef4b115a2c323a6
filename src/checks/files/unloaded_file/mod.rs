mod offers;

use std::path::Path;

use super::link_wording;
use crate::checks::rules::foreign_scope::ForeignScope;
use crate::checks::{Check, Finding, Fix, Goal, fix};
use crate::files::{Change, NodeKind, Unreadable, paths};
use crate::intent::misplaced::{self, Mistake, guides};
use crate::model::references::dead_links;
use crate::model::{Document, DocumentKind, Resolution, Skip};
use crate::project::Level;
use crate::release::SKILL_MD;
use crate::syntax::frontmatter::{Frontmatter, Validity};

pub const CHECK: Check = Check {
    code: "unloaded-file",
    level: Level::Warning,
    summary: "A file looks like an instruction file, a skill, a command or a subagent, and is never read, or not as text.",
    why: "Names and places are exact: `claude.md`, `.claude/CLAUDE.local.md`, `rules/x.mdc` and `skills/name.md` are not \
          read. Nor is `.claude/hooks.json`, a broken link, a file over 4 MiB, or a scoped rule linked from \
          outside; UTF-16 arrives as noise. \
          A link to a file on another machine gets a note, and one to a submodule or an ignored file is left alone. \
          A subagent with no `name` is dropped, and so is a skill over 1,000,000 bytes or a link checked out as text. A README, \
          a plugin, what lies in a skill's folder and text that another file names are left alone. \
          In a documentation folder, `claude.md` is taken for a page about Claude, and among the rules a licence or a \
          list is taken for data. `.claude/RULES.md` and the like get a note, unless an instruction names them. A rename \
          is unsafe, since a script or another tool may know the file by its old name.",
    bad: "//- claude.md\nBe brief.\n",
    good: "//- CLAUDE.md\nBe brief.\n",
    kinds: &[
        DocumentKind::Instructions,
        DocumentKind::ImportedProse,
        DocumentKind::ImportedCode,
        DocumentKind::Skill,
        DocumentKind::Command,
        DocumentKind::Subagent,
        DocumentKind::MemoryIndex,
        DocumentKind::MemoryTopic,
        DocumentKind::Settings,
        DocumentKind::Misplaced,
    ],
    run,
};

fn run(document: &Document<'_>) -> Vec<Finding> {
    let finding = match document.kind {
        DocumentKind::Misplaced => misplaced::find(document.model, document.path)
            .and_then(|(mistake, right)| of_misplaced(document, mistake, right.as_deref())),
        _ if document.kind.is_offer() && offers::is_excused(document) => None,
        _ => {
            let message = unreadable(document).or_else(|| refused_link(document));
            dead_link(document)
                .or(message.map(|message| Finding::new(0..0, message)))
                .or_else(|| offers::finding(document))
        }
    };
    finding.into_iter().collect()
}

/// `right` is where the file belongs, if that is known.
fn of_misplaced(
    document: &Document<'_>,
    mistake: Mistake,
    right: Option<&Path>,
) -> Option<Finding> {
    let project = document.project;
    if right.is_some_and(|right| project.tree.real(right) == *document.real) {
        return None;
    }
    if mistake == Mistake::Guide
        && (document.text().trim().is_empty() || guides::is_named(document))
    {
        return None;
    }
    let level = offers::level_of_mistake(document, mistake)?;
    if mistake == Mistake::DeadLink && document.source.is_some() {
        return Some(Finding::new(document.first_line(), offers::LINK_AS_TEXT));
    }
    if mistake == Mistake::DeadLink {
        return dead_link(document);
    }
    let cause = mistake.cause(paths::name(document.path));
    let told = |advice: String| Finding::new(document.first_line(), format!("{cause}.{advice}"));
    let finding = match right.map(|right| (right, rename(document, mistake, right))) {
        None => told(String::new()),
        Some((right, _)) if project.tree.exists(right) => {
            told(format!(" Move its text into {}.", document.name(right)))
        }
        Some((right, _)) if mistake == Mistake::RuleExtension && is_on_request(document) => {
            told(format!(
                " It has no scope, so as {} it would load always. Make it a skill.",
                document.name(right)
            ))
        }
        Some((_, Some(fix))) => told(String::new()).advising(fix),
        Some((right, None)) => told(format!(
            " {}.",
            fix::rename_title(project, document.path, right)
        )),
    };
    let folder = document.folder_name(paths::parent(document.path));
    let finding = match mistake {
        Mistake::RuleExtension | Mistake::OfferExtension => {
            finding.caused_by(format!("a name in {folder} that does not end in `.md`"))
        }
        Mistake::RulesFolder | Mistake::OfferFolder(_) | Mistake::FlatSkill => {
            finding.caused_by(format!("a file in {folder}"))
        }
        _ => finding,
    };
    // It may be a note for people, or be read by a script that we do not see.
    if mistake == Mistake::Guide {
        Some(finding.at_most(Level::Info))
    } else {
        Some(finding.at_most(level))
    }
}

fn rename(document: &Document<'_>, mistake: Mistake, right: &Path) -> Option<Fix> {
    if is_link(document) || offers::has_bundled_files(document, right) {
        return None;
    }
    let title = fix::rename_title(document.project, document.path, right);
    let change = Change::Rename(document.path.to_path_buf(), right.to_path_buf());
    if mistake == Mistake::RuleExtension {
        return Some(as_rule(document, title, change, right));
    }
    let is_skill = paths::name(right) == SKILL_MD;
    let goal = if is_skill
        || document
            .model
            .placement(right)
            .is_some_and(|it| it.kind().is_offer())
    {
        Goal::Offers(right.to_path_buf())
    } else {
        Goal::Loads(right.to_path_buf())
    };
    // Any script may know the file by its old name, which may also be chosen to keep it from loading.
    Some(Fix::guess(title, [change], goal))
}

/// Cursor loads a rule with frontmatter only when it is asked for, unless it has a scope or applies always.
fn is_on_request(document: &Document<'_>) -> bool {
    let has_no_trigger = |it: &Frontmatter| {
        let mut scopes = it.paths.iter().chain(&it.foreign);
        let is_read = !matches!(it.validity, Validity::Broken { .. });
        is_read
            && !it.always_apply
            && scopes.all(|scope| scope.patterns.is_empty() && scope.dropped.is_empty())
    };
    paths::name(document.path).ends_with(".mdc")
        && document.frontmatter().is_some_and(has_no_trigger)
}

/// A rule keeps the scope that another tool gave it.
fn as_rule(document: &Document<'_>, title: String, rename: Change, right: &Path) -> Fix {
    let goal = Goal::Uncovers(vec![right.to_path_buf()]);
    let Some(scope) = ForeignScope::of(document) else {
        return Fix::guess(title, [rename], goal);
    };
    let edits = scope.edits.into_iter().map(|edit| document.change(edit));
    Fix::guess(
        format!("{title}, with `paths`"),
        edits.chain([rename]),
        goal,
    )
}

fn is_link(document: &Document<'_>) -> bool {
    *document.path != *document.real
}

fn dead_link(document: &Document<'_>) -> Option<Finding> {
    if is_turned_off(document) {
        return None;
    }
    let link = dead_links::on_way_to(document.project, document.path)?;
    let problem = format!("This is {}", link_wording::describe(&link));
    match link.target {
        Resolution::Missing => Some(Finding::new(
            0..0,
            format!("{problem}, so nothing loads. Point it at a file."),
        )),
        Resolution::OnAnotherMachine => Some(
            Finding::new(0..0, format!("{problem}. To share it, copy the file in."))
                .at_most(Level::Info),
        ),
        _ => None,
    }
}

fn unreadable(document: &Document<'_>) -> Option<String> {
    if document.source.is_some() || is_turned_off(document) {
        return None;
    }
    let tree = &document.project.tree;
    let node = tree.node(document.path)?;
    let cause = match node.kind {
        NodeKind::Dangling => return None,
        NodeKind::Special | NodeKind::Folder => {
            "This is not a regular file, so it does not load".to_owned()
        }
        // The file behind a link speaks for itself, where it is ours.
        NodeKind::File if is_link(document) && document.model.is_ours(&document.real) => {
            return None;
        }
        NodeKind::File => match tree.read(&node) {
            Ok(source) if source.is_utf16() => {
                "This file is saved as UTF-16, which Claude Code reads as noise. Save it as UTF-8"
                    .to_owned()
            }
            Ok(_) => return None,
            Err(Unreadable::TooLarge) => {
                "This file is over 4 MiB, so it does not load, and is not checked".to_owned()
            }
            Err(Unreadable::Failed(reason)) => {
                format!("This file cannot be read ({reason}), so it does not load")
            }
        },
    };
    Some(cause + ".")
}

fn is_turned_off(document: &Document<'_>) -> bool {
    document.entries().any(|visit| {
        matches!(
            visit.outcome,
            Err(Skip::Excluded | Skip::Shadowed(_) | Skip::TurnedOff)
        )
    })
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
            Err(Skip::NeedsApproval) if document.model.loader.is_scoped_rule(visit) => {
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
---
description: Text.
---
//- .claude/skills/x/y/SKILL.md
Text.
//- .claude/skills/README.md
Text.
//- .claude/agents/claude.md
Text.
",
            expect![[r#"
                .claude/rule/b.md:1 «Text.» warning[unloaded-file]: Claude Code reads rules only from `.claude/rules/`. Move to `.claude/rules/b.md`.
                  ? Move to `.claude/rules/b.md`
                .claude/rules/a.mdc:1 «Text.» warning[unloaded-file]: Claude Code does not read `a.mdc`: a rule must end in `.md`. Rename to `a.md`.
                  ? Rename to `a.md`
                .claude/skills/a/skill.md:1 «---» warning[unloaded-file]: Claude Code does not read `skill.md`: the name must be exact. Rename to `SKILL.md`.
                  ? Rename to `SKILL.md`
                .claude/skills/x/y/SKILL.md:1 «Text.» warning[unloaded-file]: Claude Code finds a skill only at `skills/NAME/SKILL.md`.
                Claude.md:1 «Text.» warning[unloaded-file]: Claude Code does not read `Claude.md`: the name must be exact. Rename to `CLAUDE.md`.
                  ? Rename to `CLAUDE.md`
                api/claude.md:1 «Text.» warning[unloaded-file]: Claude Code does not read `claude.md`: the name must be exact. Rename to `CLAUDE.md`.
                  ? Rename to `CLAUDE.md`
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
                .claude/rules/a.md:1 «» warning[unloaded-file]: This rule has `paths` and is linked from outside the project, so it never loads. Copy it in.
                .claude/rules/b.md:1 «» info[external-import]: This rule is linked from outside the project, so it loads only for users who approve external imports.
                CLAUDE.md:1 «» warning[unloaded-file]: This is a symbolic link to `gone.md`, which leads nowhere, so nothing loads. Point it at a file.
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
                claude.md:1 «Text.» warning[unloaded-file]: Claude Code does not read `claude.md`: the name must be exact. No fix is offered: once mended, `AGENTS.md` would no longer load.
            "#]],
        );
    }

    #[test]
    fn a_rule_on_request_is_not_renamed_unasked() {
        check(
            r"
//- .claude/rules/always.mdc
---
alwaysApply: true
---
Text.
//- .claude/rules/described.mdc
---
description: Releases
---
Text.
//- .claude/rule/never.md
---
alwaysApply: false
---
Text.
",
            expect![[r#"
                .claude/rule/never.md:1 «---» warning[unloaded-file]: Claude Code reads rules only from `.claude/rules/`. Move to `.claude/rules/never.md`.
                  ? Move to `.claude/rules/never.md`
                .claude/rules/always.mdc:1 «---» warning[unloaded-file]: Claude Code does not read `always.mdc`: a rule must end in `.md`. Rename to `always.md`.
                  ? Rename to `always.md`
                .claude/rules/described.mdc:1 «---» warning[unloaded-file]: Claude Code does not read `described.mdc`: a rule must end in `.md`. It has no scope, so as `.claude/rules/described.md` it would load always. Make it a skill.
            "#]],
        );
    }

    #[test]
    fn data_among_the_rules() {
        check(
            r"
//- .claude/rules/LICENSE-MIT.txt
Copyright the authors.
//- .claude/rules/NOTICE.markdown
Copyright the authors.
//- .claude/rules/requirements.txt
pytest
//- .claude/rules/hosts.txt
# The hosts that we may call.
example.org
//- .claude/rules/style.txt
Use tabs.
",
            expect![[r#"
                .claude/rules/style.txt:1 «Use tabs.» warning[unloaded-file]: Claude Code does not read `style.txt`: a rule must end in `.md`. Rename to `style.md`.
                  ? Rename to `style.md`
            "#]],
        );
    }

    #[test]
    fn a_guide_that_nothing_imports_or_names() {
        check(
            r"
//- CLAUDE.md
@.claude/STANDARDS.md

Follow `.claude/conventions.md`.
//- .claude/commands/review.md
Read guidelines.md first.
//- .claude/RULES.md
Text.
//- .claude/STANDARDS.md
Text.
//- .claude/conventions.md
Text.
//- .claude/guidelines.md
Text.
//- .claude/README.md
RULES.md is for Claude.
",
            expect![[r#"
                .claude/RULES.md:1 «Text.» info[unloaded-file]: Claude Code does not read `RULES.md` by itself, and no instruction imports or names it. Move to `.claude/rules/RULES.md`.
                  ? Move to `.claude/rules/RULES.md`
            "#]],
        );
    }

    #[test]
    fn a_package_may_be_named_like_documentation() {
        check(
            r"
//- apps/site/package.json
{}
//- apps/site/claude.md
Text.
//- apps/site/content/claude.md
Text.
//- docs/package.json
{}
//- docs/index.md
Text.
//- docs/claude.md
Text.
",
            expect![[r#"
                apps/site/claude.md:1 «Text.» warning[unloaded-file]: Claude Code does not read `claude.md`: the name must be exact. Rename to `CLAUDE.md`.
                  ? Rename to `CLAUDE.md`
            "#]],
        );
    }
}
