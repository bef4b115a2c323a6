//! Output and exit status. Programs rely on what these tests show.

use expect_test::expect;
use serde_json::json;

use crate::scratch::{Scratch, finish, items};

const RULE: &str = "---\npaths: \"src/**\"\n---\nKeep handlers small.\n";

fn shop() -> Scratch {
    Scratch::new(&[
        ("CLAUDE.md", "# Shop\n\n@docs/style.md\n"),
        ("docs/style.md", "Indent with tabs.\n"),
        (".claude/rules/api.md", RULE),
        (
            ".claude/rules/web.md",
            "---\npaths: \"*.css\"\n---\nNo floats.\n",
        ),
        (".claude/settings.json", "{}"),
        ("src/CLAUDE.md", "Export one thing.\n"),
        ("src/a.ts", ""),
    ])
}

#[test]
fn a_clean_run_says_how_many_files() {
    let output = shop().run(&["check"]);
    assert_eq!(
        (output.status, output.out.as_str()),
        (0, "Checked 6 files: 1 hint. `--hints` shows hints.\n")
    );
}

#[test]
fn a_run_in_a_subfolder_names_what_it_leaves_out() {
    let scratch = Scratch::new(&[
        ("CLAUDE.md", "@gone.md\n"),
        ("api/a.ts", ""),
        ("web/CLAUDE.md", "No floats.\n"),
    ]);
    let output = scratch.run(&["check", "api"]);
    assert_eq!(output.status, 0);
    expect![[r#"
        Checked 0 files: no problems.
        Not checked: `CLAUDE.md`, which can load from above. Run `check` at the project's root.
    "#]]
    .assert_eq(&output.out);
}

#[test]
fn each_format() {
    let scratch = Scratch::new(&[
        (".claude/CLAUDE.md", "\u{feff}한글 @docs/a.md now\r\n"),
        ("docs/a.md", "Text.\n"),
    ]);
    let output = scratch.run(&["check"]);
    assert_eq!(output.status, 1);
    expect![[r#"
        error[unresolved-import]: `docs/a.md` is looked up from `.claude/`, so nothing loads. Write `@../docs/a.md`.
         --> .claude/CLAUDE.md:1:4
          |
        1 | 한글 @docs/a.md now
          |      ^^^^^^^^^^

        Checked 1 file: 1 error. `--fix` mends 1.
    "#]]
    .assert_eq(&output.out);
    expect![[r#"
        {
          "diagnostics": [
            {
              "path": ".claude/CLAUDE.md",
              "line": 1,
              "column": 4,
              "end_line": 1,
              "end_column": 14,
              "code": "unresolved-import",
              "severity": "error",
              "message": "`docs/a.md` is looked up from `.claude/`, so nothing loads. Write `@../docs/a.md`.",
              "fix": "safe"
            }
          ],
          "files_checked": 1
        }
    "#]]
    .assert_eq(&scratch.run(&["check", "--format", "json"]).out);
    expect![[r#"
        ::error file=.claude/CLAUDE.md,line=1,endLine=1,col=4,endColumn=14,title=unresolved-import::`docs/a.md` is looked up from `.claude/`, so nothing loads. Write `@../docs/a.md`. (.claude/CLAUDE.md:1)
    "#]].assert_eq(&scratch.run(&["check", "--format", "github"]).out);
    let sarif: serde_json::Value =
        serde_json::from_str(&scratch.run(&["check", "--format", "sarif"]).out).unwrap();
    expect![[r#"[{"level":"error","locations":[{"physicalLocation":{"artifactLocation":{"uri":".claude/CLAUDE.md"},"region":{"endColumn":14,"endLine":1,"startColumn":4,"startLine":1}}}],"message":{"text":"`docs/a.md` is looked up from `.claude/`, so nothing loads. Write `@../docs/a.md`."},"ruleId":"unresolved-import","ruleIndex":0}]"#]].assert_eq(&sarif["runs"][0]["results"].to_string());
    expect![[r#"
        diff --git a/.claude/CLAUDE.md b/.claude/CLAUDE.md
        --- a/.claude/CLAUDE.md
        +++ b/.claude/CLAUDE.md
        @@ -1 +1 @@
        -한글 @docs/a.md now␍
        +한글 @../docs/a.md now␍
    "#]]
    .assert_eq(
        &scratch
            .run(&["check", "--diff"])
            .out
            .replace('\r', "␍")
            .replace('\u{feff}', ""),
    );
}

#[test]
fn paths_limit_the_report_and_levels_decide_the_status() {
    let scratch = Scratch::new(&[
        ("CLAUDE.md", "@gone.md\n"),
        ("api/CLAUDE.md", "[a](gone.md)\n"),
    ]);
    assert_eq!(
        items(&scratch.json(&["check", "api"])["diagnostics"]).len(),
        1
    );
    assert_eq!(
        [
            scratch.run(&["check", "api"]).status,
            scratch
                .run(&["check", "api", "--fail-on", "warning"])
                .status
        ],
        [0, 1]
    );
    scratch.write(
        ".claude-md-lsp.toml",
        "exclude = [\"api/\"]\n[checks]\nunresolved-import = \"info\"\n",
    );
    assert_eq!(
        (scratch.run(&["check"]).status, scratch.check()),
        (0, vec!["CLAUDE.md:1 unresolved-import".to_owned()])
    );
}

#[test]
fn a_failure_names_its_cause() {
    let scratch = shop();
    let mut said = String::new();
    let mut fail = |arguments: &[&str]| {
        let output = scratch.run(arguments);
        assert_eq!((output.status, output.out.as_str()), (2, ""));
        said += &output.err;
    };
    [
        ["check", "gone"],
        ["explain", "unresolved-imports"],
        ["matches", "src/a.ts"],
        ["context", "src/a.ts/b"],
    ]
    .iter()
    .for_each(|it| fail(it));
    for config in [
        "max-line = 3",
        "max-lines = \"3\"",
        "[checks]\nstale-path = \"loud\"",
        "[allow]\na = [\"nothing\"]",
        "run = ",
    ] {
        scratch.write(".claude-md-lsp.toml", config);
        fail(&["check"]);
    }
    let cause = |path| scratch.path(path).metadata().unwrap_err().to_string();
    expect![[r#"
        error: cannot read `gone`: NOT FOUND
        error: `unresolved-imports` is not a diagnostic code. Did you mean `unresolved-import`?
        error: `src/a.ts` is not an instruction file, and none imports it
        error: cannot read `src/a.ts/b`: NOT A FOLDER
        error: .claude-md-lsp.toml:1:1: The configuration is not usable: unknown key `max-line`, expected one of `max-lines`, `max-tokens`, `max-context-lines`, `max-context-tokens`, `max-growth-tokens`, `context-window`, `exclude`, `checks`, `allow`.
        error: .claude-md-lsp.toml:1:13: The configuration is not usable: invalid type: string "3", expected a whole number.
        error: .claude-md-lsp.toml:2:14: The configuration is not usable: unknown level `loud`, expected one of `off`, `hint`, `info`, `warning`, `error`.
        error: .claude-md-lsp.toml:2:6: `nothing` is not a diagnostic code. `claude-md-lsp explain` lists them all.
        error: .claude-md-lsp.toml:1:7: The configuration is not usable: string values must be quoted, expected literal string.
    "#]].assert_eq(&said.replace(&cause("gone"), "NOT FOUND").replace(&cause("src/a.ts/b"), "NOT A FOLDER"));
}

#[test]
fn only_user_reads_the_users_files() {
    let scratch = Scratch::new(&[
        ("../home/.claude/CLAUDE.md", "@gone.md\n"),
        ("../CLAUDE.md", "Above.\n"),
        ("AGENTS.md", "@lost.md\n"),
    ]);
    assert_eq!(scratch.check(), ["AGENTS.md:1 unresolved-import"]);
    assert_eq!(
        scratch.json(&["check", "--user"])["diagnostics"][0]["path"],
        "../home/.claude/CLAUDE.md"
    );
}

#[test]
fn context_as_a_tree_and_a_summary() {
    let mut scratch = shop();
    let shown = |scratch: &Scratch, arguments: &[&str]| {
        scratch
            .run(arguments)
            .out
            .split("\nAuto memory")
            .next()
            .unwrap()
            .to_owned()
    };
    expect![[r#"
        On reading src/a.ts: 2 files, 2 lines, ~15 tokens
          ███░░░░░░░░░      1 line     ~7 tokens  src/CLAUDE.md
          ████░░░░░░░░      1 line     ~8 tokens  .claude/rules/api.md  matches `src/**`

        At launch: 2 files, 4 lines, ~15 tokens
          ████░░░░░░░░     3 lines     ~8 tokens  CLAUDE.md
          ███░░░░░░░░░      1 line     ~7 tokens  └ docs/style.md

        Together: 4 files, 6 lines, ~30 tokens

        Not loaded
          .claude/rules/web.md  Its `paths` do not match this file: `*.css`.
    "#]]
    .assert_eq(&shown(&scratch, &["context", "src/a.ts"]));
    expect![[r#"
        What loads for any file in each folder, from the root; rules with `paths` come on top
          ████████████     5 lines    ~22 tokens   3 files  src/
          █████████░░░     4 lines    ~15 tokens   2 files  ./

        The worst case, with those rules: 4 files, 6 lines, ~30 tokens, for src/a.ts
    "#]]
    .assert_eq(&shown(&scratch, &["context", "--summary"]));
    let import = json!({ "path": scratch.path("docs/style.md"), "scope": "project", "reason": "import", "lines": 1, "tokens": 7, "imported_by": scratch.path("CLAUDE.md") });
    assert_eq!(scratch.json(&["context"])["launch"][1], import);
    scratch.root.push("src");
    expect![[r#"
        At launch: 2 files, 4 lines, ~15 tokens
          ███████░░░░░     3 lines     ~8 tokens  ../CLAUDE.md
          ██████░░░░░░      1 line     ~7 tokens  CLAUDE.md

        Not loaded
          ../docs/style.md  It is outside the working directory, and needs the user's approval.
          ../.claude/rules/api.md  It loads when Claude reads a file that matches `src/**`.
          ../.claude/rules/web.md  It loads when Claude reads a file that matches `*.css`.
          ../.claude/settings.json  Settings are read from the working directory only, not from the folders above it.
    "#]]
    .assert_eq(&shown(&scratch, &["context"]));
}

#[test]
fn matches_lists_files() {
    let scratch = shop();
    assert_eq!(
        scratch.json(&["matches", ".claude/rules/api.md"]),
        json!({ "always": false, "files": ["src/CLAUDE.md", "src/a.ts"] })
    );
    assert_eq!(
        scratch.run(&["matches", "src/CLAUDE.md"]).out,
        "src/CLAUDE.md\nsrc/a.ts\n"
    );
    assert_eq!(scratch.json(&["matches", "docs/style.md"])["always"], true);
}

#[test]
fn explain_and_completions() {
    let scratch = shop();
    assert!(
        scratch
            .run(&["explain"])
            .out
            .starts_with("unresolved-import        error ")
    );
    assert!(
        scratch
            .run(&["explain", "eager-import"])
            .out
            .contains("Good:")
    );
    assert!(
        scratch
            .run(&["completions", "bash"])
            .out
            .contains("--fail-on")
    );
}

#[test]
fn the_hook_speaks_only_of_a_faulty_instruction_file() {
    let scratch = shop();
    scratch.write(
        ".claude/rules/bad.md",
        "---\npaths:\n  - **/*.ts\n---\nText.\n",
    );
    scratch.write("README.md", "@gone.md\n");
    let hook = |input: &str| finish(scratch.command().arg("hook"), input);
    let event = |name: &str| {
        json!({ "cwd": scratch.root, "tool_name": "Write", "tool_input": { "file_path": scratch.path(name) } })
            .to_string()
    };
    let output = hook(&event(".claude/rules/bad.md"));
    assert!(
        output.status == 2
            && output
                .err
                .contains("bad.md:3:5: error[invalid-frontmatter]"),
        "{}",
        output.err
    );
    for input in ["CLAUDE.md", "README.md", "src/a.ts", "gone.md"]
        .map(event)
        .iter()
        .map(String::as_str)
        .chain(["", "{}", "{"])
    {
        let output = hook(input);
        assert_eq!(
            (output.status, output.out + &output.err),
            (0, String::new()),
            "{input}"
        );
    }
}

#[test]
fn context_ranks_sections() {
    let content = "# Shop\n\n## Style\n\nShort.\n\n## API (`api/`)\n\nKeep `api/a.ts` small.\n";
    let scratch = Scratch::new(&[("CLAUDE.md", content), ("api/a.ts", "")]);
    expect![[r#"
        At launch: 3 sections, ~25 tokens, without the listing of skills
          ████████████     3 lines    ~15 tokens  CLAUDE.md:7  API (`api/`)
                        └ Move 'API (`api/`)' to a rule for `/api/**` (1 of 2 files; ~15 fewer tokens at launch)
          ██████░░░░░░     4 lines     ~7 tokens  CLAUDE.md:3  Style
          ███░░░░░░░░░     2 lines     ~3 tokens  CLAUDE.md:1  Shop

        These moves would save ~15 tokens, if each section is only about that folder. Make one with `extract`, or on its heading in the editor.
    "#]]
    .assert_eq(&scratch.run(&["context", "--sections"]).out);
    let first = &scratch.json(&["context", "--sections"])["sections"][0];
    assert_eq!(
        (&first["path"], &first["line"]),
        (&json!("CLAUDE.md"), &json!(7))
    );
    assert_eq!(first["moves"][1]["to"], "api/CLAUDE.md");
}

#[test]
fn the_hook_speaks_of_skills_commands_and_subagents() {
    let files = [
        (
            ".claude/skills/deploy/SKILL.md",
            "Deploy.\n",
            "missing-description",
        ),
        (
            ".claude/skills/flat.md",
            "---\nname: flat\ndescription: Flat.\n---\nText.\n",
            "unloaded-file",
        ),
        (
            ".claude/commands/fix.md",
            "Fix issue $1.\n",
            "shifted-argument",
        ),
        (
            ".claude/agents/a.md",
            "---\nname: a\ndescription: A.\nskills: Deploy\n---\n",
            "unknown-reference",
        ),
    ];
    let scratch = Scratch::new(&files.map(|(name, text, _)| (name, text)));
    for (name, _, code) in files {
        let event = json!({ "cwd": scratch.root, "tool_name": "Write", "tool_input": { "file_path": name } });
        let output = finish(scratch.command().arg("hook"), &event.to_string());
        assert!(
            output.status == 2 && output.err.contains(&format!("warning[{code}]")),
            "{name}: {}",
            output.err
        );
    }
}

#[test]
fn context_counts_the_listing_of_skills() {
    let long = format!("---\ndescription: {}\n---\n", "word ".repeat(250));
    let scratch = Scratch::new(&[
        ("CLAUDE.md", "Be brief.\n"),
        (".claude/skills/deploy/SKILL.md", &long),
        (".claude/skills/lint/SKILL.md", &long),
        (
            ".claude/commands/wipe.md",
            "---\ndisable-model-invocation: true\n---\nWipe.\n",
        ),
        (
            ".claude/agents/review.md",
            "---\nname: reviewer\ndescription: Reviews a change.\n---\n",
        ),
        (
            "web/.claude/skills/lint/SKILL.md",
            "---\ndescription: Lints the site.\n---\n",
        ),
        ("web/a.ts", ""),
    ]);
    let text = scratch
        .run(&["context", "web/a.ts", "--context-window", "200k"])
        .out;
    expect![[r#"
        On reading web/a.ts: 0 files, 1 skill, 1 line, ~50 tokens
          ██░░░░░░░░░░      1 line    ~50 tokens  /web:lint  skill

        At launch: 1 file, 2 skills, 1 subagent, 4 lines, ~479 tokens
          █░░░░░░░░░░░      1 line     ~4 tokens  CLAUDE.md
          ███████████░      1 line   ~454 tokens  /deploy  skill
          █░░░░░░░░░░░      1 line     ~3 tokens  /lint  skill, name only: over the budget
          █░░░░░░░░░░░      1 line    ~18 tokens  reviewer  subagent
          The listing of skills needs 8,832 characters with the built-in ones, and its budget is 8,000.

        Together: 1 file, 3 skills, 1 subagent, 5 lines, ~529 tokens

        Not offered
          .claude/commands/wipe.md  Only the user can invoke it.
    "#]]
    .assert_eq(text.split("\nAuto memory").next().unwrap());
    let (context, summary) = (
        scratch.json(&["context"]),
        scratch.json(&["context", "--summary"]),
    );
    let root = &summary["folders"][1];
    assert_eq!(root["tokens"], context["launch"][0]["tokens"]);
    assert_eq!(root["listing_tokens"], context["listing"]["tokens"]);
    assert_eq!(root["total_tokens"], context["launch_tokens"]);
    expect![[r#"
        What loads for any file in each folder, from the root; rules with `paths` come on top
        The tokens include the listing of skills and subagents: ~925 tokens at launch
          ████████████      1 line   ~979 tokens    1 file  web/
          ████████████      1 line   ~929 tokens    1 file  ./

        The worst case, with those rules: 1 file, 1 line, ~979 tokens, for web/a.ts
    "#]]
    .assert_eq(&scratch.run(&["context", "--summary"]).out);
}
