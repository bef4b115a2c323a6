//! We prove; the author means: with every list of words emptied, the safe fixes and the scopes on offer are the same.

use expect_test::expect;

use super::extract::{self, Section};
use super::fix_all::fix_all;
use crate::checks::fix::Applicability;
use crate::checks::{CHECKS, check_all};
use crate::fixture::Fixture;
use crate::intent::vocabulary::{self, ARE_EMPTIED};
use crate::model::Document;

/// A fault that has a fix, with `§` wherever words may stand.
const FAULTS: &[&str] = &[
    "//- CLAUDE.md\n§ AGENTS.md §\n//- AGENTS.md\nUse tabs.\n",
    "//- CLAUDE.local.md\n§ AGENTS.md §\n//- AGENTS.md\nUse tabs.\n//- .gitignore\n*.local.md\n",
    "//- CLAUDE.md\n§ @SECURITY §\n//- SECURITY.md\nReport it.\n",
    "//- CLAUDE.md\n§ @Docs/style.md §\n//- docs/style.md\nUse tabs.\n",
    "//- CLAUDE.md\n§ (@docs/style.md) §\n//- docs/style.md\nUse tabs.\n",
    "//- CLAUDE.md\n§ [style](Docs/your-file.md) §\n//- docs/your-file.md\nUse tabs.\n",
    "//- .claude/commands/a.md\n---\nargument-hint: <a>\n---\n§ $1 §\n",
    "//- .claude/commands/a.md\n§\n```\n!`date`\n```\n",
    "//- .claude/skills/a/SKILL.md\n---\ndescription: A.\n---\n§ ${CLAUDE_SKILL_DIR}/Notes.md §\n//- .claude/skills/a/notes.md\n",
    "//- .claude/skills/a/SKILL.md\n---\ndescription: A.\n---\n§ @notes.md §\n//- .claude/skills/a/notes.md\nB.\n",
    "//- .claude/settings.json\n{ \"hooks\": { \"stop\": [], \"Stop §\": [1] }, \"claudeMdIncludes\": [] }\n",
    "//- CLAUDE.md\nBe brief.\n## A\n§ `src/a/` §\n## B\n§ `src/a/x.ts` `src/a/y.ts` §\n//- src/a/x.ts\n//- src/a/y.ts\n",
];

/// Among them is a word of each list.
const SENTENCES: &[&str] = &[
    "",
    "Read",
    "Do not read",
    "is outdated",
    "Codex reads",
    "For example",
    "if it exists",
    "costs",
    "per month",
    "Create",
    "was removed",
    "Update CLAUDE.md and",
    "These rules apply to",
    "note",
    "är inaktuell",
    "읽지 마세요",
];

fn fixed(fixture: &Fixture) -> String {
    let (fixed, applied) = fix_all(
        fixture.model.clone(),
        |it| check_all(it, |_| true),
        Applicability::Safe,
        |_| true,
    );
    let changes: Vec<_> = applied.into_iter().flat_map(|it| it.fix.changes).collect();
    fixture.changed(fixed.project(), &changes)
}

/// What `--fix` changes, and where each section can go.
fn offered(project: &str) -> String {
    let fixture = Fixture::new(project);
    let mut shown = fixed(&fixture);
    for path in fixture.model.document_paths() {
        let Some(document) = Document::open(&fixture.model, &path) else {
            continue;
        };
        for section in Section::all(&document) {
            shown.extend(
                extract::for_section(&section)
                    .iter()
                    .map(|choice| choice.title(&section)),
            );
        }
    }
    shown
}

#[test]
fn safe_fixes_and_scopes_rest_on_no_word() {
    let wordless = rayon::ThreadPoolBuilder::new()
        .start_handler(|_| ARE_EMPTIED.set(true))
        .build()
        .unwrap();
    assert!(
        vocabulary::READING.has("read") && !wordless.install(|| vocabulary::READING.has("read"))
    );
    let examples = CHECKS.iter().map(|check| check.bad.to_owned());
    let worded = FAULTS
        .iter()
        .flat_map(|fault| SENTENCES.iter().map(|words| fault.replace('§', words)));
    for project in examples.chain(worded) {
        assert_eq!(
            offered(&project),
            wordless.install(|| offered(&project)),
            "{project}"
        );
    }
}

