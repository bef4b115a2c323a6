//! `extract`, `scope` and `mv`, and the editor's actions on the same code.

use expect_test::expect;
use serde_json::{Value, json};

use crate::client::Client;
use crate::scratch::{Scratch, isolated, items, text};

const GUIDE: &str = "# Shop\n\nSee \"API Contracts\" below, and [the tables](#데이터베이스). A contract is short.\n\n\
    ## API Contracts (v2)\n\nValidate each body, as [the notes](docs/notes.md) say.\n\n\
    ## 데이터베이스\n\nName each column.\n\n## Releasing\n\nTag first, and never `git push --force`.\n\n\
    ## Notes\n\n@docs/notes.md\n";

fn shop() -> Scratch {
    let shop = Scratch::bare("my shop [é]");
    let files = [
        ("CLAUDE.md", GUIDE),
        ("docs/notes.md", "Be brief.\n"),
        (
            ".claude/rules/web.md",
            "---\npaths: src/web/**\n---\nHooks.\n",
        ),
        (".claude/rules/sql.md", "No stars.\n"),
        ("src/api/users.ts", ""),
        ("src/api/a b.sql", ""),
        ("src/web/page.tsx", ""),
    ];
    files.iter().for_each(|(name, text)| shop.write(name, text));
    shop.write("docs/logo.png", [0xff, 0, 0xfe]);
    git(&shop, &["init", "-q"]);
    git(&shop, &["add", "-A"]);
    shop
}

fn git(shop: &Scratch, arguments: &[&str]) -> String {
    let output = isolated("git")
        .args(arguments)
        .current_dir(&shop.root)
        .output()
        .unwrap();
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    String::from_utf8(output.stdout).unwrap()
}

/// A hash of all the files.
fn state(shop: &Scratch) -> String {
    git(shop, &["add", "-A"]);
    git(shop, &["write-tree"])
}

/// What the command prints. Its patch must make the same files.
fn told(arguments: &[&str]) -> String {
    let [direct, patched] = [shop(), shop()];
    let output = direct.run(arguments);
    assert_eq!(output.status, 0, "{}", output.err);
    let before = state(&patched);
    let patch = patched.run(&[arguments, &["--diff"]].concat());
    assert_eq!((patch.status, state(&patched)), (0, before));
    patched.write("../patch", &patch.out);
    git(&patched, &["apply", "../patch"]);
    assert_eq!(state(&patched), state(&direct), "{}", patch.out);
    assert_eq!(direct.check(), [""; 0]);
    format!("$ {}\n{}", arguments.join(" "), output.out)
}

