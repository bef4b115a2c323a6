//! Clients that can do less than our three editors, or more, or that misbehave.

use std::io::Write;

use serde_json::{Value, json};
use tower_lsp::lsp_types::Url;

use crate::client::Client;
use crate::scratch::{Scratch, items, text};

const MAIN: &str = "# Shop\n\n@docs/style.md\n\n@docs/gone.md\n\n## Database\n\nKeep `db/a.sql` small.\nNever edit it.\n";
const IMPORT: u32 = 2;
const MISSING_IMPORT: u32 = 4;
const HEADING: u32 = 6;

fn shop() -> Scratch {
    Scratch::new(&[
        ("CLAUDE.md", MAIN),
        ("docs/style.md", "Indent with two spaces.\n"),
        ("db/a.sql", ""),
    ])
}

fn start(scratch: &Scratch, mut params: Value) -> Client {
    params["rootUri"] = json!(Url::from_file_path(&scratch.root).unwrap());
    let mut client = Client::start_exactly(scratch, scratch.command(), params);
    client.open("CLAUDE.md", MAIN);
    client
}

fn with_edits(workspace_edit: Value) -> Value {
    let literals = json!({ "codeAction": { "codeActionLiteralSupport": {} } });
    json!({ "capabilities": { "workspace": { "workspaceEdit": workspace_edit }, "textDocument": literals } })
}

fn rename(client: &mut Client, name: &str) -> Value {
    let document = json!({ "uri": client.uri("CLAUDE.md") });
    let position = json!({ "line": IMPORT, "character": 3 });
    client.request(
        "textDocument/rename",
        json!({ "textDocument": document, "position": position, "newName": name }),
    )
}

#[test]
fn a_hover_has_the_first_format_that_we_know() {
    let scratch = shop();
    for (formats, kind) in [
        (["plaintext", "markdown"], "plaintext"),
        (["asciidoc", "markdown"], "markdown"),
    ] {
        let capabilities = json!({ "textDocument": { "hover": { "contentFormat": formats } } });
        let mut client = start(
            &scratch,
            json!({ "capabilities": capabilities, "trace": "everything" }),
        );
        let contents = client.ask("hover", "CLAUDE.md", IMPORT, 3)["contents"].take();
        assert_eq!(contents["kind"], kind);
        assert_eq!(
            text(&contents["value"]).contains("](file:"),
            kind == "markdown"
        );
    }
}

#[test]
fn a_client_that_declares_nothing() {
    let scratch = shop();
    let mut client = start(&scratch, json!({ "capabilities": {} }));
    assert_eq!(client.capabilities["renameProvider"], true);
    assert_eq!(
        client.ask("codeAction", "CLAUDE.md", MISSING_IMPORT, 3),
        Value::Null
    );
    let symbols = client.ask("documentSymbol", "CLAUDE.md", 0, 0);
    assert_eq!(
        (&symbols[1]["name"], &symbols[1]["containerName"]),
        (&json!("Database"), &json!("Shop"))
    );
}

#[test]
fn label_details_are_for_a_client_that_shows_them() {
    let scratch = Scratch::new(&[(".claude/rules/a.md", "---\n\n---\nText.\n")]);
    for shows in [false, true] {
        let completion =
            json!({ "completion": { "completionItem": { "labelDetailsSupport": shows } } });
        let mut client = start(
            &scratch,
            json!({ "capabilities": { "textDocument": completion } }),
        );
        let list = client.ask("completion", ".claude/rules/a.md", 1, 0);
        assert_eq!(items(&list["items"])[0]["labelDetails"].is_object(), shows);
    }
}

#[test]
fn an_edit_is_withheld_whole_from_a_client_that_cannot_make_or_move_files() {
    let scratch = shop();
    let mut client = start(&scratch, with_edits(json!({})));
    assert!(
        client.ask("codeAction", "CLAUDE.md", MISSING_IMPORT, 3)[0]["edit"]["changes"].is_object()
    );
    assert_eq!(
        client.ask("codeAction", "CLAUDE.md", HEADING, 3),
        Value::Null
    );
    assert!(text(&rename(&mut client, "docs/new.md")["error"]["message"]).contains("cannot move"));
}

