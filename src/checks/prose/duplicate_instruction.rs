use std::cell::LazyCell;
use std::path::Path;

use rustc_hash::FxHashMap;

use crate::checks::{Check, Finding, kinds};
use crate::intent::statements::{self, Statement, repeats, shared};
use crate::model::Document;
use crate::project::Level;
use crate::syntax::Markdown;
use crate::text::Span;
use crate::text::lines::LineIndex;

pub const CHECK: Check = Check {
    code: "duplicate-instruction",
    level: Level::Info,
    summary: "The same sentence-long block stands in two files that load together, or a section or a block twice in one.",
    why: "It costs context twice, and the copies drift apart. Letter case, emphasis and wrapping do not count; headings, \
          code, tables, short lines, and templates and fixtures, which are copies on purpose, are left alone. The later \
          file is reported, once only if the two share much. A numbered step that two procedures share is no fault.",
    bad: "//- CLAUDE.md\nRun the whole test suite before every commit you make.\n\
          //- api/CLAUDE.md\nRun the whole test suite before every commit you make.\n",
    good: "//- CLAUDE.md\nRun the whole test suite before every commit you make.\n//- api/CLAUDE.md\nKeep handlers small.\n",
    kinds: kinds::LOADED_PROSE,
    run,
};

/// A file that shares more with another is a copy, which is one mistake.
const MOST_TOLD_SINGLY: usize = 3;

fn run(document: &Document<'_>) -> Vec<Finding> {
    let Some(markdown) = document.prose() else {
        return Vec::new();
    };
    if document.project.is_sample(&document.real) {
        return Vec::new();
    }
    let mut findings = repeated_sections(document, markdown);
    findings.extend(shared_blocks(document));
    findings
}

fn repeated_sections(document: &Document<'_>, markdown: &Markdown) -> Vec<Finding> {
    let text = document.text();
    let statements = statements::in_document(document);
    let lines = LazyCell::new(|| LineIndex::new(text));
    let finding = |noun: &str, copy: &Span, original: &Span| {
        let (line, _) = lines.line_and_column(original.start);
        Finding::new(
            copy.clone(),
            format!("This {noun} repeats the one at line {line}, and both load. Keep one of them."),
        )
    };
    let sections = repeats::sections(text, markdown, statements);
    let mut findings: Vec<Finding> = sections
        .iter()
        .map(|it| finding("section", &it.copy.span, &it.original.span))
        .collect();
    // A block in a file whose sections repeat is most often a part of those.
    if sections.is_empty() {
        let blocks = repeats::blocks(text, markdown, statements);
        findings.extend(
            blocks
                .iter()
                .map(|[copy, original]| finding("block", &copy.span, &original.span)),
        );
    }
    findings
}

fn shared_blocks(document: &Document<'_>) -> Vec<Finding> {
    let mut pairs = shared::earlier(document.model, &document.real, prescribe_no_choice);
    pairs.retain(|(_, visit, _)| !document.project.is_sample(&visit.real));
    let mut blocks_by_file = FxHashMap::<&Path, usize>::default();
    for (_, visit, _) in &pairs {
        *blocks_by_file.entry(&visit.real).or_default() += 1;
    }
    let mut findings = Vec::new();
    for (own, visit, other) in &pairs {
        let Some(&blocks) = blocks_by_file.get(&*visit.real) else {
            continue;
        };
        // Each procedure needs all its steps. Many shared ones are a copy of the procedure.
        if own.is_step && other.is_step && blocks <= MOST_TOLD_SINGLY {
            continue;
        }
        let advice = if blocks <= MOST_TOLD_SINGLY {
            "Say it in only one place".to_owned()
        } else {
            // The other blocks of this copy are passed over.
            blocks_by_file.remove(&*visit.real);
            format!("The two files share {blocks} passages: say each in only one place")
        };
        let place = document.name_line(&visit.path, other.line as usize);
        let message = format!("{place} says the same, and loads with this file. {advice}.");
        findings.push(Finding::new(own.span.clone(), message));
    }
    findings
}

