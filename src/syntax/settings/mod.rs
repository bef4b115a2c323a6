//! A settings file, and what makes Claude Code ignore it. A plugin's JSON and the hooks in frontmatter are read alike.

pub mod hook_shape;
pub mod hooks;
pub mod json;
pub mod shape;

use jsonc_parser::{CollectOptions, ParseOptions};

use self::hook_shape::Malformed;
use self::hooks::Hook;
use self::shape::WrongValue;

use super::Json;
use crate::release::shapes::Shapes;
use crate::release::{self, JsonType};
use crate::text::{Span, is_space, lines, wording};

#[derive(Debug, Default)]
pub struct SettingsFile {
    /// What the author wrote, as far as a lenient parser understands it.
    pub root: Option<Json>,
    /// What makes Claude Code ignore the whole file [settings-strict-json, settings-wrong-type].
    pub faults: Vec<SettingsFault>,
    /// The malformed hooks that do no harm to the rest [hook-shape].
    pub skipped_hooks: Vec<Malformed>,
}

#[derive(Debug)]
pub enum SettingsFault {
    Syntax { span: Span, reason: String },
    Value(WrongValue),
    Hook(Malformed),
}

const STRICT: ParseOptions = ParseOptions {
    allow_comments: false,
    allow_loose_object_property_names: false,
    allow_trailing_commas: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

impl SettingsFile {
    pub fn parse(text: &str) -> SettingsFile {
        let file = SettingsFile::with_shapes(text, release::shapes::SETTINGS);
        let malformed = file
            .root
            .iter()
            .flat_map(|root| hook_shape::malformed(text, root))
            .collect();
        file.with_hooks(malformed)
    }

    /// Any other JSON, as far as a lenient parser understands it.
    pub fn root_of(text: &str) -> Option<Json> {
        let start = lines::start_of_text(text);
        let parsed = jsonc_parser::parse_to_ast(
            &text[start..],
            &CollectOptions::default(),
            &ParseOptions::default(),
        );
        Some(Json::from_ast(parsed.ok()?.value?, start))
    }

    pub fn of_frontmatter(text: &str, root: Json) -> SettingsFile {
        let malformed = hook_shape::malformed_events(text, root.get(release::HOOKS_KEY));
        SettingsFile {
            root: Some(root),
            ..SettingsFile::default()
        }
        .with_hooks(malformed)
    }

    pub(super) fn with_hooks(mut self, malformed: Vec<Malformed>) -> SettingsFile {
        let (voiding, skipped): (Vec<_>, Vec<_>) =
            malformed.into_iter().partition(|it| it.voids_file);
        self.faults
            .extend(voiding.into_iter().map(SettingsFault::Hook));
        self.skipped_hooks = skipped;
        self
    }

    pub(super) fn with_shapes(text: &str, shapes: Shapes) -> SettingsFile {
        let start = lines::start_of_text(text);
        let json = &text[start..];
        if json.chars().all(is_space) {
            return SettingsFile::default();
        }
        let parse = |options| jsonc_parser::parse_to_ast(json, &CollectOptions::default(), options);
        let (parsed, error) = match parse(&STRICT) {
            Ok(parsed) => (Some(parsed), stricter_error(json)),
            Err(error) => {
                let span = error.range().start..error.range().end;
                (
                    parse(&ParseOptions::default()).ok(),
                    Some((span, error.kind().to_string())),
                )
            }
        };
        let root = parsed
            .and_then(|parsed| parsed.value)
            .map(|value| Json::from_ast(value, start));
        let faults = match (error, &root) {
            (Some((span, reason)), _) => {
                let span = text.floor_char_boundary(start + span.start)
                    ..text.ceil_char_boundary(start + span.end);
                vec![SettingsFault::Syntax { span, reason }]
            }
            (None, Some(root)) => wrong_values(text, root, shapes),
            (None, None) => Vec::new(),
        };
        SettingsFile {
            root,
            faults,
            skipped_hooks: Vec::new(),
        }
    }

    /// The settings, unless Claude Code ignores the file.
    pub fn in_effect(&self) -> Option<&Json> {
        if !self.faults.is_empty() {
            return None;
        }
        self.root.as_ref()
    }

    /// What a void file loses, as the end of a sentence: ": none of its 4 deny rules or 2 hooks applies".
    pub fn loss(&self) -> String {
        let rules = self
            .root
            .as_ref()
            .and_then(|root| root.at(["permissions", "deny"]));
        let excludes = self
            .root
            .as_ref()
            .and_then(|root| root.get(release::EXCLUDES_KEY));
        let hooks = self
            .hook_groups()
            .filter_map(|(_, group)| group.get(release::HOOKS_KEY));
        let counts = [
            (rules.map_or(0, |it| it.items().len()), "deny rule"),
            (hooks.map(|it| it.items().len()).sum(), "hook"),
            (excludes.map_or(0, |it| it.items().len()), "exclude"),
        ];
        let lost: Vec<_> = counts
            .into_iter()
            .filter(|(number, _)| *number > 0)
            .collect();
        match lost[..] {
            [] => String::new(),
            [(1, noun)] => format!(": its {noun} does not apply"),
            _ => {
                let counted = lost
                    .iter()
                    .map(|&(number, noun)| wording::count(number, noun));
                format!(
                    ": none of its {} applies",
                    Vec::from_iter(counted).join(" or ")
                )
            }
        }
    }

    pub fn hook_groups(&self) -> impl Iterator<Item = (&str, &Json)> {
        self.root.iter().flat_map(hooks::groups)
    }

    pub fn hooks(&self) -> impl Iterator<Item = Hook<'_>> {
        self.root.iter().flat_map(hooks::in_object)
    }

    /// The hook in which this offset lies.
    pub fn hook_at(&self, offset: usize) -> Option<Hook<'_>> {
        self.hooks().find(|hook| hook.json.span.contains(&offset))
    }
}

/// What jsonc-parser lets through and JSON does not, such as a line break in a string or a no-break space.
fn stricter_error(json: &str) -> Option<(Span, String)> {
    let error = serde_json::from_str::<serde::de::IgnoredAny>(json).err()?;
    let line: usize = json
        .split_inclusive('\n')
        .take(error.line().saturating_sub(1))
        .map(str::len)
        .sum();
    let at = (line + error.column()).saturating_sub(1);
    let reason = error.to_string();
    Some((
        at..at + 1,
        reason
            .split(" at line")
            .next()
            .unwrap_or(&reason)
            .to_owned(),
    ))
}

fn wrong_values(text: &str, root: &Json, shapes: Shapes) -> Vec<SettingsFault> {
    if !root.has_type(JsonType::Object) {
        let span = root.span.start..root.span.end.min(lines::line_at(text, root.span.start).end);
        return vec![SettingsFault::Syntax {
            span,
            reason: "Expected an object".to_owned(),
        }];
    }
    shape::wrong_values(text, root, shapes)
        .into_iter()
        .map(SettingsFault::Value)
        .collect()
}
