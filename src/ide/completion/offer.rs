//! Completion of the keys of a skill, a command or a subagent, of their values, and of names in any instructions.

use std::collections::BTreeMap;

use super::frontmatter::CursorLine;
use super::item::{Item, ItemKind, MOST_ITEMS, has_letters};
use crate::ide::keys;
use crate::model::offers::names::is_plain_name;
use crate::model::{Document, DocumentKind};
use crate::release::{BUILT_IN_SUBAGENTS, MEMORY_SCOPES, TOOL_KEYS, TOOLS};
use crate::syntax::frontmatter::key_line;
use crate::syntax::references::prompts;
use crate::syntax::{Base, Form, Reference, Role};
use crate::text::{Edit, Span, lines};

/// A word, with what to say of it.
type ExtractChoice<'a> = (&'a str, Option<&'static str>);

/// `None` outside the frontmatter, and in the value of `paths`.
pub fn in_frontmatter(document: &Document<'_>, offset: usize) -> Option<Vec<Item>> {
    if !document.is_offer() {
        return None;
    }
    let text = document.text();
    let line = CursorLine::at(document, offset)?;
    let word = word_at(text, offset, "-_");
    if word.start == line.span.start && !text[word.clone()].starts_with('-') {
        return Some(key_items(document, &line, word, offset));
    }
    let key = line.key(text, offset)?;
    if key == "paths" {
        return None;
    }
    let before = &text[line.span.start..offset];
    let is_in_parentheses = before.rfind('(') > before.rfind(')');
    if is_in_parentheses || before.contains(" #") || !before.contains(' ') {
        return Some(Vec::new());
    }
    Some(items(
        text,
        word_at(text, offset, "-_:"),
        offset,
        values(document, key),
    ))
}

fn key_items(document: &Document<'_>, line: &CursorLine, word: Span, offset: usize) -> Vec<Item> {
    let text = document.text();
    let is_elsewhere =
        |key| key_line(text, line.yaml.clone(), key).is_some_and(|it| it.start != line.span.start);
    // Of the two spellings that a skill takes, one is enough.
    let is_twin = |key| key == "disallowedTools" && !document.is_subagent();
    let missing = keys::of(document).filter(|&(key, _)| !is_elsewhere(key) && !is_twin(key));
    let has_colon = text[word.end..].starts_with(':');
    let mut items = items(
        text,
        word,
        offset,
        missing.map(|(key, meaning)| (key, Some(meaning))).collect(),
    );
    for item in &mut items {
        item.kind = ItemKind::Key;
        item.edit.text += if has_colon { "" } else { ": " };
    }
    items
}

fn values<'a>(document: &Document<'a>, key: &str) -> Vec<ExtractChoice<'a>> {
    if !keys::of(document).any(|(known, _)| known == key) {
        return Vec::new();
    }
    let words: &[&str] = match key {
        "skills" => return names(document, &Reference::new(Form::Preload, 0..0, "")),
        "agent" => return names(document, &Reference::new(Form::Agent, 0..0, "")),
        _ if TOOL_KEYS.contains(&key) => TOOLS,
        "disable-model-invocation" | "user-invocable" | "background" => &["true", "false"],
        "context" => &["fork"],
        "memory" => &MEMORY_SCOPES,
        _ => &[],
    };
    words.iter().map(|&word| (word, None)).collect()
}

/// After the slash of `/name`, or after `subagent_type`.
pub fn in_text(document: &Document<'_>, offset: usize) -> Option<Vec<Item>> {
    let text = document.text();
    if document.markdown().is_none()
        || document.kind == DocumentKind::ImportedCode
        || offset < document.body_start()
    {
        return None;
    }
    // Whether a name can stand here is asked of the line with one in it.
    let word = word_at(text, offset, "-_:");
    let trial = format!(
        "{}x",
        &text[lines::line_at(text, offset).start.min(word.start)..word.start]
    );
    let mut found = prompts::invocations(&trial, 0)
        .into_iter()
        .chain(prompts::subagent_types(&trial, 0));
    let typed = found.find(|it| it.span == (trial.len() - 1..trial.len()))?;
    Some(items(text, word, offset, names(document, &typed)))
}

fn names<'a>(document: &Document<'a>, reference: &Reference) -> Vec<ExtractChoice<'a>> {
    let mut names = BTreeMap::new();
    for offer in document.nameable(reference) {
        let is_usable = reference.role != Role::Invokes || !offer.is_manual;
        if is_usable && is_plain_name(&offer.name) {
            names
                .entry(offer.name.as_str())
                .or_insert(Some(offer.kind.noun()));
        }
    }
    if reference.base == Base::Subagents {
        for name in BUILT_IN_SUBAGENTS {
            names.entry(name).or_insert(Some("built in"));
        }
    }
    let mut names: Vec<ExtractChoice<'a>> = names.into_iter().collect();
    names.sort_by_key(|(_, detail)| *detail == Some("built in"));
    names
}

