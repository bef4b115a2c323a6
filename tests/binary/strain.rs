//! Deep paths, closed pipes, full disks and interruptions.

use crate::gate::repository;
use crate::scratch::{Scratch, finish};

#[test]
fn a_path_of_very_many_folders_stops_nothing() {
    let deep = "c/".repeat(10_000);
    let scratch = repository(&[
        (
            "CLAUDE.md",
            &format!("See [the map]({deep}map.md) and @{}map.md\n", &deep[..4000]),
        ),
        (
            ".claude/rules/a.md",
            &format!("---\npaths: \"{deep}*.ts\"\n---\nA.\n"),
        ),
        (
            ".claude/settings.json",
            &format!(
                r#"{{"hooks":{{"Stop":[{{"hooks":[{{"type":"command","command":"{deep}a.sh"}}]}}]}}}}"#
            ),
        ),
        ("web/CLAUDE.md", "@docs/lost.md\n"),
    ]);
    let output = scratch.run(&["check"]);
    assert!(
        output.status == 1 && output.out.contains("docs/lost.md"),
        "{}",
        output.err
    );
    for input in [
        format!(r#"{{"file_path":"{deep}CLAUDE.md"}}"#),
        format!(r#"{{"command":"rm d/{deep}a.md"}}"#),
    ] {
        let output = finish(
            scratch.command().arg("hook"),
            &format!(r#"{{"tool_input":{input}}}"#),
        );
        assert_eq!((output.status, output.err.as_str()), (0, ""));
    }
}

#[test]
fn a_closed_standard_error_does_not_change_the_status() {
    let scratch = Scratch::new(&[("CLAUDE.md", "Be brief.\n")]);
    for (arguments, status) in [(["context", "new.ts"], 0), (["check", "absent"], 2)] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        assert_eq!(
            scratch
                .command()
                .args(arguments)
                .stderr(writer)
                .output()
                .unwrap()
                .status
                .code(),
            Some(status)
        );
    }
}

#[cfg(unix)]
fn in_shell(scratch: &Scratch, script: &str) -> crate::scratch::Output {
    let mut shell = crate::scratch::isolated("sh");
    shell
        .current_dir(&scratch.root)
        .env("HOME", scratch.path("../home"));
    shell
        .stdin(std::process::Stdio::piped())
        .stdout(std::process::Stdio::piped());
    finish(
        shell.args(["-c", script, env!("CARGO_BIN_EXE_claude-md-lsp")]),
        "",
    )
}

#[cfg(unix)]
#[test]
fn a_full_disk_leaves_no_new_file() {
    let scratch = Scratch::new(&[("CLAUDE.local.md", "Call me Skipper.\n")]);
    assert_eq!(
        in_shell(
            &scratch,
            r#"trap '' XFSZ; ulimit -f 0; exec "$0" check --fix"#
        )
        .status,
        2
    );
    assert!(!scratch.path(".gitignore").exists());
}

#[cfg(unix)]
#[test]
fn an_interrupted_fix_ends_its_writes_first() {
    use std::os::unix::process::ExitStatusExt;

    let scratch = Scratch::new(&[]);
    for number in 100..400 {
        scratch.write(&format!("docs/{number}.md"), "A.\n");
        scratch.write(
            &format!(".claude/rules/{number}.md"),
            format!("@docs/{number}.md\n"),
        );
    }
    let mut child = scratch
        .command()
        .args(["check", "--fix"])
        .stdout(std::process::Stdio::null())
        .spawn()
        .unwrap();
    while !scratch.read(".claude/rules/100.md").contains("../") {
        assert!(
            child.try_wait().unwrap().is_none()
                || scratch.read(".claude/rules/100.md").contains("../")
        );
    }
    in_shell(&scratch, &format!("kill -TERM {}", child.id()));
    let status = child.wait().unwrap();
    assert!(status.signal() == Some(15) || status.success());
    assert_eq!(
        std::fs::read_dir(scratch.path(".claude/rules"))
            .unwrap()
            .count(),
        300
    );
    assert_eq!(scratch.read(".claude/rules/399.md"), "@../../docs/399.md\n");
}

/// Under this limit the fingerprints of all the data do not fit.
#[cfg(target_os = "linux")]
#[test]
fn untracked_data_is_not_held_in_memory_to_follow_a_deleted_file() {
    let scratch = repository(&[
        ("CLAUDE.md", "Prices are in `src/till.ts`.\n"),
        ("src/till.ts", "open();\n"),
    ]);
    let rows = "1\n".repeat(1_000_000);
    for day in 0..40 {
        scratch.write(&format!("exports/{day}.csv"), format!("{day}\n{rows}"));
    }
    std::fs::remove_file(scratch.path("src/till.ts")).unwrap();
    let output = in_shell(
        &scratch,
        r#"ulimit -d 300000; RAYON_NUM_THREADS=2 exec "$0" check"#,
    );
    assert!(
        output.status == 0 && output.out.contains("was deleted"),
        "{}{}",
        output.out,
        output.err
    );
}
