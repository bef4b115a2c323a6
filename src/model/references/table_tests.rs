//! Every form of reference against every feature, so that a gap is a decision.

use expect_test::expect;

use crate::checks::check_all;
use crate::files::paths;
use crate::fixture::Fixture;
use crate::ide::navigation;
use crate::refactor::moves::edits_for_moves;

const PROSE: &str = "//- CLAUDE.md\n§\n";
const SKILL: &str = "//- .claude/skills/a/SKILL.md\n---\ndescription: A.\n---\n§\n";
const SKILL_KEYS: &str = "//- .claude/skills/a/SKILL.md\n---\ndescription: A.\n§\n---\nA.\n";
const SUBAGENT_KEYS: &str = "//- .claude/agents/a.md\n---\nname: a\ndescription: A.\n§\n---\nA.\n";
const SETTINGS: &str = "//- .claude/settings.json\n{ § }\n";
const PLUGIN_SKILL: &str = "//- .claude-plugin/plugin.json\n{ \"name\": \"kit\" }\n//- skills/a/SKILL.md\n---\ndescription: A.\n---\n§\n";
const PLUGIN_HOOKS: &str =
    "//- .claude-plugin/plugin.json\n{ \"name\": \"kit\" }\n//- hooks/hooks.json\n{ § }\n";
const PLUGIN: &str = "//- .claude-plugin/plugin.json\n{ \"name\": \"kit\", § }\n";
const MARKETPLACE: &str = "//- .claude-plugin/marketplace.json\n{ \"name\": \"m\", \"owner\": {}, \"plugins\": [{ \"name\": \"kit\", § }] }\n";
const LINKED_GUIDE: &str = "//- CLAUDE.md\n[A](a.md)\n//- a.md\n§\n";
const BUNDLED: &str =
    "//- .claude/skills/a/SKILL.md\n---\ndescription: A.\n---\n//- .claude/skills/a/b.md\n§\n";

