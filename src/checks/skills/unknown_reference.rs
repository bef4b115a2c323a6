use crate::checks::{Check, Finding, Fix, Goal, kinds};
use crate::files::paths;
use crate::intent::{nearest, other_tools};
use crate::model::Offer;
use crate::model::offers::names::letters_of;
use crate::model::{Document, Scope};
use crate::project::Level;
use crate::release::{BUILT_IN_SKILLS, BUILT_IN_SUBAGENTS, TOOLS};
use crate::syntax::limits::EXAMINED;
use crate::syntax::{Base, Form, Reference, Role};
use crate::text::wording::code;
use crate::text::{Edit, Span};

pub const CHECK: Check = Check {
    code: "unknown-reference",
    level: Level::Warning,
    summary: "A name in `skills`, `agent`, `tools` or `subagent_type` is a slip away from a known one.",
    why: "The skill is not preloaded, the tool is left out, or another subagent runs. A subagent goes by its `name`, not \
          by its file's, and a skill that only the user invokes cannot be preloaded. A name that is like nothing here is \
          left alone: it may come from a plugin, a server or another user's home. The fix is safe if only letter case \
          or `-` and `_` differ, and unsafe for a tool, which it would grant.",
    bad: "//- .claude/agents/review.md\n---\nname: reviewer\ndescription: Reviews a change.\ntools: Read, grep\n---\n",
    good: "//- .claude/agents/review.md\n---\nname: reviewer\ndescription: Reviews a change.\ntools: Read, Grep\n---\n",
    kinds: kinds::OFFERS,
    run,
};

fn run(document: &Document<'_>) -> Vec<Finding> {
    let names = document.references(Role::Invokes);
    let mut findings: Vec<Finding> = names
        .take(EXAMINED)
        .filter_map(|name| of_name(document, name))
        .collect();
    if document.is_subagent() {
        findings.extend(
            ["tools", "disallowedTools"]
                .into_iter()
                .flat_map(|key| of_tools(document, key)),
        );
    }
    findings
}

fn of_name(document: &Document<'_>, reference: &Reference) -> Option<Finding> {
    let name = reference.path.as_str();
    let is_skill = reference.base == Base::Skills;
    if let Some(offer) = document.named_offer(reference) {
        if !is_skill || !offer.is_manual || (offer.is_undescribed() && !offer.is_manual_by_key()) {
            return None;
        }
        let message = format!(
            "Only the user can invoke {}, so it is not preloaded. Let Claude invoke it, or remove it here.",
            code(name)
        );
        return Some(Finding::new(reference.span.clone(), message));
    }
    // What is there and is not offered has a diagnostic of its own.
    let is_there = document
        .model
        .offers_like(name)
        .any(|offer| offer.name == name && !offer.is_offered());
    let built_in = if is_skill {
        BUILT_IN_SKILLS.map(|(name, _)| name).to_vec()
    } else {
        BUILT_IN_SUBAGENTS.to_vec()
    };
    let is_forgiven = |known: &&str| {
        reference.form == Form::SubagentType && letters_of(known) == letters_of(name)
    };
    if is_there || built_in.contains(&name) || built_in.iter().any(is_forgiven) {
        return None;
    }
    let (noun, consequence) = match reference.form {
        Form::Preload => ("skill", "it is not preloaded"),
        Form::Agent => ("subagent", "a general one runs"),
        _ => ("subagent", "the call fails"),
    };
    let problem = format!("No {noun} is named {}, so {consequence}", code(name));
    // A file of the project must not be bent to a name that only one person has.
    let plugin = document.plugin().map(|it| &it.root);
    let can_name = document.can_name(reference);
    let is_nameable = |it: &&Offer| {
        can_name(it)
            && it.scope == Scope::Project
            && it.plugin.as_ref().map(|it| &it.root) == plugin
    };
    let has_file_name = |path| paths::name(path).strip_suffix(".md") == Some(name);
    if !is_skill
        && let Some(offer) = document
            .model
            .offers_like(name)
            .filter(is_nameable)
            .find(|offer| has_file_name(&offer.path))
    {
        let message = match offer.plugin {
            Some(_) => format!(
                "{problem}. With its plugin's prefix, it is {}.",
                code(&offer.name)
            ),
            None => format!(
                "{problem}. The `name` in {} is {}.",
                document.name(&offer.path),
                code(&offer.name)
            ),
        };
        return Some(Finding::new(reference.span.clone(), message).with(rewrite(
            document,
            &reference.span,
            name,
            &offer.name,
        )));
    }
    let offers = document.model.offers();
    let names = document.model.memo(&document.project.root, || {
        let names = offers
            .iter()
            .map(|it| [Some(it.name.as_str()), it.alias()].into_iter().flatten());
        nearest::OneSlipIndex::of(names)
    });
    let near = names.near(name).map(|id| &offers[id]);
    let own = near
        .filter(is_nameable)
        .flat_map(|offer| [Some(offer.name.as_str()), offer.alias()])
        .flatten();
    let meant = slip_from(name, own.chain(built_in))?;
    let message = format!("{problem}. Did you mean {}?", code(meant));
    Some(Finding::new(reference.span.clone(), message).with(rewrite(
        document,
        &reference.span,
        name,
        meant,
    )))
}

