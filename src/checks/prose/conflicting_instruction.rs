use crate::checks::{Check, Finding, kinds};
use crate::intent::statements::{self, Statement, conflict, shared};
use crate::model::{Document, Visit};
use crate::project::Level;

pub const CHECK: Check = Check {
    code: "conflicting-instruction",
    level: Level::Hint,
    summary: "Two files that load together prescribe different package managers or indentation.",
    why: "Neither file overrides the other: Claude gets both, and picks one. Only a sentence that says nothing else \
          counts, such as \"Use pnpm\".",
    bad: "//- CLAUDE.md\nUse npm.\n//- .claude/rules/tools.md\nAlways use pnpm.\n",
    good: "//- CLAUDE.md\nUse pnpm.\n//- .claude/rules/tools.md\nAlways use pnpm.\n",
    kinds: kinds::LOADED_PROSE,
    run,
};

fn run(document: &Document<'_>) -> Vec<Finding> {
    if statements::in_document(document)
        .iter()
        .all(|statement| statement.choice.is_none())
    {
        return Vec::new();
    }
    let mut findings = Vec::new();
    for (own, visit, other) in shared::earlier(document.model, &document.real, differ) {
        if !is_one_of_several_choices(own, statements::in_document(document)) {
            findings.extend(finding(document, own, visit, other));
        }
    }
    findings
}

fn finding(
    document: &Document<'_>,
    own: &Statement,
    visit: &Visit,
    other: &Statement,
) -> Option<Finding> {
    if is_one_of_several_choices(other, statements::of(visit.source()?)) {
        return None;
    }
    let own_choice = own.choice?.name();
    let other_choice = other.choice?.name();
    let place = document.name_line(&visit.path, other.line as usize);
    let message = format!(
        "This prescribes {own_choice}, and {place}, which loads with it, {other_choice}. Say which holds where."
    );
    Some(Finding::new(own.span.clone(), message))
}

/// A file that makes two choices on one topic makes each for a part of the project.
fn is_one_of_several_choices(statement: &Statement, of_file: &[Statement]) -> bool {
    of_file
        .iter()
        .any(|other| other.key == statement.key && differ(statement, other))
}

fn differ(one: &Statement, other: &Statement) -> bool {
    one.choice
        .zip(other.choice)
        .is_some_and(|(one, other)| conflict(one, other))
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use crate::fixture::check;

    #[test]
    fn narrow() {
        check(
            r"
//- CLAUDE.md
- Use npm.
- Indent with 2 spaces.
//- a/CLAUDE.md
- Use tabs for indentation.
- Use pnpm for the web app.
",
            expect![[r#"
                a/CLAUDE.md:1 «Use tabs for indentation.» hint[conflicting-instruction]: This prescribes tabs, and `CLAUDE.md:2`, which loads with it, 2 spaces. Say which holds where.
            "#]],
        );
    }
}
