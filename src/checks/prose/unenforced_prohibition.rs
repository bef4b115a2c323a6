use crate::checks::{Check, Finding, kinds};
use crate::loader::document::Document;
use crate::loader::pattern::Matcher;
use crate::syntax::settings::Json;
use crate::syntax::wording::code;
use crate::syntax::{Span, lines};
use crate::workspace::config::Level;
use crate::workspace::secrets;

pub const CHECK: Check = Check {
    code: "unenforced-prohibition",
    level: Level::Off,
    summary: "An instruction forbids reading or editing a path, and no `permissions.deny` entry does.",
    why: "An instruction is a request; a setting is enforced. Off by default, since many are meant as advice.",
    bad: "//- CLAUDE.md\nNever read `.env`.\n",
    good: "//- CLAUDE.md\nNever read `.env`.\n//- .claude/settings.json\n{ \"permissions\": { \"deny\": [\"Read(.env)\"] } }\n",
    kinds: kinds::INSTRUCTIONS,
    reads: &[],
    run,
};

const NEGATIONS: [&str; 4] = ["never", "not", "don't", "don’t"];
const EDITS: [&str; 5] = ["edit", "modify", "touch", "change", "write"];
const FILLERS: [&str; 15] = [
    "or", "and", "the", "any", "file", "files", "in", "under", "inside", "to", "manually", "directly", "ever",
    "anything", "",
];

fn run(document: &Document<'_>) -> Vec<Finding> {
    document
        .instructions()
        .into_iter()
        .flat_map(|it| &it.code_spans)
        .filter_map(|span| finding(document, span))
        .collect()
}

fn finding(document: &Document<'_>, span: &Span) -> Option<Finding> {
    let (project, text) = (document.project, document.text());
    let written = Some(&text[span.clone()]).filter(|it| !it.contains([' ', '(']) && !it.starts_with(['/', '~']))?;
    let tool = forbidden_tool(
        &text[text.floor_char_boundary(span.start.saturating_sub(120)).max(lines::line_at(text, span.start).start)
            ..span.start],
    )?;
    let found = document.model.mentioned(&document.real, written);
    (found.is_some() || secrets::is_secret(written.as_ref())).then_some(())?;
    let is_folder = found.as_ref().is_some_and(|it| project.tree.folder(it).is_some());
    let path = found.map_or(written.to_owned(), |it| project.show(&it));
    let entries = document
        .model
        .loader
        .settings
        .files
        .iter()
        .filter_map(|file| file.source.settings().in_effect()?.at(["permissions", "deny"]));
    let patterns = entries
        .flat_map(Json::items)
        .filter_map(|it| it.as_str()?.strip_prefix(tool)?.strip_prefix('(')?.strip_suffix(')'));
    let denied = Matcher::from_globs(patterns.map(|it| it.trim_start_matches("./").trim_end_matches("/**")));
    let (sample, entry) = if is_folder {
        (format!("{path}/x"), format!("{tool}(/{path}/**)"))
    } else {
        (path.clone(), format!("{tool}(/{path})"))
    };
    let message =
        format!("Nothing enforces this. Add {} to `permissions.deny` in `.claude/settings.json`.", code(entry));
    (!denied.matches(&sample)).then(|| Finding::new(span.clone(), message))
}

/// The tool that the words before a path forbid.
fn forbidden_tool(before: &str) -> Option<&'static str> {
    let lower = before.to_lowercase();
    let words = lower.rsplit([' ', '`', '*', ',']).filter(|word| !FILLERS.contains(word));
    let verbs: Vec<&str> = words.clone().take_while(|word| *word == "read" || EDITS.contains(word)).collect();
    words.clone().nth(verbs.len()).filter(|word| NEGATIONS.contains(word) && !verbs.is_empty())?;
    Some(if verbs.contains(&"read") { "Read" } else { "Edit" })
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
                CLAUDE.md:1 «gen/» unenforced-prohibition: Nothing enforces this. Add `Edit(/gen/**)` to `permissions.deny` in `.claude/settings.json`.
            "#]],
        );
    }
}
