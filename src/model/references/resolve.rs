//! Where a reference leads: today, at a commit, or after a move.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use super::dead_links;
use crate::files::{Moves, paths};
use crate::model::Document;
use crate::project::Project;
use crate::syntax::Form;
use crate::syntax::{Base, Reference, Role};

/// Whether a path is there only once the dependencies are installed.
pub fn is_installed(path: &str) -> bool {
    let path = format!("/{path}");
    ["/node_modules/", "/.venv/", "/venv/", "/vendor/bin/"]
        .iter()
        .any(|folder| path.contains(folder))
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Resolution {
    Found(PathBuf),
    Missing,
    /// Ignored, installed, personal or in a submodule, so another checkout may well have it.
    AbsentOnPurpose,
    /// Outside the project, where we cannot tell what its author has.
    OnAnotherMachine,
}

impl Resolution {
    /// Why nothing is at the path that a reference in `holder` stands for.
    pub fn of_absent(
        project: &Project,
        holder: &Path,
        reference: &Reference,
        path: &Path,
    ) -> Resolution {
        // Only the user's own hooks count on their home folder.
        if reference.role == Role::Runs && reference.base == Base::File {
            return Resolution::Missing;
        }
        // A file of the user's may speak of any project.
        let is_beside = reference.base == Base::File || reference.is_bare();
        let is_near = if project.contains(holder) {
            project.contains(path)
        } else {
            is_beside
        };
        if !is_near || reference.path.starts_with("~/") {
            return Resolution::OnAnotherMachine;
        }
        if let Some(link) =
            dead_links::on_way_to(project, path).filter(|link| link.target != Resolution::Missing)
        {
            return link.target;
        }

        // All that is beside an ignored file is ignored too, which says nothing of whether an import should find it.
        let is_all_ignored = || {
            reference.role == Role::Loads
                && project.matches_shared_ignore_rules(paths::parent(holder))
        };
        let is_excused =
            project.is_absent_on_purpose(path) && (!is_all_ignored() || project.is_left_out(path));
        if is_installed(&reference.path) || is_excused || reference.path.ends_with(".local.md") {
            return Resolution::AbsentOnPurpose;
        }
        Resolution::Missing
    }
}

/// Looks up the references of a document, as if it stood at `holder` in `project`.
#[derive(Clone)]
pub struct Resolver<'a> {
    pub document: &'a Document<'a>,
    pub project: &'a Project,
    /// Settings count where their name is, and Markdown where its text is.
    pub holder: Cow<'a, Path>,
    /// Those that have led to `project`.
    pub moves: &'a Moves,
}

