use super::{secrets, unquoted_imports};
use crate::checks::{Check, Finding, kinds};
use crate::intent::imports::importer::{self, Importer};
use crate::model::{Document, EntryPoint, Scope, Skip, Target};
use crate::project::Level;
use crate::syntax::Import;
use crate::text::wording::code;

pub const CHECK: Check = Check {
    code: "external-import",
    level: Level::Info,
    summary: "An import or a linked rule leads out of the project.",
    why: "It loads only after each user approves external imports, and never from a file that loads when Claude reads \
          another. Files in the user's own folder import freely. A file's imports from `~/` get one note.",
    bad: "//- CLAUDE.md\n@~/notes/style.md\n",
    good: "//- CLAUDE.md\n@notes/style.md\n//- notes/style.md\nIndent with tabs.\n",
    kinds: kinds::WITH_IMPORTS,
    run,
};

fn run(document: &Document<'_>) -> Vec<Finding> {
    let mut findings = Vec::new();
    let mut from_home = Vec::new();
    for target in unquoted_imports(document) {
        let Some(finding) = finding(document, target) else {
            continue;
        };
        if target.import.path.starts_with("~/") {
            from_home.push(finding)
        } else {
            findings.push(finding)
        }
    }
    findings.extend(as_one_note(from_home));
    findings.extend(linked_rule(document));
    findings
}

fn as_one_note(from_home: Vec<Finding>) -> Option<Finding> {
    let count = from_home.len();
    let mut first = from_home.into_iter().next()?;
    if count > 1 {
        first.message += &format!(" This holds for all {count} imports from `~/` in this file.");
    }
    Some(first)
}

fn finding(document: &Document<'_>, target: &Target) -> Option<Finding> {
    let consequence = match why_skipped(document, target)? {
        Skip::NeedsApproval => "it loads only for users who approve external imports",
        Skip::External => "it never loads from a file that loads on a read",
        _ => return None,
    };
    // A secret has a diagnostic of its own.
    if secrets::loads_secret(document, target) {
        return None;
    }
    let message = format!(
        "{} is outside the project, so {consequence}.",
        code(&target.import.path)
    );
    Some(Finding::new(target.import.span.clone(), message))
}

fn why_skipped(document: &Document<'_>, target: &Target) -> Option<Skip> {
    if target.found.is_some() {
        return document
            .model
            .import_outcome(&document.real, target)?
            .err()
            .cloned();
    }
    // Whether a file in someone's home folder exists depends on who asks, so the answer must not.
    let visit = document.visit?;
    if visit.scope == Scope::User || !names_outside_file(Importer::of(document), &target.import) {
        return None;
    }
    let loads_on_read = visit.folder.is_some() && visit.entry != EntryPoint::AgentsMd;
    Some(if loads_on_read {
        Skip::External
    } else {
        Skip::NeedsApproval
    })
}

fn names_outside_file(importer: Importer<'_>, import: &Import) -> bool {
    let path = &import.path;
    let is_in_home = path.starts_with("~/");
    let is_elsewhere_on_disk = path.starts_with('/')
        && !importer::is_from_project_root(path)
        && !importer.project.contains(path.as_ref())
        && importer.named_file(import).is_some();
    (is_in_home || is_elsewhere_on_disk) && importer.meant_file(import).is_none()
}

fn linked_rule(document: &Document<'_>) -> Option<Finding> {
    let needs_approval = document.entries().any(|visit| {
        visit.is_skipped(&Skip::NeedsApproval) && !document.model.loader.is_scoped_rule(visit)
    });
    if !needs_approval {
        return None;
    }
    let message = "This rule is linked from outside the project, so it loads only for users who approve external imports.";
    Some(Finding::new(0..0, message))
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
                CLAUDE.md:1 «@../shared.md» info[external-import]: `../shared.md` is outside the project, so it loads only for users who approve external imports.
                CLAUDE.md:1 «@/home/someone/a.md» info[external-import]: `/home/someone/a.md` is outside the project, so it loads only for users who approve external imports.
                api/CLAUDE.md:1 «@../../shared.md» info[external-import]: `../../shared.md` is outside the project, so it never loads from a file that loads on a read.
            "#]],
        );
    }

    #[test]
    fn imports_from_home_get_one_note() {
        check(
            r#"
//- CLAUDE.md
@~/a.md
@~/b.md
@~/c.md
"#,
            expect![[r#"
                CLAUDE.md:1 «@~/a.md» info[external-import]: `~/a.md` is outside the project, so it loads only for users who approve external imports. This holds for all 3 imports from `~/` in this file.
            "#]],
        );
    }
}
