//! Renaming what is under the cursor: the name of a skill, a command or a subagent, or else the path of a file.

use std::path::PathBuf;

use super::moves;
use super::rewrite::renamed::NewName;
use crate::files::{Change, Moves, Tree, change, paths};
use crate::model::offers::names::{is_plain_name, letters_of};
use crate::model::{Document, Model, Offer, OfferKind};
use crate::release::{AGENT_MEMORY, BUILT_IN_SKILLS, BUILT_IN_SUBAGENTS, COMMANDS};
use crate::text::wording::code;
use crate::text::{Span, touches};

/// The name under the cursor.
struct NameAtCursor<'a> {
    span: Span,
    offer: &'a Offer,
    old: &'a str,
}

impl NameAtCursor<'_> {
    /// Whether the file's place gives it, and not the key `name`.
    fn is_of_place(&self) -> bool {
        self.offer.kind != OfferKind::Subagent && self.old == self.offer.name
    }
}

/// What would be renamed, and how it reads.
pub fn prepare(document: &Document<'_>, offset: usize) -> Option<(Span, String)> {
    match name_at(document, offset) {
        Some(name) => Some((name.span, name.old.to_owned())),
        None => {
            moves::prepare(document, offset).map(|(reference, _)| (reference.span, reference.path))
        }
    }
}

/// The error is for the user.
pub fn rename(
    document: &Document<'_>,
    offset: usize,
    new: &str,
) -> Option<Result<Vec<Change>, String>> {
    match name_at(document, offset) {
        Some(name) => Some(rename_offer(
            document,
            &name,
            new.trim().trim_start_matches('/'),
        )),
        None => moves::rename(document, offset, new),
    }
}

fn name_at<'a>(document: &Document<'a>, offset: usize) -> Option<NameAtCursor<'a>> {
    let (span, offer) = match document.own_name() {
        Some(span) if touches(&span, offset) => (span, document.offer()?),
        _ => {
            let reference = document
                .all_references()
                .find(|it| it.names_offer() && touches(&it.whole, offset))?;
            (reference.span.clone(), document.named_offer(reference)?)
        }
    };
    let prefix = offer.plugin_prefix();
    let written = &document.text()[span.clone()];
    let written = format!(
        "{prefix}{}",
        written.strip_prefix(&prefix).unwrap_or(written)
    );
    if written == offer.name || offer.kind == OfferKind::Subagent {
        return Some(NameAtCursor {
            span,
            offer,
            old: &offer.name,
        });
    }
    Some(NameAtCursor {
        span,
        offer,
        old: offer.alias().filter(|alias| **alias == written)?,
    })
}

fn rename_offer(
    document: &Document<'_>,
    name: &NameAtCursor<'_>,
    new: &str,
) -> Result<Vec<Change>, String> {
    let project = document.project;
    let offer = name.offer;
    let prefix = offer.plugin_prefix();
    let short = new.strip_prefix(&prefix).unwrap_or(new);
    let new = &format!("{prefix}{short}");
    if new == name.old {
        return Ok(Vec::new());
    }
    if !document.model.may_show(&offer.real, &document.real) {
        return Err(format!(
            "{} is not this project's. Rename it from its own file.",
            document.name(&offer.path)
        ));
    }
    if !is_valid(name, short) {
        return Err(format!(
            "{} cannot be its name: use letters, digits, `-` and `_`.",
            code(new)
        ));
    }
    let whole = document
        .model
        .whole_after(project.clone(), &[document.path]);
    if let Some(owner) = owner_of(&whole, name, new) {
        return Err(format!("{} is already the name of {owner}.", code(new)));
    }
    let tree = &project.tree;
    let real = offer.real.clone();
    let (moved, new_key) = if name.is_of_place() {
        (
            vec![(offer.named_place(tree), place_for(tree, offer, short))],
            None,
        )
    } else {
        let new_key = NewName {
            real,
            old: name.old.to_owned(),
            new: new.to_owned(),
            changes_key: true,
        };
        (moves_of_memory(tree, offer, new), Some(new_key))
    };
    if let Some((_, to)) = moved.iter().find(|(_, to)| change::is_taken(tree, to)) {
        return Err(format!("{} is already taken.", document.name(to)));
    }
    let proved = moves::proved(&whole, &moved, new_key)?;
    let renamed = proved.after.offer_of(&Moves(moved).place_of(&offer.real));
    if renamed.is_none_or(|it| it.name != *new && it.alias() != Some(new)) {
        return Err(format!(
            "{} would not go by {}.",
            document.name(&offer.path),
            code(new)
        ));
    }
    Ok(proved.changes)
}

