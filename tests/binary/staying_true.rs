//! After any edits and file operations, the server's diagnostics become those of a fresh `check`.

use std::collections::BTreeMap;
use std::fs;

use serde_json::{Value, json};
use tower_lsp::lsp_types::Url;

use crate::client::Client;
use crate::scratch::{Random, Scratch, items, text};

const FOLDERS: [&str; 6] = [
    "api",
    "api/v1",
    "web",
    "docs",
    "lib/deep/er",
    ".claude/rules",
];
const NAMES: [&str; 7] = [
    "CLAUDE.md",
    "CLAUDE.md",
    "AGENTS.md",
    "a.md",
    "b.md",
    "x.ts",
    ".gitignore",
];
const LINES: [&str; 12] = [
    "@a.md",
    "@b.md",
    "@../a.md",
    "@../docs/a.md",
    "@docs/b.md",
    "@AGENTS.md",
    "[x](x.ts)",
    "Use npm.",
    "Use pnpm.",
    "Plain.",
    "Run the whole test suite before every commit you make.",
    "Never push to the main branch without a second review.",
];

fn content(random: &mut Random, name: &str) -> String {
    if name.ends_with(".gitignore") {
        return random
            .pick(&["", "v1/\n", "*.ts\n", "deep\nweb\n", "a.md\n"])
            .to_owned();
    }
    let pattern = random.pick(&["api/**", "web/**", "**/*.ts", "lib/deep/**", "./docs"]);
    let head = if name.contains("rules") {
        format!("---\npaths: \"{pattern}\"\n---\n")
    } else {
        String::new()
    };
    head + &(0..3)
        .map(|_| format!("{}\n\n", random.pick(&LINES)))
        .collect::<String>()
}

/// An open file in an ignored folder is checked, which `check` has no reason to do.
fn is_walked(name: &str) -> bool {
    !["v1", "deep", "web"].iter().any(|it| name.contains(it))
}

/// The server's state must become what `check` says of a copy in which the buffers are saved.
#[track_caller]
fn expect_fresh(client: &mut Client, scratch: &Scratch, buffers: &BTreeMap<String, String>) {
    let copy = Scratch::new(&[]);
    for entry in ignore::WalkBuilder::new(&scratch.root)
        .standard_filters(false)
        .build()
        .flatten()
    {
        let name = entry
            .path()
            .strip_prefix(&scratch.root)
            .unwrap()
            .to_str()
            .unwrap();
        match fs::read(entry.path()) {
            Ok(bytes) => copy.write(name, bytes),
            Err(_) => fs::create_dir_all(copy.path(name)).unwrap(),
        }
    }
    buffers
        .iter()
        .for_each(|(name, text)| copy.write(name, text));
    let fresh = copy.json(&["check"]);
    let fresh = items(&fresh["diagnostics"])
        .iter()
        .map(|it| format!("{}:{} {}", text(&it["path"]), it["line"], it["message"]));
    let show = |name: &str, it: &Value| {
        format!(
            "{name}:{} {}",
            it["range"]["start"]["line"].as_u64().unwrap() + 1,
            it["message"]
        )
    };
    client.expect_as(show, fresh.collect());
}

/// On macOS no folder above a root or above `~/.claude` is watched, and a request has them looked at.
fn use_if_outside_is_unwatched(client: &mut Client) {
    if cfg!(target_os = "macos") {
        client.ask("hover", "CLAUDE.md", 0, 0);
    }
}

