//! Extract section: moves a section into a rule of its own. [`scope`] says which rule, and [`section`] moves the text.

mod scope;
mod section;

use std::path::{Path, PathBuf};

use super::proof::Prover;
use super::rewrite;
use crate::loader::document::Document;
use crate::loader::visit::Scope;
use crate::release::{DOT_CLAUDE, RULES};
use crate::syntax::markdown::slug;
use crate::syntax::wording::code;
use crate::syntax::{lines, yaml};
use crate::workspace::change::Change;
use crate::workspace::project::Project;

const LONGEST_NAME: usize = 48;

/// The title and the changes, for the first scope that passes the proof.
pub fn extract(document: &Document<'_>, offset: usize) -> Option<(String, Vec<Change>)> {
    let (project, text, markdown) = (document.project, document.text(), document.prose()?);
    // The text of a personal file must not move into one that is committed.
    let is_teams = document.visit?.scope == Scope::Project && project.contains(&document.real);
    if !is_teams || !rewrite::is_rewritable(document) {
        return None;
    }
    let heading = markdown.headings.iter().rfind(|heading| heading.section.start <= offset)?;
    let size = markdown.content.size_within(text, &heading.section);
    if size.lines <= 1 || size.lines >= markdown.content.size.lines {
        return None;
    }

    let prover = Prover { before: document.model.whole_after(project.clone(), &[&document.real]).into() };
    scope::choices(document, &heading.section).into_iter().find_map(|choice| {
        let rule = free_name(project, &choice.base, &text[heading.title.clone()])?;
        let frontmatter = frontmatter(&choice.patterns, lines::ending(text));
        let changes = section::move_to(&prover, document, &heading.section, &rule, &frontmatter)?;
        let loads_always = choice.patterns.is_empty() && *choice.base == *project.root;
        let aside = if loads_always { " (add `paths` to save context)" } else { "" };
        Some((format!("Extract {} to {}{aside}", document.quote(&heading.title), code(project.show(&rule))), changes))
    })
}

/// A rule of `base` that is named after the heading.
fn free_name(project: &Project, base: &Path, title: &str) -> Option<PathBuf> {
    let folder = project.tree.real(&base.join(DOT_CLAUDE).join(RULES));
    if !project.contains(&folder) {
        return None;
    }
    let words = slug(title).split('-').filter(|word| !word.is_empty()).collect::<Vec<_>>().join("-");
    let stem: String = if words.is_empty() { "section".to_owned() } else { words.chars().take(LONGEST_NAME).collect() };
    let numbered = (2..100).map(|number| format!("{stem}-{number}.md"));
    let names = std::iter::once(format!("{stem}.md")).chain(numbered);
    names.map(|name| folder.join(name)).find(|path| project.tree.node(path).is_none())
}

