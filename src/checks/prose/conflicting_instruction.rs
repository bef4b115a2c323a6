use crate::checks::{Check, Finding, Input, kinds};
use crate::loader::document::Document;
use crate::loader::visit::Visit;
use crate::syntax::statements::{Statement, conflict};
use crate::workspace::config::Level;

pub const CHECK: Check = Check {
    code: "conflicting-instruction",
    level: Level::Hint,
    summary: "Two files that load together prescribe different package managers or indentation.",
    why: "Neither file overrides the other: Claude gets both, and picks one. Only a sentence that says nothing else \
          counts, such as \"Use pnpm\".",
    bad: "//- CLAUDE.md\nUse npm.\n//- .claude/rules/tools.md\nAlways use pnpm.\n",
    good: "//- CLAUDE.md\nUse pnpm.\n//- .claude/rules/tools.md\nAlways use pnpm.\n",
    kinds: kinds::PROSE,
    reads: &[Input::Index, Input::Statements],
    run,
};

fn run(document: &Document<'_>) -> Vec<Finding> {
    let Some(markdown) = document.prose().filter(|it| it.statements.iter().any(|it| it.choice.is_some())) else {
        return Vec::new();
    };
    // A file that makes two choices on one topic makes each for a part of the project.
    let is_divided =
        |all: &[Statement], one: &Statement| all.iter().any(|other| other.key == one.key && differ(one, other));
    let finding = |(own, visit, other): (&Statement, &Visit, &Statement)| {
        let is_certain =
            !is_divided(&markdown.statements, own) && !is_divided(&visit.source()?.markdown().statements, other);
        let place = document.name_line(&visit.path, other.line);
        let message = format!(
            "This prescribes {}, and {place}, which loads with it, {}. Say which holds where.",
            own.choice?, other.choice?
        );
        is_certain.then(|| Finding::new(own.span.clone(), message))
    };
    document.model.earlier_statements(&document.real, differ).into_iter().filter_map(finding).collect()
}

fn differ(one: &Statement, other: &Statement) -> bool {
    one.choice.zip(other.choice).is_some_and(|(one, other)| conflict(one, other))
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
                a/CLAUDE.md:1 «Use tabs for indentation.» conflicting-instruction: This prescribes tabs, and `CLAUDE.md:2`, which loads with it, 2 spaces. Say which holds where.
            "#]],
        );
    }
}