#[test]
fn random_edits_and_file_operations() {
    let seeds = std::env::var("SEEDS").map_or(6, |it| it.parse().unwrap());
    for seed in 0..seeds {
        eprintln!("seed {seed}");
        let random = &mut Random(seed);
        let scratch = Scratch::new(&[
            (".claude-md-lsp.toml", "max-context-lines = 14\n"),
            ("CLAUDE.md", "Root.\n"),
        ]);
        let mut client = Client::start(&scratch);
        let mut buffers = BTreeMap::<String, String>::new();
        for step in 0..60 {
            let folder = random.pick(&FOLDERS);
            let other = random.pick(&FOLDERS);
            let name = format!(
                "{}{}",
                random.pick(&["", &format!("{folder}/"), &format!("{folder}/")]),
                random.pick(&NAMES)
            );
            let text = content(random, &name);
            let action = random.below(14);
            // A buffer without a file is in no index, so it is closed before its file goes.
            let doomed = |it: &String| {
                (action == 0 && *it == name) || ([1, 2].contains(&action) && it.starts_with(folder))
            };
            buffers
                .extract_if(.., |it, _| doomed(it))
                .for_each(|(name, _)| client.close(&name));
            match action {
                0 => drop(fs::remove_file(scratch.path(&name))),
                1 => drop(fs::remove_dir_all(scratch.path(folder))),
                2 => drop(fs::rename(scratch.path(folder), scratch.path(other))),
                3..7 if !buffers.is_empty() => {
                    let name = buffers
                        .keys()
                        .nth(random.below(buffers.len()))
                        .unwrap()
                        .clone();
                    let old = random.pick(&LINES);
                    let new = random.pick(&LINES);
                    let text = buffers[&name].replacen(old, new, 1);
                    client.change(&name, json!({ "text": text }));
                    buffers.insert(name, text);
                }
                7..10
                    if name.ends_with(".md")
                        && scratch.path(&name).exists()
                        && is_walked(&name) =>
                {
                    client.open(&name, &text);
                    buffers.insert(name, text);
                }
                _ => scratch.write(&name, text),
            }
            if step % 3 == 2 {
                expect_fresh(&mut client, &scratch, &buffers);
            }
        }
    }
}

#[test]
fn a_branch_switch_and_a_deleted_root() {
    let scratch = Scratch::new(&[(".claude/rules/a.md", "---\npaths: p99/src/**\n---\nText.\n")]);
    let mut client = Client::start(&scratch);
    client.expect(&[".claude/rules/a.md:2 unmatched-rule"]);
    (0..10_000).for_each(|n| scratch.write(&format!("p{}/src/{n}.ts", n % 100), ""));
    scratch.write("p7/src/CLAUDE.md", "@gone.md\n");
    client.expect(&["p7/src/CLAUDE.md:1 unresolved-import"]);
    // Windows does not remove a folder in which a program runs.
    if cfg!(windows) {
        return;
    }
    fs::remove_dir_all(&scratch.root).unwrap();
    client.expect(&[]);
    scratch.write("CLAUDE.md", "@gone.md\n");
    use_if_outside_is_unwatched(&mut client);
    client.expect(&["CLAUDE.md:1 unresolved-import"]);
}

#[test]
fn an_edit_of_prose_in_a_nested_file() {
    let sentence = "Run the whole test suite before every commit you make.\n";
    let scratch = Scratch::new(&[
        ("a/CLAUDE.md", "One.\n"),
        ("a/b/CLAUDE.md", sentence),
        ("CLAUDE.md", "@gone.md\n"),
    ]);
    let mut client = Client::start(&scratch);
    client.open("a/CLAUDE.md", "One.\n");
    for text in ["[x](gone.md)\n", sentence, "Two.\n"] {
        client.change("a/CLAUDE.md", json!({ "text": text }));
        expect_fresh(
            &mut client,
            &scratch,
            &[("a/CLAUDE.md".to_owned(), text.to_owned())].into(),
        );
    }
}

#[test]
fn without_watches_a_use_brings_it_up_to_date() {
    let mut scratch = Scratch::new(&[
        (".claude/rules/a.md", "---\npaths: \"*.ts\"\n---\nText.\n"),
        ("src/deep/x", ""),
    ]);
    scratch
        .variables
        .push(("CLAUDE_MD_LSP_MAX_WATCHES".to_owned(), "0".to_owned()));
    let mut client = Client::start(&scratch);
    assert!(
        client
            .hover(".claude/rules/a.md", 1, 9)
            .contains("**0 files**")
    );
    scratch.write("src/deep/a.ts", "");
    scratch.write("CLAUDE.md", "@gone.md\n");
    assert!(
        client
            .hover(".claude/rules/a.md", 1, 9)
            .contains("**1 file**")
    );
    client.expect(&["CLAUDE.md:1 unresolved-import"]);
}

