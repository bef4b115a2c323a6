use crate::checks::{Check, Finding, kinds};
use crate::files::paths;
use crate::model::{Document, EntryPoint};
use crate::project::Level;
use crate::syntax::Frontmatter;

pub const CHECK: Check = Check {
    code: "unscoped-rule",
    level: Level::Info,
    summary: "A rule loads always, though it has `alwaysApply: false` or an empty `paths`, or is a `README.md`.",
    why: "Every `.md` file in `.claude/rules/` loads, and only a pattern in `paths` holds one back. Text that Claude \
          should read on request belongs in a skill.",
    bad: "//- .claude/rules/release.md\n---\nalwaysApply: false\n---\nTag first.\n",
    good: "//- .claude/skills/release/SKILL.md\n---\nname: release\ndescription: How to release\n---\nTag first.\n",
    kinds: kinds::INSTRUCTIONS,
    run,
};

fn run(document: &Document<'_>) -> Vec<Finding> {
    let Some(visit) = document.visit else {
        return Vec::new();
    };
    let is_unscoped_rule =
        visit.entry == EntryPoint::Rule && visit.via.is_none() && !visit.is_scoped();
    if !is_unscoped_rule || document.markdown().is_none() {
        return Vec::new();
    }
    let when = match &visit.folder {
        Some(folder) => format!("for every file in {}", document.folder_name(folder)),
        None => "in every session".to_owned(),
    };
    let finding = match document.frontmatter() {
        // Other diagnostics speak of a scope that was written and is lost.
        Some(frontmatter) if frontmatter.always_apply || has_written_scope(frontmatter) => None,
        Some(frontmatter) => {
            held_back_in_vain(document, frontmatter, &when).or_else(|| readme(document, &when))
        }
        None => readme(document, &when),
    };
    finding.into_iter().collect()
}

fn has_written_scope(frontmatter: &Frontmatter) -> bool {
    let mut scopes = frontmatter.paths.iter().chain(&frontmatter.foreign);
    scopes.any(|scope| !scope.patterns.is_empty() || !scope.dropped.is_empty())
}

fn held_back_in_vain(
    document: &Document<'_>,
    frontmatter: &Frontmatter,
    when: &str,
) -> Option<Finding> {
    if let Some(entry) = &frontmatter.on_request {
        let message = format!(
            "Claude Code does not read {}, so the rule loads {when}. Give it `paths`, or make it a skill.",
            document.quote(entry)
        );
        return Some(Finding::new(entry.clone(), message));
    }
    let empty = frontmatter.paths.as_ref()?;
    let message = format!(
        "An empty `paths` does not turn a rule off: it loads {when}. Add a pattern, or remove the key."
    );
    Some(Finding::new(empty.key.clone(), message))
}

fn readme(document: &Document<'_>, when: &str) -> Option<Finding> {
    if !paths::name(document.path).eq_ignore_ascii_case("README.md") {
        return None;
    }
    let size = document.visit?.size();
    let message = format!(
        "This README loads as a rule, {when} ({size}). If it is for people, move it out of `rules/`."
    );
    Some(Finding::new(document.first_line(), message))
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use crate::fixture::check;

    #[test]
    fn keys_that_hold_nothing_back() {
        check(
            r"
//- .claude/rules/cursor.md
---
globs:
alwaysApply: false
---
Text.
//- .claude/rules/empty.md
---
paths: []
---
Text.
//- api/.claude/rules/windsurf.md
---
trigger: manual
---
Text.
//- .claude/rules/always.md
---
paths: []
alwaysApply: true
---
Text.
//- .claude/rules/scoped.md
---
paths: api
alwaysApply: false
---
Text.
//- .claude/rules/everything.md
---
globs: '**/*'
alwaysApply: false
---
Text.
",
            expect![[r#"
                .claude/rules/cursor.md:3 «alwaysApply: false» info[unscoped-rule]: Claude Code does not read `alwaysApply: false`, so the rule loads in every session. Give it `paths`, or make it a skill.
                .claude/rules/empty.md:2 «paths» info[unscoped-rule]: An empty `paths` does not turn a rule off: it loads in every session. Add a pattern, or remove the key.
                api/.claude/rules/windsurf.md:2 «trigger: manual» info[unscoped-rule]: Claude Code does not read `trigger: manual`, so the rule loads for every file in `api/`. Give it `paths`, or make it a skill.
            "#]],
        );
    }

    #[test]
    fn a_readme_unless_it_is_scoped() {
        check(
            r"
//- .claude/rules/README.md
Each file here is a rule.
//- .claude/rules/readme-style.md
Text.
//- .claude/rules/docs/README.md
---
paths: README.md
---
Text.
",
            expect![[r#"
                .claude/rules/README.md:1 «Each file here is a rule.» info[unscoped-rule]: This README loads as a rule, in every session (1 line, ~9 tokens). If it is for people, move it out of `rules/`.
            "#]],
        );
    }
}