fn frontmatter(patterns: &[String], ending: &str) -> String {
    if patterns.is_empty() {
        return String::new();
    }
    let items: String = patterns.iter().map(|pattern| format!("  - {}{ending}", yaml::quote(pattern))).collect();
    format!("---{ending}paths:{ending}{items}---{ending}{ending}")
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use crate::fixture::Fixture;

    fn check(text: &str, expected: expect_test::Expect) {
        let fixture = Fixture::new(text);
        let shown = fixture
            .at_cursor(super::extract)
            .flatten()
            .map(|(title, changes)| format!("{title}\n{}", fixture.applied(&changes)));
        expected.assert_eq(&shown.unwrap_or_default().replace('\r', "␍"));
    }

    #[test]
    fn proposes_paths_and_rebases() {
        check(
            r"
//- CLAUDE.md
# Shop

## API rules

Handlers$0 in `src/api/` and src/api/a.ts follow @docs/api.md, see [x](docs/api.md) and `Makefile.am`.

### Errors

Never throw.

## Web

Text.
//- src/api/a.ts
Text.
//- docs/api.md
Text.
//- Makefile.am
Text.
//- .claude/rules/api-rules.md
Text.
",
            expect![[r#"
                Extract `API rules` to `.claude/rules/api-rules-2.md` (add `paths` to save context)
                //- .claude/rules/api-rules-2.md
                ## API rules

                Handlers in `src/api/` and src/api/a.ts follow @../../docs/api.md, see [x](../../docs/api.md) and `Makefile.am`.

                ### Errors

                Never throw.
                //- CLAUDE.md
                # Shop

                ## Web

                Text.
            "#]],
        );
    }

    #[test]
    fn keeps_the_scope_of_a_nested_file() {
        check(
            "//- api/CLAUDE.md\nIntro.\r\n\r\n# 규칙$0\r\nText.\r\n",
            expect![[r#"
            Extract `규칙` to `.claude/rules/규칙.md`
            //- .claude/rules/규칙.md
            ---␍
            paths:␍
              - "/api/**"␍
            ---␍
            ␍
            # 규칙␍
            Text.␍
            //- api/CLAUDE.md
            Intro.␍
            ␍
        "#]],
        );
    }

    #[test]
    fn wakes_no_import_that_was_too_deep() {
        let chain = "//- CLAUDE.md\n@a.md\n//- a.md\n@b.md\n//- b.md\n@c.md\n//- c.md\n@d.md\n";
        check(&format!("{chain}//- d.md\nIntro.\n# Deep$0\n@e.md\n//- e.md\nText.\n"), expect![""]);
    }

    #[test]
    fn wakes_no_external_import() {
        check(
            "//- api/CLAUDE.md\nIntro.\n# Far$0\n@../../far.md\n//- ../far.md\nText.\n",
            expect![[r#"
            Extract `Far` to `api/.claude/rules/far.md`
            //- api/.claude/rules/far.md
            # Far
            @../../../../far.md
            //- api/CLAUDE.md
            Intro.
        "#]],
        );
    }

    #[test]
    fn never_from_a_personal_file() {
        check(
            r"
//- CLAUDE.local.md
Intro.
# Mi$0ne
Text.
",
            expect![[""]],
        );
    }

    #[test]
    fn keeps_the_scope_of_a_rule() {
        check(
            r#"
//- .claude/rules/a.md
---
paths: "**/*.ts"
---
Intro.
# Log$0
Use `src/log.ts`.
//- src/log.ts
"#,
            expect![[r#"
                Extract `Log` to `.claude/rules/log.md`
                //- .claude/rules/a.md
                ---
                paths: "**/*.ts"
                ---
                Intro.
                //- .claude/rules/log.md
                ---
                paths:
                  - "**/*.ts"
                ---

                # Log
                Use `src/log.ts`.
            "#]],
        );
    }

    #[test]
    fn nothing_enters_git() {
        check(
            "//- .gitignore\nmine.md\n//- CLAUDE.md\n@mine.md\n//- mine.md\nIntro.\n# Host$0\nText.\n",
            expect![[""]],
        );
    }

    #[test]
    fn nothing_leaves_git() {
        check("//- .gitignore\n.claude/\n//- CLAUDE.md\nIntro.\n# Host$0\nText.\n", expect![[""]]);
    }

    #[test]
    fn an_import_of_a_nested_file_stays_nested() {
        check(
            "//- db/CLAUDE.md\nIntro.\n# Steps$0\n@steps.md\n//- db/steps.md\nText.\n",
            expect![[r#"
            Extract `Steps` to `db/.claude/rules/steps.md`
            //- db/.claude/rules/steps.md
            # Steps
            @../../steps.md
            //- db/CLAUDE.md
            Intro.
        "#]],
        );
    }

    #[test]
    fn links_and_anchors_stay_true() {
        check(
            "//- CLAUDE.md\n# Shop\n[a](#data) [b][in]\n# Data$0\n[c][out] [d](#shop) [e](#data) [f](gone.md)\n\n[in]: a.md\n# End\n\n[out]: a.md\n//- api/CLAUDE.md\n[g](../CLAUDE.md#data)\n//- a.md\n",
            expect![[r#"
                Extract `Data` to `.claude/rules/data.md` (add `paths` to save context)
                //- .claude/rules/data.md
                # Data
                [c][out] [d](../../CLAUDE.md#shop) [e](#data) [f](gone.md)

                [in]: ../../a.md

                [out]: ../../a.md
                //- CLAUDE.md
                # Shop
                [a](.claude/rules/data.md#data) [b][in]

                [in]: a.md

                # End

                [out]: a.md
                //- api/CLAUDE.md
                [g](../.claude/rules/data.md#data)
            "#]],
        );
    }
}
