//! The revisions that a change is measured by: the commit at which HEAD parted from a name, and the commit to come.

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use gix::ObjectId;

use super::History;
use crate::files::Tree;
use crate::git::objects::{Gap, Objects, Unknown, guarded};
use crate::git::upcoming::UpcomingCommit;
use crate::git::{entries, repository};
use crate::text::wording::code;

/// Why there is nothing to compare with. Its text says what to do about it.
#[derive(Debug)]
pub enum RevisionError {
    Unreadable(Gap),
    NoCommits,
    Unmerged,
    NotFound {
        name: String,
        is_shallow: bool,
        is_on_origin: bool,
    },
    NotACommit(String),
    NoMergeBase {
        name: String,
        is_shallow: bool,
    },
}

impl History {
    /// The history up to the merge base of `name` and HEAD, which is its `head`. Nothing is uncommitted in it.
    pub fn up_to_merge_base(
        tree: &Tree,
        root: &Path,
        name: &str,
    ) -> Result<Arc<History>, RevisionError> {
        let objects = History::open_objects(tree, root).map_err(RevisionError::Unreadable)?;
        let head = objects
            .head()
            .map_err(|_| unreadable(&objects))?
            .ok_or(RevisionError::NoCommits)?;
        let found = guarded(|| Some(merge_base(repository::open(root)?, name, head.id)));
        let id = found.ok_or(DAMAGED)??;
        let base = objects.commit(id).map_err(|_| unreadable(&objects))?;
        Ok(History::as_of(base, Arc::new(objects)))
    }

    /// The history whose `head` is the commit that an index would become. Without a file, it is the repository's own.
    pub fn up_to_staged(
        tree: &Tree,
        root: &Path,
        index_file: Option<&Path>,
    ) -> Result<Arc<History>, RevisionError> {
        let mut objects = History::open_objects(tree, root).map_err(RevisionError::Unreadable)?;
        let head = objects.head().map_err(|_| unreadable(&objects))?;
        let repository = repository::open(root).ok_or(DAMAGED)?;
        let file = index_file.map_or_else(|| repository.index_path(), Path::to_path_buf);
        let index =
            guarded(|| entries::whole(&file, repository.object_hash()).ok()).ok_or(DAMAGED)?;
        let parents = head.map_or_else(Vec::new, |head| next_parents(&repository, head.id));
        let upcoming =
            Arc::new(UpcomingCommit::of(&index, parents).ok_or(RevisionError::Unmerged)?);
        objects.upcoming = Some(upcoming.clone());
        Ok(History::as_of(upcoming.commit.clone(), Arc::new(objects)))
    }

    pub fn up_to_commit(tree: &Tree, root: &Path, id: ObjectId) -> Option<Arc<History>> {
        let objects = History::open_objects(tree, root).ok()?;
        Some(History::as_of(objects.commit(id).ok()?, Arc::new(objects)))
    }

    /// The history up to each parent of its `head`.
    pub fn up_to_parents(&self) -> Result<Vec<Arc<History>>, RevisionError> {
        let up_to = |id: &ObjectId| {
            Ok(History::as_of(
                self.objects.commit(*id)?,
                self.objects.clone(),
            ))
        };
        let histories: Result<_, Unknown> = self.head.parents.iter().map(up_to).collect();
        histories.map_err(|_| unreadable(&self.objects))
    }
}

const DAMAGED: RevisionError = RevisionError::Unreadable(Gap::Damaged);

fn unreadable(objects: &Objects) -> RevisionError {
    objects
        .gaps()
        .first()
        .map_or(DAMAGED, |gap| RevisionError::Unreadable(*gap))
}

/// Those of the commit to come: HEAD, and during a merge what is being merged.
fn next_parents(repository: &gix::Repository, head: ObjectId) -> Vec<ObjectId> {
    let merged =
        std::fs::read_to_string(repository.git_dir().join("MERGE_HEAD")).unwrap_or_default();
    let merged = merged
        .lines()
        .filter_map(|line| ObjectId::from_hex(line.as_bytes()).ok());
    std::iter::once(head).chain(merged).collect()
}

