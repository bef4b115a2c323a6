//! The order in which Claude Code goes through folders and files, at launch and on a read [order].

mod agents_md;
pub mod by_file;
pub mod excludes;
pub mod settings;
pub mod targets;
pub mod topic_list;
mod traversal;
pub mod visit;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashSet;

use self::agents_md::Agents;
use self::settings::{InstructionFiles, Settings};
use self::traversal::{Chain, Traversal};
use super::{EntryPoint, Scope, Skip, Visit};
use crate::files::{Node, paths};
use crate::git;
use crate::project::Project;
use crate::project::user_state::{Approvals, UserState};
use crate::release::{CLAUDE_MD, ContextWindow, DOT_CLAUDE, LOCAL_MD, MEMORY_MD, RULES, WORKTREES};

/// How Claude Code is started.
#[derive(Clone, Debug, Default)]
pub struct Launch {
    /// The project's root if `None`.
    pub cwd: Option<PathBuf>,
    pub added_folders: Vec<PathBuf>,
    pub plugin_folders: Vec<PathBuf>,
    pub approvals: Approvals,
    /// The configuration's if `None`, and else the model's.
    pub context_window: Option<ContextWindow>,
}

impl Launch {
    /// With what the user has approved for the project [approved-home, approved-key].
    pub fn by_user(project: &Project, cwd: &Path) -> Launch {
        let cwd = project.tree.real(cwd);
        let root = git::root(&project.tree, &cwd).unwrap_or(&cwd);
        let main = git::main_checkout(&project.tree, root);
        let approvals =
            UserState::read(&project.environment).approvals(main.as_deref().unwrap_or(root));
        Launch {
            cwd: Some(cwd),
            approvals,
            ..Launch::default()
        }
    }
}

/// A session of Claude Code, just started.
#[derive(Clone)]
pub struct Loader {
    pub project: Project,
    pub cwd: Arc<Path>,
    pub settings: Settings,
    /// Every visit at launch, in order.
    pub launch: Vec<Visit>,
    pub context_window: Option<ContextWindow>,
    pub(super) agents: Agents,
    /// Real paths.
    pub(super) added_folders: Vec<PathBuf>,
    pub(super) plugin_folders: Vec<PathBuf>,
    /// The working directory and the folders above it, from the top.
    levels: Vec<FolderLevel>,
    /// The home folder, if its `.claude` is passed over.
    replaced_home: Option<PathBuf>,
    pub(super) approvals: Approvals,
}

#[derive(Clone)]
struct FolderLevel {
    folder: Arc<Path>,
    /// If not, only its `CLAUDE.local.md` loads.
    loads_checked_in: bool,
}

impl Loader {
    pub fn start(project: Project, how: &Launch) -> Loader {
        let cwd: Arc<Path> = how
            .cwd
            .as_ref()
            .map_or(project.root.clone(), |cwd| project.tree.real(cwd).into());
        let mut loader = Loader {
            settings: Settings::read(&project, &cwd),
            levels: levels(&project, &cwd),
            replaced_home: replaced_home(&project, &cwd),
            approvals: how.approvals,
            plugin_folders: how.plugin_folders.clone(),
            added_folders: how
                .added_folders
                .iter()
                .map(|folder| project.tree.real(folder))
                .collect(),
            context_window: how.context_window.or(project.config.context_window),
            launch: Vec::new(),
            agents: Agents::default(),
            project,
            cwd,
        };
        (loader.launch, loader.agents) = loader.at_launch();
        loader
    }

    /// The same session, with what the user has approved. Diagnostics go without, so as to be those of `check`.
    pub fn as_approved(&self) -> Loader {
        Loader::start(
            self.project.clone(),
            &Launch::by_user(&self.project, &self.cwd),
        )
    }

    /// Where an import in the file at `holder`, a real path, leads. `None` if nothing is there.
    pub fn resolve(&self, holder: &Path, import: &str) -> Option<(PathBuf, Node)> {
        let path = self
            .project
            .environment
            .locate(paths::parent(holder), import)?;
        let node = self.project.tree.node(&path)?;
        Some((path, node))
    }

