//! What Claude gets, word for word and in order.

use std::path::Path;

use super::context::Context;
use crate::files::secrets;
use crate::model::{Loader, Scope, Visit};
use crate::project::Project;
use crate::syntax::credentials;

pub(super) const WITHHELD: &str =
    "(not shown: the file is a secret, or linked from outside the project)";

/// A repository must not get any file of the machine into a log by linking it as its `CLAUDE.md`.
pub(super) fn of_visit(loader: &Loader, visit: &Visit) -> String {
    let is_users = matches!(visit.scope, Scope::User | Scope::Managed);
    let is_linked_out = visit.path != visit.real
        && loader.project.contains(&visit.path)
        && !loader.project.contains(&visit.real);
    if secrets::is_secret(&visit.real) || (is_linked_out && !is_users) {
        return WITHHELD.to_owned();
    }
    credentials::masked(&visit.text()).into_owned()
}

/// The context must have been made with its text.
pub fn whole(project: &Project, context: &Context) -> String {
    let mut parts = Vec::new();
    let stages = [
        ("launch", &context.launch, &context.offered),
        ("on read", &context.on_read, &context.offered_on_read),
    ];
    for (when, files, offered) in stages {
        for file in files {
            let cut = if file.is_cut { "; it may be cut" } else { "" };
            let text = file.text.as_deref().unwrap_or("");
            parts.push(format!(
                "==> {} ({when}{cut}) <==\n{text}\n",
                project.show(Path::new(&file.path))
            ));
        }
        let lines: Vec<&str> = offered.iter().filter_map(|it| it.text.as_deref()).collect();
        if !lines.is_empty() {
            parts.push(format!(
                "==> The listing, without what is built in ({when}) <==\n{}\n",
                lines.join("\n")
            ));
        }
    }
    parts.join("\n")
}
