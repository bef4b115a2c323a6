use std::path::Path;

use unicode_normalization::UnicodeNormalization;

use super::{pattern_faults, unmatched};
use crate::checks::{Check, Finding, kinds};
use crate::intent::tracing::Tracer;
use crate::model::{Document, PatternSearch};
use crate::project::Level;
use crate::syntax::frontmatter::paths::Pattern;
use crate::text::wording::code;

pub const CHECK: Check = Check {
    code: "unmatched-pattern",
    level: Level::Hint,
    summary: "A pattern matches no file.",
    why: "It may be a typing mistake. Many patterns are written for files that do not exist yet, hence a hint. One that \
          points into an ignored folder or a submodule is left alone. A fix is a guess, so it is unsafe.",
    bad: "//- .claude/rules/types.md\n---\npaths: \"**/*.tz\"\n---\nNo `any`.\n//- app.ts\n",
    good: "//- .claude/rules/types.md\n---\npaths: \"**/*.ts\"\n---\nNo `any`.\n//- app.ts\n",
    kinds: kinds::WITH_PATHS,
    run,
};

fn run(document: &Document<'_>) -> Vec<Finding> {
    let project = document.project;
    let Some((paths, base)) = unmatched::own_paths(document) else {
        return Vec::new();
    };
    // `unmatched-rule` reports the rule as a whole.
    if unmatched::missing_folders(project, &base, paths).is_some() {
        return Vec::new();
    }
    let tracer = Tracer::new(document);
    let mut findings = Vec::new();
    for (index, pattern) in paths.patterns.iter().enumerate() {
        if pattern.is_negation() {
            continue;
        }
        let matches_nothing =
            PatternSearch::named_by(project, &base, pattern).is_some_and(|search| !search.any());
        if matches_nothing
            && !unmatched::is_outside_index(project, &base, pattern)
            && pattern_faults::fault(project, &base, paths, index).is_none()
        {
            findings.push(finding(document, &tracer, &base, pattern));
        }
    }
    findings
}

fn finding(
    document: &Document<'_>,
    tracer: &Tracer<'_>,
    base: &Path,
    pattern: &Pattern,
) -> Finding {
    let mut message = format!("{} matches no file.", code(&pattern.text));
    let traced = unmatched::trace(document, tracer, base, pattern);
    if let Some(traced) = &traced {
        message += &format!(" {}.", traced.evidence);
    }
    if let Some(suggestion) = traced.and_then(|it| it.suggestion) {
        return Finding::new(pattern.span.clone(), message).with([suggestion.fix]);
    }
    if let Some(suggestion) = unmatched::suggestion(document, base, pattern) {
        return Finding::new(
            pattern.span.clone(),
            format!("{message} {} would.", code(&suggestion.text)),
        )
        .with([suggestion.fix]);
    }
    if matches_in_other_unicode_form(document, base, pattern) {
        message.push_str(
            " The disk spells the name in another Unicode form (composed or decomposed).",
        );
    }
    Finding::new(pattern.span.clone(), message)
}

fn matches_in_other_unicode_form(document: &Document<'_>, base: &Path, pattern: &Pattern) -> bool {
    let forms: [String; 2] = [pattern.text.nfc().collect(), pattern.text.nfd().collect()];
    let mut other_forms = forms.iter().filter(|form| **form != pattern.text);
    other_forms.any(|form| {
        PatternSearch::for_text(document.project, base, form).is_some_and(|search| search.any())
    })
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use crate::fixture::check;

    #[test]
    fn unless_it_names_what_git_ignores() {
        check(
            "//- .claude/rules/a.md\n---\npaths: [\"*.ts\", \"*.dart\", \"**/.env*\", \"**/dist/**\", \"café/**\"]\n---\nText.\n\
             //- .gitignore\ndist/\n.env\n\
             //- a.ts\nText.\n\
             //- cafe\u{301}/a\nText.\n",
            expect![[r#"
                .claude/rules/a.md:2 «*.dart» hint[unmatched-pattern]: `*.dart` matches no file.
                .claude/rules/a.md:2 «café/**» hint[unmatched-pattern]: `café/**` matches no file. The disk spells the name in another Unicode form (composed or decomposed).
            "#]],
        );
    }
}
