//! The values of a JSON file that are not as Claude Code wants them.

use super::json::{Json, JsonValue};
use crate::release::JsonType;
use crate::release::shapes::{Inline, Shapes, Wanted};
use crate::syntax::limits::EXAMINED;
use crate::text::wording::{code, list};
use crate::text::{Span, lines};

#[derive(Debug)]
pub struct WrongValue {
    /// Its first line.
    pub span: Span,
    /// With dots, from the top of the file.
    pub key: String,
    pub wanted: Wanted,
}

impl WrongValue {
    /// As the start of a sentence.
    pub fn demand(&self) -> String {
        let demand = match self.wanted {
            Wanted::Is(only) | Wanted::Either(only, JsonType::Null) => {
                format!("be {}", only.name())
            }
            Wanted::Either(one, other) => format!("be {}, or {}", one.name(), other.name()),
            Wanted::Word(all) => format!(
                "be {}",
                Vec::from_iter(all.split(' ').map(code)).join(" or ")
            ),
            Wanted::Keys(keys) => format!("have {}", list(keys.split(' ').map(code), usize::MAX)),
            Wanted::Count => "be a whole number above 0".to_owned(),
            Wanted::Fraction => "be a number from 0 to 1".to_owned(),
            Wanted::Positive => "be above 0".to_owned(),
            Wanted::PluginName => "be one word, without `:`, `/` or `@`".to_owned(),
            Wanted::Paths("", _) => "give paths that start with `./`".to_owned(),
            Wanted::Paths(ending, _) => {
                format!("give `{ending}` files whose paths start with `./`")
            }
        };
        let subject = if self.key.is_empty() {
            "This".to_owned()
        } else {
            code(&self.key)
        };
        format!("{subject} must {demand}")
    }
}

/// In the order of the text, and one for each value.
pub fn wrong_values(text: &str, root: &Json, shapes: Shapes) -> Vec<WrongValue> {
    let mut found = Vec::new();
    for &(wanted, keys) in shapes {
        let values = keys.split(' ').flat_map(|key| values_at(root, key));
        let wrong = values.filter_map(|(key, json)| Some((key, wrong_part(text, json, wanted)?)));
        found.extend(wrong.take(EXAMINED).map(|(key, json)| {
            WrongValue {
                span: json.span.start..json.span.end.min(lines::line_at(text, json.span.start).end),
                key,
                wanted: match wanted {
                    Wanted::Keys(keys) if json.has_type(JsonType::Object) => Wanted::Keys(
                        keys.split(' ')
                            .find(|key| json.get(key).is_none())
                            .unwrap_or(keys),
                    ),
                    other => other,
                },
            }
        }));
    }
    found.sort_by_key(|it| it.span.start);
    found.dedup_by_key(|it| it.span.start);
    found
}

/// Each with its key, in which the name of a member stands for `*`.
fn values_at<'a>(root: &'a Json, key: &str) -> Vec<(String, &'a Json)> {
    let Some((outer, _)) = key.split_once(".*") else {
        return Vec::from_iter(
            root.at(key.split_terminator('.'))
                .map(|json| (key.to_owned(), json)),
        );
    };
    let Some(json) = root.at(outer.split('.')) else {
        return Vec::new();
    };
    let members = json
        .members_in_effect()
        .into_iter()
        .map(|it| (format!("{outer}.{}", it.name), &it.value));
    let items = json
        .items()
        .iter()
        .enumerate()
        .map(|(at, it)| (format!("{outer}[{at}]"), it));
    members.chain(items).collect()
}

fn wrong_part<'a>(text: &str, json: &'a Json, wanted: Wanted) -> Option<&'a Json> {
    let number = || match json.value {
        JsonValue::Number => text[json.span.clone()].parse().unwrap_or(f64::NAN),
        _ => f64::NAN,
    };
    let is_right = match wanted {
        Wanted::Is(JsonType::Strings) if json.has_type(JsonType::Array) => {
            return json.items().iter().find(|item| item.as_str().is_none());
        }
        Wanted::Is(only) => json.has_type(only),
        Wanted::Either(one, other) => json.has_type(one) || json.has_type(other),
        Wanted::Word(words) => words.split(' ').any(|word| json.as_str() == Some(word)),
        Wanted::Keys(keys) => keys.split(' ').all(|key| json.get(key).is_some()),
        Wanted::Count => number() >= 1.0 && number().fract() == 0.0,
        Wanted::Fraction => (0.0..=1.0).contains(&number()),
        Wanted::Positive => number() > 0.0,
        Wanted::PluginName => json
            .as_str()
            .is_some_and(|name| !name.is_empty() && !name.contains([' ', ':', '/', '@'])),
        Wanted::Paths(_, Inline::Whole) if json.has_type(JsonType::Object) => true,
        Wanted::Paths(ending, inline) => {
            let is_path =
                |path: &str| (path == "." || path.starts_with("./")) && path.ends_with(ending);
            let is_right = |item: &&Json| {
                item.as_str().is_some_and(is_path)
                    || (inline == Inline::AnyItem && item.has_type(JsonType::Object))
            };
            return json.one_or_many().iter().find(|item| !is_right(item));
        }
    };
    (!is_right).then_some(json)
}

#[cfg(test)]
mod tests {
    use crate::syntax::Source;

    #[test]
    fn voids_what_claude_code_voided() {
        let recorded = include_str!("../../../tests/conformance/setting-values.json");
        let recorded: serde_json::Value = serde_json::from_str(recorded).unwrap();
        for (list, is_void) in [("void", true), ("kept", false)] {
            let values = recorded[list]
                .as_array()
                .unwrap()
                .iter()
                .map(|it| it.to_string());
            let wrong: Vec<String> = values
                .filter(|it| Source::new(it.clone()).settings().faults.is_empty() == is_void)
                .collect();
            assert!(wrong.is_empty(), "these are {list}: {wrong:#?}");
        }
    }
}
