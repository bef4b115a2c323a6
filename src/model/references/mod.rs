//! The references of a document: which count, where each leads, how it would spell another target, and what names a file.

pub mod dead_links;
pub mod resolve;
mod respell;
pub mod scripts;
#[cfg(test)]
mod table_tests;

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use rayon::prelude::*;

use super::{Document, DocumentKind, Model, PatternSearch, Resolution, Resolver, Target};
use crate::files::paths;
use crate::syntax::Base;
use crate::syntax::references::{References, Syntax};
use crate::syntax::{Form, Reference, Role};

/// Of the guides that one document or one skill's folder has, so many are followed.
const MOST_GUIDES: usize = 1000;

impl Document<'_> {
    /// Also those that mean nothing in this kind of file.
    pub fn reference_list(&self) -> &References {
        static NONE: LazyLock<References> = LazyLock::new(References::default);
        if let Some(file) = self.plugin_file() {
            return &file.references;
        }
        let syntax = match self.kind {
            _ if self.settings().is_some() => Syntax::Settings,
            DocumentKind::ImportedCode if !self.is_offer() => Syntax::Code,
            kind if kind.is_markdown() => Syntax::Markdown,
            _ => return &NONE,
        };
        self.source
            .as_ref()
            .map_or(&NONE, |source| source.references(syntax))
    }

    /// In the order of the text.
    pub fn all_references(&self) -> impl Iterator<Item = &Reference> {
        self.reference_list()
            .0
            .iter()
            .filter(|reference| self.counts(reference))
    }

    pub fn references(&self, role: Role) -> impl Iterator<Item = &Reference> {
        self.all_references()
            .filter(move |reference| reference.role == role)
    }

    /// Those that lead to a real path.
    pub fn references_to(&self, real: &Path) -> impl Iterator<Item = &Reference> {
        // Only the last part of a name is sure to be written, and most names are ruled out by it.
        let may_lead =
            move |it: &&Reference| !it.is_in_passing() || it.last_part() == paths::name(real);
        let leads = move |it: &&Reference| {
            self.find(it)
                .is_some_and(|path| self.project.tree.real(&path) == real)
        };
        self.all_references().filter(may_lead).filter(leads)
    }

    fn counts(&self, reference: &Reference) -> bool {
        let is_invoked = self.is_offer() && !self.is_subagent();
        match reference.form {
            Form::Import => self.target_of(reference).is_some(),
            _ if self.kind == DocumentKind::Guide => {
                reference.form == Form::Link || reference.role == Role::Labels
            }
            // In a file that is imported, the same words are imports.
            Form::Mention => is_invoked && !self.kind.has_imports(),
            Form::SkillPath => self.is_skill(),
            Form::Preload => self.is_subagent(),
            Form::Agent => is_invoked,
            Form::PluginPath => {
                self.is_offer()
                    && self
                        .model
                        .offers_of(&self.real)
                        .any(|it| it.plugin.is_some())
            }
            // No hook knows the skill's folder, and only the user's own may count on their home folder.
            Form::Script if reference.base == Base::Skill => false,
            Form::Script if reference.base == Base::File => {
                self.hooks().is_some() && !self.project.contains(self.path)
            }
            Form::Script if reference.base == Base::Plugin => self.plugin_folder().is_some(),
            // A plugin speaks of other people's projects.
            Form::Script | Form::Permission | Form::Command(_) | Form::Pattern
                if self.plugin().is_some() =>
            {
                false
            }
            Form::Script | Form::Permission => self.is_offer() || self.settings_owner().is_some(),
            Form::SkillRule | Form::SubagentRule => {
                self.is_offer()
                    || self
                        .settings()
                        .is_some_and(|settings| settings.in_effect().is_some())
            }
            _ => true,
        }
    }

    /// The import behind a reference. Of two readings of one `@`, only one has it.
    pub fn target_of(&self, reference: &Reference) -> Option<&Target> {
        let at = self
            .imports
            .binary_search_by_key(&reference.whole.start, |target| target.import.span.start)
            .ok()?;
        Some(&self.imports[at]).filter(|target| target.import.path_span() == reference.span)
    }

    pub fn resolver(&self) -> Resolver<'_> {
        Resolver::new(self)
    }

    pub fn find(&self, reference: &Reference) -> Option<PathBuf> {
        self.resolver().find(reference)
    }

    pub fn resolve(&self, reference: &Reference) -> Resolution {
        self.resolver().resolve(reference)
    }

    pub fn expected(&self, reference: &Reference) -> Option<PathBuf> {
        self.resolver().expected(reference)
    }

    /// The Markdown files that it sends Claude to, or that come with it as a skill.
    fn guides(&self) -> Vec<PathBuf> {
        let is_markdown = |path: &str| path.ends_with(".md");
        let named = self
            .all_references()
            .filter(|it| is_markdown(&it.path) && !it.is_plain_word());
        let mut guides: Vec<PathBuf> = named
            .take(MOST_GUIDES)
            .filter_map(|it| self.find(it))
            .collect();
        if self.is_skill() {
            guides.extend(
                PatternSearch::for_text(self.project, self.folder(), "*.md")
                    .iter()
                    .flat_map(|it| it.first(MOST_GUIDES)),
            );
        }
        guides
            .iter()
            .map(|guide| self.project.tree.real(guide))
            .filter(|guide| self.project.contains(guide))
            .collect()
    }
}

