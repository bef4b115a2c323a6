use crate::checks::fix::{Fix, Goal};
use crate::checks::intent::quoting;
use crate::checks::{Check, Finding, kinds};
use crate::loader::document::Document;
use crate::loader::placement::Placement;
use crate::syntax::frontmatter::{Frontmatter, Validity, key_line};
use crate::syntax::wording::code;
use crate::syntax::{Edit, Span, lines, trimmed};
use crate::workspace::config::Level;

pub const CHECK: Check = Check {
    code: "invalid-frontmatter",
    level: Level::Error,
    summary: "A rule has `paths` and loses them: its frontmatter is not valid YAML, not first or not closed.",
    why: "A rule with no usable `paths` loads in every session. Frontmatter must open with `---` on the very first line, \
          and ends at the next `---`, even inside a line. A list item that starts with `*` or `{` needs quotes.",
    bad: "//- .claude/rules/types.md\n---\npaths:\n  - **/*.ts\n---\nNo `any`.\n//- app.ts\n",
    good: "//- .claude/rules/types.md\n---\npaths:\n  - \"**/*.ts\"\n---\nNo `any`.\n//- app.ts\n",
    kinds: kinds::WITH_PATHS,
    reads: &[],
    run,
};

/// Frontmatter further down than this is an example, not a mistake.
const LINES_SEARCHED: usize = 20;

fn run(document: &Document<'_>) -> Vec<Finding> {
    let has_paths = document.frontmatter().is_some_and(|it| it.paths.is_some());
    if document.markdown().is_none() || has_paths || document.base().is_none() {
        return Vec::new();
    }
    let mut finding = match document.frontmatter() {
        Some(frontmatter) => unreadable(document, frontmatter).or_else(|| cut_short(document, frontmatter)),
        None if is_fence(document.text(), &lines::line_at(document.text(), 0)) => unclosed(document),
        None => unopened(document),
    };
    let is_rule_or_skill = document.is_entry() || matches!(document.placement, Some(Placement::Skill(_)));
    if finding.is_none() && is_rule_or_skill {
        finding = misplaced(document);
    }
    finding.into_iter().collect()
}

fn unreadable(document: &Document<'_>, frontmatter: &Frontmatter) -> Option<Finding> {
    let (text, consequence) = (document.text(), consequence(document));
    let key = key_line(text, frontmatter.yaml.clone(), "paths")?;
    let after_colon = text[key.clone()].strip_prefix("paths:");
    if after_colon.is_some_and(|rest| rest.starts_with(|c: char| !c.is_whitespace())) {
        let edit = Edit::insert(key.start + "paths:".len(), " ");
        let message = format!("YAML needs a space after the colon, {consequence}.");
        return Some(Finding::new(key, message).with(fix(document, "Put a space after the colon", vec![edit])));
    }
    let Validity::Broken { line, reason } = &frontmatter.validity else { return None };
    let edits = quoting::edits(text, &frontmatter.yaml);
    let on_broken_line = edits.iter().find(|edit| line.contains(&edit.span.start) && !edit.text.trim().is_empty());
    let mut message = match on_broken_line {
        Some(edit) => {
            format!("{} is not valid YAML, {consequence}. Write {}.", document.quote(&edit.span), code(&edit.text))
        }
        None => format!("The frontmatter is not valid YAML ({}), {consequence}.", code(reason)),
    };
    let with_lf = Frontmatter::parse(&text[..frontmatter.end()].replace("\r\n", "\n"));
    if with_lf.is_some_and(|it| matches!(it.validity, Validity::Repaired(_))) {
        message.push_str(" Claude Code repairs this only in a file with LF line endings, not CRLF.");
    }
    let span = on_broken_line.map_or(line, |edit| &edit.span).clone();
    Some(Finding::new(span, message).with(fix(document, "Quote the YAML", edits)))
}

/// `---` inside a value ends the frontmatter before `paths`.
fn cut_short(document: &Document<'_>, frontmatter: &Frontmatter) -> Option<Finding> {
    let (text, fence) = (document.text(), frontmatter.yaml.end..frontmatter.end());
    if is_fence(text, &lines::line_at(text, fence.start)) {
        return None;
    }
    let start = lines::next_line(text, fence.end);
    let meant_fence = lines::spans(text, start..text.len()).take(LINES_SEARCHED).find(|line| is_fence(text, line))?;
    if !has_paths_key(text, start..meant_fence.start) {
        return None;
    }
    let message = format!("The frontmatter ends at this `---`, {}. Reword the line.", consequence(document));
    Some(Finding::new(fence, message))
}

fn unclosed(document: &Document<'_>) -> Option<Finding> {
    let (text, consequence) = (document.text(), consequence(document));
    let fence = lines::line_at(text, 0);
    let start = lines::next_line(text, fence.end);
    let last = yaml_lines(text, start).last()?;
    if !has_paths_key(text, start..last.end) {
        return None;
    }
    if &text[fence.end..start] == "\r" {
        let message = format!("The lines end in CR alone, {consequence}. Save the file with LF or CRLF.");
        return Some(Finding::new(fence, message));
    }
    let edit = Edit::insert(last.end, format!("{}---", lines::ending(text)));
    let message = format!("The frontmatter is never closed, {consequence}. End it with a line of `---`.");
    Some(Finding::new(fence, message).with(fix(document, "Close the frontmatter", vec![edit])))
}

