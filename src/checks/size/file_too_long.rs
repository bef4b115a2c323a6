use crate::checks::{Check, Finding, kinds};
use crate::loader::document::Document;
use crate::syntax::markdown::Markdown;
use crate::syntax::wording::{self, count};
use crate::workspace::config::Level;

pub const CHECK: Check = Check {
    code: "file-too-long",
    level: Level::Warning,
    summary: "A `CLAUDE.md`, `CLAUDE.local.md`, `AGENTS.md` or rule has more than `max-lines` lines.",
    why: "All of it loads, and a long file is followed less well; Claude Code's documentation advises 200 lines at most. \
          Frontmatter and block comments do not count. Move sections into rules with `paths`, which load only when \
          needed. An import saves nothing, since it loads with the file.",
    bad: "//- .claude-md-lsp.toml\nmax-lines = 2\n//- CLAUDE.md\nBe brief.\n## API\nKeep handlers small.\n",
    good: "//- .claude-md-lsp.toml\nmax-lines = 2\n//- CLAUDE.md\nBe brief.\n\
           //- .claude/rules/api.md\n---\npaths: \"/api/**\"\n---\nKeep handlers small.\n//- api/users.ts\n",
    kinds: kinds::INSTRUCTIONS,
    reads: &[],
    run,
};

const SECTIONS_NAMED: usize = 3;

fn run(document: &Document<'_>) -> Vec<Finding> {
    let most = document.project.config.max_lines;
    let Some(markdown) = document.prose() else { return Vec::new() };
    if markdown.content.size.lines <= most {
        return Vec::new();
    }
    let line = markdown.content.first_line_over(document.text(), most, usize::MAX).unwrap_or_default();
    let names = largest_sections(document, markdown);
    let largest = if names.is_empty() { String::new() } else { format!(" The largest: {names}.") };
    let message = format!(
        "This file loads {}, over the limit of {most}. Move sections into rules with `paths`, which load only when needed.{largest}",
        count(markdown.content.size.lines, "line")
    );
    vec![Finding::new(line, message)]
}

/// Of the highest level that has more than one heading.
fn largest_sections(document: &Document<'_>, markdown: &Markdown) -> String {
    let of_level = |level: u8| markdown.headings.iter().filter(move |heading| heading.level == level);
    let level = (1..=6).find(|&level| of_level(level).nth(1).is_some()).unwrap_or(2);
    let mut sections: Vec<_> =
        of_level(level).map(|it| (markdown.content.size_within(document.text(), &it.section).lines, it)).collect();
    sections.sort_by_key(|(lines, _)| std::cmp::Reverse(*lines));
    let largest = sections.iter().take(SECTIONS_NAMED);
    let names =
        largest.map(|(lines, heading)| format!("{} ({})", document.quote(&heading.title), count(*lines, "line")));
    wording::list(names, SECTIONS_NAMED)
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use crate::fixture::check;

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
                CLAUDE.md:6 «b» file-too-long: This file loads 6 lines, over the limit of 4. Move sections into rules with `paths`, which load only when needed. The largest: `B` (3 lines) and `A` (2 lines).
            "#]],
        );
    }
}
