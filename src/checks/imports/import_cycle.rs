use std::path::Path;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::unquoted_imports;
use crate::checks::{Check, Finding, Fix, Goal, kinds};
use crate::model::{Document, Skip, Target};
use crate::project::Level;

pub const CHECK: Check = Check {
    code: "import-cycle",
    level: Level::Warning,
    summary: "Files import each other in a ring.",
    why: "Claude Code cuts the ring where it closes, so one of the imports does nothing, and which one depends on where \
          the ring is entered.",
    bad: "//- CLAUDE.md\n@docs/style.md\n//- docs/style.md\nSee also @../CLAUDE.md\n",
    good: "//- CLAUDE.md\n@docs/style.md\n//- docs/style.md\nSee also `CLAUDE.md`\n",
    kinds: kinds::WITH_IMPORTS,
    run,
};

/// For each file whose imports lead back to the document, the next file on the way.
type WaysBack = FxHashMap<Arc<Path>, Arc<Path>>;

fn run(document: &Document<'_>) -> Vec<Finding> {
    if document.followed_imports().is_empty() {
        return Vec::new();
    }
    let ways_back = document.model.ways_to(&document.real);
    unquoted_imports(document)
        .filter_map(|target| finding(document, target, &ways_back))
        .collect()
}

fn finding(document: &Document<'_>, target: &Target, ways_back: &WaysBack) -> Option<Finding> {
    let imported = &target.file()?.real;
    if !ways_back.contains_key(imported) || !is_followed(document, target) {
        return None;
    }
    let is_cut_here = !document
        .model
        .visits_by(&document.real, target)
        .any(|visit| visit.loads());
    let message = if *imported == document.real {
        "This file imports itself, which does nothing. Remove the import.".to_owned()
    } else {
        let ring = ring_names(document, imported, ways_back).join(" → ");
        let advice = if is_cut_here {
            "Remove this one, which does nothing"
        } else {
            "Remove the one that closes it"
        };
        format!("These imports form a ring, which is cut where it closes: {ring}. {advice}.")
    };
    let span = &target.import.span;
    let fix = Fix {
        goal: Goal::Forgets(imported.to_path_buf()),
        ..Fix::remove_import(document, span)
    };
    Some(Finding::new(span.clone(), message).with([fix]))
}

fn is_followed(document: &Document<'_>, target: &Target) -> bool {
    document
        .model
        .visits_by(&document.real, target)
        .any(|visit| visit.loads() || visit.is_skipped(&Skip::Repeat))
}

/// The files from the document through `imported` and back to it.
fn ring_names(document: &Document<'_>, imported: &Path, ways_back: &WaysBack) -> Vec<String> {
    let mut names = vec![document.name(&document.real), document.name(imported)];
    let mut file = imported;
    while *file != *document.real
        && let Some(next) = ways_back.get(file)
    {
        names.push(document.name(next));
        file = next;
    }
    names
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
                CLAUDE.md:2 «@CLAUDE.md» warning[import-cycle]: This file imports itself, which does nothing. Remove the import.
                  ? Remove the import
                a.md:1 «@b.md» warning[import-cycle]: These imports form a ring, which is cut where it closes: `a.md` → `b.md` → `a.md`. Remove the one that closes it.
                b.md:1 «@a.md» warning[import-cycle]: These imports form a ring, which is cut where it closes: `b.md` → `a.md` → `b.md`. Remove this one, which does nothing.
                  ? Name the file without importing it
            "#]],
        );
    }
}
