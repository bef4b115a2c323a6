use crate::checks::{Check, Finding, Fix, Goal, kinds};
use crate::intent::vocabulary;
use crate::model::Document;
use crate::project::Level;
use crate::syntax::Markdown;
use crate::syntax::frontmatter::key_line;
use crate::syntax::limits::EXAMINED;
use crate::syntax::prompt::{self, Snippet};
use crate::text::wording::code;
use crate::text::{Edit, Span, lines};

pub const CHECK: Check = Check {
    code: "accidental-command",
    level: Level::Warning,
    summary: "A `!` shell snippet is meant as an example, and Claude Code runs it.",
    why: "A snippet runs each time that its skill or command is used, also in a fence, in a comment or between double \
          backticks, and if it fails so does the skill. A fence often just frames the output, so one is reported only \
          if it shows a skill's file or is introduced as an example. A backslash before the `!` keeps it from running; \
          Claude sees that backslash, so the fix is unsafe.",
    bad: "//- .claude/commands/teach.md\nExplain that `` !`date` `` puts the date into a prompt.\n",
    good: "//- .claude/commands/teach.md\nExplain that `` \\!`date` `` puts the date into a prompt.\n",
    kinds: kinds::INVOKED,
    run,
};

/// A fence with one of these keys shows the file of a skill or a command.
const KEYS_OF_A_SAMPLE: [&str; 3] = ["description", "allowed-tools", "argument-hint"];

fn run(document: &Document<'_>) -> Vec<Finding> {
    let snippets = prompt::snippets(document.text(), document.body_start());
    snippets
        .iter()
        .take(EXAMINED)
        .filter_map(|snippet| finding(document, snippet))
        .collect()
}

fn finding(document: &Document<'_>, snippet: &Snippet) -> Option<Finding> {
    let text = document.text();
    let sign = sign_of_example(text, document.markdown()?, snippet)?;
    let command = code(text[snippet.command.clone()].trim());
    let problem = format!("Claude Code runs {command} each time this is used, though {sign}");
    if !text[snippet.span.clone()].starts_with('!') {
        return Some(Finding::new(
            snippet.span.clone(),
            format!("{problem}. Move the example to a file of its own."),
        ));
    }
    let escape = document.change(Edit::insert(snippet.span.start, "\\"));
    let fix = Fix::guess("Put a backslash before the `!`", [escape], Goal::Keeps);
    Some(Finding::new(snippet.span.clone(), format!("{problem}. {}.", fix.title)).with([fix]))
}

fn sign_of_example(text: &str, markdown: &Markdown, snippet: &Snippet) -> Option<&'static str> {
    let start = snippet.span.start;
    let holds_snippet = |span: &Span| span.start <= start && snippet.span.end <= span.end;
    if markdown.code_spans.iter().any(holds_snippet) {
        return Some("it is in a code span");
    }
    if markdown.comments.iter().any(holds_snippet) {
        return Some("it is in a comment");
    }
    let command = text[snippet.command.clone()]
        .trim()
        .trim_matches(['<', '>'])
        .replace(['-', '_'], " ");
    if vocabulary::FOR_A_COMMAND.has(&command) {
        return Some("it only stands for a command");
    }
    let fence = markdown.code_block_at(start)?;
    let is_own_fence = text[fence.start..start].trim().is_empty();
    if !is_own_fence && is_example(text, fence) {
        Some("it is in an example")
    } else {
        None
    }
}

fn is_example(text: &str, fence: &Span) -> bool {
    let lead_in = &text[lines::line_at(text, text[..fence.start].trim_end().len())];
    let has_frontmatter = text[fence.clone()].lines().any(|line| line.trim() == "---")
        && KEYS_OF_A_SAMPLE
            .iter()
            .any(|key| key_line(text, fence.clone(), key).is_some());
    has_frontmatter || vocabulary::BEFORE_SAMPLE_BLOCK.are_in(lead_in)
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use crate::fixture::check;

    #[test]
    fn examples_that_run() {
        check(
            r"
//- .claude/commands/teach.md
Write `` !`date` `` or !`<command>` there.

<!-- !`git log` -->

```md
---
description: Commits.
---
Status: !`git status`
```

For example:

````
```!
ls
```
````
",
            expect![[r#"
                .claude/commands/teach.md:1 «!`date`» warning[accidental-command]: Claude Code runs `date` each time this is used, though it is in a code span. Put a backslash before the `!`.
                  ? Put a backslash before the `!`
                .claude/commands/teach.md:1 «!`<command>`» warning[accidental-command]: Claude Code runs `<command>` each time this is used, though it only stands for a command. Put a backslash before the `!`.
                  ? Put a backslash before the `!`
                .claude/commands/teach.md:3 «!`git log`» warning[accidental-command]: Claude Code runs `git log` each time this is used, though it is in a comment. Put a backslash before the `!`.
                  ? Put a backslash before the `!`
                .claude/commands/teach.md:9 «!`git status`» warning[accidental-command]: Claude Code runs `git status` each time this is used, though it is in an example. Put a backslash before the `!`.
                  ? Put a backslash before the `!`
                .claude/commands/teach.md:15 «```!
                ls
                ```» warning[accidental-command]: Claude Code runs `ls` each time this is used, though it is in an example. Move the example to a file of its own.
            "#]],
        );
    }

    #[test]
    fn snippets_that_are_meant_or_do_not_run() {
        check(
            r"
//- .claude/commands/status.md
Branch: !`git branch`

```json
!`cat package.json`
```

For example:

```!
ls
```

Avoid `!` and `x`, `#!` and `y`, `a !` and `z`, `!`command``.
//- .claude/agents/teacher.md
---
name: teacher
description: Teaches.
---
Write `` !`date` `` there.
",
            expect![""],
        );
    }
}
