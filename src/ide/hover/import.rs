//! Whether an import loads, what it costs, and how its file begins.

use std::path::Path;

use super::page::Page;
use crate::files::{Node, NodeKind, paths, secrets};
use crate::ide::describe;
use crate::intent::imports::importer::Importer;
use crate::intent::imports::unresolved;
use crate::model::{Document, Target, Visit};
use crate::release;
use crate::report::reasons::Reason;
use crate::syntax::credentials;
use crate::text::wording::{longest_backticks, printable};
use crate::text::{Span, lines};

const PREVIEW_LINES: usize = 8;
const PREVIEW_WIDTH: usize = 100;

pub fn write(page: &mut Page<'_>, target: &Target) {
    let document = page.document;
    let Some((path, node)) = &target.found else {
        write_missing(page, target);
        return;
    };
    // A word such as `@docs` that happens to name a folder was never meant as an import.
    if node.kind == NodeKind::Folder && !target.import.path.contains('/') {
        return;
    }
    let link = page.link(path);
    match document.model.import_outcome(&document.real, target) {
        Some(Ok(visit)) => {
            page.add(format!("{link} · {}", describe::cost(document, visit)));
            page.add(how_it_loads(document, target, visit));
        }
        Some(Err(skip)) => {
            page.add(link);
            page.add(format!(
                "**Does not load.** {}",
                Reason::of_skip(document.project, skip).sentence()
            ));
        }
        None => {
            page.add(link);
            page.add("**Does not load** from here, because this file does not.");
        }
    }
    if let Some(preview) = preview(document, path, node, target.import.fragment.as_ref()) {
        page.add(preview);
    }
}

fn write_missing(page: &mut Page<'_>, target: &Target) {
    let document = page.document;
    if let Some(unresolved) = unresolved::find(Importer::of(document), target) {
        page.add(format!(
            "**Does not load**: {} does not exist.",
            document.name(&unresolved.path)
        ));
    }
}

fn how_it_loads(document: &Document<'_>, target: &Target, visit: &Visit) -> String {
    let mut text = format!("**Loads {}.**", describe::when(document, visit));
    let is_by_this_import = visit.via.as_ref().is_some_and(|(importer, span)| {
        **importer == *document.real && *span == target.import.span
    });
    if !is_by_this_import {
        text += " It loads another way, so this import adds nothing.";
    }
    if target.import.fragment.is_some() {
        text += " The whole file loads, not only the section.";
    }
    text
}

pub fn preview(
    document: &Document<'_>,
    path: &Path,
    node: &Node,
    fragment: Option<&Span>,
) -> Option<String> {
    let may_show = document.model.may_show(&node.real, &document.real) && !secrets::is_secret(path);
    if !may_show || !release::is_loaded_type(paths::name(path)) {
        return None;
    }
    let source = document.project.tree.read(node).ok()?;
    let text = source.text.as_str();
    // What stands near a credential is often one too, in a shape that we do not know.
    if credentials::has_any(text) {
        return None;
    }
    let markdown = source.markdown();
    let heading =
        fragment.and_then(|it| markdown.heading_named(text, &document.text()[it.clone()]));
    let start = match heading {
        Some(heading) => heading.section.start,
        None => markdown.body_start().max(lines::start_of_text(text)),
    };

    let mut rest = lines::spans(text, start..text.len());
    let first_lines: Vec<String> = rest
        .by_ref()
        .take(PREVIEW_LINES)
        .map(|line| preview_line(&text[line]))
        .collect();
    let shown = first_lines.join("\n");
    if shown.trim().is_empty() {
        return None;
    }
    let fence = "`".repeat(longest_backticks(&shown).max(2) + 1);
    let language = if paths::name(path).ends_with(".md") {
        "markdown"
    } else {
        "text"
    };
    let more = if rest.next().is_some() { "\n…" } else { "" };
    Some(format!(
        "{fence}{language}\n{}{more}\n{fence}",
        shown.trim_end()
    ))
}

fn preview_line(line: &str) -> String {
    let start: String = line.chars().take(PREVIEW_WIDTH).collect();
    printable(&start.replace('\t', "    "))
}
