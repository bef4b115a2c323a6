//! Files that are not ours to judge, and text that is not ours to show.

use crate::client::Client;
use crate::scratch::Scratch;

const MADE_UP: &str = "bWFkZSB1cCBmb3IgYSB0ZXN0IGFuZCBvcGVucyBub3RoaW5nIGF0IGFsbA";

#[test]
fn a_sample_is_checked_and_fixed_only_when_it_is_named() {
    let file = "tests/fixtures/a/CLAUDE.md";
    for (named, after) in [
        (".", "@x/style\n"),
        ("tests", "@x/style\n"),
        ("tests/fixtures", "@x/style.md\n"),
        (file, "@x/style.md\n"),
    ] {
        let scratch = Scratch::new(&[
            (file, "@x/style\n"),
            ("tests/fixtures/a/x/style.md", "Tabs.\n"),
        ]);
        assert_eq!(scratch.run(&["check", "--fix", named]).status, 0);
        assert_eq!(scratch.read(file), after, "{named}");
    }
}

#[test]
fn a_hover_shows_no_key_whatever_its_file_is_called() {
    let key = format!(
        "-----BEGIN {0}-----\n{MADE_UP}\n-----END {0}-----\n",
        "EC PRIVATE KEY"
    );
    let scratch = Scratch::new(&[
        ("CLAUDE.md", ""),
        ("ops/deploy", &key),
        ("ops/notes.md", "Ask first.\n"),
    ]);
    let mut client = Client::start(&scratch);
    client.open("CLAUDE.md", "@ops/deploy\n@ops/notes.md\n");
    assert!(!client.hover("CLAUDE.md", 0, 3).contains("BEGIN"));
    assert!(client.hover("CLAUDE.md", 1, 3).contains("Ask first."));
}

#[test]
fn a_file_with_a_token_is_checked_and_the_token_is_not_shown() {
    for between in [" ", "\n", "\n\n\n"] {
        let text = format!("Use ghp_{MADE_UP}{between}@./x/style\n");
        let scratch = Scratch::new(&[("CLAUDE.md", &text), ("x/style.md", "Tabs.\n")]);
        for arguments in [&["check"][..], &["check", "--diff"]] {
            let shown = scratch.run(arguments).out;
            assert!(
                shown.contains("@./x/style") && !shown.contains(&MADE_UP[40..]),
                "{shown}"
            );
        }
        scratch.run(&["check", "--fix"]);
        assert_eq!(scratch.read("CLAUDE.md"), text.replace("style", "style.md"));
    }
}
