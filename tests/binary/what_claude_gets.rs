//! `context --text`, `--why` and its other answers, and the files that `check` says it has not looked at.

use expect_test::expect;

use crate::scratch::{Scratch, items, slashed, text};

const SKILL: &str = "---\ndescription: Ships.\n---\nShip.\n";

fn shop() -> Scratch {
    Scratch::new(&[
        (
            "CLAUDE.md",
            "First.\r\n\r\n<!-- Unread. -->\r\n@more.md @.env\r\n",
        ),
        ("more.md", "\t둘째 \u{1b}[31m\n"),
        (".env", "WORD=quokka\n"),
        (".claude/rules/api.md", "---\npaths: api/**\n---\nThird.\n"),
        (".claude/rules/lost.mdc", "Lost.\n"),
        (".claude/skills/ship/SKILL.md", SKILL),
        ("api/a.ts", ""),
        ("web/CLAUDE.md", "Web.\n"),
        ("README.md", "Read me.\n"),
    ])
}

#[test]
fn the_text_in_order_and_without_secrets() {
    expect![[r#"
        ==> CLAUDE.md (launch) <==
        First.

        @more.md @.env

        ==> more.md (launch) <==
        둘째 ␛[31m

        ==> .env (launch) <==
        (not shown: the file is a secret, or linked from outside the project)

        ==> The listing, without what is built in (launch) <==
        - ship: Ships.

        ==> .claude/rules/api.md (on read) <==
        Third.
    "#]]
    .assert_eq(
        &shop()
            .run(&["context", "api/a.ts", "--text"])
            .out
            .replace('\t', "→"),
    );
    assert!(shop().json(&["context"])["launch"][0]["text"].is_null());
}

#[cfg(unix)]
#[test]
fn the_text_of_a_file_that_is_linked_from_outside_is_withheld() {
    let scratch = Scratch::new(&[("../home/diary.md", "Quokka.\n")]);
    scratch.link("CLAUDE.md", "../home/diary.md");
    let shown = scratch.run(&["context", "--text"]).out;
    assert!(
        shown.contains("not shown") && !shown.contains("Quokka"),
        "{shown}"
    );
}

#[test]
fn why_for_each_kind_of_file() {
    let scratch = shop();
    let subjects = [
        "CLAUDE.md",
        "more.md",
        ".claude/rules/api.md",
        ".claude/rules/lost.mdc",
        ".claude/skills/ship/SKILL.md",
        "web/CLAUDE.md",
        "README.md",
    ];
    let answer = |subject| {
        format!(
            "{subject}: {}",
            scratch.run(&["context", "api/a.ts", "--why", subject]).out
        )
    };
    expect![[r#"
        CLAUDE.md: Yes. It loads at launch, whatever Claude reads.
        more.md: Yes. It loads with `CLAUDE.md`, which imports it.
        .claude/rules/api.md: Yes. It loads when Claude reads this file, which `api/**` matches.
        .claude/rules/lost.mdc: No. Claude Code does not read `lost.mdc`: a rule must end in `.md`.
        .claude/skills/ship/SKILL.md: Yes. Claude is told its description, and gets its text on use.
        web/CLAUDE.md: No. It serves only files in `web/`, below the folder that Claude Code starts in.
        README.md: No. Claude Code does not look for this file, and nothing that loads imports it.
    "#]].assert_eq(&subjects.map(answer).concat());
    let other = scratch.json(&["context", "web/CLAUDE.md", "--why", ".claude/rules/api.md"]);
    assert_eq!(
        (other["loads"].as_bool(), text(&other["reason"])),
        (Some(false), "no-match")
    );
    assert_eq!(scratch.run(&["context", "--why", "gone.md"]).status, 2);
}

#[test]
fn many_skills_share_a_row() {
    let scratch = shop();
    (0..9).for_each(|number| scratch.write(&format!(".claude/skills/s{number}/SKILL.md"), SKILL));
    let folded = scratch.run(&["context", "api/a.ts"]).out;
    assert!(
        folded.starts_with("On reading") && folded.contains("10 skills") && !folded.contains("/s0"),
        "{folded}"
    );
    assert!(scratch.run(&["context", "--all"]).out.contains("/s0"));
}

#[test]
fn reasons_for_a_sibling_and_for_other_tools() {
    let mut scratch = shop();
    scratch.write(".cursor/rules/api.mdc", "Claude has one of this name.\n");
    scratch.write(".cursor/rules/db.mdc", "Small queries.\n");
    scratch.write(".github/copilot-instructions.md", "Tabs.\n");
    scratch.root.push("web");
    let answer = scratch.json(&["context", "../api/a.ts"]);
    let rows = items(&answer["not_loaded"])
        .iter()
        .filter(|it| ["outside", "other-tool"].contains(&text(&it["reason"])));
    expect![[r#"
        Reading a file outside the working directory loads nothing. `--add-dir` changes that.
        Only Cursor or Copilot reads the 2 rules in `.cursor/rules` and `.github/copilot-instructions.md`.
    "#]].assert_eq(
        &rows
            .map(|it| format!("{}\n", text(&it["message"])))
            .collect::<String>(),
    );
}

#[test]
fn a_named_file_is_checked_or_the_reason_is_given() {
    let scratch = shop();
    scratch.write(".gitignore", "scratch/\n");
    scratch.write("scratch/CLAUDE.md", "@../more.md\n");
    scratch.write(".claude-md-lsp.toml", "exclude = [\"web/\"]\n");
    let output = scratch.run(&["check", "README.md", "web/CLAUDE.md", "scratch/CLAUDE.md"]);
    expect![[r#"
        Checked 1 file: no problems.
        note: `README.md` was not checked: Claude Code does not load it, and no instruction file imports it
        note: `web/CLAUDE.md` was not checked: `exclude` in the configuration matches it
    "#]].assert_eq(&(output.out + &output.err));
}

#[test]
fn the_users_own_hooks_and_rules() {
    let mut scratch = Scratch::new(&[("CLAUDE.md", "Tabs.\n")]);
    let hooks = r#"{ "hooks": { "Stop": [{ "hooks": [{ "type": "command", "command": "bash \"$HOME/gone.sh\"" }] }] } }"#;
    for file in [
        "../home/.claude/settings.json",
        "../home/.claude.json",
        ".claude/settings.json",
    ] {
        scratch.write(file, hooks);
    }
    scratch.write(
        "../home/.claude/rules/py.md",
        "---\npaths:\n  - **/*.py\n---\nSort.\n",
    );
    let codes = |scratch: &Scratch, arguments: &[&str]| {
        Vec::from_iter(
            items(&scratch.json(arguments)["diagnostics"])
                .iter()
                .map(|it| text(&it["code"]).to_owned()),
        )
    };
    assert_eq!(codes(&scratch, &["check"]), [""; 0]);
    let mut found = codes(&scratch, &["check", "--user"]);
    found.sort();
    assert_eq!(
        found,
        [
            "invalid-frontmatter",
            "missing-hook-script",
            "unloaded-file"
        ]
    );
    scratch.root = scratch.path("../home/.claude");
    let rule = slashed(&scratch.root.join("rules/py.md"));
    assert_eq!(codes(&scratch, &["check", &rule]), ["invalid-frontmatter"]);
}

#[cfg(unix)]
#[test]
fn linked_rules_that_never_load() {
    let scratch = Scratch::new(&[
        ("../org/ts.md", "---\npaths: \"*.ts\"\n---\nTypes.\n"),
        ("a.ts", ""),
    ]);
    scratch.link(".claude/rules/org", "../../../org");
    scratch.link(".claude/rules/team", "../../gone");
    let answer = scratch.json(&["context", "a.ts", "--approve-external"]);
    assert_eq!(answer["not_loaded"][0]["reason"], "external");
    assert_eq!(
        answer["not_loaded"],
        scratch.json(&["context", "a.ts"])["not_loaded"]
    );
    assert!(
        scratch
            .check()
            .iter()
            .any(|it| it.contains(".claude/rules/team")),
        "{:?}",
        scratch.check()
    );
}
