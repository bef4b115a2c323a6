//! What git's index knows, on repositories that git itself has made.

use crate::client::Client;
use crate::scratch::{Scratch, isolated};

const RULE: &str = "---\npaths: \"**/*.proto\"\n---\nKeep it small.\n";
const IN_BUILD: &str = "build/CLAUDE.md:1 unresolved-import";

fn git(scratch: &Scratch, command: &str) {
    let mut git = isolated("git");
    git.current_dir(&scratch.root);
    git.args(["-c", "user.name=Test", "-c", "user.email=test@example.com"])
        .args(command.split(' '));
    let output = git.output().unwrap();
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
}

fn committed(init: &str, files: &[(&str, &str)]) -> Scratch {
    let scratch = Scratch::bare("my repo [é]");
    files
        .iter()
        .for_each(|(name, text)| scratch.write(name, text));
    [init, "add --force .", "commit --message=Start"]
        .iter()
        .for_each(|command| git(&scratch, command));
    scratch
}

fn with_ignored_build(init: &str) -> Scratch {
    let files = [
        (".gitignore", "build/\n"),
        (".claude/rules/a.md", RULE),
        ("build/주문/a b.proto", ""),
        ("build/CLAUDE.md", "@gone.md\n"),
    ];
    committed(init, &files)
}

#[test]
fn a_tracked_file_is_not_ignored() {
    for init in ["init", "init --object-format=sha256"] {
        let scratch = with_ignored_build(init);
        scratch.write("build/output.proto", "");
        scratch.write("build/주문/CLAUDE.md", "@gone.md\n");
        assert_eq!(scratch.check(), [IN_BUILD]);
        assert_eq!(
            scratch.json(&["matches", ".claude/rules/a.md"])["files"],
            serde_json::json!(["build/주문/a b.proto"])
        );
    }
}

#[test]
fn a_large_index_is_read_in_every_format() {
    let scratch = with_ignored_build("init");
    // Long names that differ from their start make the index large in every version.
    (0..4500).for_each(|number| {
        scratch.write(&format!("api/{number}{}", "n".repeat(200 + number % 8)), "")
    });
    git(&scratch, "add api");
    for format in [
        "--index-version=2",
        "--skip-worktree .gitignore",
        "--index-version=4",
    ] {
        git(&scratch, &format!("update-index {format}"));
        assert!(scratch.path(".git/index").metadata().unwrap().len() > 1 << 20);
        assert_eq!(scratch.check(), [IN_BUILD], "{format}");
    }
    git(&scratch, "update-index --split-index");
    assert_eq!(scratch.check(), [IN_BUILD]);
}

#[test]
fn a_damaged_index_fails_nothing() {
    let scratch = with_ignored_build("init");
    let whole = std::fs::read(scratch.path(".git/index")).unwrap();
    let endless = [
        b"DIRC\0\0\0\x02\xff\xff\xff\xff".as_slice(),
        &vec![7; 2 << 20],
    ]
    .concat();
    for damaged in [&[][..], &whole[..11], &whole[..whole.len() / 2], &endless] {
        scratch.write(".git/index", damaged);
        let output = scratch.run(&["check"]);
        assert_eq!((output.status, output.err.as_str()), (0, ""));
    }
}

#[test]
fn a_sparse_checkout_misses_only_what_the_commit_lacks() {
    for index in ["--no-sparse-index", "--sparse-index"] {
        let root = "@docs/gone.md\n@docs/deep/style.md\n\nSee [this](docs/deep/a.proto) and [that](docs/deep).\n";
        let left_out = [("docs/deep/style.md", "Tabs.\n"), ("docs/deep/a.proto", "")];
        let scratch = committed(
            "init",
            &[
                [("CLAUDE.md", root), (".claude/rules/a.md", RULE)],
                left_out,
            ]
            .concat(),
        );
        git(&scratch, &format!("sparse-checkout set {index} .claude"));
        assert!(!scratch.path("docs").exists());
        assert_eq!(
            scratch.check(),
            ["CLAUDE.md:1 unresolved-import"],
            "{index}"
        );
    }
}

#[test]
fn a_tracked_personal_file_gets_no_ignore_line() {
    for rules in ["", "CLAUDE.local.md\n"] {
        let scratch = committed(
            "init",
            &[
                ("CLAUDE.local.md", "My port is 5433.\n"),
                (".gitignore", rules),
            ],
        );
        assert!(
            scratch
                .run(&["check", "--fix"])
                .out
                .contains("git rm --cached")
        );
        assert_eq!(scratch.read(".gitignore"), rules);
    }
}

#[test]
fn the_global_ignore_file_keeps_a_personal_file_out_of_git_except_in_ci() {
    let mut scratch = Scratch::new(&[
        ("CLAUDE.local.md", "Mine.\n"),
        ("../home/.config/git/ignore", "*.local.md\n"),
    ]);
    assert!(scratch.check().is_empty());
    scratch.variables.push(("CI".into(), "true".into()));
    assert_eq!(scratch.check(), ["CLAUDE.local.md:1 unignored-local-file"]);
}

#[test]
fn the_server_follows_the_index() {
    let scratch = committed(
        "init",
        &[
            (".gitignore", "build/\n"),
            ("build/CLAUDE.md", "@gone.md\n"),
        ],
    );
    let mut client = Client::start(&scratch);
    client.expect(&[IN_BUILD]);
    git(&scratch, "rm --cached build/CLAUDE.md");
    client.expect(&[]);
    git(&scratch, "add --force build");
    client.expect(&[IN_BUILD]);
}