fn of_tools(document: &Document<'_>, key: &str) -> Vec<Finding> {
    let Some(field) = document.field(key) else {
        return Vec::new();
    };
    let entries = field.value.names(document.text());
    let tool_of = |entry: &'_ str| entry.split('(').next().unwrap_or(entry).to_owned();
    let consequence = if key == "tools" {
        "the subagent lacks it"
    } else {
        "the subagent keeps it"
    };
    let mut findings = Vec::new();
    for entry in entries.iter().take(EXAMINED) {
        let tool = tool_of(entry.text);
        if TOOLS.contains(&tool.as_str()) {
            continue;
        }
        let Some(meant) = slip_from(&tool, TOOLS.iter().copied()) else {
            continue;
        };
        // A file for several tools may have both spellings.
        if entries.iter().any(|other| tool_of(other.text) == meant) {
            continue;
        }
        let message = format!(
            "No tool is named {}, so {consequence}. Did you mean `{meant}`?",
            code(&tool)
        );
        let fix =
            rewrite(document, &entry.span, &tool, meant).map(|fix| fix.safe_if(key != "tools"));
        findings.push(Finding::new(entry.span.clone(), message).with(fix));
    }
    findings
}

fn slip_from<'a>(name: &str, known: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    nearest::among(name, known, |letters| {
        usize::from(letters >= nearest::SHORTEST_NAME)
    })
}

/// `None` if the name is not written as it reads, or the new one would need quotes.
fn rewrite(document: &Document<'_>, span: &Span, name: &str, meant: &str) -> Option<Fix> {
    let is_word = meant
        .chars()
        .all(|c| c.is_alphanumeric() || "-_:".contains(c));
    if !is_word || !document.text()[span.clone()].starts_with(name) {
        return None;
    }
    let change = document.change(Edit::replace(span.start..span.start + name.len(), meant));
    Some(
        Fix::safe(format!("Write {}", code(meant)), [change], Goal::Keeps).safe_if(
            nearest::is_respelling(name, meant)
                && !other_tools::share(document.model, &document.real),
        ),
    )
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use crate::fixture::check;

    #[test]
    fn slips() {
        check(
            r#"
//- .claude/agents/review.md
---
name: strict-reviewer
description: Reviews.
skills: [api_design, api-desing, release]
tools: Read, grep, Wirte, bash(git diff)
---
//- .claude/skills/api-design/SKILL.md
---
description: Our API.
context: fork
agent: review
---
Call Agent(subagent_type="strict-reviwer").
//- .claude/skills/release/SKILL.md
---
description: Releases.
disable-model-invocation: true
---
"#,
            expect![[r#"
                .claude/agents/review.md:4 «api_design» warning[unknown-reference]: No skill is named `api_design`, so it is not preloaded. Did you mean `api-design`?
                  ! Write `api-design`
                .claude/agents/review.md:4 «api-desing» warning[unknown-reference]: No skill is named `api-desing`, so it is not preloaded. Did you mean `api-design`?
                  ? Write `api-design`
                .claude/agents/review.md:4 «release» warning[unknown-reference]: Only the user can invoke `release`, so it is not preloaded. Let Claude invoke it, or remove it here.
                .claude/agents/review.md:5 «grep» warning[unknown-reference]: No tool is named `grep`, so the subagent lacks it. Did you mean `Grep`?
                  ? Write `Grep`
                .claude/agents/review.md:5 «Wirte» warning[unknown-reference]: No tool is named `Wirte`, so the subagent lacks it. Did you mean `Write`?
                  ? Write `Write`
                .claude/agents/review.md:5 «bash(git diff)» warning[unknown-reference]: No tool is named `bash`, so the subagent lacks it. Did you mean `Bash`?
                  ? Write `Bash`
                .claude/skills/api-design/SKILL.md:4 «review» warning[unknown-reference]: No subagent is named `review`, so a general one runs. The `name` in `.claude/agents/review.md` is `strict-reviewer`.
                  ? Write `strict-reviewer`
                .claude/skills/api-design/SKILL.md:6 «strict-reviwer» warning[unknown-reference]: No subagent is named `strict-reviwer`, so the call fails. Did you mean `strict-reviewer`?
                  ? Write `strict-reviewer`
                //- .claude/agents/review.md
                ---
                name: strict-reviewer
                description: Reviews.
                skills: [api-design, api-desing, release]
                tools: Read, grep, Wirte, bash(git diff)
                ---
            "#]],
        );
    }

    #[test]
    fn names_that_work_or_come_from_elsewhere() {
        check(
            r#"
//- .claude/agents/review.md
---
name: strict-reviewer
description: Reviews.
skills: nick, db:seed, kit:style, step-2, simplify, frontend-design
tools: Read, Task, mcp__docs__search, Agent(worker, other)
---
//- .claude/commands/db/seed.md
Seed it with subagent_type: Strict_Reviewer, subagent_type: explore or subagent_type: planner.
//- .claude/skills/step-1/SKILL.md
---
name: nick
description: Starts.
agent: Explore
---
"#,
            expect![""],
        );
    }
}
