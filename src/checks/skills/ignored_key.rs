use super::lost_keys;
use crate::checks::{Check, Finding, Fix, Goal, kinds};
use crate::intent::{nearest, other_tools};
use crate::model::offers::names::letters_of;
use crate::model::{Document, Offer, Placement};
use crate::project::Level;
use crate::syntax::frontmatter::fields::{Field, Shape};
use crate::text::wording::code;
use crate::text::{Edit, switch};

pub const CHECK: Check = Check {
    code: "ignored-key",
    level: Level::Warning,
    summary: "A key of a skill, a command or a subagent is almost one that Claude Code reads.",
    why: "Keys are exact, and any other is ignored in silence. A subagent with `allowed-tools` gets every tool, and a \
          command's `paths` does nothing. Keys of your own are left alone, and so is one that would change nothing. The \
          fix is safe only if letter case or separators alone differ, no other tool reads the file through a link, and the \
          key does not grant tools, run commands or limit when a skill is offered.",
    bad: "//- .claude/agents/review.md\n---\nname: reviewer\ndescription: Reviews a change.\nallowed-tools: Read\n---\n",
    good: "//- .claude/agents/review.md\n---\nname: reviewer\ndescription: Reviews a change.\ntools: Read\n---\n",
    kinds: kinds::OFFERS,
    run,
};

/// What these do was never tried, since they never worked.
const FAR_REACHING_KEYS: [&str; 10] = [
    "allowed-tools",
    "tools",
    "hooks",
    "permissionMode",
    "mcpServers",
    "paths",
    "context",
    "memory",
    "model",
    "effort",
];

fn run(document: &Document<'_>) -> Vec<Finding> {
    let Some(frontmatter) = document.frontmatter() else {
        return Vec::new();
    };
    let misspelt = frontmatter
        .fields
        .iter()
        .filter_map(|field| misspelt(document, field));
    misspelt.chain(paths_of_command(document)).collect()
}

fn misspelt(document: &Document<'_>, field: &Field) -> Option<Finding> {
    let key = lost_keys::meant_key(document, field)?;
    let has_right_key = document
        .documented_keys()
        .iter()
        .any(|it| letters_of(it) == letters_of(key) && document.field(it).is_some());
    if has_right_key || changes_nothing(document, key, field) {
        return None;
    }
    let consequence = match key {
        "tools" if document.offer().is_some_and(Offer::is_offered) => {
            ", so this subagent gets every tool"
        }
        "disable-model-invocation" => ", so Claude can still invoke this",
        "name" | "description" if document.is_subagent() && document.plugin().is_none() => {
            ", so it drops this subagent"
        }
        _ => "",
    };
    let message = format!(
        "Claude Code does not read {}{consequence}. Write `{key}`.",
        code(&field.key)
    );
    let change = document.change(Edit::replace(field.key_span.clone(), key));
    let fix = Fix::safe(
        format!("Write `{key}`"),
        [change],
        Goal::Offers(document.real.to_path_buf()),
    );
    // A key with other letters, or in a file that another tool reads, may be that tool's own.
    let spellings = document
        .frontmatter()?
        .fields
        .iter()
        .filter(|it| letters_of(&it.key) == letters_of(key));
    let is_safe = nearest::is_respelling(&field.key, key)
        && spellings.count() == 1
        && !FAR_REACHING_KEYS.contains(&key)
        && !other_tools::share(document.model, &document.real);
    Some(Finding::new(field.key_span.clone(), message).with([fix.safe_if(is_safe)]))
}

