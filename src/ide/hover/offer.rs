//! Skills, commands and subagents: the file or a name of it, its keys, its mentions and its arguments.

use std::path::Path;

use super::import;
use super::page::Page;
use crate::ide::{describe_offer, keys};
use crate::model::Offer;
use crate::syntax::frontmatter::fields::Field;
use crate::syntax::{Reference, Role, Size};
use crate::text::wording::{code, longest_backticks, printable};

/// A subagent's description has no limit, and a hover has.
const MOST_CHARACTERS: usize = 2000;

pub fn write(page: &mut Page<'_>, offer: &Offer) {
    let summary = describe_offer::summary(page.document, offer);
    page.add(format!("**{}** · {}", summary.title, summary.cost));
    page.add(summary.details.join(" "));
    if let Some(description) = summary.description {
        let shown: String = description.chars().take(MOST_CHARACTERS).collect();
        let more = if shown.len() < description.len() {
            "…"
        } else {
            ""
        };
        let shown = shown.lines().map(printable).collect::<Vec<_>>().join("\n");
        let fence = "`".repeat(longest_backticks(&shown).max(2) + 1);
        page.add(format!("{fence}text\n{shown}{more}\n{fence}"));
    }
}

/// A key that Claude Code does not read may be another tool's, and gets no hover.
pub fn write_key(page: &mut Page<'_>, field: &Field) {
    let document = page.document;
    let Some((key, meaning)) = keys::of(document).find(|(key, _)| *key == field.key) else {
        return;
    };
    page.add(format!("`{key}`: {meaning}."));
    let shapes_listing = [
        "name",
        "description",
        "when_to_use",
        "disable-model-invocation",
        "tools",
        "disallowedTools",
    ];
    if let Some(offer) = document.offer()
        && shapes_listing.contains(&key)
    {
        write(page, offer);
    }
}

/// Other forms of reference get no hover.
pub fn write_reference(page: &mut Page<'_>, reference: &Reference, path: &Path) {
    if reference.names_offer() {
        let Some(offer) = page.document.named_offer(reference) else {
            return;
        };
        page.add(page.link(&offer.path));
        write(page, offer);
    } else if reference.role == Role::Attaches {
        write_file(
            page,
            path,
            "**Attached on each use.** Its own mentions are not followed.",
        );
    } else if reference.is_bundled() {
        write_file(page, path, "Claude is given its path, and not its text.");
    }
}

fn write_file(page: &mut Page<'_>, path: &Path, note: &str) {
    let document = page.document;
    let Some(node) = document.project.tree.file(path) else {
        return;
    };
    let mut heading = page.link(path);
    if document.model.may_show(&node.real, &document.real)
        && let Ok(source) = document.project.tree.read(&node)
        && source.is_lossless
    {
        heading += &format!(" · {}", Size::of(&source.text));
    }
    page.add(heading);
    page.add(note);
    page.add(import::preview(document, path, &node, None).unwrap_or_default());
}

