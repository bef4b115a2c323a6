//! Which imports load a file that is meant to stay private.

use std::path::Path;

use crate::loader::document::Document;
use crate::loader::targets::Target;
use crate::loader::visit::Skip;
use crate::release;
use crate::workspace::{paths, secrets};

pub fn loads_secret(document: &Document<'_>, target: &Target) -> bool {
    let Some((path, node)) = &target.found else {
        // It loads for whoever has one.
        let is_in_home = target.import.path.starts_with("~/");
        let path = Path::new(&target.import.path);
        return is_in_home && secrets::is_secret(path) && release::is_loaded_type(paths::name(path));
    };
    if !secrets::is_secret(path) && !secrets::is_secret(&node.real) {
        return false;
    }
    let outcome = document.model.import_outcome(&document.real, target);
    matches!(outcome, Some(Ok(_) | Err(Skip::NeedsApproval)))
}
