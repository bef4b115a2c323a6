use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;

use crate::checks::{Check, Finding, Fix, Goal};
use crate::files::{Change, paths};
use crate::intent::sentence;
use crate::model::Model;
use crate::model::{Document, DocumentKind};
use crate::project::Level;
use crate::release::MEMORY_MD;
use crate::syntax::references::links;

pub const CHECK: Check = Check {
    code: "orphan-memory",
    level: Level::Info,
    summary: "A topic file of auto memory is not named in its `MEMORY.md`.",
    why: "Only `MEMORY.md` loads. Claude finds a topic file through it, so one that it does not name is easily forgotten.",
    bad: "//- .claude/agent-memory/reviewer/MEMORY.md\n# Memory\n//- .claude/agent-memory/reviewer/tests.md\nThey are slow.\n",
    good: "//- .claude/agent-memory/reviewer/MEMORY.md\n- [Tests](tests.md)\n//- .claude/agent-memory/reviewer/tests.md\nThey are slow.\n",
    kinds: &[DocumentKind::MemoryTopic],
    run,
};

fn run(document: &Document<'_>) -> Vec<Finding> {
    // A topic that is imported loads, and needs no link.
    if document.kind.has_imports() {
        return Vec::new();
    }
    finding(document).into_iter().collect()
}

fn finding(document: &Document<'_>) -> Option<Finding> {
    let index_path = document.path.with_file_name(MEMORY_MD);
    let index = document.project.tree.source(&index_path)?;
    let name = paths::name(document.path);
    let stem = name.strip_suffix(".md")?;
    let linked = document.model.memo(&index_path, || {
        LinkedTopics::of(document.model, &index_path)
    });
    let has_wiki_link = index.text.contains(&format!("[[{stem}]]"));
    if has_wiki_link
        || linked.0.contains(&*document.real)
        || sentence::has_whole_path(&index.text, name)
    {
        return None;
    }
    let line = format!(
        "- [{}]({})",
        stem.replace(['[', ']'], ""),
        links::spell(name)
    );
    let change = Change::append(&document.project.tree, &index_path, &line);
    let fix = Fix::manual("Link it from `MEMORY.md`", [change], Goal::Keeps);
    let message =
        "`MEMORY.md` does not link this file, so Claude may never read it. Link it, or delete it.";
    Some(Finding::new(document.first_line(), message).with([fix]))
}

/// The real paths that a `MEMORY.md` leads to.
struct LinkedTopics(FxHashSet<PathBuf>);

impl LinkedTopics {
    fn of(model: &Model, index_path: &Path) -> LinkedTopics {
        let index = Document::open(model, index_path);
        let found = index
            .iter()
            .flat_map(|index| index.all_references().filter_map(|it| index.find(it)));
        LinkedTopics(found.map(|path| model.project().tree.real(&path)).collect())
    }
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
                .claude/agent-memory/a/a.md:1 «Text.» info[orphan-memory]: `MEMORY.md` does not link this file, so Claude may never read it. Link it, or delete it.
                  ? Link it from `MEMORY.md`
            "#]],
        );
    }
}
