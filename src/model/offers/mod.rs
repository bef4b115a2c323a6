//! Skills, commands and subagents: which are offered, under which name, when, and why not.
//!
//! | Step | Reads | Gives |
//! |---|---|---|
//! | [`places`] | Folders | Each file that Claude Code comes to |
//! | [`plugin_places`] | Manifests | The same in a plugin |
//! | [`outcomes`] | Frontmatter | Whether and when each is offered, and who keeps a contested name |
//! | [`prefixes`] | Names | The prefix and the note of one from a subfolder or an added folder |
//! | [`listing`] | Descriptions | What Claude is told at launch and after a read, within the budget |

pub mod description;
pub mod listing;
pub mod names;
pub mod plugin_places;
mod tools;

mod outcomes;
mod places;
mod prefixes;
mod settings;

use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;

use self::listing::Listing;
use self::places::OfferPlace;
use self::prefixes::Origin;
use super::{Document, Model, Scope, Skip, When};
use crate::files::paths;
use crate::files::secrets;
use crate::model::Placement;
use crate::model::plugins::{self, Plugin};
use crate::release::DOT_CLAUDE;
use crate::syntax::Source;
use crate::syntax::frontmatter::fields::Value;
use crate::syntax::plugins::PluginPart;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum OfferKind {
    Skill,
    Command,
    Subagent,
}

impl OfferKind {
    pub fn noun(self) -> &'static str {
        match self {
            OfferKind::Skill => "skill",
            OfferKind::Command => "command",
            OfferKind::Subagent => "subagent",
        }
    }
}

/// One time that Claude Code comes to a skill, a command or a subagent.
#[derive(Clone, Debug)]
pub struct Offer {
    pub kind: OfferKind,
    /// The name under which it is reached.
    pub path: Arc<Path>,
    pub real: Arc<Path>,
    pub scope: Scope,
    /// The `.claude` that holds it, or its plugin's folder.
    pub claude_folder: Arc<Path>,
    pub plugin: Option<Arc<Plugin>>,
    /// The second name that its `name` asks for, even if that is no word.
    alias: Option<String>,
    /// Empty for a subagent that has none. A subfolder's skill gains a prefix in a listing where this is taken.
    pub name: String,
    origin: Option<Origin>,
    /// At launch. Whether a read brings one with a prefix depends on what else it brings.
    has_prefix: bool,
    /// `None` if it cannot be read.
    pub source: Option<Arc<Source>>,
    /// Only the user can invoke it, so it is not listed.
    pub is_manual: bool,
    pub outcome: Result<When, Absence>,
}

/// Why a file is not offered.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Absence {
    /// A dangling link, not a file, unreadable, or reached before by another name.
    Skipped(Skip),
    TooLarge,
    /// A subagent without a `name` that is a string.
    NoName,
    /// A subagent whose name starts with `-` or has a `:`.
    RefusedName,
    /// A subagent without a `description` that is a string.
    NoDescription,
    /// The file at this path keeps the name.
    Shadowed(Arc<Path>),
    /// The file at this path keeps the name, since it is nearer to the working directory.
    Overridden(Arc<Path>),
    /// A skill with `paths` and the name of a built-in one.
    BuiltInName,
    /// A command beside this `SKILL.md`, which stands for its whole folder.
    BesideSkill(Arc<Path>),
    /// A command or a subagent below the working directory.
    InSubfolder,
    /// A skill of a subfolder that git ignores.
    IgnoredFolder,
    /// By `skillOverrides`.
    TurnedOff,
    /// A subagent that `permissions.deny` names.
    Denied,
    /// This manifest or marketplace has a fault.
    VoidPlugin(Arc<Path>),
    /// The plugin's manifest lists the commands or the subagents, and not this one.
    NotInManifest,
}

impl Offer {
    pub fn is_offered(&self) -> bool {
        self.outcome.is_ok()
    }

    pub fn is_offered_at_launch(&self) -> bool {
        self.outcome == Ok(When::Launch)
    }

    fn has_plain_name_at_launch(&self) -> bool {
        self.is_offered_at_launch() && !self.has_prefix
    }

    fn has_paths(&self) -> bool {
        self.source
            .as_ref()
            .and_then(|source| source.frontmatter()?.scope())
            .is_some()
    }

    fn is_guest(&self) -> bool {
        self.origin.as_ref().is_some_and(|origin| origin.is_guest)
    }

