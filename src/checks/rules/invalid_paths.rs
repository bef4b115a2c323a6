use std::path::Path;

use super::{pattern_faults, quoting};
use crate::checks::{Check, Finding, Fix, Goal, kinds};
use crate::files::paths;
use crate::glob::leading_folders;
use crate::intent::imports::importer;
use crate::intent::other_tools;
use crate::model::{Document, PatternSearch, Scope};
use crate::project::Level;
use crate::syntax::frontmatter::paths::{Dropped, Paths, Pattern};
use crate::syntax::frontmatter::yaml;
use crate::text::wording::code;
use crate::text::{Edit, Span, lines};

pub const CHECK: Check = Check {
    code: "invalid-paths",
    level: Level::Error,
    summary: "A value of `paths` has the wrong type, or a pattern cannot do what it says.",
    why: "Patterns are gitignore patterns with braces, relative to the folder that holds `.claude`. `./`, `../`, absolute \
          paths, backslashes and extended globs match nothing, `[id]` is a class, and `!` cannot take files back from \
          a matched folder. Values that are not strings are dropped. The fix for an absolute path is unsafe in a \
          user's rule, which would then apply in every project.",
    bad: "//- .claude/rules/api.md\n---\npaths: \"./src/api/**\"\n---\nKeep handlers small.\n//- src/api/users.ts\n",
    good: "//- .claude/rules/api.md\n---\npaths: \"/src/api/**\"\n---\nKeep handlers small.\n//- src/api/users.ts\n",
    kinds: kinds::WITH_PATHS,
    run,
};

fn run(document: &Document<'_>) -> Vec<Finding> {
    let Some((paths, base)) = document.paths() else {
        return Vec::new();
    };
    if let Some(items) = pattern_faults::list_read_as_text(document.text(), paths) {
        return vec![unquoted_list(document, paths, items)];
    }
    let is_users = document
        .visit
        .is_some_and(|visit| visit.scope == Scope::User);
    let mut findings = Vec::new();
    for (index, pattern) in paths.patterns.iter().enumerate() {
        let Some(fault) = pattern_faults::fault(document.project, &base, paths, index) else {
            if is_users {
                findings.extend(absolute_in_users_rule(document, &base, pattern));
            }
            continue;
        };
        let advice = fault
            .mended
            .as_ref()
            .map(|it| format!(" Write {}.", code(it)))
            .unwrap_or_default();
        let message = format!("{} {}.{advice}", code(&pattern.text), fault.problem);
        let matches = |mended: &String| {
            PatternSearch::for_text(document.project, &base, mended).is_some_and(|it| it.any())
        };
        let is_shown_right = is_users || fault.mended.as_ref().is_some_and(matches);
        // Another tool may read the pattern as it is meant.
        let is_shared = other_tools::share(document.model, &document.real) && !is_users;
        let fix = fault
            .mended
            .and_then(|mended| Fix::rewrite_pattern(document, pattern, &mended));
        let is_for_one_project = is_users && Path::new(&pattern.text).starts_with(&base);
        // Only the author knows whether a `!` holds for each of several patterns, ` - ` may be part of a name, and a
        // comment would be lost.
        let is_unclear = pattern.text.contains(" - ")
            || pattern.text.contains("+([")
            || pattern.text.starts_with("\\*")
            || pattern.text.contains(" #")
            || (pattern.is_negation() && pattern.text.contains([' ', ';']));
        let fix = fix.map(|fix| {
            fix.safe_if(is_shown_right && !is_shared && !is_for_one_project && !is_unclear)
        });
        findings.push(Finding::new(pattern.span.clone(), message).with(fix));
    }
    findings.extend(
        paths
            .dropped
            .iter()
            .map(|(span, kind)| dropped(document, paths, span, *kind)),
    );
    findings
}

/// `/opt/work/**`. Some project may have such folders at its top, so this is no error.
fn absolute_in_users_rule(
    document: &Document<'_>,
    base: &Path,
    pattern: &Pattern,
) -> Option<Finding> {
    let project = document.project;
    let text = &pattern.text;
    let folders = leading_folders(text.strip_prefix('/')?);
    if folders.len() < 2 || project.tree.exists(&paths::join(base, &folders[0])) {
        return None;
    }
    let is_in_home = project
        .environment
        .home
        .as_deref()
        .is_some_and(|home| Path::new(text).starts_with(home));
    if !is_in_home && importer::is_from_project_root(text) {
        return None;
    }
    let message = format!(
        "{} is not read as an absolute path: the patterns of a user's rule start at the folder that Claude Code runs in.",
        code(text)
    );
    Some(Finding::new(pattern.span.clone(), message).at_most(Level::Warning))
}