#[test]
#[cfg(target_os = "linux")]
fn ignored_folders_are_watched_only_for_import_targets() {
    use std::os::unix::fs::MetadataExt;
    let scratch = Scratch::new(&[
        (".gitignore", "dist\nvendor\n"),
        ("dist/a/x", ""),
        ("vendor/a.md", "Text.\n"),
        ("src/x", ""),
        ("CLAUDE.md", "@vendor/a.md [x](dist/a/x)\n"),
    ]);
    let mut client = Client::start(&scratch);
    client.hover("CLAUDE.md", 0, 1);
    scratch.write("vendor/a.md", "@gone.md\n");
    client.expect(&["vendor/a.md:1 unresolved-import"]);
    scratch.write("src/CLAUDE.md", "@gone.md\n");
    client.expect(&[
        "vendor/a.md:1 unresolved-import",
        "src/CLAUDE.md:1 unresolved-import",
    ]);
    // The first walk may have found all that. What changes after it is seen only once the watches are set.
    scratch.write("src/CLAUDE.md", "Text.\n");
    client.expect(&["vendor/a.md:1 unresolved-import"]);
    let descriptors = fs::read_dir(format!("/proc/{}/fdinfo", client.server.id())).unwrap();
    let watches: String = descriptors
        .filter_map(|it| fs::read_to_string(it.unwrap().path()).ok())
        .collect();
    let is_watched = |name| {
        watches.contains(&format!(
            " ino:{:x} ",
            fs::metadata(scratch.path(name)).unwrap().ino()
        ))
    };
    assert_eq!(
        ["vendor", "src", "dist", "dist/a"].map(is_watched),
        [true, true, false, false]
    );
}

#[test]
fn a_nested_repository_comes_and_goes() {
    let scratch = Scratch::new(&[
        ("CLAUDE.md", "@gone.md\n"),
        ("lib/CLAUDE.md", "@gone.md\n"),
        ("lib/.git/HEAD", ""),
    ]);
    let mut client = Client::start(&scratch);
    client.ask("references", "CLAUDE.md", 0, 0);
    client.expect(&["CLAUDE.md:1 unresolved-import"]);
    fs::remove_dir_all(scratch.path("lib/.git")).unwrap();
    client.expect(&[
        "CLAUDE.md:1 unresolved-import",
        "lib/CLAUDE.md:1 unresolved-import",
    ]);
    scratch.write("lib/.git/HEAD", "");
    client.expect(&["CLAUDE.md:1 unresolved-import"]);
}

#[test]
#[cfg(target_os = "linux")]
fn a_folder_replaced_while_events_were_lost_is_still_watched() {
    let scratch = Scratch::new(&[("CLAUDE.md", "@docs/a.md\n"), ("docs/a.md", "One.\n")]);
    let mut client = Client::start(&scratch);
    client.ask("references", "CLAUDE.md", 0, 0);
    scratch.write("docs/a.md", "@gone.md\n");
    client.expect(&["docs/a.md:1 unresolved-import"]);

    let id = client.server.id();
    let signal = |name: &str| {
        assert!(
            std::process::Command::new("sh")
                .args(["-c", &format!("kill -{name} {id}")])
                .status()
                .unwrap()
                .success()
        );
    };
    let room: usize = fs::read_to_string("/proc/sys/fs/inotify/max_queued_events")
        .unwrap()
        .trim()
        .parse()
        .unwrap();
    signal("STOP");
    for _ in 0..room.min(200_000) {
        scratch.write("churn", "");
        fs::remove_file(scratch.path("churn")).unwrap();
    }
    fs::remove_dir_all(scratch.path("docs")).unwrap();
    scratch.write("docs/a.md", "Two.\n");
    signal("CONT");
    client.expect(&[]);
    client.ask("references", "CLAUDE.md", 0, 0);
    fs::remove_file(scratch.path("docs/a.md")).unwrap();
    client.expect(&["CLAUDE.md:1 unresolved-import"]);
}

