//! Extract section: moves a section into a rule of its own, scoped to the paths that it mentions.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::rewrite;
use crate::loader::document::Document;
use crate::loader::pattern::escape;
use crate::loader::visit::{Scope, Visit};
use crate::release::{DOT_CLAUDE, RULES};
use crate::syntax::markdown::slug;
use crate::syntax::references::Form;
use crate::syntax::wording::code;
use crate::syntax::{self, Edit, Span, lines, yaml};
use crate::workspace::change::{self, Change, Moves};
use crate::workspace::paths;

const LONGEST_NAME: usize = 48;
/// More files than this in one folder stand for the folder.
const MOST_SIBLINGS: usize = 2;

/// The title and the changes.
pub fn extract(document: &Document<'_>, offset: usize) -> Option<(String, Vec<Change>)> {
    let (project, text, markdown) = (document.project, document.text(), document.prose()?);
    // The text of a personal file must not move into one that is committed.
    let visit = document.visit.filter(|visit| visit.scope == Scope::Project && project.contains(&document.real))?;
    let heading = markdown.headings.iter().rfind(|heading| heading.section.start <= offset)?;
    let section = heading.section.clone();
    let size = markdown.content.size_within(text, &section);
    (size.lines > 1 && size.lines < markdown.content.size.lines).then_some(())?;

    let base = document.base().unwrap_or_else(|| project.root.to_path_buf());
    let folder = project.tree.real(&base.join(DOT_CLAUDE).join(RULES));
    let stem: String =
        slug(&text[heading.title.clone()]).split('-').filter(|it| !it.is_empty()).collect::<Vec<_>>().join("-");
    let stem: String = if stem.is_empty() { "section".to_owned() } else { stem.chars().take(LONGEST_NAME).collect() };
    let names = (1..100)
        .map(|number| folder.join(if number == 1 { format!("{stem}.md") } else { format!("{stem}-{number}.md") }));
    let rule = names.into_iter().find(|it| project.tree.node(it).is_none()).filter(|it| project.contains(it))?;

    let inside = rewrite::references(document, &Moves::default(), &folder)
        .into_iter()
        .filter(|edit| section.contains(&edit.span.start));
    let edits: Vec<Edit> =
        inside.map(|it| Edit::replace(it.span.start - section.start..it.span.end - section.start, it.text)).collect();
    let (body, ending) = (syntax::apply(&text[section.clone()], &edits)?, lines::ending(text));
    let patterns = patterns(document, visit, &base, &section);
    let items: String = patterns.iter().map(|pattern| format!("  - {}{ending}", yaml::quote(pattern))).collect();
    let frontmatter = if patterns.is_empty() {
        String::new()
    } else {
        format!("---{ending}paths:{ending}{items}---{ending}{ending}")
    };
    let created = format!("{frontmatter}{}{ending}", body.trim_end_matches(['\r', '\n']));
    let changes = vec![Change::Create(rule.clone(), created), document.change(Edit::replace(section, ""))];

    let after = crate::loader::model::Model::around(
        change::try_on(project, &changes.iter().collect::<Vec<_>>())?,
        [&*rule, &document.real],
        None,
    );
    let mut imported = document
        .followed_imports()
        .iter()
        .filter_map(|target| document.model.visits_by(&document.real, target).find(|it| it.loads()));
    after.loading(&rule).filter(|_| imported.all(|visit| after.loading(&visit.real).is_some()))?;
    let aside = if patterns.is_empty() { " (add `paths` to save context)" } else { "" };
    Some((format!("Extract {} to {}{aside}", document.quote(&heading.title), code(project.show(&rule))), changes))
}

/// From the paths that the section mentions, else from the scope that it has now.
fn patterns(document: &Document<'_>, visit: &Visit, base: &Path, section: &Span) -> Vec<String> {
    let project = document.project;
    let within = visit.folder.as_deref().unwrap_or(base);
    let is_source = |it: &PathBuf| {
        paths::contains(within, it)
            && it != base
            && !paths::name(it).ends_with(".md")
            && visit.applies_to(&it.join("x"))
    };
    let words = document.references_of(Form::Word).into_iter().filter(|word| section.contains(&word.span.start));
    let named = words.filter_map(|word| document.resolve(&word));
    let named: BTreeSet<PathBuf> =
        named.filter(is_source).filter(|it| !project.is_ignored(it, project.tree.folder(it).is_some())).collect();
    let has_many =
        |folder: &Path| folder != base && named.iter().filter(|it| paths::parent(it) == folder).count() > MOST_SIBLINGS;
    let mut places: BTreeSet<&Path> =
        named.iter().map(|it| if has_many(paths::parent(it)) { paths::parent(it) } else { it }).collect();
    if let Some(scope) = visit.paths().filter(|_| places.is_empty()) {
        return scope.patterns.iter().map(|pattern| pattern.text.clone()).collect();
    }
    if places.is_empty() {
        places.extend(visit.folder.as_deref());
    }
    let pattern = |place: &Path| {
        let path = escape(&paths::below(base, place).filter(|it| !it.is_empty())?)?;
        let anchor = if path.contains('/') { "" } else { "/" };
        Some(format!("{anchor}{path}{}", if project.tree.folder(place).is_some() { "/**" } else { "" }))
    };
    places
        .iter()
        .filter(|it| !it.ancestors().skip(1).any(|above| places.contains(above)))
        .filter_map(|it| pattern(it))
        .collect()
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
                Extract `API rules` to `.claude/rules/api-rules-2.md`
                //- .claude/rules/api-rules-2.md
                ---
                paths:
                  - "/Makefile.am"
                  - "src/api/**"
                ---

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
}
