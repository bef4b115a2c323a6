use std::path::Path;

use crate::checks::{Check, Finding, kinds};
use crate::files::paths;
use crate::model::plugins::Plugin;
use crate::model::{Absence, Document, OfferKind, Scope};
use crate::project::Level;
use crate::release::PLUGIN_FOLDER;
use crate::text::wording::code;

pub const CHECK: Check = Check {
    code: "shadowed-skill",
    level: Level::Warning,
    summary: "A skill, a command or a subagent loses its name to another, and is never offered.",
    why: "A skill beats a command, but in a plugin the command wins. Next, \
          the user's skill or command beats the project's, which the editor and \
          `check --user` report. Of two subagents with one `name`, only one is offered. Replacing a built-in, or \
          losing to a folder nearer to where Claude Code starts, is no fault.",
    bad: "//- .claude/skills/deploy/SKILL.md\n---\ndescription: Deploys the app.\n---\n\
          //- .claude/commands/deploy.md\nDeploy the old way.\n",
    good: "//- .claude/skills/deploy/SKILL.md\n---\ndescription: Deploys the app.\n---\n\
           //- .claude/commands/deploy-legacy.md\nDeploy the old way.\n",
    kinds: kinds::OFFERS,
    run,
};

fn run(document: &Document<'_>) -> Vec<Finding> {
    finding(document).into_iter().collect()
}

fn finding(document: &Document<'_>) -> Option<Finding> {
    let offer = document.offer()?;
    let Err(Absence::Shadowed(path)) = &offer.outcome else {
        return None;
    };
    // A user's file that gives way in one project still serves the others.
    if document.source.is_none() || offer.scope != Scope::Project {
        return None;
    }
    if document
        .plugin()
        .is_some_and(|plugin| is_used_otherwise(document, plugin, path))
    {
        return None;
    }
    let name = code(&offer.name);
    let other = document.name(path);
    if offer.kind == OfferKind::Subagent {
        let message = format!(
            "{other} is also named {name}, and only one of the two is offered. Rename or remove one."
        );
        return Some(Finding::new(offer.value("name")?.span.clone(), message));
    }
    let message = format!(
        "{other} takes the name {name}, so this {} is never offered. Rename or remove one.",
        offer.kind.noun()
    );
    Some(Finding::new(document.first_line(), message))
}

/// The command that wins may send Claude to this file, and the plugin may have skills for a tool without commands.
fn is_used_otherwise(document: &Document<'_>, plugin: &Plugin, winner: &Path) -> bool {
    let tree = &document.project.tree;
    let is_other_manifest =
        |name: &String| name.starts_with('.') && name.ends_with("-plugin") && name != PLUGIN_FOLDER;
    let own = paths::relative(&plugin.root, document.path);
    tree.list(&plugin.root).iter().any(is_other_manifest)
        || tree.source(winner).is_some_and(|it| it.text.contains(&own))
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use crate::fixture::check;

    #[test]
    fn the_loser_is_told_who_wins() {
        check(
            "//- .claude/commands/ship.md\nOurs.\n//- ~/.claude/commands/ship.md\nMine.\n\
             //- .claude/agents/a.md\n---\nname: reviewer\ndescription: A.\n---\n\
             //- .claude/agents/b.md\n---\nname: reviewer\ndescription: B.\n---\n",
            expect![[r#"
                .claude/agents/a.md:2 «reviewer» warning[shadowed-skill]: `.claude/agents/b.md` is also named `reviewer`, and only one of the two is offered. Rename or remove one.
                .claude/commands/ship.md:1 «Ours.» warning[shadowed-skill]: `~/.claude/commands/ship.md` takes the name `ship`, so this command is never offered. Rename or remove one.
            "#]],
        );
    }

    #[test]
    fn what_is_replaced_on_purpose_is_no_fault() {
        check(
            "//- .claude/commands/init.md\nOurs.\n//- web/.claude/commands/init.md\nThe site's.\n\
             //- .claude/agents/a.md\n---\nname: init\ndescription: Ours.\n---\n\
             //- ~/.claude/agents/a.md\n---\nname: init\ndescription: Mine.\n---\n",
            expect![""],
        );
    }
}
