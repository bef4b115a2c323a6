//! Quotes for the values of frontmatter that are not valid YAML as they stand.

use crate::intent::other_tools;
use crate::model::Document;
use crate::syntax::frontmatter::entry_lines;
use crate::syntax::frontmatter::paths::split_at_commas;
use crate::syntax::frontmatter::yaml::{self, Data};
use crate::syntax::frontmatter::{FOREIGN_KEYS, key_line};
use crate::text::{Edit, Span, lines, trimmed};

/// The edits that make each line of the YAML valid and keep what it says.
pub fn edits(text: &str, yaml: &Span) -> Vec<Edit> {
    let mut edits = Vec::new();
    // The indentation of the line that has opened a block.
    let mut block = None;
    for line in lines::spans(text, yaml.clone()) {
        let written = &text[line.clone()];
        let tabs = written.len() - written.trim_start_matches('\t').len();
        if tabs > 0 {
            edits.push(Edit::replace(
                line.start..line.start + tabs,
                "  ".repeat(tabs),
            ));
        }
        let indent = written.len() - written.trim_start().len();
        if block.is_some_and(|outer| written.trim().is_empty() || indent > outer) {
            continue;
        }
        let last_word = written
            .split(" #")
            .next()
            .and_then(|it| it.split_whitespace().next_back());
        block = last_word.is_some_and(opens_block_scalar).then_some(indent);
        if let Some(edit) = as_list_item(text, yaml, &line) {
            edits.push(edit);
            continue;
        }
        let Some(YamlLine { key, value }) = entry(text, &line) else {
            continue;
        };
        let is_wrapped = !holds_patterns(key)
            && text[value.clone()].starts_with(['"', '\''])
            && text[lines::next_line(text, line.end)..].starts_with(' ');
        if opens_block_scalar(&text[value.clone()]) || is_wrapped {
            block = Some(indent);
        } else if let Some(closed) = closed_list(text, yaml, &value).filter(|_| holds_patterns(key))
        {
            edits.push(Edit::replace(value, closed));
        } else if !is_alias(&text[yaml.clone()], &text[value.clone()])
            && let Some(quoted) = quoted(&text[value.clone()], key)
        {
            edits.push(Edit::replace(value, quoted));
        }
    }
    edits
}

/// Below `paths`, a line with a Markdown bullet, or with a dash that touches its pattern.
fn as_list_item(text: &str, yaml: &Span, line: &Span) -> Option<Edit> {
    let item = trimmed(text, line.clone());
    let written = text[item.clone()].split(" #").next()?.trim_end();
    let after_dash = written
        .strip_prefix('-')
        .filter(|it| !it.starts_with([' ', '\t', '-']));
    let pattern = ["* ", "+ ", "• "]
        .iter()
        .find_map(|it| written.strip_prefix(it))
        .or(after_dash)?;
    let key = key_line(text, yaml.clone(), "paths")?;
    if pattern.is_empty() || !entry_lines(text, yaml, key.start).contains(&line.start) {
        return None;
    }
    let span = item.start..item.start + written.len();
    Some(Edit::replace(
        span,
        format!("- {}", list_item(pattern.trim())?),
    ))
}

/// A list in brackets that nothing below it goes on with or closes.
fn closed_list(text: &str, yaml: &Span, value: &Span) -> Option<String> {
    let items = text[value.clone()]
        .strip_prefix('[')
        .filter(|it| !it.trim().is_empty())?;
    let goes_on = text[lines::next_line(text, value.end)..].starts_with([' ', '\t', '"', '\'']);
    if goes_on || text.get(value.start..yaml.end)?.contains(']') {
        return None;
    }
    Some(format!("[{}]", list_items(items)?.join(", ")))
}

