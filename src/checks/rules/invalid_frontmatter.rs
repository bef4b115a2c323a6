use super::frontmatter_faults::{self, FrontmatterFault};
use super::{quoting, unmatched};
use crate::checks::{Check, Finding, Fix, Goal};
use crate::model::{Document, DocumentKind};
use crate::project::Level;
use crate::syntax::Frontmatter;
use crate::syntax::frontmatter::{FOREIGN_KEYS, ON_REQUEST_KEYS, Validity};
use crate::text::wording::code;
use crate::text::{Edit, Span, lines};

pub const CHECK: Check = Check {
    code: "invalid-frontmatter",
    level: Level::Error,
    summary: "A rule loses its `paths`, or a skill its keys: the frontmatter is not valid YAML, not first or not closed.",
    why: "A rule with no usable `paths` loads in every session. A skill or a command loses every key, and a subagent \
          is dropped; there this is a warning. Frontmatter must open with `---` on the very first line, \
          and ends at the next `---`, even inside a line. A list item that starts with `*` or `{` needs quotes. \
          Frontmatter does not reach Claude, so a fix is unsafe if a line could be either a key or an instruction, or if \
          no file would match.",
    bad: "//- .claude/rules/types.md\n---\npaths:\n  - **/*.ts\n---\nNo `any`.\n//- app.ts\n",
    good: "//- .claude/rules/types.md\n---\npaths:\n  - \"**/*.ts\"\n---\nNo `any`.\n//- app.ts\n",
    kinds: &[
        DocumentKind::Instructions,
        DocumentKind::ImportedProse,
        DocumentKind::ImportedCode,
        DocumentKind::Skill,
        DocumentKind::Command,
        DocumentKind::Subagent,
    ],
    run,
};

/// Keys whose value may well be a sentence, in lower case.
const DESCRIPTIVE_KEYS: [&str; 9] = [
    "paths",
    "name",
    "title",
    "description",
    "summary",
    "when_to_use",
    "argument-hint",
    "allowed-tools",
    "tags",
];
/// So many words without quotes read as a sentence.
const SENTENCE_WORDS: usize = 3;

fn run(document: &Document<'_>) -> Vec<Finding> {
    finding(document).into_iter().collect()
}

fn finding(document: &Document<'_>) -> Option<Finding> {
    if document.is_offer() && !document.is_own_offer() {
        return None;
    }
    Some(match frontmatter_faults::find(document)? {
        FrontmatterFault::NoSpace(line) => no_space(document, line),
        FrontmatterFault::Broken {
            frontmatter,
            line,
            reason,
        } => broken(document, frontmatter, line, reason),
        FrontmatterFault::CutShort(fence) => Finding::new(
            fence,
            format!(
                "The frontmatter ends at this `---`, {}. Reword the line.",
                consequence(document)
            ),
        ),
        FrontmatterFault::CutDescription(_) => return None,
        FrontmatterFault::Unclosed { candidates, key } => unclosed(document, &candidates, key),
        FrontmatterFault::Unopened { key, fence } => unopened(document, key, &fence),
        FrontmatterFault::NotFirst { fence, yaml } => not_first(document, fence, yaml),
    })
}

fn no_space(document: &Document<'_>, line: Span) -> Finding {
    let key = document.text()[line.clone()]
        .split(':')
        .next()
        .unwrap_or("");
    let edit = Edit::insert(line.start + key.len() + 1, " ");
    let message = format!(
        "YAML needs a space after the colon, {}.",
        consequence(document)
    );
    Finding::new(line, message).with(fix(document, "Put a space after the colon", vec![edit]))
}

