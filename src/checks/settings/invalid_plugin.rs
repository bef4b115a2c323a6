use std::path::Path;

use super::json_faults;
use crate::checks::{Check, Finding};
use crate::files::paths;
use crate::model::plugins::{self, Plugin};
use crate::model::{Absence, Document, DocumentKind, Offer, OfferKind, Placement, Resolution};
use crate::project::Level;
use crate::release::{
    AGENTS, COMMANDS, HOOKS_FILE, HOOKS_FOLDER, PLUGIN_FOLDER_PLACEHOLDER, SKILL_MD, SKILLS,
};
use crate::syntax::limits::EXAMINED;
use crate::syntax::plugins::{MarketplaceEntry, PluginPart, entries};
use crate::syntax::settings::SettingsFault;
use crate::syntax::{Form, Json, Reference};
use crate::text::wording::{self, code};

pub const CHECK: Check = Check {
    code: "invalid-plugin",
    level: Level::Warning,
    summary: "A manifest or a marketplace loses a plugin, or a part of it.",
    why: "One path without `./`, or a folder under `agents`, and nothing of the plugin loads. A path that leads nowhere \
          is passed over. `commands` and `agents` replace the folders of those names, so a file that they leave out is \
          dropped, which gets a note. Parts inside `.claude-plugin/` are not read. Keys that cost nothing when they are \
          wrong are left to `claude plugin validate`.",
    bad: "//- .claude-plugin/plugin.json\n{ \"name\": \"kit\", \"skills\": \"skills/\" }\n\
          //- skills/deploy/SKILL.md\n---\ndescription: Deploys the app.\n---\n",
    good: "//- .claude-plugin/plugin.json\n{ \"name\": \"kit\", \"skills\": \"./skills/\" }\n\
           //- skills/deploy/SKILL.md\n---\ndescription: Deploys the app.\n---\n",
    kinds: &[DocumentKind::Plugin],
    run,
};

fn run(document: &Document<'_>) -> Vec<Finding> {
    let (Some(file), Some(Placement::Plugin(part))) = (document.plugin_file(), &document.placement)
    else {
        return Vec::new();
    };
    let consequence = match part {
        PluginPart::Manifest => "nothing of this plugin loads",
        PluginPart::Marketplace => "no plugin of this marketplace loads",
        PluginPart::Hooks => "none of these hooks runs",
    };
    let faults = file
        .json
        .faults
        .iter()
        .filter(|fault| !matches!(fault, SettingsFault::Hook(_)));
    let mut findings: Vec<Finding> = faults
        .take(EXAMINED)
        .map(|fault| of_fault(document, fault, consequence))
        .collect();
    let Some(root) = file.json.root.as_ref().filter(|_| findings.is_empty()) else {
        return findings;
    };
    if *part == PluginPart::Marketplace {
        findings.extend(entries(root).flat_map(|entry| of_entry(document, entry)));
    }
    if let (PluginPart::Manifest, Some(plugin)) = (part, document.plugin()) {
        findings.extend(
            [
                (COMMANDS, OfferKind::Command),
                (AGENTS, OfferKind::Subagent),
            ]
            .into_iter()
            .filter_map(|(key, kind)| left_out(document, plugin, root.get(key)?, kind)),
        );
        findings.extend(stranded_parts(document, plugin));
    }
    let parts = document
        .all_references()
        .filter(|it| it.form == Form::PluginPart);
    let dead: Vec<Finding> = parts
        .filter(|it| findings.iter().all(|known| known.span != it.whole))
        .filter_map(|it| dead_path(document, it))
        .collect();
    findings.extend(dead);
    findings.truncate(EXAMINED);
    findings
}

fn of_fault(document: &Document<'_>, fault: &SettingsFault, consequence: &str) -> Finding {
    let root = document
        .plugin_file()
        .and_then(|file| file.json.root.as_ref());
    let (span, problem, fix) = json_faults::describe(document, root, fault);
    Finding::new(span, format!("{problem}, so {consequence}.")).with(fix)
}

fn of_entry(document: &Document<'_>, entry: MarketplaceEntry<'_>) -> Vec<Finding> {
    const CONSEQUENCE: &str = "nothing of this plugin loads";
    let wrong = entry
        .wrong_values(document.text())
        .into_iter()
        .map(SettingsFault::Value);
    let mut findings: Vec<Finding> = wrong
        .map(|fault| of_fault(document, &fault, CONSEQUENCE))
        .collect();
    let manifest = entry
        .folder()
        .map(|it| plugins::manifest_of(&paths::join(plugins::folder_of(document.path), &it)));
    if let (Some(strict), Some(manifest)) = (entry.sole_authority(), manifest)
        && entry.declares_parts()
        && document.project.tree.exists(&manifest)
    {
        let message = format!(
            "This entry lists parts and is not `strict`, while the plugin has {} too, so {CONSEQUENCE}. Remove one of the two.",
            document.name(&manifest)
        );
        findings.push(Finding::new(strict.span.clone(), message));
    }
    findings
}

