//! Compares the text that we say loads with `observed.text` in the recordings. No command prints that text, so
//! `tests/binary/conformance.rs` cannot.

use std::path::Path;

use serde_json::Value;

use crate::fixture::Fixture;
use crate::model::instructions::topic_list;
use crate::release::{MAX_MEMORY_CHARACTERS, MAX_MEMORY_LINES, MEMORY_MD};
use crate::syntax::Source;

#[test]
fn keeps_the_text_that_claude_code_kept() {
    let recordings = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/conformance");
    let mut compared = 0;
    for entry in ["cases", "faults"]
        .iter()
        .flat_map(|folder| recordings.join(folder).read_dir().unwrap())
    {
        let path = entry.unwrap().path();
        let case: Value = serde_json::from_slice(&std::fs::read(&path).unwrap()).unwrap();
        for (name, observed) in case["observed"]["text"].as_object().into_iter().flatten() {
            let is_on_disk = !case["files"][name].is_null();
            let text = if is_on_disk {
                file_text(&case["files"][name])
            } else {
                list_of_topics(&case, name)
            };
            let source = Source::new(text);
            let observed = observed.as_str().unwrap();
            let place = format!("{name} in {}", path.display());
            if name.ends_with(MEMORY_MD) {
                assert_eq!(memory_text(&source), unquoted(observed), "{place}");
            } else {
                assert_eq!(
                    source.markdown().content.text(&source.text),
                    observed,
                    "{place}"
                );
            }
            compared += 1;
        }
    }
    assert!(compared > 0);
}

fn file_text(file: &Value) -> String {
    let text = file.as_str().or(file["text"].as_str()).unwrap();
    text.repeat(file["repeat"].as_u64().unwrap_or(1) as usize)
}

fn list_of_topics(case: &Value, index: &str) -> String {
    let files = case["files"].as_object().unwrap().iter();
    let fixture = Fixture::new(
        &files
            .map(|(name, file)| format!("//- {name}\n{}", file_text(file)))
            .collect::<String>(),
    );
    let project = fixture.model.project();
    topic_list::text(&project.tree, project.root.join(index).parent().unwrap())
}

fn memory_text(source: &Source) -> String {
    let content = &source.markdown().content;
    let cut = content.first_line_over(&source.text, MAX_MEMORY_LINES, MAX_MEMORY_CHARACTERS);
    let end = cut.map_or(source.text.len(), |line| line.start);
    let lines = content.size_within(&source.text, &(0..end)).lines;
    content
        .text(&source.text)
        .lines()
        .take(lines)
        .collect::<Vec<_>>()
        .join("\n")
}

/// Claude Code quotes a memory index line by line, between a note and a warning of its own.
fn unquoted(observed: &str) -> String {
    let quoted = observed.lines().filter_map(|line| line.strip_prefix("> "));
    let lines: Vec<&str> = quoted
        .take_while(|line| !line.starts_with("WARNING: MEMORY.md"))
        .collect();
    lines.join("\n").trim_end().to_owned()
}