fn broken(
    document: &Document<'_>,
    frontmatter: &Frontmatter,
    line: &Span,
    reason: &str,
) -> Finding {
    let text = document.text();
    let consequence = consequence(document);
    if document.is_offer()
        && let Some(edit) =
            quoting::description_as_block(text, &frontmatter.yaml, document.documented_keys())
        && edit.span.contains(&line.start)
    {
        let message = format!(
            "The lines of this description are not valid YAML, {consequence}. Indent them below `description: |`."
        );
        let block =
            fix(document, "Make the description a block", vec![edit]).map(|fix| fix.safe_if(false));
        return Finding::new(line.clone(), message).with(block);
    }
    let edits = quoting::edits(text, &frontmatter.yaml);
    let mut quotations = edits.iter().filter(|edit| !edit.text.trim().is_empty());
    let on_broken_line = quotations
        .clone()
        .find(|edit| line.contains(&edit.span.start));
    // A parser stops some lines after an open quote, and in a block that another line's repair has broken
    // [frontmatter-block-repair].
    let at_fault = on_broken_line.or(quotations.next());
    let mut message = match at_fault {
        Some(edit) => {
            format!(
                "{} is not valid YAML, {consequence}. Write {}.",
                document.quote(&edit.span),
                code(&edit.text)
            )
        }
        None if document.is_offer() => format!(
            "The frontmatter is not valid YAML ({}), {consequence}. Write each entry on a line of its own, as `key: \"value\"`.",
            code(reason)
        ),
        None => format!(
            "The frontmatter is not valid YAML ({}), {consequence}. Write `paths:`, and each pattern on a line below it, as `- \"src/**\"`.",
            code(reason)
        ),
    };
    let with_lf = Frontmatter::parse(&text[..frontmatter.end()].replace("\r\n", "\n"));
    if with_lf.is_some_and(|it| matches!(it.validity, Validity::Repaired(_))) {
        message
            .push_str(" Claude Code repairs this only in a file with LF line endings, not CRLF.");
    }
    let span = at_fault.map_or(line, |edit| &edit.span).clone();
    let is_safe = quoting::is_certain(document, &edits);
    Finding::new(span, message)
        .with(fix(document, "Quote the YAML", edits).map(|fix| fix.safe_if(is_safe)))
}

fn unclosed(document: &Document<'_>, candidates: &[Span], key: usize) -> Finding {
    let text = document.text();
    let consequence = consequence(document);
    let fence = lines::line_at(text, 0);
    let start = lines::next_line(text, fence.end);
    let count = key + yaml_from_key(text, &candidates[key..]);
    let last = &candidates[count - 1];
    if &text[fence.end..start] == "\r" {
        let message =
            format!("The lines end in CR alone, {consequence}. Save the file with LF or CRLF.");
        return Finding::new(fence, message);
    }
    let below = lines::line_at(text, lines::next_line(text, last.end));
    // YAML's own end marker would be left as the first line of the text.
    let edit = if text[below.clone()].trim_end() == "..." {
        Edit::replace(below, "---")
    } else {
        Edit::insert(last.end, format!("{}---", lines::ending(text)))
    };
    let message =
        format!("The frontmatter is never closed, {consequence}. End it with a line of `---`.");
    let may_go_on = text[lines::next_line(text, last.end)..].starts_with(char::is_lowercase);
    let is_clear = !may_go_on
        && !has_more_yaml(document, last.end)
        && !holds_instruction(document, start..last.end);
    let close = fix(document, "Close the frontmatter", vec![edit]).map(|fix| fix.safe_if(is_clear));
    Finding::new(fence, message).with(close)
}

/// How many of these lines, of which the first has a key that counts, come before the instructions start.
fn yaml_from_key(text: &str, candidates: &[Span]) -> usize {
    let mut entry = "";
    for (count, line) in candidates.iter().enumerate() {
        let line = text[line.clone()].trim_end();
        let is_entry = !line.starts_with([' ', '\t', '-', ']']);
        let is_text = if is_entry {
            is_labelled_text(line)
        } else {
            !continues(entry, line)
        };
        if is_text && count > 0 {
            return count;
        }
        if is_entry {
            entry = line;
        }
    }
    candidates.len()
}

/// `IMPORTANT: ask first` and a URL are valid YAML too.
fn is_labelled_text(line: &str) -> bool {
    let Some((key, value)) = line.split_once(':') else {
        return false;
    };
    if DESCRIPTIVE_KEYS.contains(&key.to_lowercase().as_str()) || FOREIGN_KEYS.contains(&key) {
        return false;
    }
    !key.starts_with(|c: char| c.is_ascii_lowercase())
        || value.starts_with("//")
        || is_sentence(value)
}

