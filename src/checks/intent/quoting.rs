//! Quotes for the values of frontmatter that are not valid YAML as they stand.

use crate::syntax::paths::split_at_commas;
use crate::syntax::yaml::{self, Data};
use crate::syntax::{Edit, Span, lines, trimmed};

/// The edits that make each line of the YAML valid and keep what it says.
pub fn edits(text: &str, yaml: &Span) -> Vec<Edit> {
    let mut edits = Vec::new();
    let mut in_block = false;
    for line in lines::spans(text, yaml.clone()) {
        let written = &text[line.clone()];
        let tabs = written.len() - written.trim_start_matches('\t').len();
        edits.extend((tabs > 0).then(|| Edit::replace(line.start..line.start + tabs, "  ".repeat(tabs))));
        in_block &= written.is_empty() || written.starts_with([' ', '\t']);
        let Some((key, value)) = entry(text, &line).filter(|_| !in_block) else { continue };
        in_block =
            text[value.clone()].trim_end_matches(['-', '+']).len() == 1 && text[value.clone()].starts_with(['|', '>']);
        if !in_block {
            edits.extend(quoted(&text[value.clone()], key).map(|with| Edit::replace(value, with)));
        }
    }
    edits
}

/// The key, unless the line is a list item, and the value without a comment.
fn entry<'a>(text: &'a str, line: &Span) -> Option<(Option<&'a str>, Span)> {
    let written = &text[line.clone()];
    let (key, rest) = match written.trim_start().strip_prefix("- ") {
        Some(rest) => (None, rest),
        None => written
            .split_once(": ")
            .filter(|(key, _)| !key.contains([' ', '#', '"']))
            .map(|(key, rest)| (Some(key), rest))?,
    };
    let is_patterns = key.is_none_or(|key| key == "paths");
    let length = rest.find(" #").filter(|_| is_patterns).unwrap_or(rest.len());
    let start = line.end - rest.len();
    Some((key, trimmed(text, start..start + length))).filter(|(_, value)| !value.is_empty())
}

fn quoted(value: &str, key: Option<&str>) -> Option<String> {
    let parsed = yaml::parse(&format!("- {value}\n"));
    let item =
        parsed.as_ref().ok().and_then(|list| if let Data::List(items) = &list.data { items.first() } else { None });
    let is_open_list = value.starts_with('[') && !value.contains(']');
    let is_sound = item.is_some_and(|item| match item.data {
        Data::Map(_) => key.is_none() && !value.starts_with('{'),
        _ => true,
    });
    if (is_sound && !value.starts_with('!')) || is_open_list {
        return None;
    }
    let inside =
        value.strip_prefix('[').and_then(|it| it.strip_suffix(']')).filter(|it| !it.contains(']') || it.contains('['));
    let is_list = key.is_none_or(|key| key == "paths") && (inside.is_some() || value.starts_with(['"', '\'']));
    if !is_list {
        return Some(yaml::quote(value));
    }
    let items = list_items(inside.unwrap_or(value))?;
    Some(if items.len() == 1 && inside.is_none() { items.concat() } else { format!("[{}]", items.join(", ")) })
}

/// `a, "b"` as quoted strings.
pub fn list_items(list: &str) -> Option<Vec<String>> {
    let pieces = split_at_commas(list).into_iter().map(|piece| list[piece].trim()).filter(|piece| !piece.is_empty());
    let item = |piece: &str| {
        let bare =
            ['"', '\''].iter().find_map(|&quote| piece.strip_prefix(quote)?.strip_suffix(quote)).unwrap_or(piece);
        let is_valid = bare != piece && yaml::parse(piece).is_ok();
        (!bare.contains(['"', '\''])).then(|| if is_valid { piece.to_owned() } else { yaml::quote(bare) })
    };
    pieces.map(item).collect()
}
