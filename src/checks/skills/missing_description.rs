use super::lost_keys;
use crate::checks::{Check, Finding};
use crate::model::{Absence, Document, DocumentKind};
use crate::project::Level;
use crate::syntax::frontmatter::fields::Shape;
use crate::text::wording::code;

pub const CHECK: Check = Check {
    code: "missing-description",
    level: Level::Warning,
    summary: "A skill or a subagent has no `description`.",
    why: "Claude chooses a skill by its description. Without one the first line of text stands in, and a subagent is \
          dropped. A plugin does not list such a skill at all. \
          A command, a skill that only the user invokes and one with `when_to_use` need none.",
    bad: "//- .claude/skills/deploy/SKILL.md\n# Deploy\n",
    good: "//- .claude/skills/deploy/SKILL.md\n---\ndescription: Deploys the app. Use it after a merge.\n---\n# Deploy\n",
    kinds: &[DocumentKind::Skill, DocumentKind::Subagent],
    run,
};

fn run(document: &Document<'_>) -> Vec<Finding> {
    finding(document).into_iter().collect()
}

fn finding(document: &Document<'_>) -> Option<Finding> {
    let offer = document.offer()?;
    let is_described =
        offer.own_description().is_some() && offer.outcome != Err(Absence::NoDescription);
    if is_described || lost_keys::is_lost(document, "description") {
        return None;
    }
    let consequence = if document.is_subagent() && offer.plugin.is_some() {
        // A plugin offers every file among its subagents, a note too.
        if !offer.is_offered() || offer.value("when_to_use").is_some() {
            return None;
        }
        format!(
            "it is offered as a subagent, and all that Claude is told of it is {}",
            code(offer.description())
        )
    } else if document.is_subagent() {
        // Without a name it may be no subagent at all.
        if offer.name.is_empty() {
            return None;
        }
        "Claude Code drops this subagent".to_owned()
    } else {
        let is_needless = offer.is_manual_by_key()
            || (offer.is_manual && offer.plugin.is_none())
            || offer.when_to_use().is_some()
            || offer.outcome == Err(Absence::TurnedOff);
        let is_meant_so = ["when_to_use", "disable-model-invocation"]
            .iter()
            .any(|key| lost_keys::is_lost(document, key));
        if is_needless || is_meant_so {
            return None;
        }
        match offer.plugin {
            Some(_) => "its plugin does not tell Claude of this skill".to_owned(),
            None => format!(
                "all that Claude is told of this skill is {}",
                code(offer.stand_in())
            ),
        }
    };
    let Some(field) = document.field("description") else {
        let message = format!(
            "There is no `description`, so {consequence}. Say what it does, and when to use it."
        );
        return Some(Finding::new(document.first_line(), message));
    };
    let message = match field.value.shape {
        Shape::List(_) | Shape::Literal(_) => {
            format!("`description` is not a string, so {consequence}. Put it in quotes.")
        }
        _ => format!(
            "`description` holds no text, so {consequence}. Say what it does, and when to use it."
        ),
    };
    Some(Finding::new(field.key_span.clone(), message))
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use crate::fixture::check;

    #[test]
    fn none_or_no_text() {
        check(
            r#"
//- .claude/skills/bare/SKILL.md
# Deploy
//- .claude/skills/empty/SKILL.md
---
description: ""
---
//- .claude/skills/list/SKILL.md
---
description: [TODO fill in]
---
//- .claude/agents/review.md
---
name: reviewer
---
//- .claude/commands/ship.md
Ship it.
//- .claude/skills/manual/SKILL.md
---
disable-model-invocation: true
---
//- .claude/skills/when/SKILL.md
---
when_to_use: After a release.
---
//- ~/.claude/skills/mine/SKILL.md
# Mine
"#,
            expect![[r#"
                .claude/agents/review.md:1 «---» warning[missing-description]: There is no `description`, so Claude Code drops this subagent. Say what it does, and when to use it.
                .claude/skills/bare/SKILL.md:1 «# Deploy» warning[missing-description]: There is no `description`, so all that Claude is told of this skill is `Deploy`. Say what it does, and when to use it.
                .claude/skills/empty/SKILL.md:2 «description» warning[missing-description]: `description` holds no text, so all that Claude is told of this skill is `Skill`. Say what it does, and when to use it.
                .claude/skills/list/SKILL.md:2 «description» warning[missing-description]: `description` is not a string, so all that Claude is told of this skill is `Skill`. Put it in quotes.
            "#]],
        );
    }

    #[test]
    fn one_mistake_has_one_diagnostic() {
        check(
            r"
//- .claude/skills/capital/SKILL.md
---
Description: Deploys.
---
//- .claude/skills/comment/SKILL.md
---
description: #1 way to deploy.
---
//- .claude/skills/touching/SKILL.md
---
description:Deploys.
---
//- .claude/skills/linked/SKILL.md
../../../docs/deploy.md
//- .claude/agents/capital.md
---
Name: capital
description: Reviews.
---
//- .claude/agents/cut.md
---
description: Reviews --- strictly.
name: cut
---
",
            expect![[r#"
                .claude/agents/capital.md:2 «Name» warning[ignored-key]: Claude Code does not read `Name`, so it drops this subagent. Write `name`.
                  ! Write `name`
                .claude/agents/cut.md:2 «---» warning[truncated-description]: The frontmatter ends at this `---`, and the description with it. Write a dash, `—`.
                  ? Write `—`
                .claude/skills/capital/SKILL.md:2 «Description» warning[ignored-key]: Claude Code does not read `Description`. Write `description`.
                  ! Write `description`
                .claude/skills/comment/SKILL.md:2 «#1 way to deploy.» warning[truncated-description]: To YAML ` #` starts a comment, so `description` loses `#1 way to deploy.`. Put it in quotes.
                  ? Put it in quotes
                .claude/skills/linked/SKILL.md:1 «../../../docs/deploy.md» warning[unloaded-file]: This is a link that git checked out as text, so Claude does not get what it leads to. Set `core.symlinks` and check it out again, or put a copy here.
                .claude/skills/touching/SKILL.md:2 «description:Deploys.» warning[invalid-frontmatter]: YAML needs a space after the colon, so its keys are lost.
                  ! Put a space after the colon
                //- .claude/agents/capital.md
                ---
                name: capital
                description: Reviews.
                ---
                //- .claude/skills/capital/SKILL.md
                ---
                description: Deploys.
                ---
                //- .claude/skills/touching/SKILL.md
                ---
                description: Deploys.
                ---
            "#]],
        );
    }
}
