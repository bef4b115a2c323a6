use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

use crate::checks::{self, Check, Finding, Fix, Goal, allowances};
use crate::files::paths;
use crate::intent::misplaced;
use crate::model::{Document, DocumentKind, Model};
use crate::project::{Level, config};
use crate::release::{LOCAL_MD, LOCAL_SETTINGS};
use crate::syntax::suppressions::{self, Suppression};
use crate::text::wording::{self, code};
use crate::text::{Edit, Span};

pub const CHECK: Check = Check {
    code: "unused-allow",
    level: Level::Hint,
    summary: "A `claude-md-lsp: allow` comment, or an entry of `allow` in the configuration, silences nothing.",
    why: "What it was written for is gone, and it would hide the next fault in that place. Nothing is said where the \
          check does not run or cannot know: of a code that is off, of a file that is excluded or does not \
          load, or of a code that needs history which the clone lacks. The fix is unsafe if it removes a note, and \
          for a code whose findings can \
          come from somebody's own skills or instructions.",
    bad: "//- CLAUDE.md\n<!-- claude-md-lsp: allow unresolved-import -->\n@style.md\n//- style.md\nUse tabs.\n",
    good: "//- CLAUDE.md\n@style.md\n//- style.md\nUse tabs.\n",
    kinds: &[
        DocumentKind::Instructions,
        DocumentKind::ImportedProse,
        DocumentKind::Skill,
        DocumentKind::Command,
        DocumentKind::Subagent,
        DocumentKind::MemoryIndex,
        DocumentKind::MemoryTopic,
        DocumentKind::Misplaced,
        DocumentKind::Config,
    ],
    run,
};

/// Of one file's comments, and of the codes in each.
const MOST_EXAMINED: usize = 100;

fn run(document: &Document<'_>) -> Vec<Finding> {
    if document.model.entire().is_none() || document.project.config.error.is_some() {
        return Vec::new();
    }
    if document.kind == DocumentKind::Config {
        in_configuration(document)
    } else {
        in_comments(document)
    }
}

fn in_comments(document: &Document<'_>) -> Vec<Finding> {
    let Some(markdown) = document.markdown() else {
        return Vec::new();
    };
    let text = document.text();
    let mut starts_by_code = FxHashMap::default();
    let mut is_unused = |it: &Suppression| {
        let Some(check) = checks::find(&text[it.code.clone()]) else {
            return false;
        };
        let starts = starts_by_code
            .entry(check.code)
            .or_insert_with(|| allowances::findings(document, check));
        starts
            .as_ref()
            .is_some_and(|starts| !starts.iter().any(|start| it.covers.contains(start)))
    };
    let mut findings = Vec::new();
    let all = suppressions::find(text, markdown);
    for comment in all
        .chunk_by(|one, other| one.comment == other.comment)
        .take(MOST_EXAMINED)
    {
        let unused = comment
            .iter()
            .take(MOST_EXAMINED)
            .filter(|it| is_unused(it));
        let unused: Vec<Span> = unused.map(|it| it.code.clone()).collect();
        if unused.is_empty() {
            continue;
        }
        let codes: Vec<&str> = unused.iter().map(|span| &text[span.clone()]).collect();
        let rest = text[comment[comment.len() - 1].code.end..comment[0].comment.end]
            .trim_end_matches("-->");
        let has_note = comment
            .iter()
            .any(|it| it.may_be_reason && checks::find(&text[it.code.clone()]).is_none())
            || !rest.trim().is_empty();
        // At the top of the file, what follows would become frontmatter.
        let uncovers_fence =
            markdown.frontmatter.is_none() && markdown.content.text(text).starts_with("---");
        let fix = fix(document, &codes, comment_edit(text, comment, &unused))
            .safe_if(!has_note && !uncovers_fence);
        for (span, name) in unused.iter().zip(codes) {
            let message = format!("There is no {} here to allow. Remove it.", code(name));
            findings.push(Finding::new(span.clone(), message).with([fix.clone()]));
        }
    }
    findings
}

