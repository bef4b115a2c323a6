//! The JSON files of a plugin: its manifest, its hooks, and a marketplace that lists it.

use std::sync::OnceLock;

use super::references::References;
use super::settings::shape::{self, WrongValue};
use super::settings::{SettingsFault, SettingsFile, hook_shape};
use super::{Json, Source};
use crate::release::shapes::{self, Inline, Wanted};
use crate::release::{AGENTS, COMMANDS, HOOKS_KEY, JsonType, SKILLS};

/// The keys of a manifest, or of an entry of a marketplace, that say where the plugin's parts are.
pub const PART_KEYS: [&str; 4] = [SKILLS, COMMANDS, AGENTS, HOOKS_KEY];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PluginPart {
    Manifest,
    Marketplace,
    Hooks,
}

pub struct PluginFile {
    pub json: SettingsFile,
    pub references: References,
}

#[derive(Default)]
struct ByPart([OnceLock<PluginFile>; 3]);

impl Source {
    pub fn plugin_file(&self, part: PluginPart) -> &PluginFile {
        self.derived(|_| ByPart::default()).0[part as usize].get_or_init(|| {
            let json = parse(&self.text, part);
            let references = References::of_plugin(&self.text, &json, part);
            PluginFile { json, references }
        })
    }
}

fn parse(text: &str, part: PluginPart) -> SettingsFile {
    let shapes = match part {
        PluginPart::Manifest => shapes::PLUGIN,
        PluginPart::Marketplace => shapes::MARKETPLACE,
        PluginPart::Hooks => &[],
    };
    let mut file = SettingsFile::with_shapes(text, shapes);
    let malformed = match (&file.root, part) {
        (Some(root), PluginPart::Hooks) => hook_shape::malformed(text, root),
        (Some(root), PluginPart::Manifest) => {
            let hooks = root.get(HOOKS_KEY).into_iter().flat_map(Json::one_or_many);
            hook_shape::malformed_events(text, hooks.filter(|it| it.has_type(JsonType::Object)))
        }
        (None, _) if file.faults.is_empty() && part != PluginPart::Hooks => {
            file.faults.push(SettingsFault::Syntax {
                span: 0..0,
                reason: "Expected an object".to_owned(),
            });
            Vec::new()
        }
        _ => Vec::new(),
    };
    file.with_hooks(malformed)
}

/// The strings under one of [`PART_KEYS`], each with the name that a map of commands gives it.
pub fn paths<'a>(declaration: &'a Json, key: &str) -> Vec<(&'a Json, Option<&'a str>)> {
    let Some(value) = declaration.get(key) else {
        return Vec::new();
    };
    let members = value.members().iter().filter(|_| key == COMMANDS);
    let named = members.filter_map(|it| Some((it.value.get("source")?, Some(it.name.as_str()))));
    let all = value.one_or_many().iter().map(|it| (it, None)).chain(named);
    all.filter(|(json, _)| json.as_str().is_some()).collect()
}

/// One plugin of a marketplace.
#[derive(Clone, Copy)]
pub struct MarketplaceEntry<'a> {
    marketplace: &'a Json,
    pub json: &'a Json,
    pub source: &'a Json,
}

pub fn entries(marketplace: &Json) -> impl Iterator<Item = MarketplaceEntry<'_>> {
    let all = marketplace.get("plugins").into_iter().flat_map(Json::items);
    all.filter_map(move |json| {
        Some(MarketplaceEntry {
            marketplace,
            json,
            source: json.get("source")?,
        })
    })
}

impl<'a> MarketplaceEntry<'a> {
    pub fn name(&self) -> Option<&'a str> {
        self.json.get("name")?.as_str()
    }

    /// From the marketplace's folder. `None` if it is fetched from elsewhere, or its path is refused.
    pub fn folder(&self) -> Option<String> {
        let source = self.source.as_str()?;
        if source == "." || source.starts_with("./") {
            return Some(source.to_owned());
        }
        let base = self.marketplace.at(["metadata", "pluginRoot"])?.as_str()?;
        (!source.contains('/')).then(|| format!("{base}/{source}"))
    }

    pub fn declares_parts(&self) -> bool {
        PART_KEYS.iter().any(|key| self.json.get(key).is_some())
    }

    /// `"strict": false`, where the entry alone may say what the plugin has.
    pub fn sole_authority(&self) -> Option<&'a Json> {
        self.json
            .get("strict")
            .filter(|it| it.as_bool() == Some(false))
    }

    /// Each loses this plugin, and no other.
    pub fn wrong_values(&self, text: &str) -> Vec<WrongValue> {
        let mut wrong = shape::wrong_values(text, self.json, shapes::PLUGIN);
        if self.source.as_str().is_some() && self.folder().is_none() {
            let wanted = Wanted::Paths("", Inline::Never);
            wrong.push(WrongValue {
                span: self.source.span.clone(),
                key: "source".to_owned(),
                wanted,
            });
        }
        wrong
    }
}
