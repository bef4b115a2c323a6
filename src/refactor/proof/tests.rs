//! One edit for each refusal, and beside it the nearest one that passes.

use std::path::PathBuf;

use super::{Proposal, Prover};
use crate::checks::{Fix, Goal};
use crate::files::{Change, paths};
use crate::fixture::Fixture;
use crate::text::Edit;

const PASSES: &str = "passes";

/// A project whose edits are offered in its `CLAUDE.md`.
struct Case(Fixture);

impl Case {
    fn new(text: &str) -> Case {
        Case(Fixture::new(text))
    }

    fn path(&self, name: &str) -> PathBuf {
        paths::join(&self.0.model.project().root, name)
    }

    fn edit(&self, name: &str, old: &str, new: &str) -> Change {
        let at = std::fs::read_to_string(self.path(name))
            .unwrap()
            .find(old)
            .unwrap();
        Change::Edit(self.path(name), Edit::replace(at..at + old.len(), new))
    }

    fn create(&self, name: &str, text: &str) -> Change {
        Change::Create(self.path(name), text.to_owned())
    }

    fn rename(&self, from: &str, to: &str) -> Change {
        Change::Rename(self.path(from), self.path(to))
    }

    fn loads(&self, name: &str) -> Goal {
        Goal::Loads(self.path(name))
    }

    fn verdict(&self, goal: Goal, changes: &[Change]) -> String {
        self.verdict_in("CLAUDE.md", None, goal, changes)
    }

    fn verdict_in(
        &self,
        holder: &str,
        mends: Option<&'static str>,
        goal: Goal,
        changes: &[Change],
    ) -> String {
        let fix = Fix::safe("", changes.to_vec(), goal);
        match Prover::new(&self.0.model, &[]).prove(&[Proposal {
            holder: &self.path(holder),
            fix: &fix,
            mends,
        }]) {
            Ok(_) => PASSES.to_owned(),
            Err(refusal) => refusal.message(self.0.model.project()),
        }
    }
}

#[test]
fn a_file_that_is_not_ours() {
    let case = Case::new(
        "//- CLAUDE.md\n@a.go\n//- a.go\nOne.\n//- ../b.md\nOne.\n//- .git/c\nOne.\n//- .env\nOne.\n",
    );
    for name in ["a.go", "../b.md", ".git/c", ".env"] {
        let verdict = case.verdict(Goal::Keeps, &[case.edit(name, "One", "Two")]);
        assert!(
            verdict.ends_with("is not ours to change."),
            "{name}: {verdict}"
        );
    }
}

#[test]
fn changes_that_overlap_or_overwrite() {
    let case = Case::new("//- CLAUDE.md\nOne two.\n//- a.md\nA.\n//- b.md\nB.\n");
    let overlapping = vec![
        case.edit("CLAUDE.md", "One t", "x"),
        case.edit("CLAUDE.md", "two", "y"),
    ];
    for changes in [
        overlapping,
        vec![case.rename("a.md", "b.md")],
        vec![case.create("a.md/c.md", "C.")],
    ] {
        assert_eq!(
            case.verdict(Goal::Keeps, &changes),
            "`.` cannot take these changes without losing text."
        );
    }
}

#[test]
fn text_that_enters_or_leaves_git() {
    let case = Case::new(
        "//- CLAUDE.md\nText.\n//- .gitignore\nmine*\n//- mine.md\nA.\n//- ours.md\nB.\n",
    );
    let verdict = |from, to| case.verdict(Goal::Same, &[case.rename(from, to)]);
    assert_eq!(
        verdict("mine.md", "a.md"),
        "`a.md` would put text that git ignores into git."
    );
    assert_eq!(
        verdict("ours.md", "mine2.md"),
        "`mine2.md` is ignored by git, so the text would leave the repository."
    );
    assert_eq!(verdict("mine.md", "mine2.md"), PASSES);
}

