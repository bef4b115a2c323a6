use crate::checks::fix::{Fix, Goal};
use crate::checks::intent::quoting;
use crate::checks::{Check, Finding, kinds};
use crate::loader::document::Document;
use crate::loader::placement::Placement;
use crate::syntax::frontmatter::{FOREIGN_KEYS, Frontmatter, Validity, key_line};
use crate::syntax::wording::code;
use crate::syntax::{Edit, Span, lines, trimmed};
use crate::workspace::config::Level;

pub const CHECK: Check = Check {
    code: "invalid-frontmatter",
    level: Level::Error,
    summary: "A rule has `paths` and loses them: its frontmatter is not valid YAML, not first or not closed.",
    why: "A rule with no usable `paths` loads in every session. Frontmatter must open with `---` on the very first line, \
          and ends at the next `---`, even inside a line. A list item that starts with `*` or `{` needs quotes. \
          Frontmatter does not reach Claude, so a fix is unsafe if a line could be either a key or an instruction.",
    bad: "//- .claude/rules/types.md\n---\npaths:\n  - **/*.ts\n---\nNo `any`.\n//- app.ts\n",
    good: "//- .claude/rules/types.md\n---\npaths:\n  - \"**/*.ts\"\n---\nNo `any`.\n//- app.ts\n",
    kinds: kinds::WITH_PATHS,
    reads: &[],
    run,
};

/// Frontmatter further down than this is an example, not a mistake.
const LINES_SEARCHED: usize = 20;
/// Keys whose value may well be a sentence, in lower case.
const DESCRIPTIVE_KEYS: [&str; 9] =
    ["paths", "name", "title", "description", "summary", "when_to_use", "argument-hint", "allowed-tools", "tags"];
/// So many words without quotes read as a sentence.
const SENTENCE_WORDS: usize = 3;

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
    let candidates: Vec<Span> = yaml_lines(text, start).collect();
    let key = candidates.iter().position(|line| has_paths_key(text, line.clone()))?;
    let count = key + yaml_from_paths(text, &candidates[key..]);
    let last = &candidates[count - 1];
    if &text[fence.end..start] == "\r" {
        let message = format!("The lines end in CR alone, {consequence}. Save the file with LF or CRLF.");
        return Some(Finding::new(fence, message));
    }
    let below = lines::line_at(text, lines::next_line(text, last.end));
    // YAML's own end marker would be left as the first line of the text.
    let edit = if text[below.clone()].trim_end() == "..." {
        Edit::replace(below, "---")
    } else {
        Edit::insert(last.end, format!("{}---", lines::ending(text)))
    };
    let message = format!("The frontmatter is never closed, {consequence}. End it with a line of `---`.");
    let may_go_on = candidates.get(count).is_some_and(|next| text[next.clone()].starts_with(char::is_lowercase));
    let is_clear = !may_go_on && !holds_instruction(text, start..last.end);
    let close = fix(document, "Close the frontmatter", vec![edit]).map(|fix| fix.safe_if(is_clear));
    Some(Finding::new(fence, message).with(close))
}

/// How many of these lines, of which the first has `paths`, come before the instructions start.
fn yaml_from_paths(text: &str, candidates: &[Span]) -> usize {
    let mut entry = "";
    for (count, line) in candidates.iter().enumerate() {
        let line = text[line.clone()].trim_end();
        let is_entry = !line.starts_with([' ', '\t', '-', ']']);
        let is_text = if is_entry { is_labelled_text(line) } else { !continues(entry, line) };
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
    let Some((key, value)) = line.split_once(':') else { return false };
    if DESCRIPTIVE_KEYS.contains(&key.to_lowercase().as_str()) || FOREIGN_KEYS.contains(&key) {
        return false;
    }
    !key.starts_with(|c: char| c.is_ascii_lowercase()) || value.starts_with("//") || is_sentence(value)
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
    let words = value.split_whitespace().filter(|word| !word.contains(['/', '*', ','])).count();
    let has_full_stop = words > 1 && value.ends_with(['.', '!']);
    !value.starts_with(['"', '\'', '[', '{']) && (words >= SENTENCE_WORDS || has_full_stop)
}

/// Whether a line that a fix would make frontmatter may be written for Claude.
fn holds_instruction(text: &str, yaml: Span) -> bool {
    let mut entries =
        lines::spans(text, yaml).map(|line| &text[line]).filter(|line| !line.starts_with([' ', '\t', '#']));
    entries.any(|line| is_labelled_text(line) && line.split_once(':').is_some_and(|(_, value)| is_sentence(value)))
}

fn unopened(document: &Document<'_>) -> Option<Finding> {
    let text = document.text();
    let start = lines::line_at(text, 0).start;
    let fence = yaml_lines(text, start).find(|line| is_fence(text, line))?;
    let key = key_line(text, start..fence.start, "paths")?;
    let edit = Edit::insert(start, format!("---{}", lines::ending(text)));
    let message = format!("The frontmatter is never opened, {}. Make `---` the first line.", consequence(document));
    let is_clear = !holds_instruction(text, start..fence.start);
    let open = fix(document, "Open the frontmatter", vec![edit]).map(|fix| fix.safe_if(is_clear));
    Some(Finding::new(key, message).with(open))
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
    let moved = fix(document, "Move the frontmatter to the top", move_to_top(text, block));
    Some(finding.with(moved.map(|fix| fix.safe_if(!holds_instruction(text, yaml)))))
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

    #[test]
    fn a_fence_replaces_three_dots() {
        check(
            "//- .claude/rules/a.md\n---\npaths: src\n...\nText.\n//- src/a.ts\n",
            expect![[r#"
            .claude/rules/a.md:1 «---» invalid-frontmatter: The frontmatter is never closed, so `paths` is lost and the rule loads always. End it with a line of `---`.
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
                .claude/rules/a.md:1 «---» invalid-frontmatter: The frontmatter is never closed, so `paths` is lost and the rule loads always. End it with a line of `---`.
                  ! Close the frontmatter
                .claude/rules/b.md:1 «---» invalid-frontmatter: The frontmatter is never closed, so `paths` is lost and the rule loads always. End it with a line of `---`.
                  ! Close the frontmatter
                .claude/rules/c.md:1 «---» invalid-frontmatter: The frontmatter is never closed, so `paths` is lost and the rule loads always. End it with a line of `---`.
                  ? Close the frontmatter
                .claude/rules/d.md:2 «paths: src» invalid-frontmatter: The frontmatter is never opened, so `paths` is lost and the rule loads always. Make `---` the first line.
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
}
