use crate::checks::{Check, Finding};
use crate::model::Document;
use crate::model::DocumentKind::*;
use crate::project::Level;
use crate::syntax::{Reference, Role};
use crate::text::lines;

pub const CHECK: Check = Check {
    code: "conflict-marker",
    level: Level::Warning,
    summary: "A file that Claude gets, or a hook's script, holds the markers of a merge conflict.",
    why: "No build fails on them, so they stay, and Claude reads both sides. Markers in a code block are taken for an \
          example.",
    bad: "//- CLAUDE.md\n<<<<<<< HEAD\nDeploy by hand.\n=======\nDeploy from CI.\n>>>>>>> main\n",
    good: "//- CLAUDE.md\nDeploy from CI.\n",
    kinds: &[
        Instructions,
        ImportedProse,
        Skill,
        Command,
        Subagent,
        MemoryIndex,
        MemoryTopic,
        Settings,
        Plugin,
    ],
    run,
};

const OPENING: &str = "<<<<<<< ";
const CLOSING: &str = ">>>>>>> ";

fn run(document: &Document<'_>) -> Vec<Finding> {
    let mut findings = in_prose(document);
    if document.hooks().is_some() {
        findings.extend(
            document
                .references(Role::Runs)
                .filter_map(|script| in_script(document, script)),
        );
    }
    findings
}

/// A script about merges may quote a marker, so all three must stand in order, at the margin.
fn in_script(document: &Document<'_>, script: &Reference) -> Option<Finding> {
    let path = document
        .find(script)
        .filter(|path| document.project.contains(path))?;
    let source = document.project.tree.source(&path)?;
    let mut lines = source.text.lines();
    let number = lines.position(|line| is_marker(line, OPENING))? + 1;
    lines.find(|line| *line == "=======")?;
    lines.find(|line| is_marker(line, CLOSING))?;
    let message = format!(
        "{} has a merge conflict, so this script fails. Keep one side.",
        document.name_line(&path, number)
    );
    Some(Finding::new(script.whole.clone(), message))
}

fn in_prose(document: &Document<'_>) -> Vec<Finding> {
    let Some(markdown) = document.prose() else {
        return Vec::new();
    };
    let text = document.text();
    if !text.contains(OPENING) && !text.contains(CLOSING) {
        return Vec::new();
    }
    let mut findings = Vec::new();
    let mut is_open = false;
    for line in lines::spans(text, lines::start_of_text(text)..text.len()) {
        let opens = is_marker(&text[line.clone()], OPENING);
        if !opens && !is_marker(&text[line.clone()], CLOSING) {
            continue;
        }
        if markdown.code_block_at(line.start).is_some()
            || (document.loses_comments() && markdown.is_quoted(line.start))
        {
            continue;
        }
        if opens || !is_open {
            let message = "This marker is left from a merge conflict, and Claude reads it with the text around it. \
                           Keep one side, and remove the markers.";
            findings.push(Finding::new(line, message));
        }
        is_open = opens;
    }
    findings
}

/// Git writes a label after the arrows. A banner has more arrows there.
fn is_marker(line: &str, arrows: &str) -> bool {
    let Some(label) = line.strip_prefix(arrows) else {
        return false;
    };
    !label.trim().is_empty() && !label.contains("<<") && !label.contains(">>")
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use crate::fixture::check;

    #[test]
    fn once_for_each_conflict() {
        check(
            "//- CLAUDE.md\n\u{feff}<<<<<<< HEAD\r\nOne.\r\n=======\r\nTwo.\r\n>>>>>>> calm\r\n\r\n\
             - By hand.\r\n=======\r\n- From CI.\r\n>>>>>>> origin/main",
            expect![[r#"
                CLAUDE.md:1 «<<<<<<< HEAD» warning[conflict-marker]: This marker is left from a merge conflict, and Claude reads it with the text around it. Keep one side, and remove the markers.
                CLAUDE.md:10 «>>>>>>> origin/main» warning[conflict-marker]: This marker is left from a merge conflict, and Claude reads it with the text around it. Keep one side, and remove the markers.
            "#]],
        );
    }

    #[test]
    fn not_a_heading_an_example_or_a_banner() {
        check(
            r"
//- CLAUDE.md
The API
=======

Search for `<<<<<<< HEAD`.

```
<<<<<<< HEAD
=======
>>>>>>> main
```

>>>>>>> READ THIS <<<<<<<
",
            expect![[""]],
        );
    }
}
