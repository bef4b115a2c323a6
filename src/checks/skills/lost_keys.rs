//! What the author of a skill, a command or a subagent meant, where it is not offered or described as written.

use crate::checks::rules::frontmatter_faults;
use crate::intent::nearest;
use crate::model::Document;
use crate::model::offers::names::letters_of;
use crate::syntax::frontmatter::fields::Field;
use crate::text::{Span, lines, trimmed};

/// The documented key that a field's is meant as, if Claude Code does not read it.
pub fn meant_key(document: &Document<'_>, field: &Field) -> Option<&'static str> {
    let documented = document.documented_keys();
    if documented.contains(&field.key.as_str()) {
        return None;
    }
    if document.is_subagent() && letters_of(&field.key) == "allowedtools" {
        return Some("tools");
    }
    // A skill takes one key in two spellings, and a short key with one letter changed is another word.
    let keys = documented
        .iter()
        .copied()
        .filter(|key| *key != "disallowedTools" || document.is_subagent());
    nearest::among(&field.key, keys, |letters| {
        usize::from(letters >= nearest::LONG_NAME)
    })
}

/// Whether the author wrote this key, and lost it by a mistake that has a diagnostic of its own.
pub fn is_lost(document: &Document<'_>, key: &str) -> bool {
    let mut fields = document
        .frontmatter()
        .into_iter()
        .flat_map(|frontmatter| &frontmatter.fields);
    match document.field(key) {
        Some(field) => key == "description" && words_in_comment(document, field).is_some(),
        None => {
            fields.any(|it| meant_key(document, it) == Some(key))
                || frontmatter_faults::find(document).is_some()
        }
    }
}

/// The end of a line that YAML takes for a comment, and that is written as part of the value: `#12`, not `# note`.
pub fn words_in_comment(document: &Document<'_>, field: &Field) -> Option<Span> {
    let text = document.text();
    let colon = field.key_span.end + text[field.key_span.end..].find(':')?;
    let end = match field.value.as_scalar() {
        Some(_) if text[field.value.span.clone()].starts_with(['"', '\'', '|', '>']) => {
            return None;
        }
        Some(_) => field.value.span.end,
        None => colon + 1,
    };
    let rest = trimmed(text, end..lines::line_at(text, end).end);
    let after_hash = text[rest.clone()].strip_prefix('#')?;
    if after_hash.starts_with(|c: char| !c.is_whitespace() && c != '#') {
        Some(rest)
    } else {
        None
    }
}
