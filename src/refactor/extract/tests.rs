use expect_test::{Expect, expect};

use super::{
    ChoiceKind, ExtractChoice, ExtractScope, Section, changes, for_common_folder, for_place,
    for_section,
};
use crate::fixture::Fixture;
use crate::model::Document;
use crate::refactor::proof::Prover;
use crate::text::Span;

const SOURCES: &str = "//- src/api/a.ts\n//- src/api/a.test.ts\n//- src/web/b.tsx\n//- src/web/b.test.tsx\n\
                       //- docs/intro.txt\n//- test/run.sh\n//- 문서/a.txt\n//- tsconfig.json\n";

fn choices(document: &Document<'_>, section: &Section<'_>, span: &Span) -> Vec<ExtractChoice> {
    ExtractScope::at(document, span)
        .map_or_else(|| for_section(section), |place| for_place(section, &place))
}

/// Each choice at the cursor but the skill, with the files that it leaves or the proof's refusal.
#[track_caller]
fn check(text: &str, expected: Expect) {
    check_choices(text, "", |kind| kind != ChoiceKind::Skill, expected);
}

#[track_caller]
fn check_skill(text: &str, expected: Expect) {
    check_choices(text, "", |kind| kind == ChoiceKind::Skill, expected);
}

/// `selected` follows the cursor.
#[track_caller]
fn check_choices(text: &str, selected: &str, is_shown: fn(ChoiceKind) -> bool, expected: Expect) {
    let fixture = Fixture::new(text);
    let prover = Prover::new(&fixture.model, &[]);
    let shown = fixture.at_cursor(|document, offset| {
        let span = offset..offset + selected.len();
        assert_eq!(&document.text()[span.clone()], selected);
        let section = Section::at(document, &span).unwrap();
        let outcome = |choice: &ExtractChoice| match changes(&prover, &section, choice) {
            Ok(done) => format!(
                "{}\n{}",
                choice.title(&section),
                fixture.applied(&done.changes)
            ),
            Err(refusal) => format!("{}\nRefused: {refusal}\n", choice.title(&section)),
        };
        choices(document, &section, &span)
            .iter()
            .filter(|it| is_shown(it.kind))
            .map(outcome)
            .collect::<String>()
    });
    expected.assert_eq(&shown.unwrap().replace('\r', "␍"));
}

/// Of the last section of a `CLAUDE.md`, which has the same ones with any line ends.
#[track_caller]
fn choices_for(text: &str, more_files: &str) -> Vec<ExtractChoice> {
    let [plain, windows] = ["\n", "\r\n"].map(|ending| {
        let text = format!("# Shop\n\nBe brief.\n\n{text}\n").replace('\n', ending);
        let fixture = Fixture::new(&format!("//- CLAUDE.md\n{text}{SOURCES}{more_files}"));
        let found = fixture.at_cursor(|document, at| {
            choices(
                document,
                &Section::at(document, &(at..at)).unwrap(),
                &(at..at),
            )
        });
        found.unwrap()
    });
    assert!(
        plain
            .iter()
            .map(|it| &it.to)
            .map(|it| it.file_name())
            .eq(windows.iter().map(|it| it.to.file_name())),
        "{text}"
    );
    plain
}

fn kinds(text: &str, more_files: &str) -> Vec<ChoiceKind> {
    choices_for(text, more_files)
        .iter()
        .map(|choice| choice.kind)
        .collect()
}

fn scopes(text: &str) -> Vec<String> {
    choices_for(text, "")
        .into_iter()
        .flat_map(|choice| choice.patterns)
        .collect()
}

#[test]
fn the_cursor_gives_the_scope() {
    let cases = [
        ("See `**/*.te$0st.ts`, and not `docs/`.", "**/*.test.ts"),
        ("See `**/*.test.ts`, and not `do$0cs/`.", "/docs/**"),
        (
            "Files that match src/**/*.$0tsx are components.",
            "src/**/*.tsx",
        ),
        ("Mind `*.{tsx$0,sh}`.", "*.{tsx,sh}"),
        ("핸들러는 `src/$0api/` 아래에 둔다.", "src/api/**"),
        ("`문$0서/`에 둔다.", "/문서/**"),
        ("```\nsrc/\n├── ap$0i/\n└── web/\n```", "src/api/**"),
    ];
    for (text, expected) in cases {
        assert_eq!(scopes(&format!("## A\n\n{text}")), [expected], "{text}");
    }
    assert!(choices_for("## A\n\nMind `**/*.p$0y`.", "").is_empty());
}