    fn at_launch(&self) -> (Vec<Visit>, Agents) {
        let mut traversal = Traversal::new(self);
        let mut managed_end = 0;
        for (folder, scope) in self.personal_folders() {
            traversal.file(
                &folder.join(CLAUDE_MD),
                &self.chain(scope, EntryPoint::ClaudeMd, None),
            );
            traversal.rules(&rules_folder(folder, scope), &self.personal_rules(scope));
            if scope == Scope::Managed {
                managed_end = traversal.visits.len();
            }
        }
        let mut ends = Vec::new();
        for FolderLevel {
            folder,
            loads_checked_in,
        } in &self.levels
        {
            if *loads_checked_in {
                self.launch_folder(&mut traversal, folder, self.dot_claude(folder));
            }
            self.local_file(&mut traversal, folder, None);
            if *loads_checked_in {
                ends.push((folder, traversal.visits.len()));
            }
        }
        let added_folders_start = traversal.visits.len();
        if self
            .project
            .environment
            .personal
            .as_ref()
            .is_some_and(|personal| personal.loads_added_folders)
        {
            for folder in self.added_folders.iter().map(|it| Arc::from(it.as_path())) {
                self.launch_folder(&mut traversal, &folder, Some(folder.join(DOT_CLAUDE)));
                self.local_file(&mut traversal, &folder, None);
            }
        }
        let mut visits = traversal.visits;
        let agents = Agents::join_launch(self, &mut visits, added_folders_start, &ends);
        if self.settings.instruction_files == InstructionFiles::ManagedOnly {
            visits[managed_end..]
                .iter_mut()
                .for_each(|visit| visit.outcome = Err(Skip::TurnedOff));
        }
        for visit in visits
            .iter_mut()
            .filter(|visit| visit.is_scoped() && visit.via.is_none())
        {
            // It waits for a read, and there no approval counts.
            if visit.is_of_project()
                && visit.path != visit.real
                && !paths::contains(&self.cwd, &visit.real)
            {
                visit.base = None;
                visit.outcome = Err(Skip::External);
            }
        }
        visits.retain(|visit| !visit.is_scoped());
        visits.extend(self.memory());
        (visits, agents)
    }

    /// A folder's `.claude`, if Claude Code looks into it on its way up or down.
    pub(super) fn dot_claude(&self, folder: &Path) -> Option<PathBuf> {
        if self.replaced_home.as_deref() == Some(folder) {
            return None;
        }
        Some(folder.join(DOT_CLAUDE))
    }

    fn launch_folder(
        &self,
        traversal: &mut Traversal<'_>,
        folder: &Arc<Path>,
        dot_claude: Option<PathBuf>,
    ) {
        self.claude_files(traversal, folder, dot_claude.as_deref(), None);
        let chain = Chain {
            base: Some(folder.clone()),
            ..self.chain(Scope::Project, EntryPoint::Rule, None)
        };
        if let Some(dot_claude) = dot_claude {
            traversal.rules(&dot_claude.join(RULES), &chain);
        }
    }

    fn claude_files(
        &self,
        traversal: &mut Traversal<'_>,
        folder: &Path,
        dot_claude: Option<&Path>,
        nested: Option<&Arc<Path>>,
    ) {
        let chain = self.chain(Scope::Project, EntryPoint::ClaudeMd, nested);
        traversal.file(&folder.join(CLAUDE_MD), &chain);
        if let Some(dot_claude) = dot_claude {
            traversal.file(&dot_claude.join(CLAUDE_MD), &chain);
        }
    }

    fn local_file(&self, traversal: &mut Traversal<'_>, folder: &Path, nested: Option<&Arc<Path>>) {
        traversal.file(
            &folder.join(LOCAL_MD),
            &self.chain(Scope::Local, EntryPoint::ClaudeMd, nested),
        );
    }

    fn memory(&self) -> Vec<Visit> {
        let mut traversal = Traversal::new(self);
        let chain = self.chain(Scope::Memory, EntryPoint::Memory, None);
        match &self.settings.memory_folder {
            Some(folder) if self.settings.has_memory => traversal.memory(folder, &chain),
            Some(folder) => traversal.skip(&folder.join(MEMORY_MD), &chain, Skip::TurnedOff),
            None => {}
        }
        traversal.visits
    }

