//! The refactorings for which a person types patterns. Errors are for that person.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::extractions::{self, Extractions};
use crate::files::change::Change;
use crate::model::{Document, Model, PatternSearch, Visit};
use crate::refactor::extract::{self, Destination, ExtractChoice, Section};
use crate::refactor::proof::Prover;
use crate::refactor::{rescope, typed_patterns};
use crate::report::refactoring;
use crate::syntax::Source;
use crate::syntax::frontmatter::paths::Pattern;
use crate::text::{Span, lines};

#[derive(Clone, Deserialize, Serialize)]
pub enum Prompt {
    /// Of the section at this span.
    Extract(Span),
    Scope,
}

/// What a prompt leads to.
pub struct Answered {
    pub changes: Vec<Change>,
    /// Sentences on what is left to do.
    pub notes: Vec<String>,
}

/// Whether the cursor is in the frontmatter or on the first line of the text.
pub fn is_at_top(source: &Source, span: &Span) -> bool {
    span.start <= lines::line_at(&source.text, source.markdown().body_start()).end
}

impl Prompt {
    /// With its title, on the top or a heading of a rule that has no scope.
    pub fn for_rule(document: &Document<'_>, span: &Span) -> Option<(String, Prompt)> {
        let source = document.source.as_ref()?;
        let is_there = is_at_top(source, span) || extractions::is_on_section(source, span);
        let is_unscoped = document.visit.is_some_and(|it| !it.is_scoped());
        let is_offered = is_there && is_unscoped && rescope::base(document).is_ok();
        is_offered.then(|| ("Give this rule a scope…".to_owned(), Prompt::Scope))
    }

    pub fn for_section(found: &Extractions<'_>) -> Option<(String, Prompt)> {
        let title = format!(
            "Move {} to a rule for files that I choose…",
            found.section.name()
        );
        found
            .takes_typed_patterns
            .then(|| (title, Prompt::Extract(found.span.clone())))
    }

    /// How many files match, and what that saves. It takes no proof.
    pub fn preview(&self, document: &Document<'_>, typed: &str) -> Result<String, String> {
        let project = document.project;
        if let Prompt::Extract(span) = self {
            let (_, choice) = extraction(document, span, typed)?;
            return Ok(extract::share_and_saving(
                project,
                choice.files,
                choice.saved,
            ));
        }
        let base = rescope::base(document)?;
        let patterns = typed_patterns::checked(project, &base, &[typed.to_owned()])?;
        let patterns: Vec<Pattern> = patterns.iter().map(|it| Pattern::detached(it)).collect();
        let files = PatternSearch::for_patterns(project, &base, &patterns).map(|it| it.count());
        let at_launch = document.visit.filter(|it| Visit::loads_at_launch(it));
        Ok(extract::share_and_saving(
            project,
            files,
            at_launch.map_or(0, |it| it.size().tokens),
        ))
    }

    pub fn answer(
        &self,
        model: &Arc<Model>,
        document: &Document<'_>,
        typed: &str,
    ) -> Result<Answered, String> {
        let prover = Prover::new(model, &[&document.real]);
        let Prompt::Extract(span) = self else {
            let changes = rescope::proved(&prover, document, &[typed.to_owned()])?.changes;
            return Ok(Answered {
                changes,
                notes: Vec::new(),
            });
        };
        let (section, choice) = extraction(document, span, typed)?;
        let done = extract::changes(&prover, &section, &choice)?;
        let notes = refactoring::quotations(&section, &done.after, &choice.to);
        Ok(Answered {
            changes: done.changes,
            notes,
        })
    }
}

fn extraction<'a>(
    document: &'a Document<'a>,
    span: &Span,
    typed: &str,
) -> Result<(Section<'a>, ExtractChoice), String> {
    let section = document
        .text()
        .get(span.clone())
        .and_then(|_| Section::at(document, span));
    let section = section.ok_or("There is no section here.")?;
    let destination = Destination::Rule {
        patterns: vec![typed.to_owned()],
        file: None,
    };
    Ok((section, destination.choice(&section)?))
}