    /// Whether it is the user's own, and no file of the repository's choosing.
    pub fn is_personal(&self) -> bool {
        self.scope == Scope::User && !secrets::is_secret(&self.real)
    }

    pub fn text(&self) -> &str {
        self.source.as_ref().map_or("", |source| &source.text)
    }

    /// What Claude gets when it is used.
    pub fn prompt(&self) -> &str {
        self.text()[self
            .source
            .as_ref()
            .and_then(|it| it.frontmatter())
            .map_or(0, |it| it.body)..]
            .trim()
    }

    /// The value of a key in its frontmatter.
    pub fn value(&self, key: &str) -> Option<&Value> {
        Some(&self.source.as_ref()?.frontmatter()?.field(key)?.value)
    }

    /// The second name that a skill's `name` asks for [name-key]. Another skill may have it already.
    pub fn alias(&self) -> Option<&str> {
        self.written_alias()
            .filter(|alias| !alias.contains(char::is_whitespace))
    }

    /// The same, even if it is no word.
    fn written_alias(&self) -> Option<&str> {
        self.alias.as_deref()
    }

    /// The `name` of a plugin's skill or command invokes it without the prefix too [plugin-name-key].
    fn short_name(&self) -> Option<&str> {
        self.value("name")?
            .as_scalar()
            .filter(|_| self.plugin.is_some() && self.kind != OfferKind::Subagent)
    }

    /// `PLUGIN:`, or nothing.
    pub fn plugin_prefix(&self) -> String {
        self.plugin
            .as_ref()
            .map(|it| format!("{}:", it.name))
            .unwrap_or_default()
    }

    /// A plugin's skill or command that says nothing of itself is not listed [plugin-undescribed].
    pub fn is_undescribed(&self) -> bool {
        self.plugin.is_some()
            && self.kind != OfferKind::Subagent
            && self.own_description().is_none()
            && self.when_to_use().is_none()
    }

    pub fn is_manual_by_key(&self) -> bool {
        self.value("disable-model-invocation")
            .is_some_and(|it| it.is_on())
    }
}

/// What a model knows of its offers. Each part is worked out when first asked, so an edit of a rule pays for none.
///
/// That work may not use the thread pool: a worker that waits inside could be handed a task that waits for it.
#[derive(Default)]
pub(super) struct Offers {
    places: OnceLock<Places>,
    all: OnceLock<Vec<Offer>>,
    listing: OnceLock<Listing>,
    by_name: OnceLock<FxHashMap<String, Vec<usize>>>,
}

struct Places {
    /// Those of the launch, then each nested folder's, then each plugin's. An offer has the index of its place.
    all: Vec<OfferPlace>,
    plugins: Vec<Arc<Plugin>>,
    by_file: FxHashMap<Arc<Path>, Vec<usize>>,
}

impl Model {
    /// Those of the launch, then each nested folder's, offered or not.
    pub fn offers(&self) -> &[Offer] {
        self.offers
            .all
            .get_or_init(|| self.loader.decide(&self.places().all))
    }