/// Whether an indented line or a list item is part of the entry above it.
fn continues(entry: &str, line: &str) -> bool {
    let (key, value) = entry.split_once(':').unwrap_or_default();
    let item = line.trim_start().strip_prefix("- ");
    let has_value = !value.split('#').next().unwrap_or("").trim().is_empty();
    if has_value && line.starts_with('-') {
        return false;
    }
    key != "paths" || !is_sentence(item.unwrap_or(line))
}

fn is_sentence(value: &str) -> bool {
    let value = value.split(" #").next().unwrap_or(value).trim();
    let words = value
        .split_whitespace()
        .filter(|word| !word.contains(['/', '*', ',']))
        .count();
    let has_full_stop = words > 1 && value.ends_with(['.', '!']);
    !value.starts_with(['"', '\'', '[', '{']) && (words >= SENTENCE_WORDS || has_full_stop)
}

/// Whether a line that a fix would make frontmatter may be written for Claude, in whatever language: it has no key
/// that some tool reads, or it is no value of the key above it.
fn holds_instruction(document: &Document<'_>, yaml: Span) -> bool {
    let mut is_in_text = false;
    document.text()[yaml]
        .lines()
        .filter(|line| !line.trim().is_empty())
        .any(|line| {
            if let Some((key, value)) = line
                .split_once(':')
                .filter(|(key, _)| is_known_key(document, key))
            {
                is_in_text = key != "paths" && value.trim_start().starts_with(['|', '>']);
                return false;
            }
            let is_indented = line.starts_with([' ', '\t']);
            let item = line
                .trim_start()
                .strip_prefix("- ")
                .or(is_indented.then_some(line));
            !(is_in_text && is_indented) && line.trim() != "]" && !item.is_some_and(is_plain_value)
        })
}

fn is_known_key(document: &Document<'_>, key: &str) -> bool {
    let lists = [
        &DESCRIPTIVE_KEYS[..],
        &FOREIGN_KEYS,
        &ON_REQUEST_KEYS,
        document.documented_keys(),
    ];
    lists.iter().any(|keys| keys.contains(&key))
}

/// Whether the YAML may go on after a blank line or a comment.
fn has_more_yaml(document: &Document<'_>, end: usize) -> bool {
    let mut rest = document.text()[end..]
        .lines()
        .filter(|line| !line.trim().is_empty() && !line.starts_with('#'));
    let goes_on = |line: &str| {
        line.starts_with([' ', '\t']) || line.strip_prefix("- ").is_some_and(is_plain_value)
    };
    rest.clone().next().is_some_and(goes_on)
        || rest.any(|line| {
            line.split_once(':')
                .is_some_and(|(key, _)| is_known_key(document, key))
        })
}

/// In quotes, or one word in ASCII.
fn is_plain_value(value: &str) -> bool {
    let value = value.split(" #").next().unwrap_or(value).trim();
    let is_word = value.bytes().all(|byte| byte.is_ascii_graphic()) && !value.ends_with(['.', '!']);
    is_word || value.starts_with(['"', '\''])
}

fn unopened(document: &Document<'_>, key: Span, fence: &Span) -> Finding {
    let text = document.text();
    let start = lines::line_at(text, 0).start;
    let edit = Edit::insert(start, format!("---{}", lines::ending(text)));
    let message = format!(
        "The frontmatter is never opened, {}. Make `---` the first line.",
        consequence(document)
    );
    let is_clear = !holds_instruction(document, start..fence.start);
    let open = fix(document, "Open the frontmatter", vec![edit]).map(|fix| fix.safe_if(is_clear));
    Finding::new(key, message).with(open)
}

fn not_first(document: &Document<'_>, fence: Span, yaml: Span) -> Finding {
    let text = document.text();
    let block = fence.start..lines::next_line(text, yaml.end);
    let message = format!(
        "Frontmatter counts only on the very first line, {}. Move it to the top.",
        consequence(document)
    );
    let finding = Finding::new(fence, message);
    // Moving it would only displace the frontmatter that is there.
    if document.frontmatter().is_some() {
        return finding;
    }
    // Below a heading or a sentence, it may be an example.
    let is_at_top = document
        .markdown()
        .is_some_and(|it| it.content.size_within(text, &(0..block.start)).tokens == 0);
    let moved = fix(
        document,
        "Move the frontmatter to the top",
        move_to_top(text, block),
    );
    finding.with(moved.map(|fix| fix.safe_if(is_at_top && !holds_instruction(document, yaml))))
}