/// Only a command has folders in its name, and one that is called `SKILL.md` takes its folder's.
fn is_valid(name: &NameAtCursor<'_>, new: &str) -> bool {
    if name.offer.kind != OfferKind::Command {
        return is_plain_name(new) && !new.contains(':');
    }
    is_plain_name(new)
        && !new
            .rsplit(':')
            .next()
            .is_some_and(|last| last.eq_ignore_ascii_case("skill"))
}

/// What has the name already, for a message. A skill may take its own alias or its folder's name.
fn owner_of(model: &Model, name: &NameAtCursor<'_>, new: &str) -> Option<String> {
    let is_subagent = name.offer.kind == OfferKind::Subagent;
    // `subagent_type` could not tell two spellings apart.
    let is_same = |other: &str| {
        if is_subagent {
            letters_of(other) == letters_of(new)
        } else {
            other == new
        }
    };
    let is_rival =
        |it: &&Offer| (it.kind == OfferKind::Subagent) == is_subagent && it.real != name.offer.real;
    let mut rivals = model.offers().iter().filter(is_rival);
    if let Some(rival) = rivals.find(|it| is_same(&it.name) || it.alias() == Some(new)) {
        return Some(code(model.project().show(&rival.path)));
    }
    let built_in = if is_subagent {
        BUILT_IN_SUBAGENTS.to_vec()
    } else {
        BUILT_IN_SKILLS.map(|it| it.0).to_vec()
    };
    if built_in.into_iter().any(is_same) {
        Some("a built-in one".to_owned())
    } else {
        None
    }
}

/// Where the file or the folder that names a skill or a command must be, for it to have this name.
fn place_for(tree: &Tree, offer: &Offer, name: &str) -> PathBuf {
    let from = offer.named_place(tree);
    if offer.kind == OfferKind::Skill {
        return from.with_file_name(name);
    }
    let ending = if tree.folder(&from).is_some() {
        ""
    } else {
        ".md"
    };
    let path = paths::join(
        &offer.claude_folder.join(COMMANDS),
        &format!("{}{ending}", name.replace(':', "/")),
    );
    tree.in_real_folder(&path)
}

