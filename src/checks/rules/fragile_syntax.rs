use std::path::Path;

use super::{pattern_faults, quoting};
use crate::checks::settings::hook_faults;
use crate::checks::{Check, Finding, Fix, Goal};
use crate::files::paths;
use crate::model::{Document, DocumentKind, Target};
use crate::project::Level;
use crate::release::BEFORE_RECENT_SYNTAX;
use crate::syntax::frontmatter::Validity;
use crate::syntax::frontmatter::paths::Paths;
use crate::syntax::limits::EXAMINED;
use crate::text::Edit;
use crate::text::wording::code;

pub const CHECK: Check = Check {
    code: "fragile-syntax",
    level: Level::Hint,
    summary: "It works only through Claude Code's repair of YAML, on recent releases, where letter case is ignored, or \
              in a path with no space.",
    why: "It loads for you today, and may not for a colleague on another release or system, or, where a hook has an \
          unquoted `$CLAUDE_PROJECT_DIR`, in another folder.",
    bad: "//- .claude/rules/types.md\n---\npaths: **/*.ts\n---\nNo `any`.\n//- app.ts\n",
    good: "//- .claude/rules/types.md\n---\npaths: \"**/*.ts\"\n---\nNo `any`.\n//- app.ts\n",
    kinds: &[
        DocumentKind::Instructions,
        DocumentKind::ImportedProse,
        DocumentKind::ImportedCode,
        DocumentKind::Skill,
        DocumentKind::Settings,
    ],
    run,
};

fn run(document: &Document<'_>) -> Vec<Finding> {
    let imports = document
        .followed_imports()
        .iter()
        .filter(|target| !target.import.is_quoted);
    let mut findings: Vec<Finding> = imports
        .filter_map(|target| import(document, target))
        .collect();
    findings.extend(frontmatter(document));
    findings.extend(miscased_name(document));
    findings.extend(unquoted_project_variables(document));
    findings
}

fn unquoted_project_variables(document: &Document<'_>) -> Vec<Finding> {
    let (Some(settings), Some(_)) = (document.settings(), document.settings_owner()) else {
        return Vec::new();
    };
    // Then the hook fails already, and `dead-hook` says so.
    if hook_faults::has_space_in_project_path(document) {
        return Vec::new();
    }
    let message = "This hook fails in a checkout whose path has a space. Quote the variable.";
    let unquoted = settings
        .hooks()
        .take(EXAMINED)
        .filter_map(|hook| hook_faults::unquoted_project_variable(document, &hook));
    unquoted
        .map(|(span, fix)| Finding::new(span, message).with([fix]))
        .collect()
}

fn import(document: &Document<'_>, target: &Target) -> Option<Finding> {
    let import = &target.import;
    let node = target.file()?;
    let is_fragile = node.is_miscased || import.has_dropped_punctuation(document.text());
    if !is_fragile {
        return None;
    }
    let loads = matches!(
        document.model.import_outcome(&document.real, target),
        Some(Ok(_))
    );
    if !loads {
        return None;
    }
    if node.is_miscased {
        let message = format!(
            "This loads only where letter case is ignored: the file is {}.",
            document.name(&node.real)
        );
        return Some(Finding::new(import.span.clone(), message));
    }
    let message = format!(
        "Claude Code {BEFORE_RECENT_SYNTAX} and older take the punctuation for part of the name, and load nothing."
    );
    let fix = Fix::manual(
        "Put a space after the path",
        [document.change(Edit::insert(import.span.end, " "))],
        Goal::Keeps,
    );
    Some(Finding::new(import.word(), message).with([fix]))
}

fn frontmatter(document: &Document<'_>) -> Vec<Finding> {
    let Some((paths, base)) = document.paths() else {
        return Vec::new();
    };
    if !paths.is_scope() {
        return Vec::new();
    }
    let nested = paths
        .patterns
        .iter()
        .filter(|pattern| pattern.has_nested_braces() && !pattern.is_over_budget);
    let message =
        format!("Claude Code {BEFORE_RECENT_SYNTAX} and older do not expand nested braces.");
    let mut findings: Vec<Finding> = nested
        .map(|pattern| Finding::new(pattern.span.clone(), &message))
        .collect();
    findings.extend(repaired_yaml(document, paths, &base));
    findings
}

fn repaired_yaml(document: &Document<'_>, paths: &Paths, base: &Path) -> Option<Finding> {
    let frontmatter = document.frontmatter()?;
    let Validity::Repaired(line) = &frontmatter.validity else {
        return None;
    };
    // Then it does not work even with the repair, and `invalid-paths` says so.
    if pattern_faults::list_read_as_text(document.text(), paths).is_some()
        || pattern_faults::has_fault(document.project, base, paths)
    {
        return None;
    }
    let edits = quoting::edits(document.text(), &frontmatter.yaml);
    let is_safe = quoting::is_certain(document, &edits);
    let changes = edits.into_iter().map(|edit| document.change(edit));
    let message = "This is not valid YAML, and works only because Claude Code repairs it. Quote values, and indent with spaces.";
    Some(
        Finding::new(line.clone(), message).with([Fix::safe(
            "Quote the YAML",
            changes,
            Goal::Same,
        )
        .safe_if(is_safe)]),
    )
}

fn miscased_name(document: &Document<'_>) -> Option<Finding> {
    let visit = document.visit?;
    let is_found_by_other_name =
        visit.via.is_none() && visit.path != visit.real && *document.path == *visit.real;
    if !is_found_by_other_name || !document.project.tree.node(&visit.path)?.is_miscased {
        return None;
    }
    let message = format!(
        "This loads only where letter case is ignored. Name it {}.",
        code(paths::name(&visit.path))
    );
    Some(Finding::new(document.first_line(), message))
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use crate::fixture::{Fixture, check, diagnose};

    #[test]
    fn a_file_system_that_ignores_case() {
        let fixture = Fixture::on(
            "//- claude.md\n@Docs/A.md\n//- docs/a.md\nText.\n",
            crate::files::spelling::Matching::AlwaysFolded,
        );
        expect![[r#"
            claude.md:1 «@Docs/A.md» hint[fragile-syntax]: This loads only where letter case is ignored: the file is `docs/a.md`.
            claude.md:1 «@Docs/A.md» hint[fragile-syntax]: This loads only where letter case is ignored. Name it `CLAUDE.md`.
        "#]].assert_eq(&diagnose(&fixture));
    }

    #[test]
    fn recent_syntax() {
        check(
            r#"
//- CLAUDE.md
See @a.md.
//- .claude/rules/a.md
---
description: Note: x
paths: "{a.md,{b,c}}"
---
Text.
//- a.md
Text.
"#,
            expect![[r#"
                .claude/rules/a.md:2 «description: Note: x» hint[fragile-syntax]: This is not valid YAML, and works only because Claude Code repairs it. Quote values, and indent with spaces.
                  ! Quote the YAML
                .claude/rules/a.md:3 «{a.md,{b,c}}» hint[fragile-syntax]: Claude Code 2.1.318 and older do not expand nested braces.
                CLAUDE.md:1 «@a.md.» hint[fragile-syntax]: Claude Code 2.1.318 and older take the punctuation for part of the name, and load nothing.
                  ? Put a space after the path
                //- .claude/rules/a.md
                ---
                description: "Note: x"
                paths: "{a.md,{b,c}}"
                ---
                Text.
            "#]],
        );
    }
}