impl<'a> Resolver<'a> {
    pub(super) fn new(document: &'a Document<'a>) -> Resolver<'a> {
        static NO_MOVES: Moves = Moves(Vec::new());
        let holder = if document.settings().is_some() {
            document.path
        } else {
            &document.real
        };
        Resolver {
            document,
            project: document.project,
            holder: holder.into(),
            moves: &NO_MOVES,
        }
    }

    pub fn at(self, holder: PathBuf) -> Resolver<'a> {
        Resolver {
            holder: holder.into(),
            ..self
        }
    }

    pub fn after(self, project: &'a Project, moves: &'a Moves) -> Resolver<'a> {
        Resolver {
            project,
            holder: moves.place_of(&self.holder).into(),
            moves,
            ..self
        }
    }

    /// The folders from which a reference is tried, in turn.
    pub fn starts(&self, base: Base) -> Vec<&Path> {
        let document = self.document;
        let folder = paths::parent(&self.holder);
        match base {
            Base::File => vec![folder],
            Base::Upwards => {
                let plugin = document.plugin().and_then(|_| self.plugin_folder());
                self.project
                    .upwards(folder)
                    .take_while(|it| plugin.is_none_or(|top| paths::contains(top, it)))
                    .collect()
            }
            Base::Plugin => Vec::from_iter(self.plugin_folder()),
            Base::Root if document.plugin().is_some() => Vec::new(),
            Base::Working if document.settings().is_some() => vec![paths::parent(folder)],
            Base::Working => document.working_folders(),
            Base::Skill if document.skill_folder() == document.folder() => vec![folder],
            Base::Skill => vec![document.skill_folder()],
            Base::Root if self.project.contains(folder) => vec![&self.project.root],
            Base::Root | Base::Glob | Base::Manifests | Base::Skills | Base::Subagents => {
                Vec::new()
            }
        }
    }

    /// Where the moves have taken it.
    fn plugin_folder(&self) -> Option<&Path> {
        let today = self.document.plugin_folder()?;
        let after = self.moves.place_of(today);
        self.holder
            .ancestors()
            .find(|it| *it == after)
            .or(Some(today))
    }

    /// Where it is looked up first, whether or not anything is there.
    pub fn expected(&self, reference: &Reference) -> Option<PathBuf> {
        self.locate(&self.first_start(reference)?, reference, &reference.path)
    }

    /// The parts of a marketplace's entry are written from the entry's folder.
    pub fn first_start(&self, reference: &Reference) -> Option<PathBuf> {
        let start = *self.starts(reference.base).first()?;
        let within = reference
            .within
            .as_ref()
            .filter(|_| reference.form == Form::PluginPart);
        let today = within.and_then(|it| Some(paths::join(self.document.plugin_folder()?, it)));
        Some(match today {
            Some(today) => self.moves.place_of(&today),
            None => start.to_path_buf(),
        })
    }

    fn locate(&self, start: &Path, reference: &Reference, path: &str) -> Option<PathBuf> {
        match reference.base {
            _ if reference.path.is_empty() => Some(self.holder.to_path_buf()),
            Base::Root | Base::Skill | Base::Plugin => {
                Some(paths::join(start, path.trim_start_matches('/')))
            }
            _ => self.project.environment.locate(start, path),
        }
    }

    /// Each path that it may stand for, the likeliest first.
    pub fn readings(&self, reference: &Reference) -> impl Iterator<Item = PathBuf> {
        let after_cd = reference
            .within
            .as_ref()
            .map(|within| format!("{within}/{}", reference.path));
        let spellings = [
            after_cd,
            Some(reference.path.clone()),
            reference.without_top().map(str::to_owned),
        ];
        spellings
            .into_iter()
            .flatten()
            .flat_map(move |spelling| self.readings_of(reference, spelling))
    }

    fn readings_of(
        &self,
        reference: &Reference,
        spelling: String,
    ) -> impl Iterator<Item = PathBuf> {
        let project = self.project;
        let is_in_reach = move |path: &PathBuf| match reference.base {
            _ if reference.is_in_passing() => project.contains(path) && **path != *project.root,
            Base::Upwards | Base::Root => project.contains(path) || !project.contains(&self.holder),
            _ => true,
        };
        let starts = self.starts(reference.base).into_iter();
        starts
            .filter_map(move |start| self.locate(start, reference, &spelling))
            .filter(is_in_reach)
    }

    /// The first reading that `exists`, in any tree.
    pub fn find_where(
        &self,
        reference: &Reference,
        exists: impl Fn(&Path) -> bool,
    ) -> Option<PathBuf> {
        // A drawing of some other project has a `README.md` too.
        let fits = |path: &Path| {
            let skips_top =
                reference.without_top().is_some() && !path.ends_with(reference.plain_path());
            !skips_top
                || self
                    .document
                    .reference_list()
                    .drawing_fits(reference, path, &exists)
        };
        self.readings(reference)
            .find(|path| exists(path) && fits(path))
    }

    /// Without a search of the project.
    pub fn find_nearby(&self, reference: &Reference) -> Option<PathBuf> {
        self.find_where(reference, |path| self.project.tree.exists(path))
    }

    /// The file or folder that it leads to. A name in passing may be the tail of exactly one path, which takes the index.
    pub fn find(&self, reference: &Reference) -> Option<PathBuf> {
        if reference.names_offer() {
            return Some(self.document.named_offer(reference)?.real.to_path_buf());
        }
        if reference.form == Form::PluginPart {
            return self
                .expected(reference)
                .filter(|it| self.project.tree.exists(it));
        }
        self.find_nearby(reference).or_else(|| {
            let tail = reference.tail().filter(|_| {
                reference.base == Base::Upwards && self.project.contains(&self.holder)
            })?;
            let [only] = self.project.paths_ending(tail).try_into().ok()?;
            let plugin = self.document.plugin();
            Some(only).filter(|it| plugin.is_none_or(|plugin| paths::contains(&plugin.root, it)))
        })
    }

    pub fn resolve(&self, reference: &Reference) -> Resolution {
        if let Some(path) = self.find(reference) {
            return Resolution::Found(path);
        }
        match self.expected(reference) {
            Some(path) => Resolution::of_absent(self.project, &self.holder, reference, &path),
            None => Resolution::OnAnotherMachine,
        }
    }
}
