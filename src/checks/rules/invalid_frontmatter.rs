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
    let is_rule_or_skill = document.is_entry() || matches!(document.placement, Some(Placement::Skill(_)));
    if document.markdown().is_none()
        || document.frontmatter().is_some_and(|it| it.paths.is_some())
        || document.base().is_none()
    {
        return Vec::new();
    }
    let finding = match document.frontmatter() {
        Some(frontmatter) => unreadable(document, frontmatter).or_else(|| cut_short(document, frontmatter)),
        None => unclosed(document),
    };
    finding.or_else(|| misplaced(document).filter(|_| is_rule_or_skill)).into_iter().collect()
}

fn result(document: &Document<'_>) -> &'static str {
    match document.placement {
        Some(Placement::Skill(_)) => "so `paths` is lost",
        _ => "so `paths` is lost and the rule loads always",
    }
}

fn is_fence(text: &str, line: &Span) -> bool {
    text[trimmed(text, line.clone())] == *"---"
}

fn fix(document: &Document<'_>, title: &str, edits: Vec<Edit>) -> Option<Fix> {
    let changes = edits.into_iter().map(|edit| document.change(edit));
    Some(Fix::certain(title, changes, Goal::Scopes(String::new()))).filter(|fix| !fix.changes.is_empty())
}

fn unreadable(document: &Document<'_>, frontmatter: &Frontmatter) -> Option<Finding> {
    let (text, result) = (document.text(), result(document));
    let key = key_line(text, frontmatter.yaml.clone(), "paths")?;
    if text[key.clone()].strip_prefix("paths:").is_some_and(|rest| rest.starts_with(|c: char| !c.is_whitespace())) {
        let edit = Edit::insert(key.start + "paths:".len(), " ");
        let message = format!("YAML needs a space after the colon, {result}.");
        return Some(Finding::new(key, message).with(fix(document, "Put a space after the colon", vec![edit])));
    }
    let Validity::Broken { line, reason } = &frontmatter.validity else { return None };
    let edits = quoting::edits(text, &frontmatter.yaml);
    let here = edits.iter().find(|edit| line.contains(&edit.span.start) && !edit.text.trim().is_empty());
    let message = match here {
        Some(edit) => {
            format!("{} is not valid YAML, {result}. Write {}.", document.quote(&edit.span), code(&edit.text))
        }
        None => format!("The frontmatter is not valid YAML ({}), {result}.", code(reason)),
    };
    let with_lf = Frontmatter::parse(&text[..frontmatter.end()].replace("\r\n", "\n"));
    let is_for_crlf = with_lf.is_some_and(|it| matches!(it.validity, Validity::Repaired(_)));
    let message = message
        + if is_for_crlf { " Claude Code repairs this only in a file with LF line endings, not CRLF." } else { "" };
    let span = here.map_or(line.clone(), |edit| edit.span.clone());
    Some(Finding::new(span, message).with(fix(document, "Quote the YAML", edits)))
}

/// `---` inside a value ends the frontmatter before `paths`.
fn cut_short(document: &Document<'_>, frontmatter: &Frontmatter) -> Option<Finding> {
    let (text, fence) = (document.text(), frontmatter.yaml.end..frontmatter.end());
    (!is_fence(text, &lines::line_at(text, fence.start))).then_some(())?;
    let rest = lines::next_line(text, fence.end)..text.len();
    let end = lines::spans(text, rest.clone()).take(LINES_SEARCHED).find(|line| is_fence(text, line))?;
    key_line(text, rest.start..end.start, "paths")?;
    Some(Finding::new(fence, format!("The frontmatter ends at this `---`, {}. Reword the line.", result(document))))
}

fn unclosed(document: &Document<'_>) -> Option<Finding> {
    let text = document.text();
    let first = lines::line_at(text, 0);
    let is_yaml = |line: &Span| {
        let line = &text[line.clone()];
        let is_key = line.split_once(':').is_some_and(|(key, _)| !key.is_empty() && !key.contains(' '));
        !line.trim().is_empty() && (is_key || line.starts_with([' ', '\t', '-', ']']))
    };
    if is_fence(text, &first) {
        let start = lines::next_line(text, first.end);
        let last = lines::spans(text, start..text.len()).take_while(is_yaml).last()?;
        key_line(text, start..last.end, "paths")?;
        if &text[first.end..start] == "\r" {
            let message = format!("The lines end in CR alone, {}. Save the file with LF or CRLF.", result(document));
            return Some(Finding::new(first, message));
        }
        let edit = Edit::insert(last.end, format!("{}---", lines::ending(text)));
        let message = format!("The frontmatter is never closed, {}. End it with a line of `---`.", result(document));
        return Some(Finding::new(first, message).with(fix(document, "Close the frontmatter", vec![edit])));
    }
    let fence = lines::spans(text, first.start..text.len()).take_while(is_yaml).find(|line| is_fence(text, line))?;
    let key = key_line(text, first.start..fence.start, "paths")?;
    let edit = Edit::insert(first.start, format!("---{}", lines::ending(text)));
    let message = format!("The frontmatter is never opened, {}. Make `---` the first line.", result(document));
    Some(Finding::new(key, message).with(fix(document, "Open the frontmatter", vec![edit])))
}

fn misplaced(document: &Document<'_>) -> Option<Finding> {
    let (text, markdown) = (document.text(), document.markdown()?);
    let is_quoted =
        |line: &Span| markdown.code_blocks.iter().chain(&markdown.comments).any(|it| it.contains(&line.end));
    let top = lines::spans(text, markdown.body_start()..text.len());
    let open = top.filter(|line| !is_quoted(line)).take(LINES_SEARCHED).find(|line| is_fence(text, line))?;
    let open = trimmed(text, open);
    let late = Frontmatter::parse(&text[open.start..])?;
    let yaml = open.start + late.yaml.start..open.start + late.yaml.end;
    key_line(text, yaml.clone(), "paths")
        .filter(|_| late.scope().is_some() || matches!(late.validity, Validity::Broken { .. }))?;
    let message = format!("Frontmatter counts only on the very first line, {}. Move it to the top.", result(document));
    let (start, end) = (lines::start_of_text(text), lines::next_line(text, yaml.end));
    let block = format!("{}{}", text[open.start..end].trim_end(), lines::ending(text));
    let edits = match text[start..open.start].trim().is_empty() {
        true => vec![Edit::replace(start..open.start, "")],
        false => vec![Edit::insert(start, block), Edit::replace(open.start..end, "")],
    };
    let edits = if markdown.frontmatter.is_none() { edits } else { Vec::new() };
    Some(Finding::new(open, message).with(fix(document, "Move the frontmatter to the top", edits)))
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
