//! YAML as a tree with byte spans. saphyr gives structure and spans; serde_yaml gives plain scalars their types.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use saphyr_parser::{Event, Parser, ScalarStyle};
use serde_yaml::Value;

use crate::syntax::limits::NESTING;
use crate::text::{Span, lines, trimmed};

#[derive(Debug)]
pub struct YamlNode {
    pub span: Span,
    pub data: Data,
}

#[derive(Debug)]
pub enum Data {
    Text(String, Style),
    Boolean(bool),
    Number,
    Nothing,
    /// Nothing but a tag, which is what an unquoted `!pattern` is.
    Tag,
    List(Vec<Rc<YamlNode>>),
    /// Keys and values in turn.
    Map(Vec<Rc<YamlNode>>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    Plain,
    Single,
    Double,
    Block,
}

#[derive(Debug)]
pub enum YamlError {
    Syntax {
        at: usize,
        reason: String,
    },
    TooDeep {
        at: usize,
    },
    /// An alias inside its own anchor, in YAML that is otherwise valid.
    Cycle {
        at: usize,
    },
}

impl YamlNode {
    pub fn as_text(&self) -> Option<&str> {
        match &self.data {
            Data::Text(text, _) => Some(text),
            _ => None,
        }
    }

    /// The key and value of a mapping's entry. The last of two equal keys wins, then a merged one [frontmatter-keys].
    pub fn entry(&self, name: &str) -> Option<(&YamlNode, &YamlNode)> {
        self.own_entry(name)
            .or_else(|| self.own_entry("<<")?.1.own_entry(name))
    }

