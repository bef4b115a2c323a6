//! What decides whether and when a file loads, found without parsing where its text is plain enough.
//!
//! An edit or a hook looks at every rule, and needs no more of most than this. With the parsers alone, `hook`
//! takes 1.1 to 1.6 times as long and the first diagnostics 1.1 to 1.4, on the benchmark's trees and in real projects.

use super::Source;
use super::frontmatter::Fences;
use crate::text::is_space;

/// No limit of ours can be reached in so little frontmatter.
const MOST_PLAIN_BYTES: usize = 4096;

#[derive(Clone, Copy, Debug)]
pub struct Prescan {
    /// Nothing of it would reach the model.
    pub is_empty: bool,
    /// It has `paths` that scope it, if it is reached as a rule.
    pub has_scope: bool,
    pub may_import: bool,
}

impl Prescan {
    pub(super) fn of(source: &Source) -> Prescan {
        let text = source.text.as_str();
        let fences = Fences::of(text);
        let body = text[fences.as_ref().map_or(0, |it| it.body)..].trim_start_matches(is_space);
        let has_plain_scope = fences.is_some_and(|it| is_plain_scope(&text[it.yaml]));
        Prescan {
            is_empty: if body.starts_with("<!--") {
                source.markdown().content.is_empty()
            } else {
                body.is_empty()
            },
            has_scope: has_plain_scope
                || source.frontmatter().is_some_and(|it| it.scope().is_some()),
            may_import: body.contains('@'),
        }
    }
}

/// Whether this is nothing but `paths:` and a list of quoted patterns, of which one leaves some files out.
fn is_plain_scope(yaml: &str) -> bool {
    let mut lines = yaml.lines();
    if yaml.len() > MOST_PLAIN_BYTES || lines.next() != Some("paths:") {
        return false;
    }
    let mut first_indent = None;
    let mut is_scope = false;
    for line in lines {
        let item = line.trim_start_matches(' ');
        let indent = line.len() - item.len();
        let Some(pattern) = item.strip_prefix("- ").and_then(plainly_quoted) else {
            return false;
        };
        if *first_indent.get_or_insert(indent) != indent {
            return false;
        }
        let mut before_any_choice = pattern.bytes().take_while(|byte| !b"{,".contains(byte));
        is_scope |= before_any_choice.any(|byte| byte.is_ascii_alphanumeric() || byte == b'.');
    }
    is_scope
}

/// The text between two quotes, if nothing in it is an escape.
fn plainly_quoted(scalar: &str) -> Option<&str> {
    let [b'"' | b'\'', inside @ .., last] = scalar.as_bytes() else {
        return None;
    };
    let is_plain = |byte: &u8| matches!(byte, b' '..=b'~') && !matches!(byte, b'"' | b'\'' | b'\\');
    if *last != scalar.as_bytes()[0] || !inside.iter().all(is_plain) {
        return None;
    }
    Some(&scalar[1..scalar.len() - 1])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_usual_rule_is_not_parsed() {
        assert!(is_plain_scope(
            "paths:\n  - \"**\"\n  - 'src/**/*.{ts,tsx}'\n"
        ));
        assert!(is_plain_scope("paths:\r\n- \"**/*.rs\"\r\n"));
    }

    #[test]
    fn a_prescan_agrees_with_the_parsers() {
        let patterns = [
            "a/**", "**", "/**", "**/**", "", " ", "{**,**}", ",a", "*.{a", "a\\q", "a'", "a\"",
            "한", "!a",
        ];
        let items = [
            "  - \"P\"",
            "- 'P'",
            "   - \"P\" x",
            "\t- \"P\"",
            "  - \"P'",
            "  - P",
            "paths: \"P\"",
        ];
        let lines: Vec<String> = items
            .iter()
            .flat_map(|item| patterns.map(|it| item.replace('P', it)))
            .collect();
        for first in &lines {
            for second in &lines {
                crate::properties::frontmatter(&format!("paths:\n{first}\n{second}"));
            }
        }
        for body in [
            "",
            "\u{feff}\n",
            "<!-- a -->",
            "<!-- a",
            "<!-- a --> @b.md",
            "a\n\n<!-- b -->",
            "    <!-- a -->",
        ] {
            crate::properties::markdown(body);
            crate::properties::markdown(&format!("---\na: \"@b.md\"\n---\n{body}"));
        }
    }
}