    /// All that may go by this name, in any spelling and with any prefix, or whose file has it.
    pub fn offers_like(&self, name: &str) -> impl Iterator<Item = &Offer> + use<'_> {
        let key = |name: &str| names::letters_of(name.rsplit(':').next().unwrap_or(name));
        let by_name = self.offers.by_name.get_or_init(|| {
            let mut by_name = FxHashMap::<String, Vec<usize>>::default();
            for (id, offer) in self.offers().iter().enumerate() {
                let file = paths::name(&offer.path)
                    .strip_suffix(".md")
                    .filter(|_| offer.kind == OfferKind::Subagent);
                for name in [
                    Some(offer.name.as_str()),
                    offer.alias(),
                    offer.short_name(),
                    file,
                ]
                .into_iter()
                .flatten()
                {
                    let ids = by_name.entry(key(name)).or_default();
                    ids.extend((ids.last() != Some(&id)).then_some(id));
                }
            }
            by_name
        });
        by_name
            .get(&key(name))
            .into_iter()
            .flatten()
            .map(|&id| &self.offers()[id])
    }

    /// The ways in which Claude Code comes to a file.
    pub fn offers_of(&self, real: &Path) -> impl Iterator<Item = &Offer> + use<'_> {
        let ids = self.places().by_file.get(real).into_iter().flatten();
        ids.map(|&id| &self.offers()[id])
    }

    /// The way that offers the file, or else the first that does not.
    pub fn offer_of(&self, real: &Path) -> Option<&Offer> {
        self.offers_of(real).min_by_key(|offer| {
            (
                !offer.is_offered(),
                offer.outcome == Err(Absence::NotInManifest),
            )
        })
    }

    /// What Claude is told at launch.
    pub fn listing(&self) -> &Listing {
        self.offers
            .listing
            .get_or_init(|| self.loader.listing_at_launch(self.offers()))
    }

    /// The listing that first tells Claude of an offer, if any does.
    pub fn listing_with(&self, offer: &Offer) -> Cow<'_, Listing> {
        match &offer.outcome {
            Ok(When::Nested(folder)) => {
                Cow::Owned(self.loader.listing_below(self.offers(), folder))
            }
            Ok(When::Pattern { .. } | When::Installed) => {
                Cow::Owned(self.loader.listing_of_more(self.offers(), vec![offer]))
            }
            _ => Cow::Borrowed(self.listing()),
        }
    }

    /// Reads and parses the files in parallel, for a caller that is about to need them all.
    pub(super) fn read_offers_ahead(&self) {
        self.loader.read_ahead(&self.places().all);
    }

    /// What a link makes of the file that it leads to, with the folder that its `paths` are relative to.
    pub(super) fn linked_offer(&self, real: &Path) -> Option<(OfferKind, PathBuf)> {
        let places = self.places();
        let place = &places.all[*places.by_file.get(real)?.first()?];
        Some((
            place.kind,
            place
                .folder
                .as_deref()
                .unwrap_or(&self.loader.cwd)
                .to_path_buf(),
        ))
    }

    /// The files to check: each one where it really is, and the links that lead to them.
    pub(super) fn offer_paths(&self) -> Vec<PathBuf> {
        let mut found = Vec::new();
        for OfferPlace {
            path, node, plugin, ..
        } in &self.places().all
        {
            // An installed plugin is other people's.
            if plugin
                .as_ref()
                .is_some_and(|it| !self.project().contains(&it.root))
            {
                continue;
            }
            if !self.is_ours(&node.real) {
                found.push(path.to_path_buf());
                continue;
            }
            found.push(node.real.to_path_buf());
            if node.is_link {
                found.push(self.project().tree.in_real_folder(path));
            }
        }
        found
    }

    /// The enabled ones, then those that the project ships.
    pub fn plugins(&self) -> &[Arc<Plugin>] {
        &self.places().plugins
    }

    fn find_plugins(&self) -> Vec<Plugin> {
        let project = self.project();
        let dot_claude = self.loader.cwd.join(DOT_CLAUDE);
        let nested = self.nested().map(|(folder, _)| folder);
        let folders: Vec<&Path> = [&*self.loader.cwd, &dot_claude]
            .into_iter()
            .chain(nested)
            .collect();
        let mut all = self.loader.enabled_plugins();
        let mut shipped = Plugin::shipped(project, &folders, |root| {
            self.is_whole() || folders.contains(&root)
        });
        shipped.retain(|it| {
            !all.iter()
                .any(|enabled| enabled.root == it.root && enabled.name == it.name)
        });
        all.extend(shipped);
        all
    }

    fn places(&self) -> &Places {
        self.offers.places.get_or_init(|| {
            let mut all = self.loader.places_at_launch();
            for (folder, _) in self.nested() {
                all.extend(self.loader.places_in_subfolder(folder));
            }
            let plugins: Vec<Arc<Plugin>> = self.find_plugins().into_iter().map(Arc::new).collect();
            all.extend(
                plugins
                    .iter()
                    .flat_map(|it| plugin_places::of(&self.project().tree, it)),
            );
            let mut by_file = FxHashMap::<Arc<Path>, Vec<usize>>::default();
            for (id, place) in all.iter().enumerate() {
                by_file.entry(place.node.real.clone()).or_default().push(id);
            }
            Places {
                all,
                plugins,
                by_file,
            }
        })
    }
}

