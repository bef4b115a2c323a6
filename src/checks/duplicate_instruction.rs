use super::{Check, Finding, Subject};
use crate::loader::visit::Visit;
use crate::syntax::statements::Statement;
use crate::workspace::config::Level;

pub const CHECK: Check = Check {
    code: "duplicate-instruction",
    level: Level::Info,
    summary: "The same sentence-long block stands in two files that load together.",
    why: "It costs context twice, and the copies drift apart. Letter case, emphasis and wrapping do not count; headings, \
          code, tables and short lines are left alone. The later file is reported.",
    bad: "//- CLAUDE.md\nRun the whole test suite before every commit you make.\n\
          //- api/CLAUDE.md\nRun the whole test suite before every commit you make.\n",
    good: "//- CLAUDE.md\nRun the whole test suite before every commit you make.\n//- api/CLAUDE.md\nKeep handlers small.\n",
    run,
};

fn run(subject: &Subject<'_>) -> Vec<Finding> {
    if subject.prose().is_none() {
        return Vec::new();
    }
    let pairs =
        subject.model.earlier_statements(subject.real, |one, other| one.choice.is_none() && other.choice.is_none());
    let finding = |(own, visit, other): (&Statement, _, _)| {
        Finding::new(
            own.span.clone(),
            format!("{} says the same, and loads with this file. Keep one of them.", place(subject, visit, other)),
        )
    };
    pairs.into_iter().map(finding).collect()
}

/// `` `CLAUDE.md:12` ``
pub(super) fn place(subject: &Subject<'_>, visit: &Visit, statement: &Statement) -> String {
    crate::syntax::wording::code(format!("{}:{}", subject.project.show(&visit.path), statement.line))
}
