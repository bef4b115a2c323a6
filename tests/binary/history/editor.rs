//! What history adds in the editor: it comes later, stays while the user types, and follows HEAD.

use serde_json::{Value, json};

use super::{QUERIES, package, shop};
use crate::client::Client;
use crate::scratch::{items, text};

/// The diagnostics that are published first for this text.
fn first_after_typing(client: &mut Client, new: &str) -> Vec<String> {
    client.change("CLAUDE.md", json!({ "text": new }));
    let published = loop {
        let message = client.receive().unwrap();
        if message["method"] == "textDocument/publishDiagnostics" {
            break message;
        }
    };
    let show = |it: &Value| format!("{} {}", it["range"]["start"]["line"], text(&it["message"]));
    items(&published["params"]["diagnostics"])
        .iter()
        .map(show)
        .collect()
}

#[track_caller]
fn expect_messages(client: &mut Client, expected: &[&str]) {
    client.expect_as(
        |_, it| text(&it["message"]).to_owned(),
        expected.iter().map(|it| (*it).to_owned()).collect(),
    );
}

#[test]
fn findings_stay_with_their_lines_and_have_fixes() {
    let link = "See [it](src/app.ts).\n";
    let old = format!("{QUERIES}See [it](src/app.ts).\n");
    let shop = shop(&[("CLAUDE.md", &old)]);
    shop.rename("src/db.ts", "src/sql.ts")
        .rename("src/app.ts", "main.ts");
    let mut client = Client::start(&shop.0);
    client.open("CLAUDE.md", &old);
    let path = "`src/db.ts` moved to `src/sql.ts` since the last commit.";
    let target = "`src/app.ts` moved to `main.ts` since the last commit.";
    expect_messages(&mut client, &[path, target]);

    let shifted = first_after_typing(&mut client, &format!("# Shop\n\n{QUERIES}More.\n{link}"));
    assert_eq!(shifted, [format!("2 {path}"), format!("4 {target}")]);
    assert_eq!(
        client.ask("codeAction", "CLAUDE.md", 2, 18)[0]["title"],
        "Write `src/sql.ts`"
    );
    assert_eq!(
        client.ask("codeAction", "CLAUDE.md", 4, 12)[0]["title"],
        "Link to `main.ts`"
    );

    // An edited line has no finding from history until that has been read again.
    let edited = first_after_typing(&mut client, &format!("All {QUERIES}{link}"));
    assert_eq!(edited, [format!("1 {target}")]);
    expect_messages(&mut client, &[path, target]);
}

#[test]
fn a_commit_a_checkout_and_a_manifest_refresh_closed_files() {
    let shop = shop(&[("CLAUDE.md", &format!("{QUERIES}Run `npm run seed`.\n"))]);
    shop.git("rm -q src/db.ts");
    let mut client = Client::start(&shop.0);
    expect_messages(
        &mut client,
        &["`src/db.ts` was deleted since the last commit. Update or remove the mention."],
    );
    let commit = shop.commit("delete").output_of("rev-parse --short=7 HEAD");
    let message = format!(
        "`src/db.ts` was deleted in {}, today. Update or remove the mention.",
        commit.trim()
    );
    expect_messages(&mut client, &[&message]);
    shop.git("checkout -q --orphan fresh").commit("squash");
    client.expect(&[]);
    shop.git("checkout -q main");
    client.expect(&["CLAUDE.md:1 removed-path"]);
    shop.write(&[("package.json", &package("test"))]);
    client.expect(&["CLAUDE.md:1 removed-path", "CLAUDE.md:2 removed-command"]);
}

#[test]
fn an_untracked_file_that_is_rewritten_becomes_the_successor() {
    let shop = shop(&[("CLAUDE.md", "See `src/db.ts`.\n")]);
    let text = shop.0.read("src/db.ts");
    shop.git("rm -q src/db.ts").write(&[("src/sql.ts", "")]);
    let mut client = Client::start(&shop.0);
    client.expect(&["CLAUDE.md:1 removed-path"]);
    shop.write(&[("src/sql.ts", &text)]);
    let moved = "`src/db.ts` moved to `src/sql.ts` since the last commit.".to_owned();
    client.expect_as(
        |_, it| crate::scratch::text(&it["message"]).to_owned(),
        vec![moved],
    );
}

#[test]
fn history_outlives_the_folder_that_the_server_started_in() {
    let shop = shop(&[
        ("CLAUDE.md", "See `src/db.ts`.\n\n@gone.md\n"),
        ("drafts/a.txt", ""),
    ]);
    let mut command = shop.0.command();
    command.current_dir(shop.0.path("drafts"));
    let root = tower_lsp::lsp_types::Url::from_file_path(&shop.0.root).unwrap();
    let mut client = Client::start_exactly(
        &shop.0,
        command,
        serde_json::json!({ "capabilities": {}, "rootUri": root }),
    );
    client.expect(&["CLAUDE.md:3 unresolved-import"]);
    shop.delete("drafts src/db.ts");
    client.expect(&["CLAUDE.md:1 removed-path", "CLAUDE.md:3 unresolved-import"]);
}
