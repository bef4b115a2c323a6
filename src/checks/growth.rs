//! How much a change adds to the launch. Only a run that compares with a revision knows it.

use std::path::PathBuf;
use std::sync::Arc;

use crate::files::Moves;
use crate::model::effect::Effect;
use crate::model::{Delivery, Model};

/// In tokens, of the project's own files.
#[derive(Default)]
pub struct Growth {
    pub before: usize,
    pub after: usize,
    /// The files that add to it, each with how much. The one that adds most comes first.
    pub files: Vec<(PathBuf, usize)>,
}

impl Growth {
    /// Must come before the checks run on `model`.
    pub fn measure(earlier: &Model, model: &Model) {
        let project = model.project();
        let mut growth = Growth::default();
        for (path, file) in Effect::between(earlier, model, &Moves::default()).files {
            if !project.contains(&path) {
                continue;
            }
            let [before, after] =
                [&file.before, &file.after].map(|side| Delivery::launch_tokens(side));
            growth.before += before;
            growth.after += after;
            if after > before {
                growth.files.push((path, after - before));
            }
        }
        growth
            .files
            .sort_by_key(|(_, tokens)| std::cmp::Reverse(*tokens));
        model.memo(&project.root, || growth);
    }

    /// None at all, unless it was measured.
    pub fn of(model: &Model) -> Arc<Growth> {
        model.memo(&model.project().root, Growth::default)
    }
}
