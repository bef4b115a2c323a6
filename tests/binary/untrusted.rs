//! A repository is not trusted.

use crate::scratch::Scratch;

#[test]
#[cfg(unix)]
fn no_outside_or_secret_text_is_shown() {
    const HIDDEN: &str = "# HIDDEN\n@HIDDEN.md [HIDDEN](HIDDEN.md)\n";
    let imports = [
        "~/.ssh/id_rsa",
        "../outside.md",
        "link.md",
        ".env",
        "alias.md",
        ".git/config",
    ];
    let scratch = Scratch::new(
        &[
            "../home/.ssh/id_rsa",
            "../outside.md",
            ".env",
            ".git/config",
            "../home/notes/MEMORY.md",
        ]
        .map(|name| (name, HIDDEN)),
    );
    scratch.write("CLAUDE.md", imports.map(|it| format!("@{it}\n")).concat());
    scratch.write("../rule.md", "---\npaths: [HIDDEN, ./HIDDEN]\n---\nText.\n");
    scratch.write(
        ".claude/settings.json",
        r#"{ "autoMemoryDirectory": "~/notes" }"#,
    );
    let links = [
        ("link.md", "../outside.md"),
        ("alias.md", ".env"),
        ("a/CLAUDE.md", "../../outside.md"),
        ("b/.claude/settings.json", "../../.env"),
    ];
    links
        .into_iter()
        .chain([
            (".claude/rules/a.md", "../../../rule.md"),
            ("CLAUDE.local.md", "../outside.md"),
        ])
        .for_each(|(name, to)| scratch.link(name, to));

    scratch.write(
        "../skill/SKILL.md",
        "---\nname: HIDDEN\ndescription: HIDDEN\ntools: HIDDEN\n---\n",
    );
    scratch.link(".claude/skills/a", "../../../skill");
    scratch.link(".claude/agents/a.md", "../../../skill/SKILL.md");
    scratch.link(".claude/commands/b.md", "../../.env");

    let mut said = scratch.run(&["context", "--format", "json"]).out;
    for format in ["text", "json", "github", "sarif"] {
        said += &scratch
            .run(&["check", "--user", "--hints", "--format", format])
            .out;
    }
    said += &scratch
        .run(&["context", "a/CLAUDE.md", "--approve-external"])
        .out;
    let mut client = crate::client::Client::start(&scratch);
    (0..imports.len() as u32).for_each(|line| said += &client.hover("CLAUDE.md", line, 2));
    for (name, method) in ["a/CLAUDE.md", "alias.md"]
        .into_iter()
        .flat_map(|name| ["hover", "documentSymbol"].map(|method| (name, method)))
    {
        said += &client.ask(method, name, 0, 0).to_string();
    }
    scratch.link(".claude-md-lsp.toml", "../outside.md");
    said += &scratch.run(&["check"]).err;
    assert!(
        said.contains("secret-import")
            && said.contains("link out of the project")
            && !said.contains("HIDDEN"),
        "{said}"
    );
}

#[test]
#[cfg(unix)]
fn names_and_text_inject_nothing() {
    let folder = "x\n::error::a\u{1b}[2J##[group]";
    let scratch = Scratch::new(&[
        (
            &format!("{folder}/CLAUDE.md"),
            "\u{1b}]0;title\u{7} @a\u{1b}[31m%0A.md ##[error]b \u{202e}\n",
        ),
        (&format!("{folder}/::a"), ""),
    ]);
    let rule = format!("{folder}/CLAUDE.md");
    let runs: [&[&str]; 6] = [
        &["check"],
        &["check", "--format", "json"],
        &["check", "--format", "sarif"],
        &["context", "--summary"],
        &["context", &format!("{folder}/::a")],
        &["matches", &rule],
    ];
    for output in runs.map(|arguments| scratch.run(arguments).out) {
        assert!(
            output.contains("error")
                && !output.contains(['\u{1b}', '\u{7}', '\u{202e}'])
                && !output.contains("##["),
            "{output}"
        );
        assert!(
            !output
                .lines()
                .any(|line| line.trim_start().starts_with("::")),
            "{output}"
        );
    }
    let github = scratch.run(&["check", "--format", "github"]).out;
    assert!(
        github.lines().count() == 1
            && github.starts_with("::error file=x%0A%3A%3Aerror")
            && github.contains("%250A"),
        "{github}"
    );
}

#[test]
fn hooks_are_read_and_never_run() {
    let scratch = Scratch::new(&[
        (
            ".claude/settings.json",
            r#"{ "hooks": { "Stop": [{ "hooks": [{ "type": "command", "command": "sh ./a.sh" }] }] } }"#,
        ),
        ("a.sh", ": > ran"),
    ]);
    assert_eq!(
        scratch.check(),
        [".claude/settings.json:1 relative-hook-path"]
    );
    assert!(scratch.run(&["check", "--fix"]).status == 0 && !scratch.path("ran").exists());
}
