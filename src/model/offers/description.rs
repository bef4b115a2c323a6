//! The words by which Claude chooses a skill, a command or a subagent [description-*].

use crate::model::{Offer, OfferKind};
use crate::release::MAX_STAND_IN_CHARACTERS;
use crate::syntax::Source;
use crate::syntax::frontmatter::fields::Value;
use crate::text::is_space;

impl Offer {
    /// The value of `description`, unless it is blank or of a type that is dropped.
    pub fn own_description(&self) -> Option<&str> {
        let description = self
            .value("description")?
            .as_scalar()?
            .trim_matches(is_space);
        if description.is_empty() {
            None
        } else {
            Some(description)
        }
    }

    pub fn when_to_use(&self) -> Option<String> {
        let items: Vec<&str> = self
            .value("when_to_use")?
            .items()
            .iter()
            .filter_map(Value::as_scalar)
            .collect();
        Some(items.join(",")).filter(|text| !text.is_empty())
    }

    /// All that is said of it, before the listing cuts and escapes it.
    pub fn description(&self) -> String {
        self.description_with("")
    }

    /// `note` stands between the description and `when_to_use`.
    pub(super) fn description_with(&self, note: &str) -> String {
        if self.kind == OfferKind::Subagent
            && let Some(plugin) = &self.plugin
        {
            let when = ["when_to_use", "when-to-use"]
                .into_iter()
                .find_map(|key| self.value(key)?.as_scalar());
            return self.own_description().or(when).map_or_else(
                || format!("Agent from {} plugin", plugin.name),
                str::to_owned,
            );
        }
        if self.kind == OfferKind::Subagent {
            return self
                .value("description")
                .and_then(Value::as_text)
                .unwrap_or_default()
                .replace("\\n", "\n");
        }
        let description = self
            .own_description()
            .map_or_else(|| self.stand_in(), str::to_owned);
        match self.when_to_use() {
            Some(when) => format!("{description}{note} - {when}"),
            None => description + note,
        }
    }

    /// The first line of text, which is listed where there is no description [description-missing].
    pub fn stand_in(&self) -> String {
        self.source
            .as_ref()
            .map(|source| stand_in(self.kind, source))
            .unwrap_or_default()
    }
}

pub fn stand_in(kind: OfferKind, source: &Source) -> String {
    let body = source.frontmatter().map_or(0, |it| it.body);
    let mut lines = source.text[body..]
        .split('\n')
        .map(|line| line.trim_matches(is_space));
    match lines.find(|line| !line.is_empty()) {
        Some(line) => cut(without_heading_marks(line), MAX_STAND_IN_CHARACTERS, "..."),
        None if kind == OfferKind::Skill => "Skill".to_owned(),
        None => "Custom command".to_owned(),
    }
}

fn without_heading_marks(line: &str) -> &str {
    let title = line.trim_start_matches('#');
    if title.starts_with(is_space) {
        title.trim_start_matches(is_space)
    } else {
        line
    }
}

/// A skill's or a command's description as it stands in the listing [description-escaped].
pub(super) fn as_listed(description: &str, limit: usize) -> String {
    let mut listed = String::with_capacity(description.len());
    let mut is_after_break = false;
    for c in description.chars() {
        let is_break = c.is_control() || c == '\u{2028}' || c == '\u{2029}';
        match c {
            '<' => listed.push_str("&lt;"),
            '>' => listed.push_str("&gt;"),
            _ if !is_break => listed.push(c),
            _ if !is_after_break => listed.push(' '),
            _ => {}
        }
        is_after_break = is_break;
    }
    cut(&listed, limit, "…")
}

/// The length as Claude Code counts it, in UTF-16 units.
pub fn characters(text: &str) -> usize {
    text.encode_utf16().count()
}

/// A text of more than `most` characters is cut to that many, of which the last are `mark`.
fn cut(text: &str, most: usize, mark: &str) -> String {
    if text.len() <= most || characters(text) <= most {
        return text.to_owned();
    }
    let kept = text
        .encode_utf16()
        .take(most.saturating_sub(characters(mark)));
    String::from_utf16_lossy(&kept.collect::<Vec<_>>()) + mark
}
