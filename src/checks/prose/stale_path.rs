use crate::checks::{Check, Finding, kinds};
use crate::files::paths;
use crate::model::{Document, Resolution};
use crate::project::Level;
use crate::release;
use crate::syntax::{Reference, Role};

pub const CHECK: Check = Check {
    code: "stale-path",
    level: Level::Off,
    summary: "A file's path in backticks does not exist.",
    why: "Claude looks for it in vain. Only a path with an extension whose first folder exists is judged. Off by default, \
          since many such paths are examples, or files that Claude is to create.",
    bad: "//- CLAUDE.md\nRoutes are in `src/routes.ts`.\n//- src/router.ts\n",
    good: "//- CLAUDE.md\nRoutes are in `src/router.ts`.\n//- src/router.ts\n",
    kinds: kinds::INSTRUCTIONS,
    run,
};

fn run(document: &Document<'_>) -> Vec<Finding> {
    if document.prose().is_none() || !document.project.contains(&document.real) {
        return Vec::new();
    }
    document
        .references(Role::Names)
        .filter_map(|reference| finding(document, reference))
        .collect()
}

fn finding(document: &Document<'_>, name: &Reference) -> Option<Finding> {
    let project = document.project;
    let path = name.plain_path();
    let is_alone = document
        .markdown()?
        .code_spans
        .binary_search_by_key(&name.span.start, |it| it.start)
        .is_ok();
    if !is_alone
        || name.span != name.whole
        || path.contains("..")
        || path.contains(' ')
        || !release::has_known_extension(path)
    {
        return None;
    }
    let (first_folder, rest) = path.split_once('/')?;
    let wanted = paths::join(
        &document.find(&Reference {
            path: first_folder.to_owned(),
            ..name.clone()
        })?,
        rest,
    );
    // In a monorepo, `src/index.ts` may be meant from any package.
    let may_be_elsewhere = project.index().is_none() || !project.paths_ending(path).is_empty();
    if may_be_elsewhere
        || document.resolve(name) != Resolution::Missing
        || project.is_absent_on_purpose(&wanted)
    {
        return None;
    }
    Some(Finding::new(
        name.span.clone(),
        format!(
            "{} does not exist. Mend the path.",
            document.quote(&name.span)
        ),
    ))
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
                CLAUDE.md:1 «src/gone.ts» warning[stale-path]: `src/gone.ts` does not exist. Mend the path.
            "#]],
        );
    }
}