#[test]
fn a_buffer_stands_for_a_new_file_but_not_for_a_deleted_one() {
    let scratch = Scratch::new(&[("CLAUDE.md", "@style.md\n")]);
    let mut client = Client::start(&scratch);
    client.expect(&["CLAUDE.md:1 unresolved-import"]);
    client.open("style.md", "Be brief.\n");
    client.expect(&[]);
    scratch.write("style.md", "Be brief.\n");
    scratch.write("CLAUDE.md", "@style.md\n@gone.md\n");
    client.expect(&["CLAUDE.md:2 unresolved-import"]);
    fs::remove_file(scratch.path("style.md")).unwrap();
    client.expect(&[
        "CLAUDE.md:1 unresolved-import",
        "CLAUDE.md:2 unresolved-import",
    ]);
    // The buffer wins again over the file that comes back.
    scratch.write("style.md", "@other.md\n");
    client.expect(&["CLAUDE.md:2 unresolved-import"]);
}

#[test]
fn the_home_folder_is_never_walked() {
    for is_repository in [false, true] {
        let scratch = Scratch::new(&[
            ("../home/CLAUDE.md", "Text.\n"),
            ("../home/kit/CLAUDE.md", "@gone.md\n"),
        ]);
        if is_repository {
            scratch.write("../home/.git/HEAD", "");
        }
        let folder = if is_repository {
            scratch.root.clone()
        } else {
            scratch.root.with_file_name("home")
        };
        let params = json!({ "capabilities": {}, "rootUri": Url::from_file_path(folder).unwrap() });
        let mut client = Client::start_with(&scratch, params);
        client.open("../home/CLAUDE.md", "@gone.md\n");
        client.ask("references", "../home/CLAUDE.md", 0, 0);
        client.change("../home/CLAUDE.md", json!({ "text": "\n@gone.md\n" }));
        client.expect(&["../home/CLAUDE.md:2 unresolved-import"]);
    }
}

#[test]
fn an_edit_of_prose_reaches_its_open_importer() {
    let rule = "---\npaths: \"*.ts\"\n---\n@../../a.md\n";
    let faulty = "@gone.md\n";
    let scratch = Scratch::new(&[
        (".claude/rules/r.md", rule),
        ("a.md", "A.\n"),
        ("a.ts", ""),
        ("b/CLAUDE.md", faulty),
    ]);
    let mut client = Client::start(&scratch);
    let mut buffers = BTreeMap::new();
    for (name, text) in [
        (".claude/rules/r.md", rule),
        ("b/CLAUDE.md", faulty),
        ("a.md", "A.\n"),
    ] {
        client.open(name, text);
        buffers.insert(name.to_owned(), text.to_owned());
    }
    for text in ["A.\nB.\nC.\n", "[x](gone.md)\n", "A.\n"] {
        client.change("a.md", json!({ "text": text }));
        buffers.insert("a.md".to_owned(), text.to_owned());
        expect_fresh(&mut client, &scratch, &buffers);
    }
}

#[test]
fn skills_that_take_and_free_a_name() {
    let agent = |name: &str| format!("---\nname: {name}\ndescription: Reviews.\n---\n");
    let (skill, shadowed) = (
        "---\ndescription: Ships.\n---\n",
        ".claude/commands/ship.md:1 shadowed-skill",
    );
    let scratch = Scratch::new(&[
        (".claude/commands/ship.md", "Ship.\n"),
        (".claude/skills/ship/SKILL.md", skill),
    ]);
    scratch.write(".claude/agents/a.md", agent("one"));
    scratch.write(".claude/agents/b.md", agent("two"));
    let mut client = Client::start(&scratch);
    client.expect(&[shadowed]);
    fs::remove_dir_all(scratch.path(".claude/skills")).unwrap();
    client.expect(&[]);
    scratch.write("../home/.claude/skills/ship/SKILL.md", skill);
    use_if_outside_is_unwatched(&mut client);
    client.expect(&[shadowed]);
    client.open(".claude/agents/b.md", &agent("one"));
    client.expect(&[".claude/agents/a.md:2 shadowed-skill", shadowed]);
    client.change(".claude/agents/b.md", json!({ "text": agent("three") }));
    client.expect(&[shadowed]);
}
