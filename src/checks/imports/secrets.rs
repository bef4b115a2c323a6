//! Which imports load a file that is meant to stay private.

use std::path::Path;

use crate::files::{paths, secrets};
use crate::model::{Document, Skip, Target};
use crate::release;
use crate::syntax::{Reference, credentials};

pub fn loads_secret(document: &Document<'_>, target: &Target) -> bool {
    let Some((path, node)) = &target.found else {
        let path = document
            .project
            .environment
            .locate(document.folder(), &target.import.path);
        return release::is_loaded_type(paths::name(Path::new(&target.import.path)))
            && path.is_some_and(|it| is_secret_of_others(document, &it));
    };
    if !secrets::is_secret(path)
        && !secrets::is_secret(&node.real)
        && !holds_credentials(document, &node.real)
    {
        return false;
    }
    let outcome = document.model.import_outcome(&document.real, target);
    matches!(outcome, Some(Ok(_) | Err(Skip::NeedsApproval)))
}

/// The same of a mention in a skill or a command. It takes a file of any type, unless a rule denies it [mention-secret].
pub fn attaches_secret(document: &Document<'_>, mention: &Reference) -> bool {
    let Some(path) = document
        .find(mention)
        .or_else(|| document.expected(mention))
    else {
        return false;
    };
    let is_secret = match document.project.tree.file(&path) {
        Some(node) => {
            secrets::is_secret(&path)
                || secrets::is_secret(&node.real)
                || holds_credentials(document, &node.real)
        }
        None => is_secret_of_others(document, &path),
    };
    let loader = &document.model.loader;
    is_secret
        && !paths::below(&loader.cwd, &path)
            .is_some_and(|it| loader.settings.denied_paths("Read").matches(&it))
}

/// It is not here, and loads for whoever has one.
fn is_secret_of_others(document: &Document<'_>, path: &Path) -> bool {
    let project = document.project;
    let is_in_home = !project.contains(path)
        && project
            .environment
            .home
            .as_ref()
            .is_some_and(|it| paths::contains(it, path));
    secrets::is_secret(path)
        && !project.tree.exists(path)
        && (is_in_home || project.is_absent_on_purpose(path))
}

/// A token in Markdown is more often an illustration than a leak, and its file is meant to be imported.
pub fn holds_credentials(document: &Document<'_>, real: &Path) -> bool {
    // A report must tell nothing of what a file outside the project holds.
    if !document.model.may_show(real, &document.real) {
        return false;
    }
    let Some(source) = document.project.tree.source(real) else {
        return false;
    };
    if paths::name(real).ends_with(".md") {
        return credentials::has_private_key(&source.text);
    }
    credentials::has_any(&source.text)
}
