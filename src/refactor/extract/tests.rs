use expect_test::{Expect, expect};

use super::{Choice, ChoiceKind, Section, changes, choices};
use crate::fixture::Fixture;
use crate::refactor::proof::Prover;

const SOURCES: &str = "//- src/api/a.ts\n//- src/api/a.test.ts\n//- src/web/b.tsx\n//- src/web/b.test.tsx\n\
                       //- docs/intro.txt\n//- test/run.sh\n//- 문서/a.txt\n//- tsconfig.json\n";

/// Each choice at the cursor, with the files that it leaves or the proof's refusal.
#[track_caller]
fn check(text: &str, expected: Expect) {
    let fixture = Fixture::new(text);
    let prover = Prover::new(&fixture.model, &[]);
    let shown = fixture.at_cursor(|document, offset| {
        let section = Section::at(document, offset).unwrap();
        let outcome = |choice: &Choice| match changes(&prover, &section, choice) {
            Ok(changes) => format!("{}\n{}", choice.title(), fixture.applied(&changes)),
            Err(refusal) => format!("{}\nRefused: {refusal}\n", choice.title()),
        };
        choices(&section).iter().map(outcome).collect::<String>()
    });
    expected.assert_eq(&shown.unwrap().replace('\r', "␍"));
}

/// Of the last section in `text`, which has the same ones with any line ends.
#[track_caller]
fn choices_for(text: &str, more_files: &str) -> Vec<Choice> {
    let [plain, windows] = ["\n", "\r\n"].map(|ending| {
        let text = format!("# Shop\n\nBe brief.\n\n{text}$0\n").replace('\n', ending);
        let fixture = Fixture::new(&format!("//- CLAUDE.md\n{text}{SOURCES}{more_files}"));
        fixture.at_cursor(|document, offset| choices(&Section::at(document, offset).unwrap())).unwrap()
    });
    assert!(plain.iter().map(Choice::title).eq(windows.iter().map(Choice::title)), "{text}");
    plain
}

fn kinds(text: &str, more_files: &str) -> Vec<ChoiceKind> {
    choices_for(text, more_files).iter().map(|choice| choice.kind).collect()
}

#[test]
fn good_evidence_gives_a_scope() {
    let cases = [
        ("## A\n\nThese rules apply to everything in `src/api/`.\n\nAsk.", "src/api/**"),
        ("## A\n\nThese rules apply to `**/*.test.ts` and `**/*.test.tsx`.\n\nAsk.", "**/*.test.ts **/*.test.tsx"),
        ("## A\n\nThese rules apply to:\n\n- `src/api/**`\n- `*.{tsx,sh}`\n\nAsk.", "src/api/** *.{tsx,sh}"),
        ("## A\n\nThese rules apply to `src/`, except `src/web/`.", "/src/**"),
        ("## A\n\n**Applies to:** `docs/`\n\nAsk.", "/docs/**"),
        ("## A\n\nWhen editing `src/api/a.ts`:\n\n- Ask.", "src/api/a.ts"),
        ("## A\n\nFiles that match `src/**/*.tsx` are components. Ask.", "src/**/*.tsx"),
        ("## A\n\n이 규칙은 `문서/` 폴더에 적용된다.\n\n묻는다.", "/문서/**"),
        ("## Handlers (`src/api/`)\n\nAsk.", "src/api/**"),
        ("## Handlers in src/api/\n\n### Errors\n\nAsk.", "src/api/**"),
        ("## Handlers\n\n**Location**: `src/api/`\n\nAsk.", "src/api/**"),
    ];
    for (text, expected) in cases {
        assert_eq!(choices_for(text, "")[0].patterns.join(" "), expected, "{text}");
    }
}