impl<'a> Document<'a> {
    /// The plugin that it is a part of. A skill that the project also has as its own is the project's.
    pub fn plugin(&self) -> Option<&'a Plugin> {
        let all = || self.model.plugins().iter();
        match self.placement.as_ref()? {
            Placement::Plugin(PluginPart::Hooks) => {
                all().find(|it| it.hook_files.iter().any(|file| file == self.path))
            }
            Placement::Plugin(PluginPart::Manifest) => {
                all().find(|it| *it.root == *plugins::folder_of(self.path))
            }
            _ => self.offer()?.plugin.as_ref(),
        }
        .map(Arc::as_ref)
    }

    /// What becomes of it as a skill, a command or a subagent.
    pub fn offer(&self) -> Option<&'a Offer> {
        if !self.placement.as_ref()?.kind().is_offer() {
            return None;
        }
        self.model.offer_of(&self.real)
    }
}

#[cfg(test)]
mod tests {
    use expect_test::{Expect, expect};

    use super::*;
    use crate::fixture::Fixture;

    /// What becomes of each file, then the listing.
    #[track_caller]
    fn check(text: &str, expected: Expect) {
        let fixture = Fixture::new(text);
        let mut output = String::new();
        for offer in fixture.model.offers() {
            let outcome = match &offer.outcome {
                Ok(When::Launch | When::OnUse) => "at launch".to_owned(),
                Ok(When::Installed) => "once installed".to_owned(),
                Ok(When::Nested(folder)) => format!("below {}", fixture.show(folder)),
                Ok(When::Pattern { globs, .. }) => format!("for {globs:?}"),
                Err(Absence::Shadowed(by)) => format!("shadowed by {}", fixture.show(by)),
                Err(Absence::BesideSkill(skill)) => format!("beside {}", fixture.show(skill)),
                Err(absence) => format!("{absence:?}"),
            };
            output += &format!("{}: {outcome}\n", fixture.show(&offer.path));
        }
        for entry in &fixture.model.listing().entries {
            output += &format!(
                "- {} {:?} {:?}\n",
                entry.name, entry.alias, entry.description
            );
        }
        expected.assert_eq(&output);
    }

    #[test]
    fn says_why_a_file_is_not_offered() {
        check(
            "//- .claude/skills/a/SKILL.md\n---\nname: b\n---\n# <A>\n//- .claude/commands/a.md\nOld.\n\
             //- .claude/commands/db/SKILL.md\nData.\n//- .claude/commands/db/notes.md\nNotes.\n\
             //- .claude/agents/x.md\n---\nname: x\n---\n//- .claude/agents/y.md\nY.\n\
             //- .claude/skills/p/SKILL.md\n---\npaths: src/**\n---\n\
             //- web/.claude/skills/a/SKILL.md\nWeb.\n//- web/.claude/commands/c.md\nC.\n",
            expect![[r#"
                .claude/skills/a/SKILL.md: at launch
                .claude/skills/p/SKILL.md: for ["src"]
                .claude/commands/a.md: shadowed by .claude/skills/a/SKILL.md
                .claude/commands/db/SKILL.md: at launch
                .claude/commands/db/notes.md: beside .claude/commands/db/SKILL.md
                .claude/agents/x.md: NoDescription
                .claude/agents/y.md: NoName
                web/.claude/skills/a/SKILL.md: below web
                web/.claude/commands/c.md: InSubfolder
                - a Some("b") Some("&lt;A&gt;")
                - db None Some("Data.")
            "#]],
        );
    }

    #[cfg(unix)]
    #[test]
    fn a_linked_file_is_one_document_where_it_really_is() {
        use crate::model::DocumentKind;

        let fixture = Fixture::new(
            "//- .agents/skills/a/SKILL.md\nA.\n//- .agents/skills/unused/SKILL.md\nB.\n\
             //- .claude/skills/a -> ../../.agents/skills/a\n//- .claude/skills/b -> ../../.agents/skills/a\n\
             //- prompts/c.md\nC.\n//- .claude/commands/c.md -> ../../prompts/c.md\n//- .claude/commands/loop -> .\n",
        );
        let paths = fixture.model.document_paths();
        let documents = paths
            .iter()
            .filter_map(|path| Document::open(&fixture.model, path));
        let with_text: Vec<_> = documents
            .filter(|it| it.source.is_some())
            .map(|it| (fixture.show(it.path), it.kind))
            .collect();
        let expected = [
            (".agents/skills/a/SKILL.md", DocumentKind::Skill),
            ("prompts/c.md", DocumentKind::Command),
        ];
        assert_eq!(
            with_text,
            expected.map(|(path, kind)| (path.to_owned(), kind))
        );
    }
}