fn unopened(document: &Document<'_>) -> Option<Finding> {
    let text = document.text();
    let start = lines::line_at(text, 0).start;
    let fence = yaml_lines(text, start).find(|line| is_fence(text, line))?;
    let key = key_line(text, start..fence.start, "paths")?;
    let edit = Edit::insert(start, format!("---{}", lines::ending(text)));
    let message = format!("The frontmatter is never opened, {}. Make `---` the first line.", consequence(document));
    Some(Finding::new(key, message).with(fix(document, "Open the frontmatter", vec![edit])))
}

fn misplaced(document: &Document<'_>) -> Option<Finding> {
    let (text, markdown) = (document.text(), document.markdown()?);
    let is_quoted =
        |line: &Span| markdown.code_blocks.iter().chain(&markdown.comments).any(|it| it.contains(&line.end));
    let body = lines::spans(text, markdown.body_start()..text.len());
    let mut top = body.filter(|line| !is_quoted(line)).take(LINES_SEARCHED);
    let fence = trimmed(text, top.find(|line| is_fence(text, line))?);
    let late = Frontmatter::parse(&text[fence.start..])?;
    let yaml = fence.start + late.yaml.start..fence.start + late.yaml.end;
    let is_meant_as_scope = late.scope().is_some() || matches!(late.validity, Validity::Broken { .. });
    if !is_meant_as_scope || !has_paths_key(text, yaml.clone()) {
        return None;
    }
    let block = fence.start..lines::next_line(text, yaml.end);
    let message =
        format!("Frontmatter counts only on the very first line, {}. Move it to the top.", consequence(document));
    let finding = Finding::new(fence, message);
    // Moving it would only displace the frontmatter that is there.
    if markdown.frontmatter.is_some() {
        return Some(finding);
    }
    Some(finding.with(fix(document, "Move the frontmatter to the top", move_to_top(text, block))))
}

fn move_to_top(text: &str, block: Span) -> Vec<Edit> {
    let before = lines::start_of_text(text)..block.start;
    if text[before.clone()].trim().is_empty() {
        return vec![Edit::replace(before, "")];
    }
    let moved = format!("{}{}", text[block.clone()].trim_end(), lines::ending(text));
    vec![Edit::insert(before.start, moved), Edit::replace(block, "")]
}

/// The lines from `start` on, as long as they look like YAML.
fn yaml_lines(text: &str, start: usize) -> impl Iterator<Item = Span> {
    lines::spans(text, start..text.len()).take_while(|line| looks_like_yaml(&text[line.clone()]))
}

fn looks_like_yaml(line: &str) -> bool {
    let has_key = line.split_once(':').is_some_and(|(key, _)| !key.is_empty() && !key.contains(' '));
    !line.trim().is_empty() && (has_key || line.starts_with([' ', '\t', '-', ']']))
}

fn has_paths_key(text: &str, span: Span) -> bool {
    key_line(text, span, "paths").is_some()
}

fn is_fence(text: &str, line: &Span) -> bool {
    text[trimmed(text, line.clone())] == *"---"
}

fn consequence(document: &Document<'_>) -> &'static str {
    match document.placement {
        Some(Placement::Skill(_)) => "so `paths` is lost",
        _ => "so `paths` is lost and the rule loads always",
    }
}

fn fix(document: &Document<'_>, title: &str, edits: Vec<Edit>) -> Option<Fix> {
    if edits.is_empty() {
        return None;
    }
    let changes = edits.into_iter().map(|edit| document.change(edit));
    Some(Fix::safe(title, changes, Goal::Scopes(String::new())))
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
            .claude/rules/a.md:1 «---» invalid-frontmatter: The lines end in CR alone, so `paths` is lost and the rule loads always. Save the file with LF or CRLF.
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
                .claude/rules/a.md:3 «**/*.ts» invalid-frontmatter: `**/*.ts` is not valid YAML, so `paths` is lost and the rule loads always. Write `"**/*.ts"`.
                  ! Quote the YAML
                .claude/rules/b.md:2 «"a/**", "b/**"» invalid-frontmatter: `"a/**", "b/**"` is not valid YAML, so `paths` is lost and the rule loads always. Write `["a/**", "b/**"]`.
                  ! Quote the YAML
                .claude/rules/c.md:2 «paths:"a/**"» invalid-frontmatter: YAML needs a space after the colon, so `paths` is lost and the rule loads always.
                  ! Put a space after the colon
                .claude/rules/d.md:2 «---» invalid-frontmatter: The frontmatter ends at this `---`, so `paths` is lost and the rule loads always. Reword the line.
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
                .claude/rules/a.md:3 «---» invalid-frontmatter: Frontmatter counts only on the very first line, so `paths` is lost and the rule loads always. Move it to the top.
                  ! Move the frontmatter to the top
                .claude/rules/b.md:2 «---» invalid-frontmatter: Frontmatter counts only on the very first line, so `paths` is lost and the rule loads always. Move it to the top.
                  ! Move the frontmatter to the top
                .claude/rules/c.md:1 «---» invalid-frontmatter: The frontmatter is never closed, so `paths` is lost and the rule loads always. End it with a line of `---`.
                  ! Close the frontmatter
                .claude/rules/d.md:1 «paths: src» invalid-frontmatter: The frontmatter is never opened, so `paths` is lost and the rule loads always. Make `---` the first line.
                  ! Open the frontmatter
                //- .claude/rules/a.md
                ---
                paths: src
                ---
                # Title

                Text.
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
}