fn dead_path(document: &Document<'_>, part: &Reference) -> Option<Finding> {
    let path = document.expected(part)?;
    let name = document.name(&path);
    let message = match document.resolve(part) {
        // The entry's own folder is reported.
        Resolution::Missing
            if part.within.is_some()
                && !document
                    .project
                    .tree
                    .exists(&document.resolver().first_start(part)?) =>
        {
            return None;
        }
        Resolution::Missing => {
            format!("{name} does not exist, so nothing loads from there. Mend or remove the path.")
        }
        Resolution::Found(_)
            if paths::name(&path) == SKILL_MD && document.model.offer_of(&path).is_none() =>
        {
            "A skill is listed by its folder, so this one does not load. Leave out `/SKILL.md`."
                .to_owned()
        }
        _ => return None,
    };
    Some(Finding::new(part.whole.clone(), message))
}

/// The author may mean to hold them back.
fn left_out(
    document: &Document<'_>,
    plugin: &Plugin,
    list: &Json,
    kind: OfferKind,
) -> Option<Finding> {
    let is_dropped = |offer: &&Offer| {
        let is_own = offer.kind == kind
            && offer.claude_folder == plugin.root
            && offer.own_description().is_some();
        is_own
            && document
                .model
                .offer_of(&offer.real)
                .is_some_and(|it| it.outcome == Err(Absence::NotInManifest))
    };
    let dropped: Vec<String> = document
        .model
        .offers()
        .iter()
        .filter(is_dropped)
        .map(|it| code(paths::relative(&plugin.root, &it.path)))
        .collect();
    if dropped.is_empty() {
        return None;
    }
    let message = format!(
        "This replaces the usual folder, so Claude Code drops {}. Add what should load.",
        wording::list(dropped, 3)
    );
    Some(Finding::new(list.span.start..list.span.start + 1, message).at_most(Level::Info))
}