/// Whether these edits have one reading. Quotes inside quotes and a ` #` have two, and where Cursor reads the file
/// too, it takes quotes for part of a pattern.
pub fn is_certain(document: &Document<'_>, edits: &[Edit]) -> bool {
    let text = document.text();
    let is_ambiguous = |edit: &Edit| {
        let old = &text[edit.span.clone()];
        old.contains(" #") || (old.starts_with(['"', '\'']) && !edit.text.starts_with('['))
    };
    let has_scope = |yaml: &Span| {
        FOREIGN_KEYS
            .iter()
            .any(|key| key_line(text, yaml.clone(), key).is_some())
    };
    let is_others = || {
        document.frontmatter().is_some_and(|it| has_scope(&it.yaml))
            && other_tools::share(document.model, &document.real)
    };
    edits.is_empty() || (!edits.iter().any(is_ambiguous) && !is_others())
}

/// Turns a description that runs over several lines into a block. It ends before the next of `keys`.
pub fn description_as_block(text: &str, yaml: &Span, keys: &[&str]) -> Option<Edit> {
    let mut rest = lines::spans(text, yaml.clone())
        .skip_while(|line| !text[line.clone()].starts_with("description:"));
    let first = rest.next()?;
    let is_entry = |line: &Span| {
        text[line.clone()]
            .split_once(':')
            .is_some_and(|(key, _)| keys.contains(&key))
    };
    let more: Vec<Span> = rest.take_while(|line| !is_entry(line)).collect();
    let value = trimmed(text, first.start + "description:".len()..first.end);
    let is_one_line = more.first().is_some_and(|line| {
        entry(text, line).is_some_and(|it| {
            it.key
                .is_some_and(|key| key.starts_with(char::is_lowercase) && key != "user")
        })
    });
    if is_one_line || text[value.clone()].starts_with(['"', '\'', '|', '>']) {
        return None;
    }
    let end = more.last()?.end;
    let mut block = "description: |".to_owned();
    for line in [value].into_iter().chain(more) {
        let indent = if line.is_empty() { "" } else { "  " };
        block += &format!("{}{indent}{}", lines::ending(text), &text[line]);
    }
    Some(Edit::replace(first.start..end, block))
}

/// What one line of YAML holds.
struct YamlLine<'a> {
    /// `None` for an item of a list.
    key: Option<&'a str>,
    /// Patterns end before a comment.
    value: Span,
}

fn entry<'a>(text: &'a str, line: &Span) -> Option<YamlLine<'a>> {
    let written = &text[line.clone()];
    let (key, rest) = match written.trim_start().strip_prefix("- ") {
        Some(rest) => (None, rest),
        None => {
            let (key, rest) = written.split_once(": ")?;
            if key.contains([' ', '#', '"']) {
                return None;
            }
            (Some(key), rest)
        }
    };
    let comment = if holds_patterns(key) {
        rest.find(" #")
    } else {
        None
    };
    let start = line.end - rest.len();
    let value = trimmed(text, start..start + comment.unwrap_or(rest.len()));
    if value.is_empty() {
        return None;
    }
    Some(YamlLine { key, value })
}

fn holds_patterns(key: Option<&str>) -> bool {
    matches!(key, None | Some("paths"))
}

fn opens_block_scalar(value: &str) -> bool {
    let header = value.split(" #").next().unwrap_or(value).trim_end();
    matches!(
        header.trim_end_matches(|c: char| c.is_ascii_digit() || "-+".contains(c)),
        "|" | ">"
    )
}

fn is_alias(yaml: &str, value: &str) -> bool {
    value.strip_prefix('*').is_some_and(|name| {
        yaml.split_whitespace()
            .any(|word| word.strip_prefix('&') == Some(name))
    })
}

/// `None` if the value needs no quotes, or if quotes cannot mend it.
fn quoted(value: &str, key: Option<&str>) -> Option<String> {
    let is_open_list = value.starts_with('[') && !value.contains(']');
    if is_open_list || is_read_as_written(value, key) {
        return None;
    }
    let in_brackets = value.strip_prefix('[').and_then(|it| it.strip_suffix(']'));
    let list = in_brackets.filter(|it| !it.contains(']') || it.contains('['));
    let is_list = holds_patterns(key) && (list.is_some() || value.starts_with(['"', '\'']));
    if !is_list {
        return Some(requoted(value).unwrap_or_else(|| yaml::quote(value)));
    }
    let items = list_items(list.unwrap_or(value))?;
    if items.len() == 1 && list.is_none() {
        return Some(items.concat());
    }
    Some(format!("[{}]", items.join(", ")))
}