/// Each of these has a second reading, so `--fix` leaves it alone.
#[test]
fn a_guess_is_no_safe_fix() {
    let projects = [
        "//- api/CLAUDE.md\n@./docs/a.md\n//- docs/a.md\nA.\n//- api/docs/a.md (only in the last commit)\nB.\n",
        "//- .claude/rules/a.md\n---\npaths: \"app/[id]/[A-Z]*.tsx\"\n---\nA.\n//- app/[id]/Page.tsx\n",
        "//- .claude/rules/a.md\n---\npaths: \\*.md\n---\nA.\n//- a.md\n",
        "//- CLAUDE.md\n<!-- claude-md-lsp: allow unresolved-import until it is generated -->\nA.\n",
        "//- CLAUDE.md\n<example>\nuser: explain @src/a.ts\n</example>\n//- src/a.ts\nA.\n",
        "//- .claude/commands/a.md\n---\nModel: GPT-4o\nEffort: 2 days\n---\nA.\n",
        "//- .claude/skills/a/SKILL.md\n---\ndescription: Reviews code and\nreports what it finds\n\nA.\n",
        "//- .claude/settings.json\n{ \"hooks\": { \"PreToolUse\": [{ \"matcher\": \"Bash\", \"hooks\": [] }, { \"matcher\": \"bash\", \"hooks\": [] }] } }\n",
        "//- .claude/skills/a/SKILL.md\n---\ndescription: A.\n---\nEdit @src/a.ts there.\n//- .claude/skills/a/src/a.ts\nB.\n",
        "//- .claude/settings.json\n{ \"claudeMdExcludes\": [\"src/**\"] }\n//- src/CLAUDE.md\nA.\n",
        "//- .gitignore\ngen/\n//- api/CLAUDE.md\n@gen/schema.ts\n//- gen/schema.ts\nA.\n",
        "//- .claude/CLAUDE.md\n@../../README.md\n//- README.md\nA.\n",
        "//- .claude/skills/a/SKILL.md\n---\ndescription: A.\n---\nRead @PLAN.md first.\n//- .claude/skills/a/PLAN.md\nB.\n",
        "//- CLAUDE.md\n<!-- claude-md-lsp: allow-file broken-link -->\n<!-- claude-md-lsp: allow-file stale-path file-too-long -->\n---\nA.\n\n---\nB.\n",
        "//- .claude/rules/a.md\n---\npath: docs/a.md\n---\nA.\n//- docs/a.md\nB.\n",
        "//- .claude/rules/a.md\n---\ntrigger: always_on\nglobs:\n  - **/*.ts\n---\nA.\n//- a.ts\n",
        "//- CLAUDE.md\n@main.md\n//- main.md\n@include demo.cpp\n//- demo.cpp\nA.\n",
        "//- .claude/settings.json\n{ \"hooks\": { \"Stop\": [{ \"hooks\": [{ \"command\": \"true\", \"enabled\": false }] }] } }\n",
        "//- CLAUDE.md\n#@a.md\n\n~~See @a.md.~~\n\n@app.yml.<env>\n//- a.md\nA.\n//- app.yml\nB.\n",
        "//- .claude/rules/a.md\n---\npaths: {{ paths }}\n---\nA.\n",
        "//- .claude/agents/a.md\n---\nname: a\ndescription: A.\ntools: Read\nMemory: project\n---\n",
        "//- CLAUDE.md\nBad: [A](./docs/a)\n//- docs/a.md\nA.\n",
        "//- .claude/commands/a.md\n---\nargument-hint: <a>\n---\n가격은 $1 입니다. Replace it with `$1`.\n",
        "//- CLAUDE.md\nAGENTS.md är inaktuell.\n//- AGENTS.md\nUse tabs.\n",
        "//- CLAUDE.md\nAsk @LEGAL about licences.\n- @docs/owners\n//- LEGAL.md\nA.\n//- docs/owners.md\nB.\n",
        "//- CLAUDE.md\nInstall kit@docs/a.md, and write \"@docs/a.md\" to import it.\n//- docs/a.md\nA.\n",
        "//- web/CLAUDE.md\n@src/main.ts\n@notes.md\n//- web/src/app.ts\n//- src/main.ts\nA.\n//- notes.md\nB.\n",
        "//- CLAUDE.md.txt\nOff for now.\n//- .claude/rules/old.txt\nThis one is off, too.\n",
        "//- .claude/rules/a.md\n---\npaths:\n  - src/**\n  - 必ずテストを書く\n\nB.\n//- src/a.ts\n",
        "//- .claude/skills/a/SKILL.md\n---\ndescription: Bakes. #메모\nuser-invokable: false\n---\n",
        "//- .claude/settings.json\n{ \"autoMemoryEnable\": false, \"hooks\": { \"Stop_\": [{ \"hooks\": [] }] } }\n",
        "//- .claude/agents/a.md\n---\nname: a\ndescription: A.\nskills: my_notes\n---\n//- ~/.claude/skills/my-notes/SKILL.md\nB.\n",
        "//- .claude/settings.json\n{ \"claudeMdExcludes\": [\".claude/CLAUDE.md\", \"CLAUDE.md\"] }\n",
        "//- .claude/rules/a.md\n---\npaths: **/*.ts # not tests, lib\n---\nA.\n//- a.ts\n",
        "//- .claude/rules/a.md\n---\npaths: [\"src/*.ts\", \"!src/a.ts src/b.ts\", \"src/* - old.md\"]\n---\nA.\n//- src/a.ts\n",
        "//- .claude/rules/a.md\n새 규칙은 이렇게 시작한다:\n\n---\npaths: src/**\n---\n//- src/a.ts\n",
        "//- .claude/rules/a.md\n---\ntrigger: always_on\nglobs: src/**\n---\nA.\n//- src/a.ts\n",
        "//- .claude/agents/a.md\n---\n_name: old\ndescription: A.\n---\n",
        "//- .claude/commands/a.md\nUpdate @README.md\n//- .claude/commands/README.md\nB.\n",
        "//- CLAUDE.local.md\nOurs.\n//- .gitignore\n!CLAUDE.local.md\n",
        "//- CLAUDE.md\nRun curl -F file=@a.json\n\n**설정은@a.json**입니다\n//- a.json\n{}\n",
        "//- CLAUDE.md\n<context>\n    Read these.\n    @a.md\n</context>\n//- a.md\nA.\n",
        "//- claude.md\nA.\n//- .gemini/settings.json\n{ \"contextFileName\": \"claude.md\" }\n",
        "//- .claude/settings.json\n{ \"hooks\": { \"Stop\": [{ \"hooks\": [{ \"_type\": \"command\", \"command\": \"true\" },\n\
         { \"type\": \"command\", \"command\": \"{ cd web; ./a.sh; }; cat ${CLAUDE_PROJECT_DIR:-~/b}\" }] }] } }\n//- a.sh\n",
        "//- .claude/agents/a.md\n---\nname: a\ndescription: A.\n# read only\ntools: Read\n\nB.\n",
        "//- .claude/rules/a.md\n---\npaths:\n  - src/**\n# libs\n  - lib/**\n\nB.\n//- src/a.ts\n",
        "//- .claude/rules/a.md\n---\npaths:\n  - **/*.ts、**/*.tsx\n---\nB.\n//- a.ts\n",
        "//- .claude/rules/a.md\n---\npaths: **/*.ts # 생성 코드도\n---\nB.\n//- a.ts\n",
        "//- .claude/rules/a.md\n---\npaths: src/**\ntitle: \"배포\"/\"릴리스\"\n---\nB.\n//- src/a.ts\n",
        "//- .claude/rules/a.md\n<!-- claude-md-lsp: allow broken-link -->\n---\nNote: keep this\n---\nB.\n",
        "//- .claude/settings.json\n{ \"hooks\": { \"Stop\": [{ \"hooks\": [{ \"type\": \"command\", \"command\": \". env.sh; ./a.sh\" }] }] } }\n//- a.sh\n",
        "//- CLAUDE.md\n<div>\n<pre>\n@a.md\n</pre>\n</div>\n\nWrite \"@a.md.\" for it.\n\n@a.md：10-20\n//- a.md\nA.\n",
    ];
    for project in projects {
        assert_eq!(fixed(&Fixture::new(project)), "", "{project}");
    }
}

