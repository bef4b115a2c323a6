//! The server over standard input and output.

use serde_json::{Value, json};
use tower_lsp::lsp_types::Url;

use crate::client::Client;
use crate::scratch::{Scratch, items, text};

const METHODS: [&str; 11] = [
    "hover",
    "definition",
    "references",
    "completion",
    "prepareRename",
    "rename",
    "documentSymbol",
    "documentLink",
    "inlayHint",
    "codeLens",
    "codeAction",
];

fn range(line: u32, start: u32, end: u32) -> Value {
    json!({ "start": { "line": line, "character": start }, "end": { "line": line, "character": end } })
}

#[test]
fn diagnostics_follow_unsaved_text_across_files() {
    let scratch = Scratch::new(&[
        ("CLAUDE.md", "@a.md\n"),
        ("a.md", "@b.md\n"),
        ("b.md", "B\n@a.md\n"),
    ]);
    let mut client = Client::start(&scratch);
    let ring = ["a.md:1 import-cycle", "b.md:2 import-cycle"];
    client.expect(&ring);
    client.open("b.md", "B\n@a.md\n");
    client.change("b.md", json!({ "range": range(1, 1, 2), "text": "gone" }));
    client.expect(&["b.md:2 unresolved-import"]);
    client.close("b.md");
    client.expect(&ring);
}

#[test]
fn outside_changes_are_noticed_without_the_client() {
    let scratch = Scratch::new(&[
        ("CLAUDE.md", "@docs/deep/a.md\n"),
        (".claude/rules/a.md", "---\npaths: lib/x/**\n---\nText.\n"),
    ]);
    let mut client = Client::start(&scratch);
    client.expect(&[
        "CLAUDE.md:1 unresolved-import",
        ".claude/rules/a.md:2 unmatched-rule",
    ]);
    scratch.write("docs/deep/a.md", "@gone.md\n");
    scratch.write("lib/x/a.ts", "");
    client.expect(&["docs/deep/a.md:1 unresolved-import"]);
    std::fs::remove_dir_all(scratch.path("docs")).unwrap();
    client.expect(&["CLAUDE.md:1 unresolved-import"]);
}

#[test]
fn positions_in_either_encoding() {
    let scratch = Scratch::new(&[
        ("CLAUDE.md", "\u{feff}😀 @gone.md\n"),
        ("a.md", "# One\n\n## Two\n"),
    ]);
    for (encoding, at) in [("utf-16", 3), ("utf-8", 5)] {
        let params = json!({ "capabilities": { "general": { "positionEncodings": [encoding] } }, "rootUri": Url::from_file_path(&scratch.root).unwrap() });
        let mut client = Client::start_with(&scratch, params);
        client.expect(&["CLAUDE.md:1 unresolved-import"]);
        assert_eq!(
            (
                &client.capabilities["positionEncoding"],
                &client.diagnostics["CLAUDE.md"][0]["range"]
            ),
            (&json!(encoding), &range(0, at, at + 8))
        );
        client.open("CLAUDE.md", "😀 @gone.md\n");
        client.change(
            "CLAUDE.md",
            json!({ "range": range(0, at + 1, 999), "text": "a.md#two" }),
        );
        let location = client.ask("definition", "CLAUDE.md", 0, at + 1)[0].take();
        assert_eq!(
            (client.name(&location["uri"]).as_str(), &location["range"]),
            ("a.md", &range(2, 0, 6))
        );
    }
}

#[test]
fn no_folder_or_several() {
    let scratch = Scratch::new(&[
        ("api/CLAUDE.md", "@gone.md\n"),
        ("../other/CLAUDE.md", "@gone.md\n"),
    ]);
    let mut client = Client::start_with(&scratch, json!({ "capabilities": {}, "rootUri": null }));
    client.open("README.md", "@gone.md\n");
    client.expect(&["api/CLAUDE.md:1 unresolved-import"]);
    let other = json!([{ "uri": client.uri("../other"), "name": "other" }]);
    client.notify(
        "workspace/didChangeWorkspaceFolders",
        json!({ "event": { "added": other, "removed": [] } }),
    );
    client.expect(&[
        "api/CLAUDE.md:1 unresolved-import",
        "../other/CLAUDE.md:1 unresolved-import",
    ]);
    client.notify(
        "workspace/didChangeWorkspaceFolders",
        json!({ "event": { "added": [], "removed": other } }),
    );
    client.expect(&["api/CLAUDE.md:1 unresolved-import"]);
    METHODS.iter().for_each(|method| {
        assert_eq!(
            client.ask(method, "README.md", 0, 2),
            Value::Null,
            "{method}"
        )
    });
}

