use super::lost_keys;
use crate::checks::rules::frontmatter_faults::{self, FrontmatterFault};
use crate::checks::{Check, Finding, Fix, Goal, kinds};
use crate::model::Document;
use crate::model::offers::description::characters;
use crate::project::Level;
use crate::syntax::frontmatter::yaml;
use crate::text::Edit;
use crate::text::wording::grouped;

pub const CHECK: Check = Check {
    code: "truncated-description",
    level: Level::Warning,
    summary: "A description is cut by ` #`, by `---` or by the limit of the listing.",
    why: "Claude never sees the rest, which often says when to use it. To YAML ` #` starts a comment, and `---` ends the \
          frontmatter even inside a line. A skill's `description` and `when_to_use` are cut at 1,536 characters together; \
          a subagent's is not. A comment, `# like this`, is left alone, and the fix is unsafe, since `#this` may be one too.",
    bad: "//- .claude/skills/triage/SKILL.md\n---\ndescription: Sorts the reports in #bugs by urgency.\n---\n",
    good: "//- .claude/skills/triage/SKILL.md\n---\ndescription: \"Sorts the reports in #bugs by urgency.\"\n---\n",
    kinds: kinds::OFFERS,
    run,
};

fn run(document: &Document<'_>) -> Vec<Finding> {
    let keys: &[&str] = if document.is_subagent() {
        &["description"]
    } else {
        &["description", "when_to_use"]
    };
    let by_comments = keys.iter().filter_map(|key| by_comment(document, key));
    by_comments
        .chain(by_fence(document))
        .chain(by_limit(document))
        .collect()
}

fn by_comment(document: &Document<'_>, key: &str) -> Option<Finding> {
    let field = document.field(key)?;
    let lost = lost_keys::words_in_comment(document, field)?;
    let text = document.text();
    let (span, meant) = match field.value.as_scalar() {
        Some(kept) => (
            field.value.span.start..lost.end,
            format!("{kept}{}", &text[field.value.span.end..lost.end]),
        ),
        None => (lost.clone(), text[lost.clone()].to_owned()),
    };
    let change = document.change(Edit::replace(span, yaml::quote(&meant)));
    let fix = Fix::guess("Put it in quotes", [change], Goal::Keeps);
    let message = format!(
        "To YAML ` #` starts a comment, so `{key}` loses {}. Put it in quotes.",
        document.quote(&lost)
    );
    Some(Finding::new(lost, message).with([fix]))
}

fn by_fence(document: &Document<'_>) -> Option<Finding> {
    let FrontmatterFault::CutDescription(fence) = frontmatter_faults::find(document)? else {
        return None;
    };
    let message =
        "The frontmatter ends at this `---`, and the description with it. Write a dash, `—`.";
    let dashes = document.text()[fence.start..]
        .bytes()
        .take_while(|&byte| byte == b'-')
        .count();
    let change = document.change(Edit::replace(fence.start..fence.start + dashes, "—"));
    let fix = Fix::guess(
        "Write `—`",
        [change],
        Goal::Offers(document.real.to_path_buf()),
    );
    Some(Finding::new(fence, message).with([fix]))
}

fn by_limit(document: &Document<'_>) -> Option<Finding> {
    let offer = document.offer()?;
    if document.is_subagent() || offer.is_manual {
        return None;
    }
    let length = characters(&offer.description());
    let limit = document.model.loader.description_limit();
    if length <= limit {
        return None;
    }
    let field = document
        .field("description")
        .or_else(|| document.field("when_to_use"))?;
    let subject = if offer.when_to_use().is_some() {
        "With `when_to_use`, the description"
    } else {
        "The description"
    };
    let length = grouped(length);
    let limit = grouped(limit);
    let message = format!(
        "{subject} has {length} characters, and is cut at {limit}. Move details into the text."
    );
    Some(Finding::new(field.key_span.clone(), message))
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use crate::fixture::check;

    #[test]
    fn comments_and_fences() {
        check(
            r##"
//- .claude/commands/a.md
---
description: Fixes "issue" #12.
---
//- .claude/commands/b.md
---
description: Reads the
  channel #bugs # keep it short
---
//- .claude/commands/c.md
---
description: Deploys --- after a merge.
---
//- .claude/commands/comment.md
---
description: Writes C# code. # keep it short
when_to_use: "Always" #note
---
//- .claude/commands/closed.md
---
description: Deploys.
----
Text.

---
"##,
            expect![[r#"
                .claude/commands/a.md:2 «#12.» warning[truncated-description]: To YAML ` #` starts a comment, so `description` loses `#12.`. Put it in quotes.
                  ? Put it in quotes
                .claude/commands/b.md:3 «#bugs # keep it short» warning[truncated-description]: To YAML ` #` starts a comment, so `description` loses `#bugs # keep it short`. Put it in quotes.
                  ? Put it in quotes
                .claude/commands/c.md:2 «---» warning[truncated-description]: The frontmatter ends at this `---`, and the description with it. Write a dash, `—`.
                  ? Write `—`
            "#]],
        );
    }

    #[test]
    fn the_limit_is_that_of_the_settings() {
        check(
            r#"
//- .claude/settings.json
{"skillListingMaxDescChars": 20}
//- .claude/skills/long/SKILL.md
---
description: Deploys the app.
when_to_use: After a merge.
---
//- .claude/skills/manual/SKILL.md
---
description: Deploys the app after a merge.
disable-model-invocation: true
---
"#,
            expect![[r#"
                .claude/skills/long/SKILL.md:2 «description» warning[truncated-description]: With `when_to_use`, the description has 33 characters, and is cut at 20. Move details into the text.
            "#]],
        );
    }
}
