mod offers;

use std::path::{Path, PathBuf};

use crate::checks::fix::{Fix, Goal};
use crate::checks::intent::dead_links::{self, DeadTarget};
use crate::checks::intent::guess::{self, Lookup};
use crate::checks::intent::placeholders::is_placeholder;
use crate::checks::intent::whereabouts::Tracer;
use crate::checks::intent::{self, typos};
use crate::checks::{Check, Finding, Input};
use crate::loader::document::Document;
use crate::loader::kind::DocumentKind;
use crate::release;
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
          outside the project, or that is found from a folder above is left alone, and so are placeholders and web \
          addresses. A fix is unsafe if it picks a file that only has the same or a similar name. A skill, a command or a \
          subagent may be written for other projects, so there a link or a `${CLAUDE_SKILL_DIR}/` path is reported only if \
          its first folder exists, it is in `references/`, `scripts/` or `assets/`, or it is a bare `.md` name.",
    bad: "//- CLAUDE.md\nSee the [runbook](docs/runbook.md).\n//- docs/ops/runbook.md\nRestart it.\n",
    good: "//- CLAUDE.md\nSee the [runbook](docs/ops/runbook.md).\n//- docs/ops/runbook.md\nRestart it.\n",
    kinds: &[
        DocumentKind::Instructions,
        DocumentKind::ImportedProse,
        DocumentKind::Skill,
        DocumentKind::Command,
        DocumentKind::Subagent,
        DocumentKind::MemoryIndex,
        DocumentKind::MemoryTopic,
    ],
    reads: &[Input::Index, Input::Evidence],
    run,
};

fn run(document: &Document<'_>) -> Vec<Finding> {
    if document.kind.is_offer() {
        return in_offer(document);
    }
    let is_memory = matches!(document.kind, DocumentKind::MemoryIndex | DocumentKind::MemoryTopic);
    if !is_memory && document.prose().is_none() {
        return Vec::new();
    }
    let tracer = Tracer::new(document);
    document.references_of(Form::Link).iter().filter_map(|link| finding(document, &tracer, link)).collect()
}

fn in_offer(document: &Document<'_>) -> Vec<Finding> {
    if !intent::offers::is_checked(document) {
        return Vec::new();
    }
    let (links, skill_paths) = (offers::links(document), document.references_of(Form::SkillPath));
    let tracer = Tracer::new(document);
    let of_links = links.iter().filter_map(|link| finding(document, &tracer, link));
    of_links.chain(skill_paths.iter().filter_map(|path| offers::of_skill_path(document, path))).collect()
}

fn finding(document: &Document<'_>, tracer: &Tracer<'_>, link: &Reference) -> Option<Finding> {
    let (project, span, path) = (document.project, &link.span, &link.path);
    let wanted = document.expected_path(link)?;
    // Beside a file of the user's, only its own folder can be judged: other paths may be meant from any project.
    let is_near = if project.contains(&document.real) {
        project.contains(&wanted)
    } else {
        !path.contains('/') && !document.kind.has_imports()
    };
    if !is_near || !is_meant_as_path(document, link) {
        return None;
    }
    if project.is_absent_on_purpose(&wanted) || document.resolve(link).is_some() {
        return None;
    }
    if let Some(dead) = dead_links::on_way_to(project, &wanted) {
        let is_reported_itself = Document::open(document.model, &wanted).is_some_and(|it| it.is_entry());
        if dead.target != DeadTarget::Missing || is_reported_itself {
            return None;
        }
        let message = format!("{} is reached through {}.", document.name(&wanted), dead.describe());
        return Some(Finding::new(link.whole.clone(), message));
    }
    let meant = meant_file(document, path, &wanted);
    if meant.is_none() && is_web_address(document, path) {
        return None;
    }
    let is_certain = meant.as_ref().is_some_and(|(file, lookup)| guess::is_same_file(document, path, file, *lookup));
    let (problem, today) = match tracer.link(span, path) {
        Some(whereabouts) => (whereabouts.evidence, whereabouts.today),
        None => (format!("{} does not exist", document.name(&wanted)), None),
    };
    if !is_certain && let Some(today) = today {
        let edit = document.respell(link, &document.real, &today);
        let fix = edit.map(|it| Fix::safe(format!("Link to {}", code(&it.text)), [document.change(it)], Goal::Keeps));
        return Some(Finding::new(link.whole.clone(), format!("{problem}.")).with(fix.map(|it| it.safe_if(false))));
    }
    let Some((file, _)) = meant else {
        return Some(Finding::new(link.whole.clone(), format!("{problem}. Mend or remove the link.")));
    };
    let mended = links::spell(&paths::relative(document.folder(), &file));
    let message = format!("{problem}. There is {}.", code(&mended));
    let title = format!("Link to {}", code(&mended));
    let fix = Fix::safe(title, [document.change(Edit::replace(span.clone(), mended))], Goal::Keeps);
    Some(Finding::new(link.whole.clone(), message).with([fix.safe_if(is_certain)]))
}