#[test]
#[cfg(unix)]
fn a_link_shows_the_diagnostics_of_its_file() {
    let scratch = Scratch::new(&[("AGENTS.md", "Text.\n")]);
    scratch.link("CLAUDE.md", "AGENTS.md");
    let mut client = Client::start(&scratch);
    client.open("CLAUDE.md", "@gone.md\n");
    client.expect(&[
        "AGENTS.md:1 unresolved-import",
        "CLAUDE.md:1 unresolved-import",
    ]);
}

#[test]
fn the_users_files_go_with_the_project() {
    let name = "../home/.claude/rules/a.md";
    let rule = "---\npaths: \"*.ts\"\n---\n@gone.md\n";
    let scratch = Scratch::new(&[(name, rule), ("a.ts", "")]);
    let mut client = Client::start(&scratch);
    client.open(name, rule);
    client.expect(&["../home/.claude/rules/a.md:4 unresolved-import"]);
    assert!(client.hover(name, 1, 9).contains("**1 file**"));
}

#[test]
fn every_feature_answers_and_waits_for_the_index() {
    let scratch = Scratch::new(&[
        (
            "api/CLAUDE.md",
            "# API\n@../a.md\n@docs/b.md\n## More\nText.\n",
        ),
        ("a.md", "# A\n"),
        ("docs/b.md", "B\n"),
    ]);
    let mut client = Client::start(&scratch);
    assert!(
        client
            .hover("a.md", 0, 0)
            .contains("`api/CLAUDE.md` imports it")
    );
    METHODS[..10].iter().for_each(|method| {
        assert_ne!(
            client.ask(method, "api/CLAUDE.md", 1, 5),
            Value::Null,
            "{method}"
        )
    });
    let actions = client.ask("codeAction", "api/CLAUDE.md", 2, 0);
    let kinds: Vec<&str> = items(&actions).iter().map(|it| text(&it["kind"])).collect();
    assert_eq!(
        kinds,
        ["quickfix", "quickfix", "source.fixAll.claude-md-lsp"]
    );
    assert_eq!(
        actions[0]["edit"]["changes"]
            .as_object()
            .unwrap()
            .values()
            .next()
            .unwrap(),
        &json!([{ "range": range(2, 1, 10), "newText": "../docs/b.md" }])
    );
    let steps = client.ask("rename", "api/CLAUDE.md", 1, 5)["documentChanges"].take();
    assert_eq!(
        (
            &steps[0]["edits"][0]["newText"],
            client.name(&steps[1]["newUri"]).as_str()
        ),
        (&json!("docs/new.md"), "api/docs/new.md")
    );
    let moved =
        json!({ "files": [{ "oldUri": client.uri("api"), "newUri": client.uri("x/api") }] });
    assert!(
        client
            .request("workspace/willRenameFiles", moved)
            .to_string()
            .contains("../../a.md")
    );
}

#[test]
fn the_context_command_sees_unsaved_text() {
    let scratch = Scratch::new(&[
        (".claude/rules/a.md", "---\npaths: \"*.py\"\n---\nText.\n"),
        ("a.ts", ""),
    ]);
    let mut client = Client::start(&scratch);
    client.open(".claude/rules/a.md", "---\npaths: \"*.ts\"\n---\nText.\n");
    let answer = client.request(
        "workspace/executeCommand",
        json!({ "command": "claude-md-lsp.context", "arguments": [client.uri("a.ts")] }),
    );
    assert_eq!(answer["result"]["on_read"][0]["pattern"], "*.ts");
    assert!(
        client.request("workspace/executeCommand", json!({ "command": "other" }))["error"]
            .is_object()
    );
}

#[test]
fn indexing_reports_progress() {
    let scratch = Scratch::new(&[("CLAUDE.md", "@gone.md\n")]);
    let params = json!({ "capabilities": { "window": { "workDoneProgress": true } }, "rootUri": Url::from_file_path(&scratch.root).unwrap() });
    let mut client = Client::start_with(&scratch, params);
    while client.receive().unwrap()["params"]["value"]["kind"] != "end" {}
    assert_eq!(
        client.log[1]["params"]["value"],
        json!({ "kind": "begin", "title": "Indexing paths", "cancellable": true })
    );
    client.notify(
        "window/workDoneProgress/cancel",
        json!({ "token": client.log[0]["params"]["token"] }),
    );
    client.expect(&["CLAUDE.md:1 unresolved-import"]);
}

