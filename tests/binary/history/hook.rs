//! The hook, after a shell command that moves or deletes.

use std::process::Command;

use expect_test::expect;
use serde_json::json;

use super::{Repository, code, shop};
use crate::scratch::finish;

const NAMES: &str = "- `src/db.ts`\n- `src/old.ts`\n- `src/jobs/`\n- `jobs/mail.ts`\n- `src/jobs/planned.ts`\n\
    - `dist/app.js`\n- [x] Write `src/db.ts`\n- [Start](src/app.ts)\n- `my notes.md`\n";

/// `src/old.ts` went in an earlier commit, and `my notes.md` was never committed.
fn project() -> Repository {
    let rule = "---\npaths: src/jobs/**\n---\nRetry.\n";
    let old = code("old");
    let shop = shop(&[
        ("CLAUDE.md", NAMES),
        (".claude/rules/a.md", rule),
        ("src/old.ts", &old),
        (".gitignore", "dist\n"),
    ]);
    shop.delete("src/old.ts")
        .write(&[("dist/app.js", "built"), ("my notes.md", "Notes.\n")]);
    shop.git("config user.name a")
        .git("config user.email a@example.com");
    shop
}

/// Runs the command at the root, and then the hook, as if the shell were in `cwd`.
fn told(command: &str, cwd: &str) -> String {
    let shop = project();
    let mut shell = Command::new("sh");
    shell
        .env_clear()
        .env("PATH", std::env::var_os("PATH").unwrap())
        .current_dir(&shop.0.root);
    assert!(
        shell
            .args(["-c", command])
            .output()
            .unwrap()
            .status
            .success(),
        "{command}"
    );
    let event = json!({ "cwd": shop.0.path(cwd), "tool_name": "Bash", "tool_input": { "command": command } });
    let output = finish(shop.0.command().arg("hook"), &event.to_string());
    assert_eq!(output.status, if output.err.is_empty() { 0 } else { 2 });
    let lines = output
        .err
        .lines()
        .skip(1)
        .map(|line| line.replace(&format!("{}/", shop.0.root.display()), "") + "\n");
    lines.collect()
}

#[test]
fn it_tells_of_what_this_command_took_away() {
    let commands = [
        ("mv src/db.ts src/a.ts && mv src/a.ts src/sql.ts", ""),
        ("cd src && git mv jobs queue", "src"),
        ("cd src && mkdir lib && mv db.ts app.ts lib", ""),
        ("rm -f src/*.ts", ""),
        ("git rm -qr src/jobs && git commit -qm gone", ""),
        ("rm 'my notes.md'", ""),
    ];
    let all: String = commands
        .iter()
        .map(|(command, cwd)| format!("$ {command}\n{}", told(command, cwd)))
        .collect();
    expect![[r#"
        $ mv src/db.ts src/a.ts && mv src/a.ts src/sql.ts
        CLAUDE.md:1: `src/db.ts` moved to `src/sql.ts`.
        $ cd src && git mv jobs queue
        .claude/rules/a.md:2: `src/jobs` moved to `src/queue`.
        CLAUDE.md:3: `src/jobs` moved to `src/queue`. See also line 4.
        $ cd src && mkdir lib && mv db.ts app.ts lib
        CLAUDE.md:1: `src/db.ts` moved to `src/lib/db.ts`.
        CLAUDE.md:8: `src/app.ts` moved to `src/lib/app.ts`.
        $ rm -f src/*.ts
        CLAUDE.md:1: `src/db.ts` is gone.
        CLAUDE.md:8: `src/app.ts` is gone.
        $ git rm -qr src/jobs && git commit -qm gone
        .claude/rules/a.md:2: `src/jobs` is gone.
        CLAUDE.md:3: `src/jobs` is gone. See also line 4.
        $ rm 'my notes.md'
        CLAUDE.md:9: `my notes.md` is gone.
    "#]]
    .assert_eq(&all);
}

#[test]
fn it_is_silent_about_the_rest() {
    for command in [
        "ls src",
        "echo rm src/old.ts",
        "rm -f src/old.ts src/jobs/planned.ts",
        "rm -r dist",
        "rm package.json",
        "git rm -q --cached src/db.ts",
        "mv src/db.ts a && mv a src/db.ts",
        "echo \"checks.removed-path = 'off'\" > .claude-md-lsp.toml; rm src/db.ts",
        "echo '`src/db.ts` was deleted.' > CLAUDE.md; rm src/db.ts",
    ] {
        assert_eq!(told(command, ""), "", "{command}");
    }
}

#[test]
fn it_tells_only_of_the_faults_that_a_call_made() {
    let long: String = (0..260).map(|number| format!("Rule {number}.\n")).collect();
    let shop = shop(&[("CLAUDE.md", &format!("@old.md\n{long}"))]);
    shop.write(&[("CLAUDE.md", &format!("@old.md\n@draft.md\n@new.md\n{long}"))]);
    let file = shop.0.path("CLAUDE.md");
    let edit = |old: &str, new: &str| json!({ "tool_input": { "file_path": file, "old_string": old, "new_string": new } });
    let before = format!("@old.md\n@new.md\n{long}");
    let events = [
        edit("Rule three.", "Rule 3.\n"),
        edit("Be brief.", "@new.md"),
        json!({ "tool_input": { "file_path": file }, "tool_response": { "originalFile": before } }),
        json!({ "tool_input": { "command": "sed -i s/a/b/ *.md" } }),
        json!({ "tool_name": "PowerShell", "tool_input": { "command": r"Add-Content .\CLAUDE.md a" } }),
        json!({ "tool_input": { "command": "cat CLAUDE.md > /dev/null" } }),
        json!({ "hook_event_name": "PostToolUseFailure", "tool_input": { "file_path": file } }),
    ];
    let named = events.map(|event| {
        let told = finish(shop.0.command().arg("hook"), &event.to_string()).err;
        let names = ["old.md", "draft.md", "new.md", "file-too-long"];
        Vec::from_iter(names.into_iter().filter(|it| told.contains(it))).join(" ")
    });
    assert_eq!(
        named,
        [
            "",
            "new.md",
            "draft.md",
            "draft.md new.md",
            "draft.md new.md",
            "",
            ""
        ]
    );
}

#[test]
fn a_command_that_failed_proves_nothing_by_itself() {
    let shop = project();
    shop.0.write("src/sql.ts", shop.0.read("src/db.ts"));
    std::fs::remove_file(shop.0.path("src/db.ts")).unwrap();
    let told = |command: &str| {
        let event = json!({ "hook_event_name": "PostToolUseFailure", "tool_input": { "command": command } });
        finish(shop.0.command().arg("hook"), &event.to_string()).err
    };
    assert!(told("mv src/db.ts src/sql.ts && false").contains("`src/db.ts` moved to `src/sql.ts`"));
    assert_eq!(told("rm src/jobs/planned.ts"), "");
}