pub fn write_argument(page: &mut Page<'_>, index: usize) {
    const ORDINALS: [&str; 10] = [
        "first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth",
        "tenth",
    ];
    let Some(ordinal) = ORDINALS.get(index) else {
        return;
    };
    let start = if index == 0 {
        ""
    } else {
        " `$0` is the first."
    };
    let escaped = code(format!("\\${index}"));
    page.add(format!("**The {ordinal} argument.**{start} Without one it stays as written, and {escaped} always does."));
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use crate::fixture::Fixture;
    use crate::ide::hints::lens;
    use crate::model::Document;

    const PROJECT: &str = r"
//- CLAUDE.md
# Shop
Run /ship.
//- .claude/skills/deploy/SKILL.md
---
name: ship
description: Deploys <b>it</b> ```now```.
agent: reviewer
owner: me
---
Read @docs/a.md and ${CLAUDE_SKILL_DIR}/notes.md about $1.
//- .claude/skills/deploy/notes.md
Notes.
//- .claude/skills/api/SKILL.md
---
description: Our API.
paths: docs/**
---
//- .claude/commands/deploy.md
Old.
//- .claude/commands/wipe.md
---
disable-model-invocation: true
---
Wipe @.env
//- .claude/agents/review.md
---
name: reviewer
description: Reviews.
tools: Read
memory: project
---
//- .claude/agents/nameless.md
Text.
//- web/.claude/skills/deploy/SKILL.md
Web.
//- docs/a.md
Steps.
//- .env
KEY=1
";

    /// `at` is a piece of the text with the cursor in it.
    fn hover_in(project: &str, at: &str) -> String {
        let fixture = Fixture::new(&project.replacen(&at.replace("$0", ""), at, 1));
        let hover = fixture.at_cursor(|document, offset| {
            super::super::hover(document, offset, &|_| "…".to_owned())
        });
        hover.flatten().map(|(_, text)| text).unwrap_or_default()
    }

    fn hover(at: &str) -> String {
        hover_in(PROJECT, at)
    }

    #[test]
    fn the_lens_of_each_file() {
        let fixture = Fixture::new(PROJECT);
        let line = |path: &std::path::PathBuf| {
            Some(format!(
                "{}: {}\n",
                fixture.show(path),
                lens(&Document::open(&fixture.model, path)?)?
            ))
        };
        expect![[r#"
            .claude/agents/nameless.md: Subagent: not offered · A subagent needs a name in valid frontmatter.
            .claude/agents/review.md: Subagent reviewer: offered at launch · ~17 tokens in the listing; on use, 0 lines, ~0 tokens
            .claude/commands/deploy.md: Command /deploy: not offered · .claude/skills/deploy/SKILL.md has the same name.
            .claude/commands/wipe.md: Command /wipe: only the user can invoke it · on use, 1 line, ~4 tokens
            .claude/skills/api/SKILL.md: Skill /api: offered once Claude reads a matching file (1 file) · ~6 tokens in the listing; on use, 0 lines, ~0 tokens
            .claude/skills/deploy/SKILL.md: Skill /deploy: offered at launch · ~21 tokens in the listing; on use, 1 line, ~21 tokens
            CLAUDE.md: Loads always, at launch · 2 lines, ~7 tokens; the listing of 1 skill and 1 subagent adds ~38 tokens
            web/.claude/skills/deploy/SKILL.md: Skill /web:deploy: offered once Claude reads a file in web/ · ~48 tokens in the listing; on use, 1 line, ~2 tokens
        "#]].assert_eq(&fixture.model.document_paths().iter().filter_map(line).collect::<String>());
    }

    #[test]
    fn files_and_names() {
        expect![[r#"
            [.claude/skills/deploy/SKILL.md](…)

            **Skill `/deploy`: offered at launch** · ~21 tokens in the listing; on use, 1 line, ~21 tokens

            It keeps its description: the listing needs 6,372 characters and has 30,000. `/ship` invokes it too.

            ````text
            Deploys &lt;b&gt;it&lt;/b&gt; ```now```.
            ````"#]]
        .assert_eq(&hover("/sh$0ip"));
        expect![[r#"
            [.claude/agents/review.md](…)

            **Subagent `reviewer`: offered at launch** · ~17 tokens in the listing; on use, 0 lines, ~0 tokens

            Tools: `Read, Write, Edit`.

            ```text
            Reviews.
            ```"#]]
        .assert_eq(&hover("agent: rev$0iewer"));
        expect![[r#"
            **Command `/deploy`: not offered** · 1 line, ~2 tokens

            `.claude/skills/deploy/SKILL.md` has the same name."#]]
        .assert_eq(&hover("Ol$0d."));
        expect![[r#"
            **Skill `/api`: offered once Claude reads a matching file** · ~6 tokens in the listing; on use, 0 lines, ~0 tokens

            It keeps its description: the listing needs 15 characters and has 30,000.

            ```text
            Our API.
            ```

            It applies to 1 file:

            - [docs/a.md](…)"#]].assert_eq(&hover("pa$0ths"));
        expect![[r#"
            **Loads always, at launch** · 2 lines, ~7 tokens; the listing of 1 skill and 1 subagent adds ~38 tokens

            It applies to every file."#]]
        .assert_eq(&hover("# Sh$0op"));
    }

    #[test]
    fn keys_mentions_and_arguments() {
        expect!["`memory`: Where it keeps its memory; adds Read, Write and Edit."]
            .assert_eq(&hover("mem$0ory"));
        expect![[r#"
            [docs/a.md](…) · 1 line, ~3 tokens

            **Attached on each use.** Its own mentions are not followed.

            ```markdown
            Steps.
            ```"#]]
        .assert_eq(&hover("@do$0cs"));
        expect![[r#"
            [.claude/skills/deploy/notes.md](…) · 1 line, ~3 tokens

            Claude is given its path, and not its text.

            ```markdown
            Notes.
            ```"#]]
        .assert_eq(&hover("}/no$0tes"));
        expect![[r#"
            [.env](…)

            **Attached on each use.** Its own mentions are not followed."#]]
        .assert_eq(&hover("@.e$0nv"));
        expect![[
            r#"**The second argument.** `$0` is the first. Without one it stays as written, and `\$1` always does."#
        ]]
        .assert_eq(&hover("about $0$1"));
        assert_eq!(hover("ow$0ner"), "");
    }

    #[test]
    fn a_description_over_the_budget() {
        let settings = "//- .claude/settings.json\n{\"skillListingBudgetFraction\": 0.001}\n";
        let project = format!("{PROJECT}{settings}");
        expect![[r#"
            `description`: What Claude chooses it by.

            **Skill `/deploy`: offered at launch** · ~6 tokens in the listing, without its description; on use, 1 line, ~21 tokens

            Claude sees only its name: the listing needs 6,372 characters and has 3,000. `/ship` invokes it too."#]].assert_eq(&hover_in(&project, "descr$0iption: Deploys"));
        expect![[r#"
            **Loads always, at launch** · 2 lines, ~7 tokens; the listing of 1 skill and 1 subagent adds ~23 tokens (1 description over the budget)

            It applies to every file."#]].assert_eq(&hover_in(&project, "# Sh$0op"));
    }

    #[cfg(unix)]
    #[test]
    fn no_text_from_outside() {
        let project = "//- CLAUDE.md\nRun /a.\n//- .claude/commands/a.md -> ../../../private.md\n//- ../private.md\nHidden.\n";
        let text = hover_in(project, "Run /$0a");
        assert!(
            text.contains("offered at launch") && !text.contains("Hidden"),
            "{text}"
        );
    }
}