#[test]
fn each_command_says_what_it_did() {
    let commands: [&[&str]; 9] = [
        &[
            "extract",
            "CLAUDE.md#API",
            "--paths",
            "src/api/**",
            "--paths",
            "*.tsx",
        ],
        &[
            "extract",
            "CLAUDE.md#데이터베이스",
            "--paths",
            "*.sql",
            "--into",
            ".claude/rules/db/tables.md",
        ],
        &[
            "extract",
            "CLAUDE.md:5-11",
            "--into",
            ".claude/rules/web.md",
        ],
        &["extract", "CLAUDE.md#notes", "--into", "src/api/CLAUDE.md"],
        &[
            "extract",
            "CLAUDE.md:13",
            "--skill",
            "release",
            "--description",
            "Use when: we ship #1.",
        ],
        &["scope", ".claude/rules/sql.md", "*.sql"],
        &["scope", ".claude/rules/web.md", "src/api/**"],
        &["mv", "docs/", "my docs/en/"],
        &["mv", "docs/notes.md", "src"],
    ];
    expect![[r#"
        $ extract CLAUDE.md#API --paths src/api/** --paths *.tsx
        Moved 'API Contracts (v2)' to `.claude/rules/api-contracts-v2.md`.
        It still loads for 3 files, and no longer for 5.
        `CLAUDE.md:3` still speaks of `API Contracts`, which is now in `.claude/rules/api-contracts-v2.md`.
        At launch: ~114 → ~86 tokens (-28)
            -28  CLAUDE.md                          loads always: it went from 19 to 15 lines
        On reading a file
            +30  .claude/rules/api-contracts-v2.md  a new file, which loads for 3 files
        $ extract CLAUDE.md#데이터베이스 --paths *.sql --into .claude/rules/db/tables.md
        Moved '데이터베이스' to `.claude/rules/db/tables.md`.
        It still loads for 1 file, and no longer for 7.
        At launch: ~114 → ~109 tokens (-5)
             -5  CLAUDE.md                   loads always: it went from 19 to 15 lines
        On reading a file
            +14  .claude/rules/db/tables.md  a new file, which loads for 1 file
        $ extract CLAUDE.md:5-11 --into .claude/rules/web.md
        Moved 'API Contracts (v2)' and '데이터베이스' to `.claude/rules/web.md`.
        It still loads for 1 file, and no longer for 7.
        At launch: ~114 → ~79 tokens (-35)
            -35  CLAUDE.md             loads always: it went from 19 to 11 lines
        On reading a file
            +45  .claude/rules/web.md  loads for 1 file: it went from 1 to 9 lines
        $ extract CLAUDE.md#notes --into src/api/CLAUDE.md
        Moved 'Notes' to `src/api/CLAUDE.md`.
        It still loads for 2 files, and no longer for 6.
        At launch: ~114 → ~101 tokens (-13)
             -9  CLAUDE.md          loads always: it went from 19 to 15 lines
             -4  docs/notes.md      loaded always, and now loads in `src/api/`: `CLAUDE.md` no longer imports it
        On reading a file
            +11  src/api/CLAUDE.md  a new file, which loads in `src/api/`
        $ extract CLAUDE.md:13 --skill release --description Use when: we ship #1.
        Moved 'Releasing' to `.claude/skills/release/SKILL.md`.
        It loaded for 8 files, and now only when Claude uses the skill.
        At launch: ~114 → ~106 tokens (-8)
            -20  CLAUDE.md                        loads always: it went from 19 to 15 lines
            +12  .claude/skills/release/SKILL.md  a new skill, which is offered at launch
        $ scope .claude/rules/sql.md *.sql
        Set the `paths` of `.claude/rules/sql.md`.
        It still loads for 1 file, and no longer for 7.
        At launch: ~114 → ~110 tokens (-4)
             -4  .claude/rules/sql.md  loaded always, and now loads for 1 file: its `paths` are `*.sql`
        $ scope .claude/rules/web.md src/api/**
        Set the `paths` of `.claude/rules/web.md`.
        It still loads for 0 files, and no longer for 1. It is new for 2 files.
        At launch: ~114 tokens, as before
        On reading a file
                 .claude/rules/web.md  matched 1 file, and now 2: its `paths` have `src/api/**` in place of `src/web/**`
        $ mv docs/ my docs/en/
        Moved `docs` to `my docs/en`.
        Rewrote `CLAUDE.md`.
        At launch: ~114 → ~120 tokens (+6)
             +6  CLAUDE.md            loads always: its text changed
                 my docs/en/notes.md  moved from `docs/notes.md`, and loads always
        $ mv docs/notes.md src
        Moved `docs/notes.md` to `src/notes.md`.
        Rewrote `CLAUDE.md`.
        At launch: ~114 tokens, as before
                 CLAUDE.md      loads always: its text changed
                 src/notes.md   moved from `docs/notes.md`, and loads always
    "#]].assert_eq(&commands.map(told).concat());
}

#[test]
fn a_refusal_gives_its_reason_and_changes_nothing() {
    let shop = shop();
    let before = state(&shop);
    let commands = [
        "extract CLAUDE.md:5 --paths src/apy/**",
        "extract CLAUDE.md:1 --paths src/**",
        "extract CLAUDE.md:0 --paths src/**",
        "extract CLAUDE.md:7-9 --paths src/**",
        "extract CLAUDE.md#Notes --paths src/**",
        "extract CLAUDE.md#Nope --paths src/**",
        "extract CLAUDE.md:5 --into .claude/rules/new.md",
        "extract CLAUDE.md:5 --into src/api/users.ts",
        "extract CLAUDE.md:5 --into lib/CLAUDE.md",
        "extract CLAUDE.md:5 --into CLAUDE.md",
        "extract CLAUDE.md:5 --paths src/** --into .claude/rules/web.md",
        "extract CLAUDE.md:5 --skill ../x --description Use.",
        "extract src/api/users.ts:1 --paths src/**",
        "scope CLAUDE.md src/**",
        "mv docs/notes.md CLAUDE.md",
        "mv docs src",
        "mv docs docs/en",
        "mv docs .git/docs",
        "mv .claude/rules/sql.md sql.md",
    ];
    let refusal = |command: &str| {
        let output = shop.run(&Vec::from_iter(command.split(' ')));
        assert_eq!((output.status, output.out.as_str()), (2, ""), "{command}");
        output.err
    };
    expect![[r#"
        error: `src/apy/**` matches no file.
        error: This section is all of `CLAUDE.md`. Choose the sections in it.
        error: `CLAUDE.md` has no line 0.
        error: Only whole sections move, and these lines are a part of 5-11. Put a heading above the part that is to go.
        error: This section has an import, and what a rule imports loads always. Move it to a folder's `CLAUDE.md`, or name the file without the `@` first.
        error: `CLAUDE.md` has no heading `Nope`.
        error: `.claude/rules/new.md` is not there. For a new rule of that name, add `--paths`.
        error: `src/api/users.ts` does not load as instructions.
        error: There is no folder `lib`.
        error: This section is in `CLAUDE.md` already.
        error: `.claude/rules/web.md` is there already. Leave out `--paths` to add to it.
        error: `../x` cannot be its name: use letters, digits, `-` and `_`.
        error: `src/api/users.ts` is not an instruction file, and none imports it.
        error: `paths` do not count in `CLAUDE.md`: it is neither a rule that loads nor a skill. `extract` moves its sections to rules.
        error: `CLAUDE.md` is already taken.
        error: `src` is already taken.
        error: `docs` cannot move into itself.
        error: `.git/docs` is not a file or a folder of this project.
        error: `sql.md` would no longer load.
    "#]].assert_eq(&commands.map(refusal).concat());
    assert_eq!(state(&shop), before);
}

#[cfg(unix)]
#[test]
fn a_write_that_fails_takes_the_others_back() {
    let shop = shop();
    std::fs::hard_link(shop.path("CLAUDE.md"), shop.path("../other")).unwrap();
    let before = state(&shop);
    for destination in ["--into=.claude/rules/web.md", "--paths=src/**"] {
        let output = shop.run(&["extract", "CLAUDE.md:5", destination]);
        assert!(
            output.status == 2 && output.err.contains("nothing was changed"),
            "{}",
            output.err
        );
        assert_eq!(state(&shop), before);
    }
}

#[test]
fn a_report_leads_to_its_fixes_and_shows_one_cause_once() {
    let scoped = "---\nglobs: *.ts\nalwaysApply: false\n---\nNo `any`.\n";
    let long: String = (0..300).map(|number| format!("Rule {number}.\n")).collect();
    let shop = Scratch::new(&[
        ("CLAUDE.md", "@Guide.md\n"),
        ("guide.md", "Go.\n"),
        (".claude/rules/a.mdc", scoped),
        (".claude/rules/b.mdc", &long),
        (".claude/rules/c.mdc", "---\nglobs: db/**\n---\nNo stars.\n"),
        ("web/AGENTS.md", "Hooks.\n"),
        ("web/a.ts", ""),
    ]);
    let diagnostics = shop.json(&["check"])["diagnostics"].clone();
    let fix = |it: &Value| format!("{} {} {}\n", it["path"], it["fix"], it["fix_refused"]);
    let mut fixes: Vec<String> = items(&diagnostics).iter().map(fix).collect();
    if shop.takes_for_same("a", "A") {
        return;
    }
    fixes.push(shop.run(&["check"]).out);
    expect![[r#"
        ".claude/rules/a.mdc" "unsafe" null
        ".claude/rules/b.mdc" "unsafe" null
        ".claude/rules/c.mdc" null "No fix is offered: once mended, `.claude/rules/c.md` would get `unmatched-rule`: No file matches, so this never loads: `db/` does not exist. Mend the patterns, or remove the rule."
        "CLAUDE.md" "safe" null
        "web/AGENTS.md" "unsafe" null
        warning[unloaded-file]: Claude Code does not read `a.mdc`: a rule must end in `.md`. Rename to `a.md`, with `paths`.
         --> .claude/rules/a.mdc:1:1
          |
        1 | ---
          | ^^^
          |
          = note: 2 more places with this cause, a name in `.claude/rules/` that does not end in `.md`:
                  .claude/rules/b.mdc:1
                  .claude/rules/c.mdc:1

        error[unresolved-import]: `Guide.md` differs from `guide.md` in letter case, so nothing loads. Write `@guide.md`.
         --> CLAUDE.md:1:1
          |
        1 | @Guide.md
          | ^^^^^^^^^

        warning[shadowed-agents-md]: `web/AGENTS.md` does not load: since there is a `CLAUDE.md`, Claude Code reads no `AGENTS.md` by itself. Put a `CLAUDE.md` with `@AGENTS.md` beside it.
         --> web/AGENTS.md:1:1
          |
        1 | Hooks.
          | ^^^^^^

        Checked 5 files: 1 error and 2 warnings. `--fix` mends 1, and `--unsafe-fixes` has a guess for 2 more.
    "#]].assert_eq(&fixes.concat());
    shop.run(&["check", "--fix", "--unsafe-fixes"]);
    assert_eq!(
        shop.check(),
        [
            ".claude/rules/b.md:201 file-too-long",
            ".claude/rules/c.mdc:1 unloaded-file"
        ]
    );
    assert_eq!(
        items(&shop.json(&["context", "web/a.ts"])["on_read"]).len(),
        3
    );
}

fn editor(shop: &Scratch) -> Client {
    let root = tower_lsp::lsp_types::Url::from_file_path(&shop.root).unwrap();
    let options = json!({ "commands": ["claudeMdLsp.choosePaths"] });
    Client::start_with(
        shop,
        json!({ "capabilities": {}, "rootUri": root, "initializationOptions": options }),
    )
}

fn titles(actions: &Value) -> String {
    items(actions)
        .iter()
        .map(|it| format!("{}\n", text(&it["title"])))
        .collect()
}

#[test]
fn the_editor_offers_a_prompt_existing_rules_and_a_law() {
    let shop = shop();
    shop.write(".claude-md-lsp.toml", "max-lines = 18\n");
    let mut editor = editor(&shop);
    let places = [
        ("CLAUDE.md", 4, 0),
        ("CLAUDE.md", 14, 26),
        ("CLAUDE.md", 18, 0),
        (".claude/rules/sql.md", 0, 0),
    ];
    let menus =
        places.map(|(file, line, column)| titles(&editor.ask("codeAction", file, line, column)));
    expect![[r#"
        Move 'API Contracts (v2)' to a rule for files that I choose…
        Move 'API Contracts (v2)' to `.claude/rules/api-contracts-v2.md`, which always loads (saves no tokens at launch)
        Move 'API Contracts (v2)' to a skill, `/api-contracts-v2` (loads on use; saves no tokens at launch)
        Move 'API Contracts (v2)' to the end of `.claude/rules/web.md` (1 of 9 files; ~29 fewer tokens at launch)

        Deny `Bash(git push --force *)` in `.claude/settings.json`

        Allow `file-too-long` in this file
        Move 'API Contracts (v2)' to a rule for files that I choose…
        Move 'API Contracts (v2)' to a skill, `/api-contracts-v2` (loads on use; saves no tokens at launch)
        Move 'Releasing' to a rule for files that I choose…
        Move 'Releasing' to a skill, `/releasing` (loads on use; saves no tokens at launch)
        Move '데이터베이스' to a rule for files that I choose…
        Move '데이터베이스' to a skill, `/데이터베이스` (loads on use; saves no tokens at launch)

        Give this rule a scope…
    "#]].assert_eq(&menus.join("\n"));
}

#[test]
fn a_prompt_counts_what_is_typed_and_gives_the_edit() {
    let shop = shop();
    let mut editor = editor(&shop);
    editor.open("CLAUDE.md", GUIDE);
    let question =
        editor.ask("codeAction", "CLAUDE.md", 4, 0)[0]["command"]["arguments"][0].clone();
    let ask = |editor: &mut Client, name: &str, typed: &str| {
        let params =
            json!({ "command": format!("claude-md-lsp.{name}"), "arguments": [question, typed] });
        editor.request("workspace/executeCommand", params)["result"].take()
    };
    let previews = ["src/a", "src/api/**, *.tsx"]
        .map(|it| format!("{}\n", ask(&mut editor, "previewPaths", it)));
    expect![[r#"
        {"refusal":"`src/a` matches no file."}
        {"message":"3 of 8 files; ~29 fewer tokens at launch"}
    "#]]
    .assert_eq(&previews.concat());
    let answer = ask(&mut editor, "editForPaths", "src/api/**");
    let created = &answer["edit"]["documentChanges"][1]["edits"][0]["newText"];
    assert!(text(created).starts_with("---\npaths:\n  - \"src/api/**\"\n---\n\n## API Contracts"));
    assert!(text(&answer["notes"][0]).starts_with("`CLAUDE.md:3` still speaks of `API Contracts`"));
    editor.change("CLAUDE.md", json!({ "text": format!("Hello.\n{GUIDE}") }));
    assert!(text(&ask(&mut editor, "editForPaths", "src/**")["refusal"]).contains("has changed"));
}

#[test]
fn each_command_in_the_plugins_skill_runs() {
    let skill = include_str!("../../editors/claude-code/skills/tune/SKILL.md");
    let shop = shop();
    let steps = "Run the tests, and then tag the commit.\n".repeat(3);
    shop.write(
        "CLAUDE.md",
        format!("# Shop\n\n## API\n\nValidate.\n\n## Errors\n\nLog.\n\n## Releasing\n\n{steps}"),
    );
    shop.write("a.proto", "");
    shop.write("docs/old.md", "Old.\n");
    git(&shop, &["add", "-A"]);
    git(
        &shop,
        &[
            "-c",
            "user.name=a",
            "-c",
            "user.email=a@example.com",
            "commit",
            "-qm",
            "first",
        ],
    );
    shop.write(
        "CLAUDE.md",
        shop.read("CLAUDE.md") + "\n## Hotfixes\n\nBranch from the tag.\n",
    );
    let spans = skill.split('`').skip(1).step_by(2);
    let commands: Vec<&str> = spans
        .filter_map(|it| it.strip_prefix("claude-md-lsp "))
        .collect();
    assert_eq!(commands.len(), skill.matches("`claude-md-lsp ").count());
    for command in commands {
        let pieces = command.split('\'').enumerate();
        let words = pieces.flat_map(|(at, it)| {
            if at % 2 == 1 {
                vec![it]
            } else {
                it.split_whitespace().collect()
            }
        });
        let output = shop.run(&Vec::from_iter(words));
        assert_eq!(output.status, 0, "{command}: {}{}", output.out, output.err);
    }
}
