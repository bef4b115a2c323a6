use super::secrets;
use crate::checks::{Check, Finding, kinds};
use crate::model::{Document, Target};
use crate::project::Level;

pub const CHECK: Check = Check {
    code: "accidental-import",
    level: Level::Warning,
    summary: "A file loads from a code span or a comment in a list item, or whole where one section is named.",
    why: "Claude Code scans the raw source of a list item's text, so backticks and comments hide nothing there from an \
          `@` that follows a space. The whole file then loads. So it does for `@guide.md#testing`, which gets a note.",
    bad: "//- CLAUDE.md\n- Seed with `curl -d @seed.json localhost`\n//- seed.json\n{}\n",
    good: "//- CLAUDE.md\nSeed with `curl -d @seed.json localhost`\n//- seed.json\n{}\n",
    kinds: kinds::WITH_IMPORTS,
    run,
};

fn run(document: &Document<'_>) -> Vec<Finding> {
    document
        .followed_imports()
        .iter()
        .filter_map(|target| finding(document, target))
        .collect()
}

fn finding(document: &Document<'_>, target: &Target) -> Option<Finding> {
    let import = &target.import;
    let names_section = import
        .fragment
        .as_ref()
        .is_some_and(|fragment| !fragment.is_empty());
    if !import.is_quoted && !names_section {
        return None;
    }
    let visit = document
        .model
        .visits_by(&document.real, target)
        .find(|visit| visit.loads())?;
    // A secret has a diagnostic of its own.
    if secrets::loads_secret(document, target) {
        return None;
    }
    if !import.is_quoted {
        let message = format!(
            "What follows `#` is ignored, so all of {} loads ({}). To load less, move that part to a file of its own.",
            document.name(&visit.path),
            visit.size()
        );
        return Some(Finding::new(import.word(), message).at_most(Level::Info));
    }
    let message = format!(
        "In a list item, code and comments are scanned for imports too, so {} loads ({}). Move this out of the list or into a code block.",
        document.name(&visit.path),
        visit.size()
    );
    Some(Finding::new(target.import.span.clone(), message))
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use crate::fixture::check;

    #[test]
    fn only_what_loads() {
        check(
            r"
//- CLAUDE.md
- a <!-- @a.md -->
- `x @gone.md y` and `@b.md`
//- a.md
Text.
//- b.md
Text.
",
            expect![[r#"
                CLAUDE.md:1 «@a.md» warning[accidental-import]: In a list item, code and comments are scanned for imports too, so `a.md` loads (1 line, ~2 tokens). Move this out of the list or into a code block.
            "#]],
        );
    }

    #[test]
    fn a_section_loads_the_whole_file() {
        check(
            r#"
//- CLAUDE.md
@a.md#testing
//- a.md
# Testing

# History
"#,
            expect![[r#"
                CLAUDE.md:1 «@a.md#testing» info[accidental-import]: What follows `#` is ignored, so all of `a.md` loads (3 lines, ~8 tokens). To load less, move that part to a file of its own.
            "#]],
        );
    }
}
