use crate::checks::{Check, Finding, Input, kinds};
use crate::loader::document::Document;
use crate::release;
use crate::syntax::references::{Form, Reference};
use crate::workspace::config::Level;
use crate::workspace::paths;

pub const CHECK: Check = Check {
    code: "stale-path",
    level: Level::Off,
    summary: "A file's path in backticks does not exist.",
    why: "Claude looks for it in vain. Only a path with an extension whose first folder exists is judged. Off by default, \
          since many such paths are examples, or files that Claude is to create.",
    bad: "//- CLAUDE.md\nRoutes are in `src/routes.ts`.\n//- src/router.ts\n",
    good: "//- CLAUDE.md\nRoutes are in `src/router.ts`.\n//- src/router.ts\n",
    kinds: kinds::INSTRUCTIONS,
    reads: &[Input::Index],
    run,
};

fn run(document: &Document<'_>) -> Vec<Finding> {
    if document.prose().is_none() || !document.project.contains(&document.real) {
        return Vec::new();
    }
    document.references_of(Form::Code).iter().filter_map(|reference| finding(document, reference)).collect()
}

fn finding(document: &Document<'_>, reference: &Reference) -> Option<Finding> {
    let (project, span) = (document.project, &reference.whole);
    let path = document.text()[span.clone()].trim_start_matches("./");
    let is_plain = path.chars().all(|c| c.is_alphanumeric() || "/._-".contains(c)) && !path.contains("..");
    if !is_plain || path.starts_with('/') || !release::has_known_extension(path) {
        return None;
    }
    let (first_folder, rest) = path.split_once('/')?;
    let wanted = paths::join(&document.model.mentioned(&document.real, first_folder)?, rest);
    if document.resolve(reference).is_some() || project.is_absent_on_purpose(&wanted) {
        return None;
    }
    // In a monorepo, `src/index.ts` may be meant from any package.
    if project.index()?.files_named(paths::name(&wanted)).iter().any(|file| file.ends_with(path)) {
        return None;
    }
    Some(Finding::new(span.clone(), format!("{} does not exist. Mend the path.", document.quote(span))))
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use crate::fixture::check;

    #[test]
    fn only_below_a_folder_that_exists() {
        check(
            r#"
//- .claude-md-lsp.toml
checks.stale-path = "warning"
//- CLAUDE.md
`src/gone.ts` `src/index.ts` `other/a.ts` `src/*.ts`
//- src/a.ts
Text.
//- web/src/index.ts
Text.
"#,
            expect![[r#"
                CLAUDE.md:1 «src/gone.ts» stale-path: `src/gone.ts` does not exist. Mend the path.
            "#]],
        );
    }
}
