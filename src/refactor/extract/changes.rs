//! Moves a section into another file, and keeps the references in it and to it true.

use std::path::Path;

use super::{ExtractChoice, Section};
use crate::checks::{Fix, Goal};
use crate::files::Change;
use crate::model::Document;
use crate::refactor::proof::{Prover, Refactoring};
use crate::refactor::rewrite;
use crate::syntax::markdown::Heading;
use crate::syntax::markdown::definitions::{self, Definition};
use crate::syntax::{Reference, Role};
use crate::text::{BOM, Edit, Span, lines};

/// `prover` holds the whole project. The error is a sentence for the user.
pub fn changes(
    prover: &Prover,
    section: &Section<'_>,
    choice: &ExtractChoice,
) -> Result<Refactoring, String> {
    let document = section.document;
    let changes = unproved(prover, section, choice)
        .ok_or("The references in this section cannot be rewritten.")?;
    let fix = Fix::manual(
        "Extract",
        changes,
        Goal::Extracts {
            to: choice.to.clone(),
            when: choice.when.clone(),
        },
    );
    prover.refactoring(&document.real, fix)
}

fn unproved(prover: &Prover, section: &Section<'_>, choice: &ExtractChoice) -> Option<Vec<Change>> {
    let document = section.document;
    let definitions = definitions::with_footnotes(document.text(), section.markdown);
    let extraction = Extraction {
        source: document,
        section: &section.extent(),
        to: &choice.to,
        definitions,
    };
    let mut changes = vec![match document.project.tree.source(&choice.to) {
        Some(old) => Change::Edit(
            choice.to.clone(),
            appended(&old.text, &extraction.new_text(raised(section))?),
        ),
        None => {
            let frontmatter = frontmatter(&choice.frontmatter, lines::ending(document.text()));
            Change::Create(
                choice.to.clone(),
                frontmatter + &extraction.new_text(Vec::new())?,
            )
        }
    }];
    changes.extend(
        extraction
            .edits_of_source()?
            .into_iter()
            .map(|edit| document.change(edit)),
    );
    for path in prover.before.reference_holders() {
        if *path == *document.real || !document.project.contains(&path) {
            continue;
        }
        let Some(other) = Document::open_any(&prover.before, &path).filter(rewrite::is_rewritable)
        else {
            continue;
        };
        changes.extend(
            extraction
                .redirections(&other)
                .into_iter()
                .map(|edit| other.change(edit)),
        );
    }
    Some(changes)
}

fn frontmatter(entries: &[String], ending: &str) -> String {
    if entries.is_empty() {
        return String::new();
    }
    format!(
        "---{ending}{}{ending}---{ending}{ending}",
        entries.join(ending)
    )
}

/// Makes a deep heading one of level two, so that it does not become a part of the section that it will follow.
fn raised(section: &Section<'_>) -> Vec<Edit> {
    let mut highest = u8::MAX;
    let raise = |heading: &Heading| {
        highest = highest.min(heading.level);
        Edit::replace(
            heading.span.start..heading.span.start + usize::from(highest.saturating_sub(2)),
            "",
        )
    };
    section.headings().iter().map(raise).collect()
}

/// After a blank line, and with the line ends of the old text.
fn appended(old: &str, new: &str) -> Edit {
    let ending = lines::ending(old);
    let has_gap = old.len() == lines::start_of_text(old) || old.ends_with(&ending.repeat(2));
    let gap = if has_gap { "" } else { ending };
    Edit::insert(
        old.len(),
        lines::appended(
            old,
            &format!("{gap}{}", new.lines().collect::<Vec<_>>().join(ending)),
        ),
    )
}

struct Extraction<'a> {
    source: &'a Document<'a>,
    section: &'a Span,
    to: &'a Path,
    definitions: Vec<Definition>,
}