#[test]
fn an_edit_names_the_version_of_an_open_document() {
    let scratch = shop();
    let mut client = start(&scratch, with_edits(json!({ "documentChanges": true })));
    let document = json!({ "uri": client.uri("CLAUDE.md"), "version": 41 });
    client.notify(
        "textDocument/didChange",
        json!({ "textDocument": document, "contentChanges": [{ "text": MAIN }] }),
    );
    let actions = client.ask("codeAction", "CLAUDE.md", MISSING_IMPORT, 3);
    assert_eq!(
        actions[0]["edit"]["documentChanges"][0]["textDocument"],
        document
    );
}

#[test]
fn helix_is_given_a_file_to_rename_over_in_a_new_folder() {
    let scratch = shop();
    let mut params =
        with_edits(json!({ "documentChanges": true, "resourceOperations": ["create", "rename"] }));
    params["clientInfo"] = json!({ "name": "helix" });
    let mut client = start(&scratch, params);
    let mut steps = |name: &str| {
        let edit = rename(&mut client, name)["result"].take();
        Value::from_iter(
            items(&edit["documentChanges"])
                .iter()
                .map(|it| json!([it["kind"], it["options"]["overwrite"]])),
        )
    };
    assert_eq!(
        steps("guides/style.md"),
        json!([["create", null], [null, null], ["rename", true]])
    );
    assert_eq!(
        steps("docs/new.md"),
        json!([[null, null], ["rename", null]])
    );
}

#[test]
fn an_unknown_or_malformed_message_costs_one_error() {
    let scratch = shop();
    let mut client = start(&scratch, json!({ "capabilities": {} }));
    assert_eq!(
        client.request("$/memoryUsage", json!({}))["error"]["code"],
        -32601
    );
    client
        .server
        .stdin
        .as_mut()
        .unwrap()
        .write_all(b"Content-Length: 2\r\n\r\n{\"")
        .unwrap();
    while client.receive().unwrap()["error"]["code"] != -32700 {}
    assert!(client.hover("CLAUDE.md", IMPORT, 3).contains("two spaces"));
}

#[test]
fn the_server_ends_with_the_editors_process_if_it_has_seen_it() {
    let scratch = shop();
    let mut editor = scratch.command().spawn().unwrap();
    let params = json!({ "capabilities": {}, "processId": editor.id() });
    let mut client = start(&scratch, params.clone());
    editor.kill().unwrap();
    editor.wait().unwrap();
    let mut in_container = start(&scratch, params);
    // Its output ends, while its input is open.
    while client.receive().is_some() {}
    assert!(client.has_ended());
    assert!(
        in_container
            .hover("CLAUDE.md", IMPORT, 3)
            .contains("two spaces")
    );
}

#[test]
fn the_client_watches_where_the_server_cannot() {
    let scratch = shop();
    let mut command = scratch.command();
    command.env("CLAUDE_MD_LSP_MAX_WATCHES", "0");
    let capabilities =
        json!({ "workspace": { "didChangeWatchedFiles": { "dynamicRegistration": true } } });
    let params = json!({ "capabilities": capabilities, "rootUri": Url::from_file_path(&scratch.root).unwrap() });
    let mut client = Client::start_exactly(&scratch, command, params);
    while client.receive().unwrap()["params"]["registrations"][0]["method"]
        != "workspace/didChangeWatchedFiles"
    {}
    client.expect(&["CLAUDE.md:5 unresolved-import"]);
    scratch.write("docs/gone.md", "Back.\n");
    let changes = json!([{ "uri": client.uri("docs/gone.md"), "type": 1 }]);
    client.notify(
        "workspace/didChangeWatchedFiles",
        json!({ "changes": changes }),
    );
    client.expect(&[]);
}
