//! What `context` says of the worst case, of a folder and of a new file, and the paths that CI systems are given.

use std::path::Path;

use expect_test::expect;
use serde_json::{Value, json};

use crate::client::Client;
use crate::scratch::{Scratch, items, slashed, text};

fn shop() -> Scratch {
    Scratch::new(&[
        ("CLAUDE.md", "Be brief.\n"),
        (
            ".claude/rules/db.md",
            "---\npaths: db/**\n---\nKeep each migration small.\n",
        ),
        (
            ".claude/rules/sql.md",
            "---\npaths: \"*.sql\"\n---\nName every column that a query returns.\n",
        ),
        ("db/CLAUDE.md", "Queries.\n"),
        ("db/a.md", ""),
        ("db/b.sql", ""),
        ("web/CLAUDE.md", "@gone.md\n"),
        ("web/a.ts", ""),
    ])
}

fn names(scratch: &Scratch, entries: &Value) -> Vec<String> {
    let name = |entry: &Value| {
        slashed(
            Path::new(text(&entry["path"]))
                .strip_prefix(&scratch.root)
                .unwrap(),
        )
    };
    items(entries).iter().map(name).collect()
}

#[test]
fn the_worst_case_is_what_context_shows_for_that_file() {
    let scratch = shop();
    let worst = &scratch.json(&["context", "--summary"])["worst"];
    let context = scratch.json(&["context", "db/b.sql"]);
    let loaded = items(&context["launch"])
        .iter()
        .chain(items(&context["on_read"]));
    let tokens: u64 = loaded.map(|it| it["tokens"].as_u64().unwrap()).sum();
    assert_eq!(
        (&worst["path"], &worst["files"], &worst["tokens"]),
        (&json!("db/b.sql"), &json!(4), &json!(tokens))
    );
    assert_eq!(
        Scratch::new(&[]).json(&["context", "--summary"])["worst"],
        Value::Null
    );
}

#[test]
fn a_folder_gets_what_loads_for_any_of_its_files() {
    let scratch = shop();
    for folder in ["db", "db/", "db/new/"] {
        let context = scratch.json(&["context", folder]);
        assert_eq!(
            names(&scratch, &context["on_read"]),
            ["db/CLAUDE.md", ".claude/rules/db.md"]
        );
        assert_eq!(
            names(&scratch, &context["not_loaded"]),
            [".claude/rules/sql.md"]
        );
        assert_eq!(context["not_loaded"][0]["reason"], "scoped");
    }
    assert!(
        scratch
            .run(&["context", "db"])
            .out
            .contains("On reading any file in db/: 2 files")
    );
    assert_eq!(scratch.json(&["context", "."]), scratch.json(&["context"]));
}

#[test]
fn a_file_need_not_exist() {
    let scratch = shop();
    assert_eq!(
        scratch.json(&["context", "db/new/c.sql"]),
        scratch.json(&["context", "db/b.sql"])
    );
    expect![[r#"
        note: `db/new/c.sql` does not exist; this is what would load for it
    "#]]
    .assert_eq(&scratch.run(&["context", "db/new/c.sql"]).err);
}

#[test]
fn an_editor_can_say_where_claude_starts() {
    let scratch = shop();
    let mut client = Client::start(&scratch);
    let mut ask = |command: &str, cwd: &str| {
        let argument = json!({ "uri": client.uri("web/a.ts"), "cwd": client.uri(cwd) });
        let params =
            json!({ "command": format!("claude-md-lsp.{command}"), "arguments": [argument] });
        client.request("workspace/executeCommand", params)["result"].clone()
    };
    let context = ask("context", "web");
    assert_eq!(
        names(&scratch, &context["launch"]),
        ["CLAUDE.md", "web/CLAUDE.md"]
    );
    assert_eq!(context["cwd"], json!(scratch.path("web")));
    assert_eq!(ask("worst", "web")["path"], "web/a.ts");
    assert_eq!(ask("worst", "")["path"], "db/b.sql");
}

#[test]
fn ci_systems_get_paths_from_the_root_of_the_repository() {
    let mut scratch = shop();
    scratch.root.push("web");
    assert_eq!(scratch.check(), ["CLAUDE.md:1 unresolved-import"]);
    assert!(
        scratch
            .run(&["check", "--format", "github"])
            .out
            .starts_with("::error file=web/CLAUDE.md,")
    );
    let sarif: Value =
        serde_json::from_str(&scratch.run(&["check", "--format", "sarif"]).out).unwrap();
    let run = &sarif["runs"][0];
    assert_eq!(
        run["results"][0]["locations"][0]["physicalLocation"]["artifactLocation"]["uri"],
        "web/CLAUDE.md"
    );
    assert!(
        items(&run["tool"]["driver"]["rules"])
            .iter()
            .all(|rule| text(&rule["help"]["text"]).contains("Good:"))
    );

    scratch.root = scratch.top.clone();
    let from_outside = scratch.run(&["check", "my repo [é]", "--format", "github"]);
    assert!(from_outside.out.starts_with("::error file=web/CLAUDE.md,"));
}
