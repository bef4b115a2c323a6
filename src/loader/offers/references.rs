//! The references that belong to skills, commands and subagents: where they are found, where they lead, how they are spelt.

use std::path::{Path, PathBuf};

use super::{Absence, Offer, OfferKind};
use crate::loader::document::Document;
use crate::loader::effect::When;
use crate::loader::kind::DocumentKind;
use crate::loader::placement::Placement;
use crate::release::{SKILL_FOLDER_PLACEHOLDER, SKILL_KEYS, SKILL_MD, SUBAGENT_KEYS, TOOL_KEYS};
use crate::syntax::fields::Field;
use crate::syntax::references::{Form, Reference};
use crate::syntax::{Edit, Span, grants, is_space, prompt};
use crate::workspace::paths;
use crate::workspace::tree::Tree;

impl<'a> Document<'a> {
    /// Whether it is a skill, a command or a subagent, also where something imports it.
    pub fn is_offer(&self) -> bool {
        self.placement.as_ref().is_some_and(|placement| placement.kind().is_offer())
    }

    pub fn is_skill(&self) -> bool {
        matches!(self.placement, Some(Placement::Skill(_)))
    }

    pub fn is_subagent(&self) -> bool {
        self.placement == Some(Placement::Subagent)
    }

    pub fn field(&self, key: &str) -> Option<&Field> {
        self.frontmatter()?.field(key)
    }

