//! The part of `hook` that follows a shell command: what it wrote to, and the instructions that name what it
//! moved or deleted.

use std::path::{Component, Path, PathBuf};

use crate::cli::invocation::Invocation;
use crate::files::paths;
use crate::model::Model;
use crate::project::Project;
use crate::project::removed;
use crate::project::removed::RemovedPaths;
use crate::report::left_behind::{self, LeftBehind};
use crate::syntax::shell::effects::ShellEffects;
use crate::syntax::shell::unescaped;
use crate::text::wording::{self, code, printable};

const MOST_LINES_LISTED: usize = 10;
const MOST_WRITTEN_FILES: usize = 100;

/// Each is in its real folder.
pub fn written_files(
    invocation: &Invocation,
    project: &Project,
    effects: &ShellEffects,
) -> Vec<PathBuf> {
    let tree = &project.tree;
    let mut files = Vec::new();
    for start in starts(&invocation.cwd, effects) {
        for glob in &effects.written {
            files.extend(project.environment.locate(&start, &unescaped(glob)));
            files.extend(removed::expand_wildcards(project, &start, glob, |it| {
                tree.list(it).to_vec()
            }));
        }
    }
    let existing = files
        .iter()
        .filter(|it| tree.file(it).is_some())
        .map(|it| tree.in_real_folder(it));
    let is_ours = |it: &PathBuf| project.contains(it) || project.environment.is_personal(tree, it);
    existing.filter(is_ours).take(MOST_WRITTEN_FILES).collect()
}

/// One line for each file and each path that it still names.
pub fn lines(invocation: &Invocation, project: Project, effects: &ShellEffects) -> Vec<String> {
    if effects.steps.is_empty() {
        return Vec::new();
    }
    let Some(taken) = RemovedPaths::by(effects, &starts(&invocation.cwd, effects), &project) else {
        return Vec::new();
    };
    // The home folder is too large to walk.
    let holds_home = project
        .environment
        .home
        .as_ref()
        .is_some_and(|home| project.contains(&project.tree.real(home)));
    let model = if holds_home {
        Model::around(project, [], None)
    } else {
        Model::whole(project.indexed())
    };
    left_behind::find(&model, &taken)
        .iter()
        .map(|it| line(model.project(), it))
        .collect()
}

/// Where the command may have begun. The event has the folder in which it ended, unless Claude Code has gone back.
fn starts(cwd: &Path, effects: &ShellEffects) -> Vec<PathBuf> {
    let Some(last_folder) = &effects.last_folder else {
        return vec![cwd.to_path_buf()];
    };
    let last_folder = PathBuf::from(unescaped(last_folder));
    let mut start = cwd.to_path_buf();
    for component in last_folder.components().rev() {
        match component {
            Component::Normal(_) => drop(start.pop()),
            // The name of the folder that was left is lost.
            Component::ParentDir => start.push("?"),
            _ => {}
        }
    }
    let leads_here =
        last_folder.is_relative() && paths::normalize(&start.join(&last_folder)) == cwd;
    if leads_here && start != cwd {
        vec![start, cwd.to_path_buf()]
    } else {
        vec![cwd.to_path_buf()]
    }
}

fn line(project: &Project, it: &LeftBehind) -> String {
    let file = printable(&paths::slashed(&it.file));
    let old = code(project.show(&it.old));
    let fate = it.new.as_ref().map_or("is gone".to_owned(), |new| {
        format!("moved to {}", code(project.show(new)))
    });
    let others = wording::list(
        it.lines[1..].iter().map(usize::to_string),
        MOST_LINES_LISTED,
    );
    let also = match it.lines.len() {
        1 => String::new(),
        2 => format!(" See also line {others}."),
        _ => format!(" See also lines {others}."),
    };
    format!("{file}:{}: {old} {fate}.{also}\n", it.lines[0])
}
