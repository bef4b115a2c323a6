use super::secrets;
use crate::checks::{Check, Finding, Fix};
use crate::model::{Document, DocumentKind};
use crate::project::Level;
use crate::syntax::{Import, Role};
use crate::text::wording::code;

pub const CHECK: Check = Check {
    code: "secret-import",
    level: Level::Warning,
    summary: "An import, or a mention in a skill or a command, loads `.env`, a private key or the like.",
    why: "The whole file is sent to the model in every session, or on every use. A file counts as a secret by its name, or \
          because it holds a private key or, unless it is Markdown, an access token of a well-known shape.",
    bad: "//- CLAUDE.md\nVariables: @.env\n//- .env\nTOKEN=placeholder\n",
    good: "//- CLAUDE.md\nVariables are in `.env`.\n//- .env\nTOKEN=placeholder\n",
    kinds: &[
        DocumentKind::Instructions,
        DocumentKind::ImportedProse,
        DocumentKind::ImportedCode,
        DocumentKind::Skill,
        DocumentKind::Command,
    ],
    run,
};

fn run(document: &Document<'_>) -> Vec<Finding> {
    let targets = document
        .followed_imports()
        .iter()
        .filter(|target| secrets::loads_secret(document, target));
    let mentions = document
        .references(Role::Attaches)
        .filter(|mention| secrets::attaches_secret(document, mention));
    let of_mentions =
        mentions.map(|mention| Finding::new(mention.whole.clone(), message(&mention.path)));
    targets
        .map(|target| finding(document, &target.import))
        .chain(of_mentions)
        .collect()
}

fn message(path: &str) -> String {
    format!(
        "{} looks like a secret, and all of it is sent to the model. Name it without the `@`.",
        code(path)
    )
}

fn finding(document: &Document<'_>, import: &Import) -> Finding {
    let finding = Finding::new(import.span.clone(), message(&import.path));
    if import.is_quoted {
        return finding;
    }
    finding.with([Fix::remove_import(document, &import.span)])
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use crate::fixture::check;

    #[test]
    fn by_content() {
        use crate::syntax::credentials::made_up::{key, token};
        let files = format!(
            "//- deploy\n{}//- ci.yml\nt: {1}\n//- api.md\nSuch as {1}\n",
            key(),
            token()
        );
        check(
            &format!("//- CLAUDE.md\n@./deploy\n@ci.yml\n@api.md\n{files}"),
            expect![[r#"
                CLAUDE.md:1 «@./deploy» warning[secret-import]: `./deploy` looks like a secret, and all of it is sent to the model. Name it without the `@`.
                  ? Remove the import
                CLAUDE.md:2 «@ci.yml» warning[secret-import]: `ci.yml` looks like a secret, and all of it is sent to the model. Name it without the `@`.
                  ? Remove the import
            "#]],
        );
    }

    #[test]
    #[cfg(unix)]
    fn also_through_a_link_and_at_home() {
        check(
            r"
//- CLAUDE.md
@notes.md and @~/.ssh/id_rsa
//- notes.md -> .env
//- .env
KEY=@hidden.md
",
            expect![[r#"
                CLAUDE.md:1 «@notes.md» warning[secret-import]: `notes.md` looks like a secret, and all of it is sent to the model. Name it without the `@`.
                  ? Name the file without importing it
                CLAUDE.md:1 «@~/.ssh/id_rsa» warning[secret-import]: `~/.ssh/id_rsa` looks like a secret, and all of it is sent to the model. Name it without the `@`.
                  ? Name the file without importing it
            "#]],
        );
    }

    #[test]
    fn a_mention_in_a_skill_or_a_command() {
        check(
            r#"
//- .gitignore
.env*
//- .env
//- .env.example
//- .env.denied
//- keys/deploy.pem
//- .claude/settings.json
{ "permissions": { "deny": ["Read(./.env.denied)"] } }
//- .claude/commands/bake.md
Use @.env, @keys/deploy.pem, @.env.local and @~/.netrc
Not @.env.example, @.env.denied or `.env`.
//- .claude/skills/oven/.env
//- .claude/skills/oven/SKILL.md
---
description: Heats.
---
Use @${CLAUDE_SKILL_DIR}/.env, which is `${CLAUDE_SKILL_DIR}/.env`.
//- .claude/agents/baker.md
---
name: baker
description: Bakes.
---
Use @.env
"#,
            expect![[r#"
                .claude/commands/bake.md:1 «@.env» warning[secret-import]: `.env` looks like a secret, and all of it is sent to the model. Name it without the `@`.
                .claude/commands/bake.md:1 «@keys/deploy.pem» warning[secret-import]: `keys/deploy.pem` looks like a secret, and all of it is sent to the model. Name it without the `@`.
                .claude/commands/bake.md:1 «@.env.local» warning[secret-import]: `.env.local` looks like a secret, and all of it is sent to the model. Name it without the `@`.
                .claude/commands/bake.md:1 «@~/.netrc» warning[secret-import]: `~/.netrc` looks like a secret, and all of it is sent to the model. Name it without the `@`.
                .claude/skills/oven/SKILL.md:4 «${CLAUDE_SKILL_DIR}/.env» warning[secret-import]: `.env` looks like a secret, and all of it is sent to the model. Name it without the `@`.
            "#]],
        );
    }
}
