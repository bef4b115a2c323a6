//! Where Claude Code looks for skills, commands and subagents [place-*]. No file is read here.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use crate::files::{Node, NodeKind, Tree, paths};
use crate::git;
use crate::model::plugins::Plugin;
use crate::model::{Absence, Loader, OfferKind, Scope};
use crate::release::{AGENTS, COMMANDS, DOT_CLAUDE, SKILL_MD, SKILLS};
use crate::syntax::limits::OFFER_ENTRIES;

/// A file that stands where a skill, a command or a subagent is looked for.
pub(super) struct OfferPlace {
    pub kind: OfferKind,
    pub path: Arc<Path>,
    pub node: Node,
    pub scope: Scope,
    pub claude_folder: Arc<Path>,
    /// The subfolder that holds `claude_folder`, if that is below the working directory.
    pub folder: Option<Arc<Path>>,
    /// What its path calls it. A subagent is named by its text.
    pub name: String,
    /// Why it is not offered, whatever its text.
    pub barred: Option<Absence>,
    pub plugin: Option<Arc<Plugin>>,
}

/// One `.claude` folder to look into.
struct OfferSearch<'a> {
    tree: &'a Tree,
    claude_folder: Arc<Path>,
    scope: Scope,
    folder: Option<Arc<Path>>,
}

impl Loader {
    /// The managed folder's, the user's, the project's from the working directory up, and those of `--add-dir`.
    pub(super) fn places_at_launch(&self) -> Vec<OfferPlace> {
        let environment = &self.project.environment;
        let managed = environment
            .personal
            .as_ref()
            .map(|it| (it.managed_folder.join(DOT_CLAUDE), Scope::Managed));
        let user = environment
            .personal
            .as_ref()
            .map(|it| (it.config_folder.clone(), Scope::User));
        let of_project = self
            .folders_up_to_git_root()
            .map(|folder| (folder.join(DOT_CLAUDE), Scope::Project));
        let added = self
            .added_folders
            .iter()
            .map(|folder| (folder.join(DOT_CLAUDE), Scope::Project));
        let tree = &self.project.tree;
        let search = |(folder, scope): (PathBuf, _)| OfferSearch {
            tree,
            claude_folder: folder.into(),
            scope,
            folder: None,
        };
        let usual = managed
            .into_iter()
            .chain(user)
            .chain(of_project)
            .flat_map(|it| search(it).run());
        usual
            .chain(self.places_of_main_checkout())
            .chain(added.flat_map(|it| search(it).run()))
            .collect()
    }

    /// A worktree borrows each of the three folders that its own top lacks [place-worktree].
    fn places_of_main_checkout(&self) -> Vec<OfferPlace> {
        let tree = &self.project.tree;
        let Some(root) = git::root(tree, &self.cwd) else {
            return Vec::new();
        };
        let Some(main) = git::main_checkout(tree, root).filter(|main| self.is_in_reach(main))
        else {
            return Vec::new();
        };
        let lacks = |name: &str| tree.folder(&root.join(DOT_CLAUDE).join(name)).is_none();
        let claude_folder = main.join(DOT_CLAUDE).into();
        let mut places = OfferSearch {
            tree,
            claude_folder,
            scope: Scope::Project,
            folder: None,
        }
        .run();
        places.retain(|place| match place.kind {
            OfferKind::Skill => lacks(SKILLS),
            OfferKind::Command => lacks(COMMANDS),
            OfferKind::Subagent => lacks(AGENTS),
        });
        places
    }

    fn is_in_reach(&self, folder: &Path) -> bool {
        self.project.environment.personal.is_some() || self.project.contains(folder)
    }

    /// Outside a repository, the search ends below the home folder.
    fn folders_up_to_git_root(&self) -> impl Iterator<Item = &Path> {
        let project = &self.project;
        let root = git::root(&project.tree, &self.cwd);
        let home = project
            .environment
            .home
            .as_ref()
            .map(|home| project.tree.real(home));
        self.cwd.ancestors().take_while(move |folder| {
            self.is_in_reach(folder)
                && root.is_none_or(|root| paths::contains(root, folder))
                && home.as_deref() != Some(*folder)
        })
    }

    /// Those of one folder below the working directory [place-nested].
    pub(super) fn places_in_subfolder(&self, folder: &Path) -> Vec<OfferPlace> {
        let tree = &self.project.tree;
        let claude_folder = folder.join(DOT_CLAUDE).into();
        let mut places = OfferSearch {
            tree,
            claude_folder,
            scope: Scope::Project,
            folder: Some(folder.into()),
        }
        .run();
        // Outside a repository a `.gitignore` hides nothing [place-no-repository].
        let is_ignored = !places.is_empty()
            && self.project.is_ignored(folder, true)
            && git::root(tree, &self.cwd).is_some();
        for place in &mut places {
            if place.kind != OfferKind::Skill {
                place.barred = Some(Absence::InSubfolder);
            } else if is_ignored {
                place.barred = Some(Absence::IgnoredFolder);
            }
        }
        places
    }
}

