use crate::checks::{Check, Finding, Fix, kinds};
use crate::model::{Document, Model, Target, Visit};
use crate::project::Level;

pub const CHECK: Check = Check {
    code: "eager-import",
    level: Level::Warning,
    summary: "A scoped rule imports a file, which loads even when the rule does not.",
    why: "A file that a rule imports is scoped by its own `paths` alone. With none, it loads at launch.",
    bad: "//- .claude/rules/api.md\n---\npaths: \"api/**\"\n---\n@../../docs/api.md\n//- docs/api.md\nKeep handlers small.\n//- api/users.ts\n",
    good: "//- .claude/rules/api.md\n---\npaths: \"api/**\"\n---\n@../../docs/api.md\n\
           //- docs/api.md\n---\npaths: \"api/**\"\n---\nKeep handlers small.\n//- api/users.ts\n",
    kinds: kinds::WITH_IMPORTS,
    run,
};

fn run(document: &Document<'_>) -> Vec<Finding> {
    if document
        .visit
        .and_then(Visit::paths)
        .is_none_or(|paths| paths.means_every_file())
    {
        return Vec::new();
    }
    let imports = document
        .followed_imports()
        .iter()
        .filter(|target| !target.import.is_quoted);
    imports
        .filter_map(|target| finding(document, target))
        .collect()
}

fn finding(document: &Document<'_>, target: &Target) -> Option<Finding> {
    let model = document.model;
    let visit = model
        .visits_by(&document.real, target)
        .find(|visit| visit.loads() && visit.base.is_none())?;
    let mut as_early = model
        .visits_of(&visit.real)
        .filter(|it| it.folder.is_none() || it.folder == visit.folder);
    // Without this import it would load at the same time anyway.
    if !as_early.all(|it| is_imported_by_scoped_file(model, it)) {
        return None;
    }
    let when = match &visit.folder {
        Some(folder) => format!("for every file in {}", document.folder_name(folder)),
        None => "at launch".to_owned(),
    };
    let (_, size) = model.with_imports(visit);
    let message = format!(
        "{} loads {when} ({size}), not with this rule. Give it the same `paths`, or name it without the `@`.",
        document.name(&visit.path)
    );
    let fix = Fix::remove_import(document, &target.import.span);
    Some(Finding::new(target.import.span.clone(), message).with([fix]))
}

fn is_imported_by_scoped_file(model: &Model, visit: &Visit) -> bool {
    let Some((importer, _)) = &visit.via else {
        return false;
    };
    model
        .loading(importer)
        .is_some_and(|importer| importer.base.is_some())
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use crate::fixture::check;

    #[test]
    fn unless_it_loads_anyway() {
        check(
            r"
//- .claude/rules/a.md
---
paths: src
---
See @../../a.md @../../b.md @always.md
//- CLAUDE.md
@b.md
//- a.md
Text.
//- b.md
Text.
//- .claude/rules/always.md
Text.
//- src/a.ts
Text.
",
            expect![[r#"
                .claude/rules/a.md:4 «@../../a.md» warning[eager-import]: `a.md` loads at launch (1 line, ~2 tokens), not with this rule. Give it the same `paths`, or name it without the `@`.
                  ? Name the file without importing it
            "#]],
        );
    }
}
