use crate::checks::{Check, Finding, Fix, Goal};
use crate::files::{Change, paths};
use crate::git;
use crate::model::{Document, DocumentKind};
use crate::project::Level;
use crate::release::{LOCAL_MD, LOCAL_SETTINGS};
use crate::text::wording::code;

pub const CHECK: Check = Check {
    code: "unignored-local-file",
    level: Level::Warning,
    summary: "Git would commit a `CLAUDE.local.md` or a `settings.local.json`.",
    why: "These hold one person's notes and permissions. Committed, they apply to everyone. An ignore rule does nothing \
          for a file that git already tracks: `git rm --cached` it first.",
    bad: "//- CLAUDE.local.md\nMy database is on port 5433.\n",
    good: "//- CLAUDE.local.md\nMy database is on port 5433.\n//- .gitignore\nCLAUDE.local.md\n",
    kinds: &[DocumentKind::Instructions, DocumentKind::Settings],
    run,
};

fn run(document: &Document<'_>) -> Vec<Finding> {
    let project = document.project;
    let line = match (paths::name(document.path), &document.kind) {
        (
            LOCAL_MD,
            DocumentKind::Instructions | DocumentKind::ImportedProse | DocumentKind::ImportedCode,
        ) => LOCAL_MD,
        (LOCAL_SETTINGS, DocumentKind::Settings) => "**/.claude/settings.local.json",
        _ => return Vec::new(),
    };
    let is_in_git =
        project.contains(document.path) && project.tree.exists(&project.root.join(git::DOT_GIT));
    if !is_in_git {
        return Vec::new();
    }
    let has_rule = project.matches_ignore_rules(document.path, false);
    // Nearly every such file has its rule, and first answers must not wait for git's index to confirm that it works.
    if has_rule && project.index().is_none() {
        return Vec::new();
    }
    if project.is_tracked(document.path) {
        let rest = if has_rule {
            String::new()
        } else {
            format!(", and add {} to `.gitignore`", code(line))
        };
        let message = format!(
            "Git tracks this personal file, so it applies to everyone. Untrack it with `git rm --cached`{rest}."
        );
        return vec![Finding::new(document.first_line(), message)];
    }
    if has_rule {
        return Vec::new();
    }
    let change = Change::append(&project.tree, &project.root.join(git::IGNORE_FILE), line);
    let message = format!(
        "Git does not ignore this personal file, so it can be committed and apply to everyone. Add {} to `.gitignore`.",
        code(line)
    );
    let rules = project.tree.source(&project.root.join(git::IGNORE_FILE));
    let is_exception = |rule: &str| rule.starts_with('!') && rule.contains(".local.");
    let has_exception = rules.is_some_and(|source| source.text.lines().any(is_exception));
    let fix = Fix::safe("Add it to `.gitignore`", [change], Goal::Same).safe_if(!has_exception);
    vec![Finding::new(document.first_line(), message).with([fix])]
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use crate::fixture::check;

    #[test]
    fn one_line_covers_all() {
        check(
            "//- .gitignore\ndist\r\n\
             //- CLAUDE.local.md\nText.\n\
             //- api/CLAUDE.local.md\nText.\n\
             //- .claude/settings.local.json\n{}\n",
            expect![[r#"
                .claude/settings.local.json:1 «{}» warning[unignored-local-file]: Git does not ignore this personal file, so it can be committed and apply to everyone. Add `**/.claude/settings.local.json` to `.gitignore`.
                  ! Add it to `.gitignore`
                CLAUDE.local.md:1 «Text.» warning[unignored-local-file]: Git does not ignore this personal file, so it can be committed and apply to everyone. Add `CLAUDE.local.md` to `.gitignore`.
                  ! Add it to `.gitignore`
                api/CLAUDE.local.md:1 «Text.» warning[unignored-local-file]: Git does not ignore this personal file, so it can be committed and apply to everyone. Add `CLAUDE.local.md` to `.gitignore`.
                  ! Add it to `.gitignore`
                //- .gitignore
                dist␍
                **/.claude/settings.local.json␍
                CLAUDE.local.md␍
            "#]],
        );
    }
}
