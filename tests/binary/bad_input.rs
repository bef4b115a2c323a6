//! Input far past what people write. Each gets an answer, and the rest of the project is still checked.
//!
//! The binary runs under a cap on memory and processor time. `benches/run.py --only limits` has the real figures.

use crate::scratch::Scratch;

const WITNESS: &str = "zz/CLAUDE.md:1 unresolved-import";

/// The codes that are reported besides the witness, without repeats.
#[track_caller]
fn codes(scratch: &Scratch) -> String {
    scratch.write("zz/CLAUDE.md", "@gone.md\n");
    let mut found = scratch.check();
    assert_eq!(found.pop().as_deref(), Some(WITNESS));
    assert!(
        scratch.run(&["check"]).status == 1
            && scratch.run(&["context", "zz/CLAUDE.md"]).status == 0
    );
    let codes: std::collections::BTreeSet<&str> = found
        .iter()
        .filter_map(|it| it.rsplit(' ').next())
        .collect();
    Vec::from_iter(codes).join(" ")
}

#[test]
fn each_file_of_the_table() {
    let table: serde_json::Value = serde_json::from_str(include_str!("bad_input.json")).unwrap();
    for (name, case) in table.as_object().unwrap() {
        let piece = |it: &serde_json::Value| match it.as_str() {
            Some(text) => text.to_owned(),
            None => it[0]
                .as_str()
                .unwrap()
                .repeat(it[1].as_u64().unwrap() as usize),
        };
        let scratch = Scratch::new(&[("src/aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa.ts", "")]);
        scratch.write(
            case["path"].as_str().unwrap(),
            case["text"]
                .as_array()
                .unwrap()
                .iter()
                .map(piece)
                .collect::<String>(),
        );
        assert_eq!(codes(&scratch), case["codes"], "{name}");
    }
}

#[test]
fn five_thousand_imports() {
    let scratch = Scratch::new(&[]);
    (0..2500).for_each(|n| scratch.write(&format!("d/{n}.md"), "Text.\n"));
    scratch.write(
        "CLAUDE.md",
        (0..5000)
            .map(|n| format!("@d/{n}.md\n"))
            .collect::<String>(),
    );
    assert_eq!(
        codes(&scratch),
        "context-too-long file-too-long unresolved-import"
    );
}

#[test]
fn forty_files_that_all_import_each_other() {
    let scratch = Scratch::new(&[("CLAUDE.md", "@0.md\n")]);
    (0..40).for_each(|n| {
        scratch.write(
            &format!("{n}.md"),
            (0..40).map(|n| format!("@{n}.md\n")).collect::<String>(),
        )
    });
    assert_eq!(codes(&scratch), "context-too-long import-cycle");
}

#[test]
#[cfg(unix)]
fn link_loops_pipes_and_devices() {
    let scratch = Scratch::new(&[("CLAUDE.md", "@pipe.md @loop.md @/dev/zero\n")]);
    scratch.link("loop.md", "loop.md");
    scratch.link(".claude/rules/up", "..");
    scratch.link(".claude/rules/devices", "/dev");
    scratch.link("a/CLAUDE.md", "/dev/zero");
    scratch.link("a/.gitignore", "/dev/zero");
    for name in [
        "pipe.md",
        ".claude/rules/pipe.md",
        ".claude/settings.json",
        ".gitignore",
    ] {
        assert!(
            std::process::Command::new("mkfifo")
                .arg(scratch.path(name))
                .status()
                .unwrap()
                .success()
        );
    }
    assert_eq!(
        codes(&scratch),
        "ignored-import unloaded-file unresolved-import"
    );
}

#[test]
#[cfg(unix)]
fn unreadable_files_and_folders() {
    use std::fs;
    use std::os::unix::fs::PermissionsExt;
    let scratch = Scratch::new(&[("a/CLAUDE.md", "Text.\n"), ("b/CLAUDE.md", "Text.\n")]);
    let set = |mode| {
        ["a", "b/CLAUDE.md"].map(|it| {
            fs::set_permissions(scratch.path(it), fs::Permissions::from_mode(mode)).unwrap()
        })
    };
    set(0);
    let is_root = fs::read(scratch.path("b/CLAUDE.md")).is_ok();
    assert_eq!(codes(&scratch), if is_root { "" } else { "unloaded-file" });
    set(0o755);
}

#[test]
#[cfg(target_os = "linux")]
fn names_and_text_that_are_not_utf8() {
    use std::fs;
    use std::os::unix::ffi::OsStrExt;
    let scratch = Scratch::new(&[(".claude/rules/a.md", "---\npaths: \"*.ts\"\n---\nText.\n")]);
    let odd = scratch.root.join(std::ffi::OsStr::from_bytes(b"caf\xe9"));
    fs::create_dir(&odd).unwrap();
    [odd.join("CLAUDE.md"), odd.with_extension("ts")]
        .iter()
        .for_each(|it| fs::write(it, "Text.\n").unwrap());
    scratch.write(
        "CLAUDE.md",
        "\u{feff}Text.\n"
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect::<Vec<u8>>(),
    );
    assert_eq!(codes(&scratch), "unloaded-file");
}

#[test]
fn folders_nested_a_thousand_deep() {
    let way = "a/".repeat(if cfg!(target_os = "linux") { 1000 } else { 400 });
    let scratch = Scratch::new(&[(&format!("{way}CLAUDE.md"), "@gone.md\n")]);
    assert_eq!(codes(&scratch), "unresolved-import");
}
