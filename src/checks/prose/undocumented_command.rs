use crate::checks::{Check, Finding, kinds};
use crate::model::Document;
use crate::project::{Level, Project};
use crate::syntax::Source;
use crate::syntax::manifests::Manifest;
use crate::text::wording;

pub const CHECK: Check = Check {
    code: "undocumented-command",
    level: Level::Hint,
    summary: "The project has a `build`, `test` or `lint` script that no instruction names.",
    why: "Claude has to find out how to check its work in every session. It usually can, so this is a hint.",
    bad: "//- CLAUDE.md\nBe brief.\n//- package.json\n{ \"scripts\": { \"test\": \"vitest\" } }\n",
    good: "//- CLAUDE.md\nRun `npm test` before a commit.\n//- package.json\n{ \"scripts\": { \"test\": \"vitest\" } }\n",
    kinds: kinds::WITH_IMPORTS,
    run,
};

const WANTED: [&str; 3] = ["build", "test", "lint"];

fn run(document: &Document<'_>) -> Vec<Finding> {
    let model = document.model;
    let project = document.project;
    let first = model.first_of_project();
    if first.is_none_or(|first| *first.real != *document.path) {
        return Vec::new();
    }
    let defined = root_scripts(project);
    let sources = || {
        model
            .launch()
            .iter()
            .chain(model.scoped())
            .filter(|it| it.loads())
            .filter_map(|it| project.tree.source(&it.real))
    };
    let mut missing = WANTED.to_vec();
    missing.retain(|name| defined.iter().any(|script| script == name));
    missing.retain(|name| !sources().any(|source| names_script(&source, name)));
    if missing.is_empty() {
        return Vec::new();
    }
    let names = wording::list(missing.iter().map(wording::code), WANTED.len());
    let message = format!("No instruction says how to run {names}, which the project defines.");
    vec![Finding::new(document.first_line(), message)]
}

fn root_scripts(project: &Project) -> Vec<String> {
    let defined = |manifest: Manifest| {
        manifest.parse(
            &project
                .tree
                .source(&project.root.join(manifest.file_names()[0]))?
                .text,
        )
    };
    let all = [Manifest::Package, Manifest::Makefile]
        .into_iter()
        .filter_map(defined);
    all.flat_map(|it| it.names).map(|(name, _)| name).collect()
}

fn names_script(source: &Source, name: &str) -> bool {
    let mut code = source
        .markdown()
        .code_spans
        .iter()
        .chain(&source.markdown().code_blocks);
    code.any(|span| source.text[span.clone()].contains(name))
        || ["npm", "pnpm", "yarn", "bun", "run", "make"]
            .iter()
            .any(|runner| source.text.contains(&format!("{runner} {name}")))
}