    fn own_entry(&self, name: &str) -> Option<(&YamlNode, &YamlNode)> {
        let Data::Map(nodes) = &self.data else {
            return None;
        };
        let pair = nodes
            .chunks_exact(2)
            .rfind(|pair| pair[0].as_text() == Some(name))?;
        Some((&pair[0], &pair[1]))
    }
}

/// A list or a mapping whose end has not been read yet.
struct OpenCollection {
    anchor: usize,
    start: usize,
    nodes: Vec<Rc<YamlNode>>,
}

/// Parses one document. An empty one is `Nothing`, and so are several.
pub fn parse(yaml: &str) -> Result<Rc<YamlNode>, YamlError> {
    // saphyr counts characters.
    let (adapted, offsets) = adapt(yaml);
    let byte = |marker: &saphyr_parser::Marker| {
        yaml.floor_char_boundary(offsets.get(marker.index()).copied().unwrap_or(yaml.len()))
    };
    let mut open: Vec<OpenCollection> = Vec::new();
    let mut documents = Vec::new();
    let mut anchors = FxHashMap::<usize, Rc<YamlNode>>::default();
    let mut done = 0;
    let mut cycle = None;
    for event in Parser::new_from_str(&adapted) {
        let (event, span) = event.map_err(|it| YamlError::Syntax {
            at: byte(it.marker()),
            reason: it.info().to_owned(),
        })?;
        let span = byte(&span.start)..byte(&span.end).max(byte(&span.start));
        let (anchor, node) = match event {
            Event::SequenceStart(anchor, _) | Event::MappingStart(anchor, _) => {
                if open.len() == NESTING {
                    return Err(YamlError::TooDeep { at: span.start });
                }
                open.push(OpenCollection {
                    anchor,
                    start: span.start,
                    nodes: Vec::new(),
                });
                continue;
            }
            Event::SequenceEnd | Event::MappingEnd => {
                let Some(OpenCollection {
                    anchor,
                    start,
                    nodes,
                }) = open.pop()
                else {
                    continue;
                };
                let is_flow = yaml[start..].starts_with(['[', '{'])
                    && yaml[span.start..].starts_with([']', '}']);
                let end = if is_flow { span.start + 1 } else { done };
                let data = if event == Event::SequenceEnd {
                    Data::List(nodes)
                } else {
                    Data::Map(nodes)
                };
                (
                    anchor,
                    Rc::new(YamlNode {
                        span: start..end.max(start),
                        data,
                    }),
                )
            }
            Event::Scalar(value, style, anchor, tag) => {
                let node = match tag {
                    Some(_) => tagged(yaml, done, &value, style, span)?,
                    None => scalar(yaml, &value, style, span),
                };
                (anchor, Rc::new(node))
            }
            Event::Alias(anchor) => {
                done = span.end;
                match anchors.get(&anchor) {
                    Some(node) => (0, node.clone()),
                    // The parser knows the anchor, so its node is still open. A later syntax error comes first.
                    None => {
                        cycle.get_or_insert(span.start);
                        (
                            0,
                            Rc::new(YamlNode {
                                span,
                                data: Data::Nothing,
                            }),
                        )
                    }
                }
            }
            _ => continue,
        };
        done = done.max(node.span.end);
        if anchor != 0 {
            anchors.insert(anchor, node.clone());
        }
        match open.last_mut() {
            Some(parent) => parent.nodes.push(node),
            None => documents.push(node),
        }
    }
    if let Some(at) = cycle {
        return Err(YamlError::Cycle { at });
    }
    match documents.as_slice() {
        [only] => Ok(only.clone()),
        _ => Ok(Rc::new(YamlNode {
            span: 0..0,
            data: Data::Nothing,
        })),
    }
}

fn scalar(yaml: &str, value: &str, style: ScalarStyle, span: Span) -> YamlNode {
    let (style, span) = match style {
        ScalarStyle::Plain => (Style::Plain, trimmed(yaml, span)),
        ScalarStyle::SingleQuoted => (Style::Single, to_closing_quote(yaml, span)),
        ScalarStyle::DoubleQuoted => (Style::Double, to_closing_quote(yaml, span)),
        _ => (Style::Block, trimmed(yaml, span)),
    };
    let data = if style == Style::Plain {
        type_of_plain(value)
    } else {
        None
    };
    YamlNode {
        span,
        data: data.unwrap_or_else(|| Data::Text(value.to_owned(), style)),
    }
}

/// A tag must start with a letter, a digit or a dash: `!src/**` is dropped, and `!**/a` is an error [frontmatter-tags].
fn tagged(
    yaml: &str,
    after: usize,
    value: &str,
    style: ScalarStyle,
    span: Span,
) -> Result<YamlNode, YamlError> {
    let after = after.min(span.start);
    let is_outside_comment = |&at: &usize| {
        let from = lines::line_at(yaml, at).start.max(after).min(at);
        !yaml[from..at].contains('#')
    };
    let Some(start) = yaml[after..]
        .match_indices('!')
        .map(|(at, _)| after + at)
        .find(is_outside_comment)
    else {
        return Ok(scalar(yaml, value, style, span));
    };
    let tag = yaml[start..].split_ascii_whitespace().next().unwrap_or("!");
    if tag[1..].starts_with(|c: char| !c.is_ascii_alphanumeric() && !"-!<,]".contains(c)) {
        return Err(YamlError::Syntax {
            at: start,
            reason: "`!` starts a tag".to_owned(),
        });
    }
    let tag = if tag.contains('[') {
        tag
    } else {
        tag.trim_end_matches([',', ']'])
    };
    let is_bare = style == ScalarStyle::Plain && value.is_empty();
    if is_bare {
        return Ok(YamlNode {
            span: start..start + tag.len(),
            data: Data::Tag,
        });
    }
    Ok(scalar(yaml, value, style, span))
}

/// The text as saphyr must see it to agree with Claude Code, and for each of its characters the offset in `yaml`.
///
/// There, a closing bracket needs no indentation, a plain value may start with a comma, and a tag ends at the first
/// character that cannot be part of it [frontmatter-flow, frontmatter-tags].
fn adapt(yaml: &str) -> (String, Vec<usize>) {
    let mut adapted = String::with_capacity(yaml.len());
    let mut offsets = Vec::with_capacity(yaml.len());
    let mut indent = 0;
    for span in lines::spans(yaml, 0..yaml.len()) {
        let line = &yaml[span.start..lines::next_line(yaml, span.end)];
        let content = line.trim_start_matches(' ');
        let padding = if content.starts_with([']', '}']) {
            indent.min(NESTING) + 1
        } else {
            0
        };
        indent = indent.max(line.len() - content.len());
        adapted.extend(std::iter::repeat_n(' ', padding));
        offsets.extend(std::iter::repeat_n(span.start, padding));
        let blank = span_to_blank(line);
        for (at, c) in line.char_indices() {
            adapted.push(if blank.contains(&at) { ' ' } else { c });
            offsets.push(span.start + at);
        }
    }
    (adapted, offsets)
}

/// The start of a line's value that saphyr must not see: a tag that runs into other text, and a leading comma.
fn span_to_blank(line: &str) -> Span {
    let content = line.trim_start_matches(' ');
    let (value, rest) = if let Some(item) = content.strip_prefix("- ") {
        (item, after_unspaced_tag(item).unwrap_or(item))
    } else if let Some((key, value)) = content.split_once(": ")
        && !key.contains(['"', '\'', ' '])
    {
        (value, value)
    } else {
        return 0..0;
    };
    let kept = rest.strip_prefix(',').unwrap_or(rest);
    line.len() - value.len()..line.len() - kept.len()
}

/// What follows the tag that starts a list item, if no white space stands between them.
fn after_unspaced_tag(item: &str) -> Option<&str> {
    let tag = item.strip_prefix('!')?;
    if !tag.starts_with(|c: char| c.is_ascii_alphanumeric()) {
        return None;
    }
    let rest = tag.trim_start_matches(|c: char| {
        c.is_ascii_alphanumeric() || "-#;/?:@&=+$_.~*'()!%".contains(c)
    });
    if rest.is_empty() || rest.starts_with(char::is_whitespace) {
        return None;
    }
    Some(rest)
}

fn type_of_plain(value: &str) -> Option<Data> {
    // serde_yaml takes `007` for text and `0b1` for a number; Claude Code does the opposite [frontmatter-scalars].
    if !value.is_empty() && value.bytes().all(|byte| byte.is_ascii_digit()) {
        return Some(Data::Number);
    }
    let is_word = value.len() < 32
        && value
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || b"+-.~".contains(&byte));
    if !is_word || value.starts_with("0b") || value.starts_with("--") || value.starts_with("..") {
        return None;
    }
    // Most are keys, and no word with a type is longer than `false` or has another first letter.
    if value.starts_with(|c: char| {
        c.is_ascii_alphabetic() && (value.len() > 5 || !"ntfNTF".contains(c))
    }) {
        return None;
    }
    match serde_yaml::from_str(value).ok()? {
        Value::Null => Some(Data::Nothing),
        Value::Bool(value) => Some(Data::Boolean(value)),
        Value::Number(_) => Some(Data::Number),
        _ => None,
    }
}

/// saphyr's span of a quoted scalar runs on over spaces and a comment.
fn to_closing_quote(yaml: &str, span: Span) -> Span {
    let bytes = yaml.as_bytes();
    let mut at = span.start + 1;
    while at < span.end {
        match (bytes[span.start], bytes[at]) {
            (b'"', b'\\') => at += 2,
            (b'\'', b'\'') if bytes.get(at + 1) == Some(&b'\'') => at += 2,
            (quote, byte) if quote == byte => return span.start..at + 1,
            _ => at += 1,
        }
    }
    span
}

/// The text as a quoted YAML string. Single quotes keep backslashes readable.
pub fn quote(text: &str) -> String {
    if text.contains('\\') && !text.contains(char::is_control) {
        format!("'{}'", text.replace('\'', "''"))
    } else {
        serde_json::Value::from(text).to_string()
    }
}

/// Whether the text means itself without quotes, in a list of either style.
pub fn is_safe_plain(text: &str) -> bool {
    !text.contains([',', '[', ']', '{', '}'])
        && !text.starts_with(['&', '*', '!'])
        && serde_yaml::from_str::<Value>(text).is_ok_and(|value| value.as_str() == Some(text))
}
