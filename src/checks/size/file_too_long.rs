use super::sections;
use crate::checks::{Check, Finding, Fix};
use crate::files::paths;
use crate::model::{Document, DocumentKind, Target, Visit};
use crate::project::Level;
use crate::syntax::{Markdown, Size};
use crate::text::wording::{self, count, grouped};
use crate::text::{Span, lines};

pub const CHECK: Check = Check {
    code: "file-too-long",
    level: Level::Warning,
    summary: "An instruction file has more than `max-lines` lines, or it or one import has more than `max-tokens` tokens.",
    why: "All of it loads, and a long file is followed less well; Claude Code's documentation advises 200 lines at most. \
          Frontmatter and block comments do not count. Move sections into rules with `paths`, which load only when \
          needed. An import saves nothing, since it loads with the file. Tokens are an estimate, and are an error only \
          where `max-tokens` is set.",
    bad: "//- .claude-md-lsp.toml\nmax-lines = 2\n//- CLAUDE.md\nBe brief.\n## API\nKeep handlers small.\n",
    good: "//- .claude-md-lsp.toml\nmax-lines = 2\n//- CLAUDE.md\nBe brief.\n\
           //- .claude/rules/api.md\n---\npaths: \"/api/**\"\n---\nKeep handlers small.\n//- api/users.ts\n",
    kinds: &[DocumentKind::Instructions, DocumentKind::ImportedProse],
    run,
};

fn run(document: &Document<'_>) -> Vec<Finding> {
    let (Some(markdown), Some(visit)) = (document.prose(), document.visit) else {
        return Vec::new();
    };
    let mut findings = Vec::new();
    if document.kind == DocumentKind::Instructions {
        findings.extend(
            too_many_lines(document, markdown)
                .or_else(|| too_many_tokens(document, markdown, visit)),
        );
    }
    findings.extend(
        document
            .followed_imports()
            .iter()
            .filter_map(|target| large_import(document, target)),
    );
    findings
}

fn too_many_lines(document: &Document<'_>, markdown: &Markdown) -> Option<Finding> {
    let most = document.project.config.max_lines;
    if markdown.content.size.lines <= most {
        return None;
    }
    let line = markdown
        .content
        .first_line_over(document.text(), most, usize::MAX)
        .unwrap_or_default();
    let message = format!(
        "This file loads {}, over the limit of {most}. {}{}",
        count(markdown.content.size.lines, "line"),
        advice(document),
        largest_sections(
            document,
            markdown,
            |size| size.lines,
            |lines| count(lines, "line")
        )
    );
    Some(Finding::new(line, message))
}

fn too_many_tokens(document: &Document<'_>, markdown: &Markdown, visit: &Visit) -> Option<Finding> {
    if !is_over_max_tokens(document, visit) {
        return None;
    }
    let text = document.text();
    let most = document.project.config.max_tokens();
    let all_lines: Vec<Span> = lines::spans(text, 0..text.len()).collect();
    let fitting = all_lines
        .partition_point(|line| markdown.content.size_within(text, &(0..line.end)).tokens <= most);
    let line = all_lines.get(fitting).or(all_lines.last())?;
    let message = format!(
        "This file loads {}, over the limit of {}. {}{}",
        wording::tokens(markdown.content.size.tokens),
        grouped(most),
        advice(document),
        largest_sections(document, markdown, |size| size.tokens, wording::tokens)
    );
    Some(about_tokens(document, line.clone(), message))
}

fn large_import(document: &Document<'_>, target: &Target) -> Option<Finding> {
    let model = document.model;
    let config = &document.project.config;
    let file = target.file()?;
    let soonest = model.loading(&file.real)?;
    if !is_over_max_tokens(document, soonest) {
        return None;
    }
    // Such a file is reported itself, by this check or by `context-too-long`.
    if model.kind(&file.real) == Some(DocumentKind::Instructions)
        || soonest.size().lines > config.max_context_lines
    {
        return None;
    }
    let name = paths::below(&document.project.root, &file.real);
    if name.is_some_and(|name| config.excludes(&name) || config.allows(&name, CHECK.code)) {
        return None;
    }
    // Of several imports, every model must pick the same one.
    let loading = model
        .all_visits_of(&file.real)
        .filter(|visit| visit.loads());
    let first = loading.min_by_key(|visit| (!visit.loads_at_launch(), visit.folder.clone()))?;
    let (importer, span) = first.via.as_ref()?;
    if *importer != document.real || *span != target.import.span {
        return None;
    }
    let message = format!(
        "{} loads {} through this import, over the limit of {}. Shorten it, or name it without the `@`, so that Claude reads it when needed.",
        document.name(&first.path),
        wording::tokens(soonest.size().tokens),
        grouped(config.max_tokens())
    );
    Some(about_tokens(document, span.clone(), message).with([Fix::remove_import(document, span)]))
}

