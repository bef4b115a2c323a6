//! Symbolic links that lead nowhere here: whether that is a fault, or the target is on another machine.

use std::path::{Path, PathBuf};

use crate::files::{NodeKind, paths};
use crate::model::Resolution;
use crate::project::Project;

pub struct DeadLink {
    /// As the link spells it.
    pub written: PathBuf,
    pub target: Resolution,
}

/// The dead link that `path` is, or that stands for a folder above it.
pub fn on_way_to(project: &Project, path: &Path) -> Option<DeadLink> {
    let link = path
        .ancestors()
        .find_map(|it| project.tree.node(it))
        .filter(|it| it.kind == NodeKind::Dangling)?;
    let written = project.tree.cache.read_link(&link.real)?;
    Some(DeadLink {
        target: judge(project, &link.real, &written),
        written,
    })
}

fn judge(project: &Project, link: &Path, written: &Path) -> Resolution {
    // A link that git does not share was made for this machine.
    if !project.contains(link) || project.is_ignored(link, false) {
        return Resolution::Missing;
    }
    let target = paths::normalize(&paths::parent(link).join(written));
    if project.contains(&target) {
        return if project.is_absent_on_purpose(&target) {
            Resolution::AbsentOnPurpose
        } else {
            Resolution::Missing
        };
    }
    if written.has_root() && !ends_in_project_file(project, &target) {
        return Resolution::OnAnotherMachine;
    }
    Resolution::Missing
}

/// `ln -s $PWD/AGENTS.md CLAUDE.md` is meant for everyone, and breaks in every other checkout.
fn ends_in_project_file(project: &Project, target: &Path) -> bool {
    let mut tails = target
        .ancestors()
        .skip(1)
        .filter_map(|folder| target.strip_prefix(folder).ok());
    tails.any(|tail| project.tree.file(&project.root.join(tail)).is_some())
}

#[cfg(test)]
#[cfg(unix)]
mod tests {
    use expect_test::expect;

    use crate::checks::check_all;
    use crate::fixture::{Fixture, check};
    use crate::project::Level;

    fn levels(project: &str) -> Vec<Level> {
        let reports = check_all(&Fixture::new(project).model, |_| true);
        reports
            .iter()
            .flat_map(|it| &it.diagnostics)
            .map(|it| it.level)
            .collect()
    }

    #[test]
    fn a_link_to_another_machine_is_one_note() {
        let project = r"
//- CLAUDE.md
See [style](.claude/rules/style.md) and [tests](shared/tests.md).

@mine.md

@./shared/tests.md
//- .claude/rules/style.md -> /Users/someone/rules/style.md
//- mine.md -> /Users/someone/mine.md
//- shared -> /Users/someone/shared
";
        check(
            project,
            expect![[r#"
                .claude/rules/style.md:1 «» info[unloaded-file]: This is a symbolic link to `/Users/someone/rules/style.md`, so it loads only on a machine that has that file. To share it, copy the file in.
                CLAUDE.md:3 «@mine.md» info[unresolved-import]: `mine.md` is a symbolic link to `/Users/someone/mine.md`, so it loads only on a machine that has that file.
            "#]],
        );
        assert_eq!(levels(project), [Level::Info, Level::Info]);
    }

    #[test]
    fn a_target_that_a_full_checkout_has() {
        check(
            r#"
//- .gitignore
generated
//- .gitmodules
[submodule "rules"]
path = vendor/rules
//- CLAUDE.md
See [style](.claude/rules/style.md).

@api.md
//- .claude/rules/style.md -> ../../vendor/rules/style.md
//- api.md -> generated/api.md
"#,
            expect![[""]],
        );
    }

    #[test]
    fn a_missing_target_is_reported_once() {
        check(
            r"
//- CLAUDE.md
See [style](.claude/rules/style.md) and [notes](notes.md).
//- .claude/rules/style.md -> ../../gone.md
//- notes.md -> gone.md
",
            expect![[r#"
                .claude/rules/style.md:1 «» warning[unloaded-file]: This is a symbolic link to `../../gone.md`, which leads nowhere, so nothing loads. Point it at a file.
                CLAUDE.md:1 «notes.md» warning[broken-link]: `notes.md` is reached through a symbolic link to `gone.md`, which leads nowhere.
            "#]],
        );
    }

    #[test]
    fn an_absolute_link_that_is_meant_to_work_here() {
        for project in [
            "//- CLAUDE.md -> /Users/someone/shop/AGENTS.md\n//- AGENTS.md\nText.\n",
            "//- CLAUDE.local.md -> /Users/someone/mine.md\n//- .gitignore\nCLAUDE.local.md\n",
            "//- ~/.claude/rules/style.md -> /Users/someone/style.md\n",
        ] {
            assert_eq!(levels(project), [Level::Warning], "{project}");
        }
    }
}
