//! What `--fix` promises about people's files.

use std::fs;
#[cfg(unix)]
use std::os::unix::fs::PermissionsExt;
use std::process::Stdio;

use crate::scratch::{Random, Scratch, finish, isolated, items, text};

/// Lines with a fault, each with its mended form, and lines that must stay as they are.
const LINES: [(&str, &str); 11] = [
    ("See @docs/a.md now", "See @../docs/a.md now"),
    ("- 한글 @../docs/b", "- 한글 @../docs/b.md"),
    ("@../c.json, please", "@../c.json , please"),
    ("Follow (@../d.md).", "Follow ( @../d.md )."),
    ("@import ../e.md", "@../e.md"),
    ("@../my notes/f.md", "@../my\\ notes/f.md"),
    ("@../gone.md", "@../gone.md"),
    ("`@docs/a.md` is quoted\t ", "`@docs/a.md` is quoted\t "),
    (
        "Ask @team, or me@example.com 😀",
        "Ask @team, or me@example.com 😀",
    ),
    ("<!-- @docs/a.md -->", "<!-- @docs/a.md -->"),
    ("# A heading", "# A heading"),
];

#[test]
fn only_the_faults_change_and_only_once() {
    for seed in 0..40 {
        let random = &mut Random(seed);
        let scratch = Scratch::new(
            &[
                "docs/a.md",
                "docs/b.md",
                "c.json",
                "d.md",
                "e.md",
                "my notes/f.md",
            ]
            .map(|name| (name, "Text.\n")),
        );
        let mut lines = LINES.to_vec();
        lines.retain(|_| random.below(3) > 0);
        lines.sort_by_cached_key(|_| random.below(100));
        let mark = random.pick(&["", "\u{feff}"]);
        let gap = random.pick(&["\n\n", "\r\n\r\n"]);
        let end = random.below(2);
        let file = |lines: Vec<&str>| {
            format!(
                "{mark}Start.{gap}{}{}",
                lines.join(gap),
                &gap[..end * gap.len() / 2]
            )
        };
        let is_linked = random.below(2) == 0 && cfg!(unix);
        let real = if is_linked {
            ".claude/real.md"
        } else {
            ".claude/CLAUDE.md"
        };
        scratch.write(real, file(lines.iter().map(|it| it.0).collect()));
        #[cfg(unix)]
        {
            is_linked.then(|| scratch.link(".claude/CLAUDE.md", "real.md"));
            let mode = random.pick(&[0o600, 0o644, 0o755]);
            fs::set_permissions(scratch.path(real), fs::Permissions::from_mode(mode)).unwrap();
        }
        let permissions = fs::metadata(scratch.path(real)).unwrap().permissions();

        let remaining = scratch.json(&["check", "--fix"]);
        assert_eq!(
            scratch.read(real),
            file(lines.iter().map(|it| it.1).collect()),
            "seed {seed}"
        );
        assert!(
            items(&remaining["diagnostics"])
                .iter()
                .all(|it| text(&it["message"]).contains("gone.md")),
            "{remaining}"
        );
        assert_eq!(
            fs::metadata(scratch.path(real)).unwrap().permissions(),
            permissions
        );
        assert_eq!(
            (
                scratch.path(".claude/CLAUDE.md").is_symlink(),
                fs::read_dir(scratch.path(".claude")).unwrap().count()
            ),
            (is_linked, 1 + usize::from(is_linked))
        );
        assert_eq!(scratch.run(&["check", "--diff"]).out, "", "seed {seed}");
    }
}

