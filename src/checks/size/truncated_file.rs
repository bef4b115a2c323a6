use crate::checks::{Check, Finding};
use crate::model::{Document, DocumentKind};
use crate::project::Level;
use crate::release::{
    MAX_MEMORY_CHARACTERS, MAX_MEMORY_LINES, MAX_ON_READ_CHARACTERS, MAX_ON_READ_CHARACTERS_1M,
};
use crate::syntax::markdown::content::Content;
use crate::text::wording::grouped;

pub const CHECK: Check = Check {
    code: "truncated-file",
    level: Level::Warning,
    summary: "The end of a `MEMORY.md`, or of a file that loads on a read, is cut off.",
    why: "Of a `MEMORY.md`, the first 200 lines or 25,000 characters load. A file that loads when Claude reads another \
          is cut at 40,000 characters with a 200K context window, and at 150,000 with a 1M one.",
    bad: "//- .claude/agent-memory/reviewer/MEMORY.md (230 times)\n- A lesson.\n",
    good: "//- .claude/agent-memory/reviewer/MEMORY.md\n- [Lessons](lessons.md)\n\
           //- .claude/agent-memory/reviewer/lessons.md (230 times)\n- A lesson.\n",
    kinds: &[
        DocumentKind::Instructions,
        DocumentKind::ImportedProse,
        DocumentKind::ImportedCode,
        DocumentKind::MemoryIndex,
    ],
    run,
};

fn run(document: &Document<'_>) -> Vec<Finding> {
    let Some(markdown) = document.markdown() else {
        return Vec::new();
    };
    let finding = match document.kind {
        DocumentKind::MemoryIndex => cut_memory_index(document.text(), &markdown.content),
        _ => cut_on_read(document, &markdown.content),
    };
    finding.into_iter().collect()
}

fn cut_memory_index(text: &str, content: &Content) -> Option<Finding> {
    let line = content.first_line_over(text, MAX_MEMORY_LINES, MAX_MEMORY_CHARACTERS)?;
    let message = format!(
        "Only the first {MAX_MEMORY_LINES} lines or {} characters of `MEMORY.md` load, so it is cut here ({} lines, {} characters). Move details into topic files.",
        grouped(MAX_MEMORY_CHARACTERS),
        grouped(content.size.lines),
        grouped(content.characters(text))
    );
    Some(Finding::new(line, message))
}

fn cut_on_read(document: &Document<'_>, content: &Content) -> Option<Finding> {
    let text = document.text();
    if text.len() <= MAX_ON_READ_CHARACTERS || !document.visit?.is_cut_on_read() {
        return None;
    }
    let line = content.first_line_over(text, usize::MAX, MAX_ON_READ_CHARACTERS)?;
    let message = format!(
        "A file that loads on a read is cut at {} characters with a 200K context window ({} with 1M), and this one has {}. Split it.",
        grouped(MAX_ON_READ_CHARACTERS),
        grouped(MAX_ON_READ_CHARACTERS_1M),
        grouped(content.characters(text))
    );
    Some(Finding::new(line, message))
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use crate::fixture::check;

    #[test]
    fn on_a_read_only() {
        check(
            r"
//- .claude-md-lsp.toml
max-lines = 9000
max-context-lines = 90000
//- CLAUDE.md (5000 times)
# A title
//- api/CLAUDE.md (5000 times)
# A title
",
            expect![[r#"
                api/CLAUDE.md:4001 «# A title» warning[truncated-file]: A file that loads on a read is cut at 40,000 characters with a 200K context window (150,000 with 1M), and this one has 49,999. Split it.
            "#]],
        );
    }
}
