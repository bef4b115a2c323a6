//! A settings file, and what makes Claude Code ignore it.

pub mod hook_shape;
pub mod hooks;
pub mod json;

use jsonc_parser::{CollectOptions, ParseOptions};

use self::hook_shape::Malformed;
use self::hooks::Hook;
use super::Json;
use crate::release::{self, JsonType};
use crate::text::{Span, is_space, lines};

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
    Syntax {
        span: Span,
        reason: String,
    },
    Type {
        span: Span,
        key: &'static str,
        wanted: JsonType,
    },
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
        let mut faults = match (error, &root) {
            (Some((span, reason)), _) => {
                let span = text.floor_char_boundary(start + span.start)
                    ..text.ceil_char_boundary(start + span.end);
                vec![SettingsFault::Syntax { span, reason }]
            }
            (None, Some(root)) => type_faults(text, root),
            (None, None) => Vec::new(),
        };
        let malformed = root
            .iter()
            .flat_map(|root| hook_shape::malformed(text, root));
        let (voiding, skipped_hooks): (Vec<_>, Vec<_>) = malformed.partition(|it| it.voids_file);
        faults.extend(voiding.into_iter().map(SettingsFault::Hook));
        SettingsFile {
            root,
            faults,
            skipped_hooks,
        }
    }

    /// The settings, unless Claude Code ignores the file.
    pub fn in_effect(&self) -> Option<&Json> {
        if !self.faults.is_empty() {
            return None;
        }
        self.root.as_ref()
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

fn type_faults(text: &str, root: &Json) -> Vec<SettingsFault> {
    let first_line = |span: &Span| span.start..span.end.min(lines::line_at(text, span.start).end);
    if !root.has_type(JsonType::Object) {
        return vec![SettingsFault::Syntax {
            span: first_line(&root.span),
            reason: "Expected an object".to_owned(),
        }];
    }
    let mut faults = Vec::new();
    for &(key, wanted) in release::SETTING_TYPES.iter() {
        let Some(value) = root.at(key.split('.')) else {
            continue;
        };
        if value.has_type(wanted) {
            continue;
        }
        let wrong_item = match wanted {
            JsonType::Strings => value.items().iter().find(|item| item.as_str().is_none()),
            _ => None,
        };
        faults.push(SettingsFault::Type {
            span: first_line(&wrong_item.unwrap_or(value).span),
            key,
            wanted,
        });
    }
    faults
}