/// A file that is cut off has a diagnostic of its own.
fn is_over_max_tokens(document: &Document<'_>, visit: &Visit) -> bool {
    visit.size().tokens > document.project.config.max_tokens() && !visit.is_cut_on_read()
}

/// Whoever made too many lines an error has not thereby chosen a limit of tokens.
fn about_tokens(document: &Document<'_>, span: Span, message: String) -> Finding {
    let finding = Finding::new(span, message);
    if document.project.config.sets_max_tokens() {
        finding
    } else {
        finding.at_most(Level::Warning)
    }
}

fn advice(document: &Document<'_>) -> &'static str {
    match document.visit {
        Some(visit) if visit.is_scoped() => {
            "Shorten it, or move what is seldom needed into a skill."
        }
        _ => "Move sections into rules with `paths`, which load only when needed.",
    }
}

/// A sentence, or nothing.
fn largest_sections(
    document: &Document<'_>,
    markdown: &Markdown,
    measure: fn(Size) -> usize,
    show: fn(usize) -> String,
) -> String {
    let largest = sections::largest(document.text(), markdown, measure);
    if largest.is_empty() {
        return String::new();
    }
    let names = largest
        .iter()
        .map(|(amount, heading)| format!("{} ({})", document.quote(&heading.title), show(*amount)));
    format!(
        " Its largest sections: {}.",
        wording::list(names, largest.len())
    )
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use crate::checks::check_all;
    use crate::fixture::{Fixture, check};
    use crate::project::Level;

    #[test]
    fn counts_what_loads() {
        check(
            r"
//- .claude-md-lsp.toml
max-lines = 4
//- CLAUDE.md
<!-- free -->
# Shop
## A
@long.md
## B
b
b
//- long.md (9 times)
Text.
//- .claude/rules/a.md
---
description: x
---
1
2
3
4
",
            expect![[r#"
                CLAUDE.md:6 «b» warning[file-too-long]: This file loads 6 lines, over the limit of 4. Move sections into rules with `paths`, which load only when needed. Its largest sections: `B` (3 lines) and `A` (2 lines).
            "#]],
        );
    }

    #[test]
    fn few_long_lines_and_one_large_import() {
        check(
            r"
//- .claude-md-lsp.toml
max-tokens = 12
//- CLAUDE.md
## A
Keep each handler small, and give it one job to do.
## B
//- api/CLAUDE.md
@../long.md @../long.md
//- web/CLAUDE.md
@../long.md
//- long.md (20 times)
Text.
",
            expect![[r#"
                CLAUDE.md:2 «Keep each handler small, and give it one job to do.» warning[file-too-long]: This file loads ~22 tokens, over the limit of 12. Move sections into rules with `paths`, which load only when needed. Its largest sections: `A` (~21 tokens) and `B` (~2 tokens).
                api/CLAUDE.md:1 «@../long.md» warning[file-too-long]: `long.md` loads ~43 tokens through this import, over the limit of 12. Shorten it, or name it without the `@`, so that Claude reads it when needed.
            "#]],
        );
    }

    #[test]
    fn a_scoped_rule_is_not_told_to_get_a_scope() {
        check(
            r"
//- .claude-md-lsp.toml
max-lines = 1
//- .claude/rules/a.md
---
paths: a.md
---
1
2
",
            expect![[r#"
                .claude/rules/a.md:5 «2» warning[file-too-long]: This file loads 2 lines, over the limit of 1. Shorten it, or move what is seldom needed into a skill.
            "#]],
        );
    }

    #[test]
    fn tokens_are_an_error_only_where_their_limit_is_set() {
        for (limit, level) in [("", Level::Warning), ("max-tokens = 10000", Level::Error)] {
            let config =
                format!("//- .claude-md-lsp.toml\n{limit}\nchecks.file-too-long = 'error'\n");
            let fixture = Fixture::new(&format!("{config}//- CLAUDE.md\n{}", "word ".repeat(9000)));
            let reports = check_all(&fixture.model, |_| true);
            let levels: Vec<Level> = reports
                .iter()
                .flat_map(|it| &it.diagnostics)
                .map(|it| it.level)
                .collect();
            assert_eq!(levels, [level]);
        }
    }
}