#[test]
#[cfg(unix)]
fn never_a_file_outside_the_project_or_not_in_utf8() {
    let scratch = Scratch::new(&[
        ("x/a.md", "Text.\n"),
        ("../outside/x/b.md", "Text.\n"),
        ("../outside/CLAUDE.md", "@x/b\n"),
        ("CLAUDE.local.md", "Mine.\n"),
    ]);
    scratch.write("CLAUDE.md", b"caf\xe9 @x/a\n");
    scratch.write("../home/.claude/CLAUDE.md", "@x/c\n");
    scratch.write("../home/.claude/x/c.md", "Text.\n");
    scratch.write("../outside/ignore", "");
    scratch.link("api/CLAUDE.md", "../../outside/CLAUDE.md");
    scratch.link(".gitignore", "../outside/ignore");
    assert_eq!(scratch.run(&["check", "--fix", "--user"]).status, 1);
    assert_eq!(
        fs::read(scratch.path("CLAUDE.md")).unwrap(),
        b"caf\xe9 @x/a\n"
    );
    assert_eq!(
        [
            "../outside/CLAUDE.md",
            "../home/.claude/CLAUDE.md",
            "../outside/ignore"
        ]
        .map(|it| scratch.read(it)),
        ["@x/b\n", "@x/c\n", ""]
    );
}

#[test]
fn renames_and_new_files_reach_the_disk() {
    let scratch = Scratch::new(&[
        (".claude/rules/a.mdc", "Text.\n"),
        (".claude/settings.local.json", "{}"),
    ]);
    expect_test::expect![[r#"
        diff --git a/.claude/rules/a.mdc b/.claude/rules/a.md
        rename from .claude/rules/a.mdc
        rename to .claude/rules/a.md
        diff --git a/.gitignore b/.gitignore
        new file mode 100644
        --- /dev/null
        +++ b/.gitignore
        @@ -0,0 +1 @@
        +**/.claude/settings.local.json
    "#]]
    .assert_eq(&scratch.run(&["check", "--diff", "--unsafe-fixes"]).out);
    expect_test::expect![[r#"
        Fixed .claude/settings.local.json: Add it to `.gitignore`
        Fixed .claude/rules/a.mdc: Rename to `a.md`

        Checked 2 files: no problems.
    "#]]
    .assert_eq(&scratch.run(&["check", "--fix", "--unsafe-fixes"]).out);
    assert_eq!(
        [
            scratch.read(".claude/rules/a.md"),
            scratch.read(".gitignore")
        ],
        ["Text.\n", "**/.claude/settings.local.json\n"]
    );
}

#[test]
fn git_applies_a_diff_that_is_made_in_a_subfolder() {
    for folder in [
        "api",
        "my 문서",
        if cfg!(windows) { "a'b" } else { "a\"b\tc" },
    ] {
        for applied_in in [folder, "."] {
            let scratch = Scratch::bare("repo");
            let git = |arguments: &[&str], input: &str| {
                let mut command = isolated("git");
                command
                    .args(arguments)
                    .current_dir(scratch.path(applied_in))
                    .stdin(Stdio::piped());
                let output = finish(command.stdout(Stdio::piped()), input);
                assert_eq!(output.status, 0, "{}\n{input}", output.err);
            };
            let file = format!("{folder}/CLAUDE.md");
            scratch.write(&file, "One.\rTwo.\r\n\r\n@x/style");
            scratch.write(&format!("{folder}/x/style.md"), "Tabs.\n");
            git(&["init", "--quiet", scratch.root.to_str().unwrap()], "");

            let diff = finish(
                scratch
                    .command()
                    .current_dir(scratch.path(folder))
                    .args(["check", "--diff"]),
                "",
            );
            git(&["apply"], &diff.out);
            assert_eq!(
                scratch.read(&file),
                "One.\rTwo.\r\n\r\n@x/style.md",
                "{}",
                diff.out
            );
        }
    }
}

#[test]
fn a_guess_is_applied_only_on_request() {
    let scratch = Scratch::new(&[
        ("CLAUDE.md", "@old/style.md\n"),
        ("new/style.md", "Tabs.\n"),
    ]);
    scratch.run(&["check", "--fix"]);
    assert_eq!(
        scratch.run(&["check", "--diff", "--unsafe-fixes"]).status,
        1
    );
    assert_eq!(scratch.read("CLAUDE.md"), "@old/style.md\n");
    assert_eq!(scratch.run(&["check", "--fix", "--unsafe-fixes"]).status, 0);
    assert_eq!(scratch.read("CLAUDE.md"), "@new/style.md\n");
}
