use super::unquoted_imports;
use crate::checks::{Check, Finding, kinds};
use crate::model::{Document, Skip, Target};
use crate::project::Level;
use crate::release::MAX_HOPS;
use crate::text::wording::code;

pub const CHECK: Check = Check {
    code: "import-too-deep",
    level: Level::Error,
    summary: "An import is the fifth in a chain, and its file loads no other way.",
    why: "Claude Code follows four hops. It goes depth first and takes each file once, so a long way to a file can cut \
          off what a shorter way would have kept.",
    bad: "//- CLAUDE.md\n@1.md\n//- 1.md\n@2.md\n//- 2.md\n@3.md\n//- 3.md\n@4.md\n//- 4.md\n@5.md\n//- 5.md\nLost.\n",
    good: "//- CLAUDE.md\n@1.md\n@5.md\n//- 1.md\n@2.md\n//- 2.md\n@3.md\n//- 3.md\n@4.md\n//- 4.md\nFour.\n//- 5.md\nFound.\n",
    kinds: kinds::WITH_IMPORTS,
    run,
};

fn run(document: &Document<'_>) -> Vec<Finding> {
    unquoted_imports(document)
        .filter_map(|target| finding(document, target))
        .collect()
}

fn finding(document: &Document<'_>, target: &Target) -> Option<Finding> {
    let outcome = document.model.import_outcome(&document.real, target)?;
    // Only the whole project can show that a file loads no other way.
    if !matches!(outcome, Err(Skip::TooDeep)) || document.model.entire().is_none() {
        return None;
    }
    let message = format!(
        "Claude Code follows {MAX_HOPS} imports in a row ({}), so {} does not load. Import it higher up.",
        chain_names(document).join(" → "),
        code(&target.import.path)
    );
    Some(Finding::new(target.import.span.clone(), message))
}

/// The files through which the document loads, from the first importer down to itself.
fn chain_names(document: &Document<'_>) -> Vec<String> {
    let upward = std::iter::successors(document.visit, |visit| {
        let (importer, _) = visit.via.as_ref()?;
        document.model.loading(importer)
    });
    let mut names: Vec<String> = upward
        .take(MAX_HOPS + 1)
        .map(|visit| document.name(&visit.path))
        .collect();
    names.reverse();
    names
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use crate::fixture::check;

    #[test]
    fn silent_if_a_nested_file_loads_it() {
        check(
            r"
//- CLAUDE.md
@1.md
//- 1.md
@2.md
//- 2.md
@3.md
//- 3.md
@4.md
//- 4.md
@5.md @6.md
//- api/CLAUDE.md
@../6.md
//- 5.md
Text.
//- 6.md
Text.
",
            expect![[r#"
                4.md:1 «@5.md» error[import-too-deep]: Claude Code follows 4 imports in a row (`CLAUDE.md` → `1.md` → `2.md` → `3.md` → `4.md`), so `5.md` does not load. Import it higher up.
            "#]],
        );
    }
}
