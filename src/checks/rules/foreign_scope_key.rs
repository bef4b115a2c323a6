use super::{quoting, unmatched};
use crate::checks::{Check, Finding, Fix, Goal, kinds};
use crate::intent::other_tools;
use crate::model::Document;
use crate::project::Level;
use crate::syntax::Frontmatter;
use crate::syntax::frontmatter::{FOREIGN_KEYS, ON_REQUEST_KEYS, Validity, key_line};
use crate::text::{Edit, Span, lines};

pub const CHECK: Check = Check {
    code: "foreign-scope-key",
    level: Level::Warning,
    summary: "A rule is scoped with `globs`, `applyTo`, `path` or `Paths`, and has no `paths`.",
    why: "`paths` is the only key that Claude Code reads, so the rule loads always. A value that means every file is \
          left alone, and so are all other keys. The fix is unsafe if no file matches, since the rule would stop loading. \
          Where another tool reads the file through a link, the fix adds `paths` and keeps that tool's key.",
    bad: "//- .claude/rules/api.md\n---\nglobs: \"api/**\"\n---\nKeep handlers small.\n//- api/users.ts\n",
    good: "//- .claude/rules/api.md\n---\npaths: \"api/**\"\n---\nKeep handlers small.\n//- api/users.ts\n",
    kinds: kinds::INSTRUCTIONS,
    run,
};

fn run(document: &Document<'_>) -> Vec<Finding> {
    finding(document).into_iter().collect()
}

fn finding(document: &Document<'_>) -> Option<Finding> {
    let text = document.text();
    let frontmatter = document.frontmatter()?;
    if frontmatter.paths.is_some() || frontmatter.always_apply {
        return None;
    }
    let is_rule = document.is_entry() && document.base().is_some();
    if !is_rule {
        return None;
    }
    let is_broken = matches!(frontmatter.validity, Validity::Broken { .. });
    let key = if is_broken {
        key_in_broken_yaml(text, &frontmatter.yaml)?
    } else {
        parsed_key(frontmatter)?
    };
    let mut edits = if is_broken {
        quoting::edits(text, &frontmatter.yaml)
    } else {
        Vec::new()
    };
    let is_shared = other_tools::share(document.model, &document.real)
        || other_tools::name(document.model, ".claude/rules");
    let is_quoting_certain = quoting::is_certain(document, &edits);
    let title = if is_shared {
        edits.push(copy_as_paths(text, frontmatter, &key)?);
        "Add `paths`"
    } else {
        edits.push(Edit::replace(key.clone(), "paths"));
        "Write `paths`"
    };
    // Pages of documentation have a `path` of their own.
    let may_be_metadata =
        &text[key.clone()] == "path" && !text[key.end..frontmatter.yaml.end].contains('*');
    let is_safe =
        unmatched::would_match(document, &edits) && is_quoting_certain && !may_be_metadata;
    let changes = edits.into_iter().map(|edit| document.change(edit));
    let fix = Fix::safe(title, changes, Goal::Scopes(String::new())).safe_if(is_safe);
    let message = format!(
        "Claude Code does not read {}, so the rule loads always.",
        document.quote(&key)
    );
    Some(Finding::new(key, message).advising(fix))
}

/// Writes the entry that starts at `key` again above it, as `paths` and in valid YAML.
fn copy_as_paths(text: &str, frontmatter: &Frontmatter, key: &Span) -> Option<Edit> {
    let below = lines::spans(text, lines::next_line(text, key.end)..frontmatter.yaml.end);
    let more = below.take_while(|line| {
        line.is_empty() || text[line.clone()].starts_with([' ', '\t', '-', ']', '#'])
    });
    let end = lines::next_line(text, more.last().map_or(key.end, |line| line.end));
    let copy = format!("paths{}", &text[key.end..end]);
    let copy = crate::text::apply(&copy, &quoting::edits(&copy, &(0..copy.len())))?;
    Some(Edit::insert(lines::line_at(text, key.start).start, copy))
}

fn parsed_key(frontmatter: &Frontmatter) -> Option<Span> {
    let foreign = frontmatter.foreign.as_ref()?;
    if foreign.means_every_file() {
        return None;
    }
    Some(foreign.key.clone())
}

fn key_in_broken_yaml(text: &str, yaml: &Span) -> Option<Span> {
    let line_of = |key: &str| key_line(text, yaml.clone(), key);
    let mut switches = ON_REQUEST_KEYS
        .into_iter()
        .filter_map(line_of)
        .map(|line| text[line].to_ascii_lowercase());
    let always_applies = switches.any(|line| {
        line.split_once(':')
            .is_some_and(|(_, it)| it.contains("true") || it.contains("always"))
    });
    if always_applies || line_of("paths").is_some() {
        return None;
    }
    for key in FOREIGN_KEYS {
        let Some(line) = line_of(key) else { continue };
        if text[line.clone()].starts_with(key) {
            return Some(line.start..line.start + key.len());
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use crate::fixture::check;

    #[test]
    fn unless_it_means_always() {
        check(
            r#"
//- .claude/rules/a.md
---
applyTo: src/**
---
Text.
//- .claude/rules/b.md
---
globs:
  - **/*.ts
---
Text.
//- .claude/rules/c.md
---
globs: "**/*"
---
Text.
//- .claude/rules/d.md
---
globs: src
alwaysApply: true
---
Text.
//- .claude/rules/e.md
---
globs:
---
Text.
//- src/a.ts
Text.
"#,
            expect![[r#"
                .claude/rules/a.md:2 «applyTo» warning[foreign-scope-key]: Claude Code does not read `applyTo`, so the rule loads always. Write `paths`.
                  ! Write `paths`
                .claude/rules/b.md:2 «globs» warning[foreign-scope-key]: Claude Code does not read `globs`, so the rule loads always. Write `paths`.
                  ! Write `paths`
                //- .claude/rules/a.md
                ---
                paths: src/**
                ---
                Text.
                //- .claude/rules/b.md
                ---
                paths:
                  - "**/*.ts"
                ---
                Text.
            "#]],
        );
    }

    #[test]
    fn a_scope_that_matches_nothing_is_not_written_unasked() {
        check(
            r"
//- .gitignore
gen/
//- .claude/rules/gen.md
---
globs: gen/**
---
Text.
",
            expect![[r#"
                .claude/rules/gen.md:2 «globs» warning[foreign-scope-key]: Claude Code does not read `globs`, so the rule loads always. Write `paths`.
                  ? Write `paths`
            "#]],
        );
    }
}