    /// The folders whose `rules` count at launch, or when Claude reads a file in `folder`.
    pub fn claude_folders(&self, folder: &Path) -> Vec<PathBuf> {
        let personal = self
            .personal_folders()
            .map(|(it, scope)| paths::parent(&rules_folder(it, scope)).to_path_buf());
        let levels = self
            .levels
            .iter()
            .filter(|level| level.loads_checked_in)
            .map(|level| level.folder.clone());
        let of_project = levels
            .chain(self.folders_down_to(folder))
            .filter_map(|it| self.dot_claude(&it));
        personal.chain(of_project).collect()
    }

    /// Every visit that reading a file in `folder` can bring, in order, whichever patterns match.
    pub fn on_read_in(&self, folder: &Path) -> Vec<Visit> {
        let mut traversal = Traversal::new(self);
        for (folder, scope) in self.personal_folders() {
            Self::scoped_rules(
                &mut traversal,
                &rules_folder(folder, scope),
                &self.personal_rules(scope),
            );
        }
        let nested = self.folders_down_to(folder);
        nested
            .iter()
            .for_each(|folder| self.nested_folder(&mut traversal, folder));
        for FolderLevel { folder, .. } in self.levels.iter().filter(|level| level.loads_checked_in)
        {
            let chain = self.chain(Scope::Project, EntryPoint::Rule, None);
            let chain = Chain {
                base: Some(folder.clone()),
                outside: Some(Skip::External),
                ..chain
            };
            if let Some(dot_claude) = self.dot_claude(folder) {
                Self::scoped_rules(&mut traversal, &dot_claude.join(RULES), &chain);
            }
        }
        let mut visits = traversal.visits;
        self.agents.join_read(self, &mut visits, &nested);
        visits
    }

    /// What one folder below the working directory adds to those above it.
    pub fn added_by(&self, folder: &Path) -> Vec<Visit> {
        let mut traversal = Traversal::new(self);
        let nested = self.folders_down_to(folder);
        nested
            .iter()
            .for_each(|folder| self.nested_folder(&mut traversal, folder));
        let mut visits = traversal.visits;
        self.agents.join_read(self, &mut visits, &nested);
        visits.retain(|visit| visit.folder.as_deref() == Some(folder));
        visits
    }

    /// The visits of one read, without those that bring nothing new. A scoped file among them may still not match.
    pub fn on_read(&self, file: &Path) -> Vec<Visit> {
        if !self.is_in_working_folders(file) {
            return Vec::new();
        }
        // Here a file goes by its name alone, so a link to one that has loaded loads again [symlinks-on-read].
        let launched = self
            .launch
            .iter()
            .filter(|visit| visit.loads())
            .map(|visit| visit.reported_path().clone());
        let before: FxHashSet<Arc<Path>> = launched.chain([file.into()]).collect();
        let mut loaded = FxHashSet::default();
        let mut visits = self.on_read_in(paths::parent(file));
        visits.retain(|visit| !before.contains(visit.reported_path()));
        visits.retain(|visit| match visit.loads() && visit.applies_to(file) {
            // What a rule brings on the same read, an `AGENTS.md` brings again [agents-md-twice].
            true => {
                loaded.insert(visit.reported_path().clone()) || visit.entry == EntryPoint::AgentsMd
            }
            false => !loaded.contains(visit.reported_path()),
        });
        visits
    }

    /// Whether a rule that was not even opened has `paths`.
    pub fn is_scoped_rule(&self, visit: &Visit) -> bool {
        let source = self.project.tree.source(&visit.real);
        source.is_some_and(|it| it.prescan().has_scope)
    }

    /// Whether reading this file can load anything [add-dir-sibling, sibling-not-added].
    pub fn is_in_working_folders(&self, file: &Path) -> bool {
        let folders = || {
            self.added_folders
                .iter()
                .map(PathBuf::as_path)
                .chain([&*self.cwd])
        };
        let is_inside =
            |path: &Path| folders().any(|folder| paths::contains(folder, path) && path != folder);
        is_inside(file) && is_inside(&self.project.tree.real(file))
    }

    fn nested_folder(&self, traversal: &mut Traversal<'_>, folder: &Arc<Path>) {
        let dot_claude = self.dot_claude(folder);
        self.claude_files(traversal, folder, dot_claude.as_deref(), Some(folder));
        self.local_file(traversal, folder, Some(folder));
        let start = traversal.visits.len();
        let chain = Chain {
            base: Some(folder.clone()),
            ..self.chain(Scope::Project, EntryPoint::Rule, Some(folder))
        };
        if let Some(dot_claude) = dot_claude {
            traversal.rules(&dot_claude.join(RULES), &chain);
        }
        traversal.visits[start..].sort_by_key(Visit::is_scoped);
    }