#[test]
fn a_missed_goal() {
    let case = Case::new("//- CLAUDE.md\nText.\n//- a.md\nA.\n//- .claude/rules/r.md\nRule.\n");
    let import = |with| case.verdict(case.loads("a.md"), &[case.edit("CLAUDE.md", "Text.", with)]);
    assert_eq!(import("`@a.md`"), "`a.md` would not load.");
    assert_eq!(import("@a.md"), PASSES);

    let rule = ".claude/rules/r.md";
    let changes = [case.edit(rule, "", "---\npaths: a.md\n---\n")];
    let scope =
        |wanted: &str| case.verdict_in(rule, None, Goal::Scopes(wanted.to_owned()), &changes);
    assert_eq!(
        scope("b.md"),
        "`.claude/rules/r.md` would not have these `paths`."
    );
    assert_eq!(scope("a.md"), PASSES);
    assert_eq!(
        case.verdict(Goal::Keeps, &changes),
        "`.claude/rules/r.md` would load for other files."
    );
}

#[test]
fn an_effect_that_is_not_declared() {
    let case = Case::new("//- CLAUDE.md\nText.\n\n@a.md\n//- a.md\nA.\n//- b.md\nB.\n");
    let verdict = |goal, old, new| case.verdict(goal, &[case.edit("CLAUDE.md", old, new)]);
    assert_eq!(
        verdict(Goal::Keeps, "@a.md", ""),
        "`a.md` would no longer load."
    );
    assert_eq!(verdict(Goal::Drops(case.path("a.md")), "@a.md", ""), PASSES);
    assert_eq!(
        verdict(Goal::Keeps, "Text.", "@b.md"),
        "`b.md` would start to load."
    );
    assert_eq!(
        verdict(Goal::Same, "Text.", "Other."),
        "`CLAUDE.md` would give Claude other text."
    );
    assert_eq!(verdict(Goal::Keeps, "Text.", "Other."), PASSES);
}

/// The new import reaches `d.md` first, and too deep for `e.md`, which then loads only in `db/`.
#[test]
fn loading_one_file_must_not_make_another_load_later() {
    let case = Case::new(
        "//- CLAUDE.md\nText.\n\n@d.md\n//- a.md\n@b.md\n//- b.md\n@c.md\n//- c.md\n@d.md\n//- d.md\n@db/e.md\n\
         //- db/e.md\nE.\n//- db/CLAUDE.md\n@e.md\n",
    );
    let verdict = case.verdict(
        case.loads("a.md"),
        &[case.edit("CLAUDE.md", "Text.", "@a.md")],
    );
    assert_eq!(verdict, "`db/e.md` would load for other files.");
}

#[test]
fn a_reference_that_is_lost() {
    let case = Case::new("//- CLAUDE.md\nSee [a](a.md#one).\n//- a.md\n# One\n");
    let lost = "`CLAUDE.md` has a reference that would no longer lead to its file.";
    assert_eq!(
        case.verdict(Goal::Keeps, &[case.rename("a.md", "b.md")]),
        lost
    );
    assert_eq!(
        case.verdict(Goal::Keeps, &[case.edit("CLAUDE.md", "#one", "#two")]),
        lost
    );
    assert_eq!(
        case.verdict(
            Goal::Keeps,
            &[
                case.rename("a.md", "b.md"),
                case.edit("CLAUDE.md", "a.md", "b.md")
            ]
        ),
        PASSES
    );
}

fn rename_to_claude_md(others: &str) -> String {
    let case = Case::new(&format!("//- .claude.md\nText.\n{others}"));
    let changes = [case.rename(".claude.md", "CLAUDE.md")];
    case.verdict_in(
        ".claude.md",
        Some("unloaded-file"),
        case.loads("CLAUDE.md"),
        &changes,
    )
}

const NAMED_ELSEWHERE: &str =
    "`CLAUDE.md` has a name that a link elsewhere in the project does not know.";

#[test]
fn a_rename_that_hides_or_strands_another_file() {
    assert_eq!(
        rename_to_claude_md("//- README.md\nSee [it](other.md), Claude.\n"),
        PASSES
    );
    assert_eq!(
        rename_to_claude_md("//- db/AGENTS.md\nRule.\n"),
        "`db/AGENTS.md` would no longer load."
    );
    assert_eq!(
        rename_to_claude_md("//- docs/a.md\nSee [it](../.claude.md#top).\n"),
        NAMED_ELSEWHERE
    );
    assert_eq!(
        rename_to_claude_md("//- GEMINI.md\n@.claude.md\n"),
        NAMED_ELSEWHERE
    );
}