fn move_to_top(text: &str, block: Span) -> Vec<Edit> {
    let before = lines::start_of_text(text)..block.start;
    if text[before.clone()].trim().is_empty() {
        return vec![Edit::replace(before, "")];
    }
    let moved = format!("{}{}", text[block.clone()].trim_end(), lines::ending(text));
    vec![Edit::insert(before.start, moved), Edit::replace(block, "")]
}

fn consequence(document: &Document<'_>) -> &'static str {
    if document.is_subagent()
        && document.plugin().is_none()
        && document
            .field("name")
            .and(document.field("description"))
            .is_none()
    {
        return "so Claude Code drops this subagent";
    }
    if document.is_offer() {
        "so its keys are lost"
    } else {
        "so `paths` is lost and the rule loads always"
    }
}

fn fix(document: &Document<'_>, title: &str, edits: Vec<Edit>) -> Option<Fix> {
    if edits.is_empty() {
        return None;
    }
    // A rule that loads always would else come to load never.
    let is_safe = document.is_offer() || unmatched::would_match(document, &edits);
    let changes = edits.into_iter().map(|edit| document.change(edit));
    if !document.is_offer() {
        return Some(Fix::safe(title, changes, Goal::Scopes(String::new())).safe_if(is_safe));
    }
    Some(Fix::safe(
        title,
        changes,
        Goal::Offers(document.real.to_path_buf()),
    ))
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use crate::fixture::check;

    #[test]
    fn lines_that_end_in_a_carriage_return() {
        check(
            "//- .claude/rules/a.md\n---\rpaths: src\r---\rText.\n",
            expect![[r#"
                .claude/rules/a.md:1 «---» error[invalid-frontmatter]: The lines end in CR alone, so `paths` is lost and the rule loads always. Save the file with LF or CRLF.
            "#]],
        );
    }

    #[test]
    fn skills_commands_and_subagents() {
        check(
            r#"
//- .claude/skills/wipe/SKILL.md
---
description: "Wipe" the database
---
//- .claude/skills/late/SKILL.md
# Late
---
description: Deploys the app.
---
//- .claude/commands/open.md
---
description: Seeds the tables.

Seed them.
//- .claude/agents/review.md
---
name: reviewer
description: Reviews a change. Examples:

<example>
user: "Look at this"
</example>
model: opus
---
//- .claude/commands/template.md
Start each page like this:

---
description: What it is about
---
//- .claude/commands/rules.md
---
Not YAML: at: all
  - x: [
---
"#,
            expect![[r#"
                .claude/agents/review.md:3 «description: Reviews a change. Examples:» warning[invalid-frontmatter]: The lines of this description are not valid YAML, so Claude Code drops this subagent. Indent them below `description: |`.
                  ? Make the description a block
                .claude/commands/open.md:1 «---» warning[invalid-frontmatter]: The frontmatter is never closed, so its keys are lost. End it with a line of `---`.
                  ! Close the frontmatter
                .claude/skills/late/SKILL.md:2 «---» warning[invalid-frontmatter]: Frontmatter counts only on the very first line, so its keys are lost. Move it to the top.
                  ? Move the frontmatter to the top
                .claude/skills/wipe/SKILL.md:2 «"Wipe" the database» warning[invalid-frontmatter]: `"Wipe" the database` is not valid YAML, so its keys are lost. Write `"\"Wipe\" the database"`.
                  ? Quote the YAML
                //- .claude/commands/open.md
                ---
                description: Seeds the tables.
                ---

                Seed them.
            "#]],
        );
    }

    #[test]
    fn bad_yaml() {
        check(
            r#"
//- .claude/rules/a.md
---
paths:
  - **/*.ts # why
  - {a,b}/x
  - ok
---
Text.
//- .claude/rules/b.md
---
paths: "a/**", "b/**"
---
Text.
//- .claude/rules/c.md
---
paths:"a/**"
---
Text.
//- .claude/rules/d.md
---
description: a --- b
paths: a
---
Text.
//- .claude/rules/no-paths.md
---
title: [x
  - *y
---
Text.
//- a/x
Text.
//- b/x
Text.
//- x.ts
Text.
//- ok
Text.
"#,
            expect![[r#"
                .claude/rules/a.md:3 «**/*.ts» error[invalid-frontmatter]: `**/*.ts` is not valid YAML, so `paths` is lost and the rule loads always. Write `"**/*.ts"`.
                  ! Quote the YAML
                .claude/rules/b.md:2 «"a/**", "b/**"» error[invalid-frontmatter]: `"a/**", "b/**"` is not valid YAML, so `paths` is lost and the rule loads always. Write `["a/**", "b/**"]`.
                  ! Quote the YAML
                .claude/rules/c.md:2 «paths:"a/**"» error[invalid-frontmatter]: YAML needs a space after the colon, so `paths` is lost and the rule loads always.
                  ! Put a space after the colon
                .claude/rules/d.md:2 «---» error[invalid-frontmatter]: The frontmatter ends at this `---`, so `paths` is lost and the rule loads always. Reword the line.
                //- .claude/rules/a.md
                ---
                paths:
                  - "**/*.ts" # why
                  - "{a,b}/x"
                  - ok
                ---
                Text.
                //- .claude/rules/b.md
                ---
                paths: ["a/**", "b/**"]
                ---
                Text.
                //- .claude/rules/c.md
                ---
                paths: "a/**"
                ---
                Text.
            "#]],
        );
    }

    #[test]
    fn fences() {
        check(
            r"
//- .claude/rules/a.md
# Title

---
paths: src
---
Text.
//- .claude/rules/b.md

---
paths: src
---
Text.
//- .claude/rules/c.md
---
paths: src

Text.
//- .claude/rules/d.md
paths: src
---
Text.
//- .claude/rules/example.md
```
---
paths: src
---
```
//- src/a.ts
Text.
",
            expect![[r#"
                .claude/rules/a.md:3 «---» error[invalid-frontmatter]: Frontmatter counts only on the very first line, so `paths` is lost and the rule loads always. Move it to the top.
                  ? Move the frontmatter to the top
                .claude/rules/b.md:2 «---» error[invalid-frontmatter]: Frontmatter counts only on the very first line, so `paths` is lost and the rule loads always. Move it to the top.
                  ! Move the frontmatter to the top
                .claude/rules/c.md:1 «---» error[invalid-frontmatter]: The frontmatter is never closed, so `paths` is lost and the rule loads always. End it with a line of `---`.
                  ! Close the frontmatter
                .claude/rules/d.md:1 «paths: src» error[invalid-frontmatter]: The frontmatter is never opened, so `paths` is lost and the rule loads always. Make `---` the first line.
                  ! Open the frontmatter
                //- .claude/rules/b.md
                ---
                paths: src
                ---
                Text.
                //- .claude/rules/c.md
                ---
                paths: src
                ---

                Text.
                //- .claude/rules/d.md
                ---
                paths: src
                ---
                Text.
            "#]],
        );
    }

    #[test]
    fn a_fence_replaces_three_dots() {
        check(
            "//- .claude/rules/a.md\n---\npaths: src\n...\nText.\n//- src/a.ts\n",
            expect![[r#"
                .claude/rules/a.md:1 «---» error[invalid-frontmatter]: The frontmatter is never closed, so `paths` is lost and the rule loads always. End it with a line of `---`.
                  ! Close the frontmatter
                //- .claude/rules/a.md
                ---
                paths: src
                ---
                Text.
            "#]],
        );
    }

    #[test]
    fn a_fence_swallows_no_instruction() {
        check(
            r"
//- .claude/rules/a.md
---
paths: src
description: How we write the code
IMPORTANT: Ask first.
//- .claude/rules/b.md
---
paths:
- src
- Never edit a migration
//- .claude/rules/c.md
---
paths: src
note: never edit a migration
//- .claude/rules/d.md
IMPORTANT: Ask first.
paths: src
---
Text.
//- src/a.ts
",
            expect![[r#"
                .claude/rules/a.md:1 «---» error[invalid-frontmatter]: The frontmatter is never closed, so `paths` is lost and the rule loads always. End it with a line of `---`.
                  ! Close the frontmatter
                .claude/rules/b.md:1 «---» error[invalid-frontmatter]: The frontmatter is never closed, so `paths` is lost and the rule loads always. End it with a line of `---`.
                  ! Close the frontmatter
                .claude/rules/c.md:1 «---» error[invalid-frontmatter]: The frontmatter is never closed, so `paths` is lost and the rule loads always. End it with a line of `---`.
                  ? Close the frontmatter
                .claude/rules/d.md:2 «paths: src» error[invalid-frontmatter]: The frontmatter is never opened, so `paths` is lost and the rule loads always. Make `---` the first line.
                  ? Open the frontmatter
                //- .claude/rules/a.md
                ---
                paths: src
                description: How we write the code
                ---
                IMPORTANT: Ask first.
                //- .claude/rules/b.md
                ---
                paths:
                - src
                ---
                - Never edit a migration
            "#]],
        );
    }

    #[test]
    fn slips_in_a_list_of_patterns() {
        check(
            r#"
//- .claude/rules/bullet.md
---
paths:
  * src/**
  * "*.ts" # types
---
Text.
//- .claude/rules/dash.md
---
paths:
-"src/**"
---
Text.
//- .claude/rules/indented-dash.md
---
paths:
  -"src/**"
  -"*.ts"
---
Text.
//- .claude/rules/open-list.md
---
paths: ["src/**", "*.ts"
---
Text.
//- .claude/rules/open-quote.md
---
paths:
  - "src/**
  - "*.ts"
---
Text.
//- .claude/rules/open-value.md
---
paths: 'src/**
---
Text.
//- .claude/rules/stairs.md
---
paths:
    - "src/**"
  - "*.ts"
---
Text.
//- src/a.ts
"#,
            expect![[r#"
                .claude/rules/bullet.md:3 «* src/**» error[invalid-frontmatter]: `* src/**` is not valid YAML, so `paths` is lost and the rule loads always. Write `- "src/**"`.
                  ! Quote the YAML
                .claude/rules/dash.md:3 «-"src/**"» error[invalid-frontmatter]: `-"src/**"` is not valid YAML, so `paths` is lost and the rule loads always. Write `- "src/**"`.
                  ! Quote the YAML
                .claude/rules/indented-dash.md:3 «-"src/**"
                  -"*.ts"» error[invalid-paths]: `-"src/**" -"*.ts"` is no item of a list, so it matches nothing: a `-` needs a space after it. Write `src/**, *.ts`.
                .claude/rules/open-list.md:2 «["src/**", "*.ts"» error[invalid-paths]: This list is not valid YAML, so it is read as text, with its brackets as part of the patterns. Write `["src/**", "*.ts"]`.
                  ! Quote each pattern
                .claude/rules/open-quote.md:3 «"src/**» error[invalid-frontmatter]: `"src/**` is not valid YAML, so `paths` is lost and the rule loads always. Write `"src/**"`.
                  ? Quote the YAML
                .claude/rules/open-value.md:2 «'src/**» error[invalid-paths]: `'src/**` holds its quotes as part of the name, so it matches nothing. Write `src/**`.
                  ! Write `src/**`
                .claude/rules/stairs.md:4 «- "*.ts"» error[invalid-frontmatter]: The frontmatter is not valid YAML (`while parsing a block mapping, did not find expected key`), so `paths` is lost and the rule loads always. Write `paths:`, and each pattern on a line below it, as `- "src/**"`.
                //- .claude/rules/bullet.md
                ---
                paths:
                  - "src/**"
                  - "*.ts" # types
                ---
                Text.
                //- .claude/rules/dash.md
                ---
                paths:
                - "src/**"
                ---
                Text.
                //- .claude/rules/open-list.md
                ---
                paths: ["src/**", "*.ts"]
                ---
                Text.
                //- .claude/rules/open-value.md
                ---
                paths: src/**
                ---
                Text.
            "#]],
        );
    }
}
