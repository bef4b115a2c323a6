//! Runs the commands of `docs/recipes.md`, each recipe in a fresh project. `UPDATE_EXPECT=1` rewrites what they print.
#![cfg(unix)]

use std::path::Path;

use crate::scratch::{Output, Scratch, finish, isolated};

const COMMIT: &str = "git init -q && git add -A && git commit -qm Start";

fn section(title: &str, advice: &str, lines: usize) -> String {
    let items = (1..=lines).map(|number| format!("- {advice}, as in case {number}.\n"));
    format!("\n## {title}\n\n{}", String::from_iter(items))
}

fn shop(recipe: &str) -> Scratch {
    let shop = Scratch::bare("shop");
    let mut root = [
        "# Shop\n\nRun `npm test` before a commit.\n".to_owned(),
        section("Style", "Prefer small functions with plain names", 30),
        section(
            "API",
            "Validate the input of each handler, and answer with a typed error",
            60,
        ),
        section(
            "Releasing",
            "Tag the commit only after the smoke test has passed",
            30,
        ),
    ]
    .concat();
    if recipe.starts_with("Adopt") {
        root = "# Shop\n\n@docs/Style.md\n\nSee [the schema](docs/schema.md).\n".to_owned();
    }
    let sql = section("SQL", "Name each column that a query reads", 20);
    for (name, text) in [
        ("CLAUDE.md", root.as_str()),
        (".claude/rules/sql.md", &sql),
        (
            ".claude/rules/ui.md",
            "---\npaths: \"src/ui/*.ts\"\n---\nUse hooks.\n",
        ),
        (
            ".cursor/rules/tests.mdc",
            "---\nglobs: *.test.ts\nalwaysApply: false\n---\nOne assertion a test.\n",
        ),
        (
            ".github/instructions/db.instructions.md",
            "---\napplyTo: \"db/**\"\n---\nNever edit a migration.\n",
        ),
        (
            ".cursor/rules/deploy.mdc",
            "---\ndescription: Use when deploying.\n---\nDeploy on Tuesdays.\n",
        ),
        ("docs/style.md", "Indent with tabs.\n"),
        ("db/schema.sql", ""),
        ("src/api/users.ts", ""),
        ("src/api/users.test.ts", ""),
        ("src/ui/Cart.tsx", ""),
        ("src/ui/theme.ts", ""),
        (
            "../rules/rules/typescript.md",
            "---\npaths: \"*.ts\"\n---\nNo `any`.\n",
        ),
        (
            "../home/.gitconfig",
            "[user]\nname = a\nemail = a@example.com\n[protocol \"file\"]\nallow = always\n",
        ),
    ] {
        shop.write(name, text);
    }
    let setup = shell(&shop, &format!("{COMMIT} && cd ../rules && {COMMIT}"));
    assert_eq!(setup.status, 0, "{}", setup.out);
    shop
}

fn shell(shop: &Scratch, script: &str) -> Output {
    let folder = Path::new(env!("CARGO_BIN_EXE_claude-md-lsp"))
        .parent()
        .unwrap();
    let mut command = isolated("/bin/sh");
    command
        .args(["-ec", &format!("exec 2>&1\n{script}")])
        .current_dir(&shop.root)
        .env(
            "PATH",
            format!("{}:{}", folder.display(), std::env::var("PATH").unwrap()),
        )
        .env("HOME", shop.top.join("home"))
        .env("RULES_URL", shop.top.join("rules"))
        .stdin(std::process::Stdio::piped())
        .stdout(std::process::Stdio::piped());
    finish(&mut command, "")
}

/// A block of `sh` must succeed. One of `console` comes back with what its commands print.
fn run_block(shop: &Scratch, block: &str) -> String {
    if let Some(script) = block.strip_prefix("sh\n") {
        let output = shell(shop, script);
        assert_eq!(output.status, 0, "{script}{}", output.out);
        return block.to_owned();
    }
    let mut session = "console\n".to_owned();
    for command in block.lines().filter_map(|line| line.strip_prefix("$ ")) {
        let output = shell(shop, command);
        assert!(output.status < 2, "{command}\n{}", output.out);
        session += &format!("$ {command}\n{}", output.out);
    }
    session
}

#[test]
fn the_recipes_print_what_the_page_shows() {
    let page = expect_test::expect_file!["../../docs/recipes.md"];
    let run = |recipe: &str| {
        let shop = shop(recipe);
        let parts = recipe.split("```").enumerate();
        let parts = parts.map(|(number, part)| {
            if number % 2 == 1 {
                run_block(&shop, part)
            } else {
                part.to_owned()
            }
        });
        Vec::from_iter(parts).join("```")
    };
    let text = include_str!("../../docs/recipes.md");
    page.assert_eq(&Vec::from_iter(text.split("\n## ").map(run)).join("\n## "));
}