impl Model {
    /// Every file whose references matter: the documents, and their guides. [`Document::open_any`] opens them.
    pub fn reference_holders(&self) -> Vec<PathBuf> {
        let mut holders = self.document_paths();
        let guides = |path: &PathBuf| {
            Some(
                Document::open(self, path)
                    .filter(|_| !self.is_foreign(path))?
                    .guides(),
            )
        };
        holders.extend(
            holders
                .par_iter()
                .filter_map(guides)
                .flatten()
                .collect::<Vec<_>>(),
        );
        paths::sort_distinct(&mut holders);
        holders
    }
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use crate::files::paths;
    use crate::fixture::Fixture;
    use crate::ide::navigation;
    use crate::refactor::moves::edits_for_moves;

    const PROJECT: &str = r"
//- CLAUDE.md
Run `/deploy` or /db:seed, then GET /deploy.
//- .claude/skills/deploy/SKILL.md
---
description: Deploys.
agent: reviewer
---
Read @docs/a.md, `references/b.md` and [it](references/b.md), then ${CLAUDE_SKILL_DIR}/references/b.md.
Ask subagent_type: Reviewer.
//- .claude/skills/deploy/references/b.md
//- .claude/commands/db/seed.md
Seed.
//- .claude/agents/review.md
---
name: reviewer
description: Reviews.
skills: [deploy, db:seed]
---
//- docs/a.md
";

    #[test]
    fn each_form_leads_to_its_file() {
        for (before, written, file) in [
            ("`/", "deploy`", ".claude/skills/deploy/SKILL.md"),
            ("agent: ", "reviewer", ".claude/agents/review.md"),
            ("@", "docs", "docs/a.md"),
            (
                "DIR}/",
                "references",
                ".claude/skills/deploy/references/b.md",
            ),
            ("`", "references", ".claude/skills/deploy/references/b.md"),
            ("type: ", "Reviewer", ".claude/agents/review.md"),
            (", ", "db:seed", ".claude/commands/db/seed.md"),
        ] {
            let fixture = Fixture::new(&PROJECT.replace(
                &format!("{before}{written}"),
                &format!("{before}$0{written}"),
            ));
            let found = fixture.at_cursor(navigation::definition).unwrap();
            assert_eq!(
                Vec::from_iter(found.iter().map(|it| fixture.show(&it.path))),
                [file]
            );
            let back = fixture.at_cursor(navigation::references).unwrap();
            let (path, offset) = &fixture.cursor;
            assert!(
                back.iter()
                    .any(|it| it.path == *path && (it.start..it.end).contains(offset)),
                "{written}"
            );
        }
    }

    #[test]
    fn each_form_follows_a_move() {
        let fixture = Fixture::new(PROJECT);
        let root = &fixture.model.project().root;
        let moved = |from: &str, to: &str| {
            fixture.applied(&edits_for_moves(
                &fixture.model,
                &[(paths::join(root, from), paths::join(root, to))],
            ))
        };
        expect![[r#"
            //- .claude/agents/review.md
            ---
            name: reviewer
            description: Reviews.
            skills: [ship, db:seed]
            ---
            //- CLAUDE.md
            Run `/ship` or /db:seed, then GET /deploy.
        "#]]
        .assert_eq(&moved(".claude/skills/deploy", ".claude/skills/ship"));
        expect![[r#"
            //- .claude/skills/deploy/SKILL.md
            ---
            description: Deploys.
            agent: reviewer
            ---
            Read @docs/a.md, `notes/b.md` and [it](notes/b.md), then ${CLAUDE_SKILL_DIR}/notes/b.md.
            Ask subagent_type: Reviewer.
        "#]]
        .assert_eq(&moved(
            ".claude/skills/deploy/references",
            ".claude/skills/deploy/notes",
        ));
        expect![[r#"
            //- .claude/skills/deploy/SKILL.md
            ---
            description: Deploys.
            agent: reviewer
            ---
            Read @"my docs/a.md", `references/b.md` and [it](references/b.md), then ${CLAUDE_SKILL_DIR}/references/b.md.
            Ask subagent_type: Reviewer.
        "#]]
        .assert_eq(&moved("docs", "my docs"));
    }
}
