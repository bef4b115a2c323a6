//! The references under the keys of a settings file and of frontmatter.

use super::rules;
use crate::release::{COMMAND_SETTINGS, EXCLUDES_KEY, SKILL_OVERRIDES_KEY, TOOL_KEYS};
use crate::syntax::frontmatter::fields::ListedName;
use crate::syntax::limits::{EXAMINED, NAMES};
use crate::syntax::plugins::{self, MarketplaceEntry, PluginPart};
use crate::syntax::settings::{SettingsFile, hooks};
use crate::syntax::shell::scripts;
use crate::syntax::{Form, Frontmatter, Json, Reference};

pub fn in_settings(text: &str, settings: &SettingsFile) -> Vec<Reference> {
    let Some(root) = &settings.root else {
        return Vec::new();
    };
    let excludes = root.get(EXCLUDES_KEY).into_iter().flat_map(Json::items);
    let exclude = |json: &Json| {
        Some(Reference::new(
            Form::Exclude,
            json.span.clone(),
            json.as_str()?,
        ))
    };
    let mut found: Vec<Reference> = excludes.filter_map(exclude).take(EXAMINED).collect();

    found.extend(in_hooks(text, root));
    for json in COMMAND_SETTINGS
        .iter()
        .filter_map(|key| root.at(key.split('.')))
    {
        let scripts = scripts::find(json.as_str().unwrap_or(""));
        found.extend(
            scripts
                .iter()
                .map(|script| script.reference(|span| json.span_of(text, span))),
        );
    }
    let lists = ["allow", "ask", "deny"]
        .into_iter()
        .filter_map(|list| root.at(["permissions", list]));
    found.extend(
        lists
            .flat_map(Json::items)
            .take(NAMES)
            .flat_map(|rule| in_rule(text, rule)),
    );
    for member in root
        .get(SKILL_OVERRIDES_KEY)
        .into_iter()
        .flat_map(Json::members)
        .take(NAMES)
    {
        found.push(Reference::new(
            Form::SkillRule,
            member.name_span.start + 1..member.name_span.end - 1,
            &member.name,
        ));
    }
    found
}

pub fn in_frontmatter(text: &str, frontmatter: &Frontmatter) -> Vec<Reference> {
    let mut found = Vec::new();
    for pattern in frontmatter.paths.iter().flat_map(|paths| &paths.patterns) {
        let whole = pattern.string.clone();
        found.push(Reference {
            whole,
            ..Reference::new(Form::Pattern, pattern.span.clone(), &pattern.text)
        });
    }
    let names = |key| {
        frontmatter
            .field(key)
            .into_iter()
            .flat_map(|field| field.value.names(text))
    };
    found.extend(names("skills").map(|name| Reference::new(Form::Preload, name.span, name.text)));
    if let Some(span) = frontmatter
        .field("agent")
        .and_then(|field| field.value.word(text))
    {
        found.push(Reference::new(Form::Agent, span.clone(), &text[span]));
    }
    for ListedName { span: rule, .. } in TOOL_KEYS.into_iter().flat_map(names) {
        found.extend(rules::find(&text[rule.clone()], |span| {
            rule.start + span.start..rule.start + span.end
        }));
    }
    found.extend(
        frontmatter
            .hooks
            .iter()
            .flat_map(|it| &it.root)
            .flat_map(|root| in_hooks(text, root)),
    );
    found
}

pub fn in_plugin(text: &str, root: &Json, part: PluginPart) -> Vec<Reference> {
    match part {
        PluginPart::Hooks => in_hooks(text, root),
        PluginPart::Manifest => parts_of(text, root).chain(in_hooks(text, root)).collect(),
        PluginPart::Marketplace => plugins::entries(root)
            .take(NAMES)
            .flat_map(|entry| in_entry(text, entry))
            .collect(),
    }
}

fn in_entry(text: &str, entry: MarketplaceEntry<'_>) -> Vec<Reference> {
    let Some(folder) = entry.folder() else {
        return Vec::new();
    };
    let mut source = plugin_part(text, entry.source);
    source.within = folder
        .strip_suffix(&source.path)
        .filter(|base| !base.is_empty())
        .map(str::to_owned);
    let parts = parts_of(text, entry.json).map(|part| Reference {
        within: Some(folder.clone()),
        ..part
    });
    parts.chain([source]).collect()
}

fn parts_of<'a>(text: &'a str, declaration: &'a Json) -> impl Iterator<Item = Reference> + 'a {
    let paths = plugins::PART_KEYS
        .into_iter()
        .flat_map(|key| plugins::paths(declaration, key));
    paths.take(NAMES).map(|(json, _)| plugin_part(text, json))
}

fn plugin_part(text: &str, json: &Json) -> Reference {
    let path = json.as_str().unwrap_or("");
    Reference {
        whole: json.span.clone(),
        ..Reference::new(Form::PluginPart, json.span_of(text, 0..path.len()), path)
    }
}

fn in_hooks(text: &str, root: &Json) -> Vec<Reference> {
    let mut found = Vec::new();
    for hook in hooks::in_object(root).take(EXAMINED) {
        let scripts = hook.scripts().into_iter().take(EXAMINED);
        found.extend(
            scripts.map(|(json, script)| script.reference(|span| json.span_of(text, span))),
        );
        found.extend(
            hook.condition()
                .into_iter()
                .flat_map(|rule| in_rule(text, rule)),
        );
    }
    found
}

fn in_rule(text: &str, rule: &Json) -> Vec<Reference> {
    rules::find(rule.as_str().unwrap_or(""), |span| rule.span_of(text, span))
}