fn is_meant_as_path(document: &Document<'_>, link: &Reference) -> bool {
    let path = &link.path;
    path.contains(['/', '.']) && !is_placeholder(path) && !is_call(document.text(), link)
}

/// `handlers[name](request.body)`
fn is_call(text: &str, link: &Reference) -> bool {
    if link.path.contains('/') || release::has_known_extension(&link.path) {
        return false;
    }
    let Some((before_label, _)) = text[..link.whole.start].rsplit_once('[') else { return false };
    before_label.ends_with(|c: char| c.is_ascii_alphanumeric())
}

fn is_web_address(document: &Document<'_>, path: &str) -> bool {
    let first = path.split('/').next().unwrap_or(path);
    links::may_start_with_host(path) && document.model.mentioned(&document.real, first).is_none()
}

fn meant_file(document: &Document<'_>, path: &str, wanted: &Path) -> Option<(PathBuf, Lookup)> {
    if let Some(respelled) = guess::locate(document.project, document.folder(), path) {
        return Some(respelled);
    }
    if let Some(file) = typos::mend_file(document.project, &document.real, wanted) {
        return Some((file, Lookup::Typo));
    }
    // The last part of an address is no reason to look for a file.
    if path.contains('/') && is_web_address(document, path) {
        return None;
    }
    Some((moved_file(document, path)?, Lookup::Moved))
}

/// Where the file is now, if there is only one candidate.
fn moved_file(document: &Document<'_>, path: &str) -> Option<PathBuf> {
    if !document.project.contains(&document.real) {
        return None;
    }
    let mut candidates = guess::moved(document.project, path);
    if candidates.len() == 1 { candidates.pop() } else { None }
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

    #[test]
    fn addresses_placeholders_and_guesses() {
        check(
            r#"
//- packages/api/CLAUDE.md
[a](python.org) [b](docs.rs/serde) [c](adr/NNNN_name.md) [d](your-file.md) handlers[name](request.body)
[e](notes.org) [f](../README.md) [g](docs/styel.md)
//- packages/api/README.md
Text.
//- packages/api/docs/notes.org
Text.
//- packages/api/docs/style.md
Text.
"#,
            expect![[r#"
                packages/api/CLAUDE.md:2 «notes.org» broken-link: `packages/api/notes.org` does not exist. There is `docs/notes.org`.
                  ? Link to `docs/notes.org`
                packages/api/CLAUDE.md:2 «../README.md» broken-link: `packages/README.md` does not exist. There is `README.md`.
                  ? Link to `README.md`
                packages/api/CLAUDE.md:2 «docs/styel.md» broken-link: `packages/api/docs/styel.md` does not exist. There is `docs/style.md`.
                  ? Link to `docs/style.md`
            "#]],
        );
    }
}
