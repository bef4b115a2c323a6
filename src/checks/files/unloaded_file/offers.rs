//! The part of `unloaded-file` about skills, commands and subagents.

use std::path::Path;

use crate::checks::Finding;
use crate::checks::skills::lost_keys;
use crate::files::paths;
use crate::intent::misplaced::{Mistake, guides, lookalikes};
use crate::model::OfferKind;
use crate::model::{Absence, Document, Offer};
use crate::project::Level;
use crate::release::{AGENTS, DOT_CLAUDE, MAX_SKILL_BYTES, SKILL_MD, SKILLS};
use crate::text::wording::{code, grouped};

pub const LINK_AS_TEXT: &str = "This is a link that git checked out as text, so Claude does not get what it leads to. Set \
    `core.symlinks` and check it out again, or put a copy here.";

/// How sure we are that a misplaced file is meant to be offered. `None` if it is not.
pub fn level_of_mistake(document: &Document<'_>, mistake: Mistake) -> Option<Level> {
    let is_skill = match mistake {
        Mistake::FlatSkill | Mistake::DeepSkill | Mistake::OfferFolder(SKILLS) => true,
        Mistake::Name
            if document
                .path
                .ancestors()
                .nth(2)
                .is_some_and(|it| paths::name(it) == SKILLS) =>
        {
            true
        }
        Mistake::OfferFolder(_) | Mistake::OfferExtension | Mistake::SubagentInYaml => false,
        _ => return Some(Level::Error),
    };
    if !is_skill && !is_in_root(document) {
        return None;
    }
    if !guides::is_named(document) {
        return Some(Level::Error);
    }
    // Claude reads it when told to, which may be all that is wanted.
    if document.field("description").is_some() {
        Some(Level::Info)
    } else {
        None
    }
}

/// Whether a file that is in its place is not expected to be offered here.
pub fn is_excused(document: &Document<'_>) -> bool {
    !document.is_skill() && !is_in_root(document) && document.plugin().is_none()
}

/// A skill that is moved alone leaves these behind.
pub fn has_bundled_files(document: &Document<'_>, right: &Path) -> bool {
    let folder = paths::parent(document.path);
    let changes_folder = paths::name(document.path) == SKILL_MD && paths::parent(right) != folder;
    changes_folder && document.project.tree.list(folder).len() > 1
}

fn is_in_root(document: &Document<'_>) -> bool {
    let claude_folder = document
        .path
        .ancestors()
        .find(|folder| paths::name(folder) == DOT_CLAUDE);
    claude_folder.is_none_or(|folder| *paths::parent(folder) == *document.project.root)
}

/// About a file that is in its place.
pub fn finding(document: &Document<'_>) -> Option<Finding> {
    let offer = document.offer()?;
    if !document.project.contains(document.path) || document.source.is_none() {
        return None;
    }
    if document.project.tree.holds_only_path(document.path) {
        return Some(Finding::new(document.first_line(), LINK_AS_TEXT));
    }
    let message = match offer.outcome.as_ref().err()? {
        Absence::TooLarge => {
            let most = grouped(MAX_SKILL_BYTES);
            format!(
                "This file is over {most} bytes, so it is not offered. Move details into files that it names."
            )
        }
        Absence::NoName
            if is_meant_as_subagent(document, offer) && !lost_keys::is_lost(document, "name") =>
        {
            let keys = if document.field("description").is_some() {
                "`name`"
            } else {
                "`name` and `description`"
            };
            format!(
                "Claude Code drops a subagent with no `name`. Give it {keys} in its frontmatter."
            )
        }
        Absence::RefusedName if is_meant_as_subagent(document, offer) => {
            let message = format!(
                "Claude Code drops a subagent named {}: a name has no `:`, and no `-` first.",
                code(&offer.name)
            );
            return Some(Finding::new(
                document.field("name")?.value.span.clone(),
                message,
            ));
        }
        _ => return None,
    };
    Some(Finding::new(document.first_line(), message))
}

