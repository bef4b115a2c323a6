//! JSON with spans. The hooks in frontmatter are read as this too.

use std::rc::Rc;

use jsonc_parser::ast;
use jsonc_parser::common::Ranged;
use rustc_hash::FxHashSet;

use crate::release::JsonType;
use crate::syntax::frontmatter::yaml::{Data, YamlNode};
use crate::text::Span;

#[derive(Debug)]
pub struct Json {
    pub span: Span,
    pub value: JsonValue,
}

#[derive(Debug)]
pub enum JsonValue {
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
        self.members()
            .iter()
            .rfind(|member| member.name == name)
            .map(|member| &member.value)
    }

    pub fn at<'a>(&self, names: impl IntoIterator<Item = &'a str>) -> Option<&Json> {
        names.into_iter().try_fold(self, Json::get)
    }

    pub fn members(&self) -> &[Member] {
        if let JsonValue::Object(members) = &self.value {
            members
        } else {
            &[]
        }
    }

    /// Of two members with one name, only the last counts.
    pub fn members_in_effect(&self) -> Vec<&Member> {
        let mut seen = FxHashSet::default();
        let mut members: Vec<&Member> = self
            .members()
            .iter()
            .rev()
            .filter(|it| seen.insert(&it.name))
            .collect();
        members.reverse();
        members
    }

    pub fn items(&self) -> &[Json] {
        if let JsonValue::Array(items) = &self.value {
            items
        } else {
            &[]
        }
    }

    /// The items of a list, or else this value alone.
    pub fn one_or_many(&self) -> &[Json] {
        match &self.value {
            JsonValue::Array(items) => items,
            _ => std::slice::from_ref(self),
        }
    }

    pub fn as_bool(&self) -> Option<bool> {
        match self.value {
            JsonValue::Boolean(value) => Some(value),
            _ => None,
        }
    }

    pub fn as_str(&self) -> Option<&str> {
        if let JsonValue::String(text) = &self.value {
            Some(text)
        } else {
            None
        }
    }

    /// Where a part of this string's value is written, through its escapes and its indentation.
    pub fn span_of(&self, text: &str, part: Span) -> Span {
        let quote = text[self.span.clone()]
            .chars()
            .next()
            .filter(|c| ['"', '\''].contains(c));
        let mut at = self.span.start + usize::from(quote.is_some());
        let mut start = None;
        for (offset, c) in self.as_str().unwrap_or("")[..part.end].char_indices() {
            let rest = text.get(at..self.span.end).unwrap_or("");
            let gap = if quote == Some('"') {
                0
            } else {
                rest.len() - rest.trim_start().len()
            };
            start = start.or((offset == part.start).then_some(at + gap));
            at += match (quote, &rest.as_bytes()[gap..]) {
                (Some('"'), [b'\\', b'u', ..]) => 6 * c.len_utf16(),
                (Some('"'), [b'\\', ..]) => 2,
                (None | Some('\''), _) if c.is_whitespace() => 0,
                (Some('\''), [b'\'', ..]) => gap + 2,
                _ => gap + c.len_utf8(),
            };
        }
        let inside = |at: usize| text.floor_char_boundary(at.min(self.span.end));
        inside(start.unwrap_or(at).min(at))..inside(at)
    }

    pub fn has_type(&self, wanted: JsonType) -> bool {
        match (&self.value, wanted) {
            (JsonValue::Array(items), JsonType::Strings) => {
                items.iter().all(|item| item.as_str().is_some())
            }
            (JsonValue::Array(_), JsonType::Array)
            | (JsonValue::Boolean(_), JsonType::Boolean)
            | (JsonValue::Null, JsonType::Null)
            | (JsonValue::Number, JsonType::Number)
            | (JsonValue::Object(_), JsonType::Object)
            | (JsonValue::String(_), JsonType::String) => true,
            _ => false,
        }
    }

    /// `room` is how many values may yet be read, since aliases can repeat one many times.
    pub fn from_yaml(
        node: &YamlNode,
        locate: &dyn Fn(&Span) -> Span,
        room: &mut usize,
    ) -> Option<Json> {
        *room = room.checked_sub(1 + node.as_text().map_or(0, str::len) / 16)?;
        let mut read = |node: &YamlNode| Json::from_yaml(node, locate, room);
        let value = match &node.data {
            Data::Text(text, _) => JsonValue::String(text.clone()),
            Data::Boolean(value) => JsonValue::Boolean(*value),
            Data::Number => JsonValue::Number,
            Data::Nothing | Data::Tag => JsonValue::Null,
            Data::List(items) => {
                JsonValue::Array(items.iter().map(|item| read(item)).collect::<Option<_>>()?)
            }
            Data::Map(nodes) => {
                let member = |pair: &[Rc<YamlNode>]| {
                    let name = read(&pair[0])?;
                    Some(Member {
                        name: name.as_str()?.to_owned(),
                        name_span: name.span,
                        value: read(&pair[1])?,
                    })
                };
                JsonValue::Object(nodes.chunks_exact(2).filter_map(member).collect())
            }
        };
        Some(Json {
            span: locate(&node.span),
            value,
        })
    }

    pub(super) fn from_ast(node: ast::Value<'_>, shift: usize) -> Json {
        let span_of = |range: jsonc_parser::common::Range| shift + range.start..shift + range.end;
        let span = span_of(node.range());
        let value = match node {
            ast::Value::NullKeyword(_) => JsonValue::Null,
            ast::Value::BooleanLit(literal) => JsonValue::Boolean(literal.value),
            ast::Value::NumberLit(_) => JsonValue::Number,
            ast::Value::StringLit(literal) => JsonValue::String(literal.value.into_owned()),
            ast::Value::Array(array) => JsonValue::Array(
                array
                    .elements
                    .into_iter()
                    .map(|item| Json::from_ast(item, shift))
                    .collect(),
            ),
            ast::Value::Object(object) => {
                let member = |it: ast::ObjectProp<'_>| Member {
                    name_span: span_of(it.name.range()),
                    name: it.name.into_string(),
                    value: Json::from_ast(it.value, shift),
                };
                JsonValue::Object(object.properties.into_iter().map(member).collect())
            }
        };
        Json { span, value }
    }
}