/// Whether the right key with this value would do what leaving it out does.
fn changes_nothing(document: &Document<'_>, key: &str, field: &Field) -> bool {
    if is_command(document) && ["name", "paths"].contains(&key) {
        return true;
    }
    let [value] = field.value.items() else {
        return field.value.items().is_empty() && key != "tools";
    };
    let written = match &value.shape {
        Shape::Other => {
            return ["", "null", "~", "{}"].contains(&document.text()[value.span.clone()].trim());
        }
        _ => value.as_scalar().unwrap_or("").trim(),
    };
    match key {
        _ if written.is_empty() => true,
        "disable-model-invocation" | "background" => !value.is_on(),
        "user-invocable" => switch(written) != Some(false),
        "tools" => written == "*" || written.eq_ignore_ascii_case("all"),
        "name" => {
            document.offer().is_some_and(|offer| offer.name == written)
                || (!document.is_subagent() && written.contains(' '))
        }
        _ => [
            ("model", "inherit"),
            ("permissionMode", "default"),
            ("shell", "bash"),
            ("paths", "**"),
        ]
        .contains(&(key, written)),
    }
}

fn paths_of_command(document: &Document<'_>) -> Option<Finding> {
    let paths = document.frontmatter()?.scope()?;
    if document.plugin().is_some() && !document.is_subagent() {
        let message = "`paths` does nothing in a plugin, so this is offered whatever Claude reads.";
        return Some(Finding::new(paths.key.clone(), message).at_most(Level::Info));
    }
    if !is_command(document) {
        return None;
    }
    let message = "`paths` does nothing in a command, which is offered whatever Claude reads. Make it a skill.";
    Some(Finding::new(paths.key.clone(), message))
}

fn is_command(document: &Document<'_>) -> bool {
    document.placement == Some(Placement::Command)
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use crate::fixture::check;

    #[test]
    fn near_misses() {
        check(
            r"
//- .claude/skills/wipe/SKILL.md
---
description: Wipes the cache.
disable_model_invocation: true
allowedTools: Bash
argument-hints: name
---
//- .claude/agents/review.md
---
name: reviewer
description: Reviews.
allowed_tools: [Read]
max-turns: 3
---
//- .claude/commands/route.md
---
paths: src/**
---
",
            expect![[r#"
                .claude/agents/review.md:4 «allowed_tools» warning[ignored-key]: Claude Code does not read `allowed_tools`, so this subagent gets every tool. Write `tools`.
                  ? Write `tools`
                .claude/agents/review.md:5 «max-turns» warning[ignored-key]: Claude Code does not read `max-turns`. Write `maxTurns`.
                  ! Write `maxTurns`
                .claude/commands/route.md:2 «paths» warning[ignored-key]: `paths` does nothing in a command, which is offered whatever Claude reads. Make it a skill.
                .claude/skills/wipe/SKILL.md:3 «disable_model_invocation» warning[ignored-key]: Claude Code does not read `disable_model_invocation`, so Claude can still invoke this. Write `disable-model-invocation`.
                  ! Write `disable-model-invocation`
                .claude/skills/wipe/SKILL.md:4 «allowedTools» warning[ignored-key]: Claude Code does not read `allowedTools`. Write `allowed-tools`.
                  ? Write `allowed-tools`
                .claude/skills/wipe/SKILL.md:5 «argument-hints» warning[ignored-key]: Claude Code does not read `argument-hints`. Write `argument-hint`.
                  ? Write `argument-hint`
                //- .claude/agents/review.md
                ---
                name: reviewer
                description: Reviews.
                allowed_tools: [Read]
                maxTurns: 3
                ---
                //- .claude/skills/wipe/SKILL.md
                ---
                description: Wipes the cache.
                disable-model-invocation: true
                allowedTools: Bash
                argument-hints: name
                ---
            "#]],
        );
    }

    #[test]
    fn keys_that_change_nothing() {
        check(
            r#"
//- .claude/skills/wipe/SKILL.md
---
Name: wipe
description: Wipes the cache.
descriptions: {ko: 지움}
user-invokable: true
disable_model_invocation: false
disallowedTools: Write
allowed_tools:
argument_hint: ""
Model: inherit
models: all
argument: one
tools: Read
---
//- .claude/agents/review.md
---
name: reviewer
description: Reviews.
tools: Read
allowed-tools: Read
argument-hint: file
---
"#,
            expect![""],
        );
    }
}
