//! One project at one moment: everything that the model is computed from.

pub mod config;
pub mod environment;
pub mod index;
mod members;
pub mod removed;
pub mod revision;
mod samples;
mod tracking;
pub mod user_state;

pub use self::config::Level;
pub use self::environment::Environment;
pub use self::index::Index;

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use self::config::Config;
use self::index::IndexKey;
use self::index::walk::IndexWalk;
use self::revision::GitRevision;
use crate::files::reads::{self, Read};
use crate::files::{Change, FileCache, Moves, NodeKind, Tree, change, paths, secrets};
use crate::git;
use crate::git::history::{History, Opened};
use crate::git::objects::Gap;
use crate::git::tracked::Tracked;
use crate::release::DOT_CLAUDE;

#[derive(Clone)]
pub struct Project {
    /// A real path.
    pub root: Arc<Path>,
    pub tree: Tree,
    pub environment: Arc<Environment>,
    pub config: Arc<Config>,
    /// What the user named on the command line. Samples among these count as the project's own.
    pub named_paths: Arc<[PathBuf]>,
    pub(super) tracked: Tracked,
    index: Option<Arc<Index>>,
    /// What stands in for the disk and for git's index.
    revision: Option<Arc<GitRevision>>,
    history: HistoryAccess,
}

#[derive(Clone)]
enum HistoryAccess {
    OnDemand(Arc<OnceLock<Opened>>),
    Given(Arc<History>),
    Withheld,
}

/// The nearest git root above `path`, else the deepest of `folders` that holds it, else its own folder.
pub fn root_of(tree: &Tree, path: &Path, folders: &[PathBuf]) -> PathBuf {
    let own = if tree.folder(path).is_some() {
        path
    } else {
        paths::parent(path)
    };
    let open = || {
        folders
            .iter()
            .filter(|folder| paths::contains(folder, own))
            .max_by_key(|it| it.as_os_str().len())
    };
    let owner = || {
        own.ancestors()
            .find(|folder| paths::name(folder) == DOT_CLAUDE)
            .map_or(own, paths::parent)
    };
    tree.real(
        git::root(tree, own)
            .or_else(|| open().map(PathBuf::as_path))
            .unwrap_or_else(owner),
    )
}

impl Project {
    pub fn open(root: &Path, tree: Tree, environment: Arc<Environment>) -> Project {
        let config = Arc::new(read_config(&tree, root));
        Project {
            root: root.into(),
            tree,
            environment,
            config,
            named_paths: Arc::default(),
            tracked: Tracked::default(),
            index: None,
            revision: None,
            history: HistoryAccess::OnDemand(Arc::default()),
        }
    }

    /// The same project with other text, and the configuration that this text gives.
    pub fn with_tree(&self, tree: Tree) -> Project {
        Project {
            config: Arc::new(read_config(&tree, &self.root)),
            tree,
            ..self.clone()
        }
    }

    /// The project after the changes, or `None` if they overlap, or would overwrite a file or lose bytes.
    pub fn after(&self, changes: &[&Change]) -> Option<Project> {
        let after = self.with_tree(change::try_on(&self.tree, changes)?);
        let moves = Moves::among(changes.iter().copied());
        match self.index() {
            Some(index) if !moves.0.is_empty() => {
                Some(after.with_index(Some(Arc::new(index.after(&self.root, &moves)))))
            }
            _ => Some(after),
        }
    }

    /// The project as it was at a revision. It has an index if the present one does.
    pub fn at(revision: &Arc<GitRevision>) -> Project {
        let index = revision
            .present
            .index()
            .map(|index| Arc::new(index.at(revision)));
        let present = &revision.present;
        let matching = present
            .tree
            .cache
            .matching
            .for_absent_files(&present.root.join(git::DOT_GIT));
        let tree = Tree::new(Arc::new(FileCache::new(
            revision.clone(),
            matching,
            present.tree.cache.shares.clone(),
        )));
        Project {
            revision: Some(revision.clone()),
            ..present.with_tree(tree)
        }
        .with_index(index)
        .with_history(Some(revision.history.clone()))
    }

    pub fn with_index(self, index: Option<Arc<Index>>) -> Project {
        let tracked = index
            .as_ref()
            .map_or(self.tracked, |index| index.tracked.clone());
        Project {
            index,
            tracked,
            ..self
        }
    }

