//! A document as a skill, a command or a subagent, and those that it names.

use std::path::{Path, PathBuf};

use crate::files::{Tree, paths};
use crate::model::plugins;
use crate::model::{Absence, Document, Offer, OfferKind, Placement, When};
use crate::release::{MAX_SKILL_BYTES, SKILL_KEYS, SKILL_MD, SUBAGENT_KEYS};
use crate::syntax::frontmatter::fields::Field;
use crate::syntax::plugins::PluginPart;
use crate::syntax::{Base, Form, Reference, Role};
use crate::text::Span;

impl<'a> Document<'a> {
    /// Whether it is a skill, a command or a subagent, also where something imports it.
    pub fn is_offer(&self) -> bool {
        self.placement
            .as_ref()
            .is_some_and(|placement| placement.kind().is_offer())
    }

    /// Whether it is the project's own one, and its text is there to be judged. It may not be offered.
    pub fn is_own_offer(&self) -> bool {
        let has_text = self.source.is_some() && self.text().len() <= MAX_SKILL_BYTES;
        self.is_offer()
            && has_text
            && self.project.contains(&self.real)
            && !self.project.tree.holds_only_path(self.path)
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
        if self.is_subagent() {
            SUBAGENT_KEYS
        } else {
            SKILL_KEYS
        }
    }

    /// Where the text after the frontmatter starts.
    pub fn body_start(&self) -> usize {
        self.frontmatter().map_or(0, |frontmatter| frontmatter.body)
    }

    /// The value of `name` in a skill or a subagent. A command's does nothing.
    pub fn own_name(&self) -> Option<Span> {
        if self.is_skill() || self.is_subagent() {
            self.field("name")?.value.word(self.text())
        } else {
            None
        }
    }

    /// Whether a name or a mention leads to `target` only because Claude Code starts in this project.
    /// The user's own files and a plugin serve every project, and a sample speaks of another.
    pub fn leads_by_chance(&self, reference: &Reference, target: &Path) -> bool {
        if !reference.names_offer() && reference.base != Base::Working {
            return false;
        }
        if self.plugin().is_some() {
            return self.model.offers_of(target).all(|it| it.plugin.is_none());
        }
        let is_own = |path: &Path| self.project.contains(path) && !self.model.is_foreign(path);
        !is_own(&self.real) && is_own(target)
    }

    /// Where Claude Code starts when it uses this file: the folder that holds its `.claude`, or the root.
    /// A plugin works in other people's projects, so it has none.
    pub fn working_folders(&self) -> Vec<&'a Path> {
        if self.plugin().is_some() {
            return Vec::new();
        }
        let owner = self
            .offer()
            .map(|offer| paths::parent(&offer.claude_folder));
        let root = &*self.model.loader.cwd;
        let subfolder = owner.filter(|owner| *owner != root && paths::contains(root, owner));
        subfolder.into_iter().chain([root]).collect()
    }

    /// What `${CLAUDE_PLUGIN_ROOT}` stands for [frontmatter-hooks, plugin-hook-files].
    pub fn plugin_folder(&self) -> Option<&Path> {
        match self.placement.as_ref()? {
            Placement::Plugin(PluginPart::Hooks) => Some(&self.plugin()?.root),
            Placement::Plugin(_) => Some(plugins::folder_of(self.path)),
            _ => {
                let plugin = self
                    .model
                    .offers_of(&self.real)
                    .find_map(|it| it.plugin.as_ref());
                plugin
                    .map(|it| &*it.root)
                    .or(self.is_skill().then(|| self.skill_folder()))
            }
        }
    }

    /// What `${CLAUDE_SKILL_DIR}` stands for. If only the `SKILL.md` is a link, that is the folder of the link.
    pub fn skill_folder(&self) -> &Path {
        let folder = self.offer().map(|offer| paths::parent(&offer.path));
        folder
            .filter(|folder| self.project.tree.real(folder) != self.folder())
            .unwrap_or(self.folder())
    }

    /// The skills and commands, or the subagents, that such a name can stand for.
    pub fn nameable(&self, reference: &Reference) -> impl Iterator<Item = &'a Offer> + use<'a> {
        self.model.offers().iter().filter(self.can_name(reference))
    }

    pub fn can_name(&self, reference: &Reference) -> impl Fn(&&Offer) -> bool + use<'a> {
        let wants_subagent = reference.base == Base::Subagents;
        let own = self.path;
        let must_be_on = reference.role == Role::Invokes;
        let is_in_reach = move |offer: &Offer| match offer.outcome {
            Ok(_) => true,
            Err(Absence::InSubfolder) => paths::contains(paths::parent(&offer.claude_folder), own),
            Err(Absence::Denied) => true,
            Err(Absence::TurnedOff) => !must_be_on,
            Err(_) => false,
        };
        move |it| (it.kind == OfferKind::Subagent) == wants_subagent && is_in_reach(it)
    }

    /// A name of its own beats an alias. Only `subagent_type` forgives a spelling [reference-spelling].
    pub fn named_offer(&self, reference: &Reference) -> Option<&'a Offer> {
        let name = reference.path.as_str();
        let nameable = || {
            self.model
                .offers_like(name)
                .filter(self.can_name(reference))
        };
        // Several subfolders may each have a skill of this name.
        let is_elsewhere = |it: &&Offer| matches!(&it.outcome, Ok(When::Nested(own)) if !paths::contains(own, self.path));
        if let Some(offer) = nameable()
            .filter(|offer| offer.name == name)
            .min_by_key(is_elsewhere)
        {
            return Some(offer);
        }
        if reference.form == Form::SubagentType {
            let letters = letters_of(name);
            return nameable().find(|offer| letters_of(&offer.name) == letters);
        }
        // `skills` may leave out a plugin's prefix [plugin-short-names].
        let is_short = |offer: &&Offer| {
            let is_own = self
                .plugin()
                .is_some_and(|it| it.root == offer.claude_folder);
            let is_preloaded = reference.form == Form::Preload
                && offer.name.split_once(':').is_some_and(|(_, it)| it == name);
            (is_own || offer.is_offered_at_launch())
                && offer.plugin.is_some()
                && (is_preloaded || offer.short_name() == Some(name))
        };
        nameable()
            .find(|offer| offer.alias() == Some(name))
            .or_else(|| nameable().find(is_short))
    }
}

impl Offer {
    /// The file, the folder or the link whose place gives a skill or a command its name.
    pub fn named_place(&self, tree: &Tree) -> PathBuf {
        let is_named_by_folder = paths::name(&self.path).eq_ignore_ascii_case(SKILL_MD);
        tree.in_real_folder(if is_named_by_folder {
            paths::parent(&self.path)
        } else {
            &self.path
        })
    }
}

/// Whether it is read back as one name after a slash and in a list.
pub fn is_plain_name(name: &str) -> bool {
    let is_word = |part: &str| {
        !part.is_empty()
            && part
                .chars()
                .all(|c| c.is_alphanumeric() || "-_".contains(c))
    };
    !name.starts_with('-') && name.split(':').all(is_word)
}

/// A name or a key in lower case, without the marks between its words.
pub fn letters_of(name: &str) -> String {
    name.chars()
        .filter(|c| !"-_ ".contains(*c))
        .flat_map(char::to_lowercase)
        .collect()
}