/// The letters, digits and `marks` around the cursor.
fn word_at(text: &str, offset: usize, marks: &str) -> Span {
    let is_part = |c: char| c.is_alphanumeric() || marks.contains(c);
    let start = text[..offset].trim_end_matches(is_part).len();
    start..text.len() - text[offset..].trim_start_matches(is_part).len()
}

fn items(text: &str, word: Span, offset: usize, choices: Vec<ExtractChoice<'_>>) -> Vec<Item> {
    let matching = choices
        .into_iter()
        .filter(|(name, _)| has_letters(name, &text[word.start..offset]));
    let item = |(name, detail): ExtractChoice<'_>| Item {
        label: name.to_owned(),
        kind: ItemKind::Name,
        detail: detail.map(str::to_owned),
        edit: Edit::replace(word.clone(), name),
        filter: name.to_owned(),
    };
    matching.take(MOST_ITEMS).map(item).collect()
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use crate::fixture::Fixture;
    use crate::text::{apply, lines};

    const FILES: &str = "//- .claude/skills/deploy/SKILL.md\nDeploy.\n//- .claude/commands/db/seed.md\nSeed.\n\
        //- .claude/commands/wipe.md\n---\ndisable-model-invocation: true\n---\n\
        //- .claude/agents/review.md\n---\nname: reviewer\ndescription: Reviews.\n---\n\
        //- .claude/skills/new/scripts/run.sh\n//- docs/a.md\n//- docs/my notes.md\n//- 문서/b.md\n//- .env\n";
    const SKILL: &str = ".claude/skills/new/SKILL.md";
    const SUBAGENT: &str = ".claude/agents/new.md";

    /// The line that each item gives.
    fn completed(path: &str, text: &str) -> String {
        let lines =
            Fixture::new(&format!("//- {path}\n{text}\n{FILES}")).at_cursor(|document, offset| {
                let line = |item: super::Item| {
                    let start = item.edit.span.start;
                    let text = apply(document.text(), &[item.edit]).unwrap();
                    format!("«{}»", &text[lines::line_at(&text, start)])
                };
                super::super::complete(document, offset)
                    .into_iter()
                    .map(line)
                    .collect::<Vec<_>>()
                    .join(" ")
            });
        lines.unwrap()
    }

    #[test]
    fn keys() {
        expect!["«disable-model-invocation: » «disallowed-tools: »"]
            .assert_eq(&completed(SKILL, "---\ndescription: A.\ndis$0\n---"));
        expect!["«tools: Read» «disallowedTools: Read»"]
            .assert_eq(&completed(SUBAGENT, "\u{feff}---\r\ntoo$0s: Read\r\n---"));
        expect!["«paths: »"].assert_eq(&completed(SKILL, "---\npat$0"));
        assert_eq!(completed(".claude/commands/new.md", "---\npat$0\n---"), "");
    }

    #[test]
    fn values() {
        expect!["«tools: Read, Grep»"]
            .assert_eq(&completed(SUBAGENT, "---\ntools: Read, Gr$0\n---"));
        expect!["«  - db:seed» «  - deploy»"]
            .assert_eq(&completed(SUBAGENT, "---\nskills:\n  - $0\n---"));
        expect!["«agent: reviewer»"].assert_eq(&completed(SKILL, "---\nagent: rev$0\n---"));
        expect![[r#"«paths: "docs/**"»"#]].assert_eq(&completed(SKILL, "---\npaths: doc$0\n---"));
        for text in [
            "description: Gr$0",
            "allowed-tools: Bash(Gr$0",
            "tools: Gr$0",
            "allowed-tools:$0",
        ] {
            assert_eq!(completed(SKILL, &format!("---\n{text}\n---")), "", "{text}");
        }
    }

    #[test]
    fn names_in_text() {
        expect!["«Run `/db:seed`.» «Run `/deploy`.» «Run `/wipe`.»"]
            .assert_eq(&completed("CLAUDE.md", "Run `/$0`."));
        expect![[r#"«subagent_type: "reviewer"»"#]]
            .assert_eq(&completed(SKILL, "subagent_type: \"rev$0\""));
        for text in ["and/$0", "GET /$0", "de$0"] {
            assert_eq!(completed("CLAUDE.md", text), "", "{text}");
        }
    }

    #[test]
    fn mentions_start_from_the_root() {
        expect!["«See @docs/» «See @문서/» «See @.claude/»"]
            .assert_eq(&completed(SKILL, "See @$0"));
        expect![[r#"«See @docs/a.md» «See @"docs/my notes.md"»"#]]
            .assert_eq(&completed(SKILL, "See @docs/$0"));
        expect![[r#"«See @"docs/my notes.md" now»"#]]
            .assert_eq(&completed(SKILL, "See @\"docs/my n$0\" now"));
        expect!["«Run `${CLAUDE_SKILL_DIR}/scripts/run.sh`»"]
            .assert_eq(&completed(SKILL, "Run `${CLAUDE_SKILL_DIR}/scripts/$0`"));
        assert_eq!(completed(SKILL, "me@$0"), "");
        assert_eq!(completed(SUBAGENT, "See @$0"), "");
    }
}
