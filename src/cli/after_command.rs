//! The part of `hook` that follows a shell command: the instructions that name what it moved or deleted.

use std::path::{Component, Path, PathBuf};

use super::invocation::Invocation;
use crate::ide::left_behind::{self, LeftBehind};
use crate::loader::model::Model;
use crate::syntax::shell::removals::Removals;
use crate::syntax::shell::unescaped;
use crate::syntax::wording::{self, code, printable};
use crate::workspace::paths;
use crate::workspace::project::Project;
use crate::workspace::taken::Taken;

const MOST_LINES_LISTED: usize = 10;

/// One line for each file and each path that it still names.
pub fn lines(invocation: &Invocation, project: Project, removals: &Removals) -> Vec<String> {
    let Some(taken) = Taken::by(removals, &starts(&invocation.cwd, removals), &project) else { return Vec::new() };
    // The home folder is too large to walk.
    let holds_home = project.environment.home.as_ref().is_some_and(|home| project.contains(&project.tree.real(home)));
    let model = if holds_home { Model::around(project, [], None) } else { Model::whole(project.indexed()) };
    left_behind::find(&model, &taken).iter().map(|it| line(model.project(), it)).collect()
}

/// Where the command may have begun. The event has the folder in which it ended, unless Claude Code has gone back.
fn starts(cwd: &Path, removals: &Removals) -> Vec<PathBuf> {
    let Some(last_folder) = &removals.last_folder else { return vec![cwd.to_path_buf()] };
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
    let leads_here = last_folder.is_relative() && paths::normalize(&start.join(&last_folder)) == cwd;
    if leads_here && start != cwd { vec![start, cwd.to_path_buf()] } else { vec![cwd.to_path_buf()] }
}

fn line(project: &Project, it: &LeftBehind) -> String {
    let (file, old) = (printable(&paths::slashed(&it.file)), code(project.show(&it.old)));
    let trail = it.new.as_ref().map_or("is gone".to_owned(), |new| format!("moved to {}", code(project.show(new))));
    let others = wording::list(it.lines[1..].iter().map(usize::to_string), MOST_LINES_LISTED);
    let also = match it.lines.len() {
        1 => String::new(),
        2 => format!(" See also line {others}."),
        _ => format!(" See also lines {others}."),
    };
    format!("{file}:{}: {old} {trail}.{also}\n", it.lines[0])
}
