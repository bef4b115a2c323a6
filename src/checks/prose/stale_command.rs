use crate::checks::{Check, Finding, Input, kinds};
use crate::loader::document::Document;
use crate::syntax::wording::code;
use crate::syntax::{Span, lines, scripts, trimmed};
use crate::workspace::config::Level;
use crate::workspace::project::Project;

pub const CHECK: Check = Check {
    code: "stale-command",
    level: Level::Off,
    summary: "An `npm run` script or a `make` target in code does not exist.",
    why: "Claude runs it and fails. Every `package.json` or `Makefile` of the project is searched. Off by default, since \
          a command may be an example, or belong to another project.",
    bad: "//- CLAUDE.md\nTest with `npm run check`.\n//- package.json\n{ \"scripts\": { \"test\": \"vitest\" } }\n",
    good: "//- CLAUDE.md\nTest with `npm run test`.\n//- package.json\n{ \"scripts\": { \"test\": \"vitest\" } }\n",
    kinds: kinds::INSTRUCTIONS,
    reads: &[Input::Index],
    run,
};

fn run(document: &Document<'_>) -> Vec<Finding> {
    let Some(markdown) = document.prose() else { return Vec::new() };
    if !document.project.contains(&document.real) {
        return Vec::new();
    }
    let text = document.text();
    let in_blocks =
        markdown.code_blocks.iter().flat_map(|block| lines::spans(text, block.clone())).map(|line| trimmed(text, line));
    markdown.code_spans.iter().cloned().chain(in_blocks).filter_map(|span| finding(document, span)).collect()
}

fn finding(document: &Document<'_>, span: Span) -> Option<Finding> {
    let command = document.text()[span.clone()].split(" #").next()?.trim_end();
    let (manifest, name) = scripts::invoked(command)?;
    if !is_undefined(document.project, manifest, name) {
        return None;
    }
    let message = format!("No `{manifest}` defines {}. Mend the command.", code(name));
    Some(Finding::new(span.start..span.start + command.len(), message))
}

/// Whether the project has such manifests, and each is known to lack the script.
fn is_undefined(project: &Project, manifest: &str, name: &str) -> bool {
    let Some(index) = project.index() else { return false };
    let files = index.files_named(manifest);
    let sources: Vec<_> = files.iter().filter_map(|file| project.tree.source(&project.root.join(file))).collect();
    let lacks_script = |defined: Vec<String>| defined.iter().all(|script| script != name);
    !sources.is_empty() && sources.iter().all(|source| scripts::defined(manifest, source).is_some_and(lacks_script))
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
                CLAUDE.md:4 «make gone» stale-command: No `Makefile` defines `gone`. Mend the command.
            "#]],
        );
    }
}
