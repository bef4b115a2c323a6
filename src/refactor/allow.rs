//! "Allow here": a comment where the file can hold one at no cost, else an entry in the configuration.

use std::path::Path;

use super::proof::{Proposal, Prover};
use crate::checks::settings::invalid_config;
use crate::checks::size::{context_too_long, file_too_long, truncated_file};
use crate::checks::{Diagnostic, Fix, Goal};
use crate::files::{Change, paths};
use crate::intent::misplaced;
use crate::model::Document;
use crate::project::config;
use crate::syntax::suppressions::MARKER;
use crate::text::{Edit, lines};

/// These are about a whole file, and may stand on whichever line is the first too many.
const ABOUT_LENGTH: [&str; 3] = [
    file_too_long::CHECK.code,
    context_too_long::CHECK.code,
    truncated_file::CHECK.code,
];

/// The first way to allow the diagnostic that passes the proof.
pub fn fix(prover: &Prover, path: &Path, diagnostic: &Diagnostic) -> Option<Fix> {
    if diagnostic.code == invalid_config::CHECK.code {
        return None;
    }
    let document = misplaced::open(&prover.before, path)?;
    let candidates = [
        comment(&document, diagnostic),
        entry(&document, diagnostic.code),
    ];
    candidates.into_iter().flatten().find(|fix| {
        prover.passes(Proposal {
            holder: path,
            fix,
            mends: Some(diagnostic.code),
        })
    })
}

fn comment(document: &Document<'_>, diagnostic: &Diagnostic) -> Option<Fix> {
    if !document.is_entry() && !paths::name(document.path).ends_with(".md") {
        return None;
    }
    let markdown = document.markdown()?;
    let text = document.text();
    let code = diagnostic.code;
    let at = diagnostic.span.start;
    let ending = lines::ending(text);
    let is_in_frontmatter = at < markdown.body_start();
    let is_stripped = document.loses_comments();
    let (title, edit) = if !is_stripped && !is_in_frontmatter {
        // Claude reads the comments in such a file's text, and a skill's frontmatter is kept from it.
        let start = document
            .frontmatter()
            .filter(|_| document.is_offer())?
            .yaml
            .start;
        (
            "in this file",
            Edit::insert(start, format!("# {MARKER} allow-file {code}{ending}")),
        )
    } else if ABOUT_LENGTH.contains(&code) && is_stripped {
        let start = markdown.body_start().max(lines::start_of_text(text));
        (
            "in this file",
            Edit::insert(
                start,
                format!("<!-- {MARKER} allow-file {code} -->{ending}"),
            ),
        )
    } else if is_in_frontmatter {
        let line = lines::line_at(text, at);
        let indent = &text[line.start..line.end - text[line.clone()].trim_start().len()];
        (
            "here",
            Edit::insert(
                line.start,
                format!("{indent}# {MARKER} allow {code}{ending}"),
            ),
        )
    } else {
        // Claude Code strips only the comments that stand outside every list and quote.
        let block = markdown.blocks.iter().find(|block| block.contains(&at))?;
        (
            "here",
            Edit::insert(
                lines::line_at(text, block.start).start,
                format!("<!-- {MARKER} allow {code} -->{ending}"),
            ),
        )
    };
    Some(Fix::manual(
        format!("Allow `{code}` {title}"),
        [document.change(edit)],
        Goal::Same,
    ))
}

fn entry(document: &Document<'_>, code: &str) -> Option<Fix> {
    let project = document.project;
    let file = project.root.join(config::FILE_NAME);
    let name = paths::below(&project.root, document.path)?;
    let change = match project.tree.source(&file) {
        Some(source) => Change::Edit(
            project.tree.real(&file),
            config::allow_edit(&source.text, &name, code)?,
        ),
        None => Change::Create(file, config::allow_edit("", &name, code)?.text),
    };
    Some(Fix::manual(
        format!("Allow `{code}` for this file in `{}`", config::FILE_NAME),
        [change],
        Goal::Same,
    ))
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use crate::checks::check_all;
    use crate::fixture::Fixture;

    /// Allows the first diagnostic.
    fn check(text: &str, expected: expect_test::Expect) {
        let fixture = Fixture::new(text);
        let report = check_all(&fixture.model, |_| true)
            .into_iter()
            .find(|it| !it.diagnostics.is_empty())
            .unwrap();
        let fix = super::fix(
            &super::Prover::new(&fixture.model, &[]),
            &report.path,
            &report.diagnostics[0],
        )
        .unwrap();
        expected.assert_eq(&format!("{}\n{}", fix.title, fixture.applied(&fix.changes)));
    }

    #[test]
    fn where_the_comment_goes() {
        check(
            r"
//- CLAUDE.md
# Shop

- One
  - @gone.md

@other.md
",
            expect![[r#"
                Allow `unresolved-import` here
                //- CLAUDE.md
                # Shop

                <!-- claude-md-lsp: allow unresolved-import -->
                - One
                  - @gone.md

                @other.md
            "#]],
        );
        check(
            r"
//- .claude/rules/a.md
---
paths:
  - ./src
  - ./lib
---
Text.
",
            expect![[r#"
                Allow `invalid-paths` here
                //- .claude/rules/a.md
                ---
                paths:
                  # claude-md-lsp: allow invalid-paths
                  - ./src
                  - ./lib
                ---
                Text.
            "#]],
        );
        check(
            r"
//- .claude-md-lsp.toml
max-lines = 1
//- CLAUDE.md
a
b
",
            expect![[r#"
                Allow `file-too-long` in this file
                //- CLAUDE.md
                <!-- claude-md-lsp: allow-file file-too-long -->
                a
                b
            "#]],
        );
    }

    #[test]
    fn where_none_fits() {
        check(
            r#"
//- api/.claude/settings.json
{ "model": "x" }
"#,
            expect![[r#"
                Allow `nested-settings` for this file in `.claude-md-lsp.toml`
                //- .claude-md-lsp.toml
                [allow]
                "api/.claude/settings.json" = ["nested-settings"]
            "#]],
        );
        check(
            "//- CLAUDE.md\n\u{feff}@gone.md\n",
            expect![[r#"
            Allow `unresolved-import` for this file in `.claude-md-lsp.toml`
            //- .claude-md-lsp.toml
            [allow]
            "CLAUDE.md" = ["unresolved-import"]
        "#]],
        );
    }
}
