//! What differs between file systems. Each test holds on all of them, or on the one that it names.

use serde_json::json;

use crate::client::Client;
use crate::scratch::Scratch;

#[test]
fn an_import_loads_if_the_disk_opens_its_name() {
    for (on_disk, written) in [("style.md", "Style.md"), ("caf\u{e9}.md", "cafe\u{301}.md")] {
        let scratch = Scratch::new(&[
            ("CLAUDE.md", &format!("@{written}\n")),
            (on_disk, "Tabs.\n"),
        ]);
        let imported = scratch.json(&["context"])["launch"][1]["path"].clone();
        if scratch.takes_for_same(on_disk, written) {
            assert!(imported.is_string(), "{written}");
            assert!(
                !scratch
                    .check()
                    .iter()
                    .any(|it| it.ends_with("unresolved-import")),
                "{written}"
            );
        } else {
            assert!(imported.is_null(), "{written}");
            assert_eq!(scratch.check(), ["CLAUDE.md:1 unresolved-import"]);
        }
    }
}

#[test]
fn a_rename_of_case_alone_rewrites_the_import() {
    let scratch = Scratch::new(&[
        ("CLAUDE.md", "@docs/style.md\n"),
        ("docs/style.md", "Tabs.\n"),
    ]);
    let mut client = Client::start(&scratch);
    let moved = json!({ "files": [{ "oldUri": client.uri("docs/style.md"), "newUri": client.uri("docs/Style.md") }] });
    let answer = client
        .request("workspace/willRenameFiles", moved)
        .to_string();
    assert!(answer.contains(r#""newText":"docs/Style.md""#), "{answer}");
}

#[test]
#[cfg(windows)]
fn a_drive_letter_may_be_in_lower_case() {
    let scratch = Scratch::new(&[("CLAUDE.md", "@gone.md\n")]);
    let lower = |name: &str| {
        let mut path = scratch.path(name).display().to_string();
        path[..1].make_ascii_lowercase();
        path
    };
    assert_eq!(
        scratch.json(&["check", &lower("CLAUDE.md")])["diagnostics"][0]["path"],
        "CLAUDE.md"
    );
    let event = json!({ "cwd": lower(""), "tool_input": { "file_path": lower("CLAUDE.md") } });
    let output = crate::scratch::finish(scratch.command().arg("hook"), &event.to_string());
    let place = format!(
        "{}:1:1",
        crate::scratch::slashed(&scratch.path("CLAUDE.md"))
    );
    assert!(
        output.status == 2 && output.err.contains(&place),
        "{}",
        output.err
    );
}
