use std::path::{Path, PathBuf};

use crate::checks::fix::Fix;
use crate::checks::intent::pattern_faults;
use crate::checks::rules::invalid_paths;
use crate::checks::{Check, Finding, Input, kinds};
use crate::loader::document::Document;
use crate::loader::matching::Search;
use crate::loader::pattern::{self, leading_folders};
use crate::release::MAX_BRACE_RESULTS;
use crate::syntax::paths::{Paths, Pattern, expand};
use crate::syntax::wording::{self, code};
use crate::workspace::config::Level;
use crate::workspace::paths;

pub const CHECK: Check = Check {
    code: "unmatched-rule",
    level: Level::Warning,
    summary: "No pattern of a rule matches a file, and each starts with a folder that does not exist.",
    why: "The rule never loads. Most often the folder has moved. Folders that git ignores and submodules are left alone, \
          and so are the user's own rules, which serve many projects.",
    bad: "//- .claude/rules/api.md\n---\npaths: \"backend/src/**\"\n---\nKeep handlers small.\n//- apps/backend/src/main.py\n",
    good: "//- .claude/rules/api.md\n---\npaths: \"apps/backend/src/**\"\n---\nKeep handlers small.\n//- apps/backend/src/main.py\n",
    kinds: kinds::WITH_PATHS,
    reads: &[Input::Index],
    run,
};

fn run(document: &Document<'_>) -> Vec<Finding> {
    let Some((paths, base)) = own_paths(document) else { return Vec::new() };
    let Some(missing) = missing_folders(document, paths, &base) else { return Vec::new() };
    let verb = if missing.len() == 1 { "does" } else { "do" };
    let folders = wording::list(missing.iter().map(|folder| document.folder_name(folder)), 3);
    let moves: Vec<(String, Fix)> =
        paths.patterns.iter().filter_map(|pattern| moved(document, &base, pattern)).collect();
    let advice = moves
        .first()
        .map_or("Mend the patterns, or remove the rule".to_owned(), |(it, _)| format!("{} would match", code(it)));
    let message = format!("No file matches, so this never loads: {folders} {verb} not exist. {advice}.");
    let span = if let [only] = &paths.patterns[..] { only.span.clone() } else { paths.key.clone() };
    vec![Finding::new(span, message).with(moves.into_iter().map(|(_, fix)| fix))]
}

/// The `paths` of a file that belongs to this project alone.
pub fn own_paths<'a>(document: &'a Document<'_>) -> Option<(&'a Paths, PathBuf)> {
    let is_own = document.project.contains(document.path) && document.visit.is_none_or(|visit| visit.is_of_project());
    document
        .paths()
        .filter(|(paths, _)| is_own && paths.is_scope() && invalid_paths::list_read_as_text(document, paths).is_none())
}

/// The missing folders with which the patterns start, if all do and the rule is otherwise sound.
pub fn missing_folders(document: &Document<'_>, paths: &Paths, base: &Path) -> Option<Vec<PathBuf>> {
    let project = document.project;
    let mut missing = Vec::new();
    for pattern in paths.patterns.iter().filter(|pattern| !pattern.is_negation()) {
        for glob in expand(&pattern.text, MAX_BRACE_RESULTS)? {
            let mut folder = base.to_path_buf();
            leading_folders(&glob).iter().find(|name| {
                folder.push(name);
                !project.tree.exists(&folder)
            })?;
            if !missing.contains(&folder) {
                missing.push(folder);
            }
        }
    }
    let is_sound =
        || (0..paths.patterns.len()).all(|index| pattern_faults::fault(project, base, paths, index).is_none());
    let is_lost = !missing.is_empty() && !missing.iter().any(|it| project.is_absent_on_purpose(it)) && is_sound();
    (is_lost && !Search::for_patterns(project, base, &paths.patterns)?.any()).then_some(missing)
}

/// The pattern with the folders before it that make it match.
pub fn moved(document: &Document<'_>, base: &Path, pattern: &Pattern) -> Option<(String, Fix)> {
    let text = pattern.text.trim_start_matches('/');
    let folders = Some(leading_folders(text).join("/")).filter(|it| !it.is_empty() && !pattern.is_negation())?;
    let found = Search::for_text(document.project, base, &format!("**/{text}"))?.first(1).pop()?;
    let found = paths::below(base, &found)?;
    let mended = format!("{}/{text}", pattern::escape(&found[..found.find(&format!("/{folders}/"))?])?);
    let fix = invalid_paths::rewrite(document, pattern, &mended)?.certain_if(false);
    Some((mended, fix))
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use crate::fixture::check;

    #[test]
    fn only_missing_folders() {
        check(
            r#"
//- .claude/rules/a.md
---
paths: backend/src/**
---
Text.
//- .claude/rules/b.md
---
paths: ["dist/**", "sub/x/**"]
---
Text.
//- ~/.claude/rules/mine.md
---
paths: gone/**
---
Text.
//- .gitignore
dist/
//- .gitmodules
path = sub
//- apps/backend/src/a.py
Text.
"#,
            expect![[r#"
                .claude/rules/a.md:2 «backend/src/**» unmatched-rule: No file matches, so this never loads: `backend/` does not exist. `apps/backend/src/**` would match.
                  ? Write `apps/backend/src/**`
            "#]],
        );
    }
}