/// A value that the author has put in quotes, mended inside them. `None` if its quotes are part of the text.
fn requoted(value: &str) -> Option<String> {
    let quote = value.chars().next().filter(|c| ['"', '\''].contains(c))?;
    let rest = &value[1..];
    let Some(inner) = rest.strip_suffix(quote) else {
        let is_unclosed = !rest.contains(quote);
        return is_unclosed.then(|| yaml::quote(rest));
    };
    if starts_with_quotation(inner, quote) {
        return None;
    }
    if quote == '\'' {
        return Some(format!(
            "'{}'",
            inner.replace("''", "'").replace('\'', "''")
        ));
    }
    let bare = inner.replace("\\\"", "\"");
    let escaped = format!("\"{}\"", bare.replace('"', "\\\""));
    // Other escapes keep their meaning, unless one of them is none, as in `C:\work`.
    Some(if yaml::parse(&escaped).is_ok() {
        escaped
    } else {
        yaml::quote(&bare)
    })
}

/// In `"this" or "that"` the first inner quote closes a quotation, so the outer ones are no pair.
fn starts_with_quotation(inner: &str, quote: char) -> bool {
    let Some((before, after)) = inner.split_once(quote) else {
        return false;
    };
    let closes = before.ends_with(|c: char| !c.is_whitespace() && c != '\\');
    closes && after.contains(&format!(" {quote}"))
}

/// Whether the value is valid YAML, and is not taken for a tag or a mapping by accident.
fn is_read_as_written(value: &str, key: Option<&str>) -> bool {
    if value.starts_with('!') {
        return false;
    }
    let Ok(list) = yaml::parse(&format!("- {value}\n")) else {
        return false;
    };
    let Data::List(items) = &list.data else {
        return false;
    };
    let Some(item) = items.first() else {
        return false;
    };
    match item.data {
        Data::Map(_) if value.starts_with('{') => value.contains(": ") || value.contains("\":"),
        Data::Map(_) => key.is_none(),
        _ => true,
    }
}

/// `a, "b"` as quoted strings.
pub fn list_items(list: &str) -> Option<Vec<String>> {
    let pieces = split_at_commas(list)
        .into_iter()
        .map(|piece| list[piece].trim())
        .filter(|piece| !piece.is_empty());
    pieces.map(list_item).collect()
}

fn list_item(written: &str) -> Option<String> {
    let unquoted = ['"', '\'']
        .iter()
        .find_map(|&quote| written.strip_prefix(quote)?.strip_suffix(quote));
    let half_quoted = || {
        written
            .strip_prefix(['"', '\''])
            .map(|it| it.trim_end_matches(['"', '\'']))
    };
    let bare = unquoted.or_else(half_quoted).unwrap_or(written);
    if bare.contains(['"', '\'']) {
        return None;
    }
    if unquoted.is_some() && yaml::parse(written).is_ok() {
        return Some(written.to_owned());
    }
    Some(yaml::quote(bare))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_keeps_its_text() {
        for (written, meant) in [
            (
                r#""Use when asked to "review" a change""#,
                r#"Use when asked to "review" a change"#,
            ),
            (r#""Say \"a\" or "b"""#, r#"Say "a" or "b""#),
            (r#""In C:\work""#, r"In C:\work"),
            (
                "'Don't touch the users' files'",
                "Don't touch the users' files",
            ),
            (r#""Never closed"#, "Never closed"),
            (r#""this" or "that""#, r#""this" or "that""#),
            (r#""this" only"#, r#""this" only"#),
            ("\"Two\n  lines\"", "Two lines"),
        ] {
            let text = format!("description: {written}\n");
            let mended = crate::text::apply(&text, &edits(&text, &(0..text.len()))).unwrap();
            let value: serde_yaml::Value = serde_yaml::from_str(&mended).unwrap();
            assert_eq!(value["description"].as_str(), Some(meant), "{mended}");
        }
    }
}
