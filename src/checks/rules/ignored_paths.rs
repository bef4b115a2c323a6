use crate::checks::{Check, Finding, Fix, kinds};
use crate::files::paths;
use crate::model::{Document, EntryPoint, Target, Visit};
use crate::project::Level;
use crate::syntax::frontmatter::paths::Paths;
use crate::text::wording::code;

pub const CHECK: Check = Check {
    code: "ignored-paths",
    level: Level::Warning,
    summary: "`paths` stands in a `CLAUDE.md`, or a `CLAUDE.md` imports a file that has it.",
    why: "`paths` works only in `.claude/rules/`. A rule needs no import: importing one makes it load with the importer, \
          whatever its patterns say.",
    bad: "//- CLAUDE.md\n@.claude/rules/api.md\n//- .claude/rules/api.md\n---\npaths: \"api/**\"\n---\nKeep handlers small.\n//- api/users.ts\n",
    good: "//- CLAUDE.md\nBe brief.\n//- .claude/rules/api.md\n---\npaths: \"api/**\"\n---\nKeep handlers small.\n//- api/users.ts\n",
    kinds: kinds::WITH_IMPORTS,
    run,
};

fn run(document: &Document<'_>) -> Vec<Finding> {
    let imports = document
        .followed_imports()
        .iter()
        .filter(|target| !target.import.is_quoted);
    let in_imports = imports.filter_map(|target| in_imported_file(document, target));
    in_own_frontmatter(document)
        .into_iter()
        .chain(in_imports)
        .collect()
}

fn in_own_frontmatter(document: &Document<'_>) -> Option<Finding> {
    let visit = document.visit?;
    if visit.via.is_some() || document.markdown().is_none() {
        return None;
    }
    let ignored = ignored_scope(visit)?;
    let name = code(paths::name(&visit.path));
    let message = format!(
        "`paths` does nothing in {name}, which loads whatever Claude reads. Move the text to `.claude/rules/`."
    );
    Some(Finding::new(ignored.key.clone(), message))
}

fn in_imported_file(document: &Document<'_>, target: &Target) -> Option<Finding> {
    let model = document.model;
    let span = &target.import.span;
    let visit = model
        .visits_by(&document.real, target)
        .find(|visit| ignored_scope(visit).is_some())?;
    let problem = format!(
        "This import loads {} whatever its `paths` say",
        document.name(&visit.path)
    );
    let is_rule = model
        .visits_of(&visit.real)
        .any(|it| it.entry == EntryPoint::Rule && it.via.is_none());
    if !is_rule {
        let message =
            format!("{problem}. Move that file to `.claude/rules/`, and remove the import.");
        return Some(Finding::new(span.clone(), message));
    }
    let message = format!("{problem}. Remove the import: a rule loads by itself.");
    Some(Finding::new(span.clone(), message).with([Fix::remove_import(document, span)]))
}

/// The `paths` of a file that loads as a `CLAUDE.md` or an `AGENTS.md`, or through one.
fn ignored_scope(visit: &Visit) -> Option<&Paths> {
    if !matches!(visit.entry, EntryPoint::ClaudeMd | EntryPoint::AgentsMd) {
        return None;
    }
    let frontmatter = visit.source()?.markdown().frontmatter.as_ref()?;
    frontmatter
        .scope()
        .filter(|paths| !paths.means_every_file())
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use crate::fixture::check;

    #[test]
    fn in_the_file_and_on_the_import() {
        check(
            r"
//- CLAUDE.md
---
paths: src
---
Text.
@.claude/rules/a.md
//- .claude/rules/a.md
---
paths: src
---
Text.
//- src/a.ts
Text.
",
            expect![[r#"
                CLAUDE.md:2 «paths» warning[ignored-paths]: `paths` does nothing in `CLAUDE.md`, which loads whatever Claude reads. Move the text to `.claude/rules/`.
                CLAUDE.md:5 «@.claude/rules/a.md» warning[ignored-paths]: This import loads `.claude/rules/a.md` whatever its `paths` say. Remove the import: a rule loads by itself.
                  ? Remove the import
            "#]],
        );
    }
}
