//! A scope that is written under another tool's key, and the edits that make it `paths`.

use super::quoting;
use crate::intent::other_tools;
use crate::model::Document;
use crate::syntax::frontmatter::{
    FOREIGN_KEYS, Frontmatter, ON_REQUEST_KEYS, Validity, entry_lines, key_line,
};
use crate::text::{Edit, Span};

pub struct ForeignScope {
    pub key: Span,
    pub edits: Vec<Edit>,
    pub title: &'static str,
    /// The text has no other reading.
    pub is_certain: bool,
}

impl ForeignScope {
    pub fn of(document: &Document<'_>) -> Option<ForeignScope> {
        let text = document.text();
        let frontmatter = document.frontmatter()?;
        if frontmatter.paths.is_some() || frontmatter.always_apply {
            return None;
        }
        let (key, mut edits) = if matches!(frontmatter.validity, Validity::Broken { .. }) {
            (
                key_in_broken_yaml(text, &frontmatter.yaml)?,
                quoting::edits(text, &frontmatter.yaml),
            )
        } else {
            (parsed_key(frontmatter)?, Vec::new())
        };
        // Pages of documentation have a `path` of their own.
        let may_be_metadata =
            &text[key.clone()] == "path" && !text[key.end..frontmatter.yaml.end].contains('*');
        let is_certain = quoting::is_certain(document, &edits) && !may_be_metadata;
        let is_shared = other_tools::share(document.model, &document.real)
            || other_tools::name(document.model, ".claude/rules");
        let title = if is_shared {
            edits.push(copy_as_paths(text, frontmatter, &key)?);
            "Add `paths`"
        } else {
            edits.push(Edit::replace(key.clone(), "paths"));
            "Write `paths`"
        };
        Some(ForeignScope {
            key,
            edits,
            title,
            is_certain,
        })
    }
}

/// Writes the entry that starts at `key` again above it, as `paths` and in valid YAML.
fn copy_as_paths(text: &str, frontmatter: &Frontmatter, key: &Span) -> Option<Edit> {
    let entry = entry_lines(text, &frontmatter.yaml, key.start);
    let copy = format!("paths{}", &text[key.end..entry.end]);
    let copy = crate::text::apply(&copy, &quoting::edits(&copy, &(0..copy.len())))?;
    Some(Edit::insert(entry.start, copy))
}

fn parsed_key(frontmatter: &Frontmatter) -> Option<Span> {
    let foreign = frontmatter.foreign.as_ref()?;
    if foreign.means_every_file() {
        return None;
    }
    Some(foreign.key.clone())
}

fn key_in_broken_yaml(text: &str, yaml: &Span) -> Option<Span> {
    let line_of = |key: &str| key_line(text, yaml.clone(), key);
    let mut switches = ON_REQUEST_KEYS
        .into_iter()
        .filter_map(line_of)
        .map(|line| text[line].to_ascii_lowercase());
    let always_applies = switches.any(|line| {
        line.split_once(':')
            .is_some_and(|(_, it)| it.contains("true") || it.contains("always"))
    });
    if always_applies || line_of("paths").is_some() {
        return None;
    }
    for key in FOREIGN_KEYS {
        let Some(line) = line_of(key) else { continue };
        if text[line.clone()].starts_with(key) {
            return Some(line.start..line.start + key.len());
        }
    }
    None
}