impl Extraction<'_> {
    /// The section with `edits`, and the definitions that its links need from the rest of the file.
    fn new_text(&self, mut edits: Vec<Edit>) -> Option<String> {
        let text = self.source.text();
        let ending = lines::ending(self.source.text());
        edits.extend(
            self.source
                .all_references()
                .filter_map(|it| self.respell_in_new_file(it)),
        );
        let body = edited_piece(text, self.section, &edits)?;
        let body = body.trim_start_matches(BOM).trim_end_matches(['\r', '\n']);
        let definitions =
            self.definitions_needed(|offset| self.section.contains(&offset), &edits)?;
        let gap = if definitions.is_empty() { "" } else { ending };
        Some(format!("{body}{ending}{gap}{definitions}"))
    }

    fn respell_in_new_file(&self, reference: &Reference) -> Option<Edit> {
        let after = self.source.resolver().at(self.to.to_path_buf());
        if !self.leads_into_section(self.source, reference) {
            return match reference.path.as_str() {
                "" => after.respell(reference, &self.source.real, &self.source.real),
                _ => rewrite::follow(&after, reference),
            };
        }
        after
            .respell(reference, &self.source.real, self.to)
            .filter(|_| !reference.path.is_empty())
    }

    /// Takes the section out, but for the definitions in it that the rest of the file needs.
    fn edits_of_source(&self) -> Option<Vec<Edit>> {
        let text = self.source.text();
        let ending = lines::ending(self.source.text());
        let mut edits = self.redirections(self.source);
        let mut left = self.definitions_needed(|offset| !self.section.contains(&offset), &edits)?;
        // A definition cannot follow a paragraph directly.
        let follows_blank_line = text[..self.section.start].ends_with(&ending.repeat(2));
        if !left.is_empty() && !follows_blank_line {
            left.insert_str(0, ending);
        }
        if !left.is_empty() && self.section.end < text.len() {
            left.push_str(ending);
        }
        let footnotes = self.footnotes_of_section_alone();
        edits.retain(|edit| {
            !footnotes
                .iter()
                .chain([self.section])
                .any(|gone| gone.contains(&edit.span.start))
        });
        edits.extend(footnotes.into_iter().map(|lines| Edit::replace(lines, "")));
        edits.push(Edit::replace(self.section.clone(), left));
        Some(edits)
    }

    /// The lines of the footnotes further up or down that nothing else uses.
    fn footnotes_of_section_alone(&self) -> Vec<Span> {
        let is_inside = |offset: &usize| self.section.contains(offset);
        let outside = self
            .definitions
            .iter()
            .filter(|it| it.destination.is_empty() && !is_inside(&it.span.start));
        let unneeded = outside.filter(|it| !it.uses.is_empty() && it.uses.iter().all(is_inside));
        unneeded
            .map(|it| it.span.start..lines::next_line(self.source.text(), it.span.end))
            .collect()
    }

    /// The lines of the definitions that one side of the cut uses and the other side holds.
    fn definitions_needed(
        &self,
        is_on_side: impl Fn(usize) -> bool,
        edits: &[Edit],
    ) -> Option<String> {
        let text = self.source.text();
        let mut needed = String::new();
        for definition in &self.definitions {
            if !is_on_side(definition.span.start)
                && definition.uses.iter().any(|&offset| is_on_side(offset))
            {
                // Directly below a footnote, a link's definition would be a part of its text.
                if needed.contains("[^") {
                    needed += lines::ending(text);
                }
                needed += edited_piece(text, &definition.span, edits)?.trim();
                needed += lines::ending(text);
            }
        }
        Some(needed)
    }

    /// Makes a document's links to the section's headings lead to the new file.
    fn redirections(&self, document: &Document<'_>) -> Vec<Edit> {
        let links = document
            .all_references()
            .filter(|reference| self.leads_into_section(document, reference));
        links
            .filter_map(|link| {
                document
                    .resolver()
                    .respell(link, &self.source.real, self.to)
            })
            .collect()
    }

    fn leads_into_section(&self, document: &Document<'_>, reference: &Reference) -> bool {
        let (Some(fragment), Some(markdown)) = (&reference.fragment, self.source.markdown()) else {
            return false;
        };
        let Some(target) = document.find(reference) else {
            return false;
        };
        if !matches!(reference.role, Role::Links | Role::Cites)
            || *document.project.tree.real(&target) != *self.source.real
        {
            return false;
        }
        let heading =
            markdown.heading_named(self.source.text(), &document.text()[fragment.clone()]);
        heading.is_some_and(|heading| self.section.contains(&heading.span.start))
    }
}

/// A piece of the text, with those of the edits that fall in it.
fn edited_piece(text: &str, piece: &Span, edits: &[Edit]) -> Option<String> {
    let inside = edits.iter().filter(|edit| piece.contains(&edit.span.start));
    let shifted = inside.map(|it| {
        Edit::replace(
            it.span.start - piece.start..it.span.end - piece.start,
            &it.text,
        )
    });
    crate::text::apply(&text[piece.clone()], &shifted.collect::<Vec<_>>())
}