#[test]
fn weak_evidence_gives_none() {
    let cases = [
        "## Reviews\n\nEvery change needs a test.\nWhen behaviour changes, so do the docs.",
        "## Commits\n\nNever push to main.\nThe reasons are in `docs/intro.txt`.",
        "## Docs\n\nUpdate `docs/` and `docs/intro.txt` with every change.",
        "## Use the `test` tool\n\nAsk.",
        "## Never edit `src/api/`\n\nAsk.",
        "## Compiler (`tsconfig.json`)\n\nNo implicit any.",
        "## A\n\nThese rules do not apply to `src/api/`.",
        "## A\n\nThese rules apply to everything except `src/api/`.",
        "## A\n\nThese rules also apply to `src/api/`.",
        "## A\n\nThese rules apply to `src/api/` and all database code.",
        "## A\n\nThese rules apply to scripts and to `src/api/`.",
        "## A\n\nThese rules apply to `src/api/` and `src/gone/`.",
        "## A\n\nThese rules apply to `**/*.py`.",
        "## A\n\nWhen editing `src/api/`, ask. Never push to main.",
        "## A\n\nWhen a build fails, read `docs/`:\n\n- Ask.",
        "## A\n\nAll reports are saved to `docs/`:\n\n- Ask.",
        "## A\n\nNever commit `*.txt`.",
        "## A\n\nFormat with `prettier **/*.ts` first.",
        "## A\n\n- `*.tsx` files are components.\n- Never push to main.",
        "## API\n\nCall `src/api/a.ts`, and see `src/api/a.test.ts` for how.",
        "## A\n\nThis applies to `src/api/` (the server) and any other script.",
        "## A\n\nWhen changing `src/api/`:\n\n- Ask.\n\nWhen changing a page:\n\n- Look.",
        "## A\n\nThe rules for each file are in `docs/*.txt`; read them first.",
        "## Logs (`src/api/`)\n\nMind `src/web/b.tsx`, `test/run.sh` and `docs/intro.txt`.",
    ];
    for text in cases {
        let saving: Vec<String> = choices_for(text, "").iter().filter(|it| it.saved > 0).map(Choice::title).collect();
        assert!(saving.is_empty(), "{text}: {saving:?}");
    }
}

#[test]
fn only_the_steps_of_a_task_become_a_skill() {
    let steps = "1. Raise the version.\n2. Run `make dist`.\n3. Tag the commit.";
    let guide = "Then send it to the next stage:\n\n```sh\nmake stage\n```\n\n".repeat(25);
    let cases = [
        (format!("## Hotfix\n\n{steps}"), true),
        ("## 배포 절차\n\n1. 버전을 올린다.\n2. 빌드한다.\n3. 태그를 단다.".to_owned(), true),
        (format!("## Releasing\n\n### Steps\n\n{steps}"), true),
        (format!("## Deploying\n\n{guide}"), true),
        (format!("## Deploying\n\n{guide}Never push to main."), false),
        (format!("## Build\n\n```sh\n{}```", "make stage # and wait\n".repeat(190)), true),
        (format!("## Commands\n\n{guide}"), false),
        (format!("## Search\n\n### Execution steps\n\n{steps}"), false),
        (format!("## Mandatory\n\n### Hotfix\n\n{steps}"), false),
        (format!("## Hotfix\n\nAlways do it so.\n\n{steps}"), false),
        (format!("## Hotfix\n\n{}\n4. Push.", steps.replace("Raise", "**Always** raise")), false),
        (format!("## How to work\n\n{steps}"), false),
        (format!("## Before every commit\n\n{steps}"), false),
        (format!("## Hotfix\n\n{steps} Then run `echo $1`."), false),
        (format!("## Hotfix\n\n{steps} See @docs/intro.txt"), false),
        ("## Hotfix\n\n1. Raise the version.\n2. Tag the commit.".to_owned(), false),
        ("## Releasing\n\n1. Never on a Friday.\n2. Always sign.\n3. Prefer small ones.".to_owned(), false),
        ("## Requests\n\n1. The router picks a handler.\n2. It reads the body.\n3. It answers.".to_owned(), false),
    ];
    for (text, is_procedure) in cases {
        assert_eq!(kinds(&text, "").contains(&ChoiceKind::Skill), is_procedure, "{text}");
    }
}

#[test]
fn a_folder_gets_no_file_that_would_do_harm() {
    let is_offered = |more_files: &str| kinds("## A (`src/api/`)\n\nAsk.", more_files).contains(&ChoiceKind::Folder);
    assert!(is_offered(""));
    assert!(!is_offered("//- src/api/AGENTS.md\nText.\n"));
    assert!(!is_offered("//- .gitignore\nsrc/api/CLAUDE.md\n"));
    assert!(!is_offered("//- src/api/CLAUDE.md (199 times)\nText.\n"));
    assert!(!is_offered("//- src/api/CLAUDE.md\nText.\n//- .claude/rules/a.md\n@../../src/api/CLAUDE.md\n"));
}

