//! The kinds of claim beside paths and scripts, and the places in which a name claims nothing.

use expect_test::expect;

use super::{Repository, code, shop};

fn told(shop: &Repository) -> String {
    shop.findings().iter().map(|it| format!("{it}\n")).collect()
}

#[test]
fn versions_that_the_manifests_have_left() {
    let text = "- 프레임워크: Next.js 14\n| Go | 1.21 |\n\nReact 18+, Vite 5.1, express 3000 and Vue 2.\n\n\
                From Next.js 14 to 16.\n\n```\nNext.js 14\n```\n";
    let needs = |versions: &str| format!("{{ \"dependencies\": {{ {versions} }} }}");
    let old =
        needs(r#""next": "^14.2.0", "react": "18", "vite": "5.1.0", "express": "4", "vue": "2""#);
    let new =
        needs(r#""next": "^16.0.1", "react": "19", "vite": "5.4.0", "express": "5", "vue": "3""#);
    let shop = shop(&[
        ("CLAUDE.md", text),
        ("package.json", &old),
        ("go.mod", "go 1.21\n"),
    ]);
    let legacy = needs(r#""vue": "2.7""#);
    shop.write(&[
        ("package.json", &new),
        ("go.mod", "go 1.23.2\n"),
        ("old/package.json", &legacy),
    ])
    .commit("upgrade");
    expect![[r#"
        CLAUDE.md:1 `package.json` left this version in upgrade, and now has 16. Update the text.
        CLAUDE.md:2 `go.mod` left this version in upgrade, and now has 1.23. Update the text.
    "#]]
    .assert_eq(&told(&shop));
}

#[test]
fn a_line_number_follows_its_line() {
    let text = "`src/db.ts:2-4`, [this](src/db.ts#L3), `src/app.ts:2` and `db.ts:99`.\n\n```\nsrc/db.ts:2\n```\n";
    let shop = shop(&[("CLAUDE.md", text)]);
    let longer = "\n".repeat(30) + &shop.0.read("src/db.ts");
    shop.write(&[
        ("src/db.ts", &longer),
        ("src/app.ts", &format!("\n{}", shop.0.read("src/app.ts"))),
    ])
    .commit("grow");
    expect![[r#"
        CLAUDE.md:1 What was line 2 of `src/db.ts` is now line 32.
        CLAUDE.md:1 What was line 3 of `src/db.ts` is now line 33.
    "#]]
    .assert_eq(&told(&shop));
    shop.0.run(&["check", "--fix", "--unsafe-fixes"]);
    assert!(
        shop.0
            .read("CLAUDE.md")
            .starts_with("`src/db.ts:32-34`, [this](src/db.ts#L33), `src/app.ts:2`")
    );
    assert_eq!(told(shop.commit("mend")), "");
}

#[test]
fn folders_skills_and_subagents_that_are_gone() {
    let skill = format!("---\ndescription: Reviews.\n---\n{}", code("step"));
    let shop = shop(&[
        (
            "CLAUDE.md",
            "`.spec/`, `logs/` and `dist/`.\nFinish with `/dev-review`, /ship or /init.\nsubagent_type: tester\n",
        ),
        (".spec/cart.md", &code("cart")),
        ("logs/.gitkeep", ""),
        ("dist/app.js", &code("built")),
        (".claude/skills/dev-review/SKILL.md", &skill),
        (".claude/commands/ship.md", "Ship it.\n"),
        (".claude/commands/init.md", "Start.\n"),
        (
            ".claude/agents/tester.md",
            "---\nname: tester\ndescription: Tests.\n---\n",
        ),
    ]);
    shop.git("mv .claude/skills/dev-review .claude/skills/code-check")
        .write(&[(".gitignore", "dist/\n")]);
    shop.delete(".spec logs dist .claude/commands .claude/agents");
    expect![[r#"
        CLAUDE.md:1 `.spec/` was deleted in delete.
        CLAUDE.md:2 `dev-review` was renamed to `code-check` in delete.
        CLAUDE.md:2 `ship` is gone: `.claude/commands/ship.md` was removed in delete.
        CLAUDE.md:3 `tester` is gone: `.claude/agents/tester.md` was removed in delete.
    "#]]
    .assert_eq(&told(&shop));
}

#[test]
fn a_command_runs_in_the_package_that_it_names() {
    let package = |name: &str, script: &str| {
        format!(r#"{{ "name": "@shop/{name}", "scripts": {{ "{script}": "true" }} }}"#)
    };
    let text = "`npm run fill -w @shop/kiosk`\n`pnpm --filter kiosk fill`\n`cd kiosk && yarn fill`\n\
                `pnpm -r fill`, `npm run fill -w depot`, `pnpm --filter '@shop/*' fill` and `npm run fill`\n";
    let shop = shop(&[
        ("CLAUDE.md", text),
        ("kiosk/package.json", &package("kiosk", "fill")),
        ("depot/package.json", &package("depot", "fill")),
    ]);
    shop.write(&[("kiosk/package.json", &package("kiosk", "other"))])
        .commit("drop");
    assert_eq!(shop.places(), ["CLAUDE.md:1", "CLAUDE.md:2", "CLAUDE.md:3"]);
}

#[test]
fn names_that_claim_nothing_about_this_project() {
    let skill = |body: &str| format!("---\ndescription: Helps.\n---\n{body}\n");
    let shop = shop(&[
        (
            "CLAUDE.md",
            "- `src/db.ts`：数据库\n- 날짜는 `src/db.ts` 의 함수로 계산한다\n",
        ),
        ("skills-lock.json", r#"{ "skills": { "installed": {} } }"#),
        (
            ".claude/skills/installed/SKILL.md",
            &skill("Edit `src/db.ts` and `src/app.ts`."),
        ),
        (".claude/skills/generic/SKILL.md", &skill("Edit `db.ts`.")),
        (
            ".claude/skills/own/SKILL.md",
            &skill("Edit `db.ts` and `src/app.ts`."),
        ),
        (
            ".claude/skills/layout/SKILL.md",
            &skill("Put it in `sites/base.yaml`."),
        ),
        (
            ".claude/commands/begin.md",
            "`/begin src/db.ts`\n$ARGUMENTS (`src/db.ts`)\n`src/db.ts` 순서대로 $ARGUMENTS\n",
        ),
        ("examples/starter/sites/base.yaml", &code("base")),
        (
            ".claude/rules/a.md",
            "`src/db.ts` → `other/repository/db.ts`\nWrite `specs/<slug>.md` in `specs/`, and `model/names.ts`.\n",
        ),
        (
            ".claude/commands/state.md",
            "!`bash -c '[ -f \"src/db.ts\" ] && echo yes'`\n",
        ),
        ("specs/cart.md", &code("cart")),
        ("a/model/names.ts", &code("names")),
        ("b/model/x.ts", ""),
        ("c/model/x.ts", ""),
        ("d/model/x.ts", ""),
    ]);
    let text = "- 原先的 `src/db.ts` 现已并到调度器里，别再新建\n- 날짜는 반드시 `src/db.ts` 의 함수로 계산한다.\n";
    shop.write(&[("CLAUDE.md", text)])
        .delete("src/db.ts examples specs a");
    assert_eq!(
        shop.places(),
        [
            ".claude/commands/begin.md:3",
            ".claude/skills/own/SKILL.md:4",
            "CLAUDE.md:2"
        ]
    );
}

#[test]
fn a_reftable_repository_is_named() {
    let shop = shop(&[
        ("CLAUDE.md", "See `src/gone.ts`.\n"),
        (".git/reftable/tables.list", ""),
    ]);
    assert!(shop.0.run(&["check"]).err.contains("git refs migrate"));
}
