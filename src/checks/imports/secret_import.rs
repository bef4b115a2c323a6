use crate::checks::fix::Fix;
use crate::checks::intent::secrets;
use crate::checks::{Check, Finding, Input, kinds};
use crate::loader::document::Document;
use crate::syntax::imports::Import;
use crate::syntax::wording::code;
use crate::workspace::config::Level;

pub const CHECK: Check = Check {
    code: "secret-import",
    level: Level::Warning,
    summary: "An import loads `.env`, a private key or the like.",
    why: "The whole file is sent to the model in every session. A file counts as a secret by its name, or \
          because it holds a private key or, unless it is Markdown, an access token of a well-known shape.",
    bad: "//- CLAUDE.md\nVariables: @.env\n//- .env\nTOKEN=placeholder\n",
    good: "//- CLAUDE.md\nVariables are in `.env`.\n//- .env\nTOKEN=placeholder\n",
    kinds: kinds::WITH_IMPORTS,
    reads: &[Input::Index, Input::ImportedText],
    run,
};

fn run(document: &Document<'_>) -> Vec<Finding> {
    let targets = document.followed_imports().iter().filter(|target| secrets::loads_secret(document, target));
    targets.map(|target| finding(document, &target.import)).collect()
}

fn finding(document: &Document<'_>, import: &Import) -> Finding {
    let name = code(&import.path);
    let message = format!("{name} looks like a secret, and all of it is sent to the model. Name it without the `@`.");
    let finding = Finding::new(import.span.clone(), message);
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
        let files = format!("//- deploy\n{}//- ci.yml\nt: {1}\n//- api.md\nSuch as {1}\n", key(), token());
        check(
            &format!("//- CLAUDE.md\n@./deploy\n@ci.yml\n@api.md\n{files}"),
            expect![[r#"
                CLAUDE.md:1 «@./deploy» secret-import: `./deploy` looks like a secret, and all of it is sent to the model. Name it without the `@`.
                  ? Remove the import
                CLAUDE.md:2 «@ci.yml» secret-import: `ci.yml` looks like a secret, and all of it is sent to the model. Name it without the `@`.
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
                CLAUDE.md:1 «@notes.md» secret-import: `notes.md` looks like a secret, and all of it is sent to the model. Name it without the `@`.
                  ? Name the file without importing it
                CLAUDE.md:1 «@~/.ssh/id_rsa» secret-import: `~/.ssh/id_rsa` looks like a secret, and all of it is sent to the model. Name it without the `@`.
                  ? Name the file without importing it
            "#]],
        );
    }
}