#[test]
fn a_section_about_a_folder_has_three_places() {
    check(
        "//- CLAUDE.md\n# Shop\n\n## Handlers$0\n\nThese rules apply to `api/`. See [this](a.md).\n//- a.md\n//- api/a.ts\n",
        expect![[r#"
            Move to a rule for `/api/**` (1 file; ~16 fewer tokens at launch)
            //- .claude/rules/handlers.md
            ---
            paths:
              - "/api/**"
            ---

            ## Handlers

            These rules apply to `api/`. See [this](../../a.md).
            //- CLAUDE.md
            # Shop

            Move to `api/CLAUDE.md` (1 file; ~16 fewer tokens at launch)
            //- CLAUDE.md
            # Shop

            //- api/CLAUDE.md
            ## Handlers

            These rules apply to `api/`. See [this](../a.md).
            Move to `.claude/rules/handlers.md`, which always loads (saves no tokens)
            //- .claude/rules/handlers.md
            ## Handlers

            These rules apply to `api/`. See [this](../../a.md).
            //- CLAUDE.md
            # Shop

        "#]],
    );
}

#[test]
fn joins_the_file_that_a_folder_has_and_takes_its_imports_along() {
    check(
        "//- CLAUDE.md\nIntro.\n\n### API (`api/`)$0\n\n@a.md\n\n#### Errors\n\nAsk.\n//- a.md\nKeep each handler small.\n\
         //- api/CLAUDE.md\n## Old\r\n\r\n[gone](gone.md)\r\n",
        expect![[r#"
            Move to the end of `api/CLAUDE.md` (1 file; ~19 fewer tokens at launch)
            //- CLAUDE.md
            Intro.

            //- api/CLAUDE.md
            ## Old␍
            ␍
            [gone](gone.md)␍
            ␍
            ## API (`api/`)␍
            ␍
            @../a.md␍
            ␍
            ### Errors␍
            ␍
            Ask.␍
            Move to `.claude/rules/api-api.md`, which always loads (saves no tokens)
            //- .claude/rules/api-api.md
            ### API (`api/`)

            @../../a.md

            #### Errors

            Ask.
            //- CLAUDE.md
            Intro.

        "#]],
    );
}

#[test]
fn a_skill_gets_a_description_and_a_free_name() {
    check(
        "//- CLAUDE.md\nIntro.\n\n## Releasing$0\n\nTo cut a release:\n\n### Step 1: Raise the version\n\n\
         ### Step 2: Build\n\nSee [how](a.md), which takes a good while on a small machine.\n\n### Step 3: Tag\n\
         //- a.md\n//- .claude/commands/releasing.md\nOld.\n",
        expect![[r#"
            Move to a skill, `/releasing-2` (loads on use; ~15 fewer tokens at launch)
            //- .claude/skills/releasing-2/SKILL.md
            ---
            description: "Releasing. To cut a release. Use this for the project's steps before starting on that task."
            ---

            ## Releasing

            To cut a release:

            ### Step 1: Raise the version

            ### Step 2: Build

            See [how](../../../a.md), which takes a good while on a small machine.

            ### Step 3: Tag
            //- CLAUDE.md
            Intro.

            Move to `.claude/rules/releasing.md`, which always loads (saves no tokens)
            //- .claude/rules/releasing.md
            ## Releasing

            To cut a release:

            ### Step 1: Raise the version

            ### Step 2: Build

            See [how](../../a.md), which takes a good while on a small machine.

            ### Step 3: Tag
            //- CLAUDE.md
            Intro.

        "#]],
    );
}

#[test]
fn the_proof_refuses_a_file_that_is_excluded() {
    check(
        "//- AGENTS.md\nIntro.\n# Host$0\nText.\n//- .claude/settings.json\n{\"claudeMdExcludes\": [\"**/rules/**\"]}\n",
        expect![[r#"
            Move to `.claude/rules/host.md`, which always loads (saves no tokens; other agents lose it)
            Refused: `.claude/rules/host.md` would not load.
        "#]],
    );
}

#[test]
fn rebases_imports_and_links() {
    check(
        r"
//- CLAUDE.md
# Shop

## API rules

Handlers$0 in `src/api/` follow @docs/api.md, see [x](docs/api.md).

### Errors

Never throw.

## Web

Text.
//- src/api/a.ts
Text.
//- docs/api.md
Text.
//- .claude/rules/api-rules.md
Text.
",
        expect![[r#"
            Move to `.claude/rules/api-rules-2.md`, which always loads (saves no tokens)
            //- .claude/rules/api-rules-2.md
            ## API rules

            Handlers in `src/api/` follow @../../docs/api.md, see [x](../../docs/api.md).

            ### Errors

            Never throw.
            //- CLAUDE.md
            # Shop

            ## Web

            Text.
        "#]],
    );
}

#[test]
fn keeps_the_scope_of_a_nested_file() {
    check(
        "//- api/CLAUDE.md\nIntro.\r\n\r\n# 규칙$0\r\nText.\r\n",
        expect![[r#"
        Move to a rule for `/api/**` (1 file; saves no tokens)
        //- .claude/rules/규칙.md
        ---␍
        paths:␍
          - "/api/**"␍
        ---␍
        ␍
        # 규칙␍
        Text.␍
        //- api/CLAUDE.md
        Intro.␍
        ␍
    "#]],
    );
}

#[test]
fn wakes_no_import_that_was_too_deep() {
    let chain = "//- CLAUDE.md\n@a.md\n//- a.md\n@b.md\n//- b.md\n@c.md\n//- c.md\n@d.md\n";
    check(&format!("{chain}//- d.md\nIntro.\n# Deep$0\n@e.md\n//- e.md\nText.\n"), expect![""]);
}

#[test]
fn wakes_no_external_import() {
    check(
        "//- api/CLAUDE.md\nIntro.\n# Far$0\n@../../far.md\n//- ../far.md\nText.\n",
        expect![[r#"
            Move to `api/.claude/rules/far.md` (1 file; saves no tokens)
            //- api/.claude/rules/far.md
            # Far
            @../../../../far.md
            //- api/CLAUDE.md
            Intro.
        "#]],
    );
}

#[test]
fn never_from_a_personal_file() {
    check(
        r"
//- CLAUDE.local.md
Intro.
# Mi$0ne
Text.
",
        expect![[""]],
    );
}

#[test]
fn keeps_the_scope_of_a_rule() {
    check(
        r#"
//- .claude/rules/a.md
---
paths: "**/*.ts"
---
Intro.
# Log$0
Use `src/log.ts`.
//- src/log.ts
"#,
        expect![[r#"
            Move to a rule for `**/*.ts` (1 file; saves no tokens)
            //- .claude/rules/a.md
            ---
            paths: "**/*.ts"
            ---
            Intro.
            //- .claude/rules/log.md
            ---
            paths:
              - "**/*.ts"
            ---

            # Log
            Use `src/log.ts`.
        "#]],
    );
}

#[test]
fn nothing_enters_git() {
    check("//- .gitignore\nmine.md\n//- CLAUDE.md\n@mine.md\n//- mine.md\nIntro.\n# Host$0\nText.\n", expect![[""]]);
}

#[test]
fn nothing_leaves_git() {
    check("//- .gitignore\n.claude/\n//- CLAUDE.md\nIntro.\n# Host$0\nText.\n", expect![[""]]);
}

#[test]
fn an_import_of_a_nested_file_stays_nested() {
    check(
        "//- db/CLAUDE.md\nIntro.\n# Steps$0\n@steps.md\n//- db/steps.md\nText.\n",
        expect![[r#"
        Move to `db/.claude/rules/steps.md` (2 files; saves no tokens)
        //- db/.claude/rules/steps.md
        # Steps
        @../../steps.md
        //- db/CLAUDE.md
        Intro.
    "#]],
    );
}

#[test]
fn links_and_anchors_stay_true() {
    check(
        "//- CLAUDE.md\n# Shop\n[a](#data) [b][in]\n# Data$0\n[c][out] [d](#shop) [e](#data) [f](gone.md)\n\n[in]: a.md\n# End\n\n[out]: a.md\n//- api/CLAUDE.md\n[g](../CLAUDE.md#data)\n//- a.md\n",
        expect![[r#"
            Move to `.claude/rules/data.md`, which always loads (saves no tokens)
            //- .claude/rules/data.md
            # Data
            [c][out] [d](../../CLAUDE.md#shop) [e](#data) [f](gone.md)

            [in]: ../../a.md

            [out]: ../../a.md
            //- CLAUDE.md
            # Shop
            [a](.claude/rules/data.md#data) [b][in]

            [in]: a.md

            # End

            [out]: a.md
            //- api/CLAUDE.md
            [g](../.claude/rules/data.md#data)
        "#]],
    );
}
