use crate::checks::{Check, Finding, Input, kinds};
use crate::loader::document::Document;
use crate::release;
use crate::syntax::Span;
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
    let spans = document
        .instructions()
        .filter(|_| document.project.contains(&document.real))
        .into_iter()
        .flat_map(|it| &it.code_spans);
    spans.filter_map(|span| finding(document, span)).collect()
}

fn finding(document: &Document<'_>, span: &Span) -> Option<Finding> {
    let (project, path) = (document.project, document.text()[span.clone()].trim_start_matches("./"));
    let is_plain = path.chars().all(|c| c.is_alphanumeric() || "/._-".contains(c)) && !path.contains("..");
    let (first, rest) = path
        .split_once('/')
        .filter(|(first, _)| !first.is_empty() && is_plain && release::has_known_extension(path))?;
    let wanted = paths::join(&document.model.mentioned(&document.real, first)?, rest);
    if document.model.mentioned(&document.real, path).is_some() || project.is_absent_on_purpose(&wanted) {
        return None;
    }
    // In a monorepo, `src/index.ts` may be meant from any package.
    let is_elsewhere = project.index()?.files_named(paths::name(&wanted)).iter().any(|it| it.ends_with(path));
    (!is_elsewhere)
        .then(|| Finding::new(span.clone(), format!("{} does not exist. Mend the path.", document.quote(span))))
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
