//! The entry of `permissions.deny` for a path or a command in backticks, and the edit that adds it [deny-entries].

use std::path::PathBuf;

use jsonc_parser::ParseOptions;
use jsonc_parser::cst::CstRootNode;

use crate::checks::{Fix, Goal};
use crate::files::change::Change;
use crate::files::{paths, secrets};
use crate::glob;
use crate::model::{Document, PatternSearch, Scope};
use crate::release::{DOT_CLAUDE, LOCAL_SETTINGS, SETTINGS};
use crate::syntax::references::{Form, Reference};
use crate::syntax::settings::SettingsFile;
use crate::syntax::shell::{self, Dialect};
use crate::text::wording::code;
use crate::text::{Span, lines};

/// `None` if the text is no path or pattern of the project, or is denied to this tool already.
pub fn path_entry(document: &Document<'_>, span: &Span, tool: &str) -> Option<String> {
    let project = document.project;
    let written = &document.text()[span.clone()];
    let plain = written.trim_end_matches("/**").trim_end_matches("/*");
    let reference = Reference::new(Form::Code, span.clone(), plain);
    let (pattern, sample) = if let Some(found) = document.resolver().find_nearby(&reference) {
        let path = paths::below(&project.root, &found).filter(|it| !it.is_empty())?;
        let contents = if project.tree.folder(&found).is_some() {
            "/**"
        } else {
            ""
        };
        (
            format!("/{}{contents}", glob::escape(&path)?),
            format!("{path}{contents}"),
        )
    } else {
        let pattern = written.trim_start_matches("./");
        let matches =
            || PatternSearch::for_text(project, &project.root, pattern).is_some_and(|it| it.any());
        let is_plain = !pattern.contains([' ', '(', '{', '<', '$', '~', '\\']);
        if !is_plain
            || !(secrets::is_secret(pattern.as_ref()) || (pattern.contains('*') && matches()))
        {
            return None;
        }
        let anchor = if pattern.trim_end_matches('/').contains('/') {
            "/"
        } else {
            ""
        };
        (
            format!("{anchor}{}", pattern.trim_start_matches('/')),
            pattern.to_owned(),
        )
    };
    let denied = document.model.loader.settings.denied_paths(tool);
    (!denied.matches(sample.replace('*', "x").trim_start_matches('/')))
        .then(|| format!("{tool}({pattern})"))
}

/// For the words up to the first placeholder. `None` unless the text is one simple command, and not yet denied.
pub fn command_entry(document: &Document<'_>, span: &Span) -> Option<String> {
    let tokens = shell::lex(document.text(), span.clone(), Dialect::Loose);
    let [token] = &tokens[..] else {
        return None;
    };
    let is_literal = |word: &&str| {
        word.chars()
            .all(|c| c.is_alphanumeric() || "-_./:=@+".contains(c))
            && !word.contains("...")
    };
    let words = token
        .command()?
        .words
        .iter()
        .map(|it| it.written)
        .skip_while(|it| *it == "$");
    let words: Vec<&str> = words.take_while(is_literal).collect();
    let program = words.first()?;
    let is_name = program.starts_with(|c: char| c.is_ascii_lowercase())
        && program
            .chars()
            .all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '-');
    let is_script = program.starts_with("./") && words.len() > 1;
    let command = words.join(" ");
    let mut denied = document.model.loader.settings.denied("Bash");
    let is_denied = denied.any(|rule| {
        let start = rule.strip_suffix(" *").or(rule.strip_suffix(":*"));
        start.is_some_and(|start| format!("{command} ").starts_with(&format!("{start} ")))
    });
    ((is_name || is_script) && !is_denied).then(|| format!("Bash({command} *)"))
}

/// Only the author knows whether a request is meant as a law. `None` if the settings could not take it.
pub fn fix(document: &Document<'_>, entry: &str) -> Option<Fix> {
    let file = settings_file(document)?;
    let changes = match document.project.tree.source(&file) {
        Some(old) => {
            let edits = lines::edits_between(&old.text, &with_entry(&old.text, entry)?);
            edits
                .into_iter()
                .map(|edit| Change::Edit(file.clone(), edit))
                .collect()
        }
        None => vec![Change::Create(file.clone(), with_entry("", entry)?)],
    };
    let title = format!("Deny {} in {}", code(entry), document.name(&file));
    Some(Fix::guess(title, changes, Goal::Same))
}

/// A personal request goes into the personal settings.
fn settings_file(document: &Document<'_>) -> Option<PathBuf> {
    let project = document.project;
    if !project.contains(&document.real) || document.plugin().is_some() {
        return None;
    }
    let is_personal = document.visit.is_some_and(|it| it.scope == Scope::Local);
    let name = if is_personal {
        LOCAL_SETTINGS
    } else {
        SETTINGS
    };
    Some(project.tree.real(&project.root.join(DOT_CLAUDE).join(name)))
}