#[test]
fn a_cancelled_request_is_answered_as_cancelled() {
    let scratch = Scratch::new(&[("CLAUDE.md", "Be brief.\n")]);
    let mut client = Client::start(&scratch);
    let params = json!({ "textDocument": { "uri": client.uri("CLAUDE.md") } });
    let lens = |id: i64| json!({ "id": id, "method": "textDocument/codeLens", "params": params });
    // An answer may rightly be quicker than its cancellation, but not every time.
    let is_cancelled = |id: i64| {
        client.send_together([
            lens(id),
            json!({ "method": "$/cancelRequest", "params": { "id": id } }),
        ]);
        client.response(id)["error"]["code"] == -32800
    };
    assert!((100..150).any(is_cancelled));
    client.send(lens(-2));
    assert!(client.response(-2)["result"].is_array());
}

#[test]
fn odd_messages_do_no_harm() {
    let scratch = Scratch::new(&[("CLAUDE.md", "# 한글\r\n@gone.md")]);
    let mut client = Client::start(&scratch);
    client.change("CLAUDE.md", json!({ "text": "never opened" }));
    client.close("other.md");
    for uri in [
        "untitled:Untitled-1".to_owned(),
        client.uri("CLAUDE.md").replace("file:", "git:"),
    ] {
        client.notify(
            "textDocument/didOpen",
            json!({ "textDocument": { "uri": uri, "languageId": "markdown", "version": 1, "text": "" } }),
        );
        let hover = client.request(
            "textDocument/hover",
            json!({ "textDocument": { "uri": uri }, "position": { "line": 0, "character": 0 } }),
        );
        assert_eq!(hover.get("result"), Some(&Value::Null));
    }
    for (line, character) in [(0, 3), (0, 999), (999, 0), (u32::MAX, u32::MAX)] {
        METHODS
            .iter()
            .for_each(|method| drop(client.ask(method, "CLAUDE.md", line, character)));
    }
    assert!(client.request("textDocument/hover", json!({ "position": 1 }))["error"].is_object());
    client.send(json!({ "id": -1, "method": "textDocument/codeLens", "params": { "textDocument": { "uri": client.uri("CLAUDE.md") } } }));
    client.notify("$/cancelRequest", json!({ "id": -1 }));
    client.response(-1);
    client.expect(&["CLAUDE.md:2 unresolved-import"]);
}

#[test]
fn the_server_ends_with_its_client() {
    let scratch = Scratch::new(&[]);
    let mut polite = Client::start(&scratch);
    assert_eq!(
        polite.request("shutdown", Value::Null).get("result"),
        Some(&Value::Null)
    );
    polite.notify("exit", Value::Null);
    let mut abrupt = Client::start(&scratch);
    abrupt.notify("exit", Value::Null);
    let mut dead = Client::start(&scratch);
    drop(dead.server.stdin.take());
    assert_eq!(
        [polite, abrupt, dead].map(|mut it| it.server.wait().unwrap().code()),
        [Some(0), Some(1), Some(1)]
    );
}

#[test]
fn fix_all_is_resolved_later_and_not_after_an_edit() {
    let scratch = Scratch::new(&[
        ("CLAUDE.md", "@x/a\n@x/b\n"),
        ("x/a.md", "A.\n"),
        ("x/b.md", "B.\n"),
    ]);
    let support = json!({ "codeAction": { "dataSupport": true, "resolveSupport": { "properties": ["edit"] } } });
    let mut client = Client::start_with(
        &scratch,
        json!({ "capabilities": { "textDocument": support } }),
    );
    client.open("CLAUDE.md", "@x/a\n@x/b\n");
    let actions = client.ask("codeAction", "CLAUDE.md", 0, 1);
    let fix = actions[0].clone();
    let all = items(&actions).last().unwrap().clone();
    assert_eq!(
        (text(&all["kind"]), &all["edit"]),
        ("source.fixAll.claude-md-lsp", &Value::Null)
    );
    assert_eq!(
        client.request("codeAction/resolve", fix.clone())["result"],
        fix
    );
    let resolved = client.request("codeAction/resolve", all.clone());
    assert_eq!(
        resolved["result"]["edit"]["changes"][client.uri("CLAUDE.md")][0]["newText"],
        "@x/a.md\n@x/b.md\n"
    );
    client.change("CLAUDE.md", json!({ "text": "New.\n@x/a\n@x/b\n" }));
    assert_eq!(
        client.request("codeAction/resolve", all)["error"]["code"],
        -32801
    );
}