impl OfferSearch<'_> {
    fn run(&self) -> Vec<OfferPlace> {
        if self.tree.folder(&self.claude_folder).is_none() {
            return Vec::new();
        }
        let subagents = self
            .markdown_below(&self.claude_folder.join(AGENTS))
            .into_iter();
        let subagents = subagents
            .map(|(path, node)| self.place(OfferKind::Subagent, path, node, String::new()));
        self.skills()
            .into_iter()
            .chain(self.commands())
            .chain(subagents)
            .collect()
    }

    fn skills(&self) -> Vec<OfferPlace> {
        let folder = self.claude_folder.join(SKILLS);
        let mut places = Vec::new();
        for name in self.tree.list(&folder).iter() {
            let path = folder.join(name).join(SKILL_MD);
            if let Some(node) = self
                .tree
                .node(&path)
                .filter(|node| node.kind != NodeKind::Folder)
            {
                places.push(self.place(OfferKind::Skill, path, node, name.clone()));
            }
        }
        places.sort_by_cached_key(|place| alphabetical(&place.name));
        places
    }

    /// A `SKILL.md` among the commands takes its folder's name, and hides the files beside it [place-command-folder].
    fn commands(&self) -> Vec<OfferPlace> {
        let top = self.claude_folder.join(COMMANDS);
        let files = self.markdown_below(&top);
        let is_skill = |path: &Path| paths::name(path).eq_ignore_ascii_case(SKILL_MD);
        let skills = files
            .iter()
            .map(|(path, _)| path.as_path())
            .filter(|path| is_skill(path));
        let skills: FxHashMap<&Path, &Path> =
            skills.map(|path| (paths::parent(path), path)).collect();
        let mut places = Vec::new();
        for (path, node) in &files {
            let hidden_by = skills
                .get(paths::parent(path))
                .filter(|skill| **skill != path);
            let named = if is_skill(path) {
                paths::parent(path).to_path_buf()
            } else {
                path.with_extension("")
            };
            let name = if named == top {
                COMMANDS.to_owned()
            } else {
                paths::relative(&top, &named).replace('/', ":")
            };
            let place = self.place(OfferKind::Command, path.clone(), node.clone(), name);
            places.push(OfferPlace {
                barred: hidden_by.map(|&skill| Absence::BesideSkill(skill.into())),
                ..place
            });
        }
        places
    }

    /// Every `.md` file in and below a folder, by name. Links are followed, and may lead to a whole disk.
    fn markdown_below(&self, folder: &Path) -> Vec<(PathBuf, Node)> {
        let mut found = Vec::new();
        let mut entered = FxHashSet::default();
        let mut pending = vec![folder.to_path_buf()];
        for _ in 0..OFFER_ENTRIES {
            let Some(path) = pending.pop() else { break };
            let Some(node) = self.tree.node(&path) else {
                continue;
            };
            if node.kind == NodeKind::Folder {
                if entered.insert(node.real) {
                    pending.extend(
                        self.tree
                            .list(&path)
                            .iter()
                            .rev()
                            .map(|name| path.join(name)),
                    );
                }
            } else if paths::name(&path).ends_with(".md") {
                found.push((path, node));
            }
        }
        found
    }

    fn place(&self, kind: OfferKind, path: PathBuf, node: Node, name: String) -> OfferPlace {
        let claude_folder = self.claude_folder.clone();
        let folder = self.folder.clone();
        OfferPlace {
            kind,
            path: path.into(),
            node,
            scope: self.scope,
            claude_folder,
            folder,
            name,
            barred: None,
            plugin: None,
        }
    }
}

/// A key that sorts names as a dictionary does: punctuation, digits, then letters, whatever their case or accent
/// [budget-order*].
pub(super) fn alphabetical(name: &str) -> (Vec<u32>, Vec<bool>) {
    const PUNCTUATION: &str = " _-,;:!?.'\"()[]{}@*/\\&#%`^+<=>|~$";
    let rank = |c: char| {
        PUNCTUATION
            .find(c)
            .map_or(u32::from(c) + 0x100, |at| at as u32)
    };
    let plain = name
        .to_lowercase()
        .nfd()
        .filter(|&c| !is_combining_mark(c))
        .map(rank)
        .collect();
    (plain, name.chars().map(char::is_uppercase).collect())
}