/// A target: its path, its text, and what moves to which place.
type Target = [&'static str; 4];
const GUIDE: Target = ["docs/rye.md", "Rye.\n", "docs", "notes"];
const NESTED: Target = ["docs/CLAUDE.md", "Rye.\n", "docs", "notes"];
const SCRIPT: Target = ["bin/rye.sh", "", "bin", "my tools"];
const PLAIN_SCRIPT: Target = ["bin/rye.sh", "", "bin", "tools"];
const OWN_FILE: Target = [
    ".claude/skills/a/rye.md",
    "Rye.\n",
    ".claude/skills/a/rye.md",
    ".claude/skills/a/oat.md",
];
const OTHER_SKILL: Target = [
    ".claude/skills/bake/SKILL.md",
    "---\ndescription: B.\n---\n",
    ".claude/skills/bake",
    ".claude/skills/cook",
];
const SUBAGENT: Target = [
    ".claude/agents/b.md",
    "---\nname: baker\ndescription: B.\n---\n",
    ".claude/agents/b.md",
    ".claude/agents/c.md",
];
const MANIFEST: Target = [
    "package.json",
    "{ \"scripts\": { \"bake\": \"true\" } }\n",
    "package.json",
    "web/package.json",
];

const PLUGINS_SKILL: Target = [
    "skills/bake/SKILL.md",
    "---\ndescription: B.\n---\n",
    "skills/bake",
    "skills/cook",
];
const PLUGINS_AGENT: Target = [
    "kit/team/b.md",
    "---\nname: baker\ndescription: B.\n---\n",
    "kit/team",
    "kit/crew",
];
const WHOLE_PLUGIN: Target = [
    "kit/agents/b.md",
    "---\ndescription: B.\n---\n",
    "kit",
    "tools/kit",
];

const FORMS: &[(&str, &str, Target)] = &[
    (PROSE, "@$0docs/rye.md", GUIDE),
    (PROSE, "[a]($0docs/rye.md#top)", GUIDE),
    (PROSE, "[a](/$0docs/rye.md)", GUIDE),
    (PROSE, "![a]($0docs/rye.md)", GUIDE),
    (PROSE, "[a]\n\n[a]: $0docs/rye.md", GUIDE),
    (PROSE, "`$0docs/rye.md`", GUIDE),
    (PROSE, "`@$0docs/rye.md`", GUIDE),
    (PROSE, "See $0docs/rye.md.", GUIDE),
    (PROSE, "| $0docs/rye.md |", GUIDE),
    (PROSE, "`cat $0docs/rye.md`", GUIDE),
    (PROSE, "```\ndocs/\n└── $0rye.md\n```", GUIDE),
    (PROSE, "`npm run $0bake`", MANIFEST),
    (PROSE, "Use /$0bake.", OTHER_SKILL),
    (PROSE, "subagent_type: $0baker", SUBAGENT),
    (LINKED_GUIDE, "[a]($0docs/rye.md)", GUIDE),
    (BUNDLED, "[a](../../../$0docs/rye.md)", GUIDE),
    (SKILL, "@$0docs/rye.md", GUIDE),
    (SKILL, "${CLAUDE_SKILL_DIR}/$0rye.md", OWN_FILE),
    (SKILL, "@${CLAUDE_SKILL_DIR}/$0rye.md", OWN_FILE),
    (SKILL_KEYS, "paths: $0docs/*.md", GUIDE),
    (SKILL_KEYS, "agent: $0baker", SUBAGENT),
    (SKILL_KEYS, "allowed-tools: Read(./$0docs/**), Grep", GUIDE),
    (
        SKILL_KEYS,
        "allowed-tools: Bash(./$0bin/rye.sh:*)",
        PLAIN_SCRIPT,
    ),
    (
        SKILL_KEYS,
        "hooks:\n  Stop:\n    - hooks:\n        - command: |\n            true\n            sh $0bin/rye.sh",
        PLAIN_SCRIPT,
    ),
    (
        SKILL_KEYS,
        "hooks: { Stop: [{ hooks: [{ command: 'X=''a'' sh \"$0bin/rye.sh\"' }] }] }",
        SCRIPT,
    ),
    (PLUGIN_SKILL, "${CLAUDE_PLUGIN_ROOT}/$0docs/rye.md", GUIDE),
    (PLUGIN_SKILL, "Use /$0kit:bake.", PLUGINS_SKILL),
    (
        PLUGIN_HOOKS,
        r#""hooks": { "Stop": [{ "hooks": [{ "type": "command", "command": "sh ${CLAUDE_PLUGIN_ROOT}/$0bin/rye.sh" }] }] }"#,
        SCRIPT,
    ),
    (PLUGIN, r#""agents": ["./$0kit/team/b.md"]"#, PLUGINS_AGENT),
    (
        MARKETPLACE,
        r#""source": "./kit", "agents": ["./$0team/b.md"]"#,
        PLUGINS_AGENT,
    ),
    (MARKETPLACE, r#""source": "./$0kit""#, WHOLE_PLUGIN),
    (SUBAGENT_KEYS, "skills: [$0bake]", OTHER_SKILL),
    (SUBAGENT_KEYS, "tools: Agent($0baker)", SUBAGENT),
    (
        SETTINGS,
        r#""claudeMdExcludes": ["**/$0docs/CLAUDE.md"]"#,
        NESTED,
    ),
    (
        SETTINGS,
        r#""hooks": { "Stop": [{ "hooks": [{ "type": "command", "command": "sh $0bin/rye.sh" }] }] }"#,
        SCRIPT,
    ),
    (
        SETTINGS,
        r#""hooks": { "PreToolUse": [{ "hooks": [{ "type": "command", "command": "a", "if": "Edit($0docs/**)" }] }] }"#,
        GUIDE,
    ),
    (
        SETTINGS,
        r#""statusLine": { "command": "sh $0bin/rye.sh" }"#,
        SCRIPT,
    ),
    (
        SETTINGS,
        r#""permissions": { "deny": ["Read(./$0docs/**)"] }"#,
        GUIDE,
    ),
    (
        SETTINGS,
        r#""permissions": { "deny": ["Read($0docs/**)"] }"#,
        GUIDE,
    ),
    (
        SETTINGS,
        r#""permissions": { "allow": ["Bash(sh $0bin/rye.sh *)"] }"#,
        PLAIN_SCRIPT,
    ),
    (
        SETTINGS,
        r#""permissions": { "deny": ["Skill($0bake)"] }"#,
        OTHER_SKILL,
    ),
];

fn row(holder: &str, written: &str, [path, text, from, to]: Target) -> String {
    let holder = holder.replace('§', written);
    let fixture = Fixture::new(&format!("{holder}//- {path}\n{text}"));
    let root = &fixture.model.project().root;
    let (file, offset) = &fixture.cursor;
    let leads_there = |it: &navigation::FileSpan| it.path == paths::join(root, path);
    let has_definition = fixture
        .at_cursor(navigation::definition)
        .is_some_and(|found| found.iter().any(leads_there));

    let target = Fixture::new(&format!("{}//- {path}\n$0{text}", holder.replace("$0", "")));
    let is_ours = |path: &std::path::Path, of: &Fixture| of.show(path) == fixture.show(file);
    let back = [&fixture, &target].into_iter().any(|asked| {
        let found = asked.at_cursor(navigation::references).unwrap_or_default();
        found
            .iter()
            .any(|it| is_ours(&it.path, asked) && (it.start..it.end).contains(offset))
    });

    let changes = edits_for_moves(
        &fixture.model,
        &[(paths::join(root, from), paths::join(root, to))],
    );
    let edits = changes.iter().map(|change| match change {
        crate::files::Change::Edit(_, edit) => edit.text.as_str(),
        _ => "?",
    });

    let gone = Fixture::new(&format!(
        "{holder}//- {path} (only in the last commit)\n{text}"
    ));
    let reports = check_all(&gone.model, |_| true);
    let codes = reports
        .iter()
        .flat_map(|it| &it.diagnostics)
        .map(|it| it.code)
        .collect::<Vec<_>>()
        .join(" ");
    let tick = |has: bool| if has { "yes" } else { "-" };
    let shown = written.replace("$0", "").replace('\n', "␊");
    let end: String = shown
        .chars()
        .skip(shown.chars().count().saturating_sub(44))
        .collect();
    let line = format!(
        "{end:44} {:4}{:4}{:36} {codes}",
        tick(has_definition),
        tick(back),
        edits.collect::<Vec<_>>().join(" ")
    );
    line.trim_end().to_owned() + "\n"
}

/// Columns: definition, references, what a move writes, and what is reported once the target is deleted.
#[test]
fn every_form_against_every_feature() {
    let table: String = FORMS
        .iter()
        .map(|(holder, written, target)| row(holder, written, *target))
        .collect();
    expect![[r#"
        @docs/rye.md                                 yes yes notes/rye.md                         unresolved-import
        [a](docs/rye.md#top)                         yes yes notes/rye.md                         broken-link
        [a](/docs/rye.md)                            yes yes /notes/rye.md
        ![a](docs/rye.md)                            yes yes notes/rye.md
        [a]␊␊[a]: docs/rye.md                        yes yes notes/rye.md                         broken-link
        `docs/rye.md`                                yes yes notes/rye.md                         removed-path
        `@docs/rye.md`                               yes yes notes/rye.md                         removed-path
        See docs/rye.md.                             yes yes notes/rye.md                         removed-path
        | docs/rye.md |                              yes yes notes/rye.md                         removed-path
        `cat docs/rye.md`                            yes yes notes/rye.md                         removed-path
        ```␊docs/␊└── rye.md␊```                     yes yes notes/                               removed-path
        `npm run bake`                               yes yes                                      removed-command
        Use /bake.                                   yes yes cook                                 removed-command
        subagent_type: baker                         yes yes
        [a](docs/rye.md)                             -   -   notes/rye.md
        [a](../../../docs/rye.md)                    -   -   ../../../notes/rye.md
        @docs/rye.md                                 yes yes notes/rye.md
        ${CLAUDE_SKILL_DIR}/rye.md                   yes yes oat.md                               broken-link
        @${CLAUDE_SKILL_DIR}/rye.md                  yes yes oat.md                               broken-link
        paths: docs/*.md                             yes -   notes/*.md                           unmatched-rule
        agent: baker                                 yes yes
        allowed-tools: Read(./docs/**), Grep         -   -   Read(./notes/**)
        allowed-tools: Bash(./bin/rye.sh:*)          yes yes ./tools/rye.sh
        |␊            true␊            sh bin/rye.sh yes yes tools/rye.sh                         dead-hook missing-hook-script
        { command: 'X=''a'' sh "bin/rye.sh"' }] }] } yes yes my tools/rye.sh                      dead-hook missing-hook-script
        ${CLAUDE_PLUGIN_ROOT}/docs/rye.md            yes yes notes/rye.md
        Use /kit:bake.                               yes yes kit:cook
        sh ${CLAUDE_PLUGIN_ROOT}/bin/rye.sh" }] }] } yes yes \"my tools/rye.sh\"                  missing-hook-script
        "agents": ["./kit/team/b.md"]                yes yes ./kit/crew/b.md                      invalid-plugin
        "source": "./kit", "agents": ["./team/b.md"] yes yes ./crew/b.md                          invalid-plugin
        "source": "./kit"                            -   yes ./tools/kit                          invalid-plugin
        skills: [bake]                               yes yes cook                                 removed-command
        tools: Agent(baker)                          yes yes
        "claudeMdExcludes": ["**/docs/CLAUDE.md"]    -   -   "**/notes/CLAUDE.md"
        command", "command": "sh bin/rye.sh" }] }] } yes yes \"my tools/rye.sh\"                  missing-hook-script
        command": "a", "if": "Edit(docs/**)" }] }] } -   -   Edit(notes/**)
        "statusLine": { "command": "sh bin/rye.sh" } yes yes \"my tools/rye.sh\"                  invalid-settings
        ermissions": { "deny": ["Read(./docs/**)"] } -   -   Read(./notes/**)
        "permissions": { "deny": ["Read(docs/**)"] } -   -   Read(docs/**)", "Read(notes/**)
        ons": { "allow": ["Bash(sh bin/rye.sh *)"] } yes yes tools/rye.sh
        "permissions": { "deny": ["Skill(bake)"] }   yes yes cook
    "#]]
    .assert_eq(&table);
}