#[test]
fn a_sentence_gives_a_heading_no_scope() {
    let cases = [
        "These rules apply to everything in `src/api/`.",
        "These rules apply to all code apart from `src/web/`.",
        "이 규칙은 `src/api/` 이외의 코드에 적용된다.",
        "Translations are in `docs/*.txt`.",
        "Look in `docs/` and `docs/intro.txt` before any change.",
        "Mind `src/web/b.tsx` and `test/run.sh`.",
        "Mind `src/api/a.ts`, `src/api/a.test.ts` and [the introduction](docs/intro.txt).",
    ];
    for text in cases {
        assert_eq!(
            kinds(&format!("## $0A\n\n{text}"), ""),
            [ChoiceKind::Rule, ChoiceKind::Skill],
            "{text}"
        );
        assert!(scopes(&format!("## $0A\n\n{text}")).is_empty(), "{text}");
    }
}

#[test]
fn the_folder_of_all_that_is_named_comes_last() {
    let text = "## $0A\n\nCall `src/api/a.ts`, and see `src/api/a.test.ts` for how.";
    assert_eq!(
        kinds(text, ""),
        [
            ChoiceKind::Rule,
            ChoiceKind::Skill,
            ChoiceKind::Rule,
            ChoiceKind::Folder
        ]
    );
    assert_eq!(scopes(text), ["src/api/**"]);
    let fixture = Fixture::new(&format!("//- CLAUDE.md\nBe brief.\n{text}\n{SOURCES}"));
    let saving = fixture.at_cursor(|document, at| {
        for_common_folder(&Section::at(document, &(at..at)).unwrap()).len()
    });
    assert_eq!(saving, Some(2));
}

#[test]
fn no_skill_is_made_of_text_that_it_would_change() {
    for text in ["Run `echo $1`.", "See @docs/intro.txt", "Try !`date` once."] {
        assert!(
            !kinds(&format!("## $0A\n\n{text}"), "").contains(&ChoiceKind::Skill),
            "{text}"
        );
    }
}

