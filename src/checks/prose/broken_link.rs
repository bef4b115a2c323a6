use crate::checks::fix::{Fix, Goal};
use crate::checks::intent::guess::{self, Lookup};
use crate::checks::{Check, Finding, Input};
use crate::loader::document::Document;
use crate::loader::kind::DocumentKind;
use crate::syntax::references::{Form, Reference};
use crate::syntax::wording::code;
use crate::syntax::{Edit, links};
use crate::workspace::config::Level;
use crate::workspace::paths;

pub const CHECK: Check = Check {
    code: "broken-link",
    level: Level::Warning,
    summary: "A relative Markdown link leads to nothing.",
    why: "Claude follows links when it needs them, and wastes a turn on a dead one. A target that git ignores, that is \
          outside the project, or that is found from a folder above is left alone.",
    bad: "//- CLAUDE.md\nSee the [runbook](docs/runbook.md).\n//- docs/ops/runbook.md\nRestart it.\n",
    good: "//- CLAUDE.md\nSee the [runbook](docs/ops/runbook.md).\n//- docs/ops/runbook.md\nRestart it.\n",
    kinds: &[
        DocumentKind::Instructions,
        DocumentKind::ImportedProse,
        DocumentKind::MemoryIndex,
        DocumentKind::MemoryTopic,
    ],
    reads: &[Input::Index],
    run,
};

fn run(document: &Document<'_>) -> Vec<Finding> {
    let is_memory = matches!(document.kind, DocumentKind::MemoryIndex | DocumentKind::MemoryTopic);
    if !is_memory && document.prose().is_none() {
        return Vec::new();
    }
    document.references_of(Form::Link).iter().filter_map(|link| finding(document, link)).collect()
}

fn finding(document: &Document<'_>, link: &Reference) -> Option<Finding> {
    let (project, span, path) = (document.project, &link.span, &link.path);
    let wanted = document.expected_path(link)?;
    // Beside a file of the user's, only its own folder can be judged: other paths may be meant from any project.
    let is_near = if project.contains(&document.real) {
        project.contains(&wanted)
    } else {
        !path.contains('/') && !document.kind.has_imports()
    };
    let is_placeholder = !path.contains(['/', '.'])
        || path.contains(['<', '>', '{', '}', '*', '$', '…'])
        || path.contains("...")
        || path.contains("path/to/");
    if !is_near || is_placeholder || project.is_absent_on_purpose(&wanted) || document.resolve(link).is_some() {
        return None;
    }
    let respelled = guess::locate(project, document.folder(), path);
    let is_certain = respelled.as_ref().is_some_and(|(_, place)| *place != Lookup::Moved);
    let moved =
        || Some(guess::moved(project, path)).filter(|it| it.len() == 1 && project.contains(&document.real))?.pop();
    let mended = respelled
        .map(|(file, _)| file)
        .or_else(moved)
        .map(|file| links::spell(&paths::relative(document.folder(), &file)));
    let advice = mended.as_ref().map_or("Mend or remove the link".to_owned(), |it| format!("There is {}", code(it)));
    let fix = |with: String| {
        Fix::certain(
            format!("Link to {}", code(&with)),
            [document.change(Edit::replace(span.clone(), with))],
            Goal::Keeps,
        )
    };
    let finding = Finding::new(link.whole.clone(), format!("{} does not exist. {advice}.", document.name(&wanted)));
    Some(finding.with(mended.map(|with| fix(with).certain_if(is_certain))))
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use crate::fixture::check;

    #[test]
    fn only_what_must_be_there() {
        check(
            r"
//- api/CLAUDE.md
[a](Docs/a.md#x) [b](gone.md) [c](top.md:3) [d](url) [e](https://x.y/z.md) [f](../../out.md) [g](dist/x.html) `[h](no.md)`
//- .gitignore
dist
//- api/docs/a.md
Text.
//- top.md
Text.
",
            expect![[r#"
                api/CLAUDE.md:1 «Docs/a.md#x» broken-link: `api/Docs/a.md` does not exist. There is `docs/a.md`.
                  ! Link to `docs/a.md`
                api/CLAUDE.md:1 «gone.md» broken-link: `api/gone.md` does not exist. Mend or remove the link.
                //- api/CLAUDE.md
                [a](docs/a.md#x) [b](gone.md) [c](top.md:3) [d](url) [e](https://x.y/z.md) [f](../../out.md) [g](dist/x.html) `[h](no.md)`
            "#]],
        );
    }
}