#[cfg(unix)]
#[test]
fn a_rename_that_breaks_a_symbolic_link() {
    for link in [
        "//- GEMINI.md -> .claude.md\n",
        "//- tools/PROMPT -> ../.claude.md\n",
        "//- .gitignore\nMINE.md\n//- MINE.md -> .claude.md\n",
    ] {
        assert_eq!(rename_to_claude_md(link), NAMED_ELSEWHERE, "{link}");
    }
}

#[test]
fn a_diagnostic_that_stays_or_is_new() {
    let case = Case::new("//- CLAUDE.md\nText.\n\n@gone.md\n");
    let verdict = |mends, old, new| {
        case.verdict_in(
            "CLAUDE.md",
            mends,
            Goal::Keeps,
            &[case.edit("CLAUDE.md", old, new)],
        )
    };
    let refused = "`CLAUDE.md` would get `unresolved-import`: `lost.md` does not exist, so nothing loads. Mend the path, create the file or remove the import.";
    assert_eq!(verdict(None, "Text.", "@lost.md"), refused);
    assert_eq!(
        verdict(Some("unresolved-import"), "@gone.md", "@lost.md"),
        refused
    );
    assert_eq!(verdict(Some("unresolved-import"), "@gone.md", ""), PASSES);
}

#[test]
fn a_context_over_its_budget() {
    let case = Case::new(
        "//- CLAUDE.md\nText.\n//- a.md (9 times)\nA.\n//- .claude-md-lsp.toml\nmax-context-lines = 5\n",
    );
    let verdict = case.verdict(
        case.loads("a.md"),
        &[case.edit("CLAUDE.md", "Text.", "@a.md")],
    );
    assert_eq!(verdict, "`a.md` would take the context over its budget.");
}

#[test]
fn a_skill_that_appears_vanishes_or_changes() {
    let skill = ".claude/skills/a/SKILL.md";
    let command = ".claude/commands/b.md";
    let agent = ".claude/agents/c.md";
    let case = Case::new(&format!(
        "//- CLAUDE.md\nHi.\n//- {skill}\n---\ndescription: Deploys.\n---\nSteps.\n//- {command}\nShip.\n\
         //- {agent}\n---\nname: one\ndescription: Reviews.\n---\n"
    ));
    let problem = |goal, change| {
        case.verdict(goal, &[change])
            .rsplit("` ")
            .next()
            .unwrap()
            .to_owned()
    };
    assert_eq!(
        problem(Goal::Same, case.edit(skill, "Steps", "Other steps")),
        "would give Claude other text."
    );
    assert_eq!(
        problem(Goal::Keeps, case.edit(skill, "Deploys", "Ships")),
        PASSES
    );
    assert_eq!(
        problem(
            Goal::Same,
            case.edit(command, "Ship", "<!-- A comment. -->\nShip")
        ),
        "would give Claude other text."
    );
    assert_eq!(
        problem(Goal::Keeps, case.edit(agent, "one", "two")),
        "would be offered under another name."
    );
    assert_eq!(
        problem(Goal::Keeps, case.edit(agent, "name", "title")),
        "would no longer be offered."
    );
    assert_eq!(
        problem(
            Goal::Keeps,
            case.edit(skill, "description", "paths: src\ndescription")
        ),
        "would be offered for other files."
    );
    assert_eq!(
        problem(Goal::Keeps, case.create(".claude/commands/d.md", "New.")),
        "would start to be offered."
    );
    let moved_to = |name: &str| case.rename(skill, &format!(".claude/skills/{name}/SKILL.md"));
    assert_eq!(problem(Goal::Moves, moved_to("free")), PASSES);
    assert_eq!(
        case.verdict(Goal::Moves, &[moved_to("b")]),
        format!("`{command}` would no longer be offered.")
    );
}