/// Statements of a choice share a key by their topic, not by their words.
fn prescribe_no_choice(one: &Statement, other: &Statement) -> bool {
    one.choice.is_none() && other.choice.is_none()
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use crate::fixture::check;

    #[test]
    fn only_files_that_load_together() {
        check(
            r"
//- a/CLAUDE.md
# Run the whole test suite before every commit

- Run the whole test suite before every commit.
//- a/b/CLAUDE.md
# Run the whole test suite before every commit

**Run** the whole test suite
before every commit
//- c/CLAUDE.md
Run the whole test suite before every commit.
//- c/templates/CLAUDE.md
Run the whole test suite before every commit.
",
            expect![[r#"
                a/b/CLAUDE.md:3 «**Run** the whole test suite
                before every commit» info[duplicate-instruction]: `a/CLAUDE.md:3` says the same, and loads with this file. Say it in only one place.
            "#]],
        );
    }

    #[test]
    fn a_copy_is_one_finding() {
        check(
            r"
//- CLAUDE.md
- Run the whole test suite before every commit 0.
- Run the whole test suite before every commit 1.
- Run the whole test suite before every commit 2.
- Run the whole test suite before every commit 3.
//- a/CLAUDE.md
- Run the whole test suite before every commit 0.
- Run the whole test suite before every commit 1.
- Run the whole test suite before every commit 2.
- Run the whole test suite before every commit 3.
",
            expect![[r#"
                a/CLAUDE.md:1 «Run the whole test suite before every commit 0.» info[duplicate-instruction]: `CLAUDE.md:1` says the same, and loads with this file. The two files share 4 passages: say each in only one place.
            "#]],
        );
    }

    #[test]
    fn procedures_may_share_a_step() {
        check(
            r#"
//- CLAUDE.md
1. Raise the version.
2. Run the whole test suite and wait until it is green.
//- db/CLAUDE.md
1) Run the whole test suite and wait until it is green.
2) Dump the schema.
"#,
            expect![[""]],
        );
    }

    #[test]
    fn an_appended_copy_is_one_finding() {
        check(
            r#"
//- CLAUDE.md
## Indexer

- Ask the indexer before you search the sources by hand.
- Ask the indexer before you search the tests by hand.

## Commands

- index
- find
- stop

## Indexer

- Ask the indexer before you search the sources by hand.
- Ask the indexer before you search the tests by hand.

## Commands

- index
- find
- stop

# Another tool

## Commands

- index
- find
- stop
"#,
            expect![[r#"
                CLAUDE.md:12 «## Indexer» info[duplicate-instruction]: This section repeats the one at line 1, and both load. Keep one of them.
            "#]],
        );
    }

    #[test]
    fn a_block_that_an_installer_has_appended_twice() {
        let block = "Ask the index before you search the files of this project.\nRun `tool sync` after a commit.\n";
        let marked = format!("<!-- tool -->\n{block}<!-- /tool -->\n");
        check(
            &format!(
                "//- CLAUDE.md\n# Shop\n\n{block}\n{block}\n\
                 //- a/CLAUDE.md\n# One\n\n{}\n# Two\n\n{}",
                marked.replace("index", "map"),
                marked.replace("index", "map")
            ),
            expect![[r#"
                CLAUDE.md:6 «Ask the index before you search the files of this project.
                Run `tool sync` after a commit.» info[duplicate-instruction]: This block repeats the one at line 3, and both load. Keep one of them.
                a/CLAUDE.md:11 «Ask the map before you search the files of this project.
                Run `tool sync` after a commit.» info[duplicate-instruction]: This block repeats the one at line 4, and both load. Keep one of them.
            "#]],
        );
        check(
            &format!("//- CLAUDE.md\n# API\n\n{block}\n# Web\n\n{block}"),
            expect![],
        );
    }
}
