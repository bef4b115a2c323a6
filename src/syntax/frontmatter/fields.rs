//! The keys of a frontmatter with their values and spans, as a skill, a command or a subagent is read.

use super::yaml::{Data, YamlNode};
use crate::syntax::limits::FIELD_BYTES;
use crate::text::{Span, is_space, switch};

/// One top-level `key: value`.
#[derive(Debug)]
pub struct Field {
    pub key: String,
    pub key_span: Span,
    pub value: Value,
}

#[derive(Debug)]
pub struct Value {
    /// With its quotes, and without a comment.
    pub span: Span,
    pub shape: Shape,
}

#[derive(Debug)]
pub enum Shape {
    Text(String),
    /// A number or a boolean, as it is printed.
    Literal(String),
    List(Vec<Value>),
    /// Nothing, a mapping, or a list inside a list.
    Other,
}

/// One name in a value such as `tools: Read, Grep`.
#[derive(Debug, PartialEq, Eq)]
pub struct ListedName<'a> {
    pub text: &'a str,
    /// The name alone where it is written as it reads, else its whole string.
    pub span: Span,
}

/// The fields of a mapping in the order of the text, after those that `<<` merges in.
pub(super) fn read(text: &str, root: &YamlNode, locate: &dyn Fn(&Span) -> Span) -> Vec<Field> {
    let mut reader = FieldReader {
        text,
        locate,
        room: FIELD_BYTES,
    };
    let merged = root.entry("<<").map(|(_, mapping)| mapping);
    let mut fields = Vec::new();
    for mapping in merged.into_iter().chain([root]) {
        let Data::Map(nodes) = &mapping.data else {
            continue;
        };
        fields.extend(
            nodes
                .chunks_exact(2)
                .filter_map(|pair| reader.field(&pair[0], &pair[1])),
        );
    }
    fields
}

struct FieldReader<'a> {
    text: &'a str,
    locate: &'a dyn Fn(&Span) -> Span,
    /// Aliases can repeat a long value many times, so what is copied has a bound.
    room: usize,
}

impl FieldReader<'_> {
    fn field(&mut self, key: &YamlNode, value: &YamlNode) -> Option<Field> {
        let name = self.copy(key.as_text()?)?;
        let value = match &value.data {
            Data::List(items) if self.take(items.len() * size_of::<Value>()) => {
                let shape = Shape::List(items.iter().map(|item| self.scalar(item)).collect());
                Value {
                    span: (self.locate)(&value.span),
                    shape,
                }
            }
            _ => self.scalar(value),
        };
        Some(Field {
            key: name,
            key_span: (self.locate)(&key.span),
            value,
        })
    }

    fn scalar(&mut self, node: &YamlNode) -> Value {
        let span = (self.locate)(&node.span);
        let shape = match &node.data {
            Data::Text(text, _) => self.copy(text).map(Shape::Text),
            Data::Boolean(value) => Some(Shape::Literal(value.to_string())),
            Data::Number => self
                .copy(&self.text[span.clone()])
                .map(|it| Shape::Literal(printed_number(it))),
            _ => None,
        };
        Value {
            span,
            shape: shape.unwrap_or(Shape::Other),
        }
    }

    fn copy(&mut self, text: &str) -> Option<String> {
        if self.take(text.len()) {
            Some(text.to_owned())
        } else {
            None
        }
    }

    fn take(&mut self, bytes: usize) -> bool {
        let Some(rest) = self.room.checked_sub(bytes) else {
            return false;
        };
        self.room = rest;
        true
    }
}

fn printed_number(written: String) -> String {
    written
        .parse::<f64>()
        .map_or(written, |number| number.to_string())
}

impl Value {
    /// Only a string.
    pub fn as_text(&self) -> Option<&str> {
        if let Shape::Text(text) = &self.shape {
            Some(text)
        } else {
            None
        }
    }

    /// A string, a number or a boolean.
    pub fn as_scalar(&self) -> Option<&str> {
        if let Shape::Text(text) | Shape::Literal(text) = &self.shape {
            Some(text)
        } else {
            None
        }
    }

    /// Its string without the quotes, if that is written as it reads. `text` is the file's.
    pub fn word(&self, text: &str) -> Option<Span> {
        let word = self.as_text()?;
        let start = self.span.start + text[self.span.clone()].find(word)?;
        Some(start..start + word.len())
    }

    /// `true`, `"true"`, `yes`, `on` or `1` [key-invocation].
    pub fn is_on(&self) -> bool {
        self.as_scalar().and_then(switch) == Some(true)
    }

    /// The items of a list, or else the value itself.
    pub fn items(&self) -> &[Value] {
        if let Shape::List(items) = &self.shape {
            items
        } else {
            std::slice::from_ref(self)
        }
    }

    /// The names in a string or a list, split at commas and spaces outside parentheses. `text` is the file's.
    pub fn names<'a>(&'a self, text: &str) -> Vec<ListedName<'a>> {
        let mut names = Vec::new();
        for item in self.items() {
            let Some(value) = item.as_text() else {
                continue;
            };
            let start = item.word(text).map(|span| span.start);
            for piece in split_names(value) {
                let span = start.map_or(item.span.clone(), |start| {
                    start + piece.start..start + piece.end
                });
                names.push(ListedName {
                    text: &value[piece],
                    span,
                });
            }
        }
        names
    }
}

fn split_names(text: &str) -> Vec<Span> {
    let mut pieces = Vec::new();
    let mut start = 0;
    let mut is_enclosed = false;
    for (at, c) in text.char_indices() {
        if c == '(' || c == ')' {
            is_enclosed = c == '(';
        } else if !is_enclosed && (c == ',' || is_space(c)) {
            pieces.push(start..at);
            start = at + c.len_utf8();
        }
    }
    pieces.push(start..text.len());
    pieces.retain(|piece| !piece.is_empty());
    pieces
}

#[cfg(test)]
mod tests {
    use crate::syntax::Frontmatter;

    #[test]
    fn spans_survive_the_repair() {
        let text =
            "---\ndescription: Use when: it fails\ntools: Read, Bash(git add, x) Grep\n---\n";
        let frontmatter = Frontmatter::parse(text).unwrap();
        let description = frontmatter.field("description").unwrap();
        assert_eq!(&text[description.key_span.clone()], "description");
        assert_eq!(&text[description.value.span.clone()], "Use when: it fails");
        let names = frontmatter.field("tools").unwrap().value.names(text);
        let written: Vec<&str> = names.iter().map(|name| &text[name.span.clone()]).collect();
        assert_eq!(written, ["Read", "Bash(git add, x)", "Grep"]);
    }

    #[test]
    fn broken_yaml_loses_every_key() {
        assert!(
            Frontmatter::parse("---\nname: a\ndescription: \"Wipe\" it\n---\n")
                .unwrap()
                .fields
                .is_empty()
        );
    }

    #[test]
    fn aliases_cannot_multiply_a_value() {
        let text = format!(
            "---\na: &a {}\nb: [{}]\n---\n",
            "x".repeat(30_000),
            "*a ,".repeat(5000)
        );
        let frontmatter = Frontmatter::parse(&text).unwrap();
        let copies = frontmatter
            .field("b")
            .unwrap()
            .value
            .items()
            .iter()
            .filter_map(|it| it.as_text());
        assert!(copies.count() < 40);
    }
}
