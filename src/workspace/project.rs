//! One project at one moment: everything that the model is computed from.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use gix::objs::tree::EntryKind;

use super::cache::FileCache;
use super::config::{self, Config};
use super::environment::Environment;
use super::git::history::{History, Opened};
use super::git::ignore::Ignores;
use super::git::objects::Gap;
use super::git::revision::GitRevision;
use super::git::tracked::Tracked;
use super::git::{self, configuration};
use super::index::{Index, IndexKey};
use super::reads::{self, Read};
use super::source::{Node, NodeKind};
use super::tree::Tree;
use super::walk::Walk;
use super::{paths, secrets};
use crate::release::DOT_CLAUDE;
use crate::syntax::Source;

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
    let own = if tree.folder(path).is_some() { path } else { paths::parent(path) };
    let open = || folders.iter().filter(|folder| paths::contains(folder, own)).max_by_key(|it| it.as_os_str().len());
    let owner = || own.ancestors().find(|folder| paths::name(folder) == DOT_CLAUDE).map_or(own, paths::parent);
    tree.real(git::root(tree, own).or_else(|| open().map(PathBuf::as_path)).unwrap_or_else(owner))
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
        Project { config: Arc::new(read_config(&tree, &self.root)), tree, ..self.clone() }
    }

    /// The project as it was at a revision. It has an index if the present one does.
    pub fn at(revision: &Arc<GitRevision>) -> Project {
        let index = revision.present.index().map(|index| Arc::new(index.at(revision)));
        let present = &revision.present;
        let matching = present.tree.cache.matching.for_absent_files(&present.root.join(git::DOT_GIT));
        let tree = Tree::new(Arc::new(FileCache::new(revision.clone(), matching, present.tree.cache.shares.clone())));
        Project { revision: Some(revision.clone()), ..present.with_tree(tree) }
            .with_index(index)
            .with_history(Some(revision.history.clone()))
    }

    pub fn with_index(self, index: Option<Arc<Index>>) -> Project {
        let tracked = index.as_ref().map_or(self.tracked, |index| index.tracked.clone());
        Project { index, tracked, ..self }
    }

    /// Walks the tree, once.
    pub fn indexed(self) -> Project {
        let index = Walk::new(&self).run();
        self.with_index(Some(Arc::new(index)))
    }

    /// `None` while the walk runs. Callers then say nothing that the index could prove wrong.
    pub fn index(&self) -> Option<&Index> {
        self.index.as_deref()
    }

    /// For answers that must not wait for git: they get this history, or none.
    pub fn with_history(self, history: Option<Arc<History>>) -> Project {
        Project { history: history.map_or(HistoryAccess::Withheld, HistoryAccess::Given), ..self }
    }

    pub fn may_read_history(&self) -> bool {
        reads::note(|| Some(Read::History));
        !matches!(self.history, HistoryAccess::Withheld)
    }

    /// Opens the repository, once for a project and its copies. `None` if it has no history that can be read.
    pub fn history(&self) -> Option<Arc<History>> {
        reads::note(|| Some(Read::History));
        match &self.history {
            HistoryAccess::OnDemand(opened) => {
                opened.get_or_init(|| History::open(&self.tree, &self.root)).clone().ok()
            }
            HistoryAccess::Given(history) => Some(history.clone()),
            HistoryAccess::Withheld => None,
        }
    }

    /// What the questions so far could not look at in the project's history.
    pub fn history_gaps(&self) -> Vec<Gap> {
        let HistoryAccess::OnDemand(opened) = &self.history else { return Vec::new() };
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
        std::iter::once(folder).chain(folder.ancestors().skip(1).take_while(|above| self.contains(above)))
    }

    /// The files and folders whose paths end in these whole names. None, without the index.
    pub fn paths_ending(&self, tail: &str) -> Vec<PathBuf> {
        let Some(index) = self.index() else { return Vec::new() };
        let name = tail.rsplit('/').next().unwrap_or(tail);
        let folders = index.lookup(IndexKey::Folder(name)).map(|range| index.folders[range.start].path.to_string());
        let named = index.files_named(name).into_iter().chain(folders);
        let with_tail = named.filter(|path| Path::new(path).ends_with(tail));
        let mut found: Vec<PathBuf> = with_tail.map(|path| paths::join(&self.root, &path)).collect();
        found.sort_unstable();
        found.dedup();
        found
    }

    /// A path as a message names it: from the root, else from the home folder.
    pub fn show(&self, path: &Path) -> String {
        let in_home = || Some(format!("~/{}", paths::below(self.environment.home.as_ref()?, path)?));
        let in_root = paths::below(&self.root, path).map(|it| if it.is_empty() { ".".into() } else { it.into_owned() });
        in_root.or_else(in_home).unwrap_or_else(|| paths::slashed(path))
    }

    /// What the walk leaves out beside the project's own rules. A result that must not depend on who asks goes
    /// without the global file.
    pub fn outer_ignores(&self) -> Ignores {
        self.ignores_with(self.environment.personal.as_ref().and(self.environment.global_git_excludes.as_deref()))
    }

    fn ignores_with(&self, global: Option<&Path>) -> Ignores {
        let mut ignores = Ignores::default();
        for file in git::outer_ignore_files(&self.tree, &self.root, global) {
            self.add_ignore_file(&mut ignores, "", self.tree.file(&file));
        }
        ignores
    }

    pub fn outer_ignore_texts(&self) -> Vec<String> {
        let tree = git::outer_ignore_files(&self.tree, &self.root, self.environment.global_git_excludes.as_deref());
        tree.iter().filter_map(|file| Some(self.tree.source(file)?.text.clone())).collect()
    }

    fn add_ignore_file(&self, ignores: &mut Ignores, folder: &str, file: Option<Node>) {
        if let Some(rules) = file.and_then(|file| git::ignore::read(&self.tree, &file)) {
            ignores.add(folder, rules);
        }
    }

    /// Whether git ignores the path, which need not exist. What it tracks, it does not ignore.
    pub fn is_ignored(&self, path: &Path, is_folder: bool) -> bool {
        self.matches_ignore_rules(path, is_folder) && !self.is_tracked(path)
    }

    /// Whether git tracks this file, or a file in this folder. The first call reads git's index.
    pub fn is_tracked(&self, path: &Path) -> bool {
        if let Some(revision) = &self.revision {
            return revision.tracks(path);
        }
        paths::below(&self.root, path).is_some_and(|it| self.tracked.contains(&self.tree, &self.root, &it))
    }

    pub fn is_tracked_without_execute_bit(&self, path: &Path) -> bool {
        if let Some(revision) = &self.revision {
            return revision.committed(path).is_some_and(|entry| entry.kind == EntryKind::Blob);
        }
        let Some(relative) = paths::below(&self.root, path) else { return false };
        self.is_tracked(path) && !self.tracked.is_executable(&self.tree, &self.root, &relative)
    }

    /// Whether git has a link here, and has checked it out as a file that holds the target's name. It would commit any
    /// other text as the link's target.
    pub fn is_link_as_text(&self, path: &Path) -> bool {
        let Some(relative) = paths::below(&self.root, path) else { return false };
        // Most files have several lines, which spares us git's index.
        let is_one_line = |source: Arc<Source>| source.text.lines().count() == 1;
        self.tree.has_real_file(path)
            && self.tree.source(path).is_some_and(is_one_line)
            && self.tracked.is_link(&self.tree, &self.root, &relative)
    }

    /// Whether a sparse checkout leaves out this file, or a file in this folder.
    pub fn is_left_out(&self, path: &Path) -> bool {
        if let Some(revision) = &self.revision {
            return revision.hides(path);
        }
        paths::below(&self.root, path).is_some_and(|it| self.tracked.leaves_out(&self.tree, &self.root, &it))
    }

    /// Whether anything is at a path from the root, be it a link to nothing, or what a sparse checkout leaves out.
    pub fn has_path(&self, path: &str) -> bool {
        let path = paths::join(&self.root, path);
        self.tree.node(&path).is_some() || self.is_left_out(&path)
    }

    /// Whether git has written its index since a walk read it.
    pub fn has_tracking_changed(&self, walked: &Index) -> bool {
        !walked.tracked.is_current(&self.tree, &self.root)
    }

    /// Whether an ignore rule covers the path or a folder above it, tracked or not.
    pub fn matches_ignore_rules(&self, path: &Path, is_folder: bool) -> bool {
        self.matches(self.ignores_with(self.environment.global_git_excludes.as_deref()), path, &[is_folder])
    }

    /// Whether a rule that every clone has covers it, as a file or as a folder.
    pub fn matches_shared_ignore_rules(&self, path: &Path) -> bool {
        self.matches(Ignores::default(), path, &[false, true])
    }

    /// Whether the walk would pass over a new file or folder at this path.
    pub fn is_outside_walk(&self, path: &Path) -> bool {
        self.matches(self.outer_ignores(), path, &[false, true]) || self.is_in_submodule(path)
    }

    fn matches(&self, mut ignores: Ignores, path: &Path, may_be_folder: &[bool]) -> bool {
        let Some(relative) = paths::below(&self.root, path).filter(|it| !it.is_empty()) else { return false };
        let mut folder = "";
        relative.match_indices('/').map(|(at, _)| at).chain([relative.len()]).any(|end| {
            self.add_ignore_file(
                &mut ignores,
                folder,
                git::ignore::file_in(&self.tree, &paths::join(&self.root, folder)),
            );
            folder = &relative[..end];
            may_be_folder.iter().any(|&is_folder| ignores.ignores(folder, is_folder || end < relative.len()))
        })
    }

    /// Whether the path is in a submodule, checked out or not, or in a nested repository.
    pub fn is_in_submodule(&self, path: &Path) -> bool {
        let mut folders = path.ancestors().take_while(|it| **it != *self.root && self.contains(it));
        self.is_in_absent_submodule(path) || folders.any(|folder| self.tree.exists(&folder.join(git::DOT_GIT)))
    }

    /// Whether the path is in a submodule that is not checked out, be it one of another submodule.
    fn is_in_absent_submodule(&self, path: &Path) -> bool {
        path.ancestors().skip(1).take_while(|it| self.contains(it)).any(|owner| {
            let modules = self.tree.source(&owner.join(".gitmodules"));
            let mut folders =
                modules.iter().flat_map(|file| configuration::submodules(file)).map(|name| paths::join(owner, name));
            folders.any(|folder| paths::contains(&folder, path) && !self.tree.exists(&folder.join(git::DOT_GIT)))
        })
    }

    /// Whether the path may well be missing in one checkout and present in another.
    pub fn is_absent_on_purpose(&self, path: &Path) -> bool {
        let matches_rules = self.matches_shared_ignore_rules(path);
        // An answer that does not wait for the walk does not wait for git's index either.
        let is_ignored = matches_rules && (self.index.is_none() || !self.is_tracked(path));
        is_ignored || self.is_in_absent_submodule(path) || self.is_left_out(path)
    }
}

fn read_config(tree: &Tree, root: &Path) -> Config {
    let Some(node) = tree.node(&root.join(config::FILE_NAME)) else { return Config::default() };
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
