use std::path::Path;

use unicode_normalization::UnicodeNormalization;

use crate::checks::intent::pattern_faults;
use crate::checks::rules::unmatched_rule;
use crate::checks::{Check, Finding, Input, kinds};
use crate::loader::document::Document;
use crate::loader::matching::Search;
use crate::syntax::paths::Pattern;
use crate::syntax::wording::code;
use crate::workspace::config::Level;
use crate::workspace::paths;

pub const CHECK: Check = Check {
    code: "unmatched-pattern",
    level: Level::Hint,
    summary: "A pattern matches no file.",
    why: "It may be a typing mistake. Many patterns are written for files that do not exist yet, hence a hint. One that \
          points into an ignored folder or a submodule is left alone.",
    bad: "//- .claude/rules/types.md\n---\npaths: \"**/*.tz\"\n---\nNo `any`.\n//- app.ts\n",
    good: "//- .claude/rules/types.md\n---\npaths: \"**/*.ts\"\n---\nNo `any`.\n//- app.ts\n",
    kinds: kinds::WITH_PATHS,
    reads: &[Input::Index],
    run,
};

fn run(document: &Document<'_>) -> Vec<Finding> {
    let project = document.project;
    let Some((paths, base)) = unmatched_rule::own_paths(document) else { return Vec::new() };
    if unmatched_rule::missing_folders(document, paths, &base).is_some() {
        return Vec::new();
    }
    let finding = |(index, pattern): (usize, &Pattern)| {
        let is_unmatched = !pattern.is_negation() && !Search::named_by(project, &base, pattern)?.any();
        if !is_unmatched
            || is_unseen(document, &base, pattern)
            || pattern_faults::fault(project, &base, paths, index).is_some()
        {
            return None;
        }
        let moved = unmatched_rule::moved(document, &base, pattern);
        let advice = match &moved {
            Some((mended, _)) => format!(" {} would.", code(mended)),
            None => other_form(document, &base, pattern).unwrap_or_default().to_owned(),
        };
        Some(
            Finding::new(pattern.span.clone(), format!("{} matches no file.{advice}", code(&pattern.text)))
                .with(moved.map(|it| it.1)),
        )
    };
    paths.patterns.iter().enumerate().filter_map(finding).collect()
}

/// Whether what the pattern names is left out of the index.
pub fn is_unseen(document: &Document<'_>, base: &Path, pattern: &Pattern) -> bool {
    let samples = |glob: &String| {
        let bare = glob.replace("**/", "").replace('\\', "");
        ["", "x"].map(|filler| paths::join(base, bare.replace('*', filler).trim_start_matches('/')))
    };
    pattern.globs.iter().flat_map(samples).any(|sample| document.project.is_absent_on_purpose(&sample))
}

fn other_form(document: &Document<'_>, base: &Path, pattern: &Pattern) -> Option<&'static str> {
    let forms: [String; 2] = [pattern.text.nfc().collect(), pattern.text.nfd().collect()];
    let matches = |form: &String| {
        *form != pattern.text && Search::for_text(document.project, base, form).is_some_and(|it| it.any())
    };
    forms.iter().any(matches).then_some(" The disk spells the name in another Unicode form (composed or decomposed).")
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
                .claude/rules/a.md:2 «*.dart» unmatched-pattern: `*.dart` matches no file.
                .claude/rules/a.md:2 «café/**» unmatched-pattern: `café/**` matches no file. The disk spells the name in another Unicode form (composed or decomposed).
            "#]],
        );
    }
}