fn merge_base(
    mut repository: gix::Repository,
    name: &str,
    head: ObjectId,
) -> Result<ObjectId, RevisionError> {
    repository.objects.ignore_replacements = true;
    let is_shallow = repository
        .shallow_commits()
        .is_ok_and(|commits| commits.is_some());
    let Some(object) = repository
        .rev_parse_single(name)
        .ok()
        .and_then(|id| id.object().ok())
    else {
        let is_on_origin = is_plain(name)
            && repository
                .rev_parse_single(format!("origin/{name}").as_str())
                .is_ok();
        return Err(RevisionError::NotFound {
            name: name.to_owned(),
            is_shallow,
            is_on_origin,
        });
    };
    let commit = object
        .peel_to_commit()
        .map_err(|_| RevisionError::NotACommit(name.to_owned()))?;
    let parents = next_parents(&repository, head);
    match repository
        .merge_bases_many(commit.id, &parents)
        .map(|bases| bases.first().copied())
    {
        Ok(Some(base)) => Ok(base.detach()),
        Err(_) if !is_shallow => Err(DAMAGED),
        Ok(None) | Err(_) => Err(RevisionError::NoMergeBase {
            name: name.to_owned(),
            is_shallow,
        }),
    }
}

impl fmt::Display for RevisionError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const UNSHALLOW: &str = "This clone is shallow: run `git fetch --unshallow`, or check out with `fetch-depth: 0`.";
        let text = match self {
            RevisionError::Unreadable(gap) => {
                format!("cannot read the earlier revision. {}", gap.advice())
            }
            RevisionError::Unmerged => {
                "nothing can be committed yet: `git status` names the files that still have conflicts".to_owned()
            }
            RevisionError::NoCommits => {
                "there is nothing to compare with: this branch has no commit yet".to_owned()
            }
            RevisionError::NotFound {
                name,
                is_on_origin: true,
                ..
            } => {
                let remote = code(format!("origin/{name}"));
                let command = code(format!("git fetch origin {name}:{name}"));
                format!(
                    "there is no revision {}. Write {remote}, or run {command}.",
                    code(name)
                )
            }
            RevisionError::NotFound {
                name,
                is_shallow: false,
                ..
            } => {
                format!(
                    "there is no revision {}. Mend the name, or run {}.",
                    code(name),
                    code(fetch_command(name, ""))
                )
            }
            RevisionError::NotFound {
                name,
                is_shallow: true,
                ..
            } => format!(
                "there is no revision {} in this shallow clone. Run {}, or check out with `fetch-depth: 0`.",
                code(name),
                code(fetch_command(name, " --unshallow"))
            ),
            RevisionError::NotACommit(name) => format!("{} is not a commit", code(name)),
            RevisionError::NoMergeBase {
                name,
                is_shallow: true,
            } => {
                format!(
                    "cannot find where HEAD parted from {}. {UNSHALLOW}",
                    code(name)
                )
            }
            RevisionError::NoMergeBase {
                name,
                is_shallow: false,
            } => {
                format!("{} and HEAD have no commit in common", code(name))
            }
        };
        f.write_str(&text)
    }
}

impl std::error::Error for RevisionError {}

/// It names where the branch goes, since a clone of one branch would otherwise keep no name for another.
fn fetch_command(name: &str, options: &str) -> String {
    if !is_plain(name) {
        return format!("git fetch{options}");
    }
    if name.len() >= 7 && name.bytes().all(|byte| byte.is_ascii_hexdigit()) {
        return format!("git fetch{options} origin {name}");
    }
    match name.strip_prefix("origin/") {
        Some(branch) => format!("git fetch{options} origin {branch}:refs/remotes/{name}"),
        None => format!("git fetch{options} origin {name}:{name}"),
    }
}

/// Whether it is a bare name, which means the same to git's `fetch` and to a shell.
fn is_plain(name: &str) -> bool {
    let is_part = |part: &str| part.starts_with(char::is_alphanumeric) && !part.contains("..");
    name.split('/').all(is_part)
        && name
            .chars()
            .all(|c| c.is_alphanumeric() || "/-_.".contains(c))
}
