use std::path::Path;

use crate::checks::{Check, Finding, kinds};
use crate::files::paths;
use crate::model::Document;
use crate::model::budget::{Overrun, Unit};
use crate::project::Level;
use crate::syntax::suppressions;
use crate::text::Span;
use crate::text::wording::{self, count, grouped};

pub const CHECK: Check = Check {
    code: "context-too-long",
    level: Level::Warning,
    summary: "The project's files that load together are over `max-context-lines` or `max-context-tokens`.",
    why: "Each file may be short while their sum crowds out the work. Only what can load for one file is added up, and \
          only the project's own files. It is reported once for each cause, at the top of the rule or the folder's file \
          that completes the load, and stays there as the files grow.",
    bad: "//- .claude-md-lsp.toml\nmax-context-lines = 2\n//- CLAUDE.md\nBe brief.\nNo `any`.\n//- api/CLAUDE.md\nKeep handlers small.\n",
    good: "//- .claude-md-lsp.toml\nmax-context-lines = 2\n//- CLAUDE.md\nBe brief.\n//- web/CLAUDE.md\nNo `any`.\n\
           //- api/CLAUDE.md\nKeep handlers small.\n",
    kinds: kinds::WITH_IMPORTS,
    run,
};

const MOST_LISTED: usize = 6;

fn run(document: &Document<'_>) -> Vec<Finding> {
    if document.visit.is_none() {
        return Vec::new();
    }
    for overrun in document.model.overruns() {
        let is_holder = *overrun.holder == *document.path;
        let crossing = crossing(overrun).filter(|(file, _)| is_holder || *file == document.path);
        // Where the limit is crossed it can be allowed too. The finding then stands there, for the allowance to silence.
        let span = match crossing
            .and_then(|(file, room)| Some((file, allowed_line(document, file, room)?)))
        {
            Some((file, line)) if file == document.path => line,
            None if is_holder => document.first_line(),
            _ => continue,
        };
        return vec![Finding::new(span, message(document, overrun))];
    }
    Vec::new()
}

/// The file with which the lines pass their limit, and how many of its own fit.
fn crossing(overrun: &Overrun) -> Option<(&Path, usize)> {
    let Unit::Lines = overrun.budget.unit else {
        return None;
    };
    let mut room = overrun.budget.most;
    for (file, size) in &overrun.load.files {
        if size.lines > room {
            return Some((file, room));
        }
        room -= size.lines;
    }
    None
}

/// The first line too many, if this code is allowed there.
fn allowed_line(document: &Document<'_>, file: &Path, room: usize) -> Option<Span> {
    let project = document.project;
    let source = project.tree.source(file)?;
    let line = source
        .markdown()
        .content
        .first_line_over(&source.text, room, usize::MAX)?;
    let is_allowed = paths::below(&project.root, file)
        .is_some_and(|name| project.config.allows(&name, CHECK.code))
        || suppressions::lookup(&source.text, source.markdown())(CHECK.code, line.start);
    if is_allowed { Some(line) } else { None }
}

