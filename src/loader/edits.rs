//! How far an edit reaches. Most keystrokes change only prose, and need no new model of the whole project.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;

use super::model::Model;
use super::visit::Entry;
use crate::release::AGENTS_MD;
use crate::syntax::Source;
use crate::workspace::paths;

impl Model {
    /// The files whose diagnostics can change when the file at `real` gets this text. `None` means any file.
    pub fn reach_of_edit(&self, real: &Path, new: &Source) -> Option<Vec<PathBuf>> {
        if self.visits_of(real).next().is_none() {
            let is_other_markdown = paths::name(real).ends_with(".md") && self.role_by_place(real).is_none();
            return (is_other_markdown && self.project().files.disk.node(real).is_some()).then(Vec::new);
        }
        let visit = self.loading(real).filter(|it| matches!(it.entry, Entry::ClaudeMd | Entry::Rule))?;
        let old = visit.source().filter(|_| paths::name(real) != AGENTS_MD && self.role_by_place(real).is_none())?;
        let (before, after) = (old.markdown(), new.markdown());
        let is_same_shape = before.content.size.lines == after.content.size.lines
            && old.text[..before.body_start()] == new.text[..after.body_start()]
            && before.imports.iter().map(|it| &it.path).eq(after.imports.iter().map(|it| &it.path));
        is_same_shape.then_some(())?;
        let statements = |source: &Source| {
            source.markdown().statements.iter().map(|it| (it.key, it.line, it.choice)).collect::<FxHashSet<_>>()
        };
        let changed: FxHashSet<u64> = statements(old).symmetric_difference(&statements(new)).map(|it| it.0).collect();
        let others =
            self.visits.iter().filter(|it| *it.real != *real && !changed.is_empty()).filter_map(|it| it.source());
        let is_shared = others.flat_map(|source| &source.markdown().statements).any(|it| changed.contains(&it.key));
        // Importers state its size, and the first file answers for what no instruction says.
        let first = self.launch().iter().find(|it| it.loads() && it.is_of_project()).map(|it| it.real.clone());
        (!is_shared).then(|| {
            self.ways_to(real).into_keys().chain(first).chain([real.into()]).map(|it| it.to_path_buf()).collect()
        })
    }
}
