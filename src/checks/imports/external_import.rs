use crate::checks::imports::secret_import;
use crate::checks::imports::unresolved_import;
use crate::checks::{Check, Finding, Input, kinds};
use crate::loader::document::Document;
use crate::loader::targets::Target;
use crate::loader::visit::{Entry, Scope, Skip};
use crate::syntax::wording::code;
use crate::workspace::config::Level;

pub const CHECK: Check = Check {
    code: "external-import",
    level: Level::Info,
    summary: "An import or a linked rule leads out of the project.",
    why: "It loads only after each user approves external imports, and never from a file that loads when Claude reads \
          another. Files in the user's own folder import freely.",
    bad: "//- CLAUDE.md\n@~/notes/style.md\n",
    good: "//- CLAUDE.md\n@notes/style.md\n//- notes/style.md\nIndent with tabs.\n",
    kinds: kinds::WITH_IMPORTS,
    reads: &[Input::Index],
    run,
};

fn run(document: &Document<'_>) -> Vec<Finding> {
    let finding = |target: &Target| {
        let name = code(&target.import.path);
        let message = match barrier(document, target)? {
            Skip::NeedsApproval => {
                format!("{name} is outside the project, so it loads only for users who approve external imports.")
            }
            _ => format!("{name} is outside the project, so it never loads from a file that loads on a read."),
        };
        (!secret_import::loads_secret(document, target)).then(|| Finding::new(target.import.span.clone(), message))
    };
    document
        .followed_imports()
        .iter()
        .filter(|target| !target.import.is_quoted)
        .filter_map(finding)
        .chain(linked_rule(document))
        .collect()
}

fn barrier(document: &Document<'_>, target: &Target) -> Option<Skip> {
    if target.found.is_some() {
        let skip = document.model.import_outcome(&document.real, target)?.err()?;
        return matches!(skip, Skip::NeedsApproval | Skip::External).then(|| skip.clone());
    }
    // Whether a file in someone's home folder exists depends on who asks, so the answer must not.
    let (visit, path) = (document.visit.filter(|visit| visit.scope != Scope::User)?, &target.import.path);
    let is_absolute = path.starts_with('/') && !is_from_root(path) && !document.project.contains(path.as_ref());
    let is_file = || path.starts_with("~/") || unresolved_import::named_file(document, &target.import).is_some();
    let is_outside = (path.starts_with("~/") || is_absolute)
        && is_file()
        && unresolved_import::meant(document, &target.import).is_none();
    is_outside.then(|| {
        if visit.folder.is_some() && visit.entry != Entry::AgentsMd { Skip::External } else { Skip::NeedsApproval }
    })
}

/// Whether a path that starts with a slash is likelier meant from the project's root than from the disk's.
pub fn is_from_root(path: &str) -> bool {
    const SYSTEM: [&str; 12] =
        ["Users", "home", "root", "etc", "opt", "usr", "var", "mnt", "srv", "tmp", "Volumes", "Library"];
    !path.split('/').nth(1).is_some_and(|first| SYSTEM.contains(&first))
}

fn linked_rule(document: &Document<'_>) -> Option<Finding> {
    document.entries().find(|visit| visit.is_skipped(&Skip::NeedsApproval) && !document.model.is_scoped_rule(visit))?;
    Some(Finding::new(
        0..0,
        "This rule is linked from outside the project, so it loads only for users who approve external imports.",
    ))
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use crate::fixture::check;

    #[test]
    fn whether_approval_helps() {
        check(
            r"
//- CLAUDE.md
@../shared.md @/home/someone/a.md
//- api/CLAUDE.md
@../../shared.md
//- ../shared.md
@gone.md
//- ~/.claude/CLAUDE.md
@~/notes.md
//- ~/notes.md
Mine.
",
            expect![[r#"
                CLAUDE.md:1 «@../shared.md» external-import: `../shared.md` is outside the project, so it loads only for users who approve external imports.
                CLAUDE.md:1 «@/home/someone/a.md» external-import: `/home/someone/a.md` is outside the project, so it loads only for users who approve external imports.
                api/CLAUDE.md:1 «@../../shared.md» external-import: `../../shared.md` is outside the project, so it never loads from a file that loads on a read.
            "#]],
        );
    }
}
