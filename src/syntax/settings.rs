//! A settings file: strict JSON with spans, and the parts of it that bear on instructions and hook scripts.

use jsonc_parser::common::Ranged;
use jsonc_parser::{CollectOptions, ParseOptions, ast};
use rustc_hash::FxHashSet;

use super::hook_shape::{self, Malformed};
use super::shell::{self, Script};
use super::shell_variables::{self, Expansion};
use super::{Span, is_space, lines};
use crate::release::{self, JsonType};

#[derive(Debug)]
pub struct Json {
    pub span: Span,
    pub value: Value,
}

#[derive(Debug)]
pub enum Value {
    Null,
    Boolean(bool),
    Number,
    String(String),
    Array(Vec<Json>),
    Object(Vec<Member>),
}

#[derive(Debug)]
pub struct Member {
    pub name: String,
    pub name_span: Span,
    pub value: Json,
}

impl Json {
    pub fn get(&self, name: &str) -> Option<&Json> {
        self.members().iter().rfind(|member| member.name == name).map(|member| &member.value)
    }

    pub fn at<'a>(&self, names: impl IntoIterator<Item = &'a str>) -> Option<&Json> {
        names.into_iter().try_fold(self, Json::get)
    }

    pub fn members(&self) -> &[Member] {
        if let Value::Object(members) = &self.value { members } else { &[] }
    }

    /// Of two members with one name, only the last counts.
    pub fn members_in_effect(&self) -> Vec<&Member> {
        let mut seen = FxHashSet::default();
        let mut members: Vec<&Member> = self.members().iter().rev().filter(|it| seen.insert(&it.name)).collect();
        members.reverse();
        members
    }

    pub fn items(&self) -> &[Json] {
        if let Value::Array(items) = &self.value { items } else { &[] }
    }

    pub fn as_str(&self) -> Option<&str> {
        if let Value::String(text) = &self.value { Some(text) } else { None }
    }

    /// Where a part of this string's value is written, through its escapes.
    pub fn span_of(&self, text: &str, part: Span) -> Span {
        self.written_offset(text, part.start)..self.written_offset(text, part.end)
    }

    fn written_offset(&self, text: &str, offset_in_value: usize) -> usize {
        let before = &self.as_str().unwrap_or("")[..offset_in_value];
        let mut at = self.span.start + 1;
        for c in before.chars() {
            let written_length = match text.as_bytes()[at..] {
                [b'\\', b'u', ..] => 6 * c.len_utf16(),
                [b'\\', ..] => 2,
                _ => c.len_utf8(),
            };
            at = (at + written_length).min(self.span.end - 1);
        }
        text.floor_char_boundary(at)
    }

    pub fn has_type(&self, wanted: JsonType) -> bool {
        match (&self.value, wanted) {
            (Value::Array(items), JsonType::Strings) => items.iter().all(|item| item.as_str().is_some()),
            (Value::Array(_), JsonType::Array)
            | (Value::Boolean(_), JsonType::Boolean)
            | (Value::Number, JsonType::Number)
            | (Value::Object(_), JsonType::Object)
            | (Value::String(_), JsonType::String) => true,
            _ => false,
        }
    }

    fn from_ast(node: ast::Value<'_>, shift: usize) -> Json {
        let span_of = |range: jsonc_parser::common::Range| shift + range.start..shift + range.end;
        let span = span_of(node.range());
        let value = match node {
            ast::Value::NullKeyword(_) => Value::Null,
            ast::Value::BooleanLit(literal) => Value::Boolean(literal.value),
            ast::Value::NumberLit(_) => Value::Number,
            ast::Value::StringLit(literal) => Value::String(literal.value.into_owned()),
            ast::Value::Array(array) => {
                Value::Array(array.elements.into_iter().map(|item| Json::from_ast(item, shift)).collect())
            }
            ast::Value::Object(object) => {
                let member = |it: ast::ObjectProp<'_>| Member {
                    name_span: span_of(it.name.range()),
                    name: it.name.into_string(),
                    value: Json::from_ast(it.value, shift),
                };
                Value::Object(object.properties.into_iter().map(member).collect())
            }
        };
        Json { span, value }
    }
}

#[derive(Debug, Default)]
pub struct SettingsFile {
    /// What the author wrote, as far as a lenient parser understands it.
    pub root: Option<Json>,
    /// What makes Claude Code ignore the whole file [settings-strict-json, settings-wrong-type].
    pub faults: Vec<Fault>,
    /// The malformed hooks that do no harm to the rest [hook-shape].
    pub skipped_hooks: Vec<Malformed>,
}

