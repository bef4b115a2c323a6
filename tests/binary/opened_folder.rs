//! The lens, the hover and the panel's answer agree on the folder that Claude Code starts in.

use serde_json::json;
use tower_lsp::lsp_types::Url;

use crate::client::Client;
use crate::scratch::{Scratch, items, text};

const SKILL: &str = "api/.claude/skills/seed/SKILL.md";
const FILES: [(&str, &str); 4] = [
    ("CLAUDE.md", "Be brief.\n"),
    ("api/CLAUDE.md", "Keep handlers small.\n"),
    ("web/CLAUDE.md", "Use hooks.\n"),
    (SKILL, "---\ndescription: Seeds.\n---\nSeed.\n"),
];

fn opened(scratch: &Scratch, folder: &std::path::Path) -> Client {
    let root = Url::from_file_path(folder).unwrap();
    let mut client = Client::start_with(scratch, json!({ "capabilities": {}, "rootUri": root }));
    FILES
        .iter()
        .for_each(|(name, text)| client.open(name, text));
    client
}

fn lens(client: &mut Client, name: &str) -> String {
    let params = json!({ "textDocument": { "uri": client.uri(name) } });
    text(&client.request("textDocument/codeLens", params)["result"][0]["command"]["title"])
        .to_owned()
}

#[test]
fn one_package_of_a_repository() {
    let scratch = Scratch::new(&FILES);
    let mut client = opened(&scratch, &scratch.path("api"));
    for (name, start) in [
        ("CLAUDE.md", "Loads always, at launch"),
        ("api/CLAUDE.md", "Loads always, at launch"),
        ("web/CLAUDE.md", "Does not load"),
        (SKILL, "Skill /seed: offered at launch"),
    ] {
        let lens = lens(&mut client, name);
        assert!(
            lens.starts_with(start) && lens.ends_with("when started in api/"),
            "{name}: {lens}"
        );
    }
    let hover = client.hover(SKILL, 0, 0);
    assert!(
        hover.contains("offered at launch") && hover.contains("when started in `api/`"),
        "{hover}"
    );
    let place = json!({ "uri": client.uri(SKILL), "cwd": client.uri("api") });
    let command = json!({ "command": "claude-md-lsp.context", "arguments": [place] });
    let answer = client.request("workspace/executeCommand", command);
    assert_eq!(items(&answer["result"]["offered"])[0]["name"], "seed");
}

#[test]
fn the_root_needs_no_mention() {
    let scratch = Scratch::new(&FILES);
    let lens = lens(&mut opened(&scratch, &scratch.root), "api/CLAUDE.md");
    assert!(
        lens.starts_with("Loads when Claude reads a file in api/") && !lens.contains("started"),
        "{lens}"
    );
}

#[test]
fn a_folder_above_the_repository() {
    let scratch = Scratch::new(&FILES);
    let lens = lens(&mut opened(&scratch, &scratch.top), "CLAUDE.md");
    assert!(
        lens.starts_with("Loads when Claude reads a file in") && lens.contains("when started in"),
        "{lens}"
    );
}
