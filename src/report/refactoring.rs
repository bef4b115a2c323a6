//! What a person should know after a refactoring: who keeps the text, and which lines still speak of it.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::coverage::Coverage;
use crate::files::paths;
use crate::model::{Document, Model};
use crate::refactor::extract::Section;
use crate::text::wording::{code, count, grouped};
use crate::text::{Span, lines};

const MOST_QUOTATIONS: usize = 20;
/// The marks that set a title off from its sentence, in any language.
const OPENING: &str = "\"'`*_[§#“‘„«「『【〈《";

/// For how many files the text that was in `from`, and is now in `to`, still loads.
pub fn reach(before: &Model, from: &Path, after: &Model, to: &Path) -> String {
    let old = covered_files(before, from);
    let new = covered_files(after, to);
    if before.loading(from).is_some() && after.loading(to).is_none() {
        return format!(
            "It loaded for {}, and now only when Claude uses the skill.",
            count(old.len(), "file")
        );
    }
    let kept = old.intersection(&new).count();
    let verb = if after.loading(to).is_some() {
        "loads"
    } else {
        "is offered"
    };
    let gain = match new.len() - kept {
        0 => String::new(),
        gained => format!(" It is new for {}.", count(gained, "file")),
    };
    let loss = match old.len() - kept {
        0 => String::new(),
        lost => format!(", and no longer for {}", grouped(lost)),
    };
    format!("It still {verb} for {}{loss}.{gain}", count(kept, "file"))
}

fn covered_files(model: &Model, real: &Path) -> BTreeSet<PathBuf> {
    let coverage = Coverage::of_deliveries(model.project(), &model.deliveries(real));
    coverage.first(usize::MAX).into_iter().collect()
}

/// A sentence for each line that quotes a heading which has moved to `to`: in its old file, or beside that file's name.
pub fn quotations(section: &Section<'_>, after: &Model, to: &Path) -> Vec<String> {
    let source = section.document;
    let titles = section
        .headings()
        .iter()
        .map(|it| core_of(&source.text()[it.title.clone()]));
    let titles: Vec<&str> = titles.filter(|it| it.chars().count() > 1).collect();
    let mut found = Vec::new();
    for path in after.document_paths().iter().filter(|it| *it != to) {
        let Some(document) = Document::open(after, path) else {
            continue;
        };
        let Some(markdown) = document.prose() else {
            continue;
        };
        let text = document.text();
        let links: Vec<&Span> = document.references_to(to).map(|it| &it.span).collect();
        for (index, line) in lines::spans(text, 0..text.len()).enumerate() {
            let written = &text[line.clone()];
            if **path != *source.real && !written.contains(paths::name(source.path)) {
                continue;
            }
            let is_heading = markdown
                .headings
                .iter()
                .any(|it| line.contains(&it.title.start));
            let has_followed = links.iter().any(|it| line.contains(&it.start));
            if let Some(title) = titles.iter().find(|it| quotes(written, it))
                && !is_heading
                && !has_followed
                && markdown.code_block_at(line.start).is_none()
            {
                let place = code(format!("{}:{}", after.project().show(path), index + 1));
                found.push(format!(
                    "{place} still speaks of {}, which is now in {}.",
                    code(title),
                    source.name(to)
                ));
            }
        }
    }
    found.truncate(MOST_QUOTATIONS);
    found
}

/// A title without its number, its emoji and a remark after it.
fn core_of(title: &str) -> &str {
    let core = title.trim_start_matches(|c: char| !c.is_alphabetic());
    let end = [" (", "（", ": ", " - ", " — "]
        .iter()
        .filter_map(|it| core.find(it))
        .min();
    core[..end.unwrap_or(core.len())].trim_end_matches(|c: char| !c.is_alphanumeric())
}

/// One word is a quotation only if it is set off. Bold words that open a line are a heading of their own.
fn quotes(line: &str, title: &str) -> bool {
    line.match_indices(title).any(|(at, _)| {
        let is_set_off =
            line[..at].ends_with(|c| OPENING.contains(c)) || line[..at].ends_with("§ ");
        let rest = &line[at + title.len()..];
        let is_label = line[..at].ends_with("**") && !line[..at].contains(char::is_alphabetic);
        if is_label {
            return false;
        }
        if title.contains(' ') {
            !rest.starts_with(|c: char| c.is_ascii_alphanumeric())
        } else {
            is_set_off && !rest.starts_with(char::is_alphanumeric)
        }
    })
}