/// A subagent finds its memory by its name.
fn moves_of_memory(tree: &Tree, offer: &Offer, name: &str) -> Vec<(PathBuf, PathBuf)> {
    if offer.kind != OfferKind::Subagent || !is_plain_name(&offer.name) {
        return Vec::new();
    }
    let places = AGENT_MEMORY
        .map(|top| tree.in_real_folder(&offer.claude_folder.join(top).join(&offer.name)));
    let is_beside = |folder: &PathBuf| paths::contains(&tree.real(&offer.claude_folder), folder);
    let folders = places
        .into_iter()
        .filter(|folder| tree.folder(folder).is_some() && is_beside(folder));
    folders
        .map(|folder| (folder.clone(), folder.with_file_name(name)))
        .collect()
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use crate::files::{Change, paths};
    use crate::fixture::Fixture;
    use crate::refactor::moves::edits_for_moves;
    use crate::text::lines;

    const PROJECT: &str = r#"
//- CLAUDE.md
Run `/deploy`, /db:seed or /lint, never `rm -rf /deploy` or `app.get("/deploy")`.
See [it](.claude/skills/deploy/SKILL.md).
//- api/CLAUDE.md
Then /deploy, with subagent_type: "Reviewer".
//- .claude/settings.json
{"permissions": {"deny": ["Skill(deploy *)", "Bash(deploy)", "Agent(reviewer)"]},
"skillOverrides": {"deploy": "name-only"}}
//- .claude/skills/deploy/SKILL.md
---
name: deploy
description: Use for /deploy.
agent: reviewer
---
Read @docs/a.md and ${CLAUDE_SKILL_DIR}/notes.md.
//- .claude/skills/deploy/notes.md
//- .claude/skills/style/SKILL.md
---
name: 'lint'
description: Lints.
---
//- .claude/commands/db/seed.md
Seed.
//- .claude/agents/review.md
---
name: reviewer
description: Reviews.
skills: [deploy, db:seed, style]
---
//- .claude/agents/lead.md
---
name: lead
description: Leads.
tools: Read, Agent(worker, reviewer)
---
//- docs/a.md
//- examples/a/CLAUDE.md
Run /deploy.
//- ~/.claude/commands/mine.md
Run /deploy on @docs/a.md.
"#;

    /// Each line that changes as it will read, and each move.
    fn show(fixture: &Fixture, changes: &[Change]) -> String {
        let mut shown = String::new();
        for change in changes {
            shown += &match change {
                Change::Edit(path, edit) => {
                    let text = &fixture.model.project().tree.source(path).unwrap().text;
                    let line = lines::line_at(text, edit.span.start);
                    let before = &text[line.start..edit.span.start];
                    let after = &text[edit.span.end..line.end];
                    format!("{}: {before}«{}»{after}\n", fixture.show(path), edit.text)
                }
                Change::Rename(from, to) => {
                    format!("{} → {}\n", fixture.show(from), fixture.show(to))
                }
                Change::Create(path, _) => format!("new {}\n", fixture.show(path)),
            };
        }
        shown
    }

    /// `at` is a piece of the text with the cursor in it.
    fn renamed_in(project: &str, at: &str, new: &str) -> String {
        let fixture = Fixture::new(&project.replacen(&at.replace("$0", ""), at, 1));
        let changes = fixture
            .at_cursor(|document, offset| super::rename(document, offset, new))
            .flatten()
            .unwrap();
        changes.map_or_else(|error| error + "\n", |changes| show(&fixture, &changes))
    }

    fn renamed(at: &str, new: &str) -> String {
        renamed_in(PROJECT, at, new)
    }

    #[test]
    fn a_skill_moves_with_its_name() {
        let by_command = renamed("`/dep$0loy`", "/ship");
        expect![[r#"
            .claude/agents/review.md: skills: [«ship», db:seed, style]
            .claude/settings.json: {"permissions": {"deny": ["Skill(«ship» *)", "Bash(deploy)", "Agent(reviewer)"]},
            .claude/settings.json: "skillOverrides": {"«ship»": "name-only"}}
            .claude/skills/deploy/SKILL.md: description: Use for /«ship».
            .claude/skills/deploy/SKILL.md: name: «ship»
            CLAUDE.md: See [it](«.claude/skills/ship/SKILL.md»).
            CLAUDE.md: Run `/«ship»`, /db:seed or /lint, never `rm -rf /deploy` or `app.get("/deploy")`.
            api/CLAUDE.md: Then /«ship», with subagent_type: "Reviewer".
            .claude/skills/deploy → .claude/skills/ship
        "#]]
        .assert_eq(&by_command);
        for at in ["name: dep$0loy", "[$0deploy,", "Skill(d$0eploy"] {
            assert_eq!(renamed(at, "ship"), by_command, "{at}");
        }
        let ending = |line: &str| {
            if line.is_empty() || line.starts_with("//-") {
                "\n"
            } else {
                "\r\n"
            }
        };
        let with_crlf: String = PROJECT
            .lines()
            .flat_map(|line| [line, ending(line)])
            .collect();
        assert_eq!(
            renamed_in(&with_crlf, "name: dep$0loy", "배포"),
            by_command.replace("ship", "배포")
        );
    }

    #[test]
    fn a_command_an_alias_and_a_subagent() {
        expect![[r#"
            .claude/agents/review.md: skills: [deploy, «data:fill», style]
            CLAUDE.md: Run `/deploy`, /«data:fill» or /lint, never `rm -rf /deploy` or `app.get("/deploy")`.
            .claude/commands/db/seed.md → .claude/commands/data/fill.md
        "#]]
        .assert_eq(&renamed("/db:se$0ed", "data:fill"));
        expect![[r#"
            .claude/skills/style/SKILL.md: name: '«tidy»'
            CLAUDE.md: Run `/deploy`, /db:seed or /«tidy», never `rm -rf /deploy` or `app.get("/deploy")`.
        "#]]
        .assert_eq(&renamed("/li$0nt", "tidy"));
        expect![[r#"
            .claude/agents/lead.md: tools: Read, Agent(worker, «critic»)
            .claude/agents/review.md: name: «critic»
            .claude/settings.json: {"permissions": {"deny": ["Skill(deploy *)", "Bash(deploy)", "Agent(«critic»)"]},
            .claude/skills/deploy/SKILL.md: agent: «critic»
            api/CLAUDE.md: Then /deploy, with subagent_type: "«critic»".
        "#]]
        .assert_eq(&renamed("name: rev$0iewer", "critic"));
    }

    #[test]
    fn a_mention_and_a_bundled_file() {
        expect![[r#"
            .claude/skills/deploy/SKILL.md: Read @«guides/a.png» and ${CLAUDE_SKILL_DIR}/notes.md.
            docs/a.md → guides/a.png
        "#]]
        .assert_eq(&renamed("@do$0cs", "guides/a.png"));
        expect![[r#"
            .claude/skills/deploy/SKILL.md: Read @docs/a.md and ${CLAUDE_SKILL_DIR}/«references/notes.md».
            .claude/skills/deploy/notes.md → .claude/skills/deploy/references/notes.md
        "#]]
        .assert_eq(&renamed("}/no$0tes", "references/notes.md"));
    }

    #[test]
    fn refuses() {
        let skill = [
            "db:seed", "style", "lint", "mine", "simplify", "a b", "../x", "",
        ]
        .map(|new| renamed("`/$0deploy", new));
        let command = ["deploy", "db:SKILL"].map(|new| renamed("/db$0:seed", new));
        let subagent = ["Lead", "explore", "true"].map(|new| renamed("agent: $0reviewer", new));
        let personal = renamed_in(
            &format!("{PROJECT}//- web/CLAUDE.md\n/mine\n"),
            "\n/mi$0ne",
            "ours",
        );
        expect![[r#"
            `db:seed` cannot be its name: use letters, digits, `-` and `_`.
            `style` is already the name of `.claude/skills/style/SKILL.md`.
            `lint` is already the name of `.claude/skills/style/SKILL.md`.
            `mine` is already the name of `~/.claude/commands/mine.md`.
            `simplify` is already the name of a built-in one.
            `a b` cannot be its name: use letters, digits, `-` and `_`.
            `../x` cannot be its name: use letters, digits, `-` and `_`.
            `  ` cannot be its name: use letters, digits, `-` and `_`.
            `deploy` is already the name of `.claude/skills/deploy/SKILL.md`.
            `db:SKILL` cannot be its name: use letters, digits, `-` and `_`.
            `Lead` is already the name of `.claude/agents/lead.md`.
            `explore` is already the name of a built-in one.
            `.claude/agents/lead.md` has a reference that would no longer lead to its file.
            `~/.claude/commands/mine.md` is not this project's. Rename it from its own file.
        "#]]
        .assert_eq(&(skill.concat() + &command.concat() + &subagent.concat() + &personal));
    }

    #[test]
    fn a_move_in_the_file_tree() {
        let fixture = Fixture::new(PROJECT);
        let claude = fixture.model.project().root.join(".claude");
        let moved = |from, to| {
            show(
                &fixture,
                &edits_for_moves(
                    &fixture.model,
                    &[(paths::join(&claude, from), paths::join(&claude, to))],
                ),
            )
        };
        expect![[r#"
            .claude/agents/review.md: skills: [deploy, «data:seed», style]
            CLAUDE.md: Run `/deploy`, /«data:seed» or /lint, never `rm -rf /deploy` or `app.get("/deploy")`.
        "#]]
        .assert_eq(&moved("commands/db", "commands/data"));
        expect![[r#"
            .claude/agents/review.md: skills: [deploy, «seed», style]
            CLAUDE.md: Run `/deploy`, /«seed» or /lint, never `rm -rf /deploy` or `app.get("/deploy")`.
        "#]]
        .assert_eq(&moved("commands/db/seed.md", "skills/seed/SKILL.md"));
        assert_eq!(
            moved("commands/db/seed.md", "commands/style.md"),
            "",
            "the skill keeps this name"
        );
        assert_eq!(moved("agents/review.md", "agents/critic.md"), "");
    }

    #[test]
    fn a_subagent_keeps_its_memory() {
        let project = "//- .claude/agents/a.md\n---\nname: tester\ndescription: A.\nmemory: project\n---\n\
                       See `.claude/agent-memory/tester/MEMORY.md`.\n//- .claude/agent-memory/tester/MEMORY.md\nNotes.\n";
        expect![[r#"
            .claude/agents/a.md: See `«.claude/agent-memory/prover/MEMORY.md»`.
            .claude/agents/a.md: name: «prover»
            .claude/agent-memory/tester → .claude/agent-memory/prover
        "#]]
        .assert_eq(&renamed_in(project, "name: te$0ster", "prover"));
    }

    #[test]
    fn a_skill_that_is_off_stays_off() {
        let project = "//- CLAUDE.md\nRun /a.\n//- .claude/skills/a/SKILL.md\n---\nname: a\n---\n\
                       //- .claude/settings.local.json\n{\"skillOverrides\": {\"a\": \"off\"}}\n";
        expect![[r#"
            .claude/settings.local.json: {"skillOverrides": {"«b»": "off"}}
            .claude/skills/a/SKILL.md: name: «b»
            CLAUDE.md: Run /«b».
            .claude/skills/a → .claude/skills/b
        "#]]
        .assert_eq(&renamed_in(project, "name: $0a", "b"));
    }

    #[test]
    fn each_subfolder_means_its_own_skill() {
        let project = "//- api/.claude/skills/test/SKILL.md\nA.\n//- api/CLAUDE.md\nRun /test.\n\
                       //- web/.claude/skills/test/SKILL.md\nB.\n//- web/CLAUDE.md\nUse /test.\n";
        expect![[r#"
            web/CLAUDE.md: Use /«e2e».
            web/.claude/skills/test → web/.claude/skills/e2e
        "#]]
        .assert_eq(&renamed_in(project, "Use /te$0st", "e2e"));
    }

    #[cfg(unix)]
    #[test]
    fn a_link_gives_the_name_and_is_what_moves() {
        let project =
            "//- CLAUDE.md\nRun /a.\n//- .agents/skills/a/SKILL.md\n---\nname: a\n---\nA.\n";
        let one = format!("{project}//- .claude/skills/a -> ../../.agents/skills/a\n");
        expect![[r#"
            CLAUDE.md: Run /«b».
            .claude/skills/a → .claude/skills/b
        "#]]
        .assert_eq(&renamed_in(&one, "Run /$0a", "b"));
        let all = format!("{project}//- .claude/skills -> ../.agents/skills\n");
        expect![[r#"
            .agents/skills/a/SKILL.md: name: «b»
            CLAUDE.md: Run /«b».
            .agents/skills/a → .agents/skills/b
        "#]]
        .assert_eq(&renamed_in(&all, "Run /$0a", "b"));
    }

    #[test]
    fn a_plugins_names_keep_their_prefix() {
        let project = "//- .claude-plugin/plugin.json\n{ \"name\": \"kit\" }\n\
            //- skills/tides/SKILL.md\n---\nname: tides\ndescription: T.\n---\nsubagent_type: kit:scout\n\
            //- agents/s.md\n---\nname: scout\ndescription: S.\nskills: [tides]\n---\nRun /kit:tides.\n";
        let renames = [("/kit:ti$0des", "moon"), ("name: sc$0out", "kit:pilot")];
        expect![[r#"
            agents/s.md: skills: [«moon»]
            agents/s.md: Run /«kit:moon».
            skills/tides/SKILL.md: name: «moon»
            skills/tides → skills/moon
            agents/s.md: name: «pilot»
            skills/tides/SKILL.md: subagent_type: «kit:pilot»
        "#]]
        .assert_eq(
            &renames
                .map(|(at, new)| renamed_in(project, at, new))
                .concat(),
        );
    }
}
