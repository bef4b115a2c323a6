use crate::checks::{Check, Finding, Input, kinds};
use crate::loader::budget::Load;
use crate::loader::document::Document;
use crate::syntax::wording::{self, count, grouped};
use crate::workspace::config::Level;

pub const CHECK: Check = Check {
    code: "context-too-long",
    level: Level::Warning,
    summary: "The project's files that load together have more than `max-context-lines` lines.",
    why: "Each file may be short while their sum crowds out the work. Only what can load for one file is added up, and \
          only the project's own files. It is reported once for each cause, on the file that crosses the line.",
    bad: "//- .claude-md-lsp.toml\nmax-context-lines = 2\n//- CLAUDE.md\nBe brief.\nNo `any`.\n//- api/CLAUDE.md\nKeep handlers small.\n",
    good: "//- .claude-md-lsp.toml\nmax-context-lines = 2\n//- CLAUDE.md\nBe brief.\n//- web/CLAUDE.md\nNo `any`.\n\
           //- api/CLAUDE.md\nKeep handlers small.\n",
    kinds: kinds::WITH_IMPORTS,
    reads: &[Input::Index, Input::Sizes],
    run,
};

const MOST_LISTED: usize = 6;

fn run(document: &Document<'_>) -> Vec<Finding> {
    if document.visit.is_none() {
        return Vec::new();
    }
    let most = document.project.config.max_context_lines;
    for load in document.model.overruns() {
        let Some((file, room)) = load.crossing(most) else { continue };
        if file == document.path {
            let line = document.markdown().and_then(|it| it.content.first_line_over(document.text(), room, usize::MAX));
            return vec![Finding::new(line.unwrap_or_default(), message(document, load, most))];
        }
    }
    Vec::new()
}

fn message(document: &Document<'_>, load: &Load, most: usize) -> String {
    let when = match &load.place {
        None => "at launch".to_owned(),
        Some(folder) if document.project.tree.folder(folder).is_some() => {
            format!("for files in {}", document.folder_name(folder))
        }
        Some(file) => format!("for {}", document.name(file)),
    };
    let mut files = load.files.clone();
    files.sort_by_key(|(_, lines)| std::cmp::Reverse(*lines));
    let shares = files.iter().map(|(file, lines)| format!("{} from {}", grouped(*lines), document.name(file)));
    format!(
        "{} load {when}, over the limit of {}: {}. Shorten them, or scope rules with `paths`.",
        count(load.lines(), "line"),
        grouped(most),
        wording::list(shares, MOST_LISTED)
    )
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use crate::fixture::check;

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
                .claude/rules/b.md:5 «2» context-too-long: 4 lines load for `src/a.ts`, over the limit of 3: 2 from `.claude/rules/a.md` and 2 from `.claude/rules/b.md`. Shorten them, or scope rules with `paths`.
            "#]],
        );
    }
}