#[test]
fn a_safe_fix_changes_only_what_is_wrong() {
    let project = r#"
//- CLAUDE.md
One<!-- claude-md-lsp: allow broken-link --> two
<!-- claude-md-lsp: allow broken-link -->
---
//- .claude/rules/a.md
---
paths:
  - **/*.ts
  - app/[id]/**/*.[jt]s
metadata: {author: me}
description: >- # why
  - *bold*
---
A.
//- app/[id]/a.ts
"#;
    expect![[r#"
        //- .claude/rules/a.md
        ---
        paths:
          - "**/*.ts"
        metadata: {author: me}
        description: >- # why
          - *bold*
        ---
        A.
        //- CLAUDE.md
        One two

        ---
    "#]]
    .assert_eq(&offered(&project.replace("  - app/[id]/**/*.[jt]s\n", "")));
    expect![[r#"
        //- .claude/rules/a.md
        ---
        paths:
          - 'app/\[id\]/**/*.[jt]s'
        metadata: {author: me}
        description: >- # why
          - *bold*
        ---
        A.
        //- CLAUDE.md
        One two

        ---
    "#]]
    .assert_eq(&offered(&project.replace("  - **/*.ts\n", "")));
}

#[test]
fn quotes_go_around_no_value_that_is_valid() {
    let valid = "metadata: {\"a\":{\"b\":1}}\nhooks:\n  Stop:\n    - command: |\n        cat <<EOF\n        - `tsc` ran\n";
    let skill = |paths: &str| {
        format!(
            "//- .claude/skills/a/SKILL.md\n---\ndescription: A.\npaths: {paths}\n{valid}---\nA.\n"
        )
    };
    assert_eq!(
        fixed(&Fixture::new(&(skill("**/*.ts") + "//- a.ts\n"))),
        skill("\"**/*.ts\"")
    );
}

#[cfg(unix)]
#[test]
fn another_tool_loses_nothing() {
    crate::fixture::check(
        r#"
//- .github/instructions/oven.instructions.md
---
applyTo: "oven/**"
---
Preheat first.
//- .claude/rules/shared -> ../../.github/instructions
//- oven/.cursor/rules/team -> ../../../.claude/rules/cursor
//- .claude/rules/cursor/a.md
---
globs:
  - "*.go"
# And these:
  - "*.mod"
alwaysApply: false
---
Wrap errors, as in @oven/heat.go
//- .claude/rules/cursor/b.mdc
---
alwaysApply: true
---
Be brief.
//- oven/heat.go
"#,
        expect![[r#"
            .claude/rules/cursor/a.md:2 «globs» warning[foreign-scope-key]: Claude Code does not read `globs`, so the rule loads always. Add `paths`.
              ! Add `paths`
            .claude/rules/cursor/a.md:8 «@oven/heat.go» error[unresolved-import]: `oven/heat.go` is looked up from `.claude/rules/cursor/`, so nothing loads. No fix is offered: once mended, `oven/heat.go` would not load.
            .claude/rules/cursor/b.mdc:1 «---» warning[unloaded-file]: Claude Code does not read `b.mdc`: a rule must end in `.md`. Rename to `b.md`.
              ? Rename to `b.md`
            .github/instructions/oven.instructions.md:2 «applyTo» warning[foreign-scope-key]: Claude Code does not read `applyTo`, so the rule loads always. Add `paths`.
              ! Add `paths`
            //- .claude/rules/cursor/a.md
            ---
            paths:
              - "*.go"
            # And these:
              - "*.mod"
            globs:
              - "*.go"
            # And these:
              - "*.mod"
            alwaysApply: false
            ---
            Wrap errors, as in @oven/heat.go
            //- .github/instructions/oven.instructions.md
            ---
            paths: "oven/**"
            applyTo: "oven/**"
            ---
            Preheat first.
        "#]],
    );
}

#[test]
fn a_message_advises_only_what_the_proof_accepts() {
    crate::fixture::check(
        r#"
//- .claude/CLAUDE.md
@docs/style.md
@config/.env
//- .claude/rules/errors.md
---
paths: "**/*.py"
---
Derive errors from the base in @shop/errors.py
//- docs/style.md
Tabs.
//- config/.env
A=1
//- shop/errors.py
class Error: ...
"#,
        expect![[r#"
            .claude/CLAUDE.md:1 «@docs/style.md» error[unresolved-import]: `docs/style.md` is looked up from `.claude/`, so nothing loads. Write `@../docs/style.md`.
              ! Write `@../docs/style.md`
            .claude/CLAUDE.md:2 «@config/.env» error[unresolved-import]: `config/.env` is looked up from `.claude/`, so nothing loads. No fix is offered: once mended, `.claude/CLAUDE.md` would get `secret-import`: `../config/.env` looks like a secret, and all of it is sent to the model. Name it without the `@`.
            .claude/rules/errors.md:4 «@shop/errors.py» error[unresolved-import]: `shop/errors.py` is looked up from `.claude/rules/`, so nothing loads. No fix is offered: once mended, `.claude/rules/errors.md` would get `eager-import`: `shop/errors.py` loads at launch (1 line, ~6 tokens), not with this rule. Give it the same `paths`, or name it without the `@`.
            //- .claude/CLAUDE.md
            @../docs/style.md
            @config/.env
        "#]],
    );
}