/// [plugin-offers, plugin-hooks]
fn stranded_parts(document: &Document<'_>, plugin: &Plugin) -> Vec<Finding> {
    let tree = &document.project.tree;
    let is_read = |path: &Path| {
        let commands = plugin.commands.iter().map(|(path, _)| path);
        let mut places = plugin
            .skills
            .iter()
            .chain(commands)
            .chain(&plugin.agents)
            .chain(&plugin.hook_files);
        places
            .any(|place| tree.exists(place) && paths::contains(&tree.real(path), &tree.real(place)))
    };
    let has_own = |name: &str| tree.exists(&plugin.root.join(name));
    let inside = [SKILLS, COMMANDS, AGENTS, HOOKS_FOLDER]
        .into_iter()
        .filter(|name| !has_own(name))
        .map(|name| (document.folder().join(name), name));
    let mut stranded: Vec<_> = inside
        .filter(|(path, _)| tree.folder(path).is_some())
        .map(|(path, name)| (path, format!("{name}/")))
        .collect();
    // Other tools have their hooks at the top too, and know no such variable.
    let at_top = [
        plugin.root.join(HOOKS_FILE),
        document.folder().join(HOOKS_FILE),
    ]
    .into_iter();
    if document
        .hooks()
        .is_some_and(|it| it.hooks().next().is_none())
        && !plugin.hook_files.iter().any(|file| tree.exists(file))
    {
        let own = at_top.filter(|path| {
            tree.source(path)
                .is_some_and(|it| it.text.contains(PLUGIN_FOLDER_PLACEHOLDER))
        });
        stranded.extend(own.map(|path| (path, format!("{HOOKS_FOLDER}/{HOOKS_FILE}"))));
    }
    let finding = |(path, place): (std::path::PathBuf, String)| {
        let message = format!(
            "Claude Code does not read {}. Move it to `{place}`, beside `.claude-plugin/`.",
            document.name(&path)
        );
        Finding::new(document.first_line(), message)
    };
    stranded
        .into_iter()
        .filter(|(path, _)| !is_read(path))
        .map(finding)
        .collect()
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use crate::fixture::check;

    #[test]
    fn manifests() {
        check(
            r#"
//- a/.claude-plugin/plugin.json
{ "name": "a", "skills": "skills/", "agents": "./agents/", "author": "Somebody" }
//- a/skills/x/SKILL.md
---
description: X.
---
//- b/.claude-plugin/plugin.json
{ "name": "b", "agents": ["./agents/one.md", "./agents/gone.md"], "skills": ["./more/x/SKILL.md"] }
//- b/agents/one.md
---
description: One.
---
//- b/agents/two.md
---
description: Two.
---
//- b/more/x/SKILL.md
---
description: X.
---
//- 한글/.claude-plugin/plugin.json
{ "name": "한글" }
//- 한글/.claude-plugin/commands/go.md
Go.
//- 한글/hooks.json
{ "hooks": { "Stop": [{ "hooks": [{ "type": "command", "command": "${CLAUDE_PLUGIN_ROOT}/a.sh" }] }] } }
//- d/.claude-plugin/plugin.json
{ "name": "d" }
//- d/hooks/hooks.json
{ "hooks": {}, }
"#,
            expect![[r#"
                a/.claude-plugin/plugin.json:1 «"skills/"» warning[invalid-plugin]: `skills` must give paths that start with `./`, so nothing of this plugin loads.
                  ? Write `"./skills/"`
                a/.claude-plugin/plugin.json:1 «"./agents/"» warning[invalid-plugin]: `agents` must give `.md` files whose paths start with `./`, so nothing of this plugin loads.
                b/.claude-plugin/plugin.json:1 «[» info[invalid-plugin]: This replaces the usual folder, so Claude Code drops `agents/two.md`. Add what should load.
                b/.claude-plugin/plugin.json:1 «"./agents/gone.md"» warning[invalid-plugin]: `b/agents/gone.md` does not exist, so nothing loads from there. Mend or remove the path.
                b/.claude-plugin/plugin.json:1 «"./more/x/SKILL.md"» warning[invalid-plugin]: A skill is listed by its folder, so this one does not load. Leave out `/SKILL.md`.
                d/hooks/hooks.json:1 «,» warning[invalid-plugin]: This is not strict JSON (`Trailing commas are not allowed`), so none of these hooks runs.
                  ! Remove the trailing comma
                한글/.claude-plugin/plugin.json:1 «{ "name": "한글" }» warning[invalid-plugin]: Claude Code does not read `한글/.claude-plugin/commands`. Move it to `commands/`, beside `.claude-plugin/`.
                한글/.claude-plugin/plugin.json:1 «{ "name": "한글" }» warning[invalid-plugin]: Claude Code does not read `한글/hooks.json`. Move it to `hooks/hooks.json`, beside `.claude-plugin/`.
                //- d/hooks/hooks.json
                { "hooks": {} }
            "#]],
        );
    }

    #[test]
    fn marketplaces() {
        check(
            r#"
//- .claude-plugin/marketplace.json
{ "name": "m", "owner": { "name": "M" }, "plugins": [
  { "name": "gone", "source": "./gone", "skills": ["./x"] },
  { "name": "bare", "source": "plugins/a" },
  { "name": "a", "source": "./plugins/a", "strict": false, "skills": ["./lost"] },
  { "name": "far", "source": { "source": "github", "repo": "a/b" } }
] }
//- plugins/a/.claude-plugin/plugin.json
{ "name": "a" }
"#,
            expect![[r#"
                .claude-plugin/marketplace.json:2 «"./gone"» warning[invalid-plugin]: `gone` does not exist, so nothing loads from there. Mend or remove the path.
                .claude-plugin/marketplace.json:3 «"plugins/a"» warning[invalid-plugin]: `source` must give paths that start with `./`, so nothing of this plugin loads.
                  ? Write `"./plugins/a"`
                .claude-plugin/marketplace.json:4 «false» warning[invalid-plugin]: This entry lists parts and is not `strict`, while the plugin has `plugins/a/.claude-plugin/plugin.json` too, so nothing of this plugin loads. Remove one of the two.
                .claude-plugin/marketplace.json:4 «"./lost"» warning[invalid-plugin]: `plugins/a/lost` does not exist, so nothing loads from there. Mend or remove the path.
            "#]],
        );
    }

    #[test]
    fn the_other_checks_go_by_the_plugins_rules() {
        check(
            r#"
//- .claude-plugin/plugin.json
{ "name": "kit" }
//- skills/bare/SKILL.md
Run `${CLAUDE_PLUGIN_ROOT}/bin/gone.sh`, then `${CLAUDE_PLUGIN_ROOT}/bin/a.sh` with subagent_type: scout.
//- skills/flat.md
---
description: Flat.
---
//- skills/same/SKILL.md
---
description: Skill.
paths: "*.nothing"
---
//- commands/same.md
---
description: Command.
---
//- agents/scout.md
---
description: Looks.
skills: [same]
hooks: { Stop: [{ hooks: [{ type: command, command: date }] }] }
---
//- agents/README.md
Notes.
//- bin/a.sh
exit 0
//- hooks/hooks.json
{ "hooks": { "SubagentStart": [{ "matcher": "scout", "hooks": [
  { "type": "command", "command": "sh bin/a.sh" },
  { "type": "command", "command": "sh scripts/theirs.sh" },
  { "type": "command", "command": "sh \"${CLAUDE_PLUGIN_ROOT}/bin/b.sh\"" }
] }], "stop": [{ "hooks": [] }] } }
"#,
            expect![[r#"
                agents/README.md:1 «Notes.» warning[missing-description]: There is no `description`, so it is offered as a subagent, and all that Claude is told of it is `Agent from kit plugin`. Say what it does, and when to use it.
                agents/scout.md:4 «hooks» warning[dead-hook]: Claude Code runs no hooks of a plugin's subagent. Move them to the plugin's `hooks/hooks.json`.
                hooks/hooks.json:1 «"scout"» warning[dead-hook]: A matcher sees this plugin's subagent as `kit:scout`, so these hooks never run for it.
                hooks/hooks.json:2 «bin/a.sh» warning[dead-hook]: A plugin's hook runs in its user's project, so the script is not found. Write its path from `${CLAUDE_PLUGIN_ROOT}`.
                hooks/hooks.json:4 «\"${CLAUDE_PLUGIN_ROOT}/bin/b.sh\"» warning[missing-hook-script]: `bin/b.sh` does not exist, so this hook fails. Mend the path, or remove the hook.
                hooks/hooks.json:5 «"stop"» warning[dead-hook]: `stop` is not an event, so these hooks never run. Did you mean `Stop`?
                  ? Write `Stop`
                skills/bare/SKILL.md:1 «Run `${CLAUDE_PLUGIN_ROOT}/bin/gone.sh`, then `${CLAUDE_PLUGIN_ROOT}/bin/a.sh` with subagent_type: scout.» warning[missing-description]: There is no `description`, so its plugin does not tell Claude of this skill. Say what it does, and when to use it.
                skills/bare/SKILL.md:1 «${CLAUDE_PLUGIN_ROOT}/bin/gone.sh» warning[broken-link]: `bin/gone.sh` does not exist. Add the file, or mend the path.
                skills/bare/SKILL.md:1 «scout» warning[unknown-reference]: No subagent is named `scout`, so the call fails. With its plugin's prefix, it is `kit:scout`.
                  ? Write `kit:scout`
                skills/flat.md:1 «---» warning[unloaded-file]: Claude Code finds a skill only at `skills/NAME/SKILL.md`. Move to `skills/flat/SKILL.md`.
                  ? Move to `skills/flat/SKILL.md`
                skills/same/SKILL.md:1 «---» warning[shadowed-skill]: `commands/same.md` takes the name `kit:same`, so this skill is never offered. Rename or remove one.
                skills/same/SKILL.md:3 «paths» info[ignored-key]: `paths` does nothing in a plugin, so this is offered whatever Claude reads.
            "#]],
        );
    }

    #[test]
    fn a_plugin_speaks_of_other_projects() {
        check(
            r#"
//- kit/.claude-plugin/plugin.json
{ "name": "kit" }
//- kit/skills/a/SKILL.md
---
description: A.
---
`plan.md`, `src/db.ts`, `npm run old`, `notes.md` and `bin/old.sh`.

```json
{ "command": "${CLAUDE_PLUGIN_ROOT}/bin/yours.sh" }
```
//- kit/commands/plan.md (only in the last commit)
Plan.
//- src/db.ts (only in the last commit)
connect();
//- package.json (only in the last commit)
{ "scripts": { "old": "true" } }
//- kit/skills/a/notes.md (only in the last commit)
Notes.
//- kit/bin/old.sh (only in the last commit)
exit 1
//- kit/bin/new.sh
true
"#,
            expect![[r#"
                kit/skills/a/SKILL.md:4 «notes.md» warning[removed-path]: `kit/skills/a/notes.md` was deleted since the last commit. Update or remove the mention.
                kit/skills/a/SKILL.md:4 «bin/old.sh» warning[removed-path]: `kit/bin/old.sh` was deleted since the last commit. Update or remove the mention.
            "#]],
        );
    }
}