fn message(document: &Document<'_>, Overrun { load, budget, .. }: &Overrun) -> String {
    let when = match &load.place {
        None => "at launch".to_owned(),
        Some(folder) if document.project.tree.folder(folder).is_some() => {
            format!("for files in {}", document.folder_name(folder))
        }
        Some(file) => format!("for {}", document.name(file)),
    };
    let total = match budget.unit {
        Unit::Lines => count(load.size().lines, "line"),
        Unit::Tokens => format!("About {}", count(load.size().tokens, "token")),
    };
    let mut files: Vec<_> = load
        .files
        .iter()
        .map(|(file, size)| (file, budget.cost(*size)))
        .collect();
    files.sort_by_key(|(_, cost)| std::cmp::Reverse(*cost));
    let shares = files
        .iter()
        .map(|(file, cost)| format!("{} from {}", grouped(*cost), document.name(file)));
    format!(
        "{total} load {when}, over the limit of {}: {}. Shorten them, or scope rules with `paths`.",
        grouped(budget.most),
        wording::list(shares, MOST_LISTED)
    )
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use crate::checks::check_all;
    use crate::fixture::{Fixture, check};

    /// Where it is reported, for files of so many lines and a limit of 100.
    fn places(files: &[(&str, usize)]) -> String {
        let file = |(name, lines): &(&str, usize)| format!("//- {name} ({lines} times)\nText.\n");
        let files: String = files.iter().map(file).collect();
        let fixture = Fixture::new(&format!(
            "//- .claude-md-lsp.toml\nmax-context-lines = 100\n{files}"
        ));
        let mut places = Vec::new();
        for report in check_all(&fixture.model, |_| true) {
            let own = report
                .diagnostics
                .iter()
                .filter(|it| it.code == super::CHECK.code);
            places
                .extend(own.map(|it| format!("{}:{}", fixture.show(&report.path), it.span.start)));
        }
        places.join(" ")
    }

    #[test]
    fn stays_in_place_as_files_grow() {
        for (root, rule) in [(10, 95), (95, 10), (150, 150)] {
            let files = [
                ("CLAUDE.md", root),
                (".claude/rules/a.md", rule),
                (".claude/rules/b.md", 1),
            ];
            assert_eq!(places(&files), "CLAUDE.md:0");
        }
        for (root, api) in [(20, 70), (20, 120), (90, 20)] {
            assert_eq!(
                places(&[
                    ("CLAUDE.md", root),
                    ("a/CLAUDE.md", api),
                    ("a/b/CLAUDE.md", 20)
                ]),
                "a/b/CLAUDE.md:0"
            );
        }
    }

    #[test]
    fn several_loads_with_one_cause_are_reported_on_what_they_share() {
        for (one, other) in [(30, 40), (40, 30)] {
            assert_eq!(
                places(&[
                    ("CLAUDE.md", 80),
                    ("a/CLAUDE.md", one),
                    ("b/CLAUDE.md", other)
                ]),
                "CLAUDE.md:0"
            );
            let nested = [
                ("a/CLAUDE.md", 80),
                ("a/x/CLAUDE.md", one),
                ("a/y/CLAUDE.md", other),
                ("b/CLAUDE.md", 101),
            ];
            assert_eq!(places(&nested), "a/CLAUDE.md:0 b/CLAUDE.md:0");
        }
    }

    #[test]
    fn a_budget_in_tokens_and_one_report_for_both() {
        check(
            r"
//- .claude-md-lsp.toml
max-context-tokens = 20
max-context-lines = 1
//- CLAUDE.md
Be brief.
//- .claude/rules/db.md
---
paths: db
---
Keep each migration small, and never edit one that has shipped to anybody.
//- db/a.sql
//- ~/.claude/CLAUDE.md (50 times)
Mine does not count.
",
            expect![[r#"
                .claude/rules/db.md:1 «---» warning[context-too-long]: About 31 tokens load for `db/a.sql`, over the limit of 20: 27 from `.claude/rules/db.md` and 4 from `CLAUDE.md`. Shorten them, or scope rules with `paths`.
            "#]],
        );
    }

    #[test]
    fn it_can_be_allowed_where_the_limit_is_crossed() {
        let project = "//- .claude-md-lsp.toml\nmax-context-lines = 2\n//- CLAUDE.md\nA.\n//- .claude/rules/a.md\n";
        check(
            &format!("{project}<!-- claude-md-lsp: allow-file context-too-long -->\nB.\nC.\n"),
            expect![[""]],
        );
    }

    #[test]
    fn only_rules_that_apply_together() {
        check(
            r#"
//- .claude-md-lsp.toml
max-context-lines = 3
//- .claude/rules/a.md
---
paths: "*.ts"
---
1
2
//- .claude/rules/b.md
---
paths: "*.py"
---
1
2
//- src/a.ts
Text.
//- src/a.py
Text.
"#,
            expect![[""]],
        );
        check(
            r#"
//- .claude-md-lsp.toml
max-context-lines = 3
//- .claude/rules/a.md
---
paths: "*.ts"
---
1
2
//- .claude/rules/b.md
---
paths: src
---
1
2
//- src/a.ts
Text.
"#,
            expect![[r#"
                .claude/rules/b.md:1 «---» warning[context-too-long]: 4 lines load for `src/a.ts`, over the limit of 3: 2 from `.claude/rules/a.md` and 2 from `.claude/rules/b.md`. Shorten them, or scope rules with `paths`.
            "#]],
        );
    }

    #[test]
    fn an_excluded_launch_over_the_budget_hides_no_folder() {
        check(
            "//- .claude-md-lsp.toml\nmax-context-lines = 10\nexclude = [\"/CLAUDE.md\"]\n\
             //- CLAUDE.md (11 times)\n- Sift.\n//- oven/CLAUDE.md (30 times)\n- Heat.\n",
            expect![[r#"
                oven/CLAUDE.md:1 «- Heat.» warning[context-too-long]: 41 lines load for files in `oven/`, over the limit of 10: 30 from `oven/CLAUDE.md` and 11 from `CLAUDE.md`. Shorten them, or scope rules with `paths`.
            "#]],
        );
    }
}