    /// Files without `paths` loaded at launch, or not at all; here they only count as seen.
    fn scoped_rules(traversal: &mut Traversal<'_>, folder: &Path, chain: &Chain) {
        let start = traversal.visits.len();
        traversal.rules(folder, chain);
        let visits = traversal.visits.split_off(start);
        traversal
            .visits
            .extend(visits.into_iter().filter(Visit::is_scoped));
    }

    /// The folders below the working directory, down to `folder`. The top of `.claude/worktrees/NAME` is passed over.
    pub(super) fn folders_down_to(&self, folder: &Path) -> Vec<Arc<Path>> {
        let below = folder
            .ancestors()
            .take_while(|it| paths::contains(&self.cwd, it) && **it != *self.cwd);
        let worktrees = Path::new(DOT_CLAUDE).join(WORKTREES);
        let mut folders: Vec<Arc<Path>> = below
            .filter(|it| !paths::parent(it).ends_with(&worktrees))
            .map(Arc::from)
            .collect();
        folders.reverse();
        folders
    }

    fn personal_folders(&self) -> impl Iterator<Item = (&Path, Scope)> {
        let personal = self.project.environment.personal.iter();
        personal.flat_map(|it| {
            [
                (it.managed_folder.as_path(), Scope::Managed),
                (&it.config_folder, Scope::User),
            ]
        })
    }

    fn personal_rules(&self, scope: Scope) -> Chain {
        Chain {
            base: Some(self.cwd.clone()),
            ..self.chain(scope, EntryPoint::Rule, None)
        }
    }

    /// User files import freely; others need approval to leave the working directory, and on a read only an
    /// `AGENTS.md` gets it [agents-md-external-on-read].
    pub(super) fn chain(
        &self,
        scope: Scope,
        entry: EntryPoint,
        nested: Option<&Arc<Path>>,
    ) -> Chain {
        let outside = match nested {
            Some(_) if entry != EntryPoint::AgentsMd => Some(Skip::External),
            _ if scope == Scope::User || self.approvals.external_imports => None,
            _ => Some(Skip::NeedsApproval),
        };
        Chain {
            scope,
            entry,
            folder: nested.cloned(),
            outside,
            base: None,
        }
    }
}

fn rules_folder(folder: &Path, scope: Scope) -> PathBuf {
    if scope == Scope::User {
        folder.join(RULES)
    } else {
        folder.join(DOT_CLAUDE).join(RULES)
    }
}

/// In a worktree inside its main checkout, the main checkout's files do not count, but for `CLAUDE.local.md` [worktree].
fn levels(project: &Project, cwd: &Path) -> Vec<FolderLevel> {
    let worktree = git::root(&project.tree, cwd);
    let main = worktree.and_then(|root| {
        git::main_checkout(&project.tree, root).filter(|it| paths::contains(it, root))
    });
    let is_main = |folder: &Path| {
        main.as_ref().zip(worktree).is_some_and(|(main, own)| {
            paths::contains(main, folder) && !paths::contains(own, folder)
        })
    };
    let in_reach =
        |folder: &&Path| project.environment.personal.is_some() || project.contains(folder);
    let level = |folder: &Path| FolderLevel {
        folder: folder.into(),
        loads_checked_in: !is_main(folder),
    };
    let mut levels: Vec<FolderLevel> = cwd.ancestors().take_while(in_reach).map(level).collect();
    levels.reverse();
    levels
}

/// Where `CLAUDE_CONFIG_DIR` replaces `~/.claude`, that folder loads only if the home folder is itself the project
/// [config-dir-below-home].
fn replaced_home(project: &Project, cwd: &Path) -> Option<PathBuf> {
    let tree = &project.tree;
    let environment = &project.environment;
    let config_folder = &environment.personal.as_ref()?.config_folder;
    let home = tree.real(environment.home.as_ref()?);
    let is_replaced = tree.real(config_folder) != tree.real(&home.join(DOT_CLAUDE));
    if !is_replaced || home == cwd || git::root(tree, cwd) == Some(&home) {
        return None;
    }
    Some(home)
}
