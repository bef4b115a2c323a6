use crate::checks::{Check, Finding, Input, kinds};
use crate::loader::document::Document;
use crate::syntax::scripts::{self, MAKEFILE, PACKAGE_JSON};
use crate::syntax::wording;
use crate::workspace::config::Level;

pub const CHECK: Check = Check {
    code: "undocumented-command",
    level: Level::Off,
    summary: "The project has a `build`, `test` or `lint` script that no instruction names.",
    why: "Claude has to find out how to check its work in every session. Off by default, since it usually can.",
    bad: "//- CLAUDE.md\nBe brief.\n//- package.json\n{ \"scripts\": { \"test\": \"vitest\" } }\n",
    good: "//- CLAUDE.md\nRun `npm test` before a commit.\n//- package.json\n{ \"scripts\": { \"test\": \"vitest\" } }\n",
    kinds: kinds::WITH_IMPORTS,
    reads: &[Input::AnyText],
    run,
};

const WANTED: [&str; 3] = ["build", "test", "lint"];

fn run(document: &Document<'_>) -> Vec<Finding> {
    let (model, project) = (document.model, document.project);
    let first =
        model.launch().iter().find(|visit| visit.loads() && visit.is_of_project() && project.contains(&visit.real));
    if first.is_none_or(|first| *first.real != *document.path) {
        return Vec::new();
    }
    let defined = |manifest| scripts::defined(manifest, &*project.tree.source(&project.root.join(manifest))?);
    let defined: Vec<String> = [PACKAGE_JSON, MAKEFILE].into_iter().filter_map(defined).flatten().collect();
    let sources = || model.launch().iter().chain(model.scoped()).filter_map(|visit| visit.source());
    let is_named = |name: &str| {
        sources().any(|source| {
            let mut code = source.markdown().code_spans.iter().chain(&source.markdown().code_blocks);
            code.any(|span| source.text[span.clone()].contains(name))
                || scripts::RUNNERS.iter().any(|it| source.text.contains(&format!("{it} {name}")))
        })
    };
    let missing = WANTED.iter().filter(|name| defined.iter().any(|it| it == *name) && !is_named(name));
    let names = Some(wording::list(missing.map(wording::code), WANTED.len())).filter(|names| !names.is_empty());
    names
        .map(|it| {
            Finding::new(
                document.first_line(),
                format!("No instruction says how to run {it}, which the project defines."),
            )
        })
        .into_iter()
        .collect()
}
