//! Which imports load a file that is meant to stay private.

use std::path::Path;

use crate::loader::document::Document;
use crate::loader::targets::Target;
use crate::loader::visit::Skip;
use crate::release;
use crate::syntax::credentials;
use crate::workspace::{paths, secrets};

pub fn loads_secret(document: &Document<'_>, target: &Target) -> bool {
    let Some((path, node)) = &target.found else {
        // It loads for whoever has one.
        let is_in_home = target.import.path.starts_with("~/");
        let path = Path::new(&target.import.path);
        return is_in_home && secrets::is_secret(path) && release::is_loaded_type(paths::name(path));
    };
    if !secrets::is_secret(path) && !secrets::is_secret(&node.real) && !holds_credentials(document, &node.real) {
        return false;
    }
    let outcome = document.model.import_outcome(&document.real, target);
    matches!(outcome, Some(Ok(_) | Err(Skip::NeedsApproval)))
}

/// A token in Markdown is more often an illustration than a leak, and its file is meant to be imported.
pub fn holds_credentials(document: &Document<'_>, real: &Path) -> bool {
    // A report must tell nothing of what a file outside the project holds.
    if !document.model.may_show(real, &document.real) || !release::is_loaded_type(paths::name(real)) {
        return false;
    }
    let Some(source) = document.project.tree.source(real) else { return false };
    if paths::name(real).ends_with(".md") {
        return credentials::has_private_key(&source.text);
    }
    credentials::has_any(&source.text)
}