#[derive(Debug)]
pub enum Fault {
    Syntax { span: Span, reason: String },
    Type { span: Span, key: &'static str, wanted: JsonType },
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
                (parse(&ParseOptions::default()).ok(), Some((span, error.kind().to_string())))
            }
        };
        let root = parsed.and_then(|parsed| parsed.value).map(|value| Json::from_ast(value, start));
        let mut faults = match (error, &root) {
            (Some((span, reason)), _) => {
                let span = text.floor_char_boundary(start + span.start)..text.ceil_char_boundary(start + span.end);
                vec![Fault::Syntax { span, reason }]
            }
            (None, Some(root)) => type_faults(text, root),
            (None, None) => Vec::new(),
        };
        let malformed = root.iter().flat_map(|root| hook_shape::malformed(text, root));
        let (voiding, skipped_hooks): (Vec<_>, Vec<_>) = malformed.partition(|it| it.voids_file);
        faults.extend(voiding.into_iter().map(Fault::Hook));
        SettingsFile { root, faults, skipped_hooks }
    }

    /// The settings, unless Claude Code ignores the file.
    pub fn in_effect(&self) -> Option<&Json> {
        if !self.faults.is_empty() {
            return None;
        }
        self.root.as_ref()
    }

    pub fn excludes(&self) -> impl Iterator<Item = (&Json, &str)> {
        let items = self.root.iter().filter_map(|root| root.get(release::EXCLUDES_KEY)).flat_map(Json::items);
        items.filter_map(|item| Some((item, item.as_str()?)))
    }

    /// Each entry of an event's list, which holds a matcher and hooks, with the name of the event.
    pub fn hook_groups(&self) -> impl Iterator<Item = (&str, &Json)> {
        let events = self.root.iter().filter_map(|root| root.get(release::HOOKS_KEY)).flat_map(Json::members);
        events.flat_map(|event| event.value.items().iter().map(move |group| (event.name.as_str(), group)))
    }

    /// Every hook that runs a command.
    pub fn hooks(&self) -> impl Iterator<Item = Hook<'_>> {
        self.hook_groups().flat_map(|(event, group)| {
            let matcher = group.get("matcher").and_then(Json::as_str);
            let hooks = group.get("hooks").into_iter().flat_map(Json::items);
            hooks.filter_map(move |json| Some(Hook { event, matcher, json, command: json.get("command")? }))
        })
    }

    /// The hook in which this offset lies.
    pub fn hook_at(&self, offset: usize) -> Option<Hook<'_>> {
        self.hooks().find(|hook| hook.json.span.contains(&offset))
    }
}

pub struct Hook<'a> {
    event: &'a str,
    matcher: Option<&'a str>,
    json: &'a Json,
    pub command: &'a Json,
}

/// What reads a hook's command.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Runner {
    Shell,
    PowerShell,
    /// With `args` the command is a program's name, and each argument is one word as it stands.
    Direct,
}

impl<'a> Hook<'a> {
    pub fn runner(&self) -> Runner {
        if self.json.get("args").is_some_and(|args| args.has_type(JsonType::Array)) {
            return Runner::Direct;
        }
        match self.json.get("shell").and_then(Json::as_str) {
            Some("powershell") => Runner::PowerShell,
            _ => Runner::Shell,
        }
    }

    /// Whether it runs only before Claude can have changed folder.
    pub fn runs_only_at_startup(&self) -> bool {
        let matcher = self.matcher.unwrap_or("").trim_matches(['^', '$', '(', ')']);
        self.event == "Setup" || (self.event == "SessionStart" && matcher == "startup")
    }

    /// The variables that a POSIX shell expands in its command.
    pub fn expansions(&self) -> Vec<Expansion<'a>> {
        match (self.runner(), self.command.as_str()) {
            (Runner::Shell, Some(command)) => shell_variables::expansions(command),
            _ => Vec::new(),
        }
    }

    /// The scripts that it runs, each with the string that names it.
    pub fn scripts(&self) -> Vec<(&'a Json, Script)> {
        if self.runner() != Runner::Direct {
            let scripts = shell::scripts(self.command.as_str().unwrap_or(""));
            return scripts.into_iter().map(|script| (self.command, script)).collect();
        }
        let arguments = self.json.get("args").into_iter().flat_map(Json::items);
        let strings: Vec<&Json> = [self.command].into_iter().chain(arguments).collect();
        let words: Vec<&str> = strings.iter().map_while(|string| string.as_str()).collect();
        shell::script_among(&words).map(|(index, script)| (strings[index], script)).into_iter().collect()
    }
}

/// What jsonc-parser lets through and JSON does not, such as a line break in a string or a no-break space.
fn stricter_error(json: &str) -> Option<(Span, String)> {
    let error = serde_json::from_str::<serde::de::IgnoredAny>(json).err()?;
    let line: usize = json.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
    let at = (line + error.column()).saturating_sub(1);
    let reason = error.to_string();
    Some((at..at + 1, reason.split(" at line").next().unwrap_or(&reason).to_owned()))
}

fn type_faults(text: &str, root: &Json) -> Vec<Fault> {
    let first_line = |span: &Span| span.start..span.end.min(lines::line_at(text, span.start).end);
    if !root.has_type(JsonType::Object) {
        return vec![Fault::Syntax { span: first_line(&root.span), reason: "Expected an object".to_owned() }];
    }
    let mut faults = Vec::new();
    for &(key, wanted) in release::SETTING_TYPES.iter() {
        let Some(value) = root.at(key.split('.')) else { continue };
        if value.has_type(wanted) {
            continue;
        }
        let wrong_item = match wanted {
            JsonType::Strings => value.items().iter().find(|item| item.as_str().is_none()),
            _ => None,
        };
        faults.push(Fault::Type { span: first_line(&wrong_item.unwrap_or(value).span), key, wanted });
    }
    faults
}
