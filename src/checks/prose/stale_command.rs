use crate::checks::{Check, Finding, kinds};
use crate::model::Document;
use crate::model::references::scripts::{self, Manifests};
use crate::project::Level;
use crate::syntax::limits::EXAMINED;
use crate::syntax::{Reference, Role};
use crate::text::wording::code;

pub const CHECK: Check = Check {
    code: "stale-command",
    level: Level::Off,
    summary: "A script, a `make` target or a `just` recipe in code does not exist.",
    why: "Claude runs it and fails. Unless the command names a package or a folder, every manifest is searched. Off by default, since \
          a command may be an example, or belong to another project.",
    bad: "//- CLAUDE.md\nTest with `npm run check`.\n//- package.json\n{ \"scripts\": { \"verify\": \"vitest\" } }\n",
    good: "//- CLAUDE.md\nTest with `npm run verify`.\n//- package.json\n{ \"scripts\": { \"verify\": \"vitest\" } }\n",
    kinds: kinds::INSTRUCTIONS,
    run,
};

fn run(document: &Document<'_>) -> Vec<Finding> {
    if document.prose().is_none() || !document.project.contains(&document.real) {
        return Vec::new();
    }
    document
        .references(Role::Calls)
        .take(EXAMINED)
        .filter_map(|command| finding(document, command))
        .collect()
}

fn finding(document: &Document<'_>, command: &Reference) -> Option<Finding> {
    let call = command.call().filter(|call| !call.may_be_program)?;
    if Manifests::Today(document.project).all(command).is_empty()
        || scripts::may_run(document, command)
    {
        return None;
    }
    let name = code(&command.path);
    let message = match scripts::pinned(document, command).first() {
        Some(manifest) => format!(
            "{} does not define {name}. Mend the command.",
            code(manifest)
        ),
        None => format!(
            "No `{}` defines {name}. Mend the command.",
            call.manifest.file_names()[0]
        ),
    };
    Some(Finding::new(command.whole.clone(), message))
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use crate::fixture::check;

    #[test]
    fn any_manifest_will_do() {
        check(
            r#"
//- .claude-md-lsp.toml
checks.stale-command = "warning"
//- CLAUDE.md
`npm run dev` `make all`

```sh
make gone # why
```
//- web/package.json
{ "scripts": { "dev": "x" } }
//- Makefile
all:
"#,
            expect![[r#"
                CLAUDE.md:4 «make gone» warning[stale-command]: No `Makefile` defines `gone`. Mend the command.
            "#]],
        );
    }
}
