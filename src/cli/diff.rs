//! A fix as a unified diff.

use std::io::IsTerminal;
use std::path::Path;

use super::invocation::Invocation;
use crate::refactor::write::Outcome;
use crate::syntax::wording::printable;
use crate::workspace::{git, paths};

/// In the form that `git apply` takes. On a terminal, control characters in users' text are made visible.
pub fn unified(invocation: &Invocation, outcome: &Outcome) -> String {
    // Git reads a patch's paths from the top of the repository, wherever it is applied.
    let top = git::root(&invocation.tree, &invocation.cwd).unwrap_or(&invocation.cwd);
    let name = |path: &Path| printable(&paths::relative(top, path));
    let new = name(&outcome.path);
    let old = outcome.before.as_ref().map(|(path, _)| name(path));
    let mut diff = git_header(old.as_deref(), &new);

    let old_text = outcome.before.as_ref().map_or("", |(_, source)| &source.text);
    let old_label = old.map_or("/dev/null".to_owned(), |old| format!("a/{old}"));
    let changes = similar::TextDiff::from_lines(old_text, outcome.source.text.as_str());
    diff += &changes.unified_diff().header(&old_label, &format!("b/{new}")).to_string();
    if !std::io::stdout().is_terminal() {
        return diff;
    }
    diff.lines().map(|line| printable(&line.replace('\t', "    ")) + "\n").collect()
}

fn git_header(old: Option<&str>, new: &str) -> String {
    match old {
        Some(old) if old != new => format!("diff --git a/{old} b/{new}\nrename from {old}\nrename to {new}\n"),
        Some(_) => format!("diff --git a/{new} b/{new}\n"),
        None => format!("diff --git a/{new} b/{new}\nnew file mode 100644\n"),
    }
}
