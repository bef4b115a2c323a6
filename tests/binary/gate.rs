//! `check` gives the same answer to everyone, and `--since` tells new faults from old ones.

use serde_json::json;

use crate::scratch::{Scratch, isolated, items, text};

fn git(scratch: &Scratch, arguments: &str) {
    let mut command = isolated("git");
    command.env("HOME", scratch.path("../home")).args([
        "-c",
        "user.name=a",
        "-c",
        "user.email=a@example.com",
    ]);
    let output = command
        .args(arguments.split(' '))
        .current_dir(&scratch.root)
        .output()
        .unwrap();
    assert!(
        output.status.success(),
        "git {arguments}: {}",
        String::from_utf8_lossy(&output.stderr)
    );
}

pub fn commit(scratch: &Scratch, files: &[(&str, &str)]) {
    files
        .iter()
        .for_each(|(name, text)| scratch.write(name, text));
    git(scratch, "add -A");
    git(scratch, "commit -qm change");
}

pub fn repository(files: &[(&str, &str)]) -> Scratch {
    let scratch = Scratch::bare("repo");
    git(&scratch, "init -q -b main");
    commit(&scratch, files);
    scratch
}

fn codes(scratch: &Scratch, flags: &[&str]) -> Vec<String> {
    let report = scratch.json(&[&["check"], flags].concat());
    items(&report["diagnostics"])
        .iter()
        .map(|it| text(&it["code"]).to_owned())
        .collect()
}

#[test]
fn the_users_skills_count_only_when_asked() {
    let scratch = repository(&[
        (".claude/commands/tidy.md", "Tidy.\n"),
        ("../home/.claude/commands/tidy.md", "Mine.\n"),
    ]);
    assert!(codes(&scratch, &[]).is_empty());
    assert_eq!(codes(&scratch, &["--user"]), ["shadowed-skill"]);
}

#[test]
fn a_personal_ignore_file_hides_no_error() {
    let scratch = repository(&[("CLAUDE.md", "@docs/absent.md\n@notes/absent.md\n")]);
    scratch.write("../home/.config/git/ignore", "docs/\nCLAUDE.local.md\n");
    scratch.write(".git/info/exclude", "notes/\n");
    scratch.write("docs/CLAUDE.md", "@./absent.md\n");
    scratch.write("CLAUDE.local.md", "Mine.\n");
    assert_eq!(codes(&scratch, &[]), ["unresolved-import"; 3]);
}

#[test]
fn a_submodule_hides_an_import_only_until_it_is_checked_out() {
    let scratch = repository(&[
        ("CLAUDE.md", "@kit/a.md\n"),
        (".gitmodules", "[submodule \"kit\"]\n\tpath = kit\n"),
    ]);
    assert!(codes(&scratch, &[]).is_empty());
    scratch.write("kit/.git", "gitdir: ../.git/modules/kit\n");
    assert_eq!(codes(&scratch, &[]), ["unresolved-import"]);
}

#[test]
fn a_package_of_the_workspace_is_checked_whatever_its_name() {
    let workspaces = [
        (
            "package.json",
            r#"{"workspaces": ["apps/*", "examples/*"]}"#,
        ),
        (
            "pnpm-workspace.yaml",
            "packages:\n  - 'apps/*'\n  - examples/*\n",
        ),
        ("Cargo.toml", "[workspace]\nmembers = [\"apps/vendor\"]\n"),
        ("go.work", "use (\n\t./apps/vendor\n)\n"),
    ];
    for workspace in workspaces {
        let scratch = Scratch::new(&[workspace]);
        for package in ["apps/vendor", "examples/shop", "vendor/gadget"] {
            scratch.write(&format!("{package}/package.json"), "{}");
            scratch.write(&format!("{package}/CLAUDE.md"), "@./absent.md\n");
        }
        let report = scratch.json(&["check"]);
        let paths: Vec<&str> = items(&report["diagnostics"])
            .iter()
            .map(|it| text(&it["path"]))
            .collect();
        assert_eq!(paths, ["apps/vendor/CLAUDE.md"], "{}", workspace.0);
    }
}

