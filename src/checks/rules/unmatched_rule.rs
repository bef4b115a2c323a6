use super::unmatched::{self, Suggestion};
use crate::checks::{Check, Finding, Fix, kinds};
use crate::intent::tracing::Tracer;
use crate::model::Document;
use crate::project::Level;
use crate::text::wording::{self, code};

pub const CHECK: Check = Check {
    code: "unmatched-rule",
    level: Level::Warning,
    summary: "No pattern of a rule matches a file, and each starts with a folder that does not exist.",
    why: "The rule never loads. Most often the folder has moved. Folders that git ignores and submodules are left alone, \
          and so are the user's own rules, which serve many projects. A fix is a guess at a moved or mistyped folder, so it \
          is unsafe.",
    bad: "//- .claude/rules/api.md\n---\npaths: \"backend/src/**\"\n---\nKeep handlers small.\n//- apps/backend/src/main.py\n",
    good: "//- .claude/rules/api.md\n---\npaths: \"apps/backend/src/**\"\n---\nKeep handlers small.\n//- apps/backend/src/main.py\n",
    kinds: kinds::WITH_PATHS,
    run,
};

const FOLDERS_NAMED: usize = 3;

fn run(document: &Document<'_>) -> Vec<Finding> {
    let Some((paths, base)) = unmatched::own_paths(document) else {
        return Vec::new();
    };
    let Some(missing) = unmatched::missing_folders(document.project, &base, paths) else {
        return Vec::new();
    };
    let verb = if missing.len() == 1 { "does" } else { "do" };
    let folders = wording::list(
        missing.iter().map(|folder| document.folder_name(folder)),
        FOLDERS_NAMED,
    );
    let tracer = Tracer::new(document);
    let mut evidence = Vec::new();
    let mut moved = Vec::new();
    let mut guessed = Vec::new();
    for pattern in &paths.patterns {
        let (told, suggestion) = unmatched::trace(document, &tracer, &base, pattern)
            .map(|it| (it.evidence, it.suggestion))
            .unzip();
        evidence.extend(told.filter(|told| !evidence.contains(told)));
        match suggestion.flatten() {
            Some(suggestion) => moved.push(suggestion),
            None => guessed.extend(unmatched::suggestion(document, &base, pattern)),
        }
    }
    evidence.truncate(FOLDERS_NAMED);
    let cause = if evidence.is_empty() {
        format!("{folders} {verb} not exist")
    } else {
        evidence.join("; ")
    };
    let suggestions: Vec<Suggestion> = as_one(moved).into_iter().chain(guessed).collect();
    let advice = match suggestions.first() {
        Some(suggestion) => format!("{} would match", code(&suggestion.text)),
        None if document.is_offer() => "Mend the patterns, or remove `paths`".to_owned(),
        None => "Mend the patterns, or remove the rule".to_owned(),
    };
    let message = format!("No file matches, so this never loads: {cause}. {advice}.");
    let span = if let [only] = &paths.patterns[..] {
        only.span.clone()
    } else {
        paths.key.clone()
    };
    vec![Finding::new(span, message).with(suggestions.into_iter().map(|suggestion| suggestion.fix))]
}

/// Patterns that follow their files are mended together.
fn as_one(suggestions: Vec<Suggestion>) -> Option<Suggestion> {
    let title = format!(
        "Write {}",
        wording::list(suggestions.iter().map(|it| code(&it.text)), FOLDERS_NAMED)
    );
    let changes = suggestions
        .iter()
        .flat_map(|it| it.fix.changes.clone())
        .collect();
    let first = suggestions.into_iter().next()?;
    Some(Suggestion {
        fix: Fix {
            title,
            changes,
            ..first.fix
        },
        text: first.text,
    })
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
[submodule "sub"]
path = sub
//- apps/backend/src/a.py
Text.
"#,
            expect![[r#"
                .claude/rules/a.md:2 «backend/src/**» warning[unmatched-rule]: No file matches, so this never loads: `backend/` does not exist. `apps/backend/src/**` would match.
                  ? Write `apps/backend/src/**`
            "#]],
        );
    }

    #[test]
    fn a_mistyped_folder() {
        check(
            r#"
//- .claude/rules/a.md
---
paths: src/compnents/**
---
Text.
//- src/components/a.tsx
Text.
"#,
            expect![[r#"
                .claude/rules/a.md:2 «src/compnents/**» warning[unmatched-rule]: No file matches, so this never loads: `src/compnents/` does not exist. `src/components/**` would match.
                  ? Write `src/components/**`
            "#]],
        );
    }

    #[test]
    fn files_in_several_modules_are_all_kept() {
        check(
            "//- .claude/rules/a.md\n---\npaths: src/main/**\n---\nA.\n//- audit/src/main/A.java\n//- shop/src/main/B.java\n",
            expect![[r#"
                .claude/rules/a.md:2 «src/main/**» warning[unmatched-rule]: No file matches, so this never loads: `src/` does not exist. `**/src/main/**` would match.
                  ? Write `**/src/main/**`
            "#]],
        );
    }
}