/// Notes, templates and the parts of other subagents are kept among the subagents too.
fn is_meant_as_subagent(document: &Document<'_>, offer: &Offer) -> bool {
    let below = paths::relative(&offer.claude_folder.join(AGENTS), &offer.path);
    if document.visit.is_some() || lookalikes::is_aside(&Vec::from_iter(below.split('/'))) {
        return false;
    }
    if ["description", "tools", "model"]
        .iter()
        .any(|key| document.field(key).is_some())
    {
        return true;
    }
    let is_note = document.text().trim().is_empty() || lookalikes::is_shouted(&offer.path);
    let is_side_file = || {
        below.contains('/')
            && (guides::is_named_by_pattern(document) || is_among_notes(document, offer))
    };
    !is_note
        && !is_part_of_another(document, offer)
        && !guides::is_named(document)
        && !is_side_file()
}

/// Its folder has no subagent, though the author has shown elsewhere how one is written.
fn is_among_notes(document: &Document<'_>, offer: &Offer) -> bool {
    let is_working = |it: &&Offer| {
        it.kind == OfferKind::Subagent && it.claude_folder == offer.claude_folder && it.is_offered()
    };
    let mut subagents = document.model.offers().iter().filter(is_working).peekable();
    subagents.peek().is_some()
        && subagents.all(|it| paths::parent(&it.path) != paths::parent(&offer.path))
}

