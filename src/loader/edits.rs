//! How far an edit reaches. Most keystrokes change only prose, and need no new model of the whole project.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;

use super::Loader;
use super::model::Model;
use super::visit::{Entry, Visit};
use crate::release::AGENTS_MD;
use crate::syntax::Source;
use crate::workspace::paths;
use crate::workspace::project::Project;

impl Model {
    /// The launch and the scoped visits for `project`, taken from this model if only prose has changed since.
    pub(super) fn start_again(&self, project: &Project) -> Option<(Loader, Vec<Visit>)> {
        let before = &self.project().tree;
        let mut edited = Vec::new();
        for real in project.tree.differences(before).filter(|_| project.root == self.project().root)? {
            let (old, new) = (before.source(real)?, project.tree.source(real)?);
            let is_prose = paths::name(real).ends_with(".md") && !self.loader.agents.compares_text();
            (old.text == new.text || (is_prose && loads_the_same(&old, &new))).then_some(())?;
            edited.push((real.as_os_str(), old, new));
        }
        let (mut loader, mut scoped) = (self.loader.clone(), self.scoped().to_vec());
        loader.project = project.clone();
        for visit in loader.launch.iter_mut().chain(&mut scoped) {
            for (real, old, new) in &edited {
                if visit.real.as_os_str() == *real && visit.loads() {
                    visit.outcome = Ok(new.clone());
                }
                if let Some((_, span)) = visit.via.as_mut().filter(|(importer, _)| importer.as_os_str() == *real) {
                    // Imports are nearly in the order of the text; where they are not, the slow way is taken.
                    let at = old
                        .markdown()
                        .imports
                        .binary_search_by_key(&(span.start, span.end), |it| (it.span.start, it.span.end));
                    *span = new.markdown().imports[at.ok()?].span.clone();
                }
            }
        }
        Some((loader, scoped))
    }

    /// The files whose diagnostics can change when the file at `real` gets this text. `None` means any file.
    pub fn reach_of_edit(&self, real: &Path, new: &Source) -> Option<Vec<PathBuf>> {
        if self.visits_of(real).next().is_none() {
            let is_other_markdown = paths::name(real).ends_with(".md") && self.placement(real).is_none();
            return (is_other_markdown && self.project().tree.disk.node(real).is_some()).then(Vec::new);
        }
        let visit = self.loading(real).filter(|it| matches!(it.entry, Entry::ClaudeMd | Entry::Rule))?;
        let old = visit.source().filter(|_| paths::name(real) != AGENTS_MD && self.placement(real).is_none())?;
        (loads_the_same(old, new) && old.markdown().content.size.lines == new.markdown().content.size.lines)
            .then_some(())?;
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

/// Whether two texts of one file load at the same times, and import the same files.
fn loads_the_same(old: &Source, new: &Source) -> bool {
    let (before, after) = (old.markdown(), new.markdown());
    before.content.is_empty() == after.content.is_empty()
        && old.text[..before.body_start()] == new.text[..after.body_start()]
        && before.imports.iter().map(|it| &it.path).eq(after.imports.iter().map(|it| &it.path))
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;
    use crate::fixture::Fixture;

    #[test]
    fn a_model_that_starts_again_is_the_fresh_one() {
        let rule = "---\npaths: src\n---\n";
        let tree =
            format!("//- CLAUDE.md\n@a.md\n//- a.md\nA.\n//- b.md\nB.\n//- .claude/rules/r.md\n{rule}@../../b.md\n");
        let whole = Fixture::new(&tree).model;
        for (name, text, is_reused) in [
            ("CLAUDE.md", "Read\nthis: @a.md\n", true),
            ("a.md", "More.\n", true),
            (".claude/rules/r.md", &format!("{rule}See @../../b.md\n"), true),
            (".claude/rules/r.md", "@../../b.md\n", false),
            ("CLAUDE.md", "@b.md\n", false),
            ("a.md", "\n", false),
            ("CLAUDE.local.md", "New.\n", false),
        ] {
            let (path, mut tree) = (whole.project().root.join(name), whole.project().tree.clone());
            tree.lay_over(&path, Some(Arc::new(Source::new(text.to_owned()))));
            let project = whole.project().with_tree(tree);
            assert_eq!(whole.start_again(&project).is_some(), is_reused, "{text}");
            let visits = |whole| format!("{:?}", Model::around(project.clone(), [&*path], whole).visits);
            assert_eq!(visits(Some(whole.clone())), visits(None));
        }
    }
}
