use crate::checks::{Check, Finding};
use crate::model::{Document, DocumentKind};
use crate::project::Level;
use crate::syntax::frontmatter::Validity;
use crate::syntax::limits::Limit;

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
        DocumentKind::Command,
        DocumentKind::Subagent,
        DocumentKind::MemoryIndex,
        DocumentKind::MemoryTopic,
        DocumentKind::Misplaced,
    ],
    run,
};

fn run(document: &Document<'_>) -> Vec<Finding> {
    let mut findings = Vec::new();
    if let Some(frontmatter) = document.frontmatter()
        && let Validity::Unread(span, limit) = &frontmatter.validity
    {
        findings.push(Finding::new(
            span.clone(),
            format!("{limit}, so its `paths` are not read or checked."),
        ));
    }
    // An imported data file may well be minified, and is not meant to import.
    if let Some(markdown) = document.prose().filter(|_| document.visit.is_some())
        && let Some((span, limit)) = &markdown.excess
    {
        let outcome = if *limit == Limit::Corrections {
            "may be missed"
        } else {
            "are not followed or checked"
        };
        let message = format!("{limit}, so imports from here on {outcome}.");
        findings.push(Finding::new(span.clone(), message));
    }
    findings
}