#[test]
fn mending_one_fault_does_not_excuse_its_like() {
    let hooks = |events: &[(&str, &str)]| {
        let hook = |command: &str| match command {
            "sound" => json!({ "type": "command", "command": "true" }),
            _ => json!({ "command": command }),
        };
        let entry = |(event, command): &(&str, &str)| {
            format!("\"{event}\": {:#}", json!([{ "hooks": [hook(command)] }]))
        };
        format!(
            "{{ \"hooks\": {{\n{}\n}} }}\n",
            events.iter().map(entry).collect::<Vec<_>>().join(",\n")
        )
    };
    let scratch = repository(&[(
        ".claude/settings.json",
        &hooks(&[("Stop", "cool"), ("SessionEnd", "sound")]),
    )]);
    let cases = [
        (
            hooks(&[
                ("Stop", "sound"),
                ("SessionEnd", "sound"),
                ("PostToolUse", "slice"),
            ]),
            1,
        ),
        (hooks(&[("SessionEnd", "sound"), ("Stop", "cool")]), 0),
        (hooks(&[("Stop", "cool down"), ("SessionEnd", "sound")]), 0),
    ];
    for (settings, new) in cases {
        scratch.write(".claude/settings.json", &settings);
        assert_eq!(
            codes(&scratch, &["--since", "HEAD"]).len(),
            new,
            "{settings}"
        );
    }

    let conflict = |ours: &str| format!("<<<<<<< HEAD\n{ours}\n=======\nOther.\n>>>>>>> main\n");
    let scratch = repository(&[(
        "CLAUDE.md",
        &format!(
            "# A\n\n{}\nB.\n\nC.\n\nD.\n\nE.\n\nF.\n\nG.\n",
            conflict("Rye.")
        ),
    )]);
    scratch.write(
        "CLAUDE.md",
        format!(
            "# A\n\nRye.\n\nB.\n\nC.\n\nD.\n\nE.\n\nF.\n\nG.\n{}",
            conflict("Oat.")
        ),
    );
    assert_eq!(codes(&scratch, &["--since", "HEAD"]), ["conflict-marker"]);
}

#[test]
fn a_fault_of_main_is_not_new_while_main_is_being_merged() {
    let scratch = repository(&[("CLAUDE.md", "Be brief.\n")]);
    git(&scratch, "branch work");
    commit(&scratch, &[("kiosk/CLAUDE.md", "@./absent.md\n")]);
    git(&scratch, "checkout -q work");
    commit(&scratch, &[("work.txt", "Work.\n")]);
    git(&scratch, "merge -q --no-commit --no-ff main");
    assert!(codes(&scratch, &["--since", "main"]).is_empty());
    scratch.write("CLAUDE.md", "@docs/absent.md\n");
    assert_eq!(codes(&scratch, &["--since", "main"]), ["unresolved-import"]);
}

#[test]
fn a_deleted_import_is_new_in_a_sparse_checkout() {
    let scratch = repository(&[
        ("CLAUDE.md", "@docs/a.md\n@docs/b.md\n"),
        ("docs/a.md", "A.\n"),
        ("docs/b.md", "B.\n"),
    ]);
    for command in [
        "checkout -qb work",
        "rm -q docs/a.md",
        "commit -qm remove",
        "sparse-checkout set src",
    ] {
        git(&scratch, command);
    }
    assert_eq!(codes(&scratch, &["--since", "main"]), ["unresolved-import"]);
}

#[test]
fn a_moved_space_is_a_change_and_a_line_end_is_none() {
    let scratch = repository(&[("CLAUDE.md", "Clean with\n`rm -r crumbs/ tray`.\n")]);
    for (text, changes) in [
        ("Clean with\n`rm -r crumbs /tray`.\n", 1),
        ("Clean with\r\n`rm -r crumbs/ tray`.\r\n", 0),
    ] {
        scratch.write("CLAUDE.md", text);
        assert_eq!(
            items(&scratch.json(&["context", "--since", "HEAD"])["changes"]).len(),
            changes,
            "{text}"
        );
    }
}

#[cfg(unix)]
#[test]
fn a_link_that_git_checked_out_as_text_is_never_edited() {
    let scratch = repository(&[("AGENTS.md", "Use tabs.\n")]);
    scratch.link("CLAUDE.md", "AGENTS.md");
    commit(&scratch, &[]);
    std::fs::remove_file(scratch.path("CLAUDE.md")).unwrap();
    git(&scratch, "-c core.symlinks=false checkout -q .");
    let mut client = crate::client::Client::start(&scratch);
    client.open("CLAUDE.md", "AGENTS.md");
    let actions = client.ask("codeAction", "CLAUDE.md", 0, 0);
    let titles: Vec<&str> = items(&actions)
        .iter()
        .map(|it| text(&it["title"]))
        .collect();
    assert_eq!(
        titles,
        ["Allow `shadowed-agents-md` for this file in `.claude-md-lsp.toml`"]
    );
}