    /// Those of a subagent, or else of a skill or a command.
    pub fn documented_keys(&self) -> &'static [&'static str] {
        if self.is_subagent() { SUBAGENT_KEYS } else { SKILL_KEYS }
    }

    /// Where the text after the frontmatter starts.
    pub fn body_start(&self) -> usize {
        self.frontmatter().map_or(0, |frontmatter| frontmatter.body)
    }

    pub(in crate::loader) fn offer_references(&self, form: Form) -> Vec<Reference> {
        let (text, body) = (self.text(), self.body_start());
        let is_invoked = self.is_offer() && !self.is_subagent();
        match form {
            // In a file that is imported, the same words are imports.
            Form::Mention if is_invoked && !self.kind.has_imports() => prompt::mentions(text, body),
            Form::SkillPath if self.is_skill() => prompt::skill_paths(text, body),
            Form::Preload if self.is_subagent() => self.preloads(),
            Form::Agent if is_invoked => Vec::from_iter(self.agent()),
            Form::SubagentType if self.names_offers() => prompt::subagent_types(text, body),
            Form::Invocation if self.names_offers() => self.invocations(),
            _ => Vec::new(),
        }
    }

    fn preloads(&self) -> Vec<Reference> {
        let names = self.field("skills").into_iter().flat_map(|field| field.value.names(self.text()));
        names.map(|name| Reference::plain(Form::Preload, name.span, name.text)).collect()
    }

    fn agent(&self) -> Option<Reference> {
        let span = self.word_of("agent")?;
        Some(Reference::plain(Form::Agent, span.clone(), &self.text()[span]))
    }

    /// The value of `name` in a skill or a subagent. A command's does nothing.
    pub fn own_name(&self) -> Option<Span> {
        if self.is_skill() || self.is_subagent() { self.word_of("name") } else { None }
    }

    /// A key's string without its quotes, if it is written as it reads.
    fn word_of(&self, key: &str) -> Option<Span> {
        let value = &self.field(key)?.value;
        let word = value.as_text()?;
        let start = value.span.start + self.text()[value.span.clone()].find(word)?;
        Some(start..start + word.len())
    }

    /// Whether a `/name` or a `subagent_type` in its text is a name.
    pub fn names_offers(&self) -> bool {
        self.kind.is_markdown() && self.kind != DocumentKind::ImportedCode
    }

    fn invocations(&self) -> Vec<Reference> {
        let text = self.text();
        let mut found = Vec::new();
        for field in ["description", "when_to_use"].into_iter().filter_map(|key| self.field(key)) {
            found.extend(prompt::invocations(&text[..field.value.span.end], field.value.span.start));
        }
        found.extend(prompt::invocations(text, self.body_start()));
        found.retain(|it| !self.markdown().is_some_and(|markdown| prompt::is_path_in_code(text, markdown, it)));
        found.sort_by_key(|it| it.span.start);
        found.dedup();
        found
    }

    pub(in crate::loader) fn rules(&self, form: Form) -> Vec<Reference> {
        let text = self.text();
        if let Some(root) = self.settings().and_then(|settings| settings.in_effect()) {
            return grants::in_settings(text, root, form);
        }
        if !self.is_offer() {
            return Vec::new();
        }
        let lists = TOOL_KEYS.into_iter().filter_map(|key| self.field(key));
        lists.flat_map(|list| list.value.names(text)).flat_map(|rule| grants::in_rule(text, rule.span, form)).collect()
    }

    /// Whether a name or a mention leads to `target` only because Claude Code starts in this project.
    /// The user's own files serve every project, and a sample speaks of another.
    pub fn leads_by_chance(&self, reference: &Reference, target: &Path) -> bool {
        if !reference.form.is_name_of_offer() && reference.form != Form::Mention {
            return false;
        }
        let is_own = |path: &Path| self.project.contains(path) && !self.model.is_foreign(path);
        !is_own(&self.real) && is_own(target)
    }

    /// Where Claude Code starts when it uses this file: the folder that holds its `.claude`, or the root.
    pub fn working_folders(&self) -> Vec<&'a Path> {
        let owner = self.offer().map(|offer| paths::parent(&offer.claude_folder));
        let root = &*self.model.loader.cwd;
        let subfolder = owner.filter(|owner| *owner != root && paths::contains(root, owner));
        subfolder.into_iter().chain([root]).collect()
    }

    /// What `${CLAUDE_SKILL_DIR}` stands for. If only the `SKILL.md` is a link, that is the folder of the link.
    pub fn skill_folder(&self) -> &Path {
        let folder = self.offer().map(|offer| paths::parent(&offer.path));
        folder.filter(|folder| self.project.tree.real(folder) != self.folder()).unwrap_or(self.folder())
    }

    /// The same, once the file is at `holder`.
    pub(in crate::loader) fn skill_folder_from<'p>(&'p self, holder: &'p Path) -> &'p Path {
        if self.skill_folder() == self.folder() { paths::parent(holder) } else { self.skill_folder() }
    }

    /// What a mention finds, from the first working folder that has it.
    pub(in crate::loader) fn resolve_mention(&self, mention: &Reference) -> Option<PathBuf> {
        self.project.environment.locate(self.folder_of_mention(mention)?, &mention.path)
    }

    pub fn folder_of_mention(&self, mention: &Reference) -> Option<&'a Path> {
        let locate = |folder| self.project.environment.locate(folder, &mention.path);
        self.working_folders()
            .into_iter()
            .find(|&folder| locate(folder).is_some_and(|it| self.project.tree.exists(&it)))
    }

    /// The skills and commands, or the subagents, that a name of this form can stand for.
    pub fn nameable(&self, form: Form) -> impl Iterator<Item = &'a Offer> + use<'a> {
        let wants_subagent = matches!(form, Form::Agent | Form::SubagentType | Form::SubagentRule);
        let own = self.path;
        let is_in_reach = move |offer: &Offer| match offer.outcome {
            Ok(_) => true,
            Err(Absence::InSubfolder) => paths::contains(paths::parent(&offer.claude_folder), own),
            Err(Absence::TurnedOff) => matches!(form, Form::Invocation | Form::SkillRule),
            Err(_) => false,
        };
        self.model
            .offers()
            .iter()
            .filter(move |it| (it.kind == OfferKind::Subagent) == wants_subagent && is_in_reach(it))
    }

    /// A name of its own beats an alias. Only `subagent_type` forgives a spelling [reference-spelling].
    pub fn named_offer(&self, reference: &Reference) -> Option<&'a Offer> {
        let (name, nameable) = (reference.path.as_str(), || self.nameable(reference.form));
        // Several subfolders may each have a skill of this name.
        let is_elsewhere =
            |it: &&Offer| matches!(&it.outcome, Ok(When::Nested(own)) if !paths::contains(own, self.path));
        if let Some(offer) = nameable().filter(|offer| offer.name == name).min_by_key(is_elsewhere) {
            return Some(offer);
        }
        if reference.form == Form::SubagentType {
            let letters = letters_of(name);
            return nameable().find(|offer| letters_of(&offer.name) == letters);
        }
        nameable().find(|offer| offer.alias() == Some(name))
    }

    /// A mention that finds nothing today is spelt from the skill's folder where it can be, which holds wherever Claude starts.
    pub(in crate::loader) fn respell_mention(&self, mention: &Reference, holder: &Path, target: &Path) -> Option<Edit> {
        let (text, from, folder) = (self.text(), self.working_folders()[0], self.skill_folder_from(holder));
        let is_bundled =
            self.is_skill() && paths::contains(folder, target) && !paths::slashed(folder).contains(is_space);
        let path = if is_bundled && self.resolve_mention(mention).is_none() {
            format!("{SKILL_FOLDER_PLACEHOLDER}/{}", paths::relative(folder, target))
        } else {
            let start = if mention.path.starts_with("./") && paths::contains(from, target) { "./" } else { "" };
            format!("{start}{}", paths::relative(from, target))
        };
        if path.is_empty() || path.contains(['"', '#', '\n', '\r']) || mention.path.starts_with(['/', '~']) {
            return None;
        }
        let (before, after) =
            (&text[mention.whole.start + 1..mention.span.start], &text[mention.span.end..mention.whole.end]);
        let is_word = !path.contains(is_space) && path.ends_with(|c: char| c.is_ascii_alphanumeric());
        if is_word || before.starts_with('"') {
            return Some(Edit::replace(mention.span.clone(), path));
        }
        Some(Edit::replace(mention.whole.clone(), format!("@\"{before}{path}{after}\"")))
    }

    /// `None` if the path would not stay one word.
    pub(in crate::loader) fn spell_skill_path(&self, reference: &Reference, relative: String) -> Option<String> {
        let is_quoted = self.text()[..reference.whole.start].ends_with('"');
        let is_plain = relative.chars().all(|c| c.is_alphanumeric() || "./-_".contains(c) || (c == ' ' && is_quoted));
        if is_plain { Some(relative) } else { None }
    }
}

