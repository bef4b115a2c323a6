use crate::checks::settings::deny;
use crate::checks::{Check, Finding, kinds};
use crate::intent::sentence::Sentence;
use crate::intent::vocabulary;
use crate::model::Document;
use crate::project::Level;
use crate::text::Span;
use crate::text::wording::code;

pub const CHECK: Check = Check {
    code: "unenforced-prohibition",
    level: Level::Off,
    summary: "An instruction forbids reading or editing a path, and no `permissions.deny` entry does.",
    why: "An instruction is a request; a setting is enforced. Off by default, since many are meant as advice.",
    bad: "//- CLAUDE.md\nNever read `.env`.\n",
    good: "//- CLAUDE.md\nNever read `.env`.\n//- .claude/settings.json\n{ \"permissions\": { \"deny\": [\"Read(.env)\"] } }\n",
    kinds: kinds::INSTRUCTIONS,
    run,
};

fn run(document: &Document<'_>) -> Vec<Finding> {
    document
        .prose()
        .iter()
        .flat_map(|it| &it.code_spans)
        .filter_map(|span| finding(document, span))
        .collect()
}

fn finding(document: &Document<'_>, span: &Span) -> Option<Finding> {
    let tool = forbidden_tool(Sentence::line(document.text(), span))?;
    let entry = deny::path_entry(document, span, tool)?;
    let message = format!(
        "Nothing enforces this. Add {} to `permissions.deny` in the settings.",
        code(&entry)
    );
    Some(Finding::new(span.clone(), message).with(deny::fix(document, &entry)))
}

/// The tool that the words before a path forbid.
fn forbidden_tool(sentence: Sentence<'_>) -> Option<&'static str> {
    let words = sentence
        .words_before()
        .filter(|word| !vocabulary::FILLERS.has(word));
    let verbs: Vec<&str> = words
        .clone()
        .take_while(|word| vocabulary::READ.has(word) || vocabulary::EDITING.has(word))
        .collect();
    let is_negated = words
        .clone()
        .nth(verbs.len())
        .is_some_and(|word| vocabulary::FORBIDDING.has(word));
    if verbs.is_empty() || !is_negated {
        return None;
    }
    Some(if verbs.iter().any(|verb| vocabulary::READ.has(verb)) {
        "Read"
    } else {
        "Edit"
    })
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use crate::fixture::check;

    #[test]
    fn by_tool() {
        check(
            r#"
//- .claude-md-lsp.toml
checks.unenforced-prohibition = "warning"
//- CLAUDE.md
Do not edit files in `gen/`. Never read or edit `keys/`. Read `gen/`.
//- .claude/settings.json
{ "permissions": { "deny": ["Read(./keys/**)"] } }
//- gen/a
Text.
//- keys/a
Text.
"#,
            expect![[r#"
                CLAUDE.md:1 «gen/» warning[unenforced-prohibition]: Nothing enforces this. Add `Edit(/gen/**)` to `permissions.deny` in the settings.
                  ? Deny `Edit(/gen/**)` in `.claude/settings.json`
            "#]],
        );
    }

    #[test]
    fn a_name_that_ends_like_a_host_is_a_file() {
        check(
            r#"
//- .claude-md-lsp.toml
checks.unenforced-prohibition = "warning"
//- CLAUDE.md
Never read `.env.dev`. Never read `example.dev`.
"#,
            expect![[r#"
                CLAUDE.md:1 «.env.dev» warning[unenforced-prohibition]: Nothing enforces this. Add `Read(.env.dev)` to `permissions.deny` in the settings.
                  ? Deny `Read(.env.dev)` in `.claude/settings.json`
            "#]],
        );
    }
}