fn unquoted_list(document: &Document<'_>, paths: &Paths, items: &str) -> Finding {
    let problem = "This list is not valid YAML, so it is read as text, with its brackets as part of the patterns";
    let Some(items) = quoting::list_items(items) else {
        return Finding::new(
            paths.value.clone(),
            format!("{problem}. Quote each pattern."),
        );
    };
    let list = format!("[{}]", items.join(", "));
    let message = format!("{problem}. Write {}.", code(&list));
    let change = document.change(Edit::replace(paths.value.clone(), list));
    let fix = Fix::safe("Quote each pattern", [change], Goal::Scopes(String::new()));
    Finding::new(paths.value.clone(), message).with([fix])
}

fn dropped(document: &Document<'_>, paths: &Paths, value: &Span, mut kind: Dropped) -> Finding {
    let text = document.text();
    let line = lines::line_at(text, value.start);
    let mut span = value.start..value.end.min(line.end).max(value.start);
    // Of `!src/*.{ts,js}`, YAML takes the start for a tag and the rest for a mapping.
    let before = text[line.start.min(span.start)..span.start].trim_start();
    if let Some(tag) = before.strip_prefix("- ")
        && tag.starts_with('!')
    {
        span.start -= tag.len();
        kind = Dropped::Tag;
    }
    let written = &text[span.clone()];
    let (what, is_pattern) = match kind {
        Dropped::Boolean => ("a boolean", false),
        Dropped::Number => ("a number", true),
        Dropped::Mapping => (
            "a mapping",
            written.starts_with('{') && !written.contains(": "),
        ),
        Dropped::Tag => ("a tag", true),
    };
    let consequence = if paths.is_scope() {
        "it is dropped"
    } else if document.is_offer() {
        "it is dropped and the skill is offered always"
    } else {
        "it is dropped and the rule loads always"
    };
    let problem = format!("To YAML {} is {what}, so {consequence}", code(written));
    if !is_pattern {
        return Finding::new(
            span,
            format!("{problem}. Give `paths` a string or a list of strings."),
        );
    }
    let quoted = yaml::quote(written);
    let message = format!("{problem}. Write {}.", code(&quoted));
    let change = document.change(Edit::replace(span.clone(), quoted));
    Finding::new(span, message).with([Fix::safe(
        "Quote the pattern",
        [change],
        Goal::Scopes(written.to_owned()),
    )
    .safe_if(!written.contains("{{"))])
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use crate::fixture::check;

    #[test]
    fn patterns() {
        check(
            r"
//- .claude/rules/a.md
---
paths:
  - ./src/**
  - 'src\*.ts'
  - src/*.+(ts|tsx)
  - app/[id]/**
  - src/** lib/**
  - “src/**”
  - ../x/**
  - ~/x
  - v{1..3}/**
  - '[!a]*'
  - src/[a
---
Text.
//- src/a.ts
Text.
//- lib/a.ts
Text.
//- app/[id]/page.tsx
Text.
",
            expect![[r#"
                .claude/rules/a.md:3 «./src/**» error[invalid-paths]: `./src/**` matches nothing, because no path starts with `./`. Write `/src/**`.
                  ! Write `/src/**`
                .claude/rules/a.md:4 «src\*.ts» error[invalid-paths]: `src\*.ts` has backslashes, which do not part folders, so it matches nothing. Write `src/*.ts`.
                  ! Write `src/*.ts`
                .claude/rules/a.md:5 «src/*.+(ts|tsx)» error[invalid-paths]: `src/*.+(ts|tsx)` uses an extended glob, which Claude Code does not know, so it matches nothing. Write `src/*.{ts,tsx}`.
                  ! Write `src/*.{ts,tsx}`
                .claude/rules/a.md:6 «app/[id]/**» error[invalid-paths]: `app/[id]/**` has brackets, which match one character and not the name in brackets. Write `app/\[id\]/**`.
                  ! Write `app/\[id\]/**`
                .claude/rules/a.md:7 «src/** lib/**» error[invalid-paths]: `src/** lib/**` is read as one pattern, so it matches nothing: only commas part patterns. Write `src/**, lib/**`.
                  ? Write `src/**, lib/**`
                .claude/rules/a.md:8 «“src/**”» error[invalid-paths]: `“src/**”` holds its quotes as part of the name, so it matches nothing. Write `src/**`.
                  ! Write `src/**`
                .claude/rules/a.md:9 «../x/**» error[invalid-paths]: `../x/**` matches nothing: patterns start at the folder that holds `.claude`, and cannot leave it.
                .claude/rules/a.md:10 «~/x» error[invalid-paths]: `~/x` matches nothing: patterns are relative to the folder that holds `.claude`.
                .claude/rules/a.md:11 «v{1..3}/**» error[invalid-paths]: `v{1..3}/**` has a range in braces, which is not expanded: list each value.
                .claude/rules/a.md:12 «[!a]*» error[invalid-paths]: `[!a]*` has a class that is not negated: here `[!a]` matches `!` and `a`.
                .claude/rules/a.md:13 «src/[a» error[invalid-paths]: `src/[a` has an unclosed `[`, so it matches nothing.
                //- .claude/rules/a.md
                ---
                paths:
                  - /src/**
                  - 'src/*.ts'
                  - "src/*.{ts,tsx}"
                  - 'app/\[id\]/**'
                  - src/** lib/**
                  - src/**
                  - ../x/**
                  - ~/x
                  - v{1..3}/**
                  - '[!a]*'
                  - src/[a
                ---
                Text.
            "#]],
        );
    }

    #[test]
    fn types() {
        check(
            r"
//- .claude/rules/a.md
---
paths: [**/*.ts, src/**]
---
Text.
//- .claude/rules/b.md
---
paths:
  - src/**/*.ts
  - !src/*.test.{ts,js}
  - true
---
Text.
//- .claude/rules/c.md
---
paths:
  include: src
---
Text.
//- src/a.ts
Text.
//- src/a.test.ts
Text.
",
            expect![[r#"
                .claude/rules/a.md:2 «[**/*.ts, src/**]» error[invalid-paths]: This list is not valid YAML, so it is read as text, with its brackets as part of the patterns. Write `["**/*.ts", "src/**"]`.
                  ! Quote each pattern
                .claude/rules/b.md:4 «!src/*.test.{ts,js}» error[invalid-paths]: To YAML `!src/*.test.{ts,js}` is a tag, so it is dropped. Write `"!src/*.test.{ts,js}"`.
                  ! Quote the pattern
                .claude/rules/b.md:5 «true» error[invalid-paths]: To YAML `true` is a boolean, so it is dropped. Give `paths` a string or a list of strings.
                .claude/rules/c.md:3 «include: src» error[invalid-paths]: To YAML `include: src` is a mapping, so it is dropped and the rule loads always. Give `paths` a string or a list of strings.
                //- .claude/rules/a.md
                ---
                paths: ["**/*.ts", "src/**"]
                ---
                Text.
                //- .claude/rules/b.md
                ---
                paths:
                  - src/**/*.ts
                  - "!src/*.test.{ts,js}"
                  - true
                ---
                Text.
            "#]],
        );
    }

    #[test]
    fn negations() {
        check(
            r#"
//- .claude/rules/a.md
---
paths: ["src/**", "!**/*.test.ts"]
---
Text.
//- .claude/rules/b.md
---
paths: ["!*.test.ts", "*.ts"]
---
Text.
//- .claude/rules/fine.md
---
paths: ["src/**/*.ts", "!*.test.ts", "a.test.ts"]
---
Text.
//- src/a.ts
Text.
//- src/a.test.ts
Text.
"#,
            expect![[r#"
                .claude/rules/a.md:2 «!**/*.test.ts» error[invalid-paths]: `!**/*.test.ts` does not take its files back: both it and the patterns before it must name files, as `src/**/*.ts` does, and not folders.
                .claude/rules/b.md:2 «!*.test.ts» error[invalid-paths]: `!*.test.ts` does nothing: it can only take back what a pattern before it matches.
            "#]],
        );
    }

    #[test]
    fn odd_names_are_fine() {
        check(
            r#"
//- .claude/rules/a.md
---
paths: ["app/(shop)/**", "My Docs/**", "src/[ab].ts", "**/*.{ts, tsx}"]
---
Text.
//- app/(shop)/a.ts
Text.
//- My Docs/a
Text.
//- src/a.ts
Text.
"#,
            expect![[""]],
        );
    }

    #[test]
    fn skills_too() {
        check(
            r"
//- .claude/skills/a/SKILL.md
---
description: Writes code.
paths: ./src/**
---
Steps.
//- src/a.ts
Text.
",
            expect![[r#"
                .claude/skills/a/SKILL.md:3 «./src/**» warning[invalid-paths]: `./src/**` matches nothing, because no path starts with `./`. Write `/src/**`.
                  ! Write `/src/**`
                //- .claude/skills/a/SKILL.md
                ---
                description: Writes code.
                paths: /src/**
                ---
                Steps.
            "#]],
        );
    }

    #[test]
    fn absolute_in_a_users_rule() {
        check(
            r#"
//- ~/.claude/rules/a.md
---
paths: ["/Volumes/Data/**", "/opt/work/**", "/src/api/**", "/etc/**"]
---
Text.
"#,
            expect![[r#"
                ~/.claude/rules/a.md:2 «/Volumes/Data/**» error[invalid-paths]: `/Volumes/Data/**` matches nothing: patterns are relative to the folder that holds `.claude`.
                ~/.claude/rules/a.md:2 «/opt/work/**» warning[invalid-paths]: `/opt/work/**` is not read as an absolute path: the patterns of a user's rule start at the folder that Claude Code runs in.
            "#]],
        );
    }
}
