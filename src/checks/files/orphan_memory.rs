use crate::checks::fix::{Fix, Goal};
use crate::checks::{Check, Finding, Input};
use crate::loader::document::Document;
use crate::loader::kind::DocumentKind;
use crate::release::MEMORY_MD;
use crate::syntax::links;
use crate::workspace::change::Change;
use crate::workspace::config::Level;
use crate::workspace::paths;

pub const CHECK: Check = Check {
    code: "orphan-memory",
    level: Level::Info,
    summary: "A topic file of auto memory is not named in its `MEMORY.md`.",
    why: "Only `MEMORY.md` loads. Claude finds a topic file through it, so one that it does not name is easily forgotten.",
    bad: "//- .claude/agent-memory/reviewer/MEMORY.md\n# Memory\n//- .claude/agent-memory/reviewer/tests.md\nThey are slow.\n",
    good: "//- .claude/agent-memory/reviewer/MEMORY.md\n- [Tests](tests.md)\n//- .claude/agent-memory/reviewer/tests.md\nThey are slow.\n",
    kinds: &[DocumentKind::MemoryTopic],
    reads: &[Input::CompanionText],
    run,
};

fn run(document: &Document<'_>) -> Vec<Finding> {
    finding(document).into_iter().collect()
}

fn finding(document: &Document<'_>) -> Option<Finding> {
    (document.kind == DocumentKind::MemoryTopic).then_some(())?;
    let (index, name) = (document.path.with_file_name(MEMORY_MD), paths::name(document.path));
    let source = document.project.tree.source(&index)?;
    let stem = name.strip_suffix(".md")?;
    let is_word =
        |(at, _): (usize, &str)| !source.text[..at].ends_with(|c: char| c.is_alphanumeric() || "-_".contains(c));
    let is_linked =
        source.markdown().links.iter().any(|link| links::file_of(&source.text, link).is_some_and(|(_, it)| it == name));
    if is_linked || source.text.match_indices(name).any(is_word) || source.text.contains(&format!("[[{stem}]]")) {
        return None;
    }
    let link = Change::append(
        document.project,
        &index,
        &format!("- [{}]({})", stem.replace(['[', ']'], ""), links::spell(name)),
    );
    let finding = Finding::new(
        document.first_line(),
        "`MEMORY.md` does not link this file, so Claude may never read it. Link it, or delete it.",
    );
    Some(finding.with([Fix::possible("Link it from `MEMORY.md`", [link], Goal::Keeps)]))
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use crate::fixture::check;

    #[test]
    fn linked_or_named() {
        check(
            r"
//- ~/.claude/projects/x/memory/MEMORY.md
Text.
//- .claude/agent-memory/a/MEMORY.md
[a](my%20a.md), `b.md` and data.md
//- .claude/agent-memory/a/my a.md
Text.
//- .claude/agent-memory/a/b.md
Text.
//- .claude/agent-memory/a/a.md
Text.
",
            expect![[r#"
                .claude/agent-memory/a/a.md:1 «Text.» orphan-memory: `MEMORY.md` does not link this file, so Claude may never read it. Link it, or delete it.
                  ? Link it from `MEMORY.md`
            "#]],
        );
    }
}