/// The whole comment goes, unless another code is left in it.
fn comment_edit(text: &str, comment: &[Suppression], unused: &[Span]) -> Edit {
    let is_code = |it: &Suppression| {
        !it.may_be_reason || checks::nearest_code(&text[it.code.clone()]).is_some()
    };
    let words = comment.iter().rposition(is_code).map_or(0, |last| last + 1);
    let codes: Vec<Span> = comment[..words].iter().map(|it| it.code.clone()).collect();
    let shortened = crate::text::without_items(text, &codes, |code| unused.contains(code));
    shortened.unwrap_or_else(|| suppressions::removal(text, &comment[0].comment))
}

fn in_configuration(document: &Document<'_>) -> Vec<Finding> {
    let project = document.project;
    let config = &document.project.config;
    let files: Vec<PathBuf> = config
        .allowed()
        .map(|(name, _)| paths::join(&project.root, name))
        .collect();
    if files.is_empty() {
        return Vec::new();
    }
    // The configuration must not lead us to look at anything outside the project.
    let moved = document.model.moved_to(
        files
            .iter()
            .filter(|file| project.contains(file))
            .map(PathBuf::as_path),
    );
    let model = moved.as_ref().unwrap_or(document.model);
    let mut findings = Vec::new();
    for ((name, allowed), file) in config.allowed().zip(&files) {
        if !project.contains(file) || config.excludes(name) {
            continue;
        }
        let allowed = allowed
            .iter()
            .filter_map(|it| Some((it.span(), checks::find(it.get_ref())?)));
        let unused: Vec<(Span, &Check)> = allowed
            .filter(|(_, check)| is_unused_in(model, file, check))
            .collect();
        if unused.is_empty() {
            continue;
        }
        let (spans, codes): (Vec<Span>, Vec<&str>) = unused
            .into_iter()
            .map(|(span, check)| (span, check.code))
            .unzip();
        let fix = config::disallow_edit(document.text(), &spans).map(|edit| {
            let has_note = document.text()[edit.span.clone()].contains('#');
            fix(document, &codes, edit).safe_if(!has_note)
        });
        for (span, allowed) in spans.into_iter().zip(codes) {
            let message = match project.tree.file(file) {
                Some(_) => format!(
                    "There is no {} in {} to allow. Remove it.",
                    code(allowed),
                    code(name)
                ),
                None => format!(
                    "There is no file {}, so this allows nothing. Mend the path or remove it.",
                    code(name)
                ),
            };
            findings.push(Finding::new(span, message).with(fix.clone()));
        }
    }
    findings
}

fn is_unused_in(model: &Model, file: &Path, check: &Check) -> bool {
    let project = model.project();
    // Each checkout has its own text of such a file, or none.
    let is_personal = [LOCAL_MD, LOCAL_SETTINGS].contains(&paths::name(file))
        || project.is_absent_on_purpose(file);
    if is_personal || project.config.level(check.code).unwrap_or(check.level) == Level::Off {
        return false;
    }
    if project.tree.node(file).is_none() || project.tree.folder(file).is_some() {
        return true;
    }
    if model.is_foreign(file) {
        return false;
    }
    let Some(document) = misplaced::open(model, file) else {
        return false;
    };
    allowances::findings(&document, check).is_some_and(|starts| starts.is_empty())
}