    /// Walks the tree, once.
    pub fn indexed(self) -> Project {
        let index = IndexWalk::new(&self).run();
        self.with_index(Some(Arc::new(index)))
    }

    /// `None` while the walk runs. Callers then say nothing that the index could prove wrong.
    pub fn index(&self) -> Option<&Index> {
        self.index.as_deref()
    }

    /// For answers that must not wait for git: they get this history, or none.
    pub fn with_history(self, history: Option<Arc<History>>) -> Project {
        Project {
            history: history.map_or(HistoryAccess::Withheld, HistoryAccess::Given),
            ..self
        }
    }

    pub fn may_read_history(&self) -> bool {
        reads::note(|| Some(Read::History));
        !matches!(self.history, HistoryAccess::Withheld)
    }

    /// Opens the repository, once for a project and its copies. `None` if it has no history that can be read.
    pub fn history(&self) -> Option<Arc<History>> {
        reads::note(|| Some(Read::History));
        match &self.history {
            HistoryAccess::OnDemand(opened) => opened
                .get_or_init(|| History::open(&self.tree, &self.root))
                .clone()
                .ok(),
            HistoryAccess::Given(history) => Some(history.clone()),
            HistoryAccess::Withheld => None,
        }
    }

    /// The history, if anything has asked for it.
    pub fn opened_history(&self) -> Option<Arc<History>> {
        match &self.history {
            HistoryAccess::OnDemand(opened) => opened.get()?.clone().ok(),
            HistoryAccess::Given(history) => Some(history.clone()),
            HistoryAccess::Withheld => None,
        }
    }

    /// What the questions so far could not look at in the project's history.
    pub fn history_gaps(&self) -> Vec<Gap> {
        let HistoryAccess::OnDemand(opened) = &self.history else {
            return Vec::new();
        };
        match opened.get() {
            Some(Ok(history)) => history.gaps(),
            Some(Err(gaps)) => gaps.clone(),
            None => Vec::new(),
        }
    }

    pub fn contains(&self, path: &Path) -> bool {
        paths::contains(&self.root, path)
    }

    /// A folder, and those above it as far as they are in the project.
    pub fn upwards<'p>(&self, folder: &'p Path) -> impl Iterator<Item = &'p Path> {
        std::iter::once(folder).chain(
            folder
                .ancestors()
                .skip(1)
                .take_while(|above| self.contains(above)),
        )
    }

    /// The files and folders whose paths end in these whole names. None, without the index.
    pub fn paths_ending(&self, tail: &str) -> Vec<PathBuf> {
        let Some(index) = self.index() else {
            return Vec::new();
        };
        let name = tail.rsplit('/').next().unwrap_or(tail);
        let folders = index
            .lookup(IndexKey::Folder(name))
            .map(|range| index.folders[range.start].path.to_string());
        let named = index.files_named(name).into_iter().chain(folders);
        let with_tail = named.filter(|path| Path::new(path).ends_with(tail));
        let mut found: Vec<PathBuf> = with_tail
            .map(|path| paths::join(&self.root, &path))
            .collect();
        found.sort_unstable();
        found.dedup();
        found
    }

    /// A path as a message names it: from the root, else from the home folder.
    pub fn show(&self, path: &Path) -> String {
        let in_home = || {
            Some(format!(
                "~/{}",
                paths::below(self.environment.home.as_ref()?, path)?
            ))
        };
        let in_root = paths::below(&self.root, path).map(|it| {
            if it.is_empty() {
                ".".into()
            } else {
                it.into_owned()
            }
        });
        in_root
            .or_else(in_home)
            .unwrap_or_else(|| paths::slashed(path))
    }
}

fn read_config(tree: &Tree, root: &Path) -> Config {
    let Some(node) = tree.node(&root.join(config::FILE_NAME)) else {
        return Config::default();
    };
    let failed = |reason: &str| Config::failed(0..0, reason.to_owned());
    // An error quotes the file, and must not quote one that a link picks.
    if !paths::contains(root, &node.real) || secrets::is_secret(&node.real) {
        return failed("it is a link out of the project, or to a secret");
    }
    match tree.read(&node) {
        _ if node.kind != NodeKind::File => failed("it is not a regular file"),
        Ok(source) if source.is_utf16() => failed("it is saved as UTF-16; save it as UTF-8"),
        Ok(source) => Config::parse(&source.text),
        Err(_) => failed("it cannot be read, or is over 4 MiB"),
    }
}
