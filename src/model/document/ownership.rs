//! Which files are the project's or the user's own, and whose text may be shown.

use std::path::{Path, PathBuf};

use crate::files::{paths, secrets};
use crate::model::{Model, Scope, Visit};
use crate::release;

impl Model {
    /// The real path of the user's `.claude`, where the user's files are in reach.
    pub fn user_folder(&self) -> Option<PathBuf> {
        Some(
            self.project()
                .tree
                .real(&self.project().environment.personal.as_ref()?.config_folder),
        )
    }

    /// Whether a path is the project's or, where they are in reach, among the user's own files.
    pub fn is_ours(&self, path: &Path) -> bool {
        let is_users = |visit: &Visit| {
            let is_unlinked_entry = visit.path == visit.real && visit.via.is_none();
            visit.scope == Scope::User || (visit.is_of_project() && is_unlinked_entry)
        };
        self.project().contains(path)
            || self
                .user_folder()
                .is_some_and(|folder| paths::contains(&folder, path))
            || self.visits_of(path).any(is_users)
            || self.is_users_memory(path)
    }

    /// Whether the file is a fixture, an example, a template or vendored, and the project makes no use of it.
    /// Such a file gets no diagnostics, and is never rewritten.
    pub fn is_foreign(&self, path: &Path) -> bool {
        if !self.is_foreign_place(path) {
            return false;
        }
        let is_reached_from_own_folder = |visit: &Visit| match &visit.folder {
            Some(folder) => !self.is_foreign_place(&folder.join(release::CLAUDE_MD)),
            None => true,
        };
        !self.all_visits_of(path).any(is_reached_from_own_folder)
    }

    fn is_foreign_place(&self, path: &Path) -> bool {
        let project = self.project();
        let Some(samples) = project.samples_around(paths::parent(path)) else {
            return false;
        };
        let names_it =
            |named: &PathBuf| paths::contains(&samples, named) && paths::contains(named, path);
        let is_included =
            paths::below(&project.root, path).is_some_and(|it| project.config.includes(&it));
        !is_included && !project.named_paths.iter().any(names_it)
    }

    fn is_users_memory(&self, path: &Path) -> bool {
        paths::name(path).ends_with(".md")
            && self.user_folder().is_some()
            && self.has_own_memory()
            && self.is_in_memory_folder(path)
    }

    pub(super) fn is_in_memory_folder(&self, path: &Path) -> bool {
        let Some(folder) = &self.loader.settings.memory_folder else {
            return false;
        };
        self.project().tree.real(folder) == paths::parent(path)
    }

    /// A repository can point `autoMemoryDirectory` anywhere, so a folder that it chose is not trusted.
    fn has_own_memory(&self) -> bool {
        let shared = self
            .loader
            .settings
            .files
            .iter()
            .filter(|file| file.scope == Scope::Project);
        let mut in_effect = shared.filter_map(|file| file.source.settings().in_effect());
        !in_effect.any(|root| root.get(release::MEMORY_FOLDER_KEY).is_some())
    }

    /// Whether the text of the file at this real path may go into a report or a hover about `holder`.
    /// A repository is not trusted: it cannot have a secret shown, nor a file from outside itself.
    pub fn may_show(&self, real: &Path, holder: &Path) -> bool {
        let project = self.project();
        let is_near = if project.contains(holder) {
            project.contains(real)
        } else {
            self.is_ours(real)
        };
        is_near && !secrets::is_secret(real)
    }
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use crate::fixture::check;

    #[test]
    fn samples_are_neither_judged_nor_rewritten() {
        check(
            r"
//- .claude-md-lsp.toml
max-context-lines = 2
//- CLAUDE.md
Be brief.
//- examples/basic/CLAUDE.md
@Style.md
@gone.md
//- examples/basic/style.md
Tabs.
//- examples/basic/CLAUDE.local.md
Put your notes here.
",
            expect![[""]],
        );
    }

    #[test]
    fn a_sample_is_ours_if_we_import_or_include_it() {
        let fixture = crate::fixture::Fixture::new(
            "//- .claude-md-lsp.toml\nexclude = ['!examples/kept/']\n\
             //- api/CLAUDE.md\n@../templates/a/used.md\n\
             //- templates/a/used.md\nText.\n\
             //- templates/a/CLAUDE.md\n@unused.md\n\
             //- templates/a/unused.md\nText.\n\
             //- examples/kept/CLAUDE.md\nText.\n",
        );
        let reports = crate::checks::check_all(&fixture.model, |path| {
            path.extension().is_some_and(|it| it == "md")
        });
        let checked: Vec<String> = reports.iter().map(|it| fixture.show(&it.path)).collect();
        assert_eq!(
            checked,
            [
                "api/CLAUDE.md",
                "examples/kept/CLAUDE.md",
                "templates/a/used.md"
            ]
        );
    }
}
