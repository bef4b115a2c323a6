//! Edits that change only prose, and so leave what loads as it is. The last whole model still serves after them.

use std::path::Path;

use rustc_hash::FxHashMap;

use super::budget::Budget;
use super::offers::description;
use super::{EntryPoint, Loader, Model, Offer, Visit};
use crate::files::paths;
use crate::project::Project;
use crate::release::MAX_SKILL_BYTES;
use crate::syntax::suppressions::MARKER;
use crate::syntax::{Import, Source};
use crate::text::Span;

impl Model {
    /// The launch and the scoped visits for `project`, taken from this model if only prose has changed since.
    pub(super) fn start_again(&self, project: &Project) -> Option<(Loader, Vec<Visit>)> {
        let before = &self.project().tree;
        let mut edited = FxHashMap::default();
        if project.root != self.project().root {
            return None;
        }
        for real in project.tree.differences(before)? {
            let old = before.source(real)?;
            let new = project.tree.source(real)?;
            if old.text != new.text
                && (self.loader.agents.compares_text() || !self.is_prose_edit(real, &old, &new))
            {
                return None;
            }
            let spans = |source| {
                self.followed(real, source)
                    .map(|import| import.span.clone())
            };
            let moved: FxHashMap<Span, Span> = spans(&old).zip(spans(&new)).collect();
            edited.insert(real.as_os_str(), (moved, new));
        }
        let mut loader = self.loader.clone();
        let mut scoped = self.scoped().to_vec();
        loader.project = project.clone();
        for visit in loader.launch.iter_mut().chain(&mut scoped) {
            if let Some((_, new)) = edited.get(visit.real.as_os_str())
                && visit.loads()
            {
                visit.outcome = Ok(new.clone());
            }
            if let Some((importer, span)) = &mut visit.via
                && let Some((moved, _)) = edited.get(importer.as_os_str())
            {
                *span = moved.get(span)?.clone();
            }
        }
        Some((loader, scoped))
    }

    /// Whether what is said of a budget can change with the size of one file in this whole model.
    ///
    /// A size changes with most keystrokes, and a verdict only where a load is over its budget or about to be.
    fn may_change_budget_verdict(&self, real: &Path, old: &Source, new: &Source) -> bool {
        let is_in_overrun = self
            .overruns()
            .iter()
            .flat_map(|it| &it.load.files)
            .any(|(file, _)| **file == *real);
        // A comment in one of its files can allow an overrun.
        if is_in_overrun && (old.text.contains(MARKER) || new.text.contains(MARKER)) {
            return true;
        }
        Budget::all(&self.project().config).any(|budget| {
            let [before, after] =
                [old, new].map(|source| budget.cost(source.markdown().content.size));
            if is_in_overrun {
                return before != after;
            }
            // Under two names, one file can count twice.
            after > before
                && !self.has_room_for(budget, (after - before) * self.visits_of(real).count())
        })
    }

    /// Whether this is a Markdown file on the disk that Claude Code never comes to.
    pub fn is_unrelated_markdown(&self, real: &Path) -> bool {
        self.visits_of(real).next().is_none()
            && paths::name(real).ends_with(".md")
            && self.placement(real).is_none()
            && self.project().tree.cache.node(real).is_some()
    }

    /// Whether the same would reach Claude at the same times, and within the same budgets, with this text of one file.
    pub fn is_same_after_edit(&self, real: &Path, old: &Source, new: &Source) -> bool {
        if self.visits_of(real).next().is_some() {
            let is_instructions = self
                .loading(real)
                .is_some_and(|it| matches!(it.entry, EntryPoint::ClaudeMd | EntryPoint::Rule));
            let is_plain = is_instructions && self.placement(real).is_none();
            return is_plain
                && self.is_prose_edit(real, old, new)
                && !self.may_change_budget_verdict(real, old, new);
        }
        let is_listed_alike =
            |offer: &Offer| offer.stand_in() == description::stand_in(offer.kind, new);
        self.offer_of(real).is_some_and(is_listed_alike)
            && has_same_frontmatter(old, new)
            && new.text.len() <= MAX_SKILL_BYTES
    }

    /// Whether two texts of one file load at the same times, and import the same files.
    fn is_prose_edit(&self, real: &Path, old: &Source, new: &Source) -> bool {
        let imported = |source| self.followed(real, source).map(|import| &import.path);
        paths::name(real).ends_with(".md")
            && old.prescan().is_empty == new.prescan().is_empty
            && has_same_frontmatter(old, new)
            && imported(old).eq(imported(new))
    }

    /// An import that leads nowhere, as it does while it is typed, changes nothing that loads.
    fn followed<'a>(
        &'a self,
        real: &'a Path,
        source: &'a Source,
    ) -> impl Iterator<Item = &'a Import> {
        source
            .imports()
            .iter()
            .filter(move |import| self.loader.resolve(real, &import.path).is_some())
    }
}

fn has_same_frontmatter(old: &Source, new: &Source) -> bool {
    old.text[..old.markdown().body_start()] == new.text[..new.markdown().body_start()]
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;
    use crate::fixture::Fixture;

    #[test]
    fn a_model_that_starts_again_is_the_fresh_one() {
        let rule = "---\npaths: src\n---\n";
        let tree = format!(
            "//- CLAUDE.md\n@a.md\n//- a.md\nA.\n//- b.md\nB.\n//- .claude/rules/r.md\n{rule}@../../b.md\n"
        );
        let whole = Fixture::new(&tree).model;
        for (name, text, is_reused) in [
            ("CLAUDE.md", "Read\nthis: @a.md\n", true),
            ("CLAUDE.md", "@gone.md @a.md\n", true),
            ("a.md", "More.\n", true),
            (
                ".claude/rules/r.md",
                &format!("{rule}See @../../b.md\n"),
                true,
            ),
            (".claude/rules/r.md", "@../../b.md\n", false),
            ("CLAUDE.md", "@b.md\n", false),
            ("a.md", "\n", false),
            ("CLAUDE.local.md", "New.\n", false),
        ] {
            let path = whole.project().root.join(name);
            let mut tree = whole.project().tree.clone();
            tree.lay_over(&path, Some(Arc::new(Source::new(text.to_owned()))));
            let project = whole.project().with_tree(tree);
            assert_eq!(whole.start_again(&project).is_some(), is_reused, "{text}");
            let visits = |whole| {
                format!(
                    "{:?}",
                    Model::around(project.clone(), [&*path], whole).visits
                )
            };
            assert_eq!(visits(Some(whole.clone())), visits(None));
        }
    }
}
