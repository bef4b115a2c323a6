//! Whether one instruction file reaches Claude for one file, and why. Its JSON is part of the interface.

use std::path::Path;

use serde::Serialize;

use super::context::{self, Loaded, NotLoaded};
use super::reasons::Reason;
use crate::files::paths;
use crate::intent::misplaced;
use crate::model::{Loader, Model, When};
use crate::project::Project;
use crate::text::wording::code;

#[derive(Serialize)]
pub struct Why {
    pub loads: bool,
    pub reason: &'static str,
    pub message: String,
}

/// `subject` exists, and is real but for a last part that is a link.
pub fn why(loader: &Loader, file: Option<&Path>, subject: &Path) -> Why {
    let project = &loader.project;
    let real = project.tree.real(subject);
    let is_subject = |path: &str| project.tree.real(Path::new(path)) == real;
    let context = context::context(loader, file);
    if let Some(loaded) = context
        .launch
        .iter()
        .chain(&context.on_read)
        .find(|it| it.real == real)
    {
        return Why {
            loads: true,
            reason: loaded.reason,
            message: how(project, loaded),
        };
    }
    if let Some(offered) = context
        .offered
        .iter()
        .chain(&context.offered_on_read)
        .find(|it| is_subject(&it.path))
    {
        let part = if offered.description.is_some() {
            "its description"
        } else {
            "only its name"
        };
        return Why {
            loads: true,
            reason: "offered",
            message: format!("Claude is told {part}, and gets its text on use."),
        };
    }
    let mut passed_over = context.not_loaded.into_iter().chain(context.not_offered);
    let (reason, message) = match passed_over.find(|it| is_subject(&it.path)) {
        Some(NotLoaded {
            reason, message, ..
        }) => (reason, message),
        None => out_of_the_way(loader, subject, &real),
    };
    Why {
        loads: false,
        reason,
        message,
    }
}

fn how(project: &Project, loaded: &Loaded) -> String {
    match (&loaded.pattern, &loaded.imported_by) {
        (Some(pattern), _) => format!(
            "It loads when Claude reads this file, which {} matches.",
            code(pattern)
        ),
        (_, Some(importer)) => format!(
            "It loads with {}, which imports it.",
            code(project.show(Path::new(importer)))
        ),
        _ if loaded.reason == "nested" => {
            "It loads when Claude reads this file, which is in its folder.".to_owned()
        }
        _ => "It loads at launch, whatever Claude reads.".to_owned(),
    }
}

/// Of a file that Claude Code does not even come to on this read.
fn out_of_the_way(loader: &Loader, subject: &Path, real: &Path) -> (&'static str, String) {
    let project = &loader.project;
    let model = Model::whole_with(project.clone().indexed(), &[subject]);
    let offer = model.offer_of(real);
    let when = model
        .loading(real)
        .map(When::of)
        .or_else(|| offer?.outcome.clone().ok());
    let skip = model
        .visits_of(real)
        .find_map(|visit| visit.outcome.as_ref().err());
    let reason = match (when, skip, offer) {
        (Some(When::Nested(folder) | When::Pattern { base: folder, .. }), ..)
            if *folder != *project.root =>
        {
            let folder = code(project.show(&folder) + "/");
            return (
                "other-folder",
                format!(
                    "It serves only files in {folder}, below the folder that Claude Code starts in."
                ),
            );
        }
        (Some(When::Installed), ..) => {
            return (
                "not-installed",
                "Its plugin is not enabled here.".to_owned(),
            );
        }
        (Some(_), ..) => {
            return (
                "other-folder",
                "It counts only when Claude Code starts in the project's root.".to_owned(),
            );
        }
        (_, Some(skip), _) => Reason::of_skip(project, skip),
        (.., Some(offer)) => Reason::of_offer(project, offer),
        _ => {
            return match misplaced::find(&model, subject) {
                Some((mistake, _)) => ("misnamed", mistake.cause(paths::name(subject)) + "."),
                None => (
                    "not-imported",
                    "Claude Code does not look for this file, and nothing that loads imports it."
                        .to_owned(),
                ),
            };
        }
    };
    (reason.code, reason.sentence())
}