/// `agents/reviewer/checklist.md`, beside `agents/reviewer.md` or `agents/reviewer/reviewer.md`.
fn is_part_of_another(document: &Document<'_>, offer: &Offer) -> bool {
    let top = offer.claude_folder.join(AGENTS);
    let owns = |folder: &Path| {
        let names = [
            format!("{}.md", paths::name(folder)),
            "agent.md".to_owned(),
            "AGENT.md".to_owned(),
        ];
        let mut owners = names
            .iter()
            .map(|name| folder.join(name))
            .chain([folder.with_extension("md")]);
        owners.any(|owner| *owner != *offer.path && document.project.tree.exists(&owner))
    };
    offer
        .path
        .ancestors()
        .skip(1)
        .take_while(|folder| *folder != top)
        .any(owns)
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use super::*;
    use crate::checks;
    use crate::checks::fix::Applicability;
    use crate::fixture::{Fixture, check};

    #[test]
    fn wrong_names_and_places() {
        check(
            r"
//- .claude/agent/one.md
---
name: one
description: Reviews.
---
//- .claude/agents/two.yaml
name: two
description: Reviews.
//- .claude/agents/bare.md
You review changes.
//- .claude/command/ship.md
Open a pull request.
//- .claude/commands/db/seed.txt
Seed every table.
//- .claude/skill/lint/SKILL.md
---
description: Lints.
---
//- .claude/skills/deploy/deploy.md
---
description: Deploys.
---
//- .claude/skills/team/web/styles/SKILL.md
---
description: Writes styles.
---
//- .claude/skills/text
../../.agents/skills/text
",
            expect![[r#"
                .claude/agent/one.md:1 «---» warning[unloaded-file]: Claude Code does not read this folder: its name must be `agents`. Move to `.claude/agents/one.md`.
                  ? Move to `.claude/agents/one.md`
                .claude/agents/bare.md:1 «You review changes.» warning[unloaded-file]: Claude Code drops a subagent with no `name`. Give it `name` and `description` in its frontmatter.
                .claude/agents/two.yaml:1 «name: two» warning[unloaded-file]: Claude Code does not read `two.yaml`: a subagent is a `.md` file with frontmatter.
                .claude/command/ship.md:1 «Open a pull request.» warning[unloaded-file]: Claude Code does not read this folder: its name must be `commands`. Move to `.claude/commands/ship.md`.
                  ? Move to `.claude/commands/ship.md`
                .claude/commands/db/seed.txt:1 «Seed every table.» warning[unloaded-file]: Claude Code does not read `seed.txt`: the name must end in `.md`. Rename to `seed.md`.
                  ? Rename to `seed.md`
                .claude/skill/lint/SKILL.md:1 «---» warning[unloaded-file]: Claude Code does not read this folder: its name must be `skills`. Move to `.claude/skills/lint/SKILL.md`.
                  ? Move to `.claude/skills/lint/SKILL.md`
                .claude/skills/deploy/deploy.md:1 «---» warning[unloaded-file]: Claude Code does not read `deploy.md`: the name must be exact. Rename to `SKILL.md`.
                  ? Rename to `SKILL.md`
                .claude/skills/team/web/styles/SKILL.md:1 «---» warning[unloaded-file]: Claude Code finds a skill only at `skills/NAME/SKILL.md`.
                .claude/skills/text:1 «../../.agents/skills/text» warning[unloaded-file]: This is a link that git checked out as text, so Claude does not get what it leads to. Set `core.symlinks` and check it out again, or put a copy here.
            "#]],
        );
    }

    #[test]
    fn a_misnamed_skill_that_claude_is_sent_to_gets_a_note() {
        let fixture = Fixture::new(
            "//- CLAUDE.md\nRead `.claude/skills/base/skill.md` first.\n\
             //- .claude/skills/base/skill.md\n---\ndescription: The basics.\n---\nSteps.\n\
             //- .claude/skills/ship/skill.md\n---\ndescription: Ships.\n---\nSteps.\n",
        );
        let reports = checks::check_all(&fixture.model, |_| true);
        let diagnostics = reports.iter().flat_map(|report| &report.diagnostics);
        let found: Vec<_> = diagnostics
            .map(|it| (it.level, it.fixes[0].applicability))
            .collect();
        assert_eq!(
            found,
            [
                (Level::Info, Applicability::Unsafe),
                (Level::Warning, Applicability::Unsafe)
            ]
        );
    }

    #[test]
    fn files_that_are_not_meant_to_be_offered() {
        check(
            r"
//- CLAUDE.md
Follow `.claude/agents/house-style.md`.
//- .claude/agents/README.md
Our subagents.
//- .claude/agents/house-style.md
Be brief.
//- .claude/agents/_shared/intro.md
Be brief.
//- .claude/agents/review.md
---
name: reviewer
description: Reviews.
---
//- .claude/agents/review/checklist.md
Look at the tests.
//- .claude/agents/models.yaml
reviewer: opus
//- .claude/commands/ship.md
Use the text of body.txt.
//- .claude/commands/body.txt
This closes the issue.
//- .claude/commands/ship.sh
git push
//- .claude/skills/kit/.claude-plugin/plugin.json
{}
//- .claude/skills/kit/skills/lint/SKILL.md
Lint.
//- .claude/skills/_archive/old/SKILL.md
Old.
//- .claude/skills/maker/SKILL.md
---
description: Makes skills.
---
//- .claude/skills/maker/sample/SKILL.md
A sample.
//- web/.claude/agents/design.md
You design.
//- web/.claude/commands/serve.txt
Start the site.
",
            expect![[r#"
                .claude/skills/kit/.claude-plugin/plugin.json:1 «{}» warning[invalid-plugin]: This must have `name`, so nothing of this plugin loads.
                .claude/skills/kit/skills/lint/SKILL.md:1 «Lint.» warning[missing-description]: There is no `description`, so its plugin does not tell Claude of this skill. Say what it does, and when to use it.
            "#]],
        );
    }

    #[test]
    #[cfg(unix)]
    fn links_that_dangle() {
        check(
            r"
//- .claude/skills/lint -> ../../.agents/skills/lint
//- .claude/skills/installed -> ../../node_modules/kit/skill
//- .claude/commands/ship.md -> ../../prompts/ship.md
//- .claude/agents -> ../agents
//- .gitignore
node_modules
",
            expect![[r#"
                .claude/agents:1 «» warning[unloaded-file]: This is a symbolic link to `../agents`, which leads nowhere, so nothing loads. Point it at a file.
                .claude/commands/ship.md:1 «» warning[unloaded-file]: This is a symbolic link to `../../prompts/ship.md`, which leads nowhere, so nothing loads. Point it at a file.
                .claude/skills/lint:1 «» warning[unloaded-file]: This is a symbolic link to `../../.agents/skills/lint`, which leads nowhere, so nothing loads. Point it at a file.
            "#]],
        );
    }

    #[test]
    fn side_files_among_subagents() {
        check(
            "//- CLAUDE.md\nRead `.claude/agents/crew/{name}.tone.md`.\n\
             //- .claude/agents/crew/editor.md\n---\nname: editor\ndescription: Edits.\n---\n\
             //- .claude/agents/crew/editor.tone.md\nBe kind.\n//- .claude/agents/roles/planner.md\nPlan first.\n\
             //- .claude/agents/roles/tester.md\n---\ndescription: Tests.\n---\n",
            expect![[r#"
                .claude/agents/roles/tester.md:1 «---» warning[unloaded-file]: Claude Code drops a subagent with no `name`. Give it `name` in its frontmatter.
            "#]],
        );
    }
}