fn fix(document: &Document<'_>, codes: &[&str], edit: Edit) -> Fix {
    let title = format!("Stop allowing {}", wording::list(codes.iter().map(code), 3));
    let with_personal_files = [
        "shadowed-skill",
        "unknown-reference",
        "listing-over-budget",
        "duplicate-instruction",
        "conflicting-instruction",
    ];
    let may_serve_others = with_personal_files.iter().any(|code| codes.contains(code));
    Fix::safe(title, [document.change(edit)], Goal::Keeps).safe_if(!may_serve_others)
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use crate::fixture::{Fixture, check};
    use crate::model::Model;

    #[test]
    fn a_comment_goes_with_its_line_and_a_code_with_its_comma() {
        check(
            r#"
//- CLAUDE.md
# Shop

<!-- claude-md-lsp: allow unresolved-import, broken-link auto-generated by the build -->

@a.md

<!-- claude-md-lsp: allow broken-link, unresolved-import, import-cycle Made later -->
@gone.md

- Be brief. <!-- claude-md-lsp: allow broken-link -->
- Be kind.

<!-- claude-md-lsp: allow-file file-too-long -->
//- a.md
A.
//- .claude/rules/a.md
---
paths:
  # claude-md-lsp: allow invalid-paths
  - src
  - "*.md" # claude-md-lsp: allow unmatched-pattern
---
Text.
//- src/a.ts
"#,
            expect![[r#"
                .claude/rules/a.md:3 «invalid-paths» hint[unused-allow]: There is no `invalid-paths` here to allow. Remove it.
                  ! Stop allowing `invalid-paths`
                .claude/rules/a.md:5 «unmatched-pattern» hint[unused-allow]: There is no `unmatched-pattern` here to allow. Remove it.
                  ! Stop allowing `unmatched-pattern`
                CLAUDE.md:3 «unresolved-import» hint[unused-allow]: There is no `unresolved-import` here to allow. Remove it.
                  ? Stop allowing `unresolved-import` and `broken-link`
                CLAUDE.md:3 «broken-link» hint[unused-allow]: There is no `broken-link` here to allow. Remove it.
                  ? Stop allowing `unresolved-import` and `broken-link`
                CLAUDE.md:7 «broken-link» hint[unused-allow]: There is no `broken-link` here to allow. Remove it.
                  ? Stop allowing `broken-link` and `import-cycle`
                CLAUDE.md:7 «import-cycle» hint[unused-allow]: There is no `import-cycle` here to allow. Remove it.
                  ? Stop allowing `broken-link` and `import-cycle`
                CLAUDE.md:10 «broken-link» hint[unused-allow]: There is no `broken-link` here to allow. Remove it.
                  ! Stop allowing `broken-link`
                CLAUDE.md:13 «file-too-long» hint[unused-allow]: There is no `file-too-long` here to allow. Remove it.
                  ! Stop allowing `file-too-long`
                //- .claude/rules/a.md
                ---
                paths:
                  - src
                  - "*.md"
                ---
                Text.
                //- CLAUDE.md
                # Shop

                <!-- claude-md-lsp: allow unresolved-import, broken-link auto-generated by the build -->

                @a.md

                <!-- claude-md-lsp: allow broken-link, unresolved-import, import-cycle Made later -->
                @gone.md

                - Be brief.
                - Be kind.

            "#]],
        );
    }

    #[test]
    fn line_ends_and_a_byte_order_mark_stay() {
        check(
            "//- CLAUDE.md\n\u{feff}A.\r\n\r\n<!-- claude-md-lsp: allow broken-link -->\r\n\r\nB.",
            expect![[r#"
                CLAUDE.md:3 «broken-link» hint[unused-allow]: There is no `broken-link` here to allow. Remove it.
                  ! Stop allowing `broken-link`
                //- CLAUDE.md
                <BOM>A.␍
                ␍
                B."#]],
        );
    }

    #[test]
    fn entries_of_the_configuration() {
        check(
            r#"
//- .claude-md-lsp.toml
[allow]
"./CLAUDE.md" = ["broken-link", "unresolved-import", "import-cycle"]
"gone/.claude/settings.json" = ["nested-settings"] # On purpose.
"api/CLAUDE.md" = [
  "broken-link",
]
"web/.claude/settings.json" = ["nested-settings"]
//- CLAUDE.md
@gone.md
//- api/CLAUDE.md
Text.
//- web/.claude/settings.json
{ "model": "x" }
"#,
            expect![[r#"
                .claude-md-lsp.toml:2 «"broken-link"» hint[unused-allow]: There is no `broken-link` in `CLAUDE.md` to allow. Remove it.
                  ! Stop allowing `broken-link` and `import-cycle`
                .claude-md-lsp.toml:2 «"import-cycle"» hint[unused-allow]: There is no `import-cycle` in `CLAUDE.md` to allow. Remove it.
                  ! Stop allowing `broken-link` and `import-cycle`
                .claude-md-lsp.toml:3 «"nested-settings"» hint[unused-allow]: There is no file `gone/.claude/settings.json`, so this allows nothing. Mend the path or remove it.
                  ? Stop allowing `nested-settings`
                .claude-md-lsp.toml:5 «"broken-link"» hint[unused-allow]: There is no `broken-link` in `api/CLAUDE.md` to allow. Remove it.
                  ! Stop allowing `broken-link`
                //- .claude-md-lsp.toml
                [allow]
                "./CLAUDE.md" = ["unresolved-import"]
                "gone/.claude/settings.json" = ["nested-settings"] # On purpose.
                "web/.claude/settings.json" = ["nested-settings"]
            "#]],
        );
        check(
            "//- .claude-md-lsp.toml\n\u{feff}allow = { a = ['broken-link'], b = ['broken-link'] }\r\n",
            expect![[r#"
                .claude-md-lsp.toml:1 «'broken-link'» hint[unused-allow]: There is no file `a`, so this allows nothing. Mend the path or remove it.
                  ! Stop allowing `broken-link`
                .claude-md-lsp.toml:1 «'broken-link'» hint[unused-allow]: There is no file `b`, so this allows nothing. Mend the path or remove it.
                  ! Stop allowing `broken-link`
                //- .claude-md-lsp.toml
                <BOM>allow = { a = [], b = [] }␍
            "#]],
        );
    }

    #[test]
    fn quiet_where_the_check_does_not_run_or_cannot_know() {
        check(
            r#"
//- .claude-md-lsp.toml
exclude = ["old/"]
checks.broken-link = "off"
[allow]
"old/CLAUDE.md" = ["unresolved-import"]
"CLAUDE.local.md" = ["unresolved-import"]
"built/CLAUDE.md" = ["unresolved-import"]
"examples/a/CLAUDE.md" = ["unresolved-import"]
"../outside.md" = ["unresolved-import"]
"CLAUDE.md" = ["broken-link", "removed-command"]
//- .gitignore
built/
//- CLAUDE.md
<!-- claude-md-lsp: allow broken-link, stale-path, removed-path -->
Text.

<!-- claude-md-lsp: allow unresolved-import, unused-allow -->
More.
//- .claude/settings.json
{ "claudeMdExcludes": ["**/web/CLAUDE.md"] }
//- web/CLAUDE.md
<!-- claude-md-lsp: allow import-cycle -->
Text.
//- old/CLAUDE.md
Old.
//- examples/a/CLAUDE.md
Sample.
"#,
            expect![[""]],
        );
    }

    #[test]
    fn history_tells_which_allowance_is_needed() {
        check(
            r"
//- CLAUDE.md
<!-- claude-md-lsp: allow removed-path -->
Queries are in `src/db.ts`.

<!-- claude-md-lsp: allow removed-path -->
Routes are in `src/api.ts`.
//- src/db.ts (only in the last commit)
connect();
//- src/api.ts
route();
",
            expect![[r#"
                CLAUDE.md:4 «removed-path» hint[unused-allow]: There is no `removed-path` here to allow. Remove it.
                  ! Stop allowing `removed-path`
                //- CLAUDE.md
                <!-- claude-md-lsp: allow removed-path -->
                Queries are in `src/db.ts`.

                Routes are in `src/api.ts`.
            "#]],
        );
    }

    #[test]
    fn nothing_is_said_without_the_index() {
        let fixture = Fixture::new(super::CHECK.bad);
        let path = fixture.model.project().root.join("CLAUDE.md");
        let count = |model: &Model| {
            crate::checks::check(model, &path)
                .unwrap()
                .diagnostics
                .len()
        };
        let early = Model::around(
            fixture.model.project().clone().with_index(None),
            [&*path],
            None,
        );
        assert_eq!((count(&early), count(&fixture.model)), (0, 1));
    }
}
