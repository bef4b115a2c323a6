use crate::checks::{Check, Finding};
use crate::loader::document::Document;
use crate::loader::kind::DocumentKind;
use crate::syntax::frontmatter::Validity;
use crate::workspace::config::Level;

pub const CHECK: Check = Check {
    code: "limit-exceeded",
    level: Level::Warning,
    summary: "A file is past one of this tool's limits of size or nesting.",
    why: "Part of it is not read, so what is said about that part may be incomplete. The limits are far above what people \
          write; all other files are checked as usual.",
    bad: "//- CLAUDE.md\n>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>> Be brief.\n",
    good: "//- CLAUDE.md\n> Be brief.\n",
    kinds: &[
        DocumentKind::Instructions,
        DocumentKind::ImportedProse,
        DocumentKind::ImportedCode,
        DocumentKind::Skill,
        DocumentKind::MemoryIndex,
        DocumentKind::MemoryTopic,
        DocumentKind::Misplaced,
    ],
    reads: &[],
    run,
};

fn run(document: &Document<'_>) -> Vec<Finding> {
    let frontmatter = document.frontmatter().and_then(|it| match &it.validity {
        Validity::Unread(span, limit) => {
            Some(Finding::new(span.clone(), format!("{limit}, so its `paths` are not read or checked.")))
        }
        _ => None,
    });
    // An imported data file may well be minified, and is not meant to import.
    let excess = document.prose().and_then(|markdown| markdown.excess.as_ref());
    let body = excess.map(|(span, limit)| {
        Finding::new(span.clone(), format!("{limit}, so imports from here on are not followed or checked."))
    });
    frontmatter.into_iter().chain(body).collect()
}
