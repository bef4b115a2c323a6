use crate::checks::fix::Fix;
use crate::checks::{Check, Finding, Input, kinds};
use crate::loader::document::Document;
use crate::loader::targets::Target;
use crate::loader::visit::Skip;
use crate::release;
use crate::syntax::wording::code;
use crate::workspace::config::Level;
use crate::workspace::{paths, secrets};

pub const CHECK: Check = Check {
    code: "secret-import",
    level: Level::Warning,
    summary: "An import loads `.env`, a private key or the like.",
    why: "The whole file is sent to the model in every session. A file counts as a secret by its name alone.",
    bad: "//- CLAUDE.md\nVariables: @.env\n//- .env\nTOKEN=placeholder\n",
    good: "//- CLAUDE.md\nVariables are in `.env`.\n//- .env\nTOKEN=placeholder\n",
    kinds: kinds::WITH_IMPORTS,
    reads: &[Input::Index],
    run,
};

fn run(document: &Document<'_>) -> Vec<Finding> {
    let finding = |target: &Target| {
        let (span, name) = (&target.import.span, code(&target.import.path));
        let message =
            format!("{name} looks like a secret, and all of it is sent to the model. Name it without the `@`.");
        Finding::new(span.clone(), message).with((!target.import.is_quoted).then(|| Fix::remove_import(document, span)))
    };
    document.followed_imports().iter().filter(|target| loads_secret(document, target)).map(finding).collect()
}

pub fn loads_secret(document: &Document<'_>, target: &Target) -> bool {
    let Some((path, node)) = &target.found else {
        // It loads for whoever has one.
        let path = std::path::Path::new(&target.import.path);
        return target.import.path.starts_with("~/")
            && secrets::is_secret(path)
            && release::is_loaded_type(paths::name(path));
    };
    (secrets::is_secret(path) || secrets::is_secret(&node.real))
        && matches!(document.model.import_outcome(&document.real, target), Some(Ok(_) | Err(Skip::NeedsApproval)))
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use crate::fixture::check;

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
