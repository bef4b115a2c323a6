use crate::checks::{Check, Finding, kinds};
use crate::model::Document;
use crate::project::Level;
use crate::syntax::{Reference, Role};
use crate::text::wording;

pub const CHECK: Check = Check {
    code: "unfollowed-import",
    level: Level::Info,
    summary: "A skill or a command mentions a file that only imports others.",
    why: "A mention attaches the file as it stands, and its imports are not followed, so Claude gets only their paths. \
          A file with text of its own beside headings is left alone, and so is one whose imports load anyway.",
    bad: "//- .claude/commands/new.md\nConventions: @docs/index.md\n//- docs/index.md\n@style.md\n//- docs/style.md\nTabs.\n",
    good: "//- .claude/commands/new.md\nConventions: @docs/style.md\n//- docs/index.md\n@style.md\n//- docs/style.md\nTabs.\n",
    kinds: kinds::INVOKED,
    run,
};

fn run(document: &Document<'_>) -> Vec<Finding> {
    document
        .references(Role::Attaches)
        .filter_map(|mention| finding(document, mention))
        .collect()
}

/// [mention-of-a-pointer]
fn finding(document: &Document<'_>, mention: &Reference) -> Option<Finding> {
    let model = document.model;
    let real = document.project.tree.real(&document.find(mention)?);
    let source = document
        .project
        .tree
        .source(&real)
        .filter(|_| model.may_show(&real, &document.real))?;
    let targets = model.loader.targets(&real, &source);
    let files = targets
        .iter()
        .filter_map(|target| Some(&target.file()?.real));
    let lost: Vec<String> = files
        .filter(|it| {
            !model
                .loading(it)
                .is_some_and(|visit| visit.loads_at_launch())
        })
        .map(|it| document.name(it))
        .collect();
    let is_own_text =
        |line: &str| !line.is_empty() && !line.starts_with('#') && !line.contains('@');
    if lost.is_empty()
        || source
            .markdown()
            .content
            .text(&source.text)
            .lines()
            .map(str::trim)
            .any(is_own_text)
    {
        return None;
    }
    let message = format!(
        "{} only imports others, and a mention does not follow imports. Mention {} here.",
        document.name(&real),
        wording::list(lost, 3)
    );
    Some(Finding::new(mention.whole.clone(), message))
}
