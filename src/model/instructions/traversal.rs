//! One traversal of instruction files and their imports. A file is taken once in a traversal, by its first visit.

use std::path::Path;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::topic_list;
use crate::files::paths::{self, Key};
use crate::files::{Node, NodeKind, Unreadable};
use crate::model::{EntryPoint, Loader, Scope, Skip, Visit};
use crate::release::{self, MAX_HOPS, MEMORY_MD};
use crate::syntax::Source;
use crate::text::Span;

/// What all the files of one chain of imports share.
#[derive(Clone)]
pub struct Chain {
    pub scope: Scope,
    pub entry: EntryPoint,
    pub folder: Option<Arc<Path>>,
    /// What becomes of a file outside the working directory, unless it loads.
    pub outside: Option<Skip>,
    /// In a rules folder, what `paths` are relative to.
    pub base: Option<Arc<Path>>,
}

pub struct Traversal<'a> {
    loader: &'a Loader,
    seen: FxHashSet<Key>,
    pub visits: Vec<Visit>,
}

impl<'a> Traversal<'a> {
    pub fn new(loader: &'a Loader) -> Traversal<'a> {
        Traversal {
            loader,
            seen: FxHashSet::default(),
            visits: Vec::new(),
        }
    }

    /// Visits a file by its name, if it is there. A link may lead anywhere [symlinks-outside].
    pub fn file(&mut self, path: &Path, chain: &Chain) {
        if let Some(node) = self
            .loader
            .project
            .tree
            .node(path)
            .filter(|node| node.kind != NodeKind::Folder)
        {
            self.visit(path, &node, chain, None, 0);
        }
    }

    /// Visits a folder's `MEMORY.md`. Where there is none, a list of the topics loads under its name [memory-no-index].
    pub fn memory(&mut self, folder: &Path, chain: &Chain) {
        let tree = &self.loader.project.tree;
        let path = folder.join(MEMORY_MD);
        if tree.node(&path).is_some() {
            self.file(&path, chain);
            return;
        }
        let list = topic_list::text(tree, folder);
        if list.is_empty() {
            return;
        }
        self.visits.push(Visit {
            real: tree.real(&path).into(),
            path: path.into(),
            scope: chain.scope,
            entry: chain.entry,
            via: None,
            folder: None,
            base: None,
            outcome: Ok(Arc::new(Source::new(list))),
        });
    }

    /// Records a file that is there and is not even looked at.
    pub fn skip(&mut self, path: &Path, chain: &Chain, skip: Skip) {
        if let Some(node) = self.loader.project.tree.file(path) {
            self.record(path, &node, chain, None, Err(skip));
        }
    }

    /// Visits every rule in and below a folder, by name. Claude Code takes them in the order of the disk.
    pub fn rules(&mut self, folder: &Path, chain: &Chain) {
        let tree = &self.loader.project.tree;
        let mut entered = FxHashSet::default();
        let mut pending = vec![(folder.to_path_buf(), None::<Skip>)];
        while let Some((path, mut barred)) = pending.pop() {
            let Some(node) = tree.node(&path) else {
                continue;
            };
            // A linked `.claude` counts as a link to its rules, but not in a nested folder [symlinks-nested-dot-claude].
            let is_top = path.as_os_str() == folder.as_os_str();
            let is_linked = if is_top && chain.folder.is_none() {
                *node.real != *path
            } else {
                node.is_link
            };
            let leaves = is_linked && !paths::contains(&self.loader.cwd, &node.real);
            if barred.is_none() && leaves {
                barred = chain.outside.clone();
            }
            if node.kind == NodeKind::Folder {
                // A barred folder may be the whole disk, so we name the rules at its top and go no deeper.
                let is_open =
                    |name: &&String| barred.is_none() || tree.folder(&path.join(name)).is_none();
                if entered.insert(node.real.clone()) {
                    let names = tree.list(&path);
                    if barred.is_none() {
                        tree.cache.read_ahead(&node.real, &names);
                    }
                    pending.extend(
                        names
                            .iter()
                            .rev()
                            .filter(is_open)
                            .map(|name| (path.join(name), barred.clone())),
                    );
                }
            } else if paths::name(&path).ends_with(".md") {
                match barred {
                    Some(skip) => self.record(&path, &node, chain, None, Err(skip)),
                    None => self.visit(&path, &node, chain, None, 0),
                }
            }
        }
    }

    fn visit(
        &mut self,
        path: &Path,
        node: &Node,
        chain: &Chain,
        via: Option<(Arc<Path>, Span)>,
        hops: usize,
    ) {
        let outcome = self.open(path, node, chain, hops);
        self.record(path, node, chain, via, outcome.clone());
        let Ok(source) = outcome else { return };
        if chain.entry == EntryPoint::Memory {
            return;
        }
        for import in source.imports() {
            if let Some((path, target)) = self.loader.resolve(&node.real, &import.path) {
                self.visit(
                    &path,
                    &target,
                    chain,
                    Some((node.real.clone(), import.span.clone())),
                    hops + 1,
                );
            }
        }
    }

    fn open(
        &mut self,
        path: &Path,
        node: &Node,
        chain: &Chain,
        hops: usize,
    ) -> Result<Arc<Source>, Skip> {
        let loader = self.loader;
        // A linked rule is opened by its target's name, and any other file by the link's [symlinks-names].
        let name = if chain.entry == EntryPoint::Rule && hops == 0 {
            &node.real
        } else {
            path
        };
        let excludes = &loader.settings.excludes;
        match node.kind {
            NodeKind::File => {}
            NodeKind::Dangling => return Err(Skip::DanglingLink),
            NodeKind::Folder | NodeKind::Special => return Err(Skip::NotAFile),
        }
        if loader.settings.loads_nothing {
            return Err(Skip::TurnedOff);
        }
        if self.seen.contains(node.real.as_os_str()) {
            return Err(Skip::Repeat);
        }
        if !release::is_loaded_type(paths::name(name)) {
            return Err(Skip::RefusedType);
        }
        if chain.scope.is_excludable() && (excludes.matches(path) || excludes.matches(name)) {
            return Err(Skip::Excluded);
        }
        // A link outside is external though it leads back inside [import-external-link].
        if let Some(skip) = &chain.outside
            && hops > 0
            && !(paths::contains(&loader.cwd, path) && paths::contains(&loader.cwd, &node.real))
        {
            return Err(skip.clone());
        }
        if hops > MAX_HOPS {
            return Err(Skip::TooDeep);
        }
        self.seen.insert(Key(node.real.clone()));
        match loader.project.tree.read(node) {
            Ok(source) if source.prescan().is_empty => Err(Skip::Empty),
            Ok(source) => Ok(source),
            Err(Unreadable::TooLarge) => Err(Skip::TooLarge),
            Err(Unreadable::Failed(kind)) => Err(Skip::Unreadable(kind)),
        }
    }

    fn record(
        &mut self,
        path: &Path,
        node: &Node,
        chain: &Chain,
        via: Option<(Arc<Path>, Span)>,
        outcome: Result<Arc<Source>, Skip>,
    ) {
        // Each file below a rule is scoped by its own `paths` alone [rule-import-own-scope].
        let has_paths = outcome
            .as_ref()
            .is_ok_and(|source| source.prescan().has_scope);
        let base = if has_paths { chain.base.clone() } else { None };
        self.visits.push(Visit {
            path: if node.real.as_os_str() == path.as_os_str() {
                node.real.clone()
            } else {
                path.into()
            },
            real: node.real.clone(),
            scope: chain.scope,
            entry: chain.entry,
            via,
            folder: chain.folder.clone(),
            base,
            outcome,
        });
    }
}
