use std::path::Path;

use crate::checks::fix::Fix;
use crate::checks::{Check, Finding, kinds};
use crate::loader::document::Document;
use crate::loader::targets::Target;
use crate::loader::visit::Skip;
use crate::workspace::config::Level;

pub const CHECK: Check = Check {
    code: "import-cycle",
    level: Level::Warning,
    summary: "Files import each other in a ring.",
    why: "Claude Code cuts the ring where it closes, so one of the imports does nothing, and which one depends on where \
          the ring is entered.",
    bad: "//- CLAUDE.md\n@docs/style.md\n//- docs/style.md\nSee also @../CLAUDE.md\n",
    good: "//- CLAUDE.md\n@docs/style.md\n//- docs/style.md\nSee also `CLAUDE.md`\n",
    kinds: kinds::WITH_IMPORTS,
    reads: &[],
    run,
};

fn run(document: &Document<'_>) -> Vec<Finding> {
    if document.followed_imports().is_empty() {
        return Vec::new();
    }
    let next = document.model.ways_to(&document.real);
    let finding = |target: &Target| {
        let start = &target.file().filter(|node| next.contains_key(&node.real))?.real;
        document.model.visits_by(&document.real, target).find(|it| it.loads() || it.is_skipped(&Skip::Repeat))?;
        let way = std::iter::successors(Some(start), |file| next.get(*file).filter(|_| ***file != *document.real));
        let ring: Vec<&Path> = [&*document.real].into_iter().chain(way.map(|file| &**file)).collect();
        let message = match ring[..] {
            [_, _] => "This file imports itself, which does nothing. Remove the import.".to_owned(),
            _ => {
                let ring: Vec<String> = ring.iter().map(|file| document.name(file)).collect();
                format!(
                    "These imports form a ring, which is cut where it closes: {}. Remove one of them.",
                    ring.join(" → ")
                )
            }
        };
        Some(
            Finding::new(target.import.span.clone(), message).with([Fix::remove_import(document, &target.import.span)]),
        )
    };
    document.followed_imports().iter().filter(|target| !target.import.is_quoted).filter_map(finding).collect()
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use crate::fixture::check;

    #[test]
    fn each_import_of_the_ring() {
        check(
            r"
//- CLAUDE.md
@a.md
@CLAUDE.md
//- a.md
@b.md @c.md
//- b.md
See @a.md
//- c.md
Text.
",
            expect![[r#"
                CLAUDE.md:2 «@CLAUDE.md» import-cycle: This file imports itself, which does nothing. Remove the import.
                  ? Remove the import
                a.md:1 «@b.md» import-cycle: These imports form a ring, which is cut where it closes: `a.md` → `b.md` → `a.md`. Remove one of them.
                  ? Name the file without importing it
                b.md:1 «@a.md» import-cycle: These imports form a ring, which is cut where it closes: `b.md` → `a.md` → `b.md`. Remove one of them.
                  ? Name the file without importing it
            "#]],
        );
    }
}