#[test]
fn a_selection_moves_all_its_sections_and_their_footnotes() {
    let selected = "Tabs.[^tabs]\n\n## Tests\n\nRun them.[^both]\n\n";
    check_choices(
        &format!(
            "//- CLAUDE.md\n# Shop\n\n## Style\n\n$0{selected}## Git\n\nRebase.[^both]\n\n\
             [^tabs]: Not in [YAML](docs/yaml.md), where\nthey are an error.\n\n    Nor in Python.\n\
             [^both]: Always.\n//- docs/yaml.md\n"
        ),
        selected,
        |kind| kind == ChoiceKind::Rule,
        expect![[r#"
            Move 'Style' and 'Tests' to `.claude/rules/style.md`, which always loads (saves no tokens at launch)
            //- .claude/rules/style.md
            ## Style

            Tabs.[^tabs]

            ## Tests

            Run them.[^both]

            [^tabs]: Not in [YAML](../../docs/yaml.md), where
            they are an error.

                Nor in Python.

            [^both]: Always.
            //- CLAUDE.md
            # Shop

            ## Git

            Rebase.[^both]

            [^both]: Always.
        "#]],
    );
}

#[test]
fn a_folder_gets_no_file_that_would_do_harm() {
    let is_offered = |more_files: &str| {
        kinds("## A (`src/$0api/`)\n\nAsk.", more_files).contains(&ChoiceKind::Folder)
    };
    assert!(is_offered(""));
    assert!(!is_offered("//- src/api/AGENTS.md\nText.\n"));
    assert!(!is_offered("//- .gitignore\nsrc/api/CLAUDE.md\n"));
    assert!(!is_offered("//- src/api/CLAUDE.md (199 times)\nText.\n"));
    assert!(!is_offered(
        "//- src/api/CLAUDE.md\nText.\n//- .claude/rules/a.md\n@../../src/api/CLAUDE.md\n"
    ));
}

#[test]
fn a_folder_under_the_cursor_has_two_places() {
    check(
        "//- CLAUDE.md\n# Shop\n\n## Handlers\n\nThese rules apply to `api/$0`. See [this](a.md).\n//- a.md\n//- api/a.ts\n",
        expect![[r#"
            Move 'Handlers' to a rule for `/api/**` (1 of 3 files; ~22 fewer tokens at launch)
            //- .claude/rules/handlers.md
            ---
            paths:
              - "/api/**"
            ---

            ## Handlers

            These rules apply to `api/`. See [this](../../a.md).
            //- CLAUDE.md
            # Shop

            Move 'Handlers' to `api/CLAUDE.md` (1 of 3 files; ~22 fewer tokens at launch)
            //- CLAUDE.md
            # Shop

            //- api/CLAUDE.md
            ## Handlers

            These rules apply to `api/`. See [this](../a.md).
        "#]],
    );
}

#[test]
fn joins_the_file_that_a_folder_has_and_takes_its_imports_along() {
    check(
        "//- CLAUDE.md\nIntro.\n\n### API (`api/$0`)\n\n@a.md\n\n#### Errors\n\nAsk.\n//- a.md\nKeep each handler small.\n\
         //- api/CLAUDE.md\n## Old\r\n\r\n[gone](gone.md)\r\n",
        expect![[r#"
            Move 'API (`api/`)' to the end of `api/CLAUDE.md` (1 of 3 files; ~25 fewer tokens at launch)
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
        "#]],
    );
}

#[test]
fn a_skill_gets_a_description_and_a_free_name() {
    check_skill(
        "//- CLAUDE.md\nIntro.\n\n## Releasing$0\n\nTo cut a release:\n\n### Step 1: Raise the version\n\n\
         ### Step 2: Build\n\nSee [how](a.md), which takes a good while on a small machine.\n\n### Step 3: Tag\n\
         //- a.md\n//- .claude/commands/releasing.md\nOld.\n",
        expect![[r#"
            Move 'Releasing' to a skill, `/releasing-2` (loads on use; ~28 fewer tokens at launch)
            //- .claude/skills/releasing-2/SKILL.md
            ---
            description: "Releasing. The project's instructions; use this before such a task."
            ---

            ## Releasing

            To cut a release:

            ### Step 1: Raise the version

            ### Step 2: Build

            See [how](../../../a.md), which takes a good while on a small machine.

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
            Move 'Host' to `.claude/rules/host.md`, which always loads (saves no tokens at launch; other agents lose it)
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
            Move 'API rules' to `.claude/rules/api-rules-2.md`, which always loads (saves no tokens at launch)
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
            Move '규칙' to a rule for `/api/**` (1 of 1 file; saves no tokens at launch)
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
    check(
        &format!("{chain}//- d.md\nIntro.\n# Deep$0\n@e.md\n//- e.md\nText.\n"),
        expect![""],
    );
}

#[test]
fn wakes_no_external_import() {
    check(
        "//- api/CLAUDE.md\nIntro.\n# Far$0\n@../../far.md\n//- ../far.md\nText.\n",
        expect![[r#"
            Move 'Far' to `api/.claude/rules/far.md` (1 of 1 file; saves no tokens at launch)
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
            Move 'Log' to a rule for `**/*.ts` (1 of 2 files; saves no tokens at launch)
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
    check(
        "//- .gitignore\nmine.md\n//- CLAUDE.md\n@mine.md\n//- mine.md\nIntro.\n# Host$0\nText.\n",
        expect![[""]],
    );
}

#[test]
fn nothing_leaves_git() {
    check(
        "//- .gitignore\n.claude/\n//- CLAUDE.md\nIntro.\n# Host$0\nText.\n",
        expect![[""]],
    );
}

#[test]
fn an_import_of_a_nested_file_stays_nested() {
    check(
        "//- db/CLAUDE.md\nIntro.\n# Steps$0\n@steps.md\n//- db/steps.md\nText.\n",
        expect![[r#"
            Move 'Steps' to `db/.claude/rules/steps.md` (2 of 2 files; saves no tokens at launch)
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
            Move 'Data' to `.claude/rules/data.md`, which always loads (saves no tokens at launch)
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
