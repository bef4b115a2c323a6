//! Which imports are meant to load a file and find none. The diagnostic, the hover and `context` all ask here.

use std::path::{Path, PathBuf};

use super::confidence::{self, Confidence};
use super::guess::Guess;
use super::importer::{self, Importer};
use super::readings::PathReading;
use crate::files::NodeKind;
use crate::model::{Resolution, Target};
use crate::syntax::{Form, Reference};

pub struct Unresolved {
    /// Where there is no file.
    pub path: PathBuf,
    pub cause: Cause,
}

pub enum Cause {
    /// The file that is meant exists under another path.
    Misspelled(Guess),
    Missing(PathReading, Confidence),
    /// It is personal, installed or ignored by git, so another machine may well have it. This is no fault.
    AbsentHere,
}

/// `None` if the import finds a file or a link, or is not meant as an import.
pub fn find(importer: Importer<'_>, target: &Target) -> Option<Unresolved> {
    let import = &target.import;
    let environment = &importer.project.environment;
    let is_found = target
        .found
        .as_ref()
        .is_some_and(|(_, node)| node.kind != NodeKind::Folder);
    if is_found || import.is_quoted {
        return None;
    }
    if let Some(guess) = importer.meant_file(import) {
        let path = environment
            .locate(importer.folder(), &import.path)
            .unwrap_or_else(|| import.path.clone().into());
        return Some(Unresolved {
            path,
            cause: Cause::Misspelled(guess),
        });
    }
    let is_folder = target.found.is_some();
    if is_folder || importer::is_keyword(import) {
        return None;
    }
    let named = importer.named_file(import)?;
    if importer.is_alias(import, &named.path) || importer.names_itself(&named.path) {
        return None;
    }
    let confidence = confidence::confidence(importer, import, &named)?;
    let path = environment.locate(importer.folder(), &named.path)?;
    if may_exist_elsewhere(importer, &named, &path) {
        return Some(Unresolved {
            path,
            cause: Cause::AbsentHere,
        });
    }
    Some(Unresolved {
        path,
        cause: Cause::Missing(named, confidence),
    })
}

fn may_exist_elsewhere(importer: Importer<'_>, named: &PathReading, path: &Path) -> bool {
    let import = Reference::new(Form::Import, named.span.clone(), &named.path);
    match Resolution::of_absent(importer.project, importer.real, &import, path) {
        // It is meant for this project, and does not stay in it.
        Resolution::OnAnotherMachine if !importer.project.contains(path) => {
            named.path.starts_with("~/")
                || (named.path.starts_with('/') && !importer::is_from_project_root(&named.path))
        }
        resolution => resolution != Resolution::Missing,
    }
}
