use crate::checks::fix::Fix;
use crate::checks::{Check, Finding, kinds};
use crate::loader::document::Document;
use crate::loader::targets::Target;
use crate::loader::visit::{Entry, Visit};
use crate::syntax::paths::Paths;
use crate::syntax::wording::code;
use crate::workspace::config::Level;
use crate::workspace::paths;

pub const CHECK: Check = Check {
    code: "ignored-paths",
    level: Level::Warning,
    summary: "`paths` stands in a `CLAUDE.md`, or a `CLAUDE.md` imports a file that has it.",
    why: "`paths` works only in `.claude/rules/`. A rule needs no import: importing one makes it load with the importer, \
          whatever its patterns say.",
    bad: "//- CLAUDE.md\n@.claude/rules/api.md\n//- .claude/rules/api.md\n---\npaths: \"api/**\"\n---\nKeep handlers small.\n//- api/users.ts\n",
    good: "//- CLAUDE.md\nBe brief.\n//- .claude/rules/api.md\n---\npaths: \"api/**\"\n---\nKeep handlers small.\n//- api/users.ts\n",
    kinds: kinds::WITH_IMPORTS,
    reads: &[],
    run,
};

fn run(document: &Document<'_>) -> Vec<Finding> {
    let own = document.visit.filter(|visit| visit.via.is_none() && document.markdown().is_some()).and_then(|visit| {
        let name = code(paths::name(&visit.path));
        let message = format!(
            "`paths` does nothing in {name}, which loads whatever Claude reads. Move the text to `.claude/rules/`."
        );
        Some(Finding::new(lost_scope(visit)?.key.clone(), message))
    });
    let import = |target: &Target| {
        let visit = document.model.visits_by(&document.real, target).find(|visit| lost_scope(visit).is_some())?;
        let is_rule = document.model.visits_of(&visit.real).any(|it| it.entry == Entry::Rule && it.via.is_none());
        let advice = if is_rule {
            "Remove the import: a rule loads by itself"
        } else {
            "Move that file to `.claude/rules/`, and remove the import"
        };
        let message = format!("This import loads {} whatever its `paths` say. {advice}.", document.name(&visit.path));
        Some(
            Finding::new(target.import.span.clone(), message)
                .with(is_rule.then(|| Fix::remove_import(document, &target.import.span))),
        )
    };
    own.into_iter()
        .chain(document.followed_imports().iter().filter(|it| !it.import.is_quoted).filter_map(import))
        .collect()
}

fn lost_scope(visit: &Visit) -> Option<&Paths> {
    let source = visit.source().filter(|_| matches!(visit.entry, Entry::ClaudeMd | Entry::AgentsMd))?;
    source.markdown().frontmatter.as_ref()?.scope().filter(|paths| !paths.means_every_file())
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
                CLAUDE.md:2 «paths» ignored-paths: `paths` does nothing in `CLAUDE.md`, which loads whatever Claude reads. Move the text to `.claude/rules/`.
                CLAUDE.md:5 «@.claude/rules/a.md» ignored-paths: This import loads `.claude/rules/a.md` whatever its `paths` say. Remove the import: a rule loads by itself.
                  ? Remove the import
            "#]],
        );
    }
}