impl Offer {
    /// The file, the folder or the link whose place gives a skill or a command its name.
    pub fn named_place(&self, tree: &Tree) -> PathBuf {
        let is_named_by_folder = paths::name(&self.path).eq_ignore_ascii_case(SKILL_MD);
        tree.in_real_folder(if is_named_by_folder { paths::parent(&self.path) } else { &self.path })
    }
}

/// Whether it is read back as one name after a slash and in a list.
pub fn is_plain_name(name: &str) -> bool {
    let is_word = |part: &str| !part.is_empty() && part.chars().all(|c| c.is_alphanumeric() || "-_".contains(c));
    !name.starts_with('-') && name.split(':').all(is_word)
}

/// A name or a key in lower case, without the marks between its words.
pub fn letters_of(name: &str) -> String {
    name.chars().filter(|c| !"-_ ".contains(*c)).flat_map(char::to_lowercase).collect()
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use crate::fixture::Fixture;
    use crate::ide::navigation;
    use crate::refactor::moves::edits_for_moves;
    use crate::workspace::paths;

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
            ("DIR}/", "references", ".claude/skills/deploy/references/b.md"),
            ("`", "references", ".claude/skills/deploy/references/b.md"),
            ("type: ", "Reviewer", ".claude/agents/review.md"),
            (", ", "db:seed", ".claude/commands/db/seed.md"),
        ] {
            let fixture =
                Fixture::new(&PROJECT.replace(&format!("{before}{written}"), &format!("{before}$0{written}")));
            let found = fixture.at_cursor(navigation::definition).unwrap();
            assert_eq!(Vec::from_iter(found.iter().map(|it| fixture.show(&it.path))), [file]);
            let back = fixture.at_cursor(navigation::references).unwrap();
            let (path, offset) = &fixture.cursor;
            assert!(back.iter().any(|it| it.path == *path && (it.start..it.end).contains(offset)), "{written}");
        }
    }

    #[test]
    fn each_form_follows_a_move() {
        let fixture = Fixture::new(PROJECT);
        let root = &fixture.model.project().root;
        let moved = |from: &str, to: &str| {
            fixture.applied(&edits_for_moves(&fixture.model, &[(paths::join(root, from), paths::join(root, to))]))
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
        .assert_eq(&moved(".claude/skills/deploy/references", ".claude/skills/deploy/notes"));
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