#[test]
fn extract_is_offered_on_a_heading_or_a_selection() {
    let content = "# Shop\n\nBe brief.\n\n## API\n\nKeep `src/api/` small.\nTest it.\n";
    let scratch = Scratch::new(&[("CLAUDE.md", content), ("src/api/a.ts", "")]);
    let mut client = Client::start(&scratch);
    client.open("CLAUDE.md", content);
    let offered = [range(4, 0, 0), range(6, 0, 4), range(6, 2, 2)].map(|range| {
        let document = json!({ "uri": client.uri("CLAUDE.md") });
        let params =
            json!({ "textDocument": document, "range": range, "context": { "diagnostics": [] } });
        client
            .request("textDocument/codeAction", params)
            .to_string()
            .contains("refactor.extract")
    });
    assert_eq!(offered, [true, true, false]);
}

#[test]
fn extract_is_proved_when_it_is_picked() {
    let content = "# Shop\n\n## API (`api/`)\n\nKeep `api/a.ts` small.\n";
    let settings = r#"{ "claudeMdExcludes": ["**/api/CLAUDE.md"] }"#;
    let scratch = Scratch::new(&[
        ("CLAUDE.md", content),
        ("api/a.ts", ""),
        (".claude/settings.json", settings),
    ]);
    let support = json!({ "codeAction": { "dataSupport": true, "resolveSupport": { "properties": ["edit"] } } });
    let mut client = Client::start_with(
        &scratch,
        json!({ "capabilities": { "textDocument": support } }),
    );
    client.open("CLAUDE.md", content);
    let actions = client.ask("codeAction", "CLAUDE.md", 2, 10);
    assert!(
        items(&actions)
            .iter()
            .all(|action| action["edit"].is_null())
    );
    let rule = client.request("codeAction/resolve", actions[0].clone());
    assert!(rule["result"]["edit"].to_string().contains("/api/**"));
    let refused = client.request("codeAction/resolve", actions[1].clone());
    assert_eq!(
        refused["error"]["message"],
        "`api/CLAUDE.md` would not load."
    );
    let law = client.request(
        "codeAction/resolve",
        items(&actions).last().unwrap().clone(),
    );
    assert!(law["result"]["edit"].to_string().contains("Read(/api/**)"));

    let command =
        json!({ "command": "claude-md-lsp.context", "arguments": [client.uri("CLAUDE.md")] });
    let sections =
        client.request("workspace/executeCommand", command)["result"]["sections"].clone();
    assert_eq!(sections[0]["moves"][0]["title"], actions[0]["title"]);
    assert_eq!(
        sections,
        scratch.json(&["context", "--sections"])["sections"]
    );

    client.change("CLAUDE.md", json!({ "text": format!("New.\n{content}") }));
    assert_eq!(
        client.request("codeAction/resolve", actions[0].clone())["error"]["code"],
        -32801
    );
}

#[test]
fn a_client_may_ask_which_imports_are_not_markdown() {
    let scratch = Scratch::new(&[
        ("CLAUDE.md", "@a.md\n"),
        ("a.md", "@a.ts\n"),
        ("a.ts", "old\n"),
        ("b.ts", "b\n"),
    ]);
    let params =
        json!({ "capabilities": {}, "initializationOptions": { "importNotifications": true } });
    let mut client = Client::start_with(&scratch, params);
    let next_imports = |client: &mut Client| loop {
        let message = client.receive().unwrap();
        if message["method"] == "claude-md-lsp/didChangeImports" {
            return items(&message["params"]["uris"])
                .iter()
                .map(|uri| client.name(uri))
                .collect::<Vec<_>>();
        }
    };
    client.open("a.md", "@a.ts\n");
    assert_eq!(next_imports(&mut client), ["a.ts"]);
    client.open("a.ts", "unsaved\n");
    assert!(client.hover("a.md", 0, 2).contains("unsaved"));
    client.change("a.md", json!({ "text": "@b.ts\n" }));
    assert_eq!(next_imports(&mut client), ["b.ts"]);
}