/// In the layout that the file has. `None` unless the entry is then in effect.
fn with_entry(text: &str, entry: &str) -> Option<String> {
    let (mark, json) = text.split_at(lines::start_of_text(text));
    let root = CstRootNode::parse(json, &ParseOptions::default()).ok()?;
    let permissions = root
        .object_value_or_create()?
        .object_value_or_create("permissions")?;
    permissions
        .array_value_or_create("deny")?
        .append(entry.into());
    let new = format!("{mark}{root}");
    let settings = SettingsFile::parse(&new);
    let denied = settings.in_effect()?.at(["permissions", "deny"])?;
    denied
        .items()
        .iter()
        .any(|it| it.as_str() == Some(entry))
        .then_some(new)
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use super::*;
    use crate::fixture::Fixture;

    #[test]
    fn entries() {
        let fixture = Fixture::new(
            "//- CLAUDE.md\n$0`dist/` `dist/**` `app/(shop)/[id].ts` `문서/a b.txt` `*.lock` `app/**/*.ts` `.env` \
             `gone.ts` `old/a.sql` `git push --force` `$ npm publish <tag>` `sudo` `./go.sh --all` `git reset --hard` \
             `a | b` `useState` `f(x)` `rm -rf *`\n\
             //- .claude/settings.json\n{\"permissions\": {\"deny\": [\"Edit(/old/**)\", \"Bash(git reset:*)\"]}}\n\
             //- dist/a.js\n//- app/(shop)/[id].ts\n//- 문서/a b.txt\n//- a.lock\n//- old/a.sql\n",
        );
        let shown = fixture.at_cursor(|document, _| {
            let show = |span: &Span| {
                let entry = path_entry(document, span, "Edit").or(command_entry(document, span));
                format!(
                    "{} -> {}\n",
                    &document.text()[span.clone()],
                    entry.unwrap_or("-".into())
                )
            };
            document
                .markdown()
                .unwrap()
                .code_spans
                .iter()
                .map(show)
                .collect::<String>()
        });
        expect![[r#"
            dist/ -> Edit(/dist/**)
            dist/** -> Edit(/dist/**)
            app/(shop)/[id].ts -> Edit(/app/(shop)/\[id\].ts)
            문서/a b.txt -> Edit(/문서/a b.txt)
            *.lock -> Edit(*.lock)
            app/**/*.ts -> Edit(/app/**/*.ts)
            .env -> Edit(.env)
            gone.ts -> -
            old/a.sql -> -
            git push --force -> Bash(git push --force *)
            $ npm publish <tag> -> Bash(npm publish *)
            sudo -> Bash(sudo *)
            ./go.sh --all -> Bash(./go.sh --all *)
            git reset --hard -> -
            a | b -> -
            useState -> -
            f(x) -> -
            rm -rf * -> Bash(rm -rf *)
        "#]]
        .assert_eq(&shown.unwrap());
    }

    #[test]
    fn the_settings_keep_their_layout() {
        let texts = [
            "",
            "{}",
            "\u{feff}{\r\n\t\"model\": \"opus\"\r\n}\r\n",
            "{\n    \"permissions\": {\n        \"deny\": [\n            \"Read(a)\"\n        ]\n    }\n}\n",
            "{ \"permissions\": { \"deny\": [\"Read(a)\"] } }",
            "{ \"permissions\": { \"defaultMode\": \"ask\" } }",
            "{ \"permissions\": {}, \"permissions\": {} }",
            "{ \"permissions\": { \"deny\": \"Read(a)\" } }",
        ];
        let show = |text| format!("{:?}\n", with_entry(text, "Edit(/\\[a\\])"));
        expect![[r#"
            Some("{\n  \"permissions\": {\n    \"deny\": [\"Edit(/\\\\[a\\\\])\"]\n  }\n}\n")
            Some("{\n  \"permissions\": {\n    \"deny\": [\"Edit(/\\\\[a\\\\])\"]\n  }\n}")
            Some("\u{feff}{\r\n\t\"model\": \"opus\",\r\n\t\"permissions\": {\r\n\t\t\"deny\": [\"Edit(/\\\\[a\\\\])\"]\r\n\t}\r\n}\r\n")
            Some("{\n    \"permissions\": {\n        \"deny\": [\n            \"Read(a)\",\n            \"Edit(/\\\\[a\\\\])\"\n        ]\n    }\n}\n")
            Some("{ \"permissions\": { \"deny\": [\"Read(a)\", \"Edit(/\\\\[a\\\\])\"] } }")
            None
            None
            None
        "#]].assert_eq(&texts.map(show).concat());
    }
}
